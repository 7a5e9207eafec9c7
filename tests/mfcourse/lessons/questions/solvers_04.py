import numpy as np

from tests.mfcourse.lessons.questions.prompt_parser import (
    parse_matrices,
    parse_tuples,
)


def solve_singular_values(prompt):
    return np.linalg.svdvals(parse_matrices(prompt)[0])


def solve_svd_stages(prompt):
    U, S, V = parse_matrices(prompt)
    return U @ S @ V.T @ parse_tuples(prompt)[0]


def solve_principal_component(prompt):
    points = np.array(parse_tuples(prompt))
    return np.linalg.eigh(np.cov(points.T))[1][:, -1]
