"""Generated questions on computing eigenvalues."""

import numpy as np

from mfcourse.exercises.latex import (
    format_exact,
    format_matrix,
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


@define_question_generator("The Rayleigh quotient")
def generate_rayleigh_quotient_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    a, b, d = sample_nonzero_integers(rng, 6, 3)
    S, x = (
        np.array([[a, b], [b, d]]),
        sample_signed_permutation(rng, [1, int(rng.choice([2, 3]))]),
    )
    y = S @ x
    quotient = x @ y / (x @ x)
    if has_zero(y) or is_integral(quotient):
        return None
    return GeneratedQuestion(
        prompt=(
            f"The vector $x = {format_tuple(x)}$ is a guess at an eigenvector of $S = "
            rf"{format_matrix(S)}$. Find the number $\rho$ that makes $\|Sx - \rho x\|$ smallest."
        ),
        answer=quotient,
        hints=[
            "This is least squares with one unknown. Its solution is the Rayleigh quotient.",
            r"$\rho = x^\top S x / x^\top x$.",
        ],
        steps=[
            SolutionStep(r"The best $\rho$ is the Rayleigh quotient, $x^\top S x / x^\top x$.", 2),
            SolutionStep(rf"$Sx = {format_tuple(y)}$, so $x^\top S x = {x @ y}$.", 2),
            SolutionStep(rf"Dividing by $x^\top x = {x @ x}$ gives ${format_exact(quotient)}$.", 1),
        ],
        mistakes=[
            (x @ y, "x does not have length 1. Divide by xᵀx."),
            (y[0] / x[0], "That fits only the first entry of Sx."),
        ],
    )


@define_question_generator("A step of the QR algorithm")
def generate_qr_step_question(rng: np.random.Generator) -> GeneratedQuestion:
    Q = sample_rotation_matrix(rng)
    a, b = 5 * Q[:, 0]
    S = np.array([[a, b], [b, 5 * sample_nonzero_integers(rng, 4, 1)[0]]])
    R = Q.T @ S
    return GeneratedQuestion(
        prompt=(
            f"$S = {format_matrix(S)}$ has the factorisation $S = QR$ with $Q = "
            f"{format_matrix(Q)}$. Find the matrix after one step of the QR algorithm with no "
            "shift. Check that the sum of its diagonal is the same as for $S$."
        ),
        answer=R @ Q,
        hints=[
            r"$Q$ is orthogonal, so $R = Q^\top S$.",
            "A step multiplies the two factors in the opposite order.",
        ],
        steps=[
            SolutionStep(rf"$R = Q^\top S = {format_matrix(R)}$.", 2),
            SolutionStep(f"The next matrix is $RQ = {format_matrix(R @ Q)}$.", 2),
            SolutionStep(
                "Check: it is symmetric, and its diagonal still adds up to "
                f"${format_exact(S.diagonal().sum())}$.",
                1,
            ),
        ],
        mistakes=[
            (R, "That is R. The next matrix is RQ."),
            (S, "That is QR again. Multiply in the opposite order."),
            (Q @ S @ Q.T, "That is QSQᵀ. A step gives QᵀSQ."),
        ],
    )


@define_question_generator("The Wilkinson shift")
def generate_wilkinson_shift_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    v = sample_signed_permutation(rng, [1, 2])
    base, scale = rng.integers(-4, 7), rng.choice([-1, 1])
    block = base * np.eye(2) + scale * np.outer(v, v)
    T = np.pad(block, (1, 0))
    T[0, 0], T[0, 1] = rng.integers(1, 10), rng.integers(1, 4)
    T[1, 0] = T[0, 1]
    near, far = sorted([base, base + 5 * scale], key=lambda value: abs(value - T[2, 2]))
    if has_zero(block, near, far):
        return None
    return GeneratedQuestion(
        prompt=f"Find the Wilkinson shift for the next QR step on $T = {format_matrix(T)}$.",
        answer=near,
        hints=[
            "Only the last 2 × 2 block matters.",
            "Of its two eigenvalues, take the one that is nearer to the last diagonal entry.",
        ],
        steps=[
            SolutionStep(f"The last 2 × 2 block is ${format_matrix(block)}$.", 1),
            SolutionStep(
                f"Its eigenvalues add up to ${near + far}$, and their product is ${near * far}$. "
                f"They are ${near}$ and ${far}$.",
                2,
            ),
            SolutionStep(
                f"The one nearer to the last diagonal entry, ${format_exact(T[2, 2])}$, is "
                f"${near}$.",
                2,
            ),
        ],
        mistakes=[
            (
                far,
                "That is the other eigenvalue of the block. Take the one nearer to the last "
                "diagonal entry.",
            ),
            (
                T[2, 2],
                "That is the last diagonal entry. The Wilkinson shift is an eigenvalue of the "
                "last block.",
            ),
        ],
    )
