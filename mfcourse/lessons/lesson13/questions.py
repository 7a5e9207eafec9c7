"""Generated questions on LU, Cholesky and QR."""

import numpy as np

from mfcourse.exercises.latex import (
    format_exact,
    format_matrix,
    format_tuple,
)
from mfcourse.exercises.questions import GeneratedQuestion, SolutionStep, define_question_generator
from mfcourse.exercises.sampling import has_zero, sample_nonzero_integers, sample_signed_permutation


@define_question_generator("Elimination as LU")
def generate_lu_factor_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    L = np.tril(sample_nonzero_integers(rng, 3, (3, 3)), -1) + np.eye(3)
    U = np.triu(sample_nonzero_integers(rng, 3, (3, 3)))
    A = L @ U
    partial = A - np.outer([0, *L[1:, 0]], A[0])
    if has_zero(A):
        return None
    stale = L.copy()
    stale[2, 1] = A[2, 1] / A[1, 1]
    return GeneratedQuestion(
        prompt=f"Factorise $A = {format_matrix(A)}$ as $LU$, without swapping rows. Give $L$.",
        answer=L,
        hints=[
            "$L$ has ones on its diagonal, and the multipliers of elimination below it.",
            "A multiplier is the entry to be cleared, divided by the pivot above it.",
        ],
        steps=[
            SolutionStep(
                f"The multipliers for column 1 are ${format_tuple(L[1:, 0])}$. Subtracting those "
                f"multiples of row 1 leaves ${format_matrix(partial)}$.",
                2,
            ),
            SolutionStep(
                f"The multiplier for column 2 is ${format_exact(L[2, 1])}$, which leaves $U = "
                f"{format_matrix(U)}$.",
                2,
            ),
            SolutionStep(f"So $L = {format_matrix(L)}$.", 1),
        ],
        mistakes=[
            (2 * np.eye(3) - L, "Check the signs. L holds the multiples that were subtracted."),
            (
                stale,
                "Take the last multiplier from the matrix after column 1 is cleared, not from A.",
            ),
        ],
    )


@define_question_generator("The Cholesky factor")
def generate_cholesky_factor_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    L = np.tril(sample_nonzero_integers(rng, 2, (3, 3)), -1) + np.diag(rng.integers(2, 4, 3))
    S = L @ L.T
    if has_zero(S):
        return None
    uncorrected = np.tril(L, -1) + np.diag(np.sqrt(np.diag(S)))
    return GeneratedQuestion(
        prompt=f"Find the Cholesky factor $L$ of $S = {format_matrix(S)}$.",
        answer=L,
        hints=[
            r"$S = LL^\top$, where $L$ is lower triangular with a positive diagonal.",
            "Work one column at a time. Subtract what the earlier columns already contribute.",
        ],
        steps=[
            SolutionStep(
                rf"Column 1 of $S$, divided by $\sqrt{{{S[0, 0]}}}$, is column 1 of $L$: "
                f"${format_tuple(L[:, 0])}$.",
                2,
            ),
            SolutionStep(
                "Subtracting its outer product leaves "
                f"${format_matrix(L[1:, 1:] @ L[1:, 1:].T)}$, so column 2 is "
                f"${format_tuple(L[:, 1])}$.",
                2,
            ),
            SolutionStep(
                f"That leaves ${L[2, 2] ** 2}$, whose square root is the last entry: $L = "
                f"{format_matrix(L)}$.",
                1,
            ),
        ],
        mistakes=[
            (L.T, "That is Lᵀ. The Cholesky factor is lower triangular."),
            (
                L / np.diag(L),
                "That is the L of LU. Cholesky's diagonal holds the square roots of the pivots.",
            ),
            (
                uncorrected,
                "Subtract the squares of the row's earlier entries before the square root.",
            ),
        ],
    )


@define_question_generator("A step of Gram–Schmidt")
def generate_gram_schmidt_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    a, b = sample_signed_permutation(rng, [1, 2, 2]), sample_nonzero_integers(rng, 5, 3)
    length = np.linalg.norm(a)
    if a @ b % (a @ a) or a @ b == 0:
        return None
    projection = a @ b // (a @ a) * a
    if has_zero(b - projection):
        return None
    return GeneratedQuestion(
        prompt=(
            f"The columns of $A$ are $a_1 = {format_tuple(a)}$ and $a_2 = {format_tuple(b)}$. In "
            "$A = QR$, find the direction of $q_2$. It need not have length 1."
        ),
        answer=b - projection,
        hints=[
            "$q_1$ is $a_1$ divided by its length.",
            r"Subtract from $a_2$ its projection on $q_1$, which is $(q_1^\top a_2) q_1$.",
        ],
        steps=[
            SolutionStep(
                f"$a_1$ has the length ${format_exact(length)}$, so $q_1 = a_1 / "
                f"{format_exact(length)}$.",
                1,
            ),
            SolutionStep(
                rf"$q_1^\top a_2 = {format_exact(a @ b / length)}$, so the projection is "
                f"${format_tuple(projection)}$.",
                2,
            ),
            SolutionStep(
                f"Subtracting it from $a_2$ leaves ${format_tuple(b - projection)}$, which is "
                "orthogonal to $a_1$.",
                2,
            ),
        ],
        mistakes=[
            (b + projection, "You added the projection. Subtract it."),
            (b - (a @ b) * a, "Divide a₁ by its length before you project on it."),
        ],
        is_direction=True,
    )
