"""Generated questions on rounding, stability and reflections."""

import numpy as np

from mfcourse.exercises.latex import (
    format_exact,
    format_tuple,
)
from mfcourse.exercises.questions import GeneratedQuestion, SolutionStep, define_question_generator
from mfcourse.exercises.sampling import (
    has_zero,
    is_integral,
    sample_nonzero_integers,
    sample_rotation_matrix,
    sample_signed_permutation,
)


@define_question_generator("Rounding and cancellation")
def generate_cancellation_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    a, b = int(rng.integers(200, 900)), rng.integers(451, 900) / 100
    c = a + int(b) - int(rng.integers(1, 4))
    if not b % 1 > 0.5:
        return None
    rounded = round(a + b)
    return GeneratedQuestion(
        prompt=(
            "A computer rounds the result of every operation to the nearest number with three "
            f"significant decimal digits. Find what it gets for $({a} + {format_exact(b)}) - "
            f"{c}$, and then for $({a} - {c}) + {format_exact(b)}$."
        ),
        answer=[rounded - c, a - c + b],
        hints=[
            "Round after each operation, not only at the end.",
            "A number in the hundreds has no digits left after the decimal point.",
        ],
        steps=[
            SolutionStep(
                f"${a} + {format_exact(b)} = {format_exact(a + b)}$ is rounded to ${rounded}$.", 2
            ),
            SolutionStep(
                f"Subtracting ${c}$ is exact and gives ${rounded - c}$. It exposes the earlier "
                "error.",
                1,
            ),
            SolutionStep(
                f"In the other order, ${a} - {c} = {a - c}$ is exact, and so is the sum, "
                f"${format_exact(a - c + b)}$.",
                2,
            ),
        ],
        mistakes=[
            (
                [a - c + b, a - c + b],
                "That is exact arithmetic. Round the first sum to three digits.",
            ),
            ([rounded - c - 1, a - c + b], "You cut the digits off. Round to the nearest number."),
            (
                [rounded - c, rounded - c],
                "In the second order the numbers are small, so three digits lose nothing.",
            ),
        ],
    )


@define_question_generator("A Householder reflection")
def generate_householder_reflection_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    x, y = sample_signed_permutation(rng, [1, 2, 2]), sample_nonzero_integers(rng, 4, 3)
    shift = np.sign(x[0]) * np.linalg.norm(x) * np.eye(3)[0]
    w, other = x + shift, x - shift
    factor = 2 * (w @ y) / (w @ w)
    if not is_integral(factor) or has_zero(factor, y - factor * w):
        return None
    return GeneratedQuestion(
        prompt=(
            f"A Householder reflection $H$ sends $x = {format_tuple(x)}$ to a multiple of $e_1$, "
            f"with the sign that avoids cancellation. Find $Hy$ for $y = {format_tuple(y)}$, "
            "without forming $H$."
        ),
        answer=y - factor * w,
        hints=[
            r"The mirror is orthogonal to $w = x + \operatorname{sign}(x_1) \|x\| e_1$.",
            r"$Hy = y - 2 \dfrac{w^\top y}{w^\top w} w$.",
        ],
        steps=[
            SolutionStep(
                rf"$\|x\| = {format_exact(abs(shift[0]))}$. Adding it to $x_1$ with the same sign "
                f"gives $w = {format_tuple(w)}$.",
                2,
            ),
            SolutionStep(
                rf"$w^\top y = {format_exact(w @ y)}$ and $w^\top w = {format_exact(w @ w)}$, so "
                rf"$2 w^\top y / w^\top w = {format_exact(factor)}$.",
                2,
            ),
            SolutionStep(
                f"Subtracting that multiple of $w$ gives $Hy = {format_tuple(y - factor * w)}$.", 1
            ),
        ],
        mistakes=[
            (
                y - factor * w / 2,
                "That is the projection on the mirror. A reflection goes twice as far.",
            ),
            (
                y - 2 * (other @ y) / (other @ other) * other,
                "You chose the sign that subtracts. Give ‖x‖ the sign of x₁.",
            ),
        ],
    )


@define_question_generator("Backward and forward error")
def generate_forward_error_question(rng: np.random.Generator) -> GeneratedQuestion:
    largest, condition = int(rng.choice([2, 4, 5, 10])), int(rng.choice([20, 50, 100, 200]))
    x_hat = 5 * sample_rotation_matrix(rng)[:, 0]
    residual = rng.choice([0.005, 0.01]) * sample_rotation_matrix(rng)[:, 0]
    size = np.linalg.norm(residual)
    percent = 100 * size / (5 * largest)
    return GeneratedQuestion(
        prompt=(
            "A 2 × 2 matrix $A$ has the singular values "
            f"${format_tuple([largest, largest / condition])}$. A solver of $Ax = b$ returns "
            rf"$\hat x = {format_tuple(x_hat)}$, with the residual ${format_tuple(residual)}$. "
            "Find the backward error, and the bound on the forward error, both in percent."
        ),
        answer=[percent, condition * percent],
        hints=[
            r"The backward error is $\eta = \|b - A\hat x\| / (\|A\|_2 \|\hat x\|)$.",
            r"The forward error is at most $\kappa \eta$.",
        ],
        steps=[
            SolutionStep(
                rf"The residual has the length ${format_exact(size)}$, and $\|\hat x\| = 5$.", 1
            ),
            SolutionStep(
                rf"With $\|A\|_2 = {largest}$, the backward error is ${format_exact(size)} / "
                f"{5 * largest}$, or ${format_exact(percent)}$ percent.",
                2,
            ),
            SolutionStep(
                rf"$\kappa = {condition}$, so the forward error is at most "
                f"${format_exact(condition * percent)}$ percent.",
                2,
            ),
        ],
        mistakes=[
            (
                [percent, percent],
                "A small backward error is not a small forward error. Multiply by κ.",
            ),
            (
                [percent * largest, condition * percent * largest],
                "Divide the residual by ‖A‖₂ too.",
            ),
            (
                [percent / 100, condition * percent / 100],
                "Those are fractions. Give them in percent.",
            ),
        ],
        tolerance=0.0006,
    )
