"""Building slides from cells, and the `mfcourse slides` command."""

import base64
import json
import re
import shutil

import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_notebook, new_output

from mfcourse.explore.stills import WIDGET_VIEW_MIME_TYPE
from mfcourse_cli import notebook_io
from mfcourse_cli.rendering.execution import LessonError
from mfcourse_cli.slides import deck
from tests.mfcourse_cli.notebook_factory import (
    EXPLORER_SOURCE,
    MARKUP_TEXT,
    make_code_cell,
    make_display_output,
    make_markdown_cell,
    make_png,
    run_slides_command,
    save_notebook,
)


@pytest.fixture
def build_slides(tmp_path):
    """Build a deck without executing it. Return its warnings and the slides after the title."""

    def build_from_cells(*cells):
        result = deck.build_deck(new_notebook(cells=list(cells)), tmp_path / "talk.ipynb")
        return BeautifulSoup(result.html, "html.parser").select("section")[1:], result.warnings

    return build_from_cells


def get_text(tag):
    return " ".join(tag.get_text().split())


# From cells to slides


def test_slide_types_determine_cell_placement(build_slides):
    stdout_outputs = [new_output("stream", name="stdout", text="42\n")]
    (one, two), warnings = build_slides(
        make_markdown_cell("Before any slide.", "notes"),
        make_markdown_cell("## One", "slide"),
        make_markdown_cell("Prose.", "skip"),
        make_code_cell(
            "hidden()", outputs=[*stdout_outputs, new_output("stream", name="stderr", text="50%")]
        ),
        make_markdown_cell("Later.", "fragment"),
        make_markdown_cell("With it."),
        make_markdown_cell("Ask.", "notes"),
        make_markdown_cell("## Two", "subslide"),
        make_code_cell("a < b", "-", "show-code", outputs=stdout_outputs),
    )
    assert get_text(one.select_one(".body")) == "42 Later. With it."
    assert [p["data-fragment-index"] for p in one.select(".fragment")] == ["1", "1"]
    assert [get_text(p) for p in one.select("aside.notes p")] == ["Before any slide.", "Ask."]
    assert get_text(two.select_one(".body")) == "a < b 42"
    assert not warnings


def test_headings_start_the_slides_of_an_unmarked_notebook(build_slides):
    slides, _ = build_slides(
        make_markdown_cell("# Title\n\nWhy?\n\n## A\n\none\n\n### B"), make_markdown_cell("two")
    )
    assert [get_text(slide.select_one(".body")) for slide in slides] == ["one", "two"]


def test_notebook_without_visible_cells_is_rejected(build_slides):
    with pytest.raises(LessonError, match="nothing to show"):
        build_slides(make_markdown_cell("Prose.", "skip"), make_code_cell(""))


@pytest.mark.parametrize(
    ("source", "element"),
    [
        (r"$\begin{bmatrix} 1 & 2 \\ 3 & 4 \end{bmatrix}$", "mtable"),
        ("Text\n$$\\begin{aligned} a &= b \\\\\n &= c \\end{aligned}$$\nmore", "mtable"),
        ("\\begin{align}\na &= b\n\\end{align}", "mtable"),
        (r"$ a_1 * b_2 * c < d $", "msub"),
        (r"$\half$", "mfrac"),
        ("| a |\n|---|\n| $x^2$ |", "td msup"),
    ],
)
def test_maths_is_typeset(build_slides, source, element):
    macro = make_markdown_cell(r"$\newcommand{\half}{\frac12}$", "skip")
    (slide,), warnings = build_slides(macro, make_markdown_cell(source, "slide"))
    assert slide.select_one(element) and not warnings
    assert not re.search(r"[\\$]", slide.get_text())


@pytest.mark.parametrize("source", ["A $ alone", "From $5 to $10", r"\$1 or \$2", r"\\$1 or \\$2"])
def test_literal_dollar_signs_are_preserved(build_slides, source):
    (slide,), _ = build_slides(make_markdown_cell(source, "slide"))
    assert get_text(slide.p) == source.replace("\\", "")


def test_warnings_name_their_cell(build_slides):
    (slide,), warnings = build_slides(
        make_markdown_cell(r"$\nonsense$", "slide"),
        make_markdown_cell("![a cat](missing.png) ![a dog](https://example.invalid/dog.png)"),
        make_markdown_cell("<script>alert(1)</script>"),
        make_code_cell(
            "w",
            outputs=[
                new_output("display_data", {WIDGET_VIEW_MIME_TYPE: {}, "text/plain": "IntSlider()"})
            ],
        ),
        make_markdown_cell(r"$\nonsense$", "skip"),
    )
    assert [warning.split()[1] for warning in warnings] == ["1", "2", "2", "3", "4"]
    assert get_text(slide.select_one(".body")) == r"\nonsense a cat a dog"


def test_images_are_embedded(build_slides, tmp_path):
    (tmp_path / "my cat.png").write_bytes(make_png())
    encoded = base64.b64encode(make_png()).decode()
    (slide,), warnings = build_slides(
        make_markdown_cell(
            '![](my%20cat.png)\n\n<center><img src="my cat.png" width="200"></center>', "slide"
        ),
        make_markdown_cell("![](attachment:a.png)", attachments={"a.png": {"image/png": encoded}}),
    )
    sources = [image["src"] for image in slide.select(".body > img")]
    assert sources == [f"data:image/png;base64,{encoded}"] * 3 and not warnings


def test_text_outputs_are_escaped_and_unclosed_tags_are_contained(build_slides):
    outputs = [
        new_output("stream", name="stdout", text=MARKUP_TEXT),
        make_display_output(text_plain=MARKUP_TEXT),
    ]
    one, two = build_slides(
        make_code_cell(
            "",
            "slide",
            outputs=[*outputs, make_display_output(text_html="</div></section><table><tr><td>1")],
        ),
        make_markdown_cell("<div>open", "slide"),
    )[0]
    assert [pre.get_text() for pre in one.select("pre")] == [MARKUP_TEXT] * 2
    assert one.select_one(".body .output table") and two.select_one(".page > footer")


# The command


def test_notebook_runs_in_its_directory_with_current_interpreter(sample_deck):
    page = BeautifulSoup(sample_deck.read_text("utf-8"), "html.parser")
    assert [td.get_text() for td in page.select("td")] == ["<b>x</b>", "1", "$y$", "2"]
    assert len(page.select(".body > img")) == 2
    explorers = json.loads(page.select_one("#frames").string)
    assert [len(explorer["frames"]) for explorer in explorers] == [18, 2]


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("undefined_name", "NameError"),
        ("import os; os._exit(1)", "kernel died"),
        (
            EXPLORER_SOURCE + 'make_dot_explorer(Slider("x", [1, 2]), {"bad": {"z": 3}})',
            "ValueError",
        ),
    ],
    ids=["error", "crash", "frame"],
)
@pytest.mark.slow
def test_failure_names_cell_and_keeps_old_deck(tmp_path, source, reason):
    path = save_notebook(
        tmp_path / "a.ipynb", make_markdown_cell("# A", "slide"), make_code_cell(source)
    )
    (old_deck := tmp_path / "a.html").write_text(deck.GENERATOR_TAG, encoding="utf-8")
    result = run_slides_command(path, "-o", tmp_path)
    assert result.exit_code == 1
    assert f'a.ipynb stopped at cell 2 ("{source.split()[0]}' in result.output
    assert reason in result.output and "\x1b" not in result.output
    assert old_deck.read_text("utf-8") == deck.GENERATOR_TAG
    assert sorted(tmp_path.iterdir()) == [old_deck, path]


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"nbformat": 4, "nbformat_minor": 5}'])
@pytest.mark.slow
def test_corrupt_notebook_does_not_stop_other_exports(tmp_path, text):
    (tmp_path / "a.ipynb").write_text(text, encoding="utf-8")
    save_notebook(tmp_path / "b.ipynb", make_markdown_cell("# B"))
    result = run_slides_command(tmp_path, "-o", tmp_path / "out")
    assert result.exit_code == 1 and "a.ipynb cannot be read" in result.output
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["b.html", "index.html"]


def test_unknown_and_conflicting_lessons_are_rejected_before_export(tmp_path):
    for name in ("99", "missing.ipynb"):
        assert (
            "neither a notebook nor" in run_slides_command(5, name, "-o", tmp_path / "out").output
        )
    duplicate = save_notebook(
        tmp_path / notebook_io.list_lessons()[0].name, make_markdown_cell("# Mine")
    )
    assert (
        "same deck"
        in run_slides_command(duplicate, duplicate.name[:2], "-o", tmp_path / "out").output
    )
    assert not (tmp_path / "out").exists()


def test_index_lists_decks_and_preserves_foreign_pages(sample_deck, tmp_path):
    shutil.copy(sample_deck, tmp_path)
    (tmp_path / "other.html").write_text("<title>Mine</title>", encoding="utf-8")
    run_slides_command(
        save_notebook(tmp_path / "index.ipynb", make_markdown_cell("# 03 · Three")), "-o", tmp_path
    )
    index = BeautifulSoup((tmp_path / "index.html").read_text("utf-8"), "html.parser")
    assert {a["href"]: list(a.stripped_strings) for a in index.select("a")} == {
        "index-slides.html": ["03", "Three"],
        "week%20%231.html": ["Week 1: a < b", "Why & how?"],
    }
    (tmp_path / "other.html").replace(tmp_path / "index.html")
    assert not deck.write_deck_index(tmp_path)
    assert (tmp_path / "index.html").read_text("utf-8") == "<title>Mine</title>"


def test_export_never_overwrites_foreign_file(tmp_path):
    (tmp_path / "talk.html").write_text("<title>Mine</title>", encoding="utf-8")
    for stem in ("talk", "other"):
        save_notebook(tmp_path / f"{stem}.ipynb", make_markdown_cell("# Old"))
    result = run_slides_command(tmp_path, "-o", tmp_path)
    assert result.exit_code == 1 and "talk.html was not written by mfcourse" in result.output
    assert (tmp_path / "talk.html").read_text("utf-8") == "<title>Mine</title>"
    other = save_notebook(tmp_path / "other.ipynb", make_markdown_cell("# New"))
    assert run_slides_command(other, "-o", tmp_path).exit_code == 0
    assert "<title>New</title>" in (tmp_path / "other.html").read_text("utf-8")
