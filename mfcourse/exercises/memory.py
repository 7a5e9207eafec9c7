"""Detect an answer that builds a dense matrix which its exercise forbids."""

import tracemalloc
from typing import Any

from .answers import call_answer

# A dense square matrix of this size exceeds an answer's other allocations, and takes only 18 MB.
DENSE_TEST_SIZE = 1500


def allocates_dense_matrix(function: Any, *arguments: Any) -> bool:
    """Return whether `function(*arguments)` allocates `DENSE_TEST_SIZE`² bytes or more at its peak.

    That is the size of a dense square matrix with the smallest dtype, bool.
    """
    was_tracing = tracemalloc.is_tracing()
    tracemalloc.start()
    tracemalloc.reset_peak()
    initial_bytes, _ = tracemalloc.get_traced_memory()
    try:
        call_answer(function, *arguments)
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        if not was_tracing:
            tracemalloc.stop()
    return peak_bytes - initial_bytes >= DENSE_TEST_SIZE**2
