"""Exercises on Bayesian factorisation."""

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
MIN_RMSE_IMPROVEMENT = 0.003  # in exercise 12.6; above the variation between seeds
CANCELLATION_FEEDBACK = (
    "Two samples that both predict 4 in an entry can give an average of 0 there."
)


@define(
    "12.1",
    "bias",
    solution="""
    reg = 0.9**2 / 0.3**2
    bias = (3 * 1.0 + reg * -0.4) / (3 + reg)
    """,
    hints=[
        "First find $\\lambda = \\sigma^2 / \\tau^2$.",
        "The prior counts as $\\lambda$ more ratings, each equal to $m$. Average them all.",
    ],
)
def check_posterior_mean_by_hand(answer: Any, expected: Any) -> str:
    bias = scalar(answer)
    if close(bias, expected, 0.005):
        return "λ = 9, so three good ratings do not quite cancel a low prior: (3 − 3.6) / 12."
    mistakes = {
        0.25: "That is the answer for a prior mean of 0. Add λm to the numerator.",
        0.3: "λ is the ratio of the variances, σ² / τ², and not of σ and τ.",
        0.95: "λ is σ² / τ². You have its reciprocal.",
        2.6 / 12: "The prior counts as λ ratings, so m is multiplied by λ.",
        -2.6 / 12: "There are three ratings, so their sum is 3.",
        0.55: "The prior mean is negative.",
    }
    raise Wrong(
        match_known_mistake(bias, mistakes.items(), 0.005)
        or "Find λ, and then the weighted average."
    )


@define(
    "12.2",
    "posterior",
    solution="""
    def posterior(X, y, m, sigma, tau):
        reg = sigma**2 / tau**2
        A = X.T @ X + reg * np.eye(len(m))
        return np.linalg.solve(A, X.T @ y + reg * m), sigma**2 * np.linalg.inv(A)
    """,
    hints=[
        "Both results use one matrix, $X^\\top X + \\lambda I$, which is $k \\times k$.",
        "Use `np.linalg.solve` for the mean. The covariance needs the whole inverse, "
        "`np.linalg.inv`.",
    ],
)
def check_posterior_mean_and_covariance(posterior: Any, solution: Any) -> str:
    rng = np.random.default_rng(12)
    for n, k, sigma, tau in [(5, 2, 0.8, 0.5), (1, 3, 1.5, 2.0)]:
        X, y, m = rng.standard_normal((n, k)), rng.standard_normal(n), rng.standard_normal(k)
        actual = unpack_answer(
            call_answer(posterior, X, y, m, sigma, tau), "mean, covariance", "Your result"
        )
        mean, C = (
            parse_array(actual[0], (k,), "Your mean"),
            parse_array(actual[1], (k, k), "Your covariance"),
        )
        expected_mean, covariance = solution(X, y, m, sigma, tau)
        if not close(mean, expected_mean, TOLERANCE):
            mistakes = [
                (solution(X, y, 0 * m, sigma, tau)[0], "The prior mean m has no effect yet."),
                (solution(X, y, m, sigma**0.5, tau**0.5)[0], "Square σ and τ to get λ."),
                (solution(X, y, m, tau, sigma)[0], "λ is σ² / τ². You have its reciprocal."),
                (solution(X, y, m * (tau / sigma) ** 2, sigma, tau)[0], "Multiply m by λ."),
            ]
            raise Wrong(
                match_known_mistake(mean, mistakes)
                or "Your mean should solve (XᵀX + λI) p = Xᵀy + λm."
            )
        if not close(C, covariance, TOLERANCE):
            mistakes = [
                (covariance / sigma**2, "Multiply the inverse by σ²."),
                (covariance / sigma, "The factor in front is σ², and not σ."),
                (
                    sigma**4 * np.linalg.inv(covariance),
                    "Invert the matrix: more ratings give a smaller variance.",
                ),
            ]
            cause = match_known_mistake(C, mistakes)
            raise Wrong(f"The mean is right, and the covariance is not. {cause}".strip())
    return "The covariance has no y in it: it depends on which films were rated, and not on how."


@define(
    "12.3",
    "average",
    solution="""
    def average(draws):
        return np.mean([P @ Q.T for P, Q in draws], axis=0)
    """,
    hints=[
        "$(P, Q)$ and $(-P, -Q)$ are the same fit. What does this function return for those two?",
        "Multiply first, and average afterwards.",
    ],
    formerly="9.5",
)
def check_mean_prediction_over_samples(average: Any, solution: Any) -> str:
    rng = np.random.default_rng(9)
    for m, n, k, count in [(4, 3, 2, 5), (3, 5, 1, 2)]:
        Ps, Qs = rng.standard_normal((count, m, k)), rng.standard_normal((count, n, k))
        draws = list(zip(Ps, Qs))
        actual = parse_array(call_answer(average, draws), (m, n), "Your result")
        if not close(actual, solution(draws), TOLERANCE):
            mistakes = [
                (Ps.mean(0) @ Qs.mean(0).T, CANCELLATION_FEEDBACK),
                (count * solution(draws), "That is the sum. Divide by the number of samples."),
                (Ps[-1] @ Qs[-1].T, "That is the last sample alone."),
            ]
            raise Wrong(
                match_known_mistake(actual, mistakes)
                or "Each sample predicts a whole table. Return the mean of those tables."
            )
    return "The mean of many rank-k tables can have a far higher rank than k."


@define(
    "12.4",
    "learn_prior",
    solution="""
    def learn_prior(sums, n, sigma, rounds):
        m, tau = 0.0, 1.0
        for _ in range(rounds):
            reg = sigma**2 / tau**2
            c = (sums + reg * m) / (n + reg)
            variances = sigma**2 / (n + reg)
            m = c.mean()
            tau = np.sqrt(np.mean((c - m) ** 2 + variances))
        return c, m, tau
    """,
    hints=[
        "Section 1 has one film's posterior mean and variance. With `sums` and `n` as arrays, "
        "the same two formulas serve every film at once.",
        "If $c_j$ has the posterior mean $\\hat c_j$ and variance $v_j$, the expected value of "
        "$(c_j - m)^2$ is $(\\hat c_j - m)^2 + v_j$.",
        "Find $\\lambda$ inside the loop, since $\\tau$ changes. Return $\\tau$, not $\\tau^2$.",
    ],
)
def check_prior_estimation(learn_prior: Any, solution: Any) -> str:
    rng = np.random.default_rng(12)
    n, sigma = rng.integers(1, 9, 30), 0.8
    sums = n * rng.normal(-0.4, 0.5, 30) + sigma * np.sqrt(n) * rng.standard_normal(30)

    def run_answer(*arguments: Any) -> list[Any]:
        return unpack_answer(call_answer(learn_prior, *arguments), "c, m, tau", "Your result")

    c, m, tau = solution(sums, n, sigma, 1)
    with prefix_errors_with_stage(1, stage_count=4):
        result = run_answer(sums, n, sigma, 1)
        actual = parse_array(result[0], n.shape, "Your c")
        if not close(actual, c, TOLERANCE):
            mistakes = [(sums / n, "Those are plain means."), (sums / (n + sigma), "λ is σ² / τ².")]
            cause = match_known_mistake(actual, mistakes) or "Start from m = 0 and τ = 1."
            raise Wrong(f"After one round, your posterior means c are not right. {cause}")
    with prefix_errors_with_stage(2, stage_count=4):
        if not close(scalar(result[1], "Your m"), m, TOLERANCE):
            raise Wrong("Your m is not right. It is the mean of c, with each film counted once.")
    with prefix_errors_with_stage(3, stage_count=4):
        if not close(actual := scalar(result[2], "Your tau"), tau, TOLERANCE):
            mistakes = [
                (c.std(), "Each c is uncertain: add its posterior variance, or τ is too small."),
                (tau**2, "That is τ². Take its square root."),
                (np.sqrt(tau**2 + m**2), "Measure the distances from the new m, and not from 0."),
            ]
            advice = "τ² is the mean of (c − m)² plus the posterior variance."
            raise Wrong(f"Your τ is not right. {match_known_mistake(actual, mistakes) or advice}")
    with prefix_errors_with_stage(4, stage_count=4):
        for arguments in (sums, n, sigma, 6), (-sums[:12], n[:12], 1.7, 2):
            for part, expected in zip(run_answer(*arguments), solution(*arguments)):
                if not close(parse_array(part, expected.shape, "Your result"), expected, TOLERANCE):
                    raise Wrong(
                        f"Your result for {arguments[3]} rounds with σ = {arguments[2]} is not "
                        "right. Each round must use the previous round's m and τ, in λ and in λm."
                    )
    return "All four stages pass. You have estimated λ from the ratings, with no validation set."


@define(
    "12.5",
    "spreads",
    solution="""
    spreads = np.hypot(0.5, 1.2), 1.2  # more ratings remove the first term alone
    """,
    hints=[
        "Variances add. Standard deviations do not.",
        "Which of the two terms is about what the model does not know yet?",
    ],
)
def check_predictive_standard_deviations(answer: Any, expected: Any) -> str:
    now, limit = (scalar(part) for part in unpack_answer(answer, "now, limit"))
    if not close(now, expected[0], 0.01):
        mistakes = [(1.7, "Add the squares, and take the root."), (1.69, "Take the root.")]
        cause = match_known_mistake(now, mistakes, 0.004) or "The spread has two terms."
        raise Wrong(f"The first number is not right. {cause}")
    if not close(limit, expected[1], 0.01):
        mistakes = [
            (0, "More ratings do not remove this person's noise."),
            (0.5, "That is the term that approaches 0."),
        ]
        cause = match_known_mistake(limit, mistakes, 0.01) or "One term shrinks as ratings arrive."
        raise Wrong(f"The first number is right, and the second is not. {cause}")
    return "Any number of ratings would lower this spread only from 1.3 to 1.2."


@define(
    "12.6",
    "entry",
    solution="""
    def entry(known, asked):
        model = mf.fit(known, "bayes")
        residuals = known.rating - model.predict(known.user, known.item)
        # Use each film's genres and year, which the factors never saw, instead of Q.
        films = mf.load_films()
        features = films.genres.fillna("").str.get_dummies("|").astype(float)
        features["year"] = films.year.astype(float).fillna(1995) / 20
        features -= features.mean()
        coefficients = {}
        for user, rows in known.groupby("user"):
            X, y = features.loc[rows.item].to_numpy(), residuals[rows.index].to_numpy()
            coefficients[user] = np.linalg.solve(X.T @ X + 20 * np.eye(X.shape[1]), X.T @ y)
        X = features.loc[asked.item].to_numpy()
        correction = np.sum(X * [coefficients[user] for user in asked.user], axis=1)
        return np.clip(model.predict(asked.user, asked.item) + correction, 0.5, 5)
    """,
    hints=[
        'Start from `mf.fit(known, "bayes")`. Averaging it with models that saw the same ratings '
        "gains little. What has none of them seen? Look at `mf.load_films()`.",
        "Most films have too few ratings for good factors, but they have genres and a year. "
        '`films.genres.str.get_dummies("|")` makes a column of 0s and 1s for each genre.',
        "For each person, fit one ridge regression from those columns to the errors that the model "
        "leaves on their known ratings. Add what it predicts.",
    ],
    formerly="9.6",
)
def check_prize_entry_beats_bayes(entry: Any) -> str:
    from mfcourse import prize

    try:
        error = prize.compute_rmse_rejecting_leakage(
            lambda known, asked: call_answer(entry, known, asked)
        )
    except ValueError as invalid_answer:
        raise Wrong(str(invalid_answer)) from None
    target = prize.compute_baseline_rmse("Bayes", True) - MIN_RMSE_IMPROVEMENT
    if error >= target:
        order_advice = " Are your predictions in the order of `asked`?" if error > 1.1 else ""
        raise Wrong(
            f"You score {error:.4f} in rehearsal; the target is below {target:.4f}.{order_advice}"
        )
    return f'You score {error:.4f} in rehearsal. Now submit once: `prize.table({{"mine": entry}})`.'
