"""Compare every solution and every check with what its lesson's test module declares.

`EXPECTED` maps each exercise to an independent value, or to a function that asserts on the
solution's answer. `EQUIVALENT_MUTANTS` maps an exercise to its accepted mutants, each with the
reason why it is a right answer too.
"""

import importlib

import numpy as np
import pytest

from mfcourse.lessons.registry import get_lesson_exercises, list_lesson_numbers
from tools.mutants import find_surviving_mutants, generate_mutants

EXERCISES = [
    exercise
    for lesson_number in list_lesson_numbers()
    for exercise in get_lesson_exercises(lesson_number).values()
]


def import_lesson_tests(exercise):
    lesson_number = int(exercise.name.partition(".")[0])
    return importlib.import_module(f"tests.mfcourse.lessons.test_{lesson_number:02}")


def assert_matches(actual, expected):
    if callable(expected):
        assert expected(actual) is None, "An EXPECTED function must assert, not return a value."
    elif isinstance(expected, dict):
        assert actual.keys() == expected.keys()
        for key, value in expected.items():
            assert_matches(actual[key], value)
    elif isinstance(expected, list | tuple):
        for actual_item, expected_item in zip(actual, expected, strict=True):
            assert_matches(actual_item, expected_item)
    elif type(expected) is float or isinstance(expected, int | np.ndarray | np.number):
        assert np.shape(actual) == np.shape(expected)
        assert np.allclose(actual, expected, rtol=1e-6, atol=1e-9)
    else:
        assert actual == expected  # text, or pytest.approx


@pytest.mark.parametrize("exercise", EXERCISES, ids=lambda exercise: exercise.name)
def test_solution_matches_independent_value_and_passes_its_check(exercise):
    assert_matches(
        exercise.execute_answer(exercise.code),
        import_lesson_tests(exercise).EXPECTED[exercise.name],
    )
    assert exercise.check(exercise.execute_answer(exercise.code)).status == "right"


@pytest.mark.slow
@pytest.mark.parametrize(
    "exercise",
    [exercise for exercise in EXERCISES if generate_mutants(exercise.code)],
    ids=lambda exercise: exercise.name,
)
def test_check_accepts_only_equivalent_mutants(exercise):
    equivalent_mutants = getattr(import_lesson_tests(exercise), "EQUIVALENT_MUTANTS", {})
    assert set(find_surviving_mutants(exercise)) == set(equivalent_mutants.get(exercise.name, {}))


def test_mutants_change_bounds_signs_transposes_and_dtypes():
    code = "def f(A, k):\n    return abs(A.astype(float).T[:k] - 1)"
    assert {
        "abs(A.astype(float).T[:k] - 1) -> A.astype(float).T[:k] - 1",
        "A.astype(float).T[:k] - 1 -> A.astype(float).T[:k] + 1",
        "A.astype(float).T -> A.astype(float)",
        "A.astype(float) -> A",
        "float -> int",
        ":k -> :k + 1",
        ":k -> :k - 1",
    } == generate_mutants(code).keys()
