"""A variance-stabilising transform, for noise whose variance increases linearly with intensity."""

import numpy as np


def compute_relative_variance(intensity: np.ndarray, slope: float) -> np.ndarray:
    """Return the variance relative to mid-grey. `slope` is 0 for constant noise, 1 for Poisson."""
    return np.maximum(1 + slope * (2 * intensity - 1), 0)


def stabilise_variance(image: np.ndarray, slope: float) -> np.ndarray:
    """Apply the generalised Anscombe transform, which gives every intensity mid-grey's noise."""
    return 0.5 + (2 * image - 1) / (1 + np.sqrt(compute_relative_variance(image, slope)))


def invert_variance_stabilisation(
    estimate: np.ndarray, noisy: np.ndarray, slope: float, sigma: float
) -> np.ndarray:
    """Map each value of `estimate` to the intensity whose transformed noisy values have that mean.

    This also removes the bias of white noise of level `sigma` that was clipped to [0, 1], in
    proportion to the ratio of observed to predicted saturated pixels in `noisy`.
    """
    levels, z = np.linspace(0, 1, 1025), np.linspace(-5, 5, 201)
    probability = np.exp(-(z**2) / 2) / np.exp(-(z**2) / 2).sum()
    values = levels[:, None] + np.outer(sigma * compute_relative_variance(levels, slope) ** 0.5, z)
    saturation = (values.clip(0, 1) != values) @ probability
    predicted_count = np.interp(estimate, stabilise_variance(levels, slope), saturation).sum()
    clipping = min(np.sum((noisy == 0) | (noisy == 1)) / (predicted_count + 1), 1)
    values += clipping * (values.clip(0, 1) - values)
    return np.interp(estimate, stabilise_variance(values, slope) @ probability, levels)
