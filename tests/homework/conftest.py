import re
import sys
from pathlib import Path

import nbformat
import pytest

SOURCE = Path(__file__).parents[2] / "homework" / "source"
sys.path.insert(0, str(SOURCE.parent))  # mark.py imports its sibling modules by name


@pytest.fixture(scope="session")
def source():
    """A problem set with its model answers, in which each (old, new) pair has been replaced."""

    def read(name, *changes):
        notebook = nbformat.read(SOURCE / name / f"{name}.ipynb", as_version=4)
        for old, new in changes:
            (cell,) = [c for c in notebook.cells if c.id.endswith("answer") and old in c.source]
            cell.source = cell.source.replace(old, new)
        return notebook

    return read


@pytest.fixture
def sheet(source):
    """Return ps1 with a stub in place of each model answer."""
    notebook = source("ps1")
    for cell in notebook.cells:
        if cell.metadata.nbgrader.solution:
            code = re.sub(r"(?s)# BEGIN SOLUTION.*# END SOLUTION", "...", cell.source)
            cell.source = code if cell.cell_type == "code" else "*Write your answer.*"
    return notebook
