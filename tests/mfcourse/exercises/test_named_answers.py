"""The comparison of a dictionary of numeric answers."""

import pytest

from mfcourse.exercises.named_answers import assert_numeric_answers
from mfcourse.exercises.verdicts import Wrong

EXPECTED = {"norm": 200, "x": [1, 2]}
EXPLANATIONS = {"norm": "Add the squares.", "x": "Solve for x."}


@pytest.mark.parametrize(
    ("options", "accepted", "rejected"),
    [
        ({}, 200.0, 200 + 1e-9),
        ({"tolerance": 0.01}, 200.009, 200.02),
        ({"tolerance": 0.01, "is_relative": True}, 201.9, 202.1),
    ],
)
def test_tolerance_is_exact_absolute_or_relative(options, accepted, rejected):
    assert_numeric_answers(EXPECTED | {"norm": accepted}, EXPECTED, EXPLANATIONS, **options)
    with pytest.raises(Wrong, match="Look again at `norm`. Add the squares."):
        assert_numeric_answers(EXPECTED | {"norm": rejected}, EXPECTED, EXPLANATIONS, **options)


@pytest.mark.parametrize(
    ("x", "message"),
    [([1, 3], "Look again at the x. Solve for x."), (1, "Your x should be a vector of 2 numbers")],
)
def test_message_uses_label_for_wrong_value_and_subject_for_wrong_shape(x, message):
    with pytest.raises(Wrong, match=message):
        assert_numeric_answers(
            EXPECTED | {"x": x}, EXPECTED, EXPLANATIONS, label="the {}", subject="Your {}"
        )
