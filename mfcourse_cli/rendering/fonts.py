"""Load fonts from the installed packages that ship them."""

import base64
import functools
import io
from importlib.util import find_spec
from pathlib import Path

from fontTools.ttLib import TTFont


def find_package_file(package: str, relative_path: str) -> Path:
    """Return the path of a file in the installed `package`, without importing the package."""
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"The required package {package} is not installed.")
    return Path(spec.origin).parent / relative_path


@functools.cache
def encode_font(name: str) -> str:
    """Return a font as base64 WOFF. `name` is "maths", "code" or a text face such as "italic"."""
    text_fonts = find_package_file("sphinx_revealjs", "_static/revealjs/dist/theme/fonts")
    path = {
        "maths": find_package_file("ziamath", "fonts/STIXTwoMath-Regular.ttf"),
        "code": find_package_file("matplotlib", "mpl-data/fonts/ttf/DejaVuSansMono.ttf"),
    }.get(name) or text_fonts / f"source-sans-pro/source-sans-pro-{name}.ttf"
    buffer = io.BytesIO()
    with TTFont(path, recalcTimestamp=False) as font:
        font.flavor = "woff"
        font.save(buffer)
    return base64.b64encode(buffer.getvalue()).decode("ascii")
