"""A fixture that the decks' unit tests and browser tests share."""

import pytest

from tests.mfcourse_cli.notebook_factory import (
    EXPLORER_SOURCE,
    make_code_cell,
    make_markdown_cell,
    run_slides_command,
    save_notebook,
)


@pytest.fixture(scope="session")
def sample_deck(tmp_path_factory):
    """Export an instructor's notebook with each kind of content, and return the deck's path."""
    directory = tmp_path_factory.mktemp("edited")
    (directory / "marks.csv").write_text("name,mark\n<b>x</b>,1\n$y$,2\n", encoding="utf-8")
    path = save_notebook(
        directory / "week #1.ipynb",
        make_markdown_cell("# Week 1: a < b\n\nWhy & how?", "slide"),
        make_code_cell(EXPLORER_SOURCE, "skip"),
        make_markdown_cell("## A slider", "slide"),
        make_code_cell(
            'make_dot_explorer(Slider("x", range(9), 2, play=True), {"high": {"y": 0.9}})'
        ),
        make_markdown_cell("**Teaching note.** Ask about $x^2$.", "notes"),
        make_markdown_cell("## A choice", "slide"),
        make_code_cell('make_dot_explorer(Choice("x", ["<i>", "b"]))'),
        make_markdown_cell("## A table", "slide"),
        make_code_cell('import pandas as pd\npd.read_csv("marks.csv")'),
        make_markdown_cell("A second thought.", "fragment"),
        make_markdown_cell("## Two charts", "slide"),
        make_code_cell(
            "import matplotlib.pyplot as plt\nfor n in 1, 2:\n    plt.plot([0, n]); plt.show()"
        ),
        make_markdown_cell(
            "## Too much\n\n" + "\n".join(f"1. Point {i + 1}" for i in range(20)), "slide"
        ),
        make_code_cell("1 / 0", "slide", "raises-exception", "show-code"),
    )
    result = run_slides_command(path, "-o", directory / "decks")
    assert result.exit_code == 0, result.output
    assert "week #1.ipynb:" in result.output  # the progress bar
    return directory / "decks" / "week #1.html"
