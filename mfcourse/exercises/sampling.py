"""Random vectors and matrices with simple arithmetic, and predicates that reject a draw."""

from collections.abc import Sequence

import numpy as np

from .latex import NumericValue

# Vectors with an integer length and no zero entry, by dimension.
_INTEGER_LENGTH_VECTORS: dict[int, list[tuple[int, ...]]] = {
    2: [(3, 4), (6, 8), (5, 12)],
    3: [(1, 2, 2), (1, 4, 8), (2, 4, 4), (2, 3, 6)],
}


def sample_nonzero_integers(
    rng: np.random.Generator, limit: int, shape: int | tuple[int, ...]
) -> np.ndarray:
    """Return integers from −`limit` to `limit`, without 0."""
    return rng.integers(1, limit + 1, shape) * rng.choice([-1, 1], shape)


def sample_signed_permutation(
    rng: np.random.Generator, entries: Sequence[float] | np.ndarray
) -> np.ndarray:
    """Return `entries` in a random order, with random signs."""
    return rng.permutation(entries) * rng.choice([-1, 1], len(entries))


def sample_vector_with_integer_norm(rng: np.random.Generator, dimension: int) -> np.ndarray:
    """Return an integer vector whose length is an integer. `dimension` is 2 or 3."""
    return sample_signed_permutation(rng, rng.choice(_INTEGER_LENGTH_VECTORS[dimension]))


def sample_unimodular_matrix(rng: np.random.Generator) -> np.ndarray:
    """Return a 2 x 2 matrix of small non-zero integers, with determinant 1 or −1."""
    while True:
        (a, b), (c, d) = B = sample_nonzero_integers(rng, 3, (2, 2))
        if abs(a * d - b * c) == 1:
            return B


def sample_rotation_matrix(rng: np.random.Generator) -> np.ndarray:
    """Return a 2 x 2 rotation matrix whose entries are ±0.6 and ±0.8."""
    c, s = sample_signed_permutation(rng, [0.6, 0.8])
    return np.array([[c, -s], [s, c]])


def has_zero(*arrays: NumericValue) -> bool:
    """Return whether an entry of any of `arrays` is 0, apart from rounding error."""
    return any((np.abs(array) < 1e-9).any() for array in arrays)


def is_integral(values: NumericValue) -> bool:
    """Return whether every entry of `values` is an integer, apart from rounding error."""
    return bool((np.abs(np.rint(values) - np.asarray(values)) < 1e-9).all())
