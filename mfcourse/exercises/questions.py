"""Generated questions for pencil and paper, used for practice and for printed quizzes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .answers import close, is_parallel
from .latex import NumericValue

MAX_DRAW_COUNT = 1000  # for one question; a generator that needs more has a bug


class SolutionStep(NamedTuple):
    """One step of a worked solution, as Markdown, with the marks for its method."""

    text: str
    marks: int


@dataclass(frozen=True, kw_only=True)
class GeneratedQuestion:
    """One variant of a question. It takes about five minutes without a calculator.

    `prompt`, `hints` and `steps` are Markdown with LaTeX, and make sense on paper. Each of
    `mistakes` is the answer that a typical mistake gives, with a plain-text explanation. If
    `is_direction` is true, any non-zero multiple of `answer` is right.
    """

    prompt: str
    answer: NumericValue
    hints: Sequence[str]
    steps: Sequence[SolutionStep]
    mistakes: Sequence[tuple[NumericValue, str]]
    tolerance: float = 0.006  # accepts an answer that is rounded to two decimals
    is_direction: bool = False

    @property
    def total_marks(self) -> int:
        return sum(step.marks for step in self.steps)

    def is_equivalent(self, a: NumericValue, b: NumericValue) -> bool:
        """Return whether `a` and `b` count as the same answer to this question."""
        if self.is_direction:
            return bool(np.any(np.asarray(a)) and np.any(np.asarray(b))) and is_parallel(
                a, b, self.tolerance
            )
        return close(a, b, self.tolerance)

    def are_all_answers_distinct(self) -> bool:
        """Return whether the right answer and all the mistakes' answers differ from each other."""
        values = [self.answer, *(value for value, _ in self.mistakes)]
        return not any(
            self.is_equivalent(a, b) for index, a in enumerate(values) for b in values[:index]
        )


type DrawFunction = Callable[[np.random.Generator], GeneratedQuestion | None]


@dataclass(frozen=True)
class QuestionGenerator:
    """The variants of one question. `draw` returns None to reject unsuitable random numbers."""

    topic: str
    draw: DrawFunction

    def generate_question(self, seed: int | Sequence[int]) -> GeneratedQuestion:
        """Return the variant for `seed`, in which every listed mistake can be recognised."""
        rng = np.random.default_rng(seed)
        for _ in range(MAX_DRAW_COUNT):
            if (question := self.draw(rng)) and question.are_all_answers_distinct():
                return question
        raise RuntimeError(f"{self.topic!r} has no variant in {MAX_DRAW_COUNT} draws, {seed=}.")


def define_question_generator(topic: str) -> Callable[[DrawFunction], QuestionGenerator]:
    """Make a decorator that turns a draw function into the generator for `topic`."""
    return lambda draw: QuestionGenerator(topic, draw)
