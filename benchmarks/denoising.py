"""`mf.denoise` on a panel of images and kinds of noise, and against BM3D.

For real noise, set MFCOURSE_NOISY_PAIRS to a directory of NAME_real.* photos, each with its clean
NAME_mean.*, as in the PolyU data set. Every fifth pair is used.
"""

import io
import os
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.cbook import get_sample_data
from PIL import Image
from scipy.fft import dctn, idctn
from scipy.ndimage import gaussian_filter, maximum_filter, median_filter
from scipy.stats import kurtosis
from sklearn.datasets import load_sample_image

import mfcourse as mf
from mfcourse.denoising import add_camera_noise, add_noise, psnr
from mfcourse.denoising.flat_patches import measure_flat_patch_spectrum, sample_patches

from .harness import ReportRow, measure_min_run_time

type ImageFunction = Callable[[np.ndarray], np.ndarray]
type ImagePair = tuple[np.ndarray, np.ndarray]  # clean and noisy
type Panel = dict[str, np.ndarray]

# Sample images of scikit-image, scikit-learn and Matplotlib. The second panel set no constant.
PANELS = {
    "development": "moon grass gravel camera page cell astronaut coffee chelsea "
    "immunohistochemistry hubble_deep_field brick coins clock text rocket retina "
    "stereo_motorcycle grace_hopper china",
    "held-out": "flower microaneurysms",
}
BM3D_PANEL = "brick coins clock text rocket retina stereo_motorcycle"


def crop_centre(image: np.ndarray, side: int) -> np.ndarray:
    top, left = (max(n - side, 0) // 2 for n in image.shape[:2])
    return image[top : top + side, left : left + side]


def load_sample(name: str) -> np.ndarray:
    from skimage import data

    if name == "grace_hopper":
        return np.asarray(Image.open(get_sample_data(f"{name}.jpg", asfileobj=False))) / 255
    if name in ("china", "flower"):
        return load_sample_image(f"{name}.jpg") / 255
    sample = getattr(data, name)()
    return (sample[0] if isinstance(sample, tuple) else sample) / 255


def load_benchmark_images(names: str, side: int) -> Panel:
    return {name: crop_centre(load_sample(name), side) for name in names.split()}


def quantise_image(image: np.ndarray) -> np.ndarray:
    return np.round(255 * image.clip(0, 1)) / 255


def add_poisson_noise(clean: np.ndarray, seed: int = 0) -> np.ndarray:
    """Simulate a sensor that counts 30 photons at white."""
    return np.random.default_rng(seed).poisson(30 * clean) / 30


def add_impulse_noise(clean: np.ndarray, rate: float, values: list[float]) -> np.ndarray:
    rng = np.random.default_rng(0)
    return np.where(rng.random(clean.shape) < rate, rng.choice(values, clean.shape), clean)


def add_row_stripe_noise(clean: np.ndarray) -> np.ndarray:
    return (clean.T + 0.03 * np.random.default_rng(0).standard_normal(len(clean))).T


def compress_image(image: np.ndarray, quality: int) -> np.ndarray:
    file = io.BytesIO()
    Image.fromarray(np.round(255 * image).astype(np.uint8)).save(file, "JPEG", quality=quality)
    return np.asarray(Image.open(file)) / 255


def add_noise_and_jpeg_compress(clean: np.ndarray) -> np.ndarray:
    """Add white noise of σ = 20 / 255, then compress as JPEG at quality 70."""
    return compress_image(add_noise(clean, 20 / 255, clip=True), 70)


def compute_best_blur_psnr(clean: np.ndarray, noisy: np.ndarray) -> float:
    widths = np.geomspace(0.3, 5, 20)
    return max(psnr(clean, gaussian_filter(noisy, width, axes=(0, 1))) for width in widths)


def compute_median_filter_psnr(clean: np.ndarray, noisy: np.ndarray) -> float:
    return psnr(clean, median_filter(noisy, 3, axes=(0, 1)))


BASELINES = {
    "the input": psnr,
    "the best blur": compute_best_blur_psnr,
    "a 3 × 3 median": compute_median_filter_psnr,
}
NOISE_KINDS: dict[str, tuple[ImageFunction, str]] = {
    "white noise, σ = 2": (partial(add_noise, sigma=2 / 255), "the input"),
    "white noise, σ = 5": (partial(add_noise, sigma=5 / 255), "the input"),
    "row stripes": (add_row_stripe_noise, "the input"),
    "simulated camera noise": (partial(add_camera_noise, sigma=0.05), "the input"),
    "JPEG compression alone": (partial(compress_image, quality=75), "the input"),
    "white noise saved as JPEG": (add_noise_and_jpeg_compress, "the best blur"),
    "Poisson noise": (add_poisson_noise, "the best blur"),
    "5% salt and pepper": (partial(add_impulse_noise, rate=0.05, values=[0, 1]), "a 3 × 3 median"),
    "0.2% hot pixels": (partial(add_impulse_noise, rate=0.002, values=[1]), "a 3 × 3 median"),
}
CLEAN_KINDS: dict[str, ImageFunction] = {
    "clean": lambda image: image,
    "dim": lambda image: image / 4,
    "hazy": lambda image: 0.6 + 0.3 * image,
    "clean, saved as JPEG": partial(compress_image, quality=75),
}


def measure_denoiser_time_and_psnr(
    method: ImageFunction, pairs: list[ImagePair]
) -> tuple[float, np.ndarray]:
    """Return the total seconds, and the PSNR of each result."""
    runs = [measure_min_run_time(partial(method, noisy), repeats=1) for _, noisy in pairs]
    scores = [psnr(clean, result.clip(0, 1)) for (clean, _), (_, result) in zip(pairs, runs)]
    return sum(seconds for seconds, _ in runs), np.array(scores)


def format_lowest_image_scores(panel: Panel, scores: np.ndarray) -> str:
    return ", ".join(f"{list(panel)[i]} {scores[i]:z.1f}" for i in np.argsort(scores)[:7])


def benchmark_denoising_on_image_set(title: str, panel: Panel) -> Iterator[ReportRow]:
    """Score `mf.denoise`, which is not told the noise, on every kind of input."""
    for kind, transform in CLEAN_KINDS.items():
        images = [quantise_image(transform(image)) for image in panel.values()]
        seconds, scores = measure_denoiser_time_and_psnr(mf.denoise, list(zip(images, images)))
        quality = f"lowest PSNR: {format_lowest_image_scores(panel, scores)}"
        yield ReportRow(f"{title}: {kind}", seconds, quality=quality)
    for kind, (corrupt, baseline) in NOISE_KINDS.items():
        pairs = [(clean, quantise_image(corrupt(clean))) for clean in panel.values()]
        seconds, scores = measure_denoiser_time_and_psnr(mf.denoise, pairs)
        gains = scores - [BASELINES[baseline](*pair) for pair in pairs]
        lowest = format_lowest_image_scores(panel, gains)
        quality = f"{gains.mean():z.1f} dB over {baseline}; lowest: {lowest}"
        yield ReportRow(f"{title}: {kind}", seconds, quality=quality)
    yield measure_seed_difference(title, panel)


def measure_seed_difference(title: str, panel: Panel) -> ReportRow:
    """Find the image whose score on Poisson noise differs most between two seeds."""
    pairs = [(x, add_poisson_noise(x, seed).clip(0, 1)) for x in panel.values() for seed in (1, 2)]
    seconds, scores = measure_denoiser_time_and_psnr(mf.denoise, pairs)
    differences = abs(scores[::2] - scores[1::2])
    i = int(differences.argmax())
    blur_difference = abs(
        compute_best_blur_psnr(*pairs[2 * i]) - compute_best_blur_psnr(*pairs[2 * i + 1])
    )
    quality = (
        f"at most {differences[i]:.2f} dB apart ({list(panel)[i]}, where the best blur is "
        f"{blur_difference:.2f} apart); next {np.sort(differences)[-2]:.2f}"
    )
    return ReportRow(f"{title}: Poisson noise, two seeds", seconds, quality=quality)


def benchmark_without_added_noise(name: str, image: np.ndarray) -> ReportRow:
    """Describe the residual that `mf.denoise` removes from an image with no added noise."""
    seconds, result = measure_min_run_time(partial(mf.denoise, image), repeats=1)
    residual = image - result
    correlation = np.corrcoef(residual[:, 1:].ravel(), residual[:, :-1].ravel())[0, 1]
    before, after = (np.atleast_3d(X).mean(axis=2) for X in (image, result))
    background = np.median(before)
    is_peak = (before == maximum_filter(before, 5)) & (before > background + 30 / 255)
    height_ratio = np.median((after[is_peak] - background) / (before[is_peak] - background))
    quality = (
        f"σ = {255 * residual.std():.1f}, excess kurtosis {kurtosis(residual, axis=None):.1f}, "
        f"lag-1 correlation {correlation:.2f}; peaks keep {height_ratio:.0%} of their height"
    )
    return ReportRow(f"{name}: residual", seconds, quality=quality)


def apply_oracle_filter(clean: np.ndarray, noisy: np.ndarray) -> np.ndarray:
    """Apply a Wiener filter that is given the smoothed power spectra of `clean` and the noise."""
    mean = clean.mean(axis=(0, 1))
    X, Y = (dctn(image - mean, axes=(0, 1), norm="ortho") for image in (clean, noisy))
    power = gaussian_filter(X**2, 2, axes=(0, 1))
    gain = power / (power + (noisy - clean).var(axis=(0, 1)))
    return mean + idctn(gain * Y, axes=(0, 1), norm="ortho")


def benchmark_oracle_against_blur(name: str, clean: np.ndarray) -> ReportRow:
    """Compare `apply_oracle_filter` with the best blur, on Poisson noise."""
    noisy = quantise_image(add_poisson_noise(clean))
    seconds, scores = measure_denoiser_time_and_psnr(
        partial(apply_oracle_filter, clean), [(clean, noisy)]
    )
    quality = f"{scores[0] - compute_best_blur_psnr(clean, noisy):.1f} dB over the best blur"
    return ReportRow(f"{name}: oracle Wiener filter", seconds, quality=quality)


def compare_with_bm3d(title: str, images: list[np.ndarray], level: int) -> ReportRow:
    """Compare on white noise of σ = `level` / 255, which both methods are given."""
    import bm3d

    sigma = level / 255
    pairs = [(image, add_noise(image, sigma)) for image in images]
    peer = partial(bm3d.bm3d if images[0].ndim == 2 else bm3d.bm3d_rgb, sigma_psd=sigma)
    seconds, scores = measure_denoiser_time_and_psnr(partial(mf.denoise, sigma=sigma), pairs)
    peer_seconds, peer_scores = measure_denoiser_time_and_psnr(peer, pairs)
    quality = f"PSNR {scores.mean():.2f} against {peer_scores.mean():.2f}"
    return ReportRow(f"{title}, σ = {level}", seconds, "BM3D", peer_seconds, quality)


def load_real_pairs(directory: str, step: int) -> list[ImagePair]:
    paths = sorted(Path(directory).glob("*_real.*"))[::step]
    if not paths:
        raise ValueError(f"MFCOURSE_NOISY_PAIRS={directory} has no photos named NAME_real.*")
    load = partial(mf.load_image, color=True, max_side=8000)
    return [(load(p.with_name(p.name.replace("_real.", "_mean."))), load(p)) for p in paths]


def compare_grain(names: list[str], pairs: list[ImagePair]) -> Iterator[ReportRow]:
    """Find the real pair whose flat patches have the luminance spectrum nearest to a sample's."""
    images = [*map(load_sample, names), *(noisy for _, noisy in pairs)]
    spectra = np.array(
        [255 * measure_flat_patch_spectrum(*sample_patches(x))[0] ** 0.5 for x in images]
    )
    real_spectra = spectra[len(names) :]
    for name, spectrum in zip(names, spectra):
        i = int(np.linalg.norm(real_spectra - spectrum, axis=1).argmin())
        seconds, scores = measure_denoiser_time_and_psnr(mf.denoise, [pairs[i]])
        quality = (
            f"σ by frequency {spectrum.round(1)} against {real_spectra[i].round(1)}; "
            f"that pair gains {scores[0] - psnr(*pairs[i]):.1f} dB"
        )
        yield ReportRow(f"{name}: nearest real pair", seconds, quality=quality)


def benchmark_real_noisy_photos(pairs: list[ImagePair]) -> ReportRow:
    seconds, scores = measure_denoiser_time_and_psnr(mf.denoise, pairs)
    inputs = np.array([psnr(*pair) for pair in pairs])
    quality = (
        f"PSNR {inputs.mean():.2f} to {scores.mean():.2f}; least gain {min(scores - inputs):.2f}"
    )
    return ReportRow(f"{len(pairs)} real photos", seconds, quality=quality)


def benchmark_large_photo_denoising(m: int, n: int) -> ReportRow:
    coffee = mf.load_image("coffee", color=True)
    noisy = add_camera_noise(np.pad(coffee, [(0, m), (0, n), (0, 0)], "reflect")[:m, :n], 0.04)
    tracemalloc.start()  # tracing adds overhead, so the time is an upper bound
    seconds, _ = measure_min_run_time(partial(mf.denoise, noisy), repeats=1)
    peak_bytes = tracemalloc.get_traced_memory()[1] + noisy.nbytes
    tracemalloc.stop()
    quality = f"{peak_bytes / 1e9:.2f} GB, including the input"
    return ReportRow(f"A colour photo of {n} × {m}", seconds, quality=quality)


def run_benchmarks(quick: bool) -> Iterator[ReportRow]:
    side = 64 if quick else 160
    for title, names in PANELS.items():
        yield from benchmark_denoising_on_image_set(title, load_benchmark_images(names, side))
    for name, image in load_benchmark_images("hubble_deep_field grace_hopper coins", side).items():
        yield benchmark_without_added_noise(name, image)
    for name, image in load_benchmark_images(
        "cell hubble_deep_field grass gravel microaneurysms", side
    ).items():
        yield benchmark_oracle_against_blur(name, image)
    samples = load_benchmark_images(BM3D_PANEL, side).values()
    for title, ndim in ("grey", 2), ("colour", 3):
        for level in (25,) if quick else (15, 25, 50):
            yield compare_with_bm3d(title, [x for x in samples if x.ndim == ndim], level)
    if directory := os.environ.get("MFCOURSE_NOISY_PAIRS"):
        yield benchmark_real_noisy_photos(load_real_pairs(directory, 34 if quick else 5))
        grainy_names = ["hubble_deep_field", "grace_hopper"]
        yield from compare_grain(grainy_names, load_real_pairs(directory, 34 if quick else 1))
    yield benchmark_large_photo_denoising(*((750, 1000) if quick else (3000, 4000)))
