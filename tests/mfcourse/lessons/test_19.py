import numpy as np
import pytest
import scipy.linalg
from numpy.linalg import eigvalsh, norm
from numpy.testing import assert_allclose

import mfcourse as mf
from mfcourse.lessons.lesson19.condensed_forms import REDUCTIONS, STEP_COUNT
from mfcourse.lessons.lesson19.qr_iteration import SHIFT_RULES, run_qr_algorithm
from mfcourse.lessons.lesson19.shift_invert import EIGENVALUES, compute_eigenvector_errors

S = np.array([[2.0, 1, 0], [1, 3, 1], [0, 1, 4]])
CONTAINS_F = [[3, 0, 0], [0, 0, 1], [0, 1, 0]]
TALL_MATRIX = np.random.default_rng(0).standard_normal((8, 5))
INVERSE_STEP_TEMPLATE = "{{'ρ(x)': {}, 'y': {}, 'ρ(y)': {}}}"


def assert_correct_inverse_iteration_step(by_hand):
    M, x = np.array([[3, 1], [1, 3]]), np.array([2, 1])
    y = np.linalg.solve(M - 5 * np.eye(2), x)
    assert_allclose(by_hand["y"], y)
    assert_allclose([by_hand["ρ(x)"], by_hand["ρ(y)"]], [v @ M @ v / (v @ v) for v in (x, y)])


def assert_correct_convergence_rates(predictions):
    eigenvalues = np.array([-8, 1, 3, 7])
    for prediction, factors in zip(predictions.values(), [eigenvalues, 1 / (eigenvalues - 2.5)]):
        *_, second, first = np.argsort(np.abs(factors))
        assert prediction["eigenvalue"] == eigenvalues[first]
        assert prediction["ratio"] == pytest.approx(abs(factors[second] / factors[first]))


def assert_unchanged_by_qr_step(fixed_point):
    Q, R = scipy.linalg.qr(fixed_point)
    assert np.all(fixed_point) and scipy.linalg.issymmetric(np.array(fixed_point))
    assert_allclose(np.abs(R @ Q), np.abs(fixed_point))


def assert_takes_shifted_qr_step(take_qr_step):
    result = take_qr_step(np.array([[3.0, 1], [1, 3]]), 2)  # an exact eigenvalue deflates at once
    assert_allclose(result, [[4, 0], [0, 2]], atol=1e-14)


def assert_correct_reflection_counts(counts):
    assert list(counts.values()) == [20, 18, 39]


def assert_bidiagonalises(bidiagonalise):
    U, B, V = bidiagonalise(TALL_MATRIX)
    assert_allclose(U @ np.triu(np.tril(B, 1)) @ V.T, TALL_MATRIX)
    assert_allclose(scipy.linalg.svdvals(B), scipy.linalg.svdvals(TALL_MATRIX))


def assert_computes_svd(compute_svd):
    for actual, expected in zip(compute_svd(TALL_MATRIX), scipy.linalg.svd(TALL_MATRIX, False)):
        assert_allclose(np.abs(actual), np.abs(expected), atol=1e-12)


EXPECTED = {
    "19.1": assert_correct_inverse_iteration_step,
    "19.2": assert_correct_convergence_rates,
    "19.3": assert_unchanged_by_qr_step,
    "19.4": assert_takes_shifted_qr_step,
    "19.5": assert_correct_reflection_counts,
    "19.6": assert_bidiagonalises,
    "19.7": assert_computes_svd,
}
_EXTRA_REFLECTION = {"j < n - 2 -> j <= n - 2": "The extra reflection only negates a column."}
EQUIVALENT_MUTANTS = {
    "19.6": _EXTRA_REFLECTION,
    "19.7": {
        **_EXTRA_REFLECTION,
        ":n -> :n + 1": "The extra row of B is zero, and is in no block.",
        "U[:, s < 0] *= -1 -> U[:, s < 0] /= -1": "Dividing by −1 also negates.",
        "s < 0 -> s <= 0": "The vector of a zero singular value may have either sign.",
        "range(30 * len(B)) -> range(30 * len(B) + 1)": "The limit is never reached.",
        "range(30 * len(B)) -> range(30 * len(B) - 1)": "The limit is never reached.",
    },
}


@pytest.mark.parametrize(
    ("name", "answer", "feedback"),
    [
        ("19.1", INVERSE_STEP_TEMPLATE.format(3.8, [-1.667, -1.333], 3.976), "Right."),
        ("19.1", INVERSE_STEP_TEMPLATE.format(3.8, [0.781, 0.625], 3.976), "Right."),
        ("19.1", INVERSE_STEP_TEMPLATE.format(19, [-1.667, -1.333], 3.976), "by xᵀx"),
        ("19.1", INVERSE_STEP_TEMPLATE.format(3.8, [-3, 0], 3), "instead of multiplying"),
        ("19.1", INVERSE_STEP_TEMPLATE.format(3.8, [-1.667, -1.333], -1.024), "without the shift"),
        ("19.3", "np.eye(3) - 2 * np.outer([1, 2, 3], [1, 2, 3]) / 14", "Right."),
        ("19.3", "[[1, 2, 2], [2, 1, -2], [2, -2, 1]]", "Right."),
        ("19.3", "np.eye(3) + 1e-9", "No entry may be zero"),
        ("19.3", "np.ones((3, 3))", "One step changes"),
        ("19.3", "[[2, -1, 2], [2, 2, -1], [-1, 2, 2]]", "not symmetric"),
    ],
)
def test_answer_gets_expected_feedback(get_verdict_text, name, answer, feedback):
    assert feedback in get_verdict_text(name, answer)


@pytest.mark.parametrize(
    ("name", "old", "new", "feedback"),
    [
        ("19.2", "-8", "7", "absolute value"),
        ("19.2", "0.5 / 1.5", "3", "below 1"),
        ("19.2", "7 / 8", "49 / 64", "two steps"),
        ("19.2", "0.5 / 1.5", "-0.33", "Right."),
        ("19.4", "Q + shift_matrix", "Q", "off by the shift"),
        ("19.4", "Q + shift_matrix", "Q + shift", "diagonal only"),
        ("19.4", "R @ Q", "Q @ R", "opposite order"),
        ("19.4", "shift * np", "0 * np", "not the step"),
        ("19.4", "R @ Q", "(D := np.diag(np.sign(np.diag(R)))) @ R @ Q @ D", "Right."),
        ("19.5", "20 - 2", "19", "on the right"),
        ("19.6", "j < n - 2", "False", "Clear each row too"),
        ("19.6", "j + 1 :", "j :", "one column later"),
        ("19.6", "B[:n], V", "B[:n], V.T", "without transposing"),
        ("19.6", "U[:, :n]", "U", "`U` should be a 6 × 4 matrix"),
        ("19.6", "U[:, :n], B[:n], V", "(f := mf.svd(A)).U, np.diag(f.s), f.Vt.T", "library's"),
        ("19.7", "30 * len(B)", "1", "Stage 1 of 3"),
        ("19.7", "U[:, order], np.abs(s)[order], V[:, order].T", "U, np.abs(s), V.T", "Sort s"),
        ("19.7", "first = rows[-1]", "first = 0", "Stage 3 of 3"),
        ("19.7", "np.finfo(float).eps * np.linalg.norm(B)", "1e-14", "entries near 10⁻²⁰"),
        ("19.7", "np.finfo(float).eps", "1e-14", "Right."),
        ("19.7", "U, B, V = bidiagonalise(A)", "return np.linalg.svd(A, False)", "library's `svd`"),
    ],
)
def test_modified_solution_gets_expected_feedback(name, old, new, feedback):
    exercise = mf.exercise(name)
    assert old in exercise.code
    assert feedback in repr(
        exercise.check(exercise.execute_answer(exercise.code.replace(old, new)))
    )


MATRIX_GENERATORS = {
    "normal": lambda rng, n: rng.standard_normal((n + 2, n)),
    "rank 2": lambda rng, n: rng.standard_normal((n, 2)) @ rng.standard_normal((2, n)),
    "sparse": lambda rng, n: rng.integers(-1, 2, (n, n)) * (rng.random((n, n)) < 0.4),
    "graded": lambda rng, n: np.triu(np.tril(10 ** rng.uniform(-18, 0, (n, n)), 1)),
    "orthogonal": lambda rng, n: np.linalg.qr(rng.standard_normal((n, n))).Q,
}


@pytest.mark.parametrize("kind", MATRIX_GENERATORS)
def test_svd_solution_matches_lapack(kind):
    exercise, rng = mf.exercise("19.7"), np.random.default_rng(0)
    compute_svd = exercise.execute_answer(exercise.code)
    for n in rng.integers(1, 10, 20):
        A = MATRIX_GENERATORS[kind](rng, n)
        U, s, Vt = compute_svd(A)
        assert_allclose(s, scipy.linalg.svdvals(A), rtol=0, atol=1e-14 * norm(A))
        assert_allclose(U * s @ Vt, A, rtol=0, atol=1e-14 * norm(A))


def test_inverse_iteration_errors_match_repeated_solves():
    eigenvalues, Q = np.linalg.eigh(S)
    assert_allclose(EIGENVALUES, eigenvalues)
    x, expected = Q.sum(axis=1), []
    for _ in range(11):
        expected.append(norm(Q[:, :2].T @ x) / norm(x))
        x = np.linalg.solve(S - 4.2 * np.eye(3), x)
    distances = np.abs(eigenvalues - 4.2)
    assert_allclose(compute_eigenvector_errors(distances.min() / distances), expected)


def test_inverse_iteration_reports_a_shift_equal_to_an_eigenvalue():
    assert "no inverse" in mf.explore.inverse_iteration().frame(shift=3).caption


@pytest.mark.parametrize(("shift", "step_count"), [("none", 34), ("Rayleigh", 5), ("Wilkinson", 3)])
def test_qr_steps_deflate_at_the_step_that_the_lesson_states(shift, step_count):
    caption = mf.explore.qr_steps({"S": S}).frame(step=40, shift=shift).caption
    assert f"became zero at step {step_count}" in caption
    assert_allclose(np.sort(np.diag(run_qr_algorithm(S, SHIFT_RULES[shift])[-1])), eigvalsh(S))


def test_only_wilkinson_shift_converges_for_eigenvalues_of_equal_magnitude():
    explorer = mf.explore.qr_steps({"contains F": CONTAINS_F})
    converged = [
        name for name in SHIFT_RULES if "zero" in explorer.frame(step=40, shift=name).caption
    ]
    assert converged == ["Wilkinson"]


@pytest.mark.parametrize("matrices", [S, {}, {"A": np.eye(2)}, {"A": S + 1}, {"A": np.triu(S)}])
def test_qr_steps_rejects_invalid_matrices(matrices):
    with pytest.raises(ValueError, match=r"matrices.* must"):
        mf.explore.qr_steps(matrices)


@pytest.mark.parametrize(
    ("form", "bandwidths"),
    [
        ("diagonal", (4, 4)),
        ("tridiagonal", (1, 1)),
        ("Hessenberg", (1, 4)),
        ("bidiagonal", (0, 1)),
    ],
)
def test_reduction_keeps_singular_values_and_ends_in_its_form(form, bandwidths):
    A, steps = REDUCTIONS[form]
    assert len(steps) == STEP_COUNT
    for step in steps:
        assert_allclose(scipy.linalg.svdvals(step.matrix), scipy.linalg.svdvals(A))
    assert scipy.linalg.bandwidth(steps[-1].matrix) == bandwidths


def test_hessenberg_reduction_matches_scipy():
    A, steps = REDUCTIONS["Hessenberg"]
    assert_allclose(steps[-1].matrix, scipy.linalg.hessenberg(A), atol=1e-12)


def test_second_reflection_destroys_zeros_only_when_aiming_at_a_diagonal():
    explorer = mf.explore.reduction()
    assert "destroyed: 4" in explorer.frame(step=2, form="diagonal").caption
    assert "destroyed: 0" in explorer.frame(step=2, form="tridiagonal").caption


@pytest.mark.parametrize("forms", [[], "tridiagonal", ["triangular"]])
def test_reduction_rejects_unknown_forms(forms):
    with pytest.raises(ValueError, match="forms must"):
        mf.explore.reduction(forms)
