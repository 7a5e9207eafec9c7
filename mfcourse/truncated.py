"""The span of u₁ to uₖ, computed as the leading eigenvectors of A Aᵀ with SciPy's eigensolvers.

One solver call can fail in two ways. Squaring loses the accuracy of singular values that are far
below the largest. The Lanczos method starts from one vector, so it can miss a copy of a repeated
singular value. Deflation fixes both: solve again, orthogonally to the vectors already found.
"""

import numpy as np
from numpy.linalg import norm
from scipy.linalg import eigh
from scipy.sparse.linalg import LinearOperator, eigsh

from .support.arguments import Matrix, is_sparse

LANCZOS_TOLERANCE = 1e-11  # eigenvalues with a smaller relative difference are equal
MIN_ACCURATE_RATIO = 1e-6  # to a run's largest eigenvalue; smaller ones need another run
ZERO_EIGENVALUE_RATIO = 1e-28  # to σ₁²; smaller eigenvalues are 0


def compute_leading_subspace(A: Matrix, k: int) -> np.ndarray:
    """Return orthonormal columns (m x k) that span u₁ to uₖ. `A` is m x n, with 2k < m ≤ n."""
    m, rng = A.shape[0], np.random.default_rng(0)
    eigenvalues, U = np.empty(0), np.empty((m, 0))
    if m <= 12 * k + 60:  # A Aᵀ is small enough for LAPACK, which misses no copy
        gram = (A @ A.T).toarray() if is_sparse(A) else A @ A.T
        new_eigenvalues, X = eigh(gram, subset_by_index=(m - k, m - 1))
        eigenvalues, U = _merge_eigenpairs(eigenvalues, U, new_eigenvalues, X, k)
        if len(eigenvalues) == k:
            return U
    while len(eigenvalues) < k or _has_missed_eigenvalue(A, eigenvalues, U, rng):
        eigenvalues, U = _merge_eigenpairs(
            eigenvalues, U, *_run_deflated_lanczos(A, eigenvalues, U, k, LANCZOS_TOLERANCE, rng), k
        )
    return U


def _merge_eigenpairs(
    eigenvalues: np.ndarray, U: np.ndarray, new_eigenvalues: np.ndarray, X: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the `k` largest old and new eigenvalues, in descending order, and their vectors."""
    is_accurate = new_eigenvalues >= MIN_ACCURATE_RATIO * new_eigenvalues.max(initial=0)
    eigenvalues, U = (
        np.append(eigenvalues, new_eigenvalues[is_accurate]),
        np.linalg.qr(np.hstack([U, X[:, is_accurate]])).Q,
    )
    order = np.argsort(-eigenvalues, kind="stable")[:k]
    return eigenvalues[order], U[:, order]


def _has_missed_eigenvalue(
    A: Matrix, eigenvalues: np.ndarray, U: np.ndarray, rng: np.random.Generator
) -> bool:
    """Return whether A Aᵀ has an eigenvalue above σₖ² whose vector is orthogonal to `U`.

    A missed copy equals one of the larger eigenvalues, so it exceeds σₖ² by at least a known gap.
    A Lanczos run with a tolerance of a hundredth of that gap finds it in few steps.
    """
    threshold = eigenvalues[-1] * (1 + LANCZOS_TOLERANCE) + ZERO_EIGENVALUE_RATIO * eigenvalues[0]
    if eigenvalues[0] <= threshold:
        return False
    gap = 1 - threshold / eigenvalues[eigenvalues > threshold][-1]
    return bool(
        _run_deflated_lanczos(A, eigenvalues, U, 1, gap / 100, rng, min_basis_size=10)[0][0]
        > threshold
    )


def _run_deflated_lanczos(
    A: Matrix,
    eigenvalues: np.ndarray,
    U: np.ndarray,
    k: int,
    tolerance: float,
    rng: np.random.Generator,
    min_basis_size: int = 20,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the `k` largest eigenpairs of A Aᵀ that are orthogonal to `U`, from ARPACK."""
    m, At = A.shape[0], A.T

    def apply_deflated_gram(x: np.ndarray) -> np.ndarray:
        y = A @ (At @ (x - U @ (U.T @ x)))
        return y - U @ (U.T @ y)

    start = apply_deflated_gram(rng.standard_normal(m))
    scale = norm(start) / np.sqrt(m)  # ARPACK's test of convergence assumes a norm near 1
    if scale <= ZERO_EIGENVALUE_RATIO * eigenvalues.max(initial=0):  # k exceeds the rank
        return np.zeros(k), rng.standard_normal((m, k))
    operator = LinearOperator((m, m), lambda x: apply_deflated_gram(x) / scale, dtype=float)
    new_eigenvalues, X = eigsh(
        operator, k, v0=start / scale, ncv=min(max(2 * k + 1, min_basis_size), m), tol=tolerance
    )
    return new_eigenvalues * scale, X
