"""Progress reporting for long computations: a tqdm bar, or a callback that replaces it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from operator import length_hint

type ProgressCallback = Callable[[float], object]

_progress_callback: ContextVar[ProgressCallback | None] = ContextVar("progress", default=None)


@contextmanager
def redirect_progress_to(callback: ProgressCallback) -> Iterator[None]:
    """Within this context, pass each loop's completed fraction to `callback`, and show no bar."""
    with _progress_callback.set(callback):
        yield


def track_progress[T](
    steps: Iterable[T], label: str, show: bool, total: int | None = None
) -> Iterable[T]:
    """Return `steps`, reporting progress as they are consumed if `show` is true.

    `total` defaults to the length of `steps`. Callers derive `show` from the size of the input,
    never from elapsed time, so that a notebook's output is the same on every machine.
    """
    if not show:
        return steps
    if callback := _progress_callback.get():
        return _iterate_reporting_progress(steps, callback, total or length_hint(steps))
    from tqdm import tqdm

    return tqdm(steps, desc=label, total=total, leave=False)


def _iterate_reporting_progress[T](
    steps: Iterable[T], callback: ProgressCallback, total: int
) -> Iterator[T]:
    for index, step in enumerate(steps):
        if total:
            callback(index / total)
        yield step
