"""LaTeX for the small, exact numbers of generated questions."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

# Unlike ArrayLike, this accepts a list that mixes Python's and NumPy's numbers.
type NumericValue = float | np.number | np.ndarray | Sequence[Any]


def format_exact(value: float) -> str:
    """Format `value` as an integer, a decimal of up to four places, or else a fraction."""
    fraction = Fraction(float(value)).limit_denominator(10_000)
    if 10_000 % fraction.denominator == 0:
        return f"{float(fraction):.4f}".rstrip("0").rstrip(".")
    sign = "-" if fraction < 0 else ""
    return rf"{sign}\tfrac{{{abs(fraction.numerator)}}}{{{fraction.denominator}}}"


def format_operand(value: float) -> str:
    """Format `value` for use in a product or a power: in parentheses if it is negative."""
    text = format_exact(value)
    return f"({text})" if text.startswith("-") else text


def format_sum(values: Iterable[float]) -> str:
    """Format a sum with one sign between its terms, such as "3 - 1 + 2"."""
    return " + ".join(map(format_exact, values)).replace("+ -", "- ")


def format_tuple(values: NumericValue) -> str:
    """Format a vector as "(1, -2, 0.5)"."""
    return f"({', '.join(map(format_exact, np.ravel(values)))})"


def format_matrix(A: NumericValue) -> str:
    """Format a matrix in square brackets. A vector is a column, and NaN is a question mark."""
    entries = np.asarray(A, dtype=float)
    rows = (
        " & ".join("?" if np.isnan(entry) else format_exact(entry) for entry in row)
        for row in entries.reshape(len(entries), -1)
    )
    return r"\begin{bmatrix} " + r" \\ ".join(rows) + r" \end{bmatrix}"
