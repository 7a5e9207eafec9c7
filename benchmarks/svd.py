"""`mf.svd(A, k)` against SciPy's exact solvers, and `randomised_svd` against scikit-learn's."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import sparse

import mfcourse as mf
from mfcourse.iterative import randomised_svd
from mfcourse.support.arguments import Matrix

from .harness import ReportRow, measure_min_run_time

PHOTO_NAMES = "astronaut brick camera chelsea coffee coins grass gravel hubble_deep_field rocket"


def generate_photo_collage(rows: int, columns: int) -> np.ndarray:
    """Return a collage of real photos, rotated but not upscaled, so that it keeps fine detail."""
    from PIL import Image
    from skimage import data

    rng = np.random.default_rng(0)
    photos = [Image.fromarray(getattr(data, name)()).convert("LA") for name in PHOTO_NAMES.split()]
    canvas = Image.new("L", (columns, rows), 128)
    for _ in range(rows * columns // 50_000):
        source = photos[rng.integers(len(photos))]
        rotated = source.rotate(rng.uniform(0, 360), Image.Resampling.BICUBIC, expand=True)
        left, top = rng.integers(-400, (columns, rows))
        canvas.paste(rotated, (int(left), int(top)), rotated)
    return np.asarray(canvas) / 255


def benchmark_solvers(task: str, A: Matrix, k: int) -> Iterator[ReportRow]:
    from scipy.sparse.linalg import svds
    from sklearn.utils.extmath import randomized_svd

    task, repeats = f"rank {k} of {task}", 5 if A.size < 5e6 else 1
    seconds, exact = measure_min_run_time(partial(mf.svd, A, k), repeats)

    def format_relative_error(s: np.ndarray) -> str:
        return f"{np.max(np.abs(np.sort(s)[::-1] / exact.s - 1)):.0e}"

    for solver in ("arpack", "propack"):
        try:
            peer_seconds, f = measure_min_run_time(
                partial(svds, A, k, solver=solver, random_state=0), repeats
            )
        except np.linalg.LinAlgError:
            yield ReportRow(task, seconds, quality=f"svds with {solver} does not converge")
        else:
            yield ReportRow(
                task,
                seconds,
                f"svds, {solver}",
                peer_seconds,
                f"σ differ by {format_relative_error(f[1])}",
            )
    seconds, approximate = measure_min_run_time(partial(randomised_svd, A, k), repeats)
    peer_seconds, f = measure_min_run_time(
        partial(randomized_svd, A, k, n_iter=4, random_state=0), repeats
    )
    quality = (
        f"σ off by {format_relative_error(approximate.s)}, against {format_relative_error(f[1])}"
    )
    yield ReportRow(
        f"{task}, randomised", seconds, "randomized_svd, 4 steps", peer_seconds, quality
    )


def run_benchmarks(quick: bool) -> Iterator[ReportRow]:
    rows, columns, k = (900, 1600, 20) if quick else (3000, 4000, 100)
    yield from benchmark_solvers(
        f"a {columns} x {rows} photo", generate_photo_collage(rows, columns), k
    )
    for k in (5, 20, 100):
        yield from benchmark_solvers("a 1000 x 750 photo", generate_photo_collage(750, 1000), k)
    ratings = mf.load_ratings()
    indices = ratings["user"].factorize()[0], ratings["item"].factorize()[0]
    yield from benchmark_solvers(
        "the sparse ratings", sparse.csr_array((ratings["rating"], indices)), 20
    )
    if not quick:
        rng = np.random.default_rng(0)
        i, j = (rng.random((2, 10**6)) ** [[2], [3]] * [[3700], [6000]]).astype(int)
        A = sparse.csr_array((rng.integers(1, 6, 10**6).astype(float), (i, j)))
        yield from benchmark_solvers("a million sparse entries", A, 20)
        yield from benchmark_solvers("1300 x 4000 noise", rng.standard_normal((1300, 4000)), 3)
