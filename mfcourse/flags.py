"""Blue and white flags as products of two thin matrices: 1 is blue and 0 is white."""

import numpy as np

# Each flag's outer products, as (column, row) pairs of binary digits.
_OUTER_PRODUCTS = {
    "Greece": [
        ("110110000", "1101100000000"),
        ("101010000", "0000011111111"),
        ("000000101", "1111111111111"),
    ],
    "El Salvador": [("111000111", "1111111111111")],
    "Finland": [("000111000", "1111111111111"), ("111000111", "0001110000000")],
    "Scotland": [
        ("100000001", "0011111111100"),
        ("010000010", "1000111110001"),
        ("001000100", "1110001000111"),
        ("000101000", "1111000001111"),
        ("000010000", "1111100011111"),
    ],
}


def flags() -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Return exact factors of four 9 × 13 flags.

    Returns
    -------
    dict of str to (ndarray, ndarray)
        For each country, A (9 × r) and B (r × 13), where `A @ B` is the flag and r is its rank.
    """
    return {
        country: (
            np.array([list(column) for column, _ in terms]).astype(int).T,
            np.array([list(row) for _, row in terms]).astype(int),
        )
        for country, terms in _OUTER_PRODUCTS.items()
    }
