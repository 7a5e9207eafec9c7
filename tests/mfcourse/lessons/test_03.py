import numpy as np
import pytest
from numpy.testing import assert_allclose

import mfcourse as mf

MAPS = 'dict(zip(["mirror", "flatten", "half turn"], {}))'
TERMS = "lambda S, k: (lambda w, Q: (Q * {})[:, (i := np.argsort({})[:k])] @ Q[:, i].T)({})"
EIGH = "*np.linalg.eigh(S)"


def assert_eigenpairs_of_M(pairs):
    assert sorted(value for value, _ in pairs) == [2, 5]
    for value, (x, y) in pairs:
        assert (x or y) and (4 * x + y, 2 * x + 3 * y) == (value * x, value * y)


def assert_computes_matrix_power(power):
    Q = np.array([[1.0, 1], [1, -2]])  # eigenvectors of [[4, 1], [2, 3]]
    assert_allclose(power(np.array([5.0, 2]), Q, 2), [[18, 7], [14, 11]])


def assert_keeps_largest_terms(rebuild):
    assert_allclose(rebuild(np.diag([5.0, 1, -4]), 2), np.diag([5, 0, -4]))


def assert_stretches_despite_small_eigenvalues(X):
    assert_allclose([np.trace(X), np.linalg.det(X)], [0, -0.25], atol=1e-8)
    assert np.hypot(*X[:, 0]) >= 10


EXPECTED = {
    "3.1": {"mirror": [1, -1], "flatten": [1, 0], "half turn": [-1, -1]},
    "3.2": assert_eigenpairs_of_M,
    "3.3": assert_computes_matrix_power,
    "3.4": assert_keeps_largest_terms,
    "3.5": {"E": True, "F": False, "G": True, "H": True},
    "3.6": assert_stretches_despite_small_eigenvalues,
}


@pytest.mark.parametrize(
    ("name", "answer", "expected_text"),
    [
        ("3.1", MAPS.format([(-1, 1), (0, 1), (-1, -1)]), "Right."),
        ("3.1", MAPS.format([(-1, 1), (1, 1), (-1, -1)]), "may be 0"),
        ("3.2", "[(2, [-0.45, 0.89]), (5, np.array([3, 3]))]", "Right."),
        ("3.2", "[(4, [1, 0]), (3, [0, 1])]", "diagonal entries"),
        ("3.2", "[(5, [1, 1]), (2, [2, -1])]", "sends (2, -1) to (7, 1)"),
        ("3.2", "[(5, [0, 0]), (2, [1, -2])]", "zero vector"),
        ("3.3", "lambda w, Q, t: Q * w**t @ np.linalg.inv(Q)", "Right."),
        ("3.3", "lambda w, Q, t: Q * w**t @ Q.T", "orthonormal"),
        ("3.3", "lambda w, Q, t: np.linalg.inv(Q) * w**t @ Q", "on the right"),
        ("3.3", "lambda w, Q, t: (Q * w @ np.linalg.inv(Q)) ** t", "each entry"),
        ("3.3", "lambda w, Q, t: Q * [x**t for x in w] @ np.linalg.inv(Q)", "Right."),
        (
            "3.3",
            "lambda w, Q, t: Q * np.prod([w for _ in range(t)], 0) @ np.linalg.inv(Q)",
            "loops",
        ),
        ("3.4", TERMS.format("w", "-w**2", EIGH), "Right."),
        ("3.4", TERMS.format("w", "-w", EIGH), "is 6.3, where the largest terms give 2.2"),
        ("3.4", TERMS.format("abs(w)", "-abs(w)", EIGH), "keep its sign"),
        ("3.4", TERMS.format("w", "abs(w)", EIGH), "smallest"),
        ("3.4", TERMS.format("w", "w", EIGH), "that you keep"),
        ("3.5", "dict(E=False, F=False, G=True, H=True)", "not symmetric"),
        ("3.5", "dict(E=True, F=False, G=True, H=False)", "Q that needs one"),
        ("3.6", "[[0.5, 10], [0, -0.5]]", "Right."),
        ("3.6", "np.diag([0.5, -0.5])", "more than 0.50"),
        ("3.6", "[[0, -50], [50, 0]]", "eigenvalues are not"),
    ],
)
def test_check_gives_expected_feedback(get_verdict_text, name, answer, expected_text):
    assert expected_text in get_verdict_text(name, answer)


def test_running_example_has_two_eigenlines():
    explorer = mf.explore.eigenvectors()
    captions = {angle: explorer.frame(angle=angle).caption for angle in range(0, 180, 3)}
    assert [angle for angle, caption in captions.items() if "Lined up" in caption] == [0, 135]
    assert "(1, 0) is an eigenvector with λ = 2" in captions[0]


def test_symmetric_terms_sorts_by_absolute_eigenvalue():
    explorer = mf.explore.symmetric_terms(np.diag([5, 1, -4]))
    assert "λ = −4.00. The largest error in an entry is 1." in explorer.frame(k=2).caption
    assert "entry is 4." in explorer.frame(k=2, order="largest λ first").caption
    assert "exact" in explorer.frame(k=3).caption
    assert "exact" in mf.explore.symmetric_terms([[0]]).frame(k=0).caption


@pytest.mark.parametrize("S", [[[2, 1], [0, 1]], np.eye(9), [], [[np.nan]], np.ones((2, 3))])
def test_symmetric_terms_rejects_invalid_matrix(S):
    with pytest.raises(ValueError, match=r"square|symmetric"):
        mf.explore.symmetric_terms(S)


def test_presets_report_number_of_eigenlines():
    others = {"above": [[1, 1], [0.25, 1]], "below": [[1, 1], [-3.25, 1]]}  # between slider values
    explorer = mf.explore.eigenvectors([[1, 1], [0, 1]], others)
    counts = ["only one", "two lines", "no real"]
    for values, count in zip(explorer.presets.values(), counts, strict=True):
        assert count in explorer.frame(**values).caption
    with pytest.raises(ValueError, match="2 [x×] 2"):
        mf.explore.eigenvectors(others={"large": np.eye(3)})
