"""The controls of an explorer."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from numbers import Real
from typing import TYPE_CHECKING, Any, Protocol, Self, runtime_checkable

import numpy as np

if TYPE_CHECKING:
    import ipywidgets as widgets


class Control(Protocol):
    """A control has a `start` value, and `values` that decks and tests enumerate."""

    label: str
    values: Sequence[Any]
    start: Any

    def format_value(self, value: Any) -> str:
        """Return `value` as the text that the student sees."""


@runtime_checkable
class WidgetControl(Control, Protocol):
    """A control built from ipywidgets. A change of its value invalidates all cached frames."""

    def create_widget(self) -> tuple[widgets.Widget, widgets.Widget]:
        """Return the widget to display, and the widget in it that holds the control's `value`."""


@dataclass
class Choice:
    """A drop-down list."""

    label: str
    values: Sequence[Any]
    start: Any = None  # the first value, if not given
    format: str = "{}"
    _: KW_ONLY
    wide: bool = False  # takes a whole row
    hidden: bool = False  # set only by a handle or a preset
    keep: Sequence[Any] = ()  # values that a deck must include when it subsamples

    def __post_init__(self) -> None:
        self.values = list(self.values)
        self.start = self.values[0] if self.start is None else self.start

    def format_value(self, value: Any) -> str:
        return self.format.format(value)

    def copy_with_values(self, values: Iterable[Any]) -> Self:
        """Return a copy of this control that also offers `values`."""
        known = list(self.values)
        for value in values:
            if value not in known:
                known.append(value)
        return replace(self, values=known)


@dataclass
class Slider(Choice):
    """A slider over a list of values.

    Parameters
    ----------
    label : str
        The text beside the slider.
    values : sequence
        The values, in order.
    start : optional
        The initial value; by default the first.
    format : str, default "{:g}"
        The format of a value.
    play : bool, default False
        Whether a button animates the slider.
    log : bool, default False
        Whether the track is logarithmic, so that the first values get most of it.
    limits : (float, float), optional
        The range in which any typed number is accepted. By default only `values` are.
    """

    format: str = "{:g}"
    play: bool = False
    log: bool = False
    limits: tuple[float, float] | None = None

    def format_value(self, value: Any) -> str:
        return super().format_value(value).replace("-", "−")

    def copy_with_values(self, values: Iterable[Any]) -> Self:
        extended = super().copy_with_values(values)
        is_numeric = all(isinstance(value, Real) for value in extended.values)
        if is_numeric and list(self.values) == sorted(self.values):
            extended.values = sorted(extended.values)
        return extended

    def compute_track_positions(self) -> np.ndarray:
        """Return the position of each value on the track, from 0 to 1."""
        positions = np.arange(len(self.values), dtype=float)
        if self.log:
            positions = np.log1p(positions / 4)  # of 512 ranks, the first 40 get half of the track
        return positions / (positions[-1] or 1)


@dataclass
class TextInput(Choice):
    """A text field. Its `values` are examples, for decks and tests."""


def make_slider_values(low: float, high: float, step: float) -> list[float]:
    """Return the values from `low` to `high` inclusive, rounded to 9 places to be exact."""
    return [round(low + i * step, 9) + 0 for i in range(round((high - low) / step) + 1)]
