"""Look up the course's exercises and question generators."""

import itertools
import random

from .. import lessons
from ..exercises.checker import Exercise
from ..exercises.practice import PracticeExercise
from ..exercises.questions import QuestionGenerator
from ..support.arguments import validate_integer

# Consecutive seeds select a lesson's generators in turn, so no idea is repeated or left out.
_default_seeds = itertools.count(random.SystemRandom().randrange(1_000_000))


def list_lesson_numbers() -> list[int]:
    """Return the numbers of the lessons that have a `checks` module, in ascending order."""
    return [int(name.removeprefix("checks")) for name in dir(lessons) if name.startswith("checks")]


def get_lesson_exercises(lesson_number: int) -> dict[str, Exercise]:
    """Return a lesson's exercises by name, or an empty dict for an unknown `lesson_number`."""
    if lesson_number not in list_lesson_numbers():
        return {}
    members = vars(getattr(lessons, f"checks{lesson_number:02}")).values()
    return {member.name: member for member in members if isinstance(member, Exercise)}


def exercise(name: str) -> Exercise:
    """Return one of the course's exercises.

    Parameters
    ----------
    name : str
        The lesson's number and the exercise's, such as "5.1".

    Returns
    -------
    Exercise
        It has the methods `check(answer)`, `hint()` and `solution()`.
    """
    name = str(name)
    prefix = name.partition(".")[0]
    exercises = get_lesson_exercises(int(prefix)) if prefix.isdecimal() else {}
    if name in exercises:
        return exercises[name]
    for lesson_number in list_lesson_numbers():
        for candidate in get_lesson_exercises(lesson_number).values():
            if candidate.formerly == name:
                return candidate
    advice = f"That lesson has {', '.join(exercises)}." if exercises else 'Names look like "5.1".'
    raise ValueError(f"There is no exercise {name!r}. {advice}")


def get_lesson_generators(lesson_number: int) -> list[QuestionGenerator]:
    """Return a lesson's question generators, or an empty list if it has none."""
    name = f"questions{lesson_number:02}"
    members = vars(getattr(lessons, name)).values() if name in dir(lessons) else ()
    return [member for member in members if isinstance(member, QuestionGenerator)]


def practice(lesson: str | int, *, seed: int | None = None) -> PracticeExercise:
    """Generate a question on a lesson, for pencil and paper.

    Parameters
    ----------
    lesson : str or int
        The lesson's number, such as "04".
    seed : int, optional
        The same seed gives the same question. By default, each call gives a new one.

    Returns
    -------
    PracticeExercise
        A notebook displays it as the question. It has the methods `check(answer)`, `hint()` and
        `solution()`.
    """
    generators = get_lesson_generators(int(lesson)) if str(lesson).isdecimal() else []
    if not generators:
        numbers = [name.removeprefix("questions") for name in dir(lessons) if "questions" in name]
        raise ValueError(f"lesson must be one of {', '.join(numbers)}, not {lesson!r}.")
    seed = next(_default_seeds) if seed is None else validate_integer(seed, "seed", 0)
    return PracticeExercise(int(lesson), generators[seed % len(generators)], seed)
