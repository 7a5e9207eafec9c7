"""Generated questions on bases and linear maps."""

import numpy as np

from mfcourse.exercises.latex import (
    format_matrix,
    format_operand,
    format_tuple,
)
from mfcourse.exercises.questions import GeneratedQuestion, SolutionStep, define_question_generator
from mfcourse.exercises.sampling import has_zero, sample_nonzero_integers, sample_unimodular_matrix


@define_question_generator("Coordinates in a basis")
def generate_basis_coordinates_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    B, c = sample_unimodular_matrix(rng), sample_nonzero_integers(rng, 4, 2)
    p = B @ c
    if has_zero(p):
        return None
    return GeneratedQuestion(
        prompt=(
            f"Find the coordinates of the point ${format_tuple(p)}$ in the basis $b_1 = "
            f"{format_tuple(B[:, 0])}$, $b_2 = {format_tuple(B[:, 1])}$."
        ),
        answer=c,
        hints=[
            "The coordinates are the numbers with $c_1 b_1 + c_2 b_2$ equal to the point.",
            "That is one equation for each entry. Solve the two equations together.",
        ],
        steps=[
            SolutionStep(
                f"With the basis vectors as columns, solve ${format_matrix(B)} c = "
                f"{format_matrix(p)}$.",
                2,
            ),
            SolutionStep(
                f"The inverse of this matrix is ${format_matrix(np.linalg.inv(B))}$. Elimination "
                "works too.",
                2,
            ),
            SolutionStep(f"So $c = {format_tuple(c)}$.", 1),
        ],
        mistakes=[
            (B @ p, "That is Bp. The coordinates solve Bc = p."),
            (
                np.linalg.solve(B.T, p),
                "You put the basis vectors in rows. They are the columns of B.",
            ),
            (B.T @ p, "Those are dot products with b₁ and b₂. Solve Bc = p instead."),
        ],
    )


@define_question_generator("The matrix of a linear map")
def generate_linear_map_matrix_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    A = sample_nonzero_integers(rng, 4, (2, 2))
    t = int(rng.choice([-2, -1, 1, 2]))
    images = A @ np.array([[1, t], [0, 1]])
    if has_zero(images):
        return None
    return GeneratedQuestion(
        prompt=(
            f"A linear map sends $(1, 0)$ to ${format_tuple(images[:, 0])}$, and $({t}, 1)$ to "
            f"${format_tuple(images[:, 1])}$. Find its matrix."
        ),
        answer=A,
        hints=[
            "The columns of the matrix are the images of $(1, 0)$ and $(0, 1)$.",
            "Write $(0, 1)$ as a linear combination of the two given vectors.",
        ],
        steps=[
            SolutionStep("Column 1 is the image of $(1, 0)$, which is given.", 1),
            SolutionStep(rf"$(0, 1) = ({t}, 1) - {format_operand(t)} \cdot (1, 0)$.", 1),
            SolutionStep(
                f"By linearity its image is ${format_tuple(images[:, 1])} - {format_operand(t)} "
                rf"\cdot {format_tuple(A[:, 0])} = {format_tuple(A[:, 1])}$.",
                2,
            ),
            SolutionStep(f"So the matrix is ${format_matrix(A)}$.", 1),
        ],
        mistakes=[
            (
                images,
                "Column 2 must be the image of (0, 1), which is not one of the given vectors.",
            ),
            (A.T, "You wrote the images as rows. They are the columns."),
        ],
    )


@define_question_generator("A vector in the null space")
def generate_null_vector_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    C, w = sample_unimodular_matrix(rng), sample_nonzero_integers(rng, 3, 2)
    A = np.column_stack([C, C @ w])
    if has_zero(A):
        return None
    x = np.append(w, -1)
    return GeneratedQuestion(
        prompt=f"Find a non-zero vector in the null space of $A = {format_matrix(A)}$.",
        answer=x,
        hints=[
            "$Ax$ is a linear combination of the columns. Which combination is zero?",
            "Write column 3 as a linear combination of columns 1 and 2.",
        ],
        steps=[
            SolutionStep("The null space holds the solutions of $Ax = 0$.", 1),
            SolutionStep(
                f"Solving two equations shows that column 3 is ${w[0]}$ times column 1 plus "
                f"${w[1]}$ times column 2.",
                3,
            ),
            SolutionStep(
                f"Subtracting column 3 leaves zero, so $x = {format_tuple(x)}$, or any non-zero "
                "multiple.",
                1,
            ),
        ],
        mistakes=[
            (np.append(w, 1), "Check the sign of the last entry: column 3 must be subtracted."),
            (A[0], "That is a row of A. A vector in the null space is orthogonal to every row."),
        ],
        is_direction=True,
    )
