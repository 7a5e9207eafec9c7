"""Every explorer in real JupyterLab, against `interact` and pyplot."""

import contextlib
import io
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image
from playwright.sync_api import Page

import mfcourse as mf
from mfcourse.explore.controls import Slider
from mfcourse.explore.explorer import Explorer
from mfcourse_cli import notebook_io
from tools import lab
from tools.execution import execute_cells

from ._latency import measure_slider_latency
from .harness import ReportRow

SETUP_CODE = f"""
import sys; sys.path.insert(0, {str(Path(__file__).parents[1])!r})
import mfcourse as mf
from benchmarks import _interact, sliders
photo = sliders.load_test_photo()
"""


def load_test_photo() -> np.ndarray:
    """Return a 1000 x 750 colour photo."""
    image = Image.fromarray(np.uint8(mf.load_image("chelsea", color=True) * 255))
    return np.asarray(image.resize((1000, 750))) / 255


def collect_explorers(lesson: int) -> dict[str, Explorer]:
    """Run `lesson`, and return its explorers keyed by the expression that creates each."""
    with contextlib.redirect_stdout(io.StringIO()):
        cell_results = list(
            execute_cells(notebook_io.read_notebook(notebook_io.list_lessons()[lesson]))
        )
    candidates = {line: getattr(value, "explorer", value) for line, value in cell_results}
    return {line: value for line, value in candidates.items() if isinstance(value, Explorer)}


def measure_frame_times(explorer: Explorer) -> str:
    """Report the median and maximum time to draw and encode a frame, over every control."""
    times = []
    for name, control in explorer.controls.items():
        for value in control.values[:: len(control.values) // 40 + 1]:
            start = time.perf_counter()
            explorer.encode_picture(explorer.frame(**{name: value}))
            times.append(1000 * (time.perf_counter() - start))
    return f"kernel {statistics.median(times):.0f} ms, at worst {max(times):.0f}"


def _measure_cell_latency(page: Page, code: str) -> float:
    return measure_slider_latency(lab.run_code(page, code))


def run_benchmarks(quick: bool) -> Iterator[ReportRow]:
    with (
        tempfile.TemporaryDirectory() as name,
        lab.start_server(Path(name)) as server,
        lab.launch_chromium() as browser,
    ):
        page = lab.open_scratch_notebook(browser, server)
        lab.run_code(page, SETUP_CODE)
        yield ReportRow(
            "rank slider, 1000 x 750 colour",
            _measure_cell_latency(page, "mf.explore.rank(photo)"),
            "interact",
            _measure_cell_latency(page, "_interact.show_rank_slider(photo)"),
            measure_frame_times(mf.explore.rank(load_test_photo())),
        )
        cell = lab.run_code(page, "mf.explore.rank(photo)")
        jump_latency = measure_slider_latency(cell, press_count=8, key="PageUp")
        yield ReportRow("the same, jumping to a rank that was not fetched ahead", jump_latency)
        for lesson in [] if quick else range(len(notebook_io.list_lessons())):
            lab.run_code(page, f"explorers = sliders.collect_explorers({lesson})")
            for line, explorer in collect_explorers(lesson).items():
                task = f"{lesson:02} {line.split('(')[0].removeprefix('mf.explore.')}"
                controls = explorer.controls.values()
                if not any(isinstance(c, Slider) and not c.hidden for c in controls):
                    yield ReportRow(
                        f"{task} (no slider)", None, quality=measure_frame_times(explorer)
                    )
                    continue
                seconds, peer_seconds = _measure_cell_latency(page, f"explorers[{line!r}]"), None
                if isinstance(explorer.figure, Figure):
                    cell = lab.run_code(page, f"_interact.show_with_interact(explorers[{line!r}])")
                    peer_seconds = measure_slider_latency(cell, press_count=5)
                yield ReportRow(
                    task, seconds, "interact", peer_seconds, measure_frame_times(explorer)
                )
