"""Explicit and implicit feedback: detection, the inferred scale, and predictions for counts."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mfcourse as mf
from mfcourse.ratings import rmse, split
from mfcourse.ratings.feedback import detect_feedback_type, infer_rating_scale
from mfcourse.ratings.interest import infer_interest_function

RNG = np.random.default_rng(0)
STARS = RNG.choice([1, 2, 3, 4, 5], 2000, p=[0.05, 0.1, 0.3, 0.35, 0.2])
LOW_STARS = RNG.choice([1, 2, 3, 4, 5], 2000, p=[0.7, 0.2, 0.04, 0.03, 0.03])
FILMS = ["Alien", "Aliens", "Up", "Cars", "Cats"]
HARSH_SURVEY = [[5, 5, 1, 1, 2], [4, 5, 2, 1, 1], [1, 2, 5, 5, 1], [1, 1, 4, 5, 2]]


def build_survey(rows):
    table = pd.DataFrame(rows, columns=FILMS)
    return table.stack().rename_axis(["user", "item"]).reset_index(name="rating")


def generate_play_counts(seed, noise):
    rng, m, n, size = np.random.default_rng(seed), 200, 100, 6000
    i, j = np.divmod(rng.choice(m * n, size, replace=False), n)
    log_mean = 1 + rng.normal(0, 0.7, m)[i] + rng.normal(0, 0.7, n)[j]
    return pd.DataFrame({"user": i, "item": j, "rating": np.ceil(rng.lognormal(log_mean, noise))})


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (STARS, "explicit"),
        (LOW_STARS, "explicit"),
        (2 * LOW_STARS, "explicit"),
        (20 * LOW_STARS, "explicit"),
        (LOW_STARS - 3, "explicit"),
        ([0] * 995 + [1] * 5, "explicit"),
        (RNG.uniform(-10, 10, 2000), "explicit"),
        (RNG.normal(70, 15, 2000).clip(0, 100).round(), "explicit"),
        ([1] * 50, "implicit"),
        ([0, 0], "implicit"),
        (RNG.zipf(2, 2000), "implicit"),
        (RNG.lognormal(5, 1.5, 2000), "implicit"),
        (RNG.zipf(2, 2000) * (RNG.random(2000) < 0.3), "implicit"),
        (np.repeat(np.arange(1, 13), 2 ** np.arange(12)[::-1]), None),  # geometric counts
        (RNG.integers(1, 41, 2000), None),
        *(([*STARS, outlier], None) for outlier in (-45, 9, 15, 45, 4500)),
        ([*LOW_STARS, 15, 25, 45, 99, 999], None),
        ([*LOW_STARS[:20], 45], None),
    ],
)
def test_detect_feedback(values, expected):
    assert detect_feedback_type(np.array(values, dtype=float)) == expected


@given(st.lists(st.integers(1, 10), min_size=2, max_size=200).filter(lambda x: len(set(x)) > 1))
def test_any_distribution_of_half_stars_is_explicit(half_stars):
    assert detect_feedback_type(np.array(half_stars) / 2) == "explicit"


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([3, 4, 5], (1, 5)),
        ([1, 2], (1, 5)),
        ([1] * 99 + [5], (1, 5)),
        ([0.5, 4], (0.5, 5)),
        ([0, 1], (0, 1)),
        ([7, 9], (2, 10)),
        ([60, 85], (20, 100)),
        ([-2, 0, 2], (-2, 2)),
        ([*STARS, 45], (1, 5)),
    ],
)
def test_infer_scale(values, expected):
    assert infer_rating_scale(np.array(values, dtype=float)) == expected


@pytest.mark.parametrize(
    ("values", "feedback", "expected_signs"),
    [
        ([0.5, 2, 3, 4, 5], None, [-1, 0, 1, 1, 1]),
        ([0, 0, 1], None, [-1, -1, 1]),
        ([0, 0, 1], "implicit", [0, 0, 1]),
        ([1, 1, 2, 3, 9000], "implicit", [1] * 5),
        ([0, 0], None, [1, 1]),
        ([1, 1], "explicit", [-1, -1]),
    ],
)
def test_only_explicit_interest_can_be_negative(values, feedback, expected_signs):
    ratings = np.array(values, dtype=float)
    interest = infer_interest_function(ratings, feedback)(ratings)
    assert list(np.sign(interest)) == expected_signs and interest.max() < 15


def test_one_star_is_a_dislike_when_most_ratings_are_low():
    survey = build_survey(HARSH_SURVEY)
    assert set(mf.fit(survey).recommend({"Alien": 1}, n=2)["item"]) == {"Up", "Cars"}
    assert mf.fit(survey, feedback="implicit").recommend({"Alien": 1})["item"][0] == "Aliens"


def test_outlier_requires_feedback_and_does_not_change_the_scale():
    survey = build_survey(HARSH_SURVEY * 3)
    survey.loc[0, "rating"] = 45
    model = mf.fit(survey)
    assert np.isfinite(model.predict(0, "Up")).all()
    for request in lambda: model.recommend({"Alien": 1}), lambda: model.similar("Up"):
        with pytest.raises(ValueError, match=r'feedback="explicit".*1 to 5.*such as 45'):
            request()
    with pytest.warns(UserWarning, match="such as 45"):
        top = mf.fit(survey, feedback="explicit").recommend({"Alien": 5, "Up": 1})
    assert (top["item"][0], top["because"][0]) == ("Aliens", "Alien")


def test_newcomer_can_use_the_part_of_the_scale_that_the_table_does_not():
    model = mf.fit(build_survey(np.clip(HARSH_SURVEY, 3, 5)))
    reasons = model.reasons({"Alien": 0.5, "Up": 2, "Cars": 3}, "Aliens").set_index("item")
    assert reasons["disliked"].to_dict() == {"Alien": True, "Up": True, "Cars": False}


def test_rating_scale_overrides_the_inferred_scale():
    model = mf.fit(build_survey(HARSH_SURVEY), rating_scale=(1, 10))
    reasons = model.reasons({"Alien": 9, "Up": 3}, "Aliens").set_index("item")
    assert reasons["disliked"].to_dict() == {"Alien": False, "Up": True}


@pytest.mark.parametrize("method", ["als", "sgd", "bayes"])
@pytest.mark.parametrize("seed", range(3))
def test_predicted_play_counts_are_better_than_the_mean(method, seed):
    train, _, test = split(generate_play_counts(seed, noise=1), probe=0, test=0.2)
    predicted = mf.fit(train, method, sweeps=30).predict(test["user"], test["item"])
    assert rmse(predicted, test["rating"]) < 0.95 * rmse(train["rating"].mean(), test["rating"])
    assert predicted.mean() == pytest.approx(test["rating"].mean(), rel=0.2)


def test_spread_and_newcomer_predictions_are_in_counts():
    train, _, test = split(generate_play_counts(0, noise=0.5), probe=0, test=0.2)
    model, pairs = mf.fit(train, "bayes", sweeps=30), (test["user"], test["item"])
    errors = abs(model.predict(*pairs) - test["rating"])
    assert 0.92 < np.mean(errors < 2 * model.spread(*pairs)) < 0.99
    top = model.recommend(train[train["user"] == 0], n=100)
    np.testing.assert_allclose(top["predicted"], model.predict(0, top["item"]), rtol=0.3)
    with pytest.raises(ValueError, match="0 or more"):
        model.recommend({0: -3})
