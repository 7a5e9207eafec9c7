"""Fitting: the mathematics of each method, the defaults, and input validation."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mfcourse as mf
from mfcourse.ratings import als, bayes, matrix, ridge, rmse, sgd, split
from mfcourse.ratings.factors import Factors

METHODS = ["als", "sgd", "bayes"]


def generate_ratings(m=60, n=40, k=2, size=1400, noise=0.3, seed=0):
    rng = np.random.default_rng(seed)
    P, Q = rng.normal(size=(m, k)), rng.normal(size=(n, k)) / k**0.5
    full = 3 + P @ Q.T + rng.normal(0, 0.4, (m, 1)) + rng.normal(0, 0.4, n)
    u, i = np.divmod(rng.choice(m * n, size, replace=False), n)
    return pd.DataFrame({"user": u, "item": i, "rating": full[u, i] + rng.normal(0, noise, size)})


def convert_to_long_format(wide):
    return wide.stack().dropna().rename_axis(["user", "item"]).reset_index(name="rating")


def compute_rmse(model, ratings):
    return rmse(model.predict(ratings["user"], ratings["item"]), ratings["rating"])


def compute_reference_objective(ratings, mean, factors, reg, bias_reg):
    P, Q, b, c = factors
    u, i, r = (ratings[column].to_numpy() for column in ("user", "item", "rating"))
    e = r - mean - b[u] - c[i] - (P[u] * Q[i]).sum(axis=1)
    return e @ e + reg * ((P**2).sum() + (Q**2).sum()) + bias_reg * (b @ b + c @ c)


def generate_factors(m, n, k):
    rng = np.random.default_rng(1)
    return Factors(*(rng.normal(size=shape) for shape in [(m, k), (n, k), m, n]))


def estimate_gradients(ratings, factors, reg, bias_reg):
    for x in factors:
        gradient = np.zeros_like(x)
        for index in np.ndindex(x.shape):
            for h in 1e-5, -1e-5:
                x[index] += h
                gradient[index] += compute_reference_objective(
                    ratings, 0, factors, reg, bias_reg
                ) / (2 * h)
                x[index] -= h
        yield gradient


SMALL = generate_ratings()
TINY = generate_ratings(7, 5, size=28)
TINY_R = matrix.build_sparse_matrix(TINY, TINY["rating"].to_numpy())[0]


@pytest.fixture(scope="module")
def movielens():
    return split(mf.load_ratings(), probe=0, test=0.2)


@given(st.integers(1, 7), st.integers(0, 1000))
def test_batched_solve_agrees_with_lapack(d, seed):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(5, d + 3, d)), rng.normal(size=(5, d))
    A = X.transpose(0, 2, 1) @ X
    penalties = rng.random(d)
    expected = np.linalg.solve(A + np.diag(penalties), y[..., None])[..., 0]
    np.testing.assert_allclose(ridge.solve_ridge(A.copy(), y, penalties), expected, atol=1e-8)


def test_sum_outer_products_matches_einsum():
    X = np.random.default_rng(0).normal(size=(5, 3))
    expected = np.einsum("ij,ja,jb->iab", TINY_R.toarray(), X, X)
    np.testing.assert_allclose(ridge.sum_outer_products(TINY_R, X), expected)


def test_an_sgd_step_on_every_rating_follows_the_gradient():
    before = generate_factors(7, 5, 2)
    after = before.scale_predictions(1)
    sgd.apply_sgd_step(
        after,
        *matrix.get_entry_indices(TINY_R),
        TINY_R.data,
        matrix.count_entries_by_row_and_column(TINY_R),
        0.01,
        1.5,
        0.7,
    )
    for old, new, gradient in zip(before, after, estimate_gradients(TINY, before, 1.5, 0.7)):
        np.testing.assert_allclose(new - old, -0.01 * gradient / 2, atol=1e-7)


def test_half_step_zeroes_the_gradient_of_the_solved_factors():
    _, Q, _, c = generate_factors(7, 5, 2)
    P, b = als.half_step(TINY_R, Q, c, 1.5, 0.7)
    dP, dQ, db, _ = estimate_gradients(TINY, Factors(P, Q, b, c), 1.5, 0.7)
    assert max(abs(dP).max(), abs(db).max()) < 1e-6 < abs(dQ).max()
    Q, c = als.half_step(TINY_R.T, P, b, 1.5, 0.7)
    _, dQ, _, dc = estimate_gradients(TINY, Factors(P, Q, b, c), 1.5, 0.7)
    assert max(abs(dQ).max(), abs(dc).max()) < 1e-6


def test_a_gibbs_draw_has_the_posterior_mean_and_covariance():
    copies, r, w = 20_000, np.array([1.0, -2, 0.5]), np.array([2.0, 1, 0.5])
    _, Q, _, c = generate_factors(1, 3, 2)
    R, weights = (matrix.csr_array(np.tile(row, (copies, 1))) for row in (r, w))
    prior_mean, reg = np.array([0.3, -1, 1]), np.array([1.0, 2, 3])
    prior = bayes.Prior(np.tile(prior_mean, (copies, 1)), reg, reg)
    P, b = bayes.draw(R, weights, Q, c, prior, np.random.default_rng(0))
    X, draws = ridge.prepend_ones(Q), np.column_stack([b, P])
    covariance = np.linalg.inv(X.T * w @ X + np.diag(reg))
    mean = covariance @ (X.T @ (w * (r - c)) + reg * prior_mean)
    np.testing.assert_allclose(draws.mean(axis=0), mean, atol=0.02)
    np.testing.assert_allclose(np.cov(draws.T), covariance, atol=0.02)


@given(st.integers(0, 5), st.sampled_from([0, 0.01, 1, 30]), st.integers(0, 1000))
def test_als_objective_is_non_increasing(k, reg, seed):
    L = mf.fit(generate_ratings(20, 12, size=150, seed=seed), k=k, reg=reg, sweeps=8).history[
        "objective"
    ]
    assert np.diff(L).max() <= 1e-7 * L.iloc[0]


def test_als_and_sgd_minimise_the_stated_objective():
    objectives = []
    for method in "als", "sgd":
        model = mf.fit(SMALL, method, k=2, reg=3, bias_reg=2)
        objectives.append(compute_reference_objective(SMALL, model.mean, model.factors, 3, 2))
        assert model.history["objective"].iloc[-1] == pytest.approx(objectives[-1])
    assert objectives[1] == pytest.approx(objectives[0], rel=0.005)


def test_a_full_matrix_with_no_penalty_gives_the_truncated_svd():
    full = mf.comedy_horror().fillna(3.75)
    model = mf.fit(convert_to_long_format(full), k=2, reg=0, biases=False)
    expected = mf.svd(full.loc[model.users, model.items].to_numpy()).approx(2)
    np.testing.assert_allclose(model.P @ model.Q.T, expected, atol=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_fit_to_known_entries_of_comedy_horror_table(seed):
    model = mf.fit(convert_to_long_format(mf.comedy_horror()), k=2, seed=seed, reg=0, biases=False)
    unknown = [1, 6], ["Silent Hill", "Ju-on: The Grudge"]
    np.testing.assert_allclose(model.predict(*unknown, clip=False), [2.06, 5.80], atol=0.005)
    assert model.predict(*unknown)[1] == 5


@pytest.mark.parametrize("method", METHODS)
def test_fit_is_invariant_to_scale_ids_and_row_order(method):
    other = SMALL.assign(user=SMALL["user"].map("u{:02}".format), rating=20 * SMALL["rating"] - 70)
    a, b = mf.fit(SMALL, method, sweeps=15), mf.fit(other[::-1], method, sweeps=15)
    np.testing.assert_allclose(
        20 * a.predict(SMALL["user"], SMALL["item"]) - 70,
        b.predict(other["user"], other["item"]),
        atol=1e-4,
    )


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("noise", [0.2, 1.0])
def test_default_fit_approaches_the_noise_level(method, noise):
    train, _, test = split(generate_ratings(100, 60, size=4000, noise=noise), probe=0, test=0.2)
    assert compute_rmse(mf.fit(train, method), test) < 1.25 * noise


@pytest.mark.parametrize("k", [3, 25])
def test_default_rank_matches_the_true_rank(k):
    train, _, test = split(generate_ratings(250, 200, k, size=45_000, noise=0.1), probe=0)
    model = mf.fit(train)
    assert k <= model.k <= k + 2 and compute_rmse(model, test) < 0.125


def test_given_hyperparameters_are_not_tuned():
    assert mf.fit(SMALL, k=7).k == 7
    model = mf.fit(SMALL, reg=1.5, bias_reg=9)
    assert (model.reg, model.bias_reg) == pytest.approx((1.5, 9))


@pytest.mark.parametrize("method", METHODS)
def test_history_is_not_recomputed_on_access(method, monkeypatch):
    model = mf.fit(SMALL, method, sweeps=4)
    for module, step in (als, "half_step"), (sgd, "apply_sgd_step"), (bayes, "draw"):
        monkeypatch.delattr(module, step)
    assert model.history["train"][4] == pytest.approx(compute_rmse(model, SMALL))


def test_factors_improve_on_biases_on_movielens(movielens):
    train, _, test = movielens
    biases = compute_rmse(mf.fit(train, k=0), test)
    assert biases < 0.895
    assert compute_rmse(mf.fit(train), test) < biases - 0.005
    assert compute_rmse(mf.fit(train, "sgd"), test) < biases - 0.005


def test_bayes_is_accurate_and_calibrated(movielens):
    train, _, test = movielens
    model, pairs = mf.fit(train, "bayes", sweeps=60), (test["user"], test["item"])
    assert compute_rmse(model, test) < 0.85
    error, spread = abs(model.predict(*pairs) - test["rating"]), model.spread(*pairs)
    for part in spread < np.median(spread), spread >= np.median(spread):
        assert 0.93 < (error < 1.96 * spread)[part].mean() < 0.97
    assert model.spread(1, -1) > model.spread(1, 318)
    summary = model.mean + model.factors.append_zero_rows().at(
        *model._get_user_and_item_indices(*pairs)
    )
    assert rmse(summary, test["rating"]) < 0.86


@pytest.mark.parametrize(
    "change",
    [{"k": 3}, {"seed": 1}, {"reg": 5}, {"bias_reg": 50}, {"biases": False}, {"sweeps": 4}],
)
@pytest.mark.parametrize("method", ["als", "sgd"])
def test_each_parameter_changes_the_fit(method, change):
    defaults = {"k": 2, "reg": 1, "sweeps": 3}
    first, again, changed = (
        compute_rmse(mf.fit(SMALL, method, **defaults | options), SMALL)
        for options in ({}, {}, change)
    )
    assert first == again != pytest.approx(changed, abs=1e-6)


@pytest.mark.parametrize("method", METHODS)
def test_final_history_row_matches_a_fit_without_probe(method):
    train, probe, _ = split(SMALL)
    with_probe, without_probe = (mf.fit(train, method, sweeps=12, probe=p) for p in (probe, None))
    assert list(with_probe.history.index) == list(range(1, 13))
    assert with_probe.history["probe"].iloc[-1] == pytest.approx(compute_rmse(without_probe, probe))
    assert with_probe.history["train"].iloc[-1] == pytest.approx(compute_rmse(without_probe, train))
    copy = pickle.loads(pickle.dumps(without_probe))
    pd.testing.assert_series_equal(with_probe.history["train"], copy.history["train"])


def test_a_probe_does_not_change_the_default_fit():
    train, probe, _ = split(SMALL)
    np.testing.assert_array_equal(mf.fit(train).Q, mf.fit(train, probe=probe).Q)


@pytest.mark.parametrize("k", [1, 2, 4])
def test_warm_start_lowers_the_first_objective(k):
    old = mf.fit(SMALL[SMALL["user"] > 3], k=2, reg=2)
    warm, cold = (mf.fit(SMALL, k=k, reg=1, sweeps=1, start=s) for s in (old, None))
    assert warm.history["objective"][1] < 0.9 * cold.history["objective"][1]


def test_warm_start_fits_new_users_and_items():
    others = SMALL.assign(user=SMALL["user"] + 100, item=SMALL["item"] + 100)
    warm = mf.fit(pd.concat([SMALL, others]), k=2, reg=1, start=mf.fit(SMALL, k=2, reg=1))
    assert compute_rmse(warm, others) < 0.35


def test_warm_start_recovers_from_zero_factors():
    warm = mf.fit(SMALL, k=2, reg=1, sweeps=10, start=mf.fit(SMALL, k=2, reg=1e4))
    assert compute_rmse(warm, SMALL) < 0.35


@pytest.mark.parametrize("method", METHODS)
def test_unknown_ids_fall_back_to_the_biases(method):
    model = mf.fit(SMALL, method, sweeps=5)
    expected = model.mean + np.array([model.user_bias[3], model.item_bias[5], 0])
    np.testing.assert_allclose(model.predict([3, "who", -1], ["what", 5, -1]), expected)
    assert model.predict([], []).shape == (0,)
    with pytest.raises(ValueError, match="one item for each user"):
        model.predict([1, 2], [1, 2, 3])


@pytest.mark.parametrize(
    ("users", "items", "kind"),
    [(["1", "2"], [1, 2], "users"), (1, "Alien (1979)", "items"), (1, [900, 901], "items")],
)
def test_predict_warns_if_all_ids_are_unknown(users, items, kind):
    model = mf.fit(SMALL, k=0)
    with pytest.warns(UserWarning, match=f"none of these {kind}") as caught:
        assert np.isfinite(model.predict(users, items)).all()
    assert caught[0].filename == __file__


@pytest.mark.filterwarnings("error")
def test_predict_does_not_warn_for_one_unknown_user():
    model = mf.fit(SMALL, k=0)
    for unknown_user in 999, [999] * 40:
        predicted = model.predict(unknown_user, model.items)
        np.testing.assert_allclose(predicted, model.mean + model.item_bias)


def test_a_model_keeps_its_ratings_and_tags():
    tags = pd.Series({0: "A|B"})
    model = mf.fit(SMALL, k=0, tags=tags)
    np.testing.assert_array_equal(model.R[SMALL["user"], SMALL["item"]], SMALL["rating"])
    assert model.tags is tags


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("rows", [1, 2, 28])
@pytest.mark.parametrize("k", [None, 0])
def test_equal_ratings_and_tiny_tables(method, rows, k):
    model = mf.fit(TINY[:rows].assign(rating=4), method, k, sweeps=5)
    assert model.predict(TINY["user"], TINY["item"]) == pytest.approx(4)
    assert (model.recommend({model.items[0]: 4})["predicted"] == 4).all()
    assert np.isfinite(model.similar(model.items[0])["similarity"]).all()


def test_duplicate_ratings_are_averaged_and_zero_is_stored():
    ratings = pd.DataFrame({"user": [1, 1, 2], "item": [1, 1, 1], "rating": [1.0, 4, 0]})
    assert list(matrix.build_sparse_matrix(ratings, ratings["rating"].to_numpy())[0].data) == [
        2.5,
        0,
    ]


def test_sgd_uses_rate_and_reports_divergence():
    slow, quick = (mf.fit(SMALL, "sgd", 2, reg=1, sweeps=5, rate=r) for r in (0.001, 0.05))
    assert compute_rmse(quick, SMALL) < compute_rmse(slow, SMALL)
    for rate in 0.6, 5, 1e30:
        with pytest.raises(ValueError, match="diverged"):
            mf.fit(SMALL, "sgd", 2, reg=1, sweeps=2, rate=rate)
    assert abs(mf.fit(SMALL, "sgd", 2, reg=1e4, sweeps=3).Q).max() < 1e-2


def test_only_a_long_job_shows_progress(capsys, monkeypatch):
    mf.fit(TINY)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(matrix, "MIN_PROGRESS_COST", 1)
    mf.fit(TINY)
    assert "Fitting" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("ratings", "options", "message"),
    [
        (TINY[:0], {}, "no ratings"),
        (TINY.to_numpy(), {}, "columns user, item, rating"),
        (TINY.assign(rating=np.nan), {}, "NaN"),
        (TINY.assign(rating=np.inf), {}, "infinite"),
        (TINY.assign(rating=1e200), {}, "too large"),
        (TINY.assign(rating="good"), {}, "must be a number"),
        (TINY.assign(user=None), {}, "no user"),
        (TINY, {"method": "svd"}, "method must be"),
        (TINY, {"k": -1}, "whole number"),
        (TINY, {"k": 1.5}, "whole number"),
        (TINY, {"k": 6}, "5 at most"),
        (TINY, {"sweeps": 0}, "whole number"),
        (TINY, {"reg": -1}, "0 or more"),
        (TINY, {"reg": np.nan}, "finite"),
        (TINY, {"rate": 0.1}, "sgd"),
        (TINY, {"method": "bayes", "reg": 1}, "its own penalties"),
        (TINY, {"k": 0, "biases": False}, "at least 1"),
        (TINY, {"probe": TINY[:0]}, "probe"),
        (TINY, {"feedback": "stars"}, "feedback must be"),
        (TINY.assign(rating=-1), {"feedback": "implicit"}, "counts of 0 or more"),
        (TINY, {"rating_scale": (5, 1)}, "must be .low, high."),
        (TINY, {"rating_scale": 5}, "must be .low, high."),
        (TINY.assign(rating=45), {"rating_scale": (1, 5)}, "45 is outside"),
        (TINY, {"rating_scale": (-9, 9), "feedback": "implicit"}, "omit rating_scale"),
        (TINY, {"start": 3}, "must be a model"),
        (generate_ratings(900, 900, size=9000), {"k": 800}, "memory"),
    ],
)
def test_fit_rejects_invalid_arguments(ratings, options, message):
    with pytest.raises(ValueError, match=message):
        mf.fit(ratings, **options)


def test_split_partitions_the_rows():
    parts = split(SMALL, probe=0.1, test=0.2)
    assert [len(part) for part in parts] == [980, 140, 280]
    pd.testing.assert_frame_equal(pd.concat(parts).sort_index(), SMALL)
    assert parts.test.equals(split(SMALL, probe=0.3, test=0.2).test)
    assert not parts.test.equals(split(SMALL, probe=0.1, test=0.2, seed=1).test)
    with pytest.raises(ValueError, match="fractions"):
        split(SMALL, probe=0.5, test=0.5)


def test_rmse():
    assert rmse([1, 5], [4, 1]) == pytest.approx(12.5**0.5)
    assert rmse(3, [1, 5]) == 2
    for a, b in ([1, 2], [[1], [2]]), ([], []), ([np.nan], [1]):
        with pytest.raises(ValueError):
            rmse(a, b)


@pytest.mark.parametrize("method", ["als", "sgd"])
def test_spread_requires_the_bayesian_method(method):
    with pytest.raises(ValueError, match=f'method="bayes".*method="{method}"'):
        mf.fit(TINY, method, k=0, sweeps=1).spread(0, 0)
