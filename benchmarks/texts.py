"""NMF and LSA of the speeches' TF-IDF matrix, against scikit-learn's on the same matrix."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import mfcourse as mf

from .harness import ReportRow, measure_min_run_time


def compute_squared_error(A: Any, W: np.ndarray, H: np.ndarray) -> float:
    return float(np.sum((A.toarray() - W @ H) ** 2))


def benchmark_nmf(A: Any, k: int, repeats: int) -> Iterator[ReportRow]:
    """`mf.text.nmf` calls the peer's solver, so this shows what its checks and defaults cost."""
    from sklearn.decomposition import NMF

    seconds, factors = measure_min_run_time(partial(mf.text.nmf, A, k), repeats)
    peer = NMF(k, random_state=0)
    peer_seconds, W = measure_min_run_time(partial(peer.fit_transform, A), repeats)
    error = compute_squared_error(A, *factors)
    peer_error = compute_squared_error(A, W, peer.components_)
    quality = f"squared error {error:.2f} against {peer_error:.2f}"
    yield ReportRow(f"NMF, {k} topics", seconds, "NMF", peer_seconds, quality)


def benchmark_lsa(corpus: Any, k: int, repeats: int) -> Iterator[ReportRow]:
    from sklearn.decomposition import TruncatedSVD

    squared_norm = np.sum(corpus.A.data**2)
    seconds, model = measure_min_run_time(partial(mf.text.LSA, corpus, k), repeats)
    for algorithm in ("arpack", "randomized"):
        peer = TruncatedSVD(k, algorithm=algorithm, random_state=0)
        peer_seconds, P = measure_min_run_time(partial(peer.fit_transform, corpus.A), repeats)
        quality = "squared error {:.2f} against {:.2f}".format(
            *(squared_norm - np.sum(X**2) for X in (model.P, P))
        )
        yield ReportRow(
            f"LSA, {k} dimensions", seconds, f"TruncatedSVD {algorithm}", peer_seconds, quality
        )


def run_benchmarks(quick: bool) -> Iterator[ReportRow]:
    corpus = mf.text.Corpus(mf.load_texts()["text"][:: 4 if quick else 1])
    repeats = 1 if quick else 3
    for k in (8,) if quick else (8, 20):
        yield from benchmark_nmf(corpus.A, k, repeats)
    for k in (20,) if quick else (20, 100):
        yield from benchmark_lsa(corpus, k, repeats)
