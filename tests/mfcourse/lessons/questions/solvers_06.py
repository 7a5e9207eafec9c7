import numpy as np

from tests.mfcourse.lessons.questions.prompt_parser import (
    parse_numbers,
)


def solve_noise_level(prompt):
    m, n, edge = parse_numbers(prompt)
    return edge / (m**0.5 + n**0.5)


def solve_shrinkage(prompt):
    n, _, sigma, *s = parse_numbers(prompt)
    return np.sqrt(np.clip(np.square(s) - 4 * n * sigma**2, 0, None))


def solve_psnr(prompt):
    return np.round(-20 * np.log10(parse_numbers(prompt)[2:4]) / 2) * 2
