"""Validation of matrix and integer arguments."""

from numbers import Real
from typing import Any

import numpy as np

Matrix = Any  # a NumPy array or a SciPy sparse matrix: both have `A @ X`, `A.T` and `A.shape`


def is_sparse(A: Matrix) -> bool:
    """Return whether `A` is a SciPy sparse matrix, without importing SciPy."""
    return hasattr(A, "tocsr")


def get_max_magnitude(A: Matrix) -> float:
    """Return the largest |entry| of `A`, and at least the smallest positive normal float."""
    values = A.data if is_sparse(A) else A
    return float(max(values.max(initial=np.finfo(values.dtype).tiny), -values.min(initial=0)))


def rescale_to_avoid_overflow(A: Matrix) -> tuple[Matrix, float]:
    """Return `A / scale` and `scale`, which is 1 unless products could overflow or underflow."""
    scale, limit = get_max_magnitude(A), float(np.finfo(A.dtype).max) ** (1 / 8)
    if 1 / limit < scale < limit:
        return A, 1.0
    return (A / scale).astype(A.dtype, copy=False), scale


def validate_matrix(A: Any, keep_float32: bool = False) -> Matrix:
    """Return `A` as a non-empty matrix of finite floats, in CSR format if it is sparse.

    Raises ValueError for any other input, on which LAPACK can fail to terminate.
    """
    if np.ma.is_masked(A):
        raise ValueError(
            "The matrix has masked entries, and the SVD needs every entry. Fill them in."
        )
    try:
        A = A if is_sparse(A) else np.asarray(A)
        if A.dtype.kind not in "biufO":
            raise TypeError
        A = A if keep_float32 and A.dtype == np.float32 else A.astype(float, copy=False)
    except TypeError, ValueError, OverflowError:
        raise ValueError(
            "A matrix must be rows of equal length that hold real numbers only: no text, no "
            "complex numbers and no unknown entries."
        ) from None
    if 0 in A.shape:
        raise ValueError(f"The matrix is empty: its shape is {A.shape}.")
    if A.ndim != 2:
        advice = " Flatten a colour photo with `A.reshape(len(A), -1)`." if A.ndim == 3 else ""
        raise ValueError(f"A matrix has two dimensions, but this has shape {A.shape}.{advice}")
    A = A.tocsr() if is_sparse(A) else A
    values = A.data if is_sparse(A) else A
    if not np.isfinite(values).all():
        if np.isnan(values).any():
            raise ValueError(
                "The matrix has unknown entries (NaN), and the SVD needs every entry. Fill them "
                "in, or fit the known ones alone with `mf.fit`."
            )
        raise ValueError("The matrix has infinite entries (inf). Look for a division by zero.")
    return A


def validate_integer(value: Any, name: str, low: int, high: float = np.inf) -> int:
    """Return `value` as an int, or raise ValueError unless it is an integer in [low, high]."""
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not (is_number and low <= value <= high and float(value).is_integer()):
        expected = f"between {low} and {high}" if high < np.inf else f"of {low} or more"
        actual = value if is_number else repr(value)
        raise ValueError(f"{name} must be a whole number {expected}, not {actual}.")
    return int(value)
