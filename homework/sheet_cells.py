"""Identify the cells of a problem set from their nbgrader metadata."""

import re

from nbformat import NotebookNode


def get_grade_id(cell: NotebookNode) -> str:
    """Return nbgrader's id of `cell`. If its metadata was lost, return the equal cell id."""
    return str(cell.metadata.get("nbgrader", {}).get("grade_id", cell.get("id")))


def has_nbgrader_flag(cell: NotebookNode, flag: str) -> bool:
    """Return nbgrader's `flag` of `cell`: "solution" (an answer), "grade" or "locked"."""
    return bool(cell.metadata.get("nbgrader", {}).get(flag))


def is_student_added_cell(cell: NotebookNode) -> bool:
    """Return whether the student added `cell` to the sheet."""
    return "nbgrader" not in cell.metadata


def is_student_cell(cell: NotebookNode) -> bool:
    """Return whether `cell` is an answer cell or an added cell."""
    return is_student_added_cell(cell) or has_nbgrader_flag(cell, "solution")


def format_question_label(grade_id: str) -> str:
    """Return "3(a)" for "ps1-3a-usual", "4" for "ps1-4", and any other `grade_id` unchanged."""
    if match := re.fullmatch(r"[^-]+-(\d+)([a-z])?(?:-.*)?", grade_id):
        return f"{match[1]}({match[2]})" if match[2] else match[1]
    return grade_id
