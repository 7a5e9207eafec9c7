import numpy as np
import pytest
from numpy.testing import assert_allclose

import mfcourse as mf
from mfcourse.lessons.lesson07.map_labels import FILMS, MAP_AXES, TASTE_LIMIT
from mfcourse.lessons.lesson07.own_ratings import UNSEEN

R = mf.comedy_horror().to_numpy()
UNKNOWN = np.isnan(R)
A = R.copy()
A[UNKNOWN] = 3.75, 3.875
FILL_TEMPLATE = "lambda R: np.where(np.isnan(R), {}, R)"


def assert_computes_correlation(correlation):
    assert correlation(np.array([1.0, 2, 3]), np.array([2.0, 6, 4])) == pytest.approx(0.5)


def assert_predicts_viewer_9_on_hangover(prediction):
    U, s, Vt = np.linalg.svd(A)
    rounded_terms = s[:2].round(1) * U[8, :2].round(2) * Vt[:2, 0].round(2)
    assert prediction == pytest.approx(rounded_terms.sum())


def assert_flipped_predictions(flipped):
    U, s, Vt = np.linalg.svd(A)
    level, taste = s[:2] * U[0, :2] * Vt[:2, 7]
    expected = {"u2 and v2": level + taste, "v2 alone": level - taste}
    assert flipped == pytest.approx(expected, abs=0.01)


def assert_fills_column_means(fill_by_film):
    table = np.array([[1, np.nan], [np.nan, 5], [2, 3]])
    assert_allclose(fill_by_film(table), [[1, 4], [1.5, 5], [2, 3]])


def assert_folds_in_newcomer(newcomer):
    Q = np.array([[1.0], [2], [3]])  # p = (1 * 3 + 2 * 1) / (1 + 4) = 1
    assert_allclose(newcomer(Q, np.array([3, 1, np.nan])), [1, 2, 3])


def assert_beats_leave_one_out_target(complete):
    masks = np.eye(R.size, dtype=bool)[~UNKNOWN.ravel()].reshape(-1, *R.shape)
    errors = [(complete(np.where(mask, np.nan, R)) - R)[mask] for mask in masks]
    assert np.mean(np.square(errors)) < 0.8**2


def assert_imputes_rank_one_table(impute):
    table = np.array([[1, 2, 3], [2, 4, 6], [3, np.nan, 9]])
    filled, iteration_count = impute(table, 1, 999, 1e-9)
    assert_allclose(filled, np.outer([1, 2, 3], [1, 2, 3]))
    assert 3 < iteration_count < 999
    assert impute(table, 1, 3, 1e-9)[1] == 3


EXPECTED = {
    "7.1": assert_computes_correlation,
    "7.2": assert_predicts_viewer_9_on_hangover,
    "7.3": assert_flipped_predictions,
    "7.4": assert_fills_column_means,
    "7.5": assert_folds_in_newcomer,
    "7.6": assert_beats_leave_one_out_target,
    "7.7": assert_imputes_rank_one_table,
}
EQUIVALENT_MUTANTS = {
    "7.6": {
        "range(5) -> range(5 + 1)": "Six iterations also reach the target RMSE.",
        "range(5) -> range(5 - 1)": "Four iterations also reach the target RMSE.",
    }
}


@pytest.mark.parametrize(
    ("name", "answer", "expected_text"),
    [
        ("7.1", "lambda x, y: np.corrcoef(x, y)[0, 1]", "Right."),
        (
            "7.1",
            "lambda x, y: x @ y / np.sqrt((x @ x) * (y @ y))",
            "You return 0.72 where the correlation is -0.86.",
        ),
        ("7.1", "lambda x, y: (x - x.mean()) @ y / np.sqrt((x @ x) * (y @ y))", "lengths after"),
        ("7.2", "1.72", "Right."),
        ("7.2", "1.78", "Right."),
        ("7.2", "1.81", "viewer 9's entries"),
        ("7.2", "4.74", "Check the sign"),
        ("7.2", "3.23", "first term alone"),
        ("7.3", "{'u2 and v2': 2.71, 'v2 alone': 4.6}", "Right."),
        ("7.3", "{'u2 and v2': 4.6, 'v2 alone': 4.6}", "two changes of sign"),
        ("7.3", "{'u2 and v2': 2.71, 'v2 alone': -2.71}", "first term stays"),
        ("7.4", FILL_TEMPLATE.format("np.nanmean(R)"), "whole table"),
        ("7.4", FILL_TEMPLATE.format("np.nanmean(R, axis=1)"), "viewers' means"),
        ("7.4", FILL_TEMPLATE.format("np.nanmean(R, axis=1, keepdims=True)"), "viewers' means"),
        ("7.4", FILL_TEMPLATE.format("np.nansum(R, axis=0) / len(R)"), "as 0"),
        ("7.4", FILL_TEMPLATE.format("R.mean(axis=0)"), "NaN"),
        ("7.5", "lambda Q, r: Q @ np.linalg.pinv(Q[r > 0]) @ r[r > 0]", "Right."),
        ("7.5", "lambda Q, r: np.linalg.pinv(Q[r > 0]) @ r[r > 0]", "vector p"),
        ("7.5", "lambda Q, r: Q @ np.linalg.pinv(Q) @ np.nan_to_num(r)", "used a filler"),
        ("7.6", "lambda R: mf.svd(np.nan_to_num(R, nan=np.nanmean(R))).approx(2)", "is 0.94"),
        ("7.6", "lambda R: np.nanmean(R.reshape(2, 5, 8), axis=1).repeat(5, axis=0)", "Right."),
    ],
)
def test_check_gives_expected_feedback(get_verdict_text, name, answer, expected_text):
    assert expected_text in get_verdict_text(name, answer)


@pytest.mark.parametrize(
    "complete",
    [lambda _: A, lambda R: mf.svd(np.where(np.isnan(R), A, R)).approx(2)],
    ids=["the filled table", "as the filler"],
)
def test_completion_check_detects_data_leakage(complete):
    assert "know the hidden ratings" in repr(mf.exercise("7.6").check(complete))


def test_svd_matches_numbers_in_lesson():
    U, s, Vt = mf.svd(A)
    assert (A.T @ A)[0].tolist() == [126, 115, 133, 121, 90, 94.875, 84, 88]
    assert s[:5] ** 2 == pytest.approx([879.71, 130.79, 12.17, 6.45, 3.92], abs=0.005)
    assert s[:2] @ s[:2] / (s @ s) == pytest.approx(0.975, abs=5e-4)
    assert np.rint(1000 * Vt[:2]).tolist() == [
        [342, 332, 397, 333, 351, 370, 340, 359],
        [389, 342, 287, 403, -312, -370, -344, -366],
    ]
    assert np.rint(1000 * U.T[:2]).tolist() == [
        [343, 321, 309, 322, 309, 322, 299, 313, 324, 299],
        [225, 344, 320, 351, 311, -333, -267, -308, -339, -342],
    ]
    assert np.corrcoef(Vt[0], A.mean(axis=0))[0, 1] == pytest.approx(0.997, abs=5e-4)
    assert np.corrcoef(U[:, 0], A.mean(axis=1))[0, 1] == pytest.approx(0.994, abs=5e-4)


def test_predictions_depend_on_filler():
    explorer = mf.explore.filler()
    for k, filler, first, second in [
        (2, "ours", "2.71", "4.94"),
        (2, "0", "1.10", "3.65"),
        (2, "mean", "2.54", "4.71"),
        (8, "1.25", "1.25", "1.25"),
    ]:
        caption = explorer.frame(k=k, filler=filler).caption
        assert f"{first} for viewer 1 on Silent Hill and {second} for viewer 6" in caption


def test_iterative_imputation_exceeds_rating_scale():
    guess = A
    for _ in range(30):
        guess = mf.svd(np.where(UNKNOWN, guess, R)).approx(2)
    assert guess[UNKNOWN] == pytest.approx([2.06, 5.80], abs=0.005)


def test_single_rating_change_keeps_signs_and_axis_limits():
    for i, j, rating in np.ndindex(10, 8, 5):
        changed = A.copy()
        changed[i, j] = rating + 1
        U, _, Vt = mf.svd(changed, 2)
        assert (Vt[1, :4] > 0).all()
        for points, title in [(U, "viewers"), (Vt.T, "films")]:
            left, right = MAP_AXES[title][2]
            assert left < points[:, 0].min() and points[:, 0].max() < right
            assert np.abs(points[:, 1]).max() < TASTE_LIMIT


def test_unchanged_rating_keeps_factors():
    caption = mf.explore.change_a_rating().frame(rating=1, viewer=3, film="Cabin").caption
    assert "from 0.32 to 0.32" in caption and "2.71 for viewer 1" in caption


def test_eleventh_viewer_handles_any_number_of_ratings():
    explorer = mf.explore.eleventh_viewer()
    no_ratings = dict.fromkeys(FILMS, UNSEEN)
    assert "no point on the map" in explorer.frame(**no_ratings).caption
    assert "one rating cannot" in explorer.frame(**no_ratings | {"Ring": 5}).caption
    ill_conditioned = explorer.frame(**explorer.presets["two comedies only"]).caption
    assert "off the map" in ill_conditioned and "Ju-on, at 99.3" in ill_conditioned
    like_viewer_2 = explorer.frame(**dict(zip(FILMS, R[1]))).caption
    assert (
        "generosity is 0.32 and your taste 0.34" in like_viewer_2
        and "seen them all" in like_viewer_2
    )


def test_prediction_check_rejects_other_entries():
    A2 = mf.svd(A).approx(2)
    assert [index for index in np.ndindex(10, 8) if mf.exercise("7.2").check(A2[index])] == [(8, 0)]
    assert not mf.exercise("7.2").check(round(A2[7, 0], 2))


@pytest.mark.parametrize(
    ("old", "new", "expected_text"),
    [
        ("np.nanmean(R)", "0", "Stage 1 of 3"),
        ("np.where(gaps, predicted, R)", "predicted", "known entries have changed"),
        ("most + 1", "2", "Stage 2 of 3"),
        ("approx(k)", "approx(2)", "Stage 2 of 3"),
        ("change <= tolerance", "False", "Stage 3 of 3: `iterations` is 99"),
        ("np.abs(predicted - filled)", "(predicted - filled)", "Stage 3 of 3"),
        ("np.abs(predicted - filled)", "(filled - predicted)", "Stage 3 of 3"),
        (".max()", ".mean()", "Stage 3 of 3"),
        ("range(1, most + 1)", "range(most)", "The table is right, but `iterations` is 0, not 1"),
        ("range(1, most + 1)", "range(most + 1)", "one iteration too many"),
        ("filled = np.where(gaps, predicted, R)", "pass", "still hold the mean"),
    ],
)
def test_imputation_check_names_stage_and_cause(old, new, expected_text):
    exercise = mf.exercise("7.7")
    assert (
        expected_text
        in exercise.check(exercise.execute_answer(exercise.code.replace(old, new))).message
    )
