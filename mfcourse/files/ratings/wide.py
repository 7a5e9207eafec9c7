"""Read a table with one row per person and one column per item, or its transpose."""

import re

import numpy as np
import pandas as pd

from ..messages import FileError, emit_notice, make_names_unique, quote_list
from .cells import EMAIL, YEAR_SUFFIX, is_free_text
from .headings import extract_item_from_form_heading, parse_summary_statistic_name
from .labels import read_item_column, read_user_column
from .options import ReadOptions
from .summaries import classify_summary_columns, report_dropped_rows, resolve_summary_names_to_skip
from .table import RawTable, build_categorical


def read_wide_table(table: RawTable, layout: str, options: ReadOptions) -> pd.DataFrame:
    """Return the `user`, `item`, `rating`, `cell` text and `heading` of each rated cell.

    The index is the row. `layout` is "people" or "items". `attrs["skip"]` lists what was left out.
    """
    if not table.has_header:
        table.header = [str(c + 1) for c in range(len(table.header))]
    columns, metadata, suspected = _find_rating_columns(table, options)
    label_column = _find_label_column(table, layout, columns, options)
    R, cells = table.read_ratings(columns)
    is_rated = (cells != "").reshape(R.shape)
    headings = np.array([table.header[c] for c in columns], dtype=object)
    is_metadata = np.isin(headings, metadata)
    rows = np.flatnonzero(is_rated[:, ~is_metadata | (options.skip is not None)].any(axis=1))
    if layout == "people":
        row_names = _read_respondent_names(table, label_column, rows, options)
    elif label_column is None:
        row_names = [str(k + 1) for k in range(len(rows))]
    else:
        row_names = list(read_item_column(table, label_column, options)[rows])

    # The label of a summary row may be in any column, such as that of the timestamps.
    first_cells = map(table.get_row_label, rows.tolist())
    row_labels = [
        x if parse_summary_statistic_name(x) else name for x, name in zip(first_cells, row_names)
    ]
    scores = np.where(np.isin(R, options.unrated or []), np.nan, R)[rows][:, ~is_metadata]
    confirmed, outliers = _classify_non_rating_columns(
        scores, row_labels, list(headings[~is_metadata])
    )
    skip = resolve_summary_names_to_skip(
        table, options.skip, metadata + confirmed, suspected + outliers
    )
    is_skipped_row = np.array([label in skip for label in row_labels], dtype=bool)
    is_skipped_column = np.array([heading in skip for heading in headings], dtype=bool)
    if options.skip is None:
        report_dropped_rows(table, rows[is_skipped_row])
    _report_unused_columns(table, np.array(columns)[~is_skipped_column].tolist(), label_column)

    column_names = [extract_item_from_form_heading(heading) or heading for heading in headings]
    if layout == "items":
        column_names = make_names_unique(headings)
    elif len(set(column_names)) < len(set(headings)):  # two questions about the same item
        column_names = list(headings)
    i, j = np.nonzero(is_rated[rows] & ~is_skipped_row[:, None] & ~is_skipped_column)
    axes = build_categorical(i, row_names), build_categorical(j, column_names)
    users, items = axes if layout == "people" else axes[::-1]
    entries = pd.DataFrame({"user": users, "item": items, "rating": R[rows[i], j]}, rows[i])
    entries["cell"] = cells[rows[i] * len(columns) + j]
    entries["heading"] = build_categorical(j, list(headings))
    entries.attrs["skip"] = skip
    return entries


def _find_rating_columns(
    table: RawTable, options: ReadOptions
) -> tuple[list[int], list[str], list[str]]:
    """Return the columns that can hold ratings, and two subsets of their headings.

    The first subset names metadata, such as "Age". The second may or may not name items.
    """
    header, roles = table.header, table.roles
    given = {table.get_column_index(column) for column in options.columns.values()}
    numeric = [c for c in range(len(header)) if c not in given and table.is_numeric(c)]
    first_heading = next(c for c, heading in enumerate(header) if heading)
    for c in [c for c in numeric if not header[c]]:
        if c > first_heading:
            raise FileError(f"{table.name} has no heading over column {c + 1}: give it one.")
        roles[c] = "id"  # pandas and R write row numbers with no heading
    columns = [c for c in numeric if roles[c] == "unknown"]
    # A film's title may be the heading of another role: "Your Name", "Time" or "No".
    small = [c for c in numeric if c > first_heading and table.get_max_magnitude(c) <= 100]
    suspected = [
        c
        for c in small
        if roles[c] not in ("unknown", "name", "item", "metadata")
        and c > min(columns, default=len(header))
        and not _is_row_number_column(table, c)
    ]
    columns += [c for c in small if roles[c] in ("name", "item")] + suspected
    if not columns:
        raise FileError(f"{table.name} has no column of ratings as numbers: add one.")
    # A form may ask for other numbers, in questions worded unlike those about its items.
    if any(extract_item_from_form_heading(header[c]) for c in columns):
        extra = [c for c in columns if not extract_item_from_form_heading(header[c])]
    else:
        extra = [c for c in columns if header[c].endswith("?")]
    if len(extra) < len(columns):
        suspected += [c for c in extra if not YEAR_SUFFIX.search(header[c])]
    if first_heading in columns and _is_row_number_column(table, first_heading):
        suspected.append(first_heading)
    optional = [c for c in numeric if roles[c] == "metadata"]
    metadata = [header[c] for c in optional if not parse_summary_statistic_name(header[c])]
    for c in columns:
        roles[c] = "unknown"
    return sorted(columns + optional), metadata, [header[c] for c in sorted(suspected)]


def _is_row_number_column(table: RawTable, c: int) -> bool:
    sample = table.samples[c]
    return len(sample) > 2 and sample == [str(k + 1) for k in range(len(sample))]


def _classify_non_rating_columns(
    R: np.ndarray, row_labels: list[str], headings: list[str]
) -> tuple[list[str], list[str]]:
    """Return the names of the confirmed summaries in `R`, and of the suspected non-ratings."""
    rows = [i for i, label in enumerate(row_labels) if not parse_summary_statistic_name(label)]
    columns = [j for j, heading in enumerate(headings) if not parse_summary_statistic_name(heading)]
    confirmed_columns, suspected_columns = classify_summary_columns(R[rows], headings)
    confirmed_rows, suspected_rows = classify_summary_columns(R[:, columns].T, row_labels)
    off_scale = [headings[columns[j]] for j in _find_off_scale_columns(R[rows][:, columns])]
    return confirmed_columns + confirmed_rows, off_scale + suspected_columns + suspected_rows


def _find_off_scale_columns(R: np.ndarray) -> np.ndarray:
    """Return the columns above the others' scale, like ages, or with finer steps, like means."""
    counts, maxima = np.isfinite(R).sum(axis=0), np.fmax.reduce(R, initial=0)
    typical_max = np.quantile(maxima, 0.5, method="lower")
    limit = next((top for top in (5, 10, 100) if typical_max <= top), np.inf)
    # A single value above the limit is more likely a typing error, which `drop_unrated` handles.
    is_above = (limit < R).sum(axis=0) >= np.clip(counts, 1, 2)
    is_fine = (3 * (R % 0.5 > 0).sum(axis=0) >= counts) & (counts > 0)
    return np.flatnonzero(is_above | (is_fine & (is_fine.mean() <= 0.5)))


def _find_label_column(
    table: RawTable, layout: str, rating_columns: list[int], options: ReadOptions
) -> int | None:
    """Return the column that names the rows, or None if the rows are to be numbered."""
    argument, column = ("user", options.user) if layout == "people" else ("item", options.item)
    if column is not None:
        return None if column is False else table.get_column_index(column)
    roles = ("nickname", "name", "user") if layout == "people" else ("item", "name")
    if named := table.find_columns_by_role(*roles):
        return named[0]
    texts = [c for c in table.find_columns_by_role("unknown") if not table.is_numeric(c)]
    # A multiple-choice answer is no name.
    if layout == "people" and table.find_columns_by_role("time"):
        texts = [c for c in texts if not table.has_many_repeated_values(c)]
    first = min(c for c in rating_columns if table.roles[c] == "unknown")
    leading = [c for c in texts if c < first]
    trailing = [c for c in texts if c > first and not table.is_true_for_most_cells(c, is_free_text)]
    # A single leading text column of a plain table names the rows; a form can ask in any order.
    if len(leading) > 1 or (trailing and (not leading or table.find_columns_by_role("time"))):
        raise table.make_column_choice_question(
            argument, leading + trailing, "None: number the rows"
        )
    usernames = [
        c
        for c in table.find_columns_by_role("email")
        if not table.is_true_for_most_cells(c, EMAIL.search)
    ]
    return next(iter(leading + usernames + table.find_columns_by_role("id")[::-1]), None)


def _read_respondent_names(
    table: RawTable, c: int | None, rows: np.ndarray, options: ReadOptions
) -> list[str]:
    """Return a unique name for each of `rows`. E-mail addresses are used only if `user` says so."""
    names = [""] * len(rows) if c is None else list(read_user_column(table, c, options)[rows])
    if not (c is not None and options.user and table.is_true_for_most_cells(c, EMAIL.search)):
        names = ["" if EMAIL.search(name) else name for name in names]
    names = [re.sub(r"(?i)^an[oó]n[yi]m\w*$", "", name) for name in names]
    prefix = "Row " if any(names) else ""
    names = [name or f"{prefix}{k + 1}" for k, name in enumerate(names)]
    unique_names = make_names_unique(names)
    if renamed := [unique for unique, name in zip(unique_names, names) if unique != name]:
        emit_notice(
            f"{table.name}: each row is a person, so a repeated name became {quote_list(renamed)}."
        )
    return unique_names


def _report_unused_columns(table: RawTable, columns: list[int], label_column: int | None) -> None:
    """Emit a notice of the headings that could name items, apart from those of `columns`."""
    late_times = [c for c in table.find_columns_by_role("time") if columns and c > columns[0]]
    candidates = table.find_columns_by_role("unknown", "metadata", "rating") + late_times
    if unused := [c for c in sorted(candidates) if c != label_column and c not in columns]:
        headings = quote_list(table.header[c] for c in unused)
        emit_notice(f"{table.name}: not read as ratings: {headings}.")
