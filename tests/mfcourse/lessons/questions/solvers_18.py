from decimal import Context, Decimal

import numpy as np

from tests.mfcourse.lessons.questions.prompt_parser import (
    parse_numbers,
    parse_tuples,
)


def solve_cancellation(prompt):
    a, b, c = (Decimal(str(x)) for x in parse_numbers(prompt)[:3])
    context = Context(prec=3)
    return [
        float(context.subtract(context.add(a, b), c)),
        float(context.add(context.subtract(a, c), b)),
    ]


def solve_householder_reflection(prompt):
    x, y = parse_tuples(prompt)
    return np.linalg.qr(x[:, None], mode="complete").Q.T @ y


def solve_forward_error(prompt):
    s, x_hat, residual = parse_tuples(prompt)
    change = np.outer(residual, x_hat) / (x_hat @ x_hat)
    return 100 * np.linalg.norm(change, 2) / s
