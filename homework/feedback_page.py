"""Render a feedback notebook as one HTML file, with no script and no network request."""

import base64
import functools
import io
import string
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont
from nbformat import NotebookNode

from mfcourse_cli.rendering.cells import CellRenderer
from mfcourse_cli.rendering.fonts import find_package_file

TEMPLATE_PATH = Path(__file__).with_name("feedback_page.html")
# ASCII, accents, Greek, punctuation, letterlike symbols, operators, and italic letters.
MATH_FONT_RANGES = (
    "20-7e,b1,b7,d7,2c6-303,391-3f5,2010-2044,210e-211d,2190-2194,21d2,21d4,2202-22a5"
)
MATH_FONT_RANGES += ",22c5,22ee-22f1,27e8-27e9,1d434-1d467,1d6e2-1d71b"


def render_feedback_page(feedback: NotebookNode) -> str:
    """Return the HTML page for `feedback`, whose images must all be attachments."""
    renderer = CellRenderer(TEMPLATE_PATH.parent)
    blocks = (
        str(block)
        for index, cell in enumerate(feedback.cells)
        for block in renderer.render_cell(cell, index, show_code=True)
    )
    return string.Template(TEMPLATE_PATH.read_text("utf-8")).substitute(
        content_css=find_package_file("mfcourse_cli", "rendering/content.css").read_text("utf-8"),
        math_font=_encode_math_font(),
        body="\n".join(blocks),
    )


@functools.cache
def _encode_math_font() -> str:
    """Return `MATH_FONT_RANGES` of the maths font as base64 WOFF, to keep each page small."""
    with TTFont(find_package_file("ziamath", "fonts/STIXTwoMath-Regular.ttf")) as font:
        subsetter = subset.Subsetter(subset.Options(layout_features=["ssty"], hinting=False))
        subsetter.populate(unicodes=subset.parse_unicodes(MATH_FONT_RANGES))
        subsetter.subset(font)
        font.flavor = "woff"
        font.save(buffer := io.BytesIO())
    return base64.b64encode(buffer.getvalue()).decode("ascii")
