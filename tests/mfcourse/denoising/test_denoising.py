"""`denoise` on white noise, its input validation, and the steps of the patch method."""

import subprocess
import sys
import threading
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.fft import idctn
from scipy.ndimage import gaussian_filter
from threadpoolctl import threadpool_info, threadpool_limits

import mfcourse as mf
from mfcourse import denoising as dn
from mfcourse.denoising import add_noise, colour, groups, methods, patches, psnr, whitening
from mfcourse.denoising.pyramid import downsample_image, merge_pyramid_levels
from mfcourse.denoising.spectrum import estimate_sigma_from_median
from mfcourse.denoising.validation import validate_photo
from mfcourse.support.progress import redirect_progress_to

METHODS = ["patches", "truncate", "shrink"]
SIGMA = 25 / 255
CAMERA = mf.load_image("camera")
MAN = CAMERA[100:196, 180:276]
FACE = mf.load_image("astronaut", color=True)[80:144, 190:254]


def make_low_rank_pair(m, n, s):
    """Return a matrix with singular values `s`, and that matrix plus noise of σ = 1."""
    rng = np.random.default_rng(0)
    U, V = (np.linalg.qr(rng.normal(size=(side, len(s))))[0] for side in (m, n))
    A = U * s @ V.T
    return A, A + rng.normal(size=(m, n))


def test_psnr():
    assert psnr(MAN, MAN + 0.1) == pytest.approx(20)
    assert psnr(MAN, MAN) == np.inf
    with pytest.raises(ValueError, match="differ in shape"):
        psnr(MAN, MAN[:1])
    with pytest.raises(ValueError, match="by 255"):
        psnr(MAN, MAN * 255)


def test_threshold_matches_published_constants():
    assert dn.threshold(np.ones(100), (100, 100), 2) == pytest.approx(4 / 3**0.5 * 10 * 2)
    assert dn.threshold(np.ones(100), (100, 100)) == pytest.approx(2.858, abs=5e-4)


@pytest.mark.parametrize("shape", [(200, 200), (60, 600), (600, 60)])
@pytest.mark.parametrize("sigma", [1, None])
def test_threshold_recovers_known_rank(shape, sigma):
    s = np.linalg.svdvals(make_low_rank_pair(*shape, [90, 60, 40])[1])
    assert np.sum(s > dn.threshold(s, shape, sigma)) == 3
    assert estimate_sigma_from_median(s, shape) == pytest.approx(1, rel=0.04)
    assert s[3] == pytest.approx(dn.noise_edge(shape, 1), rel=0.04)


def test_shrink_values_is_close_to_oracle():
    A, noisy = make_low_rank_pair(200, 500, [120, 60, 40, 30])
    U, s, Vt = np.linalg.svd(noisy, full_matrices=False)
    shrunk = dn.shrink_values(s, A.shape, 1)
    assert shrunk[:4] == pytest.approx(np.diag(U.T @ A @ Vt.T)[:4], abs=2.5)
    assert not shrunk[5:].any()


def test_psnr_on_camera_matches_lesson():
    noisy = add_noise(CAMERA, SIGMA)
    assert round(psnr(CAMERA, add_noise(CAMERA, SIGMA, clip=True)), 1) == 20.6
    assert psnr(CAMERA, mf.denoise(noisy, SIGMA, "truncate")) > 24.5
    assert psnr(CAMERA, mf.denoise(noisy, SIGMA, "shrink")) > 25.2
    assert psnr(CAMERA, mf.denoise(noisy, SIGMA)) > 29.8


def test_find_group_returns_nearest_patches_in_order():
    noisy = add_noise(MAN, SIGMA)
    group = dn.stack_patches(noisy, dn.find_group(noisy, 40, 50, count=10, reach=5))
    own = noisy[40:48, 50:58]
    distances = [
        np.linalg.norm(noisy[i : i + 8, j : j + 8] - own)
        for i in range(35, 46)
        for j in range(45, 56)
    ]
    assert np.linalg.norm(group - own.ravel(), axis=1) == pytest.approx(sorted(distances)[:10])


def test_find_group_ranks_reference_before_exact_copies():
    assert dn.find_group(np.zeros((40, 40)), 20, 99)[0].tolist() == [20, 32]


@pytest.mark.parametrize("shape", [(24, 64), (40, 9)])
def test_shrink_groups_matches_numpy_svd(shape):
    group = make_low_rank_pair(*shape, [40, 20])[1] + 3
    U, s, Vt = np.linalg.svd(group - group.mean(), full_matrices=False)
    expected = group.mean() + U * dn.shrink_values(s, shape, 1) @ Vt
    np.testing.assert_allclose(dn.shrink_groups(group, 1), expected, atol=1e-9)


def test_shrink_groups_with_whitening_matches_explicit_inverse():
    group = make_low_rank_pair(16, 30, [40, 20])[1]
    group -= group.mean()
    W = np.eye(30) + 0.1 * np.random.default_rng(1).normal(size=(30, 30))
    U, s, Vt = np.linalg.svd(group @ W, full_matrices=False)
    expected = U * dn.shrink_values(s, group.shape, 1) @ Vt @ np.linalg.inv(W)
    np.testing.assert_allclose(dn.shrink_groups(group, 1, W), expected, atol=1e-9)


def test_second_pass_keeps_guide_where_no_group_covers():
    result = dn.patch_pass(FACE, 1e-5, guide=FACE)
    np.testing.assert_allclose(result, FACE, atol=1e-4)


def test_shrink_guided_matches_wiener_filter_from_svd():
    guide, group = make_low_rank_pair(48, 25, [40, 20, 5])
    _, s, Vt = np.linalg.svd(guide - guide.mean(axis=0), full_matrices=False)
    centre = guide.mean(axis=0) - guide.mean() + group.mean()
    expected = centre + (group - centre) @ Vt.T * (s**2 / (s**2 + 0.46 * 48)) @ Vt
    np.testing.assert_allclose(dn.shrink_guided(group, guide, 1), expected, atol=1e-9)


@pytest.mark.parametrize("image", [MAN[:12, :9], FACE[:12, :9]])
def test_average_back_inverts_stack_patches(image):
    corners = np.array([[0, 0], [3, 0], [4, 0]])
    rebuilt = dn.average_back(dn.stack_patches(image, corners), corners, image.shape)
    np.testing.assert_allclose(rebuilt[:, :8], image[:, :8])
    assert np.isnan(rebuilt[:, 8]).all()


@pytest.mark.parametrize("level", [10, 50])
@pytest.mark.parametrize("name", ["astronaut", "brick", "camera", "chelsea", "coffee"])
def test_patch_method_outperforms_best_blur(name, level):
    clean = mf.load_image(name)[120:216, 180:276]
    noisy = add_noise(clean, level / 255)
    blur = max(psnr(clean, gaussian_filter(noisy, width)) for width in np.arange(0.3, 3, 0.1))
    assert psnr(clean, mf.denoise(noisy, level / 255)) > blur + 0.3
    assert psnr(clean, mf.denoise(noisy)) > blur  # the estimate of σ is less accurate


def test_second_pass_and_coarse_scales_each_improve_psnr():
    sky = CAMERA[:96, :128]
    noisy = add_noise(sky, SIGMA)
    one = psnr(sky, dn.patch_pass(noisy, SIGMA))
    two, halved = (psnr(sky, dn.denoise_patches(noisy, SIGMA, n)) for n in (0, 2))
    assert one + 1 < two < halved - 1


def test_merge_scales_removes_weak_detail_and_keeps_strong_detail():
    chessboard = np.indices((32, 32)).sum(axis=0) % 2 - 0.5
    weak, strong = 0.002 * chessboard, 0.2 * chessboard
    assert merge_pyramid_levels(weak, downsample_image(weak), 0.01**2).std() < 0.1 * weak.std()
    assert merge_pyramid_levels(strong, downsample_image(strong), 0.01**2) == pytest.approx(
        strong, rel=0.01
    )


@pytest.mark.parametrize("method", METHODS)
def test_joint_colour_outperforms_separate_channels(method):
    noisy = add_noise(FACE, SIGMA)
    separate = np.dstack([mf.denoise(noisy[..., c], SIGMA, method) for c in range(3)])
    assert psnr(FACE, mf.denoise(noisy, SIGMA, method)) > psnr(FACE, separate) + 1


def test_grey_rgba_matches_grey_and_keeps_alpha():
    noisy = add_noise(MAN[:40, :40], SIGMA)
    result = mf.denoise(np.dstack([noisy, noisy, noisy, np.tri(40)]))
    np.testing.assert_allclose(result, np.dstack([mf.denoise(noisy)] * 3 + [np.tri(40)]))


def test_clipping_bias_is_removed():
    clean = np.tri(64)
    result = mf.denoise(add_noise(clean, 0.2, clip=True))
    assert result[clean == 0].mean() < 0.02  # the noisy mean is 0.08
    assert result[clean == 1].mean() > 0.98


def test_saturated_black_without_white_noise_is_not_unclipped():
    clean = np.repeat([0, 0.02], 32) * np.ones((64, 1))
    noisy = dn.add_camera_noise(clean, 0.01) * (clean > 0)
    assert mf.denoise(noisy, 0.06)[:, 40:].mean() == pytest.approx(0.02, abs=0.003)


def test_unclipped_dark_image_keeps_its_mean():
    assert mf.denoise(np.full((20, 20), 0.03), 0.1) == pytest.approx(0.03)


@pytest.mark.parametrize("clean", [CAMERA[200:201], CAMERA[:, 200:201], CAMERA[200:203]])
def test_thin_images_are_denoised(clean):
    noisy = add_noise(clean, SIGMA)
    assert psnr(clean, mf.denoise(noisy)) > psnr(clean, noisy) + 4


@given(
    st.integers(1, 40),
    st.integers(1, 40),
    st.sampled_from([(), (1,), (3,), (4,)]),
    st.sampled_from([None, 0, 2e-5, 0.1, 1]),
)
@pytest.mark.filterwarnings("error")
def test_any_shape_is_preserved_and_input_is_not_modified(m, n, channels, sigma):
    noisy = np.random.default_rng(0).random((m, n, *channels))
    noisy.flags.writeable = False
    for method in METHODS:
        result = mf.denoise(noisy, sigma, method)
        assert result.shape == noisy.shape
        assert 0 <= result.min() <= result.max() <= 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (((MAN * 255).astype(np.uint8),), "by 255"),
        (((MAN * 3).astype(np.uint8), 0.5), "by 255"),
        ((MAN * 255, 25), "by 255"),
        ((MAN * 2 - 1,), "from 0 to 1"),
        ((MAN, 25), "25 / 255"),
        ((MAN, -0.1), "sigma"),
        ((MAN, np.ones(5)), "sigma"),
        ((MAN, -np.ones((1, 7))), "spectrum"),
        ((MAN, np.nan), "sigma"),
        ((MAN, "shrink"), "sigma"),
        ((MAN, 0.1, "blur"), "method"),
        (([[0, np.nan]],), "NaN"),
        (([[0, np.inf]],), "infinity"),
        ((np.zeros((0, 4)),), "empty"),
        ((np.zeros(5),), "shape"),
        ((np.zeros((3, 9, 9)),), "shape"),
        (("camera",), "load_image"),
    ],
)
def test_denoise_rejects_invalid_input(arguments, message):
    with pytest.raises(ValueError, match=message):
        mf.denoise(*arguments)


def test_result_is_independent_of_thread_count(monkeypatch):
    results = []
    for threads in 1, 5:
        monkeypatch.setattr(patches, "get_thread_limit", lambda threads=threads: threads)
        results.append(mf.denoise(add_noise(MAN, SIGMA)))
    np.testing.assert_array_equal(*results)


def test_thread_count_respects_blas_limit(monkeypatch):
    if not any(library["user_api"] == "blas" for library in threadpool_info()):
        pytest.skip("this BLAS does not report its number of threads")
    workers = set()

    def record_thread(*arguments):
        workers.add(threading.get_ident())
        return dn.find_groups(*arguments)

    monkeypatch.setattr(patches, "find_groups", record_thread)
    with threadpool_limits(1):
        dn.patch_pass(CAMERA[:128, :128], SIGMA)
    assert len(workers) == 1


def test_peak_memory_is_bounded_by_one_tile(monkeypatch):
    monkeypatch.setattr(patches, "get_thread_limit", lambda: 1)
    tracemalloc.start()
    dn.patch_pass(CAMERA[:256], SIGMA, guide=CAMERA[:256])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 25e6  # all the groups at once would be 100 MB


def test_report_receives_every_pass_at_every_scale():
    done = []
    dn.denoise_patches(MAN[:64, :64], SIGMA, report=done.append)
    assert sum(done) == pytest.approx(2 * (64**2 + 32**2 + 16**2), rel=0.01)


def test_validate_photo_accepts_uint8_and_alpha():
    assert validate_photo(np.full((2, 3, 4), 51, np.uint8)) == pytest.approx(
        np.full((2, 3, 3), 0.2)
    )
    assert validate_photo(np.zeros((2, 3, 1))).shape == (2, 3)
    with pytest.raises(ValueError, match="by 255"):
        validate_photo(MAN * 255)


def test_only_large_images_report_progress(monkeypatch, capsys):
    fractions = []
    with redirect_progress_to(fractions.append):
        mf.denoise(MAN, SIGMA)
        assert fractions == []
        monkeypatch.setattr(methods, "MIN_PROGRESS_SIZE", 100)
        mf.denoise(MAN, SIGMA)
    assert fractions == sorted(fractions) and fractions[0] == 0 and 0.9 < fractions[-1] <= 1
    assert capsys.readouterr().err == ""


def test_denoise_needs_only_numpy_and_no_threads():
    script = """
import sys, threading
sys.modules.update(dict.fromkeys(["scipy", "tqdm", "PIL", "pandas", "matplotlib"]))
threading.Thread.start = None
import numpy as np, threadpoolctl, mfcourse as mf
noisy = 0.5 + 0.1 * np.random.default_rng(0).standard_normal((40, 40))
with threadpoolctl.threadpool_limits(1):
    assert all(mf.denoise(noisy, None, method).std() < 0.03 for method in ("patches", "shrink"))
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_colour_transform_is_invertible_and_maps_grey_to_luminance():
    np.testing.assert_allclose(colour.join_channels(colour.split_channels(FACE)), FACE, atol=1e-12)
    grey = colour.split_channels(np.dstack([MAN] * 3))
    np.testing.assert_allclose(grey, [3**0.5 * MAN, 0 * MAN, 0 * MAN], atol=1e-12)


def test_whitening_gives_identity_covariance():
    spectrum = np.array([[5, 5, 4, 3, 2, 1, 0.5]]) / 255
    frequencies = np.hypot(np.arange(6)[:, None] / 6, np.arange(5) / 5)
    deviations = np.interp(frequencies, dn.FREQUENCIES, spectrum[0])
    coefficients = deviations * np.random.default_rng(0).normal(size=(20_000, 6, 5))
    noise = idctn(coefficients, axes=(1, 2), norm="ortho").reshape(-1, 30)
    (W,) = whitening.build_whitening_matrices(spectrum, 6, 5)
    np.testing.assert_allclose(np.cov((noise @ W).T), np.eye(30), atol=0.04)


@given(st.integers(1, 70), st.integers(1, 70))
def test_kernels_match_numpy_expressions(m, n):
    rng = np.random.default_rng(0)
    A, W = rng.normal(size=(2, m, n)), rng.normal(size=(n, n))
    np.testing.assert_allclose(groups.transform_rows(A, W), A @ W, atol=1e-12)

    indices, expected = rng.integers(12, size=(m, n)), np.zeros((3, 4))
    np.add.at(expected.ravel(), indices, A[0])
    np.testing.assert_allclose(groups.scatter_add(indices, A[0], (3, 4)), expected)
