"""The noise model: its estimates, and the results of `denoise` when it is not given `sigma`."""

import io

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy.ndimage import gaussian_filter, median_filter

import mfcourse as mf
from mfcourse import denoising as dn
from mfcourse.denoising import add_noise, psnr
from mfcourse.denoising.estimation import fit_noise_model
from mfcourse.denoising.jpeg import estimate_quantisation_step
from mfcourse.plots.fonts import load_font
from mfcourse.plots.text_images import convert_to_image

METHODS = ["patches", "truncate", "shrink"]
SIGMA = 25 / 255
CAMERA = mf.load_image("camera")
MAN = CAMERA[100:196, 180:276]
FACE = mf.load_image("astronaut", color=True)[80:144, 190:254]


def compute_best_blur_psnr(clean, noisy):
    return max(psnr(clean, gaussian_filter(noisy, w, axes=(0, 1))) for w in np.arange(0.3, 3, 0.1))


def make_texture(side=96):
    """Return a grey texture with no flat region, whose amplitude falls as f^-1.3."""
    frequencies = np.hypot(*np.meshgrid(*[np.fft.fftfreq(side)] * 2)) + 0.02
    white = np.fft.fft2(np.random.default_rng(1).normal(size=(side, side)))
    texture = np.fft.ifft2(white / frequencies**1.3).real
    return 0.5 + 0.12 * texture / texture.std()


def round_trip_file(photo, format, max_side=1024, **options):
    """Save `photo` in `format`, and read it with `load_image`."""
    file = io.BytesIO()
    convert_to_image(photo).save(file, format, **options)
    return mf.load_image(file, photo.ndim == 3, max_side)


@pytest.mark.parametrize("clip", [False, True])
@pytest.mark.parametrize("level", [10, 50])
@pytest.mark.parametrize("clean", [MAN, FACE, np.tri(128)], ids=["grey", "colour", "drawing"])
def test_estimate_noise_recovers_sigma(clean, level, clip):
    noisy = add_noise(clean, level / 255, clip=clip)
    total = np.hypot(level / 255, dn.estimate_noise(clean))  # a photo has grain of its own
    assert dn.estimate_noise(noisy) == pytest.approx(total, rel=0.08)


def test_estimate_of_half_clipped_noise_is_within_five_percent():
    images = [add_noise(np.tri(64), 0.2, seed, clip=True) for seed in range(8)]
    estimates = [dn.noise_spectrum(image).mean() for image in images]
    assert np.mean(estimates) == pytest.approx(0.2, rel=0.05)


def test_black_border_does_not_lower_estimate():
    framed = np.pad(add_noise(MAN, SIGMA), 30)
    assert dn.estimate_noise(framed) == pytest.approx(SIGMA, rel=0.15)


def test_chrominance_reveals_white_noise_under_texture():
    texture = gaussian_filter(np.random.default_rng(1).normal(size=(128, 128)), 0.62)
    noisy = add_noise(np.dstack([0.5 + 0.1 * texture] * 3), 10 / 255)
    assert dn.noise_spectrum(noisy) == pytest.approx(10 / 255, rel=0.1)


def test_white_noise_is_estimated_from_the_only_flat_region():
    rng = np.random.default_rng(0)
    texture = gaussian_filter(rng.normal(size=(200, 200)), 0.7)
    clean = np.vstack([np.full((50, 200), 0.9), 0.4 + 0.25 * texture])
    noise = dn.noise_spectrum(add_noise(clean, 10 / 255))
    assert noise == pytest.approx(10 / 255, rel=0.1)


def test_spectrum_is_flat_for_white_noise_and_decays_for_camera_noise():
    grey = np.full((128, 128, 3), 0.5)
    white = np.full((3, len(dn.FREQUENCIES)), 0.05)
    assert dn.noise_spectrum(add_noise(grey, 0.05)) == pytest.approx(white, rel=0.08)
    luminance, *chrominance = dn.noise_spectrum(dn.add_camera_noise(grey, 0.05))
    assert luminance[0] > 1.5 * luminance[-1]
    assert all(channel[-1] < luminance[-1] for channel in chrominance)


def test_default_equals_noise_spectrum_and_multiples_scale_the_effect():
    noisy = dn.add_camera_noise(FACE, 0.06)
    noise = dn.noise_spectrum(noisy)
    weak, default, strong = (mf.denoise(noisy, sigma) for sigma in (noise / 2, None, 2 * noise))
    np.testing.assert_array_equal(default, mf.denoise(noisy, noise))
    assert psnr(noisy, weak) > psnr(noisy, default) > psnr(noisy, strong)


@pytest.mark.parametrize(("background", "foreground"), [("white", "black"), ("#223", "#9cf")])
@pytest.mark.parametrize(
    ("format", "max_side"), [("PNG", 400), ("PNG", 250), ("JPEG", 400)], ids=str
)
@pytest.mark.parametrize("points", [7, 8, 9])
def test_text_screenshot_is_unchanged(background, foreground, format, max_side, points):
    page = Image.new("RGB", (400, 200), background)
    words = 9 * "Pack my box with five dozen liquor jugs. "
    for line in range(14):
        ImageDraw.Draw(page).text((0, 14 * line), words[7 * line :], foreground, load_font(points))
    screenshot = round_trip_file(np.asarray(page) / 255, format, max_side)
    assert psnr(screenshot, mf.denoise(screenshot)) > 50


@pytest.mark.parametrize("mode", ["RGB", "L"])
@pytest.mark.parametrize("angle", [0, 90])
@pytest.mark.parametrize("points", [10, 24])
def test_screenshot_with_lines_and_large_text_is_unchanged(points, angle, mode):
    page = Image.new("RGB", (400, 300), "white")
    draw = ImageDraw.Draw(page)
    draw.rectangle((0, 0, 400, 20), "#0b3555")
    draw.rectangle((300, 20, 400, 300), "#ccc")
    for top in range(120, 300, 30):
        draw.rectangle((10, top, 280, top + 3), "#0072b2")
    draw.text((10, 40), "Five dozen jugs", "black", load_font(points))
    screenshot = np.asarray(page.rotate(angle, expand=True).convert(mode)) / 255
    assert psnr(screenshot, mf.denoise(screenshot)) > 50


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("clean", [MAN, FACE, np.tri(40), np.zeros((9, 9)), MAN[:3, :3]])
def test_small_clean_image_is_nearly_unchanged(clean, method):
    assert psnr(clean, mf.denoise(clean, method=method)) > 45


@pytest.mark.parametrize(("offset", "contrast"), [(0, 1), (0, 0.25), (0.6, 0.3)])
@pytest.mark.parametrize("name", ["astronaut", "brick", "camera", "chelsea", "coffee"])
def test_clean_dim_or_hazy_photo_is_nearly_unchanged(name, offset, contrast):
    photo = mf.load_image(name, color=True)[60:260, 120:320]
    photo = np.round(255 * (offset + contrast * photo)) / 255
    crop = photo[60:124, 60:124]
    assert psnr(crop, mf.denoise(crop, fit_noise_model(photo))) > 45


@pytest.mark.parametrize("level", [2, 5, 15])
@pytest.mark.parametrize("contrast", [1, 0.2])
def test_texture_with_weak_noise_is_not_degraded(contrast, level):
    clean = contrast * make_texture()
    noisy = add_noise(clean, level / 255)
    assert psnr(clean, mf.denoise(noisy)) > psnr(clean, noisy) - 0.1


@pytest.mark.parametrize("axis", [0, 1])
def test_stripes_do_not_raise_the_estimate(axis):
    stripes = np.expand_dims(0.04 * np.random.default_rng(0).normal(size=96), axis)
    noisy = (MAN + stripes).clip(0, 1)
    assert psnr(MAN, mf.denoise(noisy)) > psnr(MAN, noisy) - 0.1


def test_estimate_grows_continuously_with_added_noise():
    photo = round_trip_file(CAMERA[:160, :160], "PNG")
    levels = np.arange(0, 13, 2)
    estimates = [255 * dn.noise_spectrum(add_noise(photo, level / 255)).mean() for level in levels]
    assert np.diff(estimates) == pytest.approx(2, abs=0.6)


def test_poisson_noise_outperforms_blur_for_every_seed():
    clean = mf.load_image("coffee", color=True)[60:156, 200:296]
    scores = []
    for seed in range(3):
        noisy = (np.random.default_rng(seed).poisson(30 * clean) / 30).clip(0, 1)
        assert fit_noise_model(noisy).variance_slope > 0.8
        scores.append(psnr(clean, mf.denoise(noisy)))
        assert scores[-1] > compute_best_blur_psnr(clean, noisy) + 1
    assert np.ptp(scores) < 0.5


@pytest.mark.parametrize("clean", [MAN, FACE / 2], ids=["grey", "colour"])
@pytest.mark.parametrize(
    ("rate", "values"),
    [(0.003, [1]), (0.05, [0, 1]), (0.25, [0, 1]), (0.05, np.linspace(0, 1, 256))],
)
def test_impulses_are_counted_and_filled_better_than_by_median(clean, rate, values):
    rng = np.random.default_rng(0)
    noisy = np.where(rng.random(clean.shape) < rate, rng.choice(values, clean.shape), clean)
    assert fit_noise_model(noisy).impulse_rates.sum() == pytest.approx(rate, rel=0.4)
    assert psnr(clean, mf.denoise(noisy)) > psnr(clean, median_filter(noisy, 3, axes=(0, 1)))


def test_impulses_and_white_noise_are_removed_together():
    rng = np.random.default_rng(1)
    white = add_noise(MAN, 10 / 255, clip=True)
    noisy = np.where(rng.random(MAN.shape) < 0.03, rng.integers(2, size=MAN.shape), white)
    assert psnr(MAN, mf.denoise(noisy)) > psnr(MAN, mf.denoise(white)) - 1.5


@pytest.mark.parametrize(("quality", "step"), [(50, 11), (75, 6)])
def test_quantisation_step_is_found_only_in_a_cropped_jpeg(quality, step):
    photo = mf.load_image("coffee", color=True)[:300, :300]
    decoded = round_trip_file(photo, "JPEG", quality=quality)[3:, 5:]
    assert 0.7 * step < 255 * estimate_quantisation_step(decoded) <= step
    assert estimate_quantisation_step(photo) == 0


@pytest.mark.parametrize("quality", [50, 75])
@pytest.mark.parametrize("name", ["astronaut", "chelsea"])
def test_clean_jpeg_is_nearly_unchanged(name, quality):
    photo = round_trip_file(mf.load_image(name, color=True), "JPEG", quality=quality)
    crop = photo[100:164, 200:264]
    assert psnr(crop, mf.denoise(crop, fit_noise_model(photo))) > 45


def test_jpeg_that_is_changed_moves_towards_its_original():
    original = mf.load_image("coffee", color=True)[120:280, 220:380]
    decoded = round_trip_file(original, "JPEG", quality=75)
    assert psnr(original, mf.denoise(decoded)) > psnr(original, decoded) + 0.1


def test_weak_camera_noise_that_jpeg_hides_is_estimated():
    noisy = dn.add_camera_noise(np.full((160, 160, 3), 0.5), 0.025, quality=75)
    assert dn.noise_spectrum(noisy)[0].min() > 5 / 255 > 10 * dn.estimate_noise(noisy)


CORRUPTIONS = {
    "camera": lambda clean: (clean, dn.add_camera_noise(clean, 0.06)),
    "JPEG 70": lambda clean: (clean, round_trip_file(add_noise(clean, 0.06), "JPEG", quality=70)),
    "JPEG 95": lambda clean: (clean, round_trip_file(add_noise(clean, 0.06), "JPEG", quality=95)),
    "scaled": lambda clean: [
        round_trip_file(X, "PNG", 340) for X in (clean, add_noise(clean, SIGMA))
    ],
}


@pytest.mark.parametrize("corrupt", CORRUPTIONS.values(), ids=CORRUPTIONS)
@pytest.mark.parametrize("name", ["camera", "astronaut"])
def test_correlated_noise_outperforms_best_blur(name, corrupt):
    clean, noisy = corrupt(mf.load_image(name, color=name == "astronaut"))
    crop = np.s_[100:180, 170:250]
    result = mf.denoise(noisy[crop], fit_noise_model(noisy))
    assert psnr(clean[crop], result) > compute_best_blur_psnr(clean[crop], noisy[crop]) + 1


def test_texture_that_flattens_at_low_frequencies_is_not_noise():
    frequencies = np.hypot(*np.meshgrid(*[2 * np.fft.fftfreq(256)] * 2))
    white = np.fft.fft2(np.random.default_rng(0).normal(size=(256, 256)))
    texture = np.fft.ifft2(white / (frequencies**2 + 0.25**2)).real
    assert not dn.noise_spectrum(0.5 + 0.1 * texture / texture.std()).any()
