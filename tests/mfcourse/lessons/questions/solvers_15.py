import numpy as np

from tests.mfcourse.lessons.questions.prompt_parser import (
    parse_matrices,
    parse_numbers,
    parse_tuples,
)


def solve_explained_variance(prompt):
    m, *s = parse_numbers(prompt)
    variances = np.square(s) / (m - 1)
    return [variances[0], variances[0] / variances.sum()]


def solve_pca_reconstruction(prompt):
    mean, v, x = parse_tuples(prompt)
    return x - (np.eye(2) - np.outer(v, v)) @ (x - mean)


def solve_standardised_variances(prompt):
    C = parse_matrices(prompt)[0]
    D = np.diag(np.diag(C) ** -0.5)
    return np.linalg.eigvalsh(D @ C @ D)[::-1]
