"""Convert a sheet of an xlsx workbook to tab-separated text."""

import io
import re
import warnings
from collections.abc import Iterator
from typing import Any

from ..messages import FileError, emit_notice, quote_list, quote_value
from .cells import normalize_cell_text

_FORMAT_LITERAL = re.compile(r'"[^"]*"|\\.')


def read_first_sheet(name: str, data: bytes) -> str:
    """Return the first sheet with more than one column, with one line per row."""
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are unused
        values = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        tables = {}
        for sheet in values.worksheets:
            lines = (
                "\t".join(map(_format_cell_as_csv_field, row)).rstrip("\t")
                for row in _iter_rows(sheet)
            )
            if "\t" in (text := "\n".join(lines).rstrip()).strip():
                tables[sheet.title] = text
        if not tables:
            return ""
        title, *other_titles = tables
        formulas = openpyxl.load_workbook(io.BytesIO(data), read_only=True)
        if coordinates := _find_uncomputed_formulas(values[title], formulas[title]):
            raise FileError(
                f"{name} has formulas with no stored value, in {quote_list(coordinates)}: open it "
                "in a spreadsheet program and save it again, which stores the values."
            )
    if other_titles:
        emit_notice(
            f"{name}: read the sheet {quote_value(title)}, and not {quote_list(other_titles)}."
        )
    return tables[title]


def _iter_rows(sheet: Any) -> Iterator[tuple]:
    sheet.reset_dimensions()  # otherwise one distant cell pads every row to its column
    return sheet.iter_rows()


def _format_cell_as_csv_field(cell: Any) -> str:
    """Return the value of `cell` as a quoted field. A cell displayed as 85% stores 0.85."""
    if (value := cell.value) is None:
        return ""
    if cell.data_type == "n" and "%" in cell.number_format:
        factor = 100 if "%" in _FORMAT_LITERAL.sub("", cell.number_format) else 1
        value = f"{value * factor:.12g}%"
    text = normalize_cell_text(str(value)).replace('"', '""')
    return text and f'"{text}"'


def _find_uncomputed_formulas(value_sheet: Any, formula_sheet: Any) -> list[str]:
    """Return the coordinates of the formulas with no stored value. A stored "" has type "str"."""
    return [
        formula.coordinate
        for values, formulas in zip(_iter_rows(value_sheet), _iter_rows(formula_sheet))
        for value, formula in zip(values, formulas)
        if formula.data_type == "f" and value.value is None and value.data_type != "str"
    ]
