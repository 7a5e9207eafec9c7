"""Tables in a frame: HTML text in the player, and an image in a still (`table_images.py`)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Table:
    """Rows of values, each displayed as plain text."""

    headings: Sequence[str]
    rows: Sequence[Sequence[Any]]
    align: str = ""  # "<" or ">" for each column
    title: str = ""
    min_row_count: int = 0  # keeps the height constant when the row count varies
    empty_text: str = ""  # shown when there are no rows
    bars: Sequence[float] | np.ndarray = ()  # from 0 to 1, behind each row
    bold: Sequence[int] | np.ndarray = ()  # row indices

    def __post_init__(self) -> None:
        # Plain lists, so that tables can be compared and sent to a browser.
        vars(self).update(
            headings=list(map(str, self.headings)),
            rows=[list(row) for row in self.rows],
            align=self.align.ljust(len(self.headings), "<"),
            bars=np.nan_to_num(self.bars).clip(0, 1).round(3).tolist(),
            bold=list(map(int, self.bold)),
        )

    def format_cells(self) -> Table:
        return replace(self, rows=[list(map(str, row)) for row in self.rows])
