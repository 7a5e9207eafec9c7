"""Checks for lesson 11: computing the SVD at scale."""

from typing import Any

import numpy as np
from numpy.linalg import norm

from mfcourse.exercises.answers import (
    call_answer,
    close,
    is_parallel,
    match_known_mistake,
    parse_array,
    scalar,
    unpack_answer,
)
from mfcourse.exercises.checker import define
from mfcourse.exercises.memory import DENSE_TEST_SIZE, allocates_dense_matrix
from mfcourse.exercises.named_answers import parse_named_answers
from mfcourse.exercises.stages import prefix_errors_with_stage
from mfcourse.exercises.verdicts import Wrong
from mfcourse.iterative import randomised_svd
from mfcourse.linalg import svd

FLOAT32_TOLERANCE = 1e-5


def _make_test_cases() -> list[tuple[np.ndarray, np.ndarray]]:
    """Return pairs (A, vectors): a square, a tall and a wide A, each with n x 3 random vectors."""
    rng = np.random.default_rng(11)
    return [
        (rng.integers(-4, 9, (m, n)).astype(float), rng.standard_normal((n, 3)))
        for m, n in [(5, 5), (7, 4), (4, 6)]
    ]


@define(
    "11.1",
    "estimate",
    solution="""
    estimate = 0.5 * 20 * 5**2  # the long side counts once, and the short side twice
    """,
    hints=[
        "The work is proportional to $m \\cdot n \\cdot \\min(m, n)$. How much does each grow?",
        "$m$ grows 20 times and $n$ 5 times. The smaller side is $n$, so it counts twice.",
    ],
)
def check_svd_time_estimate(answer: Any, expected: Any) -> str:
    seconds = scalar(answer)
    if close(seconds, expected, 0.5):
        return "A hundred times as many entries take 500 times as long: over four minutes."
    known_mistakes = {
        50: "That grows with the number of entries. The smaller side counts a second time.",
        1000: "You counted the longer side twice. It is the shorter one.",
        500: "That is the factor by which the time grows. It started at half a second.",
        4000: "That would be right for 20,000 × 20,000. Only one side grew 20 times.",
        250 / 60: "That is in minutes. Give it in seconds.",
    }
    cause = match_known_mistake(seconds, known_mistakes.items(), 0.2)
    raise Wrong(cause or "Find m · n · min(m, n) for both matrices, and scale 0.5 by the ratio.")


@define(
    "11.2",
    "power",
    solution="""
    def power(A, v, steps):
        for _ in range(steps):
            v = A.T @ (A @ v)
            v = v / np.linalg.norm(v)
        return np.linalg.norm(A @ v), v
    """,
    hints=[
        "A step is two products, first with `A` and then with `A.T`, and a division by the length.",
        "For a unit vector $v$ near $v_1$, the length of $Av$ is near $\\sigma_1$.",
    ],
)
def check_power_iteration(power: Any, solution: Any) -> str:
    for steps in (2, 1000):  # 2 steps test the iteration, and 1000 the normalisation
        for A, starts in _make_test_cases():
            start = starts[:, 0]
            sigma, v = unpack_answer(call_answer(power, A, start, steps), "sigma, v", "Your result")
            if not (np.isfinite(v).all() and np.any(v)):
                raise Wrong(f"In {steps} steps v overflows. Divide by its length at every step.")
            v, expected = parse_array(v, start.shape, "v"), solution(A, start, steps)
            if not is_parallel(v, expected[1], FLOAT32_TOLERANCE):
                cause = "A step multiplies by A and then by Aᵀ, starting from the `v` given."
                if len(A) == len(v) and is_parallel(v, A @ A @ start):
                    cause = "You multiply by A alone, which finds an eigenvector. Use Aᵀ too."
                raise Wrong(f"After {steps} steps your v points the wrong way. {cause}")
            if not close(norm(v), 1, FLOAT32_TOLERANCE):
                raise Wrong("Your v points the right way, but its length should be 1.")
            sigma = scalar(sigma, "sigma")
            # Valid estimates differ at 2 steps.
            if steps > 2 and not close(sigma, expected[0], 1e-4):
                cause = match_known_mistake(
                    sigma, [(expected[0] ** 2, "That is σ₁², the eigenvalue of AᵀA.")]
                )
                raise Wrong(f"σ₁ is {expected[0]:.2f}, not {sigma:.2f}. {cause or 'Measure Av.'}")
    if allocates_dense_matrix(power, np.ones((2, DENSE_TEST_SIZE)), np.ones(DENSE_TEST_SIZE), 1):
        raise Wrong("The numbers are right, but you build AᵀA. Check the brackets.")
    return "It uses A only in products, so it works on the sparse ratings too. Try it on `R`."


@define(
    "11.3",
    "order",
    solution="""
    order = ["b", "c", "a"]  # σ₂/σ₁ is 0.1, 0.5 and 0.9
    """,
    hints=[
        "What multiplies the tangent of the angle at each step?",
        "Only the ratio $\\sigma_2 / \\sigma_1$ matters after many steps. Smaller is faster.",
    ],
)
def check_convergence_speed_ranking(answer: Any, expected: Any) -> str:
    order = [str(name).lower() for name in answer] if np.iterable(answer) else []
    if sorted(order) != sorted(expected):
        raise Wrong('Give the three names "a", "b" and "c" in a list, the fastest first.')
    if order == expected:
        return "Six digits of v₁ take about 3, 10 and 66 steps."
    if order == expected[::-1]:
        raise Wrong("Neither a large σ₁ nor a large σ₁ − σ₂ helps. A small ratio σ₂/σ₁ does.")
    raise Wrong("Work out σ₂/σ₁ for each. The smallest ratio is the fastest.")


@define(
    "11.4",
    "block_power",
    solution="""
    def block_power(A, V, steps):
        for _ in range(steps):
            V = np.linalg.qr(A.T @ (A @ V)).Q  # at every step, before rounding erases v₂ and v₃
        return V
    """,
    hints=[
        "Print `V` just before the QR, for a small matrix and 100 steps. Compare its columns.",
        "In exact arithmetic one QR at the end is enough. With 16 digits, the columns have all "
        "become equal by then.",
    ],
)
def check_block_power_iteration(block_power: Any) -> str:
    rng = np.random.default_rng(11)
    for m, n, k in [(8, 8, 3), (12, 7, 2), (6, 9, 3)]:
        U, s, Vt = svd(rng.standard_normal((m, n)))
        A = (U * 0.5 ** np.arange(len(s))) @ Vt
        V = parse_array(
            call_answer(block_power, A, rng.standard_normal((n, k)), 100), (n, k), "Your result"
        )
        if not close(V.T @ V, np.eye(k), FLOAT32_TOLERANCE):
            raise Wrong("The columns should be orthonormal.")
        if (found_count := int(np.sum(norm(Vt[:k] @ V, axis=1) > 1 - FLOAT32_TOLERANCE))) < k:
            raise Wrong(
                f"After 100 steps your columns span {found_count} of the first {k} "
                "singular vectors."
            )
        start = rng.standard_normal((n, k))
        V = parse_array(call_answer(block_power, A, start, 1), (n, k), "Your result")
        if not close(V @ V.T @ (stepped := A.T @ (A @ start)), stepped, FLOAT32_TOLERANCE):
            raise Wrong("After one step, your columns should span AᵀA times the `V` given.")
    return "Orthonormalise at every step: QR cannot bring back digits that are lost."


@define(
    "11.5",
    "settings",
    solution="""
    settings = {"extra": 6, "steps": 2}  # 2 × 3 × 26 = 156 products
    """,
    hints=[
        "For each number of steps from 0 to 3, find the most extra columns within the budget.",
        "The budget allows 60 extras with no step, 20 with one, 6 with two and 0 with three.",
    ],
)
def check_randomised_svd_parameters(answer: Any, expected: Any) -> str:
    answer = parse_named_answers(answer, expected)
    extra, steps = (scalar(answer[name], f"`{name}`") for name in ("extra", "steps"))
    if min(extra, steps) < 0 or extra % 1 or steps % 1:
        raise Wrong("Both are whole numbers, of 0 or more.")
    if (cost := 2 * (steps + 1) * (20 + extra)) > 160:
        raise Wrong(f"That takes {cost:.0f} products, and you have 160.")
    from mfcourse.files.images import load_image

    A = load_image("camera")
    error = norm(A - randomised_svd(A, 20, int(extra), int(steps)).approx(20))
    excess = error / norm(svd(A).s[20:]) - 1
    if excess > 0.0035:
        raise Wrong(f"{cost:.0f} products leave you {excess:.2%} above the bound. Try another mix.")
    return f"{excess:.2%} above the bound. A mixture of the two does better than either alone."


def _make_sparse_forbidding_toarray(A: np.ndarray) -> Any:
    """Return `A` as a CSR array whose `toarray` raises MemoryError."""
    from scipy.sparse import csr_array

    class SparseMatrix(csr_array):
        def toarray(self, *_: Any, **__: Any) -> Any:
            raise MemoryError("this matrix must stay sparse, so use it only in products")

    return SparseMatrix(A)


@define(
    "11.6",
    "centred_times",
    solution="""
    def centred_times(R, means, v):
        return R @ v - means @ v  # one number, taken from every entry
    """,
    hints=[
        "Multiply out $(R - \\mathbf{1}\\mu^\\top)\\,v$, and put brackets round $\\mu^\\top v$.",
        "$\\mu^\\top v$ is a single number, and NumPy subtracts a number from every entry.",
    ],
)
def check_centred_sparse_product(centred_times: Any) -> str:
    for A, vectors in _make_test_cases():
        R, v = A.clip(0), vectors[:, 0]
        means = R.mean(axis=0)
        actual = parse_array(
            call_answer(centred_times, _make_sparse_forbidding_toarray(R), means, v),
            (len(R),),
            "Your result",
        )
        if not close(actual, (R - means) @ v, 1e-4):
            known_mistakes = [
                (R @ v, "That is Rv: the means have no effect yet."),
                (R @ (v - means), "You took the means from v, not from the rows of R."),
                ((R + means) @ v, "You added the means."),
            ]
            raise Wrong(
                match_known_mistake(actual, known_mistakes)
                or "Each entry of Rv should lose the same number, μᵀv."
            )
    if allocates_dense_matrix(
        centred_times,
        _make_sparse_forbidding_toarray(np.eye(DENSE_TEST_SIZE)),
        np.ones(DENSE_TEST_SIZE),
        np.ones(DENSE_TEST_SIZE),
    ):
        raise Wrong(
            "The numbers are right, but 1μᵀ is a dense matrix of the size of R. Take μᵀv first."
        )
    return "A solver needs the product with the transpose too. That is the next exercise."


@define(
    "11.7",
    "stages",
    solution="""
    from scipy.sparse.linalg import LinearOperator, svds


    def centred_transposed_times(R, means, u):
        return R.T @ u - means * u.sum()  # (R − 1μᵀ)ᵀ u = Rᵀu − μ (1ᵀu)


    def sparse_pca(R, k):
        means = R.mean(axis=0)
        centred = LinearOperator(
            R.shape,
            matvec=lambda v: R @ v - means @ v,
            rmatvec=lambda u: centred_transposed_times(R, means, u.ravel()),
        )
        _, s, Vt = svds(centred, k)
        order = np.argsort(-s)
        return s[order] ** 2 / (R.shape[0] - 1), Vt[order]


    stages = [centred_transposed_times, sparse_pca]
    """,
    hints=[
        "The transpose of $R - \\mathbf{1}\\mu^\\top$ is $R^\\top - \\mu\\mathbf{1}^\\top$, and "
        "$\\mathbf{1}^\\top u$ is the sum of the entries of $u$.",
        "`matvec` and `rmatvec` take one vector each, so wrap your two products: "
        "`matvec=lambda v: centred_times(R, means, v)`. The means are `R.mean(axis=0)`.",
        "`order = np.argsort(-s)` lists the largest first. Apply it to `s` and `Vt`.",
    ],
)
def check_sparse_pca(stages: Any) -> str:
    transposed_times, sparse_pca = unpack_answer(stages, "centred_transposed_times, sparse_pca")
    matrices = [A.clip(0) for A, _ in _make_test_cases()]
    with prefix_errors_with_stage(1, 3):
        for R in matrices:
            means, u = R.mean(axis=0), np.arange(1.0, len(R) + 1)
            actual = parse_array(
                call_answer(transposed_times, _make_sparse_forbidding_toarray(R), means, u),
                means.shape,
                "Your result",
            )
            if not close(actual, (R - means).T @ u, 1e-4):
                known_mistakes = [
                    (R.T @ u, "That is Rᵀu: the means have no effect yet."),
                    (R.T @ u - means, "μ is multiplied by a number that depends on u."),
                ]
                raise Wrong(
                    match_known_mistake(actual, known_mistakes)
                    or "Transpose R − 1μᵀ on paper, and multiply by u."
                )
    with prefix_errors_with_stage(2, 3):
        for R, k in zip(matrices, (2, 3, 2)):
            _assert_matches_pca(
                R, k, call_answer(sparse_pca, _make_sparse_forbidding_toarray(R), k)
            )
    with prefix_errors_with_stage(3, 3):
        if allocates_dense_matrix(
            sparse_pca,
            _make_sparse_forbidding_toarray(np.diag(1 / np.arange(1, DENSE_TEST_SIZE + 1))),
            2,
        ):
            raise Wrong("The numbers are right, but you build a dense matrix of the size of R.")
    return "scikit-learn's `PCA` treats a sparse matrix in just this way. Try `sparse_pca(R, 5)`."


def _assert_matches_pca(R: np.ndarray, k: int, answer: Any) -> None:
    """Raise unless `answer` is the first `k` explained variances and components of `R`."""
    variances, Vt = unpack_answer(answer, "variances, Vt", "Your result")
    variances, Vt = (
        parse_array(variances, (k,), "`variances`"),
        parse_array(Vt, (k, R.shape[1]), "`Vt`"),
    )
    m, (_, s, directions) = len(R), svd(R - R.mean(axis=0), k)
    if not close(variances, s**2 / (m - 1), 1e-3):
        known_mistakes = [
            (s[::-1] ** 2 / (m - 1), "The variances are right, but the largest should be first."),
            (s**2 / m, "Divide by m − 1, not by m."),
            (s**2, "Those are the σᵢ². Divide them by m − 1."),
            (s, "Those are the singular values, not the variances."),
            (svd(R, k).s ** 2 / (m - 1), "That is the SVD of R itself. Give `svds` the operator."),
        ]
        cause = match_known_mistake(
            np.sort(variances), [(np.sort(x), message) for x, message in known_mistakes], 1e-3
        )
        raise Wrong(cause or "The variances are wrong. Are the means those of the columns?")
    if not all(map(is_parallel, Vt, directions)):
        raise Wrong("The variances are right. Put the rows of `Vt` in the same order.")
