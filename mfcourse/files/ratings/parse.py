"""Parse text as a table: detect its separator, its first row and its header."""

import csv
import io
import re
from itertools import islice
from statistics import median_low
from typing import Any

import numpy as np
import pandas as pd

from ..messages import FileError, emit_notice
from .cells import DATE, is_date_or_timestamp, is_missing_rating, normalize_cell_text, parse_number
from .headings import classify_heading, make_heading_key
from .options import ReadOptions
from .table import SAMPLE_SIZE, RawTable

_IMDB_HEADER = (
    "Const,Your Rating,Date Rated,Title,Original Title,URL,Title Type,IMDb Rating,Runtime,Year"
)
_EXTRA_CELL_MESSAGE = (
    "this row has more cells than the table has columns, so remove the extra one, or put quotes "
    "round a value that contains the separator"
)


def parse_table(name: str, text: str, options: ReadOptions) -> RawTable:
    """Return the table in `text`, without any title lines above it."""
    separator = _detect_separator(text[:100_000])
    if separator == "::":
        text, separator = text.replace("::", "\t"), "\t"
    head, cells, line_numbers = _split_delimited_text(name, text, separator)
    start, has_header = _find_first_table_row(name, head), options.header
    if re.search(r'(?m)^"?[0-9]+:"?[,;\t ]*$', text[:1000]):
        return _parse_netflix_prize_format(name, cells, line_numbers)
    headings = {normalize_cell_text(c) for c in options.columns.values() if isinstance(c, str)}
    if headings and has_header is not False:
        start = next((i for i, row in enumerate(head[: start + 2]) if headings <= set(row)), start)
        has_header = True
    # pandas writes "Unnamed: 0" for an empty heading, and 0, 1, 2 if the frame has no headings.
    header = [re.sub(r"^Unnamed: [\d.]+$", "", cell) for cell in head[start]]
    is_range = header == [str(c) for c in range(len(header))]
    if has_header is None and is_range and "0" not in cells[start + 1 :, 0]:
        emit_notice(f"{name}: left out line {line_numbers[start]}, which only numbers the columns.")
        header, has_header = [], True
    if has_header is None:
        has_header = _is_header_row(header, head[start + 1 :])
    start += has_header
    header = header if has_header else []
    cells, line_numbers = cells[start:], line_numbers[start:]
    imdb_header = _translate_imdb_header(header, cells[:SAMPLE_SIZE])
    table = RawTable(
        name, header, cells, line_numbers, "imdb" if imdb_header else None, imdb_header
    )
    width = _count_cells_to_last_nonempty(header)
    if table.has_header and any(table.samples[width:]):  # such as an unquoted "Monsters, Inc."
        row = int((cells[:, width:] != "").any(axis=1).argmax())
        raise table.make_file_error(row, _EXTRA_CELL_MESSAGE)
    if not any(table.samples):
        raise FileError(f"{name} has no ratings in it: add some rows below the header.")
    return table


def _detect_separator(text: str) -> str:
    """Return the separator on the most lines. A space and ", " count less, as prose has them."""
    lines = re.sub(r'"[^"]*"', "x", text).split("\n")[:SAMPLE_SIZE]
    scores = {mark: float(sum(mark in line for line in lines)) for mark in ("::", *"\t;,| ")}
    scores[","] -= sum("," in line and not re.search(",(?! )", line) for line in lines) / 2
    scores[" "] /= 10
    return max(scores, key=scores.__getitem__)


def _split_delimited_text(
    name: str, text: str, separator: str
) -> tuple[list[list[str]], np.ndarray, np.ndarray]:
    """Return the first rows normalised, all the cells, and the line on which each row starts."""
    data = (text.rstrip() + "\n").encode()
    dialect: dict[str, Any] = {"delimiter": separator, "skipinitialspace": True}

    def create_reader(strict: bool) -> Any:
        return csv.reader(map(bytes.decode, io.BytesIO(data)), strict=strict, **dialect)

    def scan_line_numbers(max_width: float) -> list[int]:
        """Return each row's first line; raise for an unclosed quote or an extra cell. Slow."""
        reader, line_numbers = create_reader(strict=True), [1]
        while True:
            try:
                if len(next(reader)) > max_width:
                    raise FileError(f"{name}, line {line_numbers[-1]}: {_EXTRA_CELL_MESSAGE}.")
            except StopIteration:
                return line_numbers[:-1]
            except csv.Error as error:
                if reader.line_num > line_numbers[-1] or "expected after" not in str(error):
                    problem = "a quotation mark is never closed, so close or remove it"
                    raise FileError(f"{name}, line {line_numbers[-1]}: {problem}.") from None
            line_numbers.append(reader.line_num + 1)

    width, line_count = np.inf, data.count(b"\n")
    try:
        rows = islice(create_reader(strict=False), SAMPLE_SIZE)
        head = [[normalize_cell_text(cell) for cell in row] for row in rows]
        width = max(1, *map(len, head))
        if line_count * width > 10**7 + 10 * len(data):
            raise FileError(f"{name} has cells far outside its table: delete them.")
        # dtype=object interns the strings, which is wasted on timestamps; a converter does not.
        converters = {
            c: str for c, x in enumerate(head[-1]) if x.isdecimal() and is_date_or_timestamp(x)
        }
        frame = pd.read_csv(
            io.BytesIO(data),
            names=range(int(width)),
            dtype={c: object for c in range(int(width)) if c not in converters},
            converters=converters,
            na_filter=False,
            skip_blank_lines=False,
            index_col=False,
            **dialect,
        )
    except csv.Error, pd.errors.ParserError:
        scan_line_numbers(width)
        raise FileError(f"{name} is not a table: save it as CSV or xlsx.") from None
    if len(frame) == line_count:
        return head, frame.to_numpy(), np.arange(1, line_count + 1)
    return head, frame.to_numpy(), np.array(scan_line_numbers(width))


def _count_cells_to_last_nonempty(row: list[str]) -> int:
    """Return the length of `row` without its trailing empty cells."""
    return next((width for width in range(len(row), 0, -1) if row[width - 1]), 0)


def _find_first_table_row(name: str, head: list[list[str]]) -> int:
    """Return the index of the table's first row. Title lines above it have fewer columns."""
    widths = {
        i: _count_cells_to_last_nonempty(row)
        for i, row in enumerate(head)
        if sum(map(bool, row)) > 1
    }
    if not widths:
        raise FileError(f"{name} is empty or has only one column, so it has no ratings in it.")
    for i in list(widths)[:10]:
        roles = {classify_heading(cell)[0] for cell in head[i]}
        if roles & {"rating", "own_rating"} and roles & {"user", "item", "name"}:
            return i
    min_width = min(3, median_low(widths.values()))
    first, *others = (i for i, width in widths.items() if width >= min_width)
    # A sparser row above the header labels groups of columns.
    if others and all(parse_number(cell) is None for cell in head[first] + head[others[0]]):
        upper, lower = (
            [x for x in head[i] if not is_missing_rating(x)] for i in (first, others[0])
        )
        if len(upper) < len(lower) and not any(map(DATE.match, lower)):
            return others[0]
    return first


def _is_header_row(row: list[str], rows_below: list[list[str]]) -> bool:
    """Return whether `row` holds headings, which may include numeric titles such as "300"."""
    first_role, _ = classify_heading(next(filter(None, row), ""))
    if _count_cells_to_last_nonempty(row) > 2 and first_role not in ("unknown", "metadata"):
        return True
    if any(map(is_date_or_timestamp, row)):
        return False
    for c, cell in enumerate(row):
        values = [
            below[c] for below in rows_below if c < len(below) and not is_missing_rating(below[c])
        ]
        if values and not cell and c == 0:  # the empty corner of a wide table
            return True
        is_text = parse_number(cell) is None and not is_missing_rating(cell)
        if values and is_text and None not in map(parse_number, values):
            return True
    return all(parse_number(cell) is None for cell in row)


def _translate_imdb_header(header: list[str], cells: np.ndarray) -> list[str] | None:
    """Return `header` in English if the table is an IMDb export; otherwise None."""
    keys = [make_heading_key(heading) for heading in header]
    id_column = keys.index("const") if "const" in keys else 0
    if not any(re.fullmatch(r"tt\d+", cell) for cell in cells[:, id_column]):
        return None
    if "yourrating" in keys or "title" in keys:
        return header if {"const", "yourrating"} <= set(keys) else None
    if len(header) <= 12:
        return None
    has_original_title = _count_cells_to_last_nonempty(header) > 13
    english = [h for h in _IMDB_HEADER.split(",") if has_original_title or h != "Original Title"]
    is_export = any(map(DATE.match, cells[:, english.index("Date Rated")]))
    return english + header[len(english) :] if is_export else None


def _parse_netflix_prize_format(name: str, cells: np.ndarray, line_numbers: np.ndarray) -> RawTable:
    """Return Netflix's blocks as one table. The line "10:" starts the block of item 10."""
    unrated_rows = np.flatnonzero(cells[:, 1] == "")
    block_starts = [row for row in unrated_rows if cells[row, 0].rstrip().endswith(":")]
    block_items = np.array(["", *(cells[row, 0].rstrip(": ") for row in block_starts)], object)
    items = np.repeat(block_items, np.diff([0, *block_starts, len(cells)]))
    items[unrated_rows] = ""
    header = ["item", "user", "rating", "date"][: 1 + cells.shape[1]]
    return RawTable(name, header, np.vstack([items, cells.T]).T, line_numbers, "netflix")
