"""From ratings on any scale to interest: 1 for a favourite, 0 for none, below 0 for a dislike."""

from typing import NamedTuple

import numpy as np

from .feedback import (
    Feedback,
    RatingScale,
    compute_median_of_nonzero_counts,
    detect_feedback_type,
    infer_rating_scale,
)


class ExplicitInterest(NamedTuple):
    """Interest that is linear in the rating. For 0.5 to 5 stars it is (stars − 2) / 3."""

    scale: RatingScale

    def __call__(self, ratings: np.ndarray) -> np.ndarray:
        neutral = self.scale.neutral
        return (np.clip(ratings, *self.scale) - neutral) / (self.scale.high - neutral)


class ImplicitInterest(NamedTuple):
    """Interest log₂(1 + count / typical_count), or 1 for any count if `typical_count` is None."""

    typical_count: float | None

    def __call__(self, counts: np.ndarray) -> np.ndarray:
        if self.typical_count is None:
            return np.ones(np.shape(counts))
        return np.log2(1 + counts / self.typical_count)


type Interest = ExplicitInterest | ImplicitInterest


def infer_interest_function(ratings: np.ndarray, feedback: Feedback | None) -> Interest | None:
    """Return the interest function for `ratings`; None if `feedback` is None and is not clear."""
    match feedback or detect_feedback_type(ratings):
        case "explicit":
            return ExplicitInterest(infer_rating_scale(ratings))
        case "implicit":
            return ImplicitInterest(
                compute_median_of_nonzero_counts(ratings) if ratings.max() > 0 else None
            )
    return None
