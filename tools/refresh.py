"""Run lessons and store their outputs: `python -m tools.refresh [NUMBER...]`."""

import sys
import time
from pathlib import Path

import nbformat

from mfcourse.explore.stills import remove_widget_views
from mfcourse.support.atomic_files import write_atomically
from mfcourse_cli import notebook_io
from mfcourse_cli.prerequisites import describe_missing_prerequisites
from mfcourse_cli.rendering.execution import create_notebook_client

# Machine-independent fields only, so that a refresh changes nothing but the outputs.
NOTEBOOK_METADATA = {
    "kernelspec": {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"},
    "language_info": {"name": "python"},
}


def refresh_outputs(path: Path) -> None:
    """Execute the notebook at `path` in its own directory, and save it with the new outputs."""
    notebook = notebook_io.read_notebook(path)
    create_notebook_client(
        notebook, record_timing=False, store_widget_state=False, coalesce_streams=True
    ).execute(cwd=str(path.parent))
    remove_widget_views(notebook)
    notebook.metadata = nbformat.from_dict(NOTEBOOK_METADATA)
    write_atomically(path, nbformat.writes(notebook) + "\n")


if __name__ == "__main__":
    for message in describe_missing_prerequisites():
        print(message)
    lesson_numbers = [int(number) for number in sys.argv[1:]]
    for lesson in notebook_io.list_lessons():
        if int(lesson.name[:2]) in lesson_numbers or not lesson_numbers:
            start = time.perf_counter()
            refresh_outputs(lesson)
            seconds, megabytes = time.perf_counter() - start, lesson.stat().st_size / 1e6
            print(f"{lesson.name}: {seconds:.1f} s, {megabytes:.2f} MB")
