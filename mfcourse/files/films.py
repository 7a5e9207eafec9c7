"""The catalogue of shipped films, and lookup by title."""

from collections import defaultdict
from difflib import get_close_matches
from functools import cache
from numbers import Real

import pandas as pd

from .film_search import LAST_YEAR, IndexedFilm, describe_missing_film, find_matching_films
from .messages import emit_notice, format_count, quote_list, quote_value
from .paths import DATA_DIRECTORY
from .titles import (
    Title,
    list_shortened_titles,
    make_title_key,
    make_title_key_without_article,
    parse_title,
    split_normalised_words,
)

_MAX_EXPLAINED_TITLES = 25  # each needs a fuzzy search, which is slow
_MAX_LISTED_TITLES = 200


def load_films() -> pd.DataFrame:
    """Load the shipped films.

    Returns
    -------
    DataFrame
        The columns `title`, `year` and `genres`, indexed by item id.
    """
    return pd.read_csv(DATA_DIRECTORY / "films.csv.xz", index_col="item", dtype={"year": "Int64"})


def film_names() -> pd.Series:
    """List the display names of the shipped films.

    Returns
    -------
    Series
        Unique names such as "The Matrix (1999)", indexed by item id.
    """
    return _get_catalogue().names.copy()


def search_films(query: str, n: int = 10, typos: bool = True) -> pd.Series:
    """Search the shipped films by a partial title.

    Parameters
    ----------
    query : str
        A title, its start, or some of its words. An empty query matches every film.
    n : int, default 10
        The maximum number of results.
    typos : bool, default True
        Whether to allow one wrong letter if nothing else matches.

    Returns
    -------
    Series
        A subset of `film_names()`: exact titles, then prefix matches, then titles with all the
        words. Each group is in descending order of the number of ratings.
    """
    films = find_matching_films(build_search_index(), query, n, typos)
    return _get_catalogue().names.loc[[film.item for film in films]]


def no_such_film(query: str) -> str:
    """Format the message for a query that `search_films(query, typos=False)` does not match.

    Parameters
    ----------
    query : str
        The title as typed.

    Returns
    -------
    str
        The message, with up to two titles that differ from `query` by one letter.
    """
    return describe_missing_film(build_search_index(), query)


def canonicalize_film_name(name: str) -> str:
    """Return the entry of `film_names()` that `name` matches exactly, or else `name` itself."""
    catalogue = _get_catalogue()
    matches, is_exact = catalogue.find_matching_ids(name)
    return catalogue.names[matches[0]] if is_exact and len(matches) == 1 else name


def match_films(ratings: pd.DataFrame) -> pd.DataFrame:
    """Replace film titles with the item ids of the shipped films.

    Parameters
    ----------
    ratings : DataFrame
        Ratings whose column `item` holds titles, or numbers that are MovieLens ids.

    Returns
    -------
    DataFrame
        The rows whose item matches exactly one film. Notices list the other items, and the matches
        that were inexact.
    """
    if not isinstance(ratings, pd.DataFrame) or "item" not in ratings:
        raise ValueError("ratings must be a DataFrame with an item column, as from load_ratings.")
    catalogue = _get_catalogue()
    ids, inexact_lines, unmatched = {}, [], {}
    items = ratings["item"].drop_duplicates().tolist()
    for item in items:
        matches, is_exact = catalogue.find_matching_ids(item)
        if len(matches) != 1:
            unmatched[item] = matches
            continue
        ids[item] = matches[0]
        if not is_exact:
            inexact_lines.append(f"  {quote_value(item)} is taken as {catalogue.names[ids[item]]}.")
    if any(isinstance(item, Real) for item in ids):
        emit_notice(
            "Items that are numbers were taken as today's MovieLens ids. MovieLens 100K and "
            "Netflix number their films differently: load those with their titles file beside them."
        )
    if inexact_lines:
        if (excess := len(inexact_lines) - _MAX_LISTED_TITLES) > 0:
            inexact_lines[_MAX_LISTED_TITLES:] = [f"  And {excess:,} more."]
        heading = "Check these matches, which lacked the exact title or year:"
        emit_notice("\n".join([heading, *inexact_lines]))
    if unmatched:
        _report_unmatched_titles(unmatched, len(items))
    matched = ratings[ratings["item"].isin(list(ids))]
    matched = matched.assign(item=matched["item"].map(ids).astype("int64"))
    if "user" in matched and (is_repeat := matched.duplicated(["user", "item"], keep="last")).any():
        names = quote_list(catalogue.names[matched["item"][is_repeat].unique()])
        emit_notice(f"Kept the last rating where one user rated a film under two titles: {names}.")
        matched = matched[~is_repeat]
    return matched.reset_index(drop=True)


def _report_unmatched_titles(unmatched: dict[object, list[int]], item_count: int) -> None:
    """Emit a notice of the `unmatched` items, each of which maps to its candidate films."""
    lines = [f"Left out {len(unmatched):,} of {format_count(item_count, 'title')}:"]
    for item in list(unmatched)[:_MAX_EXPLAINED_TITLES]:
        lines.append(f"  {quote_value(item)} {_explain_unmatched_title(item, unmatched[item])}.")
    too_new: list[object] = []
    others: list[object] = []
    for item in list(unmatched)[_MAX_EXPLAINED_TITLES:]:
        (too_new if (parse_title(str(item)).year or 0) > LAST_YEAR else others).append(item)
    groups = {
        f"Too new, as the shipped films end in {LAST_YEAR}": too_new,
        "Also unmatched": others,
    }
    for label, items in groups.items():
        if items:
            lines.append(f"  {label}: {quote_list(items, _MAX_LISTED_TITLES)}.")
    emit_notice("\n".join(lines))


def _explain_unmatched_title(item: object, candidates: list[int]) -> str:
    catalogue, title = _get_catalogue(), parse_title(str(item))
    if not isinstance(item, str):
        return "is not the id of a shipped film"
    if candidates:
        remedy = "" if title.year else ": add its year in brackets"
        return f"could be {' or '.join(catalogue.names[candidates])}{remedy}"
    if not title.is_film:
        return "is not a film"
    if (title.year or 0) > LAST_YEAR:
        reason = f"is too new, as the shipped films end in {LAST_YEAR}"
    else:
        reason = "is not among the shipped films"
        reason += "" if title.year else f", which end in {LAST_YEAR}"
    nearest = ", ".join(catalogue.names[catalogue.find_similar_titles(title)[:3]])
    return f"{reason}; nearest: {nearest}" if nearest else reason


class _FilmCatalogue:
    """The shipped films, with three indexes from a title key to item ids."""

    def __init__(self) -> None:
        films = load_films()
        self.titles = {item: parse_title(title) for item, title in films.title.dropna().items()}
        self.years = {item: int(year) for item, year in films.year.dropna().items()}
        self._by_key: dict[str, list[int]] = defaultdict(list)
        self._by_key_without_article: dict[str, list[int]] = defaultdict(list)
        self._by_short_key: dict[str, list[int]] = defaultdict(list)
        for item, (names, _, _) in self.titles.items():
            for index, keys in (
                (self._by_key, map(make_title_key, names)),
                (self._by_key_without_article, map(make_title_key_without_article, names)),
                (
                    self._by_short_key,
                    map(make_title_key_without_article, list_shortened_titles(names[0])),
                ),
            ):
                for key in set(keys) - {""}:
                    index[key].append(item)
        dated = {item: f"{t.display_name} ({self.years[item]})" for item, t in self.titles.items()}
        labels = pd.Series([dated.get(j, f"Untitled film {j}") for j in films.index], films.index)
        with_ids = labels + " [" + films.index.astype(str) + "]"
        self.names = labels.mask(labels.duplicated(keep=False), with_ids).rename("name")
        self._by_name = {name: item for item, name in self.names.items()}

    def find_matching_ids(self, item: object) -> tuple[list[int], bool]:
        """Return the ids that best match a title or id, and whether the match is exact."""
        if not isinstance(item, str):
            return [int(item)] if isinstance(item, Real) and item in self.names else [], True  # type: ignore[call-overload]
        if item in self._by_name:
            return [self._by_name[item]], True
        title = parse_title(item)
        if not title.is_film:
            return [], True
        # From strict to lenient: an index, its key function, and the tolerance in years.
        lookups = [
            (self._by_key, make_title_key, 0),
            (self._by_key_without_article, make_title_key_without_article, 0),
            (self._by_key, make_title_key, 1),
        ]
        if title.year:  # without the year, "Alien" could match the short name of a sequel
            lookups.append((self._by_short_key, make_title_key_without_article, 0))
        for step, (index, make_key, tolerance) in enumerate(lookups):
            for name in title.names:
                matches = index.get(make_key(name), [])
                if title.year:
                    matches = [j for j in matches if abs(self.years[j] - title.year) <= tolerance]
                if matches:
                    identical = [j for j in matches if self.titles[j].names == title.names]
                    return (identical or matches, step == 0) if title.year else (matches, False)
        return [], True

    def find_similar_titles(self, title: Title) -> list[int]:
        """Return the ids of the films with a name like that of `title`, most similar first."""
        index, key = (
            self._by_key_without_article,
            make_title_key_without_article(title.names[0])[:100],
        )
        matches = index.get(key, []) + self._by_short_key.get(key, [])
        for similar_key in get_close_matches(key, list(index), n=5, cutoff=0.75):
            matches += index[similar_key]
        return list(dict.fromkeys(matches))


_get_catalogue = cache(_FilmCatalogue)


@cache
def build_search_index() -> list[IndexedFilm]:
    """Return the search index of the shipped films, most rated first."""
    catalogue = _get_catalogue()
    rated_items = pd.read_csv(DATA_DIRECTORY / "ratings.csv.xz", usecols=["item"])["item"]
    rating_counts = rated_items.value_counts().to_dict()
    rows, display_names = [], catalogue.names.to_dict()
    for item in sorted(catalogue.titles, key=rating_counts.__getitem__, reverse=True):
        names = catalogue.titles[item].names
        keys = [
            k for n in names for k in (make_title_key(n), make_title_key_without_article(n)) if k
        ]
        words = [*split_normalised_words(" ".join(names)), str(catalogue.years[item])]
        keys.append(" ".join(["", *keys]))
        text = " ".join(["", *words, ""])
        rows.append(IndexedFilm(item, display_names[item], catalogue.years[item], keys, text))
    return rows
