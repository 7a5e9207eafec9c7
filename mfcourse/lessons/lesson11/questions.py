"""Generated questions on iterative methods."""

import numpy as np

from mfcourse.exercises.latex import (
    format_exact,
    format_matrix,
    format_tuple,
)
from mfcourse.exercises.questions import GeneratedQuestion, SolutionStep, define_question_generator
from mfcourse.exercises.sampling import has_zero, sample_nonzero_integers


@define_question_generator("A step of power iteration")
def generate_power_iteration_step_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    A, x = sample_nonzero_integers(rng, 3, (2, 2)), sample_nonzero_integers(rng, 2, 2)
    y = A @ x
    if has_zero(np.linalg.det(A), y, A.T @ y):
        return None
    return GeneratedQuestion(
        prompt=(
            f"Power iteration looks for $v_1$ of $A = {format_matrix(A)}$, from $v = "
            f"{format_tuple(x)}$. Find the direction of $v$ after one step, using only products "
            "of a matrix and a vector. It need not have length 1."
        ),
        answer=A.T @ y,
        hints=[
            r"$v_1$ is the leading eigenvector of $A^\top A$.",
            r"Multiply by $A$, and then multiply the result by $A^\top$.",
        ],
        steps=[
            SolutionStep(r"A step replaces $v$ by $A^\top (Av)$.", 1),
            SolutionStep(f"$Av = {format_tuple(y)}$.", 2),
            SolutionStep(rf"$A^\top (Av) = {format_tuple(A.T @ y)}$.", 2),
        ],
        mistakes=[
            (y, "That is Av, half of a step. Now multiply by Aᵀ."),
            (A @ y, "You multiplied by A twice. The second product is with Aᵀ."),
            (A @ A.T @ x, "That is a step towards u₁. For v₁, A acts first."),
        ],
        is_direction=True,
    )


@define_question_generator("How fast power iteration converges")
def generate_power_iteration_count_question(rng: np.random.Generator) -> GeneratedQuestion:
    ratio, second = int(rng.choice([2, 3])), rng.integers(2, 12)
    start, digits = int(rng.choice([1, 2, 5])), rng.integers(2, 5)
    reduction = start * 10**digits
    step_count = int(np.ceil(np.log(reduction) / np.log(ratio**2)))
    s = [ratio * second, second, second - 1]
    return GeneratedQuestion(
        prompt=(
            f"The singular values of $A$ begin ${format_tuple(s)}$. In power iteration, the "
            f"tangent of the angle between $v$ and $v_1$ starts at ${start}$. Find the least "
            f"number of steps that is sure to bring it below ${format_exact(10.0**-digits)}$."
        ),
        answer=step_count,
        hints=[
            r"A step multiplies by $A$ and by $A^\top$.",
            r"Each step multiplies the tangent by at most $(\sigma_2 / \sigma_1)^2$.",
        ],
        steps=[
            SolutionStep(
                r"Each step divides the tangent by at least $(\sigma_1 / \sigma_2)^2 = "
                f"{ratio**2}$.",
                2,
            ),
            SolutionStep(f"It must be divided by more than ${reduction}$.", 1),
            SolutionStep(
                f"${ratio**2}^{step_count - 1} = {ratio ** (2 * step_count - 2)}$ is too little, "
                f"and ${ratio**2}^{step_count} = {ratio ** (2 * step_count)}$ is enough. So it "
                f"takes {step_count} steps.",
                2,
            ),
        ],
        mistakes=[
            (np.ceil(np.log(reduction) / np.log(ratio)), "The rate is the square of σ₂/σ₁."),
            (step_count - 1, "After that many steps the tangent may still be too large. Round up."),
        ],
    )


@define_question_generator("The cost of sparse products")
def generate_sparse_product_cost_question(rng: np.random.Generator) -> GeneratedQuestion:
    m, n = 10_000 * rng.integers(2, 10), 1000 * rng.integers(2, 10)
    per_row, width, step_count = (
        rng.choice([20, 50, 100]),
        rng.choice([5, 10, 20]),
        rng.integers(2, 6),
    )
    entry_count = m * per_row
    millions = 2 * entry_count * width * step_count / 1e6
    return GeneratedQuestion(
        prompt=(
            rf"A sparse ${m} \times {n}$ matrix $A$ has {per_row} non-zero entries in each row. A "
            rf"step multiplies a block of {width} vectors by $A$ and then by $A^\top$. How many "
            f"millions of multiplications do {step_count} steps take, without the "
            "orthogonalisation?"
        ),
        answer=millions,
        hints=[
            "A product with one vector takes one multiplication for each non-zero entry.",
            "Count the products with one vector in all the steps.",
        ],
        steps=[
            SolutionStep(
                rf"$A$ has ${m} \cdot {per_row} = {entry_count}$ non-zero entries. Each product "
                "with a vector takes that many multiplications.",
                2,
            ),
            SolutionStep(
                rf"There are $2 \cdot {width} \cdot {step_count} = {2 * width * step_count}$ such "
                "products.",
                2,
            ),
            SolutionStep(f"That makes ${format_exact(millions)}$ million multiplications.", 1),
        ],
        mistakes=[
            (millions / 2, "Each step has two products: with A and with Aᵀ."),
            (
                millions * n / per_row,
                "That is the cost for a dense matrix. Zeros cost nothing here.",
            ),
            (millions / width, "That is for one vector. The block has more."),
        ],
    )
