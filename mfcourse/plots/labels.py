"""Labels of points on Matplotlib axes."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from .fonts import measure_text_width
from .label_layout import place_labels
from .style import TEXT_COLOUR
from .text_images import label

_measure_cached_width = lru_cache(maxsize=2048)(measure_text_width)


@lru_cache(maxsize=2048)
def truncate_to_width(text: str, pixels: int, size: float = 13) -> str:
    """Shorten `text` to fit `pixels` by removing its middle, since sequels differ at the end."""
    if _measure_cached_width(text, size) <= pixels:
        return text
    for n in range(min(len(text), pixels // 8), 3, -1):
        truncated = f"{text[: n // 2].rstrip()}…{text[-(n - n // 2) :].lstrip()}"
        if measure_text_width(truncated, size) <= pixels:
            return truncated
    return "…"


def draw_point_labels(
    ax: Axes,
    points: np.ndarray,
    titles: Iterable[str],
    obstacles: np.ndarray,
    size: float = 13,
    keep_all: bool = False,
) -> None:
    """Label `points` (n x 2) with `titles`. `place_labels` describes the other parameters."""
    texts = [truncate_to_width(title, 360, size) for title in titles]
    half_sizes = np.array([(_measure_cached_width(text, size) / 2 + 4, size) for text in texts])
    to_pixels, to_data_coordinates = ax.transData.transform, ax.transData.inverted().transform
    leader_lines = []
    for index, centre, leader_line in place_labels(
        to_pixels(points), half_sizes, to_pixels(obstacles), ax.bbox.get_points(), keep_all
    ):
        x, y = to_data_coordinates(centre)
        label(ax, x, y, texts[index], size=size, halo=True)
        if leader_line is not None:
            leader_lines += [*leader_line, (np.nan, np.nan)]
    if leader_lines:
        x, y = to_data_coordinates(leader_lines).T
        ax.add_artist(Line2D(x, y, color=TEXT_COLOUR, linewidth=0.9))
