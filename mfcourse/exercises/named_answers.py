"""Answers in the form of a dictionary, with one value to fill in for each key."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .answers import close, parse_array
from .verdicts import Wrong


def parse_named_answers(answer: Any, expected: Mapping[str, Any]) -> dict[str, Any]:
    """Return `answer` in the key order of `expected`, or raise `Wrong` if the keys differ."""
    if not isinstance(answer, dict) or set(answer) != set(expected):
        raise Wrong(f"Keep the dictionary, with an answer for each of {list(expected)}.")
    return {name: answer[name] for name in expected}


def assert_boolean_answers(
    answer: Any, expected: Mapping[str, bool], explanations: Mapping[str, str]
) -> None:
    """Raise `Wrong`, with its explanation, for the first value that differs from `expected`."""
    for name, actual in parse_named_answers(answer, expected).items():
        if actual not in (True, False):
            raise Wrong(f"Answer True or False, without quotation marks, for {name}.")
        if actual != expected[name]:
            raise Wrong(f"Look again at {name}. {explanations[name]}")


def assert_numeric_answers(
    answer: Any,
    expected: Mapping[str, Any],
    explanations: Mapping[str, str],
    *,
    label: str = "`{}`",
    subject: str | None = None,
    tolerance: float | None = None,
    is_relative: bool = False,
) -> None:
    """Raise `Wrong`, with its explanation, for the first number or array that is not `expected`.

    `label` formats a key in the message for a wrong value. `subject` does so for a value of the
    wrong type or shape, and defaults to `label`. With no `tolerance`, values must be exactly equal.
    If `is_relative`, `tolerance` is a fraction of the expected value, which must not be 0.
    """
    for name, value in parse_named_answers(answer, expected).items():
        actual = parse_array(value, np.shape(expected[name]), (subject or label).format(name))
        if tolerance is None:
            is_correct = np.array_equal(actual, expected[name])
        elif is_relative:
            is_correct = close(actual / expected[name], np.ones_like(actual), tolerance)
        else:
            is_correct = close(actual, expected[name], tolerance)
        if not is_correct:
            raise Wrong(f"Look again at {label.format(name)}. {explanations[name]}")
