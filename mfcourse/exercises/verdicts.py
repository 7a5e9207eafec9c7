"""The result of a check, and the exceptions that a judge raises."""

import html
import re
from dataclasses import dataclass
from typing import Literal

type Status = Literal["right", "wrong", "blank", "crashed", "unchecked"]

_HEADINGS_AND_COLOURS = {
    "right": ("Right.", "#009E73"),
    "wrong": ("Not yet.", "#D55E00"),
    "blank": ("Not answered yet.", "#999999"),
    "crashed": ("Your code stopped.", "#CC79A7"),
    "unchecked": ("Not checked.", "#999999"),
}


@dataclass(frozen=True, repr=False)
class Verdict:
    """The outcome of a check. It is true only for a right answer."""

    status: Status
    message: str  # plain text, with `code` in backticks

    def __bool__(self) -> bool:
        return self.status == "right"

    def __repr__(self) -> str:
        return f"{_HEADINGS_AND_COLOURS[self.status][0]} {self.message}"

    def _repr_html_(self) -> str:
        heading, colour = _HEADINGS_AND_COLOURS[self.status]
        message = re.sub("`([^`]+)`", r"<code>\1</code>", html.escape(self.message, quote=False))
        return (
            '<div class="tex2jax_ignore mathjax_ignore" '
            f'style="border-left: 5px solid {colour}; padding: 6px 12px">'
            f"<strong>{heading}</strong> {message}</div>"
        )


class AnswerError(Exception):
    """Base class of the exceptions that end a check. The message is shown to the student."""

    status: Status


class Wrong(AnswerError):
    """The answer is wrong. The message names the likely mistake."""

    status = "wrong"


class BlankAnswerError(AnswerError):
    """The answer is unfinished."""

    status = "blank"


class CrashedAnswerError(AnswerError):
    """The student's function raised an exception."""

    status = "crashed"
