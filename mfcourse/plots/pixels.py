"""Convert arrays to pixels and to PNG data, with NumPy alone, so that Pyodide can do it."""

import struct
import zlib

import numpy as np

from .style import BLUE, ORANGE

_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PNG_GREY, _PNG_RGB = 0, 2  # colour types
_SIGNED_STOPS = np.array([list(bytes.fromhex(colour[1:])) for colour in (ORANGE, "#FFFFFF", BLUE)])
_SIGNED_BYTES = np.column_stack(
    [np.interp(range(255), (0, 127, 254), channel) for channel in _SIGNED_STOPS.T]
).astype(np.uint8)


def convert_to_uint8(photo: np.ndarray) -> np.ndarray:
    """Convert floats to uint8, clipping them to [0, 1] so that none wraps around."""
    if photo.dtype == np.uint8:
        return photo
    levels = np.clip(photo, 0.0, 1.0)
    levels *= 255  # in place: in Pyodide, a temporary array costs more than the arithmetic
    levels += 0.5
    return levels.astype(np.uint8)


def signed(A: np.ndarray) -> np.ndarray:
    """Convert a matrix to a colour image: blue is positive, orange negative and white zero.

    Parameters
    ----------
    A : ndarray of shape (m, n)
        The matrix. Its largest magnitude sets the colour scale.

    Returns
    -------
    ndarray of uint8, of shape (m, n, 3)
    """
    limit = float(np.abs(A).max()) or 1.0
    return _SIGNED_BYTES.take((A * (127 / limit) + 127.5).astype(np.intp), axis=0)


def encode_png(photo: np.ndarray) -> bytes:
    """Encode a grey (m x n) or colour (m x n x 3) `photo`, of bytes or of floats in [0, 1]."""
    height, width = photo.shape[:2]
    colour_type = _PNG_GREY if photo.ndim == 2 else _PNG_RGB
    rows = convert_to_uint8(photo).reshape(height, -1)
    scanlines = np.pad(rows, ((0, 0), (1, 0)))  # each starts with its filter type, 0 for none
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, colour_type, 0, 0, 0),
        b"IDAT" + zlib.compress(scanlines.tobytes()),
        b"IEND",
    ]
    return _PNG_SIGNATURE + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )
