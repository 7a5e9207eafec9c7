"""Read a table with one row per rating."""

from itertools import takewhile

import numpy as np
import pandas as pd

from ..messages import emit_notice, format_count
from .cells import is_date_or_timestamp, is_free_text, parse_number
from .headings import PERSON_ROLES, extract_max_rating, is_id_heading, parse_summary_statistic_name
from .labels import do_titles_end_with_year, read_item_column, read_user_column
from .options import ReadOptions
from .summaries import classify_summary_columns, report_dropped_rows, resolve_summary_names_to_skip
from .table import RawTable, build_categorical


def read_long_table(table: RawTable, options: ReadOptions) -> pd.DataFrame:
    """Return the `user`, `item`, `rating` and `cell` text of each rated row, indexed by row."""
    given = {name: table.get_column_index(column) for name, column in options.columns.items()}
    r = given["rating"] if "rating" in given else _find_rating_column(table)
    i = given["item"] if "item" in given else _find_item_column(table, r)
    u = _find_user_column(table, r, i) if options.user is None else given.get("user")
    _report_inferred_columns(table, u, i, r)

    items = read_item_column(table, i, options, has_user_column=u is not None)
    if u is None:
        users = build_categorical(np.zeros(len(items), int), ["you"])
    else:
        users = read_user_column(table, u, options)
    R, cells = table.read_ratings([r])
    entries = pd.DataFrame({"user": users, "item": items, "rating": R[:, 0], "cell": cells})
    if len(lines := table.line_numbers[(cells == "") & (items != "")]):
        emit_notice(
            f"{table.name}: skipped {format_count(len(lines), 'row')} with no rating (the first on "
            f"line {lines[0]})."
        )
    entries = _drop_summary_rows(
        table, entries[cells != ""], options, has_user_column=u is not None
    )

    is_out_of_ten = table.header[r].casefold() == "rating10" or table.export_format == "imdb"
    max_rating = 10 if is_out_of_ten else extract_max_rating(table.header[r])
    if is_out_of_ten and options.rating is None:
        entries, max_rating = entries.assign(rating=entries["rating"] / 2), 5
        emit_notice(f"{table.name}: these ratings run to 10, so they were halved to five stars.")
    entries.attrs["max_rating"] = max_rating
    return entries


def _report_inferred_columns(table: RawTable, u: int | None, i: int, r: int) -> None:
    """Emit a notice of the columns whose role came from neither a heading nor an argument."""
    is_movielens = (
        (u, i, r) == (0, 1, 2) and table.find_columns_by_role("time") and not table.has_header
    )
    inferred = [
        f"{table.describe_column(c)} as the {role}"
        for role, c in {"user": u, "item": i, "rating": r}.items()
        if c is not None and table.roles[c] in ("unknown", "id")
    ]
    if inferred and not is_movielens:
        suffix = ", all by one person" if u is None else ""
        emit_notice(f"{table.name}: took {', '.join(inferred)}{suffix}.")


def _drop_summary_rows(
    table: RawTable, entries: pd.DataFrame, options: ReadOptions, has_user_column: bool
) -> pd.DataFrame:
    """Return `entries` without the totals below the table, and the users and items in `skip`."""
    labels = ((row, table.get_row_label(row)) for row in entries.index.to_numpy()[::-1])
    footer = dict(takewhile(lambda pair: parse_summary_statistic_name(pair[1]), labels))
    if incomplete := [row for row in footer if "" in entries.loc[row, ["user", "item"]].tolist()]:
        report_dropped_rows(table, incomplete)
        entries = entries.drop(incomplete)
        footer = {row: label for row, label in footer.items() if row not in incomplete}
    confirmed: list[str] = []
    suspected: list[str] = []
    if None in (options.user, options.item, options.rating):
        if has_user_column:
            suspected = list(footer.values())
        else:
            names = [footer.get(row, item) for row, item in entries["item"].items()]
            confirmed, suspected = classify_summary_columns(
                entries["rating"].to_numpy()[None], names
            )
    if not (skip := resolve_summary_names_to_skip(table, options.skip, confirmed, suspected)):
        return entries
    is_skipped = entries["user"].isin(skip) | entries["item"].isin(skip)
    is_skipped |= entries.index.isin([row for row, label in footer.items() if label in skip])
    if options.skip is None:
        report_dropped_rows(table, entries.index[is_skipped])
    return entries[~is_skipped]


def find_alternative_rating_columns(table: RawTable, r: int) -> list[int]:
    """Return the columns with unknown headings that could be the ratings instead of column `r`."""
    if table.roles[r] == "own_rating":
        return []
    limit = 10 if table.get_max_magnitude(r) <= 10 else 100
    return [
        c
        for c in table.find_columns_by_role("unknown")
        if table.header[c] and table.is_numeric(c) and table.get_max_magnitude(c) <= limit
    ]


def _find_rating_column(table: RawTable) -> int:
    if not table.has_header:
        return _find_rating_column_by_values(table)
    if named := table.find_columns_by_role("own_rating") or table.find_columns_by_role("rating"):
        candidates = [c for c in named if table.is_numeric(c)] or named[:1]
        if not table.find_columns_by_role(*PERSON_ROLES):
            candidates += find_alternative_rating_columns(table, candidates[0])
        elif table.find_columns_by_role("user"):
            candidates = [c for c in candidates if table.keys[c] == "rating"] or candidates
    else:
        unknown = table.find_columns_by_role("unknown")
        candidates = [c for c in unknown if table.is_numeric(c) and table.header[c]]
    if len(candidates) != 1 or (not named and table.get_max_magnitude(candidates[0]) > 100):
        raise table.make_column_choice_question("rating", candidates)
    return candidates[0]


def _find_rating_column_by_values(table: RawTable) -> int:
    """Find the column of small numbers beside which the other two form unique pairs."""
    roles = ("unknown", "user", "item", "email")
    times = [
        c
        for c in table.find_columns_by_role("unknown")
        if table.is_true_for_most_cells(c, is_date_or_timestamp)
    ]
    if times and len(table.find_columns_by_role(*roles)) > 3:
        table.roles[times[-1]] = "time"
    columns = sorted(table.find_columns_by_role(*roles))
    numeric = [c for c in table.find_columns_by_role("unknown") if table.is_numeric(c)]
    head = pd.DataFrame(table.cells[:10_000])[columns].replace("", None).dropna()
    plausible = [
        c
        for c in numeric
        if table.get_max_magnitude(c) <= 100
        and head.drop(columns=c).duplicated().sum() <= max(2, len(head) / 10)
    ]
    fractional = [c for c in numeric if any((parse_number(x) or 0) % 1 for x in table.samples[c])]
    last = [c for c in plausible if c == columns[-1] and table.get_max_magnitude(c) <= 10]
    for candidates in [numeric, fractional, last, plausible] if len(columns) <= 3 else [numeric]:
        if len(candidates) == 1:
            return candidates[0]
    raise table.make_column_choice_question("rating", numeric)


def _find_item_column(table: RawTable, r: int) -> int:
    if named := table.find_columns_by_role("item"):
        return min(named, key=lambda c: is_id_heading(table.header[c]))
    names = table.find_columns_by_role("name")
    if names and table.export_format == "letterboxd":
        return names[0]
    unknown = [
        c for c in table.find_columns_by_role("unknown") if table.header[c] or not table.has_header
    ]
    candidates = names + [c for c in unknown if c != r] or table.find_columns_by_role("id")
    dated = [c for c in candidates if do_titles_end_with_year(table.samples[c])]
    if len(dated or candidates) == 1:
        return (dated or candidates)[0]
    if len(candidates) == 2 and not table.has_header and all(map(table.is_numeric, candidates)):
        return candidates[1]  # the convention for numeric ids is user, item
    raise table.make_column_choice_question("item", candidates)


def _find_user_column(table: RawTable, r: int, i: int) -> int | None:
    """Return the user column, or None if all the ratings are by one person."""
    if named := [c for c in table.find_columns_by_role(*PERSON_ROLES) if c != i]:
        return named[0]
    if table.export_format in ("letterboxd", "imdb"):
        return None
    items_repeat = table.has_many_repeated_values(i)
    roles = ("unknown", "id") if items_repeat else ("unknown",)
    candidates = [c for c in table.find_columns_by_role(*roles) if c not in (r, i)]
    if not table.has_header and len(candidates) == 1:
        return candidates[0]
    # Exclude row numbers, which have no heading, and comments, which are long or often missing.
    candidates = [
        c
        for c in candidates
        if (table.header[c] or table.has_many_repeated_values(c) or not table.is_numeric(c))
        and len(table.samples[c]) > 0.8 * len(table.samples[r])
        and not table.is_true_for_most_cells(c, is_free_text)
    ]
    if not candidates or (table.roles[r] == "own_rating" and not items_repeat):
        return None
    if len(candidates) == 1 and items_repeat and table.has_many_repeated_values(candidates[0]):
        return candidates[0]
    raise table.make_column_choice_question(
        "user", candidates, "None: one person gave all the ratings"
    )
