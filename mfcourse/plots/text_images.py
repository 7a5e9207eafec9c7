"""Text and photos drawn as bitmaps, in a tenth of the time of `Axes.text` and `Axes.imshow`."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from PIL import Image, ImageDraw

from .fonts import BOLD_FONT_PATH, REGULAR_FONT_PATH, load_font, measure_text_width, split_by_font
from .pixels import convert_to_uint8
from .style import TEXT_COLOUR

_ALIGNMENT_FRACTIONS = {"left": 0, "bottom": 0, "center": 0.5, "right": 1, "top": 1}


class _BitmapArtist(Artist):
    """At draw time, `compute_bitmap` returns RGBA rows, bottom first, and their lower left."""

    def __init__(
        self, compute_bitmap: Callable[[], tuple[np.ndarray, float, float]], zorder: float
    ) -> None:
        super().__init__()
        self.compute_bitmap, self.zorder = compute_bitmap, zorder
        self.set_in_layout(False)

    def set_clip_path(self, *_: Any, **__: Any) -> None:
        """Do nothing: bitmaps are not clipped, and computing a clip box doubles their cost."""

    def draw(self, renderer: Any) -> None:
        rgba, x, y = self.compute_bitmap()
        if np.isfinite(x + y) and max(abs(x), abs(y)) < 1e5:
            renderer.draw_image(renderer.new_gc(), round(x), round(y), rgba)


@lru_cache(maxsize=2048)
def render_text(
    text: str, size: float, color: str, bold: bool = False, halo: bool = False
) -> Image.Image:
    """Render one line of `text`, in any script, on a transparent background."""
    font_path, padding = BOLD_FONT_PATH if bold else REGULAR_FONT_PATH, 3 if halo else 1
    ascent, descent = load_font(size, font_path).getmetrics()
    text_width = int(measure_text_width(text, size, font_path)) + 1
    image = Image.new("RGBA", (text_width + 2 * padding, ascent + descent + 2 * padding))
    x, outline = float(padding), {"stroke_width": 2 * halo, "stroke_fill": "white"}
    for segment, path in split_by_font(text, font_path):
        font = load_font(size, path)
        ImageDraw.Draw(image).text((x, padding + ascent), segment, color, font, "ls", **outline)  # type: ignore[arg-type]
        x += font.getlength(segment)
    return image


@lru_cache(maxsize=2048)
def _render_text_bottom_up(
    text: str, size: float, color: str, bold: bool, halo: bool
) -> np.ndarray:
    return np.array(render_text(text, size, color, bold, halo))[::-1].copy()


def label(
    ax: Axes,
    x: float,
    y: float,
    text: object,
    *,
    size: float = 13,
    color: str = TEXT_COLOUR,
    ha: str = "center",
    va: str = "center",
    bold: bool = False,
    halo: bool = False,
    in_axes: bool = False,
) -> None:
    """Draw one line of plain text, never parsed as LaTeX. The layout reserves no space for it.

    Parameters
    ----------
    ax : Axes
        The axes to draw on.
    x, y : float
        The anchor, in data coordinates or, with `in_axes`, in axes coordinates.
    text : object
        Converted with `str`.
    size, color, ha, va, bold
        The font size in points, the colour, the alignments and the weight.
    halo : bool, default False
        Whether to add a white outline, which keeps the text legible over lines.
    """
    rgba = _render_text_bottom_up(" ".join(str(text).splitlines()), size, color, bold, halo)

    def compute_bitmap() -> tuple[np.ndarray, float, float]:
        left, bottom = (ax.transAxes if in_axes else ax.transData).transform((x, y))
        return (
            rgba,
            left - _ALIGNMENT_FRACTIONS[ha] * rgba.shape[1],
            bottom - _ALIGNMENT_FRACTIONS[va] * rgba.shape[0],
        )

    ax.add_artist(_BitmapArtist(compute_bitmap, zorder=10))


def compute_image_size_in_axes(ax: Axes, shape: tuple[int, ...]) -> tuple[int, int]:
    """Return the (rows, columns) of pixels of an image of `shape` scaled to fit `ax`."""
    scale = min(ax.bbox.height / shape[0], ax.bbox.width / shape[1])
    return max(1, round(shape[0] * scale)), max(1, round(shape[1] * scale))


def convert_to_image(photo: np.ndarray) -> Image.Image:
    """Convert floats to an 8-bit image, clipping them to [0, 1] so that none wraps around."""
    return Image.fromarray(convert_to_uint8(photo))


def draw_photo(ax: Axes, photo: np.ndarray) -> None:
    """Draw a photo as large as fits, at the top centre of the axes.

    Parameters
    ----------
    ax : Axes
        The axes to draw on.
    photo : ndarray
        A grey or colour image, as floats in [0, 1] or as bytes.
    """
    image = convert_to_image(photo)

    def compute_bitmap() -> tuple[np.ndarray, float, float]:
        rows, columns = compute_image_size_in_axes(ax, photo.shape)
        resampling = (
            Image.Resampling.NEAREST if columns >= 2 * image.width else Image.Resampling.BICUBIC
        )
        resized = image.resize((columns, rows), resampling).transpose(
            Image.Transpose.FLIP_TOP_BOTTOM
        )
        left = ax.bbox.x0 + (ax.bbox.width - columns) / 2
        return np.array(resized.convert("RGBA")), left, ax.bbox.y1 - rows

    ax.set_axis_off()
    ax.add_artist(_BitmapArtist(compute_bitmap, zorder=0))
