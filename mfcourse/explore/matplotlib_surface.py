"""Render the frames of a Matplotlib figure without redrawing its fixed artists."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, cast

from matplotlib.artist import Artist
from matplotlib.figure import Figure
from PIL import Image

from ..plots.canvas import copy_canvas_image, encode_jpeg
from ..plots.style import styled


class MatplotlibSurface:
    """Draws the fixed artists of `fig` once, and each frame's artists over a copy of them."""

    mime_type = "image/jpeg"

    @styled
    def __init__(self, fig: Figure) -> None:
        self._figure, self._axes = fig, fig.axes
        self._canvas = cast(Any, fig.canvas)
        self._canvas.draw()
        self.size, self.breakpoints = self._canvas.get_width_height(), ()
        self._background = self._canvas.copy_from_bbox(fig.bbox)
        self._fixed_artists = {artist for ax in self._axes for artist in ax.get_children()}
        for ax in self._axes:
            ax.set_autoscale_on(False)

    @contextmanager
    def add_temporary_artists(self) -> Iterator[None]:
        """On exit, remove the artists that were added within this context."""
        for ax in self._axes:
            ax.set_prop_cycle(None)  # reset, so that default colours are equal in every frame
        try:
            yield
        finally:
            for artist in self._find_added_artists():
                artist.remove()

    def _find_added_artists(self) -> list[Artist]:
        artists = (artist for ax in self._axes for artist in ax.get_children())
        return [artist for artist in artists if artist not in self._fixed_artists]

    @styled
    def render_frame[T](self, draw: Callable[[], T]) -> tuple[T, Image.Image]:
        """Call `draw`, return its result and the picture, and remove the artists that it added."""
        with self.add_temporary_artists():
            result = draw()
            self._canvas.restore_region(self._background)
            for artist in sorted(self._find_added_artists(), key=Artist.get_zorder):
                artist.draw(self._canvas.get_renderer())
            return result, copy_canvas_image(self._figure)

    def encode_picture(self, picture: Image.Image) -> bytes:
        return encode_jpeg(picture)
