"""Search films by a partial title. It needs only the standard library, so Pyodide can run it."""

from collections.abc import Sequence
from typing import NamedTuple

from .messages import quote_value
from .titles import is_within_one_edit, make_title_key, parse_title, split_normalised_words

LAST_YEAR = 2016  # of the shipped films


class IndexedFilm(NamedTuple):
    """One entry of a search index, which is in descending order of the number of ratings."""

    item: int
    name: str
    year: int
    keys: list[str]  # the last key joins all the others
    words: str  # each between spaces


def find_matching_films(
    index: Sequence[IndexedFilm], query: str, n: int, typos: bool
) -> list[IndexedFilm]:
    """Return up to `n` entries of `index`, as `films.search_films` specifies."""
    title = parse_title(query)
    query_key = make_title_key(title.names[0])
    # A short number must match a whole word: the 2 of "Frozen 2" is not the prefix of a year.
    prefixes = [
        f" {w} " if w.isdigit() and len(w) < 3 else f" {w}" for w in split_normalised_words(query)
    ]
    exact, by_prefix, by_words, fuzzy = [], [], [], []
    for film in index:
        matches_year = title.year in (None, film.year)
        if matches_year and query_key in film.keys:
            exact.append(film)
        elif title.year is None and f" {query_key}" in film.keys[-1]:
            by_prefix.append(film)
        elif all(prefix in film.words for prefix in prefixes):
            by_words.append(film)
        elif (
            typos
            and matches_year
            and not (exact or by_prefix or by_words)
            and any(is_within_one_edit(query_key, key) for key in film.keys)
        ):
            fuzzy.append(film)
    return (exact + by_prefix + by_words or fuzzy)[:n]


def describe_missing_film(index: Sequence[IndexedFilm], query: str) -> str:
    """Return the message for a `query` with no match, with titles that differ by one letter."""
    similar = " or ".join(film.name for film in find_matching_films(index, query, 2, typos=True))
    suggestion = f" Did you mean {similar}?" if similar else ""
    return f"No film matches {quote_value(query)}. The films end in {LAST_YEAR}.{suggestion}"
