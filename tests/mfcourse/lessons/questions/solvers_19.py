import numpy as np

from tests.mfcourse.lessons.questions.prompt_parser import (
    parse_matrices,
    parse_tuples,
)


def solve_rayleigh_quotient(prompt):
    x = parse_tuples(prompt)[0]
    return np.linalg.lstsq(x[:, None], parse_matrices(prompt)[0] @ x)[0][0]


def solve_qr_step(prompt):
    S, Q = parse_matrices(prompt)
    return np.linalg.solve(Q, S @ Q)


def solve_wilkinson_shift(prompt):
    T = parse_matrices(prompt)[0]
    values = np.linalg.eigvalsh(T[1:, 1:])
    return values[np.abs(values - T[2, 2]).argmin()]
