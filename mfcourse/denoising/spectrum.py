"""Thresholding and shrinkage of singular values, from Gavish and Donoho (2014, 2017)."""

import numpy as np


def noise_edge(shape: tuple[int, ...], sigma: float) -> float:
    """Return σ(√m + √n), about the largest singular value of white noise of `shape` (m, n)."""
    return float(sigma * np.sqrt(shape).sum())


def estimate_sigma_from_median(s: np.ndarray, shape: tuple[int, ...]) -> float:
    """Estimate σ, assuming that the median of the singular values `s` is due to noise."""
    beta = min(shape) / max(shape)
    # The Marchenko-Pastur law of s² / (σ² max(m, n)); its density is smooth in this angle.
    angle = (np.arange(2000) + 0.5) * np.pi / 2000
    x = 1 + beta - 2 * np.sqrt(beta) * np.cos(angle)
    density = np.sin(angle) ** 2 / x
    median = np.interp(density.sum() / 2, np.cumsum(density) - density / 2, x)
    return float(np.median(s) / np.sqrt(max(shape) * median))


def threshold(s: np.ndarray, shape: tuple[int, ...], sigma: float | None = None) -> float:
    """Compute the Gavish-Donoho threshold, above which a singular value is kept.

    Parameters
    ----------
    s : ndarray, all the singular values of the noisy matrix
    shape : (m, n), the shape of that matrix
    sigma : float, the noise level; by default it is estimated from the median of `s`

    Returns
    -------
    float; for a square matrix 4/√3 · √n · σ, or 2.858 times the median of `s`
    """
    sigma = estimate_sigma_from_median(s, shape) if sigma is None else sigma
    beta = min(shape) / max(shape)
    factor = np.sqrt(2 * (beta + 1) + 8 * beta / (beta + 1 + np.sqrt(beta**2 + 14 * beta + 1)))
    return float(factor * np.sqrt(max(shape)) * sigma)


def truncate_singular_values(s: np.ndarray, shape: tuple[int, ...], sigma: float) -> np.ndarray:
    """Set the singular values `s` that do not exceed `threshold` to zero."""
    return np.where(s > threshold(s, shape, sigma), s, 0)


def shrink_values(s: np.ndarray, shape: tuple[int, ...], sigma: float) -> np.ndarray:
    """Shrink singular values so as to minimise the expected squared error.

    Parameters
    ----------
    s, shape, sigma : as for `threshold`; `sigma` is required

    Returns
    -------
    ndarray like `s`: zero up to the noise edge e, and √(s² - e²) above it if m = n
    """
    high, low = noise_edge(shape, sigma), sigma * abs(shape[0] ** 0.5 - shape[1] ** 0.5)
    numerator = np.sqrt(np.maximum(s**2 - high**2, 0)) * np.sqrt(np.maximum(s**2 - low**2, 0))
    return numerator / np.where(s > 0, s, 1)
