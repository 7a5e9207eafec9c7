"""The readers' exceptions and notices, and the formatting of values in them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

type Choices = dict[str, dict[str, Any]]  # a label, and the keyword arguments that it stands for


class NoticeLog(list[str]):
    """The notices emitted in a `notices` block.

    `summaries` holds the texts passed to `record_upload_summary`. `encoding_notices` holds those
    of the notices that report a guessed encoding.
    """

    def __init__(self) -> None:
        self.summaries: list[str] = []
        self.encoding_notices: list[str] = []


_active_log: ContextVar[NoticeLog | None] = ContextVar("notices", default=None)


class FileError(ValueError):
    """A file that cannot be read. The message names the file, the line and the remedy."""

    def _render_traceback_(self) -> list[str]:
        # IPython shows this instead of a traceback: the error is in the file, not in the code.
        return [f"FileError: {self}"]


class Question(FileError):
    """A file that has several valid readings.

    Attributes
    ----------
    prompt : str
        What is ambiguous.
    choices : dict
        For each reading, a label and the arguments of `load_ratings` that select it.
    rows : list of list of str
        The first rows of the file.
    """

    def __init__(self, prompt: str, choices: Choices, rows: Sequence[Sequence[str]]) -> None:
        super().__init__(prompt, choices, rows)
        self.prompt, self.choices, self.rows = prompt, choices, rows

    def __str__(self) -> str:
        lines = [self.prompt, "To answer, add one of these to the arguments of load_ratings:"]
        for label, answer in self.choices.items():
            arguments = ", ".join(f"{name}={value!r}" for name, value in answer.items())
            lines.append(f"  {arguments}  # {label}")
        return "\n".join([*lines, "The file starts:", *("  " + " | ".join(r) for r in self.rows)])


def record_upload_summary(summary: str) -> None:
    """Record the result line that an upload widget shows first. It is never printed."""
    if (log := _active_log.get()) is not None:
        log.summaries.append(summary)


def emit_notice(notice: str, *, is_encoding_guess: bool = False) -> None:
    """Append `notice` to the active `NoticeLog`, or print it if there is none."""
    if (log := _active_log.get()) is None:
        print(notice)
        return
    log.append(notice)
    if is_encoding_guess:
        log.encoding_notices.append(notice)


@contextmanager
def notices() -> Iterator[NoticeLog]:
    """Collect the readers' notices instead of printing them.

    Yields
    ------
    list of str
        The notices emitted so far in the `with` block.
    """
    log = NoticeLog()
    token = _active_log.set(log)
    try:
        yield log
    finally:
        _active_log.reset(token)


def quote_value(value: object) -> str:
    """Return `value` in double quotes, on one line, truncated to 80 characters."""
    text = " ".join(str(value).split())
    return f'"{text}"' if len(text) <= 80 else f'"{text[:77]}..."'


def quote_list(values: Iterable[object], max_count: int = 10) -> str:
    """Return the first `max_count` values in quotes, followed by the number omitted."""
    values = list(values)
    suffix = f" and {len(values) - max_count:,} more" if len(values) > max_count else ""
    return ", ".join(map(quote_value, values[:max_count])) + suffix


def format_count(count: int, noun: str) -> str:
    """Return `count` with `noun` in the singular or plural: "1 film", "1,200 films"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def make_names_unique(names: Iterable[str]) -> list[str]:
    """Return `names` with " (2)" appended to the second occurrence of a name, and so on."""
    occurrences: Counter[str] = Counter()
    unique_names = []
    for name in names:
        candidate = name
        while occurrences[candidate]:
            occurrences[name] += 1
            candidate = f"{name} ({occurrences[name]})"
        occurrences[candidate] = 1
        unique_names.append(candidate)
    return unique_names
