"""`mf.svd` and the iterative methods, against LAPACK."""

import subprocess
import sys
import tracemalloc
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.linalg import norm, svdvals
from scipy import sparse

import mfcourse as mf
from mfcourse import linalg
from mfcourse.iterative import deflated_svd, power_iteration, randomised_svd
from mfcourse.linalg import fix_signs

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    ("A", "message"),
    [
        ([[1, np.nan]], "unknown entries"),
        ([[1, None]], "unknown entries"),
        (pd.DataFrame([[1, None], [2, 3]], dtype="Int64"), "unknown entries"),
        (np.ma.masked_equal([[1, 0]], 0), "masked"),
        (np.diag([1, 2, -np.inf]), "infinite"),
        (sparse.csr_array([[1, np.nan]]), "unknown entries"),
        (sparse.lil_matrix([[1, np.inf]]), "infinite"),
        (np.full((3, 3), 1e308), "too large"),
        ([], "empty"),
        (np.zeros((0, 3)), "empty"),
        (sparse.csr_array((3, 0)), "empty"),
        ([[1j, 2]], "complex"),
        (sparse.csr_array([[1j, 2]]), "complex"),
        ([["1", "2"]], "no text"),
        ([[1, 2], [3]], "equal length"),
        (3, "two dimensions"),
        ([1, 2], "two dimensions"),
        (np.zeros((4, 4, 3)), "colour photo"),
    ],
)
def test_svd_rejects_invalid_matrix(A, message):
    with pytest.raises(ValueError, match=message):
        mf.svd(A)


@pytest.mark.parametrize("k", [-1, 4, 1.5, np.nan, np.inf, "2", True, [1], 10**30])
def test_svd_rejects_invalid_k(k):
    with pytest.raises(ValueError, match="whole number between 1 and 3"):
        mf.svd(np.ones((3, 5)), k)
    with pytest.raises(ValueError, match="whole number between 0 and 3"):
        mf.svd(np.ones((3, 5))).approx(k)


@pytest.mark.parametrize("k", [2, 2.0, np.int8(2), np.float32(2)])
def test_svd_accepts_integer_k_of_any_type(k):
    assert np.allclose(mf.svd(np.diag([1, 2, 3]), k).approx(k), np.diag([0, 2, 3]))


shapes = array_shapes(min_dims=2, max_dims=2, max_side=40)
matrices = arrays(float, shapes, elements=st.integers(-9, 9))
matrix_types = st.sampled_from([np.asarray, sparse.csr_array, sparse.csc_matrix, sparse.coo_array])
i = np.arange(200.0)
SPECTRA = {
    "falling": 1 / (i + 1),
    "flat": 1 - i / 1000,
    "all equal": i * 0 + 1,
    "repeated": 0.9 ** (i // 7),
    "one just above the rest": 1 + 0.02 * (i == 0),
    "rank 3": 1.0 * (i < 3),
    "rank 10": 1.0 * (i < 10) / (i + 1),
    "zero": i * 0,
    "steep": 0.1**i,
    "flat under a large mean": np.where(i == 0, 3e4, 1 - i / 1000),
    "one huge": np.where(i == 0, 1, 1e-9 / (i + 1)),
}


def make_matrix_with_spectrum(s, n=300):
    rng = np.random.default_rng(0)
    U, V = (np.linalg.qr(rng.standard_normal((rows, len(s)))).Q for rows in (len(s), n))
    return (U * s) @ V.T


def assert_well_formed(f, shape, k):
    assert (f.U.shape, f.s.shape, f.Vt.shape) == ((shape[0], k), (k,), (k, shape[1]))
    assert norm(f.U.T @ f.U - np.eye(k)) < 1e-11 and norm(f.Vt @ f.Vt.T - np.eye(k)) < 1e-11
    assert np.all(np.diff(f.s) <= 0) and f.s[-1] >= 0
    assert np.array_equal(fix_signs(f.Vt.T), f.Vt.T)


def assert_optimal_truncation(f, A, k, tolerance=1e-9):
    s = svdvals(A)
    assert_well_formed(f, A.shape, k)
    assert np.allclose(f.s, s[:k], rtol=tolerance, atol=1e-13 * s[0])
    assert norm(A - f.approx(k)) <= (1 + tolerance) * norm(s[k:]) + 1e-12 * s[0]


@given(matrices, matrix_types, st.sampled_from([1, 1e-200, 1e200]), st.data())
def test_svd_agrees_with_lapack_at_any_scale(A, matrix_type, scale, data):
    k = data.draw(st.integers(1, min(A.shape)))
    f = mf.svd(matrix_type(A * scale), k)
    assert_optimal_truncation(f._replace(s=f.s / scale), A, k)


@given(matrices, matrix_types)
def test_full_rank_approximation_equals_matrix(A, matrix_type):
    assert np.allclose(mf.svd(matrix_type(A)).approx(min(A.shape)), A)


@given(matrices, matrix_types, st.sampled_from([deflated_svd, randomised_svd]), st.data())
def test_unconverged_method_is_well_formed_and_never_overestimates(A, matrix_type, method, data):
    k = data.draw(st.integers(1, min(*A.shape, 6)))
    f = method(matrix_type(A), k, steps=1)
    assert_well_formed(f, A.shape, k)
    assert np.all(f.s <= svdvals(A)[:k] + 1e-10)


@given(matrices, matrix_types, st.sampled_from([1, 1e-200, 1e200]), st.data())
def test_iterative_solver_is_exact_on_small_matrices(A, matrix_type, scale, data):
    k = data.draw(st.integers(1, min(A.shape)))
    with patch.object(linalg, "MAX_DENSE_SVD_COST", 0):
        f = mf.svd(matrix_type(A * scale), k)
    assert_optimal_truncation(f._replace(s=f.s / scale), A, k)


@pytest.mark.parametrize("k", [1, 10, 40, 200])  # by Lanczos twice, from A Aᵀ, and from A
@pytest.mark.parametrize("name", SPECTRA)
def test_sparse_svd_on_hard_spectra(name, k):
    for A in make_matrix_with_spectrum(SPECTRA[name]), np.diag(SPECTRA[name]) @ np.eye(200, 300):
        assert_optimal_truncation(mf.svd(sparse.csr_array(A), k), A, k)


@pytest.mark.parametrize("scale", [1, 1e-200, 1e-30, 1e30, 1e200])
@pytest.mark.parametrize("name", SPECTRA)
def test_dense_svd_on_hard_spectra_at_any_scale(name, scale):
    A = make_matrix_with_spectrum(SPECTRA[name]).T
    f = mf.svd(A * scale, 10)
    assert_optimal_truncation(f._replace(s=f.s / scale), A, 10)


@pytest.mark.parametrize(("copies", "k"), [(2, 2), (2, 7), (3, 5), (5, 12), (12, 12)])
def test_svd_finds_every_repeated_singular_value(copies, k):
    for seed in range(5):
        block = np.random.default_rng(seed).standard_normal((150, 160))
        A = sparse.block_diag([sparse.coo_array(block)] * copies)
        assert np.allclose(mf.svd(A, k).s, svdvals(block).repeat(copies)[:k], rtol=1e-12)


def test_vectors_of_flat_spectrum_match_lapack():
    A = np.random.default_rng(3).standard_normal((400, 1200))
    U, s, Vt = mf.svd(A)
    for actual, lapack in zip(mf.svd(A, 3), (U[:, :3], s[:3], Vt[:3])):
        assert np.allclose(actual, lapack, rtol=0, atol=1e-9)


def test_small_dense_svd_does_not_import_scipy():
    code = "import sys, mfcourse as mf, numpy; mf.svd(numpy.eye(99), 2); print(*sys.modules)"
    assert "scipy" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()


def test_large_dense_truncation_skips_full_svd(monkeypatch):
    A = np.kron(mf.load_image("camera"), np.ones((5, 4)))
    expected, lapack = mf.svd(mf.load_image("camera")).s[:30] * 20**0.5, np.linalg.svd

    def reject_large_svd(X, **options):
        assert min(X.shape) < 300
        return lapack(X, **options)

    monkeypatch.setattr(np.linalg, "svd", reject_large_svd)
    assert np.allclose(mf.svd(A, 30).s, expected, rtol=1e-11)


def test_sparse_and_dense_give_same_vectors_and_signs():
    A = sparse.random(150, 2000, density=0.05, random_state=0, format="csr")
    for actual, lapack in zip(mf.svd(A, 12), linalg.truncate_svd(*mf.svd(A.toarray()), 12)):
        assert np.allclose(actual, lapack, atol=1e-8)


def test_svd_converges_on_clustered_singular_values():
    A = sparse.diags_array([1.0, 1.0], offsets=[0, 1], shape=(1000, 1001))
    assert np.allclose(mf.svd(A, 3).s, 2 * np.cos(np.pi * np.arange(1, 4) / 2002), rtol=1e-12)


@pytest.mark.parametrize("method", [mf.svd, deflated_svd, randomised_svd])
def test_sparse_matrix_stays_sparse(method):
    A = sparse.diags_array(0.5 ** np.arange(20_000.0).clip(0, 30))  # 3.2 GB if dense
    tracemalloc.start()
    s = method(A, 2).s
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.allclose(s, [1, 0.5]) and peak < 100e6


def test_svd_rejects_huge_sparse_matrix_without_k():
    with pytest.raises(ValueError, match="Say how many"):
        mf.svd(sparse.eye_array(100_000))


@pytest.mark.parametrize("method", [deflated_svd, randomised_svd])
@pytest.mark.parametrize("scale", [1, 1e-200, 1e200])
@pytest.mark.parametrize("name", ["falling", "rank 3", "zero", "steep", "one huge"])
def test_iterative_methods_converge(method, name, scale):
    A = make_matrix_with_spectrum(SPECTRA[name])
    f = method(A * scale, 5, steps=50)
    assert_optimal_truncation(f._replace(s=f.s / scale), A, 5)


@pytest.mark.parametrize("matrix_type", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("scale", [1, 1e-30, 1e30])
@pytest.mark.parametrize("name", ["falling", "rank 3", "zero", "steep"])
def test_randomised_svd_keeps_float32(name, scale, matrix_type):
    f = randomised_svd(
        matrix_type((make_matrix_with_spectrum(SPECTRA[name]).T * scale).astype(np.float32)), 5
    )
    assert {part.dtype.name for part in f} == {"float32"}
    assert np.allclose(f.s / scale, SPECTRA[name][:5], rtol=1e-3, atol=1e-6)


def test_power_iteration_converges_at_squared_ratio():
    errors = [abs(power_iteration(np.diag([2, 1]), steps).Vt[0, 1]) for steps in (10, 11)]
    assert errors[1] / errors[0] == pytest.approx(1 / 4)


def test_randomised_svd_parameters_affect_compute_error():
    A = make_matrix_with_spectrum(SPECTRA["falling"])

    def compute_error(**settings):
        return norm(A - randomised_svd(A, 10, **{"extra": 0, "steps": 0} | settings).approx(10))

    assert (
        compute_error(steps=1) < 0.9 * compute_error()
        and compute_error(extra=10) < 0.9 * compute_error()
    )
    assert compute_error(seed=1) != compute_error() == compute_error()
    for invalid_settings in {"extra": -1}, {"steps": 0.5}:
        with pytest.raises(ValueError, match="whole number"):
            compute_error(**invalid_settings)


@pytest.mark.parametrize("v", [(1, -1), (1, -2), (0, 1), (3, -4), (1, 1, -2)])
def test_fix_signs_is_stable_under_rounding(v):
    perturbed = np.array(v)[:, None] + 1e-12 * np.random.default_rng(0).standard_normal(
        (len(v), 20)
    )
    assert np.allclose(fix_signs(np.hstack([perturbed, -perturbed])).T, v)


@pytest.mark.parametrize("k", [1, 20, 70])
def test_truncated_svd_of_photo_matches_full_svd(k):
    A = mf.load_image("camera")
    U, s, Vt = mf.svd(A)
    for actual, lapack in zip(mf.svd(A, k), (U[:, :k], s[:k], Vt[:k])):
        assert np.allclose(actual, lapack, rtol=0, atol=1e-9)
