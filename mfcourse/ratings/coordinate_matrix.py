"""The sparse matrix operations that `Ease` uses, for environments that have NumPy but no SciPy."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class CoordinateMatrix:
    """A sparse matrix with data[n] at (row[n], col[n]), like SciPy's `coo_array`."""

    row: np.ndarray
    col: np.ndarray
    data: np.ndarray
    shape: tuple[int, int]

    @property
    def T(self) -> CoordinateMatrix:
        return CoordinateMatrix(self.col, self.row, self.data, (self.shape[1], self.shape[0]))

    def __matmul__(self, dense: np.ndarray) -> np.ndarray:
        product = np.zeros((self.shape[0], dense.shape[1]))
        for index, column in enumerate(dense.T):
            product[:, index] = np.bincount(self.row, self.data * column[self.col], self.shape[0])
        return product

    def __getitem__(self, key: tuple[slice, np.ndarray]) -> CoordinateMatrix:
        """Select distinct columns. `key` must have the form [:, columns]."""
        _, columns = key
        new_index = np.full(self.shape[1], -1)
        new_index[columns] = np.arange(len(columns))
        col = new_index[self.col]
        selected, shape = col >= 0, (self.shape[0], len(columns))
        return CoordinateMatrix(self.row[selected], col[selected], self.data[selected], shape)

    def toarray(self) -> np.ndarray:
        dense = np.zeros(self.shape)
        dense[self.row, self.col] = self.data
        return dense
