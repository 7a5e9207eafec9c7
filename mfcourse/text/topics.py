"""Topic models by non-negative matrix factorisation."""

import warnings
from typing import NamedTuple

import numpy as np
from sklearn.decomposition import non_negative_factorization
from sklearn.exceptions import ConvergenceWarning

from ..linalg import find_top_indices
from ..support.arguments import Matrix, get_max_magnitude, validate_integer, validate_matrix


def update(A: np.ndarray, W: np.ndarray, H: np.ndarray) -> np.ndarray:
    """Return W after one Lee-Seung multiplicative update for A ≈ W H."""
    return W * (A @ H.T) / (W @ H @ H.T + 1e-12)  # 1e-12 prevents 0 / 0


class NMF(NamedTuple):
    """Non-negative factors of A ≈ W H: W is m x k (documents by topics) and H is k x n."""

    W: np.ndarray
    H: np.ndarray

    def normalised(self) -> tuple[np.ndarray, np.ndarray]:
        """Rescale the factors to probability distributions.

        Returns
        -------
        Phi : ndarray, shape (n, k)
            Each column is a topic's distribution over words.
        Theta : ndarray, shape (k, m)
            Each column is a document's distribution over topics. Phi @ Theta is (W H)ᵀ with its
            columns scaled to sum to 1. An all-zero topic or document gets a uniform distribution.
        """
        row_sums = self.H.sum(axis=1)  # dividing a row of H by its sum multiplies that column of W
        return _normalize_columns(self.H.T), _normalize_columns((self.W * row_sums).T)


def _normalize_columns(X: np.ndarray) -> np.ndarray:
    X = np.where(X.any(axis=0), X, 1)
    return X / X.sum(axis=0)


def nmf(
    A: Matrix, k: int, steps: int = 500, tolerance: float = 1e-4, seed: int | None = None
) -> NMF:
    """Find a local minimum of ‖A − W H‖² over non-negative W and H, by coordinate descent.

    Parameters
    ----------
    A : array_like or sparse matrix, shape (m, n)
        Non-negative, with at least one positive entry.
    k : int
        The number of topics, from 1 to min(m, n).
    steps : int, default 500
        The maximum number of iterations: scikit-learn's `max_iter`.
    tolerance : float, default 1e-4
        The stopping tolerance: scikit-learn's `tol`.
    seed : int, optional
        The seed of a random initialisation. By default the factors start from the SVD.

    Returns
    -------
    NMF
        `W` and `H`, with the topics in descending order of their total in W H.
    """
    A = validate_matrix(A)
    k, steps = validate_integer(k, "k", 1, min(A.shape)), validate_integer(steps, "steps", 1)
    if not 0 <= tolerance < 1:
        raise ValueError(f"tolerance must be at least 0 and less than 1, not {tolerance}.")
    if A.min() < 0 or A.max() == 0:
        raise ValueError(
            "A must have no negative entry and at least one positive entry, but its entries run "
            f"from {A.min():g} to {A.max():g}."
        )
    scale = get_max_magnitude(A)
    init = "nndsvda" if seed is None else "random"
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        W, H, _ = non_negative_factorization(
            A / scale,
            n_components=k,
            init=init,
            max_iter=steps,
            tol=tolerance,
            random_state=seed or 0,
        )
    order = find_top_indices(W.sum(axis=0) * H.sum(axis=1))
    return NMF(W[:, order] * scale, H[order])
