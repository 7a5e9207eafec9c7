"""`mfcourse update`, on copies of the frozen releases."""

import importlib.metadata
import json
from collections import Counter
from pathlib import Path

import pytest
from nbformat.v4 import new_markdown_cell

from mfcourse.lessons.registry import exercise
from mfcourse_cli import notebook_io
from mfcourse_cli.workspace import baseline
from tests.mfcourse_cli.workspace.helpers import read_all_sources, read_sources, run_command

RELEASED_DIRECTORY = Path(__file__).parents[2] / "released"
VERSIONS = sorted(path.name for path in RELEASED_DIRECTORY.glob("[0-9]*"))


def read_release(version):
    """Return the frozen solutions editions of a release, by filename."""
    paths = sorted((RELEASED_DIRECTORY / version).glob("*.ipynb"))
    return {path.name: notebook_io.read_notebook(path) for path in paths}


def test_every_release_has_recorded_baselines():
    for version in [*VERSIONS, importlib.metadata.version("mfcourse")]:
        path = baseline.RELEASES_DIRECTORY / f"{version}.json"
        assert path.exists(), f"Run: python -m tools.record_release {version}"


def test_lessons_have_unique_cell_ids():
    for path in notebook_io.list_lessons():
        cell_ids = [cell["id"] for cell in json.loads(path.read_bytes())["cells"]]
        assert len(cell_ids) == len(set(cell_ids))


@pytest.mark.parametrize(
    ("version", "keeps_metadata"), [*((v, False) for v in VERSIONS), (VERSIONS[-1], True)]
)
def test_unmodified_solutions_copy_becomes_current_edition(workspace, version, keeps_metadata):
    workspace.mkdir()
    notebooks = read_release(version)
    assert notebooks.keys() <= {path.name for path in notebook_io.list_lessons()}
    for filename, notebook in notebooks.items():
        if not keeps_metadata:
            notebook.metadata.pop("mfcourse", None)
        notebook_io.write_notebook(workspace / filename, notebook)
    run_command("update", workspace)
    for lesson in notebook_io.list_lessons():
        expected = [cell.source for cell in notebook_io.create_edition(lesson, True).cells]
        assert read_sources(workspace / lesson.name) == expected


@pytest.mark.parametrize("version", VERSIONS)
def test_student_copy_keeps_every_answer_and_added_cell(workspace, version):
    workspace.mkdir()
    answers, added_sources = {}, []
    for filename, notebook in read_release(version).items():
        cells = []
        for cell in notebook.cells:
            if notebook_io.get_slide_type(cell) != "notes":
                added_sources.append(f"My comment {len(added_sources)}")
                cells += [cell, new_markdown_cell(added_sources[-1])]
                answers[notebook_io.get_exercise_name(cell)] = cell.source
        notebook.cells = cells
        notebook.metadata.pop("mfcourse", None)
        notebook_io.write_notebook(workspace / filename, notebook)
    del answers[None]
    run_command("update", workspace)

    counts = Counter(read_all_sources(workspace))
    assert [source for source in added_sources if counts[source] != 1] == []
    for lesson in notebook_io.list_lessons():
        edition, actual = (
            notebook_io.create_edition(lesson),
            set(read_sources(workspace / lesson.name)),
        )
        prefix = f"{int(lesson.name[:2])}."
        lesson_answers = {
            a for name, a in answers.items() if exercise(name).name.startswith(prefix)
        }
        required = {c.source for c in edition.cells if not notebook_io.get_exercise_name(c)}
        assert required | lesson_answers <= actual
        assert actual <= {
            *(c.source for c in edition.cells),
            *lesson_answers,
            *added_sources,
            "NOTE",
        }
    assert "up to date" in run_command("update", workspace)
