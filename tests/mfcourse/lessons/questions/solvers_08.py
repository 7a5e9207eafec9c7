import re

import numpy as np

from tests.mfcourse.lessons.questions.prompt_parser import (
    parse_matrices,
    parse_numbers,
    parse_tuples,
)


def solve_sgd_step(prompt):
    p, q = parse_tuples(prompt)
    rating, reg = (float(re.search(rf"{name} = (\d)", prompt)[1]) for name in ("r", "lambda"))
    objectives = np.array(
        [[(rating - x @ q) ** 2 / 2 + reg * x @ x / 2 for x in (p + e, p - e)] for e in np.eye(2)]
    )
    return p - 0.1 * (objectives[:, 0] - objectives[:, 1]) / 2


def solve_als_solve(prompt):
    q, ratings = parse_tuples(prompt)[0], parse_matrices(prompt)[0][0]
    known = np.isfinite(ratings)
    X = np.append(q[known], parse_numbers(prompt)[-1] ** 0.5)[:, None]
    return np.linalg.lstsq(X, np.append(ratings[known], 0))[0][0]


def solve_damped_bias(prompt):
    mean, *ratings, reg = parse_numbers(prompt)
    return np.mean(ratings + [mean] * int(reg))
