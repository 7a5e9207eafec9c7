"""Features from the sparsity pattern of the ratings: which users rated which items."""

import numpy as np
from scipy.sparse import csr_array

from ..iterative import randomised_svd
from .matrix import count_entries_by_row_and_column, get_entry_indices, replace_values


def compute_sparsity_pattern_features(
    R: csr_array, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return orthonormal feature columns for the users, and for the items.

    They span a constant, the logarithm of the rating count, and the pattern's singular vectors.
    """
    (i, j), (n_i, n_j) = get_entry_indices(R), count_entries_by_row_and_column(R)
    # Without this scaling, the rows and columns with the most ratings would dominate the SVD.
    pattern = replace_values(R, (n_i**-0.5)[i] * (n_j**-0.25)[j])
    k = min(40, min(R.shape) // 10 + 1)
    U, s, Vt = randomised_svd(pattern, k, extra=0, steps=5, seed=int(rng.integers(2**31)))
    is_nonzero = s > 1e-4 * s[0]  # the pattern of a full matrix has rank 1
    return _build_orthonormal_features(U[:, is_nonzero], n_i), _build_orthonormal_features(
        Vt[is_nonzero].T, n_j
    )


def _build_orthonormal_features(vectors: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Apply Gram–Schmidt to a constant, log(`counts`) and `vectors`, dropping dependent columns."""
    basis = np.full((len(counts), 1), len(counts) ** -0.5)
    for column in [np.log(counts), *vectors.T]:
        column = column - basis @ (basis.T @ column)
        if (norm := np.linalg.norm(column)) > 1e-6:
            basis = np.column_stack([basis, column / norm])
    return basis
