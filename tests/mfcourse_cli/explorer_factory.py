"""A small explorer, and a deck that shows it."""

from nbformat.v4 import new_notebook, new_output

from mfcourse.explore.controls import Slider
from mfcourse.explore.explorer import Explorer
from mfcourse.explore.handles import Handle
from mfcourse.explore.tables import Table
from mfcourse.plots.canvas import figure
from mfcourse_cli.rendering.frames import (
    RECORDING_MIME_TYPE,
)
from mfcourse_cli.rendering.recording import record_explorer
from mfcourse_cli.slides import deck
from tests.mfcourse_cli.notebook_factory import MARKUP_TEXT, make_code_cell, make_markdown_cell


def make_explorer(control, presets=None, **options):
    fig, ax = figure(height=1, width=2)
    ax.set(xlim=(-1, 10), ylim=(-1, 10))

    def draw_dot(x, y):
        ax.plot(len(x) if isinstance(x, str) else x % 10, y, "o")
        return f"{x} and {y}", Table(["name"], [[MARKUP_TEXT]])

    handles = [Handle("the dot", ax, ["x", "y"])] if isinstance(control, Slider) else []
    controls = {"x": control, "y": Slider("y", range(5))}
    return Explorer(fig, draw_dot, controls, "A dot.", presets, handles=handles, **options)


def write_deck(explorer, path):
    output = new_output("display_data", {RECORDING_MIME_TYPE: record_explorer(explorer)})
    cells = [
        make_markdown_cell("# A", "slide"),
        make_markdown_cell("## B", "slide"),
        make_code_cell("", outputs=[output]),
    ]
    path.write_text(deck.build_deck(new_notebook(cells=cells), path).html, encoding="utf-8")
    return path
