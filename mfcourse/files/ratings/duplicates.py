"""Keep the latest of several ratings of one item by one user."""

import re

import numpy as np
import pandas as pd

from ..messages import Choices, emit_notice, format_count, quote_value
from .cells import is_date_or_timestamp, is_missing_rating, normalize_cell_text, parse_timestamp
from .table import RawTable

_DAY_AND_MONTH = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.]\d\d")


def find_latest_ratings(
    table: RawTable, entries: pd.DataFrame, pair_ids: np.ndarray, day_first: bool | None
) -> np.ndarray:
    """Return a mask of the `entries` that are the latest for their (user, item) in `pair_ids`."""
    is_latest, sorted_ids = np.ones(len(pair_ids), dtype=bool), np.sort(pair_ids)
    is_repeat = sorted_ids[1:] == sorted_ids[:-1]
    repeated_ids = sorted_ids[1:][is_repeat]
    if not len(repeated_ids):
        return is_latest
    indices = np.flatnonzero(pd.Index(pair_ids).isin(repeated_ids))
    repeats = entries.iloc[indices][["rating"]].assign(
        pair=pair_ids[indices], entry=indices, time=0.0
    )
    # Times are parsed only for pairs whose ratings differ.
    has_conflict = (repeats.groupby("pair")["rating"].transform("nunique") > 1).to_numpy()
    c = _find_time_column(table)
    results = []
    for is_day_first in _find_day_month_orders(table, c, day_first):
        if c is not None:
            rows = repeats.index[has_conflict]
            texts = pd.Series(table.cells[rows, c], rows)
            times = {
                text: _parse_cell_as_unix_time(table, row, c, is_day_first)
                for row, text in texts.drop_duplicates().items()
            }
            repeats.loc[has_conflict, "time"] = texts.map(times).to_numpy(float)
        by_time = repeats.sort_values("time", kind="stable", na_position="first")
        results.append(by_time.drop_duplicates("pair", keep="last").sort_values("pair"))
    if (differs := results[0]["rating"].to_numpy() != results[-1]["rating"].to_numpy()).any():
        row = results[0].index[differs.argmax()]
        prompt = (
            f"{quote_value(table.cells[row, c])} may have the day or the month first, which "
            "decides the later of two ratings."
        )
        choices: Choices = {"Day first": {"day_first": True}, "Month first": {"day_first": False}}
        raise table.make_clarifying_question(prompt, choices, row)
    is_latest[indices] = np.isin(indices, results[0]["entry"])
    emit_notice(
        f"{table.name}: dropped {format_count(int(np.sum(~is_latest)), 'repeated rating')} (the "
        f"first on line {table.line_numbers[entries.index[is_latest.argmin()]]}). Where a user "
        f"rated an item more than once, the {'last in the file' if c is None else 'latest'} counts."
    )
    return is_latest


def _find_time_column(table: RawTable) -> int | None:
    unknown = table.find_columns_by_role("unknown")
    timestamps = [
        c
        for c in unknown
        if table.is_true_for_most_cells(c, is_date_or_timestamp)
        and not table.has_many_repeated_values(c)
    ]
    candidates = table.find_columns_by_role("time") + timestamps
    return next((c for c in candidates if table.header[c] or not table.has_header), None)


def _find_day_month_orders(table: RawTable, c: int | None, day_first: bool | None) -> list[bool]:
    """Return the values of `day_first` that are consistent with the dates in column `c`."""
    if (
        day_first is not None
        or c is None
        or not table.is_true_for_most_cells(c, _DAY_AND_MONTH.match)
    ):
        return [bool(day_first)]
    dates = list(filter(None, map(_DAY_AND_MONTH.match, set(table.cells[:, c]))))
    has_day_first = any(int(date[1]) > 12 or "." in date[0] for date in dates)
    has_month_first = any(int(date[2]) > 12 for date in dates)
    return [has_day_first] if has_day_first != has_month_first else [False, True]


def _parse_cell_as_unix_time(table: RawTable, row: int, c: int, day_first: bool) -> float:
    """Return a cell as Unix time, or NaN if it is missing."""
    if is_missing_rating(text := normalize_cell_text(table.cells[row, c])):
        return np.nan
    if (timestamp := parse_timestamp(text)) is not None:
        return timestamp
    date = re.sub(r" (?![AP]M)[A-Z]{2,5}([-+][\d:]+)?$", "", text)  # Google Forms' time zone
    date = re.sub("[年月]", "-", date).replace("日", "")
    day_first = day_first and bool(_DAY_AND_MONTH.match(date))
    time = pd.to_datetime(date, format="mixed", dayfirst=day_first, utc=True, errors="coerce")
    if pd.isna(time):
        problem = "is not a date, and it decides the later of two ratings, so write year-month-day"
        raise table.make_file_error(row, f"{quote_value(text)} {problem}")
    return time.timestamp()
