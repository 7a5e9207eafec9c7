"""Exercises on the geometry of the SVD."""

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
from mfcourse.exercises.named_answers import assert_numeric_answers, parse_named_answers
from mfcourse.exercises.stages import prefix_errors_with_stage
from mfcourse.exercises.verdicts import Wrong
from mfcourse.linalg import svd
from mfcourse.plots.geometry import find_eigenvalues_and_angles, make_rotation_matrix


@define(
    "4.1",
    "singular_values",
    solution="""
    singular_values = {
        "E": [1, 1],  # a rotation by 90° leaves the circle as it is
        "F": [3, 2],  # lengths, so never negative, and the larger comes first
        "G": [5, 0],  # the circle is flattened to a segment that ends at (3, 4)
    }
    """,
    hints=[
        "Sketch what each matrix does to the unit circle. How long are the ellipse's semi-axes?",
        "$G$ sends $(x, y)$ to $x$ times $(3, 4)$. On the unit circle, how large can $x$ be?",
    ],
)
def check_predicted_singular_values(answer: Any, expected: Any) -> str:
    advice = {
        "E": "It is a rotation. What does that do to the circle?",
        "F": "It stretches along the axes. How long are the two semi-axes of its ellipse?",
        "G": "Its ellipse is flat. How far from the origin is the image of (1, 0)?",
    }
    for name, value in parse_named_answers(answer, expected).items():
        s = parse_array(value, (2,), f"The answer for {name}")
        if s.min() < 0:
            raise Wrong(f"Look again at {name}. Singular values are lengths: never negative.")
        if not close(s, expected[name], 0.01):
            swapped = close(s[::-1], expected[name], 0.01)
            raise Wrong(f"Look again at {name}. {'Largest first.' if swapped else advice[name]}")
    return "Their eigenvalues are quite different: none real for E, 2 and −3 for F, 3 and 0 for G."


@define(
    "4.2",
    "by_hand",
    solution="""
    # MᵀM = [[4, 6], [6, 13]], and λ² - 17λ + 16 = 0 gives 16 and 1.
    by_hand = {
        "s": [4, 1],
        "v1": np.array([1, 2]) / np.sqrt(5),  # from -12x + 6y = 0
        "u1": np.array([2, 1]) / np.sqrt(5),  # M v1 / 4
    }
    """,
    hints=[
        "$M^\\top M$ has rows $(4, 6)$ and $(6, 13)$. Solve its characteristic equation.",
        "Its eigenvalues are 16 and 1. The top row of $M^\\top M - 16I$ gives the direction of "
        "$v_1$. Scale it to length 1; then $u_1 = Mv_1 / \\sigma_1$.",
    ],
)
def check_svd_by_hand(answer: Any, expected: Any) -> str:
    s, v, u = (
        parse_array(value, (2,), f"`{name}`")
        for name, value in parse_named_answers(answer, expected).items()
    )
    if not close(s, expected["s"], 0.01):
        mistakes = [
            ((16, 1), "Those are the eigenvalues of MᵀM. Take their square roots."),
            ((2, 2), "Those are the eigenvalues of M itself. Start from MᵀM."),
            ((1, 4), "The larger singular value comes first."),
        ]
        raise Wrong(
            match_known_mistake(s, mistakes)
            or "Check `s`: MᵀM should have rows (4, 6) and (6, 13)."
        )
    if not close([norm(v), norm(u)], [1, 1], 0.02):
        raise Wrong("The singular values are right. Both vectors must have length 1.")
    if is_parallel(v, expected["u1"], 0.02):
        raise Wrong("Your v₁ is an eigenvector of M Mᵀ. The inputs come from MᵀM.")
    if not is_parallel(v, expected["v1"], 0.02):
        raise Wrong("v₁ must be an eigenvector of MᵀM for its larger eigenvalue, 16.")
    if not is_parallel(u, expected["u1"], 0.02):
        raise Wrong("v₁ is right. Now u₁ is M v₁ divided by σ₁.")
    if u @ v < 0:
        raise Wrong("The lines are right, but M v₁ points opposite to your u₁. Flip one of them.")
    return "M has only one line of eigenvectors, and that is no problem for its SVD."


@define(
    "4.3",
    "my_svd",
    solution="""
    def my_svd(A):
        values, V = np.linalg.eigh(A.T @ A)
        s, V = np.sqrt(values[::-1]), V[:, ::-1]
        U = A @ V / s  # each u takes its sign from its own v
        return U, s, V.T
    """,
    hints=[
        "Run it on a matrix and on minus that matrix. The two results should differ. Do they?",
        "If $u$ is an eigenvector, so is $-u$, and `eigh` cannot know which goes with $v$. Get "
        "each $u_i$ from $v_i$, as the lesson does.",
    ],
)
def check_svd_sign_consistency(my_svd: Any) -> str:
    cases = [[[2.0, 1], [0, 1]], [[1.0, 4, 0], [2, -1, 3], [0, 2, 5]]]
    for A in [sign * np.array(case) for case in cases for sign in (1, -1)]:
        n, result = (
            len(A),
            unpack_answer(
                call_answer_with_forbidden_functions("svd", my_svd, A), "U, s, Vt", "Your result"
            ),
        )
        U, s, Vt = map(parse_array, result, [(n, n), (n,), (n, n)], ["U", "s", "Vt"])
        if not close(s, svd(A).s):
            raise Wrong("`s` must hold the square roots of the eigenvalues of AᵀA, largest first.")
        if not close([U.T @ U, Vt @ Vt.T], [np.eye(n)] * 2):
            raise Wrong("U and V must have orthonormal columns. Is each A vᵢ divided by its σᵢ?")
        if close(U * s @ Vt, A):
            continue
        if close(np.abs(U.T @ A @ Vt.T), np.diag(s)):
            raise Wrong("U and V are orthogonal and `s` is right, but A is not what U Σ Vᵀ gives.")
        raise Wrong("U Σ Vᵀ is not A. Keep the three in the same order, and return V transposed.")
    return "The signs of u and v are free only as a pair."


@define(
    "4.4",
    "shapes",
    solution="""
    shapes = {"U": (200, 30), "s": 30, "Vt": (30, 30), "non-zero": 4}
    """,
    hints=[
        "There are as many singular values as the shorter side of the matrix, zeros included.",
        "$U$ has a row for each person. The rank counts the singular values that are not zero.",
    ],
)
def check_thin_svd_shapes(answer: Any, expected: Any) -> str:
    advice = {
        "U": "The thin U has a row for each person, and a column for each singular value, zero or "
        "not. The shorter side of the table says how many those are.",
        "s": "There is one for each direction of the shorter side, even if it is zero.",
        "Vt": "It has a row for each singular value, and a column for each film.",
        "non-zero": "How is the rank related to the singular values?",
    }
    assert_numeric_answers(answer, expected, advice, tolerance=1e-6)
    return "The full U would be 200 × 200, and 170 of its columns would be multiplied by zeros."


@define(
    "4.5",
    "first_component",
    solution="""
    def first_component(X):
        return mf.svd(X - X.mean(axis=0)).Vt[0]
    """,
    hints=[
        "There are two steps: move the cloud's centre to the origin, then take an SVD.",
        "`X.mean(axis=0)` is the average row. The direction has an entry for each column of `X`, "
        "so it comes from `Vt`.",
    ],
)
def check_first_principal_component(first_component: Any, solution: Any) -> str:
    rng = np.random.default_rng(4)
    for m, n in [(30, 2), (12, 3), (20, 5)]:
        X = rng.standard_normal((m, n)) @ rng.standard_normal((n, n)) + rng.uniform(5, 30, n)
        v = parse_array(
            call_answer(first_component, X), (n,), f"For {m} points of {n} numbers, your result"
        )
        if is_parallel(v, solution(X)):
            if close(norm(v), 1, 1e-3):
                continue
            raise Wrong("The direction is right. Scale it to length 1.")
        Vt = svd(X - X.mean(axis=0)).Vt
        mistakes = [
            (svd(X).Vt[0], "That points from the origin to the cloud. Subtract the mean first."),
            (svd(X - X.mean()).Vt[0], "Each column needs its own mean: use `axis=0`."),
            (Vt[:, 0], "v₁ is the first row of `Vt`, not its first column."),
            (Vt[-1], "That is the direction of least variance."),
        ]
        cause = match_known_mistake(
            np.abs(v), [(np.abs(direction), message) for direction, message in mistakes]
        )
        raise Wrong(cause or "That is not v₁ of the centred points. Subtract the average row.")
    return "Either sign is right, and it works in any number of dimensions."


@define(
    "4.6",
    "M",
    solution="""
    V = np.array([[0.6, -0.8], [0.8, 0.6]])  # v1 along (3, 4), and v2 at right angles
    U = np.array([[0, -1], [1, 0]]) @ V  # each u is its v after a rotation by 90°
    M = U @ np.diag([3, 1]) @ V.T
    """,
    hints=[
        "Build it as $U \\Sigma V^\\top$. The first two conditions determine $\\Sigma$ and $v_1$.",
        "With $U = V$ the matrix is symmetric, and keeps two lines. Rotate $U$ far from $V$.",
    ],
)
def check_matrix_with_prescribed_svd(answer: Any) -> str:
    X = parse_array(answer, (2, 2))
    _, s, Vt = svd(X)
    if not close(s, [3, 1], 0.03):
        raise Wrong(f"Its singular values are {s[0]:.2f} and {s[1]:.2f}. Are U and V orthogonal?")
    if not is_parallel(Vt[0], [3, 4], 0.02):
        x, y = Vt[0]
        raise Wrong(f"It stretches ({x:z.2f}, {y:z.2f}) most. v₁ is the first row of Vᵀ.")
    if lines := find_eigenvalues_and_angles(X):
        advice = "A map that mirrors always keeps two lines." if np.linalg.det(X) < 0 else ""
        raise Wrong(
            f"Two conditions are met, but it keeps the line at {lines[0][1]:.0f}°. "
            + (advice or "Rotate U further from V.")
        )
    return "You chose the input directions, the stretches and the output directions separately."


@define(
    "4.7",
    "three_stages",
    solution="""
    def three_stages(A):
        U, s, Vt = mf.svd(A)
        mirrors = np.linalg.det(A) < 0
        stretches = [s[0], -s[1] if mirrors else s[1]]
        x, y = Vt[0]  # v1 must be rotated on to the x axis
        first = -np.degrees(np.arctan2(y, x))
        x, y = U[:, 0]  # and the x axis on to u1
        last = np.degrees(np.arctan2(y, x))
        return first, stretches, last
    """,
    hints=[
        "The determinant says whether $A$ mirrors. `mf.svd` may return two reflections in place of "
        "two rotations, so rely on $v_1$ and $u_1$ alone.",
        "The first rotation takes $v_1$ to the $x$ axis, so it is *minus* the angle of $v_1$. The "
        "last takes the $x$ axis to $u_1$.",
    ],
)
def check_rotate_stretch_rotate_decomposition(three_stages: Any, solution: Any) -> str:
    matrices = [
        [[2, 1], [0, 1]],
        [[1, 2], [3, -1]],
        [[-1, 3], [-2, 1]],
        [[0, -1], [-4, 2]],
        [[0.5, 1], [0, 0.5]],  # 0 < det < 1
        [[1, 0.5], [0.5, 0]],  # −1 < det < 0
    ]
    cases = [np.array(matrix, dtype=float) for matrix in matrices]
    answers = [unpack_answer(call_answer(three_stages, A), "first, stretches, last") for A in cases]
    with prefix_errors_with_stage(1, stage_count=3):
        for A, (_, stretches, _) in zip(cases, answers):
            if not close(parse_array(stretches, (2,), "`stretches`"), solution(A)[1], 0.01):
                raise Wrong(
                    f"For {A.tolist()}, the stretches should be σ₁ and ±σ₂, "
                    "with the sign of the determinant."
                )
    with prefix_errors_with_stage(2, stage_count=3):
        for A, (first, _, _) in zip(cases, answers):
            R, v1 = make_rotation_matrix(scalar(first, "`first`")), svd(A).Vt[0]
            if not is_parallel(R @ v1, [1, 0]):
                cause = " It rotates the wrong way." if is_parallel(R.T @ v1, [1, 0]) else ""
                raise Wrong(
                    f"For {A.tolist()}, a rotation by `first` degrees does not put v₁ on the "
                    f"x axis.{cause}"
                )
    with prefix_errors_with_stage(3, stage_count=3):
        for A, (first, stretches, last) in zip(cases, answers):
            product = (
                make_rotation_matrix(scalar(last, "`last`"))
                @ np.diag(parse_array(stretches, (2,)))
                @ make_rotation_matrix(scalar(first))
            )
            if close(-product, A, 0.01):
                raise Wrong("The product is −A, so `last` is wrong by 180°.")
            if not close(product, A, 0.01):
                raise Wrong("The product is not A. Where must the x axis go?")
    return "For the lesson's A, the angles are −31.7° and 13.3°, as in the explorer."
