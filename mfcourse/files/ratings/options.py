"""The arguments of `load_ratings` that determine how a table is read."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral

type Column = str | int  # a heading, or a column number from 1; False for no column

# For each layout, the column arguments that apply to it.
COLUMN_ARGUMENTS = {
    "ratings": {"user", "item", "rating", "year"},
    "people": {"user"},
    "items": {"item", "year"},
}


@dataclass(frozen=True)
class ReadOptions:
    """See `load_ratings` for the fields. None means that the value is to be inferred."""

    rows: str | None
    user: Column | None
    item: Column | None
    rating: Column | None
    year: Column | None
    header: bool | None
    skip: list[str] | None
    unrated: Sequence[float] | None

    def __post_init__(self) -> None:
        if self.rows not in (None, *COLUMN_ARGUMENTS):
            raise ValueError(f'rows must be "ratings", "people" or "items", not {self.rows!r}.')
        for name, column in self.columns.items():
            is_number = isinstance(column, Integral) and not isinstance(column, bool)
            if not (isinstance(column, str) or (is_number and column >= 1)):
                raise ValueError(
                    f"{name} must be a heading or a column number from 1, not {column!r}."
                )
            if self.rows and name not in COLUMN_ARGUMENTS[self.rows]:
                raise ValueError(f"{name}={column!r} does not apply with rows={self.rows!r}.")

    @property
    def columns(self) -> dict[str, Column]:
        """The arguments that name a column, by argument name."""
        arguments = {"user": self.user, "item": self.item, "rating": self.rating, "year": self.year}
        return {
            name: column
            for name, column in arguments.items()
            if column is not None and (column is not False or name == "rating")
        }
