"""Find rows and columns of totals or averages, and resolve the `skip` argument."""

from collections.abc import Iterable, Sequence
from itertools import combinations, islice

import numpy as np
import pandas as pd

from ..messages import Choices, emit_notice, quote_list, quote_value
from .headings import parse_summary_statistic_name
from .table import RawTable

_ROUNDING_TOLERANCE = 0.051  # a mean may be rounded to one decimal


def classify_summary_columns(R: np.ndarray, names: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return the `names` of the columns of `R` that are summaries, and of those that may be.

    A column is confirmed if its name says a statistic and its values equal that statistic of the
    other columns. It is suspected if only its name or only its values suggest one.
    """
    statistics = {j: s for j, name in enumerate(names) if (s := parse_summary_statistic_name(name))}
    others = [j for j in range(len(names)) if j not in statistics]
    confirmed: list[str] = []
    suspected: list[str] = []
    for j, statistic in statistics.items():
        is_known = ~np.isnan(R[:, j])
        expected = getattr(pd.DataFrame(R[is_known][:, others]), statistic)(axis=1)
        is_equal = np.allclose(R[is_known, j], expected, atol=_ROUNDING_TOLERANCE)
        (confirmed if is_equal else suspected).append(names[j])
    return confirmed, suspected + [
        names[others[j]] for j in _find_trailing_summary_columns(R[:, others])
    ]


def _find_trailing_summary_columns(R: np.ndarray) -> range:
    """Return the last one or two columns, if the first is the mean or sum of those before it."""
    for j in range(max(2, R.shape[1] - 2), R.shape[1]):
        counts, sums = (~np.isnan(R[:, :j])).sum(axis=1), np.nansum(R[:, :j], axis=1)
        is_known = (counts > 1) & ~np.isnan(R[:, j])
        values, sums, means = R[is_known, j], sums[is_known], sums[is_known] / counts[is_known]
        # Rule out coincidence: require 3 non-constant rows, or finer values than the ratings have.
        varied_count = (np.fmax.reduce(R[is_known, :j], axis=1) > means).sum()
        is_finer = (values % 0.5).any() and not np.nansum(R[:, :j] % 0.5)
        is_equal = np.allclose(values, means, atol=_ROUNDING_TOLERANCE) or np.allclose(values, sums)
        if is_equal and (varied_count >= 3 or is_finer):
            return range(j, R.shape[1])
    return range(0)


def resolve_summary_names_to_skip(
    table: RawTable, skip: list[str] | None, confirmed: list[str], suspected: list[str]
) -> list[str]:
    """Return `skip` if it is given, and otherwise `confirmed`; ask if any name is `suspected`."""
    if skip is not None:
        if kept := [name for name in confirmed if name not in skip]:
            emit_notice(f"{table.name}: read {quote_list(kept)} as ratings, since skip omits it.")
        return skip
    if not (names := list(dict.fromkeys(suspected))):
        return confirmed
    choices: Choices = {
        f"Leave out {quote_list(subset)}": {"skip": [*confirmed, *subset]}
        for size in (len(names), 1, max(1, len(names) - 1))
        for subset in islice(combinations(names, size), 6)
    }
    prompt = f"the numbers for {quote_list(names)} may be totals, ages or other non-ratings."
    raise table.make_clarifying_question(
        prompt, choices | {"They are ratings": {"skip": confirmed}}
    )


def report_dropped_rows(table: RawTable, rows: Iterable[int]) -> None:
    """Emit a notice with the line number and the label of each of `rows`."""
    for row in sorted(rows):
        line, label = table.line_numbers[row], quote_value(table.get_row_label(row))
        emit_notice(f"{table.name}: left out line {line}, which starts {label}.")
