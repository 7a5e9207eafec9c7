import numpy as np

from tests.mfcourse.lessons.questions.prompt_parser import (
    parse_matrices,
    parse_numbers,
    parse_tuples,
)


def solve_line_fit(prompt):
    return np.polyfit(*parse_tuples(prompt), 1)[::-1]


def solve_minimum_norm_solution(prompt):
    return np.linalg.pinv(parse_matrices(prompt)[0])[:, 0] * parse_numbers(prompt)[0]


def solve_condition_number_bound(prompt):
    A = np.diag(parse_tuples(prompt)[0])
    b, error = np.eye(3)[0], np.eye(3)[2] * parse_numbers(prompt)[-1]
    return np.linalg.norm(np.linalg.solve(A, error)) / np.linalg.norm(np.linalg.solve(A, b))
