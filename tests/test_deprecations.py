"""A deprecation warning fails the tests if it is attributed to our code, and only then."""

import subprocess
import sys

import nbformat
import pytest
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

WARN = "import warnings; warnings.warn_explicit('old', {}, 'file.py', 1, module={!r})"


@pytest.mark.parametrize("module", ["mfcourse.linalg", "mfcourse_cli.main", "tools", "__main__"])
@pytest.mark.parametrize("category", [DeprecationWarning, PendingDeprecationWarning, FutureWarning])
def test_warning_from_our_module_raises(category, module):
    with pytest.raises(category):
        exec(WARN.format(category.__name__, module))


@pytest.mark.parametrize(("module", "exit_code"), [("mfcourse.linalg", 1), ("toolset", 0)])
def test_subprocess_fails_only_on_warning_from_our_module(module, exit_code):
    command = [sys.executable, "-c", WARN.format("DeprecationWarning", module)]
    assert subprocess.run(command, capture_output=True).returncode == exit_code


@pytest.mark.slow
def test_warning_from_our_module_raises_in_kernel():
    cell = nbformat.v4.new_code_cell(WARN.format("DeprecationWarning", "mfcourse.linalg"))
    with pytest.raises(CellExecutionError, match="DeprecationWarning"):
        NotebookClient(nbformat.v4.new_notebook(cells=[cell]), kernel_name="python3").execute()
