"""Exercises on least squares, the pseudoinverse and regularisation."""

from typing import Any

import numpy as np
from numpy.linalg import norm, pinv

from mfcourse.exercises.answers import (
    call_answer,
    close,
    match_known_mistake,
    parse_array,
    unpack_answer,
)
from mfcourse.exercises.checker import define
from mfcourse.exercises.named_answers import assert_numeric_answers, parse_named_answers
from mfcourse.exercises.stages import prefix_errors_with_stage
from mfcourse.exercises.verdicts import Wrong


@define(
    "14.1",
    "by_hand",
    solution="""
    # AᵀA = [[4, 6], [6, 14]] and Aᵀb = (16, 34), so the line is 1 + 2t.
    by_hand = {"x": [1, 2], "r": [1, -1, -1, 1]}
    """,
    hints=[
        "$A$ has a column of four ones, and a column of the times. Work out $A^\\top A$ and "
        "$A^\\top b$.",
        "The normal equations are $4x_1 + 6x_2 = 16$ and $6x_1 + 14x_2 = 34$. Then $r = b - Ax$.",
    ],
)
def check_line_fit_by_hand(answer: Any, expected: Any) -> str:
    actual = parse_named_answers(answer, expected)
    x, r = parse_array(actual["x"], (2,), "`x`"), parse_array(actual["r"], (4,), "`r`")
    if not close(x, expected["x"], 0.01):
        mistakes = [
            ([2, 1], "The intercept comes first, and then the slope."),
            ([2, 2], "That line joins the first point to the last. All four must count."),
            ([16, 34], "That is Aᵀb, the right side of the normal equations. Solve them."),
        ]
        raise Wrong(match_known_mistake(x, mistakes) or "That line does not solve AᵀAx = Aᵀb.")
    if not close(r, expected["r"], 0.01):
        mistakes = [
            ([-1, 1, 1, -1], "The residual is b − Ax, and not Ax − b."),
            ([1, 3, 5, 7], "Those are the line's heights. Subtract them from b."),
        ]
        advice = match_known_mistake(r, mistakes) or "Subtract its heights from b."
        raise Wrong(f"The line is right. {advice}")
    return "The residuals add up to 0, and so do the residuals times t."


@define(
    "14.2",
    "dimensions",
    solution="""
    dimensions = {"column space": 4, "left null space": 50 - 4, "row space": 4, "null space": 7 - 4}
    """,
    hints=[
        "In the full SVD, $U$ is $50 \\times 50$ and $V$ is $7 \\times 7$. How many $\\sigma_i$ "
        "are not zero?",
        "Two subspaces divide the 50 columns of $U$ between them, and two the 7 columns of $V$.",
    ],
)
def check_subspace_dimensions(answer: Any, expected: Any) -> str:
    advice = {
        "column space": "How many of the columns are independent?",
        "left null space": "It contains the possible residuals, which have an entry for each row.",
        "row space": "It has one basis vector vᵢ for each singular value that is not zero.",
        "null space": "It contains inputs x, which have an entry for each column.",
    }
    assert_numeric_answers(
        answer, expected, advice, label="the {}", subject="The answer for the {}"
    )
    return "So x can move in 3 independent directions without changing Ax."


@define(
    "14.3",
    "pseudoinverse",
    solution="""
    def pseudoinverse(A):
        U, s, Vt = mf.svd(A)
        keep = s > max(A.shape) * np.finfo(float).eps * s[0]  # anything smaller may be rounding
        return Vt[keep].T / s[keep] @ U[:, keep].T
    """,
    hints=[
        "Print `mf.svd(C).s` for the lesson's $C$, which has rank 2. What is its last entry, and "
        "what is 1 divided by that?",
        "Rounding leaves about $10^{-16}\\sigma_1$ where there should be 0. Keep only the values "
        "that are clearly larger than that.",
    ],
)
def check_pseudoinverse(pseudoinverse: Any) -> str:
    def call_student_function(A: np.ndarray) -> np.ndarray:
        return parse_array(call_answer(pseudoinverse, A), A.T.shape, "Your result")

    rng = np.random.default_rng(14)
    full_rank = rng.standard_normal((5, 3))
    if not close(call_student_function(full_rank), pinv(full_rank)):
        raise Wrong("Even for independent columns, that is not the sum of the vᵢuᵢᵀ / σᵢ.")
    for m, n in [(6, 4), (4, 7)]:
        A = rng.standard_normal((m, 2)) @ rng.standard_normal((2, n))
        expected = pinv(A, 1e-10)
        if not close(actual := call_student_function(A), expected):
            symptom = "has entries of over a billion" if norm(actual) > 1e10 else "is not A⁺"
            raise Wrong(f"It works for independent columns. For rank 2, your result {symptom}.")
        if not all(
            close(scale * call_student_function(scale * A), expected) for scale in (1e-15, 1e15)
        ):
            raise Wrong("It fails if A is in other units. Small compared with what?")
    if not close(call_student_function(np.diag([1, 1e-7])), np.diag([1, 1e7])):
        raise Wrong("You drop a σ of 10⁻⁷σ₁, which is small but far above rounding error.")
    if call_student_function(np.zeros((2, 3))).any():
        raise Wrong("A matrix of zeros has rank 0, so its pseudoinverse is zero too.")
    return "`np.linalg.pinv` has such a tolerance too, which it calls `rcond` or `rtol`."


@define(
    "14.4",
    "sizes",
    solution="""
    sizes = {
        "norm of A": 2000,
        "norm of A⁺": 1 / 0.002,
        "κ of A": 2000 / 0.002,
        "κ of AᵀA": (2000 / 0.002) ** 2,
        "κ of 10A": 2000 / 0.002,  # both singular values are multiplied by 10
    }
    """,
    hints=[
        "Write down the three singular values of each matrix: $A^+$, $A^\\top A$ and $10A$.",
        "They are $1/\\sigma_i$, $\\sigma_i^2$ and $10\\sigma_i$. Which is the largest of each?",
    ],
)
def check_norms_and_condition_numbers(answer: Any, expected: Any) -> str:
    advice = {
        "norm of A": "The spectral norm is the largest stretch.",
        "norm of A⁺": "Its singular values are the 1 / σᵢ. Which of those is the largest?",
        "κ of A": "Divide the largest singular value by the smallest.",
        "κ of AᵀA": "What are the singular values of AᵀA?",
        "κ of 10A": "What happens to the largest singular value, and what to the smallest?",
    }
    assert_numeric_answers(
        answer, expected, advice, label="the {}", subject="The {}", tolerance=1e-6, is_relative=True
    )
    return "Of 16 digits, expect QR to keep about 10 here, and the normal equations about 4."


@define(
    "14.5",
    "fit_polynomial",
    solution="""
    def fit_polynomial(t, b, degree):
        A = np.column_stack([t**power for power in range(degree + 1)])
        Q, R = np.linalg.qr(A)
        return np.linalg.solve(R, Q.T @ b)
    """,
    hints=[
        "The curve is not a line, but it is linear in $x$. For a line, $A$ had the columns $t^0$ "
        "and $t^1$.",
        "Stack `t**0` up to `t**degree` as columns. High powers are similar, so $\\kappa$ is "
        "large: choose the method with care.",
    ],
)
def check_polynomial_fit(fit_polynomial: Any, expected: Any) -> str:
    rng = np.random.default_rng(14)
    t = np.linspace(0, 1, 30)
    for degree in (1, 3):
        b = rng.standard_normal(len(t))
        x = parse_array(
            call_answer(fit_polynomial, t, b, degree), (degree + 1,), f"For degree {degree}, x"
        )
        if close(x[::-1], expected(t, b, degree)):
            raise Wrong("The order is reversed. The constant term comes first.")
        if not close(x, expected(t, b, degree)):
            raise Wrong(f"For degree {degree}, another polynomial has a smaller residual.")
    for exact in rng.standard_normal((3, 11)):
        x = parse_array(
            call_answer(fit_polynomial, t, np.polyval(exact[::-1], t), 10), (11,), "Your result"
        )
        if not close(x, exact, 1e-5):
            raise Wrong(
                "Low degrees are right. At degree 10, κ is about 10⁷, and fewer than 5 decimals "
                "of your x are right. Does your method square κ?"
            )
    return "It is accurate even at degree 10, where κ is about 10⁷."


@define(
    "14.6",
    "coordinates",
    solution="""
    coordinates = {
        "pseudoinverse": [10 / 4, 4 / 2, 1 / 0.1],
        "truncation": [10 / 4, 4 / 2, 0],
        "ridge": [10 * 4 / (16 + 4), 4 * 2 / (4 + 4), 1 * 0.1 / (0.01 + 4)],
    }
    """,
    hints=[
        "The pseudoinverse divides each $u_i^\\top b$ by its $\\sigma_i$. The other two multiply "
        "that by a filter factor.",
        "The first filter factor of ridge is $16 / (16 + 4)$.",
    ],
)
def check_regularised_solutions_by_hand(answer: Any, expected: Any) -> str:
    advice = {
        "pseudoinverse": "Divide each uᵢᵀb by its σᵢ.",
        "truncation": "It keeps the coordinates of the two largest σᵢ unchanged, and no others.",
        "ridge": "Multiply each coordinate of the pseudoinverse by σᵢ² / (σᵢ² + λ).",
    }
    assert_numeric_answers(answer, expected, advice, tolerance=0.01)
    return "The smallest part of b gave the largest part of x, until a filter removed it."


@define(
    "14.7",
    "deblur",
    solution="""
    def deblur(Y, B1, B2, regs, noise):
        U1, s1, Vt1 = mf.svd(B1)
        U2, s2, Vt2 = mf.svd(B2)
        S = np.outer(s1, s2)
        coordinates = U1.T @ Y @ U2

        def ridge(reg):
            return Vt1.T @ (S / (S**2 + reg) * coordinates) @ Vt2

        misfits = [np.sqrt(np.mean((Y - B1 @ ridge(reg) @ B2.T) ** 2)) for reg in regs]
        chosen = max(reg for reg, misfit in zip(regs, misfits) if misfit <= noise)
        return S, misfits, ridge(chosen)
    """,
    hints=[
        "Put both SVDs into $Y = B_1 X B_2^\\top$. Then $U_1^\\top Y U_2 = \\Sigma_1 (V_1^\\top X "
        "V_2) \\Sigma_2$.",
        "Write an inner function that gives $X$ for one $\\lambda$, as the lesson does. A misfit "
        "is `np.sqrt(np.mean(residual**2))`, where the residual is `Y - B1 @ X @ B2.T`.",
    ],
)
def check_deblurring(deblur: Any, expected: Any) -> str:
    rng = np.random.default_rng(14)
    B1, B2 = (rng.dirichlet(np.ones(n), n) for n in (6, 4))  # each row is a weighted average
    Y = B1 @ rng.random((6, 4)) @ B2.T + 0.01 * rng.standard_normal((6, 4))
    regs = 10.0 ** np.arange(-6, 1)
    expected_S, expected_misfits, _ = expected(Y, B1, B2, regs, 1)

    def call_student_function(noise: float) -> list[Any]:
        return unpack_answer(call_answer(deblur, Y, B1, B2, regs, noise), "S, misfits, X")

    with prefix_errors_with_stage(1, 3):
        # 100 exceeds any misfit, so that a λ is always chosen.
        S, misfits, _ = call_student_function(100.0)
        if not close(parse_array(S, Y.shape, "`S`"), expected_S):
            raise Wrong("`S[i, j]` is singular value i of B1 times singular value j of B2.")
    with prefix_errors_with_stage(2, 3):
        if not close(misfits := parse_array(misfits, regs.shape, "`misfits`"), expected_misfits):
            mistakes = [
                (np.square(expected_misfits), "Take the square root of each mean square."),
                (
                    np.sqrt(Y.size) * np.array(expected_misfits),
                    "Those are norms. Average the squares.",
                ),
            ]
            raise Wrong(
                match_known_mistake(misfits, mistakes)
                or "Blur each ridge solution, and compare it with Y."
            )
    with prefix_errors_with_stage(3, 3):
        solutions = [expected(Y, B1, B2, [reg], np.inf)[2] for reg in regs]
        for noise in (1.01 * expected_misfits[2], 1.01 * expected_misfits[4]):
            X = parse_array(call_student_function(noise)[2], Y.shape, "`X`")
            if not close(X, expected(Y, B1, B2, regs, noise)[2]):
                mistakes = [
                    (other, f"You used λ = {reg:g}. ") for other, reg in zip(solutions, regs)
                ]
                raise Wrong(
                    f"{match_known_mistake(X, mistakes)}`X` is the ridge solution for the largest "
                    "λ whose misfit is at most `noise`."
                )
    return "It chose λ without seeing the original."


@define(
    "14.8",
    "pair",
    solution="""
    pair = [[1, 0]], [[1], [1]]  # FG = 1, so (FG)⁺ = 1, but G⁺F⁺ = 1/2
    """,
    hints=[
        "If both are invertible, the rule holds. Try matrices that are not square.",
        "Let $F$ be one row and $G$ one column. The pseudoinverse of a column $g$ is "
        "$g^\\top / \\|g\\|^2$.",
    ],
)
def check_pseudoinverse_product_counterexample(answer: Any) -> str:
    F, G = (parse_array(M, None, name) for M, name in zip(unpack_answer(answer, "F, G"), "FG"))
    if F.ndim != 2 or G.ndim != 2 or F.shape[1] != len(G):
        raise Wrong("Give two matrices, as lists of rows. F needs a column for each row of G.")
    F, G = F / (norm(F) or 1), G / (norm(G) or 1)
    of_product, product_of_inverses = (
        pinv((F @ G).round(14), 1e-10),
        pinv(G, 1e-10) @ pinv(F, 1e-10),
    )
    if close(of_product, product_of_inverses, 1e-4 * (1 + norm(of_product))):
        raise Wrong("For this pair, (FG)⁺ and G⁺F⁺ are equal.")
    return "The rule does hold if F has independent columns and G has independent rows."
