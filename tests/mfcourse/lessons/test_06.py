import io

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter

import mfcourse as mf
from mfcourse.denoising import add_camera_noise, add_noise, patch_pass, psnr
from mfcourse.plots.text_images import convert_to_image
from mfcourse_cli import notebook_io
from tools.execution import execute_cells

SIGMA = 25 / 255
RANK_RULE = "lambda Y: int(sum((s := np.linalg.svd(Y)[1]) > {}))"
NEAREST = "lambda X, x, count: np.argsort({})[:count]"


def assert_recovers_known_rank(choose_rank):
    noise = 0.1 * np.random.default_rng(0).standard_normal((50, 50))
    assert choose_rank(np.diag([500, 20, 5] + [0] * 47) + noise) == 3


def assert_finds_nearest_rows(most_alike):
    patches = np.array([[0, 3], [2, 2], [-5, 5], [1, 0]])  # squared norms 9, 8, 50, 1
    assert sorted(most_alike(patches, np.zeros(2), 2)) == [1, 3]


def assert_outperforms_best_blur(better):
    clean = mf.load_image("camera")[110:158, 190:238]
    noisy = add_noise(clean, SIGMA)
    best_blur = max(psnr(clean, gaussian_filter(noisy, width)) for width in (0.5, 0.7, 1, 1.5))
    assert psnr(clean, better(noisy, SIGMA)) > best_blur + 1


def assert_whitens_and_shrinks(whiten_and_shrink):
    # C = diag(4, 1), so GW has singular values 10 and 1. The edge is 2√2, and √(100 - 8) = √92.
    N = np.array([[2, 1], [2, -1], [-2, 1], [-2, -1]])
    W, shrunk, estimate = whiten_and_shrink(np.diag([20.0, 1.0]), N)
    np.testing.assert_allclose(W @ W.T, np.diag([1 / 4, 1]), atol=1e-12)
    np.testing.assert_allclose(shrunk, [92**0.5, 0])
    np.testing.assert_allclose(estimate, np.diag([2 * 92**0.5, 0]), atol=1e-12)


EXPECTED = {
    "6.1": 40,
    "6.2": 3,
    "6.3": assert_recovers_known_rank,
    "6.4": {"shrinkage": "same", "blur": "worse"},
    "6.5": assert_finds_nearest_rows,
    "6.6": assert_outperforms_best_blur,
    "6.7": assert_whitens_and_shrinks,
}
EQUIVALENT_MUTANTS = {
    "6.3": {
        "s > 2.858 * np.median(s) -> s >= 2.858 * np.median(s)": "A tie has probability zero.",
    },
    "6.6": {
        f"range(0, Y.shape[{axis}], 4) -> range({bounds}, 4)": "The shifted grid still covers the "
        "image, and any method that gains 0.2 dB is right."
        for axis, bounds in [
            (0, "0 + 1, Y.shape[0]"),
            *((axis, f"0 - 1, Y.shape[{axis}]") for axis in (0, 1)),
            *((axis, f"0, Y.shape[{axis}] {sign} 1") for axis in (0, 1) for sign in "+-"),
        ]
    },
}


@pytest.fixture(scope="module")
def camera():
    return mf.load_image("camera")


@pytest.mark.parametrize(
    ("name", "answer", "verdict"),
    [
        ("6.1", "40", "Right."),
        ("6.1", "20 * np.log10(1 / 0.02)", "left out the mean"),
        ("6.1", "20 * np.log10(1 / 0.005)", "their squares"),
        ("6.1", "20 * np.log(100)", "natural"),
        ("6.2", "4", "edge"),
        ("6.3", RANK_RULE.format("2.858 * s.mean()"), "stronger signal"),
        ("6.3", RANK_RULE.format("np.median(s)"), "Half of the values"),
        ("6.3", RANK_RULE.format("mf.denoising.threshold(s, Y.shape)"), "Right."),
        ("6.4", "dict(shrinkage='Same ', blur='WORSE')", "Right."),
        ("6.4", "dict(shrinkage='the same', blur='worse')", "Right."),
        ("6.4", "dict(shrinkage='worse', blur='worse')", "about the shrinkage"),
        ("6.4", "dict(shrinkage='same', blur=3)", '"better", "same" or "worse"'),
        ("6.5", NEAREST.format("((X - x) ** 2).sum(1)") + "[::-1].tolist()", "Right."),
        ("6.5", NEAREST.format("-((X - x) ** 2).sum(1)"), "least alike"),
        ("6.5", NEAREST.format("(X - x).sum(1)"), "cancel"),
        ("6.5", NEAREST.format("abs(X - x).sum(1)"), "absolute"),
        ("6.5", "lambda X, x, n: set(((X - x) ** 2).sum(1).argsort()[:n])", "Right."),
        ("6.5", NEAREST.format("((X - x) ** 2).sum(1)") + " + 1", "from 0"),
        ("6.5", "lambda X, x, count: X[:count]", "row numbers"),
        ("6.6", "lambda Y, sigma: mf.denoise(Y, sigma, 'shrink')", "Aim for"),
        ("6.6", "mf.denoise", "package's own"),
        ("6.6", "lambda Y, sigma, f=mf.denoise: f(Y, sigma)", "package's own"),
        ("6.6", "lambda Y, sigma: mf.denoise(Y, sigma)", "package's own"),
        ("6.6", "mf.lessons.lesson06.checks._denoise_in_one_pass", "gain 0.00"),
        (
            "6.6",
            "lambda Y, sigma: mf.lessons.lesson06.checks._denoise_in_one_pass(Y, 0.9 * sigma)",
            "Right.",
        ),
    ],
)
def test_answers(get_verdict_text, name, answer, verdict):
    assert verdict in get_verdict_text(name, answer)


@pytest.mark.parametrize(
    ("original", "replacement", "verdict"),
    [
        ("Q @ np.diag(1 / np.sqrt(variances))", "np.linalg.inv(np.linalg.cholesky(C)).T", "Right."),
        ("N.T @ N / len(N)", "np.cov(N.T)", "Right."),
        ("Q @ np.diag(1 / np.sqrt(variances))", "(Q / np.sqrt(variances)).T", "transposed"),
        ("np.sqrt(variances)", "variances", "square roots"),
        (" / len(N)", "", "divide by their number"),
        ("mf.svd(G @ W)", "mf.svd(G)", "SVD of GW"),
        ("G.shape, 1", "G.shape, N.std()", "noise level after"),
        (" @ np.linalg.inv(W)", "", "still whitened"),
        ("np.linalg.inv(W)", "W.T", "not orthogonal"),
    ],
)
def test_whitening_is_checked_in_stages(original, replacement, verdict):
    exercise = mf.exercise("6.7")
    assert original in exercise.code
    assert verdict in repr(
        exercise.check(exercise.execute_answer(exercise.code.replace(original, replacement)))
    )


def test_psnr_of_each_method_matches_lesson(camera):
    Y = add_noise(camera, SIGMA)
    whole = [mf.denoise(Y, SIGMA, method) for method in ("truncate", "shrink")]
    results = [Y, *whole, gaussian_filter(Y, 1), patch_pass(Y, SIGMA)]
    scores = [psnr(camera, X.clip(0, 1)) for X in results]
    assert scores == pytest.approx([20.6, 24.6, 25.3, 27.3, 29.5], abs=0.05)


def test_row_permutation_degrades_blur_but_not_shrinkage(camera):
    clean = camera[100:228, 180:308]
    Y, order = add_noise(clean, SIGMA), np.random.default_rng(0).permutation(128)
    assert np.allclose(mf.denoise(Y[order], SIGMA, "shrink"), mf.denoise(Y, SIGMA, "shrink")[order])
    blurred, shuffled = gaussian_filter(Y, 1), gaussian_filter(Y[order], 1)
    assert psnr(clean[order], shuffled) < psnr(clean, blurred) - 3


def test_the_best_rank_falls_as_the_noise_rises(camera):
    explorer = mf.explore.noisy_rank(camera)
    assert "24.6 dB: close to the best" in explorer.frame(k=35).caption
    assert "photo is dropped" in explorer.frame(k=35, level=10).caption
    assert "noise is kept" in explorer.frame(k=35, level=50).caption
    assert explorer.presets["best at 50/255"] == {"k": 16, "level": 50}


def test_straight_edge_group_has_lower_rank_than_lens_group(camera):
    explorer = mf.explore.patch_group(camera, SIGMA)
    assert "edge: 1 of 32" in explorer.frame(row=400, column=288).caption
    assert "edge: 7 of 32" in explorer.frame(row=152, column=260).caption


@pytest.mark.parametrize(
    "photo", [np.zeros((9, 40)), np.zeros((40, 40, 3)), np.full((40, 40), 200)]
)
def test_grey_explorers_reject_invalid_photo(photo):
    with pytest.raises(ValueError, match=r"grey photo|0 to 1"):
        mf.explore.noisy_rank(photo)
    with pytest.raises(ValueError, match=r"grey photo|0 to 1"):
        mf.explore.patch_group(photo, SIGMA)


@pytest.mark.parametrize("shape", [(1, 1), (1, 40, 3), (40, 1), (3, 2000), (20, 30, 4), (9, 9, 1)])
@pytest.mark.parametrize("level", [0, 0.5])
@pytest.mark.filterwarnings("error")
def test_denoisers_accept_flat_and_thin_photos(shape, level):
    explorer = mf.explore.denoisers(np.full(shape, level), at=(1, 0))
    assert "σ = 0/255" in explorer.frame(level=0).caption
    assert "inf" not in explorer.frame(level=50).caption


def test_denoisers_estimate_noise_in_the_selected_crop():
    photo = np.full((1500, 2000), 0.5)
    photo[:, 1000:] = add_noise(photo[:, 1000:], 20 / 255, clip=True)
    caption = mf.explore.denoisers(photo, at=(0.5, 0.9)).frame(level=0).caption
    assert float(caption.split("σ = ")[1].split("/")[0]) == pytest.approx(20, abs=1)
    with pytest.raises(ValueError, match="two fractions"):
        mf.explore.denoisers(photo, at=(300, 200))


def test_handles_set_row_and_column(camera):
    for explorer in mf.explore.patch_group(camera, SIGMA), mf.explore.denoisers(camera):
        (handle,) = explorer.handles
        assert handle.get_points(explorer.start | {"row": 32, "column": 64}).tolist() == [[64, 32]]
        assert explorer.frame(row=32, column=64).image != explorer.frame().image


def test_upload_is_denoised_at_full_size_without_psnr(tmp_path):
    clean = np.linspace(0.2, 0.8, 1100)[:, None, None] * np.ones((24, 3))
    noisy, path = add_camera_noise(clean, 0.05), tmp_path / "night.png"
    convert_to_image(noisy).save(path)
    upload = mf.explore.own_noisy_photo()
    upload.show_explorer_for_file(str(path))
    caption = upload.explorer.frame().caption
    assert "24 × 1100" in caption and "dB" not in caption

    name, content = upload.explorer.downloads[0].make(**upload.explorer.start)
    assert name == "night-denoised.png"
    assert psnr(clean, np.asarray(Image.open(io.BytesIO(content))) / 255) > psnr(clean, noisy) + 5
    assert list(tmp_path.iterdir()) == [path]
    assert np.array_equal(mf.load_image(path, True, 1100), noisy)


@pytest.mark.parametrize("shape", [(1, 1), (40, 1, 3), (3, 2000)])
def test_caption_reports_no_noise_in_constant_photo(shape):
    assert "No noise" in mf.explore.cleaner(np.full(shape, 0.5)).frame().caption


def test_the_lesson_runs_with_another_photo():
    lesson = notebook_io.read_notebook(
        next(path for path in notebook_io.list_lessons() if path.name[:2] == "06")
    )
    first = next(cell for cell in lesson.cells if cell.cell_type == "code")
    assert 'mf.load_image("camera")' in first.source
    first.source = first.source.replace('("camera")', '("coffee", max_side=200)')
    assert len(list(execute_cells(lesson))) > 20


def test_preview_fills_hot_pixels():
    photo = np.full((64, 64), 0.2)
    photo[5::16, 7::16] = 1
    assert "changes by about 13" in mf.explore.cleaner(photo).frame().caption
