"""Stochastic gradient descent: step against the gradient of a mini-batch's terms of L."""

import itertools
from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from .factors import Factors
from .matrix import count_entries_by_row_and_column, get_entry_indices


def apply_sgd_step(
    factors: Factors,
    i: np.ndarray,
    j: np.ndarray,
    r: np.ndarray,
    counts: tuple[np.ndarray, np.ndarray],
    rate: float,
    reg: float,
    bias_reg: float,
) -> None:
    """Update `factors` in place for a mini-batch of ratings `r` by users `i` of items `j`.

    `counts` holds the total number of ratings of each user, and of each item.
    """
    P, Q, b, c = factors
    p, q = P[i], Q[j]
    e = r - (b[i] + c[j] + (p * q).sum(axis=1))
    # L contains each penalty once, so each of a user's n_i ratings gets 1/n_i of it.
    n_i, n_j = counts[0][i], counts[1][j]
    scatter_add_rows(P, i, rate * (e[:, None] * q - reg / n_i[:, None] * p))
    scatter_add_rows(Q, j, rate * (e[:, None] * p - reg / n_j[:, None] * q))
    if bias_reg < np.inf:  # infinite when the model has no biases
        np.add.at(b, i, rate * (e - bias_reg / n_i * b[i]))
        np.add.at(c, j, rate * (e - bias_reg / n_j * c[j]))


def scatter_add_rows(M: np.ndarray, rows: np.ndarray, increments: np.ndarray) -> None:
    """Do np.add.at(M, rows, increments) on flat indices, for which NumPy is much faster."""
    k = M.shape[1]
    np.add.at(M.reshape(-1), (rows[:, None] * k + np.arange(k)).ravel(), increments.ravel())


def iterate_sgd(
    R: csr_array,
    start: Factors,
    reg: float,
    bias_reg: float,
    rate: float | None,
    rng: np.random.Generator,
) -> Iterator[Factors]:
    """Yield the factors after each pass over the shuffled ratings, indefinitely."""
    factors = start.scale_predictions(1, R.dtype)  # a copy, since the steps update it in place
    i, j = get_entry_indices(R)
    n_i, n_j = (n.astype(R.dtype) for n in count_entries_by_row_and_column(R))
    # All gradients of a batch use the same factors. That approximates one step per rating, provided
    # that no user or item occurs more than a few times in the batch.
    batch_count = int(max(n_i.max() / 8, n_j.max() / 8, min(R.nnz, 16), R.nnz / 4096))
    if rate is None:
        # Small enough that neither a large penalty nor an outlier makes a step overshoot.
        penalty = max(reg, bias_reg if bias_reg < np.inf else 0) / min(n_i.min(), n_j.min())
        rate = 1 / max(20, float(penalty), 4 * float(np.abs(R.data).max()))
    for epoch in itertools.count():
        # SGD converges only if the learning rate decays.
        epoch_rate = rate / (1 + epoch / (10 + 100_000 / R.nnz))
        divergence_limit = 100 * (compute_max_abs_parameter(factors) + np.abs(R.data).max())
        with np.errstate(over="ignore", invalid="ignore"):
            for batch in np.array_split(rng.permutation(R.nnz), batch_count):
                entries = i.take(batch), j.take(batch), R.data.take(batch)
                apply_sgd_step(factors, *entries, (n_i, n_j), epoch_rate, reg, bias_reg)
            if not compute_max_abs_parameter(factors) <= divergence_limit:  # also true for NaN
                raise ValueError(
                    f"SGD diverged in epoch {epoch + 1}: the factors grow without bound. "
                    f"Try a rate below {rate:g}."
                )
        yield factors


def compute_max_abs_parameter(factors: Factors) -> float:
    """Return the largest absolute value among the factors and biases."""
    return float(np.max([np.abs(x).max(initial=0) for x in factors]))
