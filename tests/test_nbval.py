"""nbval and the solved exercises fail when they should."""

import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

pytestmark = pytest.mark.slow


def make_executed_cell(source, stdout=""):
    outputs = [new_output("stream", text=stdout)] if stdout else []
    return new_code_cell(source, outputs=outputs, execution_count=1)


def test_only_wrong_outputs_and_wrong_solutions_fail(tmp_path, pytestconfig):
    print_singular_value = 'print(f"{{mf.svd([[3, 0], [4, 5]]).s[0] * {}:.3f}}")'
    exercise = '# NBVAL_IGNORE_OUTPUT\nerror = ...\n\nmf.exercise("5.2").check(error)'
    cells = [
        make_executed_cell("import numpy as np\nimport mfcourse as mf"),
        make_executed_cell(print_singular_value.format(1), "6.708\n"),  # the square root of 45
        make_executed_cell(print_singular_value.format(1.001), "6.708\n"),
        make_executed_cell(exercise),
        make_executed_cell(
            "check = mf.exercise('5.2').check\n"
            "type(mf.exercise('5.2')).check = lambda self, answer: check(123)"
        ),
        make_executed_cell(exercise),
    ]
    nbformat.write(new_notebook(cells=cells), tmp_path / "lesson.ipynb")
    command = [sys.executable, "-m", "pytest", "-c", pytestconfig.inipath, "lesson.ipynb"]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "..F....F" in output, output
    assert "mismatch 'stdout'" in output and "verdict is not 'right'" in output
