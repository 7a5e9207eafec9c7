"""Exercises on floating point, stability and Householder QR."""

from fractions import Fraction
from typing import Any

import numpy as np
from numpy.linalg import norm

from mfcourse.exercises.answers import (
    call_answer,
    call_answer_with_forbidden_functions,
    close,
    is_parallel,
    match_known_mistake,
    parse_array,
    scalar,
    unpack_answer,
)
from mfcourse.exercises.checker import define
from mfcourse.exercises.named_answers import (
    assert_boolean_answers,
    assert_numeric_answers,
    parse_named_answers,
)
from mfcourse.exercises.stages import prefix_errors_with_stage
from mfcourse.exercises.verdicts import Wrong

FORBIDDEN_SOLVERS = "qr solve solve_triangular lstsq inv pinv svd cholesky cho_factor lu lu_factor"
STABILITY_TOLERANCE = 1e-12  # far above the relative rounding error of a stable method


@define(
    "18.1",
    "comparisons",
    solution="""
    comparisons = {
        "1 + 1e-20 == 1": True,  # 10⁻²⁰ is far below ε/2
        "1e-20 + 1e-30 == 1e-20": False,  # the relative change, 10⁻¹⁰, is far above ε
        "(1e20 + 1) - 1e20 == 1": False,  # the bracket rounds to 10²⁰, so the result is 0
        "0.5 + 0.25 == 0.75": True,  # all three numbers are exact in binary
    }
    """,
    hints=[
        "A sum keeps about 16 significant digits, counted from its own first digit.",
        "Divide the smaller term by the larger, and compare that with $\\varepsilon/2 \\approx "
        "10^{-16}$. For the last one, write the three numbers in base 2.",
    ],
)
def check_floating_point_comparisons(answer: Any, expected: Any) -> str:
    advice = {
        "1 + 1e-20 == 1": "How far is it from 1 to the next floating-point number?",
        "1e-20 + 1e-30 == 1e-20": "The gaps between small numbers are small too.",
        "(1e20 + 1) - 1e20 == 1": "The bracket is rounded before the subtraction.",
        "0.5 + 0.25 == 0.75": "How many bits do these three numbers need?",
    }
    assert_boolean_answers(answer, expected, advice)
    return "Machine epsilon is a relative limit, and not the smallest number."


@define(
    "18.2",
    "compute_variance",
    solution="""
    def compute_variance(values):
        deviations = values - np.mean(values)  # subtract before squaring
        return np.mean(deviations**2)
    """,
    hints=[
        "For the clock times, both terms are about $10^{18}$. How large are their rounding "
        "errors, compared with the variance, $2/3$?",
        "Follow the definition: subtract the mean first, while the digits are still there.",
    ],
)
def check_numerically_stable_variance(compute_variance: Any) -> str:
    def call_student_function(values: np.ndarray) -> float:
        return scalar(
            call_answer_with_forbidden_functions("var std _var _std cov", compute_variance, values)
        )

    for values in (np.array([1.0, 2, 3]), np.array([-7.5, 0.25, 2, 4, 11])):
        expected, actual = values.var(), call_student_function(values)
        if not close(actual, expected):
            mistakes = [
                (values.var(ddof=1), "Divide by the number of values, and not by one fewer."),
                (values.std(), "That is the standard deviation: take no square root."),
            ]
            advice = match_known_mistake(actual, mistakes)
            raise Wrong(
                f"The variance of {values.tolist()} is {expected:.4g}, but you return "
                f"{actual:.4g}. {advice}".strip()
            )
        for offset in (1e9, -3e10):
            if not close(call_student_function(values + offset), expected):
                raise Wrong(
                    f"It is right for small values. Adding {offset:g} to them all should not "
                    "change the variance, but it changes your result. Which subtraction cancels?"
                )
    return "The problem was well-conditioned enough. Only the first algorithm was unstable."


@define(
    "18.3",
    "by_hand",
    solution="""
    # x = (3, 0), so x̂ − x = (0, 4) and ‖x̂‖ = 5. The residual is (0, −0.04), and ‖A‖₂ = 10.
    by_hand = {"forward error": 4 / 5, "backward error": 0.04 / (10 * 5), "κ": 10 / 0.01}
    """,
    hints=[
        "First find the true solution $x$, and the residual $b - A\\hat x$.",
        "The singular values of this $A$ are its diagonal entries. Both errors have "
        "$\\|\\hat x\\| = 5$ in their denominator.",
    ],
)
def check_forward_and_backward_errors(answer: Any, expected: Any) -> str:
    advice = {
        "forward error": "Divide the distance from x̂ to the true solution by ‖x̂‖.",
        "backward error": "Divide the length of the residual by both ‖A‖₂ and ‖x̂‖.",
        "κ": "Divide the largest singular value by the smallest.",
    }
    assert_numeric_answers(answer, expected, advice, label='"{}"', tolerance=0.01, is_relative=True)
    return "Here the forward error equals κη, because x̂ − x lies along the last singular vector."


@define(
    "18.4",
    "example",
    solution="""
    # The columns are almost equal, so A sends x̂ − x = (1, −1) almost to zero.
    example = {"A": [[1, 1], [1, 1 + 1e-8]], "x": [1, 1], "x_hat": [2, 0]}
    """,
    hints=[
        "By the theorem, $\\kappa$ must be above 500,000. What does that say about the columns?",
        "The residual is $A(x - \\hat x)$. Choose $x - \\hat x$ in the direction that $A$ "
        "shrinks most.",
    ],
)
def check_small_residual_large_error_example(answer: Any, expected: Any) -> str:
    answer = parse_named_answers(answer, expected)
    A = parse_array(answer["A"], (2, 2), "`A`")
    x, x_hat = (parse_array(answer[name], (2,), f"`{name}`") for name in ("x", "x_hat"))
    if A.min() < 1 or A.max() > 2:
        raise Wrong("Keep every entry of A between 1 and 2.")
    a, b, c, d = map(Fraction, A.flat)
    if a * d == b * c:
        raise Wrong("A is singular, as it is stored. Remember that 1 + 1e-20 rounds to 1.")
    if not x_hat.any():
        raise Wrong("`x_hat` must not be zero, since both errors divide by its length.")
    relative_error = (x_hat - x) / np.hypot(*x_hat)
    forward, backward = norm(relative_error), norm(A @ relative_error) / norm(A, 2)
    errors = f"The forward error is {forward:.2g}, and the backward error is {backward:.2g}."
    if not forward > 0.5:
        raise Wrong(f"{errors} Move `x_hat` farther from `x`.")
    if not backward < 1e-6:
        raise Wrong(f"{errors} A must send the difference of the two vectors almost to zero.")
    return f"{errors} The residual alone would not have warned you."


@define(
    "18.5",
    "reflection",
    solution="""
    # ‖x‖ = 3 and x₁ is negative, so w = x − 3e₁. Then wᵀw = 30 and wᵀy = 15, so Hy = y − w.
    reflection = {"w": [-5, 1, 2], "Hx": [3, 0, 0], "Hy": [5, 4, 3]}
    """,
    hints=[
        "$\\|x\\| = 3$. The sign of $x_1$ is negative, so $w = x - 3e_1$.",
        "$Hy = y - 2\\,\\dfrac{w^\\top y}{w^\\top w}\\, w$. It must have the same length as $y$.",
    ],
)
def check_householder_reflection_by_hand(answer: Any, expected: Any) -> str:
    answer = parse_named_answers(answer, expected)
    w, Hx, Hy = (parse_array(vector, (3,), f"`{name}`") for name, vector in answer.items())
    if is_parallel(w, [1, 1, 2], 0.01):
        raise Wrong("That w reflects x to the nearer target. Give ‖x‖ the sign of x₁.")
    if not is_parallel(w, expected["w"], 0.01):
        raise Wrong("w is x with only its first entry changed: add sign(x₁) ‖x‖ to it.")
    if not close(Hx, expected["Hx"], 0.01):
        raise Wrong("w is right. Hx has the length of x, and its first entry has the other sign.")
    if not close(Hy, expected["Hy"], 0.01):
        mistakes = [
            ([2.5, 4.5, 4], "That is the closest point of the mirror. Subtract twice as much."),
            ([150, -25, -55], "w is not a unit vector, so divide by wᵀw."),
        ]
        advice = match_known_mistake(Hy, mistakes, 0.01) or "Subtract 2 (wᵀy / wᵀw) w from y."
        raise Wrong(f"w and Hx are right, but Hy is not. {advice}")
    return "Hy has the same length as y, √50."


@define(
    "18.6",
    "find_rotation",
    solution="""
    def find_rotation(a, b):
        h = np.hypot(a, b)  # √(a² + b²), computed without squaring a or b
        if h == 0:
            return np.eye(2)
        return np.array([[a, b], [-b, a]]) / h
    """,
    hints=[
        "Start with the formulas for $c$ and $s$. If $a = b = 0$, nothing needs to be rotated.",
        "Dividing $a$ and $b$ by the same positive number changes neither $c$ nor $s$, so divide "
        "by the larger absolute value first. Or use `np.hypot`, which does that for you.",
    ],
)
def check_givens_rotation(find_rotation: Any) -> str:
    def call_student_function(a: float, b: float) -> np.ndarray:
        G = call_answer(find_rotation, np.float64(a), np.float64(b))
        return parse_array(G, (2, 2), f"For a = {a:g} and b = {b:g}, your result")

    directions = [(0.6, 0.8), (-0.8, 0.6), (-0.28, -0.96), (0, -1), (-1, 0), (1, 0)]
    for length in (5, 1e200, 1e-200):
        for c, s in directions:
            expected = np.array([[c, s], [-s, c]])
            if close(G := call_student_function(length * c, length * s), expected):
                continue
            mistakes = [
                (expected.T, "That turns the other way: the minus sign is in the second row."),
                (-expected, "That gives (−h, 0), but h must be positive."),
                (expected * [[1], [-1]], "That is a reflection. Change the second row's sign."),
            ]
            advice = match_known_mistake(G, mistakes) or (
                "Use c = a / h and s = b / h." if length == 5 else "What happens to a² + b²?"
            )
            raise Wrong(f"It is wrong for a = {length * c:g} and b = {length * s:g}. {advice}")
    G = call_student_function(0, 0)
    if not (close(G.T @ G, np.eye(2)) and close(np.linalg.det(G), 1)):
        raise Wrong("For a = b = 0, return a rotation too. The identity is one.")
    return "Lesson 19 uses this rotation to compute the SVD."


@define(
    "18.7",
    "solve_least_squares",
    solution="""
    from mfcourse.orthogonal import find_reflector


    def solve_least_squares(A, b):
        n = A.shape[1]
        R, c, x = A.astype(float), b.astype(float), np.zeros(n)
        for j in range(n):
            v = find_reflector(R[j:, j])
            R[j:] -= 2 * np.outer(v, v @ R[j:])
            c[j:] -= 2 * v * (v @ c[j:])
        for i in reversed(range(n)):  # no x changes the rest of c, which is the residual
            x[i] = (c[i] - R[i, i + 1 :] @ x[i + 1 :]) / R[i, i]
        return R, c, x
    """,
    hints=[
        "Start from the lesson's `factorise_qr`, and remove $Q$.",
        "In the same loop, reflect `c[j:]`, which starts as a copy of $b$ with the type `float`.",
        "The last $m - n$ rows of $R$ are zero, so no $x$ changes those entries of $c - Rx$. "
        "Make the first $n$ entries zero, from the bottom up, as in exercise 13.2.",
    ],
)
def check_householder_least_squares(solve_least_squares: Any) -> str:
    rng = np.random.default_rng(18)
    problems: list[tuple[np.ndarray, np.ndarray]] = [
        (rng.standard_normal((m, n)), rng.standard_normal(m)) for m, n in [(6, 3), (4, 4)]
    ]
    integer_problem = np.array([[0, 1], [2, 3], [1, -1]]), np.array([1, 5, 3])
    near_axis_problem = np.array([[1, 1], [1e-9, 1], [0, 2]]), np.array([1.0, 2, 3])
    problems += [integer_problem, near_axis_problem]
    results = []
    with prefix_errors_with_stage(1, 3):
        for A, b in problems:
            result = call_answer_with_forbidden_functions(
                FORBIDDEN_SOLVERS, solve_least_squares, A, b
            )
            R, c, x = unpack_answer(result, "R, c, x", "Your result")
            R = parse_array(R, A.shape, "`R`")
            error = max(norm(np.tril(R, -1)), norm(R.T @ R - A.T @ A))
            if not error < STABILITY_TOLERANCE * norm(A):
                if A is near_axis_problem[0]:
                    raise Wrong("It fails for a column near e₁. Reflect to the farther target.")
                raise Wrong(
                    "R must be QᵀA, with zeros below its diagonal. Start from A as floats, and "
                    "apply each reflection to all the columns."
                )
            results.append((A, b, R, c, x))
    with prefix_errors_with_stage(2, 3):
        for A, b, R, c, _ in results:
            c = parse_array(c, b.shape, "`c`")
            if not (close(R.T @ c, A.T @ b) and close(norm(c), norm(b))):
                raise Wrong("c is not Qᵀb. Start from b as floats, and apply every reflection.")
    with prefix_errors_with_stage(3, 3):
        for A, b, _, _, x in results:
            if not close(parse_array(x, A.shape[1:], "`x`"), np.linalg.lstsq(A, b)[0]):
                raise Wrong("Another x has a smaller residual. Solve the first n rows of Rx = c.")
    return "The last m − n entries of c have the length of the residual."
