"""ALS at the size of the Netflix Prize, against itself at 1 million ratings. Needs 8 GB."""

import tracemalloc
from collections.abc import Iterator

import mfcourse as mf

from .harness import ReportRow, measure_min_run_time
from .ratings import generate_long_tailed_ratings


def run_benchmarks(quick: bool) -> Iterator[ReportRow]:
    small_ratings = generate_long_tailed_ratings(6040, 3706, 1_000_000)
    seconds_per_rating = measure_min_run_time(lambda: mf.fit(small_ratings))[0] / len(small_ratings)

    user_count, rating_count = (48_019, 10_000_000) if quick else (480_189, 101_000_000)
    large_ratings = generate_long_tailed_ratings(user_count, 17_770, rating_count)
    tracemalloc.start()  # it traces NumPy's allocations on every platform
    seconds, model = measure_min_run_time(lambda: mf.fit(large_ratings), repeats=1)
    peak_bytes = tracemalloc.get_traced_memory()[1] + large_ratings.memory_usage().sum()
    tracemalloc.stop()
    yield ReportRow(
        f"Default fit, {len(large_ratings) / 1e6:.1f} million ratings, {user_count:,} x 17,770",
        seconds,
        "itself at 1 million, scaled up",
        seconds_per_rating * len(large_ratings),
        f"k = {model.k}; peak memory {peak_bytes / 1e9:.1f} GB with the data frame",
    )
