"""`denoise`, the entry point to the three methods."""

from collections.abc import Callable
from itertools import islice

import numpy as np

from ..support.progress import track_progress
from .colour import drop_alpha_and_equal_channels, join_channels, split_channels
from .estimation import NoiseModel, estimate_noise, fit_model_and_remove_impulses, fit_noise_model
from .impulses import remove_impulse_noise
from .patches import denoise_patches
from .spectrum import shrink_values, truncate_singular_values
from .stabilisation import invert_variance_stabilisation, stabilise_variance
from .validation import validate_image, validate_pixel_range, validate_sigma
from .whitening import FREQUENCIES, NoiseLevel

SHRINKAGE_RULES = {"truncate": truncate_singular_values, "shrink": shrink_values}
MIN_SIGMA = 1e-5  # less than one level of a 16-bit image
MIN_PROGRESS_SIZE = 1_000_000  # an array with more entries than this reports its progress


def denoise(
    noisy: np.ndarray, sigma: NoiseLevel | NoiseModel | None = None, method: str = "patches"
) -> np.ndarray:
    """Remove the noise from a grey or colour image.

    Parameters
    ----------
    noisy : ndarray of shape (m, n) or (m, n, 3), with white at 1; an alpha channel is unchanged
    sigma : float or ndarray, optional
        By default the noise is estimated. A float, such as 25 / 255, is the standard deviation of
        white noise. A multiple of `noise_spectrum(noisy)` gives a stronger or weaker effect.
    method : {"patches", "truncate", "shrink"}, default "patches"
        "patches" takes an SVD of each group of similar patches. The other two assume white noise,
        and truncate or shrink one SVD of the image: they are faster, and much less accurate.

    Returns
    -------
    ndarray with the shape of `noisy`, and floats in [0, 1]
    """
    if method not in ("patches", *SHRINKAGE_RULES):
        raise ValueError(f'method must be "patches", "truncate" or "shrink", not {method!r}.')
    is_integer, noisy = np.asarray(noisy).dtype.kind in "iu", validate_image(noisy)
    image = drop_alpha_and_equal_channels(noisy)
    if sigma is None and method == "patches":
        model, image = fit_model_and_remove_impulses(image)
    else:
        sigma = min(estimate_noise(image), 1) if sigma is None else sigma
        model = _resolve_noise_model(sigma, image)
        image = image.astype("f4" if method == "patches" else "f8")
        image = remove_impulse_noise(image, model.impulse_rates)
    white_sigma = estimate_noise(image)
    validate_pixel_range(
        noisy, 0 if is_integer else 0.5 + 6 * max(model.spectrum[0, 0], white_sigma)
    )
    if model.spectrum.max() < MIN_SIGMA and not model.impulse_rates.any():
        return noisy.clip(0, 1)
    if method == "patches":
        image = _denoise_by_patches(image, model, min(2 * white_sigma, model.spectrum.min()))
    else:
        image = _denoise_by_one_svd(image, model.spectrum[0, 0], SHRINKAGE_RULES[method])
    result = np.atleast_3d(noisy).copy()
    result[..., :3] = np.atleast_3d(image)
    return np.clip(result, 0, 1, out=result).reshape(noisy.shape)


def _resolve_noise_model(sigma: NoiseLevel | NoiseModel, image: np.ndarray) -> NoiseModel:
    """Convert `sigma` to a model for `image`, which may be a grey crop of a colour photo."""
    if isinstance(sigma, NoiseModel):
        model = sigma
    elif np.shape(sigma) in [(1, len(FREQUENCIES)), (3, len(FREQUENCIES))]:
        if not (np.isfinite(sigma).all() and np.min(sigma) >= 0):
            raise ValueError(f"A noise spectrum must be finite and non-negative, not {sigma}.")
        model = fit_noise_model(image)._replace(spectrum=np.asarray(sigma))
    else:
        model = NoiseModel(np.full((1, len(FREQUENCIES)), validate_sigma(sigma)))
    grey_spectrum = model.spectrum[:1] / np.sqrt(len(model.spectrum))
    return model._replace(spectrum=grey_spectrum) if image.ndim == 2 else model


def _denoise_by_patches(noisy: np.ndarray, model: NoiseModel, white_sigma: float) -> np.ndarray:
    """Stabilise the variance, apply `denoise_patches` with progress, and invert the transform."""
    # Two passes at each scale visit 8/3 times the pixels. A progress step is 1,000 pixels.
    step_count = 8 * noisy.shape[0] * noisy.shape[1] // 3000
    steps = iter(track_progress(range(step_count), "Denoising", noisy.size > MIN_PROGRESS_SIZE))
    estimate = denoise_patches(
        stabilise_variance(noisy, model.variance_slope),
        np.maximum(model.spectrum, MIN_SIGMA),
        report=lambda pixel_count: list(islice(steps, round(pixel_count / 1000))),
    )
    list(steps)  # closes the progress bar
    return invert_variance_stabilisation(estimate, noisy, model.variance_slope, white_sigma)


def _denoise_by_one_svd(noisy: np.ndarray, sigma: float, rule: Callable) -> np.ndarray:
    """Rebuild each channel from its own SVD, with the singular values that `rule` returns."""
    channels = []
    for A in track_progress(split_channels(noisy), "Denoising", noisy.size > 4 * MIN_PROGRESS_SIZE):
        U, s, Vt = np.linalg.svd(A, full_matrices=False)
        channels.append(U * rule(s, A.shape, sigma) @ Vt)
    return join_channels(np.array(channels))
