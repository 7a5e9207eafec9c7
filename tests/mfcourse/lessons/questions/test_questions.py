"""Properties of every question generator, over many seeds.

For each `generate_x_question` of a lesson, `solvers_NN.py` has `solve_x`, which gets only the
prompt's text and finds the answer by another method.
"""

import importlib
import re
from functools import cache

import numpy as np
import pytest

import mfcourse as mf
from mfcourse.exercises.practice import PracticeExercise
from mfcourse.lessons.registry import get_lesson_generators, list_lesson_numbers

from .prompt_parser import parse_matrices, parse_tuples

SEED_COUNT = 100
every_generator = pytest.mark.parametrize(
    ("lesson_number", "generator"),
    [
        pytest.param(number, generator, id=f"{number:02}-{generator.draw.__name__}")
        for number in list_lesson_numbers()
        for generator in get_lesson_generators(number)
    ],
)


@cache
def generate_question_variants(generator):
    return [generator.generate_question(seed) for seed in range(SEED_COUNT)]


@every_generator
def test_answer_matches_independent_solution_and_no_mistake_does(lesson_number, generator):
    solvers = importlib.import_module(f"{__package__}.solvers_{lesson_number:02}")
    topic = generator.draw.__name__.removeprefix("generate_").removesuffix("_question")
    solve = getattr(solvers, f"solve_{topic}")
    for question in generate_question_variants(generator):
        expected = solve(question.prompt)
        assert question.is_equivalent(question.answer, expected), question.prompt
        assert question.is_direction or np.allclose(question.answer, expected), question.prompt
        assert len(question.mistakes) >= 2
        for value, _ in question.mistakes:
            assert np.shape(value) == np.shape(expected) and np.isfinite(value).all()
            assert not question.is_equivalent(value, expected), question.prompt


@every_generator
def test_variants_differ_but_have_equal_structure(lesson_number, generator):
    variants = generate_question_variants(generator)
    assert len({question.prompt for question in variants}) >= SEED_COUNT / 3
    assert len({tuple(step.marks for step in question.steps) for question in variants}) == 1
    assert len({np.shape(question.answer) for question in variants}) == 1
    assert variants[0].total_marks == 5 and len(variants[0].hints) >= 2
    assert generator.generate_question(7).prompt == variants[7].prompt


def count_zeros(arrays):
    return sum(np.count_nonzero(np.isclose(array, 0)) for array in arrays)


@every_generator
def test_variants_have_equal_zero_counts_and_number_types(lesson_number, generator):
    profiles = {
        (
            count_zeros(parse_matrices(question.prompt) + parse_tuples(question.prompt)),
            count_zeros([question.answer]),
            np.allclose(question.answer, np.rint(question.answer)),
        ): question.prompt
        for question in generate_question_variants(generator)
    }
    assert len(profiles) == 1, profiles


@every_generator
def test_no_answer_is_shared_by_most_variants(lesson_number, generator):
    answers = [np.round(question.answer, 6) for question in generate_question_variants(generator)]
    assert np.unique(answers, axis=0, return_counts=True)[1].max() <= SEED_COUNT / 2


@every_generator
def test_numbers_are_suitable_for_pencil_and_paper(lesson_number, generator):
    for question in generate_question_variants(generator):
        text = " ".join([question.prompt, *question.hints, *(step.text for step in question.steps)])
        assert not re.search(
            r"\.\d{5}|\d\.0\b|\de[-+]\d|np\.|\+ -|- -|-0(?![.\d])|\bnan\b", text
        ), text
        assert all(int(denominator) <= 100 for denominator in re.findall(r"\d\}\{(\d+)\}", text))
        assert text.count("$") % 2 == 0


@every_generator
def test_check_accepts_answer_and_names_each_mistake(lesson_number, generator):
    for seed in range(5):
        exercise = PracticeExercise(lesson_number, generator, seed)
        assert exercise.check(np.asarray(exercise.question.answer).tolist()).status == "right"
        assert exercise.check(eval(exercise.answer_template)).status == "blank"
        assert exercise.check(np.zeros((9, 9))).status == "wrong"
        for value, explanation in exercise.question.mistakes:
            assert repr(exercise.check(value)) == f"Not yet. {explanation}"


def test_practice_without_seed_gives_each_topic_in_turn():
    generator_count = len(get_lesson_generators(5))
    exercises = [mf.practice("05") for _ in range(generator_count)]
    assert len({exercise.topic for exercise in exercises}) == generator_count
    assert repr(mf.practice(5, seed=exercises[0].seed)) == repr(exercises[0])


def test_practice_has_hints_and_worked_solution():
    exercise = mf.practice("05", seed=0)
    assert exercise.question.prompt in exercise._repr_markdown_()
    assert exercise.question.hints[0] in exercise.hint().markdown
    assert "`question.solution()`" in exercise.hint(99).markdown
    assert exercise.question.steps[-1].text in exercise.solution().markdown


@pytest.mark.parametrize(("lesson", "seed"), [("99", 0), ("5.1", 0), ("five", 0), ("05", -1)])
def test_practice_rejects_invalid_arguments(lesson, seed):
    with pytest.raises(ValueError, match="^(lesson|seed) must be"):
        mf.practice(lesson, seed=seed)


@pytest.mark.parametrize("lesson_number", list_lesson_numbers())
def test_lesson_has_three_topics(lesson_number):
    assert len({generator.topic for generator in get_lesson_generators(lesson_number)}) >= 3
