"""Geometry of 2 x 2 matrices. Angles are in degrees, anticlockwise from the x axis."""

import numpy as np
from numpy.typing import ArrayLike

ZERO_TOLERANCE = 1e-9  # a smaller magnitude is treated as a rounding error


def make_rotation_matrix(degrees: float) -> np.ndarray:
    """Return the matrix that rotates the plane anticlockwise by `degrees`."""
    c, s = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[c, -s], [s, c]])


def make_unit_vector(degrees: ArrayLike) -> np.ndarray:
    """Return the unit vector at the angle `degrees`; for several angles, one in each column."""
    radians = np.radians(np.asarray(degrees, dtype=float))
    return np.array([np.cos(radians), np.sin(radians)])


def compute_angle(v: ArrayLike) -> float:
    """Return the angle of the vector `v`, in [−180, 180]."""
    x, y = np.asarray(v, dtype=float)
    return float(np.degrees(np.arctan2(y, x)))


def wrap_angle(degrees: float, low: float, period: float = 180) -> float:
    """Return `degrees` modulo `period`, in [low, low + period). A line's period is 180."""
    return (round(degrees, 9) - low) % period + low


def compute_cross_product(v: np.ndarray, w: np.ndarray) -> np.ndarray:
    """Return the signed area of the parallelogram of `v` and `w`."""
    return v[0] * w[1] - v[1] * w[0]


def compute_rank(A: np.ndarray) -> int:
    """Return the rank of `A`, treating singular values below ZERO_TOLERANCE as 0."""
    return int(np.linalg.matrix_rank(A, tol=ZERO_TOLERANCE))


def is_zero(x: ArrayLike) -> bool:
    """Return whether every entry of `x` is within ZERO_TOLERANCE of 0."""
    return bool(np.all(np.abs(np.asarray(x)) < ZERO_TOLERANCE))


def find_null_vector(A: np.ndarray) -> np.ndarray:
    """Return a vector in the null space of the rank-1 matrix `A`."""
    x, y = max(A, key=lambda row: row @ row)
    return np.array([-y, x])


def find_eigenvalues_and_angles(A: np.ndarray) -> list[tuple[float, float]]:
    """Return (λ, angle in [0, 180)) for each real eigenvector of `A`, the larger λ first.

    There are two, one or none. For a multiple of the identity, the result is the two axes.
    """
    (a, b), (c, d) = A
    if is_zero([a - d, b, c]):
        return [(a, 0), (a, 90)]
    # `eig` would split a repeated root in two by rounding, so solve the quadratic directly.
    discriminant = (a - d) ** 2 + 4 * b * c
    if is_zero(discriminant / max(abs(a - d), abs(b), abs(c)) ** 2):
        offsets = [0.0]
    else:
        offsets = [discriminant**0.5, -(discriminant**0.5)] if discriminant > 0 else []
    roots = [(a + d + offset) / 2 for offset in offsets]
    return [
        (root, wrap_angle(compute_angle(find_null_vector(A - root * np.eye(2))), 0))
        for root in roots
    ]
