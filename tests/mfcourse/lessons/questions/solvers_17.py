import numpy as np

from tests.mfcourse.lessons.questions.prompt_parser import (
    parse_matrices,
    parse_numbers,
    parse_tuples,
)


def solve_positive_pmi(prompt):
    total, word_total = parse_numbers(prompt)[:2]
    contexts, counts = (x / total for x in parse_tuples(prompt))
    return np.log2(counts / (contexts * word_total / total)).clip(0)


def solve_lora_size(prompt):
    m, n, k = map(int, parse_numbers(prompt))
    return [np.empty((m, k)).size + np.empty((k, n)).size, len(range(k, min(m, n)))]


def solve_lora_layer_output(prompt):
    W, B, A = parse_matrices(prompt)
    return ((W + B @ A) @ parse_tuples(prompt)[0]).clip(0)
