import numpy as np

from tests.mfcourse.lessons.questions.prompt_parser import (
    parse_numbers,
    parse_tuples,
)


def solve_posterior_mean(prompt):
    prior_mean, tau, n, data_mean, sigma = parse_numbers(prompt)
    return np.average([prior_mean, data_mean], weights=[1 / tau**2, n / sigma**2])


def solve_predictive_interval(prompt):
    mean, *deviations = parse_numbers(prompt)
    return [mean - 2 * np.hypot(*deviations), mean + 2 * np.hypot(*deviations)]


def solve_gibbs_sample_average(prompt):
    p, q = parse_tuples(prompt)
    return p @ q / len(p)
