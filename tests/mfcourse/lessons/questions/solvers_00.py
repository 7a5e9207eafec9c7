import numpy as np

from tests.mfcourse.lessons.questions.prompt_parser import (
    parse_matrices,
    parse_tuples,
)


def solve_rmse(prompt):
    ratings, predictions = parse_tuples(prompt)
    return np.linalg.norm(ratings - predictions) / 2


def solve_film_means(prompt):
    return np.ma.masked_invalid(parse_matrices(prompt)[0]).mean(axis=0).data


def solve_test_score_choice(prompt):
    _, validation, test = parse_tuples(prompt)
    return min(zip(validation, test))[1]
