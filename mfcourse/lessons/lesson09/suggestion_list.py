"""A newcomer's list of films with reasons, for the notebook and the web page. Needs only NumPy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mfcourse.explore.controls import Choice
from mfcourse.explore.explorer import Explorer
from mfcourse.explore.model import Download
from mfcourse.explore.page_forms import PageForm
from mfcourse.explore.tables import Table
from mfcourse.files.film_search import IndexedFilm, describe_missing_film, find_matching_films
from mfcourse.files.messages import format_count, quote_list
from mfcourse.plots.formatting import format_number
from mfcourse.ratings.ease import Ease, select_top_items
from mfcourse.ratings.fold_in import solve_fold_in
from mfcourse.ratings.interest import Interest
from mfcourse.ratings.link import LinkFunction

from .rating_csv import DEFAULT_FILENAME, STARS, Ratings, encode_ratings_as_csv

LIST_LENGTH = 10
MAX_QUERY_LENGTH, MAX_SEARCH_RESULTS = 200, 50
OWN_RATINGS_LABEL = "my ratings"
SORT_ORDERS = ("the list's scores", "predicted stars alone")
ALT = "Ten suggested films, each with its predicted stars and a reason."


@dataclass(frozen=True, eq=False, kw_only=True)
class FilmSuggester:
    """The parts of a `Model` that a newcomer's list needs. `titles` names the rows of Q."""

    titles: list[str]
    ease: Ease
    interest: Interest
    link: LinkFunction
    mean: float
    item_bias: np.ndarray
    Q: np.ndarray
    reg: float
    bias_reg: float
    scale: tuple[float, float]

    @cached_property
    def _index_by_title(self) -> dict[str, int]:
        return {title: j for j, title in enumerate(self.titles)}

    def draw_frame(self, ratings: Ratings, order: str) -> tuple[str, Table]:
        """Return the caption and the list for `ratings`, in an `order` from SORT_ORDERS."""
        known = {film: r for film, r in ratings.items() if film in self._index_by_title}
        rows = self._list_suggestions(known, order)
        source = f"From {format_count(len(known), 'rating')}" if known else "With no ratings"
        first = f" The first is {rows[0][0]}." if rows else ""
        unknown = [film for film in ratings if film not in known]
        note = f" The model does not know {quote_list(unknown, 3)}." if unknown else ""
        table = Table(
            ["try", "stars", "why"],
            rows,
            "<><",
            min_row_count=LIST_LENGTH,
            empty_text="No film is left.",
        )
        return f"{source}, in order of {order}.{first}{note}", table

    def _list_suggestions(self, ratings: Ratings, order: str) -> list[tuple[str, str, str]]:
        """Return each suggestion's title, predicted stars and reason."""
        rated = np.array(sorted(map(self._index_by_title.__getitem__, ratings)), dtype=int)
        r = np.array([ratings[self.titles[j]] for j in rated], dtype=float)
        c = self.item_bias
        y = self.link.transform_ratings(r) - self.mean - c[rated]
        p, b = solve_fold_in(self.Q[rated], y, self.reg, self.bias_reg)
        factor_terms = self.Q @ p
        if order == SORT_ORDERS[0]:
            top, because = self.ease.recommend_items(rated, self.interest(r), LIST_LENGTH, rated)
            reasons = [self._explain_recommendation(j, ratings) for j in because]
        else:
            top = select_top_items(c + factor_terms, rated, LIST_LENGTH)
            reasons = [
                f"its bias adds {format_number(c[j])}, your taste {format_number(factor_terms[j])}"
                for j in top
            ]
        predicted = self.link.inverse_transform(self.mean + b + c[top] + factor_terms[top]).clip(
            *self.scale
        )
        return [
            (self.titles[j], format_number(stars, 1), reason)
            for j, stars, reason in zip(top, predicted, reasons)
        ]

    def _explain_recommendation(self, j: int, ratings: Ratings) -> str:
        if j < 0:
            return "widely seen and well liked"
        film = self.titles[j]
        if self.interest(np.array(ratings[film])) < 0:
            return f"unlike {film}, which you disliked"
        return f"you gave {ratings[film]:g} to {film}"


def search_titles(index: Sequence[IndexedFilm], query: str) -> tuple[list[str], str]:
    """Return the titles that match `query`, and a message if there are none."""
    query = query[:MAX_QUERY_LENGTH]
    films = find_matching_films(index, query, MAX_SEARCH_RESULTS, typos=False)
    return [film.name for film in films], "" if films else describe_missing_film(index, query)


def create_web_recommender(
    suggester: FilmSuggester, index: Sequence[IndexedFilm], examples: Mapping[str, Ratings]
) -> Explorer:
    """Return the web edition's `recommender`. Its form supplies `own_ratings` to each frame."""

    def draw_frame(profile: str, order: str, own_ratings: Ratings | None = None) -> Any:
        ratings = examples.get(profile, own_ratings or {})
        caption, table = suggester.draw_frame(ratings, order)
        if profile in examples and ratings:
            listing = ", ".join(f"{r:g} to {film}" for film, r in ratings.items())
            caption += f" This example gave {listing}."
        return caption, table

    def encode_ratings_download(own_ratings: Ratings | None = None, **_: str) -> tuple[str, bytes]:
        return DEFAULT_FILENAME, encode_ratings_as_csv(own_ratings or {})

    names = list(examples)
    controls = {
        "profile": Choice("show", [OWN_RATINGS_LABEL, *names], names[0], keep=names),
        "order": Choice("in order of", SORT_ORDERS),
    }
    downloads = [Download(f"Download {DEFAULT_FILENAME}", encode_ratings_download)]
    explorer = Explorer(None, draw_frame, controls, ALT, downloads=downloads)
    functions = {"search": lambda query: search_titles(index, query)}
    explorer.page_form = PageForm("ratings", {"stars": STARS}, functions)
    return explorer
