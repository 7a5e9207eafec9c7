"""Exercises on eigendecomposition."""

import sys
from typing import Any

import numpy as np
from numpy.linalg import eigh, eigvals, inv, matrix_power, norm

from mfcourse.exercises.answers import (
    call_answer,
    close,
    is_parallel,
    match_known_mistake,
    parse_array,
    scalar,
    unpack_answer,
)
from mfcourse.exercises.checker import define
from mfcourse.exercises.named_answers import assert_boolean_answers, parse_named_answers
from mfcourse.exercises.verdicts import Wrong


@define(
    "3.1",
    "eigenvalues",
    solution="""
    eigenvalues = {
        "mirror": [1, -1],  # along the mirror, and straight across it
        "flatten": [1, 0],  # along the x axis, and straight down on to it
        "half turn": [-1, -1],  # every vector is reversed
    }
    """,
    hints=[
        "For each map, look for arrows that stay on their own line. What is each multiplied by?",
        "Try an arrow along the special line, and one at right angles to it. An arrow that is "
        "reversed has $\\lambda = -1$, and one that vanishes has $\\lambda = 0$.",
    ],
)
def check_eigenvalues_of_plane_maps(answer: Any, expected: Any) -> str:
    advice = {
        "mirror": "What happens to an arrow along the mirror, and to one pointing straight at it?",
        "flatten": "What happens to (1, 0), and to (0, 1)? An eigenvalue may be 0.",
        "half turn": "Where does any arrow at all point after half a turn?",
    }
    for name, value in parse_named_answers(answer, expected).items():
        if not close(np.sort(parse_array(value, (2,), f"“{name}”")), sorted(expected[name])):
            raise Wrong(f"Look again at “{name}”. {advice[name]}")
    return "You needed no entries: eigenvalues belong to the map, whatever the basis."


@define(
    "3.2",
    "pairs",
    solution="""
    # (4 - λ)(3 - λ) - 2 = λ² - 7λ + 10 = (λ - 5)(λ - 2)
    pairs = [
        (5, [1, 1]),  # the top row of M - 5I says -x + y = 0
        (2, [1, -2]),  # the top row of M - 2I says 2x + y = 0
    ]
    """,
    hints=[
        "The characteristic equation is $(4 - \\lambda)(3 - \\lambda) - 1 \\cdot 2 = 0$.",
        "One root is 5. The top row of $M - 5I$ is $(-1, 1)$, so its eigenvector has $-x + y = 0$. "
        "Do the same for the other root.",
    ],
)
def check_eigenpairs_by_hand(answer: Any, expected: Any) -> str:
    pairs = [
        unpack_answer(pair, "λ, v", "Each pair")
        for pair in unpack_answer(answer, "first pair, second pair")
    ]
    values = [scalar(value, "Each eigenvalue") for value, _ in pairs]
    if not close(sorted(values), [2, 5], 0.01):
        mistakes = [
            ([3, 4], "Those are the diagonal entries. The determinant also has the term −bc."),
            ([-5, -2], "Check the signs: (λ − 5) is zero at λ = +5."),
        ]
        raise Wrong(
            match_known_mistake(sorted(values), mistakes) or "First solve (4 − λ)(3 − λ) − 2 = 0."
        )
    for value, (_, vector) in zip(values, pairs):
        v = parse_array(vector, (2,), "Each eigenvector")
        if not v.any():
            raise Wrong("The zero vector does not count: it would fit every λ.")
        if not is_parallel(v, dict(expected)[round(value)], 0.01):
            x, y = np.array([[4, 1], [2, 3]]) @ v
            raise Wrong(
                f"The eigenvalues are right. But M sends ({v[0]:zg}, {v[1]:zg}) to ({x:zg}, "
                f"{y:zg}), which is not {value:g} times it. Use a row of M − {value:g}I."
            )
    return "A quick check: 5 + 2 is the sum of the diagonal, and 5 × 2 is the determinant."


def _count_executed_lines(function: Any, *arguments: Any) -> int:
    """Call `function`, and count the Python lines that run outside NumPy and SciPy."""
    line_count = 0

    def trace_line(frame: Any, event: str, _: Any) -> Any:
        nonlocal line_count
        line_count += event == "line"
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        return None if package in ("numpy", "scipy") else trace_line

    previous_tracer = sys.gettrace()
    sys.settrace(trace_line)
    try:
        call_answer(function, *arguments)
    finally:
        sys.settrace(previous_tracer)
    return line_count


@define(
    "3.3",
    "power",
    solution="""
    def power(values, Q, t):
        return Q @ np.diag(values**t) @ np.linalg.inv(Q)
    """,
    hints=[
        "Of the three factors in $Q \\Lambda Q^{-1}$, only one is raised to the power.",
        "`np.diag(values**t)` is $\\Lambda^t$. The columns of `Q` need not be at right angles, so "
        "use `np.linalg.inv`.",
    ],
)
def check_matrix_power_from_eigenpairs(power: Any) -> str:
    cases = [
        ([2.0, 1], [[1.0, 1], [0, -1]], 3),
        ([0.5, -1.5], [[2.0, 1], [1, 3]], 4),
        ([1.0, 2, -1], [[1.0, 0, 2], [1, 1, 0], [0, 3, 1]], 5),
    ]
    for values, columns, t in cases:
        Q, L = np.array(columns), np.diag(values)
        actual = parse_array(call_answer(power, np.array(values), Q, t), Q.shape, "Your result")
        if close(actual, matrix_power(A := Q @ L @ inv(Q), t)):
            continue
        mistakes = [
            (Q @ L**t @ Q.T, "Qᵀ is the inverse of Q only when the columns are orthonormal."),
            (inv(Q) @ L**t @ Q, "Q⁻¹ acts first, so it goes on the right."),
            (A**t, "`**` on a matrix raises each entry. Raise only the eigenvalues."),
            (t * A, "You multiplied the eigenvalues by t. Each step multiplies by λ again."),
            (A, "That is the matrix itself: `t` has no effect yet."),
        ]
        raise Wrong(
            match_known_mistake(actual, mistakes)
            or f"For t = {t} that is not Q Λᵗ Q⁻¹. Multiply with `@`."
        )
    arguments = np.array([1.0, 0.5]), np.eye(2)
    if _count_executed_lines(power, *arguments, 50) > _count_executed_lines(power, *arguments, 5):
        raise Wrong("The result is right, but your code loops t times. Use `values**t`.")
    return "It costs the same for t = 3 as for t = 300."


@define(
    "3.4",
    "rebuild",
    solution="""
    def rebuild(S, k):
        values, Q = np.linalg.eigh(S)
        keep = np.argsort(-np.abs(values))[:k]  # by size, whatever the sign
        return sum(values[i] * np.outer(Q[:, i], Q[:, i]) for i in keep)
    """,
    hints=[
        "Print `values[keep]` for the distances, with `k = 2`. Which large term is missing?",
        "Sort by `np.abs(values)`. Each term must keep the sign of its eigenvalue.",
    ],
)
def check_truncated_eigendecomposition(rebuild: Any, solution: Any) -> str:
    rng = np.random.default_rng(3)
    for spectrum, k in [([9, 1, -2, -6], 2), ([2, -7, 1], 1), ([5, 4, -3, 1, -8], 3)]:
        Q = np.linalg.qr(rng.standard_normal((len(spectrum),) * 2))[0]
        S = Q * spectrum @ Q.T
        actual = parse_array(call_answer(rebuild, S, k), S.shape, "Your result")
        if close(actual, expected := solution(S, k)):
            continue
        kept_values, W = eigh(expected)
        mistakes = [
            (
                W * abs(kept_values) @ W.T,
                "You choose the right terms, but each must keep its sign.",
            ),
            (S - solution(S, len(S) - k), "You now keep the smallest. `argsort` puts them first."),
        ]
        raise Wrong(
            f"For a {len(S)} × {len(S)} matrix and k = {k} your error is {norm(S - actual):.1f}, "
            f"where the largest terms give {norm(S - expected):.1f}. "
            + (match_known_mistake(actual, mistakes) or "Print the eigenvalues that you keep.")
        )
    return "The size of a term is |λ|. Its sign only says whether it is added or taken away."


@define(
    "3.5",
    "has_eigenbasis",
    solution="""
    has_eigenbasis = {
        "E": True,  # two different eigenvalues, 3 and 2
        "F": False,  # 3 twice, and only the line through (1, 0)
        "G": True,  # 3 twice, and every vector is an eigenvector
        "H": True,  # singular, but its eigenvalues 3 and 0 differ
    }
    """,
    hints=[
        "The bottom left entries are 0, so the eigenvalues are on the diagonals. Two different "
        "eigenvalues always give two independent eigenvectors.",
        "Where 3 is repeated, subtract $3I$. Does the result send one line to zero, or the plane?",
    ],
)
def check_which_matrices_are_diagonalisable(answer: Any, expected: Any) -> str:
    advice = {
        "E": "It is not symmetric, but does it need to be? Find its eigenvalues.",
        "F": "How many independent vectors does F − 3I send to zero?",
        "G": "Its eigenvalue is repeated, but which vectors change direction?",
        "H": "It has no inverse, but it is Q that needs one. An eigenvalue may be 0.",
    }
    assert_boolean_answers(answer, expected, advice)
    return "Neither symmetry, an inverse nor different eigenvalues is needed: only enough lines."


@define(
    "3.6",
    "X",
    solution="""
    # Nearly parallel eigenvectors give most points very large coordinates.
    Q = np.array([[1, 1], [1, 1.01]])
    X = Q @ np.diag([0.5, -0.5]) @ np.linalg.inv(Q)
    """,
    hints=[
        "Build it as $Q \\Lambda Q^{-1}$. You can choose only $Q$.",
        "In lesson 02, which bases gave an ordinary point huge coordinates?",
    ],
)
def check_stretch_despite_small_eigenvalues(answer: Any) -> str:
    X = parse_array(answer, (2, 2))
    if not close(np.sort(eigvals(X)), [-0.5, 0.5], 0.01):
        raise Wrong("Its eigenvalues are not 0.5 and −0.5. Building it as Q Λ Q⁻¹ makes them so.")
    stretch = np.linalg.norm(X, 2)
    if stretch < 10:
        raise Wrong(
            f"The eigenvalues are right, but no length is multiplied by more than {stretch:.2f}. "
            "Try another angle between the two eigenvectors."
        )
    return f"It multiplies some lengths by {stretch:.0f}, and the eigenvalues do not show it."
