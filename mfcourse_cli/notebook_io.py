"""List, read and write notebooks, and derive a lesson's student and solutions editions."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from mfcourse.exercises.cells import CHECK_CALL_PATTERN
from mfcourse.files.paths import NOTEBOOKS_DIRECTORY
from mfcourse.support.atomic_files import write_atomically

from .workspace import baseline

_LESSON_LINK = r"\[(?P<text>[^\]]*)\]\((?:\./)?(?P<filename>\d\d_[^)#/]*\.ipynb)[^)]*\)"
_TABLE_ROW_OF_LESSON = rf"(?m)^\| *{_LESSON_LINK} *\|.*\n?"


def list_lessons() -> list[Path]:
    """Return the paths of this release's lessons, sorted by number."""
    return sorted(NOTEBOOKS_DIRECTORY.glob("[0-9][0-9]_*.ipynb"))


def read_notebook(path: Path) -> NotebookNode:
    """Read the file at `path` with `parse_notebook`."""
    return parse_notebook(path.read_bytes())


def parse_notebook(content: bytes) -> NotebookNode:
    """Parse `content`, adding the fields and unique cell ids that some editors omit.

    Raises ValueError if `content` is not a notebook.
    """
    try:
        raw = json.loads(content)  # detects a byte-order mark and UTF-16
        if raw["nbformat"] != 4:
            raw = nbformat.reads(json.dumps(raw), as_version=4)
        if not isinstance(raw["cells"], list):
            raise TypeError("`cells` is not a list")
        cells = assign_unique_ids([_fill_missing_cell_fields(cell) for cell in raw["cells"]])
        metadata = dict(raw.get("metadata") or {})
        minor_version = max(raw.get("nbformat_minor") or 0, 5)  # cell ids require 4.5
        raw = {**raw, "cells": cells, "metadata": metadata, "nbformat_minor": minor_version}
        return nbformat.v4.to_notebook_json(raw)
    except (LookupError, TypeError, AttributeError, nbformat.ValidationError) as error:
        raise ValueError(f"a field is missing or malformed ({error})") from error


def _fill_missing_cell_fields(raw: dict[str, Any]) -> dict[str, Any]:
    """Return the cell `raw` with a default for each field that is absent or null."""
    cell: dict[str, Any] = {"source": "", "metadata": {}} | _drop_nulls(raw)
    cell["source"], cell["metadata"] = "".join(cell["source"]), _drop_nulls(cell["metadata"])
    if "slideshow" in (metadata := cell["metadata"]):
        metadata["slideshow"] = _drop_nulls(metadata["slideshow"])
    slide_type = metadata.get("slideshow", {}).get("slide_type", "")
    labels = [cell["cell_type"], slide_type, *metadata.get("tags", [])]
    if not all(isinstance(label, str) for label in labels):
        raise TypeError("`cell_type`, `slide_type` and each of `tags` must be strings")
    return {"outputs": [], "execution_count": None} | cell if cell["cell_type"] == "code" else cell


def _drop_nulls(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def assign_unique_ids(cells: list[Any]) -> list[Any]:
    """Replace each missing or duplicate id in `cells`, in place and deterministically."""
    seen_ids, reserved_ids = {None, ""}, {cell.get("id") for cell in cells}
    for cell in cells:
        if cell.get("id") in seen_ids:
            cell_id = ascii(cell["source"])
            while (cell_id := hashlib.sha256(cell_id.encode()).hexdigest()[:8]) in reserved_ids:
                pass
            cell["id"] = cell_id
            reserved_ids.add(cell_id)
        seen_ids.add(cell["id"])
    return cells


def serialize_notebook(notebook: NotebookNode) -> bytes:
    """Return `notebook` as the content of an .ipynb file."""
    # UTF-8 cannot encode a lone surrogate; its backslash escape is valid JSON.
    return f"{nbformat.v4.writes(notebook)}\n".encode(errors="backslashreplace")


def write_notebook(path: Path, notebook: NotebookNode) -> bytes:
    """Write `notebook` to `path` atomically, and return the bytes written."""
    write_atomically(path, content := serialize_notebook(notebook))
    return content


def get_slide_type(cell: NotebookNode) -> str:
    """Return the slide type, such as "slide" or "notes", or "" if `cell` continues a slide."""
    return cell.metadata.get("slideshow", {}).get("slide_type", "").strip("-")


def get_exercise_name(cell: NotebookNode) -> str | None:
    """Return the name of the course exercise that `cell` checks, or None."""
    return baseline.fingerprint_cell(cell).exercise or None


def remove_deleted_lessons(notebook: NotebookNode, directory: Path) -> None:
    """Remove references to lessons that are neither in `directory` nor in this release.

    A link becomes its text, and a table row whose first column is such a link is deleted. The
    stored output of the course map is cleared, because it may show the deleted lesson.
    """

    def is_deleted(link: re.Match[str]) -> bool:
        return not any((d / link["filename"]).exists() for d in (directory, NOTEBOOKS_DIRECTORY))

    markdown_cells = [cell for cell in notebook.cells if cell.cell_type == "markdown"]
    links = [link for cell in markdown_cells for link in re.finditer(_LESSON_LINK, cell.source)]
    if not any(map(is_deleted, links)):
        return
    for cell in markdown_cells:
        source = re.sub(_TABLE_ROW_OF_LESSON, lambda m: "" if is_deleted(m) else m[0], cell.source)
        cell.source = re.sub(_LESSON_LINK, lambda m: m["text"] if is_deleted(m) else m[0], source)
    for cell in notebook.cells:
        if cell.cell_type == "code" and ".course_map(" in cell.source:
            cell.outputs = []


def create_edition(path: Path, solutions: bool = False) -> NotebookNode:
    """Return the lesson at `path` without its Notes cells, and with its baseline in its metadata.

    With `solutions`, keep the Notes cells and fill in every course exercise.
    """
    notebook = read_notebook(path)
    remove_deleted_lessons(notebook, path.parent)
    if solutions:
        from mfcourse.lessons.registry import exercise  # deferred, because it imports NumPy

        for cell in notebook.cells:
            if cell.cell_type == "code" and (check := CHECK_CALL_PATTERN.search(cell.source)):
                cell.source = f"{exercise(check[1]).code}\n\n{check[0]}"
                cell.outputs, cell.execution_count = [], None
    else:
        notebook.cells = [cell for cell in notebook.cells if get_slide_type(cell) != "notes"]
    baseline.store_merge_baseline(notebook, baseline.compute_merge_baseline(notebook, solutions))
    return notebook


def copy_lesson(lesson: Path, directory: Path, solutions: bool) -> bool:
    """Write an edition of `lesson` to `directory`. Return False if its filename is taken."""
    destination = directory / lesson.name
    if is_missing_rating := not destination.exists(follow_symlinks=False):
        write_notebook(destination, create_edition(lesson, solutions))
    return is_missing_rating
