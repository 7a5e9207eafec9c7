import re

import numpy as np
import pytest

import mfcourse as mf
from mfcourse import prize
from mfcourse.lessons.lesson12.ablation import sampler_scores
from mfcourse.ratings import rmse, split


def assert_computes_posterior(posterior):
    # λ = 4 / 1, so XᵀX + λI = [[5, 2], [2, 8]] and Xᵀy + λm = (7, 2).
    mean, covariance = posterior(np.array([[1.0, 2]]), np.array([3.0]), np.array([1.0, -1]), 2, 1)
    np.testing.assert_allclose(mean, [13 / 9, -1 / 9])
    np.testing.assert_allclose(covariance, np.array([[8, -2], [-2, 5]]) / 9)


def assert_averages_predictions(average):
    P, Q = np.array([[1.0], [2]]), np.array([[3.0]])
    np.testing.assert_allclose(average([(P, Q), (-P, -3 * Q)]), [[6], [12]])


def assert_estimates_prior(learn_prior):
    # λ = 4, so c = (6 / 8, -4 / 16), with the posterior variances 4 / 8 and 4 / 16.
    c, m, tau = learn_prior(np.array([6.0, -4]), np.array([4, 12]), 2, 1)
    assert [*c, m, tau**2] == pytest.approx([0.75, -0.25, 0.25, 0.5**2 + 0.375])


def assert_valid_prize_entry(entry):
    train, probe, _ = split(mf.load_ratings())
    errors = entry(train, probe[["user", "item"]]) - probe.rating.to_numpy()
    assert 0.8 < np.sqrt(np.mean(errors**2)) < 0.818  # the Bayesian model alone scores 0.821


EXPECTED = {
    "12.1": -0.05,
    "12.2": assert_computes_posterior,
    "12.3": assert_averages_predictions,
    "12.4": assert_estimates_prior,
    "12.5": (1.3, 1.2),
    "12.6": assert_valid_prize_entry,
}
EQUIVALENT_MUTANTS = {
    "12.6": dict.fromkeys(
        [
            "features -= features.mean() -> features += features.mean()",
            "films.genres.fillna('').str.get_dummies('|').astype(float) -> "
            "films.genres.fillna('').str.get_dummies('|')",
            "films.year.astype(float).fillna(1995) / 20 -> "
            "films.year.astype(float).fillna(1995) * 20",
            "float -> int",
            "features.mean -> features.sum",
        ],
        "Any entry that reaches the target RMSE is right. This one only changes the offset, scale "
        "or dtype of the features, and reaches it.",
    )
}


@pytest.mark.parametrize(
    ("name", "answer", "expected_text"),
    [
        ("12.1", "-0.05", "Right"),
        ("12.1", "0.25", "prior mean of 0"),
        ("12.1", "0.3", "ratio of the variances"),
        ("12.1", "0.95", "its reciprocal"),
        ("12.3", "lambda draws: sum(P @ Q.T for P, Q in draws)", "That is the sum"),
        ("9.5", "lambda draws: sum(P @ Q.T for P, Q in draws) / len(draws)", "Right"),
        ("12.5", "[1.3, 1.2]", "Right"),
        ("12.5", "1.7, 1.2", "Add the squares"),
        ("12.5", "1.3, 0", "this person's noise"),
        ("12.6", "lambda known, asked: known.rating", "10,000 numbers"),
        ("12.6", "lambda known, asked: 1 / 0", "ZeroDivisionError"),
        (
            "9.6",
            "lambda known, asked: mf.fit(mf.load_ratings(), k=2).predict(asked.user, asked.item)",
            "too good",
        ),
    ],
)
def test_answers(get_verdict_text, name, answer, expected_text):
    assert expected_text in get_verdict_text(name, answer)


@pytest.mark.parametrize(
    ("name", "original", "replacement", "expected_text"),
    [
        ("12.2", " + reg * m", "", "m has no effect"),
        ("12.2", "reg * m", "m", "Multiply m by λ"),
        ("12.2", "sigma**2 / tau**2", "sigma / tau", "Square σ and τ"),
        ("12.2", "sigma**2 * np.linalg.inv(A)", "np.linalg.inv(A)", "inverse by σ²"),
        ("12.2", "np.linalg.inv(A)", "A", "Invert"),
        ("12.4", "(sums + reg * m) / (n + reg)", "sums / n", "plain means"),
        ("12.4", "m = c.mean()", "m = sums.sum() / n.sum()", "Stage 2 of 4"),
        ("12.4", " + variances", "", "add its posterior variance"),
        ("12.4", "np.sqrt", "", "Take its square root"),
        ("12.4", " + reg * m", "", "Stage 4 of 4"),
    ],
)
def test_known_mistakes_get_specific_feedback(name, original, replacement, expected_text):
    exercise = mf.exercise(name)
    assert expected_text in repr(
        exercise.check(exercise.execute_answer(exercise.code.replace(original, replacement)))
    )


def test_empirical_bayes_recovers_the_true_prior():
    rng, exercise = np.random.default_rng(0), mf.exercise("12.4")
    n = rng.integers(1, 9, 20_000)
    sums = n * rng.normal(-0.4, 0.5, len(n)) + 0.8 * np.sqrt(n) * rng.standard_normal(len(n))
    _, m, tau = exercise.execute_answer(exercise.code)(sums, n, 0.8, 50)
    assert (m, tau) == pytest.approx((-0.4, 0.5), abs=0.02)


def parse_decimals(caption):
    return [float(x) for x in re.findall(r"-?\d+\.\d+", caption.replace("−", "-"))]


@pytest.mark.parametrize(("n", "tau", "m", "y"), [(0, 0.5, -1, 2), (7, 0.2, 0.4, -1.5)])
def test_the_posterior_is_prior_times_likelihood(n, tau, m, y):
    c = np.linspace(-8, 8, 4001)
    density = np.exp(-(((c - m) / tau) ** 2) / 2) * np.exp(-((y - c) ** 2) / 2) ** n
    mean = np.average(c, weights=density)
    expected = mean, np.average((c - mean) ** 2, weights=density) ** 0.5
    caption = mf.explore.posterior().frame(n=n, tau=tau, m=m, y=y).caption
    assert parse_decimals(caption)[-2:] == pytest.approx(expected, abs=0.006)


def test_gibbs_chain_converges_to_the_exact_posterior():
    mean, sd, *exact = parse_decimals(mf.explore.gibbs().frame(epochs=2000).caption)
    assert [mean, sd] == pytest.approx(exact, abs=0.06)


def test_averaging_alone_is_not_the_gain_and_each_ingredient_helps():
    train, probe, _ = split(mf.load_ratings())
    fit = mf.fit(train, k=16, reg=15)
    als = rmse(fit.predict(probe.user, probe.item), probe.rating)
    switches = "learn_variances", "learn_means", "own_noise"
    runs = {
        str(count): sampler_scores(
            train,
            probe,
            16,
            15,
            fit.bias_reg,
            0.85,
            seed=1,
            **dict.fromkeys(switches[:count], True),
        )
        for count in range(4)
    }
    scores = [run["average"].iloc[-1] for run in runs.values()]
    gains = -np.diff(scores)
    assert scores[0] > als > scores[1] and gains.min() > 0.005 and gains.argmax() == 1
    assert all(run["sample"].iloc[-1] > als for run in runs.values())
    rows = mf.explore.ingredients(runs, als).frame(added=2).tables[0].rows
    assert [float(score) for _, score in rows] == pytest.approx([als, *scores[:3]], abs=5e-4)


@pytest.mark.parametrize(
    ("entry", "expected_text"),
    [
        (3.5, "is a function"),
        (lambda known, asked: None, "returned nothing"),
        (lambda known, asked: known.rating, "10,000 numbers"),
        (lambda known, asked: ["4"] * len(asked), "not made of numbers"),
        (lambda known, asked: asked.item.map(known.groupby("item").rating.mean()), "no rating in"),
        (lambda known, asked: asked.item, "right column"),
    ],
)
def test_score_rejects_invalid_entries(entry, expected_text):
    with pytest.raises(ValueError, match=expected_text):
        prize.score(entry)


def test_table_ranks_entries_and_reports_failures(monkeypatch, capsys):
    monkeypatch.setattr(prize, "BASELINES", {n: prize.BASELINES[n] for n in ("the mean", "biases")})
    entries = {"Ann": lambda known, asked: 1 / 0, "three": lambda known, asked: 3, "Bo": None}
    scores = prize.table(entries)
    assert list(scores) == ["biases", "the mean", "three"]
    assert scores["biases"] == pytest.approx(0.889, abs=0.002)
    first, second = capsys.readouterr().out.splitlines()
    assert '"Ann"' in first and "ZeroDivisionError" in first and '"Bo"' in second
    with pytest.raises(ValueError, match="another name"):
        prize.table({"biases": lambda known, asked: 3})
