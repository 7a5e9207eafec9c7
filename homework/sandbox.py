"""An nbgrader preprocessor that executes a notebook with its kernel in a bubblewrap sandbox.

Only the kernel is sandboxed. It can read neither the gradebook nor any other notebook.
"""

import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_output
from nbgrader.preprocessors import Execute
from traitlets import Integer

import mfcourse

PACKAGE_DIRECTORY = Path(mfcourse.__file__).parent
READ_ONLY_PATHS = ["/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache"]
READ_ONLY_PATHS += ["/etc/fonts", sys.base_prefix, sys.prefix]
READ_ONLY_PATHS += [str(PACKAGE_DIRECTORY), str(PACKAGE_DIRECTORY.with_name("data"))]
KERNEL_ENVIRONMENT = {
    "HOME": "/tmp",
    "PATH": "/usr/bin:/bin",
    "LANG": "C.UTF-8",
    "PYTHONPATH": str(PACKAGE_DIRECTORY.parent),
    "PYTHONWARNINGS": "ignore",
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "2",  # otherwise each thread's arena counts against the memory limit
}
MAX_SCRATCH_BYTES = 100 * 2**20
MAX_OUTPUT_CHARACTERS = 2**20  # per cell


def build_sandbox_command(socket_directory: str, megabytes: int) -> list[str]:
    """Return a command prefix that runs a program offline, with `megabytes` of address space.

    The program can write only to a private /tmp and to `socket_directory`.
    """
    command = ["bwrap", "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    command += ["--proc", "/proc", "--dev", "/dev"]
    command += ["--size", str(MAX_SCRATCH_BYTES), "--tmpfs", "/tmp"]
    for path in READ_ONLY_PATHS:
        command += ["--ro-bind-try", path, path]
    command += ["--bind", socket_directory, socket_directory]
    command += ["--remount-ro", "/dev", "--remount-ro", "/"]
    command += ["--chdir", "/tmp", "--clearenv"]
    for name, value in KERNEL_ENVIRONMENT.items():
        command += ["--setenv", name, value]
    limits = [f"--as={megabytes * 2**20}", f"--fsize={MAX_SCRATCH_BYTES}", "--nproc=64", "--core=0"]
    return [*command, "prlimit", *limits]


def find_sandbox_error() -> str | None:
    """Return the reason why bubblewrap cannot start, or None if it can."""
    if not shutil.which("bwrap"):
        return "bwrap is not on PATH"
    with TemporaryDirectory() as directory:
        command = [*build_sandbox_command(directory, 100), "true"]
        process = subprocess.run(command, capture_output=True, text=True)
    return f"status {process.returncode}, {process.stderr.strip()}" if process.returncode else None


class SandboxedKernelManager(AsyncKernelManager):
    """Starts a kernel in the sandbox. It uses Unix sockets, because it has no network."""

    megabytes = Integer()

    def format_kernel_cmd(self, extra_arguments: list[str] | None = None) -> list[str]:
        kernel = [sys.executable, "-m", "ipykernel_launcher", "-f", self.connection_file]
        kernel.append("--InteractiveShell.colors=nocolor")  # no ANSI codes in tracebacks
        socket_directory = str(Path(self.connection_file).parent)
        sandbox = build_sandbox_command(socket_directory, self.megabytes)
        return [*sandbox, *kernel, *(extra_arguments or [])]

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        """Start the kernel with its stdout and stderr detached from the terminal."""
        await super().start_kernel(**options, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


class Sandboxed(Execute):
    """Executes a notebook. After a timeout or a dead kernel, it restarts and skips that cell."""

    notebook_timeout = Integer(help="Seconds after which no cell is started.").tag(config=True)
    megabytes = Integer(help="The memory limit of each process, in MB.").tag(config=True)

    def preprocess(self, nb: NotebookNode, resources: dict) -> tuple[NotebookNode, dict]:
        # Code can ignore an interrupt, so a timeout kills the kernel instead.
        self.interrupt_on_timeout = False
        self.shutdown_kernel = "immediate"
        self.deadline = time.monotonic() + self.notebook_timeout
        self.stop_reasons: dict[int, str] = {}
        self.finished_indices: set[int] = set()
        while True:
            with TemporaryDirectory() as self.socket_directory:
                try:
                    return super().preprocess(nb, resources)
                except CellTimeoutError:
                    self.stop_reasons[self.running_index] = (
                        f"ran for more than {self.timeout} seconds"
                    )
                except DeadKernelError:
                    self.stop_reasons[self.running_index] = "ended Python"

    def create_kernel_manager(self) -> SandboxedKernelManager:
        self.km = SandboxedKernelManager(
            transport="ipc",
            ip=f"{self.socket_directory}/kernel",
            connection_file=f"{self.socket_directory}/kernel.json",
            megabytes=self.megabytes,
        )
        return self.km

    def preprocess_cell(
        self, cell: NotebookNode, resources: dict, index: int
    ) -> tuple[NotebookNode, dict]:
        if cell.cell_type != "code":
            return cell, resources
        if index not in self.stop_reasons and time.monotonic() < self.deadline:
            self.running_index, self.output_length = index, 0
            super().preprocess_cell(cell, resources, index)
            self.finished_indices.add(index)
        elif index in self.stop_reasons or index not in self.finished_indices:
            reason = self.stop_reasons.get(index, "was not run: the notebook had used up its time")
            traceback = [f"This cell {reason}."]
            cell.outputs = [
                new_output("error", ename="Stopped", evalue=reason, traceback=traceback)
            ]
        return cell, resources

    def output(self, outs: list, msg: dict, display_id: str | None, cell_index: int) -> Any:
        """Record errors, and plain text and PNG up to `MAX_OUTPUT_CHARACTERS`.

        Other MIME types are dropped, because they could run scripts in the formgrader.
        """
        content = msg["content"]
        if msg["msg_type"] == "stream":
            content["name"] = "stdout"  # nbgrader gives 0 to a test cell that writes to stderr
        if "data" in content:
            content["data"] = {
                mime_type: data
                for mime_type, data in content["data"].items()
                if mime_type in ("text/plain", "image/png")
            }
        self.output_length += len(str(content))
        if msg["msg_type"] == "error" or self.output_length <= MAX_OUTPUT_CHARACTERS:
            return super().output(outs, msg, None, cell_index)
        return None
