import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import cho_solve, lu, solve_triangular

import mfcourse as mf
from mfcourse.lessons.lesson13 import elimination_steps, gram_schmidt_steps

LU_TEMPLATE = "dict(L=[[1, 0, 0], [{}, 1, 0], [{}, {}, 1]], U=[[1, 2, 1], [0, 2, 1], [0, 0, {}]])"
TIMES_TEMPLATE = "{{'factorise, n = 6000': {}, '500 solves, n = 3000': {}}}"
QR_TEMPLATE = "dict(q1=[0.33, 0.67, 0.67], q2={}, R={})"
Q2 = [0.67, 0.33, -0.67]
RANDOM_MATRIX = np.random.default_rng(0).standard_normal((5, 5))
RIGHT_SIDE = np.arange(1.0, 6)


def assert_correct_lu_factors(factors):
    assert_allclose(np.array(factors["L"]) @ factors["U"], [[1, 2, 1], [3, 8, 4], [-2, 4, 5]])
    assert_allclose(np.triu(factors["L"]), np.eye(3))
    assert not np.tril(factors["U"], -1).any()


def assert_back_substitutes(backward):
    U = np.triu(RANDOM_MATRIX)
    assert_allclose(backward(U, RIGHT_SIDE), solve_triangular(U, RIGHT_SIDE))


def assert_correct_running_times(seconds):
    assert list(seconds.values()) == pytest.approx([8, 0.5])


def assert_not_positive_definite(entries):
    a, b, c = entries.values()
    assert max(map(abs, (a, b, c))) < 1
    assert np.linalg.eigvalsh([[1, a, b], [a, 1, c], [b, c, 1]])[0] < 0


def assert_solves_with_cholesky_factor(solve_with):
    L = np.linalg.cholesky(RANDOM_MATRIX.T @ RANDOM_MATRIX)
    assert_allclose(solve_with(L, RIGHT_SIDE), cho_solve((L, True), RIGHT_SIDE))


def assert_correct_qr_factors(factors):
    Q, R = np.linalg.qr([[1, 4], [2, 5], [2, 2]])
    signs = np.sign(np.diag(R))
    assert_allclose([factors["q1"], factors["q2"]], (Q * signs).T)
    assert_allclose(factors["R"], signs[:, None] * R)


def assert_solves_by_pivoted_lu(lu_solver):
    P, L, U, x = lu_solver(RANDOM_MATRIX, RIGHT_SIDE)
    assert_allclose([P.T, L, U], lu(RANDOM_MATRIX), atol=1e-12)
    assert_allclose(x, np.linalg.solve(RANDOM_MATRIX, RIGHT_SIDE))


EXPECTED = {
    "13.1": assert_correct_lu_factors,
    "13.2": assert_back_substitutes,
    "13.3": assert_correct_running_times,
    "13.4": assert_not_positive_definite,
    "13.5": assert_solves_with_cholesky_factor,
    "13.6": assert_correct_qr_factors,
    "13.7": assert_solves_by_pivoted_lu,
}
EQUIVALENT_MUTANTS = {
    "13.7": {"range(n - 1) -> range(n - 1 + 1)": "The last column has no row below its pivot."},
}


@pytest.mark.parametrize(
    ("name", "answer", "feedback"),
    [
        ("13.1", LU_TEMPLATE.format(3, -2, 4, 3), "Right."),
        ("13.1", LU_TEMPLATE.format(-3, 2, -4, 3), "signs in L"),
        ("13.1", LU_TEMPLATE.format(3, -2, 0.5, 3), "row 3 of L"),
        ("13.1", LU_TEMPLATE.format(3, -2, 4, 7), "row 3 of U"),
        ("13.3", TIMES_TEMPLATE.format(2, 0.5), "cube"),
        ("13.3", TIMES_TEMPLATE.format(8, 500), "Keep L and U"),
        ("13.3", TIMES_TEMPLATE.format(8, 0.25), "two substitutions"),
        ("13.4", "dict(a=0.9, b=0.9, c=0)", "Right."),
        ("13.4", "dict(a=-0.5, b=-0.5, c=-0.5)", "Right."),
        ("13.4", "dict(a=0.9, b=0.9, c=0.9)", "All are positive"),
        ("13.4", "dict(a=1, b=0, c=0)", "strictly between"),
        ("13.5", "lambda L, b: np.linalg.solve(L, b)", "only one"),
        ("13.5", "lambda L, b: np.linalg.solve(L @ L, b)", "twice"),
        ("13.6", QR_TEMPLATE.format(Q2, [[3, 6], [0, 3]]), "Right."),
        ("13.6", QR_TEMPLATE.format([-0.67, -0.33, 0.67], [[3, 6], [0, -3]]), "Right."),
        ("13.6", QR_TEMPLATE.format([-0.67, -0.33, 0.67], [[3, 6], [0, 3]]), "but R is not"),
        (
            "13.6",
            "dict(q1=[-0.33, -0.67, -0.67], q2=[0.67, 0.33, -0.67], R=[[-3, -6], [0, 3]])",
            "Right.",
        ),
        ("13.6", QR_TEMPLATE.format([0.6, 0.75, 0.3], [[3, 6], [0, 3]]), "not orthogonal"),
        ("13.6", QR_TEMPLATE.format([2, 1, -2], [[3, 6], [0, 3]]), "own length"),
        ("13.6", QR_TEMPLATE.format(Q2, [[3, 18], [0, 3]]), "not with a₁"),
        ("13.6", QR_TEMPLATE.format(Q2, [[3, 6], [0, 6.7]]), "not of a₂"),
    ],
)
def test_answer_gets_expected_feedback(get_verdict_text, name, answer, feedback):
    assert feedback in get_verdict_text(name, answer)


@pytest.mark.parametrize(
    ("name", "old", "new", "feedback"),
    [
        ("13.2", "reversed(range(len(y)))", "range(len(y))", "start from the last row"),
        ("13.2", "return x", "return np.linalg.solve(U, y)", "library's `solve`"),
        ("13.7", "U, x", "U, np.linalg.inv(A) @ b", "library's `inv`"),
        ("13.2", "np.zeros(len(y))", "np.zeros_like(y)", "holds integers"),
        ("13.2", " / U[i, i]", "", "divide by it"),
        ("13.2", "y[i] -", "y[i] +", "change sign"),
        ("13.7", "j + np.argmax(np.abs(U[j:, j]))", "j", "Stage 1 of 3: U is triangular"),
        ("13.7", "np.abs(U[j:, j])", "U[j:, j]", "largest absolute value"),
        ("13.7", "U[i] -=", "U[i] +=", "only zeros below"),
        ("13.7", "P[[j, p]] = P[[p, j]]", "", "Stage 2 of 3: P should"),
        ("13.7", "L[[j, p], :j] = L[[p, j], :j]", "", "multipliers move"),
        ("13.7", "L[[j, p], :j] = L[[p, j], :j]", "L[[j, p]] = L[[p, j]]", "ones stay"),
        ("13.7", "P @ b", "b", "but not of b"),
        ("13.7", "U, x", "U, b", "Stage 3 of 3"),
    ],
)
def test_modified_solution_gets_expected_feedback(name, old, new, feedback):
    exercise = mf.exercise(name)
    assert (
        feedback in exercise.check(exercise.execute_answer(exercise.code.replace(old, new))).message
    )


@pytest.mark.parametrize("seed", range(10))
def test_elimination_keeps_the_product_and_ends_at_scipys_factors(seed):
    A = np.random.default_rng(seed).standard_normal((3, 3))
    for pivoting in (False, True):
        for state in elimination_steps.iterate_elimination(A, pivoting):
            assert_allclose(state.L @ state.U, A[state.order], atol=1e-10)
    assert_allclose([state.L, state.U], lu(A)[1:], atol=1e-12)


@pytest.mark.parametrize(
    ("A", "unpivoted_caption", "pivoted_caption"),
    [
        ([[1, 2, 1], [2, 4, 5], [4, 6, 2]], "stops here", "upper triangular"),
        ([[1e-20, 1, 1], [1, 1, 2], [1, 2, 1]], "wrong by 2", "upper triangular"),
        ([[2, 1, 3], [4, 4, 8], [-2, -7, -9]], "singular", "singular"),
        (np.zeros((3, 3)), "singular", "singular"),
    ],
)
def test_pivoting_handles_zero_and_tiny_pivots_but_not_singularity(
    A, unpivoted_caption, pivoted_caption
):
    explorer = mf.explore.elimination({"A": A})
    assert unpivoted_caption in explorer.frame(step=5, pivoting="none").caption
    assert pivoted_caption in explorer.frame(step=5, pivoting="partial").caption


@pytest.mark.parametrize(
    "matrices", [np.eye(3), {}, {"A": np.eye(2)}, {"A": np.full((3, 3), np.nan)}]
)
def test_elimination_rejects_invalid_matrices(matrices):
    with pytest.raises(ValueError, match=r"map names|3 x 3|NaN"):
        mf.explore.elimination(matrices)


@pytest.mark.parametrize("seed", range(10))
def test_gram_schmidt_ends_at_numpys_factors(seed):
    A = np.random.default_rng(seed).standard_normal((3, 3))
    *_, last = gram_schmidt_steps.iterate_gram_schmidt(A)
    Q, R = np.linalg.qr(A)
    signs = np.sign(np.diag(R))
    assert_allclose([last.Q, last.R], [Q * signs, signs[:, None] * R], atol=1e-10)
    assert_allclose(sum(last.components), A[:, 2])


def test_gram_schmidt_stops_at_a_dependent_column():
    explorer = mf.explore.gram_schmidt(step=6)
    assert "no q₃" in explorer.frame(**explorer.presets["dependent"]).caption
    assert "no q₁" in explorer.frame(x1=0, y1=0).caption
    assert "A = QR" in explorer.frame(**explorer.presets["nearly dependent"]).caption
