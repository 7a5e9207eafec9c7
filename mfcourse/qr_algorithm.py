"""The Wilkinson shift and the Golub–Kahan SVD step of lesson 19."""

import numpy as np

from .orthogonal import find_rotation


def compute_wilkinson_shift(T: np.ndarray) -> float:
    """Return the eigenvalue of the last 2 × 2 block of T that is nearer to T[-1, -1].

    Parameters
    ----------
    T : symmetric array of shape (n, n), with n ≥ 2

    Returns
    -------
    shift : float
    """
    a, b, c = T[-2, -2], T[-1, -2], T[-1, -1]
    half_gap = (a - c) / 2
    denominator = half_gap + np.copysign(np.hypot(half_gap, b), half_gap)  # no cancellation
    return float(c - b * (b / denominator) if b else c)


def chase_bulge(B: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Take one shifted QR step on BᵀB, by rotating the rows and columns of B.

    Parameters
    ----------
    B : upper bidiagonal array of shape (n, n), with n ≥ 2

    Returns
    -------
    P, C, Q : arrays of shape (n, n)
        B = P C Qᵀ, where P and Q are orthogonal and C is upper bidiagonal.
    """
    _validate_block(B)
    n, scaled = len(B), B / np.abs(B).max()
    if np.abs(np.diag(scaled)).min() > np.finfo(float).eps:
        T = scaled.T @ scaled
        start = T[0, 0] - compute_wilkinson_shift(T), T[0, 1]
    else:  # B is singular: use no shift
        start = B[0, 0], B[0, 1]

    P, C, Q = np.eye(n), B.astype(float), np.eye(n)
    for j in range(n - 1):
        pair = slice(j, j + 2)
        G = find_rotation(*(C[j - 1, pair] if j else start))  # clear the bulge above
        C[:, pair], Q[:, pair] = C[:, pair] @ G.T, Q[:, pair] @ G.T
        G = find_rotation(*C[pair, j])  # clear the bulge below
        C[pair], P[:, pair] = G @ C[pair], P[:, pair] @ G.T
    return P, np.triu(np.tril(C, 1)), Q


def _validate_block(B: np.ndarray) -> None:
    """Raise ValueError unless `B` is square and bidiagonal, with no zero on its superdiagonal."""
    if B.ndim != 2 or not B.shape[0] == B.shape[1] >= 2:
        raise ValueError(f"B must be square and at least 2 × 2; got shape {B.shape}.")
    if not np.allclose(B, np.triu(np.tril(B, 1)), atol=1e-8 * np.abs(B).max()):
        raise ValueError("B must be upper bidiagonal: non-zero only at [i, i] and [i, i + 1].")
    if len(zero_rows := np.flatnonzero(np.diag(B, 1) == 0)):
        row = zero_rows[-1]
        raise ValueError(
            f"B[{row}, {row + 1}] is zero, which would stop the bulge. Pass a block of B with no "
            "zero just above its diagonal."
        )
