"""Record the lessons' baselines for a release: `python -m tools.record_release VERSION`.

`mfcourse update` uses them for copies that have lost their metadata, and `mfcourse site` uses them
to tell the course's cells from an instructor's. Run this after the last change to a notebook.
"""

import json
import sys

from mfcourse_cli import notebook_io
from mfcourse_cli.workspace.baseline import (
    RELEASES_DIRECTORY,
    EditionBaselines,
    format_fingerprints,
)
from mfcourse_cli.workspace.scanning import compute_edition_baselines


def write_release_baselines(version: str, lessons: dict[str, EditionBaselines]) -> None:
    """Write the baselines in `lessons`, keyed by filename, with one lesson on each line."""
    lines = []
    for filename, (student, solved) in lessons.items():
        differing = {k: cell for k, cell in solved.cells.items() if student.cells.get(k) != cell}
        entry = {
            "student": format_fingerprints(student.cells),
            "solutions": format_fingerprints(differing),
        }
        lines.append(f"{json.dumps(filename)}: {json.dumps(entry)}")
    content = "{\n" + ",\n".join(lines) + "\n}\n"
    (RELEASES_DIRECTORY / f"{version}.json").write_bytes(content.encode())


if __name__ == "__main__":
    (version,) = sys.argv[1:]
    paths = notebook_io.list_lessons()
    write_release_baselines(version, {path.name: compute_edition_baselines(path) for path in paths})
