"""Generated questions on the geometry of the SVD."""

import numpy as np

from mfcourse.exercises.latex import (
    format_matrix,
    format_tuple,
)
from mfcourse.exercises.questions import GeneratedQuestion, SolutionStep, define_question_generator
from mfcourse.exercises.sampling import has_zero, sample_nonzero_integers, sample_rotation_matrix


@define_question_generator("Singular values by hand")
def generate_singular_values_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    # A is a symmetric matrix with integer eigenvalues, with its rows exchanged and perhaps negated.
    v = sample_nonzero_integers(rng, 2, 2)
    shift, scale = sample_nonzero_integers(rng, 4, 2)
    A = (shift * np.eye(2) + scale * np.outer(v, v))[::-1] * rng.choice([-1, 1], (2, 1))
    s = np.sort(np.abs([shift, shift + scale * v @ v]))[::-1]
    if s[0] > 7 or s.prod() > 24 or s[0] == s[1] or has_zero(s, A):
        return None
    G = A.T @ A
    return GeneratedQuestion(
        prompt=f"Find the two singular values of $A = {format_matrix(A)}$, the larger first.",
        answer=s,
        hints=[
            r"Start from $A^\top A$.",
            "The singular values are the square roots of its eigenvalues.",
        ],
        steps=[
            SolutionStep(rf"$A^\top A = {format_matrix(G)}$.", 2),
            SolutionStep(
                rf"Its eigenvalues solve $\lambda^2 - {np.sum(s**2)}\lambda + {np.prod(s**2)} = "
                f"0$. They are ${s[0] ** 2}$ and ${s[1] ** 2}$.",
                2,
            ),
            SolutionStep(
                rf"Their square roots are $\sigma_1 = {s[0]}$ and $\sigma_2 = {s[1]}$.", 1
            ),
        ],
        mistakes=[
            (s**2, "Those are the eigenvalues of AᵀA. Take their square roots."),
            (
                np.sqrt(np.sort(np.diag(G))[::-1]),
                "Those are the lengths of the columns. You need the eigenvalues of AᵀA, not its "
                "diagonal.",
            ),
        ],
    )


@define_question_generator("Rotate, stretch, rotate")
def generate_svd_stages_question(rng: np.random.Generator) -> GeneratedQuestion:
    V = sample_rotation_matrix(rng)
    U = np.array([[0, -1], [1, 0]]) * rng.choice([-1, 1])
    s = np.sort(rng.permutation([1, 2, 3, 4])[:2])[::-1]
    x = 5 * sample_nonzero_integers(rng, 2, 2)
    c = V.T @ x
    return GeneratedQuestion(
        prompt=(
            rf"$A = U \Sigma V^\top$, with $U = {format_matrix(U)}$, $\Sigma = "
            f"{format_matrix(np.diag(s))}$ and $V = {format_matrix(V)}$. Find $Ax$ for $x = "
            f"{format_tuple(x)}$, one stage at a time."
        ),
        answer=U @ (s * c),
        hints=[
            "The factor that is nearest to $x$ acts first.",
            r"$V^\top x$ holds the dot products of $x$ with the *columns* of $V$.",
        ],
        steps=[
            SolutionStep(rf"Rotate: $V^\top x = {format_tuple(c)}$.", 2),
            SolutionStep(f"Stretch along the axes: ${format_tuple(s * c)}$.", 1),
            SolutionStep(f"Rotate by $U$: $Ax = {format_tuple(U @ (s * c))}$.", 2),
        ],
        mistakes=[
            (U @ (s * (V @ x)), "You multiplied by V. The first stage is Vᵀ."),
            (V.T @ (s * (U @ x)), "You applied the factors from left to right. Vᵀ acts first."),
            (s * c, "That is after two stages. Multiply by U too."),
        ],
    )


@define_question_generator("The first principal component")
def generate_principal_component_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    v, mean = np.array([rng.integers(1, 3), rng.choice([-2, -1, 1, 2])]), rng.integers(4, 10, 2)
    w = np.array([-v[1], v[0]])
    X = rng.permutation(np.array([2 * v, -2 * v, w, -w]))
    if abs(v[0]) == abs(v[1]) or has_zero(X + mean):  # (1, ±1) is visible from symmetry
        return None
    G, length = X.T @ X, v @ v
    return GeneratedQuestion(
        prompt=(
            "Find the direction of the first principal component of the four points "
            f"{', '.join(f'${format_tuple(point)}$' for point in X + mean)}. It need not have "
            "length 1."
        ),
        answer=v,
        hints=[
            "Subtract the mean point first. The centred points are the rows of $X$.",
            r"The direction is the eigenvector of $X^\top X$ with the larger eigenvalue.",
        ],
        steps=[
            SolutionStep(
                f"The mean is ${format_tuple(mean)}$. Subtracting it gives $X = "
                f"{format_matrix(X)}$.",
                2,
            ),
            SolutionStep(
                rf"$X^\top X = {format_matrix(G)}$ has the eigenvalues ${8 * length}$ and "
                f"${2 * length}$.",
                2,
            ),
            SolutionStep(f"The eigenvector for the larger one is along ${format_tuple(v)}$.", 1),
        ],
        mistakes=[
            (w, "That is the second component, along which the variance is smallest."),
            (mean, "That points at the mean. Centre the points first."),
        ],
        is_direction=True,
    )
