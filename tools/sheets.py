"""Contact sheets of a deck: `python -m tools.sheets LESSON DIR [--stored] [--only N...]`.

Each slide is shown as a 1024 x 768 projector shows it, with its teaching notes beside it.
"""

import argparse
import base64
from pathlib import Path

from playwright.sync_api import Page

from mfcourse_cli import notebook_io
from mfcourse_cli.rendering.execution import execute_notebook
from mfcourse_cli.slides import deck

from . import lab

SLIDES_PER_SHEET = 4
STYLE = """<style>
body { display: grid; grid-template-columns: repeat(2, 1024px 240px); gap: 8px; margin: 8px;
       font: 20px/1.25 sans-serif; background: #ccc }
p { margin: 0 0 0.5em }
</style>"""


def capture_slide(page: Page, slide_number: int) -> str:
    """Return two HTML grid items: a screenshot of the slide with all fragments, and its notes."""
    page.evaluate("n => Reveal.slide(n - 1, 0, Infinity)", slide_number)
    png_base64 = base64.b64encode(page.screenshot(animations="disabled")).decode("ascii")
    notes = page.evaluate("Reveal.getCurrentSlide().querySelector('.notes')?.innerHTML ?? ''")
    return (
        f'<img src="data:image/png;base64,{png_base64}"><div><h2>{slide_number}</h2>{notes}</div>'
    )


def save_contact_sheets(deck_file: Path, selected_slides: list[int]) -> None:
    with lab.launch_chromium() as browser:
        page = browser.new_page(viewport={"width": 1024, "height": 768})
        page.set_default_timeout(lab.TIMEOUT_SECONDS * 1000)
        page.goto(deck_file.as_uri())
        page.wait_for_selector("body.ready", state="attached")
        slide_numbers = selected_slides or range(1, page.evaluate("Reveal.getTotalSlides()") + 1)
        slides = [capture_slide(page, slide_number) for slide_number in slide_numbers]
        page = browser.new_page(viewport={"width": 2568, "height": 784})
        for start in range(0, len(slides), SLIDES_PER_SHEET):
            page.set_content(STYLE + "".join(slides[start : start + SLIDES_PER_SHEET]))
            sheet = deck_file.with_name(f"{deck_file.stem}-{slide_numbers[start]:02}.png")
            page.screenshot(path=sheet, full_page=True)
            print(sheet)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lesson", help="a lesson's number, or the path of a notebook")
    parser.add_argument("output_directory", type=Path, help="directory for the deck and PNG files")
    parser.add_argument("--stored", action="store_true", help="show stored outputs; run nothing")
    parser.add_argument("--only", type=int, nargs="+", default=[], help="slide numbers")
    arguments = parser.parse_args()
    lessons_by_number = {path.name[:2]: path for path in notebook_io.list_lessons()}
    lesson = lessons_by_number.get(arguments.lesson.zfill(2), Path(arguments.lesson).absolute())

    notebook = (
        notebook_io.read_notebook(lesson)
        if arguments.stored
        else execute_notebook(lesson, deck.is_on_slide)
    )
    built_deck = deck.build_deck(notebook, lesson)
    print(*built_deck.warnings, sep="\n")
    arguments.output_directory.mkdir(parents=True, exist_ok=True)
    deck_file = arguments.output_directory.absolute() / deck.get_deck_filename(lesson)
    deck_file.write_text(built_deck.html, encoding="utf-8")
    save_contact_sheets(deck_file, arguments.only)


if __name__ == "__main__":
    main()
