"""Householder reflections and Givens rotations: the orthogonal transformations of lesson 18."""

from math import hypot

import numpy as np


def find_reflector(x: np.ndarray) -> np.ndarray:
    """Return the unit vector v for which x − 2v(vᵀx) is zero below its first entry.

    Parameters
    ----------
    x : array of shape (m,)

    Returns
    -------
    v : array of shape (m,)
    """
    w = np.array(x, dtype=float)
    w[0] += np.copysign(hypot(*x), x[0])  # hypot(*x) is ‖x‖, without overflow
    return w / hypot(*w) if w.any() else w


def find_rotation(a: float, b: float) -> np.ndarray:
    """Return the Givens rotation G that sends (a, b) to (h, 0), where h = √(a² + b²).

    Parameters
    ----------
    a, b : float
        The entry to keep, and the entry to clear.

    Returns
    -------
    G : array of shape (2, 2)
        The identity if `a` and `b` are both zero.
    """
    h = hypot(a, b)
    return np.array([[a, b], [-b, a]]) / h if h else np.eye(2)
