import numpy as np

from tests.mfcourse.lessons.questions.prompt_parser import (
    parse_matrices,
    parse_numbers,
    parse_tuples,
)


def solve_singular_value_thresholding(prompt):
    s, tau = parse_tuples(prompt)[0], parse_numbers(prompt)[-1]
    grid = np.arange(13)[:, None]
    best = ((grid - s) ** 2 / 2 + tau * grid).argmin(axis=0)
    return [np.count_nonzero(best), best.sum()]


def solve_minimum_factor_penalty(prompt):
    return 2 * np.linalg.norm(np.outer(*parse_tuples(prompt)), "nuc")


def solve_robust_pca_sparse_part(prompt):
    M, L = parse_matrices(prompt)
    grid, tau = np.arange(-12, 13), parse_numbers(prompt)[-1]
    return grid[(((M - L)[..., None] - grid) ** 2 / 2 + tau * np.abs(grid)).argmin(axis=-1)]
