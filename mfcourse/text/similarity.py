"""Cosine similarity. This module imports only NumPy, so that it runs in the web edition."""

import numpy as np
from numpy.linalg import norm


def cosines(P: np.ndarray, q: np.ndarray) -> np.ndarray:
    """Compute the cosine of the angle between a vector and each row of a matrix.

    Parameters
    ----------
    P : ndarray, shape (m, k)
    q : ndarray, shape (k,)

    Returns
    -------
    ndarray, shape (m,)
        The cosines; 0 where the product of the two norms is at most 1e-7.
    """
    lengths = norm(P, axis=1) * norm(q)
    return P @ q / np.where(lengths > 1e-7, lengths, np.inf)
