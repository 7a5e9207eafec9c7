"""Load ratings as a data frame. An ambiguous file raises `Question`.

archives.py    a file, compressed file or zip to text; workbooks.py for xlsx
parse.py       text to a `RawTable` (table.py), with cells.py and headings.py
layout.py      whether a row is one rating (long.py), or one person or item (wide.py)
labels.py      the ids of users and items; title_files.py for MovieLens and Netflix titles
summaries.py   rows and columns of totals and averages
values.py      invalid cells, the stated scale, and numbers that may mean "not rated"
duplicates.py  repeated ratings of an item by one user
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..decoding import report_guessed_encoding, validate_encoding
from ..messages import FileError, format_count, record_upload_summary
from ..paths import DATA_DIRECTORY
from ..sources import Source
from .archives import read_table_file
from .duplicates import find_latest_ratings
from .labels import factorize_ids
from .layout import detect_rating_table_layout
from .long import read_long_table
from .options import Column, ReadOptions
from .parse import parse_table
from .title_files import look_up_titles
from .values import drop_unrated, validate_rating_cells
from .wide import read_wide_table


def comedy_horror() -> pd.DataFrame:
    """Load lesson 07's ratings of four comedies and four horror films by ten viewers.

    Returns
    -------
    DataFrame, shape (10, 8)
        One row per viewer, with NaN for the two unknown ratings.
    """
    return pd.read_csv(DATA_DIRECTORY / "comedy-horror.csv", index_col="viewer").astype(float)


def load_ratings(
    path: Source | None = None,
    *,
    rows: str | None = None,
    user: Column | None = None,
    item: Column | None = None,
    rating: Column | None = None,
    year: Column | None = None,
    header: bool | None = None,
    skip: Sequence[str] | None = None,
    unrated: Sequence[float] | None = None,
    day_first: bool | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Load ratings from a CSV, text or xlsx file.

    An argument left at None is inferred from the file. An argument that is given is used as it is.

    Parameters
    ----------
    path : str, Path or binary file, optional
        A path or an upload. The default is the shipped MovieLens ratings.
    rows : {"ratings", "people", "items"}, optional
        What one row of the file represents.
    user, item, rating : str or int, optional
        A column's heading, or its number from 1. Its values are used as written. `user=False`
        means that no column holds the users.
    year : str, int or False, optional
        The column of release years to append to the titles, or False for none.
    header : bool, optional
        Whether the first row holds the headings.
    skip : list of str, optional
        All the headings and row labels to leave out, such as "Average"; [] keeps everything.
    unrated : list of float, optional
        The numbers that mean "not rated"; [] if every number is a rating.
    day_first : bool, optional
        Whether the date 01/02/2026 is in February.
    encoding : str, optional
        The encoding of a text file, such as "cp1252".

    Returns
    -------
    DataFrame
        The columns `user`, `item` and `rating`, in the order of the file. If the file states its
        scale, as in 4/10 or 85%, `attrs["max_rating"]` is the top of that scale.

    Raises
    ------
    Question
        If the file is ambiguous. The message lists the arguments for each reading.
    FileError
        If the file is invalid.
    """
    if path is None:
        return pd.read_csv(DATA_DIRECTORY / "ratings.csv.xz", usecols=["user", "item", "rating"])
    validate_encoding(encoding)
    skip = None if skip is None else [skip] if isinstance(skip, str) else list(map(str, skip))
    unrated = None if unrated is None else np.ravel(unrated).tolist()
    options = ReadOptions(rows, user, item, rating, year, header, skip, unrated)
    name, (text, guessed_encoding), directory = read_table_file(path, encoding)
    table = parse_table(name, text, options)
    if guessed_encoding:
        report_guessed_encoding(name, guessed_encoding, [text], table.collect_account_name_words())
    del text  # up to 1 GB

    table.assign_column_roles(options)
    layout = detect_rating_table_layout(table, options)
    if layout == "ratings":
        entries = read_long_table(table, options)
    else:
        entries = read_wide_table(table, layout, options)
    max_rating = validate_rating_cells(table, entries) or entries.attrs.get("max_rating")
    entries = drop_unrated(table, entries, options)
    if entries.empty:
        raise FileError(f"{name} has no ratings in it: fill in some, as numbers.")

    i, users = factorize_ids(table, entries, "user")
    j, items = factorize_ids(table, entries, "item")
    if table.has_titles:
        items = items.astype(str)
    elif item is None and directory is not None and items.dtype.kind == "i":
        items = look_up_titles(table, items, directory, encoding)
    is_latest = find_latest_ratings(table, entries, i * len(items) + j, day_first)
    r = entries["rating"].to_numpy()[is_latest]
    people = "1 person" if len(users) == 1 else f"{len(users):,} people"
    record_upload_summary(
        f"{name}: {format_count(len(r), 'rating')} by {people} of "
        f"{format_count(len(items), 'item')}, from {r.min():g} to {r.max():g}."
    )
    ratings = pd.DataFrame({"user": users[i[is_latest]], "item": items[j[is_latest]], "rating": r})
    if max_rating:
        ratings.attrs["max_rating"] = max_rating
    return ratings
