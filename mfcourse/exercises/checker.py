"""An exercise, with its check, hints and solution."""

import inspect
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..support.markdown import MarkdownOutput, display_markdown
from .answers import is_blank
from .verdicts import AnswerError, Verdict

# Takes the student's answer and, if it has a second parameter, the solution's. Raises Wrong, or
# returns a comment on the right answer.
type Judge = Callable[..., str]

# A solution is notebook code, so it runs after the imports that every lesson starts with.
NOTEBOOK_IMPORTS = "import numpy as np\nimport mfcourse as mf"


@dataclass(repr=False)
class Exercise:
    """`code` is the solution. It needs only `np` and `mf`, and assigns the answer to `variable`.

    `formerly` is the name of an exercise that has moved, under which stored lessons look it up.
    """

    name: str
    variable: str
    code: str
    hints: Sequence[str]
    judge: Judge
    formerly: str | None = None
    last_hint_number: int = 0

    def __repr__(self) -> str:
        return f"Exercise {self.name}: use .check({self.variable}), .hint() or .solution()"

    def execute_answer(self, code: str) -> Any:
        """Execute `code`, and return the value that it assigns to `self.variable`."""
        namespace: dict[str, Any] = {}
        exec(NOTEBOOK_IMPORTS, namespace)
        exec(code, namespace)
        return namespace[self.variable]

    def check(self, answer: Any = ...) -> Verdict:
        """Check an answer. This never raises an exception.

        Parameters
        ----------
        answer : object
            The value or function that the exercise asks for.

        Returns
        -------
        Verdict
            Its `status` is "right", "wrong", "blank", "crashed" or "unchecked".
        """
        if is_blank(answer):
            advice = f"If you are stuck, run `{self._notebook_expression}.hint()`."
            return Verdict("blank", f"Replace the `...` and run the cell again. {advice}")
        try:
            return Verdict("right", self._call_judge(answer))
        except AnswerError as error:
            return Verdict(error.status, str(error))
        except Exception as error:
            if (
                isinstance(error, ImportError | OSError | MemoryError)
                or self._is_model_solution_rejected()
            ):
                cause = f"{type(error).__name__}: {error}"
                return Verdict(
                    "unchecked", f"The check itself failed ({cause}). Your answer may be right."
                )
            return Verdict("wrong", f"The check could not make sense of this answer ({error}).")

    def hint(self, number: int | None = None) -> MarkdownOutput:
        """Display a hint. Each gives more of the answer than the previous one.

        Parameters
        ----------
        number : int, optional
            The hint to display, from 1. By default, the next one.

        Returns
        -------
        MarkdownOutput
        """
        hint_count = len(self.hints)
        self.last_hint_number = number = min(
            max(number or self.last_hint_number + 1, 1), hint_count
        )
        next_step = f"`{self._notebook_expression}.solution()` shows the answer."
        if number < hint_count:
            next_step = "Run this again for the next hint."
        return display_markdown(
            f"**Hint {number} of {hint_count}.** {self.hints[number - 1]}\n\n{next_step}"
        )

    def solution(self) -> MarkdownOutput:
        """Display a worked solution.

        Returns
        -------
        MarkdownOutput
        """
        return display_markdown(f"**A solution to {self.name}**\n\n```python\n{self.code}\n```")

    @property
    def _notebook_expression(self) -> str:
        """The expression for this exercise in a notebook; an instructor's has its judge's name."""
        is_course_exercise = self.judge.__module__.startswith("mfcourse.lessons.")
        return f'mf.exercise("{self.name}")' if is_course_exercise else self.judge.__name__

    @cached_property
    def _expected_answer(self) -> Any:
        return self.execute_answer(self.code)

    def _call_judge(self, answer: Any) -> str:
        takes_expected = len(inspect.signature(self.judge).parameters) > 1
        with np.errstate(all="ignore"):
            return (
                self.judge(answer, self._expected_answer) if takes_expected else self.judge(answer)
            )

    def _is_model_solution_rejected(self) -> bool:
        """Return whether the judge rejects its own solution, so that the fault is in the check."""
        try:
            self._call_judge(self._expected_answer)
        except Exception:
            return True
        return False


def define(
    name: str, variable: str, solution: str, hints: Sequence[str], formerly: str | None = None
) -> Callable[[Judge], Exercise]:
    """Make a decorator that turns a judge function into an `Exercise`.

    The judge takes the student's answer and, optionally, the solution's. It raises `Wrong` with the
    likely mistake, or returns a comment on the right answer.

    Parameters
    ----------
    name : str
        The exercise's number, such as "5.1".
    variable : str
        The name to which the student and the solution assign the answer.
    solution : str
        Python source, which may use `np`, `mf` and its own imports.
    hints : sequence of str
        Markdown, in the order of display.
    formerly : str, optional
        The exercise's name in an earlier release.

    Returns
    -------
    callable
    """
    code = textwrap.dedent(solution).strip()
    return lambda judge: Exercise(name, variable, code, hints, judge, formerly)
