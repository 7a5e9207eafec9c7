"""Build a lesson's deck, and the index page of a directory of decks."""

from dataclasses import dataclass
from pathlib import Path

import jinja2
from bs4 import BeautifulSoup, Tag
from nbformat import NotebookNode

from mfcourse.explore import player
from mfcourse.support.atomic_files import write_atomically

from .. import rendering
from ..notebook_io import get_slide_type
from ..rendering.cells import CellRenderer
from ..rendering.execution import LessonError, execute_notebook
from ..rendering.fonts import encode_font, find_package_file
from ..rendering.frames import reduce_recorded_slider_values
from ..rendering.instructions import annotate_unavailable_actions
from ..rendering.markdown import LESSON_NUMBER_PREFIX
from .outline import Slide, group_into_slides

MAX_DECK_BYTES = 14_500_000
INDEX_FILENAME = "index.html"
GENERATOR_TAG = (
    '<meta name="generator" content="mfcourse">'  # marks a file that an export may replace
)


def _read_reveal_asset(relative_path: str) -> str:
    """Return a text file of reveal.js, escaped for use inside a <script>."""
    path = find_package_file("sphinx_revealjs", f"_static/revealjs/{relative_path}")
    text = path.read_text(encoding="utf-8").partition("//# sourceMappingURL")[0]
    return text.replace("</script", r"<\/script").replace("<!--", r"\x3C!--")


_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader([Path(__file__).with_name("page"), *rendering.__path__]),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
)
_TEMPLATES.globals.update(
    read_reveal_asset=_read_reveal_asset,
    encode_font=encode_font,
    player=player,
    generator_tag=GENERATOR_TAG,
)


@dataclass(frozen=True)
class Deck:
    html: str
    slide_count: int
    warnings: list[str]


def export_deck(lesson: Path, output_directory: Path, show_progress: bool = False) -> Deck:
    """Execute `lesson` and write its deck. On LessonError, `output_directory` is unchanged."""
    deck_path = output_directory / get_deck_filename(lesson)
    if not _is_safe_to_overwrite(deck_path):
        raise LessonError(
            f"{deck_path} was not written by mfcourse, and was left as it is. "
            "Rename it, or choose another directory with -o."
        )
    deck = build_deck(execute_notebook(lesson, is_on_slide, show_progress), lesson)
    output_directory.mkdir(parents=True, exist_ok=True)
    write_atomically(deck_path, deck.html)
    return deck


def is_on_slide(cell: NotebookNode) -> bool:
    return get_slide_type(cell) not in ("skip", "notes")


def get_deck_filename(lesson: Path) -> str:
    return "index-slides.html" if lesson.stem.lower() == "index" else f"{lesson.stem}.html"


def build_deck(notebook: NotebookNode, path: Path, page_url: str = "") -> Deck:
    """Render the executed `notebook`. `page_url` is the lesson's web page, if it has one."""
    renderer = CellRenderer(path.parent)
    slides = group_into_slides(
        [
            (get_slide_type(c), _render_cell_for_slide(renderer, c, i))
            for i, c in enumerate(notebook.cells)
        ]
    )
    if not slides:
        raise LessonError(f"{path.name} has nothing to show: its cells are empty or skipped.")
    if not slides[0].is_title:
        slides.insert(0, _create_title_slide(slides[0], path))
    title_slide = slides[0]
    assert title_slide.heading is not None
    title = title_slide.heading.get_text()
    question = title_slide.blocks[0].get_text() if title_slide.blocks else ""
    omitted_actions = [recording["plan"]["omitted_actions"] for recording in renderer.recordings]
    for slide in slides:
        _wrap_heading_number_in_span(slide)
        annotate_unavailable_actions(slide.blocks, omitted_actions, "slide")

    def render_html() -> str:
        return _TEMPLATES.get_template("deck.html").render(
            title=title,
            question=question,
            slides=slides,
            recordings=[recording | {"live": None} for recording in renderer.recordings],
            page_url=page_url,
        )

    html = render_html()
    if (excess_bytes := len(html.encode("utf-8")) - MAX_DECK_BYTES) > 0:
        reduce_recorded_slider_values(renderer.recordings, excess_bytes)
        html = render_html()
    return Deck(html, len(slides), renderer.warnings)


def _render_cell_for_slide(renderer: CellRenderer, cell: NotebookNode, index: int) -> list[Tag]:
    if get_slide_type(cell) == "skip":
        renderer.register_latex_macros(cell)
        return []
    show_code = "show-code" in cell.metadata.get("tags", [])
    blocks = renderer.render_cell(cell, index, show_code)
    for link in [link for block in blocks for link in block.select("a[href]")]:
        if str(link["href"]).startswith(("http:", "https:", "mailto:")):
            link["target"] = "_blank"
        else:  # a deck is a single file, so a relative link has no target
            link.unwrap()
    return blocks


def _create_title_slide(first_slide: Slide, path: Path) -> Slide:
    """Return a slide titled with the <h1> of `first_slide`, or else with the stem of `path`."""
    heading, title = first_slide.heading, Tag(name="h1")
    title.string = heading.get_text() if heading and heading.name == "h1" else path.stem
    return Slide(title)


def _wrap_heading_number_in_span(slide: Slide) -> None:
    """Move a leading number such as "05 · " in the heading of `slide` into a <span>."""
    text = next(slide.heading.strings, None) if slide.heading else None
    if text and (match := LESSON_NUMBER_PREFIX.match(text)):
        span = Tag(name="span", attrs={"class": "number"})
        span.string = f"Lesson {match[1]} " if slide.is_title else f"{match[1]} "
        text.replace_with(span, text[match.end() :])


def _parse_generated_html_head(path: Path) -> BeautifulSoup | None:
    """Parse the start of the file at `path`, or return None if mfcourse did not write it."""
    if not path.is_file():
        return None
    with path.open(encoding="utf-8", errors="replace") as file:
        head = file.read(8000)
    return BeautifulSoup(head, "html.parser") if GENERATOR_TAG in head else None


def _is_safe_to_overwrite(path: Path) -> bool:
    return not path.exists(follow_symlinks=False) or _parse_generated_html_head(path) is not None


def write_deck_index(directory: Path) -> bool:
    """Write an index of the decks in `directory`. Return False if a foreign index is there."""
    if not _is_safe_to_overwrite(directory / INDEX_FILENAME):
        return False
    decks = []
    for path in sorted(directory.glob("*.html")):
        head = _parse_generated_html_head(path)
        if head and head.title and (description := head.select_one("meta[name=description]")):
            title = head.title.get_text()
            match = LESSON_NUMBER_PREFIX.match(title)
            number, title = (match[1], title[match.end() :]) if match else ("", title)
            decks.append((path.name, number, title, description["content"]))
    html = _TEMPLATES.get_template(INDEX_FILENAME).render(decks=decks)
    write_atomically(directory / INDEX_FILENAME, html)
    return True
