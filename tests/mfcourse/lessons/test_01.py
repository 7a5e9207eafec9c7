import numpy as np
import pytest
from numpy.testing import assert_allclose

import mfcourse as mf
from mfcourse.flags import flags

ALIEN = "np.array([list(r) for r in '10001 01110 10101 11111 01010'.split()]).astype(int)"


def assert_centres_rows(centre_rows):
    assert_allclose(centre_rows(np.array([[1.0, 2, 6], [4, 4, 1]])), [[-2, -1, 3], [1, 1, -2]])


def assert_orthogonal_unit_vector(w):
    assert_allclose([5 * w[0] + 12 * w[1], np.hypot(*w)], [0, 1], atol=1e-12)


def assert_sums_first_terms(first_terms):
    A, B = np.array([[1, 2, 9], [3, 4, 9]]), np.array([[1, 0], [1, 1], [9, 9]])
    assert_allclose(first_terms(A, B, 2), [[3, 2], [7, 4]])


def assert_minimal_alien_factors(factors):
    (P, Q), alien = map(np.array, factors), eval(ALIEN)
    assert_allclose(P @ Q.T, alien)
    assert P.shape[1] == np.linalg.matrix_rank(alien)


EXPECTED = {
    "1.1": assert_centres_rows,
    "1.2": assert_orthogonal_unit_vector,
    "1.3": [[4, 8], [5, -4]],
    "1.4": assert_sums_first_terms,
    "1.5": {"times": 1, "plus": 2, "frame": 2},
    "1.6": assert_minimal_alien_factors,
}


@pytest.mark.parametrize(
    ("name", "answer", "expected_text"),
    [
        ("1.1", "lambda R: (R.T - R.mean(axis=1)).T", "Right."),
        ("1.1", "lambda R: R - R.mean(axis=1)", "rows now have means"),
        ("1.1", "lambda R: R - R.mean(axis=0)", "each column's mean"),
        ("1.1", "lambda R: R - R.mean()", "whole matrix"),
        ("1.2", "[-0.92, 0.38]", "Right."),
        ("1.2", "[12, -5]", "the length is 13"),
        ("1.2", "[12 / 13, 5 / 13]", "dot product"),
        ("1.2", "[0, 0]", "zero vector"),
        ("1.3", "[[4, 8], [5, -4]]", "Right."),
        ("1.3", "[[2, 0], [3, -4]]", "entry by entry"),
        ("1.3", "[[2, 4], [13, -2]]", "That is the product in the other order"),
        ("1.3", "[[4, 8], [7, -4]]", "entry (2, 1)"),
        ("1.4", "lambda A, B, k: A[:, :k] @ B[:k]", "Right."),
        ("1.4", "lambda A, B, k: A @ B", "no effect"),
        ("1.4", "lambda A, B, k: np.sum(A[:, :k] @ B[:k])", "every entry"),
        (
            "1.4",
            "lambda A, B, k: sum(np.outer(A[t], B[:, t]) for t in range(k))",
            "not the reverse",
        ),
        ("1.5", "dict(times=5, plus=2, frame=2)", 'at "times"'),
        ("1.5", "dict(times=1, plus=1, frame=2)", 'at "plus"'),
        ("1.6", f"((f := mf.svd({ALIEN}, 3)).U * f.s, f.Vt.T)", "Right."),
        ("1.6", f"((f := mf.svd({ALIEN}, 3)).U * f.s, f.Vt)", "transpose"),
        ("1.6", f"((f := mf.svd({ALIEN}, 2)).U * f.s, f.Vt.T)", "differs"),
        ("1.6", f"({ALIEN}, np.eye(5))", "fewer columns"),
    ],
)
def test_check_gives_expected_feedback(get_verdict_text, name, answer, expected_text):
    assert expected_text in get_verdict_text(name, answer)


@pytest.mark.parametrize(
    ("country", "rank"), [("El Salvador", 1), ("Finland", 2), ("Greece", 3), ("Scotland", 5)]
)
def test_flag_needs_as_many_terms_as_its_rank(country, rank):
    A, B = flags()[country]
    assert set(np.unique(A @ B)) == {0, 1}
    assert np.linalg.matrix_rank(A @ B) == rank
    explorer = mf.explore.outer_products(flags())
    for terms in range(1, 6):
        assert ("complete" in explorer.frame(terms=terms, name=country).caption) == (terms >= rank)


def test_product_cell_caption_shows_dot_product():
    explorer = mf.explore.product_cell([[1, -2], [0, 0.5]], [[3, 0], [4, 0]])
    assert "1 × 3 + −2 × 4 = −5." in explorer.frame(cell=(1, 1)).caption
    assert "1 × 0 + −2 × 0 = 0." in explorer.frame(cell=(1, 2)).caption


@pytest.mark.parametrize(
    ("A", "B", "message"),
    [
        (np.ones((2, 3)), np.ones((2, 3)), "shapes are"),
        (np.ones((99, 1)), np.ones((1, 2)), "rows and columns"),
        ([[np.nan]], [[1]], "no NaN"),
    ],
)
def test_explorers_reject_invalid_factors(A, B, message):
    with pytest.raises(ValueError, match=message):
        mf.explore.product_cell(A, B)
    with pytest.raises(ValueError, match=message):
        mf.explore.outer_products({"mine": (A, B)})


def test_flag_presets_select_all_terms():
    explorer = mf.explore.outer_products(flags())
    for country in flags():
        caption = explorer.frame(**explorer.presets[country]).caption
        assert caption.startswith(country) and "complete" in caption
