"""Update a workspace to this release. A student's cells follow a section to another lesson.

The write order makes an interruption safe: first the backups, then the lessons that receive moved
cells, and last the lessons that lose them. A second run completes an interrupted one.
"""

import contextlib
import itertools
import os
import shutil
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from mfcourse.lessons.registry import exercise
from mfcourse.support.atomic_files import write_atomically

from .. import notebook_io
from .baseline import Baseline, store_merge_baseline
from .merging import AnchoredCell, MatchedCell, merge_cells
from .scanning import LessonCopy, Workspace

BACKUP_DIRECTORY = "before-update"


class ConcurrentModificationError(Exception):
    """Another process saved a lesson after the update read it. The argument is its filename."""


@dataclass(frozen=True)
class LessonChange:
    """The planned update of one lesson copy."""

    copy: LessonCopy
    merged_cells: list[NotebookNode]
    kept_count: int  # of cells that the student modified or added
    conflict_count: int
    outgoing: dict[LessonCopy, list[AnchoredCell]]  # cells that move, by destination

    def __str__(self) -> str:
        sentences = [f"{self.copy.path.name}: updated."]
        if self.kept_count:
            sentences.append(f"Kept {_format_cell_count(self.kept_count)} of yours.")
        if self.conflict_count:
            count = _format_cell_count(self.conflict_count)
            sentences.append(f"Your version is beside the new one for {count}.")
        for destination, cells in self.outgoing.items():
            count = _format_cell_count(len(_select_modified_cells(cells)))
            sentences.append(f"Moved {count} of yours to {destination.path.name}.")
        return " ".join(sentences)


def _format_cell_count(count: int) -> str:
    return "1 cell" if count == 1 else f"{count} cells"


def plan_lesson_updates(workspace: Workspace) -> list[LessonChange]:
    """Return a change for each copy that is outdated or receives cells from another."""
    routes = {
        copy: _group_cells_by_target_lesson(copy, workspace.copies) for copy in workspace.copies
    }
    changes = []
    for copy in workspace.copies:
        existing_sources = {match.cell.source for match in copy.matched_cells}
        incoming = []
        for origin in workspace.copies:
            cells = _select_modified_cells(routes[origin][copy])
            # After an interruption, moved cells can be in both `origin` and `copy`.
            if any(anchored.match.cell.source not in existing_sources for anchored in cells):
                incoming += cells
        if copy.is_outdated or incoming:
            student_cells = routes[copy][copy] + incoming
            merged_cells, conflict_count = merge_cells(
                copy.current_release_notebook.cells, student_cells, copy.baseline.cells
            )
            outgoing = {
                destination: cells
                for destination, cells in routes[copy].items()
                if destination is not copy and _select_modified_cells(cells)
            }
            kept_count = len(_select_modified_cells(student_cells))
            changes.append(LessonChange(copy, merged_cells, kept_count, conflict_count, outgoing))
    return changes


def _select_modified_cells(cells: list[AnchoredCell]) -> list[AnchoredCell]:
    return [anchored for anchored in cells if anchored.match.is_modified]


def _group_cells_by_target_lesson(
    copy: LessonCopy, copies: list[LessonCopy]
) -> dict[LessonCopy, list[AnchoredCell]]:
    """Group the cells of `copy` by destination. A cell with no successor follows the previous."""
    routes: dict[LessonCopy, list[AnchoredCell]] = defaultdict(list)
    destination, anchor_id = copy, None
    for match in copy.matched_cells:
        if successor := _find_cell_in_release(match, [copy, *copies]):
            destination, anchor_id = successor
        routes[destination].append(AnchoredCell(match, anchor_id, is_version=bool(successor)))
    return routes


def _find_cell_in_release(
    match: MatchedCell, copies: list[LessonCopy]
) -> tuple[LessonCopy, str] | None:
    """Return the lesson and id of `match` in this release, found by cell id or by exercise name."""
    if match.base_id is None or match.base is None:
        return None
    for copy in copies:
        if match.base_id in copy.release_baseline.cells:
            return copy, match.base_id
    with contextlib.suppress(ValueError):  # the cell checks no exercise of this release
        name = exercise(match.base.exercise).name
        for copy in copies:
            for cell_id, fingerprint in copy.release_baseline.cells.items():
                if fingerprint.exercise == name:
                    return copy, cell_id
    return None


def create_backup(changes: list[LessonChange], directory: Path) -> Path:
    """Copy the files that `changes` affects to a new numbered directory, and return its path."""
    candidates = (directory / BACKUP_DIRECTORY / str(number) for number in itertools.count(1))
    backup_directory = next(path for path in candidates if not path.exists())
    backup_directory.mkdir(parents=True)
    for change in changes:
        write_atomically(backup_directory / change.copy.path.name, change.copy.content)
        shutil.copymode(change.copy.path, backup_directory / change.copy.path.name)
    return backup_directory


def write_workspace_changes(changes: list[LessonChange], last_saved: Path | None) -> None:
    """Write `changes`, and give `last_saved` the latest modification time again."""
    destinations = {destination for change in changes for destination in change.outgoing}
    for change in changes:
        if change.copy in destinations:
            _write_updated_lesson(
                change, [c.match for cells in change.outgoing.values() for c in cells]
            )
    for change in changes:
        if change.outgoing or change.copy not in destinations:
            _write_updated_lesson(change, [])
    if last_saved:
        os.utime(last_saved, ns=(time.time_ns(),) * 2)


def _write_updated_lesson(change: LessonChange, pending: list[MatchedCell]) -> None:
    """Write one lesson. Append `pending`, the outgoing cells that may not be written yet."""
    copy = change.copy
    cells = change.merged_cells + [match.cell for match in pending]
    notebook = nbformat.from_dict(copy.notebook | {"cells": cells})
    notebook_io.assign_unique_ids(notebook.cells)
    notebook.metadata = copy.current_release_notebook.metadata | notebook.metadata
    pending_bases = {match.base_id: match.base for match in pending if match.base_id and match.base}
    base = copy.release_baseline.cells | pending_bases
    store_merge_baseline(notebook, Baseline(copy.baseline.solutions, base))
    if copy.path.read_bytes() != copy.content:
        raise ConcurrentModificationError(copy.path.name)
    copy.content = notebook_io.write_notebook(copy.path, notebook)
