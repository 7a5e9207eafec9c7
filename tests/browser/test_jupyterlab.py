"""The course in real JupyterLab, in Chromium."""

import re
import sys
import urllib.error
import urllib.request

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from mfcourse.explore.stills import WIDGET_VIEW_MIME_TYPE
from mfcourse_cli import notebook_io
from tests.lesson_runs import LESSONS
from tools import lab

pytestmark = pytest.mark.browser
LESSON = LESSONS["05"]
expect.set_options(timeout=60_000)


@pytest.mark.parametrize(
    "command",
    [
        pytest.param(lab.START_COMMAND, id="start", marks=pytest.mark.smoke),
        pytest.param((sys.executable, "-m", "jupyterlab"), id="plain"),
    ],
)
def test_lesson_runs_saves_and_reopens_with_working_slider(tmp_path, command):
    notebook_io.copy_lesson(LESSON, tmp_path, solutions=False)
    with lab.launch_chromium() as browser:
        with lab.start_server(tmp_path, command) as server:
            page = lab.open_notebook(browser, server, LESSON.name)
            lab.execute_command(page, "notebook:run-all-cells")
            cell = lab.find_cell(page, "mf.explore.rank(A")
            picture = lab.wait_until_idle(cell).locator("img")
            initial_screenshot, initial_box = picture.screenshot(), picture.bounding_box()
            cell.get_by_role("slider").first.press("ArrowRight")
            expect(cell).to_contain_text("Keeping 6 of 512")
            assert picture.screenshot() != initial_screenshot
            assert picture.bounding_box() == initial_box

            lab.execute_command(page, "docmanager:save")
            assert WIDGET_VIEW_MIME_TYPE not in (tmp_path / LESSON.name).read_text(encoding="utf-8")
            cell.get_by_role("slider").first.press("ArrowRight")
            # The widget is still live after a save.
            expect(cell).to_contain_text("Keeping 7 of 512")
            page.close()

        with lab.start_server(tmp_path, command) as server:
            cell = lab.find_cell(
                lab.open_notebook(browser, server, LESSON.name), "mf.explore.rank(A"
            )
            expect(cell.locator(".jp-RenderedImage img")).to_be_visible()
            expect(cell).not_to_contain_text("model not found")
            lab.execute_command(cell.page, "notebook:run-all-cells")
            expect(lab.find_cell(cell.page, "mf.explore.rank(A")).to_contain_text(
                "Keeping 5 of 512"
            )


@pytest.mark.smoke
def test_traceback_shows_source_without_escape_codes(tmp_path):
    with lab.start_server(tmp_path) as server, lab.launch_chromium() as browser:
        page = lab.open_scratch_notebook(browser, server)
        cell = lab.run_code(page, 'def divide(x):\n    return x / 0, "text"\n\n\ndivide(12)')
        traceback = cell.locator(".jp-OutputArea-output")
        expect(traceback).to_contain_text("ZeroDivisionError: division by zero")
        text = traceback.inner_text()
        assert "def divide(x):" in text and 'return x / 0, "text"' in text, text
        assert not re.search(r"\x1b|␛|\[[\d;]+m", text), text


def test_start_requires_token_and_accepts_large_upload(tmp_path):
    photo = tmp_path / "phone.png"
    Image.fromarray(np.random.default_rng(0).integers(0, 255, (1800, 2400, 3), "u1")).save(photo)
    assert photo.stat().st_size > 12_000_000
    with lab.start_server(tmp_path) as server, lab.launch_chromium() as browser:
        assert server["hostname"] == "localhost" and server["token"]
        with pytest.raises(urllib.error.HTTPError, match="403"):
            urllib.request.urlopen(f"{server['url']}api/contents")

        page = lab.open_notebook(browser, server, LESSON.name)
        lab.execute_command(page, "notebook:run-all-cells")
        expect(page.get_by_text("Jupyter news")).to_have_count(0)
        cell = lab.find_cell(page, "own_photo")
        with page.expect_file_chooser() as chooser:
            cell.get_by_role("button", name="Upload").click()
        chooser.value.set_files(photo)
        expect(cell).to_contain_text("of 768")
