"""A table of unparsed cells, with the role of each column."""

import re
from collections.abc import Callable
from itertools import filterfalse, islice

import numpy as np
import pandas as pd

from ..decoding import WORD
from ..messages import Choices, FileError, Question, quote_list, quote_value
from .cells import DATE, EMAIL, is_missing_rating, normalize_cell_text, parse_number
from .headings import classify_heading, make_heading_key
from .options import Column, ReadOptions

SAMPLE_SIZE = 200  # the number of rows, and of values per column, that determine the layout
# In every language, a Microsoft Forms export starts with an id, two times, an e-mail address and
# the account's real name. This matches the roles of the three columns before that name.
_ROLES_BEFORE_ACCOUNT_NAME = re.compile(r"(^id|time time) email$")
_EXPORT_FORMATS_BY_KEY = {"letterboxduri": "letterboxd", "exclusiveshelf": "goodreads"}


def build_categorical(codes: np.ndarray, values: list[str]) -> pd.Categorical:
    """Return `values[codes]` as a Categorical. `values` may contain duplicates."""
    merged_codes, categories = pd.factorize(np.array(values, dtype=object))
    return pd.Categorical.from_codes(merged_codes[codes], pd.Index(categories, dtype=object))


class RawTable:
    """The rows below a file's header, as strings. Row and column indices start at 0.

    `standard_header` replaces `header` when roles are looked up. `export_format` is "imdb",
    "letterboxd", "goodreads", "netflix" or None.
    """

    def __init__(
        self,
        name: str,
        header: list[str],
        cells: np.ndarray,
        line_numbers: np.ndarray,
        export_format: str | None = None,
        standard_header: list[str] | None = None,
    ) -> None:
        self.name, self.cells, self.line_numbers = name, cells, line_numbers
        self.has_header = any(header)
        self.has_titles = False  # if true, an item such as "300" is a title and not an id
        padding = [""] * (cells.shape[1] - len(header))
        self.header, standard_header = header + padding, (standard_header or header) + padding
        self.keys = [make_heading_key(heading) for heading in standard_header]
        formats = filter(None, map(_EXPORT_FORMATS_BY_KEY.get, self.keys))
        self.export_format = export_format or next(formats, None)
        classifications = [classify_heading(heading) for heading in standard_header]
        self.roles = [role for role, _ in classifications]
        self._priorities = [priority for _, priority in classifications]
        self.samples: list[list[str]] = []  # the first non-missing values of each column
        for c in range(len(self.header)):
            values = map(normalize_cell_text, filter(None, cells[:, c]))
            self.samples.append(list(islice(filterfalse(is_missing_rating, values), SAMPLE_SIZE)))
            self.roles[c] = self._refine_column_role(c)
        if self.roles[:4] == ["unknown", "time", "time", "email"]:
            self.roles[0] = "id"

    def _refine_column_role(self, c: int) -> str:
        """Return the role of column `c`, given its values as well as its heading."""
        role = self.roles[c]
        has_ids = role in ("user", "item") and any(self.cells[:, c])  # "NA" is a valid id
        if not (self.samples[c] or has_ids):
            return role if role in ("rating", "own_rating") else "empty"
        if role == "unknown" and self.is_true_for_most_cells(c, DATE.match):
            return "time"
        if role in ("unknown", "name"):
            if self.is_true_for_most_cells(c, EMAIL.search):
                return "email"
            preceding_roles = " ".join(self.roles[max(0, c - 3) : c])
            if _ROLES_BEFORE_ACCOUNT_NAME.search(preceding_roles) and not self.is_numeric(c):
                return "account"
        return role

    def assign_column_roles(self, options: ReadOptions) -> None:
        """Give each column that `options` names the role of its argument, at top priority."""
        arguments_by_column: dict[int, str] = {}
        for argument, column in options.columns.items():
            c = self.get_column_index(column)
            if (other := arguments_by_column.setdefault(c, argument)) != argument:
                raise FileError(
                    f"{self.name}: {other}= and {argument}= both name {self.describe_column(c)}."
                )
            if (argument, self.roles[c]) != ("rating", "own_rating"):
                self.roles[c] = argument
            self._priorities[c] = -1

    def find_columns_by_role(self, *roles: str) -> list[int]:
        """Return the columns with one of `roles`, in order of role and then of priority."""
        columns = [c for c, role in enumerate(self.roles) if role in roles]
        return sorted(columns, key=lambda c: (roles.index(self.roles[c]), self._priorities[c]))

    def get_column_index(self, column: Column) -> int:
        """Return the index of the column with this heading or 1-based number."""
        if isinstance(column, str):
            if (heading := normalize_cell_text(column)) in self.header:
                return self.header.index(heading)
        elif column <= len(self.header):
            return int(column) - 1
        raise FileError(f"{self.name} has no column {column!r}: it has {quote_list(self.header)}.")

    def get_row_label(self, row: int) -> str:
        """Return the first non-empty cell of `row`."""
        return normalize_cell_text(next(filter(None, self.cells[row]), ""))

    def is_true_for_most_cells(self, c: int, predicate: Callable[[str], object]) -> bool:
        """Return whether `predicate` holds for over half of the sample of column `c`."""
        return 2 * sum(bool(predicate(cell)) for cell in self.samples[c]) > len(self.samples[c])

    def is_numeric(self, c: int) -> bool:
        """Return whether column `c` has at least as many numbers as distinct other values."""
        others = [cell for cell in self.samples[c] if parse_number(cell) is None]
        return len(self.samples[c]) - len(others) >= max(1, len(set(others)))

    def get_max_magnitude(self, c: int) -> float:
        """Return the largest absolute value in the sample of column `c`."""
        return max((abs(parse_number(cell) or 0) for cell in self.samples[c]), default=0)

    def has_many_repeated_values(self, c: int) -> bool:
        """Return whether at least a third of the values in column `c` repeat an earlier one."""
        column = self.cells[: 500 * SAMPLE_SIZE, c]
        return 3 * len(set(column) - {""}) <= 2 * int(np.count_nonzero(column != ""))

    def read_column(self, c: int) -> pd.Categorical:
        """Return the normalised cells of column `c`."""
        codes, values = pd.factorize(self.cells[:, c])
        return build_categorical(codes, [normalize_cell_text(value) for value in values])

    def read_ratings(self, columns: list[int]) -> tuple[np.ndarray, pd.Categorical]:
        """Return the values of `columns` as a matrix, and their text in row-major order.

        A missing or invalid cell has the value NaN. A missing cell has the text "".
        """
        codes, values = pd.factorize(self.cells[:, columns].ravel())
        texts = [
            "" if is_missing_rating(text) else text for text in map(normalize_cell_text, values)
        ]
        numbers = np.array([parse_number(text) for text in texts], dtype=float)
        return numbers[codes].reshape(-1, len(columns)), build_categorical(codes, texts)

    def collect_account_name_words(self) -> set[str]:
        """Return the words of account names and e-mail addresses, which no message may show."""
        cells = self.cells[:, self.find_columns_by_role("account", "email")]
        return set(WORD.findall(" ".join(set(cells.ravel()))))

    def describe_column(self, c: int) -> str:
        """Return the quoted heading of column `c`, or "column 3" if that is not unique."""
        column = self.get_column_selector(c)
        return quote_value(column) if isinstance(column, str) else f"column {column}"

    def get_column_selector(self, c: int) -> Column:
        """Return the value of `user=`, `item=` or `rating=` that selects column `c`."""
        heading = self.header[c]
        return heading if heading and self.header.count(heading) == 1 else c + 1

    def make_file_error(self, row: int, problem: str) -> FileError:
        """Return an error that names the file and the line of `row`."""
        return FileError(f"{self.name}, line {self.line_numbers[row]}: {problem}.")

    def make_clarifying_question(
        self, prompt: str, choices: Choices, row: int | None = None
    ) -> Question:
        """Return a question with the first rows, with account names and addresses masked."""
        rows = [self.header] * self.has_header + [
            ["…" if r == "account" or EMAIL.search(x) else x for r, x in zip(self.roles, cells)]
            for cells in islice(filter(any, self.cells), 4)
        ]
        line = "" if row is None else f", line {self.line_numbers[row]}"
        preview = [[quote_value(cell)[1:-1] for cell in cells[:12]] for cells in rows]
        return Question(f"{self.name}{line}: {prompt}", choices, preview)

    def make_column_choice_question(
        self, argument: str, candidates: list[int], none_label: str = ""
    ) -> FileError:
        """Return the question of which of `candidates` is `argument`, or an error if none is.

        A non-empty `none_label` adds the choice `argument=False`.
        """
        if not candidates:
            return FileError(f"{self.name} has no column that could be the {argument}: add one.")
        choices: Choices = {
            self.describe_column(c): {argument: self.get_column_selector(c)}
            for c in sorted(candidates)[:12]
        }
        if none_label:
            choices[none_label] = {argument: False}
        return self.make_clarifying_question(f"which column is the {argument}?", choices)
