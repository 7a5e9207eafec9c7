"""Crops of a photo at integer zoom, because downscaling would hide its noise."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from mfcourse.denoising.validation import validate_photo
from mfcourse.explore.controls import Slider
from mfcourse.explore.handles import photo_handle
from mfcourse.plots.canvas import figure
from mfcourse.plots.style import AMBER
from mfcourse.plots.text_images import compute_image_size_in_axes, draw_photo, label

MIN_SIDE = 16  # in pixels; a smaller photo has too few patches for a group
type CropSlices = tuple[slice, slice]


def create_pixel_panels(
    boxes: Mapping[str, tuple[int, int, int, int]],
) -> tuple[Figure, dict[str, Axes]]:
    """Create a 1200 x 504 pixel figure with axes at each (left, bottom, width, height)."""
    fig, _ = figure(0, height=4.2)
    fig.set_layout_engine("none")
    size = np.tile(fig.bbox.size, 2)
    return fig, {name: fig.add_axes(tuple(box / size)) for name, box in boxes.items()}


def get_crop_slices(
    shape: tuple[int, ...], centre: tuple[float, float], size: tuple[int, int]
) -> CropSlices:
    """Return the slices of a crop of `size` about `centre`, clamped to an image of `shape`."""
    top, left = (max(0, min(round(c - w / 2), n - w)) for c, w, n in zip(centre, size, shape))
    return slice(top, min(top + size[0], shape[0])), slice(left, min(left + size[1], shape[1]))


def draw_crop_outlines(
    ax: Axes, shape: tuple[int, ...], crops: list[CropSlices], colour: str, line_width: float
) -> None:
    """Outline `crops` of an image of `shape` that `draw_photo` has drawn in `ax`."""
    zoom = np.array(compute_image_size_in_axes(ax, shape)[::-1]) / shape[1::-1] / ax.bbox.size
    corners = np.array(
        [
            [(x.start, y.start), (x.stop, y.start), (x.stop, y.stop), (x.start, y.stop)]
            for y, x in crops
        ]
    )
    vertices = (0.5, 1) + (corners - (shape[1] / 2, 0)) * zoom * (1, -1)
    boxes = PolyCollection(
        list(vertices), facecolors="none", edgecolors=colour, linewidths=line_width
    )
    boxes.set(transform=ax.transAxes, clip_on=False)
    ax.add_collection(boxes, autolim=False)


class CropSelector:
    """A draggable crop on a thumbnail of a photo; the controls `column` and `row` position it."""

    def __init__(
        self, ax: Axes, photo: np.ndarray, size: tuple[int, int], at: tuple[float, float]
    ) -> None:
        """`size` is in pixels; `at` is the initial centre, as fractions of height and width."""
        if np.shape(at) != (2,) or not all(0 <= fraction <= 1 for fraction in at):
            raise ValueError(f"at must be two fractions from 0 to 1 (down, across), not {at!r}.")
        self.ax, self.shape = ax, photo.shape
        m, n = photo.shape[:2]
        rows, columns = get_crop_slices(photo.shape, (at[0] * m, at[1] * n), size)
        self.size = rows.stop - rows.start, columns.stop - columns.start
        self.controls = {
            "column": create_position_slider("column", n - self.size[1], columns.start, 16),
            "row": create_position_slider("row", m - self.size[0], rows.start, 16),
        }
        centre = self.size[1] / 2, self.size[0] / 2
        self.handle = photo_handle("the crop", ax, photo.shape, ["column", "row"], centre)
        stride = max(1, max(m, n) // 600)
        draw_photo(ax, photo[::stride, ::stride])
        draw_heading(ax, "whole photo")

    def get_slices(self, column: int, row: int) -> CropSlices:
        return slice(row, row + self.size[0]), slice(column, column + self.size[1])

    def draw_outline(self, column: int, row: int) -> None:
        draw_crop_outlines(self.ax, self.shape, [self.get_slices(column, row)], AMBER, 2.5)


def create_position_slider(name: str, last: int, start: int, step: int) -> Slider:
    """Create a hidden slider from 0 to `last`, for a row or column that a handle sets."""
    return Slider(name, [*range(0, last, step), last], start, hidden=True)


def draw_heading(ax: Axes, text: str) -> None:
    label(ax, 0.5, 1.01, text, va="bottom", in_axes=True)


def validate_grey_photo(photo: np.ndarray) -> np.ndarray:
    """Return `photo` as floats, if it is grey and no side is shorter than MIN_SIDE."""
    photo = validate_photo(photo, tolerance=0)
    if photo.ndim != 2 or min(photo.shape) < MIN_SIDE:
        raise ValueError(
            f"Expected a grey photo of {MIN_SIDE} × {MIN_SIDE} pixels or more, not an array of "
            f"shape {photo.shape}."
        )
    return photo
