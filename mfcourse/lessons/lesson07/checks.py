"""Exercises on the comedy and horror table."""

from typing import Any

import numpy as np

from mfcourse.exercises.answers import (
    call_answer,
    close,
    match_known_mistake,
    parse_array,
    scalar,
    unpack_answer,
)
from mfcourse.exercises.checker import define
from mfcourse.exercises.named_answers import assert_numeric_answers
from mfcourse.exercises.stages import prefix_errors_with_stage
from mfcourse.exercises.verdicts import Wrong
from mfcourse.linalg import svd


def _load_comedy_horror_table() -> Any:
    """Import pandas only when a check needs the table."""
    from mfcourse.files.ratings import comedy_horror

    return comedy_horror()


@define(
    "7.1",
    "correlation",
    solution="""
    def correlation(x, y):
        x, y = x - x.mean(), y - y.mean()
        return x @ y / (np.linalg.norm(x) * np.linalg.norm(y))
    """,
    hints=[
        "Ratings are all positive, so `x @ y` can never be negative.",
        "A correlation compares how two lists differ *from their own means*.",
    ],
)
def check_pearson_correlation(correlation: Any, solution: Any) -> str:
    R = _load_comedy_horror_table().to_numpy()
    for x, y in [(R[:, 0], R[:, 4]), (R[1], R[2]), (R[6], 10 - 2 * R[6])]:
        actual = scalar(call_answer(correlation, x, y), "The correlation")
        if close(actual, solution(x, y)):
            continue
        x_centred, y_centred, norm = x - x.mean(), y - y.mean(), np.linalg.norm
        mistakes = [
            (
                x_centred @ y_centred / (norm(x) * norm(y)),
                "Take the lengths after removing the means, too.",
            ),
            (x_centred @ y / (norm(x_centred) * norm(y)), "Remove the mean from `y` as well."),
            (x @ y_centred / (norm(x) * norm(y_centred)), "Remove the mean from `x` as well."),
            (x_centred @ y_centred, "Divide by the two lengths."),
        ]
        symptom = f"You return {actual:.2f} where the correlation is {solution(x, y):.2f}."
        raise Wrong(f"{symptom} {match_known_mistake(actual, mistakes)}".strip())
    return f"Hangover and Ring have a correlation of {solution(R[:, 0], R[:, 4]):.2f}."


@define(
    "7.2",
    "prediction",
    solution="""
    prediction = 29.7 * 0.32 * 0.34 + 11.4 * (-0.34) * 0.39  # 3.23 − 1.51
    """,
    hints=[
        "You need two singular values, viewer 9's entries of $u_1$ and $u_2$, and Hangover's "
        "entries of $v_1$ and $v_2$.",
        "The first term is $29.7 \\cdot 0.32 \\cdot 0.34$. Check the sign in the second: this is a "
        "horror fan and a comedy.",
    ],
)
def check_rank_two_rating_by_hand(answer: Any, expected: Any) -> str:
    prediction = scalar(answer)
    A = _load_comedy_horror_table().to_numpy(copy=True)
    A[np.isnan(A)] = 3.75, 3.875
    A2 = svd(A).approx(2)
    for i, j in np.argwhere(np.abs(A2 - prediction) < 1e-6):
        if (i, j) != (8, 0):
            raise Wrong(f"That is viewer {i + 1} on film {j + 1}. Python counts from 0.")
    # Accept the result of either rounded or exact factors.
    if close(prediction, expected, 0.021) or close(prediction, A2[8, 0], 0.013):
        return "About 3.2 for the level, minus 1.5 for taste. Viewer 9 really gave it a 2."
    if close(prediction, expected, 0.15):
        raise Wrong("That is close. Check that you took viewer 9's entries, and keep two decimals.")
    mistakes = {
        3.26: "That is the first term alone. Add the term for taste.",
        -1.51: "That is the second term alone. Add the first.",
        4.77: "Check the sign: viewer 9's taste is negative and Hangover's kind is positive.",
        -0.02: "Each term needs its singular value.",
        2.0: "That is near the rating in the table. Calculate what the two terms give.",
    }
    cause = match_known_mistake(prediction, mistakes.items(), 0.1)
    raise Wrong(cause or "Multiply σ by the viewer's and the film's entry, in each term, and add.")


@define(
    "7.3",
    "flipped",
    solution="""
    flipped = {
        "u2 and v2": 3.66 - 0.94,  # the two minus signs cancel
        "v2 alone": 3.66 + 0.94,  # the taste term changes sign
    }
    """,
    hints=[
        "The first term, 3.66, contains neither $u_2$ nor $v_2$.",
        "The second term, −0.94, is a product with one entry of $u_2$ and one of $v_2$ in it.",
    ],
)
def check_predictions_after_sign_flips(answer: Any, expected: Any) -> str:
    advice = {
        "u2 and v2": "What do two changes of sign do to a product?",
        "v2 alone": "The taste term changes sign, and the first term stays as it is.",
    }
    assert_numeric_answers(
        answer, expected, advice, subject="The prediction for {}", tolerance=0.06
    )
    return "Signs flip in pairs. Never take U from one program and V from another."


@define(
    "7.4",
    "fill_by_film",
    solution="""
    def fill_by_film(R):
        return np.where(np.isnan(R), np.nanmean(R, axis=0), R)
    """,
    hints=[
        "`np.nanmean` skips the unknown entries. Films are columns: which `axis` is that?",
        "`np.where(np.isnan(R), means, R)` repeats a row of means down the whole table.",
    ],
)
def check_film_mean_imputation(fill_by_film: Any, solution: Any) -> str:
    table = _load_comedy_horror_table().to_numpy()
    sparse_table = np.where(np.random.default_rng(7).random(table.shape) < 0.3, np.nan, table)
    for R in (table[:8], table, sparse_table):  # in a square table the wrong axis also broadcasts
        actual, unknown = (
            parse_array(call_answer(fill_by_film, R), R.shape, "Your result"),
            np.isnan(R),
        )
        if close(actual, solution(R)):
            continue
        if not close(actual[~unknown], R[~unknown]):
            raise Wrong("Some known ratings have changed. Fill only the unknown entries.")
        by_viewer = "Those are the viewers' means. A film is a column: use `axis=0`."
        fillers = [
            (np.nanmean(R), "That is the mean of the whole table. Take one for each film."),
            (np.nanmean(R, axis=1)[:, None], by_viewer),
            (np.resize(np.nanmean(R, axis=1), R.shape[1]), by_viewer),
            (np.nan_to_num(R).mean(axis=0), "Your means count an unknown entry as 0."),
        ]
        cause = match_known_mistake(
            actual, [(np.where(unknown, value, R), message) for value, message in fillers]
        )
        raise Wrong(
            cause or "Each unknown entry should get the mean of its column's known entries."
        )
    return "With this filler, rank 2 predicts 2.55 and 4.77: yet another pair of answers."


@define(
    "7.5",
    "newcomer",
    solution="""
    def newcomer(Q, ratings):
        seen = ~np.isnan(ratings)
        p = np.linalg.lstsq(Q[seen], ratings[seen])[0]
        return Q @ p
    """,
    hints=[
        "`seen = ~np.isnan(ratings)` is True for the rated films, and `Q[seen]` is their rows.",
        "Fit `p` to the rated films alone with `lstsq`. Then predict with *all* the rows of `Q`.",
    ],
)
def check_new_user_fold_in(newcomer: Any, solution: Any) -> str:
    rng = np.random.default_rng(7)
    for films, k, unseen in [(8, 2, [1, 3, 6]), (12, 3, [0, 5]), (5, 1, [])]:
        Q, ratings = rng.uniform(-1, 2, (films, k)), rng.integers(1, 6, films).astype(float)
        ratings[unseen] = np.nan
        result = call_answer(newcomer, Q, ratings)
        if np.asarray(result, dtype=object).shape == (k,):
            raise Wrong("That is the viewer's vector p. Return the predictions, `Q @ p`.")
        actual, expected = parse_array(result, (films,), "Your result"), solution(Q, ratings)
        if close(actual, expected) or close(actual, np.where(np.isnan(ratings), expected, ratings)):
            continue
        mistakes = [
            (
                solution(Q, np.nan_to_num(ratings, nan=value)),
                "You used a filler. Drop those rows.",
            )
            for value in (0, np.nanmean(ratings))
        ]
        raise Wrong(
            match_known_mistake(actual, mistakes)
            or "Fit p to the rated films by `lstsq`, and return `Q @ p`."
        )
    return "This is half of the algorithm of lesson 08. The other half does the same for a film."


def _compute_leave_one_out_rmse(complete: Any, R: np.ndarray) -> float:
    """Return the RMSE of `complete` when each known rating of R is hidden in turn."""
    errors = []
    for i, j in np.argwhere(~np.isnan(R)):
        hidden = R.copy()
        hidden[i, j] = np.nan
        errors.append(
            parse_array(call_answer(complete, hidden), R.shape, "Your result")[i, j] - R[i, j]
        )
    return float(np.sqrt(np.mean(np.square(errors))))


@define(
    "7.6",
    "complete",
    solution="""
    def complete(R):
        guess = mean = np.nanmean(R)
        for _ in range(5):  # refill with the last predictions
            A = np.where(np.isnan(R), guess, R)
            guess = mean + mf.svd(A - mean).approx(1)  # one level for all, and a term for taste
        return guess
    """,
    hints=[
        "Refilling helps, but not enough. The first term uses 18 numbers for levels that hardly "
        "differ. Could one number replace it?",
        "Subtract the mean, keep one term of what is left, and add the mean back. Or use no SVD "
        "at all: what did the viewers who are most like this one say?",
    ],
)
def check_rating_matrix_completion(complete: Any) -> str:
    R = _load_comedy_horror_table().to_numpy()
    error = _compute_leave_one_out_rmse(complete, R)
    if error >= 0.8:
        raise Wrong(f"Your RMSE on the hidden ratings is {error:.2f}. The target is below 0.80.")
    if _compute_leave_one_out_rmse(complete, 6 - R) > 1.1:  # detects use of the lesson's variables
        raise Wrong(
            "That works on our table, but not on one with the tastes reversed. Use only the "
            "table that you are given: the lesson's `A` and `A2` know the hidden ratings."
        )
    return f"Your RMSE on the hidden ratings is {error:.2f}, against 0.94 with the mean as filler."


def _assert_imputation_matches(
    impute: Any,
    solution: Any,
    advice: str,
    R: np.ndarray,
    k: int,
    max_iterations: int,
    tolerance: float,
) -> None:
    """Raise Wrong unless `impute` returns the same table and iteration count as `solution`."""
    arguments, known = (R, k, max_iterations, tolerance), ~np.isnan(R)
    filled, count = unpack_answer(
        call_answer(impute, *arguments), "filled, iterations", "Your result"
    )
    filled, count = parse_array(filled, R.shape, "The table"), scalar(count, "`iterations`")
    expected, expected_count = solution(*arguments)
    if not close(filled[known], R[known]):
        raise Wrong("Some known entries have changed. Copy into the gaps only.")
    if close(filled, expected):
        if count != expected_count:
            raise Wrong(
                f"The table is right, but `iterations` is {count:g}, not {expected_count}. "
                "Count every iteration, including the last."
            )
    elif close(filled[~known], np.full(np.sum(~known), np.nanmean(R))):
        raise Wrong("The gaps still hold the mean. Check the range of your loop.")
    elif close(filled, solution(R, k, max_iterations + 1, tolerance)[0]):
        raise Wrong(f"You run one iteration too many, with `most` = {max_iterations}.")
    elif tolerance and count != expected_count:
        raise Wrong(f"`iterations` is {count:g}, not {expected_count}. {advice}")
    else:
        raise Wrong(f"The gaps hold the wrong values. {advice}")


@define(
    "7.7",
    "impute",
    solution="""
    def impute(R, k, most, tolerance):
        gaps = np.isnan(R)
        filled = np.where(gaps, np.nanmean(R), R)
        for iterations in range(1, most + 1):
            predicted = mf.svd(filled).approx(k)
            change = np.abs(predicted - filled)[gaps].max()
            filled = np.where(gaps, predicted, R)
            if change <= tolerance:
                break
        return filled, iterations
    """,
    hints=[
        "`np.where(np.isnan(R), guess, R)` fills the gaps and keeps the known entries. The first "
        "guess is `np.nanmean(R)`, and each later one is `mf.svd(filled).approx(k)`.",
        "Before you overwrite the gaps, take the largest absolute difference between their old and "
        "new values. Count the iteration in which you stop.",
    ],
)
def check_iterative_imputation(impute: Any, solution: Any) -> str:
    rng = np.random.default_rng(7)
    table = rng.uniform(0.5, 1.5, (9, 2)) @ rng.uniform(0.5, 1.5, (2, 6))
    table += rng.normal(0, 0.1, table.shape)
    # With the gaps at the largest entries every filler rises, and at the smallest every filler
    # falls. A stopping test with no absolute value fails on one of the two.
    low, high = np.quantile(table, [0.07, 0.93])
    rising, falling = np.where(table > high, np.nan, table), np.where(table < low, np.nan, table)
    mixed = table.copy()
    mixed[[0, 2, 3, 7], [1, 5, 0, 1]] = np.nan
    with prefix_errors_with_stage(1, stage_count=3):
        advice = "Start from the mean of all the known entries."
        _assert_imputation_matches(impute, solution, advice, mixed, 2, 1, 0)
    with prefix_errors_with_stage(2, stage_count=3):
        advice = "Run `most` iterations, at rank `k`."
        _assert_imputation_matches(impute, solution, advice, mixed, 1, 4, 0)
    with prefix_errors_with_stage(3, stage_count=3):
        advice = "Stop when the largest absolute change in a gap is at most `tolerance`."
        for R, k, tolerance in [
            (mixed, 1, 1e-3),
            (rising, 1, 0.01),
            (falling, 1, 0.01),
            (mixed, 2, 0.01),
        ]:
            _assert_imputation_matches(impute, solution, advice, R, k, 99, tolerance)
        zeros = np.where(np.isnan(mixed), np.nan, 0)  # every change is exactly 0
        if scalar(call_answer(impute, zeros, 1, 99, 0)[1], "`iterations`") != 1:
            raise Wrong("Stop also when the largest change is equal to `tolerance`.")
    return "With k = 2 it gives the 2.06 and 5.80 of section 5. Lesson 16 builds on this method."
