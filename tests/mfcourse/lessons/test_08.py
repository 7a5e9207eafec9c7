import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

import mfcourse as mf
from mfcourse.ratings import rmse, split

STEP = "lambda p, q, r, rate: (p + rate * (e := r - p @ q) * {}, q + rate * e * {})"
SEQUENTIAL_STEP = (
    "lambda p, q, r, rate: (new := p + rate * (e := r - p @ q) * q, q + rate * e * new)"
)
PROBE = "mf.ratings.split(mf.load_ratings()).probe.rating"


def assert_computes_objective(objective):
    R, P, Q = np.array([[4, np.nan], [1, 5]]), np.array([[1.0], [2]]), np.array([[1.0], [3]])
    assert objective(R, P, Q) == pytest.approx(3**2 + 1**2 + 1**2)


def assert_takes_gradient_step(step):
    p, q = step(np.array([1.0, 0]), np.array([2.0, 1]), 4, 0.1)  # e = 2
    np.testing.assert_allclose([p, q], [[1.4, 0.2], [2.2, 1]])


def assert_solves_ridge(ridge):
    X, y = np.random.default_rng(0).normal(size=(6, 3)), np.arange(6.0)
    np.testing.assert_allclose(ridge(X, y, 2), Ridge(2, fit_intercept=False).fit(X, y).coef_)


def assert_beats_target_rmse(predicted):
    errors = predicted - split(mf.load_ratings()).probe.rating.to_numpy()
    assert 0.85 < np.sqrt(np.mean(errors**2)) < 0.86


def assert_als_converges(fit_als):
    """At convergence, the gradient of the objective is zero in every parameter."""
    rng = np.random.default_rng(0)
    R = np.where(rng.random((8, 6)) < 0.2, np.nan, rng.integers(1, 6, (8, 6)))
    b, P, c, Q = fit_als(R, rng.normal(size=(6, 2)), 1.5, 300)
    E = np.nan_to_num(R - np.nanmean(R) - b[:, None] - c - P @ Q.T)
    assert np.linalg.matrix_rank(P @ Q.T, tol=0.1) == 2
    for error_term, parameter in (E.sum(1), b), (E.sum(0), c), (E @ Q, P), (E.T @ P, Q):
        np.testing.assert_allclose(error_term, 1.5 * parameter, atol=1e-4)


EXPECTED = {
    "8.1": 3.7,
    "8.2": assert_computes_objective,
    "8.3": assert_takes_gradient_step,
    "8.4": assert_solves_ridge,
    "8.5": "biases",
    "8.6": assert_beats_target_rmse,
    "8.7": assert_als_converges,
}


@pytest.mark.parametrize(
    ("name", "answer", "expected_text"),
    [
        ("8.1", "3.7", "Right."),
        ("8.1", "4.6", "no damping"),
        ("8.1", "0.6", "the film's bias"),
        ("8.2", "lambda R, P, Q: np.linalg.norm((R - P @ Q.T)[R > 0]) ** 2", "Right."),
        ("8.2", "lambda R, P, Q: np.sum((np.nan_to_num(R) - P @ Q.T) ** 2)", "rating of 0"),
        ("8.2", "lambda R, P, Q: np.nanmean((R - P @ Q.T) ** 2)", "their sum"),
        ("8.2", "lambda R, P, Q: np.sum((R - P @ Q.T) ** 2)", "NaN"),
        ("8.3", SEQUENTIAL_STEP, "Right."),
        ("8.3", STEP.format("p", "q"), "stays at 0"),
        ("8.3", STEP.format("q", "q"), "Fix q"),
        ("8.3", STEP.format("-q", "-p"), "uphill"),
        (
            "8.4",
            "lambda X, y, reg: X.T @ np.linalg.inv(X @ X.T + reg * np.eye(len(y))) @ y",
            "Right.",
        ),
        ("8.4", "lambda X, y, reg: np.linalg.lstsq(X, y)[0]", "no effect"),
        ("8.4", "lambda X, y, reg: np.linalg.solve(X.T @ X + reg, X.T @ y)", "diagonal"),
        ("8.5", "' Biases'", "Right."),
        ("8.5", "'the mean'", "their own"),
        ("8.5", "'SVD, zeros'", "other terms"),
        ("8.6", PROBE, "too good to be true"),
        ("8.6", f"{PROBE}[::-1]", "order"),
        ("8.6", "np.full(10_000, 3.54)", "RMSE is 1.05"),
    ],
)
def test_answers(get_verdict_text, name, answer, expected_text):
    assert expected_text in get_verdict_text(name, answer)


@pytest.mark.parametrize(
    ("original", "replacement", "expected_text"),
    [
        ("np.nanmean(R)", "0", "Subtract the mean"),
        ("reg * np.eye(k + 1)", "np.diag([1e-12] + [reg] * k)", "bias has the penalty"),
        (" - b[raters]", "", "Stage 2 of 4"),
        (" - c[rated]", "", "Stage 3 of 4"),
        ("range(epochs)", "range(1)", "Stage 3 of 4"),
        ("reg * np.eye", "0.7 * np.eye", "Stage 4 of 4"),
        ("return b, P, c, Q", "return P, Q", "4 parts"),
    ],
)
def test_fit_als_is_checked_in_stages(original, replacement, expected_text):
    exercise = mf.exercise("8.7")
    assert expected_text in repr(
        exercise.check(exercise.execute_answer(exercise.code.replace(original, replacement)))
    )


@pytest.fixture(scope="module")
def sets():
    return split(mf.load_ratings())


def compute_rmse(model, rows):
    return rmse(model.predict(rows.user, rows.item), rows.rating)


@pytest.mark.parametrize("leaked_fraction", [1, 0.25])
@pytest.mark.parametrize("options", [{"k": 0}, {"k": 0, "bias_reg": 10}, {"k": 2, "reg": 15}, {}])
def test_challenge_rejects_validation_set_leakage(sets, options, leaked_fraction):
    valid, leaky = (
        model.predict(sets.probe.user, sets.probe.item)
        for model in (mf.fit(sets.train), mf.fit(pd.concat(sets), **options))
    )
    check = mf.exercise("8.6").check
    assert "too good to be true" in repr(
        check(leaked_fraction * leaky + (1 - leaked_fraction) * valid)
    )
    assert "the target is" in repr(check(valid))


def test_baseline_and_als_test_errors(sets):
    train, _, test = sets
    seen = train.pivot(index="user", columns="item", values="rating")
    seen = seen.reindex(columns=np.union1d(train.item, test.item))
    entries = seen.index.get_indexer(test.user), seen.columns.get_indexer(test.item)
    zeros = mf.svd(seen.fillna(0).to_numpy(), 10).approx(10).clip(0.5, 5)[entries]
    errors = [rmse(zeros, test.rating), rmse(train.rating.mean(), test.rating)]
    errors += [compute_rmse(mf.fit(train, k=k, reg=15), test) for k in (0, 16)]
    assert errors == pytest.approx([2.84, 1.06, 0.889, 0.88], abs=0.006)


def test_a_huge_penalty_leaves_the_biases(sets):
    penalised, biases = mf.fit(sets.train, k=4, reg=1e6), mf.fit(sets.train, k=0)
    assert compute_rmse(penalised, sets.probe) == pytest.approx(
        compute_rmse(biases, sets.probe), abs=1e-3
    )


def test_sweeps_reports_overfitting_only_for_a_weak_penalty(sets):
    train, probe, _ = sets
    fits = {
        f"λ = {reg}": [mf.fit(train, k=4, reg=reg, sweeps=n) for n in (1, 5)] for reg in (0.1, 15)
    }
    explorer = mf.explore.sweeps(fits, train, probe)
    for name, models in fits.items():
        caption = explorer.frame(sweep=2, fit=name).caption
        assert f"{compute_rmse(models[1], probe):.3f} in validation" in caption
        assert explorer.frame(**explorer.presets[name]).caption == caption
        assert ("overfitting" in caption) == (name == "λ = 0.1")
    with pytest.raises(ValueError, match="at least one fit"):
        mf.explore.sweeps({}, train, probe)


@pytest.mark.filterwarnings("error")
def test_downhill_caption_describes_convergence():
    explorer = mf.explore.downhill()
    for rate, expected_text in {
        0.01: "too short",
        0.1: "within",
        0.3: "jump",
        0.7: "diverges",
    }.items():
        assert expected_text in explorer.frame(rate=rate).caption
    assert "gradient is zero" in explorer.frame(p=0, q=0).caption
    assert "from step 0 on" in explorer.frame(p=2, q=2).caption
    for p, q in (0, 4.4), (4.4, 4.4), (0.1, 0.1), (3, 0.2):
        assert "nan" not in explorer.frame(rate=0.7, p=p, q=q).caption
        assert explorer.handles[0].get_points({"p": p, "q": q}).tolist() == [[p, q]]


def test_tuning_selects_the_row_and_rejects_an_incomplete_grid():
    rows = [(2, 10, 0.7, 0.88), (1, 1, 0.6, 0.95), (1, 10, 0.8, 0.9), (2, 1, 0.5, 1.0)]
    scores = pd.DataFrame(rows, columns=["k", "reg", "train", "probe"])
    explorer = mf.explore.tuning(scores)
    assert "0.500 in training and 1.000 in validation" in explorer.frame(k=2, reg=1).caption
    assert "No pair tried does better" in explorer.frame(k=2, reg=10).caption
    assert explorer.presets["best in validation"] == {"k": 2, "reg": 10}
    assert explorer.presets["most flexible"] == {"k": 2, "reg": 1}
    for broken in (scores[:3], scores[:0], scores.drop(columns="probe"), scores.assign(reg=0)):
        with pytest.raises(ValueError, match="The scores need"):
            mf.explore.tuning(broken)


def test_sgd_fluctuation_is_not_reported_as_overfitting(sets):
    train, probe, _ = sets
    models, model = [], None
    for sweep in range(12):
        model = mf.fit(train, "sgd", k=8, seed=sweep, reg=15, sweeps=1, start=model)
        models.append(model)
    explorer = mf.explore.sweeps({"SGD": models}, train, probe)
    assert not any("overfitting" in explorer.frame(sweep=i).caption for i in range(1, 13))
