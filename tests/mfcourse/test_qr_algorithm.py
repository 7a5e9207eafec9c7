import numpy as np
import pytest
from numpy.testing import assert_allclose

from mfcourse.qr_algorithm import chase_bulge, compute_wilkinson_shift


@pytest.mark.parametrize("seed", range(10))
def test_wilkinson_shift_is_the_nearer_eigenvalue_of_the_last_block(seed):
    M = np.random.default_rng(seed).standard_normal((4, 4))
    T = M + M.T
    expected = min(np.linalg.eigvalsh(T[2:, 2:]), key=lambda eigenvalue: abs(eigenvalue - T[3, 3]))
    assert compute_wilkinson_shift(T) == pytest.approx(expected)


@pytest.mark.parametrize(("T", "expected"), [([[0, 1], [1, 0]], -1), ([[2, 0], [0, 2]], 2)])
def test_wilkinson_shift_with_equal_diagonal_entries(T, expected):
    assert compute_wilkinson_shift(np.array(T)) == expected


@pytest.mark.parametrize("scale", [1, 1e200, 1e-200])
@pytest.mark.parametrize("n", [2, 3, 6])
def test_chase_bulge_equals_an_explicit_shifted_qr_step(n, scale):
    B = np.triu(np.tril(np.random.default_rng(n).standard_normal((n, n)), 1))
    P, C, Q = chase_bulge(scale * B)
    C, T = C / scale, B.T @ B
    assert_allclose(P @ C @ Q.T, B, atol=1e-13)
    assert_allclose([P.T @ P, Q.T @ Q], [np.eye(n)] * 2, atol=1e-13)
    expected_Q = np.linalg.qr(T - compute_wilkinson_shift(T) * np.eye(n)).Q
    assert_allclose(np.abs(Q), np.abs(expected_Q), atol=1e-9)


@pytest.mark.parametrize("index", range(4))
def test_chase_bulge_splits_a_singular_matrix(index):
    B = np.diag([1.0, 2, 3, 4]) + np.eye(4, k=1)
    B[index, index] = 0
    P, C, Q = chase_bulge(B)
    assert_allclose(P @ C @ Q.T, B, atol=1e-14)
    assert np.abs(np.diag(C, 1)).min() < 1e-15


@pytest.mark.parametrize(
    ("B", "message"),
    [
        (np.ones((1, 1)), "at least 2"),
        (np.ones((3, 2)), "square"),
        (np.ones((3, 3)), "bidiagonal"),
        (np.eye(3), r"B\[1, 2\] is zero"),
    ],
)
def test_chase_bulge_rejects_invalid_block(B, message):
    with pytest.raises(ValueError, match=message):
        chase_bulge(B)
