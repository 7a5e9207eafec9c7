"""Figures as SVG text. They need NumPy alone, so Pyodide can draw them.

A figure has the same size in pixels as a Matplotlib figure. Widths and sizes are in points.
"""

import html
import unicodedata
from collections.abc import Callable, Sequence
from operator import itemgetter

import numpy as np
from numpy.typing import ArrayLike

from .pixels import convert_to_uint8
from .style import DPI, FIGURE_WIDTH, TEXT_COLOUR
from .svg_photos import PhotoLayer, SvgWithPhotos

type View = tuple[float, float, float, float]  # left, right, bottom, top, in data coordinates
type Box = tuple[float, float, float, float]  # left, bottom, width, height, as figure fractions

PIXELS_PER_POINT = DPI / 72
FONT_SIZE = 15
FONT_FAMILY = "DejaVu Sans,Verdana,sans-serif"
TEXT_ZORDER = 10  # elements at or above it are not clipped to their panel

_WIDE_SYMBOLS = "−+=×%"
_DASH_PATTERNS = {"--": (3.7, 1.6), "-.": (6.4, 1.6, 1, 1.6), ":": (1, 1.65)}  # in line widths
_MARKER_PATHS = {  # relative to the centre, for a radius r and a diameter d
    "o": "m-{r} 0a{r} {r} 0 0 0 {d} 0a{r} {r} 0 0 0-{d} 0z",
    "s": "m-{r}-{r}h{d}v{d}h-{d}z",
    "D": "m-{r} 0l{r}-{r} {r} {r}-{r} {r}z",
    ">": "m-{r}-{r}l{d} {r}-{d} {r}z",
}


def estimate_text_width(text: str, size: float) -> float:
    """Return the approximate width of `text` in pixels. The viewer's font is not known."""
    ems = sum(
        1 if unicodedata.east_asian_width(c) in "WF" or c in _WIDE_SYMBOLS else 0.6 for c in text
    )
    return ems * size * PIXELS_PER_POINT


def _escape_xml(text: str) -> str:
    """Escape `text` for XML, replacing line breaks and the characters that XML forbids."""
    return html.escape(
        "".join(" " if unicodedata.category(c) in ("Cc", "Cs", "Cn") else c for c in text)
    )


def _format_svg_path(pixels: np.ndarray) -> str:
    """Return path data through `pixels` (n x 2). A non-finite point starts a new subpath."""
    pixels = np.where(np.isfinite(pixels).all(axis=1, keepdims=True), pixels, np.nan)
    coordinates = " %.1f %.1f" * len(pixels) % tuple(pixels.ravel().tolist())
    return "".join(f"M{subpath[1:]}" for subpath in coordinates.split(" nan nan") if subpath)


class Panel:
    """A rectangle of a figure, with data coordinates. `SvgFigure.add_panel` creates it.

    `bounds` is its left, top, right and bottom, in pixels from the figure's top left.
    Points are passed as the columns of a 2 x n array.
    """

    def __init__(self, bounds: np.ndarray, view: View) -> None:
        self.bounds, self.view = bounds, view
        self.elements: list[tuple[float, str]] = []  # the z-order and markup of each
        self.photos: list[PhotoLayer] = []

    @property
    def scale(self) -> np.ndarray:
        """The pixels per data unit in x and y. The y scale is negative if y increases upwards."""
        left, right, bottom, top = self.view
        return (self.bounds[2:] - self.bounds[:2]) / (right - left, bottom - top)

    def convert_data_to_screen(self, points: ArrayLike) -> np.ndarray:
        """Convert `points` (n x 2) from data coordinates to pixels."""
        top_left = self.view[0], self.view[3]
        return self.bounds[:2] + (np.asarray(points, dtype=float) - top_left) * self.scale

    def convert_screen_to_data(self, pixels: np.ndarray) -> np.ndarray:
        """Convert `pixels` (n x 2) to data coordinates."""
        return (pixels - self.bounds[:2]) / self.scale + (self.view[0], self.view[3])

    def _convert_columns_to_screen(self, points: ArrayLike) -> np.ndarray:
        return self.convert_data_to_screen(np.reshape(points, (2, -1)).T)

    def draw_polyline(
        self,
        points: ArrayLike,
        colour: str,
        width: float = 2,
        linestyle: str = "-",
        zorder: float = 2,
    ) -> None:
        """Draw a line through `points`, with a gap at each NaN. `linestyle` is as in Matplotlib."""
        width *= PIXELS_PER_POINT
        style = f"fill='none' stroke='{colour}' stroke-width='{width:.1f}'"
        if linestyle != "-":
            dashes = " ".join(f"{length * width:.1f}" for length in _DASH_PATTERNS[linestyle])
            style += f" stroke-dasharray='{dashes}'"
        path = _format_svg_path(self._convert_columns_to_screen(points))
        self.elements.append((zorder, f"<path {style} d='{path}'/>"))

    def draw_polygon(
        self, points: ArrayLike, fill_colour: str, edge_colour: str, zorder: float = 2
    ) -> None:
        style = f"fill='{fill_colour}' stroke='{edge_colour}' stroke-width='2.2'"
        path = _format_svg_path(self._convert_columns_to_screen(points))
        self.elements.append((zorder, f"<path {style} d='{path}z'/>"))

    def draw_markers(
        self, points: ArrayLike, colour: str, size: float = 9, marker: str = "o"
    ) -> None:
        """Draw a circle "o", square "s", diamond "D" or triangle ">" at each of `points`."""
        radius = round((size + 1) * PIXELS_PER_POINT / (2**0.5 if marker == "D" else 2), 1)
        shape = _MARKER_PATHS[marker].format(r=radius, d=2 * radius)
        pixels = self._convert_columns_to_screen(points)
        centres = pixels[np.isfinite(pixels).all(axis=1)].tolist()
        path = "".join(f"M{x:.1f} {y:.1f}{shape}" for x, y in centres)
        self.elements.append((6, f"<path fill='{colour}' d='{path}'/>"))

    def draw_photo(self, photo: np.ndarray) -> None:
        """Fit a grey or colour `photo` in the panel, below all other elements."""
        pixels = convert_to_uint8(photo).tobytes()
        self.photos.append(PhotoLayer(tuple(self.bounds.tolist()), photo.shape, pixels))

    def draw_text(
        self,
        point: ArrayLike,
        text: str,
        size: float = FONT_SIZE,
        colour: str = TEXT_COLOUR,
        *,
        anchor: str = "middle",
        offset: tuple[float, float] = (0, 0),
        halo: bool = False,
        vertical: bool = False,
    ) -> None:
        """Draw one line of plain `text`, vertically centred `offset` pixels from `point`.

        `anchor` is "start", "middle" or "end". A `halo` is a white outline.
        """
        x, y = self.convert_data_to_screen(point) + offset
        size *= PIXELS_PER_POINT
        attributes = f"x='{x:.1f}' y='{y + 0.35 * size:.1f}' font-size='{size:.0f}' fill='{colour}'"
        if anchor != "middle":
            attributes += f" text-anchor='{anchor}'"
        if halo:
            attributes += " stroke='#fff' stroke-width='5' paint-order='stroke'"
        if vertical:
            attributes += f" transform='rotate(-90 {x:.1f} {y:.1f})'"
        if np.isfinite(x + y):
            self.elements.append((TEXT_ZORDER, f"<text {attributes}>{_escape_xml(text)}</text>"))

    def render_svg_lines(self) -> list[str]:
        """Return the elements in z-order, in a nested viewport that clips them."""
        left, top, right, bottom = self.bounds
        x, y, width, height = (f"{n:.1f}" for n in (left, top, right - left, bottom - top))
        elements = sorted(self.elements, key=itemgetter(0))
        return [
            f"<svg x='{x}' y='{y}' width='{width}' height='{height}' "
            f"viewBox='{x} {y} {width} {height}'>",
            *(markup for zorder, markup in elements if zorder < TEXT_ZORDER),
            "</svg>",
            *(markup for zorder, markup in elements if zorder >= TEXT_ZORDER),
        ]


class SvgFigure:
    """A white figure whose frames are SVG text, with one element on each line.

    `height` and `width` are in inches. `breakpoints` are the fractions of the width at which a
    narrow screen may cut the figure, and show the sections one below another.
    """

    mime_type = "image/svg+xml"

    def __init__(
        self, height: float = 4, width: float = FIGURE_WIDTH, breakpoints: Sequence[float] = ()
    ) -> None:
        self.size, self.breakpoints = (round(width * DPI), round(height * DPI)), breakpoints
        self.panels: list[Panel] = []

    def add_panel(self, box: Box, view: View = (0, 1, 0, 1)) -> Panel:
        """Add a blank panel that shows `view` in `box`."""
        left, bottom, width, height = box
        fractions = left, 1 - bottom - height, left + width, 1 - bottom
        self.panels.append(Panel(np.tile(self.size, 2) * fractions, view))
        return self.panels[-1]

    def render_svg(self) -> str:
        """Return the figure as self-contained SVG text."""
        picture = self._render_picture()
        return picture if isinstance(picture, str) else picture.embed_photos()

    def _render_picture(self) -> str | SvgWithPhotos:
        width, height = self.size
        lines = [
            f"<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' "
            f"viewBox='0 0 {width} {height}' font-family='{FONT_FAMILY}' text-anchor='middle' "
            f"stroke-linejoin='round'><path fill='#fff' d='M0 0H{width}V{height}H0z'/>",
            *(line for panel in self.panels for line in panel.render_svg_lines()),
            "</svg>",
        ]
        svg, photos = "\n".join(lines), tuple(p for panel in self.panels for p in panel.photos)
        return SvgWithPhotos(svg, photos) if photos else svg

    def render_frame[T](self, draw: Callable[[], T]) -> tuple[T, str | SvgWithPhotos]:
        """Call `draw`, return its result and the picture, and remove the elements that it added."""
        fixed_counts = [(len(panel.elements), len(panel.photos)) for panel in self.panels]
        try:
            return draw(), self._render_picture()
        finally:
            for panel, (element_count, photo_count) in zip(self.panels, fixed_counts):
                del panel.elements[element_count:], panel.photos[photo_count:]

    def encode_picture(self, picture: str | SvgWithPhotos) -> bytes:
        return picture.encode()
