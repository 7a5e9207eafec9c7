"""Build the whole site."""

import copy
import functools
import os
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

import mfcourse as mf
from mfcourse.files.paths import DATA_DIRECTORY, DOCS_DIRECTORY
from mfcourse.support.progress import track_progress

from .. import notebook_io
from ..rendering.execution import LessonError
from ..rendering.frames import RECORDING_MIME_TYPE, Recording
from ..rendering.recording import record_explorer
from ..slides.deck import build_deck
from . import dependencies, deployment, verification
from .assets import TEMPLATES, AssetStore
from .browser_checker import NUMPY_ONLY_MESSAGE
from .chapters import Chapter, render_document, render_lesson
from .exercise_cells import find_exercise_definition_end
from .lessons import ExecutedLesson, execute_lesson, is_published_on_site
from .links import add_and_rewrite_chapter_links

MAX_KERNELS = 4
REFERENCE_SOURCES = {
    "glossary.html": DOCS_DIRECTORY / "notation.md",
    "theorems.html": DOCS_DIRECTORY / "theorems.md",
}
RESERVED_FILENAMES = ("index.html", "install.html", "credits.html", *REFERENCE_SOURCES)
_SHARED_ASSETS = ("site.css", "site.js", "theme.js", "icon.svg")


@dataclass
class BuildReport:
    exercise_count: int = 0
    checked_count: int = 0  # of exercises that the page can check
    unchecked: dict[str, str] = field(default_factory=dict)  # the reason, by exercise name
    missing_features: list[str] = field(default_factory=list)  # each with the reason
    warnings: list[str] = field(default_factory=list)


def export_site(
    paths: list[Path], output_directory: Path, repository_url: str = "", show_progress: bool = False
) -> BuildReport:
    """Execute the notebooks at `paths` and write their site. On LessonError nothing is written."""
    filenames = list(RESERVED_FILENAMES)
    for path in paths:
        filename = f"{path.stem}.html"
        if filename.casefold() in map(str.casefold, filenames):
            raise LessonError(f"The site has another page named {filename}. Rename {path}.")
        filenames.append(filename)
    output_directory.mkdir(parents=True, exist_ok=True)
    deployment.check_overwrite_conflicts(output_directory, filenames)
    kernel_count = min(os.cpu_count() or 1, MAX_KERNELS)
    with tempfile.TemporaryDirectory() as work_directory, ThreadPoolExecutor(kernel_count) as pool:
        results = pool.map(execute_lesson, paths, [Path(work_directory, p.name) for p in paths])
        lessons = list(track_progress(results, "Lessons", show_progress, len(paths)))
        return build_site(lessons, output_directory, repository_url)


def build_site(
    lessons: list[ExecutedLesson], output_directory: Path, repository_url: str = ""
) -> BuildReport:
    """Build the site of `lessons` in a temporary directory, then deploy it."""
    report = BuildReport()
    with tempfile.TemporaryDirectory() as build_directory:
        assets = AssetStore(Path(build_directory))
        if any(map(_needs_pyodide, lessons)):
            _try_install_pyodide(assets, report)
        lesson_chapters = [render_lesson(lesson, assets) for lesson in lessons]
        for chapter, lesson in zip(lesson_chapters, lessons):
            chapter.notebook_url = _write_notebook(lesson, assets.site_directory)
            chapter.deck_url = _write_deck(lesson, chapter.filename, assets.site_directory)
            shutil.copytree(
                lesson.values_directory, assets.directory / "values", dirs_exist_ok=True
            )
        reference_chapters = _render_reference_pages(assets, repository_url)
        chapters = lesson_chapters + reference_chapters
        add_and_rewrite_chapter_links(chapters, assets.site_directory)
        report.warnings = [f"{c.source_path.name}, {w}" for c in chapters for w in c.warnings]
        try:
            _verify_exercises(lesson_chapters, assets, report)
        except dependencies.DependencyError as error:
            report.missing_features.append(f"Exercises cannot be checked in the page: {error}")
        _write_pages(lesson_chapters, reference_chapters, assets, has_search=True)
        try:
            dependencies.build_search_index(assets.site_directory)
        except dependencies.DependencyError as error:
            report.missing_features.append(f"There is no search: {error}")
            _write_pages(lesson_chapters, reference_chapters, assets, has_search=False)
        output_directory.mkdir(parents=True, exist_ok=True)
        deployment.deploy_site(assets.site_directory, output_directory)
    return report


def _needs_pyodide(lesson: ExecutedLesson) -> bool:
    """Return whether `lesson` has an exercise, or an explorer that can run in the page."""
    outputs = (output for cell in lesson.notebook.cells for output in cell.get("outputs", ()))
    recordings = (output.get("data", {}).get(RECORDING_MIME_TYPE, {}) for output in outputs)
    return bool(lesson.exercises) or any("live" in recording for recording in recordings)


def _try_install_pyodide(assets: AssetStore, report: BuildReport) -> None:
    try:
        verification.install_pyodide(assets.directory)
        assets.has_python = True
    except dependencies.DependencyError as error:
        report.missing_features.append(
            f"Explorers are recordings, and exercises cannot be checked in the page: {error}"
        )


def _write_notebook(lesson: ExecutedLesson, site_directory: Path) -> str:
    """Write the student edition of `lesson`, and return its URL."""
    path = site_directory / "notebooks" / f"{lesson.path.stem}.ipynb"
    path.parent.mkdir(exist_ok=True)
    notebook_io.write_notebook(path, lesson.download)
    return f"notebooks/{quote(path.name)}"


def _write_deck(lesson: ExecutedLesson, filename: str, site_directory: Path) -> str:
    """Write the deck without Notes or exercise definitions. Return its URL, or "" if empty."""
    notebook = copy.deepcopy(lesson.notebook)  # `build_deck` may downsample the recordings
    for cell in notebook.cells:
        if not is_published_on_site(cell) or find_exercise_definition_end(cell):
            cell.metadata.slideshow = {"slide_type": "skip"}  # a skipped cell's macros still apply
    try:
        html = build_deck(notebook, lesson.path, page_url=f"../{quote(filename)}").html
    except LessonError:  # no cell is on a slide
        return ""
    path = site_directory / "slides" / filename
    path.parent.mkdir(exist_ok=True)
    path.write_text(html, encoding="utf-8")
    return f"slides/{quote(filename)}"


def _render_reference_pages(assets: AssetStore, repository_url: str) -> list[Chapter]:
    """Render the pages that follow the lessons: glossary, theorems, installation and credits."""
    chapters = [
        render_document(path.read_text("utf-8"), path, filename, assets)
        for filename, path in REFERENCE_SOURCES.items()
        if path.exists()
    ]
    data_readme = (DATA_DIRECTORY / "README.md").read_text("utf-8")
    data_credits = data_readme.partition("\n## Rebuilding")[0].partition("\n")[2]
    for name in ("install", "credits"):
        template = TEMPLATES.get_template(f"{name}.md")
        markdown = template.render(
            repository_url=repository_url, data_credits=data_credits, dependencies=dependencies
        )
        source_path = Path(str(template.filename))
        chapters.append(render_document(markdown, source_path, f"{name}.html", assets))
    return chapters


def _verify_exercises(chapters: list[Chapter], assets: AssetStore, report: BuildReport) -> None:
    """Set `isCheckable` on each exercise whose solution passes its check in Pyodide."""
    exercises = [exercise for chapter in chapters for exercise in chapter.exercises]
    report.exercise_count = len(exercises)
    if not exercises or not assets.has_python:
        return
    requests = [
        {
            "check": exercise["check"],
            "answers": [{"code": solution, "names": exercise["names"]}],
            "directory": str(chapter.source_path.parent.absolute()),
        }
        for chapter in chapters
        for exercise, solution in zip(chapter.exercises, chapter.solutions)
    ]
    for exercise, verdict in zip(
        exercises, verification.run_checks_in_pyodide(assets.directory, requests)
    ):
        if verdict["status"] == "right":
            exercise["isCheckable"] = True
            report.checked_count += 1
        else:
            reason = verdict["message"].removesuffix(f" {NUMPY_ONLY_MESSAGE}")
            report.unchecked[exercise["name"]] = reason


@functools.cache
def _record_front_page_explorer() -> Recording:
    explorer = mf.explore.rank(mf.load_image("coffee", color=True), k=6)
    return record_explorer(explorer, is_for_page=False)  # it must respond without loading Python


def _write_pages(
    lessons: list[Chapter], reference: list[Chapter], assets: AssetStore, has_search: bool
) -> None:
    asset_urls = {name: assets.add_template(name) for name in _SHARED_ASSETS}
    context = {"lessons": lessons, "reference": reference, "has_search": has_search}
    front_page = Chapter(Path(), "index.html", title="Matrix factorisation, hands on")
    front_page.explorers = [assets.add_recording(_record_front_page_explorer())]
    pages = [front_page, *lessons, *reference]
    for previous_page, page, next_page in zip([None, *pages], pages, [*pages[1:], None]):
        template = TEMPLATES.get_template("front.html" if page is front_page else "chapter.html")
        html = template.render(
            context,
            asset_urls=asset_urls,
            chapter=page,
            previous_page=previous_page,
            next_page=next_page,
        )
        (assets.site_directory / page.filename).write_text(html, encoding="utf-8")
