import numpy as np
import pytest
from numpy.testing import assert_allclose

import mfcourse as mf

OBJECTIVE_TEMPLATE = "lambda R, X, reg: {} + reg * np.linalg.norm(X, 'nuc')"
SVD_FACTORS_TEMPLATE = (
    "lambda P, Q: ((f := mf.svd(P @ Q.T, P.shape[1])).U * f.s**{}, f.Vt.T * f.s**{})"
)
EQUAL_NORM_FACTORS = "lambda P, Q: (P * (c := (np.sum(Q**2) / np.sum(P**2)) ** 0.25), Q / c)"
COULD_WORK_TEMPLATE = "{{'constant': True, 'new film': False, 'two groups': {}, 'identity': {}}}"


def assert_objective(objective):
    R, X = np.array([[1, np.nan], [0, -1]]), np.array([[3.0, 0], [0, -4]])
    assert objective(R, X, 2) == pytest.approx((4 + 9) / 2 + 2 * (3 + 4))


def assert_balanced_factors(balance):
    P, Q = balance(np.array([[9.0, 0], [0, 1], [0, 0]]), np.array([[1.0, 0], [0, 4]]))
    assert_allclose(P @ Q.T, [[9, 0], [0, 4], [0, 0]], atol=1e-12)
    assert np.sum(P**2) + np.sum(Q**2) == pytest.approx(2 * (9 + 4))


def assert_robust_completion(separate):
    # A diagonal R reduces to scalars. For r = 10: l = 10 − 2 = 8 and s = 2 − 0.5 = 1.5, and then
    # l = 8.5 − 2 = 6.5 and s = 3.5 − 0.5 = 3. For r = −1: l = 0 and s = −0.5 in both steps.
    L, S = separate(np.array([[10, np.nan], [0, -1]]), 2, 0.5, 2)
    assert_allclose(L, np.diag([6.5, 0]), atol=1e-12)
    assert_allclose(S, np.diag([3, -0.5]), atol=1e-12)


EXPECTED = {
    "16.1": 4.5,
    "16.2": {
        "x = 4": np.linalg.norm([[1, 2], [2, 4]], "nuc"),
        "x = 1": np.linalg.norm([[1, 2], [2, 1]], "nuc"),
    },
    "16.3": assert_objective,
    "16.4": assert_balanced_factors,
    "16.5": {"constant": True, "new film": False, "two groups": False, "identity": False},
    "16.6": 25,
    "16.7": assert_robust_completion,
}


@pytest.mark.parametrize(
    ("name", "answer", "expected_text"),
    [
        ("16.1", "4.5", "Right."),
        ("16.1", "7", "added differences"),
        ("16.1", "18", "inverted"),
        ("16.2", "{'x = 4': 5, 'x = 1': 2}", "never negative"),
        ("16.2", "{'x = 4': 5, 'x = 1': 3.16}", "Frobenius"),
        ("16.2", "{'x = 4': 9, 'x = 1': 6}", "x = 4. You added the entries"),
        ("16.3", OBJECTIVE_TEMPLATE.format("np.nansum((R - X) ** 2) / 2"), "Right."),
        (
            "16.3",
            OBJECTIVE_TEMPLATE.format("np.sum((np.nan_to_num(R) - X) ** 2) / 2"),
            "5.50, but F is 5.00",
        ),
        ("16.3", OBJECTIVE_TEMPLATE.format("np.nansum((R - X) ** 2)"), "halved"),
        ("16.3", OBJECTIVE_TEMPLATE.format("np.nansum((R - X)[R != 0] ** 2) / 2"), "may be 0"),
        ("16.4", SVD_FACTORS_TEMPLATE.format(0.5, 0.5), "Right."),
        ("16.4", SVD_FACTORS_TEMPLATE.format(1, 0), "square root of each"),
        ("16.4", SVD_FACTORS_TEMPLATE.format(1, 1), "has changed"),
        ("16.4", EQUAL_NORM_FACTORS, "Equal norms are not enough"),
        ("16.5", COULD_WORK_TEMPLATE.format(True, False), "at two groups"),
        ("16.5", COULD_WORK_TEMPLATE.format(False, True), "at identity"),
        ("16.6", "25", "Right."),
        ("16.6", "400", "number of entries"),
        ("16.6", "1.25", "square root"),
    ],
)
def test_check_gives_expected_feedback(get_verdict_text, name, answer, expected_text):
    assert expected_text in get_verdict_text(name, answer)


@pytest.mark.parametrize(
    ("old", "new", "expected_text"),
    [
        ("s - reg", "s - cut", "Stage 1 of 3: L is not right"),
        ("np.abs(errors) - cut", "errors - cut", "negative too"),
        ("range(steps)", "range(1)", "Stage 2 of 3"),
        ("(U * np.maximum(s - reg, 0))", "np.float32(U * np.maximum(s - reg, 0))", "Right."),
        ("R - S, L", "R, L", "Stage 2 of 3"),
        ("R - S, L", "R - S, 0", "Stage 3 of 3: L is not right"),
    ],
)
def test_robust_completion_check_reports_failing_stage(old, new, expected_text):
    exercise = mf.exercise("16.7")
    assert expected_text in repr(
        exercise.check(exercise.execute_answer(exercise.code.replace(old, new)))
    )


def test_robust_completion_recovers_low_rank_matrix():
    rng = np.random.default_rng(0)
    A = rng.standard_normal((40, 2)) @ rng.standard_normal((2, 40))
    corrupted = A + rng.choice([-10, 0, 10], A.shape, p=[0.02, 0.96, 0.02])
    R = np.where(rng.random(A.shape) < 0.8, corrupted, np.nan)
    exercise = mf.exercise("16.7")
    L, _ = exercise.execute_answer(exercise.code)(R, 0.5, 0.1, 300)
    assert np.linalg.norm(L - A) < 0.05 * np.linalg.norm(A)


def test_recovery_masks_entries_and_solves_each_problem_once():
    counts = []

    def impute_zeros(R):
        counts.append(np.sum(~np.isnan(R)))
        return np.nan_to_num(R)

    explorer = mf.explore.recovery(impute_zeros)
    assert counts == 3 * list(range(125, 2001, 125))
    caption = explorer.frame(percent=80, rank=4).caption
    assert "384 degrees of freedom, and 2,000 entries" in caption and "Recovered" not in caption
    assert len(counts) == 48


def test_separation_reports_background_error():
    background = np.full((6, 4, 5), 0.5)
    clip = background.copy()
    clip[:, 0] = 1

    def split_at_threshold(M, reg):
        L = np.minimum(M, 0.5 if reg < 0.1 else 1)
        return L, M - L

    explorer = mf.explore.separation(split_at_threshold, clip, background)
    assert "by 0.0%, and 25% of" in explorer.frame(reg=0.02).caption
    assert "by 50.0%, and 0% of" in explorer.frame(reg=0.2).caption


def test_real_ratings_fit_has_full_rank_as_lesson_states():
    model = mf.fit(mf.load_ratings(), "als", k=32, reg=15)
    s = np.linalg.svdvals(model.P @ np.linalg.qr(model.Q).R.T)  # those of P Qᵀ
    assert len(s) == 32 and s[-1] > 0.01 * s[0]
