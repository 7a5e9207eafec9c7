"""Generated questions on eigenvalues and eigenvectors."""

import numpy as np

from mfcourse.exercises.latex import (
    format_matrix,
    format_operand,
    format_tuple,
)
from mfcourse.exercises.questions import GeneratedQuestion, SolutionStep, define_question_generator
from mfcourse.exercises.sampling import has_zero, sample_nonzero_integers, sample_unimodular_matrix


def _sample_diagonalisable_matrix(
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return A with non-zero one-digit entries, its descending eigenvalues, and their vectors."""
    while True:
        Q, values = sample_unimodular_matrix(rng), np.sort(sample_nonzero_integers(rng, 5, 2))[::-1]
        A = np.rint(Q * values @ np.linalg.inv(Q)).astype(int)
        if values[0] != values[1] and np.abs(A).max() <= 9 and not has_zero(A):
            return A, values, Q


@define_question_generator("Eigenvalues by hand")
def generate_eigenvalues_question(rng: np.random.Generator) -> GeneratedQuestion:
    A, values, _ = _sample_diagonalisable_matrix(rng)
    trace, det = values.sum(), values.prod()
    return GeneratedQuestion(
        prompt=f"Find the two eigenvalues of $A = {format_matrix(A)}$, the larger first.",
        answer=values,
        hints=[
            r"Solve $\det(A - \lambda I) = 0$.",
            r"For a 2 × 2 matrix this is $\lambda^2 - (a + d)\lambda + (ad - bc) = 0$.",
        ],
        steps=[
            SolutionStep(rf"The diagonal adds up to ${trace}$, and $\det A = {det}$.", 2),
            SolutionStep(
                rf"So $\det(A - \lambda I) = \lambda^2 - {format_operand(trace)}\lambda + "
                f"{format_operand(det)}$.",
                1,
            ),
            SolutionStep(
                f"The roots are ${values[0]}$ and ${values[1]}$: their sum is ${trace}$ and "
                f"their product is ${det}$.",
                2,
            ),
        ],
        mistakes=[
            (
                np.sort(np.diag(A))[::-1],
                "The diagonal entries are the eigenvalues only for a triangular matrix.",
            ),
            (
                -values[::-1],
                "Check the signs. The eigenvalues must add up to the sum of the diagonal.",
            ),
        ],
    )


@define_question_generator("An eigenvector")
def generate_eigenvector_question(rng: np.random.Generator) -> GeneratedQuestion:
    A, values, Q = _sample_diagonalisable_matrix(rng)
    shifted = A - values[0] * np.eye(2)
    return GeneratedQuestion(
        prompt=(
            f"One eigenvalue of $A = {format_matrix(A)}$ is ${values[0]}$. Find an eigenvector "
            "$v$ for it, and check it by finding $Av$."
        ),
        answer=Q[:, 0],
        hints=[
            r"An eigenvector solves $(A - \lambda I)v = 0$.",
            "The two rows are dependent. Find a vector that is orthogonal to a non-zero row.",
        ],
        steps=[
            SolutionStep(rf"$A - \lambda I = {format_matrix(shifted)}$.", 2),
            SolutionStep(
                f"The vector $v = {format_tuple(Q[:, 0])}$ is orthogonal to both rows, so this "
                "matrix sends it to zero.",
                2,
            ),
            SolutionStep(
                rf"Check: $Av = {format_tuple(A @ Q[:, 0])}$, which is $\lambda v$. Any non-zero "
                "multiple of $v$ is right too.",
                1,
            ),
        ],
        mistakes=[
            (shifted[0], "That is a row of A − λI. The eigenvector is orthogonal to it."),
            (
                Q[:, 1],
                "That is an eigenvector for the other eigenvalue. A column of A − λI gives that "
                "one.",
            ),
        ],
        is_direction=True,
    )


@define_question_generator("Powers in the eigenbasis")
def generate_matrix_power_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    Q, c = sample_unimodular_matrix(rng), sample_nonzero_integers(rng, 2, 2)
    values = np.array([rng.choice([2, -2, 3]), rng.choice([1, -1])])
    x, stretched = Q @ c, c * values**3
    if has_zero(x, Q @ stretched):
        return None
    return GeneratedQuestion(
        prompt=(
            f"$A$ has the eigenvector $v_1 = {format_tuple(Q[:, 0])}$ with eigenvalue "
            f"${values[0]}$, and $v_2 = {format_tuple(Q[:, 1])}$ with eigenvalue ${values[1]}$. "
            f"Find $A^3 x$ for $x = {format_tuple(x)}$, without finding $A$."
        ),
        answer=Q @ stretched,
        hints=[
            "First find the coordinates of $x$ in the basis $v_1, v_2$.",
            "Each multiplication by $A$ multiplies each coordinate by its eigenvalue.",
        ],
        steps=[
            SolutionStep(f"Solving $c_1 v_1 + c_2 v_2 = x$ gives $c = {format_tuple(c)}$.", 2),
            SolutionStep(
                rf"Multiplying by $\lambda_i^3$ gives the coordinates ${format_tuple(stretched)}$.",
                2,
            ),
            SolutionStep(
                f"That combination of $v_1$ and $v_2$ is ${format_tuple(Q @ stretched)}$.", 1
            ),
        ],
        mistakes=[
            (
                stretched,
                "Those are the coordinates in the eigenbasis. Combine v₁ and v₂ with them.",
            ),
            (Q @ (3 * values * c), "Three steps multiply by λ³, not by 3λ."),
            (
                x * values**3,
                "The eigenvalues scale the coordinates in the eigenbasis, not the entries of x.",
            ),
        ],
    )
