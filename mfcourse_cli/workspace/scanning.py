"""Scan a student's workspace for lesson copies that are modified, outdated or unreadable."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from nbformat import NotebookNode

from .. import notebook_io
from .baseline import (
    Baseline,
    EditionBaselines,
    compute_merge_baseline,
    infer_merge_baseline,
    read_merge_baseline,
)
from .merging import MatchedCell, match_cells_to_baseline


class LessonCopy:
    """The student's file at `path`, paired with the release's notebook at `lesson`."""

    def __init__(self, lesson: Path, path: Path) -> None:
        self.lesson, self.path = lesson, path
        self.content = path.read_bytes()
        self.notebook = notebook_io.parse_notebook(self.content)
        self.baseline = read_merge_baseline(self.notebook) or infer_merge_baseline(
            self.notebook, lesson.name, compute_edition_baselines(lesson)
        )

    @cached_property
    def current_release_notebook(self) -> NotebookNode:
        return notebook_io.create_edition(self.lesson, self.baseline.solutions)

    @cached_property
    def release_baseline(self) -> Baseline:
        return compute_merge_baseline(self.current_release_notebook, self.baseline.solutions)

    @cached_property
    def matched_cells(self) -> list[MatchedCell]:
        return match_cells_to_baseline(self.notebook, self.baseline.cells)

    @property
    def is_outdated(self) -> bool:
        return list(self.baseline.cells.items()) != list(self.release_baseline.cells.items())

    @property
    def is_modified(self) -> bool:
        return any(match.is_modified for match in self.matched_cells)

    @property
    def is_modified_or_saved(self) -> bool:
        # Jupyter adds `language_info.version` on saving; released lessons do not have it.
        return self.is_modified or "version" in (self.notebook.metadata.get("language_info") or ())


def compute_edition_baselines(lesson: Path) -> EditionBaselines:
    """Return the baselines of this release's two editions of `lesson`."""
    return EditionBaselines(
        student=compute_merge_baseline(notebook_io.create_edition(lesson), solutions=False),
        solved=compute_merge_baseline(notebook_io.create_edition(lesson, True), solutions=True),
    )


@dataclass
class Workspace:
    copies: list[LessonCopy] = field(default_factory=list)
    read_errors: dict[str, str] = field(default_factory=dict)  # messages by filename

    @property
    def last_saved(self) -> Path | None:
        """The path of the started lesson with the latest modification time."""
        paths = [copy.path for copy in self.copies if copy.is_modified_or_saved]
        return max(paths, key=lambda path: path.stat().st_mtime_ns, default=None)


def scan_workspace(directory: Path) -> Workspace:
    """Read each file in `directory` that has the filename of one of this release's lessons."""
    workspace = Workspace()
    for lesson in notebook_io.list_lessons():
        path = directory / lesson.name
        if path.exists(follow_symlinks=False):
            try:
                workspace.copies.append(LessonCopy(lesson, path))
            except (OSError, ValueError) as error:
                workspace.read_errors[lesson.name] = getattr(error, "strerror", None) or str(error)
    return workspace


def add_missing_lessons(directory: Path, solutions: bool = False) -> tuple[list[str], Workspace]:
    """Copy the lessons that `directory` lacks. Return their filenames and the resulting workspace.

    They are solutions editions if `solutions` is true or if all existing copies are.
    """
    directory.mkdir(parents=True, exist_ok=True)
    workspace = scan_workspace(directory)
    solutions = solutions or {copy.baseline.solutions for copy in workspace.copies} == {True}
    added = [
        lesson.name
        for lesson in notebook_io.list_lessons()
        if notebook_io.copy_lesson(lesson, directory, solutions)
    ]
    return added, scan_workspace(directory) if added else workspace
