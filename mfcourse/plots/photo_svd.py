"""The SVD of a photo, for drawing it at any rank. It needs NumPy alone."""

import numpy as np

from ..denoising.validation import validate_photo
from ..linalg import svd


class PhotoSVD:
    """A photo's SVD. A colour photo is one matrix, with three columns for each column of pixels."""

    def __init__(self, image: np.ndarray) -> None:
        self.image = validate_photo(image)
        self.U, self.s, self.Vt = svd(self.image.reshape(len(self.image), -1))
        self._cached_rank, self._cached_approximation = 0, np.zeros(self.image.shape)

    def approx(self, k: int) -> np.ndarray:
        """Return the photo's rank-`k` approximation, in the photo's shape."""
        return self._sum_rank_one_terms(slice(k))

    def approximate_incrementally(self, k: int) -> np.ndarray:
        """Return `approx(k)` up to rounding, from the known approximation of the nearest rank."""
        known = {0: 0, len(self.s): self.image, self._cached_rank: self._cached_approximation}
        rank = min(known, key=lambda rank: abs(k - rank))
        terms = self._sum_rank_one_terms(slice(*sorted((rank, k))))
        Ak = known[rank] + terms if k >= rank else known[rank] - terms
        self._cached_rank, self._cached_approximation = k, Ak
        return Ak

    def _sum_rank_one_terms(self, terms: slice) -> np.ndarray:
        return ((self.U[:, terms] * self.s[terms]) @ self.Vt[terms]).reshape(self.image.shape)

    def compute_relative_error(self, k: int) -> float:
        """Return ‖A − Aₖ‖ / ‖A‖, from the dropped singular values."""
        return float(np.linalg.norm(self.s[k:]) / (np.linalg.norm(self.s) or 1))

    def compute_storage_fraction(self, k: int) -> float:
        """Return the entry count of two rank-`k` factors, as a fraction of the photo's."""
        return k * (len(self.U) + self.Vt.shape[1]) / self.image.size
