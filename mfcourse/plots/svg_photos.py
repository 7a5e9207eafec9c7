"""The photos of an SVG frame. They stay raw pixels, which a web page displays with no decoding."""

import base64
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .pixels import encode_png


@dataclass(frozen=True)
class PhotoLayer:
    """Grey or RGB `pixels` of `shape`, fitted in `bounds` (left, top, right and bottom)."""

    bounds: tuple[float, ...]
    shape: tuple[int, ...]
    pixels: bytes

    def format_element(self, attribute: str) -> str:
        left, top, right, bottom = self.bounds
        box = f"x='{left:.1f}' y='{top:.1f}' width='{right - left:.1f}' height='{bottom - top:.1f}'"
        return f"<image {box} {attribute}/>"


@dataclass(frozen=True)
class SvgWithPhotos:
    """The text of an `SvgFigure`, and the `photos` that lie below all its other elements."""

    svg: str
    photos: tuple[PhotoLayer, ...]

    def embed_photos(
        self,
        encode_photo: Callable[[np.ndarray], bytes] = encode_png,
        mime_type: str = "image/png",
    ) -> str:
        """Return self-contained SVG text, with each photo as a data URL of `mime_type`."""

        def format_source(photo: PhotoLayer) -> str:
            content = encode_photo(np.frombuffer(photo.pixels, np.uint8).reshape(photo.shape))
            return f"href='data:{mime_type};base64,{base64.b64encode(content).decode()}'"

        return self._insert_image_elements(format_source)

    def encode(self) -> bytes:
        """Return the format that picture.js reads: SVG text, a zero byte, and each photo's pixels.

        A photo's <image> has a `data-shape` in place of an `href`.
        """
        svg = self._insert_image_elements(lambda p: f"data-shape='{' '.join(map(str, p.shape))}'")
        return b"".join([svg.encode(), b"\0", *(photo.pixels for photo in self.photos)])

    def _insert_image_elements(self, format_source: Callable[[PhotoLayer], str]) -> str:
        background, _, foreground = self.svg.partition("\n")
        elements = (photo.format_element(format_source(photo)) for photo in self.photos)
        return "\n".join([background, *elements, foreground])
