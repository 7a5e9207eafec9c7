"""Render a frame as pixels, for `Frame.image` and for the still of a saved notebook."""

import textwrap
from collections.abc import Sequence

from PIL import Image

from ..plots.canvas import Picture
from ..plots.rasterization import rasterize_svg
from ..plots.style import FULL_WIDTH_PIXELS, GREY, TEXT_COLOUR
from ..plots.svg_photos import SvgWithPhotos
from ..plots.text_images import render_text
from .table_images import render_table
from .tables import Table

STILL_NOTICE = "This is a still picture. For the controls, choose Run > Run All Cells."


def _rasterize_picture(picture: Image.Image | str | SvgWithPhotos) -> Image.Image:
    """Return the pixels of a `Frame.picture`."""
    if isinstance(picture, str):
        return rasterize_svg(picture)
    if isinstance(picture, SvgWithPhotos):
        return rasterize_svg(picture.embed_photos())
    return picture


def render_frame_image(
    picture: Image.Image | str | SvgWithPhotos | None, tables: Sequence[Table]
) -> Image.Image:
    """Return `picture`, with `tables` beside it if it is narrow, and otherwise below it."""
    pixels = _rasterize_picture(picture or Image.new("RGB", (0, 0)))
    if not tables:
        return pixels
    left, top = (pixels.width, 0) if pixels.width < FULL_WIDTH_PIXELS else (0, pixels.height)
    width = max(FULL_WIDTH_PIXELS, pixels.width)
    table_images = [render_table(table, (width - left) // len(tables)) for table in tables]
    height = max(pixels.height, *(top + table.height for table in table_images))
    image = Image.new("RGB", (width, height), "white")
    image.paste(pixels)
    for i, table in enumerate(table_images):
        image.paste(table, (left + i * table.width, top))
    return image


def compose_static_preview(
    frame_image: Image.Image, alt: str, example: str, caption: str
) -> Picture:
    """Return `frame_image` with `example`, `caption` and STILL_NOTICE below it."""
    width = max(frame_image.width, FULL_WIDTH_PIXELS // 2)
    texts = (example, TEXT_COLOUR), (caption, TEXT_COLOUR), (STILL_NOTICE, GREY)
    lines = [(line, colour) for text, colour in texts for line in textwrap.wrap(text, width // 11)]
    image = Image.new("RGB", (width, frame_image.height + 27 * len(lines) + 16), "white")
    image.paste(frame_image)
    for row, (line, colour) in enumerate(lines):
        line_image = render_text(line, 12, colour)
        image.paste(line_image, (12, frame_image.height + 8 + 27 * row), line_image)
    return Picture(image, " ".join(filter(None, (alt, example, caption))))
