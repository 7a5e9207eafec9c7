"""Rating models against Surprise, Cornac and myFM: from a data frame to a fitted model."""

import contextlib
import io
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd

import mfcourse as mf
from mfcourse.ratings import rmse, split
from mfcourse.ratings.factors import Factors

from .harness import ReportRow, measure_min_run_time

Predictor = Callable[[pd.DataFrame], np.ndarray]


def generate_long_tailed_ratings(m: int, n: int, rating_count: int, seed: int = 0) -> pd.DataFrame:
    """Return about `rating_count` ratings of 1 to 5 stars by m users of n items.

    Activity and popularity are log-normal, popular items have higher biases, and there are 30
    factors of decreasing scale. The noise gives a good model an RMSE near 0.86.
    """
    rng = np.random.default_rng(seed)
    factor_scales = 0.5 * np.arange(1, 31) ** -0.35
    item_scores = rng.standard_normal(n).clip(max=2.3)
    true_factors = Factors(
        P=(rng.standard_normal((m, 30)) * factor_scales).astype(np.float32),
        Q=(rng.standard_normal((n, 30)) * factor_scales).astype(np.float32),
        b=rng.normal(0, 0.42, m),
        c=0.2 * item_scores + rng.normal(0, 0.42, n),
    )
    activity, popularity = rng.lognormal(0, 1.1, m), np.exp(1.7 * item_scores)
    counts = np.ceil(activity / activity.sum() * rating_count).clip(max=0.9 * n).astype(int)
    # Each user takes the first distinct items from a stream sampled by popularity.
    stream = rng.choice(n, 4_000_000, p=popularity / popularity.sum()).astype(np.int32)
    starts = rng.integers(len(stream) // 2, size=m)
    selected = [
        pd.unique(stream[start : start + 4 * c + c * c // 50])[:c]
        for start, c in zip(starts, counts)
    ]
    u = np.repeat(np.arange(m, dtype=np.int32), [len(items) for items in selected])
    i = np.concatenate(selected)
    stars = np.rint(3.4 + true_factors.at(u, i) + rng.normal(0, 0.8, len(u))).clip(1, 5)
    return pd.DataFrame({"user": u, "item": i, "rating": stars}, copy=False)


def generate_low_rank_ratings(
    m: int, n: int, k: int, rating_count: int, noise: float
) -> pd.DataFrame:
    """Return `rating_count` entries of a random m x n matrix of rank k, with Gaussian `noise`."""
    rng = np.random.default_rng(0)
    matrix = rng.standard_normal((m, k)) @ rng.standard_normal((k, n))
    u, i = np.divmod(rng.choice(m * n, rating_count, replace=False), n)
    return pd.DataFrame({"user": u, "item": i, "rating": rng.normal(matrix[u, i], noise)})


def fit_mfcourse(train: pd.DataFrame, method: str = "als") -> Predictor:
    model = mf.fit(train, method)
    return lambda test: model.predict(test["user"], test["item"])


def fit_surprise_svd(train: pd.DataFrame) -> Predictor:
    from surprise import SVD, Dataset, Reader

    reader = Reader(rating_scale=(train["rating"].min(), train["rating"].max()))
    model = SVD(random_state=0).fit(Dataset.load_from_df(train, reader).build_full_trainset())
    return lambda test: np.array([model.predict(*ids).est for ids in zip(test.user, test.item)])


def build_cornac_dataset(train: pd.DataFrame) -> object:
    from cornac.data import Dataset

    return Dataset.from_uir(list(zip(train["user"], train["item"], train["rating"])))


def train_cornac_model(data: object) -> Predictor:
    from cornac.models import MF

    # With no seed Cornac trains on every core; with one it would use a single thread.
    model = MF(k=10, max_iter=25, learning_rate=0.01, lambda_reg=0.02).fit(data)

    def predict(test: pd.DataFrame) -> np.ndarray:
        u = test["user"].map(model.uid_map).fillna(-1).to_numpy(int)
        i = test["item"].map(model.iid_map).fillna(-1).to_numpy(int)
        factors = Factors(model.u_factors, model.i_factors, model.u_biases, model.i_biases)
        return (model.global_mean + factors.append_zero_rows().at(u, i)).clip(
            model.min_rating, model.max_rating
        )

    return predict


def fit_cornac_mf(train: pd.DataFrame) -> Predictor:
    return train_cornac_model(build_cornac_dataset(train))


def fit_myfm_gibbs(train: pd.DataFrame) -> Predictor:
    from myfm import MyFMRegressor
    from sklearn.preprocessing import OneHotEncoder

    ids = ["user", "item"]
    encoder = OneHotEncoder(handle_unknown="ignore").fit(train[ids])
    model = MyFMRegressor(rank=10, random_seed=0)
    with contextlib.redirect_stderr(io.StringIO()):  # its progress bar
        model.fit(
            encoder.transform(train[ids]),
            train["rating"].to_numpy(),
            n_iter=200,
            n_kept_samples=195,
            group_shapes=[len(group) for group in encoder.categories_],
        )
    scale = train["rating"].min(), train["rating"].max()
    return lambda test: model.predict(encoder.transform(test[ids])).clip(*scale)


def measure_fit_time_and_rmse(
    fit: Callable[[], Predictor], test: pd.DataFrame, repeats: int
) -> tuple[float, float]:
    """Return the best time of `fit` in seconds, and its RMSE on `test`."""
    seconds, predict = measure_min_run_time(fit, repeats)
    return seconds, rmse(predict(test), test["rating"])


def build_peer_comparison_row(
    task: str, result: Sequence[float], peer: str, peer_result: Sequence[float]
) -> ReportRow:
    return ReportRow(
        task, result[0], peer, peer_result[0], f"RMSE {result[1]:.4f} against {peer_result[1]:.4f}"
    )


def benchmark_default_fit(name: str, ratings: pd.DataFrame) -> Iterator[ReportRow]:
    train, _, test = split(ratings, probe=0, test=0.2)
    result = measure_fit_time_and_rmse(partial(fit_mfcourse, train), test, 5)
    for peer, fit in {
        "Surprise SVD": partial(fit_surprise_svd, train),
        "Cornac MF": partial(fit_cornac_mf, train),
        "Cornac's training loop alone": partial(train_cornac_model, build_cornac_dataset(train)),
    }.items():
        yield build_peer_comparison_row(
            f"Default fit, {name}", result, peer, measure_fit_time_and_rmse(fit, test, 2)
        )


def iterate_folds(ratings: pd.DataFrame) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """Yield the train and test ratings of each of five folds."""
    fold = np.random.default_rng(0).permutation(len(ratings)) % 5
    return ((ratings[fold != f], ratings[fold == f]) for f in range(5))


def run_benchmarks(quick: bool) -> Iterator[ReportRow]:
    shipped = mf.load_ratings()
    yield from benchmark_default_fit("100 thousand shipped ratings", shipped)
    if not quick:
        yield from benchmark_default_fit(
            "1 million synthetic ratings", generate_long_tailed_ratings(6040, 3706, 1_000_000)
        )

    train, _, test = split(
        generate_low_rank_ratings(500, 400, 25, 100_000, noise=0.1), probe=0, test=0.2
    )
    seconds, error = measure_fit_time_and_rmse(partial(fit_mfcourse, train), test, 1)
    yield ReportRow("Default fit, rank 25 with noise of 0.1", seconds, quality=f"RMSE {error:.3f}")

    selected = list(iterate_folds(shipped))[: 1 if quick else 5]
    result, peer_result = (
        tuple(
            np.mean(
                [
                    measure_fit_time_and_rmse(partial(fit, train), test, 1)
                    for train, test in selected
                ],
                axis=0,
            )
        )
        for fit in (partial(fit_mfcourse, method="bayes"), fit_myfm_gibbs)
    )
    yield build_peer_comparison_row(
        f"Bayesian fit, mean of {len(selected)} of 5 folds", result, "myFM", peer_result
    )
