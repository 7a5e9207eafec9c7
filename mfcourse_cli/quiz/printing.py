"""Write a set of papers, and their answers, as two self-contained HTML files for printing."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import jinja2

from mfcourse.support.atomic_files import write_atomically

from .. import rendering
from ..rendering.fonts import encode_font
from ..rendering.markdown import MarkdownRenderer
from .papers import PaperSet

FILENAMES = ("papers.html", "answers.html")

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader([Path(__file__).with_name("page"), *rendering.__path__]),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
)


def write_quiz_html(
    papers: PaperSet,
    output_directory: Path,
    command: str,
    add_warning: Callable[[str], None],
    overwrite: bool = False,
) -> None:
    """Write FILENAMES in `output_directory`. Only the answers record `command`, which has the seed.

    Unless `overwrite` is true, raises FileExistsError rather than replace a file with other
    contents, which may hold the answers to papers that are already printed.
    """
    render_markdown = cache(MarkdownRenderer(add_warning).render_html)
    contents = {
        output_directory / filename: _TEMPLATES.get_template(filename)
        .render(papers=papers, command=command, render=render_markdown, encode_font=encode_font)
        .encode()
        for filename in FILENAMES
    }
    for path, content in contents.items():
        if not overwrite and path.exists() and path.read_bytes() != content:
            raise FileExistsError(f"{path.name} exists; choose another directory, or add --force")
    output_directory.mkdir(parents=True, exist_ok=True)
    for path, content in contents.items():
        write_atomically(path, content)
