"""BLAS thread limits, for computations that consist of many small matrix products."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from threadpoolctl import ThreadpoolController

# A BLAS has one thread count for the whole process, so overlapping contexts share this state.
_lock = threading.Lock()
_active_context_count = 0
_original_thread_counts: dict[str, int] = {}  # by library path, while a context is active


@lru_cache(maxsize=1)
def _find_blas_libraries(module_count: int) -> list[Any]:
    return ThreadpoolController().select(user_api="blas").lib_controllers


def _get_blas_libraries() -> list[Any]:
    """Return the loaded BLAS libraries. The search is cached until another module is imported."""
    return _find_blas_libraries(len(sys.modules))


def get_thread_limit() -> int:
    """Return BLAS's configured thread count, which a shared server sets with OMP_NUM_THREADS."""
    with _lock:
        counts = [
            _original_thread_counts.get(blas.filepath, blas.num_threads)
            for blas in _get_blas_libraries()
        ]
    return min(counts, default=os.cpu_count() or 1)


@contextmanager
def limit_blas_to_one_thread() -> Iterator[None]:
    """Limit BLAS to one thread within this context, which may nest or overlap with others.

    More threads do not speed up small products, and slow them down on a loaded machine.
    """
    global _active_context_count
    with _lock:
        for blas in _get_blas_libraries():
            _original_thread_counts.setdefault(blas.filepath, blas.num_threads)
            blas.set_num_threads(1)
        _active_context_count += 1
    try:
        yield
    finally:
        with _lock:
            _active_context_count -= 1
            if not _active_context_count:
                for blas in _get_blas_libraries():
                    blas.set_num_threads(
                        _original_thread_counts.pop(blas.filepath, blas.num_threads)
                    )
