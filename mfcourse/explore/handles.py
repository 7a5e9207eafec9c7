"""Draggable points in an explorer's picture."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ..plots.svg import Panel

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass
class Handle:
    """A draggable ring that sets one or two `controls`.

    `locate(**values)` returns the handle's point (or several, n x 2) in the data coordinates of
    `ax`. By default the two controls are the coordinates. A drag selects the values that bring the
    handle nearest to the pointer, assuming that the effects of two controls are additive.
    """

    label: str
    ax: Axes | Panel
    controls: Sequence[str]
    locate: Callable[..., ArrayLike] | None = None
    to_pixels: Callable[[np.ndarray], np.ndarray] | None = None  # replaces `ax.transData`

    def get_points(self, values: Mapping[str, Any]) -> np.ndarray:
        """Return the handle's points (n x 2) for the control `values`, in data coordinates."""
        return np.asarray(self._locate(values), dtype=float).reshape(-1, 2)

    def _locate(self, values: Mapping[str, Any]) -> ArrayLike:
        return self.locate(**values) if self.locate else [values[name] for name in self.controls]

    def compute_track(
        self, values: Mapping[str, Any], name: str, track_values: Sequence[Any]
    ) -> np.ndarray:
        """Return the handle's points for each of `track_values` of the control `name`.

        The other controls keep their `values`. The points are in pixels from the top left.
        """
        locations = [self._locate({**values, name: value}) for value in track_values]
        points = np.array(locations, dtype=float).reshape(len(track_values), -1, 2)
        if isinstance(self.ax, Panel):
            return self.ax.convert_data_to_screen(points)
        pixels = (self.to_pixels or self.ax.transData.transform)(points.reshape(-1, 2))
        return _convert_to_top_left_origin(self.ax, pixels).reshape(points.shape)

    def get_axes_bounds(self) -> np.ndarray:
        """Return the left, top, right and bottom of `ax`, in pixels from the top left."""
        if isinstance(self.ax, Panel):
            return self.ax.bounds
        left, bottom, right, top = self.ax.bbox.extents
        return _convert_to_top_left_origin(
            self.ax, np.array([(left, top), (right, bottom)])
        ).ravel()


def _convert_to_top_left_origin(ax: Axes, pixels: np.ndarray) -> np.ndarray:
    return (0, ax.figure.bbox.height) + pixels * (1, -1)


def angle_handle(
    label: str,
    ax: Axes | Panel,
    control: str,
    radius: float = 1,
    centre: Sequence[float] = (0, 0),
    both_ends: bool = False,
) -> Handle:
    """Return a handle on a circle, for a `control` in degrees; with `both_ends`, two points."""

    def compute_handle_points(**values: Any) -> ArrayLike:
        angle = math.radians(values[control])
        radii = (radius, -radius) if both_ends else (radius,)
        return [(centre[0] + r * math.cos(angle), centre[1] + r * math.sin(angle)) for r in radii]

    return Handle(label, ax, [control], compute_handle_points)


def photo_handle(
    label: str,
    ax: Axes,
    shape: tuple[int, ...],
    controls: Sequence[str],
    offset: Sequence[float] = (0, 0),
) -> Handle:
    """Return a handle on a photo from `draw_photo`, for `controls` of a column and a row."""
    from ..plots.text_images import (
        compute_image_size_in_axes,  # deferred: Pyodide has no Matplotlib
    )

    def convert_photo_to_display(points: np.ndarray) -> np.ndarray:
        rows, columns = compute_image_size_in_axes(ax, shape)
        corner = ax.bbox.x0 + (ax.bbox.width - columns) / 2, ax.bbox.y1
        return corner + (points + offset) * (columns / shape[1], -rows / shape[0])

    return Handle(label, ax, controls, to_pixels=convert_photo_to_display)
