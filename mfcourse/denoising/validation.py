"""Validation of images and noise levels."""

from numbers import Real

import numpy as np

MAX_RANGE_EXCESS = 7  # noise of σ = 1 does not move a pixel further than this outside [0, 1]


def validate_pixels(image: np.ndarray) -> np.ndarray:
    """Return `image`, of any shape, as finite floats on the scale where white is 1."""
    image = np.asarray(image)
    if image.dtype.kind not in "biuf":
        raise ValueError(f"Expected real numbers, not {image.dtype}. mf.load_image reads a file.")
    if image.size == 0 or not np.isfinite(image).all():
        raise ValueError(f"The image of shape {image.shape} is empty, or has NaN or infinity.")
    validate_pixel_range(image)
    return image.astype(float, copy=False)


def validate_image(image: np.ndarray) -> np.ndarray:
    """Return `image` as finite floats of shape (m, n), or (m, n, c) with c = 1, 3 or 4."""
    image = validate_pixels(image)
    if image.ndim != 2 and not (image.ndim == 3 and image.shape[2] in (1, 3, 4)):
        raise ValueError(f"An image has shape (m, n), or (m, n, 3) in colour, not {image.shape}.")
    return image


def validate_photo(image: np.ndarray, tolerance: float = MAX_RANGE_EXCESS) -> np.ndarray:
    """Return `image` with shape (m, n) or (m, n, 3) and white at 1; uint8 is divided by 255."""
    image = np.asarray(image)
    image = validate_image(image / 255 if image.dtype == np.uint8 else image)
    validate_pixel_range(image, tolerance)
    return image[..., :3] if image.shape[2:] > (1,) else image.reshape(image.shape[:2])


def validate_sigma(sigma: object) -> float:
    """Return `sigma` as a float in [0, 1]."""
    if not (isinstance(sigma, Real) and 0 <= float(sigma) <= 1):
        raise ValueError(f"sigma must be from 0 to 1, not {sigma!r}. For 25 levels, use 25 / 255.")
    return float(sigma)


def validate_pixel_range(image: np.ndarray, tolerance: float = MAX_RANGE_EXCESS) -> None:
    """Raise ValueError if a pixel of `image` is more than `tolerance` outside [0, 1]."""
    if image.min() < -tolerance or image.max() > 1 + tolerance:
        raise ValueError(
            f"Pixels must range from 0 to 1, but these range from {image.min():.4g} to "
            f"{image.max():.4g}. If white is 255, divide the image (and any sigma) by 255."
        )
