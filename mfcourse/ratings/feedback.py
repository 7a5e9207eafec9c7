"""Classification of ratings as explicit feedback (opinions) or implicit feedback (counts).

Only clear cases are classified. Between them the result is None, and the caller must ask.
"""

from typing import Literal, NamedTuple

import numpy as np

type Feedback = Literal["explicit", "implicit"]

MAX_SHORT_SCALE = 10  # the highest rating, or the number of levels, of a short scale
OUTLIER_FRACTION = 0.01  # this fraction of the ratings, at each end, does not determine the scale
MIN_TAIL_OCTAVES = 5  # occupied intervals (2ⁿ, 2ⁿ⁺¹] x median that make a long tail


class RatingScale(NamedTuple):
    """The lowest and the highest rating of an explicit scale."""

    low: float
    high: float

    @property
    def neutral(self) -> float:
        """The rating that means no interest: below the midpoint, as choosing an item shows some."""
        return self.low + (self.high - self.low) / 3

    def find_outliers(self, ratings: np.ndarray) -> np.ndarray:
        """Return a mask of the `ratings` that are outside the scale by over 1/4 of its width."""
        margin = (self.high - self.low) / 4
        return (ratings < self.low - margin) | (ratings > self.high + margin)


def detect_feedback_type(ratings: np.ndarray) -> Feedback | None:
    """Return the type of feedback that `ratings` clearly are, or None if they could be either."""
    levels = np.unique(ratings)
    if len(levels) == 1 or has_long_tail(ratings):
        return "implicit"
    scale, steps = infer_rating_scale(ratings), np.diff(levels)
    if scale.find_outliers(levels).any():
        return None  # typing errors, or the tail of some counts
    has_few_levels = len(levels) <= MAX_SHORT_SCALE and np.allclose(steps, steps[0])
    is_short = levels[-1] <= MAX_SHORT_SCALE or has_few_levels
    # Counts can be below 20 or 100 too, but most counts are near the minimum.
    are_marks = scale.high in (20, 100) and np.median(ratings) > scale.neutral
    return "explicit" if is_short or are_marks or scale.low < 0 else None


def has_long_tail(ratings: np.ndarray) -> bool:
    """Return whether `ratings` are non-negative and extend over many multiples of their median."""
    if ratings.max() <= MAX_SHORT_SCALE or ratings.min() < 0:
        return False
    typical_count = compute_median_of_nonzero_counts(ratings)
    ratios = ratings[ratings > typical_count] / typical_count
    octaves = np.ceil(np.log2(ratios))
    tail_count = np.sum(ratings > max(4 * typical_count, MAX_SHORT_SCALE))
    is_populated = tail_count > OUTLIER_FRACTION * np.count_nonzero(ratings)
    return bool(is_populated) and len(np.unique(octaves)) >= MIN_TAIL_OCTAVES


def compute_median_of_nonzero_counts(counts: np.ndarray) -> float:
    """Return the median of the positive `counts`."""
    return float(np.median(counts[counts > 0]))


def infer_rating_scale(ratings: np.ndarray) -> RatingScale:
    """Infer the scale of explicit `ratings`, which need not use its ends and may have outliers.

    A non-negative scale extends up to a conventional maximum (1, 5, 10, 20 or 100) if one fits, and
    down to at most a fifth of its maximum, which is one star of five.
    """
    trim_count = int(OUTLIER_FRACTION * len(ratings)) + 1 if len(ratings) >= 10 else 0
    trimmed = RatingScale(*np.sort(ratings)[[trim_count, -1 - trim_count]].tolist())
    inliers = ratings[~trimmed.find_outliers(ratings)]
    high = float(inliers.max())
    if trimmed.low < 0:
        return RatingScale(float(inliers.min()) - (trimmed.low == trimmed.high), high)
    if trimmed.high <= 5:
        high = 1 if trimmed.high <= 1 and ratings.min() < 1 else 5
    else:
        high = next((top for top in (10, 20, 100) if top / 2 < trimmed.high <= top), high)
    return RatingScale(float(min(ratings[ratings >= 0].min(), high / 5)), high)
