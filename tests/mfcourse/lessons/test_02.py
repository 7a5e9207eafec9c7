import numpy as np
import pytest
from numpy.testing import assert_allclose

import mfcourse as mf

SETS = 'dict(zip(["x + y = 0", "x >= 0", "x y = 0", "x = y = 0"], {}))'


def assert_last_columns_cancel(coefficients):
    R = np.array([[2, 0, 1, 3], [4, 2, 3, 5], [1, 3, 2, 0], [3, 5, 4, 2]])
    assert coefficients[0] == 0 and any(coefficients)
    assert not (R @ coefficients).any()


def assert_finds_coordinates(coordinates_of):
    assert_allclose(coordinates_of([5, 3], [1.5, 1.5], [2, 0]), [2, 1])


def assert_recovers_matrix(matrix_of):
    assert_allclose(matrix_of(lambda v: [v[0] + 2 * v[2], -v[1]], 3), [[1, 0, 2], [0, -1, 0]])


def assert_nilpotent_without_zeros(N):
    assert np.all(N) and not np.linalg.matrix_power(N, 2).any()


def assert_null_space_of_T(null):
    x, y, z = null["vector"]
    assert null["dimension"] == 1
    assert z != 0 and (x + 2 * y, y + 3 * z) == (0, 0)


EXPECTED = {
    "2.1": {"x + y = 0": True, "x >= 0": False, "x y = 0": False, "x = y = 0": True},
    "2.2": assert_last_columns_cancel,
    "2.3": [4, -2],
    "2.4": assert_finds_coordinates,
    "2.5": assert_recovers_matrix,
    "2.6": assert_nilpotent_without_zeros,
    "2.7": assert_null_space_of_T,
}


@pytest.mark.parametrize(
    ("name", "answer", "expected_text"),
    [
        ("2.1", SETS.format([1, 0, 0, 1]), "Right."),
        ("2.1", SETS.format([True, True, False, True]), "negative numbers"),
        ("2.1", SETS.format([True, False, True, True]), "two axes"),
        ("2.1", SETS.format(["yes"] * 4), "True or False"),
        ("2.2", "[0, 2, -3, 1]", "Right."),
        ("2.2", "[0, -0.67, 1, -0.33]", "Right."),
        ("2.2", "[0, 0, 0, 0]", "show nothing"),
        ("2.2", "[1.5, -0.5, 0, -1]", "must be 0"),
        ("2.2", "[0, 1, -1, 0]", "not the zero vector"),
        ("2.2", "[0, -2, 3, 1]", "Change the sign"),
        ("2.3", "(-2, 4)", "order matters"),
        ("2.3", "(15, 3)", "as the coefficients"),
        ("2.4", "lambda p, a, b: np.linalg.inv(np.array([a, b]).T) @ p", "Right."),
        ("2.4", "lambda p, a, b: np.column_stack([a, b]) @ p", "multiplied by B"),
        ("2.4", "lambda p, a, b: np.linalg.solve([a, b], p)", "lead to (5.92, 2.25) instead."),
        ("2.4", "lambda p, a, b: [p @ a, p @ b]", "Dot products"),
        ("2.5", "lambda f, n: np.array([f(e) for e in np.eye(n)])", "must be the columns"),
        ("2.5", "lambda f, n: np.array([f(list(e)) for e in np.eye(n)]).T", "Right."),
        ("2.5", "lambda f, n: [[2, 1], [0, 1]]", "2 × 3"),
        ("2.5", "lambda f, n: f(np.eye(n))", "one vector of 2 numbers"),
        ("2.6", "[[1, 3], [-0.33, -1]]", "Right."),
        ("2.6", "[[1e-9, 1], [1e-9, 1e-9]]", "rank 2"),
        ("2.6", "[[2, 4], [-1, -2]]", "Right."),
        ("2.6", "[[0, 1], [0, 0]]", "No entry"),
        ("2.6", "np.full((2, 2), 1e-5)", "Rank 1 is right"),
        ("2.6", "[[1, 2], [3, 4]]", "rank 2"),
        ("2.7", "dict(dimension=1, vector=[-2, 1, -0.33])", "Right."),
        ("2.7", "dict(dimension=2, vector=[6, -3, 1])", "That is the rank"),
        ("2.7", "dict(dimension=1, vector=[0, 0, 0])", "Find another"),
        ("2.7", "dict(dimension=1, vector=[2, -1, 0])", "to (0, -1)"),
    ],
)
def test_check_gives_expected_feedback(get_verdict_text, name, answer, expected_text):
    assert expected_text in get_verdict_text(name, answer)


def test_span_reaches_target_only_with_independent_vectors():
    span = mf.explore.span()
    assert "reached the target" in span.frame(c1=2, c2=1).caption
    assert "reached the target" in span.frame(c1=3, c2=-1, b2="(−0.5, 1.5)").caption
    assert "b₂ is a multiple" in span.frame(b2="(−1, −1)").caption
    assert "zero vector" in span.frame(b2="(0, 0)").caption


def test_basis_caption_gives_coordinates():
    basis = mf.explore.basis()
    captions = {name: basis.frame(**values).caption for name, values in basis.presets.items()}
    assert "coordinates are (2, 1)" in captions["start"]
    assert "coordinates are (2, 0)" in captions["b₁ aimed at p"]
    assert "coordinates are (−10, 10)" in captions["nearly dependent"]
    assert "no combination gives it" in captions["dependent"]
    assert "coordinates are (−2, −1)" in basis.frame(angle=180).caption
    assert "infinitely many" in basis.frame(x1=0, y1=0, x2=2.5, y2=1.5).caption
    assert "both vectors are zero" in basis.frame(x1=0, y1=0, x2=0, y2=0).caption


def test_span_presets_match_their_labels():
    span = mf.explore.span()
    captions = {name: span.frame(**values).caption for name, values in span.presets.items()}
    assert captions["start"] == span.frame().caption
    assert "reached the target" in captions["on target"]
    assert "reached the target" in captions["with another b₂"]
    assert "does not hold (5, 3)" in captions["out of reach"]
