"""Bayesian factorisation by Gibbs sampling: ALS that draws each row instead of solving for it.

The model follows Salakhutdinov and Mnih (2008), and samples its hyperparameters too:

- The prior mean of a user's bias and factors depends on which items they rated, and that of an
  item on which users rated it. The variance around that mean determines each column's λ.
- Each user and each item has a noise variance. A noisier rating has a smaller weight.

A precision is 1 / variance.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.sparse import csr_array, sparray

from .factors import Factors
from .matrix import (
    count_entries_by_row_and_column,
    get_entry_indices,
    replace_values,
    subtract_column_offsets,
)
from .pattern import compute_sparsity_pattern_features
from .ridge import prepend_ones, solve_ridge, sum_outer_products

# The prior of a user's or an item's noise variance has the weight of this many ratings.
USER_PRIOR_COUNT, ITEM_PRIOR_COUNT = 10, 40


class Prior(NamedTuple):
    """The normal prior of each row's bias and k factors."""

    mean: np.ndarray  # rows x (1 + k)
    precision: np.ndarray  # of each column, around `mean`
    slope_precision: np.ndarray  # of the regression coefficients from the features to `mean`


class GibbsSample(NamedTuple):
    """One epoch's draw. A rating's noise precision is user_precision[i] x item_precision[j]."""

    factors: Factors
    fitted: np.ndarray  # the predictions of `factors` in the known entries
    user_precision: np.ndarray
    item_precision: np.ndarray


def draw(
    R: sparray, W: sparray, Q: np.ndarray, c: np.ndarray, prior: Prior, rng: Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Sample every user's factors P and bias b, given the items' Q and c.

    R is users x items, and stores only the known ratings. W stores each rating's
    precision, w = 1 / σ². The prior's precision is 1 / τ².
    """
    X = prepend_ones(Q)  # row j is xⱼ = (1, qⱼ), so xⱼ · (b, p) = b + qⱼ · p
    Y = subtract_column_offsets(R, c)  # each rating, minus its item's bias
    WY = replace_values(R, W.data * Y.data)  # each of those times its precision

    # Index i of these arrays is user i. The sums run over the items that i rated.
    XtX = sum_outer_products(W, X)  # Σ wⱼ xⱼ xⱼᵀ
    Xty = WY @ X + prior.precision * prior.mean  # Σ wⱼ yⱼ xⱼ + m / τ²
    noise = rng.standard_normal(Xty.shape, dtype=np.float32)
    # With A = XᵀX + I / τ², this is the posterior mean A⁻¹ Xᵀy, plus the noise
    # transformed to have the posterior covariance A⁻¹.
    samples = solve_ridge(XtX, Xty, prior.precision, noise)

    b, P = samples[:, 0], samples[:, 1:]
    return P, b


def sample_precision(
    sum_of_squares: np.ndarray,
    n: np.ndarray | int,
    prior_variance: float,
    prior_count: float,
    rng: Generator,
) -> np.ndarray:
    """Sample precisions from their gamma posteriors, given the `sum_of_squares` of `n` values.

    The prior has the weight of `prior_count` values with the variance `prior_variance`.
    """
    count, total = n + prior_count, sum_of_squares + prior_count * prior_variance
    return rng.standard_gamma(count / 2, len(sum_of_squares)) / (total / 2)


def sample_prior_hyperparameters(
    P: np.ndarray, b: np.ndarray, F: np.ndarray, previous: Prior, rng: Generator
) -> Prior:
    """Sample a prior, by Bayesian regression of the rows' `b` and `P` on their features `F`."""
    x = np.vstack([b, P.T], dtype=float).T
    Ftx = F.T @ x
    precision = previous.precision + previous.slope_precision  # FᵀF = I: independent slopes
    slopes = Ftx * previous.precision / precision
    slopes += rng.standard_normal(Ftx.shape) / np.sqrt(precision)
    residual_squares = np.einsum("mk,mk->k", x, x) + (slopes * (slopes - 2 * Ftx)).sum(axis=0)
    return Prior(
        mean=(F @ slopes).astype(P.dtype),
        precision=sample_precision(residual_squares, len(x), 0.4, 2, rng).astype(P.dtype),
        slope_precision=sample_precision(
            (slopes**2).sum(axis=0), len(slopes), len(x) / 1000, 2, rng
        ),
    )


def iterate_gibbs(R: csr_array, start: Factors, rng: Generator) -> Iterator[GibbsSample]:
    """Yield a sample after each draw of the users, items, priors and noise, indefinitely."""
    P, Q, b, c = start
    i, j = (indices.astype(np.intp) for indices in get_entry_indices(R))
    (n_i, n_j), (F, G) = (
        count_entries_by_row_and_column(R),
        compute_sparsity_pattern_features(R, rng),
    )
    ones = np.ones(Q.shape[1] + 1, R.dtype)
    user_prior, item_prior = (
        Prior(np.zeros((n, len(ones)), R.dtype), 8 * ones, 100 / n * ones) for n in R.shape
    )
    variance = np.square(R.data - start.at(i, j)).mean() + 0.01
    w_i, w_j = np.ones_like(b) / variance, np.ones_like(c)  # the user and item noise precisions
    while True:
        W = replace_values(R, np.repeat(w_i, n_i) * w_j.take(j))
        P, b = draw(R, W, Q, c, user_prior, rng)
        Q, c = draw(R.T, W.T, P, b, item_prior, rng)
        user_prior = sample_prior_hyperparameters(P, b, F, user_prior, rng)
        item_prior = sample_prior_hyperparameters(Q, c, G, item_prior, rng)

        factors = centre_factors(Factors(P, Q, b, c))
        fitted = factors.at(i, j)
        squares = replace_values(R, np.square(R.data - fitted))
        user_squares = squares @ w_j
        variance = user_squares.sum(dtype=float) / R.nnz + 1e-5  # positive even for an exact fit
        w_i = sample_precision(user_squares, n_i, variance, USER_PRIOR_COUNT, rng).astype(R.dtype)
        w_j = sample_precision(squares.T @ w_i, n_j, 1, ITEM_PRIOR_COUNT, rng).astype(R.dtype)
        yield GibbsSample(factors, fitted, w_i, w_j)


def centre_factors(factors: Factors) -> Factors:
    """Return factors with the same predictions, in which P, Q and b have zero mean.

    Zero rows then represent an average user or item, which is the prediction for an unknown id.
    """
    P, Q, b, c = factors
    p, q = P.mean(axis=0), Q.mean(axis=0)
    b, c = b + np.einsum("mk,k->m", P - p, q), c + np.einsum("nk,k->n", Q, p)
    return Factors(
        np.ascontiguousarray(P - p), np.ascontiguousarray(Q - q), b - b.mean(), c + b.mean()
    )


def average_posterior_samples(draws: list[Factors]) -> Factors:
    """Average `draws`, after aligning each with the last by an orthogonal Procrustes rotation."""
    target, means = draws[-1].Q.astype(float), [np.zeros(x.shape) for x in draws[-1]]
    for P, Q, b, c in draws:
        U, _, Vt = np.linalg.svd(Q.T @ target)
        rotation = U @ Vt
        for mean, x in zip(means, (P @ rotation, Q @ rotation, b, c)):
            mean += x / len(draws)
    return Factors(*means)
