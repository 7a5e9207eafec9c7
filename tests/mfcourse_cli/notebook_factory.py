"""Factories for small test notebooks."""

import io

import nbformat
from click.testing import CliRunner
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image

from mfcourse_cli.main import main

MARKUP_TEXT = "<b>x</b> & $x$ </script>"


def _set_slide_metadata(cell, slide_type, *tags):
    cell.metadata.update({"slideshow": {"slide_type": slide_type}, "tags": list(tags)})
    return cell


def make_markdown_cell(source, slide_type="-", **fields):
    return _set_slide_metadata(new_markdown_cell(source, **fields), slide_type)


def make_code_cell(source, slide_type="-", *tags, outputs=()):
    return _set_slide_metadata(new_code_cell(source, outputs=list(outputs)), slide_type, *tags)


def make_display_output(**data):
    return new_output("display_data", {k.replace("_", "/"): v for k, v in data.items()})


def save_notebook(path, *cells):
    notebook = new_notebook(cells=list(cells))
    notebook.metadata.kernelspec = {"name": "someone-elses", "display_name": "Elsewhere"}
    nbformat.write(notebook, path)
    return path


def make_png():
    buffer = io.BytesIO()
    Image.new("RGB", (300, 200), "teal").save(buffer, "PNG")
    return buffer.getvalue()


def run_slides_command(*arguments):
    return CliRunner().invoke(main, ["slides", *map(str, arguments)])


EXPLORER_SOURCE = f"""
from mfcourse.explore.controls import Choice, Slider
from mfcourse.explore.explorer import Explorer
from mfcourse.plots.canvas import figure

def make_dot_explorer(control, presets=None):
    fig, ax = figure(height=3)
    def draw_dot(x, y):
        ax.plot(control.values.index(x) / 10, y, "o", color="black", ms=30)
        return f"{{x}}, {{y}}: " + {MARKUP_TEXT!r}
    controls = dict(x=control, y=Slider("y", [0.5, 0.9]))
    return Explorer(fig, draw_dot, controls, "A dot.", presets)
"""

# It reads ROW_COUNT, which an earlier cell must define.
LOCAL_EXERCISE_SOURCE = """
from mfcourse.exercises.checker import define
from mfcourse.exercises.verdicts import Wrong

@define("5.8", "numbers", solution="numbers = (300 + 400) * 10", hints=["Count the rows."])
def check_storage(answer, expected):
    if answer == ROW_COUNT * 400:
        raise Wrong("That is the whole matrix.")
    if answer != expected:
        raise Wrong("Count the entries of P and of Q.")
    return "That is under 6% of the matrix."
"""
