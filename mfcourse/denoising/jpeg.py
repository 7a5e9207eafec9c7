"""The quantisation step of a decoded JPEG image, which may have been cropped."""

import numpy as np

from .groups import get_patch_views
from .whitening import build_dct_basis


def estimate_quantisation_step(image: np.ndarray) -> float:
    """Estimate the step of the lowest horizontal DCT frequency, or 0 if there is no evidence.

    On the 8 x 8 grid of a JPEG image, each coefficient c is a multiple of the step q, so
    cos(2πc / q) has mean 1. Otherwise its mean is 0. The best q is scaled by that mean.
    """
    if min(image.shape[:2]) < 16:
        return 0.0
    crop = 255 * image[tuple(slice(max(k // 2 - 160, 0), k // 2 + 160) for k in image.shape[:2])]
    luma = crop if crop.ndim == 2 else crop @ [0.299, 0.587, 0.114]
    basis_patch = build_dct_basis(8, 8)[0][1].reshape(8, 8)
    coefficients = np.einsum("ijkl,kl->ij", get_patch_views(luma), basis_patch).astype(np.float32)
    steps, scores = np.arange(2, 25, dtype=np.float32), []
    for i, j in np.ndindex(8, 8):
        ratios = coefficients[i::8, j::8].reshape(-1, 1) / steps
        is_nonzero = abs(ratios) > 0.5  # zero is a multiple of every step
        count = is_nonzero.sum(axis=0) + 1
        mean = np.sum(np.cos(2 * np.pi * ratios) * is_nonzero, axis=0) / count
        scores.append(mean - 3 / np.sqrt(count))  # a lower confidence bound
    best_scores = np.max(scores, axis=0).clip(0)
    return float(steps[best_scores.argmax()] * best_scores.max() / 255)
