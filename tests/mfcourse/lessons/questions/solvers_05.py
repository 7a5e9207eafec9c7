import numpy as np

from tests.mfcourse.lessons.questions.prompt_parser import (
    parse_matrices,
    parse_numbers,
    parse_tuples,
)


def truncate(A, k):
    U, s, Vt = np.linalg.svd(A)
    return U[:, :k] @ np.diag(s[:k]) @ Vt[:k]


def solve_truncation_error(prompt):
    A = np.diag(parse_tuples(prompt)[0])
    return np.linalg.norm(A - truncate(A, int(parse_numbers(prompt)[-1])))


def solve_best_rank_one(prompt):
    return truncate(parse_matrices(prompt)[0], 1)


def solve_storage_budget(prompt):
    m, n, percent = parse_numbers(prompt)
    return max(k for k in range(1000) if 100 * (m * k + n * k) <= percent * m * n)
