import numpy as np

from tests.mfcourse.lessons.questions.prompt_parser import (
    parse_numbers,
    parse_tuples,
)


def solve_hits_and_coverage(prompt):
    rows = list(map(set, parse_tuples(prompt)))
    return [sum(len(a & b) for a, b in zip(rows[:4], rows[4:])) / 4, len(set().union(*rows[:4]))]


def solve_shrunk_svd_score(prompt):
    s, coordinates, film = parse_tuples(prompt)
    G = np.diag(s**2)
    return coordinates @ np.linalg.solve(G + parse_numbers(prompt)[-1] * np.eye(2), G) @ film


def solve_cosine(prompt):
    a, b = (v / np.linalg.norm(v) for v in parse_tuples(prompt))
    return 1 - np.sum((a - b) ** 2) / 2
