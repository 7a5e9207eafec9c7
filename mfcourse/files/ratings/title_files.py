"""Replace item ids with titles from the titles file of a MovieLens or Netflix download."""

import csv
from collections import Counter
from pathlib import PurePosixPath

import pandas as pd

from ..decoding import decode_text, report_guessed_encoding
from ..messages import emit_notice, quote_list
from .archives import Directory
from .cells import normalize_cell_text
from .table import RawTable


def look_up_titles(
    table: RawTable, items: pd.Index, directory: Directory, encoding: str | None
) -> pd.Index:
    """Return the titles of `items` if a titles file in `directory` has them all, else `items`."""
    suffixes = PurePosixPath(table.name.lower()).suffixes
    if table.export_format == "netflix":
        names = ["movie_titles.csv", "movie_titles.txt"]
    else:
        names = [f"movies{suffix}" for suffix in (".csv", ".dat") if suffix in suffixes] or [
            "u.item"
        ]
    file = next((directory / name for name in names if (directory / name).is_file()), None)
    if file is None:
        return items
    text, guessed_encoding = decode_text(file.read_bytes(), file.name, encoding)
    titles_by_id = _parse_titles(file.name, text.split("\n"))
    if missing := [item for item in items if item not in titles_by_id]:
        emit_notice(
            f"{table.name}: the items stay numbers, as {file.name} lacks {quote_list(missing, 3)}."
        )
        return items
    emit_notice(f"{table.name}: the items are the titles in {file.name}.")
    if guessed_encoding:
        report_guessed_encoding(file.name, guessed_encoding, [text])
    titles = [titles_by_id[item] or f"Untitled film {item}" for item in items]
    title_counts = Counter(titles)  # two films with the same title must stay distinct
    return pd.Index([t if title_counts[t] == 1 else f"{t} [{j}]" for j, t in zip(items, titles)])


def _parse_titles(file_name: str, lines: list[str]) -> dict[int, str]:
    if file_name.startswith("movie_titles"):  # id, year, title; commas in the title are unquoted
        films = [line.split(",", 2) for line in lines if line.count(",") >= 2]
        rows = [[j, f"{title} ({year})" if year.isdigit() else title] for j, year, title in films]
    elif file_name == "movies.csv":
        rows = list(csv.reader(lines))
    else:
        rows = [line.split("|" if file_name == "u.item" else "::") for line in lines]
    return {
        int(row[0]): normalize_cell_text(row[1]) for row in rows if row[1:] and row[0].isdecimal()
    }
