"""Read the ids of users and items, some of which span several columns."""

import re
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from ..messages import Choices, emit_notice, quote_list, quote_value
from .cells import YEAR_SUFFIX
from .headings import is_id_heading, make_heading_key, parse_summary_statistic_name
from .options import ReadOptions
from .table import RawTable, build_categorical

_NON_FILM_TYPE = re.compile(r"seri|episod|folge|podcast|game|spiel|jeu|juego|gioco|jogo|сери|剧")
_TITLE_KEY = re.compile(r"(tit[a-z]{2,3}|name|название|名称?)$")
# pandas may write 7 as 7.0, and R writes 100000 as 1e+05. A leading zero makes an id a string.
_INTEGER_ID = re.compile(r"(0|-?[1-9][0-9]{0,17})(\.0+)?|[1-9](\.[0-9]+)?e\+(0[0-9]|1[0-4])")


def do_titles_end_with_year(names: Iterable[str]) -> bool:
    """Return whether all `names`, apart from summary labels, end with a year: "Alien (1979)"."""
    names = [name for name in names if not parse_summary_statistic_name(name)]
    return bool(names) and all(map(YEAR_SUFFIX.search, names))


def read_user_column(table: RawTable, c: int, options: ReadOptions) -> pd.Categorical:
    """Return the users in column `c`. Unless `user` is given, two name columns are joined."""
    name_columns = sorted(table.find_columns_by_role("name"))
    if options.user is None and c in name_columns and len(name_columns) == 2:
        first, second = map(table.read_column, name_columns)
        return _map_distinct_column_pairs(lambda a, b: f"{a} {b}".strip(), first, second)
    return table.read_column(c)


def read_item_column(
    table: RawTable, c: int, options: ReadOptions, has_user_column: bool = False
) -> pd.Categorical:
    """Return the items in column `c`.

    Unless `item` is given, a title gets the year, type or id that distinguishes it from a remake.
    """
    items, keys = table.read_column(c), table.keys
    table.has_titles = bool(_TITLE_KEY.search(keys[c]))
    is_id = is_id_heading(keys[c]) or (table.is_numeric(c) and not table.has_titles)
    can_extend = options.item is None and not is_id
    if can_extend and table.export_format == "imdb" and "originaltitle" in keys:
        originals = table.read_column(keys.index("originaltitle"))
        items = _map_distinct_column_pairs(
            lambda a, b: a if b in ("", a) else f"{b} ({a})", items, originals
        )
    year_columns = table.find_columns_by_role("year")
    if options.year or (options.year is None and can_extend and year_columns):
        dated_items = _map_distinct_column_pairs(
            _append_year, items, table.read_column(year_columns[0])
        )
        if options.year is None and not table.export_format:
            _confirm_release_year_column(
                table, year_columns[0], items, dated_items, has_user_column
            )
        items = dated_items
    if can_extend and "titletype" in keys:
        items = _map_distinct_column_pairs(
            _append_title_type_unless_film, items, table.read_column(keys.index("titletype"))
        )
    id_columns = [k for k in table.find_columns_by_role("item") if is_id_heading(keys[k])]
    if can_extend and id_columns:
        ids = table.read_column(id_columns[0])
        ambiguous = set(_find_ambiguous_items(items, ids))
        items = _map_distinct_column_pairs(
            lambda a, b: f"{a} [{b}]" if a in ambiguous else a, items, ids
        )
    return items


def _confirm_release_year_column(
    table: RawTable,
    c: int,
    items: pd.Categorical,
    dated_items: pd.Categorical,
    has_user_column: bool,
) -> None:
    """Report that column `c` is read as release years, or ask if it would split an item."""
    column = table.describe_column(c)
    if has_user_column and (ambiguous := _find_ambiguous_items(items, dated_items)):
        choices: Choices = {
            "Release years: they are different films": {"year": table.get_column_selector(c)},
            "Other years: it is one film": {"year": False},
        }
        prompt = f"{quote_value(ambiguous[0])} has several years in {column}. What are they?"
        raise table.make_clarifying_question(prompt, choices)
    emit_notice(
        f"{table.name}: took {column} as the release year. If it is not, delete that column or "
        "give year=False."
    )


def _find_ambiguous_items(items: pd.Categorical, values: pd.Categorical) -> list[str]:
    """Return the non-empty items that occur with more than one of `values`."""
    counts = pd.Series(values.codes).groupby(items, observed=True).nunique()
    return [item for item in counts.index[counts > 1] if item]


def _append_year(title: str, year: str) -> str:
    match = re.fullmatch(r"(\d)[,. ]?(\d{3})([.,]0+)?", year)
    if not match or not title or YEAR_SUFFIX.search(title):
        return title
    return f"{title} ({match[1]}{match[2]})"


def _append_title_type_unless_film(title: str, title_type: str) -> str:
    is_film = not _NON_FILM_TYPE.search(make_heading_key(title_type))
    return title if is_film else f"{title} [{title_type}]"


def _map_distinct_column_pairs(
    combine: Callable[[str, str], str], a: pd.Categorical, b: pd.Categorical
) -> pd.Categorical:
    """Return `combine(a, b)` for each row, calling it once per distinct pair."""
    A, B = list(a.categories), list(b.categories)
    codes, pairs = pd.factorize(a.codes.astype(np.int64) * len(B) + b.codes)
    return build_categorical(codes, [combine(A[p // len(B)], B[p % len(B)]) for p in pairs])


def factorize_ids(table: RawTable, entries: pd.DataFrame, role: str) -> tuple[np.ndarray, pd.Index]:
    """Return the codes and unique ids of `entries[role]`: integers if all are, else strings."""
    codes, category_indices = pd.factorize(entries[role].cat.codes.to_numpy())
    texts = entries[role].cat.categories[category_indices].tolist()
    for code, text in enumerate(texts):
        if not text:
            problem = f"this rating has no {role}, so fill that in or delete the row"
        elif re.fullmatch(r"\d([.,]\d+)?E\+\d+", text):
            problem = (
                f"a spreadsheet has rounded the {role} {quote_value(text)}, so save it as text"
            )
        else:
            continue
        raise table.make_file_error(entries.index[np.argmax(codes == code)], problem)
    if all(map(_INTEGER_ID.fullmatch, texts)):
        integers = [int(float(text)) if "e" in text else int(text.split(".")[0]) for text in texts]
        merged_codes, ids = pd.factorize(pd.Index(integers))
        return merged_codes[codes], ids
    ids = pd.Index(texts)
    if len(similar := ids[ids.str.casefold().duplicated(keep=False)]):
        emit_notice(
            f"{table.name}: these {role}s differ only in case, and are not merged: "
            f"{quote_list(similar)}."
        )
    return codes, ids
