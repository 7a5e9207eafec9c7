"""Wait for a server process to start. CI imports this before installing any dependency."""

import contextlib
import json
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

TIMEOUT_SECONDS = 120


def poll_until_started[T](
    process: subprocess.Popen, log_file: Path, poll: Callable[[], T | None]
) -> T:
    """Call `poll` until its result is truthy, and return that result.

    Raise RuntimeError with the text of `log_file` if `process` exits or TIMEOUT_SECONDS pass.
    """
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (result := poll()):
        if process.poll() is not None or time.monotonic() > deadline:
            raise RuntimeError(
                f"The server did not start:\n{log_file.read_text('utf-8', 'replace')}"
            )
        time.sleep(0.05)
    return result


def wait_for_log(process: subprocess.Popen, log_file: Path, text: str) -> None:
    """Wait until `process` has written `text` to `log_file`."""
    poll_until_started(process, log_file, lambda: text.encode() in log_file.read_bytes())


def wait_for_jupyter(
    process: subprocess.Popen, log_file: Path, runtime_directory: Path
) -> dict[str, Any]:
    """Wait until a Jupyter server accepts connections, and return its jpserver-PID.json."""

    def read_server_info() -> dict[str, Any] | None:
        with contextlib.suppress(StopIteration, json.JSONDecodeError):  # absent, or partly written
            return json.loads(next(runtime_directory.glob("jpserver-*.json")).read_bytes())
        return None

    wait_for_log(process, log_file, "Control-C")
    return poll_until_started(process, log_file, read_server_info)
