"""Exercises on the QR algorithm, bidiagonalisation and the SVD."""

from typing import Any

import numpy as np
from numpy.linalg import eigvalsh, norm, qr

from mfcourse.exercises.answers import (
    call_answer,
    call_answer_with_forbidden_functions,
    close,
    is_parallel,
    match_known_mistake,
    parse_array,
    scalar,
    unpack_answer,
)
from mfcourse.exercises.checker import define
from mfcourse.exercises.named_answers import assert_numeric_answers, parse_named_answers
from mfcourse.exercises.stages import prefix_errors_with_stage
from mfcourse.exercises.verdicts import Wrong

FORBIDDEN_FACTORISATIONS = "svd svds svdvals eig eigh eigvals eigvalsh schur hessenberg qr pinv"
STABILITY_TOLERANCE = 1e-12  # far above the relative rounding error of a stable method

BIDIAGONALISE_SOLUTION = """
    from mfcourse.orthogonal import find_reflector


    def bidiagonalise(A):
        m, n = A.shape
        U, B, V = np.eye(m), A.astype(float), np.eye(n)
        for j in range(n):
            v = find_reflector(B[j:, j])  # clear column j
            B[j:] -= 2 * np.outer(v, v @ B[j:])
            U[:, j:] -= 2 * np.outer(U[:, j:] @ v, v)
            if j < n - 2:
                v = find_reflector(B[j, j + 1 :])  # clear row j
                B[:, j + 1 :] -= 2 * np.outer(B[:, j + 1 :] @ v, v)
                V[:, j + 1 :] -= 2 * np.outer(V[:, j + 1 :] @ v, v)
        return U[:, :n], B[:n], V
"""


def _assert_orthonormal(columns: np.ndarray, name: str) -> None:
    """Raise Wrong unless `columns` are orthonormal to rounding error."""
    if not norm(columns.T @ columns - np.eye(columns.shape[1])) <= STABILITY_TOLERANCE:
        raise Wrong(f"The {name} are not orthonormal. Apply only reflections and rotations.")


def _assert_product_equals_matrix(
    product: np.ndarray, A: np.ndarray, formula: str, advice: str
) -> None:
    """Raise Wrong with `advice` unless `product` equals `A` to rounding error."""
    if not norm(product - A) <= STABILITY_TOLERANCE * norm(A):
        raise Wrong(f"For a {len(A)} × {A.shape[1]} matrix, {formula} is not A. {advice}")


@define(
    "19.1",
    "by_hand",
    solution="""
    # Sx = (7, 5). The equations for y are −2y₁ + y₂ = 2 and y₁ − 2y₂ = 1.
    # ρ does not depend on the length, so use (5, 4) for y: S (5, 4) = (19, 17).
    by_hand = {"ρ(x)": 19 / 5, "y": [-5 / 3, -4 / 3], "ρ(y)": 163 / 41}
    """,
    hints=[
        "Find $Sx$, take its dot product with $x$, and divide by $x^\\top x$.",
        "$S - 5I$ has the rows $(-2, 1)$ and $(1, -2)$. Scaling $y$ does not change $\\rho(y)$, so "
        "you can remove the fractions first.",
    ],
)
def check_inverse_iteration_by_hand(answer: Any, expected: Any) -> str:
    answer = parse_named_answers(answer, expected)
    if not close(scalar(answer["ρ(x)"], '"ρ(x)"'), expected["ρ(x)"], 0.005):
        raise Wrong("Look again at ρ(x). x is not a unit vector, so divide xᵀSx by xᵀx.")
    y = parse_array(answer["y"], (2,), "`y`")
    if not is_parallel(y, expected["y"], 0.005):
        mistakes = [([-3, 0], "That is (S − 5I) x. Solve the system instead of multiplying.")]
        advice = match_known_mistake(y, mistakes) or "Subtract 5 from the diagonal entries only."
        raise Wrong(f"ρ(x) is right, but y is not. {advice}")
    if not close(scalar(answer["ρ(y)"], '"ρ(y)"'), expected["ρ(y)"], 0.005):
        raise Wrong(
            "y is right, but ρ(y) is not. Use S without the shift, and give three decimals."
        )
    return "The eigenvalue is 4. One step reduced the error from 0.2 to 0.024."


@define(
    "19.2",
    "predictions",
    solution="""
    predictions = {
        "power iteration": {"eigenvalue": -8, "ratio": 7 / 8},
        "inverse iteration, shift 2.5": {"eigenvalue": 3, "ratio": 0.5 / 1.5},
    }
    """,
    hints=[
        "Each method is power iteration on some matrix. List that matrix's eigenvalues.",
        "Compare the two that are largest in absolute value. For inverse iteration, they come "
        "from the two eigenvalues of $S$ nearest to the shift.",
    ],
)
def check_eigenvalue_convergence_rates(answer: Any, expected: Any) -> str:
    advice = {
        "power iteration": "Order the eigenvalues by absolute value, and use the first two.",
        "inverse iteration, shift 2.5": "Order the eigenvalues by their distance from the shift.",
    }
    for method, prediction in parse_named_answers(answer, expected).items():
        eigenvalue, ratio = parse_named_answers(prediction, expected[method]).values()
        if not close(scalar(eigenvalue, "The eigenvalue"), expected[method]["eigenvalue"]):
            raise Wrong(f'Look again at the eigenvalue for "{method}". {advice[method]}')
        if not close(abs(scalar(ratio, "The ratio")), expected[method]["ratio"], 0.006):
            mistakes = [
                (1 / expected[method]["ratio"], "The error shrinks, so the ratio is below 1."),
                (expected[method]["ratio"] ** 2, "That is the ratio for two steps."),
            ]
            message = match_known_mistake(abs(scalar(ratio)), mistakes, 0.006) or advice[method]
            raise Wrong(f'Look again at the ratio for "{method}". {message}')
    return "Twelve digits take about 207 steps of the first method, and 25 of the second."


@define(
    "19.3",
    "fixed_point",
    solution="""
    # 3H, for the reflection with w = (1, 1, 1). So Q = H, R = 3I, and RQ = QR.
    fixed_point = [[1, -2, -2], [-2, 1, -2], [-2, -2, 1]]
    """,
    hints=[
        "For $F$, the factor $R$ was the identity. Which matrices have $R = I$?",
        "You need a matrix that is both symmetric and orthogonal. Lesson 18 built many.",
    ],
)
def check_qr_step_fixed_point(answer: Any) -> str:
    S = parse_array(answer, (3, 3))
    S = S / (np.abs(S).max() or 1)
    if not close(S, S.T):
        raise Wrong("Your matrix is not symmetric.")
    if np.abs(S).min() < 1e-3:
        raise Wrong("No entry may be zero, or under a thousandth of the largest entry.")
    Q, R = qr(S)
    change = np.abs(np.abs(R @ Q / S) - 1).max()
    if change > 1e-6:
        raise Wrong(
            f"One step changes an entry by {change:.2g} times its value. What must be true of the "
            "eigenvalues? If you rounded your entries, write them as fractions."
        )
    return "All its eigenvalues have the same absolute value, so no eigenvector grows fastest."


@define(
    "19.4",
    "take_qr_step",
    solution="""
    def take_qr_step(S, shift):
        shift_matrix = shift * np.eye(len(S))  # S - shift would change every entry
        Q, R = np.linalg.qr(S - shift_matrix)
        return R @ Q + shift_matrix
    """,
    hints=[
        "Print `np.eye(2) - 5`. Is that $I - 5I$?",
        "$RQ$ has the eigenvalues of $S - \\mu I$. What turns them into those of $S$?",
    ],
)
def check_shifted_qr_step(take_qr_step: Any) -> str:
    rng = np.random.default_rng(19)
    for n, shift in [(3, 1.5), (4, -2.0)]:
        M, shift_matrix = rng.standard_normal((n, n)), shift * np.eye(n)
        S = M + M.T
        actual = parse_array(call_answer(take_qr_step, S, shift), (n, n), "Your result")
        Q = qr(S - shift_matrix).Q
        expected = Q.T @ S @ Q
        signs = np.sign(actual[0] * expected[0])  # a QR routine may negate any column of Q
        if close(actual, np.outer(signs, signs) * expected):
            continue
        mistakes = [
            (expected - shift_matrix, "One mistake is left: every eigenvalue is off by the shift."),
            (expected - shift_matrix + shift, "Add the shift back to the diagonal only."),
            (S, "That is S again. Multiply the factors in the opposite order."),
        ]
        raise Wrong(
            match_known_mistake(actual, mistakes)
            or (
                "The eigenvalues are right, but that is not the step for S − μI."
                if close(actual, actual.T) and close(eigvalsh(actual), eigvalsh(S))
                else "Your result does not have the eigenvalues of S. Which matrix is factorised?"
            )
        )
    return "Your result is QᵀSQ, so it has the eigenvalues of S for every shift."


@define(
    "19.5",
    "counts",
    solution="""
    # Every column has entries below the diagonal. Rows 19 and 20 have nothing to clear.
    counts = {"on the left": 20, "on the right": 20 - 2, "non-zero entries": 20 + 19}
    """,
    hints=[
        "Count the steps on each side in the explorer, whose matrix is $5 \\times 4$.",
        "Row $j$ keeps its entries in columns $j$ and $j + 1$. Which is the last row that has an "
        "entry beyond those?",
    ],
)
def check_bidiagonalisation_reflection_counts(answer: Any, expected: Any) -> str:
    advice = {
        "on the left": "Each clears one column. Does the last column need one, in a tall matrix?",
        "on the right": "Each clears one row beyond the entry next to the diagonal.",
        "non-zero entries": "B is 20 × 20. Count its diagonal, and the shorter one above it.",
    }
    assert_numeric_answers(answer, expected, advice, label='"{}"')
    return "These 39 numbers have the same singular values as the original 2000."


@define(
    "19.6",
    "bidiagonalise",
    solution=BIDIAGONALISE_SOLUTION,
    hints=[
        "For each `j`, first take `v = find_reflector(B[j:, j])`, and reflect the rows `B[j:]`. "
        "Then, if `j < n - 2`, do the same for `B[j, j + 1 :]` and the columns `B[:, j + 1 :]`.",
        "Keep $A = UBV^\\top$ true at every step. If $B$ becomes $HB$, then $U$ becomes $UH$. If "
        "$B$ becomes $BH$, then $V$ becomes $VH$.",
        "To reflect the columns of $U$: `U[:, j:] -= 2 * np.outer(U[:, j:] @ v, v)`. At the end, "
        "return `U[:, :n], B[:n], V`.",
    ],
)
def check_bidiagonalisation(bidiagonalise: Any) -> str:
    rng = np.random.default_rng(19)
    matrices = [rng.standard_normal(shape) for shape in [(6, 4), (5, 5), (3, 2), (2, 1)]]
    for A in [*matrices, rng.integers(-5, 6, (4, 3))]:
        n = A.shape[1]
        result = call_answer_with_forbidden_functions(FORBIDDEN_FACTORISATIONS, bidiagonalise, A)
        U, B, V = (
            parse_array(factor, shape, f"For a {len(A)} × {n} matrix, `{name}`")
            for factor, shape, name in zip(
                unpack_answer(result, "U, B, V", "Your result"), [A.shape, (n, n), (n, n)], "UBV"
            )
        )
        if norm(np.tril(B, -1)) > STABILITY_TOLERANCE * norm(A):
            raise Wrong(
                "B has a non-zero entry below its diagonal. Clear every column, and start each "
                "reflection on the right one column later, so that it keeps those zeros."
            )
        if norm(np.triu(B, 2)) > STABILITY_TOLERANCE * norm(A):
            raise Wrong("The columns are cleared. Clear each row too, beyond entry `B[j, j + 1]`.")
        _assert_orthonormal(U, "columns of U")
        _assert_orthonormal(V, "columns of V")
        advice = "Reflect the columns of U or V at each step, and return V without transposing it."
        _assert_product_equals_matrix(U @ B @ V.T, A, "`U @ B @ V.T`", advice)
    return "B has the singular values of A. That is phase 1 of your SVD."


def _run_and_verify_svd(compute_svd: Any, A: np.ndarray, advice: str) -> np.ndarray:
    """Return the `s` of `compute_svd(A)`. Raise Wrong with `advice` unless U diag(s) Vᵀ is `A`."""
    n = A.shape[1]
    result = call_answer_with_forbidden_functions(FORBIDDEN_FACTORISATIONS, compute_svd, A)
    U, s, Vt = unpack_answer(result, "U, s, Vt", "Your result")
    U, s = parse_array(U, A.shape, "`U`"), parse_array(s, (n,), "`s`")
    Vt = parse_array(Vt, (n, n), "`Vt`")
    _assert_orthonormal(U, "columns of U")
    _assert_orthonormal(Vt.T, "rows of Vt")
    _assert_product_equals_matrix(U * s @ Vt, A, "`U @ np.diag(s) @ Vt`", advice)
    return s


def _assert_nonnegative_and_sorted(s: np.ndarray) -> None:
    if s.min() < 0:
        raise Wrong("An entry of s is negative. Change its sign, and that of its column of U.")
    if np.any(np.diff(s) > 0):
        raise Wrong("Sort s, largest first. Put the columns of U and V in the same order.")


@define(
    "19.7",
    "compute_svd",
    solution="""
    from mfcourse.qr_algorithm import chase_bulge"""
    + BIDIAGONALISE_SOLUTION
    + """

    def compute_svd(A):
        U, B, V = bidiagonalise(A)
        tolerance = np.finfo(float).eps * np.linalg.norm(B)
        for _ in range(30 * len(B)):
            rows = np.flatnonzero(np.abs(np.diag(B, 1)) > tolerance)  # not yet deflated
            if len(rows) == 0:
                break
            first = rows[-1]
            while first - 1 in rows:
                first -= 1
            block = slice(first, rows[-1] + 2)
            P, B[block, block], Q = chase_bulge(B[block, block])
            U[:, block], V[:, block] = U[:, block] @ P, V[:, block] @ Q
        s = np.diag(B)
        U[:, s < 0] *= -1
        order = np.argsort(-np.abs(s))
        return U[:, order], np.abs(s)[order], V[:, order].T
    """,
    hints=[
        "`np.flatnonzero(np.abs(np.diag(B, 1)) > tolerance)` lists the rows whose entry above the "
        "diagonal is not negligible. Stop if there is none. If the last is row `i`, the block "
        "ends with row `i + 1`.",
        "With `block = slice(first, i + 2)`, a step is `P, B[block, block], Q = "
        "chase_bulge(B[block, block])`. Then `U[:, block] = U[:, block] @ P`, and the same for "
        "$V$ and $Q$. Until stage 3, `first` can be 0.",
        "For stage 2, change the sign of column `j` of $U$ wherever `s[j]` is negative, and then "
        "reorder with `np.argsort`. For stage 3, start with `first = i`, and reduce it while row "
        "`first - 1` is in the list too.",
    ],
)
def check_svd_implementation(compute_svd: Any) -> str:
    rng = np.random.default_rng(19)
    generic_matrices: list[np.ndarray] = [
        rng.standard_normal(shape) for shape in [(3, 2), (6, 4), (5, 5)]
    ]
    generic_matrices.append(np.array([[1, 2, 0], [0, 3, 1], [1, 0, 9]]))
    with prefix_errors_with_stage(1, 3):
        advice = "Repeat until all of B is diagonal, and update U and V at every step."
        diagonals = [_run_and_verify_svd(compute_svd, A, advice) for A in generic_matrices]
    with prefix_errors_with_stage(2, 3):
        for s in diagonals:
            _assert_nonnegative_and_sorted(s)
    special_matrices = {
        "two separate blocks": np.kron(np.diag([1, 3]), [[2.0, 1], [0, 1]]),
        "a zero on its diagonal": np.diag([1.0, 0, 2, 3]) + np.eye(4, k=1),
        "rank 2": rng.standard_normal((7, 2)) @ rng.standard_normal((2, 5)),
        "σ₂ = 10⁻⁹": np.array([[1, 1], [1e-9, 0], [0, 1e-9]]),
        "entries near 10⁻²⁰": 1e-20 * generic_matrices[1],
        "one column": np.array([[3.0], [4.0]]),
        "only zeros": np.zeros((3, 2)),
    }
    with prefix_errors_with_stage(3, 3):
        for description, A in special_matrices.items():
            advice = (
                f"That matrix has {description}. Check the block, and that your tolerance is "
                "about ε times the norm of B."
            )
            _assert_nonnegative_and_sorted(_run_and_verify_svd(compute_svd, A, advice))
    A = rng.standard_normal((12, 10))
    expected = np.linalg.svd(A).S
    difference = np.abs(_run_and_verify_svd(compute_svd, A, "") - expected).max() / expected[0]
    return (
        "You have written an SVD. On a 12 × 10 matrix, your singular values differ from "
        f"LAPACK's by at most {difference:.0e} σ₁."
    )
