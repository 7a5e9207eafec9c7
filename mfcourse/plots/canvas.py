"""Creating figures, and rendering them as pictures for a notebook."""

import base64
import io
from dataclasses import dataclass
from typing import Any

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from .fonts import find_fallback_families
from .style import DPI, FIGURE_WIDTH, styled

DISPLAY_SCALE = 0.75  # CSS pixels in a notebook for each pixel of a picture
MAX_PNG_BYTES = 90_000  # a larger PNG is replaced by a JPEG if that is smaller


class _FallbackFontCanvas(FigureCanvasAgg):
    def draw(self) -> None:
        """Add the fallback fonts that each text needs for its script, and draw the figure."""
        for text in self.figure.findobj(Text):
            if fallback_families := find_fallback_families(text.get_text()):
                text.set_fontfamily(["DejaVu Sans", *fallback_families])
        super().draw()


@styled
def figure(
    rows: int = 1, columns: int = 1, height: float = 4, width: float = FIGURE_WIDTH, **options: Any
) -> tuple[Figure, Any]:
    """Create a figure with a white background, which is legible in every theme.

    Parameters
    ----------
    rows, columns : int, default 1
        The grid of axes. With `rows=0` the figure has none.
    height, width : float, default 4 and 10
        The size in inches.
    **options
        Passed to `Figure.subplots`.

    Returns
    -------
    fig : Figure
    axes : Axes, ndarray of Axes, or None
    """
    fig = Figure(figsize=(width, height), dpi=DPI, layout="constrained", facecolor="white")
    _FallbackFontCanvas(fig)
    return fig, fig.subplots(rows, columns, **options) if rows else None


def copy_canvas_image(fig: Figure) -> Image.Image:
    """Return a copy of the pixels on the canvas of `fig`, without drawing it."""
    canvas: Any = fig.canvas
    return Image.frombytes("RGB", canvas.get_width_height(), canvas.buffer_rgba(), "raw", "RGBX")


def encode_jpeg(image: Image.Image) -> bytes:
    """Encode `image` at a quality whose artefacts cannot be mistaken for those of a low rank."""
    file = io.BytesIO()
    image.save(file, "JPEG", quality=92, subsampling=0)
    return file.getvalue()


@dataclass(frozen=True, repr=False)
class Picture:
    """A rendered figure with its alt text."""

    image: Image.Image
    alt: str

    def __repr__(self) -> str:
        return self.alt

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        file = io.BytesIO()
        self.image.save(file, "PNG")
        mime_type, data = "image/png", file.getvalue()
        if len(data) > MAX_PNG_BYTES:
            mime_type, data = min(
                (mime_type, data), ("image/jpeg", encode_jpeg(self.image)), key=lambda c: len(c[1])
            )
        return (
            {"text/plain": self.alt, mime_type: base64.b64encode(data).decode("ascii")},
            {mime_type: {"alt": self.alt, "width": round(self.image.width * DISPLAY_SCALE)}},
        )


@styled
def render_picture(fig: Figure, alt: str) -> Picture:
    """Draw `fig`, and return it as a picture with the alt text `alt`."""
    fig.canvas.draw()
    return Picture(copy_canvas_image(fig), alt)
