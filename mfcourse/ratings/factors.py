"""The parameters of a factor model: two factor matrices and two bias vectors."""

from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from ..linalg import fix_signs

CHUNK_SIZE = 16_384  # entries per iteration of `Factors.at`, so that their factors fit in the cache


class Factors(NamedTuple):
    """Factors P (users x k) and Q (items x k), user biases b and item biases c."""

    P: np.ndarray
    Q: np.ndarray
    b: np.ndarray
    c: np.ndarray

    def at(self, i: np.ndarray, j: np.ndarray) -> np.ndarray:
        """Evaluate the model, without its mean, at some entries.

        Parameters
        ----------
        i, j : ndarray of int
            The row index and the column index of each entry.

        Returns
        -------
        ndarray
            b[i] + c[j] + P[i] · Q[j] for each entry.
        """
        values = np.empty(len(i), self.b.dtype)
        for start in range(0, len(i), CHUNK_SIZE):
            chunk = slice(start, start + CHUNK_SIZE)
            rows, columns = (indices[chunk].astype(np.intp, copy=False) for indices in (i, j))
            p, q = self.P.take(rows, axis=0), self.Q.take(columns, axis=0)
            values[chunk] = self.b.take(rows) + self.c.take(columns) + np.einsum("nk,nk->n", p, q)
        return values

    def append_zero_rows(self) -> Factors:
        """Return a copy with a last row of zeros, which index -1 (an unknown id) selects."""
        return Factors(*(np.concatenate([x, np.zeros((1, *x.shape[1:]), x.dtype)]) for x in self))

    def scale_predictions(self, multiplier: float, dtype: DTypeLike = float) -> Factors:
        """Return a copy of type `dtype` whose predictions are multiplied by `multiplier`."""
        scales = multiplier**0.5, multiplier**0.5, multiplier, multiplier
        scaled = (np.multiply(x, scale, dtype=float) for x, scale in zip(self, scales))
        return Factors(*(x.astype(dtype, order="C") for x in scaled))

    def rotate_to_principal_axes(self) -> Factors:
        """Rotate P and Q so that the column norms descend. Predictions do not change."""
        P, Q = self.P.astype(float), self.Q.astype(float)
        rotation = fix_signs(np.linalg.eigh(P.T @ P + Q.T @ Q)[1][:, ::-1]).astype(self.P.dtype)
        return self._replace(P=self.P @ rotation, Q=self.Q @ rotation)

    def truncate_to_rank(self, k: int) -> Factors:
        """Keep the first `k` columns of P and Q."""
        return self._replace(P=self.P[:, :k], Q=self.Q[:, :k])
