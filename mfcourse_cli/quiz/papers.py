"""The contents of a paper, and the variants of a quiz."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, cycle, zip_longest

import numpy as np

from mfcourse.exercises.latex import format_exact, format_matrix, format_tuple
from mfcourse.exercises.questions import GeneratedQuestion, QuestionGenerator
from mfcourse.lessons.registry import get_lesson_generators

QUIZ_MINUTES, QUESTIONS_PER_QUIZ = 15, 3


@dataclass(frozen=True)
class PaperQuestion:
    """A question and its mark scheme. The texts are Markdown."""

    title: str
    prompt: str
    marks: int
    steps: Sequence[str]
    short_answer: str = ""


@dataclass(frozen=True)
class PaperSet:
    """The variants of one paper, in order. A variant is a list of questions."""

    title: str
    minutes: int
    instructions: str
    variants: Sequence[Sequence[PaperQuestion]]


def select_question_generators(lesson_numbers: Sequence[int], seed: int) -> list[QuestionGenerator]:
    """Select QUESTIONS_PER_QUIZ generators at random, from each of the lessons in turn."""
    rng = np.random.default_rng(seed)
    generators_by_lesson = []
    for number in rng.permutation(lesson_numbers).tolist():
        if not (generators := get_lesson_generators(number)):
            raise ValueError(f"Lesson {number:02} has no question generators.")
        generators_by_lesson.append([generators[i] for i in rng.permutation(len(generators))])
    interleaved = filter(None, chain.from_iterable(zip_longest(*generators_by_lesson)))
    return [generator for generator, _ in zip(cycle(interleaved), range(QUESTIONS_PER_QUIZ))]


def generate_quiz(lesson_numbers: Sequence[int], variant_count: int, seed: int) -> PaperSet:
    """Return `variant_count` variants of a quiz.

    All variants have the same generators, so they differ only in their numbers. A variant depends
    on `seed` and its own number, and not on `variant_count`.
    """
    lesson_numbers = sorted(set(lesson_numbers))
    generators = select_question_generators(lesson_numbers, seed)
    variants = [
        [
            _convert_to_paper_question(
                generator.topic, generator.generate_question([seed, variant, index])
            )
            for index, generator in enumerate(generators)
        ]
        for variant in range(1, variant_count + 1)
    ]
    lessons = ", ".join(f"{number:02}" for number in lesson_numbers)
    title = f"Quiz on lesson{'s' * (len(lesson_numbers) > 1)} {lessons}"
    instructions = "No calculator. Show your working: the method earns marks."
    return PaperSet(title, QUIZ_MINUTES, instructions, variants)


def _convert_to_paper_question(topic: str, question: GeneratedQuestion) -> PaperQuestion:
    answer = np.asarray(question.answer)
    if answer.ndim == 0:
        latex = format_exact(float(answer))
    else:
        latex = format_tuple(answer) if answer.ndim == 1 else format_matrix(answer)
    multiple = " or a multiple" if question.is_direction else ""
    return PaperQuestion(
        topic,
        question.prompt,
        question.total_marks,
        [f"{step.text} **[{step.marks}]**" for step in question.steps],
        f"${latex}${multiple}",
    )
