"""Approximate truncated SVDs that use only matrix products, so a sparse matrix stays sparse.

These are the methods of lesson 11. Each runs a fixed number of steps, with no convergence test.
Use `randomised_svd` where `mf.svd`, which is exact, is too slow.
"""

import numpy as np

from .linalg import SVD, compute_projected_svd, truncate_svd
from .support.arguments import Matrix, rescale_to_avoid_overflow, validate_integer, validate_matrix


def power_iteration(A: Matrix, steps: int = 100, seed: int = 0) -> SVD:
    """Estimate σ₁, u₁ and v₁ by repeatedly multiplying a random vector by AᵀA.

    Parameters
    ----------
    A : array_like or sparse array of shape (m, n)
        The matrix.
    steps : int, default 100
        The number of multiplications.
    seed : int, default 0
        The seed of the random starting vectors.

    Returns
    -------
    SVD
        Estimates of `U` (m x 1), `s` (1) and `Vt` (1 x n).
    """
    return deflated_svd(A, 1, steps, seed)


def deflated_svd(A: Matrix, k: int, steps: int = 100, seed: int = 0) -> SVD:
    """Estimate k singular triplets by power iteration, each orthogonal to the earlier ones.

    Parameters
    ----------
    A : array_like or sparse array of shape (m, n)
        The matrix.
    k : int
        The number of singular values, from 1 to min(m, n).
    steps : int, default 100
        The number of multiplications by AᵀA for each vector.
    seed : int, default 0
        The seed of the random starting vectors.

    Returns
    -------
    SVD
        Estimates of `U` (m x k), `s` (k) and `Vt` (k x n).
    """
    A, scale = rescale_to_avoid_overflow(validate_matrix(A))
    k, steps = validate_integer(k, "k", 1, min(A.shape)), validate_integer(steps, "steps", 1)
    V = np.linalg.qr(np.random.default_rng(seed).standard_normal((A.shape[1], k))).Q
    for i in range(k):
        for _ in range(steps):
            V[:, i] = A.T @ (A @ V[:, i])
            # Unlike subtracting projections, QR stays orthogonal when k exceeds the rank of A.
            V[:, : i + 1] = np.linalg.qr(V[:, : i + 1]).Q
    U, s, Wt = np.linalg.svd(A @ V, full_matrices=False)
    return truncate_svd(U, s * scale, Wt @ V.T, k)


def randomised_svd(A: Matrix, k: int, extra: int = 10, steps: int = 4, seed: int = 0) -> SVD:
    """Estimate the rank-k truncated SVD from k + extra random combinations of columns or rows.

    Parameters
    ----------
    A : array_like or sparse array of shape (m, n)
        The matrix. A float32 matrix is multiplied in float32, and gives float32 factors.
    k : int
        The number of singular values, from 1 to min(m, n).
    extra : int, default 10
        The number of oversampling vectors.
    steps : int, default 4
        The number of power steps.
    seed : int, default 0
        The seed of the random starting vectors.

    Returns
    -------
    SVD
        Estimates of `U` (m x k), `s` (k) and `Vt` (k x n).
    """
    A = validate_matrix(A, keep_float32=True)
    k, steps = validate_integer(k, "k", 1, min(A.shape)), validate_integer(steps, "steps", 0)
    width = min(k + validate_integer(extra, "extra", 0), *A.shape)
    return compute_projected_svd(A, k, lambda wide: range_finder(wide, width, steps, seed))


def range_finder(A: Matrix, width: int, steps: int, seed: int) -> np.ndarray:
    """Return an orthonormal W (m x width) that nearly spans A's first left singular vectors."""
    G = np.random.default_rng(seed).standard_normal((width, A.shape[1])).T
    W = np.linalg.qr(A @ G.astype(A.dtype)).Q
    for _ in range(steps):
        W = np.linalg.qr(A @ (A.T @ W)).Q
    return W
