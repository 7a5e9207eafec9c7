"""Execute a notebook in its own directory, in a kernel of the current Python interpreter."""

import re
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import NATIVE_KERNEL_NAME, KernelSpecManager
from nbclient import NotebookClient
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from mfcourse.support.progress import track_progress

from .. import notebook_io
from ..workspace.baseline import RAISES_EXCEPTION_TAG

type CellPredicate = Callable[[NotebookNode], bool]

_CONFIGURE_RECORDING = (
    "from mfcourse_cli.rendering.recording import configure_explorer_recording; "
    "configure_explorer_recording({}, {})"
)


class LessonError(Exception):
    """A notebook cannot be read, executed or exported."""


def load_lesson(path: Path) -> NotebookNode:
    """Read the notebook at `path`, without references to deleted lessons. Raises LessonError."""
    try:
        notebook = notebook_io.read_notebook(path)
    except (OSError, ValueError, AttributeError, nbformat.ValidationError) as error:
        raise LessonError(f"{path} cannot be read as a notebook: {error}") from error
    notebook_io.remove_deleted_lessons(notebook, path.parent)
    return notebook


def execute_notebook(
    path: Path, should_record: CellPredicate, show_progress: bool = False
) -> NotebookNode:
    """Load the notebook at `path`, and return it with the outputs of `run_cells`."""
    notebook = load_lesson(path)
    run_cells(notebook, path, should_record, show_progress=show_progress)
    return notebook


def create_notebook_client(notebook: NotebookNode, **options: Any) -> NotebookClient:
    """Return a `NotebookClient` whose kernel is this interpreter, with encrypted sockets."""
    client = NotebookClient(notebook, kernel_name=NATIVE_KERNEL_NAME, **options)
    client.km = client.create_kernel_manager()
    # With no kernel directories, NATIVE_KERNEL_NAME resolves to `sys.executable`.
    client.km.kernel_spec_manager = KernelSpecManager(kernel_dirs=[])
    client.km.set_trait("transport_encryption", "auto")  # the kernel warns if it is disabled
    return client


def run_cells(
    notebook: NotebookNode,
    path: Path,
    should_record: CellPredicate,
    *,
    should_run: CellPredicate = lambda cell: True,
    get_setup_code: Callable[[int], str] = lambda index: "",
    is_for_page: bool = False,
    show_progress: bool = False,
) -> None:
    """Replace the outputs of `notebook`, which was read from `path`. Raises LessonError.

    An explorer's output is its recording if `should_record(cell)`, and otherwise its alt text.
    `get_setup_code(index)` returns code that runs before that cell, in a separate namespace.
    """
    code_cells = [(i, cell) for i, cell in enumerate(notebook.cells) if cell.cell_type == "code"]
    if not code_cells:
        return
    client = create_notebook_client(notebook, allow_errors=True)
    client.reset_execution_trackers()
    with client.setup_kernel(cwd=str(path.parent)):
        assert client.kc is not None
        for index, cell in track_progress(code_cells, path.name, show_progress):
            cell.outputs = []
            if not should_run(cell):
                continue
            recording_code = _CONFIGURE_RECORDING.format(should_record(cell), is_for_page)
            setup_code = f"{recording_code}\n{get_setup_code(index)}"
            client.kc.execute(f"exec({setup_code!r}, {{}})", silent=True)
            try:
                client.execute_cell(cell, index)
                error = _get_unexpected_traceback(cell)
            except DeadKernelError:
                error = "The kernel died, possibly out of memory."
            if error:
                raise LessonError(
                    f"{path.name} stopped at {format_cell_reference(cell, index)}:\n{error}"
                )


def format_cell_reference(cell: NotebookNode, index: int) -> str:
    """Identify `cell` in a message, by its 1-based position and the start of its source."""
    return f'cell {index + 1} ("{textwrap.shorten(cell.source, 60, placeholder=" ...")}")'


def _get_unexpected_traceback(cell: NotebookNode) -> str:
    """Return the tracebacks in the outputs of `cell`, or "" if it is tagged as raising."""
    if RAISES_EXCEPTION_TAG in cell.metadata.get("tags", []):
        return ""
    lines = [line for output in cell.outputs for line in output.get("traceback", [])]
    return strip_ansi_codes("\n".join(lines))


def strip_ansi_codes(text: str) -> str:
    return re.sub(r"\x1b\[[\d;]*[A-Za-z]", "", text)
