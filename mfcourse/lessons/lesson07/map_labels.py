"""The labels and axes of the taste maps, shared by the Matplotlib and the SVG figures."""

import numpy as np

from mfcourse.plots.formatting import format_number

FILMS = ["Hangover", "Eagle", "Odyssey", "Happiness", "Ring", "Ju-on", "Cabin", "Silent Hill"]
VIEWERS = range(1, 11)
TASTE_LIMIT = 0.55  # the vertical axis runs from −TASTE_LIMIT to TASTE_LIMIT
MAP_AXES = {  # title: (x label, y label, range of the first factor, x margin for the labels)
    "viewers": ("generosity u₁", "horror ← taste u₂ → comedy", (0.24, 0.38), 0.025),
    "films": ("how well liked v₁", "horror ← kind v₂ → comedy", (0.28, 0.43), 0.1),
}


def spread_labels_vertically(heights: np.ndarray, limit: float = TASTE_LIMIT) -> np.ndarray:
    """Move `heights` one line of text apart, keeping their order and within ±`limit`."""
    min_gap = 0.085 * limit / TASTE_LIMIT
    order = np.argsort(heights)
    offsets = min_gap * np.arange(len(heights))
    shifted = heights[order] - offsets  # non-decreasing exactly when the gaps are wide enough
    shifted = (np.maximum.accumulate(shifted) + np.minimum.accumulate(shifted[::-1])[::-1]) / 2
    shifted = shifted.clip(min_gap / 2 - limit, limit - min_gap / 2 - offsets[-1])
    return (shifted + offsets)[np.argsort(order)]


def describe_predictions(predictions: np.ndarray) -> str:
    """Format the predictions for the table's two unknown entries."""
    first, second = map(format_number, predictions)
    return f"{first} for viewer 1 on Silent Hill and {second} for viewer 6 on Ju-on"
