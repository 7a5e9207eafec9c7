import json
import os
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from click.testing import CliRunner

from mfcourse_cli import notebook_io
from mfcourse_cli.main import LAUNCHER_VARIABLE, main

LESSON_05 = "05_low_rank_approximation.ipynb"


def run_init(*arguments):
    return CliRunner().invoke(main, ["init", *map(str, arguments)])


def test_init_copies_every_lesson_without_notes(tmp_path):
    assert run_init(tmp_path / "a" / "course").exit_code == 0
    paths = sorted((tmp_path / "a" / "course").iterdir())
    assert [path.name for path in paths] == [path.name for path in notebook_io.list_lessons()]
    for path in paths:
        nbformat.validate(notebook_io.read_notebook(path))
        assert "Teaching note" not in path.read_text(encoding="utf-8")


def test_solutions_edition_keeps_the_notes_and_fills_the_exercises(tmp_path):
    run_init(tmp_path, "--solutions")
    sources = "\n".join(
        cell.source for cell in notebook_io.read_notebook(tmp_path / LESSON_05).cells
    )
    assert "Teaching note" in sources and "np.diag(s[:k])" in sources
    assert "= ..." not in sources


@pytest.mark.parametrize("corrupt_content", [None, b"{ not json", b"[]", b"\xff\xfe", b"{}"])
def test_second_init_adds_missing_lessons_and_preserves_existing_files(tmp_path, corrupt_content):
    run_init(tmp_path)
    deleted_path = tmp_path / notebook_io.list_lessons()[-1].name
    deleted_path.unlink()
    content = corrupt_content or (tmp_path / LESSON_05).read_bytes().replace(
        b"error = ...", b"error = 5"
    )
    (tmp_path / LESSON_05).write_bytes(content)
    output = run_init(tmp_path).output
    assert deleted_path.exists() and (tmp_path / LESSON_05).read_bytes() == content
    assert "Added 1 of" in output and "update" not in output
    assert (
        f"{LESSON_05} cannot be read" if corrupt_content else "your work in them: 05."
    ) in output


def test_changed_outputs_and_empty_cells_are_not_modifications(tmp_path):
    run_init(tmp_path)
    notebook = notebook_io.read_notebook(tmp_path / LESSON_05)
    next(cell for cell in notebook.cells if cell.get("outputs")).outputs = []
    notebook.cells.append(nbformat.v4.new_code_cell())
    nbformat.write(notebook, tmp_path / LESSON_05)
    assert len(run_init(tmp_path).output.splitlines()) == 1


def test_interrupted_init_leaves_no_partial_file(tmp_path, monkeypatch):
    def truncate_and_interrupt(file):
        os.truncate(file, 100)
        raise KeyboardInterrupt

    monkeypatch.setattr(os, "fsync", truncate_and_interrupt)
    assert run_init(tmp_path).exit_code == 1
    assert list(tmp_path.iterdir()) == []


def test_init_reports_unwritable_directory(tmp_path):
    (tmp_path / "file").touch()
    result = run_init(tmp_path / "file" / "course")
    assert result.exit_code == 1 and result.output.startswith("Error: Cannot write to")


def test_entry_points_do_not_import_numpy():
    script = "import sys, mfcourse_cli.main, mfcourse.server; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


@pytest.fixture
def run_start(monkeypatch):
    """Run `start` with a mock JupyterLab, and return the root directory and opened lesson."""
    launches = []
    monkeypatch.setattr("jupyterlab.labapp.LabApp.launch_instance", launches.append)
    monkeypatch.setenv("JUPYTER_CONFIG_PATH", "")

    def start_jupyterlab(*arguments):
        assert CliRunner().invoke(main, ["start", *map(str, arguments)]).exit_code == 0
        directory, url = (option.partition("=")[2] for option in launches.pop())
        return Path(directory), url.removeprefix("/lab/tree/")

    return start_jupyterlab


def add_student_cell(path, mtime):
    notebook = notebook_io.read_notebook(path)
    notebook.cells.append(nbformat.v4.new_code_cell("mine = 1"))
    notebook_io.write_notebook(path, notebook)
    os.utime(path, (mtime, mtime))


def test_start_opens_the_lesson_that_was_saved_last(tmp_path, run_start):
    first, second = (path.name for path in notebook_io.list_lessons()[:2])
    assert run_start(tmp_path) == run_start(tmp_path) == (tmp_path.resolve(), first)
    add_student_cell(tmp_path / LESSON_05, mtime=1e9)
    assert run_start(tmp_path)[1] == LESSON_05
    executed_notebook = notebook_io.read_notebook(tmp_path / second)
    executed_notebook.metadata.language_info.version = "3.11.7"
    notebook_io.write_notebook(tmp_path / second, executed_notebook)
    assert run_start(tmp_path)[1] == second


def test_launcher_finds_default_workspace_from_any_directory(tmp_path, run_start, monkeypatch):
    clone_workspace, local_workspace = (
        tmp_path.resolve() / "clone" / "my-course",
        tmp_path.resolve() / "my-course",
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(LAUNCHER_VARIABLE, str(Path("clone", "course.py")))
    assert run_start()[0] == clone_workspace and not local_workspace.exists()
    run_init(local_workspace)
    assert run_start()[0] == clone_workspace
    add_student_cell(local_workspace / LESSON_05, mtime=1e9)
    assert run_start()[0] == local_workspace


INCOMPLETE_CELLS = {
    "null slide type": {"source": "Text", "metadata": {"slideshow": {"slide_type": None}}},
    "null slideshow and tags": {"source": "Text", "metadata": {"slideshow": None, "tags": None}},
    "null metadata": {"source": ["Te", "xt"], "metadata": None},
    "no source": {},
    "null source": {"source": None, "id": "title"},
}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("case", INCOMPLETE_CELLS)
def test_read_notebook_fills_in_missing_fields(tmp_path, case, encoding):
    cells = [{"id": "title", "source": "# Título"}, INCOMPLETE_CELLS[case]]
    raw_notebook = {"nbformat": 4, "cells": [{"cell_type": "markdown"} | cell for cell in cells]}
    (tmp_path / LESSON_05).write_text(json.dumps(raw_notebook, ensure_ascii=False), encoding)
    nbformat.validate(notebook_io.read_notebook(tmp_path / LESSON_05))
    assert [cell.source for cell in notebook_io.read_notebook(tmp_path / LESSON_05).cells] in (
        ["# Título", "Text"],
        ["# Título", ""],
    )
    result = CliRunner().invoke(main, ["slides", str(tmp_path / LESSON_05), "-o", str(tmp_path)])
    assert result.exit_code == 0, result.output


@pytest.mark.parametrize(
    "cell",
    [
        None,
        {"source": "x"},
        {"cell_type": "code", "source": 5},
        {"cell_type": "code", "outputs": [5]},
        {"cell_type": "raw", "metadata": {"slideshow": {"slide_type": 5}}},
    ],
)
def test_parse_notebook_rejects_malformed_cell(cell):
    with pytest.raises(ValueError, match="malformed"):
        notebook_io.parse_notebook(json.dumps({"nbformat": 4, "cells": [cell]}).encode())


def test_output_escapes_characters_outside_console_encoding(tmp_path):
    command = [sys.executable, "-m", "mfcourse", "init", str(tmp_path / "行列")]
    output = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert rb"\u884c\u5217" in output
