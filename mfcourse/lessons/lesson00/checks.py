"""First exercises: shapes, slices and the RMSE."""

from typing import Any

import numpy as np

from mfcourse.exercises.answers import call_answer, close, match_known_mistake, parse_array, scalar
from mfcourse.exercises.checker import define
from mfcourse.exercises.verdicts import Wrong


@define(
    "0.1",
    "shape",
    solution="""
    shape = (4, 6)  # rows first: a row for each user, a column for each film
    """,
    hints=[
        "A shape is two numbers in brackets: the number of rows, then the number of columns.",
        "Each user has a row, so the number of users comes first.",
    ],
)
def check_ratings_matrix_shape(answer: Any, expected: Any) -> str:
    if close(parse_array(answer), 24):
        raise Wrong("That is the number of entries. A shape is two numbers: `(rows, columns)`.")
    shape = parse_array(answer, (2,))
    if close(shape, expected):
        return "Rows come first, and in this course the rows are people."
    cause = match_known_mistake(
        shape, [((6, 4), "That has a row for each film. Here each user has a row.")]
    )
    raise Wrong(cause or "Count a row for each user and a column for each film.")


@define(
    "0.2",
    "ratings_of",
    solution="""
    def ratings_of(R, film):
        return R[:, film - 1]  # every row; Python counts from 0
    """,
    hints=[
        "A film is a column. Which of the two indices in `R[..., ...]` selects the column?",
        "`R[:, 0]` is film 1, and `R[:, 1]` is film 2.",
    ],
)
def check_film_column_selection(ratings_of: Any, solution: Any) -> str:
    rng = np.random.default_rng(0)
    for shape, film in [((5, 5), 2), ((3, 6), 6), ((7, 4), 1)]:
        R = rng.integers(1, 6, shape)
        actual = parse_array(call_answer(ratings_of, R, film), (len(R),), "Your result")
        if close(actual, solution(R, film)):
            continue
        rows = [(row, "That is a row, one user's ratings. A film is a column.") for row in R]
        next_film = (R[:, film % shape[1]], f"That is film {film + 1}: Python counts from 0.")
        cause = (
            match_known_mistake(actual, [next_film, *rows])
            or "Take every row of `R`, and the one column."
        )
        raise Wrong(f"Those are not the ratings of film {film}. {cause}")
    return "It works on square, wide and tall matrices."


@define(
    "0.3",
    "score",
    solution="""
    score = np.sqrt((0**2 + 1**2 + 2**2 + 2**2) / 4)  # the errors are 0, -1, 2 and -2
    """,
    hints=[
        "Read the name backwards: take the errors, square them, take the mean, take the root.",
        "The errors are 0, −1, 2 and −2, so their squares add up to 9.",
    ],
)
def check_rmse_by_hand(answer: Any, expected: Any) -> str:
    score = scalar(answer)
    if close(score, expected, 0.01):
        return "√(9/4) = 1.5. The mean absolute error is only 1.25: large errors count for more."
    mistakes = {
        2.25: "That is the mean of the squares. Now take its root.",
        1.25: "That is the mean absolute error. Square the errors before you average them.",
        0.25: "Your errors cancelled. Square each one first.",
        -0.25: "Your errors cancelled. Square each one first.",
        9: "That is the sum of the squares. Divide by the number of ratings, and take the root.",
        3: "That is the root of the sum. Divide by the number of ratings before the root.",
        0.75: "You divided after taking the root. Divide first.",
        3**0.5: "You divided by 3. The prediction that was right counts too.",
    }
    cause = match_known_mistake(score, mistakes.items(), 0.01)
    raise Wrong(cause or "Find the four errors, square them, take the mean, and take its root.")


@define(
    "0.4",
    "rmse_on",
    solution="""
    def rmse_on(predicted, R, cells):
        errors = (predicted - R)[cells]  # only the selected entries enter the mean
        return np.sqrt(np.mean(errors**2))
    """,
    hints=[
        "Multiplying by `False` gives 0. Over how many entries is the mean then taken?",
        "The other entries must be left out, not set to 0. Index with the mask, as in `R[probe]`.",
    ],
)
def check_masked_rmse(rmse_on: Any, solution: Any) -> str:
    rng = np.random.default_rng(0)
    for shape in [(4, 5), (6, 3)]:
        R, predicted = rng.integers(1, 6, shape), rng.uniform(1, 5, shape)
        mask = rng.random(shape) < 0.3
        if shape == (6, 3):  # an exact prediction, whose zero error must count in the mean
            first_index = np.argmax(mask)
            predicted.flat[first_index] = R.flat[first_index]
        actual, expected_rmse = (
            scalar(call_answer(rmse_on, predicted, R, mask)),
            solution(predicted, R, mask),
        )
        if close(actual, expected_rmse, 0.005):
            continue
        mistakes = [
            (expected_rmse * np.sqrt(mask.mean()), "Your result is too small."),
            (solution(predicted, R, mask | True), "You score every entry: `cells` has no effect."),
            (expected_rmse**2, "The square root is missing."),
            (
                solution(predicted, R, mask & (predicted != R)),
                "A selected entry with no error counts too.",
            ),
        ]
        cause = match_known_mistake(actual, mistakes) or "Score the entries where the mask is True."
        raise Wrong(
            f"With {mask.sum()} of {R.size} entries selected you return {actual:.2f}, but their "
            f"RMSE is {expected_rmse:.2f}. {cause}"
        )
    return "An entry that is left out is not an entry of 0. Lesson 08 depends on that."
