"""Generated questions on low-rank approximation."""

import numpy as np

from mfcourse.exercises.latex import format_exact, format_matrix, format_sum, format_tuple
from mfcourse.exercises.questions import GeneratedQuestion, SolutionStep, define_question_generator


@define_question_generator("The error of a truncation")
def generate_truncation_error_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    k = int(rng.integers(2, 4))
    dropped = np.sort(rng.integers(1, 13, 3))[::-1]
    error = np.linalg.norm(dropped)
    if not error.is_integer():
        return None
    s = np.concatenate([dropped[0] + np.cumsum(rng.integers(1, 6, k))[::-1], dropped])
    return GeneratedQuestion(
        prompt=(
            f"The non-zero singular values of $A$ are ${format_tuple(s)}$. Find the smallest "
            rf"value of $\|A - X\|_F$ among all matrices $X$ of rank {k}."
        ),
        answer=error,
        hints=[
            f"Which matrix of rank {k} is closest to $A$, and which rank-1 terms does it drop?",
            "The error is the square root of the sum of the dropped squared singular values.",
        ],
        steps=[
            SolutionStep(f"By Eckart–Young, the best $X$ is the truncated SVD $A_{k}$.", 1),
            SolutionStep(f"It drops the singular values ${format_tuple(dropped)}$.", 1),
            SolutionStep(f"Their squares add: ${format_sum(dropped**2)} = {error**2:g}$.", 2),
            SolutionStep(rf"The error is $\sqrt{{{error**2:g}}} = {error:g}$.", 1),
        ],
        mistakes=[
            (dropped.sum(), "You added the dropped singular values. It is their squares that add."),
            (error**2, "That is the squared error. Take its square root."),
            (dropped[0], "That counts only the first dropped singular value. Three are dropped."),
            (np.linalg.norm(s[:k]), "That is the norm of the terms that are kept."),
        ],
    )


@define_question_generator("The best rank-1 approximation")
def generate_best_rank_one_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    # With the rows (a, b) and (b, a), the right singular vectors are along (1, 1) and (1, −1).
    a, b = rng.integers(-12, 13, 2)
    if abs(a) == abs(b) or a * b == 0 or (a + b) % 2:
        return None
    A = np.array([[a, b], [b, a]])
    v = np.array([1, np.sign(a * b)])
    w, Av = v * (1, -1), A @ v
    A1 = np.outer(Av, v) / 2
    return GeneratedQuestion(
        prompt=(
            f"The right singular vectors of $A = {format_matrix(A)}$ lie along $(1, 1)$ and "
            "$(1, -1)$. Find $A_1$, the closest matrix of rank 1."
        ),
        answer=A1,
        hints=[
            "Multiply both vectors by $A$. The one that is stretched more is along $v_1$.",
            r"$A_1 = \sigma_1 u_1 v_1^\top = (A v_1) v_1^\top$, where $v_1$ has length 1.",
        ],
        steps=[
            SolutionStep(
                f"$A$ sends ${format_tuple(v)}$ to ${format_tuple(Av)}$, and ${format_tuple(w)}$ "
                f"to ${format_tuple(A @ w)}$.",
                1,
            ),
            SolutionStep(
                rf"The first is stretched more, so $\sigma_1 = {abs(Av[0])}$ and "
                rf"$v_1 = {format_tuple(v)} / \sqrt{{2}}$.",
                2,
            ),
            SolutionStep(
                rf"$A_1 = (A v_1) v_1^\top = \tfrac12 {format_matrix(Av)} {format_matrix([v])} "
                f"= {format_matrix(A1)}$.",
                2,
            ),
        ],
        mistakes=[
            (A - A1, "That is the smaller rank-1 term. Keep the larger singular value."),
            (2 * A1, "v₁ must have length 1, which divides the outer product by 2."),
            (A1 / abs(Av[0]), "That is u₁v₁ᵀ. Multiply it by σ₁."),
        ],
    )


@define_question_generator("Storage in two factors")
def generate_storage_budget_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    m, n = 100 * rng.integers(1, 13, 2)
    percent = int(rng.choice([5, 10, 20, 25, 50]))
    budget = m * n * percent // 100
    k = budget // (m + n)
    if m == n or budget % (m + n) == 0 or k < 5:
        return None
    return GeneratedQuestion(
        prompt=(
            rf"A grey photo is a ${m} \times {n}$ matrix. It is to be stored as $PQ^\top$, with "
            f"at most {percent}% as many numbers as it has pixels. Find the largest rank $k$."
        ),
        answer=k,
        hints=[
            "Write down the shapes of $P$ and $Q$, and count their entries.",
            "The factors hold $(m + n)k$ numbers, and $k$ must be a whole number.",
        ],
        steps=[
            SolutionStep(
                rf"The limit is ${format_exact(percent / 100)} \cdot {m} \cdot {n} = {budget}$ "
                "numbers.",
                1,
            ),
            SolutionStep(
                rf"$P$ is ${m} \times k$ and $Q$ is ${n} \times k$: ${m + n}k$ numbers in all.", 2
            ),
            SolutionStep(
                rf"${m + n} \cdot {k} = {(m + n) * k}$ is within the limit, and "
                rf"${m + n} \cdot {k + 1} = {(m + n) * (k + 1)}$ is not. So $k = {k}$.",
                2,
            ),
        ],
        mistakes=[
            (k + 1, "That rank is just over the limit. Round down."),
            (budget // m, "You counted the entries of P only. Q must be stored too."),
            (budget // n, "You counted the entries of Q only. P must be stored too."),
        ],
    )
