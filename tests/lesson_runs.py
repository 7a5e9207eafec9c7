"""Test parameters for the lessons, and the slow tier's single run of each lesson."""

import dataclasses
from pathlib import Path
from typing import NamedTuple

import nbformat
import pytest

from mfcourse_cli import notebook_io
from mfcourse_cli.site import lessons

SMOKE_LESSON = "05"  # the lesson whose browser tests are in the default tier
LESSONS = {path.name[:2]: path for path in notebook_io.list_lessons()}
_SWEEP_SOURCE = f"""\
import sys
sys.path.insert(0, {str(Path(__file__).parents[1])!r})
from tests.explorer_sweep import sweep_explorers
sweep_explorers(Out.values())"""


def parametrize_lessons(name, values):
    """Parametrize `name` with one of `values` for each lesson, marking SMOKE_LESSON's `smoke`."""
    cases = [
        pytest.param(value, id=number, marks=[pytest.mark.smoke] * (number == SMOKE_LESSON))
        for number, value in zip(LESSONS, values, strict=True)
    ]
    return pytest.mark.parametrize(name, cases)


class LessonRun(NamedTuple):
    lesson: lessons.ExecutedLesson
    sweep_outputs: list[nbformat.NotebookNode]  # of the cell that calls `sweep_explorers`


def run_lesson(path, scratch_directory):
    """Execute the lesson at `path` as the site does, and sweep its explorers in the same kernel."""
    notebook = notebook_io.read_notebook(path)
    metadata = {"slideshow": {"slide_type": "skip"}, "tags": ["raises-exception"]}
    notebook.cells.append(nbformat.v4.new_code_cell(_SWEEP_SOURCE, metadata=metadata))
    scratch_directory.mkdir(exist_ok=True)
    notebook_io.write_notebook(scratch_directory / path.name, notebook)
    lesson = lessons.execute_lesson(scratch_directory / path.name, scratch_directory)
    sweep_cell = lesson.notebook.cells.pop()
    lesson.download.cells.pop()
    return LessonRun(dataclasses.replace(lesson, path=path), sweep_cell.outputs)
