"""The checker, and what holds for every exercise. Typical mistakes are tested by lesson."""

import numpy as np
import pandas as pd
import pytest

import mfcourse as mf
from mfcourse.exercises.checker import define
from mfcourse.exercises.verdicts import AnswerError
from mfcourse.lessons.registry import get_lesson_exercises, list_lesson_numbers

EXERCISES = [
    exercise
    for lesson in list_lesson_numbers()
    for exercise in get_lesson_exercises(lesson).values()
]
every_exercise = pytest.mark.parametrize("exercise", EXERCISES, ids=lambda exercise: exercise.name)
INVALID_ANSWERS = [
    "junk",
    -12345.6,
    float("nan"),
    [],
    [[1], [2, 3]],
    {"a": 1},
    np.zeros((9, 9, 9)),
    object(),
]


@every_exercise
def test_check_distinguishes_blank_from_crashed(exercise):
    assert exercise.check(...).status == "blank"
    if callable(exercise.execute_answer(exercise.code)):
        assert exercise.check(lambda *_: ...).status == "blank"
        assert exercise.check(lambda *_: 1 / 0).status == "crashed"


@every_exercise
def test_judge_rejects_invalid_answers_without_crashing(exercise):
    for invalid in INVALID_ANSWERS:
        for answer in (invalid, lambda *_, invalid=invalid: invalid):
            with pytest.raises(AnswerError):  # `check` would also hide any other exception
                exercise._call_judge(answer)


@every_exercise
def test_hints_come_in_order_and_end_at_solution(exercise):
    assert len(exercise.hints) >= 2
    outputs = [exercise.hint(1), *(exercise.hint() for _ in exercise.hints)]
    for hint, output in zip([*exercise.hints, exercise.hints[-1]], outputs):
        assert hint in output.markdown
    assert "solution()" in outputs[-1].markdown
    assert exercise.code in exercise.solution().markdown


def test_crash_message_names_error_and_line_and_is_escaped():
    def truncate(U, s, Vt, k):
        raise KeyError("<b>&")

    verdict = mf.exercise("5.1").check(truncate)
    assert "KeyError at `raise KeyError" in verdict.message
    assert "<b>" not in verdict._repr_html_() and "&lt;b&gt;&amp;" in verdict._repr_html_()


def test_placeholder_in_expression_is_blank():
    assert mf.exercise("5.1").check(lambda U, s, Vt, k: ... * 2).status == "blank"


@pytest.mark.parametrize("form", [np.ndarray.tolist, pd.DataFrame, np.float32])
def test_right_result_is_accepted_in_any_container(form):
    assert mf.exercise("5.1").check(lambda U, s, Vt, k: form((U * s)[:, :k] @ Vt[:k]))


def test_answer_may_modify_its_arguments():
    def truncate(U, s, Vt, k):
        s[k:] = 0
        U *= s
        return U @ Vt

    assert mf.exercise("5.1").check(truncate)


@pytest.mark.parametrize(("name", "message"), [("5.99", "has 5.1"), ("five", "look like")])
def test_unknown_exercise_name_is_rejected(name, message):
    with pytest.raises(ValueError, match=message):
        mf.exercise(name)


def define_test_exercise(judge, solution="numbers = 7"):
    return define("5.1", "numbers", solution, ["First.", "Second."])(judge)


def test_failure_of_check_gives_unchecked():
    def check_with_missing_library(answer):
        import no_such_library  # noqa: F401

    def check_with_typo(answer, expected):
        return expected.lenght

    def check_difference(answer, expected):
        return f"{answer - expected}"

    for exercise in map(define_test_exercise, (check_with_missing_library, check_with_typo)):
        assert exercise.check(7).status == "unchecked"
    assert define_test_exercise(check_difference, "numbers = 1 / 0").check(7).status == "unchecked"
    assert define_test_exercise(check_difference).check("seven").status == "wrong"


def test_judge_without_expected_does_not_run_solution():
    assert define_test_exercise(lambda answer: "Fine.", "numbers = 1 / 0").check(7)


def test_instructor_exercise_is_named_after_its_judge():
    def storage(answer):
        return "Fine."

    exercise = define_test_exercise(storage)
    assert "`storage.hint()`" in exercise.check(...).message
    assert "`storage.solution()`" in exercise.hint(2).markdown


def test_moved_exercise_keeps_released_name():
    assert mf.exercise("9.5").name.startswith("12.")
