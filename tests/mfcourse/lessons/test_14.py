import numpy as np
import pytest
import scipy.linalg
from numpy.testing import assert_allclose

import mfcourse as mf

DIMENSIONS_TEMPLATE = (
    "dict(zip(['column space', 'left null space', 'row space', 'null space'], {}))"
)
VANDERMONDE = "np.vander(t, d + 1, increasing=True)"
NORMAL_EQUATIONS = (
    f"lambda t, b, d: np.linalg.solve({VANDERMONDE}.T @ {VANDERMONDE}, {VANDERMONDE}.T @ b)"
)
COORDINATES_TEMPLATE = "dict(pseudoinverse=[2.5, 2, 10], truncation={}, ridge={})"
TOLERANCE = "max(A.shape) * np.finfo(float).eps * s[0]"


def assert_correct_line_fit(by_hand):
    t, b = np.arange(4), np.array([2, 2, 4, 8])
    coefficients = np.polyfit(t, b, 1)
    assert_allclose(by_hand["x"], coefficients[::-1])
    assert_allclose(by_hand["r"], b - np.polyval(coefficients, t))


def assert_correct_subspace_dimensions(dimensions):
    rng = np.random.default_rng(0)
    A = rng.standard_normal((50, 4)) @ rng.standard_normal((4, 7))
    bases = [scipy.linalg.orth(A), scipy.linalg.null_space(A.T)]
    bases += [scipy.linalg.orth(A.T), scipy.linalg.null_space(A)]
    assert list(dimensions.values()) == [basis.shape[1] for basis in bases]


def assert_computes_pseudoinverse(pseudoinverse):
    A = np.outer([1.0, 2, 2], [3, 4])  # rank 1, so A⁺ = Aᵀ / ‖A‖²
    assert_allclose(pseudoinverse(A), A.T / 225)


def assert_correct_norms_and_condition_numbers(sizes):
    assert list(sizes.values()) == pytest.approx([2000, 500, 1e6, 1e12, 1e6])


def assert_fits_polynomial(fit_polynomial):
    t = np.linspace(0, 2, 12)
    assert_allclose(fit_polynomial(t, np.exp(t), 3), np.polyfit(t, np.exp(t), 3)[::-1])


def assert_correct_regularised_solutions(coordinates):
    expected = [[2.5, 2, 10], [2.5, 2, 0], [2, 1, 0.02494]]
    assert_allclose(list(coordinates.values()), expected, atol=1e-5)


def assert_deblurs_photo(deblur):
    rng = np.random.default_rng(0)
    Y, B1, B2 = rng.random((4, 3)), rng.random((4, 4)), rng.random((3, 3))
    A, b, regs = np.kron(B1, B2), Y.ravel(), [0.01, 0.1, 1]
    solutions = [np.linalg.solve(A.T @ A + reg * np.eye(12), A.T @ b) for reg in regs]
    expected_misfits = [np.linalg.norm(b - A @ x) / np.sqrt(12) for x in solutions]
    S, misfits, X = deblur(Y, B1, B2, regs, np.mean(expected_misfits[1:]))
    assert_allclose(np.sort(S, axis=None)[::-1], scipy.linalg.svdvals(A))
    assert_allclose(misfits, expected_misfits)
    assert_allclose(X.ravel(), solutions[1])


def assert_pseudoinverse_product_rule_fails(pair):
    F, G = map(np.array, pair)
    assert not np.allclose(scipy.linalg.pinv(F @ G), scipy.linalg.pinv(G) @ scipy.linalg.pinv(F))


EXPECTED = {
    "14.1": assert_correct_line_fit,
    "14.2": assert_correct_subspace_dimensions,
    "14.3": assert_computes_pseudoinverse,
    "14.4": assert_correct_norms_and_condition_numbers,
    "14.5": assert_fits_polynomial,
    "14.6": assert_correct_regularised_solutions,
    "14.7": assert_deblurs_photo,
    "14.8": assert_pseudoinverse_product_rule_fails,
}
EQUIVALENT_MUTANTS = {
    "14.3": {"max -> min": "Either dimension gives a valid tolerance of a few ε σ₁."},
    "14.7": {"misfit <= noise -> misfit < noise": "Rounding decides an exact tie in both forms."},
}


@pytest.mark.parametrize(
    ("name", "answer", "feedback"),
    [
        ("14.1", "dict(x=[2, 1], r=[1, -1, -1, 1])", "intercept comes first"),
        ("14.1", "dict(x=[2, 2], r=[0, -2, -2, 0])", "All four"),
        ("14.1", "dict(x=[1, 2], r=[-1, 1, 1, -1])", "not Ax − b"),
        ("14.2", DIMENSIONS_TEMPLATE.format([4, 3, 4, 46]), "left null space"),
        ("14.2", DIMENSIONS_TEMPLATE.format([4, 46, 7, 3]), "row space"),
        ("14.3", "lambda A: np.linalg.pinv(A, 1e-12)", "Right."),
        ("14.5", f"lambda t, b, d: np.linalg.lstsq({VANDERMONDE}, b)[0]", "Right."),
        ("14.5", f"lambda t, b, d: np.linalg.pinv({VANDERMONDE}) @ b", "Right."),
        ("14.5", NORMAL_EQUATIONS, "square κ"),
        ("14.5", "np.polyfit", "reversed"),
        ("14.6", COORDINATES_TEMPLATE.format([2.5, 2, 0], [2, 1, 0.02]), "Right."),
        ("14.6", COORDINATES_TEMPLATE.format([2.5, 0, 10], [2, 1, 0.02]), "two largest"),
        ("14.6", COORDINATES_TEMPLATE.format([2.5, 2, 0], [0.8, 0.5, 0]), "`ridge`"),
        ("14.8", "[[1, 1], [0, 0]], [[1, 0], [0, 0]]", "Right."),
        ("14.8", "[[1, 2], [3, 4]], [[0, 1], [5, 1]]", "are equal"),
        ("14.8", "[[1], [2]], [[3, 4]]", "are equal"),
        ("14.8", "[[0.1, 0.2, 0.3]], [[1], [1], [-1]]", "are equal"),
        ("14.8", "[1, 0], [1, 1]", "lists of rows"),
    ],
)
def test_answer_gets_expected_feedback(get_verdict_text, name, answer, feedback):
    assert feedback in get_verdict_text(name, answer)


@pytest.mark.parametrize(
    ("name", "old", "new", "feedback"),
    [
        ("14.3", TOLERANCE, "0", "over a billion"),
        ("14.3", TOLERANCE, "1e-10", "other units"),
        ("14.3", TOLERANCE, "1e-3 * s[0]", "far above rounding"),
        ("14.3", "/ s[keep]", "* s[keep]", "Even for independent"),
        ("14.4", "1 / 0.002", "1 / 2000", "norm of A⁺"),
        ("14.4", "** 2", "* 2", "κ of AᵀA"),
        ("14.7", "return S,", "return S**2,", "Stage 1 of 3"),
        ("14.7", "S, misfits, ridge(chosen)", "S, 0, 0", "Stage 2 of 3"),
        ("14.7", "B2.T", "B2.T * 1.001", "Stage 2 of 3"),
        ("14.7", "S, misfits,", "S, np.square(misfits),", "Take the square root"),
        ("14.7", "ridge(chosen)", "0", "Stage 3 of 3"),
        ("14.7", "max(reg", "min(reg", "You used λ = 1e-06"),
    ],
)
def test_modified_solution_gets_expected_feedback(name, old, new, feedback):
    exercise = mf.exercise(name)
    assert old in exercise.code
    assert feedback in repr(
        exercise.check(exercise.execute_answer(exercise.code.replace(old, new)))
    )


def test_line_fit_leverages_and_orthogonal_residual():
    explorer = mf.explore.line_fit()
    zero_heights = dict.fromkeys(explorer.controls, 0)
    for control, expected_text in [("b3", "0.17 at t = 3"), ("b10", "0.87 at t = 10")]:
        frame = explorer.frame(**zero_heights | {control: 1})
        assert expected_text in frame.caption
        assert list(frame.tables[0].rows[-1][:3]) == ["sum", "0.00", "0.00"]


def test_deblurring_errors_for_diagonal_blur():
    X = np.ones((2, 2))
    B = np.diag([0.5, 0.1])  # the products are 0.25, 0.05, 0.05 and 0.01
    explorer = mf.explore.deblurring(B @ X @ B, B, X)
    assert "k = 3 of 4 singular values, and its error is 50.0%" in explorer.frame(power=-3).caption
    assert "ridge is 25.1%" in explorer.frame(power=-4).caption
    with pytest.raises(ValueError, match="square"):
        mf.explore.deblurring(np.ones((2, 3)), B, X)
