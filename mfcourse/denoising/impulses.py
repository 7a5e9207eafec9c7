"""Impulse noise (salt-and-pepper noise and hot pixels), treated as missing entries."""

from functools import reduce

import numpy as np

from .pyramid import blur_image


def estimate_impulse_rates(image: np.ndarray) -> np.ndarray:
    """Estimate the fractions of pixels that were replaced by 0, by 1, and by any other value.

    An outlier lies far outside the range of 12 neighbours. Each rate is the number of outliers
    divided by the number of pixels at which such an impulse would have been an outlier.
    """
    m, n = image.shape[:2]
    if min(m, n) < 5:
        return np.zeros(3)
    offsets = [(i, j) for i, j in np.ndindex(5, 5) if abs(i - 2) + abs(j - 2) <= 2]
    neighbours = [image[i : m - 4 + i, j : n - 4 + j] for i, j in offsets]
    centre = neighbours.pop(6).clip(0, 1)
    low, high = reduce(np.minimum, neighbours), reduce(np.maximum, neighbours)
    # In strong Gaussian noise a range can be small by chance, so a low quantile bounds it below.
    margin = 2 * np.maximum(high - low, np.quantile((high - low)[::4], 0.02)) + 0.1
    low, high = (low - margin).clip(0, 1), (high + margin).clip(0, 1)
    outliers = centre[(centre < low) | (centre > high)]
    counts = [np.sum(outliers == 0), np.sum(outliers == 1), np.sum(outliers % 1 > 0)]
    return counts / (1 + np.array([np.sum(low > 0), np.sum(high < 1), np.sum(1 - high + low)]))


def remove_impulse_noise(image: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """Move each pixel towards its neighbours' mean by its probability of being an impulse."""
    if not rates.any():
        return image
    if image.ndim == 3:
        return np.dstack([remove_impulse_noise(image[..., c], rates) for c in range(3)])
    prior = np.select([image == 0, image == 1], list(rates[:2]), rates[2]).astype(np.float32)
    validity = np.ones_like(image)
    for _ in range(6):  # expectation-maximisation: logistic errors, scaled by their geometric mean
        prediction = _average_neighbouring_pixels(image, validity)
        error = abs(image - prediction)
        scale = np.exp(blur_image(_average_neighbouring_pixels(np.log(error + 1 / 255), validity)))
        tail = 1 / (1 + np.exp(np.minimum(error / scale, 50)))
        likelihood = np.where((image == 0) | (image == 1), tail, tail * (1 - tail) / scale)
        validity = np.maximum(likelihood / (likelihood + prior), 1e-4)
    return prediction + validity * (image - prediction)


def _average_neighbouring_pixels(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the weighted mean of the 8 neighbours of each entry of `values`."""
    return np.divide(*(blur_image(X) - X / 4 for X in (weights * values, weights)))
