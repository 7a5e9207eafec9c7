"""Whatever a release gave to users must still work with the current package.

Each directory here was written by one release's own code: its lessons with its solutions filled in,
the examples in its docs and, from 0.2.0, a student's copy and the web edition's local storage
(tested in tests/browser/site/test_course.py). Never edit those files: if a test fails, change the
package.
"""

import re
import shutil
from pathlib import Path

import nbformat
import pytest
from click.testing import CliRunner

import mfcourse as mf
from mfcourse.exercises.verdicts import Verdict
from mfcourse.lessons.lesson09.rating_store import RatingStore
from mfcourse_cli import notebook_io
from mfcourse_cli.main import main
from tests.lesson_runs import LESSONS
from tools.execution import execute_cells

RELEASES = Path(__file__).parent
STUDENT_COPY = RELEASES / "0.2.0" / "student-copy"
EXERCISE_COUNTS = {"0.1.1": 70, "0.2.0": 120}


def format_test_id(path):
    return f"{path.parent.name}-{path.stem}"


def find_checks(path):
    """Return the exercise name and the answer variable of each check in the notebook at `path`."""
    code = "\n".join(c.source for c in nbformat.read(path, 4).cells if c.cell_type == "code")
    return re.findall(r'mf\.exercise\("([\d.]+)"\)\.check\((\w+)\)', code)


def run_update(directory):
    result = CliRunner().invoke(main, ["update", str(directory)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def read_sources(notebook):
    return [cell.source for cell in notebook.cells]


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(RELEASES.glob("*/*.ipynb")), ids=format_test_id)
def test_released_lesson_runs_and_its_solutions_are_right(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    verdict_count = 0
    for expression, value in execute_cells(nbformat.read(path, 4)):
        getattr(value, "_repr_mimebundle_", value.__repr__)()  # an explorer draws when displayed
        if isinstance(value, Verdict):
            assert value.status == "right", f"{expression}: {value}"
            verdict_count += 1
    assert verdict_count == len(find_checks(path))


@pytest.mark.parametrize("release", EXERCISE_COUNTS)
def test_no_released_check_is_missing(release):
    """Each released name resolves to a distinct exercise that a current lesson still contains."""
    checks = [check for path in (RELEASES / release).glob("*.ipynb") for check in find_checks(path)]
    resolved = {(mf.exercise(name).name, variable) for name, variable in checks}
    assert len(resolved) == EXERCISE_COUNTS[release]
    assert resolved <= {check for path in LESSONS.values() for check in find_checks(path)}


@pytest.mark.parametrize("page", sorted(RELEASES.glob("*/*.md")), ids=format_test_id)
def test_released_example_runs(page, run_examples):
    run_examples(page)


def test_update_keeps_all_work_in_student_copy(tmp_path):
    shutil.copytree(STUDENT_COPY, tmp_path, dirs_exist_ok=True)
    run_update(tmp_path)
    kept_count = 0
    for path in STUDENT_COPY.glob("*.ipynb"):
        updated_cells = notebook_io.read_notebook(tmp_path / path.name).cells
        updated = {cell.source: cell for cell in updated_cells}
        student_cells = [
            cell
            for cell in nbformat.read(path, 4).cells
            if re.search("# my (answer|edit|cell)|^my note", cell.source)
        ]
        for cell in student_cells:
            assert updated[cell.source].get("outputs") == cell.get("outputs")
        kept_count += len(student_cells)
        edited_ids = {cell.id for cell in student_cells}
        current_cells = notebook_io.create_edition(LESSONS[path.name[:2]]).cells
        assert {cell.source for cell in current_cells if cell.id not in edited_ids} <= set(updated)
    assert kept_count == 8
    ratings_file = "my-ratings.csv"
    assert (tmp_path / ratings_file).read_bytes() == (STUDENT_COPY / ratings_file).read_bytes()
    assert "up to date" in run_update(tmp_path)


def test_update_turns_unedited_solutions_into_current_solutions(tmp_path):
    for path in (RELEASES / "0.2.0").glob("*.ipynb"):
        shutil.copy(path, tmp_path)
    run_update(tmp_path)
    for path in LESSONS.values():
        expected = read_sources(notebook_io.create_edition(path, solutions=True))
        assert read_sources(notebook_io.read_notebook(tmp_path / path.name)) == expected


def test_rating_form_reads_saved_ratings(tmp_path):
    path = Path(shutil.copy(STUDENT_COPY / "my-ratings.csv", tmp_path))
    assert RatingStore(path).read_ratings() == {
        "Alien (1979)": 5,
        "The Matrix (1999)": 4.5,
        "Amelie (2001)": 3.5,
        "The Good, the Bad and the Ugly (1966)": 0.5,
    }
