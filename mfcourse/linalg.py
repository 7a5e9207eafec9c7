"""The singular value decomposition, A = U Σ Vᵀ."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import NamedTuple

import numpy as np

from .support.arguments import (
    Matrix,
    is_sparse,
    rescale_to_avoid_overflow,
    validate_integer,
    validate_matrix,
)

MAX_DENSE_SVD_COST = 1e7  # m n min(m, n) for which the whole SVD takes a few milliseconds


class SVD(NamedTuple):
    """A thin SVD with p components: U is m x p, s is descending, and Vt is p x n."""

    U: np.ndarray
    s: np.ndarray
    Vt: np.ndarray

    def approx(self, k: int) -> np.ndarray:
        """Return the best approximation of rank at most `k`: the sum of the first k rank-1 terms.

        Parameters
        ----------
        k : int
            The number of terms, from 0 to `len(s)`.

        Returns
        -------
        ndarray of shape (m, n)
        """
        k = validate_integer(k, "k", 0, len(self.s))
        return (self.U[:, :k] * self.s[:k]) @ self.Vt[:k]


def svd(A: Matrix, k: int | None = None) -> SVD:
    """Compute the thin SVD, or its first `k` components, exactly and with fixed signs.

    LAPACK computes the whole SVD if `A` is small or `k` is at least half of min(m, n). Otherwise
    `truncated.py` computes the first `k` components alone, and a sparse matrix stays sparse.

    Parameters
    ----------
    A : array-like or SciPy sparse matrix of shape (m, n)
        Finite real numbers. The unstored entries of a sparse matrix are zeros.
    k : int, optional
        The number of components, from 1 to min(m, n), which is the default.

    Returns
    -------
    SVD
        A named tuple of `U` (m x k), `s` (k values, descending) and `Vt` (k x n).
    """
    A = validate_matrix(A)
    (m, n), p = A.shape, min(A.shape)
    if k is None and is_sparse(A) and m * n > 25_000_000:
        raise ValueError(
            f"k is None, but all {p:,} components of this {m:,} x {n:,} sparse matrix would take "
            "more memory than its dense form. Say how many you need, as in `mf.svd(A, 20)`."
        )
    k = p if k is None else validate_integer(k, "k", 1, p)
    if m * n * p <= MAX_DENSE_SVD_COST or 2 * k >= p:
        dense = A.toarray() if is_sparse(A) else A
        U, s, Vt = np.linalg.svd(dense, full_matrices=False)
        return truncate_svd(U, s, Vt, k)
    from .support.threads import limit_blas_to_one_thread
    from .truncated import compute_leading_subspace

    # A sparse product uses no BLAS, so NumPy's and SciPy's threads would only wait for each other.
    with limit_blas_to_one_thread() if is_sparse(A) else nullcontext():
        return compute_projected_svd(A, k, lambda wide: compute_leading_subspace(wide, k))


def compute_projected_svd(A: Matrix, k: int, find_basis: Callable[[Matrix], np.ndarray]) -> SVD:
    """Return the first `k` components of W Wᵀ A, where W = find_basis(A) has orthonormal columns.

    `find_basis` receives a matrix with m ≤ n, so that W is small, scaled so that its squares
    neither overflow nor underflow.
    """
    A, scale = rescale_to_avoid_overflow(A)
    is_tall = A.shape[0] > A.shape[1]
    wide = A.T if is_tall else A
    W = find_basis(wide)
    V, s, Ut = np.linalg.svd((W.T @ wide).T, full_matrices=False)  # LAPACK is faster if m > n
    U = W @ Ut.T
    return truncate_svd(V, s * scale, U.T, k) if is_tall else truncate_svd(U, s * scale, V.T, k)


def truncate_svd(U: np.ndarray, s: np.ndarray, Vt: np.ndarray, k: int) -> SVD:
    """Return the first `k` components, with the signs of uᵢ and vᵢ set by `fix_signs` on vᵢ."""
    if not np.isfinite(s).all():
        raise ValueError("The matrix's singular values are too large for a float. Scale it down.")
    signs = _compute_column_signs(Vt[:k].T)
    return SVD(U[:, :k] * signs, np.abs(s[:k]), Vt[:k] * signs[:, None])  # abs removes −0


def fix_signs(V: np.ndarray) -> np.ndarray:
    """Choose the sign of each column, so that results are the same on every machine.

    Parameters
    ----------
    V : ndarray of shape (n, k)
        Vectors whose signs are arbitrary, such as eigenvectors, in columns.

    Returns
    -------
    ndarray of shape (n, k)
        `V`, with the first large entry of each column positive.
    """
    return V * _compute_column_signs(V)


def _compute_column_signs(V: np.ndarray) -> np.ndarray:
    # No vector of small integers has the ratio 0.4321. With a threshold of 0.5, rounding errors
    # would decide the sign of (1, −2); with 1, that of (1, −1).
    first_large_row = np.argmax(np.abs(V) > 0.4321 * np.abs(V).max(axis=0), axis=0)
    return np.where(V[first_large_row, np.arange(V.shape[1])] < 0, -1, 1).astype(V.dtype)


def find_top_indices(scores: np.ndarray, n: int | None = None) -> np.ndarray:
    """Return the indices of the `n` highest `scores`, in descending order; ties go by index.

    Scores that differ only by rounding are ties, so the order is the same on every machine.
    """
    max_magnitude = np.abs(scores[np.isfinite(scores)]).max(initial=0) or 1
    return np.argsort(-np.round(scores / max_magnitude, 9), kind="stable")[:n]
