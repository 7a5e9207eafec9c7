"""Start JupyterLab and control it in Chromium, through Playwright."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import nbformat
from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright

from .refresh import NOTEBOOK_METADATA
from .servers import TIMEOUT_SECONDS, wait_for_jupyter

# The headless shell has no browser window to build, which saves about 3 s for each context.
_CHROMIUM_COMMANDS = ("chromium-headless-shell", "chromium", "google-chrome")
CHROMIUM_PATH = os.environ.get("CHROMIUM") or next(
    filter(None, map(shutil.which, _CHROMIUM_COMMANDS)), None
)
START_COMMAND = (sys.executable, "-m", "mfcourse", "start", ".")


@contextlib.contextmanager
def launch_chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM_PATH, args=["--disable-gpu"])
        yield browser
        browser.close()


@contextlib.contextmanager
def start_server(
    working_directory: Path, command: Sequence[str] = START_COMMAND
) -> Iterator[dict[str, Any]]:
    """Run JupyterLab without user settings, and yield its `url`, `token` and `root_dir`."""
    with tempfile.TemporaryDirectory() as jupyter_directory:
        variable_names = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR")
        options = [
            "--no-browser",
            "--allow-root",
            "--port=0",
            "--LabApp.expose_app_in_browser=True",
        ]
        log_file = Path(jupyter_directory, "log")
        with log_file.open("wb") as output:
            process = subprocess.Popen(
                [*command, *options],
                cwd=working_directory,
                env=os.environ | dict.fromkeys(variable_names, jupyter_directory),
                stdout=output,
                stderr=output,
            )
        try:
            yield wait_for_jupyter(process, log_file, Path(jupyter_directory))
        finally:
            process.terminate()
            process.wait()


def open_notebook(browser: Browser, server_info: dict[str, Any], name: str, **options: Any) -> Page:
    """Open the notebook `name` in a new page, and wait until its kernel is idle."""
    options.setdefault("viewport", {"width": 1280, "height": 900})
    page = browser.new_page(**options)
    page.set_default_timeout(TIMEOUT_SECONDS * 1000)
    page.goto(f"{server_info['url']}lab/tree/{name}?reset&token={server_info['token']}")
    wait_for_kernel(page, name)
    return page


def open_scratch_notebook(browser: Browser, server_info: dict[str, Any], **options: Any) -> Page:
    """Open a new notebook with one empty cell, for `run_code`."""
    notebook = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell()], metadata=NOTEBOOK_METADATA
    )
    nbformat.write(notebook, Path(server_info["root_dir"], "scratch.ipynb"))
    return open_notebook(browser, server_info, "scratch.ipynb", **options)


def wait_for_kernel(page: Page, name: str) -> None:
    """Wait until the notebook `name` is the active widget and its kernel is idle."""
    page.wait_for_function(
        """name => { const widget = window.jupyterapp?.shell.currentWidget;
            return widget?.context?.path === name
                && widget.sessionContext.session?.kernel?.status === 'idle' }""",
        arg=name,
    )


def execute_command(page: Page, name: str, **arguments: Any) -> None:
    """Execute the JupyterLab command `name`, such as "docmanager:save", and await it."""
    script = "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }"
    page.evaluate(script, [name, arguments])


def find_cell(page: Page, text: str) -> Locator:
    """Activate and return the first code cell whose source contains `text`."""
    page.evaluate(
        """async text => { const notebook = jupyterapp.shell.currentWidget.content;
            notebook.activeCellIndex = notebook.widgets.findIndex(cell =>
                cell.model.type === 'code' && cell.model.sharedModel.getSource().includes(text));
            await notebook.scrollToItem(notebook.activeCellIndex, 'start') }""",
        text,
    )
    active_cell = page.locator(".jp-Cell.jp-mod-active")
    expect(active_cell).to_contain_text(text, timeout=TIMEOUT_SECONDS * 1000)
    return active_cell


def run_code(page: Page, code: str) -> Locator:
    """Replace the active cell's source with `code`, run it, and return the cell."""
    page.evaluate(
        """code => jupyterapp.shell.currentWidget.content.activeCell
            .model.sharedModel.setSource(code)""",
        code,
    )
    execute_command(page, "notebook:run-cell")
    return page.locator(".jp-Cell.jp-mod-active")


def wait_until_idle(container: Page | Locator) -> Locator:
    """Wait until the player in `container` has no pending frame, and return it."""
    player = container.locator(".mf-player:visible")
    expect(player).to_have_attribute("aria-busy", "false", timeout=TIMEOUT_SECONDS * 1000)
    return player


def get_element_centre(element: Locator) -> tuple[float, float]:
    element.scroll_into_view_if_needed()
    box = element.bounding_box()
    assert box is not None
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag_pointer(
    page: Page, start: Sequence[float], end: Sequence[float], touch: bool = False
) -> None:
    """Drag from `start` to `end`, in viewport pixels, with mouse or `touch` events."""
    if not touch:
        page.mouse.move(*start)
        page.mouse.down()
        page.mouse.move(*end, steps=8)
        page.mouse.up()
        return
    cdp_session = page.context.new_cdp_session(page)
    for i in range(9):
        x, y = (a + (b - a) * i / 8 for a, b in zip(start, end))
        event_type = "touchMove" if i else "touchStart"
        cdp_session.send(
            "Input.dispatchTouchEvent", {"type": event_type, "touchPoints": [{"x": x, "y": y}]}
        )
    cdp_session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    cdp_session.detach()
