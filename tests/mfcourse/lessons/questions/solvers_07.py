import numpy as np

from tests.mfcourse.lessons.questions.prompt_parser import (
    parse_matrices,
    parse_tuples,
)


def solve_two_term_prediction(prompt):
    s, u, v = parse_tuples(prompt)
    return u @ np.diag(s) @ v


def solve_correlation(prompt):
    return np.corrcoef(parse_tuples(prompt))[0, 1]


def solve_imputation_dependence(prompt):
    R = parse_matrices(prompt)[0]
    filled = np.nan_to_num(R, nan=np.nanmean(R))
    U, s, Vt = np.linalg.svd(filled)
    return [(U * s @ Vt)[1, 1], filled[1, 1] - np.linalg.det(filled) / R[0, 0]]
