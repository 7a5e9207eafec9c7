import re

import numpy as np
import pytest

import mfcourse as mf
from mfcourse_cli import notebook_io


def assert_selects_film_column(ratings_of):
    assert ratings_of(np.array([[1, 2, 3], [4, 5, 1]]), 2).tolist() == [2, 5]


def assert_scores_masked_entries(rmse_on):
    mask = np.array([[True, False], [False, True]])
    predicted, R = np.array([[2, 5], [5, 9]]), np.array([[1, 1], [1, 2]])
    assert rmse_on(predicted, R, mask) == pytest.approx(5)  # errors 1 and 7


EXPECTED = {
    "0.1": (4, 6),
    "0.2": assert_selects_film_column,
    "0.3": 1.5,
    "0.4": assert_scores_masked_entries,
}


@pytest.mark.parametrize(
    ("name", "answer", "expected_text"),
    [
        ("0.1", "[4, 6]", "Right."),
        ("0.1", "(6, 4)", "a row for each film"),
        ("0.1", "24", "number of entries"),
        ("0.2", "lambda R, film: [row[film - 1] for row in R]", "Right."),
        ("0.2", "lambda R, film: R[:, film - 1 : film]", "Right."),
        ("0.2", "lambda R, film: R[:, film]", "counts from 0"),
        ("0.2", "lambda R, film: R[film - 1]", "That is a row"),
        ("0.2", "lambda R, film: R[:][film - 1]", "That is a row"),
        ("0.3", "3 / 2", "Right."),
        ("0.3", "2.25", "take its root"),
        ("0.3", "1.25", "mean absolute error"),
        ("0.3", "1.73", "divided by 3"),
        ("0.4", "lambda p, R, c: np.sqrt(np.sum(((p - R) * c) ** 2) / c.sum())", "Right."),
        ("0.4", "lambda p, R, c: np.sqrt(np.mean(((p - R) * c) ** 2))", "too small"),
        ("0.4", "lambda p, R, c: np.sqrt(np.mean((p - R) ** 2))", "no effect"),
        ("0.4", "lambda p, R, c: round(np.sqrt(np.mean((p - R)[c] ** 2)), 2)", "Right."),
        ("0.4", "lambda p, R, c: np.sqrt(np.mean((e := (p - R) * c)[e != 0] ** 2))", "no error"),
    ],
)
def test_check_gives_expected_feedback(get_verdict_text, name, answer, expected_text):
    assert expected_text in get_verdict_text(name, answer)


def test_mystery_names_photo_only_at_highest_rank():
    explorer = mf.explore.mystery()
    *lower_ranks, highest_rank = explorer.controls["k"].values
    source = " ".join(
        cell.source for cell in notebook_io.read_notebook(notebook_io.list_lessons()[0]).cells
    )
    visible_texts = [source, explorer.alt, *(explorer.frame(k=k).caption for k in lower_ranks)]
    assert not re.search(
        r"\b(cat|chelsea|coffee|astronaut)\b", " ".join(visible_texts), re.IGNORECASE
    )
    assert "cat" in explorer.frame(k=highest_rank).caption


def test_one_guess_minimum_is_at_mean():
    explorer = mf.explore.one_guess([1, 2, 1, 2, 4, 4, 2, 2, 3, 1])
    assert "higher" in explorer.frame(guess=2.1).caption
    assert "1.077. No guess" in explorer.frame(guess=2.2).caption
    assert "lower" in explorer.frame(guess=2.3).caption


@pytest.mark.parametrize("ratings", [[], [np.nan], [3, 6]])
def test_one_guess_rejects_invalid_ratings(ratings):
    with pytest.raises(ValueError, match="between 1 and 5"):
        mf.explore.one_guess(ratings)


def test_held_out_image_is_independent_of_test_ratings():
    probe, hidden = np.eye(3, k=1, dtype=bool), np.eye(3, dtype=bool)
    baseline, hidden_changed, probe_changed = (
        mf.plots.held_out(1 + 3 * change, probe, hidden, alt="").image.tobytes()
        for change in (np.zeros((3, 3)), hidden, probe)
    )
    assert baseline == hidden_changed != probe_changed


def test_mystery_names_other_photos_only_at_highest_rank():
    explorer = mf.explore.mystery()
    captions = [explorer.frame(photo=n, k=k).caption for n in (2, 3) for k in (3, 49, 50)]
    assert ["It is" in caption for caption in captions] == [False, False, True] * 2
    assert "coffee" in captions[2] and "astronaut" in captions[5]


def test_mystery_changes_photo_only_through_presets_that_reset_rank():
    explorer = mf.explore.mystery()
    assert explorer.controls["photo"].hidden
    assert list(explorer.presets.values()) == [{"photo": photo, "k": 1} for photo in (1, 2, 3)]
