"""Lines and markers on Matplotlib axes, for the frames of an explorer."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike


def draw_polyline(
    ax: Axes, points: np.ndarray | Sequence[Any], color: str, width: float = 2, **style: Any
) -> None:
    """Draw a line through the columns of `points` (2 x n). This is faster than `Axes.plot`."""
    x, y = np.asarray(points, dtype=float)
    ax.add_artist(Line2D(x, y, color=color, linewidth=width, **style))


def draw_markers(
    ax: Axes, points: ArrayLike, color: str, size: float = 9, marker: str = "o"
) -> None:
    """Draw a marker at one point, or at every column of a 2 x n array."""
    style: dict[str, Any] = {"marker": marker, "markersize": size, "linestyle": "", "zorder": 6}
    draw_polyline(ax, np.reshape(points, (2, -1)), color, **style)
