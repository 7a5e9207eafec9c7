"""The exam's marks add up, and its worked answers match computed values."""

import re
from pathlib import Path

import numpy as np
import pytest
from numpy.linalg import cholesky, eigvals, eigvalsh, matrix_power, matrix_rank, norm, pinv, solve
from sklearn.decomposition import PCA
from sklearn.metrics import ndcg_score

import mfcourse as mf

HOMEWORK = Path(__file__).parents[2] / "homework"
QUESTIONS = re.split("^## ", (HOMEWORK / "exam.md").read_text("utf-8"), flags=re.M)[1:]


def format_values(values, format_spec="g"):
    return ", ".join(format(round(float(x), 9), f"z{format_spec}") for x in values).replace(
        "-", "−"
    )


def format_rows(matrix):
    return [f"({format_values(row)})" for row in matrix]


def format_pair(values):
    return " and ".join(format_values([x]) for x in sorted(np.real(values), reverse=True))


def solve_ridge(X, y, reg):
    X = np.array(X, dtype=float).reshape(len(y), -1)
    return solve(X.T @ X + reg * np.eye(X.shape[1]), X.T @ y)


def compute_expected_texts():
    """Yield, for each question in turn, the strings that its answer must contain."""
    train, test = np.array([2, 3, 3, 4]), np.array([3, 5, 5, 3])
    yield [f"{x:.3f}" for x in (train.std(), norm(test - train.mean()) / 2, test.std())]

    P = np.array([[1, 1], [2, 1], [3, 1]])
    yield [*format_rows((P @ P.T)[:2]), f"rank is {matrix_rank(P @ P.T)}"]

    A = np.array([[1, 2, 3], [2, 4, 6], [1, 0, 1]])
    assert not (A @ [1, 1, -1]).any() and list(A @ [5, -2, 0]) == [1, 2, 5]
    yield [f"rank is {matrix_rank(A)}", *format_rows(pinv(A[:, :2]) @ A)]

    A = np.array([[1, 2], [1, 0]])
    yield [format_pair(eigvals(A)), f"= {matrix_power(A, 10)[1, 0]} "]

    U, s, Vt = mf.svd([[5, 4], [4, 5]])
    yield [format_pair(s), *format_rows(U * np.sqrt(s) @ Vt)]

    A = np.array([[0, 4], [1, 0]])
    yield [format_pair(eigvals(A)), format_pair(mf.svd(A).s)]

    pca = PCA().fit([[7, 4], [3, 2], [6, 5], [4, 1]])
    variance, fraction = pca.explained_variance_[0], pca.explained_variance_ratio_[0]
    yield [format_pair(pca.singular_values_**2), f"{variance:.1f}", f"{fraction:.0%}"]

    s, k = np.array([8, 4, 4, 2]), max(k for k in range(40) if (60 + 40) * k < 60 * 40)
    yield [f"= {norm(s):g} ", f"{norm(s[1:]) / norm(s):.0%}", f"{norm(s[2:]):.2f}", f"so {k} "]

    yield [f"rank {matrix_rank(np.diag([2, 0]) + np.diag([0, 1]))}"]

    shrunk = np.sqrt(np.array([40, 5, 3.4]) ** 2 - (0.05 * 2 * 900**0.5) ** 2)
    yield [
        f"{-20 * np.log10(0.05):.1f}",
        f"{4 / 3**0.5 * 30 * 0.05:.2f}",
        format_values(shrunk, ".2f"),
    ]

    A = np.array([[1, 2], [2, 1]])
    yield [format_pair(eigvalsh(A)), f"prediction is {mf.svd(A).approx(1)[1, 1]:.1f}"]

    def compute_biases(reg):
        return [solve_ridge(np.ones(len(y)), y, reg)[0] for y in ([1.5], [0.75] * 12)]

    assert np.isclose(*compute_biases(1.2))
    yield [f"{bias:.3f}" for bias in compute_biases(3)]

    p = [*solve_ridge([1, 1], [4, 2], 1), *solve_ridge([1], [3], 1)]
    q = [*solve_ridge(p, [4, 3], 1), *solve_ridge(p[:1], [2], 1)]
    yield [f"{x:.3f}" for x in (*p, *q, p[1] * q[1])]

    liked = {"X": [[0, 1, 0, 0], [1, 0, 0, 1]], "Y": [[1, 0, 0, 0], [0, 0, 1, 1]]}
    yield [f"{ndcg_score(hits, [[4, 3, 2, 1]] * 2, k=3):.3f}" for hits in liked.values()]

    p, Q, scale = np.array([2, 1]), np.array([[1, 1], [1, -1]]), np.array([2, 1])
    before, after = (np.sum((p / c) ** 2) + np.sum((Q * c) ** 2) for c in (1, scale))
    a, b = Q * scale
    yield [
        format_pair(Q @ p),
        f"{a @ b / norm(a) / norm(b):.1f}",
        f"{before:g} before and {after:g}",
    ]

    f = mf.svd([[1, 1, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]])
    yield [format_values(f.s, ".4g"), f"{abs(f.Vt[0, 0]):.3f}"]

    W, H = np.array([2, 1]), np.array([[3, 1, 0], [0, 4, 8]])
    yield [
        *format_rows([W * H.sum(axis=1) / (W @ H).sum(), W @ H]),
        f"= {(W @ H)[1] / (W @ H).sum():g}",
    ]

    steps = np.log(1e-6) / np.log(0.9**2)
    sizes = f"{2e6 * 1e5 * 8 / 1e9:g} and {50e6 * 12 / 1e9:g}"
    yield [sizes, f"{steps:.1f}", f"{np.ceil(steps) * 2 * 50e6 / 1e9:g} billion"]

    c = np.linspace(-3, 3, 6001)
    posterior = np.exp(-(c**2) / (2 * 0.4**2) - 12 * (0.6 - c) ** 2 / (2 * 0.8**2))
    mean = np.average(c, weights=posterior)
    variance = np.average((c - mean) ** 2, weights=posterior)
    yield [f"{x:.3f}" for x in (mean, variance**0.5, (variance + 0.8**2) ** 0.5)]

    S, b = np.array([[4, 2, -2], [2, 10, 2], [-2, 2, 6]]), [0, 12, 12]
    assert np.isclose(eigvalsh(S - np.diag([0, 0, 4]))[0], 0)
    yield [*format_rows([*cholesky(S), solve(cholesky(S), b)]), format_values(solve(S, b), ".3f")]

    A, b = np.array([[1, 2]] * 3), np.array([1, 3, 11])
    x = pinv(A) @ b
    yield format_rows([A @ x, b - A @ x, x, solve_ridge(A, b, 10)])

    values, r = eigvalsh([[17, 6], [6, 8]]), 6 / np.sqrt(17 * 8)
    fraction = eigvalsh([[1, r], [r, 1]])[1] / 2
    yield [format_pair(values), f"{values[1] / values.sum():.0%}", f"{r:.3f}", f"{fraction:.0%}"]

    s = np.array([7, 4, 1])
    t = np.maximum(s - 2, 0)
    yield [format_values(t), f"norm {t.sum()}", f"= {norm(s - t):g} ", f"norm, {2 * t.sum()}"]

    s, trained = np.repeat([6, 1], [2, 28]), (2000 + 500) * 8
    yield [f"{trained}", f"{trained / (2000 * 500):.0%}", f"{norm(s[8:]) / norm(s):.0%}"]

    A, b = np.array([[1, 2, 1], [3, 8, 5], [-2, 2, 7]]), [1, 5, 10]
    L, n = np.array([[1, 0, 0], [3, 1, 0], [-2, 3, 1]]), 1000
    assert np.allclose(np.tril(U := solve(L, A), -1), 0)
    ratio = 50 * (2 * n**3 / 3 + 2 * n**2) / (2 * n**3 / 3 + 50 * 2 * n**2)
    vectors = format_rows([*L, *U, solve(L, b), solve(A, b)])
    yield [*vectors, f"pivots, {np.linalg.det(A):g}", f"ratio is {ratio:.0f}"]

    A, b = np.array([[1, 3], [2, 3], [2, 0]]), np.array([9, 0, 0])
    R = cholesky(A.T @ A).T
    normals = [A[:, 0] + sign * norm(A[:, 0]) * np.eye(3)[0] for sign in (1, -1)]
    yield format_rows([*R, solve(R.T, A.T @ b), pinv(A) @ b, *normals])

    A = np.diag([200, 5, 0.02])
    condition = np.linalg.cond(A)
    yield [f"= {condition:g} ", f"= {np.linalg.det(A):g} ", f"{condition * 1e-6:.0%}"]

    A, b, t = np.array([[1, 1], [1, 1.0001]]), np.array([2, 2.0001]), 1e8
    error, residual = norm(solve(A, b) - [2, 0]) / 2**0.5, norm(b - A @ [2, 0]) / norm(b)
    assert np.sqrt(t**2 + 1) - t == 0 and np.linalg.cond(A) >= error / residual
    bound, stable = round(error / residual, -3), 1 / (np.sqrt(t**2 + 1) + t)
    yield [f"is {error:.1f}", f"{residual:.6f}", f"{bound:,.0f}", f"{stable:.9f}"]

    A, Q = np.array([[3, 4], [4, 0]]), np.array([[0.6, -0.8], [0.8, 0.6]])
    yield format_rows([*solve(Q, A), *solve(Q, A @ Q)])


def test_answers_contain_computed_numbers():
    for question, expected_texts in zip(QUESTIONS, compute_expected_texts(), strict=True):
        answer = " ".join(question.partition("**Answer.**")[2].split())
        assert [text for text in expected_texts if text not in answer] == [], question[:30]


@pytest.mark.parametrize("number", range(1, len(QUESTIONS) + 1))
def test_question_has_lessons_and_ten_marks(number):
    assert re.match(rf"{number} · .* \(lessons? \d\d(, \d\d)*\)\n", QUESTIONS[number - 1])
    question_marks, answer_marks = (
        [sum(map(int, re.findall(r"\[(\d)\]", part))) for part in re.split(parts, text)[1:]]
        for parts, text in zip(
            [r"\n- \([a-d]\) ", r"(?<=[.*])\s\([a-d]\)\s"], QUESTIONS[number - 1].split("**Answer.")
        )
    )
    assert question_marks == answer_marks and sum(question_marks) == 10


def test_each_rubric_totals_100():
    briefs = (HOMEWORK / "projects.md").read_text("utf-8").split("\n## ")[1:]
    assert [sum(map(int, re.findall(r"\| (\d+) \|", brief))) for brief in briefs] == [100] * 3
