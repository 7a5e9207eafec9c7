"""Font selection: Matplotlib's DejaVu Sans, with system fonts for the scripts that it lacks."""

from functools import cache
from itertools import groupby
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.ft2font import FT2Font
from PIL import ImageFont

from .style import DPI

_BUNDLED_FONT_DIRECTORY = Path(matplotlib.get_data_path(), "fonts", "ttf")
REGULAR_FONT_PATH, BOLD_FONT_PATH = (
    str(_BUNDLED_FONT_DIRECTORY / "DejaVuSans.ttf"),
    str(_BUNDLED_FONT_DIRECTORY / "DejaVuSans-Bold.ttf"),
)


@cache
def load_font(size: float, path: str = REGULAR_FONT_PATH) -> ImageFont.FreeTypeFont:
    """Return the font at `path`, with `size` in points."""
    return ImageFont.truetype(path, size * DPI / 72)


def split_by_font(text: str, default_path: str = REGULAR_FONT_PATH) -> list[tuple[str, str]]:
    """Split `text` into segments, each with the path of a font that has its characters."""
    groups = groupby(text, lambda character: _find_font_for_character(character, default_path))
    return [("".join(characters), path) for path, characters in groups]


def measure_text_width(text: str, size: float, default_path: str = REGULAR_FONT_PATH) -> float:
    """Return the width in pixels of one line of `text`, with `size` in points."""
    return sum(
        load_font(size, path).getlength(segment)
        for segment, path in split_by_font(text, default_path)
    )


def find_fallback_families(text: str) -> list[str]:
    """Return Matplotlib's family names for the fonts that `text` needs besides DejaVu Sans."""
    return [_register_font(path) for _, path in split_by_font(text) if path != REGULAR_FONT_PATH]


@cache
def _register_font(path: str) -> str:
    """Register the font at `path` with Matplotlib, and return its family name."""
    font_manager.fontManager.addfont(path)  # Matplotlib's cache may predate the font
    return FT2Font(path).family_name


@cache
def _find_font_for_character(character: str, default_path: str) -> str:
    if character.isspace() or ord(character) in _read_code_points(default_path):
        return default_path
    return next(
        (path for path in _list_system_fonts() if ord(character) in _read_code_points(path)),
        default_path,
    )


@cache
def _list_system_fonts() -> list[str]:
    """Return the system's font paths: regular styles first, and larger files before smaller."""

    def get_sort_key(path: Path) -> tuple[bool, bool, int]:
        name = path.stem.lower()
        is_variant = any(
            word in name for word in ("bold", "italic", "light", "thin", "serif", "mono")
        )
        return "lastresort" in name, is_variant, -path.stat().st_size

    paths = [path for path in map(Path, sorted(font_manager.findSystemFonts())) if path.exists()]
    return [str(path) for path in sorted(paths, key=get_sort_key)]


@cache
def _read_code_points(path: str) -> np.ndarray:
    try:
        face = FT2Font(path)
    except OSError, RuntimeError:  # FreeType cannot read every installed font
        return np.array([])
    return np.fromiter(face.get_charmap() if face.scalable else (), np.int32)
