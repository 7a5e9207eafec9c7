"""The baseline of a lesson copy: a fingerprint of each cell as it was when the copy was made.

The baseline is the common ancestor in the three-way merge. A copy stores it in its metadata.
`releases/` has the baselines of every release, for copies that lack that metadata.
"""

import functools
import hashlib
import json
from pathlib import Path
from typing import Any, NamedTuple

from nbformat import NotebookNode

from mfcourse.exercises.cells import CHECK_CALL_PATTERN

RAISES_EXCEPTION_TAG = "raises-exception"  # Run All continues after an error in a cell with it
RELEASES_DIRECTORY = Path(__file__).with_name("releases")
_METADATA_KEY = "mfcourse"


class CellFingerprint(NamedTuple):
    source_hash: str  # of the cell type and the source
    metadata_hash: str  # of the slide type and the tags
    exercise: str = ""


class Baseline(NamedTuple):
    solutions: bool
    cells: dict[str, CellFingerprint]  # by cell id, in notebook order


class EditionBaselines(NamedTuple):
    """The baselines of one lesson's two editions."""

    student: Baseline
    solved: Baseline


def fingerprint_cell(cell: NotebookNode) -> CellFingerprint:
    """Hash `cell`, ignoring line endings and trailing newlines, which editors change on saving."""
    source = cell.source.replace("\r\n", "\n").rstrip("\n")
    check = CHECK_CALL_PATTERN.search(source) if cell.cell_type == "code" else None
    slide_type = cell.metadata.get("slideshow", {}).get("slide_type", "").strip("-")
    tags = sorted(set(cell.metadata.get("tags", [])) - {RAISES_EXCEPTION_TAG})
    return CellFingerprint(
        source_hash=_hash_json(cell.cell_type, source)[:12],
        metadata_hash=_hash_json(slide_type, tags)[:4],
        exercise=check[1] if check else "",
    )


def _hash_json(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()


def compute_merge_baseline(edition: NotebookNode, solutions: bool) -> Baseline:
    """Return the baseline of an unmodified `edition`."""
    return Baseline(solutions, {cell.id: fingerprint_cell(cell) for cell in edition.cells})


def format_fingerprints(cells: dict[str, CellFingerprint]) -> list[str]:
    """Return one line for each cell. A list keeps its order; Jupyter sorts the keys of a dict."""
    return [" ".join([cell_id, *fingerprint]).strip() for cell_id, fingerprint in cells.items()]


def _parse_fingerprints(lines: list[str]) -> dict[str, CellFingerprint]:
    return {cell_id: CellFingerprint(*fields) for cell_id, *fields in map(str.split, lines)}


def store_merge_baseline(notebook: NotebookNode, baseline: Baseline) -> None:
    lines = format_fingerprints(baseline.cells)
    notebook.metadata[_METADATA_KEY] = {"solutions": baseline.solutions, "cells": lines}


def read_merge_baseline(notebook: NotebookNode) -> Baseline | None:
    """Return the baseline in the metadata of `notebook`, or None if it is absent or malformed."""
    try:
        stored = notebook.metadata[_METADATA_KEY]
        baseline = Baseline(bool(stored["solutions"]), _parse_fingerprints(stored["cells"]))
    except LookupError, TypeError, ValueError:
        return None
    return baseline if baseline.cells else None


@functools.cache
def load_release_baselines() -> list[dict[str, EditionBaselines]]:
    """Return each recorded release's baselines by lesson filename, newest release first.

    In a release's file, "solutions" lists only the cells that differ from those in "student".
    """
    paths = sorted(
        RELEASES_DIRECTORY.glob("*.json"), key=lambda path: tuple(map(int, path.stem.split(".")))
    )
    return [
        {
            filename: EditionBaselines(
                Baseline(False, _parse_fingerprints(lines["student"])),
                Baseline(True, _parse_fingerprints(lines["student"] + lines["solutions"])),
            )
            for filename, lines in json.loads(path.read_bytes()).items()
        }
        for path in reversed(paths)
    ]


@functools.cache
def load_released_source_hashes() -> frozenset[str]:
    """Return the `source_hash` of every cell in the student edition of every recorded release."""
    lessons = [lesson for release in load_release_baselines() for lesson in release.values()]
    return frozenset(c.source_hash for lesson in lessons for c in lesson.student.cells.values())


def infer_merge_baseline(
    notebook: NotebookNode, filename: str, current: EditionBaselines
) -> Baseline:
    """Return a baseline for a copy that stores none: that of the release with most equal cells.

    If `current` matches better than every recorded release, the copy may come from an unrecorded
    version, such as a fork's. The ancestor of each differing cell is then unknown, so it gets a
    `source_hash` that matches nothing, and the merge keeps both versions.
    """
    source_hashes = {fingerprint_cell(cell).source_hash for cell in notebook.cells}

    def find_equal_cells(baseline: Baseline) -> set[str]:
        return {key for key, cell in baseline.cells.items() if cell.source_hash in source_hashes}

    recorded = [release[filename] for release in load_release_baselines() if filename in release]
    closest = max([*recorded, current], key=lambda pair: len(find_equal_cells(pair.student)))
    # A student may type the course's solutions, but only a solutions copy also has Notes cells.
    solved_ids = find_equal_cells(closest.solved) - find_equal_cells(closest.student)
    notes_ids = solved_ids - closest.student.cells.keys()
    baseline = closest.solved if notes_ids and solved_ids - notes_ids else closest.student
    if closest is not current:
        return baseline
    cells = {
        cell_id: cell if cell.source_hash in source_hashes else cell._replace(source_hash="unknown")
        for cell_id, cell in baseline.cells.items()
    }
    return Baseline(baseline.solutions, cells)
