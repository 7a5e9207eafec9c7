"""Keyboard handling during a jupyterlab-deck presentation, in a real JupyterLab."""

import sys
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from tests.mfcourse_cli.notebook_factory import EXPLORER_SOURCE, make_markdown_cell
from tools import lab
from tools.refresh import NOTEBOOK_METADATA

# Installation copies this directory to share/jupyter.
JUPYTER_DATA_DIRECTORY = Path(__file__).parents[3] / "mfcourse_cli/jupyter/data"
HAS_VISIBLE_CELLS_SCRIPT = """cells =>
    cells.join() === jupyterapp.shell.currentWidget.content.widgets.flatMap(
    (cell, i) => cell.node.checkVisibility({ visibilityProperty: true }) && cell.node.offsetHeight
        ? [i] : []).join()"""


@pytest.mark.browser
@pytest.mark.parametrize(
    "command", [lab.START_COMMAND, (sys.executable, "-m", "jupyterlab")], ids=["start", "plain"]
)
def test_keys_navigate_slides_without_editing_notebook(tmp_path, monkeypatch, command):
    cells = [
        make_markdown_cell("# Title", "slide"),
        make_markdown_cell("## One", "slide"),
        new_code_cell("1"),
        make_markdown_cell("### Aside", "skip"),
        make_markdown_cell("### Two", "slide"),
        new_code_cell("2"),
        make_markdown_cell("Ask.", "notes"),
        make_markdown_cell("## Three", "slide"),
        new_code_cell(EXPLORER_SOURCE + 'make_dot_explorer(Slider("x", range(9), 2))'),
    ]
    slides = [[0], [1, 2], [4, 5], [7, 8]]
    nbformat.write(new_notebook(cells=cells, metadata=NOTEBOOK_METADATA), tmp_path / "talk.ipynb")
    monkeypatch.setenv("JUPYTER_PATH", str(JUPYTER_DATA_DIRECTORY))

    with lab.start_server(tmp_path, command) as server, lab.launch_chromium() as browser:
        page = lab.open_notebook(browser, server, "talk.ipynb")

        def press_key(key, expected_slide):
            page.keyboard.press(key)
            page.wait_for_function(HAS_VISIBLE_CELLS_SCRIPT, arg=slides[expected_slide])

        lab.execute_command(page, "notebook:run-all-cells")
        page.locator(".jp-Cell h1").click()
        lab.execute_command(page, "deck:start")
        page.wait_for_function(HAS_VISIBLE_CELLS_SCRIPT, arg=slides[0])
        for next_key, previous_key in (
            ("ArrowRight", "ArrowLeft"),
            ("PageDown", "PageUp"),
            (" ", "Shift+ "),
        ):
            for key, expected_slide in (
                (next_key, 1),
                (next_key, 2),
                (next_key, 3),
                (previous_key, 2),
                (previous_key, 1),
                (previous_key, 0),
            ):
                press_key(key, expected_slide)
        press_key("ArrowRight", 1)
        page.locator(".jp-OutputArea-output:visible").click()
        press_key("ArrowRight", 2)
        page.locator(".jp-Cell h3:visible").click()
        press_key("ArrowLeft", 1)
        press_key("ArrowRight", 2)
        press_key("ArrowRight", 3)
        page.get_by_role("slider", name="x").focus()  # a slider consumes the arrow keys
        press_key("ArrowLeft", 3)
        page.locator(".mf-caption", has_text="1, 0.5").wait_for()
        page.locator(".jp-Cell h2:visible").click()
        press_key("ArrowLeft", 2)
        press_key("ArrowRight", 3)
        page.get_by_role("slider", name="x").click()
        press_key("Shift+ ", 2)  # Space navigates even from a slider
        page.locator(".jp-Deck-Remote button[class*=back]").click()
        page.wait_for_function(HAS_VISIBLE_CELLS_SCRIPT, arg=slides[1])
        press_key("PageDown", 2)  # the focus is now on the arrow button
        page.locator(".jp-Cell h3:visible").click()
        for key in "addxm":  # JupyterLab's shortcuts for editing cells
            press_key(key, 2)
        for is_black in (True, False):
            press_key("b", 2)
            assert page.locator("#mfcourse-blackout").is_visible() == is_black
        lab.execute_command(page, "deck:stop")
        lab.execute_command(page, "docmanager:save")
        assert "Collapsed" not in (tmp_path / "talk.ipynb").read_text("utf-8")
        saved_cells = nbformat.read(tmp_path / "talk.ipynb", 4).cells
        assert [cell.source for cell in saved_cells][: len(cells)] == [c.source for c in cells]

        page.locator(".jp-Cell h1").click()  # outside a presentation, JupyterLab handles ←
        press_key("ArrowLeft", 0)
