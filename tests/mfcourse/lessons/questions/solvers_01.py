import numpy as np

from tests.mfcourse.lessons.questions.prompt_parser import (
    parse_matrices,
    parse_numbers,
)


def solve_matrix_product(prompt):
    A, B = parse_matrices(prompt)
    return sum(np.outer(A[:, i], B[i]) for i in range(2))


def solve_rank_one_completion(prompt):
    (a, _, c), (d, e, _) = parse_matrices(prompt)[0]
    return [a * e / d, c * d / a]


def solve_factor_row(prompt):
    P, Q = parse_matrices(prompt)
    return (P @ Q.T)[int(parse_numbers(prompt)[-1]) - 1]
