"""Exercises on matrix operations."""

from typing import Any

import numpy as np

from mfcourse.exercises.answers import (
    call_answer,
    close,
    match_known_mistake,
    parse_array,
    unpack_answer,
)
from mfcourse.exercises.checker import define
from mfcourse.exercises.named_answers import assert_numeric_answers
from mfcourse.exercises.verdicts import Wrong


def _make_random_matrices(*shapes: tuple[int, int]) -> list[np.ndarray]:
    rng = np.random.default_rng(1)
    return [rng.integers(1, 6, shape).astype(float) for shape in shapes]


@define(
    "1.1",
    "centre_rows",
    solution="""
    def centre_rows(R):
        return R - R.mean(axis=1)[:, None]  # the means as a column, repeated across
    """,
    hints=[
        "`R.mean(axis=1)` does hold each row's mean. But when NumPy subtracts a plain vector from "
        "a matrix, does it treat the vector as a row or as a column?",
        "A plain vector is broadcast as a row. `[:, None]` turns it into a column.",
    ],
)
def check_row_centring(centre_rows: Any, solution: Any) -> str:
    for R in _make_random_matrices((3, 3), (2, 5), (4, 3)):
        actual = parse_array(call_answer(centre_rows, R), R.shape, "Your result")
        if close(actual, solution(R)):
            continue
        mistakes = [
            (R - R.mean(axis=0), "You subtract each column's mean. A row's mean is `axis=1`."),
            (R - R.mean(), "You subtract the mean of the whole matrix. Each row has its own."),
        ]
        means = ", ".join(f"{mean:z.2f}" for mean in actual.mean(axis=1))
        fallback = f"Each row should have mean 0, but your rows now have means {means}."
        cause = match_known_mistake(actual, mistakes) or fallback
        raise Wrong(f"It fails on a {len(R)} × {R.shape[1]} matrix. {cause}")
    return "On a square matrix the bug raised no error, so test code on shapes that are not square."


@define(
    "1.2",
    "w",
    solution="""
    w = np.array([12, -5]) / 13  # swap the entries, change one sign, divide by the length
    """,
    hints=[
        "First find any $(x, y)$, other than $(0, 0)$, with $5x + 12y = 0$.",
        "Swap the two entries and change one sign. Then divide by the length, $\\sqrt{x^2 + y^2}$.",
    ],
)
def check_orthogonal_unit_vector(answer: Any) -> str:
    w = parse_array(answer, (2,))
    dot, length = w @ [5, 12], np.linalg.norm(w)
    if length == 0:
        raise Wrong("The zero vector has a dot product of 0 with everything, but no length.")
    if abs(dot) > 0.01 * 13 * length:
        raise Wrong(f"Its dot product with (5, 12) is {dot:.3g}. At a right angle it is 0.")
    if abs(length - 1) > 0.01:
        raise Wrong(f"The direction is right, but the length is {length:.3g}. Divide by it.")
    return "There are just two answers, (12, −5)/13 and its opposite."


@define(
    "1.3",
    "product",
    solution="""
    product = [
        [1 * 2 + 2 * 1, 1 * 0 + 2 * 4],  # row (1, 2) with the columns (2, 1) and (0, 4)
        [3 * 2 - 1 * 1, 3 * 0 - 1 * 4],  # row (3, -1) with the same two columns
    ]
    """,
    hints=[
        "Entry $(i, j)$ is row $i$ of the left matrix times column $j$ of the right one.",
        "The top left entry is $(1, 2)$ times $(2, 1)$, which is $1 \\cdot 2 + 2 \\cdot 1 = 4$.",
    ],
)
def check_matrix_product_by_hand(answer: Any, expected: Any) -> str:
    A, B = np.array([[1, 2], [3, -1]]), np.array([[2, 0], [1, 4]])
    actual = parse_array(answer, (2, 2))
    if close(actual, expected):
        return "In the other order the product is [[2, 4], [13, −2]]: not one entry agrees."
    mistakes = [
        (A * B, "You multiplied entry by entry, as `*` does. Take rows times columns."),
        (B @ A, "That is the product in the other order. Rows come from the left matrix."),
        (A @ B.T, "You took rows times rows. The right matrix gives its columns."),
        (A.T @ B, "You took columns times columns. The left matrix gives its rows."),
        ((A @ B).T, "That is the transpose. Each inner list is a row of the product."),
    ]
    i, j = np.argwhere(~np.isclose(actual, expected))[0] + 1
    location = f"Look again at entry ({i}, {j}): row {i} on the left times column {j} on the right."
    raise Wrong(match_known_mistake(actual, mistakes) or location)


@define(
    "1.4",
    "first_terms",
    solution="""
    def first_terms(A, B, k):
        return sum(np.outer(A[:, t], B[t]) for t in range(k))  # or A[:, :k] @ B[:k]
    """,
    hints=[
        "Term `t` is `np.outer` of a *column* of `A` and a *row* of `B`.",
        "Add `np.outer(A[:, t], B[t])` for each `t` in `range(k)`.",
    ],
)
def check_outer_product_partial_sum(first_terms: Any, solution: Any) -> str:
    for m, inner, n, k in [(4, 4, 4, 2), (5, 3, 2, 3), (2, 4, 6, 1)]:
        A, B = _make_random_matrices((m, inner), (inner, n))
        result = call_answer(first_terms, A, B, k)
        if isinstance(result, float) and close(result, solution(A, B, k).sum()):
            raise Wrong("`np.sum` adds up every entry. Give it `axis=0`, or use plain `sum`.")
        actual = parse_array(result, (m, n), "Your result")
        if close(actual, solution(A, B, k)):
            continue
        mistakes = [
            (A @ B, "That is the whole product: `k` has no effect yet."),
            (np.outer(A[:, k - 1], B[k - 1]), "That is term k alone: add the ones before it."),
            (A[:, : k + 1] @ B[: k + 1], "You add one term too many."),
            (A[:, : k - 1] @ B[: k - 1], "You add one term too few."),
        ]
        if m == inner == n:
            mistakes.append(
                (A[:k].T @ B[:, :k].T, "Take columns of `A` and rows of `B`, not the reverse.")
            )
        cause = (
            match_known_mistake(actual, mistakes) or "Term t is column t of `A` times row t of `B`."
        )
        raise Wrong(f"For k = {k} your result is not the sum of the first {k} terms. {cause}")
    return "It equals `A[:, :k] @ B[:k]`. The photo slider of lesson 00 computes just this."


@define(
    "1.5",
    "ranks",
    solution="""
    ranks = {
        "times": 1,  # the outer product of (1, ..., 5) with itself
        "plus": 2,  # (1, ..., 5) times a row of ones, plus a column of ones times (1, ..., 5)
        "frame": 2,  # two kinds of row, and neither is a multiple of the other
    }
    """,
    hints=[
        "The rank is 1 if every row is a multiple of one row. If not, is every row a linear "
        "combination of two?",
        "Each row of the addition table is $(1, 2, 3, 4, 5)$ plus a multiple of $(1, 1, 1, 1, 1)$.",
    ],
)
def check_predicted_matrix_ranks(answer: Any, expected: Any) -> str:
    advice = {
        "times": "Its rows all differ, but how is each related to the first?",
        "plus": "Is row 2 a multiple of row 1? What is the step from each row to the next?",
        "frame": "How many kinds of row does it have, and is one a multiple of another?",
    }
    assert_numeric_answers(answer, expected, advice, label='"{}"', subject='The rank of "{}"')
    return "Five different rows can have rank 1 or 2. The rank counts only the independent ones."


@define(
    "1.6",
    "factors",
    solution="""
    # The picture is its own mirror image, so P can be its first three columns.
    # Row j of Q then says which of those three is column j.
    factors = (
        [[1, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 1], [0, 1, 0]],
        [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 1, 0], [1, 0, 0]],
    )
    """,
    hints=[
        "All five rows differ. Do all five columns?",
        "Put the three different columns in $P$. Column $j$ of $PQ^\\top$ combines them, with the "
        "coefficients in row $j$ of $Q$. A row such as $(0, 1, 0)$ selects just one.",
    ],
)
def check_minimal_rank_factors(answer: Any, expected: Any) -> str:
    target = np.array(expected[0]) @ np.array(expected[1]).T
    P, Q = (parse_array(X, subject=name) for X, name in zip(unpack_answer(answer, "P, Q"), "PQ"))
    if P.ndim != 2 or len(P) != 5:
        raise Wrong("P should be a matrix with 5 rows, one for each row of the picture.")
    k = P.shape[1]
    if k != 5 and Q.shape == (k, 5):
        raise Wrong(f"Your second factor is {k} × 5, which is Qᵀ. Give its transpose.")
    mismatches = np.argwhere(np.abs(P @ parse_array(Q, (5, k), "Q").T - target) > 0.02) + 1
    if len(mismatches):
        i, j = mismatches[0]
        raise Wrong(
            f"P Qᵀ differs from the picture in {len(mismatches)} of 25 entries, first ({i}, {j})."
        )
    if k > 3:
        raise Wrong(f"The product is right, with k = {k}. It can be done with fewer columns.")
    return "Three is the least: the picture has rank 3. Many other pairs give the same product."
