"""An orthonormal change of basis from RGB to luminance and two chrominance channels."""

import numpy as np

COLOUR_BASIS = np.array([[1, 1, 1], [1, 0, -1], [1, -2, 1]]) / np.sqrt([[3], [2], [6]])


def drop_alpha_and_equal_channels(image: np.ndarray) -> np.ndarray:
    """Drop the alpha channel, and merge equal RGB channels, whose noise is not independent."""
    colours = np.atleast_3d(image)[..., :3]
    return colours[..., 0] if (colours == colours[..., :1]).all() else colours


def split_channels(image: np.ndarray) -> np.ndarray:
    """Convert shape (m, n) to (1, m, n), or RGB (m, n, 3) to (3, m, n) with luminance first."""
    basis = COLOUR_BASIS.astype(image.dtype)
    return image[None] if image.ndim == 2 else np.tensordot(basis, image, (1, 2))


def join_channels(channels: np.ndarray) -> np.ndarray:
    """Invert `split_channels`."""
    basis = COLOUR_BASIS.astype(channels.dtype)
    return channels[0] if len(channels) == 1 else np.tensordot(channels, basis, (0, 0))
