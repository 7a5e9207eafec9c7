"""The timer and the report row that every benchmark uses."""

import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class ReportRow:
    """The time of one task in mfcourse, and optionally in a peer library on the same input."""

    task: str
    seconds: float | None
    peer_name: str = ""
    peer_seconds: float | None = None
    quality: str = ""  # such as "RMSE 0.871 against 0.897"

    def __str__(self) -> str:
        peer_column = ratio = ""
        if self.seconds and self.peer_seconds:
            peer_column = f"{self.peer_name}: {_format_duration(self.peer_seconds)}"
            ratio = f"{self.peer_seconds / self.seconds:.1f}x"
        columns = [self.task, _format_duration(self.seconds), peer_column, ratio, self.quality]
        return f"| {' | '.join(columns)} |"


def _format_duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def measure_min_run_time[T](task: Callable[[], T], repeats: int = 3) -> tuple[float, T]:
    """Call `task` `repeats` times; return the shortest wall-clock time and the last result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = task()
        times.append(time.perf_counter() - start)
    return min(times), result
