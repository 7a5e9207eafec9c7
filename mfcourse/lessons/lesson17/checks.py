"""Checks for lesson 17: embeddings and low rank in neural networks."""

from typing import Any

import numpy as np
from numpy.linalg import matrix_rank, norm

from mfcourse.exercises.answers import (
    call_answer,
    close,
    match_known_mistake,
    parse_array,
    scalar,
    unpack_answer,
)
from mfcourse.exercises.checker import define
from mfcourse.exercises.memory import DENSE_TEST_SIZE, allocates_dense_matrix
from mfcourse.exercises.named_answers import assert_boolean_answers
from mfcourse.exercises.stages import prefix_errors_with_stage
from mfcourse.exercises.verdicts import Wrong


@define(
    "17.1",
    "information",
    solution="""
    expected = 200 * 100 / 10_000
    information = np.log(16 / expected)
    """,
    hints=[
        "First find the count that chance would give: the row's total times the column's total, "
        "over the total of the table.",
        "Divide the real count by that one, and take the natural logarithm, `np.log`.",
    ],
)
def check_pmi_by_hand(answer: Any, expected: Any) -> str:
    value = scalar(answer)
    if close(value, expected, 0.025):
        return "Chance would give 2. The pair is 8 times as common, and ln 8 = 2.08."
    known_mistakes = {
        8: "That is the ratio of the count to chance. Take its logarithm.",
        2: "That is the count that chance would give. Compare the real count with it.",
        3: "That is the logarithm to base 2, which many books use. We use `np.log`.",
        np.log10(8): "That is the logarithm to base 10. We use `np.log`.",
        -expected: "The ratio is inverted: the real count is the numerator.",
        np.log(16): "That is the logarithm of the count. First divide it by what chance gives.",
        np.log(16 / 20_000): "You left out the total of the table.",
    }
    raise Wrong(
        match_known_mistake(value, known_mistakes.items(), 0.025)
        or "Start with the count that chance would give."
    )


@define(
    "17.2",
    "shifted_ppmi",
    solution="""
    def shifted_ppmi(C, b):
        expected = np.outer(C.sum(axis=1), C.sum(axis=0)) / C.sum()
        return np.log(np.maximum(C / (b * expected), 1))
    """,
    hints=[
        "Subtracting $\\ln b$ from a logarithm is the same as dividing by $b$ inside it.",
        "A logarithm is negative where its argument is below 1. Replace such ratios by 1 first, "
        "and you never meet $\\ln 0$.",
    ],
)
def check_shifted_ppmi(shifted_ppmi: Any, solution: Any) -> str:
    wide = np.array([[40.0, 0, 3, 1], [2, 9, 0, 30], [1, 12, 25, 4]])
    for C, b in [(wide, 2), (wide.T, 1.5), (wide[:, :3], 1)]:
        with np.errstate(divide="ignore"):  # a correct answer may clip ln 0 = -inf to 0
            actual = parse_array(call_answer(shifted_ppmi, C, b), C.shape, "Your result")
        if close(actual, solution(C, b), 1e-4):
            continue
        ppmi = solution(C, 1)
        known_mistakes = [
            (ppmi, "`b` has no effect yet."),
            (
                ppmi - np.log(b),
                "Subtract ln b first, and only then replace the negative entries by 0.",
            ),
            (solution(C, np.exp(b)), "You subtract b. The shift is ln b."),
            (solution(C, 1 / b), "You add ln b. Subtract it."),
        ]
        cause = (
            match_known_mistake(actual, known_mistakes)
            or "Compare each count with b times what chance would give."
        )
        raise Wrong(f"For b = {b} your matrix is not the shifted PPMI. {cause}")
    return "A larger b keeps only the strongest associations, so the matrix gets sparser."


@define(
    "17.3",
    "table_gradient",
    solution="""
    def table_gradient(ids, D, n):
        G = np.zeros((n, D.shape[1]))
        for i, row in zip(ids, D):  # or np.add.at(G, ids, D)
            G[i] += row
        return G
    """,
    hints=[
        "Try `ids = [0, 1]` and then `ids = [0, 0]`, with `D = np.ones((2, 3))` and `n = 2`. What "
        "should row 0 be?",
        "`G[ids] += D` writes a repeated row several times, and only the last write stays. Add "
        "the rows of `D` one at a time.",
    ],
)
def check_embedding_gradient(table_gradient: Any, solution: Any) -> str:
    rng = np.random.default_rng(17)
    for ids, n, width in [([2, 0, 3], 5, 2), ([1, 3, 1, 0, 1], 4, 2), ([4, 4, 2, 2], 6, 3)]:
        D = rng.integers(-9, 9, (len(ids), width)) + 0.5
        actual = parse_array(
            call_answer(table_gradient, np.array(ids), D, n), (n, width), "Your result"
        )
        for i, (row, expected) in enumerate(zip(actual, solution(ids, D, n))):
            if not close(row, expected, 1e-4):
                raise Wrong(
                    f"For ids = {ids}, row {i} of your result is {row.tolist()}, but "
                    f"that of XᵀD is {expected.tolist()}."
                )
    n = DENSE_TEST_SIZE
    if allocates_dense_matrix(table_gradient, np.arange(n), np.ones((n, 2)), n):
        raise Wrong("The numbers are right, but you build X, which is too large for a real text.")
    return "A word that is used three times gets three corrections. `np.add.at` does this too."


@define(
    "17.4",
    "largest_rank",
    solution="""
    # 900 k < 180,000 means k < 200.
    largest_rank = 199
    """,
    hints=[
        "Count the numbers in the whole matrix, and those in a $300 \\times k$ and a "
        "$600 \\times k$ factor.",
        "Solve $(m + n)k < mn$ for a whole number $k$. Equal is not fewer.",
    ],
)
def check_max_rank_that_saves_parameters(answer: Any, expected: Any) -> str:
    k = scalar(answer)
    if k == expected:
        return "At k = 200 both hold 180,000 numbers. A real saving needs a far lower rank."
    if k == expected + 1:
        raise Wrong("At that rank the factors hold exactly as many numbers as the matrix.")
    if k in (299, 300):
        raise Wrong("A rank below 300 is not enough: there are two factors to store.")
    raise Wrong(
        f"At k = {k:g} the factors hold {900 * k:,.0f} numbers. Find the largest whole k at which "
        "they hold fewer than the matrix."
    )


@define(
    "17.5",
    "claims",
    solution="""
    claims = {
        "a": True,  # B = 0, so W + BA = W
        "b": False,  # each factor's gradient is a product with the other, so both stay 0
        "c": False,  # BA has rank at most 2, and W is still there
        "d": True,  # W + BA can be added up once, and has the shape of W
    }
    """,
    hints=[
        "For (a) and (b), put zeros into $W + BA$ and into the two gradients.",
        "For (c) and (d), take $W = I$ and a tiny $BA$. What rank and shape has the sum?",
    ],
)
def check_lora_true_false_claims(answer: Any, expected: Any) -> str:
    feedback = {
        "a": "What is BA when B is all zeros?",
        "b": "Work out both gradients when A and B are all zeros.",
        "c": "Which matrix is a product of thin factors: BA, or W + BA?",
        "d": "After training, BA does not change. How often must it be added to W?",
    }
    assert_boolean_answers(answer, expected, feedback)
    return "LoRA starts from the trained network, and ends with one of the same size."


@define(
    "17.6",
    "lower_rank",
    solution="""
    def lower_rank(W, k):
        U, s, Vt = mf.svd(W)
        return -U[:, :k] * s[:k], Vt[:k]  # cancel k of the rank-1 terms
    """,
    hints=[
        "Write $W$ as a sum of $n$ matrices of rank 1. What could $BA$ do to $k$ of them?",
        "Make $BA = -W_k$, where $W_k$ is the truncated SVD. Cancelling $k$ columns works too.",
    ],
)
def check_rank_reducing_update(lower_rank: Any) -> str:
    rng = np.random.default_rng(17)
    for n, k in [(5, 2), (4, 1), (7, 3)]:
        W = rng.standard_normal((n, n))
        B, A = unpack_answer(call_answer(lower_rank, W, k), "B, A", "Your result")
        update = parse_array(B, (n, k), "B") @ parse_array(A, (k, n), "A")
        tolerance = 1e-5 * norm(W)  # above the rounding error of a float32 answer
        rank, negated_rank = (matrix_rank(W + sign * update, tol=tolerance) for sign in (1, -1))
        if rank != n - k:
            cause = "Check the sign." if negated_rank == n - k else "BA must cancel a part of W."
            raise Wrong(f"For n = {n} and k = {k}, W + BA has rank {rank}, not {n - k}. {cause}")
    return "It takes an exact cancellation, which training has no reason to find."


@define(
    "17.7",
    "fit_lora",
    solution="""
    def fit_lora(W, A, X, Y, scale, rate, steps):
        B = np.zeros((len(W), len(A)))
        for _ in range(steps):
            D = X @ (W + scale * B @ A).T - Y
            G = D.T @ X / len(X)
            gradient_B = scale * G @ A.T
            gradient_A = scale * B.T @ G
            B = B - rate * gradient_B
            A = A - rate * gradient_A
        return B, A, W + scale * B @ A
    """,
    hints=[
        "$B$ has as many rows as $W$, and as many columns as $A$ has rows. In each step, compute "
        "$D$ and $G$ from the current $W + sBA$.",
        "A change in $B$ or $A$ moves the layer's matrix $s$ times as far as it did in the "
        "lesson, so both gradients gain a factor $s$.",
    ],
)
def check_lora_training(fit_lora: Any, solution: Any) -> str:
    rng = np.random.default_rng(17)
    for m, n, k, scale in [(4, 5, 2, 2.0), (6, 3, 1, 0.5)]:
        arguments = [rng.standard_normal(shape) for shape in [(m, n), (k, n), (9, n), (9, m)]]
        _assert_lora_stages(fit_lora, solution, arguments, scale)
    return "Only (m + n)k numbers were trained, and the result is one matrix of the shape of W."


def _assert_lora_stages(
    fit_lora: Any, solution: Any, arguments: list[np.ndarray], scale: float
) -> None:
    """Compare `fit_lora` with `solution` on `arguments` = [W, A, X, Y], in three stages."""
    W, initial_A, X, _ = arguments
    rate = 0.02

    def run_training_steps(steps: int) -> list[np.ndarray]:
        B, A, merged = unpack_answer(
            call_answer(fit_lora, *arguments, scale, rate, steps), "B, A, merged", "Your result"
        )
        shapes = {"B": (len(W), len(initial_A)), "A": initial_A.shape, "merged": W.shape}
        return [parse_array(x, shapes[name], name) for x, name in zip((B, A, merged), shapes)]

    with prefix_errors_with_stage(1, stage_count=3):
        B, A, merged = run_training_steps(0)
        if B.any() or not close(A, initial_A, 1e-4) or not close(merged, W, 1e-4):
            raise Wrong("Before any step, B is all zeros, A is as given, and `merged` equals W.")
    with prefix_errors_with_stage(2, stage_count=3):
        (B, A, merged), expected = run_training_steps(1), solution(*arguments, scale, rate, 1)[0]
        if not close(B, expected, 1e-4):
            known_mistakes = [
                (0 * expected, "It has not moved."),
                (-expected, "You add the gradient: subtract it."),
                (expected / scale, "Its gradient lacks the factor `scale`."),
                (expected * len(X), "Divide G by the number of examples."),
            ]
            cause = match_known_mistake(B, known_mistakes) or "Check D, G and the gradient for B."
            raise Wrong(f"After one step, B is not right. {cause}")
        if not close(A, initial_A, 1e-4):
            raise Wrong("A cannot move in the first step. Compute its gradient before B changes.")
        if not close(merged, W + scale * B @ A, 1e-4):
            raise Wrong("B is right, but `merged` is not W + scale · BA with the final B and A.")
    with prefix_errors_with_stage(3, stage_count=3):
        for steps in (2, 20):
            for name, actual, expected in zip(
                ("B", "A", "`merged`"),
                run_training_steps(steps),
                solution(*arguments, scale, rate, steps),
            ):
                if not close(actual, expected, 1e-4):
                    raise Wrong(
                        f"After {steps} steps, {name} is not right. Each step needs a new G, from "
                        "the current W + scale · BA, and both gradients need the factor `scale`."
                    )
