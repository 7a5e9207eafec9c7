import numpy as np

from tests.mfcourse.lessons.questions.prompt_parser import (
    parse_matrices,
    parse_tuples,
)


def solve_lu_factor(prompt):
    A = parse_matrices(prompt)[0]
    return [
        [
            np.linalg.det(A[[*range(j), i], : j + 1]) / np.linalg.det(A[: j + 1, : j + 1])
            for j in range(3)
        ]
        for i in range(3)
    ]


def solve_cholesky_factor(prompt):
    return np.linalg.cholesky(parse_matrices(prompt)[0])


def solve_gram_schmidt(prompt):
    return np.linalg.qr(np.transpose(parse_tuples(prompt))).Q[:, 1]
