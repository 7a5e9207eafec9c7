import numpy as np

from tests.mfcourse.lessons.questions.prompt_parser import (
    parse_matrices,
    parse_tuples,
)


def solve_basis_coordinates(prompt):
    p, *basis = parse_tuples(prompt)
    return np.linalg.solve(np.transpose(basis), p)


def solve_linear_map_matrix(prompt):
    e1, y1, x2, y2 = parse_tuples(prompt)
    return np.linalg.solve([e1, x2], [y1, y2]).T


def solve_null_vector(prompt):
    return np.cross(*parse_matrices(prompt)[0])
