import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_digits, load_wine
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import mfcourse as mf

BY_HAND_TEMPLATE = "dict(C={}, variance={}, score={})"
C = [[4, -2], [-2, 4]]
FROM_SIGMAS_TEMPLATE = "dict(variance={}, ratio={}, k={}, error={})"
UNCHANGED_TEMPLATE = "dict(zip('abcde', {}))"


def assert_equal_up_to_column_signs(actual, expected):
    assert_allclose(actual * np.sign(actual[0] * expected[0]), expected, atol=1e-9)


def assert_pca_by_hand(answer):
    rows = [[1, 5], [3, 7], [5, 3]]
    pca = PCA(1).fit(rows)
    assert_allclose(answer["C"], np.cov(rows, rowvar=False))
    assert answer["variance"] == pytest.approx(pca.explained_variance_[0])
    assert abs(answer["score"]) == pytest.approx(abs(pca.transform(rows)[2, 0]))


def assert_whitening(whiten):
    A = load_wine().data
    expected = PCA(3, whiten=True, svd_solver="full").fit_transform(A)
    assert_equal_up_to_column_signs(whiten(A, 3), expected)


def assert_overlapping_classes(table):
    pca = PCA(2).fit(table)
    first, second = pca.transform(table).reshape(2, 3, 2)
    is_separated = (first.min(0) > second.max(0)) | (second.min(0) > first.max(0))
    assert pca.explained_variance_ratio_[0] >= 0.9
    assert is_separated.tolist() == [False, True]


def assert_new_scores(new_scores):
    train, new = np.split(load_wine().data, [100])
    expected = make_pipeline(StandardScaler(), PCA(2)).fit(train).transform(new)
    # StandardScaler divides the variances by m = 100, and the solution by m − 1.
    assert_equal_up_to_column_signs(new_scores(train, new, 2), expected * np.sqrt(99 / 100))


def assert_nearest_subspace(classify):
    train = np.array([[0.0, 0], [2, 0], [5, 1], [5, 3]])  # on the lines y = 0 and x = 5
    errors, guesses = classify(train, np.array([0, 0, 1, 1]), np.array([[9, 1], [4, -3]]), 1)
    assert_allclose(errors, [[1, 16], [9, 1]])
    assert guesses.tolist() == [0, 1]


EXPECTED = {
    "15.1": assert_pca_by_hand,
    "15.2": assert_whitening,
    "15.3": {"variance": 16, "ratio": 0.64, "k": 3, "error": 20},
    "15.4": {"a": True, "b": True, "c": False, "d": True, "e": False},
    "15.5": assert_overlapping_classes,
    "15.6": assert_new_scores,
    "15.7": assert_nearest_subspace,
}


@pytest.mark.parametrize(
    ("name", "answer", "expected_text"),
    [
        ("15.1", BY_HAND_TEMPLATE.format(C, 6, -2.83), "Right."),
        ("15.1", BY_HAND_TEMPLATE.format([[8, -4], [-4, 8]], 12, 2.83), "Divide it by m − 1"),
        ("15.1", BY_HAND_TEMPLATE.format([[2.67, -1.33], [-1.33, 2.67]], 4, 2.83), "divided by m."),
        ("15.1", BY_HAND_TEMPLATE.format([[4, 2], [2, 4]], 6, 0), "sign of the covariance"),
        ("15.1", BY_HAND_TEMPLATE.format(C, 2, 0), "larger eigenvalue"),
        ("15.1", BY_HAND_TEMPLATE.format(C, 6, 4), "length 1"),
        ("15.1", BY_HAND_TEMPLATE.format(C, 6, 1.41), "Subtract the mean"),
        ("15.2", "lambda A, k: -mf.svd(A - A.mean(0)).U[:, :k] * (len(A) - 1) ** 0.5", "Right."),
        ("15.2", "lambda A, k: mf.svd(A - A.mean(0)).U[:, :k]", "length 1"),
        ("15.2", "lambda A, k: mf.svd(A - A.mean(0)).U[:, :k] * len(A) ** 0.5", "ddof=1"),
        ("15.2", "lambda A, k: ((A - A.mean(0)) / A.std(0, ddof=1))[:, :k]", "not the first k"),
        ("15.3", FROM_SIGMAS_TEMPLATE.format(64, 0.64, 3, 20), "m − 1"),
        ("15.3", FROM_SIGMAS_TEMPLATE.format(16, 8 / 18, 3, 20), "not of the σ"),
        ("15.3", FROM_SIGMAS_TEMPLATE.format(16, 0.64, 2, 20), "reach 0.9"),
        ("15.3", FROM_SIGMAS_TEMPLATE.format(16, 0.64, 3, 5), "Do not divide"),
        ("15.4", UNCHANGED_TEMPLATE.format([True, False, False, True, False]), "only its size"),
        ("15.4", UNCHANGED_TEMPLATE.format([True, True, False, True, True]), "100 copies"),
        ("15.5", "[[0, -9], [0, 1], [0, 9], [1, -8], [1, 0], [1, 9]]", "Right."),
        ("15.5", "[[-1, 1], [0, 1], [1, 1], [-1, -1], [0, -1], [1, -1]]", "only 60.0%"),
        ("15.5", "[[9, 1], [9, 0], [9, -1], [-9, 1], [-9, 0], [-9, -1]]", "score 1 separates"),
        ("15.5", "[[-9, 1], [0, -1], [9, 1], [-9, -1], [0, 1], [9, -1]]", "overlap on score 2"),
        ("15.5", "np.arange(12).reshape(6, 2)", "one line"),
        ("15.5", "np.full((6, 2), 0.1)", "one line"),
    ],
)
def test_check_gives_expected_feedback(get_verdict_text, name, answer, expected_text):
    assert expected_text in get_verdict_text(name, answer)


@pytest.mark.parametrize(
    ("name", "old", "new", "expected_text"),
    [
        ("15.2", "A - A.mean(axis=0)", "A", "Centre"),
        ("15.2", "/ deviations", "/ deviations**2", "√λ"),
        ("15.6", ", ddof=1", "", "Right."),
        ("15.6", "(new - mean)", "(new - new.mean(axis=0))", "comes with two"),
        ("15.6", "(new - mean) / scale", "(new - mean)", "not its standardised"),
        ("15.7", "rows.mean(axis=0)", "train.mean(axis=0)", "Stage 1 of 3: With k = 0"),
        ("15.7", "np.sum(residuals**2,", "np.linalg.norm(residuals,", "Square them"),
        ("15.7", "np.sum", "np.mean", "do not average"),
        ("15.7", "X - X @ V @ V.T", "X", "Stage 2 of 3: With k = 1, subtract"),
        ("15.7", "X - X @ V @ V.T", "X @ V if k else X", "not the residual"),
        ("15.7", "svd(rows - mean)", "svd(rows)", "its own centred rows"),
        ("15.7", "errors.argmin(axis=1)", "0", "Right up to stage 2"),
        ("15.7", "argmin", "argmax", "Stage 3 of 3"),
    ],
)
def test_modified_solution_gives_expected_feedback(name, old, new, expected_text):
    exercise = mf.exercise(name)
    assert old in exercise.code
    assert expected_text in repr(
        exercise.check(exercise.execute_answer(exercise.code.replace(old, new)))
    )


def test_nearest_subspace_outperforms_nearest_centroid():
    A, digit = load_digits(return_X_y=True)
    exercise = mf.exercise("15.7")
    classify = exercise.execute_answer(exercise.code)
    means, subspaces = (
        np.mean(classify(A[::2], digit[::2], A[1::2], k)[1] == digit[1::2]) for k in (0, 10)
    )
    assert means < 0.92 < 0.97 < subspaces


def test_reconstruction_matches_scikit_learn():
    A = load_digits().data
    explorer = mf.explore.rebuilt_digit(A)
    pca = PCA(18, svd_solver="full").fit(A)
    error = np.sqrt(np.mean((pca.inverse_transform(pca.transform(A)) - A)[7] ** 2))
    caption = explorer.frame(k=18, row=7).caption
    assert f"row 7 is {error:.1f}," in caption
    assert f"{pca.explained_variance_ratio_.sum():.1%}" in caption
    assert explorer.controls["k"].values == list(range(62))


def test_extreme_classes_match_lesson_text():
    explorer = mf.explore.along_component(*load_digits(return_X_y=True))
    assert "digit 4, and highest for 3" in explorer.frame(component=1).caption
    assert "highest for 0" in explorer.frame(component=2).caption


def test_units_change_first_component_unless_standardised():
    wine = load_wine()
    explorer = mf.explore.column_units(wine.data, wine.feature_names, wine.target)
    assert explorer.frame().caption.endswith("1.00, for proline.")
    assert explorer.frame(factor=0.001).caption.endswith("for magnesium.")
    assert explorer.frame(column="hue", factor=10_000).caption.endswith("for hue.")
    small, large = (explorer.frame(factor=f, standardise="yes").caption for f in (0.001, 1000))
    assert small == large
    assert "36.2%" in small


def test_explorers_reject_invalid_tables():
    for A in (np.eye(5), np.ones((5, 64))):
        with pytest.raises(ValueError, match="64 pixels"):
            mf.explore.rebuilt_digit(A)
    with pytest.raises(ValueError, match="a name for each column"):
        mf.explore.column_units(np.eye(3), "ab", np.arange(3))
    with pytest.raises(ValueError, match="must vary"):
        mf.explore.column_units(np.eye(3) * [1, 1, 0], "abc", np.arange(3))
