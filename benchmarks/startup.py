"""The time to import the package, update a copy, start JupyterLab and run a lesson."""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from mfcourse_cli import notebook_io
from tools import lab

from .harness import ReportRow, measure_min_run_time

OLD_LESSONS = Path(__file__).parents[1] / "tests" / "released" / "0.1.1"


def _time_python_subprocess(*arguments: str, repeats: int = 3) -> float:
    return measure_min_run_time(
        lambda: subprocess.check_output([sys.executable, *arguments]), repeats
    )[0]


def run_benchmarks(quick: bool) -> Iterator[ReportRow]:
    yield ReportRow("Python alone", _time_python_subprocess("-c", "pass"))
    yield ReportRow(
        "`import mfcourse`, with Python's start", _time_python_subprocess("-c", "import mfcourse")
    )
    yield ReportRow("`mfcourse --help`", _time_python_subprocess("-m", "mfcourse", "--help"))
    with tempfile.TemporaryDirectory() as directory:
        shutil.copytree(OLD_LESSONS, directory, dirs_exist_ok=True)
        seconds = _time_python_subprocess("-m", "mfcourse", "update", directory, repeats=1)
        yield ReportRow("`mfcourse update` of every lesson, from 0.1.1", seconds)
    with tempfile.TemporaryDirectory() as directory, lab.launch_chromium() as browser:
        start = time.perf_counter()
        with lab.start_server(Path(directory)) as server:
            for lesson in notebook_io.list_lessons()[: 1 if quick else None]:
                page = lab.open_notebook(browser, server, lesson.name)
                if lesson.name.startswith("00"):
                    page.locator(".jp-RenderedImage img").first.wait_for()
                    elapsed_seconds = time.perf_counter() - start
                    yield ReportRow(
                        "`mfcourse start` to the first picture and a ready kernel", elapsed_seconds
                    )
                seconds, _ = measure_min_run_time(
                    partial(lab.execute_command, page, "notebook:run-all-cells"), 1
                )
                yield ReportRow(f"Run All in JupyterLab, lesson {lesson.name[:2]}", seconds)
                lab.execute_command(page, "notebook:shutdown-kernel")
                page.close()
