"""A frame: an explorer's output for one set of control values."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..plots.svg_photos import SvgWithPhotos
from .tables import Table

if TYPE_CHECKING:
    from PIL import Image


@dataclass(frozen=True)
class Frame:
    picture: Image.Image | str | SvgWithPhotos | None  # pixels or SVG, as the figure draws
    caption: str  # plain text
    tables: tuple[Table, ...] = ()

    @property
    def image(self) -> Image.Image:
        """The picture as pixels, with the tables rendered beside or below it."""
        from .frame_images import render_frame_image  # deferred: Pyodide has no Pillow

        return render_frame_image(self.picture, self.tables)
