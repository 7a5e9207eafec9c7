"""Render a notebook or a Markdown document as the body of one page of the site."""

import ast
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup, Tag
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from ..notebook_io import get_exercise_name
from ..rendering.cells import HEADING_TAGS, CellRenderer
from ..rendering.instructions import annotate_jupyter_instructions, annotate_unavailable_actions
from ..rendering.markdown import LESSON_NUMBER_PREFIX, MarkdownRenderer, highlight_code
from .assets import TEMPLATES, AssetStore
from .exercise_cells import find_check_call, find_exercise_definition_end
from .lessons import CapturedExercise, ExecutedLesson, is_published_on_site
from .practice import find_practice_section, write_practice_question_assets


@dataclass
class Chapter:
    """One page of the site."""

    source_path: Path
    filename: str
    body: BeautifulSoup = field(default_factory=lambda: BeautifulSoup("", "html.parser"))
    number: str = ""
    title: str = ""
    question: str = ""
    explorers: list[dict[str, Any]] = field(default_factory=list)  # data for explorers.js
    exercises: list[dict[str, Any]] = field(default_factory=list)  # data for exercises.js
    solutions: list[str] = field(default_factory=list)  # one for each of `exercises`
    practice: dict[str, Any] | None = None  # data for practice.js
    notebook_url: str = ""
    deck_url: str = ""
    warnings: list[str] = field(default_factory=list)

    @property
    def sections(self) -> list[tuple[str, str]]:
        """The id and text of each <h2>."""
        return [(str(h["id"]), h.get_text()) for h in self.body.find_all("h2", id=True)]


def render_document(markdown: str, source_path: Path, filename: str, assets: AssetStore) -> Chapter:
    chapter, renderer = Chapter(source_path, filename), CellRenderer(source_path.parent)
    chapter.body.extend(renderer.render_cell(new_markdown_cell(markdown), 0))
    _postprocess_chapter_html(chapter, renderer, assets)
    return chapter


def render_lesson(lesson: ExecutedLesson, assets: AssetStore) -> Chapter:
    """Render `lesson`, omitting Notes cells and the cells that define exercises."""
    chapter = Chapter(lesson.path, f"{lesson.path.stem}.html", warnings=list(lesson.warnings))
    renderer = CellRenderer(lesson.path.parent)
    practice = find_practice_section(lesson.notebook.cells)
    for index, cell in enumerate(lesson.notebook.cells):
        if not is_published_on_site(cell) or find_exercise_definition_end(cell):
            renderer.register_latex_macros(cell)
        elif practice and index in practice.cell_indices:
            if chapter.practice is None:
                markdown = MarkdownRenderer(chapter.warnings.append)
                chapter.practice = write_practice_question_assets(
                    practice.lesson_number, assets, markdown
                )
                chapter.body.append(_render_macro("practice", chapter.practice["firstQuestion"]))
        elif exercise := lesson.exercises.get(cell.id):
            hints = [renderer.render_cell(new_markdown_cell(h), index) for h in exercise.hints]
            _add_exercise_to_chapter(chapter, exercise, cell, hints)
        elif cell.cell_type != "code":
            chapter.body.extend(renderer.render_cell(cell, index))
        elif cell.source.strip():
            outputs = renderer.render_cell(cell, index)
            has_figure = any(output.name in ("img", "figure") for output in outputs)
            is_folded = has_figure and "show-code" not in cell.metadata.get("tags", [])
            sources = _split_off_final_plot_call(cell.source) if is_folded else (cell.source, "")
            code, plotting_code = (source and highlight_code(source) for source in sources)
            chapter.body.append(_render_macro("code_cell", code, plotting_code, outputs))
    chapter.explorers = [assets.add_recording(recording) for recording in renderer.recordings]
    blocks = chapter.body.find_all(recursive=False)
    omitted_actions = [explorer["plan"]["omitted_actions"] for explorer in chapter.explorers]
    annotate_jupyter_instructions(blocks)
    annotate_unavailable_actions(blocks, omitted_actions, "page")
    for figure in chapter.body.select("figure.explorer[data-frames]"):
        index = int(str(figure["data-frames"]))
        figure.replace_with(_render_macro("explorer", index, chapter.explorers[index]))
    for lead_in in chapter.body.select("p > strong:first-child"):
        if lead_in.parent and lead_in.get_text() == "Coming back to this lesson?":
            lead_in.parent.replace_with(_render_macro("web_instructions"))  # it is about JupyterLab
    _postprocess_chapter_html(chapter, renderer, assets)
    return chapter


def _render_macro(name: str, *arguments: Any) -> BeautifulSoup:
    html = getattr(TEMPLATES.get_template("macros.html").module, name)(*arguments)
    return BeautifulSoup(html, "html.parser")


def _split_off_final_plot_call(source: str) -> tuple[str, str]:
    """Split `source` before its last statement, if that calls a plot or an explorer."""
    try:
        start = ast.parse(source).body[-1].lineno - 1
    except SyntaxError:  # such as an IPython magic
        return source, ""
    lines = source.split("\n")
    if not lines[start].startswith(("mf.plots.", "mf.explore.", "planes(")):
        return source, ""
    return "\n".join(lines[:start]).rstrip(), "\n".join(lines[start:])


def _add_exercise_to_chapter(
    chapter: Chapter, exercise: CapturedExercise, cell: NotebookNode, hints: list[list[Tag]]
) -> None:
    call = find_check_call(cell)
    assert call is not None
    name = get_exercise_name(cell) or exercise.name
    key = name + "+" * sum(other["name"] == name for other in chapter.exercises)
    chapter.exercises.append(
        {
            "name": name,
            "key": key,
            "cellId": cell.id,
            "stub": call.answer,
            "check": ast.unparse(ast.parse(call.ending).body[0]),
            "ending": call.ending,
            "names": exercise.names,
            "isCheckable": False,
        }
    )
    chapter.solutions.append(exercise.solution)
    solution = highlight_code(exercise.solution)
    chapter.body.append(_render_macro("exercise", name, key, call.answer, hints, solution))


def _postprocess_chapter_html(chapter: Chapter, renderer: CellRenderer, assets: AssetStore) -> None:
    """Move the title and question out of the body, extract images, and give headings ids."""
    body = chapter.body
    chapter.title = chapter.source_path.stem
    chapter.warnings += renderer.warnings
    if (heading := body.find(True)) and heading.name == "h1":
        chapter.title = heading.get_text()
        lead = heading.find_next_sibling()
        heading.decompose()
        if lead and lead.name == "p" and lead.strong and lead.strong.text == lead.text:
            chapter.question = lead.extract().get_text()
    if match := LESSON_NUMBER_PREFIX.match(chapter.title):
        chapter.number, chapter.title = match[1], chapter.title[match.end() :]
    for image in body.select("img[src^='data:']"):
        assets.extract_inline_image(image)
    for element in body.select("table, math[display=block]"):
        wrapper_name = "span" if element.name == "math" else "div"
        element.wrap(body.new_tag(wrapper_name, attrs={"class": "scrolls"}))
    for image in body.find_all("img", recursive=False):
        image.wrap(body.new_tag("figure", attrs={"class": "picture"}))
    assign_heading_ids(body.find_all(HEADING_TAGS), body)


def slugify(text: str) -> str:
    """Return GitHub's anchor for the heading `text`, so that links written for GitHub work."""
    return re.sub(r"[^\w\- ]", "", text.strip().lower()).replace(" ", "-") or "section"


def assign_heading_ids(headings: list[Tag], body: BeautifulSoup) -> None:
    """Give each of `headings` that has no id a slug of its text that is unique in `body`."""
    used_ids = {tag["id"] for tag in body.select("[id]")}
    for heading in headings:
        slug = slugify(heading.get_text())
        while slug in used_ids:
            slug += "-1"
        used_ids.add(slug)
        heading["id"] = heading.get("id") or slug
