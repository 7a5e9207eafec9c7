"""Exercises on rating prediction."""

from collections.abc import Sequence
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
from mfcourse.exercises.stages import prefix_errors_with_stage
from mfcourse.exercises.verdicts import Wrong

TOLERANCE = 1e-4  # accepts float32 results
TARGET_RMSE = 0.86  # the validation RMSE to beat in the challenge
NO_PROGRESS_FEEDBACK = (
    "From p = (1, 0) and q = (0, 1), with r = 4, the prediction stays at 0 after every step."
)


@define(
    "8.1",
    "prediction",
    solution="""
    film_bias = ((5 - 3.5) + (5 - 3.5)) / (2 + 3)
    prediction = 3.5 - 0.4 + film_bias
    """,
    hints=[
        "The film's two ratings are each 1.5 above the mean. Add those, and divide by $n + 3$.",
        "The film's bias is $3/5$. Add it, and the person's bias, to the mean.",
    ],
)
def check_damped_bias_prediction(answer: Any, expected: Any) -> str:
    prediction = scalar(answer)
    if close(prediction, expected, 0.01):
        return "3.5 − 0.4 + 0.6. Two fives give a bias of 0.6; two hundred would give 1.48."
    mistakes = {
        4.6: "That has no damping. Divide by 2 + 3, not by 2.",
        0.6: "That is the film's bias. Add the mean and the person's bias.",
        4.1: "Add the person's bias too.",
        4.5: "The person's bias is negative.",
        3.4: "Add up both ratings' distances from the mean before you divide.",
        5.1: "Subtract the mean from each rating before you add them up.",
    }
    raise Wrong(
        match_known_mistake(prediction, mistakes.items(), 0.01)
        or "Add the mean and the two biases."
    )


@define(
    "8.2",
    "objective",
    solution="""
    def objective(R, P, Q):
        return np.nansum((R - P @ Q.T) ** 2)
    """,
    hints=[
        "`R - P @ Q.T` holds every error, and is NaN wherever `R` is.",
        "`np.nansum` adds up an array and skips its NaNs. Square first.",
    ],
)
def check_regularised_rating_objective(objective: Any, solution: Any) -> str:
    rng = np.random.default_rng(8)
    for m, n, k in [(4, 5, 2), (6, 3, 1), (5, 5, 3)]:
        R = np.where(rng.random((m, n)) < 0.3, np.nan, rng.integers(1, 6, (m, n)))
        P, Q = rng.uniform(0, 2, (m, k)), rng.uniform(0, 2, (n, k))
        actual, L = scalar(call_answer(objective, R, P, Q), "Your result"), solution(R, P, Q)
        if close(actual, L, TOLERANCE):
            continue
        errors = R - P @ Q.T
        mistakes = [
            (solution(np.nan_to_num(R), P, Q), "You count an unknown entry as a rating of 0."),
            (np.nanmean(errors**2), "That is the mean of the squares. L is their sum."),
            (np.sqrt(np.nanmean(errors**2)), "That is the RMSE. L is the plain sum of squares."),
            (np.sqrt(L), "L has no square root."),
            (np.nansum(errors) ** 2, "Square each error before you add them."),
        ]
        cause = (
            match_known_mistake(actual, mistakes)
            or "Square the error in each known entry, and add."
        )
        raise Wrong(f"You return {actual:.2f} where L is {L:.2f}. {cause}")
    return "Whatever P Qᵀ puts in an unknown entry, L stays the same."


@define(
    "8.3",
    "step",
    solution="""
    def step(p, q, r, rate):
        e = r - p @ q
        return p + rate * e * q, q + rate * e * p
    """,
    hints=[
        "This step can make $p$ longer or shorter. Can it ever change the direction of $p$?",
        "The slope of $pq$ with respect to $p$ is $q$. Which vector should $p$ move along?",
    ],
)
def check_sgd_step(step: Any, solution: Any) -> str:
    rng = np.random.default_rng(8)
    for k, r, rate in [(2, 5.0, 0.1), (3, 1.0, 0.05), (5, 4.0, 0.02)]:
        p, q = rng.uniform(-1, 2, (2, k))
        result = unpack_answer(call_answer(step, p, q, r, rate), "p, q", "Your result")
        actual = np.array(
            [parse_array(part, (k,), f"The new {name}") for part, name in zip(result, "pq")]
        )
        e, (new_p, new_q) = r - p @ q, solution(p, q, r, rate)
        # Also accept a sequential update, in which q uses the new p.
        sequential_updates = [q + rate * error * new_p for error in (e, r - new_p @ q)]
        if any(
            close(actual, [new_p, valid_q], TOLERANCE) for valid_q in [new_q, *sequential_updates]
        ):
            continue
        mistakes = [
            ([p + rate * e * p, q + rate * e * q], NO_PROGRESS_FEEDBACK),
            ([new_p, q + rate * e * q], "p is right now. Fix q in the same way."),
            (solution(p, q, r, -rate), "That goes uphill: check the sign."),
            (
                solution(p, q, r, 2 * rate),
                "The direction is right, but halve the step: the factor 2 is part of η.",
            ),
        ]
        raise Wrong(
            match_known_mistake(actual, mistakes)
            or "Compare your step with the gradient of e², term by term."
        )
    return "When the rating is above the prediction, p moves along q, and q moves along p."


@define(
    "8.4",
    "ridge",
    solution="""
    def ridge(X, y, reg):
        return np.linalg.solve(X.T @ X + reg * np.eye(X.shape[1]), X.T @ y)
    """,
    hints=[
        "`np.linalg.solve(M, b)` returns $M^{-1}b$. Here $M$ is $k \\times k$.",
        "$\\lambda I$ is `reg * np.eye(k)`, where `k` is the number of *columns* of `X`.",
    ],
)
def check_ridge_regression(ridge: Any, solution: Any) -> str:
    rng = np.random.default_rng(8)
    for n, k, reg in [(6, 2, 3.0), (4, 4, 0.5), (1, 3, 2.0)]:
        X, y = rng.standard_normal((n, k)), rng.standard_normal(n)
        actual = parse_array(call_answer(ridge, X, y, reg), (k,), "Your result")
        if close(actual, solution(X, y, reg), TOLERANCE):
            continue
        mistakes = [
            (np.linalg.lstsq(X, y)[0], "That is plain least squares: `reg` has no effect yet."),
            (np.linalg.pinv(X.T @ X + reg) @ X.T @ y, "Add λ to the diagonal, not to every entry."),
            (solution(X, y, reg**2), "You squared λ."),
            (solution(X, y, -reg), "λI is added, not subtracted."),
        ]
        raise Wrong(match_known_mistake(actual, mistakes) or "Solve (XᵀX + λI) p = Xᵀy for p.")
    return "It even works with one rating and three unknowns, where XᵀX has no inverse."


@define(
    "8.5",
    "rung",
    solution="""
    rung = "biases"  # P and Q shrink to zero, and the biases have a penalty of their own
    """,
    hints=[
        "With $\\lambda$ so large, which $P$ and $Q$ give the smallest $L$?",
        "Put $p_i^\\top q_j = 0$ into the model. What is left of it?",
    ],
)
def check_limit_of_large_regularisation(answer: Any, expected: Any) -> str:
    feedback_by_answer = {
        "svd, zeros": "P Qᵀ does go to zero, but the model has other terms.",
        "the mean": "This λ applies to P and Q alone. The biases have their own.",
        "svd, mean": "No filler is involved. What happens to P and Q?",
    }
    name = str(answer).strip().lower()
    if name != expected:
        raise Wrong(
            feedback_by_answer.get(
                name, 'Give the name of a predictor, in quotes, such as "the mean".'
            )
        )
    return "With every factor shrunk to zero, k no longer matters. See it at λ = 100 below."


@define(
    "8.6",
    "predicted",
    solution="""
    train, probe, _ = mf.ratings.split(mf.load_ratings())
    # Each fit overfits in its own way, so their mean does best with a smaller λ.
    fits = [mf.fit(train, k=14, reg=10, sweeps=5, seed=seed) for seed in range(6)]
    predicted = np.mean([model.predict(probe.user, probe.item) for model in fits], axis=0)
    """,
    hints=[
        "A finer search of $k$ and $\\lambda$ gains very little. But fits from different values of "
        "`seed` make different mistakes.",
        "Average the predictions of several fits, with a smaller $\\lambda$ than suits one alone.",
    ],
)
def check_validation_rmse_below_target(answer: Any) -> str:
    from mfcourse import prize

    try:
        error = prize.compute_rmse_rejecting_leakage(
            lambda _, asked: parse_array(answer, (len(asked),))
        )
    except ValueError as invalid_answer:
        raise Wrong(str(invalid_answer)) from None
    if error >= TARGET_RMSE:
        order_advice = " Are they in the order of the rows of `probe`?" if error > 1.1 else ""
        raise Wrong(
            f"Your RMSE is {error:.4f}; the target is below {TARGET_RMSE:.3f}.{order_advice}"
        )
    return f"Your validation RMSE is {error:.4f}. Lesson 12 measures what averaging can gain."


@define(
    "8.7",
    "fit_als",
    solution="""
    def fit_als(R, Q, reg, epochs):
        known, mean = ~np.isnan(R), np.nanmean(R)
        (m, n), k = R.shape, Q.shape[1]
        P, Q, b, c = np.zeros((m, k)), Q.copy(), np.zeros(m), np.zeros(n)

        def bias_and_factors(others, y):
            X = np.column_stack([np.ones(len(y)), others])
            x = np.linalg.solve(X.T @ X + reg * np.eye(k + 1), X.T @ y)
            return x[0], x[1:]

        for _ in range(epochs):
            for i, rated in enumerate(known):
                b[i], P[i] = bias_and_factors(Q[rated], R[i, rated] - mean - c[rated])
            for j, raters in enumerate(known.T):
                c[j], Q[j] = bias_and_factors(P[raters], R[raters, j] - mean - b[raters])
        return b, P, c, Q
    """,
    hints=[
        "Start from the two loops of `als` in section 4, inside a loop over the epochs. The mean "
        "of the known ratings is `np.nanmean(R)`.",
        "For person $i$, $X$ is a column of ones beside `Q[rated]`, and $y$ is their ratings minus "
        "$\\mu$ and `c[rated]`. The solution holds $b_i$ first, and then $p_i$.",
        "For the films' half, exchange people and films: `P[raters]` in $X$, and the new "
        "`b[raters]` subtracted in $y$. One inner function can serve both halves.",
    ],
)
def check_als_implementation(fit_als: Any, solution: Any) -> str:
    rng = np.random.default_rng(8)
    R = np.where(rng.random((7, 5)) < 0.3, np.nan, rng.integers(1, 6, (7, 5)))
    Q, reg = rng.standard_normal((5, 2)), 0.7
    with_unrated_film = np.column_stack([R, np.full(7, np.nan)]), rng.standard_normal((6, 3))

    def assert_matches(
        arguments: tuple, names: str, context: str, advice: str, mistakes: Sequence = ()
    ) -> None:
        result = unpack_answer(call_answer(fit_als, *arguments), "b, P, c, Q", "Your result")
        for name, part, expected in zip("bPcQ", result, solution(*arguments)):
            if name in names:
                actual = parse_array(part, expected.shape, f"Your {name}")
                if not close(actual, expected, TOLERANCE):
                    cause = match_known_mistake(actual, mistakes) or advice
                    raise Wrong(f"Your {name} is not right {context}. {cause}")

    with prefix_errors_with_stage(1, stage_count=4):
        advice = "Solve one ridge regression for each person's b and p together."
        mistakes = _compute_biases_for_mistakes(R, Q, reg)
        assert_matches((R, Q, reg, 1), "bP", "after the people's half", advice, mistakes)
    with prefix_errors_with_stage(2, stage_count=4):
        advice = "Use the new P, and subtract the mean and the new b from each film's ratings."
        assert_matches((R, Q, reg, 1), "cQ", "after the films' half", advice)
    with prefix_errors_with_stage(3, stage_count=4):
        advice = "Repeat both halves `epochs` times. From the second epoch on, subtract c in y."
        assert_matches((R, Q, reg, 4), "bPcQ", "after four epochs", advice)
    with prefix_errors_with_stage(4, stage_count=4):
        advice = "Take k from Q and λ from `reg`. With no ratings, the penalty gives c = 0, q = 0."
        context = "for another k and λ, and a film with no ratings"
        assert_matches((*with_unrated_film, 2.0, 2), "bPcQ", context, advice)
    return "All four stages pass. This is what `mf.fit` computes, one person at a time."


def _compute_biases_for_mistakes(
    R: np.ndarray, Q: np.ndarray, reg: float
) -> list[tuple[np.ndarray, str]]:
    """Return the first epoch's b under each typical mistake, with the feedback for it."""

    def solve_biases(Y: np.ndarray, penalties: list[float]) -> np.ndarray:
        X = np.column_stack([np.ones(len(Q)), Q]) * ~np.isnan(Y)[:, :, None]  # zeros where unknown
        x = np.linalg.pinv(X.mT @ X + np.diag(penalties)) @ X.mT @ np.nan_to_num(Y)[:, :, None]
        return x[:, 0, 0]

    Y = R - np.nanmean(R)
    return [
        (solve_biases(R, [reg] * 3), "Subtract the mean of the known ratings first."),
        (solve_biases(Y, [0, reg, reg]), "The bias has the penalty λ too."),
        (solve_biases(Y, [0] * 3), "There is no penalty in your regression yet."),
    ]
