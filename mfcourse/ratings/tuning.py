"""Hyperparameter selection. Every `R` here is standardised to a root mean square of 1."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..iterative import randomised_svd
from ..support.progress import track_progress
from .als import run_als_epoch
from .factors import Factors
from .matrix import (
    build_mask,
    count_entries_by_row_and_column,
    get_entry_indices,
    get_max_rank,
    needs_progress_bar,
    replace_values,
)

MAX_INITIAL_REG = 16.0  # suits film ratings, which are very noisy
# Thresholds on the relative decrease of the squared validation error:
MIN_FACTOR_IMPROVEMENT = 0.005  # from the last factor, to increase the rank
MIN_EPOCH_IMPROVEMENT = 0.05  # from one epoch, to keep λ unchanged
MIN_RELATIVE_IMPROVEMENT = 0.0075  # over the best epoch so far, to replace it


class Hyperparameters(NamedTuple):
    """The hyperparameters and, if any were tuned, the factors of the best tuning epoch."""

    k: int
    reg: float
    bias_reg: float
    factors: Factors | None = None


class ValidationFold(NamedTuple):
    """A training matrix, and the row indices, column indices and values of a validation set."""

    R: csr_array
    i: np.ndarray
    j: np.ndarray
    r: np.ndarray


def tune_hyperparameters(
    R: csr_array, k: int | None, reg: float | None, bias_reg: float | None, seed: int
) -> Hyperparameters:
    """Choose each of `k`, `reg` and `bias_reg` that is None, by ALS with a validation set.

    Start with a low rank and a large λ. After each epoch, compute the validation error:

    - if the last factor lowers it, multiply the rank by 1.5;
    - otherwise, if the epoch lowered it only a little, multiply λ by 2/3;
    - if reducing λ did not lower it, drop the factors that raise it, or stop if there are none.

    The result is that of the best epoch. `bias_reg` comes from `fit_biases`, but is at most a tuned
    λ, since otherwise the factors would fit the biases.
    """
    base_bias_reg = fit_biases(R)[1] if bias_reg is None else bias_reg
    if k == 0 or (k is not None and reg is not None):
        return Hyperparameters(k, reg or 0.0, base_bias_reg)

    rank = k or choose_initial_rank(R)
    max_rank = k or min(get_max_rank(R), R.nnz // sum(R.shape))  # no more unknowns than ratings
    folds = make_validation_folds(R, np.random.default_rng(seed))
    fits, sigmas = zip(
        *(increase_rank(fold.R, fit_biases(fold.R, base_bias_reg)[0], rank, seed) for fold in folds)
    )
    # A λ above the first singular value would shrink every factor to zero.
    penalty = float(np.clip(0.8 * max(sigmas), 0.1, MAX_INITIAL_REG)) if reg is None else reg
    best_error, was_penalty_reduced = np.inf, False
    for _ in track_progress(range(100), "Choosing k and λ", needs_progress_bar(R, rank, 5)):
        are_both_tuned = bias_reg is None and reg is None
        bias_penalty = min(base_bias_reg, penalty) if are_both_tuned else base_bias_reg
        fits = tuple(
            run_als_epoch(fold.R, fit, penalty, bias_penalty).rotate_to_principal_axes()
            for fold, fit in zip(folds, fits)
        )
        errors = np.sum([compute_errors_by_rank(*pair) for pair in zip(folds, fits)], axis=0)
        improvement = 1 - errors[-1] / min(best_error, errors[0])
        if errors[-1] < (1 - MIN_RELATIVE_IMPROVEMENT) * best_error:
            best_rank = k or choose_final_rank(errors, fits[0])
            best = Hyperparameters(best_rank, penalty, bias_penalty, fits[0])
            best_error, was_penalty_reduced = errors[-1], False

        if was_penalty_reduced and best.k >= rank:
            break
        if was_penalty_reduced:
            rank = max_rank = best.k
            fits = tuple(fit.truncate_to_rank(rank) for fit in fits)
        elif rank < max_rank and errors[-1] < (1 - MIN_FACTOR_IMPROVEMENT) * errors[-2]:
            rank = min(rank + (rank + 1) // 2, max_rank)
            fits = tuple(
                increase_rank(fold.R, fit, rank, seed)[0] for fold, fit in zip(folds, fits)
            )
        elif improvement < MIN_EPOCH_IMPROVEMENT:
            penalty, was_penalty_reduced = penalty * 2 / 3 if reg is None else reg, True
    return best


def choose_initial_rank(R: csr_array) -> int:
    """Return a rank that grows with the ratings per user and item: 8 for 10, and 12 for 100."""
    k = round(5 * (R.nnz / sum(R.shape)) ** 0.2)
    return max(1, min(k, 12, min(R.shape) // 3, get_max_rank(R)))


def make_validation_folds(R: csr_array, rng: np.random.Generator) -> list[ValidationFold]:
    """Hold out a tenth of the entries, up to 30,000. A small `R` gets up to four such folds."""
    size, folds = min(R.nnz // 10 + 1, 30_000), []
    for _ in range(np.clip(3000 // size, 1, 4)):
        held_out = np.sort(rng.choice(R.nnz, size, replace=False))
        indptr = (R.indptr - np.searchsorted(held_out, R.indptr)).astype(R.indptr.dtype)
        data, indices = np.delete(R.data, held_out), np.delete(R.indices, held_out)
        train = csr_array((data, indices, indptr), shape=R.shape)
        rows = np.searchsorted(R.indptr, held_out, side="right") - 1
        folds.append(ValidationFold(train, rows, R.indices[held_out], R.data[held_out]))
    return folds


def increase_rank(R: csr_array, factors: Factors, k: int, seed: int) -> tuple[Factors, float]:
    """Extend `factors` to rank `k` from the SVD of their residuals. Also return that SVD's σ₁."""
    P, Q, b, c = factors
    residuals = replace_values(R, R.data - factors.at(*get_entry_indices(R)))
    U, s, Vt = randomised_svd(residuals, k - Q.shape[1], extra=0, steps=2, seed=seed)
    new_columns = 0.2 * np.sqrt(len(Q)) * Vt.T  # with a root mean square of 0.2
    P, Q = np.hstack([P, 0 * U], dtype=R.dtype), np.hstack([Q, new_columns], dtype=R.dtype)
    return Factors(P, Q, b, c), float(s[0])


def compute_errors_by_rank(fold: ValidationFold, factors: Factors) -> np.ndarray:
    """Return the squared validation error of the first 0, 1, ..., k factors."""
    (_, i, j, r), (P, Q, b, c) = fold, factors
    terms = np.column_stack([b[i] + c[j], P.take(i, axis=0) * Q.take(j, axis=0)])
    # The added constant prevents rounding errors, below 1e-4 per rating, from deciding comparisons.
    return np.square(r[:, None] - terms.cumsum(axis=1)).sum(axis=0, dtype=float) + 1e-8 * len(r)


def choose_final_rank(errors: np.ndarray, factors: Factors) -> int:
    """Return how many of `factors` to keep, given the validation `errors` at each rank."""
    # Small factors converge last, so keep those that do not raise the error. Drop those with a norm
    # near zero: the validation set has not tested them, and they would grow to fit the noise.
    acceptable_ranks = np.flatnonzero(errors <= 1.001 * errors.min())
    squared_norms = np.square(factors.Q).sum(axis=0)
    active_rank = (squared_norms > 0.03 * squared_norms.max()).sum()
    rank = np.clip(active_rank, acceptable_ranks[0], acceptable_ranks[-1])
    return int(max(rank, min(len(squared_norms), 2)))


def fit_biases(R: csr_array, reg: float | None = None) -> tuple[Factors, float]:
    """Fit biases alone. Also return `reg`: by default, noise variance / bias variance."""
    (n_i, n_j), (m, n), mask = count_entries_by_row_and_column(R), R.shape, build_mask(R)
    row_sums, column_sums = R @ np.ones(n, R.dtype), R.T @ np.ones(m, R.dtype)
    sum_of_squares = np.square(R.data).sum(dtype=float)
    penalty, b = 4.0 if reg is None else reg, np.zeros_like(row_sums)
    for _ in range(3):
        c = ((column_sums - mask.T @ b) / (n_j + penalty + 1e-9)).astype(R.dtype)
        b = ((row_sums - mask @ c) / (n_i + penalty + 1e-9)).astype(R.dtype)
        if reg is None:
            # A bias with n ratings counts as n / (n + λ) parameters (MacKay's evidence rule).
            parameter_count = (n_i / (n_i + penalty)).sum() + (n_j / (n_j + penalty)).sum()
            error = sum_of_squares - (c * (2 * column_sums - n_j * c)).sum()
            error -= ((n_i + 2 * penalty) * b**2).sum()
            noise_variance = error / max(R.nnz - parameter_count, 1)
            bias_variance = ((b**2).sum() + (c**2).sum()) / parameter_count
            penalty = float(f"{np.clip(noise_variance / (bias_variance + 1e-9), 0.01, 25):.2g}")
    return Factors(np.zeros((m, 0), R.dtype), np.zeros((n, 0), R.dtype), b, c), penalty


def choose_gibbs_rank(R: csr_array, k: int) -> int:
    """Return a rank above ALS's `k`, since a mean of samples tolerates extra factors."""
    return min(max(k, choose_initial_rank(R)) * 4 // 3, get_max_rank(R))


def choose_epoch_count(R: csr_array, method: str) -> int:
    """Return the default number of epochs. A small `R` converges more slowly, and gets more."""
    minimum, maximum = {"als": (10, 200), "sgd": (40, 300), "bayes": (180, 400)}[method]
    return int(np.clip(500_000 // R.nnz, minimum, maximum))
