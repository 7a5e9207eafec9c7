"""The web edition: the time to build it, open a page, move a slider and check an answer."""

import statistics
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import mfcourse as mf
from mfcourse_cli import notebook_io

from .harness import ReportRow, measure_min_run_time

EXERCISE_SELECTOR = ".exercise:not([data-key=practice]):has(.check:visible)"
QUICK_LESSONS = ("04", "05")  # planes, and photos


def run_benchmarks(quick: bool) -> Iterator[ReportRow]:
    from mfcourse_cli.site import builder
    from tools import lab
    from tools.pages import LOADED_BYTES_SCRIPT, open_page, serve_site, submit_answer

    from ._latency import measure_drag_latency, measure_slider_latency

    lessons = notebook_io.list_lessons()
    lessons = [path for path in lessons if path.name[:2] in QUICK_LESSONS or not quick]
    load_times, page_megabytes, python_start_times, check_times = [], [], [], {}
    step_latencies: defaultdict[str, list[float]] = defaultdict(list)  # by the row's task
    with tempfile.TemporaryDirectory() as directory_name:
        site_directory = Path(directory_name)
        seconds, report = measure_min_run_time(
            lambda: builder.export_site(lessons, site_directory), 1
        )
        size = sum(file.stat().st_size for file in site_directory.rglob("*")) / 1e6
        checked = f"{report.checked_count} of {report.exercise_count}"
        quality = f"{size:.0f} MB; {checked} exercises run in the page"
        yield ReportRow(
            f"Build the site of {len(lessons)} of the lessons", seconds, quality=quality
        )

        with serve_site(site_directory) as url, lab.launch_chromium() as browser:
            for lesson in lessons:
                with browser.new_page() as page:
                    open_page(page, f"{url}{lesson.stem}.html")
                    load_times.append(page.evaluate("performance.now()") / 1000)
                    page_megabytes.append(page.evaluate(LOADED_BYTES_SCRIPT) / 1e6)
                    for figure in page.locator(".explorer:has([type=range]):has(.mf-stage)").all():
                        figure.get_by_role("slider").first.focus()
                        figure.evaluate("figure => figure.player.source.loadExplorer?.()")
                        page.wait_for_timeout(500)  # a reader's delay before the first key press
                        is_live = figure.evaluate("figure => figure.player.source.isLoaded")
                        name = f"lesson {lesson.name[:2]}'s live" if is_live else "a recorded"
                        step_latencies[f"Step {name} slider"].append(measure_slider_latency(figure))
                        if is_live:
                            seconds = measure_drag_latency(figure)
                            step_latencies[f"Drag {name} slider, uncached"].append(seconds)
                    exercises = page.locator(EXERCISE_SELECTOR).all()
                    keys = [str(exercise.get_attribute("data-key")) for exercise in exercises]
                    python_start_times += [
                        measure_min_run_time(partial(submit_answer, page, key, ""), 1)[0]
                        for key in keys[:1]
                    ]
                    for key in keys:
                        check_times[key], _ = measure_min_run_time(
                            partial(submit_answer, page, key, mf.exercise(key).code), 1
                        )
    yield ReportRow(
        "Open the slowest page",
        max(load_times),
        quality=f"the largest is {max(page_megabytes):.1f} MB",
    )
    for task, latencies in step_latencies.items():
        quality = f"{max(latencies) * 1000:.0f} ms for the slowest of {len(latencies)}"
        yield ReportRow(f"{task} (median)", statistics.median(latencies), quality=quality)
    yield ReportRow(
        "Start a page's Python (median)",
        statistics.median(python_start_times),
        quality="on localhost",
    )
    slowest = max(check_times, key=check_times.__getitem__)
    quality = f"{check_times[slowest]:.1f} s for the slowest, {slowest}"
    yield ReportRow(
        "Check a right answer (median)", statistics.median(check_times.values()), quality=quality
    )
