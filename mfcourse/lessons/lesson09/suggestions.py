"""The recommender explorer: a rating form with live recommendations and their reasons."""

from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import coo_array

from mfcourse.explore.controls import Choice
from mfcourse.explore.explorer import Explorer
from mfcourse.explore.own_data import UploadExplorer
from mfcourse.files import Source, emit_notice, record_upload_summary
from mfcourse.files.films import build_search_index, film_names, match_films
from mfcourse.files.messages import format_count, quote_list
from mfcourse.files.ratings import load_ratings
from mfcourse.plots.style import styled
from mfcourse.ratings import Model
from mfcourse.ratings.coordinate_matrix import CoordinateMatrix

from .rating_csv import DEFAULT_FILENAME, Ratings
from .rating_form import RatingForm
from .rating_store import RatingStore, get_rating_store
from .suggestion_list import ALT, SORT_ORDERS, FilmSuggester, create_web_recommender

EXAMPLE_RATINGS: dict[str, Ratings] = {
    "a science fiction fan": {
        "Alien (1979)": 5,
        "Blade Runner (1982)": 5,
        "The Matrix (1999)": 4.5,
        "Grease (1978)": 2,
        "Pretty Woman (1990)": 1,
    },
    "a romantic": {
        "Notting Hill (1999)": 5,
        "Sense and Sensibility (1995)": 5,
        "Pretty Woman (1990)": 4.5,
        "Reservoir Dogs (1992)": 2,
        "Alien (1979)": 1.5,
    },
    "an animation fan": {
        "Spirited Away (2001)": 5,
        "Toy Story (1995)": 5,
        "Finding Nemo (2003)": 4.5,
        "The Shining (1980)": 1,
    },
    "a lover of old films": {
        "Vertigo (1958)": 5,
        "Casablanca (1942)": 5,
        "Sunset Blvd. (1950)": 4.5,
        "Armageddon (1998)": 1,
    },
    "one horror film": {"Halloween (1978)": 5},
    "a stranger": {},
}


@styled
def recommender(model: Model, file: str | Path = DEFAULT_FILENAME) -> UploadExplorer:
    """Show a rating form with live recommendations.

    Parameters
    ----------
    model : Model
        A model whose items are titles from `film_names()`.
    file : str or Path, default "my-ratings.csv"
        The CSV file to which the ratings are saved after each change.

    Returns
    -------
    UploadExplorer
        Its controls are `ratings` and `order`. An uploaded Letterboxd or IMDb export is added to
        the ratings.
    """
    if not model.items.isin(film_names()).all():
        raise ValueError("The form needs a model whose items are the titles of film_names().")
    store = get_rating_store(Path(file).expanduser().absolute())
    suggester = _create_film_suggester(model)
    form = RatingForm(store, EXAMPLE_RATINGS)
    explorer = Explorer(
        None,
        suggester.draw_frame,
        {"ratings": form, "order": Choice("in order of", SORT_ORDERS)},
        alt=ALT,
        example="An example: a science fiction fan. The notebook holds none of your own ratings.",
    )
    explorer.factory = partial(
        create_web_recommender,
        _replace_scipy_sparse_arrays(suggester),
        build_search_index(),
        EXAMPLE_RATINGS,
    )

    def import_file(source: Source, **answers: Any) -> Explorer:
        _import_ratings(store, load_ratings(source, **answers))
        if form.fields is not None:
            form.fields.show_student_ratings()
        return explorer

    return UploadExplorer(explorer, import_file, "Letterboxd or IMDb ratings")


def _create_film_suggester(model: Model) -> FilmSuggester:
    names = (field.name for field in fields(FilmSuggester) if field.name != "titles")
    return FilmSuggester(titles=model.items.tolist(), **{n: getattr(model, n) for n in names})


def _replace_scipy_sparse_arrays(suggester: FilmSuggester) -> FilmSuggester:
    """Return `suggester` with a `CoordinateMatrix` in place of each SciPy sparse array."""
    X, tags = (
        CoordinateMatrix(coo.row, coo.col, coo.data, coo.shape)
        for coo in map(coo_array, (suggester.ease.X, suggester.ease.tags))
    )
    return replace(suggester, ease=replace(suggester.ease, X=X, tags=tags))


def _import_ratings(store: RatingStore, ratings: pd.DataFrame) -> None:
    """Add one user's `ratings` to `store`, without replacing any rating that it already has."""
    if (user_count := ratings["user"].nunique()) > 1:
        raise ValueError(
            f"This file has ratings by {user_count:,} people. The form takes only yours."
        )
    if (max_rating := ratings.attrs.get("max_rating", 5)) != 5:
        ratings = ratings.assign(rating=ratings["rating"] * 5 / max_rating)
        emit_notice(f"These ratings are out of {max_rating}, so they were rescaled to five stars.")
    is_fractional = ratings["rating"].max() <= 1 and (ratings["rating"] % 0.5).any()  # such as 0.85
    if (is_fractional and not ratings.attrs) or not ratings["rating"].between(0, 5).all():
        low, high = ratings["rating"].agg(["min", "max"])
        raise ValueError(f"These ratings run from {low:g} to {high:g}. Rescale them to five stars.")
    ratings = match_films(ratings)
    stars = pd.Series(ratings["rating"].to_numpy(), film_names()[ratings["item"]])
    rounded = (np.floor(2 * stars + 0.5) / 2).clip(lower=0.5)
    if (rounded != stars).any():
        emit_notice("Ratings were rounded to the nearest half star, from 0.5 to 5.")
    stored = store.read_ratings()
    additions = {film: r for film, r in rounded.items() if film not in stored}
    if conflicts := [film for film, r in rounded.items() if stored.get(film, r) != r]:
        emit_notice(
            f"Kept the stars already in the form, not the file's, for {quote_list(conflicts)}."
        )
    if additions:
        store.update_ratings(additions)
    record_upload_summary(
        f"Added {format_count(len(additions), 'rating')}." + " Undo removes them." * bool(additions)
    )
