import statistics

import numpy as np
import pytest
import scipy.linalg
from numpy.linalg import cond, norm
from numpy.testing import assert_allclose

import mfcourse as mf
from mfcourse.lessons.lesson18.number_line import round_to_bits
from mfcourse.lessons.lesson18.orthogonality import METHODS, build_test_matrices

ERRORS_TEMPLATE = "{{'forward error': {}, 'backward error': {}, 'κ': 1000}}"
EXAMPLE_TEMPLATE = "dict(A=[[1, 1], [1, {}]], x=[1, 1], x_hat={})"
REFLECTION_TEMPLATE = "dict(w={}, Hx={}, Hy={})"


def assert_correct_float_comparisons(comparisons):
    assert comparisons == {expression: eval(expression) for expression in comparisons}


def assert_computes_stable_variance(compute_variance):
    values = [1e9 + 1, 1e9 + 2, 1e9 + 6]
    assert compute_variance(np.array(values)) == pytest.approx(statistics.pvariance(values))


def assert_correct_forward_and_backward_errors(by_hand):
    assert list(by_hand.values()) == pytest.approx([0.8, 0.0008, 1000])


def assert_small_residual_and_large_error(example):
    A, x, x_hat = map(np.array, example.values())
    assert 1 <= A.min() <= A.max() <= 2 and np.linalg.matrix_rank(A) == 2
    assert norm(A @ x - A @ x_hat) < 1e-6 * norm(A, 2) * norm(x_hat)
    assert norm(x_hat - x) > 0.5 * norm(x_hat)


def assert_correct_householder_reflection(reflection):
    H = np.linalg.qr([[-2], [1], [2]], mode="complete").Q  # LAPACK's single reflection
    assert_allclose([reflection["Hx"], reflection["Hy"]], [[-2, 1, 2], [0, 5, 5]] @ H, atol=1e-14)
    assert_allclose(H @ reflection["w"], np.negative(reflection["w"]))


def assert_finds_givens_rotation(find_rotation):
    assert_allclose(find_rotation(3e200, 4e200), [[0.6, 0.8], [-0.8, 0.6]])


def assert_solves_least_squares(solve_least_squares):
    A, b = np.vander(np.linspace(0, 1, 7), 4), np.arange(7.0) ** 4
    R, c, x = solve_least_squares(A, b)
    expected_Q, expected_R = scipy.linalg.qr(A)
    assert_allclose(R, expected_R, atol=1e-13)
    assert_allclose(c, expected_Q.T @ b, atol=1e-9)
    assert_allclose(x, scipy.linalg.lstsq(A, b)[0])


EXPECTED = {
    "18.1": assert_correct_float_comparisons,
    "18.2": assert_computes_stable_variance,
    "18.3": assert_correct_forward_and_backward_errors,
    "18.4": assert_small_residual_and_large_error,
    "18.5": assert_correct_householder_reflection,
    "18.6": assert_finds_givens_rotation,
    "18.7": assert_solves_least_squares,
}


@pytest.mark.parametrize(
    ("name", "answer", "feedback"),
    [
        ("18.2", "np.var", "library's"),
        ("18.2", "lambda v: abs(np.mean(v**2) - np.mean(v) ** 2)", "Which subtraction"),
        ("18.2", "lambda v: sum((v - v.mean()) ** 2) / (len(v) - 1)", "one fewer"),
        ("18.2", "lambda v: np.mean((v - v[0]) ** 2) - np.mean(v - v[0]) ** 2", "Right."),
        ("18.3", ERRORS_TEMPLATE.format(0.8, 8e-4), "Right."),
        ("18.3", ERRORS_TEMPLATE.format(4 / 3, 8e-4), "by ‖x̂‖"),
        ("18.3", ERRORS_TEMPLATE.format(0.8, 0.04 / 30), "both ‖A‖₂ and ‖x̂‖"),
        ("18.4", EXAMPLE_TEMPLATE.format(1.000001, [0, 2]), "Right."),
        ("18.4", EXAMPLE_TEMPLATE.format(1.01, [0, 2]), "almost to zero"),
        ("18.4", EXAMPLE_TEMPLATE.format("1 + 1e-20", [0, 2]), "singular"),
        ("18.4", EXAMPLE_TEMPLATE.format(1.000001, [1, 1]), "farther"),
        ("18.4", EXAMPLE_TEMPLATE.format(1.000001, [0, 0]), "must not be zero"),
        ("18.4", EXAMPLE_TEMPLATE.format(3, [0, 2]), "between 1 and 2"),
        ("18.5", REFLECTION_TEMPLATE.format([-0.91, 0.18, 0.37], [3, 0, 0], [5, 4, 3]), "Right."),
        ("18.5", REFLECTION_TEMPLATE.format([1, 1, 2], [-3, 0, 0], [-5, 0, -5]), "nearer target"),
        ("18.5", REFLECTION_TEMPLATE.format([0, 0, 0], [3, 0, 0], [5, 4, 3]), "first entry"),
        ("18.5", REFLECTION_TEMPLATE.format([-5, 1, 2], [-3, 0, 0], [5, 4, 3]), "other sign"),
        ("18.5", REFLECTION_TEMPLATE.format([-5, 1, 2], [3, 0, 0], [2.5, 4.5, 4]), "twice"),
        ("18.5", REFLECTION_TEMPLATE.format([-5, 1, 2], [3, 0, 0], [150, -25, -55]), "by wᵀw"),
        (
            "18.6",
            "lambda a, b: [[c := np.cos(t := np.atan2(b, a)), s := np.sin(t)], [-s, c]]",
            "Right.",
        ),
    ],
)
def test_answer_gets_expected_feedback(get_verdict_text, name, answer, feedback):
    assert feedback in get_verdict_text(name, answer)


@pytest.mark.parametrize(
    ("name", "old", "new", "feedback"),
    [
        ("18.1", '1e-20": False', '1e-20": True', "gaps between small numbers"),
        ("18.6", "np.hypot(a, b)", "np.sqrt(a**2 + b**2)", "What happens to a² + b²?"),
        ("18.6", "[[a, b], [-b, a]]", "[[a, -b], [b, a]]", "turns the other way"),
        ("18.6", "[-b, a]", "[b, -a]", "a reflection"),
        ("18.6", "h == 0", "False", "For a = 0 and b = 0"),
        ("18.6", "np.eye(2)", "np.zeros((2, 2))", "return a rotation too"),
        ("18.7", "find_reflector(R[j:, j])", "find_reflector(R[j:, j]) / 2", "Stage 1 of 3"),
        ("18.7", "return R, c, x", "return R, b, x", "Stage 2 of 3"),
        ("18.7", "reversed(range(n))", "range(n)", "Stage 3 of 3"),
        ("18.7", "return R, c, x", "return R, c, np.linalg.lstsq(A, b)[0]", "library's `lstsq`"),
        ("18.7", "return R, c, x", "return -R, -c, x", "Right."),
        (
            "18.7",
            "v = find_reflector(R[j:, j])",
            "v = R[j:, j].copy(); v[0] -= np.linalg.norm(v); v /= np.linalg.norm(v) or 1",
            "farther target",
        ),
    ],
)
def test_modified_solution_gets_expected_feedback(name, old, new, feedback):
    exercise = mf.exercise(name)
    assert old in exercise.code
    assert feedback in repr(
        exercise.check(exercise.execute_answer(exercise.code.replace(old, new)))
    )


@pytest.mark.parametrize(("bits", "dtype"), [(11, np.float16), (24, np.float32)])
def test_round_to_bits_matches_ieee_rounding(bits, dtype):
    ties = 1 + 2.0**-bits * np.array([1, 3])
    x = np.append(np.random.default_rng(0).uniform(1, 8, 100), ties)
    np.testing.assert_array_equal(round_to_bits(x, bits), x.astype(dtype))


def test_rounding_has_equal_relative_error_at_1_1_and_4_4():
    explorer = mf.explore.rounding()
    assert "error is 0.1, and the relative error is 9.1%" in explorer.frame(x=1.1).caption
    assert "error is 0.4, and the relative error is 9.1%" in explorer.frame(x=4.4).caption


def test_exactly_two_mirrors_clear_the_second_entry():
    explorer = mf.explore.householder_mirror()
    angles = explorer.controls["mirror_angle"].values
    captions = {angle: explorer.frame(mirror_angle=angle).caption for angle in angles}
    assert [angle for angle in angles if "cleared" in captions[angle]] == [27, 117]
    assert "Hx = (2, 0)" in captions[27] and "Hx = (−2, 0)" in captions[117]


def measure_orthogonality_losses(A):
    return [norm((Q := method(A)).T @ Q - np.eye(8), 2) for method in METHODS.values()]


def test_losses_for_hilbert_matrix_have_the_orders_that_the_lesson_states():
    assert_allclose(
        np.log10(measure_orthogonality_losses(scipy.linalg.hilbert(8))), [0, -7, -15], atol=1.3
    )


def test_losses_stay_within_the_estimates_in_the_caption():
    for A in build_test_matrices().values():
        estimates = cond(A) ** np.array([2, 1, 0]) * np.finfo(float).eps
        assert np.all(measure_orthogonality_losses(A) < 20 * estimates)
