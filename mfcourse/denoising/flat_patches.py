"""The power spectrum of the flattest patches of an image."""

import numpy as np

from .colour import COLOUR_BASIS
from .groups import get_patch_views
from .whitening import FREQUENCIES, build_dct_basis

PATCH_SIZE, SAMPLE_SIZE = 12, 8000
FLAT_FRACTION = 0.125  # of the sampled patches


def sample_patches(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return random patches, of shape (g, c, m, n), and each one's fraction of saturated pixels."""
    patches = get_patch_views(np.atleast_3d(image), PATCH_SIZE)
    count = patches.shape[0] * patches.shape[1]
    indices = np.random.default_rng(0).choice(count, min(count, SAMPLE_SIZE), replace=False)
    patches = patches[np.unravel_index(indices, patches.shape[:2])].astype(np.float32)
    saturation = ((patches == 0) | (patches == 1)).mean(axis=(1, 2, 3))
    return patches[saturation < 0.95], saturation[saturation < 0.95]  # omits blank borders


def measure_flat_patch_spectrum(patches: np.ndarray, saturation: np.ndarray) -> np.ndarray:
    """Return the mean power of the flattest `patches`, by channel and at each of FREQUENCIES."""
    g, c, m, n = patches.shape
    D, f = build_dct_basis(m, n)
    u, v = np.indices((m, n)).reshape(2, -1)
    # Omit horizontal and vertical waves: stripes and ruled lines are concentrated in them.
    is_used = ((u > 0) | (m == 1)) & ((v > 0) | (n == 1)) & (f > 1.5 / PATCH_SIZE)
    if g < 1 / FLAT_FRACTION:
        return np.zeros((c, len(FREQUENCIES)))
    D, f, is_even = D[is_used].astype(np.float32), f[is_used], (u + v)[is_used] % 2 == 0
    channels = (COLOUR_BASIS if c == 3 else np.eye(1)).astype("f4") @ patches.reshape(g, c, -1)
    power = (channels.reshape(g * c, -1) @ D.T).reshape(g, c, -1) ** 2
    # Clipping a fraction p ≤ 1/2 of normal noise leaves (1 - p)^1.75 of its variance, as measured.
    power /= ((1 - saturation) * np.maximum(1 - saturation, 0.5) ** 0.75)[:, None, None]
    # Select by one half of the coefficients and measure the other, to avoid selection bias.
    flat_power = np.zeros(power.shape[1:])
    for half in is_even, ~is_even:
        flattest = np.argsort(power[:, 0] @ half)[: int(FLAT_FRACTION * g)]
        flat_power[:, ~half] = power[flattest].mean(axis=0)[:, ~half]
    # Noise is in every row and column of a patch. Text and line art have some with no variance.
    luminance = channels[flattest, 0].reshape(-1, m, n)
    variances = [np.sort(luminance.var(i + 1)) + 255**-2 for i in (0, 1) if (m, n)[i] == max(m, n)]
    evenness = np.median(np.min([V[:, :2].mean(1) / V.mean(1) for V in variances], axis=0))
    band = abs(np.log(f[:, None] / FREQUENCIES)).argmin(axis=1)
    bands = np.unique(band)  # thin patches lack some bands, which are extrapolated as texture
    scaled = np.array([FREQUENCIES[b] ** 2 * flat_power[:, band == b].mean(axis=1) for b in bands])
    filled = np.array([np.interp(FREQUENCIES, FREQUENCIES[bands], row) for row in scaled.T])
    return np.interp(evenness, [0.08, 0.18], [0, 1]) ** 2 * filled / FREQUENCIES**2
