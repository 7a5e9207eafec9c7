"""Invariants of every lesson. nbval checks the outputs, and solved_lessons.py the solutions."""

import pytest

import mfcourse as mf
from mfcourse.explore.stills import EXPLORER_METADATA_KEY, WIDGET_VIEW_MIME_TYPE
from mfcourse.lessons.registry import get_lesson_exercises
from mfcourse_cli import notebook_io
from tests.lesson_runs import LESSONS

every_lesson = pytest.mark.parametrize("path", LESSONS.values(), ids=list(LESSONS))


@every_lesson
@pytest.mark.slow
def test_explorers_work_over_their_range(path, load_lesson_run):
    outputs = load_lesson_run(path).sweep_outputs
    if traceback := [line for output in outputs for line in output.get("traceback", [])]:
        pytest.fail("\n".join(traceback), pytrace=False)
    explorer_count = int(outputs[-1].data["text/plain"])
    assert explorer_count > 0


@every_lesson
def test_exercises_appear_in_order_and_unsolved(path):
    cells = [
        cell
        for cell in notebook_io.read_notebook(path).cells
        if notebook_io.get_exercise_name(cell)
    ]
    number = int(path.name[:2])
    names = sorted(get_lesson_exercises(number), key=lambda name: int(name.partition(".")[2]))
    assert [notebook_io.get_exercise_name(cell) for cell in cells] == names
    assert len(names) >= (4 if number else 2)
    for name, cell in zip(names, cells):
        exercise = mf.exercise(name)
        assert exercise.check(exercise.execute_answer(cell.source)).status in ("blank", "wrong")


@every_lesson
def test_stored_lesson_is_fully_executed_and_small(path):
    assert path.stat().st_size < 1_500_000
    cells = notebook_io.read_notebook(path).cells
    counts = [cell.execution_count for cell in cells if cell.cell_type == "code"]
    assert counts == list(range(1, len(counts) + 1))  # nbval skips a cell that has no count
    for cell in cells:
        assert "nbval" not in f"{cell.source} {cell.metadata}".lower()
        assert cell.metadata.get("slideshow", {}).get("slide_type") != "-"
        for output in cell.get("outputs", []):
            assert output.output_type != "error" and output.get("name") != "stderr"
            assert WIDGET_VIEW_MIME_TYPE not in output.get("data", {})
            image_types = [kind for kind in output.get("data", {}) if kind.startswith("image/")]
            assert all(len(output.metadata[kind]["alt"]) > 20 for kind in image_types)
            assert image_types or EXPLORER_METADATA_KEY not in output.get("metadata", {})
    assert sum(notebook_io.get_slide_type(cell) == "notes" for cell in cells) >= 4
