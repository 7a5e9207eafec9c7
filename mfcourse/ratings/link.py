"""The link function: the transformation of the ratings that the factor model is fitted to."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .feedback import Feedback, compute_median_of_nonzero_counts, has_long_tail


class LinkFunction(NamedTuple):
    """The identity or, if `typical_count` is set, log(1 + count / typical_count).

    Least squares on raw counts would fit the few largest counts and little else. The inverse of a
    mean logarithm underestimates the mean count, so `inverse_transform` multiplies by
    `calibration`.
    """

    typical_count: float | None = None
    calibration: float = 1.0

    def transform_ratings(self, ratings: ArrayLike) -> np.ndarray:
        """Map ratings to the values that the model fits."""
        ratings = np.asarray(ratings)
        return ratings if self.typical_count is None else np.log1p(ratings / self.typical_count)

    def inverse_transform(self, values: np.ndarray) -> np.ndarray:
        """Map the model's values to predicted ratings."""
        if self.typical_count is None:
            return values
        return self.calibration * self.typical_count * np.expm1(values)

    def compute_rating_std(self, values: np.ndarray, variance: np.ndarray) -> np.ndarray:
        """Return the standard deviation of a rating whose value has this mean and `variance`."""
        if self.typical_count is None:
            return np.sqrt(variance)
        return self.typical_count * np.exp(values + variance / 2) * np.sqrt(np.expm1(variance))

    def calibrate_mean(self, values: np.ndarray, counts: np.ndarray) -> LinkFunction:
        """Return the link for which the inverses of `values` have the same mean as `counts`."""
        return self._replace(
            calibration=float(counts.mean() / self.inverse_transform(values.clip(0)).mean())
        )


def choose_link_function(ratings: np.ndarray, feedback: Feedback | None) -> LinkFunction:
    """Return the logarithmic link for implicit counts that vary, and otherwise the identity."""
    is_implicit = has_long_tail(ratings) if feedback is None else feedback == "implicit"
    return (
        LinkFunction(compute_median_of_nonzero_counts(ratings))
        if is_implicit and np.ptp(ratings)
        else LinkFunction()
    )
