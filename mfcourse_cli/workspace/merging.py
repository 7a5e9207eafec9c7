"""A three-way merge of one lesson, by cell: the baseline, the student's copy and the new release.

Cells are never merged line by line. A student's cell is dropped only if it is empty or equals its
baseline.
"""

import copy
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import nbformat
from nbformat import NotebookNode

from .baseline import RAISES_EXCEPTION_TAG, CellFingerprint, fingerprint_cell

_CONFLICT_NOTE = (
    "**Your version** of a cell that an update has changed. The new one comes after it:"
)
_ANSWER_NOTE = "**Your answer**, from before an update changed the cell above:"
_REMOVAL_NOTE = "**Your version** of a cell that an update has taken out of the lesson:"


@dataclass(frozen=True)
class MatchedCell:
    """A cell of a student's copy and its baseline entry, which is None if the student added it."""

    cell: NotebookNode
    base_id: str | None = None
    base: CellFingerprint | None = None

    @property
    def is_modified(self) -> bool:
        return self.base is None or fingerprint_cell(self.cell).source_hash != self.base.source_hash


@dataclass(frozen=True)
class AnchoredCell:
    """A student's cell that is a version of the release's cell `anchor_id`, or else follows it."""

    match: MatchedCell
    anchor_id: str | None  # None for the start of the lesson
    is_version: bool


def match_cells_to_baseline(
    notebook: NotebookNode, base: dict[str, CellFingerprint]
) -> list[MatchedCell]:
    """Pair the non-empty cells of `notebook` with the entries of `base`.

    The keys are tried from most to least specific, because pasting a cell changes its id.
    """
    cells = [cell for cell in notebook.cells if cell.source.strip() or cell.get("attachments")]
    fingerprints = [fingerprint_cell(cell) for cell in cells]
    matches, unmatched = [MatchedCell(cell) for cell in cells], dict(base)
    for get_key in (
        lambda cell_id, fingerprint: (cell_id, fingerprint.source_hash),
        lambda cell_id, fingerprint: fingerprint.source_hash,
        lambda cell_id, fingerprint: cell_id,
        lambda cell_id, fingerprint: fingerprint.exercise,
    ):
        ids_by_key = {key: entry[0] for entry in unmatched.items() if (key := get_key(*entry))}
        for i, cell in enumerate(cells):
            key = get_key(cell.id, fingerprints[i])
            if matches[i].base_id is None and (base_id := ids_by_key.pop(key, None)):
                matches[i] = MatchedCell(cell, base_id, unmatched.pop(base_id))
    return matches


def merge_cells(
    release_cells: list[NotebookNode],
    student_cells: list[AnchoredCell],
    base: dict[str, CellFingerprint],
) -> tuple[list[NotebookNode], int]:
    """Return the merged cells and the number of conflicts, where both sides changed a cell."""
    versions = defaultdict(list)
    insertions: dict[str | None, list[NotebookNode]] = defaultdict(list)
    for anchored in student_cells:
        if anchored.is_version:
            versions[anchored.anchor_id].append(anchored.match)
        elif anchored.match.is_modified:
            if anchored.match.base:
                insertions[anchored.anchor_id].append(_create_merge_note_cell(_REMOVAL_NOTE))
            insertions[anchored.anchor_id].append(_copy_student_cell(anchored.match.cell))
    cells, conflict_count = insertions[None], 0
    for cell in release_cells:
        # Deleted text is restored only if the release changed it. Deleted code is always
        # restored, because later cells depend on it.
        is_changed = base.get(cell.id) != fingerprint_cell(cell)
        if versions[cell.id] or cell.cell_type == "code" or is_changed:
            merged = list(_merge_cell_versions(cell, versions[cell.id]))
            cells += merged
            conflict_count += len(merged) > 1
        cells += insertions[cell.id]
    return cells, conflict_count


def _merge_cell_versions(
    release_cell: NotebookNode, versions: list[MatchedCell]
) -> Iterator[NotebookNode]:
    """Yield one cell if at most one side changed `release_cell`, or else each side's version."""
    fingerprint = fingerprint_cell(release_cell)
    edits = [
        version
        for version in versions
        if version.is_modified
        and fingerprint_cell(version.cell).source_hash != fingerprint.source_hash
    ]
    if len(edits) == 1 and _is_cell_unchanged_in_release(release_cell, edits[0].base):
        metadata = _merge_metadata(release_cell, edits[0])
        yield _copy_student_cell(edits[0].cell, id=release_cell.id, metadata=metadata)
        return
    if versions:
        metadata = _merge_metadata(release_cell, versions[0])
        release_cell = NotebookNode(release_cell, metadata=metadata)
    # The last version to run defines the variables. That must be the student's version for an
    # exercise, and the release's for any other cell.
    if fingerprint.exercise:
        yield release_cell
    for edit in edits:
        yield _create_merge_note_cell(_ANSWER_NOTE if fingerprint.exercise else _CONFLICT_NOTE)
        metadata = edit.cell.metadata | _create_skipped_slide_metadata()
        yield _copy_student_cell(edit.cell, id=None, metadata=metadata)
    if not fingerprint.exercise:
        yield release_cell


def _is_cell_unchanged_in_release(release_cell: NotebookNode, base: CellFingerprint | None) -> bool:
    """Return whether `release_cell` equals `base`, except for a renumbered exercise."""
    assert base is not None
    new_name = fingerprint_cell(release_cell).exercise
    source = release_cell.source.replace(f'("{new_name}")', f'("{base.exercise}")')
    renumbered = NotebookNode(release_cell, source=source)
    return fingerprint_cell(renumbered).source_hash == base.source_hash


def _merge_metadata(release_cell: NotebookNode, version: MatchedCell) -> dict[str, Any]:
    """Return the student's metadata, with the release's slide type and tags unless edited."""
    metadata = version.cell.metadata
    if version.base and fingerprint_cell(version.cell).metadata_hash != version.base.metadata_hash:
        return metadata
    others = {key: value for key, value in metadata.items() if key not in ("slideshow", "tags")}
    return others | release_cell.metadata


def _copy_student_cell(cell: NotebookNode, **overrides: object) -> NotebookNode:
    """Copy `cell`. Tag code as allowed to raise, because it may use a name that was removed."""
    cell = nbformat.from_dict(copy.deepcopy(cell | overrides))
    tags = cell.metadata.get("tags", [])
    if cell.cell_type == "code" and RAISES_EXCEPTION_TAG not in tags:
        cell.metadata.tags = [*tags, RAISES_EXCEPTION_TAG]
    return cell


def _create_merge_note_cell(text: str) -> NotebookNode:
    return nbformat.v4.new_markdown_cell(text, metadata=_create_skipped_slide_metadata())


def _create_skipped_slide_metadata() -> dict[str, Any]:
    return {"slideshow": {"slide_type": "skip"}}
