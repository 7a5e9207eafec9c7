from pathlib import Path

import pandas as pd
import pytest

import mfcourse as mf
from mfcourse.files import notices
from mfcourse.files.films import canonicalize_film_name, film_names, no_such_film, search_films

INPUTS = Path(__file__).parents[2] / "inputs"


def match_items(*items):
    with notices() as log:
        matched = mf.match_films(pd.DataFrame({"user": 1, "item": list(items), "rating": 3.0}))
    return matched.item.tolist(), "\n".join(log)


def test_letterboxd_sample():
    with notices() as log:
        matched = mf.match_films(mf.load_ratings(INPUTS / "letterboxd.csv"))
    assert matched.item.tolist() == [2571, 4973, 4886, 260, 51662]
    assert matched.rating.tolist() == [4.5, 5, 3.5, 4, 0.5]
    assert '"Dune (2021)" is too new, as the shipped films end in 2016' in log[-1]
    assert "Dune (1984)" in log[-1]


def test_imdb_sample():
    with notices() as log:
        matched = mf.match_films(mf.load_ratings(INPUTS / "imdb.csv"))
    assert list(zip(matched.item, matched.rating)) == [(2571, 4.5), (608, 2), (68954, 2.5)]
    assert "is not a film" in log[-1]


@pytest.mark.parametrize(
    ("title", "item"),
    [
        ("Matrix, The (1999)", 2571),
        ("  the\xa0MATRIX(1999) ", 2571),
        ("Le Fabuleux Destin d’Amélie Poulain (2001)", 4973),
        ("Se7en (1995)", 47),
        ("Wall-E (2008)", 60069),
        ("Star Wars: Episode IV – A New Hope (1977)", 260),
        ("(500) Days of Summer (2009)", 69757),
        ("The Godfather Part 2 (1974)", 1221),
        ("Romeo and Juliet (1968)", 3668),
        ("Psycho (1998)", 2389),
        ("Psycho (1960)", 1219),
    ],
)
def test_exact_match_emits_no_notice(title, item):
    assert match_items(title) == ([item], "")


@pytest.mark.parametrize(
    ("title", "item"),
    [
        ("Fargo (1997)", 608),
        ("Fargo", 608),
        ("Matrix (1999)", 2571),
        ("Romeo + Juliet (1996)", 1059),
        ("Romeo and Juliet (1996)", 1059),
        ("The Empire Strikes Back (1980)", 1196),
        ("Star Wars: The Force Awakens (2015)", 122886),
    ],
)
def test_inexact_match_emits_a_notice(title, item):
    items, log = match_items(title)
    assert items == [item]
    assert film_names()[item] in log


@pytest.mark.parametrize(
    ("title", "hint"),
    [
        ("Psycho", "Psycho (1960) or Psycho (1998)"),
        ("Hamlet (2000)", "[3598] or"),
        ("Psycho (1975)", "nearest: Psycho (1960)"),
        ("Fargo (1996) [TV Series]", "not a film"),
        ("The Godfater (1972)", "nearest: The Godfather (1972)"),
        ("Star Wars", "A New Hope"),
        ("Romeo + Juliet", "Romeo + Juliet (1996)"),
        ("Сталкер (1979)", "not among"),
        ("<b>$x$ &", "<b>$x$ &"),
        (999_999, "not the id"),
    ],
)
def test_ambiguous_or_unknown_titles_are_not_matched(title, hint):
    items, log = match_items(title)
    assert items == []
    assert hint in log


def test_every_shipped_film_is_found_by_its_name_and_by_its_movielens_title():
    names = film_names()
    assert names.is_unique
    assert names[2571] == "The Matrix (1999)"
    assert match_items(*names) == (names.index.tolist(), "")
    films = mf.load_films().dropna()
    films = films[~films.duplicated(["title", "year"], keep=False)]
    assert match_items(*films.title + " (" + films.year.astype(str) + ")") == (
        films.index.tolist(),
        "",
    )


def test_ids_are_kept_and_duplicates_are_dropped():
    assert match_items(2571, 608)[0] == [2571, 608]
    items, log = match_items("Se7en (1995)", "Seven (1995)")
    assert items == [47]
    assert "two titles" in log


def test_notice_lists_every_unmatched_title():
    titles = [f"Nothing {i} ({2000 + i % 30})" for i in range(100)]
    _, log = match_items(*titles)
    assert all(title in log for title in titles)


@pytest.mark.parametrize(
    ("query", "item"),
    [("matr", 2571), ("amélie", 4973), ("up", 68954), ("psycho 1998", 2389), ("godfater", 858)],
)
def test_search(query, item):
    assert search_films(query).index[0] == item


def test_search_with_empty_or_unmatched_query():
    assert search_films("", n=2).tolist() == ["Forrest Gump (1994)", "Pulp Fiction (1994)"]
    assert search_films("zzzzqq(*").empty


@pytest.mark.parametrize("query", ["moana", "barbie", "encanto", "frozen 2", "Dune (2021)"])
def test_film_after_last_year_has_no_match(query):
    assert search_films(query).empty
    assert no_such_film(query) == f'No film matches "{query}". The films end in 2016.'


@pytest.mark.parametrize(
    ("query", "suggestion"), [("anora", "Agora"), ("the matirx", "The Matrix")]
)
def test_title_within_one_edit_is_only_suggested(query, suggestion):
    assert search_films(query, typos=False).empty
    assert f"Did you mean {suggestion} (" in no_such_film(query)


def test_canonicalize_film_name():
    birdman = "Birdman: Or (The Unexpected Virtue of Ignorance) (2014)"
    assert film_names()[112183] == canonicalize_film_name("Birdman: Or (2014)") == birdman
    assert match_items("Birdman: Or (2014)") == ([112183], "")
    for name in birdman, "Hamlet (2000)", "Fargo (1997)", "Moana (2016)", "":
        assert canonicalize_film_name(name) == name
