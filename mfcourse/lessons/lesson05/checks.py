"""Exercises on low-rank approximation."""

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
from mfcourse.exercises.named_answers import assert_numeric_answers
from mfcourse.exercises.stages import prefix_errors_with_stage
from mfcourse.exercises.verdicts import BlankAnswerError, Wrong
from mfcourse.linalg import svd


def _make_test_cases() -> list[tuple[np.ndarray, int]]:
    """Return (A, k) for a square, a tall and a wide matrix A."""
    rng = np.random.default_rng(5)
    sizes = [((5, 5), 2), ((7, 4), 3), ((3, 6), 1)]
    return [(rng.integers(0, 10, shape).astype(float), k) for shape, k in sizes]


@define(
    "5.1",
    "truncate",
    solution="""
    def truncate(U, s, Vt, k):
        return U[:, :k] @ np.diag(s[:k]) @ Vt[:k, :]
    """,
    hints=[
        "The first $k$ terms use the first $k$ *columns* of `U` and the first $k$ *rows* of `Vt`.",
        "`U[:, :k]` is $m \\times k$ and `Vt[:k, :]` is $k \\times n$. A $k \\times k$ matrix goes "
        "between them, and `np.diag` makes it from a vector.",
    ],
)
def check_svd_truncation(truncate: Any, solution: Any) -> str:
    for A, k in _make_test_cases():
        U, s, Vt = svd(A)
        actual = parse_array(call_answer(truncate, U, s, Vt, k), A.shape, "Your result")
        if close(actual, expected := solution(U, s, Vt, k)):
            continue
        mistakes = [
            (solution(U[:, ::-1], s[::-1], Vt[::-1], k), "You kept the last terms, not the first."),
            (U[:, :k] @ Vt[:k], "You left out the singular values, so every term has norm 1."),
            (expected - solution(U, s, Vt, k - 1), "That is term k alone: add the ones before it."),
            (solution(U, s, Vt, k + 1), "You kept one term too many: `[:k]` has k entries."),
            (solution(U, s, Vt, k - 1), "You kept one term too few: `[:k]` has k entries."),
            (A, "That is the whole matrix: `k` has no effect yet."),
        ]
        cause = match_known_mistake(actual, mistakes)
        raise Wrong(
            f"For k = {k} your result has rank {matrix_rank(actual)} and is not the sum of the "
            f"first {k} terms. {cause or 'Take columns of `U` and rows of `Vt`.'}"
        )
    return "It works on square, tall and wide matrices. `mf.svd(A).approx(k)` does just this."


@define(
    "5.2",
    "error",
    solution="""
    error = np.sqrt(4**2 + 3**2)  # the two dropped singular values
    """,
    hints=[
        "Rank 1 keeps the largest term. Which singular values are dropped?",
        "It is the *squares* of the dropped values that add up, as in Pythagoras' theorem.",
    ],
)
def check_truncation_error(answer: Any, expected: Any) -> str:
    error = scalar(answer)
    if close(error, expected, 0.01):
        return "√(4² + 3²) = 5, and you never needed to see the matrix."
    mistakes = {
        7: "You added the dropped values. It is their squares that add.",
        25: "That is the squared error. Take its root.",
        4: "That counts only the first dropped term. Two are dropped.",
        3: "That is the error at rank 2. Rank 1 drops two terms.",
        12: "That is the size of the term that is kept. The error is what is dropped.",
        13: "That is the norm of the whole matrix. The error is only what is dropped.",
        5 / 13: "That is the relative error. Leave out the division by the norm.",
    }
    cause = match_known_mistake(error, mistakes.items(), 0.01)
    raise Wrong(cause or "Square the dropped singular values, add them, and take the root.")


@define(
    "5.3",
    "rank_for",
    solution="""
    def rank_for(s, share):
        for k in range(len(s) + 1):
            if np.sqrt(np.sum(s[k:] ** 2) / np.sum(s**2)) <= share:
                return k
    """,
    hints=[
        "Try it by hand on `s = [12, 4, 3]` with `k = 1`. The relative error is $5/13 = 0.38$. "
        "What does the code compute?",
        "The code compares plain sums of singular values. A norm is the root of a sum of squares.",
    ],
)
def check_min_rank_for_error_limit(rank_for: Any, solution: Any) -> str:
    decaying, short = 100 / np.arange(1.0, 41), np.array([12.0, 4, 3])
    cases = [
        (decaying, 0.2),
        (decaying, 0.1),
        (short, 0.3),
        (np.ones(8), 0.6),
        (short, 0.1),  # needs every term
        (np.ones(4), 0.5),  # the error at k = 3 equals the limit exactly
        (short, 1.0),  # needs no term
    ]
    for index, (s, max_error) in enumerate(cases):
        expected = solution(s, max_error)
        context = f"With {len(s)} singular values and a limit of {max_error} you return"
        try:
            actual = scalar(call_answer(rank_for, s, max_error), "The rank")
        except BlankAnswerError:
            if index == 0:
                raise
            raise Wrong(f"{context} nothing. Does your search reach k = {expected}?") from None
        if actual == expected:
            continue
        mistakes = [
            (solution(np.sqrt(s), np.sqrt(max_error)), ""),  # the stub's bug: do not reveal it
            (solution(s, np.sqrt(max_error)), "You compare the squared error. Take the root."),
            (solution(s, max_error - 1e-9), "An error equal to the limit is allowed."),
            (actual, "The relative error at rank k is the norm of `s[k:]` over the norm of `s`."),
        ]
        cause = match_known_mistake(actual, mistakes)
        raise Wrong(f"{context} {actual:g}, but the smallest rank is {expected}. {cause}".strip())
    return "On the camera photo, `rank_for(s, 0.1)` is 21."


@define(
    "5.4",
    "columns",
    solution="""
    # One column through each kind of scene: the coat, the man's head, the open field.
    columns = [60, 200, 450]
    """,
    hints=[
        "Each column is fitted by a combination of your three. Look at the photo: which three "
        "kinds of column are there?",
        "Columns that look alike add nothing to each other. Take one through the dark coat, one "
        "through the head and one through the open field, then move them one at a time.",
    ],
)
def check_column_subset_approximation(answer: Any) -> str:
    from mfcourse.files.images import load_image

    A = load_image("camera")
    columns = parse_array(answer, (3,))
    if np.any(columns % 1) or np.any(columns >= A.shape[1]) or np.any(columns < -A.shape[1]):
        raise Wrong(f"Columns are numbered with whole numbers from 0 to {A.shape[1] - 1}.")
    C = A[:, columns.astype(int)]
    error = norm(A - C @ np.linalg.lstsq(C, A)[0]) / norm(A)
    if error >= 0.28:
        raise Wrong(f"Those columns leave an error of {error:.1%}. Try three that differ more.")
    s = svd(A).s
    return (
        f"Your error is {error:.1%}. No choice can get below the SVD's {norm(s[3:]) / norm(s):.1%}."
    )


@define(
    "5.5",
    "two_factors",
    solution="""
    def two_factors(A, k):
        U, s, Vt = mf.svd(A)
        return U[:, :k] * s[:k], Vt[:k].T  # or give Σ to Q, or √Σ to each
    """,
    hints=[
        "Start from `U, s, Vt = mf.svd(A)` and keep $k$ terms. The singular values must appear in "
        "the product exactly once.",
        "`U[:, :k] * s[:k]` multiplies each column by its singular value. $Q$ has a row for each "
        "column of $A$, so it is a transpose of part of `Vt`.",
    ],
)
def check_two_factors_of_truncation(two_factors: Any) -> str:
    for A, k in _make_test_cases():
        (m, n), (U, s, Vt) = A.shape, (f := svd(A))
        P, Q = unpack_answer(call_answer(two_factors, A, k), "P, Q", "Your result")
        if np.shape(Q) == (k, n):
            raise Wrong(f"Your second factor is {k} × {n}, which is Qᵀ. Return its transpose.")
        product = parse_array(P, (m, k), "P") @ parse_array(Q, (n, k), "Q").T
        if close(product, f.approx(k)):
            continue
        for power, message in [(0, "left out Σ"), (2, "used Σ twice"), (0.5, "used √Σ only once")]:
            if close(product, (U[:, :k] * s[:k] ** power) @ Vt[:k]):
                raise Wrong(f"The shapes are right, but you {message}.")
        raise Wrong(
            f"For k = {k}, P Qᵀ has an error of {norm(A - product):.1f} where the best is "
            f"{norm(s[k:]):.1f}. Build both factors from the first k terms."
        )
    return "The check looked only at P Qᵀ, as it must: infinitely many pairs are right."


@define(
    "5.6",
    "ranks",
    solution="""
    ranks = {
        "stripes": 1,  # every row is the same
        "chessboard": 2,  # two kinds of row, and neither is a multiple of the other
        "diagonal": 64,  # no row is a combination of the others
    }
    """,
    hints=[
        "The rank is the number of rows you need in order to build all the others.",
        "The stripes have one kind of row. How many are in the chessboard, whose entries are 0 "
        "and 1? Can any row of the diagonal be made from the rest?",
    ],
)
def check_ranks_of_pattern_images(answer: Any, expected: Any) -> str:
    advice = {
        "stripes": "How many different rows do they have?",
        "chessboard": "Count its kinds of row. With entries 0 and 1, is one a multiple of another?",
        "diagonal": "Few entries are not zero, but can any row be built from the other 63?",
    }
    assert_numeric_answers(answer, expected, advice, label="the {}", subject="The rank of the {}")
    return "The picture with the most zeros has the highest rank."


@define(
    "5.7",
    "compress",
    solution="""
    def compress(photo, share):
        m, n, _ = photo.shape
        U, s, Vt = mf.svd(photo.reshape(m, 3 * n))
        k = 1
        while np.linalg.norm(s[k:]) > share * np.linalg.norm(s):
            k += 1
        P = U[:, :k] * s[:k]
        Q = Vt[:k].T
        picture = (P @ Q.T).reshape(m, n, 3)
        return P, Q, np.clip(picture, 0, 1)
    """,
    hints=[
        "Stage 1 is exercise 5.5 on `photo.reshape(m, 3 * n)`, and stage 2 is exercise 5.3.",
        "For stage 3, reshape `P @ Q.T` to `photo.shape`. A truncation can go below 0 and "
        "above 1, so end with `np.clip`.",
    ],
)
def check_photo_compression(compress: Any, solution: Any) -> str:
    rng = np.random.default_rng(5)
    # The last two limits need one term and every term.
    sizes = [((12, 9), 0.3), ((30, 6), 0.15), ((8, 20), 0.5), ((6, 5), 0.9), ((4, 7), 0.01)]
    # The pixels are 0 or 1, so a truncation has values outside [0, 1].
    cases = [(rng.random((*shape, 3)).round(), max_error) for shape, max_error in sizes]
    answers = [
        unpack_answer(call_answer(compress, *case), "P, Q, picture", "Your result")
        for case in cases
    ]
    with prefix_errors_with_stage(1, stage_count=3):
        for (photo, _), (P, Q, _) in zip(cases, answers):
            (m, n, _), k = photo.shape, np.shape(P)[-1] if np.ndim(P) == 2 else 1
            product = parse_array(P, (m, k), "P") @ parse_array(Q, (3 * n, k), "Q").T
            # The colour channels may be interleaved or side by side.
            layouts = [photo.reshape(m, -1), np.hstack(list(photo.transpose(2, 0, 1)))]
            if not any(close(product, svd(A).approx(min(k, *A.shape))) for A in layouts):
                raise Wrong(f"P Qᵀ is not the reshaped photo's truncated SVD of rank {k}.")
    with prefix_errors_with_stage(2, stage_count=3):
        for (photo, max_error), (P, _, _) in zip(cases, answers):
            k, expected_rank = np.shape(P)[1], solution(photo, max_error)[0].shape[1]
            if k != expected_rank:
                s = svd(photo.reshape(len(photo), -1)).s
                raise Wrong(
                    f"For a limit of {max_error} you take k = {k}, with an error of "
                    f"{norm(s[k:]) / norm(s):.3f}. The smallest k within it is {expected_rank}."
                )
    with prefix_errors_with_stage(3, stage_count=3):
        for (photo, max_error), (_, _, picture) in zip(cases, answers):
            actual = parse_array(picture, photo.shape, "The picture")
            if close(actual, expected := solution(photo, max_error)[2]):
                continue
            mistakes = [
                (expected, "The picture's values go below 0 and above 1."),
                (photo, "The picture is still the original."),
            ]
            cause = match_known_mistake(actual.clip(0, 1), mistakes)
            raise Wrong(cause or "The picture is wrong: undo exactly the reshaping of stage 1.")
    return "Clipping can only lower the error, since every true value lies from 0 to 1."
