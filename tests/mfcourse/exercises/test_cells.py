"""Exercise cells, in IPython: which names they keep, and what an error in one stops."""

import json

import nbformat
import pytest
from IPython.core.interactiveshell import InteractiveShell
from nbclient import NotebookClient

from mfcourse.exercises.cells import CHECK_CALL_PATTERN, find_assigned_names, register_cell_guard
from mfcourse.files.paths import NOTEBOOKS_DIRECTORY

IMPORTS = "import numpy as np, pandas as pd\nimport mfcourse as mf"
DRAFT = "def truncate(U, s, Vt, k):\n    return 'draft'"
CHECK = '\nmf.exercise("5.1").check(truncate)'
SOLUTION = "def truncate(U, s, Vt, k):\n    return U[:, :k] * s[:k] @ Vt[:k]" + CHECK


@pytest.fixture
def shell():
    shell = InteractiveShell.instance()
    register_cell_guard(shell)
    yield shell
    InteractiveShell.clear_instance()


@pytest.mark.parametrize("earlier_cells", [[IMPORTS, DRAFT], [DRAFT + CHECK, IMPORTS]])
def test_answer_is_not_replaced_by_earlier_draft(shell, capsys, earlier_cells):
    for source in (*earlier_cells, SOLUTION):
        shell.run_cell(source)
    assert shell.ev('mf.exercise("5.1").check(truncate)').status == "right"
    assert "lasted" not in capsys.readouterr().out


def test_only_names_that_lesson_assigns_are_restored(shell, capsys):
    shell.run_cell(IMPORTS)
    shell.run_cell("A, B, k, U = np.ones(2), np.ones(2), 3, pd.DataFrame({'x': [1]})\noriginal = B")
    shell.run_cell("my_helper = 1")
    shell.run_cell(f"A = 'a'\nB *= 9\nU['x'] = 2\ndel k\nmy_helper = 2\nVt = 0\n{SOLUTION}")
    assert "Your A, Vt, k lasted for this cell only" in capsys.readouterr().out
    assert shell.ev("A.tolist(), B.tolist(), k, U.x[0], my_helper") == ([1, 1], [1, 1], 3, 1, 2)
    assert shell.ev("B is original") and "Vt" not in shell.user_ns
    shell.run_cell("A = 'any other cell may change it'")
    assert shell.ev("A") == "any other cell may change it"


@pytest.mark.parametrize("path", sorted(NOTEBOOKS_DIRECTORY.glob("*.ipynb")), ids=lambda p: p.stem)
def test_lesson_cells_assign_no_name_that_an_exercise_assigns(path):
    cells = json.loads(path.read_bytes())["cells"]
    names = {True: set(), False: set()}
    for source in ("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"):
        names[bool(CHECK_CALL_PATTERN.search(source))] |= find_assigned_names(source)
    assert names[True] and names[False] and not names[True] & names[False]


def test_only_an_exercise_cell_hides_its_error_status(shell):
    shell.run_cell(IMPORTS)
    assert shell.run_cell("1 / 0" + CHECK).success
    assert not shell.run_cell("1 / 0").success
    assert not shell.run_cell("raise KeyboardInterrupt" + CHECK).success


@pytest.mark.slow
def test_kernel_continues_past_failing_answers_and_shows_each_hint_once():
    sources = [
        IMPORTS,
        "truncate = 1 / 0" + CHECK,
        "def truncate(:" + CHECK,
        "mf.exercise('5.1').hint()\n" + SOLUTION,
        "mf.exercise('5.1').hint()",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    NotebookClient(notebook).execute()
    _, raising, malformed, solved, hint = (cell.outputs for cell in notebook.cells)
    assert [raising[0].ename, malformed[0].ename] == ["ZeroDivisionError", "SyntaxError"]
    assert [output.data["text/plain"][:6] for output in solved] == ["**Hint", "Right."]
    assert [output.data["text/plain"][:8] for output in hint] == ["**Hint 2"]
