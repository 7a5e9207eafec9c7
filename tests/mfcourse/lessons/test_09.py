"""Lesson 09: its figures and exercises, the rating form and the maps."""

import io
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import ndcg_score
from sklearn.metrics.pairwise import cosine_similarity

import mfcourse as mf
from mfcourse.files.films import film_names
from mfcourse.lessons.lesson09.rating_store import RatingStore, get_rating_store
from mfcourse.lessons.lesson09.suggestion_list import SORT_ORDERS
from mfcourse.lessons.lesson09.suggestions import EXAMPLE_RATINGS

ALIEN, MATRIX, TOY = "Alien (1979)", "The Matrix (1999)", "Toy Story (1995)"
LETTERBOXD = """Date,Name,Year,Letterboxd URI,Rating
2026-01-04,The Matrix,1999,https://example.org/a,4.5
2026-01-05,Amélie,2001,https://example.org/b,5
2026-03-09,Dune,2021,https://example.org/c,4
2026-03-10,<b>$x$ & y,2001,https://example.org/d,4
"""


def assert_splits_prediction_by_rating(shares):
    """Term l is the prediction of a ridge regression in which only y[l] is non-zero."""
    rng = np.random.default_rng(0)
    X, y, q = rng.normal(size=(5, 3)), rng.normal(size=5), rng.normal(size=3)
    expected = Ridge(2, fit_intercept=False).fit(X, np.diag(y)).predict([q])[0]
    np.testing.assert_allclose(shares(X, y, q, 2), expected)


def assert_computes_cosines(cosines):
    Q = np.random.default_rng(0).normal(size=(5, 3))
    np.testing.assert_allclose(cosines(Q, 2), cosine_similarity(Q)[2])


def assert_correct_ndcg(ndcg):
    assert ndcg == pytest.approx(ndcg_score([[0, 1, 1]], [[3, 2, 1]]))


def assert_computes_ranking_metrics(evaluate):
    scores = np.array([[9.0, 3, 2, 1], [4, 3, 2, 1]])
    rated = np.array([[1, 0, 0, 0], [0, 0, 0, 0]], dtype=bool)
    liked = np.array([[0, 0, 1, 0], [1, 1, 0, 1]], dtype=bool)
    # The lists are (1, 2), with a hit at position 2, and (0, 1), which is ideal.
    assert evaluate(scores, rated, liked, 2) == pytest.approx((1.5, (0.63093 + 1) / 2, 3))


EXPECTED = {
    "9.1": 0.5,
    "9.2": assert_splits_prediction_by_rating,
    "9.3": assert_computes_cosines,
    "9.4": ["predictions"],
    "9.7": assert_correct_ndcg,
    "9.8": assert_computes_ranking_metrics,
}


@pytest.fixture(scope="module")
def ratings():
    numbered = mf.load_ratings()
    return numbered.assign(item=numbered.item.map(film_names()))


@pytest.fixture(scope="module")
def model(ratings):
    return mf.fit(ratings, k=16, reg=15, tags=mf.load_films()["genres"].rename(film_names()))


@pytest.fixture(scope="module")
def films(model, ratings):
    Q = pd.DataFrame(model.Q, model.items)[ratings.groupby("item").size() >= 50]
    return Q @ mf.svd(Q.to_numpy()).Vt.T


def get_fields(recommender):
    form = recommender.explorer.controls["ratings"]
    return form.fields or form.create_widget()[0]


def rate_film(recommender, query, stars):
    get_fields(recommender).search.value = query
    get_fields(recommender).stars.value = stars


def make_upload(text):
    return io.BytesIO(text.encode())


def test_a_few_ratings_move_predictions_far_less_than_the_biases_do(model):
    p, _ = model.fold_in(EXAMPLE_RATINGS["a science fiction fan"])
    assert np.abs(model.Q @ p).max() < 0.15 and model.item_bias.max() > 0.8


def test_ratings_are_added_changed_removed_and_restored(model, tmp_path):
    recommender = mf.explore.recommender(model, tmp_path / "mine.csv")
    form = get_fields(recommender)
    assert form.value == {} and not list(tmp_path.iterdir())
    rate_film(recommender, "alien", 5)
    rate_film(recommender, "matrix", 2)
    form.rated.value = ALIEN
    assert form.stars.value == 5
    form.stars.value = 4.5
    assert form.value == {ALIEN: 4.5, MATRIX: 2}
    form.remove_button.click()
    assert form.value == {MATRIX: 2}
    form.undo_button.click()
    form.profile.value = "a romantic"
    assert form.value == EXAMPLE_RATINGS["a romantic"] and form.remove_button.disabled
    form.profile.value = "my ratings"
    assert form.value == {ALIEN: 4.5, MATRIX: 2}
    for too_new in "moana", "barbie", "qqqq <b>":
        form.search.value = too_new
        assert form.film.value is None and form.stars.disabled
        assert "end in 2016" in form.status.value and "<b>" not in form.status.value


def test_file_from_first_release_loads_every_rating(model, tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text(f"item,rating\r\nBirdman: Or (2014),5\r\n{ALIEN},4.0\r\n", "utf-8-sig")
    recommender = mf.explore.recommender(model, path)
    caption = recommender.explorer.frame(ratings=get_fields(recommender).value).caption
    assert "From 2 ratings" in caption and "does not know" not in caption


def test_ratings_persist_and_are_not_stored_in_the_notebook(model, tmp_path):
    path = tmp_path / "mine.csv"
    recommender = mf.explore.recommender(model, path)
    before = recommender.explorer.render_static_frame()
    rate_film(recommender, "amelie", 5)
    rate_film(recommender, "monsters inc", 0.5)
    get_rating_store.cache_clear()
    reopened = mf.explore.recommender(model, path)
    assert get_fields(reopened).value == {"Amelie (2001)": 5, "Monsters, Inc. (2001)": 0.5}
    assert reopened.explorer.render_static_frame() == before and "An example" in before.alt

    other_recommender = mf.explore.recommender(model, tmp_path / "other.csv")
    other_recommender.show_explorer_for_file(path)
    assert get_fields(other_recommender).value == get_fields(reopened).value


def test_two_notebooks_share_one_file(tmp_path):
    first, second = RatingStore(tmp_path / "mine.csv"), RatingStore(tmp_path / "mine.csv")
    first.update_ratings({ALIEN: 5})
    second.update_ratings({TOY: 3})
    first.update_ratings({MATRIX: 1})
    assert second.read_ratings() == {ALIEN: 5, TOY: 3, MATRIX: 1}


WRITER_PROGRAM = """
import sys
from pathlib import Path

from mfcourse.lessons.lesson09.rating_store import RatingStore

store = RatingStore(Path(sys.argv[1]))
store.read_ratings()
print("ready", flush=True)
sys.stdin.read()
for index in range(25):
    store.update_ratings({f"{sys.argv[2]} {index}": 4})
"""


def test_concurrent_processes_lose_no_changes(tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text(f"item,rating\n{ALIEN},5\n", "utf-8")
    command, pipe = [sys.executable, "-c", WRITER_PROGRAM, path], subprocess.PIPE
    with (
        subprocess.Popen([*command, "first"], stdin=pipe, stdout=pipe) as first,
        subprocess.Popen([*command, "second"], stdin=pipe, stdout=pipe) as second,
    ):
        for writer in first, second:
            writer.stdout.readline()
        for writer in first, second:
            writer.stdin.close()
    assert len(RatingStore(path).read_ratings()) == 51


def test_undo_preserves_a_later_change_by_another_store(tmp_path):
    first, second = RatingStore(tmp_path / "mine.csv"), RatingStore(tmp_path / "mine.csv")
    first.update_ratings({ALIEN: 5, TOY: 3})
    second.update_ratings({ALIEN: 2})
    first.undo_last_change()
    assert second.read_ratings() == {ALIEN: 2}


def test_pending_edits_do_not_overwrite_saved_ratings(tmp_path):
    path = tmp_path / "mine.csv"
    text = f"item,rating\n{ALIEN},5\n{TOY},3\n"
    path.write_text(text + "invalid row\n", "utf-8")
    store = RatingStore(path)
    store.update_ratings({ALIEN: 1, MATRIX: 4})
    store.update_ratings({TOY: 3})
    store.undo_last_change()
    path.write_text(text, "utf-8")
    assert store.read_ratings() == RatingStore(path).read_ratings() == {ALIEN: 5, TOY: 3, MATRIX: 4}


@pytest.mark.parametrize("text", [LETTERBOXD, "item;rating\nUp;4,5\n", "item,rating\nUp,nan\n"])
def test_invalid_file_is_not_overwritten_and_edits_stay_pending(model, tmp_path, text):
    path = tmp_path / "mine.csv"
    path.write_text(text, "utf-8")
    rate_film(mf.explore.recommender(model, path), "alien", 5)
    form = get_fields(mf.explore.recommender(model, path))
    assert form.value == {ALIEN: 5} and "Not saved" in form.status.value
    assert path.read_text("utf-8") == text
    path.unlink()
    mf.explore.recommender(model, path)
    assert RatingStore(path).read_ratings() == {ALIEN: 5}


def test_an_export_adds_to_typed_ratings_and_lists_the_rest_as_text(model, tmp_path):
    recommender = mf.explore.recommender(model, tmp_path / "mine.csv")
    rate_film(recommender, "matrix", 1)
    recommender.show_explorer_for_file(make_upload(LETTERBOXD))
    assert get_fields(recommender).value == {MATRIX: 1, "Amelie (2001)": 5}
    assert recommender.message.value.index("Added 1 rating") < recommender.message.value.index(
        "Dune"
    )
    for expected_text in "Dune (2021)", "end in 2016", "&lt;b&gt;$x$ &amp; y", "Kept the stars":
        assert expected_text in recommender.message.value
    for text, expected_text in [
        ("user,item,rating\na,Up,4\nb,Up,3\n", "2 people"),
        ("film,rating\nUp (2009),9\n", "Rescale"),
        ("film,rating\nDune (2021),4\n", "Added 0 ratings"),
    ]:
        recommender.show_explorer_for_file(make_upload(text))
        assert (
            expected_text in recommender.message.value and len(get_fields(recommender).value) == 2
        )
    get_fields(recommender).undo_button.click()
    assert get_fields(recommender).value == {MATRIX: 1}


@pytest.mark.parametrize(
    ("cell", "expected"), [("4/10", 2), ("90%", 4.5), ("4", 4), ("0.85", None)]
)
def test_import_rescales_a_stated_scale(model, tmp_path, cell, expected):
    recommender = mf.explore.recommender(model, tmp_path / "mine.csv")
    recommender.show_explorer_for_file(make_upload(f"Title,Rating\nThe Matrix (1999),{cell}\n"))
    assert get_fields(recommender).value.get(MATRIX) == expected


def test_the_list_follows_the_taste_and_says_when_the_reason_is_a_dislike(model, tmp_path):
    explorer = mf.explore.recommender(model, tmp_path / "mine.csv").explorer
    animation_ratings = EXAMPLE_RATINGS["an animation fan"]
    assert "Monsters, Inc." in explorer.frame(ratings=animation_ratings).caption
    assert "Shawshank" in str(
        explorer.frame(ratings=animation_ratings, order=SORT_ORDERS[1]).tables[0].rows[:3]
    )
    reasons = {reason for *_, reason in explorer.frame(ratings={ALIEN: 0.5}).tables[0].rows}
    assert reasons == {f"unlike {ALIEN}, which you disliked", "widely seen and well liked"}
    assert 'does not know "$x$"' in explorer.frame(ratings={"$x$": 5}).caption
    assert all(film in model.items for taste in EXAMPLE_RATINGS.values() for film in taste)


def test_the_map_shows_genres_and_neighbours(films):
    explorer = mf.explore.film_map(films)
    assert "−0.38 with factor 3" in explorer.frame().caption
    assert "factors: The Godfather: Part II" in explorer.frame(find="godfather").caption
    assert "end in 2016" in explorer.frame(find="moana").caption
    assert "too few ratings" in explorer.frame(find="it follows").caption


def test_rotation_changes_the_axis_labels_and_not_the_score(films):
    explorer = mf.explore.turned_map(films[[0, 2]], [0.5, -0.7], TOY)
    captions = [explorer.frame(angle=angle).caption for angle in range(0, 360, 30)]
    assert len({caption.split("=")[1] for caption in captions}) == 1
    assert {"Action", "Children", "Drama"} <= {re.search(r"” (\S+)", c)[1] for c in captions}


def test_a_survey_export_is_factorised():
    table = mf.comedy_horror()
    survey = mf.explore.class_survey(
        table.melt(ignore_index=False)
        .dropna()
        .reset_index()
        .set_axis(["user", "item", "rating"], axis=1)
    )
    export = table.add_prefix("Rate these [").add_suffix("]")
    export.insert(0, "Nickname", ["<b>$x$ &", *"bcdefghij"])
    survey.show_explorer_for_file(make_upload(export.to_csv(index=False)))
    frame = survey.explorer.frame(person="<b>$x$ &")
    assert "10 people gave 78 ratings of 8 films" in frame.caption
    assert [film for film, _ in frame.tables[0].rows] == ["Silent Hill"]
    assert not survey.explorer.frame(person="b").tables[0].rows
    survey.show_explorer_for_file(make_upload(LETTERBOXD))
    assert "1 respondent" in survey.message.value and "10 people" in survey.explorer.frame().caption


def test_the_class_map_shows_no_addresses():
    long = mf.comedy_horror().set_axis([f"p{n}@example.org" for n in range(10)]).stack().dropna()
    explorer = mf.explore.class_survey(
        long.rename_axis(["user", "item"]).reset_index(name="rating")
    ).explorer
    assert list(explorer.controls["person"].values) == list(range(1, 11))


@pytest.mark.parametrize(
    ("original", "replacement", "expected_text"),
    [
        ("np.where(rated[i], -np.inf, scores[i])", "scores[i]", "Leave rated films out"),
        ("-np.inf", "0", "score of 0"),
        ("argsort(-unrated)", "argsort(unrated)", "Stage 1"),
        ("np.mean(hits)", "sum(hits)", "That is the total"),
        ("np.mean(ndcg)", "0", "Stage 2 of 3"),
        (" / gain[: liked[i].sum()].sum()", "", "best possible list"),
        ("gain[: liked[i].sum()].sum()", "gain.sum()", "no more hits than liked"),
        ("len(shown)", "n * len(scores)", "Count a film once"),
    ],
)
def test_evaluate_is_checked_in_stages(original, replacement, expected_text):
    exercise = mf.exercise("9.8")
    assert expected_text in repr(
        exercise.check(exercise.execute_answer(exercise.code.replace(original, replacement)))
    )


@pytest.mark.parametrize(
    ("name", "answer", "expected_text"),
    [
        ("9.1", "0.8", "no penalty"),
        ("9.1", "0.25", "which is positive"),
        ("9.2", "lambda X, y, q, reg: y * (X @ q)", "left out (XᵀX + λI)⁻¹"),
        (
            "9.2",
            "lambda X, y, q, r: list(y * np.linalg.solve(X @ X.T + r * np.eye(len(X)), X @ q))",
            "Right",
        ),
        ("9.2", "lambda X, y, q, r: y * (X @ np.linalg.solve(X.T @ X + r, q))", "every entry"),
        (
            "9.2",
            "lambda X, y, q, r: y * (X @ np.linalg.solve(X.T @ X + 15 * np.eye(len(q)), q))",
            "not the model's",
        ),
        ("9.3", "lambda Q, j: Q @ Q[j] / np.linalg.norm(Q, axis=1)", "film j too"),
        ("9.4", "['predictions', 'cosines']", "this is a stretch"),
        ("9.4", "'Predictions'", "Right"),
        ("9.7", "0.69", "Right"),
        ("9.7", "1.131", "best possible list"),
        ("9.7", "0.531", "only two hits"),
        ("9.7", "2 / 3", "gain of its position"),
    ],
)
def test_answers(get_verdict_text, name, answer, expected_text):
    assert expected_text in get_verdict_text(name, answer)


@pytest.mark.parametrize("name", EXAMPLE_RATINGS)
def test_page_list_equals_the_models_recommendations(model, tmp_path, name):
    explorer = mf.explore.recommender(model, tmp_path / "ratings.csv").explorer
    own_ratings, page_explorer = EXAMPLE_RATINGS[name], explorer.factory()
    for order in reversed(SORT_ORDERS):
        frame = page_explorer.frame(profile="my ratings", order=order, own_ratings=own_ratings)
        assert frame == explorer.frame(ratings=own_ratings, order=order)
    expected = model.recommend(own_ratings).itertuples(index=False)
    for (title, stars, reason), row in zip(frame.tables[0].rows, expected, strict=True):
        assert (title, stars) == (row.item, f"{row.predicted:.1f}")
        assert (row.because or "widely seen") in reason
