"""Alternating least squares: with one side held fixed, the other is a ridge regression."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array, sparray

from .factors import Factors
from .matrix import build_mask, subtract_column_offsets
from .ridge import prepend_ones, solve_ridge, sum_outer_products


def half_step(
    R: sparray, Q: np.ndarray, c: np.ndarray, reg: float, bias_reg: float
) -> tuple[np.ndarray, np.ndarray]:
    """Solve for every user's factors P and bias b, given the items' Q and c.

    R is users x items. It stores only the known ratings, minus their mean.
    """
    X = prepend_ones(Q)  # row j is xⱼ = (1, qⱼ), so xⱼ · (b, p) = b + qⱼ · p
    Y = subtract_column_offsets(R, c)  # each rating, minus its item's bias
    penalties = [bias_reg] + [reg] * Q.shape[1]  # a λ for b, and one for each factor

    # Index i of these arrays is user i. The sums run over the items that i rated.
    XtX = sum_outer_products(build_mask(R), X)  # Σ xⱼ xⱼᵀ
    Xty = Y @ X  # Σ yⱼ xⱼ
    solutions = solve_ridge(XtX, Xty, penalties)  # (XᵀX + λI)⁻¹ Xᵀy

    b, P = solutions[:, 0], solutions[:, 1:]
    return P, b


def run_als_epoch(R: csr_array, factors: Factors, reg: float, bias_reg: float) -> Factors:
    """Solve for all the users, and then for all the items."""
    P, b = half_step(R, factors.Q, factors.c, reg, bias_reg)
    Q, c = half_step(R.T, P, b, reg, bias_reg)
    return Factors(np.ascontiguousarray(P), np.ascontiguousarray(Q), b, c)


def iterate_als(R: csr_array, factors: Factors, reg: float, bias_reg: float) -> Iterator[Factors]:
    """Yield the factors after each epoch, indefinitely, starting from `factors`."""
    while True:
        factors = run_als_epoch(R, factors, reg, bias_reg)
        yield factors
