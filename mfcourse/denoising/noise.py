"""Synthetic noise, and PSNR."""

import io

import numpy as np

from .validation import validate_photo, validate_pixels, validate_sigma


def add_noise(clean: np.ndarray, sigma: float, seed: int = 0, clip: bool = False) -> np.ndarray:
    """Add white Gaussian noise to an image.

    Parameters
    ----------
    clean : ndarray with values in [0, 1]
    sigma : float, the standard deviation of the noise
    seed : int, default 0
    clip : bool, default False; whether to clip the result to [0, 1], as saving a file does

    Returns
    -------
    ndarray like `clean`
    """
    clean, rng = validate_pixels(clean), np.random.default_rng(seed)
    noisy = clean + validate_sigma(sigma) * rng.standard_normal(clean.shape)
    return np.clip(noisy, 0, 1) if clip else noisy


def add_camera_noise(
    clean: np.ndarray, sigma: float, seed: int = 0, quality: int = 90
) -> np.ndarray:
    """Add the noise of a Bayer sensor after bilinear demosaicing and JPEG compression.

    Parameters
    ----------
    clean, seed : as for `add_noise`
    sigma : float, the sensor's standard deviation at mid-grey; it increases with intensity
    quality : int, default 90; the JPEG quality

    Returns
    -------
    ndarray like `clean`
    """
    from PIL import Image
    from scipy.ndimage import convolve

    clean = validate_photo(clean, tolerance=0)
    sensor = validate_sigma(sigma) * np.random.default_rng(seed).standard_normal(clean.shape[:2])
    mosaic = (np.indices(sensor.shape) % 2).sum(axis=0)  # 0 red, 1 green, 2 blue
    cross, square = np.array([[0, 1, 0], [1, 4, 1], [0, 1, 0]]), np.outer([1, 2, 1], [1, 2, 1])
    kernels = enumerate([square / 4, cross / 4, square / 4])
    noise = np.dstack([convolve(sensor * (mosaic == c), K, mode="mirror") for c, K in kernels])
    colours, file = np.atleast_3d(clean), io.BytesIO()
    noisy = np.clip(colours + np.sqrt(0.5 + colours) * noise, 0, 1)
    Image.fromarray(np.round(255 * noisy).astype(np.uint8)).save(file, "JPEG", quality=quality)
    return np.asarray(Image.open(file).convert("L" if clean.ndim == 2 else "RGB")) / 255


def psnr(clean: np.ndarray, estimate: np.ndarray) -> float:
    """Compute the peak signal-to-noise ratio.

    Parameters
    ----------
    clean, estimate : ndarrays of equal shape, with white at 1

    Returns
    -------
    float, in decibels; higher is better, and equal images give infinity
    """
    clean, estimate = validate_pixels(clean), validate_pixels(estimate)
    if clean.shape != estimate.shape:
        raise ValueError(f"clean and estimate differ in shape: {clean.shape}, {estimate.shape}.")
    mse = np.mean((clean - estimate) ** 2)
    return float(-10 * np.log10(mse)) if mse else np.inf
