"""Detect whether each row of a table is one rating, one person or one item."""

from ..messages import Choices, emit_notice
from .cells import is_date_or_timestamp
from .headings import (
    PERSON_ROLES,
    extract_item_from_form_heading,
    is_id_heading,
    parse_summary_statistic_name,
)
from .labels import do_titles_end_with_year
from .long import find_alternative_rating_columns
from .options import COLUMN_ARGUMENTS, ReadOptions
from .table import RawTable

_LABELS = {"ratings": "One rating", "people": "One person", "items": "One film or other item"}


def detect_rating_table_layout(table: RawTable, options: ReadOptions) -> str:
    """Return "ratings", "people" or "items". Raise `Question` if several layouts fit."""
    if options.rows:
        return options.rows
    given = options.columns.keys()
    if options.user is False and "item" in given:
        return "ratings"
    allowed = [
        layout
        for layout in _find_candidate_table_layouts(table)
        if given <= COLUMN_ARGUMENTS[layout]
    ]
    first, *others = allowed or ["ratings"]
    if others:
        choices: Choices = {_LABELS[layout]: {"rows": layout} for layout in (first, *others)}
        if not table.has_header:  # the numbers in the first row may be headings
            for layout in others:
                choices[f"{_LABELS[layout]}, below headings"] = {"rows": layout, "header": True}
        raise table.make_clarifying_question("what does each row stand for?", choices)
    if first == "items" and not table.find_columns_by_role("item"):
        emit_notice(f"{table.name}: took each row as a film, and each column as a user.")
    # "Name" usually heads people, but it can head films.
    elif (
        first == "people"
        and table.keys[0] == "name"
        and not given
        and not _is_survey_form_export(table)
    ):
        emit_notice(
            f"{table.name}: took each row as a person. If the rows are films, change the heading "
            '"Name" to "Film", or give rows="items".'
        )
    return first


def _is_survey_form_export(table: RawTable) -> bool:
    """Return whether the table has a form's questions, or timestamps with a time of day."""
    times = [cell for c in table.find_columns_by_role("time") for cell in table.samples[c]]
    has_time_of_day = any(":" in time.removesuffix("00:00:00") for time in times)
    return has_time_of_day or any(map(extract_item_from_form_heading, table.header))


def _find_candidate_table_layouts(table: RawTable) -> list[str]:
    """Return the layouts that are consistent with the headings and the types of the columns."""
    header, unknown = table.header, table.find_columns_by_role("unknown")
    if not table.has_header:
        is_wide = (
            sum(not table.is_true_for_most_cells(c, is_date_or_timestamp) for c in unknown) > 3
        )
        return list(_LABELS) if is_wide else ["ratings"]
    people = table.find_columns_by_role(*PERSON_ROLES)
    numeric = {c for c in range(len(header)) if table.is_numeric(c)}
    small = {c for c in numeric if table.get_max_magnitude(c) <= 10}
    # In a survey with one row per name, small numbers under "Anime" or "Book" may be ratings.
    is_survey = (
        people
        and not table.find_columns_by_role("user")
        and not table.has_many_repeated_values(people[0])
    )
    item_columns = table.find_columns_by_role("item")
    genres = [c for c in item_columns if is_survey and c in small and not is_id_heading(header[c])]
    items = [c for c in item_columns if c not in genres]
    scores = genres + [c for c in unknown if c in numeric and header[c]]
    texts = [c for c in unknown if c not in numeric]
    ratings = [
        c for c in table.find_columns_by_role("own_rating", "rating") if items or c in numeric
    ]
    if not scores:
        return ["ratings"]
    if ratings and (
        (items and people) or not (genres or find_alternative_rating_columns(table, ratings[0]))
    ):
        return ["ratings"]

    label = next(iter(people + items + texts + [c for c in unknown if not header[c]]), None)
    headings = [header[c] for c in scores]
    row_labels = [] if label is None else table.samples[label]
    if label not in items and (
        any(map(extract_item_from_form_heading, headings)) or do_titles_end_with_year(headings)
    ):
        return ["people"]
    has_item_rows = bool(items) or (
        not table.find_columns_by_role("user") and do_titles_end_with_year(row_labels)
    )
    if len(scores + ratings) == 1:
        if any(do_titles_end_with_year(table.samples[c]) for c in texts):
            return ["ratings"]
        if not has_item_rows:
            return ["ratings", "people"]
        # A heading such as "Sum" may be the name of a second user.
        may_be_wide = not ratings and any(parse_summary_statistic_name(header[c]) for c in numeric)
        return ["ratings", "items"] if may_be_wide else ["ratings"]

    # A column of strings or of large numbers may be the items, beside one column of ratings.
    has_mixed_sizes = 0 < len(small.intersection(scores)) < len(scores)
    is_form, is_pair = _is_survey_form_export(table), len(scores) == 2
    if label is None:
        is_triple = len(scores) == 3 and not table.find_columns_by_role("id")
        may_be_long = is_triple or (has_mixed_sizes and table.has_many_repeated_values(scores[0]))
    else:
        has_duplicates = len(set(row_labels)) < len(row_labels) and not is_form
        may_be_long = (
            (is_pair and has_mixed_sizes)
            or (has_duplicates and (is_pair or has_mixed_sizes or table.roles[label] == "user"))
            or (
                table.has_many_repeated_values(label)
                and (has_mixed_sizes or any(c != label for c in texts))
            )
        )
    is_possible = {
        "ratings": may_be_long or ratings or (items and people),
        "people": not has_item_rows or (items and people),
        "items": has_item_rows or not (people or is_form or label is None),
    }
    return [layout for layout in is_possible if is_possible[layout]]
