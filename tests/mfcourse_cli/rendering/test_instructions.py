"""Notes beside the instructions that a page or a slide cannot support, and the audit of them."""

import ast
import json
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

import mfcourse
from mfcourse_cli.rendering.instructions import annotate_unavailable_actions
from tests.instruction_audit import find_impossible_slide_instructions, find_instruction_verbs

FIGURE = '<figure class="explorer" data-frames="{}"></figure>'
# Captions that appear only in response to the control that they name.
CONDITIONAL_CAPTIONS = {
    " But one rating cannot determine two numbers: rate another film.",
    "Type a word to search for.",
    "Type one common word, such as ",
}


def annotate_markup(markup, actions_by_explorer):
    soup = BeautifulSoup(markup, "html.parser")
    annotate_unavailable_actions(soup.find_all(recursive=False), actions_by_explorer, "slide")
    return soup


@pytest.mark.parametrize(
    ("text", "expected_action"),
    [
        ("Then <b>drag</b> the square.", "drag the start"),
        ("Upload a photo.", "upload a photo"),
        ("Type its path.", "give a file's path"),
        ("Predict, then slide.", "change “noise”"),
        ("Drag this slider.", None),
        ("In the notebook, you can also drag the square.", None),
        ("The error falls.", None),
    ],
)
def test_note_names_only_the_requested_action(text, expected_action):
    actions = ["change “noise”", "drag the start", "upload a photo", "give a file's path"]
    soup = annotate_markup(f"<p>{text}</p>{FIGURE.format(0)}", [actions])
    expected = [f"You need the notebook, not this slide, to {expected_action}."]
    assert [note.text for note in soup.select("p > span")] == expected * bool(expected_action)


def test_note_depends_on_the_nearest_explorer():
    markup = f"{FIGURE.format(0)}<p>Drag a.</p><hr><hr><p>Drag b.</p>{FIGURE.format(1)}"
    soup = annotate_markup(markup, [[], ["drag b"]])
    assert [bool(paragraph.span) for paragraph in soup.select("p")] == [False, True]


@pytest.mark.parametrize(
    ("prose", "caption", "label", "handles", "expected"),
    [
        ("Predict, then drag v.", "", "", [], ["Predict, then drag v."]),
        ("", "Columns. Drag their tips.", "", [], ["Columns. Drag their tips."]),
        ("", "", "drag me", [], ["drag me"]),
        ("Drag v.", "Drag it.", "drag me", ["v"], []),
        ("Rate ten films.", "", "", ["v"], ["Rate ten films."]),
    ],
)
def test_audit_reports_instruction_without_control(
    tmp_path, prose, caption, label, handles, expected
):
    recording = {
        "plan": {"alt": "A plane.", "controls": [], "handles": handles},
        "frames": [{"caption": caption}],
        "svg_lines": [f"<text>{label}</text>"],
    }
    script = f'<script id="frames">{json.dumps([recording])}</script>'
    path = tmp_path / "deck.html"
    path.write_text(f"<section><p>{prose}</p>{FIGURE.format(0)}</section>{script}")
    assert find_impossible_slide_instructions(path) == expected


def test_no_figure_contains_an_instruction():
    """Text in a raster frame cannot be audited, so scan the string literals that can be drawn."""
    package_directory, instructions = Path(mfcourse.__file__).parent, set()
    for path in [*package_directory.glob("lessons/*/*.py"), *package_directory.glob("plots/*.py")]:
        if path.stem not in ("checks", "questions", "rating_form", "rating_store"):
            nodes = list(ast.walk(ast.parse(path.read_bytes())))
            docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
            literals = (
                n.value for n in nodes if isinstance(n, ast.Constant) and n not in docstrings
            )
            instructions |= {
                t for t in literals if isinstance(t, str) and find_instruction_verbs(t)
            }
    assert instructions == CONDITIONAL_CAPTIONS
