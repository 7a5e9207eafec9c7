"""Validate the ratings, and handle numbers that may be typing errors or mean "not rated"."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..messages import Choices, emit_notice, format_count, quote_value
from .cells import parse_max_rating, parse_number
from .options import ReadOptions
from .table import RawTable


def validate_rating_cells(table: RawTable, entries: pd.DataFrame) -> int | None:
    """Raise for an invalid cell. Return the top of the scale that the cells state, or None."""
    texts = entries["cell"].unique().tolist()
    maxima = set(map(parse_max_rating, texts))
    with_commas = [text for text in texts if "," in text]
    if invalid := [text for text in texts if parse_number(text) is None]:
        problem = "is not a rating, so write a number there or leave it blank"
    elif len(maxima) > 1:
        invalid = list(filter(parse_max_rating, texts))
        problem = "has a scale that other ratings lack"
    elif with_commas and all(re.fullmatch(r"[1-9]\d{0,2},\d{3}", text) for text in with_commas):
        invalid = with_commas
        problem = "may have a decimal comma or a thousands separator, so remove or replace it"
    else:
        return next(iter(maxima), None)
    row = (entries["cell"] == invalid[0]).idxmax()
    raise table.make_file_error(row, f"{quote_value(invalid[0])} {problem}")


def drop_unrated(table: RawTable, entries: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    """Return `entries` without the `unrated` values. If that is None, ask about any outliers."""
    unrated = options.unrated
    if unrated is None and table.export_format == "goodreads" and options.rating is None:
        unrated = [0]
    if unrated is None:
        if not entries.empty:
            _raise_if_ratings_out_of_scale(table, entries)
        return entries
    is_unrated = entries["rating"].isin(unrated)
    if is_unrated.any():
        values = _join_numbers_with_and(sorted(entries["rating"][is_unrated].unique()))
        cell_count = format_count(is_unrated.sum(), "cell")
        emit_notice(f"{table.name}: took {values} as not rated, in {cell_count}.")
    return entries[~is_unrated]


def _raise_if_ratings_out_of_scale(table: RawTable, entries: pd.DataFrame) -> None:
    """Raise `Question` if some values lie outside the scale of the others."""
    ratings = entries["rating"]
    outliers, zero = _find_out_of_scale_ratings(ratings.value_counts())
    if not (suspected := outliers + zero):
        return
    is_suspected = ratings.isin(suspected)
    choices: Choices = {"All are ratings" if suspected[1:] else "It is a rating": {"unrated": []}}
    for values in filter(None, (outliers, suspected)):
        choices[f"Leave out {_join_numbers_with_and(values)}"] = {"unrated": values}
    if "heading" in entries:  # the values may answer a survey's question about something else
        for heading in entries["heading"][is_suspected].unique()[:3]:
            skip = [*entries.attrs["skip"], heading]
            choices[f"Leave out the column {quote_value(heading)}"] = {"skip": skip}
    others = ratings[~is_suspected]
    cause = 'be a typing error, or mean "not rated"' if outliers else 'mean "not rated"'
    prompt = (
        f"the other ratings run from {others.min():g} to {others.max():g}, so "
        f"{_join_numbers_with_and(suspected)} may {cause}."
    )
    raise table.make_clarifying_question(prompt, choices, ratings.isin(outliers or zero).idxmax())


def _join_numbers_with_and(values: Sequence[float]) -> str:
    return " and ".join(f"{value:g}" for value in values)


def _find_out_of_scale_ratings(value_counts: pd.Series) -> tuple[list[float], list[float]]:
    """Return the values far outside the scale, and [0] if 0 is just below it (else [])."""
    values, counts = value_counts.index.to_numpy(), value_counts.to_numpy()
    magnitudes, is_outlier = np.abs(values), np.zeros(len(values), dtype=bool)
    for limit in 100, 10, 5:
        is_above = magnitudes > limit
        if 0 < is_above.sum() <= 5 and not is_above.all():
            min_above, max_below = magnitudes[is_above].min(), max(1, magnitudes[~is_above].max())
            is_code = set(magnitudes[is_above]) <= {99, 999, 9999}
            is_rare = 3 * counts[is_above].sum() <= counts.sum()
            # Fewer than 20 ratings are weak evidence of a scale, so they need a wider gap.
            min_ratio = 2 if min_above > 10 else np.inf
            if counts[~is_above].sum() >= 20:
                min_ratio = 1.2 if is_above.sum() == 1 else 1.4
            is_outlier |= is_above & (is_rare or is_code) & (min_above >= min_ratio * max_below)
    is_graded = values[~is_outlier].max() > 1  # as opposed to binary likes and dislikes
    if is_graded and (values[~is_outlier] < 0).sum() == 1:
        is_outlier |= values < 0
    has_zero = is_graded and 0 in values and values[~is_outlier & (values != 0)].min() >= 0.5
    outliers = sorted(int(x) if x % 1 == 0 else float(x) for x in values[is_outlier])
    return outliers, [0] if has_zero else []
