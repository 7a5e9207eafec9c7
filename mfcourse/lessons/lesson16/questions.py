"""Generated questions on matrix completion and robust PCA."""

import numpy as np

from mfcourse.exercises.latex import (
    format_exact,
    format_matrix,
    format_tuple,
)
from mfcourse.exercises.questions import GeneratedQuestion, SolutionStep, define_question_generator
from mfcourse.exercises.sampling import has_zero, sample_vector_with_integer_norm


@define_question_generator("Thresholding singular values")
def generate_singular_value_thresholding_question(
    rng: np.random.Generator,
) -> GeneratedQuestion | None:
    s = np.sort(rng.permutation(12)[:4] + 1)[::-1]
    tau = int(rng.integers(2, 7))
    shrunk = np.maximum(s - tau, 0)
    if not s[1] > tau > s[3] or s[2] == tau:
        return None
    rank = np.count_nonzero(shrunk)
    return GeneratedQuestion(
        prompt=(
            f"$A$ has the singular values ${format_tuple(s)}$. The matrix $X$ minimises "
            rf"$\tfrac12 \|X - A\|_F^2 + \tau \|X\|_*$ with $\tau = {tau}$. Find the rank of $X$, "
            "and its nuclear norm."
        ),
        answer=[rank, shrunk.sum()],
        hints=[
            "$X$ has the same singular vectors as $A$.",
            r"Lower each singular value by $\tau$, and stop at 0.",
        ],
        steps=[
            SolutionStep(r"The minimiser soft-thresholds the singular values by $\tau$.", 2),
            SolutionStep(f"They become ${format_tuple(shrunk)}$.", 1),
            SolutionStep(
                f"So the rank is ${rank}$, and the nuclear norm is their sum, ${shrunk.sum()}$.", 2
            ),
        ],
        mistakes=[
            (
                [rank, s[s > tau].sum()],
                "That is hard thresholding. Soft-thresholding also lowers the values that remain.",
            ),
            (
                [4, np.abs(s - tau).sum()],
                "A singular value below τ becomes 0. It does not change sign.",
            ),
        ],
    )


@define_question_generator("The penalty on two factors")
def generate_minimum_factor_penalty_question(rng: np.random.Generator) -> GeneratedQuestion:
    p, q = sample_vector_with_integer_norm(rng, 3), sample_vector_with_integer_norm(rng, 2)
    length_p, length_q = np.linalg.norm(p), np.linalg.norm(q)
    sigma = length_p * length_q
    return GeneratedQuestion(
        prompt=(
            rf"$X = pq^\top$, with $p = {format_tuple(p)}$ and $q = {format_tuple(q)}$. Find the "
            r"least value of $\|P\|_F^2 + \|Q\|_F^2$ among all factors with $PQ^\top = X$."
        ),
        answer=2 * sigma,
        hints=[
            "The least value is a multiple of the nuclear norm of $X$.",
            "$X$ has rank 1. Scale $p$ and $q$ to length 1 to see its singular value.",
        ],
        steps=[
            SolutionStep(
                f"$p$ and $q$ have the lengths ${format_exact(length_p)}$ and "
                f"${format_exact(length_q)}$, so the only non-zero singular value is "
                f"${format_exact(sigma)}$.",
                2,
            ),
            SolutionStep(
                "The least penalty is twice the nuclear norm. Two factors of equal length reach "
                "it.",
                2,
            ),
            SolutionStep(f"So it is ${format_exact(2 * sigma)}$.", 1),
        ],
        mistakes=[
            (
                p @ p + q @ q,
                "That is the penalty of the given factors. Moving a scale from one to the other "
                "lowers it.",
            ),
            (sigma, "That is the nuclear norm. Each of the two factors contributes that much."),
        ],
    )


@define_question_generator("The sparse part in robust PCA")
def generate_robust_pca_sparse_part_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    L = np.outer(rng.integers(1, 4, 2), rng.integers(1, 4, 3))
    tau = int(rng.integers(2, 4))
    residual = rng.permutation([rng.integers(5, 10), -rng.integers(5, 10), 1, -1, 0, 1]).reshape(
        2, 3
    )
    if has_zero(L + residual):
        return None
    S = np.sign(residual) * np.maximum(np.abs(residual) - tau, 0)
    return GeneratedQuestion(
        prompt=(
            f"Let $M = {format_matrix(L + residual)}$, and let the low-rank part be $L = "
            rf"{format_matrix(L)}$. Find the $S$ that minimises $\tfrac12 \|M - L - S\|_F^2 + "
            rf"\tau \|S\|_1$ for $\tau = {tau}$."
        ),
        answer=S,
        hints=[
            "The objective is a sum over the entries, so each entry can be found alone.",
            "Soft-threshold each entry of $M - L$.",
        ],
        steps=[
            SolutionStep(f"$M - L = {format_matrix(residual)}$.", 1),
            SolutionStep(r"Each entry moves towards 0 by $\tau$, and stops at 0.", 2),
            SolutionStep(f"So $S = {format_matrix(S)}$: only the two outliers remain.", 2),
        ],
        mistakes=[
            (
                residual * (np.abs(residual) > tau),
                "That is hard thresholding. The large entries move towards 0 too.",
            ),
            (
                np.maximum(residual - tau, 0),
                "A large negative entry is an outlier too. Move it towards 0.",
            ),
        ],
    )
