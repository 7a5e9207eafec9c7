"""Estimate how long the lessons and their decks take: `python -m tools.durations [NUMBER...]`.

The rates are conventions. No student or lecturer has been timed.
"""

import re
import sys
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from mfcourse.exercises.cells import CHECK_CALL_PATTERN
from mfcourse.explore.stills import EXPLORER_METADATA_KEY
from mfcourse.files.paths import NOTEBOOKS_DIRECTORY

WORDS_PER_MINUTE = 130
CODE_LINES_PER_MINUTE = 6
MINUTES_PER_FORMULA, MINUTES_PER_EXPLORER, MINUTES_PER_EXERCISE = 1, 3, 5
MINUTES_PER_SLIDE, EXTRA_MINUTES_PER_EXPLORER_SLIDE = 2, 2
STOPPING_POINT_TAG = "stopping-point"
OPTIONAL_SLIDE_MARK = "**Optional slide.**"

_DISPLAYED_FORMULA_PATTERN = re.compile(r"\$\$.*?\$\$", re.DOTALL)


def _get_slide_type(cell: NotebookNode) -> str:
    return cell.metadata.get("slideshow", {}).get("slide_type", "")


def _has_explorer(cell: NotebookNode) -> bool:
    return any(
        EXPLORER_METADATA_KEY in output.get("metadata", {}) for output in cell.get("outputs", [])
    )


def estimate_cell_minutes(cell: NotebookNode) -> float:
    """Return the minutes that a student spends on `cell`, including any code that it lists."""
    if _get_slide_type(cell) == "notes":
        return 0
    if cell.cell_type == "markdown":
        text, formula_count = _DISPLAYED_FORMULA_PATTERN.subn("", cell.source)
        return len(text.split()) / WORDS_PER_MINUTE + formula_count * MINUTES_PER_FORMULA
    if CHECK_CALL_PATTERN.search(cell.source):
        return MINUTES_PER_EXERCISE
    outputs = [output.get("data", {}).get("text/markdown", "") for output in cell.outputs]
    code = "\n".join([cell.source, *(text for text in outputs if text.startswith("```"))])
    line_count = sum(bool(line.strip()) for line in code.splitlines())
    return line_count / CODE_LINES_PER_MINUTE + _has_explorer(cell) * MINUTES_PER_EXPLORER


def estimate_minutes_per_lesson_part(notebook: NotebookNode) -> list[float]:
    """Return the minutes for each part of a lesson. A stopping point ends a part."""
    minutes = [0.0]
    for cell in notebook.cells:
        minutes[-1] += estimate_cell_minutes(cell)
        if STOPPING_POINT_TAG in cell.metadata.get("tags", []):
            minutes.append(0.0)
    return minutes


def format_time_estimate(notebook: NotebookNode) -> str:
    """Return the sentence with which a lesson states its duration, to the nearest 5 minutes."""
    minutes = [5 * round(part / 5) for part in estimate_minutes_per_lesson_part(notebook)]
    if len(minutes) == 1:
        return f"Estimated time: {minutes[0]} minutes."
    parts = [f"{value} minutes for part {number}" for number, value in enumerate(minutes, 1)]
    return f"Estimated time: {' and '.join(parts)}."


def estimate_deck_minutes(notebook: NotebookNode) -> int:
    """Return the minutes for presenting a lesson's deck without its optional slides."""
    slides: list[list[NotebookNode]] = []
    for cell in notebook.cells:
        if _get_slide_type(cell) in ("slide", "subslide"):
            slides.append([])
        if slides and _get_slide_type(cell) != "skip":
            slides[-1].append(cell)
    return sum(
        MINUTES_PER_SLIDE + EXTRA_MINUTES_PER_EXPLORER_SLIDE * any(map(_has_explorer, cells))
        for cells in slides
        if not any(OPTIONAL_SLIDE_MARK in cell.source for cell in cells)
    )


def print_duration_estimates(path: Path) -> None:
    """Print the estimates for the lesson at `path`."""
    notebook = nbformat.read(path, 4)
    minutes = estimate_minutes_per_lesson_part(notebook)
    parts = " + ".join(f"{part:.1f}" for part in minutes)
    deck_minutes = estimate_deck_minutes(notebook)
    print(f"{path.stem}: {parts} = {sum(minutes):.1f} minutes; deck {deck_minutes} minutes")
    print(f"    {format_time_estimate(notebook)}")


if __name__ == "__main__":
    numbers = [int(argument) for argument in sys.argv[1:]]
    for lesson_path in sorted(NOTEBOOKS_DIRECTORY.glob("[0-9][0-9]_*.ipynb")):
        if int(lesson_path.name[:2]) in numbers or not numbers:
            print_duration_estimates(lesson_path)
