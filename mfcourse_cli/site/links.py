"""Cross-reference the pages: rewrite relative links, and link lesson numbers and glossary terms."""

import re
import shutil
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from bs4 import Tag

from ..prerequisites import LESSON_MENTION
from .chapters import Chapter, assign_heading_ids, slugify

_LESSON_NUMBER = re.compile(r"\b((?:[Ll]esson )?\d\d)\b")
_UNLINKED_TAGS = ["a", "code", "pre", "math", "h1", "h2", "h3", "h4", "figure", "textarea", "style"]


def add_and_rewrite_chapter_links(chapters: list[Chapter], site_directory: Path) -> None:
    """Add and rewrite the links of `chapters`, copying linked files into `site_directory`."""
    by_filename = {chapter.filename: chapter for chapter in chapters}
    by_source_name = {chapter.source_path.name: chapter for chapter in chapters}
    by_number = {chapter.number: chapter for chapter in chapters if chapter.number}
    if theorems := by_filename.get("theorems.html"):
        _create_theorem_anchors(theorems)
    glossary = by_filename.get("glossary.html")
    term_urls = _create_glossary_anchors(glossary) if glossary else {}
    for chapter in chapters:
        _rewrite_relative_links(chapter, by_source_name, site_directory)
        others = {number: other for number, other in by_number.items() if other is not chapter}
        _link_lesson_numbers(chapter, others)
        if chapter.notebook_url:
            _link_glossary_terms(chapter, term_urls)


def _rewrite_relative_links(
    chapter: Chapter, by_source_name: dict[str, Chapter], site_directory: Path
) -> None:
    """Point each relative link at a page or a published file, or else replace it by its text."""
    for link in chapter.body.select("a[href]:not(.site-link)"):
        if str(link["href"]).startswith(("http:", "https:", "mailto:")):
            continue
        path, _, fragment = unquote(str(link["href"])).partition("#")
        if target := by_source_name.get(path.rpartition("/")[2]) if path else chapter:
            ids = [i for i in (fragment, slugify(fragment)) if fragment and target.body.find(id=i)]
            link["href"] = quote(target.filename) + (f"#{quote(ids[0])}" if ids else "")
        elif chapter.notebook_url and (
            url := _copy_linked_file_to_site(chapter, path, site_directory)
        ):
            link["href"], link["download"] = url, ""
        else:
            link.unwrap()


def _copy_linked_file_to_site(
    chapter: Chapter, relative_path: str, site_directory: Path
) -> str | None:
    """Copy a linked file from the notebook's directory to the site, and return its URL.

    Another notebook is never copied, because it may have Notes cells and answers.
    """
    directory = chapter.source_path.parent.resolve()
    source = (directory / relative_path).resolve()
    if not (source.is_relative_to(directory) and source.is_file()) or source.suffix == ".ipynb":
        return None
    destination = site_directory / "notebooks" / source.relative_to(directory)
    destination.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, destination)
    return quote(destination.relative_to(site_directory).as_posix())


def _link_lesson_numbers(chapter: Chapter, by_number: dict[str, Chapter]) -> None:
    """Link the lesson numbers in prose, and those in a last table column headed Lesson."""

    def link_lesson_numbers(text: str) -> list[Tag | str]:
        nodes: list[Any] = _LESSON_NUMBER.split(text)
        for i in range(1, len(nodes), 2):
            if target := by_number.get(nodes[i][-2:]):
                nodes[i] = _create_anchor_tag(nodes[i], quote(target.filename), target.title)
        return nodes

    for text in chapter.body.find_all(string=LESSON_MENTION):
        if not text.find_parent(_UNLINKED_TAGS):
            segments, nodes = LESSON_MENTION.split(text), []
            for segment, mention in zip(segments, LESSON_MENTION.findall(text)):
                nodes += [segment, *link_lesson_numbers(mention)]
            text.replace_with(*nodes, segments[-1])
    for table in chapter.body.find_all("table"):
        if (header := table.select_one("th:last-child")) and header.get_text() == "Lesson":
            for cell in table.select("td:last-child"):
                for text in cell.find_all(string=True, recursive=False):
                    text.replace_with(*link_lesson_numbers(text))


def _create_glossary_anchors(glossary: Chapter) -> dict[str, str]:
    """Make each term in a table headed Term a heading, and return the terms' URLs.

    Pagefind links a search result to the nearest heading above the match.
    """
    headings = []
    for table in glossary.body.find_all("table"):
        if table.th and table.th.get_text() == "Term":
            table["class"] = "terms"
            for cell in table.select("td:first-child"):
                headings.append(heading := Tag(name="h3", attrs={"class": "entry"}))
                heading.extend(list(cell.contents))
                cell.append(heading)
    assign_heading_ids(headings, glossary.body)
    return {
        term.strip().lower(): f"{glossary.filename}#{quote(str(heading['id']))}"
        for heading in headings
        for term in re.split(r"[,;()]", heading.get_text())
        if term.strip()
    }


def _create_theorem_anchors(theorems: Chapter) -> None:
    """Make each theorem's name a heading, so that a search result can link to it."""
    headings = theorems.body.select("li > strong:first-child")
    for heading in headings:
        heading.name, heading.attrs = "h3", {"class": "entry"}
    assign_heading_ids(headings, theorems.body)


def _link_glossary_terms(chapter: Chapter, term_urls: dict[str, str]) -> None:
    """Link each bold term to the glossary. A lesson sets a term in bold where it defines it."""
    for bold in chapter.body.find_all("strong"):
        term = bold.get_text().lower()
        url = term_urls.get(term) or term_urls.get(term.removesuffix("s"))
        if url and not bold.find_parent(_UNLINKED_TAGS) and not bold.a:
            bold.wrap(_create_anchor_tag("", url, "In the glossary"))["class"] = "term"


def _create_anchor_tag(text: str, url: str, title: str) -> Tag:
    link = Tag(name="a", attrs={"href": url, "title": title})
    link.string = text
    return link
