"""Batched ridge regression: the kernel of both ALS and Gibbs sampling.

Each of the m rows of the ratings has its own system with d unknowns. In memory the row index is the
last axis, so each step of the textbook algorithm is one NumPy operation over all the systems. For
systems this small, that is several times faster than one LAPACK call per system.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import sparray


def prepend_ones(Q: np.ndarray) -> np.ndarray:
    """Return `Q` with a first column of ones, whose regression coefficient is the bias."""
    return np.column_stack([np.ones(len(Q), dtype=Q.dtype), Q])


def sum_outer_products(W: sparray, X: np.ndarray) -> np.ndarray:
    """Return Σⱼ W[i, j] xⱼxⱼᵀ for each row i, as m x d x d. `W` is m x n and `X` is n x d."""
    d = X.shape[1]
    a, b = np.triu_indices(d)  # xxᵀ is symmetric, so compute only its upper triangle
    packed_index = np.empty((d, d), dtype=int)
    packed_index[a, b] = packed_index[b, a] = np.arange(len(a))
    sums = W @ (X[:, a] * X[:, b])
    return np.ascontiguousarray(sums.T)[packed_index].T


def solve_ridge(
    XtX: np.ndarray, Xty: np.ndarray, penalties: ArrayLike, noise: np.ndarray | None = None
) -> np.ndarray:
    """Solve A x = Xᵀy for each row, where A = XᵀX + diag(penalties), by Cholesky's A = LLᵀ.

    `XtX` is m x d x d, and is overwritten. `Xty` and the result are m x d. An infinite penalty
    fixes its unknown at 0. Standard normal `noise`, m x d, is added to x with the covariance A⁻¹.
    """
    L, x = XtX.T, np.array(Xty.T, dtype=XtX.dtype, order="C")
    diagonal = np.einsum("jjm->jm", L)  # a view
    # With no penalty, a row with fewer ratings than unknowns is underdetermined. A penalty just
    # above the rounding error selects the minimum-norm solution.
    min_penalty = np.finfo(L.dtype).eps ** 0.75 * (1 + diagonal.max(axis=0))
    diagonal += np.maximum(np.asarray(penalties, L.dtype)[:, None], min_penalty)

    for j in range(len(x)):  # column j of L, and entry j of the forward substitution L⁻¹ Xᵀy
        L[j:, j] -= np.einsum("ikm,km->im", L[j:, :j], L[j, :j])
        L[j, j] = np.sqrt(L[j, j])
        L[j + 1 :, j] /= L[j, j]
        x[j] = (x[j] - np.einsum("km,km->m", L[j, :j], x[:j])) / L[j, j]
    if noise is not None:
        x += noise.T
    for j in reversed(range(len(x))):  # back substitution with Lᵀ
        x[j] = (x[j] - np.einsum("km,km->m", L[j + 1 :, j], x[j + 1 :])) / L[j, j]
    return x.T
