"""Convert SVG text to pixels. JupyterLab shows a stored SVG only in a trusted notebook."""

import io
from dataclasses import dataclass

import resvg_py
from PIL import Image

from .canvas import Picture
from .fonts import REGULAR_FONT_PATH, split_by_font
from .svg import SvgFigure


@dataclass(frozen=True, repr=False)
class VectorPicture(Picture):
    """A picture that a notebook stores as pixels, and that decks and pages show as SVG."""

    svg: str
    narrow_svg: str  # the same content, laid out for a phone


def render_vector_picture(fig: SvgFigure, alt: str, narrow_fig: SvgFigure) -> VectorPicture:
    svg = fig.render_svg()
    return VectorPicture(rasterize_svg(svg), alt, svg, narrow_fig.render_svg())


def rasterize_svg(svg: str) -> Image.Image:
    """Render `svg` in DejaVu Sans, with system fonts only for the characters that it lacks."""
    fallback_paths = (path for _, path in split_by_font("".join(sorted(set(svg)))))
    font_paths = list(dict.fromkeys([REGULAR_FONT_PATH, *fallback_paths]))
    png = resvg_py.svg_to_bytes(svg, skip_system_fonts=True, font_files=font_paths)
    return Image.open(io.BytesIO(png)).convert("RGB")
