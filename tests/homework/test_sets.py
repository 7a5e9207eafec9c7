"""The problem sets' model answers are correct, and their test cells reject incorrect answers."""

import re

import numpy as np
import pytest
import scipy.linalg
from numpy.linalg import eigvals, eigvalsh, inv, matrix_power, norm, pinv, qr, solve, svdvals
from scipy.optimize import minimize
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import Ridge
from sklearn.metrics import ndcg_score

import mfcourse as mf

SET_NAMES = [f"ps{number}" for number in range(1, 10)]
SOLUTION_PATTERN = re.compile(r"# BEGIN SOLUTION.*# END SOLUTION", re.S)


def run_cells(notebook, include_experiment=False):
    """Run the code cells; return the namespace, and each error message by unprefixed cell id."""
    namespace, failures = {}, {}
    for cell in notebook.cells:
        if cell.cell_type == "code" and (include_experiment or not cell.id.endswith("experiment")):
            try:
                with np.errstate(all="ignore"):
                    exec(cell.source, namespace)
            except Exception as error:
                failures[cell.id.partition("-")[2]] = str(error)
    return namespace, failures


def get_points(notebook, written):
    """Return the points by unprefixed cell id, for the written answers or for the test cells."""
    return {
        cell.id.partition("-")[2]: cell.metadata.nbgrader.points
        for cell in notebook.cells
        if cell.metadata.nbgrader.grade and cell.metadata.nbgrader.solution == written
    }


@pytest.mark.parametrize("set_name", SET_NAMES)
def test_model_answers_pass_and_print_quoted_output(set_name, source, capsys):
    notebook = source(set_name)
    assert run_cells(notebook, include_experiment=True)[1] == {}
    assert f"```text\n{capsys.readouterr().out}```" in notebook.cells[-2].source


@pytest.mark.parametrize("set_name", SET_NAMES)
def test_points_match_stated_marks(set_name, source):
    notebook = source(set_name)
    automatic_points = get_points(notebook, written=False)
    assert sum(automatic_points.values()) == 20 and max(automatic_points.values()) == 2
    assert get_points(notebook, written=True) == {"4": 5, "5": 5}
    text = "\n".join(cell.source for cell in notebook.cells)
    assert sum(map(int, re.findall(r"\*\((\d) marks?\)\*", text))) == 30
    assert len(re.findall("^- 1: ", text, re.M)) == 10
    assert all(cell.id == cell.metadata.nbgrader.grade_id for cell in notebook.cells)


def test_setup_cells_define_identical_helpers(source):
    assert len({source(name).cells[1].source.partition("def ")[2] for name in SET_NAMES}) == 1


@pytest.mark.parametrize("set_name", SET_NAMES)
def test_blank_sheet_fails_every_test_cell(set_name, source):
    notebook = source(set_name)
    for cell in notebook.cells:
        cell.source = SOLUTION_PATTERN.sub("...", cell.source)
    assert run_cells(notebook)[1].keys() == get_points(notebook, written=False).keys()


@pytest.mark.parametrize("set_name", SET_NAMES)
def test_hidden_tests_define_only_reserved_names(set_name, source):
    notebook = source(set_name)
    marking_namespace, _ = run_cells(notebook)
    for cell in notebook.cells:
        cell.source = cell.source.partition("# BEGIN HIDDEN TESTS")[0]
    hidden_names = marking_namespace.keys() - run_cells(notebook)[0].keys()
    assert hidden_names <= {"advice", "mistakes", "run_hidden_tests"}


def find_first_integer(predicate):
    return next(value for value in range(1, 100) if predicate(value))


def compute_ps1_answers():
    hidden = 3.74 + np.sqrt(1.1424) * np.array([-1, 1])
    rmse = mf.ratings.rmse
    assert np.allclose([rmse(np.full(2, guess), hidden) for guess in (3, 4)], [1.3, 1.1])
    table = np.outer([4, 6, 10], [1, 1.5, 0.5])
    assert [*table[0, :2], *table[1, 1:], table[2, 0]] == [4, 6, 9, 3, 10]
    return {
        "overall": rmse(np.repeat([0.6, 1.4], [300, 100]), np.zeros(400)),
        "hidden_mean": hidden.mean(),
        "third_score": hidden.std(),
        "gaps": table[[0, 1, 2, 2], [2, 0, 1, 2]],
        "counts": [1000 * 10 * 500 + 1000 * 500, 10 * 500 + 1000 * 10],
    }


def compute_ps2_answers():
    M = np.array([[0.8, 0.3], [0.2, 0.7]])
    steady = matrix_power(M, 99)[:, 0]
    return {
        "matrix": np.array([[3, 1], [1, 3]]) @ inv([[1, 1], [1, -1]]),
        "not_a_basis": np.array([0, 1]) @ solve([[1, 0], [2, 1]], [2, 1]),
        "market_values": np.sort(eigvals(M).real)[::-1],
        "steady": steady,
        "months": find_first_integer(
            lambda t: abs(matrix_power(M, t) @ [0.1, 0.9] - steady).max() < 0.001
        ),
    }


def compute_ps3_answers():
    A, B = np.array([[2, 1], [5, 0], [3, 4]]), np.diag([10, 6, 3, 2, 1])
    return {
        "singular_values": svdvals(A),
        "closest": mf.svd(A).approx(1),
        "smallest_rank": find_first_integer(
            lambda k: norm(B - mf.svd(B).approx(k)) <= 0.3 * norm(B)
        ),
        "distance": norm(B - mf.svd(B).approx(4)),
        "of_inverse": svdvals(inv(B)),
    }


def compute_ps4_answers():
    t = np.sqrt(np.maximum(np.array([5.2, 2.5, 2.2, 1.9]) ** 2 - (0.05 * 40) ** 2, 0))
    return {
        "weights": t,
        "costs": (np.array([2.2, 0]) - t[2]) ** 2,
        "copies": find_first_integer(
            lambda g: svdvals(np.full((g, 64), 0.25 / 8))[0] > 0.1 * (g**0.5 + 8)
        ),
        "prediction": solve([[3, 1], [4, -2]], [5, 2]) @ [3, -1],
        "correlation": np.corrcoef([1, 2, 4, 5], [2, 1, 5, 4])[0, 1],
    }


def compute_ps5_answers():
    def compute_objective(x):
        return (4 - x[:2] @ x[2:]) ** 2 + 0.5 * x @ x

    x, A = np.array([1, 2, 1, 0.5]), np.diag([6.0, 3, 1])
    gradient = (
        np.array([compute_objective(x + d) - compute_objective(x - d) for d in 1e-6 * np.eye(4)])
        / 2e-6
    )
    X = [[1, 0], [1, 1], [0, 1]]
    return {
        "stepped": (x - 0.1 * gradient / 2).reshape(2, 2),
        "folded_in": Ridge(1, fit_intercept=False).fit(X, [2, 1, -1]).coef_,
        "of_scores": svdvals(Ridge(9, fit_intercept=False).fit(A, A).predict(A)),
        "ndcg": ndcg_score([[1, 0, 1, 1, 1, 1]], [[6, 5, 4, 3, 2, 1]], k=3),
    }


def compute_ps6_answers():
    counts = [[1, 3, 1], *[[0, 1, 1]] * 2, *[[0, 0, 1]] * 4]
    W, H = np.array([1, 2]), np.array([[1, 1, 0], [0, 1, 1]])
    return {
        "row": TfidfTransformer(sublinear_tf=True).fit_transform(counts).toarray()[0],
        "updated": W * (H @ [4, 2, 1]) / (W @ H @ H.T),
        "steps": find_first_integer(lambda t: 16**t / 25**t < 0.001),
        "millions": 2 * (2 + 1) * (40 + 10) * 2,
    }


def sum_with_four_bits(values):
    total = 0
    for value in values:
        mantissa, exponent = np.frexp(total + value)
        total = np.ldexp(np.round(mantissa * 2**4), exponent - 4)
    return total


def compute_ps7_answers():
    A, b = np.array([[2, -2, 2], [-1, 1, 2], [4, 8, -4]]), [8, -1, -4]
    _, L, U = scipy.linalg.lu(A)
    terms = [8, 0.375, 0.375, 0.375]
    x_hat = np.array([[3], [4]])
    residual = [[11], [5]] - [[2, 1], [1, 1]] @ x_hat
    return {
        "lower_factor": L,
        "substitutions": [U @ solve(A, b), solve(A, b)],
        "rounded_sums": [sum_with_four_bits(terms), sum_with_four_bits(terms[::-1])],
        "perturbation": residual @ pinv(x_hat),
        "triangular_factor": qr([[2, -4], [2, 1], [1, 3]]).R,
    }


def count_qr_steps(shift):
    """Count the QR steps that reduce entry (3, 2) by 1e5, after 40 steps of convergence."""
    Q = qr(np.random.default_rng(0).standard_normal((3, 3))).Q
    T = np.triu(scipy.linalg.hessenberg(Q @ np.diag([10, 5, 4]) @ Q.T), -1)
    entries = []
    for _ in range(140):
        Q, R = qr(T - shift * np.eye(3))
        T = R @ Q + shift * np.eye(3)
        entries.append(abs(T[2, 1]))
    return find_first_integer(lambda t: entries[40 + t] < 1e-5 * entries[40])


def compute_ps8_answers():
    A, b = np.array([[-1, 1, 0], [0, -1, 1], [-1, 0, 1]]), np.array([1, 4, 8])
    block_eigenvalues = eigvalsh([[2, 2], [2, 5]])
    return {
        "survey_residual": b - A @ pinv(A) @ b,
        "shortest_heights": pinv(A) @ b,
        "leverage": (A @ pinv(A))[0, 0],
        "tridiagonal": scipy.linalg.hessenberg([[2, 3, 4], [3, 10, 5], [4, 5, 0]]),
        "shifts": [5, min(block_eigenvalues, key=lambda value: abs(value - 5))],
        "step_counts": [count_qr_steps(0), count_qr_steps(3.9)],
    }


def compute_ps9_answers():
    # A table of four rows with exactly the question's mean and covariance.
    unit_columns = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]]) * np.sqrt(3 / 4)
    table = [10, 20] + unit_columns @ scipy.linalg.cholesky([[14, 12], [12, 21]])
    pca = PCA(1).fit(table)
    variances = PCA().fit(np.column_stack([table, table.sum(axis=1)])).explained_variance_
    Y = np.array([[1, 3], [3, 1]])

    def compute_objective(entries):
        X = entries.reshape(2, 2)
        return norm(X - Y) ** 2 / 2 + norm(X, "nuc")

    U, _, Vt = np.linalg.svd(np.tile([1, 1, 1, 3], (4, 1)))
    return {
        "reconstruction": pca.inverse_transform(pca.transform([[20, 15]]))[0],
        "predicted_entry": pca.inverse_transform([[(16 - 10) / pca.components_[0, 0]]])[0, 1],
        "eigenvalue_summary": [variances.sum(), variances.min()],
        "thresholded": minimize(compute_objective, Y.ravel()).x.reshape(2, 2),
        "coherence": 4 * max(*U[:, 0] ** 2, *Vt[0] ** 2),
        "largest_rank": find_first_integer(lambda r: 100 * r + (200 - r) * r > 5700) - 1,
    }


ANSWER_FUNCTIONS = {
    "ps1": compute_ps1_answers,
    "ps2": compute_ps2_answers,
    "ps3": compute_ps3_answers,
    "ps4": compute_ps4_answers,
    "ps5": compute_ps5_answers,
    "ps6": compute_ps6_answers,
    "ps7": compute_ps7_answers,
    "ps8": compute_ps8_answers,
    "ps9": compute_ps9_answers,
}


def find_hand_tests(notebook):
    """Return the source of each hand calculation's test cell, by the name of its answer."""
    matches = (re.match(r"has_shape\((\w+)", cell.source) for cell in notebook.cells)
    return {match[1]: match.string for match in matches if match}


@pytest.mark.parametrize("set_name", SET_NAMES)
def test_hand_answers_match_independent_computation(set_name, source):
    notebook = source(set_name)
    namespace, _ = run_cells(notebook)
    expected_answers = ANSWER_FUNCTIONS[set_name]()
    assert expected_answers.keys() == find_hand_tests(notebook).keys()
    for answer_name, expected in expected_answers.items():
        assert np.allclose(namespace[answer_name], expected, rtol=0, atol=6e-4), answer_name


@pytest.mark.parametrize("set_name", SET_NAMES)
def test_each_known_hand_mistake_gets_its_message(set_name, source):
    notebook = source(set_name)
    namespace, _ = run_cells(notebook)
    for answer_name, test_source in find_hand_tests(notebook).items():
        exec(test_source, namespace)
        for message, mistaken_value in namespace["mistakes"].items():
            with pytest.raises(AssertionError, match=re.escape(message)):
                exec(test_source, namespace | {answer_name: mistaken_value})


# Each row has the set, a fragment of its model program, the replacement, the ids of the test cells
# that must then fail, and a substring of the first failure's message.
PROGRAM_MISTAKES = [
    (
        "ps1",
        "P[rows] * Q[columns], axis=1",
        "P[rows] * Q[columns], axis=0",
        "3c-values 3c-large",
        "shape",
    ),
    ("ps1", "R = R - np.outer", "R -= np.outer", "3b-product 3b-stops 3b-input", "a view"),
    ("ps2", "discriminant < 0", "discriminant <= 0", "3a-special 3c-special", "real root"),
    ("ps2", "if length > 1e-9", "if True", "3b-zero-rows", "first row"),
    ("ps2", "return np.column_stack(", "return np.array(", "3c-usual", "columns of Q"),
    ("ps3", "signs[-1] = -1", "signs[0] = -1", "3b-nearest", "first column"),
    ("ps3", "y_mean - x_mean @ M", "y_mean - x_mean", "3c-shift", "moves the mean"),
    ("ps3", "(X - x_mean).T @ (Y - y_mean)", "X.T @ Y", "3c-rotation 3c-shift", "triangle"),
    ("ps3", "M = nearest_rotation(", "M = nearest_orthogonal(", "3c-mirror", "mirror image"),
    ("ps4", "s > 1.5 * edge", "s > edge", "3c-rank", "1.5 times"),
    ("ps4", "np.sqrt(H.shape[0])", "np.sqrt(H.shape[1])", "3c-rank", "not square"),
    (
        "ps4",
        "k = np.sum(s > 1.5 * edge)",
        "k = max(1, np.sum(s > 1.5 * edge))",
        "3c-silence",
        "can be 0",
    ),
    ("ps5", "C * (A - P @ Q.T) ** 2", "(C * (A - P @ Q.T)) ** 2", "3a-errors", "outside"),
    ("ps5", "Q.T * c ", "Q.T * c**2 ", "3b-weighted", "by c²"),
    ("ps5", "Q = np.zeros((n, P.shape[1]))", "pass", "3c-repeats", "caller's Q"),
    (
        "ps6",
        "B = absorb(B, batch, k)",
        "B = absorb(B, batch, n)[: 9 * k]",
        "3b-exact 3b-forgets",
        "shape",
    ),
    ("ps6", "np.where(lengths > 0, lengths, 1)", "lengths", "3c-empty", "NaN"),
    (
        "ps6",
        "np.linalg.norm(P, axis=1)",
        "np.linalg.norm(batch, axis=1)",
        "3c-cosine",
        "after folding",
    ),
    ("ps7", "pivot <= 0", "pivot < 0", "3a-definite", "pivot of 0"),
    ("ps7", "pivot <= 0", "pivot <= 1e-9", "3a-definite", "units"),
    ("ps7", "np.zeros(len(d)), np.zeros(len(c))", "0 * d, 0 * c", "3a-factors", "integer"),
    ("ps7", "np.zeros(n), np.zeros(n)", "b.copy(), b.copy()", "3b-input", "integer"),
    ("ps7", "r = b - d * x", "r = b; r -= d * x", "3c-converges", "newest x"),
    ("ps7", "r[1:] -= c * x[:-1]", "pass", "3c-step 3c-converges", "below the diagonal"),
    ("ps7", "r[:-1] -= c * x[1:]", "pass", "3c-step 3c-converges", "above the diagonal"),
    ("ps7", "x = x + solve", "x = x - solve", "3c-step 3c-converges 3c-large", "sign"),
    ("ps7", "    return p, q", "    return np.diag(np.diag(p)), q", "3a-large", "n x n"),
    ("ps7", "y[0] = b[0] / p[0]", "y[0] = b[0] / np.diag(p)[0, 0]", "3b-large", "n x n"),
    ("ps7", "r = b - d * x", "r = b - np.diag(d) @ x", "3c-large", "n x n"),
    (
        "ps7",
        "    return p, q",
        "    L = np.linalg.cholesky(np.diag(d) + np.diag(c, -1))\n"
        "    return np.diag(L), np.diag(L, -1)",
        "3a-factors 3a-definite 3a-large",
        "calls `cholesky`",
    ),
    (
        "ps8",
        "np.arctan(2 * (a @ b) / difference)",
        "np.arctan2(2 * (a @ b), difference)",
        "3a-usual",
        "arctan2",
    ),
    ("ps8", "if a @ b == 0", "if False", "3a-special", "0 / 0"),
    (
        "ps8",
        "range(30)",
        "range(1)",
        "3b-orthogonal 3b-input 3c-independent 3c-dependent",
        "Repeat",
    ),
    ("ps8", "A.astype(float)", "A.copy()", "3b-input", "integer"),
    ("ps8", "A.astype(float)", "np.asarray(A, dtype=float)", "3b-input", "caller's A"),
    ("ps8", "s[nonzero] ** 2", "s[nonzero]", "3c-independent 3c-dependent", "σⱼ²"),
    (
        "ps8",
        "    return V[:, nonzero] @ (W[:, nonzero].T @ b",
        "    b *= 2\n    return V[:, nonzero] @ (W[:, nonzero].T @ b / 2",
        "3c-independent",
        "caller's b",
    ),
    ("ps8", "s > 1e-10 * s.max()", "s > 0", "3c-dependent", "tiny σ"),
    ("ps8", "s > 1e-10 * s.max()", "s > 1e-10", "3c-dependent", "units"),
    ("ps8", "s > 1e-10 * s.max()", "s**2 > 1e-10 * s.max() ** 2", "3c-independent", "not to σ²"),
    (
        "ps8",
        "W, V = orthogonalise_columns(A)",
        "V = np.linalg.svd(A).Vh.T; W = A @ V",
        "3c-independent 3c-dependent",
        "calls `svd`",
    ),
    ("ps9", "np.maximum(s - reg, 0)", "(s - reg)", "3a-threshold 3a-mean 3b-input", "negative"),
    ("ps9", "mean = Z.mean(axis=0)", "mean = Z.mean()", "3a-mean", "each column"),
    (
        "ps9",
        "np.nanmean(A, axis=0)",
        "np.nan_to_num(A).mean(axis=0)",
        "3b-start 3b-steps 3c-held-out 3c-missing",
        "count as 0",
    ),
    (
        "ps9",
        "Z = np.where(np.isnan(A), X, A)",
        "Z = X if _ else np.where(np.isnan(A), X, A)",
        "3b-steps",
        "every step",
    ),
    ("ps9", "np.where(held_out, np.nan, A)", "A", "3c-held-out 3c-missing", "leaked"),
    ("ps9", "held_out & ~np.isnan(A)", "held_out", "3c-missing", "known in A"),
]


@pytest.mark.parametrize(("set_name", "old", "new", "failing_ids", "substring"), PROGRAM_MISTAKES)
def test_program_mistake_fails_only_expected_cells(
    set_name, old, new, failing_ids, substring, source
):
    _, failures = run_cells(source(set_name, (old, new)))
    assert list(failures) == failing_ids.split()
    assert substring in failures[failing_ids.split()[0]]


# Each row has the set, a fragment of its model program, and a replacement that is also correct.
PROGRAM_VARIANTS = [
    ("ps7", "    return p, q", "    return list(p), list(q)"),
    ("ps8", "np.pi / 4 if", "-np.pi / 4 if"),
    ("ps8", "return np.array([[c, -s], [s, c]])", "return [[c, -s], [s, c]]"),
    ("ps8", "for i in range(n):", "for i in reversed(range(n)):"),
    ("ps9", "np.sqrt(np.mean((X - A)[scored] ** 2))", "np.nanmean((X - A)[held_out] ** 2) ** 0.5"),
]


@pytest.mark.parametrize(("set_name", "old", "new"), PROGRAM_VARIANTS)
def test_correct_program_variant_passes(set_name, old, new, source):
    assert run_cells(source(set_name, (old, new)))[1] == {}
