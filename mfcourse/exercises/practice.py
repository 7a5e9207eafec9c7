"""A generated question as an exercise, with a check, hints and a worked solution."""

from typing import Any, override

import numpy as np

from ..support.markdown import MarkdownOutput, display_markdown
from .answers import parse_array
from .checker import Exercise
from .questions import GeneratedQuestion, QuestionGenerator
from .verdicts import Wrong


class PracticeExercise(Exercise):
    """The variant of `generator` for `seed`. A notebook displays it as its question."""

    def __init__(self, lesson_number: int, generator: QuestionGenerator, seed: int) -> None:
        self.topic, self.seed = generator.topic, seed
        self.question: GeneratedQuestion = generator.generate_question(seed)
        code = f"answer = {np.asarray(self.question.answer).tolist()}"
        name = f"lesson {lesson_number:02}, seed {seed}"
        super().__init__(name, "answer", code, self.question.hints, self._check_answer)

    @property
    def answer_template(self) -> str:
        """Python for an answer of the expected shape, with `...` for each number."""
        placeholders = np.full(np.shape(self.question.answer), ..., dtype=object).tolist()
        return str(placeholders).replace("Ellipsis", "...")

    @property
    def solution_markdown(self) -> str:
        """The worked solution, as a numbered list."""
        steps = enumerate(self.question.steps, 1)
        return "\n".join(f"{number}. {step.text}" for number, step in steps)

    @override
    def __repr__(self) -> str:
        return (
            f"**{self.topic}** ({self.name})\n\n{self.question.prompt}\n\n"
            f"Answer with `{self._notebook_expression}.check({self.answer_template})`."
        )

    def _repr_markdown_(self) -> str:
        return repr(self)

    @override
    def solution(self) -> MarkdownOutput:
        """Display the worked solution.

        Returns
        -------
        MarkdownOutput
        """
        return display_markdown(f"**A solution**\n\n{self.solution_markdown}")

    @property
    @override
    def _notebook_expression(self) -> str:
        return "question"

    def _check_answer(self, answer: Any) -> str:
        question = self.question
        actual = parse_array(answer, np.shape(question.answer))
        if question.is_equivalent(actual, question.answer):
            return "Try another question, on another idea of the lesson."
        for value, explanation in question.mistakes:
            if question.is_equivalent(actual, value):
                raise Wrong(explanation)
        raise Wrong("Check each step of your arithmetic, or ask for a hint.")
