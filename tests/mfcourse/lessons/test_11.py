import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import orth
from scipy.sparse import csr_array
from sklearn.decomposition import PCA

import mfcourse as mf

POWER_TEMPLATE = """
def power(A, v, steps):
    for _ in range(steps):
        v = {step}
        v = v / {divisor}
    v = v / np.linalg.norm(v)
    return {sigma}, {sign}v
"""
CORRECT_FIELDS = {
    "step": "A.T @ (A @ v)",
    "divisor": "np.linalg.norm(v)",
    "sigma": "np.linalg.norm(A @ v)",
    "sign": "",
}
SIGMA_SQUARED = "np.linalg.norm(A.T @ (A @ v))"


RATINGS = np.array([[5.0, 0, 3, 0], [0, 4, 0, 1], [2, 0, 0, 5], [0, 0, 4, 4], [1, 3, 0, 0]])


def assert_power_iteration(power):
    sigma, v = power(np.array([[3, 1], [1, 3]]), np.array([1, 0]), 2)
    assert_allclose(v, np.array([136, 120]) / np.hypot(136, 120))
    assert sigma == pytest.approx(np.hypot(528, 496) / np.hypot(136, 120))


def assert_block_power(block_power):
    start = np.random.default_rng(0).standard_normal((4, 2))
    V = block_power(np.diag([1.0, 9, 2, 5]), start, 200)
    assert_allclose(V @ V.T, np.diag([0, 1, 0, 1]), atol=1e-12)


def assert_sketch_settings(settings):
    extra, steps = settings["extra"], settings["steps"]
    assert 2 * (steps + 1) * (20 + extra) <= 160
    A = mf.load_image("camera")
    # The 0.35% target is set for the default seed, so the reference uses the same random matrix.
    G = np.random.default_rng(0).standard_normal((20 + extra, 512)).T
    W = orth(np.linalg.matrix_power(A @ A.T, steps) @ A @ G)
    error = np.sqrt(np.sum(A**2) - np.sum(np.linalg.svdvals(W.T @ A)[:20] ** 2))
    assert error < 1.0035 * np.linalg.norm(np.linalg.svdvals(A)[20:])


def assert_centred_product(centred_times):
    R = csr_array([[1, 0], [3, 4]])  # centred: [[-1, -2], [1, 2]]
    assert_allclose(centred_times(R, np.array([2, 2]), np.array([1, 10])), [-21, 21])


def assert_sparse_pca(stages):
    transposed_times, sparse_pca = stages
    R = csr_array([[1, 0], [3, 4]])
    assert_allclose(transposed_times(R, np.array([2, 2]), np.array([1, 10])), [9, 18])
    variances, Vt = sparse_pca(csr_array(RATINGS), 2)
    pca = PCA(2, svd_solver="full").fit(RATINGS)
    assert_allclose(variances, pca.explained_variance_)
    assert_allclose(np.abs(Vt @ pca.components_.T), np.eye(2), atol=1e-9)


EXPECTED = {
    "11.1": 250,
    "11.2": assert_power_iteration,
    "11.3": ["b", "c", "a"],
    "11.4": assert_block_power,
    "11.5": assert_sketch_settings,
    "11.6": assert_centred_product,
    "11.7": assert_sparse_pca,
}


@pytest.mark.parametrize(
    ("change", "expected_text"),
    [
        ({"sign": "-"}, "Right."),
        ({"divisor": "abs(v).max()"}, "Right."),
        ({"sigma": SIGMA_SQUARED + " ** 0.5"}, "Right."),
        ({"sigma": SIGMA_SQUARED}, "σ₁²"),
        ({"step": "A @ v"}, "eigenvector"),
        ({"step": "A.T @ A @ v"}, "brackets"),
        ({"divisor": "1"}, "overflows"),
        ({"sign": "2 * "}, "length should be 1"),
    ],
)
def test_power_iteration_check_gives_expected_feedback(change, expected_text):
    exercise = mf.exercise("11.2")
    assert expected_text in repr(
        exercise.check(exercise.execute_answer(POWER_TEMPLATE.format(**CORRECT_FIELDS | change)))
    )


@pytest.mark.parametrize(
    ("name", "answer", "expected_text"),
    [
        ("11.1", "50", "second time"),
        ("11.1", "1000", "longer side twice"),
        ("11.3", "'BCA'", "Right."),
        ("11.3", "['a', 'c', 'b']", "small ratio"),
        ("11.4", "lambda A, V, steps: V", "orthonormal"),
        ("11.4", "lambda A, V, steps: -mf.svd(A, V.shape[1]).Vt[::-1].T", "After one step"),
        ("11.6", "lambda R, m, v: R @ v - np.outer(np.ones(R.shape[0]), m) @ v", "μᵀv first"),
        ("11.5", "dict(extra=5, steps=2)", "Right."),
        ("11.5", "dict(extra=60, steps=0)", "5.97%"),
        ("11.5", "dict(extra=10, steps=2)", "180 products"),
        ("11.5", "dict(extra=-1, steps=2)", "whole numbers"),
        ("11.6", "lambda R, means, v: (R - means) @ v", "stay sparse"),
        ("11.6", "lambda R, means, v: (R.toarray() - means) @ v", "stay sparse"),
        ("11.6", "lambda R, means, v: R @ (v - means)", "means from v"),
        ("11.6", "lambda R, m, v: R.dot(v) - np.ones(R.shape[0]) * sum(m * v)", "Right."),
    ],
)
def test_check_gives_expected_feedback(get_verdict_text, name, answer, expected_text):
    assert expected_text in get_verdict_text(name, answer)


@pytest.mark.parametrize(
    ("old", "new", "expected_text"),
    [
        ("svds(centred, k)", "svds(centred, k, tol=1e-9)", "Right."),
        (" - means * u.sum()", "", "Stage 1 of 3: That is Rᵀu"),
        ("means * u.sum()", "means", "depends on u"),
        ("return s[order]", "return ... or s[order]", "Not answered yet. Right up to stage 1."),
        ("np.argsort(-s)", "np.argsort(s)", "largest should be first"),
        ("Vt[order]", "Vt[order[::-1]]", "same order"),
        (" - 1)", ")", "not by m"),
        ("svds(centred, k)", "svds(R, k)", "R itself"),
        ("svds(centred, k)", "svds(R - means, k)", "stay sparse"),
        ("svds(centred, k)", "svds(R @ np.eye(R.shape[1]) - means, k)", "Stage 3 of 3"),
    ],
)
def test_sparse_pca_check_reports_failing_stage(old, new, expected_text):
    exercise = mf.exercise("11.7")
    assert old in exercise.code
    assert expected_text in repr(
        exercise.check(exercise.execute_answer(exercise.code.replace(old, new)))
    )


def test_memory_check_ignores_earlier_allocations_and_preserves_tracing():
    exercise = mf.exercise("11.2")
    dense_source = POWER_TEMPLATE.format(**CORRECT_FIELDS | {"step": "A.T @ A @ v"})
    tracemalloc.start()
    try:
        earlier_allocation = np.ones(5_000_000)
        assert exercise.check(exercise.execute_answer(exercise.code)) and earlier_allocation.any()
        assert "brackets" in repr(exercise.check(exercise.execute_answer(dense_source)))
        assert tracemalloc.is_tracing()
    finally:
        tracemalloc.stop()


def test_block_power_check_accepts_float32():
    def block_power(A, V, steps):
        A, V = A.astype(np.float32), V.astype(np.float32)
        for _ in range(steps):
            V = np.linalg.qr(A.T @ (A @ V)).Q
        return V

    assert mf.exercise("11.4").check(block_power)


def test_block_power_check_accepts_any_column_order_and_signs():
    def block_power(A, V, steps):
        for _ in range(steps):
            V = np.linalg.qr(A.T @ np.linalg.qr(A @ V).Q).Q
        return -V[:, ::-1]

    assert "Right." in repr(mf.exercise("11.4").check(block_power))


@pytest.mark.parametrize(
    ("values", "caption"),
    [
        ({"step": 7}, "v is 2.2"),
        ({"step": 20, "ratio": 0.95}, "v is 36."),
        ({"step": 20, "ratio": 0.1, "start": 90}, "90.000° from v₁. It started orthogonal"),
        ({"ratio": 1}, "stretched alike"),
    ],
)
def test_power_explorer_caption_reports_angle(values, caption):
    assert caption in mf.explore.power_steps().frame(**values).caption


def test_sketch_explorer_matches_lesson_text():
    explorer = mf.explore.sketch(mf.load_image("camera"))
    for extra, step, excess in [(0, 0, 42.85), (20, 0, 19.64), (0, 1, 3.70), (10, 2, 0.16)]:
        assert f"is {excess:.2f}% above" in explorer.frame(extra=extra, step=step).caption


def test_sketch_explorer_rejects_matrix_of_rank_at_most_k():
    with pytest.raises(ValueError, match="exactly"):
        mf.explore.sketch(np.ones((30, 30)))


def test_sketch_presets_have_equal_product_counts():
    explorer = mf.explore.sketch(mf.load_image("camera"))
    for name in ("20 extra columns", "1 step"):
        assert "80 products" in explorer.frame(**explorer.presets[name]).caption
