"""Checks for lesson 16: matrix completion and robust PCA."""

from typing import Any

import numpy as np
from numpy.linalg import norm

from mfcourse.exercises.answers import (
    call_answer,
    close,
    match_known_mistake,
    parse_array,
    scalar,
    unpack_answer,
)
from mfcourse.exercises.checker import define
from mfcourse.exercises.named_answers import assert_boolean_answers, parse_named_answers
from mfcourse.exercises.stages import prefix_errors_with_stage
from mfcourse.exercises.verdicts import Wrong


@define(
    "16.1",
    "corner",
    solution="""
    # Row 2 is 3 times row 1, so its middle entry is 12. Row 3 is half of row 2.
    corner = 9 / 2
    """,
    hints=[
        "In a matrix of rank 1, all rows are multiples of one row. Which two rows are both "
        "known in one column?",
        "Column 1 tells you how row 2 compares with row 1. Use that to fill the middle of row 2, "
        "and then compare rows 2 and 3.",
    ],
)
def check_rank_one_completion(answer: Any, expected: Any) -> str:
    corner = scalar(answer)
    if close(corner, expected, 0.01):
        return "Five entries determine all nine, because they link every row with every column."
    known_mistakes = {
        7: "You added differences. In a matrix of rank 1 the rows are multiples of each other.",
        18: "You used an inverted ratio. Is row 3 larger or smaller than row 2?",
        12: "That is the middle entry. Use it to compare rows 2 and 3.",
        3: "That is the top right or the bottom left entry. Go on to the bottom right.",
    }
    raise Wrong(
        match_known_mistake(corner, known_mistakes.items(), 0.01)
        or "Fill the middle entry first, from row 1."
    )


@define(
    "16.2",
    "nuclear",
    solution="""
    nuclear = {
        "x = 4": 5 + 0,  # the eigenvalues are 5 and 0
        "x = 1": 3 + 1,  # the eigenvalues are 3 and -1
    }
    """,
    hints=[
        "The singular values of a symmetric matrix are the absolute values of its eigenvalues.",
        "For $x = 4$, multiply the matrix by $(1, 2)$ and $(2, -1)$. For $x = 1$, try $(1, 1)$ "
        "and $(1, -1)$.",
    ],
)
def check_nuclear_norms(answer: Any, expected: Any) -> str:
    known_mistakes: dict[str, dict[float, str]] = {
        "x = 4": {1: "That is the rank.", 9: "You added the entries, not the singular values."},
        "x = 1": {
            2: "A singular value is never negative, but an eigenvalue can be.",
            3: "That is the largest singular value alone.",
            6: "You added the entries, not the singular values.",
            10**0.5: "That is the Frobenius norm. Add the singular values without squaring.",
        },
    }
    for name, entry in parse_named_answers(answer, expected).items():
        value = scalar(entry, f"The norm for {name}")
        if not close(value, expected[name], 0.01):
            cause = (
                match_known_mistake(value, known_mistakes[name].items(), 0.01)
                or "Find its two eigenvalues first."
            )
            raise Wrong(f"Look again at {name}. {cause}")
    return (
        "The completion of rank 2 has the smaller nuclear norm. So the nuclear norm does not "
        "always find the lowest rank: section 4 says when it does."
    )


@define(
    "16.3",
    "objective",
    solution="""
    def objective(R, X, reg):
        errors = np.nan_to_num(R - X)  # NaN in the unknown entries, and then 0
        return np.sum(errors**2) / 2 + reg * np.sum(mf.svd(X).s)
    """,
    hints=[
        "Take `reg = 0`, and an `X` that agrees with every known entry. What should $F$ be? Which "
        "entries of `errors` are not zero?",
        "The code reads an unknown entry as a known 0. It is the *error* there that should be 0.",
    ],
)
def check_nuclear_norm_objective(objective: Any, solution: Any) -> str:
    cases = [
        ([[4, 2], [2, np.nan]], [[4, 2], [2, 1]], 1.0),
        ([[1, np.nan, 0], [np.nan, -2, 5]], [[2, 1, 3], [-1, 0, 4]], 0.5),
    ]
    for R_rows, X_rows, reg in cases:
        R, X = np.array(R_rows, float), np.array(X_rows, float)
        actual, F = scalar(call_answer(objective, R, X, reg), "Your result"), solution(R, X, reg)
        if close(actual, F, 1e-4):
            continue
        known_mistakes = [
            (
                solution(np.where(R == 0, np.nan, R), X, reg),
                "A known entry may be 0, and its error counts too.",
            ),
            (F + solution(R, X, 0), "The squared errors are halved."),
            (solution(R, X, 0) + reg * norm(X), "The penalty is the sum of the singular values."),
        ]
        raise Wrong(
            f"For R = {R_rows}, X = {X_rows} and reg = {reg:g} you return {actual:.2f}, but F is "
            f"{F:.2f}. {match_known_mistake(actual, known_mistakes)}".strip()
        )
    return "An unknown entry has no error. Only the penalty decides what goes there."


@define(
    "16.4",
    "balance",
    solution="""
    def balance(P, Q):
        k = P.shape[1]
        U, s, Vt = mf.svd(P @ Q.T)
        return U[:, :k] * np.sqrt(s[:k]), Vt[:k].T * np.sqrt(s[:k])
    """,
    hints=[
        "Only the product matters, so begin with the SVD of `P @ Q.T`. Keep as many terms as `P` "
        "has columns.",
        "Each factor takes the square root of each singular value. `U[:, :k] * scales` multiplies "
        "the columns of `U`.",
    ],
)
def check_minimum_norm_factors(balance: Any) -> str:
    rng = np.random.default_rng(16)
    for m, n, k in [(5, 4, 2), (4, 7, 3), (3, 3, 1)]:
        P, Q = 3 * rng.standard_normal((m, k)), rng.standard_normal((n, k))
        first, second = unpack_answer(call_answer(balance, P, Q), "P, Q", "Your result")
        P2, Q2 = parse_array(first, P.shape, "Your P"), parse_array(second, Q.shape, "Your Q")
        if not close(P2 @ Q2.T, P @ Q.T, 1e-4):
            raise Wrong("The product P Qᵀ has changed. It must contain each singular value once.")
        penalty, min_penalty = norm(P2) ** 2 + norm(Q2) ** 2, 2 * norm(P @ Q.T, "nuc")
        if not close(penalty, min_penalty, 1e-4):
            cause = "Give each factor the square root of each singular value."
            if close(norm(P2), norm(Q2), 1e-4):
                cause = "Equal norms are not enough: balance each term of the SVD."
            raise Wrong(
                f"The product is right, but ‖P‖² + ‖Q‖² is {penalty:.1f} where "
                f"{min_penalty:.1f} is possible. {cause}"
            )
    return "Your penalty is twice the nuclear norm, and no factors of this product have less."


@define(
    "16.5",
    "could_work",
    solution="""
    could_work = {
        "constant": True,  # every row and column is like the others, and is seen many times
        "new film": False,  # any combination of the other columns would fit
        "two groups": False,  # double P and halve Q in one group: no known entry changes
        "identity": False,  # its rank is 100, and no other entry reveals a missing 1
    }
    """,
    hints=[
        "For each case, look for a second matrix, of the same rank or less, that agrees with all "
        "the known entries. If there is one, no method can be sure.",
        "Write the matrix as $PQ^\\top$. Can you change some rows of $P$ or $Q$, or both, so that "
        "only unknown entries change?",
    ],
)
def check_which_matrices_are_recoverable(answer: Any, expected: Any) -> str:
    feedback = {
        "constant": "What is its rank, and does any row matter more than another?",
        "new film": "Which known entry says anything about that column's factor?",
        "two groups": "Double one group's rows of P and halve its rows of Q. Which entries change?",
        "identity": "If a 1 is unknown, what do the other entries say about it?",
    }
    assert_boolean_answers(answer, expected, feedback)
    return "The number of known entries is not enough: the matrix and their positions matter too."


@define(
    "16.6",
    "frames",
    solution="""
    # With c entries, the costs are equal when √c = 0.05 c, so c = 400. Each frame has 16 of them.
    frames = (1 / 0.05) ** 2 / 16
    """,
    hints=[
        "After $f$ frames the object is a block of $16f$ entries. Write down its cost in $L$ and "
        "its cost in $S$.",
        "Solve $\\sqrt{16 f} = 0.05 \\cdot 16 f$.",
    ],
)
def check_robust_pca_break_even_frame_count(answer: Any, expected: Any) -> str:
    frames = scalar(answer)
    if close(frames, expected, 0.01):
        return "After that it is cheaper in L. A parked car becomes part of the background."
    known_mistakes = {
        400: "That is the number of entries in the block. Each frame has 16 of them.",
        1.25: "The cost in L is the square root of the number of entries.",
        20: "That is 1/λ, the square root of the number of entries.",
        100: "The object covers 16 pixels in each frame, not 4.",
    }
    raise Wrong(
        match_known_mistake(frames, known_mistakes.items(), 0.01)
        or "Set the block's two costs equal."
    )


@define(
    "16.7",
    "separate",
    solution="""
    def separate(R, reg, cut, steps):
        known = ~np.isnan(R)
        L, S = np.zeros(R.shape), np.zeros(R.shape)
        for _ in range(steps):
            U, s, Vt = mf.svd(np.where(known, R - S, L))
            L = (U * np.maximum(s - reg, 0)) @ Vt
            errors = np.where(known, R - L, 0)
            S = np.sign(errors) * np.maximum(np.abs(errors) - cut, 0)
        return L, S
    """,
    hints=[
        "With $S$ fixed, the best $L$ is the answer to section 2's problem for $Y = R - S$. With "
        "$L$ fixed, each entry of $S$ is the problem of one number, for $y = r_{ij} - l_{ij}$.",
        "For stage 3, impute the missing entries of $R - S$ from the last $L$, as Soft-Impute "
        "does. An unknown entry has no error, so $S$ is 0 there.",
    ],
)
def check_completion_with_outliers(separate: Any, solution: Any) -> str:
    rng = np.random.default_rng(16)
    complete = rng.standard_normal((12, 2)) @ rng.standard_normal((2, 9))
    complete += rng.choice([-8, 0, 8], complete.shape, p=[0.05, 0.9, 0.05])
    incomplete = np.where(rng.random(complete.shape) < 0.75, complete, np.nan)
    stages = [
        (complete, 1, "Begin with S = 0, and soft-threshold the singular values by `reg`."),
        (complete, 6, "Do exactly `steps` iterations. Each finds L from R − S, with the newest S."),
        (incomplete, 6, "Impute the NaNs of R − S from the last L, which is 0 at first."),
    ]
    for stage_number, (R, steps, advice) in enumerate(stages, 1):
        with prefix_errors_with_stage(stage_number, len(stages)):
            for reg, cut in [(2.0, 0.5), (3.0, 1.0)]:
                first, second = unpack_answer(
                    call_answer(separate, R, reg, cut, steps), "L, S", "Your result"
                )
                L, S = parse_array(first, R.shape, "L"), parse_array(second, R.shape, "S")
                expected_L, expected_S = solution(R, reg, cut, steps)
                if not close(L, expected_L, 1e-4):
                    raise Wrong(f"L is not right for `steps = {steps}`. {advice}")
                if not close(S, expected_S, 1e-4):
                    known_mistakes = [(expected_S.clip(0), "An outlier can be negative too.")]
                    cause = (
                        match_known_mistake(S, known_mistakes)
                        or "Soft-threshold the known entries of R − L by `cut`."
                    )
                    raise Wrong(f"L is right, but S is not. {cause}")
    return "One fit imputes the missing entries and separates the outliers."
