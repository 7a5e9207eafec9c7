"""Generated questions on matrix operations."""

import numpy as np

from mfcourse.exercises.latex import (
    format_exact,
    format_matrix,
    format_sum,
    format_tuple,
)
from mfcourse.exercises.questions import GeneratedQuestion, SolutionStep, define_question_generator
from mfcourse.exercises.sampling import has_zero, sample_nonzero_integers


@define_question_generator("The product of two matrices")
def generate_matrix_product_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    A, B = sample_nonzero_integers(rng, 4, (2, 2, 2))
    if has_zero(A @ B):
        return None
    products = [format_sum(A[i] * B[:, j]) for i in range(2) for j in range(2)]
    return GeneratedQuestion(
        prompt=f"Find $AB$, where $A = {format_matrix(A)}$ and $B = {format_matrix(B)}$.",
        answer=A @ B,
        hints=[
            "Entry $(i, j)$ of $AB$ is the dot product of row $i$ of $A$ and column $j$ of $B$.",
            f"For the top left entry, use ${format_tuple(A[0])}$ and ${format_tuple(B[:, 0])}$.",
        ],
        steps=[
            SolutionStep(
                f"Row 1 of $A$ with each column of $B$ gives ${products[0]}$ and ${products[1]}$.",
                2,
            ),
            SolutionStep(f"Row 2 gives ${products[2]}$ and ${products[3]}$.", 2),
            SolutionStep(f"So $AB = {format_matrix(A @ B)}$.", 1),
        ],
        mistakes=[
            (A * B, "That is the elementwise product. Take rows of A times columns of B."),
            (B @ A, "That is BA. The order matters."),
            (A @ B.T, "You used the rows of B. Use its columns."),
        ],
    )


@define_question_generator("Completing a matrix of rank 1")
def generate_rank_one_completion_question(rng: np.random.Generator) -> GeneratedQuestion:
    ratio, row = int(rng.integers(2, 6)), rng.permutation(np.arange(2, 10))[:3]
    A = np.outer([1, ratio], row)
    known = np.where([[1, 0, 1], [1, 1, 0]], A, np.nan)
    step = A[1, 0] - A[0, 0]
    return GeneratedQuestion(
        prompt=(
            f"The matrix ${format_matrix(known)}$ has rank 1. Find the unknown entry in row 1, "
            "and then the one in row 2."
        ),
        answer=[A[0, 1], A[1, 2]],
        hints=[
            "In a matrix of rank 1, every row is a multiple of one vector.",
            "The first column shows which multiple of row 1 gives row 2.",
        ],
        steps=[
            SolutionStep("Rank 1 means that row 2 is a multiple of row 1.", 1),
            SolutionStep(
                f"From the first column, the factor is ${A[1, 0]} / {A[0, 0]} = "
                f"{format_exact(ratio)}$.",
                2,
            ),
            SolutionStep(f"In row 1, ${A[1, 1]}$ divided by the factor is ${A[0, 1]}$.", 1),
            SolutionStep(f"In row 2, ${A[0, 2]}$ times the factor is ${A[1, 2]}$.", 1),
        ],
        mistakes=[
            (
                [A[1, 1] - step, A[0, 2] + step],
                "You added a constant to a row. Rank 1 means multiplying it.",
            ),
            ([A[1, 1] * ratio, A[0, 2] / ratio], "You exchanged multiplying and dividing."),
            ([A[1, 2], A[0, 1]], "Those are the right entries. Give the one in row 1 first."),
        ],
    )


@define_question_generator("A row of PQᵀ")
def generate_factor_row_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    P, Q = rng.integers(1, 5, (2, 3, 2))
    if np.linalg.matrix_rank(Q) < 2 or len(np.unique(Q, axis=0)) < 3:
        return None
    i = int(rng.integers(3))
    terms = P[i, :, None] * Q.T
    return GeneratedQuestion(
        prompt=(
            f"Three people have the factors $P = {format_matrix(P)}$, and three films have $Q = "
            rf"{format_matrix(Q)}$. Find the ratings of person {i + 1} in $R = PQ^\top$."
        ),
        answer=Q @ P[i],
        hints=[
            "Each person is a row of $P$, and each film is a row of $Q$.",
            r"$r_{ij} = p_i^\top q_j$. Keep $i$ fixed, and take each film in turn.",
        ],
        steps=[
            SolutionStep(f"Person {i + 1} is row {i + 1} of $P$: ${format_tuple(P[i])}$.", 1),
            SolutionStep(
                f"The first factor contributes ${format_tuple(terms[0])}$, and the second "
                f"${format_tuple(terms[1])}$.",
                2,
            ),
            SolutionStep(f"Their sum is the row of ratings, ${format_tuple(Q @ P[i])}$.", 2),
        ],
        mistakes=[
            (P @ Q[i], "That is a column of R: one film, rated by everyone."),
            (terms[0], "That is only the first outer product. Add the second."),
        ],
    )
