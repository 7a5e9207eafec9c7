"""Top-10 lists for new users, against the most rated items and the weighted ALS of `implicit`."""

import tracemalloc
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, csr_matrix
from threadpoolctl import threadpool_limits

import mfcourse as mf
from mfcourse.ratings import Model
from mfcourse.ratings.matrix import count_entries_by_row_and_column, replace_values
from mfcourse.ratings.ranking import NewcomerSplit, best_unrated, newcomers, quality
from mfcourse.ratings.recommending import densify_with_nan

from .harness import ReportRow, measure_min_run_time

PEER_SETTINGS = [(16, 10, 2), (32, 30, 3), (32, 100, 10), (64, 60, 5)]  # factors, λ and α


def generate_preference_ratings(m: int, n: int, rating_count: int) -> pd.DataFrame:
    """Return up to `rating_count` ratings by m users of n long-tailed items, from 30 factors."""
    rng = np.random.default_rng(0)
    Q = rng.standard_normal((n, 30), np.float32) * 0.7 * np.arange(1, 31, dtype="f4") ** -0.4
    log_popularity, activity = 1.5 * rng.standard_normal(n), rng.lognormal(0, 0.9, m)
    rating_counts = np.ceil(activity / activity.sum() * rating_count).clip(5, n // 3).astype(int)
    rows = []
    for user, count in enumerate(rating_counts):
        affinity = Q @ rng.standard_normal(30, np.float32)
        items = np.argpartition(affinity + log_popularity + rng.gumbel(size=n), -count)[-count:]
        stars = np.rint(
            2.7 + 0.35 * affinity[items] + 0.1 * log_popularity[items] + rng.normal(0, 0.8, count)
        )
        rows.append(np.stack([np.full(count, user), items, stars.clip(1, 5)]).astype(np.int32))
    return pd.DataFrame(dict(zip(["user", "item", "rating"], np.hstack(rows))))


def fit_mfcourse(train: pd.DataFrame) -> Model:
    model = mf.fit(train, k=0)
    model.recommend({})  # the first list chooses k and λ, and factorises
    return model


def score_items_with_implicit_als(
    model: Model, given: csr_array, setting: tuple[int, int, int]
) -> np.ndarray:
    from implicit.als import AlternatingLeastSquares

    def compute_confidence(R: csr_array) -> csr_matrix:
        C = csr_matrix(replace_values(R, 1.5 * model.interest(R.data).clip(0)), copy=True)
        C.eliminate_zeros()
        return csr_matrix((C.data, C.indices, C.indptr), shape=C.shape, dtype=np.float32)

    factors, reg, alpha = setting
    with threadpool_limits(1, "blas"):  # as its documentation asks; its own loops use every core
        peer = AlternatingLeastSquares(factors, reg, alpha, random_state=0)
        peer.fit(compute_confidence(model.R), show_progress=False)
        P = peer.recalculate_user(np.arange(given.shape[0]), compute_confidence(given))
    return P @ peer.item_factors.T


def evaluate_top_ten_lists(scores: np.ndarray, newcomer_split: NewcomerSplit) -> tuple[float, str]:
    hits, ndcg, coverage = quality(
        best_unrated(scores, newcomer_split.given, 10), newcomer_split.liked
    )
    return hits, f"{hits:.2f} hits, NDCG {ndcg:.3f}, {coverage} items"


def benchmark_recommendations(name: str, ratings: pd.DataFrame) -> Iterator[ReportRow]:
    is_held_out = (ratings["user"] % 5 == 0) & (ratings["user"] < 5000)
    train = ratings[~is_held_out]
    seconds, model = measure_min_run_time(partial(fit_mfcourse, train), 1)
    test = ratings[is_held_out & ratings["item"].isin(model.items)]
    i, j = pd.factorize(test["user"])[0], model.items.get_indexer(test["item"])
    R = csr_array((test["rating"].to_numpy(float), (i, j)), shape=(i.max() + 1, len(model.items)))
    newcomer_split = newcomers(R, good=np.median(model.R.data))
    given = newcomer_split.given

    query = model.ease.build_scoring_query(model.interest(densify_with_nan(given)))
    _, metrics = evaluate_top_ten_lists(model.ease.compute_scores(query), newcomer_split)
    runs = [
        measure_min_run_time(partial(score_items_with_implicit_als, model, given, setting), 1)
        for setting in PEER_SETTINGS
    ]
    (_, peer_metrics), best_setting_seconds = max(
        (evaluate_top_ten_lists(scores, newcomer_split), run_seconds)
        for run_seconds, scores in runs
    )
    tuning_seconds = sum(run_seconds for run_seconds, _ in runs)
    task = f"Lists with tuning (k = {len(model.ease.s)}), {name}"
    yield ReportRow(
        task, seconds, "implicit, 4 settings", tuning_seconds, f"{metrics} against {peer_metrics}"
    )
    yield ReportRow(task, seconds, "implicit, the best setting alone", best_setting_seconds)
    popularity_scores = np.tile(count_entries_by_row_and_column(model.R)[1], (R.shape[0], 1))
    yield ReportRow(
        f"The most rated, {name}",
        None,
        quality=evaluate_top_ten_lists(popularity_scores, newcomer_split)[1],
    )

    new_user_ratings = test[test["user"] == test["user"].iloc[0]][:10]
    tracemalloc.start()
    fit_mfcourse(train)
    peak_memory = f"the fit peaks at {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB"
    tracemalloc.stop()
    list_seconds, _ = measure_min_run_time(partial(model.recommend, new_user_ratings), 10)
    yield ReportRow(f"Each later list, {name}", list_seconds, quality=peak_memory)


def run_benchmarks(quick: bool) -> Iterator[ReportRow]:
    shipped = mf.load_ratings()
    yield from benchmark_recommendations("100 thousand shipped ratings", shipped)
    yield from benchmark_recommendations("the same without stars", shipped.assign(rating=1))
    yield from benchmark_recommendations(
        "1 million synthetic ratings", generate_preference_ratings(10_000, 5_000, 1_000_000)
    )
    if not quick:
        yield from benchmark_recommendations(
            "10 million synthetic ratings", generate_preference_ratings(70_000, 20_000, 10_000_000)
        )
