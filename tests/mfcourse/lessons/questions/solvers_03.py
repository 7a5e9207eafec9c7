import numpy as np

from tests.mfcourse.lessons.questions.prompt_parser import (
    parse_matrices,
    parse_numbers,
    parse_tuples,
)


def solve_eigenvalues(prompt):
    return sorted(np.linalg.eigvals(parse_matrices(prompt)[0]).real, reverse=True)


def solve_eigenvector(prompt):
    values, Q = np.linalg.eig(parse_matrices(prompt)[0])
    return Q[:, np.abs(values - parse_numbers(prompt)[-1]).argmin()].real


def solve_matrix_power(prompt):
    v1, v2, x = parse_tuples(prompt)
    Q, numbers = np.column_stack([v1, v2]), parse_numbers(prompt)
    A = Q @ np.diag([numbers[2], numbers[5]]) @ np.linalg.inv(Q)
    return A @ A @ A @ x
