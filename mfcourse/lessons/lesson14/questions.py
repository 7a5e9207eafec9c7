"""Generated questions on least squares and conditioning."""

import numpy as np

from mfcourse.exercises.latex import (
    format_exact,
    format_matrix,
    format_tuple,
)
from mfcourse.exercises.questions import GeneratedQuestion, SolutionStep, define_question_generator
from mfcourse.exercises.sampling import has_zero, is_integral, sample_nonzero_integers


@define_question_generator("A least-squares line")
def generate_line_fit_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    t, b = np.arange(3) + rng.integers(1, 3), rng.integers(1, 10, 3)
    A = np.column_stack([np.ones(3), t])
    slope = (b[2] - b[0]) / 2
    x = np.array([b.mean() - slope * t[1], slope])
    if has_zero(x) or not is_integral(x):
        return None
    return GeneratedQuestion(
        prompt=(
            f"At the times $t = {format_tuple(t)}$ the readings are $b = {format_tuple(b)}$. "
            "Find $(x_1, x_2)$ for the least-squares line $x_1 + x_2 t$."
        ),
        answer=x,
        hints=[
            "The matrix $A$ has a column of ones and the column $t$.",
            r"Solve the normal equations $A^\top A x = A^\top b$.",
        ],
        steps=[
            SolutionStep(f"The design matrix is $A = {format_matrix(A)}$.", 1),
            SolutionStep(
                f"The normal equations are ${format_matrix(A.T @ A)} x = "
                f"{format_matrix(A.T @ b)}$.",
                2,
            ),
            SolutionStep(
                f"Their solution is $x = {format_tuple(x)}$. The residual "
                f"${format_tuple(b - A @ x)}$ is orthogonal to both columns.",
                2,
            ),
        ],
        mistakes=[
            (
                [b[0] - slope * t[0], slope],
                "That line passes through the first and last points, and ignores the middle one.",
            ),
            (
                A.T @ b / np.sum(A**2, axis=0),
                "Projecting on each column separately works only if the columns are orthogonal.",
            ),
            (x[::-1], "Give the intercept first, and then the slope."),
        ],
    )


@define_question_generator("The shortest solution")
def generate_minimum_norm_solution_question(rng: np.random.Generator) -> GeneratedQuestion:
    a, factor = sample_nonzero_integers(rng, 3, 3), int(rng.choice([-3, -2, 2, 3]))
    b = factor * (a @ a)
    return GeneratedQuestion(
        prompt=(
            f"$Ax = {format_exact(b)}$ has many solutions, where $A = {format_matrix([a])}$. "
            "Find the one that the pseudoinverse gives, and say why it is the shortest."
        ),
        answer=factor * a,
        hints=[
            "The shortest solution has no part in the null space, so it lies in the row space.",
            "Try a multiple of the only row.",
        ],
        steps=[
            SolutionStep(
                "A part in the null space changes nothing in $Ax$, and adds to the length. So "
                "the shortest $x$ is a multiple $c$ of the row.",
                2,
            ),
            SolutionStep(f"Then $Ax = {a @ a}c$, which gives $c = {format_exact(factor)}$.", 2),
            SolutionStep(f"So $x = {format_tuple(factor * a)}$.", 1),
        ],
        mistakes=[
            ([b / a[0], 0, 0], "That is a solution, but not the shortest."),
            (
                b / (3 * a),
                "That is a solution, but it is not a multiple of the row, so a shorter one exists.",
            ),
            (b * a, "Divide by the squared length of the row."),
        ],
    )


@define_question_generator("The condition number")
def generate_condition_number_bound_question(rng: np.random.Generator) -> GeneratedQuestion:
    smallest, condition = (
        rng.choice([0.02, 0.05, 0.1, 0.5]),
        rng.choice([200, 400, 500, 1000, 2000]),
    )
    s = np.array([condition, rng.choice([10, 20, 50]), 1]) * smallest
    percent = rng.choice([0.01, 0.02, 0.03, 0.04])
    return GeneratedQuestion(
        prompt=(
            f"A 3 × 3 matrix $A$ has the singular values ${format_tuple(s)}$. In $Ax = b$, the "
            f"vector $b$ has a relative error of {format_exact(percent)}%. How large can the "
            "relative error of $x$ be, in percent? For which directions of $b$ and of its error "
            "does that happen?"
        ),
        answer=condition * percent,
        hints=[
            r"Solving divides the part along $u_i$ by $\sigma_i$.",
            "The worst case makes $x$ as short as possible, and its error as long as possible.",
        ],
        steps=[
            SolutionStep(
                rf"The condition number is $\kappa = {format_exact(s[0])} / {format_exact(s[2])} "
                f"= {condition}$.",
                2,
            ),
            SolutionStep(
                rf"So the relative error can be ${condition} \cdot {format_exact(percent)} = "
                f"{format_exact(condition * percent)}$ percent.",
                1,
            ),
            SolutionStep(
                "That happens when $b$ lies along $u_1$ and its error lies along $u_3$.", 2
            ),
        ],
        mistakes=[
            (
                s[0] / s[1] * percent,
                "The condition number is the largest singular value over the smallest.",
            ),
            (
                percent / smallest,
                "That compares absolute errors. A relative error depends on σ₁ too.",
            ),
            (condition**2 * percent, "κ² belongs to the normal equations, not to A."),
        ],
    )
