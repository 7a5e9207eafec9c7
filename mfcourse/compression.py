"""Compress a grey photo as two factors or as a JPEG, and measure the size in bytes."""

import io
import lzma

import numpy as np
from PIL import Image

from .linalg import SVD


def as_factors(f: SVD, k: int) -> tuple[int, np.ndarray]:
    """Quantise the rank-k factors of a photo to 8 bits, and compress them with LZMA.

    Parameters
    ----------
    f : SVD
        SVD of an m × n grey photo.
    k : int
        Number of rank-1 terms to keep.

    Returns
    -------
    size : int
        Size of the compressed data in bytes.
    decoded : ndarray of shape (m, n)
        The photo decoded from that data, with values from 0 to 1.
    """
    sqrt_s = np.sqrt(f.s[:k])
    factors = np.hstack([(f.U[:, :k] * sqrt_s).T, f.Vt[:k] * sqrt_s[:, None]])  # k x (m + n)
    step = np.abs(factors).max() / 127
    quantised = np.round(factors / step).astype(np.int8)
    Pt, Qt = np.split(quantised * step, [len(f.U)], axis=1)
    return len(lzma.compress(quantised.tobytes())), np.clip(Pt.T @ Qt, 0, 1)


def as_jpeg(image: np.ndarray, quality: int) -> tuple[int, np.ndarray]:
    """Compress a photo as a JPEG.

    Parameters
    ----------
    image : ndarray of shape (m, n)
        Grey photo with values from 0 to 1.
    quality : int
        JPEG quality, from 1 to 95.

    Returns
    -------
    size : int
        Size of the compressed data in bytes.
    decoded : ndarray of shape (m, n)
        The photo decoded from that data, with values from 0 to 1.
    """
    buffer = io.BytesIO()
    photo = Image.fromarray(np.round(np.clip(image, 0, 1) * 255).astype(np.uint8))
    photo.save(buffer, "JPEG", quality=quality, optimize=True)
    return buffer.tell(), np.asarray(Image.open(buffer)) / 255
