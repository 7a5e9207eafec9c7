"""Recommendations for a newcomer, and similar items."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

import mfcourse as mf
from mfcourse.ratings import recommending
from mfcourse.ratings.ease import POPULARITY_WEIGHT
from mfcourse.ratings.fold_in import solve_fold_in
from mfcourse.ratings.ranking import best_unrated, newcomers, quality

RATINGS_BY_GENRE = {
    "Horror": {1258: 5, 1997: 5, 1982: 5, 1347: 4.5, 597: 1},  # The Shining, The Exorcist, ...
    "Romance": {597: 5, 1307: 5, 2671: 5, 539: 4.5, 1214: 1.5},  # Pretty Woman, Notting Hill, ...
    "Animation": {5618: 5},  # Spirited Away
    "Action": {1036: 5, 3793: 4.5, 59315: 5, 6: 4, 1183: 1},  # Die Hard, X-Men, Iron Man, ...
}


@pytest.fixture(scope="module")
def ratings():
    return mf.load_ratings()


@pytest.fixture(scope="module")
def genres():
    return mf.load_films()["genres"]


@pytest.fixture(scope="module")
def model(ratings, genres):
    return mf.fit(ratings, k=4, reg=15, sweeps=3, tags=genres)


def evaluate_lists(ratings, liked_from, tags=None):
    """Hold out every fifth user. Return the hits, the coverage, and the baseline's hits."""
    hidden = ratings["user"] % 5 == 0
    model = mf.fit(ratings[~hidden], k=0, tags=tags)
    popular = ratings[~hidden]["item"].value_counts().index
    rows = ratings[hidden & ratings["item"].isin(model.items)].sample(frac=1, random_state=0)
    hits, baseline_hits, recommended = [], [], set()
    for _, user_rows in rows.groupby("user"):
        liked = set(user_rows[10:]["item"][user_rows[10:]["rating"] >= liked_from])
        top = set(model.recommend(user_rows[:10])["item"])
        recommended |= top
        hits.append(len(top & liked))
        baseline_hits.append(len(liked.intersection(popular.drop(user_rows[:10]["item"])[:10])))
    return np.mean(hits), len(recommended), np.mean(baseline_hits)


@pytest.mark.parametrize("tagged", [False, True])
def test_lists_beat_the_popularity_baseline(ratings, genres, tagged):
    hits, films, popular = evaluate_lists(ratings, 4, genres if tagged else None)
    assert hits >= 3.9 > 3.1 > popular and films >= 200


def test_single_valued_ratings_beat_the_popularity_baseline(ratings, genres):
    ones = ratings.assign(rating=1)
    hits, films, popular = evaluate_lists(ones, 1)
    assert hits > 1.25 * popular and films >= 150
    similar = mf.fit(ones, k=0).similar(5618)["item"]  # Spirited Away
    assert genres[similar].str.contains("Animation").sum() >= 4
    assert ratings["item"].value_counts()[similar].min() >= 3


@pytest.mark.parametrize("shape", [(30, 12), (8, 20)])
def test_ease_scores_match_one_ridge_regression_per_item(shape):
    rng, n = np.random.default_rng(0), shape[1]
    interest = csr_array(rng.normal(0.5, 0.5, shape) * (rng.random(shape) < 0.6))
    model = recommending.fit_ease(interest, csr_array((0, n)), k=min(shape), reg=0.7)
    X, divisors, W = model.X.toarray(), model.item_counts**0.3, np.zeros((n, n))
    for j in range(n):
        others = np.arange(n) != j
        A = X[:, others]
        W[others, j] = np.linalg.solve(A.T @ A + 0.7 * np.eye(n - 1), A.T @ X[:, j])
    expected = W * divisors / divisors[:, None]
    expected /= abs(expected).max(axis=1, keepdims=True)
    scores = model.compute_scores(model.build_scoring_query(np.where(np.eye(n), 1, np.nan)))
    np.testing.assert_allclose(scores - POPULARITY_WEIGHT * model.popularity, expected, atol=1e-7)


def test_ease_rank_grows_with_the_cluster_count():
    rng = np.random.default_rng(0)
    users = np.repeat(np.arange(3000), 8)
    items = 10 * (users % 100) + rng.integers(10, size=len(users))  # 100 clusters of ten items
    popular_items = pd.DataFrame({"user": users, "item": 1000 + rng.integers(20, size=len(users))})
    table = pd.concat([pd.DataFrame({"user": users, "item": items}), popular_items])
    model = mf.fit(table.assign(rating=1), k=0)
    assert model.recommend({570: 1, 571: 1})["item"].between(572, 579).sum() >= 6
    assert len(model.ease.s) > recommending.CANDIDATE_RANKS[0]


@pytest.mark.parametrize("genre", ["Horror", "Animation", "Romance", "Comedy", "Documentary"])
def test_recent_films_of_one_genre_get_that_genre(model, ratings, genres, genre):
    is_match = genres.str.contains(genre) & (mf.load_films()["year"] >= 2010)
    counts = ratings["item"].value_counts()
    rated_items = counts[counts.index.isin(is_match.index[is_match.fillna(False)])].index[:8]
    top = model.recommend(dict.fromkeys(rated_items, 4.5))["item"]
    assert genres[top].str.contains(genre).sum() >= 7


def test_lists_are_invariant_to_an_affine_change_of_scale(ratings):
    subset = ratings[ratings["user"] < 120]
    stars, marks = (
        mf.fit(subset, k=0),
        mf.fit(subset.assign(rating=20 * subset["rating"] - 55), k=0),
    )
    rated = pd.Series(RATINGS_BY_GENRE["Romance"])
    columns = ["item", "because"]
    assert stars.recommend(rated)[columns].equals(marks.recommend(20 * rated - 55)[columns])


def test_reasons_sum_to_the_score(model):
    rated = RATINGS_BY_GENRE["Romance"]
    interest = model.interest(pd.Series(rated).reindex(model.items).to_numpy())
    scores = model.ease.compute_scores(model.ease.build_scoring_query(interest[None]))[0]
    for item, _, because in model.recommend(rated).itertuples(index=False):
        reasons, j = model.reasons(rated, item), model.items.get_loc(item)
        popularity_term = POPULARITY_WEIGHT * model.ease.popularity[j]
        assert reasons["share"].sum() + popularity_term == pytest.approx(scores[j])
        assert reasons["item"][0] == because and reasons["share"][0] > 0
        assert list(reasons["item"][reasons["disliked"]]) == [1214]


def test_neutral_ratings_give_the_popularity_list(model):
    top = model.recommend({1258: 2, 1997: 2, 1982: 2})
    assert top["because"].isna().all() and top["item"].equals(model.recommend({})["item"])


def test_ranking_metrics():
    R = csr_array(np.array([[5.0, 1, 4, 5, 0], [0, 0, 0, 0, 5]]))
    given, liked = newcomers(R, good=4)
    assert list(np.diff(given.indptr)) == [2, 0] and not (liked & (given.toarray() > 0)).any()
    assert not best_unrated(R.toarray(), given, 3)[0].tolist().count(given.indices[0])
    liked = np.array([[False, True, False], [True, True, True]])
    hits, ndcg, coverage = quality(np.array([[0, 1], [0, 1]]), liked)
    assert (hits, coverage) == (1.5, 2) and ndcg == pytest.approx((1 / np.log2(3) + 1) / 2)


def test_lists_are_personal_and_not_obscure(model, ratings, genres):
    recommended, counts = [], ratings["item"].value_counts()
    for genre, rated in RATINGS_BY_GENRE.items():
        top = model.recommend(rated)
        assert genres[top["item"]].str.contains(genre).sum() >= 6
        assert counts[top["item"]].min() >= 5
        assert not top["item"].isin(rated).any()
        assert all(rated[reason] >= 4 for reason in top["because"])
        assert top["predicted"].between(3.5, 5).all()
        recommended += list(top["item"])
    assert len(set(recommended)) >= 38


def test_the_reason_is_the_related_film(model):
    top = model.recommend({5618: 5, 1258: 5}, n=100).set_index("item")["because"]
    assert (top[5971], top[1997]) == (5618, 1258)  # My Neighbor Totoro, The Exorcist


def test_a_low_rating_lowers_the_scores_of_similar_films(model):
    assert 1196 in model.recommend({260: 5})["item"].to_numpy()  # two Star Wars films
    assert 1196 not in model.recommend({260: 0.5}, n=100)["item"].to_numpy()


@pytest.mark.parametrize("empty_ratings", [{}, pd.DataFrame(columns=["item", "rating"])])
def test_empty_ratings_give_popular_items(model, ratings, empty_ratings):
    top = model.recommend(empty_ratings)
    known = ratings.groupby("item")["rating"].agg(["size", "mean"]).loc[top["item"]]
    assert len(top) == 10 and known["size"].min() > 50 and known["mean"].min() > 4
    assert top["because"].isna().all()


def test_all_input_types_give_the_same_list(model):
    rated = RATINGS_BY_GENRE["Horror"]
    frame = pd.DataFrame({"item": list(rated), "rating": list(rated.values())})
    for form in pd.Series(rated), frame[::-1], pd.concat([frame, frame]):
        pd.testing.assert_frame_equal(model.recommend(form), model.recommend(rated))


def test_predictions_come_from_one_ridge_solve(model):
    rated = pd.Series(RATINGS_BY_GENRE["Action"])
    j = model.items.get_indexer(rated.index)
    X = np.column_stack([np.ones(len(j)), model.Q[j]])
    A = X.T @ X + np.diag([model.bias_reg] + [model.reg] * model.k)
    b, *p = np.linalg.solve(A, X.T @ (rated.to_numpy() - model.mean - model.item_bias[j]))
    np.testing.assert_allclose(model.fold_in(rated)[0], p, atol=1e-9)
    top = model.recommend(rated, n=100_000)
    assert len(top) == len(model.items) - len(rated)
    i = model.items.get_indexer(top["item"])
    expected = (model.mean + b + model.item_bias[i] + model.Q[i] @ p).clip(0.5, 5)
    np.testing.assert_allclose(top["predicted"], expected)


def test_similar_films(model, genres):
    assert 3114 in model.similar(1, n=3)["item"].to_numpy()  # Toy Story and its sequel
    similar = model.similar(5618)
    assert 5618 not in similar["item"].to_numpy()
    assert genres[similar["item"]].str.contains("Animation").sum() >= 7
    assert similar["similarity"].is_monotonic_decreasing and similar["similarity"].max() <= 1


def test_recommend_on_a_dense_table():
    wide = mf.comedy_horror()
    long = wide.stack().dropna().rename_axis(["user", "item"]).reset_index(name="rating")
    model = mf.fit(long)
    horror = set(wide.columns[4:]) - {"Ring"}
    assert set(model.recommend({"Ring": 5, "The Hangover": 1}, n=3)["item"]) == horror
    assert set(model.similar("Ring", n=3)["item"]) == horror


def test_invalid_requests_raise_value_error(model, ratings):
    for request, message in [
        ({1: np.nan}, "NaN"),
        ({1: 80}, "from 0.5 to 5"),
        ({1: 7}, "from 0.5 to 5"),
        ({"Toy Story": 5}, "knows none.*Toy Story.*mf.match_films"),
        (ratings, "several users"),
        ([1, 2], "columns item, rating"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.recommend(request)
    with pytest.raises(ValueError, match="whole number"):
        model.recommend({}, n=-1)
    with pytest.raises(ValueError, match="no ratings of"):
        model.similar(-1)
    with pytest.raises(ValueError, match="one item at a time"):
        model.similar([1, 2])
    for tags, message in [(pd.Series({"Up": "A|B"}), "none of the rated"), (["A"], "Series")]:
        with pytest.raises(ValueError, match=message):
            mf.fit(ratings[:500], k=0, tags=tags).recommend({})


@pytest.mark.parametrize("method_name", ["recommend", "fold_in"])
def test_unknown_items_are_named_in_a_warning(model, method_name):
    with pytest.warns(UserWarning, match="does not know: -5, 'Up'") as caught:
        getattr(model, method_name)({260: 5, -5: 3, "Up": 4})
    assert caught[0].filename == __file__


@pytest.mark.parametrize("spelling", ["1196", " 1196 ", "01196", "1196.0"])
def test_other_spelling_of_a_numeric_id_is_not_recommended(model, spelling):
    expected = model.recommend({260: 5}, n=11).query("item != 1196").reset_index(drop=True)
    with pytest.warns(UserWarning, match="did you mean 1196"):
        actual = model.recommend({260: 5, spelling: 5})
    pd.testing.assert_frame_equal(actual, expected)


@pytest.mark.parametrize(
    ("spelling", "excluded"),
    [
        ("amelie", {"Amélie (2001)"}),
        ("Matrix, The (1999)", {"The Matrix (1999)"}),
        ("DUNE", {"Dune (1984)"}),
        ("Dune (2021)", set()),
    ],
)
def test_other_spelling_of_a_title_is_not_recommended(spelling, excluded):
    titles = ["Up (2009)", "Amélie (2001)", "The Matrix (1999)", "Dune (1984)"]
    model = mf.fit(pd.DataFrame({"user": 1, "item": titles, "rating": [5, 4, 3, 4]}), k=0)
    with pytest.warns(UserWarning, match="does not know"):
        top = model.recommend({titles[0]: 5, spelling: 4})
    assert set(titles[1:]) - set(top["item"]) == excluded


def test_fold_in_without_biases_or_penalty_has_minimum_norm():
    p, b = solve_fold_in(np.array([[3.0, 4.0]]), np.array([5.0]), reg=0, bias_reg=np.inf)
    assert b == 0 and p == pytest.approx([0.6, 0.8])


NUMPY_ONLY_PROGRAM = """
import sys

sys.modules.update(pandas=None, scipy=None)  # importing either now raises ImportError
import numpy as np

from mfcourse.ratings.coordinate_matrix import CoordinateMatrix
from mfcourse.ratings.ease import Ease
from mfcourse.ratings.feedback import RatingScale
from mfcourse.ratings.fold_in import solve_fold_in
from mfcourse.ratings.interest import ExplicitInterest

arrays = dict(np.load(sys.argv[1]))
rated, stars = arrays.pop("rated"), arrays.pop("stars")
for name in "X", "tags":
    row, col, data, shape = (arrays.pop(f"{name}_{key}") for key in ("row", "col", "data", "shape"))
    arrays[name] = CoordinateMatrix(row, col, data, tuple(shape))
interest = ExplicitInterest(RatingScale(0.5, 5))(stars)
print(*np.concatenate(Ease(**arrays).recommend_items(rated, interest, 10, rated[:0])))
"""


def test_scoring_a_newcomer_needs_only_numpy(model, tmp_path):
    ratings, ease = pd.Series(RATINGS_BY_GENRE["Romance"]), model.ease
    names = "s", "Vt", "reg", "squared_column_norms", "item_counts", "popularity"
    arrays = {name: getattr(ease, name) for name in names}
    for name in "X", "tags":
        coo = getattr(ease, name).tocoo()
        arrays |= {f"{name}_{key}": getattr(coo, key) for key in ("row", "col", "data", "shape")}
    path = tmp_path / "model.npz"
    np.savez(path, rated=model.items.get_indexer(ratings.index), stars=ratings, **arrays)
    output = subprocess.check_output([sys.executable, "-c", NUMPY_ONLY_PROGRAM, path], text=True)
    expected = model.recommend(ratings)
    actual = model.items[[int(index) for index in output.split()]]
    assert list(actual) == [*expected["item"], *expected["because"]]
