"""Contact sheets of a built site: `python -m tools.pages SITE DIR [--only 05 index] [--dark]`.

Each page is cut into columns, once at a phone's width and once at a laptop's. The tests and the
benchmark serve and open pages with the functions here.
"""

import argparse
import contextlib
import functools
import io
import threading
from collections.abc import Iterator
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import quote

from PIL import Image
from playwright.sync_api import Page

from . import lab

VIEWPORTS = {"phone": (390, 844, 0.8), "laptop": (1280, 800, 0.5)}  # width, height, and scale
SHEET_WIDTH, SHEET_HEIGHT, GAP = 2000, 1700, 12
_SUBMIT_ANSWER_SCRIPT = """async ([key, code]) => {
    const exercise = document.getElementById(`exercise-${key}`);
    const editor = exercise.querySelector('textarea');
    editor.value = code;
    editor.dispatchEvent(new Event('input'));
    const button = exercise.querySelector('.check');
    button.click();
    while (button.textContent === 'Stop') await new Promise(resolve => setTimeout(resolve, 4));
    const result = exercise.querySelector('.result');
    return [result.querySelector('.verdict').dataset.status, result.textContent];
}"""
# The decoded size of the document and of every resource that it has loaded.
LOADED_BYTES_SCRIPT = """['navigation', 'resource']
    .flatMap(kind => performance.getEntriesByType(kind))
    .reduce((sum, entry) => sum + entry.decodedBodySize, 0)"""


class _SilentRequestHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: Any) -> None:
        pass


class _SiteServer(ThreadingHTTPServer):
    request_queue_size = 64  # a browser requests many images concurrently


@contextlib.contextmanager
def serve_site(site: Path) -> Iterator[str]:
    """Serve the directory `site` on loopback under the path /NAME/, and yield that URL."""
    handler = functools.partial(_SilentRequestHandler, directory=str(site.absolute().parent))
    with _SiteServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/{quote(site.absolute().name)}/"
        finally:
            server.shutdown()


def open_page(page: Any, url: str) -> None:
    """Navigate a Chromium or Firefox `page` to `url`, and wait for its fonts and first frames."""
    page.goto(url)
    page.wait_for_function("() => document.querySelector('.ready:not(:has([aria-busy=true]))')")


def submit_answer(page: Any, key: str, code: str) -> tuple[str, ...]:
    """Submit `code` to the exercise `key`, and return the verdict's status and text."""
    return tuple(page.evaluate(_SUBMIT_ANSWER_SCRIPT, [key, code]))


def render_contact_sheets(page: Page) -> Iterator[Image.Image]:
    screenshot = Image.open(io.BytesIO(page.screenshot(full_page=True)))
    y_offsets = range(0, screenshot.height, SHEET_HEIGHT)
    columns = [
        screenshot.crop((0, y, screenshot.width, min(y + SHEET_HEIGHT, screenshot.height)))
        for y in y_offsets
    ]
    column_pitch = screenshot.width + GAP
    for start in range(0, len(columns), SHEET_WIDTH // column_pitch):
        sheet_columns = columns[start : start + SHEET_WIDTH // column_pitch]
        sheet = Image.new(
            "RGB", (column_pitch * len(sheet_columns), sheet_columns[0].height), "grey"
        )
        for column_index, column in enumerate(sheet_columns):
            sheet.paste(column, (column_index * column_pitch, 0))
        yield sheet


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path, help="output directory of `mfcourse site`")
    parser.add_argument("output_directory", type=Path, help="directory for the PNG files")
    parser.add_argument("--only", nargs="+", default=[""], help="file name prefixes")
    parser.add_argument("--dark", action="store_true", help="use the dark theme")
    arguments = parser.parse_args()
    files = [
        f for f in sorted(arguments.site.glob("*.html")) if f.name.startswith(tuple(arguments.only))
    ]
    arguments.output_directory.mkdir(parents=True, exist_ok=True)
    with serve_site(arguments.site) as url, lab.launch_chromium() as browser:
        for device, (width, height, scale) in VIEWPORTS.items():
            page = browser.new_page(
                viewport={"width": width, "height": height},
                device_scale_factor=scale,
                has_touch=device == "phone",
                color_scheme="dark" if arguments.dark else "light",
            )
            page.set_default_timeout(lab.TIMEOUT_SECONDS * 1000)
            for file in files:
                open_page(page, url + quote(file.name))
                for sheet_number, sheet in enumerate(render_contact_sheets(page), 1):
                    path = arguments.output_directory / f"{file.stem}-{device}-{sheet_number}.png"
                    sheet.save(path)
                    print(path)
            page.close()


if __name__ == "__main__":
    main()
