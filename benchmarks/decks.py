"""Decks: the time to make one, to open it, and for a slider to change its picture."""

import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from mfcourse_cli import notebook_io

from .harness import ReportRow, measure_min_run_time

SLIDER_SLIDES_SCRIPT = """Reveal.getSlides().flatMap((slide, i) =>
    slide.querySelector('[type=range]') && slide.querySelector('.mf-stage') ? [i] : [])"""


def _run_python_module(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", *map(str, arguments)], check=True, capture_output=True)


def _benchmark_deck_export(lesson: Path, output_directory: Path, with_nbconvert: bool) -> ReportRow:
    seconds, _ = measure_min_run_time(
        lambda: _run_python_module("mfcourse", "slides", lesson, "-o", output_directory), 1
    )
    size = f"{(output_directory / f'{lesson.stem}.html').stat().st_size / 1e6:.1f} MB"
    task = f"Make the deck of lesson {lesson.name[:2]}"
    if not with_nbconvert:
        return ReportRow(task, seconds, quality=size)
    options = ("--to=slides", "--execute", f"--output-dir={output_directory}")
    peer_seconds, _ = measure_min_run_time(
        lambda: _run_python_module("nbconvert", lesson, *options), 1
    )
    quality = f"{size}; nbconvert's has no frames for its sliders, and needs a network"
    return ReportRow(task, seconds, "nbconvert --execute", peer_seconds, quality)


def run_benchmarks(quick: bool) -> Iterator[ReportRow]:
    from tools import lab

    from ._latency import measure_slider_latency

    lessons = [path for path in notebook_io.list_lessons() if path.name[:2] == "05" or not quick]
    with tempfile.TemporaryDirectory() as directory_name:
        output_directory = Path(directory_name)
        for lesson in lessons:
            yield _benchmark_deck_export(
                lesson, output_directory, with_nbconvert=lesson.name[:2] == "05"
            )

        load_times, slider_latencies = [], []
        with lab.launch_chromium() as browser:
            for lesson in lessons:
                page = browser.new_page(viewport={"width": 1280, "height": 720})
                page.goto((output_directory / f"{lesson.stem}.html").as_uri())
                page.wait_for_selector("body.ready", state="attached")
                load_times.append(page.evaluate("performance.now()") / 1000)
                for slide in page.evaluate(SLIDER_SLIDES_SCRIPT):
                    page.evaluate("i => Reveal.slide(i - 1)", slide)
                    page.wait_for_timeout(1500)  # frames are decoded while the previous slide shows
                    page.evaluate("i => Reveal.slide(i)", slide)
                    page.wait_for_timeout(500)  # a presenter's delay before the first key press
                    slider_latencies.append(measure_slider_latency(page.locator("section.present")))
                page.close()
    yield ReportRow("Open the slowest deck in Chromium", max(load_times))
    slowest_ms = max(slider_latencies) * 1000
    quality = f"key to picture; {slowest_ms:.0f} ms for the slowest of {len(slider_latencies)}"
    yield ReportRow(
        "Move a deck's slider (median)", statistics.median(slider_latencies), quality=quality
    )
