import numpy as np

from tests.mfcourse.lessons.questions.prompt_parser import (
    parse_matrices,
    parse_tuples,
)


def solve_tf_idf(prompt):
    counts = parse_matrices(prompt)[0]
    return -counts[0] * np.log2((counts > 0).mean(axis=0))


def solve_lsa_match(prompt):
    V = parse_matrices(prompt)[0]
    query, document = parse_tuples(prompt)
    return query @ (V @ V.T) @ document


def solve_topic_proportions(prompt):
    parts = np.diag(parse_tuples(prompt)[0]) @ parse_matrices(prompt)[0]
    return parts.sum(axis=1) / parts.sum()
