"""Noise spectra, and the matrices that whiten correlated noise.

A noise spectrum is the standard deviation of the noise's orthonormal DCT coefficients, with a row
for each channel of colour.py and a column for each of FREQUENCIES. For white noise it is constant.
"""

import numpy as np

# In half-cycles per pixel: stripes one pixel wide have frequency 1, and a chessboard has √2.
FREQUENCIES = np.array([0.18, 0.26, 0.39, 0.54, 0.72, 0.93, 1.13])

type NoiseLevel = float | np.ndarray  # the σ of white noise, or a noise spectrum


def build_dct_basis(m: int, n: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the orthonormal DCT basis of flattened m x n patches as rows, and each frequency."""
    D = np.kron(*(np.cos(np.pi * np.outer(range(k), np.arange(k) + 0.5) / k) for k in (m, n)))
    frequencies = np.hypot(np.arange(m)[:, None] / m, np.arange(n) / n).ravel()
    return D / np.linalg.norm(D, axis=1, keepdims=True), frequencies


def interpolate_spectrum(sigma: NoiseLevel, frequencies: np.ndarray) -> np.ndarray:
    """Evaluate `sigma` at `frequencies`, with a row for each channel (one row for a scalar)."""
    spectrum = np.atleast_2d(sigma * np.ones(len(FREQUENCIES)))
    return np.array([np.interp(frequencies, FREQUENCIES, channel) for channel in spectrum])


def build_whitening_matrices(sigma: NoiseLevel, m: int, n: int) -> np.ndarray:
    """Return for each channel the W for which `group @ W` has white noise of σ = 1."""
    D, frequencies = build_dct_basis(m, n)
    return np.array([D.T @ np.diag(1 / d) @ D for d in interpolate_spectrum(sigma, frequencies)])
