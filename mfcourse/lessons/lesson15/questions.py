"""Generated questions on principal component analysis."""

import numpy as np

from mfcourse.exercises.latex import (
    format_exact,
    format_matrix,
    format_sum,
    format_tuple,
)
from mfcourse.exercises.questions import GeneratedQuestion, SolutionStep, define_question_generator
from mfcourse.exercises.sampling import (
    has_zero,
    is_integral,
    sample_nonzero_integers,
    sample_rotation_matrix,
)


@define_question_generator("Explained variance")
def generate_explained_variance_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    s = np.sort(rng.permutation(12)[:3] + 1)[::-1]
    m, total = int(rng.choice([5, 6, 11, 21, 26])), np.sum(s**2)
    if total > 100:
        return None
    variance, fraction = s[0] ** 2 / (m - 1), s[0] ** 2 / total
    return GeneratedQuestion(
        prompt=(
            f"A centred table with {m} rows has the singular values ${format_tuple(s)}$. Find "
            "the variance along the first principal component, and its fraction of the total "
            "variance."
        ),
        answer=[variance, fraction],
        hints=[
            r"The covariance matrix is $X^\top X / (m - 1)$.",
            r"Its eigenvalues are $\sigma_i^2 / (m - 1)$.",
        ],
        steps=[
            SolutionStep(
                rf"The variance is $\sigma_1^2 / (m - 1) = {s[0] ** 2} / {m - 1} = "
                f"{format_exact(variance)}$.",
                2,
            ),
            SolutionStep(
                f"The squared singular values add up to ${format_sum(s**2)} = {total}$.", 1
            ),
            SolutionStep(
                f"The factor $m - 1$ cancels, so the fraction is ${format_exact(fraction)}$.", 2
            ),
        ],
        mistakes=[
            (
                [variance, s[0] / s.sum()],
                "The fraction compares the squares of the singular values.",
            ),
            ([s[0] ** 2 / m, fraction], "Divide by m − 1, not by m."),
            ([s[0] ** 2, fraction], "σ₁² is a sum of squares. Divide it by m − 1."),
        ],
    )


@define_question_generator("Reconstructing a new row")
def generate_pca_reconstruction_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    v, mean = sample_rotation_matrix(rng)[:, 0], rng.integers(10, 21, 2)
    centred = 5 * sample_nonzero_integers(rng, 2, 2)
    x, score = mean + centred, centred @ v
    if has_zero(x) or is_integral(score * v):
        return None
    return GeneratedQuestion(
        prompt=(
            f"PCA on the training rows found the mean ${format_tuple(mean)}$ and the first "
            f"component ${format_tuple(v)}$. A new row is ${format_tuple(x)}$. Find its "
            "reconstruction from one component."
        ),
        answer=mean + score * v,
        hints=[
            "Subtract the training mean, and find the score along the component.",
            "The reconstruction is the mean plus the score times the component.",
        ],
        steps=[
            SolutionStep(f"The centred row is ${format_tuple(centred)}$.", 1),
            SolutionStep(
                f"Its score is the dot product with the component, ${format_exact(score)}$.", 2
            ),
            SolutionStep(
                f"The mean plus ${format_tuple(score * v)}$ is ${format_tuple(mean + score * v)}$.",
                2,
            ),
        ],
        mistakes=[
            (score * v, "Add the mean back."),
            (
                (x @ v) * v,
                "Subtract the training mean before you project, and add it back afterwards.",
            ),
            (mean + (x @ v) * v, "Subtract the training mean before you find the score."),
        ],
    )


@define_question_generator("PCA after standardising")
def generate_standardised_variances_question(rng: np.random.Generator) -> GeneratedQuestion:
    a, b = rng.permutation([2, 3, 4, 5, 10, 20])[:2]
    correlation = int(sample_nonzero_integers(rng, 9, 1)[0]) / 10
    c = correlation * a * b
    signs = np.array([1, -1])
    return GeneratedQuestion(
        prompt=(
            f"Two columns have the covariance matrix ${format_matrix([[a**2, c], [c, b**2]])}$. "
            "Both are now standardised. Find the variances along the two principal components, "
            "the larger first."
        ),
        answer=1 + signs * abs(correlation),
        hints=[
            "Standardising divides each column by its standard deviation.",
            "The new covariance matrix has ones on its diagonal, and the correlation elsewhere.",
        ],
        steps=[
            SolutionStep(f"The standard deviations are ${a}$ and ${b}$.", 1),
            SolutionStep(
                "The new covariance matrix is "
                f"${format_matrix([[1, correlation], [correlation, 1]])}$.",
                2,
            ),
            SolutionStep(
                "Its eigenvectors lie along $(1, 1)$ and $(1, -1)$, and its eigenvalues are "
                f"${format_tuple(1 + signs * abs(correlation))}$.",
                2,
            ),
        ],
        mistakes=[
            (
                1 + signs * abs(c) / (a * b) ** 2,
                "Divide the covariance by the standard deviations, not by the variances.",
            ),
            (
                [1, 1],
                "Those are the variances of the columns. The components are the eigenvectors.",
            ),
        ],
    )
