"""Exercises on LU, Cholesky and QR."""

from typing import Any

import numpy as np
from numpy.linalg import norm, solve

from mfcourse.exercises.answers import (
    call_answer,
    call_answer_with_forbidden_functions,
    close,
    match_known_mistake,
    parse_array,
    scalar,
    unpack_answer,
)
from mfcourse.exercises.checker import define
from mfcourse.exercises.named_answers import parse_named_answers
from mfcourse.exercises.stages import prefix_errors_with_stage
from mfcourse.exercises.verdicts import Wrong

FORBIDDEN_SOLVERS = "solve solve_triangular inv pinv lstsq lu lu_factor lu_solve"


@define(
    "13.1",
    "factors",
    solution="""
    # Row 2 minus 3 × row 1 is (0, 2, 1), and row 3 minus (−2) × row 1 is (0, 8, 7).
    # Then (0, 8, 7) minus 4 × (0, 2, 1) is (0, 0, 3).
    factors = {
        "L": [[1, 0, 0], [3, 1, 0], [-2, 4, 1]],
        "U": [[1, 2, 1], [0, 2, 1], [0, 0, 3]],
    }
    """,
    hints=[
        "Each multiplier is the entry that you want to clear, divided by the pivot above it.",
        "Clear column 1 first. The last multiplier comes from the *new* rows 2 and 3.",
    ],
)
def check_lu_by_hand(answer: Any, expected: Any) -> str:
    L, U = (
        parse_array(M, (3, 3), name) for name, M in parse_named_answers(answer, expected).items()
    )
    if close(L, 2 * np.eye(3) - expected["L"]):
        raise Wrong("The signs in L are reversed. It holds the multiples that you subtract.")
    for i in range(3):
        if not close(L[i], expected["L"][i]):
            raise Wrong(
                f"Look again at row {i + 1} of L. A multiplier is the entry to clear divided by "
                "the pivot, both as they are after the earlier steps."
            )
        if not close(U[i], expected["U"][i]):
            raise Wrong(f"Look again at row {i + 1} of U. Each step changes the whole row.")
    return "The pivots are 1, 2 and 3, and their product, 6, is the determinant."


@define(
    "13.2",
    "backward",
    solution="""
    def backward(U, y):
        x = np.zeros(len(y))
        for i in reversed(range(len(y))):
            x[i] = (y[i] - U[i, i + 1 :] @ x[i + 1 :]) / U[i, i]
        return x
    """,
    hints=[
        "The last equation has one unknown, so start there: `reversed(range(len(y)))`.",
        "Equation $i$ says that `U[i, i] * x[i] + U[i, i + 1 :] @ x[i + 1 :]` equals `y[i]`. "
        "Only `x[i]` is still unknown.",
    ],
)
def check_back_substitution(backward: Any) -> str:
    rng = np.random.default_rng(13)
    for n in (3, 5, 1):
        U, y = np.triu(rng.integers(2, 8, (n, n))).astype(float), rng.integers(1, 30, n) * 1.0
        x = parse_array(
            call_answer_with_forbidden_functions(FORBIDDEN_SOLVERS, backward, U, y),
            (n,),
            "Your result",
        )
        if close(x, solve(U, y)):
            continue
        strict_upper = np.triu(U, 1)
        mistakes = [
            (y / np.diag(U), "Each x[i] needs the entries after it: start from the last row."),
            (
                solve(strict_upper + np.eye(n), y),
                "The diagonal of U is not all ones: divide by it.",
            ),
            (
                solve(U - 2 * strict_upper, y),
                "The known terms change sign when they move to the other side.",
            ),
        ]
        row = np.flatnonzero(np.abs(U @ x - y) > 1e-9)[-1] + 1
        advice = match_known_mistake(x, mistakes)
        raise Wrong(f"Your x does not satisfy equation {row} of {n}. {advice}".strip())
    integer_result = call_answer(backward, np.array([[2, 1], [0, 4]]), np.array([2, 2]))
    if not close(parse_array(integer_result, (2,), "Your result"), [0.75, 0.5]):
        raise Wrong("It fails if y holds integers. Store x in an array of floats.")
    return "`backward(U, forward(L, b))` solves Ax = b."


@define(
    "13.3",
    "seconds",
    solution="""
    seconds = {
        "factorise, n = 6000": 2**3,
        "500 solves, n = 3000": 500 * (2 * 3000**2) / (2 / 3 * 3000**3),  # 0.5
    }
    """,
    hints=[
        "One second is $\\tfrac23 \\cdot 3000^3$ operations. Count each job's operations.",
        "What does doubling $n$ do to $n^3$? And with the factors known, each new $b$ takes "
        "$2n^2$ operations.",
    ],
)
def check_predicted_lu_running_times(answer: Any, expected: Any) -> str:
    factorise_seconds, solve_seconds = (
        scalar(seconds, f'"{job}"')
        for job, seconds in parse_named_answers(answer, expected).items()
    )
    if not close(factorise_seconds, 8, 0.05):
        raise Wrong("Look again at n = 6000. The work of factorising grows with the cube of n.")
    if not close(solve_seconds, 0.5, 0.01):
        mistakes = {
            500: "That factorises 500 times. Keep L and U.",
            1.5: "That includes the factorisation, which is already done.",
            0.25: "Each b needs two substitutions, one with L and one with U.",
        }
        advice = (
            match_known_mistake(solve_seconds, mistakes.items(), 0.01)
            or "Compare 500 × 2n² with ⅔ n³."
        )
        raise Wrong(f"Look again at the 500 solves. {advice}")
    return "Five hundred more systems take half as many operations as the first one."


@define(
    "13.4",
    "entries",
    solution="""
    # With x = (1, 1, 1), xᵀSx = 3 + 2 (a + b + c), which is negative here.
    entries = {"a": -0.6, "b": -0.6, "c": -0.6}
    """,
    hints=[
        "Choose a simple $x$ with no zero in it, and write out $x^\\top S x$.",
        "For $x = (1, 1, 1)$, $x^\\top S x$ is the sum of all nine entries. Can that be negative?",
    ],
)
def check_indefinite_matrix(answer: Any, expected: Any) -> str:
    a, b, c = (scalar(entry, name) for name, entry in parse_named_answers(answer, expected).items())
    if max(abs(a), abs(b), abs(c)) >= 1:
        raise Wrong("Keep a, b and c strictly between −1 and 1.")
    second_pivot = 1 - a**2
    third_pivot = round(1 - b**2 - (c - a * b) ** 2 / second_pivot, 12)
    pivots = f"The pivots are 1, {second_pivot:.3g} and {third_pivot:z.3g}".replace(" -", " −")
    if third_pivot > 0:
        raise Wrong(f"{pivots}. All are positive, so your matrix is positive definite.")
    return f"{pivots}. Every 2 × 2 test passes, and the whole matrix still fails."


@define(
    "13.5",
    "solve_with",
    solution="""
    def solve_with(L, b):
        y = np.linalg.solve(L, b)  # L (Lᵀx) = b: undo the outer factor first
        return np.linalg.solve(L.T, y)
    """,
    hints=[
        "Put the two lines together. Which matrix times the result gives $b$?",
        "The code solves $L^\\top L x = b$. Write $L(L^\\top x) = b$, and call the bracket $y$.",
    ],
)
def check_cholesky_solve(solve_with: Any) -> str:
    rng = np.random.default_rng(13)
    for n in (3, 5):
        L, b = np.tril(rng.integers(1, 5, (n, n))).astype(float), rng.integers(1, 9, n) * 1.0
        x = parse_array(call_answer(solve_with, L, b), (n,), "Your result")
        if close(x, solve(L @ L.T, b)):
            continue
        mistakes = [(solve(M, b), "That undoes only one of the two factors.") for M in (L, L.T)]
        mistakes += [(solve(M @ M, b), "That undoes the same factor twice.") for M in (L, L.T)]
        symptom = f"For a {n} × {n} matrix S, your Sx misses b by {norm(L @ L.T @ x - b):.1f}."
        raise Wrong(f"{symptom} {match_known_mistake(x, mistakes)}".strip())
    return "SciPy's `cho_solve` does these two steps by substitution."


@define(
    "13.6",
    "factors",
    solution="""
    # ‖a₁‖ = 3 and q₁ᵀa₂ = 6. The remainder a₂ − 6 q₁ = (2, 1, −2) has length 3.
    factors = {
        "q1": [1 / 3, 2 / 3, 2 / 3],
        "q2": [2 / 3, 1 / 3, -2 / 3],
        "R": [[3, 6], [0, 3]],
    }
    """,
    hints=[
        "$r_{11}$ is the length of $a_1$, and $r_{12} = q_1^\\top a_2$.",
        "The remainder is $a_2 - r_{12} q_1$. Its length is $r_{22}$, and its direction is $q_2$.",
    ],
)
def check_qr_by_hand(answer: Any, expected: Any) -> str:
    answer = parse_named_answers(answer, expected)
    q1, q2 = (parse_array(answer[name], (3,), name) for name in ("q1", "q2"))
    R = parse_array(answer["R"], (2, 2), "R")
    signs = np.copysign(1, [q1 @ expected["q1"], q2 @ expected["q2"]])  # either sign is a valid QR
    q1, q2, R = signs[0] * q1, signs[1] * q2, signs[:, None] * R
    if not close(q1, expected["q1"], 0.01):
        raise Wrong("q1 should be a₁ divided by its length.")
    if not close(q2, expected["q2"], 0.01):
        if abs(q1 @ q2) > 0.03 * norm(q2):
            raise Wrong("q2 is not orthogonal to q1. Subtract (q₁ᵀa₂) q₁ from a₂ first.")
        raise Wrong("q2 should be the remainder of a₂, divided by the remainder's own length.")
    if not close(R, expected["R"], 0.06):
        mistakes = [
            ([[3, 18], [0, 3]], "r₁₂ is the dot product of a₂ with q₁, not with a₁."),
            ([[3, 6], [0, 45**0.5]], "r₂₂ is the length of the remainder, not of a₂."),
        ]
        advice = (
            match_known_mistake(R, mistakes, 0.06)
            or "Column j of R holds the coordinates of aⱼ in q₁ and q₂."
        )
        raise Wrong(f"Q is right, but R is not. {advice}")
    if signs.min() < 0:
        return "That is a valid QR. Gram–Schmidt chooses the signs that make R's diagonal positive."
    return "Q is 3 × 2, so QᵀQ is the identity, but QQᵀ is not."


@define(
    "13.7",
    "lu_solver",
    solution="""
    def lu_solver(A, b):
        n = len(A)
        P, L, U = np.eye(n), np.eye(n), A.astype(float)
        for j in range(n - 1):
            p = j + np.argmax(np.abs(U[j:, j]))
            U[[j, p]] = U[[p, j]]
            P[[j, p]] = P[[p, j]]
            L[[j, p], :j] = L[[p, j], :j]  # the multipliers move with their rows
            for i in range(j + 1, n):
                L[i, j] = U[i, j] / U[j, j]
                U[i] -= L[i, j] * U[j]
        y, x = P @ b, np.zeros(n)
        for i in range(n):
            y[i] -= L[i, :i] @ y[:i]
        for i in reversed(range(n)):
            x[i] = (y[i] - U[i, i + 1 :] @ x[i + 1 :]) / U[i, i]
        return P, L, U, x
    """,
    hints=[
        "Start from `eliminate`. `np.argmax(np.abs(U[j:, j]))` counts from row `j`, so add `j`. "
        "`U[[j, p]] = U[[p, j]]` swaps two rows.",
        "Swap the same rows of $P$. In $L$, swap only the multipliers found so far, which are in "
        "the columns before `j`. The explorer shows this at step 4.",
        "$PAx = Pb$, so solve $Ly = Pb$ and then $Ux = y$.",
    ],
)
def check_lu_solver(lu_solver: Any, expected: Any) -> str:
    rng = np.random.default_rng(13)
    matrices: list[np.ndarray] = [rng.uniform(-9, 9, (n, n)) for n in (4, 6)]
    matrices.append(np.array([[0, 2, 1], [1, 1, 3], [-4, 2, 2]]))
    cases = []
    with prefix_errors_with_stage(1, 3):
        for A in matrices:
            b = rng.uniform(-9, 9, len(A))
            P, L, U, x = unpack_answer(
                call_answer_with_forbidden_functions(FORBIDDEN_SOLVERS, lu_solver, A, b),
                "P, L, U, x",
                "Your result",
            )
            U = parse_array(U, A.shape, "U")
            if not close(U, np.triu(U)):
                raise Wrong("U should have only zeros below its diagonal.")
            if not close(U, expected(A, b)[2]):
                raise Wrong(
                    "U is triangular, but not the one that partial pivoting gives. In each "
                    "column, swap up the entry of largest absolute value on or below the diagonal. "
                    "Work on a copy of A with the type float."
                )
            cases.append((A, b, P, L, x))
    with prefix_errors_with_stage(2, 3):
        for A, b, P, L, _ in cases:
            expected_P, expected_L, _, _ = expected(A, b)
            if not close(parse_array(P, A.shape, "P"), expected_P):
                raise Wrong("P should be the identity with the same row swaps as U.")
            if not close(parse_array(L, A.shape, "L"), expected_L):
                raise Wrong(
                    "P is right, but L is not. When two rows are swapped, their earlier "
                    "multipliers move with them, and the ones stay on the diagonal."
                )
    with prefix_errors_with_stage(3, 3):
        for A, b, P, _, x in cases:
            if not close(x := parse_array(x, b.shape, "x"), solve(A, b)):
                advice = match_known_mistake(
                    x, [(solve(P @ A, b), "You reordered the rows of A, but not of b.")]
                )
                raise Wrong(
                    f"Ax is not b. {advice or 'Substitute forward with L, then back with U.'}"
                )
    return "This is the method of `np.linalg.solve`."
