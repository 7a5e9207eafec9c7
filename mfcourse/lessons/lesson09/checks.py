"""Exercises on recommending."""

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


@define(
    "9.1",
    "taste",
    solution="""
    taste = (2 * 1.5 + -1 * -1) / (2**2 + (-1) ** 2 + 3)
    """,
    hints=[
        "With $k = 1$, $X^\\top y$ is $\\sum q_j y_j$ and $X^\\top X$ is $\\sum q_j^2$.",
        "The numerator is $2 \\cdot 1.5 + (-1)(-1)$. The denominator is $4 + 1 + \\lambda$.",
    ],
)
def check_fold_in_by_hand(answer: Any, expected: Any) -> str:
    p = scalar(answer)
    if close(p, expected, 0.01):
        return "4 / 8. Disliking a film with a negative q also moves p in the positive direction."
    mistakes = {
        4 / 5: "That has no penalty. Add λ to the sum of the squares.",
        2 / 8: "The second term is (−1)(−1), which is positive.",
        4 / 6: "(−1)² is +1.",
        4 / 4: "Square each q before you add them.",
    }
    raise Wrong(match_known_mistake(p, mistakes.items(), 0.01) or "Divide Σ q y by Σ q² + λ.")


@define(
    "9.2",
    "shares",
    solution="""
    def shares(X, y, q, reg):
        solved = np.linalg.solve(X.T @ X + reg * np.eye(X.shape[1]), q)
        return y * (X @ solved)
    """,
    hints=[
        "The term for rating $l$ is $y_l \\, q_l^\\top (X^\\top X + \\lambda I)^{-1} q$, where "
        "$q_l$ is row $l$ of `X`.",
        "`np.linalg.solve(X.T @ X + reg * np.eye(X.shape[1]), q)` is the same in every term. "
        "Multiply `X` by that, then each entry by its `y`.",
    ],
)
def check_rating_contributions_to_prediction(shares: Any, solution: Any) -> str:
    rng = np.random.default_rng(9)
    for n, k, reg in [(5, 2, 3.0), (3, 3, 0.5), (2, 4, 2.0)]:
        X, y, q = rng.standard_normal((n, k)), rng.standard_normal(n), rng.standard_normal(k)
        result, expected = call_answer(shares, X, y, q, reg), solution(X, y, q, reg)
        if close(parse_array(result, subject="Your result"), expected.sum()):
            raise Wrong("That is the total. Return its parts, one for each rating.")
        actual = parse_array(result, (n,), "Your result")
        if not close(actual, expected, TOLERANCE):
            mistakes = [
                (expected / y, "Those are the coefficients. Multiply each by its entry of y."),
                (y * (X @ q), "You left out (XᵀX + λI)⁻¹, so the terms do not add up to pᵀq."),
                (y * (np.linalg.pinv(X).T @ q), "Add λI to XᵀX before you solve."),
                (
                    y * (X @ np.linalg.pinv(X.T @ X + reg) @ q),
                    "`+ reg` adds λ to every entry. Add `reg * np.eye(k)`.",
                ),
                (solution(X, y, q, 15), "Use the `reg` that you are given, and not the model's."),
            ]
            raise Wrong(
                match_known_mistake(actual, mistakes)
                or "Each term is y × (a row of X) · (XᵀX + λI)⁻¹q."
            )
    return "They add up to pᵀq exactly, and the largest is the reason to give."


@define(
    "9.3",
    "cosines",
    solution="""
    def cosines(Q, j):
        lengths = np.linalg.norm(Q, axis=1)
        return Q @ Q[j] / (lengths * lengths[j])
    """,
    hints=[
        "A film's cosine with itself must be 1. What shape is `np.linalg.norm(Q)`?",
        "Each row needs its own length: `np.linalg.norm(Q, axis=1)`.",
    ],
)
def check_cosine_similarities(cosines: Any, solution: Any) -> str:
    rng = np.random.default_rng(9)
    for n, k, j in [(6, 2, 0), (4, 4, 3), (5, 3, 2)]:
        Q = rng.standard_normal((n, k))
        actual, expected = (
            parse_array(call_answer(cosines, Q, j), (n,), "Your result"),
            solution(Q, j),
        )
        if not close(actual, expected, TOLERANCE):
            length = np.linalg.norm(Q[j])
            with_matrix_norm = Q @ Q[j] / (np.linalg.norm(Q) * length)
            mistakes = [
                (
                    with_matrix_norm,
                    f"Film j has a cosine of {actual[j]:.2f} with itself. It should be 1.",
                ),
                (expected * length, "Divide by the length of film j too."),
            ]
            raise Wrong(
                match_known_mistake(actual, mistakes)
                or "Divide each dot product by both films' own lengths."
            )
    return "Each film is divided by its own length, so only its direction counts."


@define(
    "9.4",
    "unchanged",
    solution="""
    unchanged = ["predictions"]  # (2p)(q/2) = pq, but the films' angles and lengths all change
    """,
    hints=[
        "Try $p = (1, 1)$ with the two films $(2, 2)$ and $(2, -2)$.",
        "Those films become $(1, 2)$ and $(1, -2)$. Are they still at right angles? "
        "Is $\\|p\\|^2 + \\|q\\|^2$ the same?",
    ],
)
def check_factor_rescaling_invariants(answer: Any, expected: Any) -> str:
    words = answer if np.iterable(answer) and not isinstance(answer, str) else [answer]
    names = {str(word).strip().lower() for word in words}
    if not names <= {"predictions", "cosines", "penalty"}:
        raise Wrong('Give a list of names, chosen from "predictions", "cosines" and "penalty".')
    if "cosines" in names:
        raise Wrong(
            "A rotation keeps angles, but this is a stretch. Try the films (2, 2) and (2, −2)."
        )
    if "penalty" in names:
        raise Wrong("One column's squares are multiplied by 4, and the other's by 1/4.")
    if names != set(expected):
        raise Wrong("One of the three stays the same. What is (2p)(q/2)?")
    return "A stretch changes the penalty. Rotations and reflections keep it, and keep the cosines."


@define(
    "9.7",
    "ndcg",
    solution="""
    ndcg = (1 / np.log2(3) + 1 / np.log2(4)) / (1 + 1 / np.log2(3))
    """,
    hints=[
        "Positions 1, 2 and 3 gain $1$, $1 / \\log_2 3 = 0.631$ and $1 / \\log_2 4 = 0.5$.",
        "The best possible list has the two liked films at positions 1 and 2. Divide by its gain.",
    ],
)
def check_ndcg_by_hand(answer: Any, expected: Any) -> str:
    ndcg, gain = scalar(answer), 1 / np.log2(3) + 0.5
    if close(ndcg, expected, 0.006):
        return "1.131 / 1.631. Both films were found, but not at the best positions."
    mistakes = {
        gain: "That is the gain of the list. Divide by the gain of the best possible list.",
        gain / (gain + 1): "This person liked two films, so the best list has only two hits.",
        2 / 3: "That is the precision. Give each hit the gain of its position.",
    }
    raise Wrong(
        match_known_mistake(ndcg, mistakes.items(), 0.006)
        or "Add 1 / log₂(position + 1) over the hits first. Give the NDCG to two decimals."
    )


@define(
    "9.8",
    "evaluate",
    solution="""
    def evaluate(scores, rated, liked, n):
        gain = 1 / np.log2(np.arange(1, n + 1) + 1)
        hits, ndcg, shown = [], [], set()
        for i in range(len(scores)):
            unrated = np.where(rated[i], -np.inf, scores[i])
            top = np.argsort(-unrated)[:n]
            hit = liked[i, top]
            hits.append(hit.sum())
            ndcg.append(gain[hit].sum() / gain[: liked[i].sum()].sum())
            shown.update(top)
        return np.mean(hits), np.mean(ndcg), len(shown)
    """,
    hints=[
        "Take one row at a time. Give its rated films the score `-np.inf`. Then `np.argsort` of "
        "minus the scores puts the best first, and `[:n]` is the list.",
        "If `top` is the list, `liked[i, top]` says which positions are hits. Make a vector of the "
        "`n` gains once. The best possible list gains the first `liked[i].sum()` of them.",
        "Collect every list's films in one `set`. Its length is the coverage.",
    ],
)
def check_ranking_metrics(evaluate: Any, solution: Any) -> str:
    rng, cases = np.random.default_rng(9), []
    for m, film_count, n in (6, 30, 5), (9, 14, 3):
        rated, liked = rng.random((2, m, film_count)) < 0.25
        rated[:, 0], liked[:, 0] = False, True
        scores = rng.standard_normal((m, film_count)) + rated - 2
        cases.append((scores, rated, liked & ~rated, n))

    for index, name in enumerate(["number of hits", "NDCG", "coverage"]):
        with prefix_errors_with_stage(index + 1, stage_count=3):
            for case in cases:
                result = call_answer(evaluate, *case)
                metrics = unpack_answer(result, "hits, ndcg, coverage", "Your result")
                actual, expected = scalar(metrics[index], f"Your {name}"), solution(*case)[index]
                if not close(actual, expected, TOLERANCE):
                    mistakes = _compute_metrics_for_mistakes(solution, *case)[index]
                    raise Wrong(
                        f"The {name} should be {expected:.3g} on a test table, and you return "
                        f"{actual:.3g}. {match_known_mistake(actual, mistakes)}".strip()
                    )
    return "All three stages pass. With this you can compare any two recommenders."


def _compute_metrics_for_mistakes(
    solution: Any, scores: np.ndarray, rated: np.ndarray, liked: np.ndarray, n: int
) -> list[list[tuple[float, str]]]:
    """Return the hits, the NDCG and the coverage under typical mistakes, with their feedback."""
    gain, none_rated = 1 / np.log2(np.arange(n) + 2), np.zeros_like(rated)
    lists = np.argsort(np.where(rated, np.inf, -scores))[:, :n]
    dcg = np.take_along_axis(liked, lists, axis=1) @ gain
    hit_mistakes = [
        (solution(scores, none_rated, liked, n)[0], "Leave rated films out of a list."),
        (
            solution(scores * ~rated, none_rated, liked, n)[0],
            "A score of 0 does not exclude a rated film, since other scores can be negative.",
        ),
        (solution(-scores, rated, liked, n)[0], "`np.argsort` puts the lowest first."),
        (
            solution(scores, rated, liked, n)[0] * len(scores),
            "That is the total. Take the mean over the people.",
        ),
    ]
    ndcg_mistakes = [
        (dcg.mean(), "Divide each list's gain by that of the best possible list."),
        (dcg.mean() / gain.sum(), "The best list has no more hits than liked films."),
    ]
    coverage_mistakes = [(n * len(scores), "Count a film once, even if it is in several lists.")]
    return [hit_mistakes, ndcg_mistakes, coverage_mistakes]
