"""The noise model, and its fit to a noisy image.

The flattest patches contain noise and some texture. The power of texture falls at least as fast
as 1/f², so power that falls more slowly than that is noise. Its variance is a linear function of
intensity. JPEG quantisation hides weak noise from flat patches, and impulses are missing entries.
"""

from typing import NamedTuple

import numpy as np

from .colour import drop_alpha_and_equal_channels
from .flat_patches import measure_flat_patch_spectrum, sample_patches
from .impulses import estimate_impulse_rates, remove_impulse_noise
from .jpeg import estimate_quantisation_step
from .stabilisation import compute_relative_variance, stabilise_variance
from .validation import validate_image
from .whitening import FREQUENCIES

GRAIN, CORRELATED_GRAIN = 1 / 255, 5.5 / 255  # weaker noise is mostly kept as part of the image
CORRELATION_GAIN = 1.7  # the 1/f² law underestimates a low-pass noise spectrum by this factor
MAX_HIDDEN_STEPS = 1.5  # the largest σ that JPEG hides, in quantisation steps
MAX_HIDDEN_RATIO = 200  # of the hidden variance to the power of the chrominance


class NoiseModel(NamedTuple):
    spectrum: np.ndarray  # the noise spectrum at mid-grey
    variance_slope: float = 0  # the `slope` of stabilisation.py
    impulse_rates: np.ndarray = np.zeros(3)


def noise_spectrum(noisy: np.ndarray) -> np.ndarray:
    """Estimate the noise of an image at each frequency.

    Parameters
    ----------
    noisy : ndarray of shape (m, n) or (m, n, 3)

    Returns
    -------
    ndarray, the standard deviation at mid-grey in each channel (row) at each of FREQUENCIES
    """
    return fit_noise_model(noisy).spectrum


def estimate_noise(noisy: np.ndarray) -> float:
    """Estimate the level of white noise, from the highest frequency of the flattest patches.

    Parameters
    ----------
    noisy : ndarray of shape (m, n) or (m, n, 3)

    Returns
    -------
    float, the standard deviation; correlated noise, such as a camera's, is mostly missed
    """
    power = measure_flat_patch_spectrum(
        *sample_patches(drop_alpha_and_equal_channels(validate_image(noisy)))
    )
    return float(np.sqrt(min(_estimate_noise_floor(power), power[:, -1].min())))


def fit_noise_model(noisy: np.ndarray) -> NoiseModel:
    """Fit the impulse rates, then the variance slope, then the noise spectrum."""
    return fit_model_and_remove_impulses(noisy)[0]


def fit_model_and_remove_impulses(noisy: np.ndarray) -> tuple[NoiseModel, np.ndarray]:
    """Return the noise model, and the image without impulses that it was fitted to."""
    image = drop_alpha_and_equal_channels(validate_image(noisy)).astype(np.float32)
    rates = estimate_impulse_rates(image)
    patches, saturation = sample_patches(filled := remove_impulse_noise(image, rates))
    slope = _fit_variance_intensity_slope(patches, saturation)
    power = measure_flat_patch_spectrum(stabilise_variance(patches, slope), saturation)
    if not power.any():  # text, whose dots resemble a low rate of impulses
        rates = np.maximum(rates - 0.005, 0)
        filled = remove_impulse_noise(image, rates)
    plateau = max(_estimate_noise_floor(power) - len(power) * GRAIN**2, 0)
    # The roll-off is that of the amplitude, because detail keeps more noise than flat patches do.
    roll_off = np.sqrt(np.minimum(power / (plateau + 1e-20), 1))
    gain = CORRELATION_GAIN * plateau / (plateau + CORRELATED_GRAIN**2)
    variance = plateau * roll_off * gain ** (2 - 2 * roll_off[0, -1])  # no gain for white noise
    # JPEG's steps grow with frequency, and so does the noise that they hide.
    variance += _estimate_noise_removed_by_jpeg(image, power) * (1 + FREQUENCIES**2)
    return NoiseModel(np.sqrt(variance), slope, rates), filled


def _estimate_noise_removed_by_jpeg(image: np.ndarray, power: np.ndarray) -> float:
    """Estimate the noise that JPEG rounded to zero in flat colour patches but left on detail."""
    limit = len(power) * (MAX_HIDDEN_STEPS * estimate_quantisation_step(image)) ** 2
    variance = min(limit, MAX_HIDDEN_RATIO * power[1:, 0].sum())
    if not (variance and power[0, :3].all()):
        return 0.0
    # Quantisation steepens the spectrum: texture alone then falls as 1/f³, and with noise as 1/f².
    exponents = np.log(power[0, 0] / power[0, 1:3]) / np.log(FREQUENCIES[1:3] / FREQUENCIES[0])
    evidence = np.clip(3 - exponents.mean(), 0, 1)
    # Flat patches with more power than `limit` were not rounded to zero, so they hide nothing.
    return variance * evidence / (1 + (power[0, 2] / limit) ** 2)


def _estimate_noise_floor(power: np.ndarray) -> float:
    """Solve power = N + T / f² on each octave of each channel, and return the noise variance N."""
    low, high = [0, 1, 2, 3, 3], [2, 3, 4, 5, 6]  # indices of FREQUENCIES, about an octave apart
    decay = (FREQUENCIES[low] / FREQUENCIES[high]) ** 2
    N = np.maximum(power[:, high] - decay * power[:, low], 0) / (1 - decay)
    # Where N is a small fraction of the power, it is mostly the error of the 1/f² law.
    N = np.max(N * np.interp(N / (power[:, high] + 1e-20), [0.3, 0.5], [0, 1]), axis=1)
    # Chrominance has little texture. To the extent that its noise is white, it gives the level.
    white_variance = min(power[-1, -2:].mean(), N[-1])
    weight = min(white_variance / (0.8 * N[-1] + GRAIN**2), 1) ** 2
    return float(white_variance**weight * N.max() ** (1 - weight))


def _fit_variance_intensity_slope(patches: np.ndarray, saturation: np.ndarray) -> float:
    """Fit `compute_relative_variance` to the plateaus of 8 intensity bins, in the L1 norm."""
    planes = patches.reshape(-1, 1, *patches.shape[2:])
    if len(planes) < 8:
        return 0.0
    saturation, intensity = saturation.repeat(patches.shape[1]), planes.mean(axis=(1, 2, 3))
    bins = np.array_split(np.argsort(intensity), 8)
    plateaus = [
        _estimate_noise_floor(measure_flat_patch_spectrum(planes[b], saturation[b])) for b in bins
    ]
    means, slopes = np.clip([intensity[b].mean() for b in bins], 0, 1), np.linspace(0, 0.98, 50)
    model = np.array([compute_relative_variance(means, slope) for slope in slopes])
    residuals = np.log((np.array(plateaus) + (2 * GRAIN) ** 2) / model)
    loss = abs(residuals - np.median(residuals, axis=1, keepdims=True)).mean(axis=1)
    return float(slopes[np.argmin(loss)])
