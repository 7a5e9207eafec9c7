"""Run the command, and read or edit the notebooks of a workspace."""

import json
import re

from click.testing import CliRunner

from mfcourse_cli import notebook_io
from mfcourse_cli.main import main

A, B, C = "01_a.ipynb", "02_b.ipynb", "03_c.ipynb"


def run_command(*arguments, exit_code=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result.output


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def read_sources(path):
    """Return the source of each cell, with each note that an update added replaced by "NOTE"."""
    cells = notebook_io.read_notebook(path).cells
    return [re.sub(r"\A\*\*Your [^\d]*:\Z", "NOTE", cell.source) for cell in cells]


def read_all_sources(directory):
    return [source for path in sorted(directory.glob("*.ipynb")) for source in read_sources(path)]


def edit_cells(path, modify):
    """Call `modify` on the raw JSON cells of the notebook at `path`, without validating ids."""
    raw = json.loads(path.read_bytes())
    for cell in raw["cells"]:
        cell["source"] = "".join(cell["source"])
    modify(raw["cells"])
    path.write_text(json.dumps(raw), "utf-8")


def set_sources(path, **sources_by_id):
    def replace_sources(cells):
        for cell in cells:
            cell["source"] = sources_by_id.get(cell["id"], cell["source"])

    edit_cells(path, replace_sources)
