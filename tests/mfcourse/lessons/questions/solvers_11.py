from tests.mfcourse.lessons.questions.prompt_parser import (
    parse_matrices,
    parse_numbers,
    parse_tuples,
)


def solve_power_iteration_step(prompt):
    A = parse_matrices(prompt)[0]
    return (A.T @ A) @ parse_tuples(prompt)[0]


def solve_power_iteration_count(prompt):
    first, second, _, tangent, target = parse_numbers(prompt)
    return next(t for t in range(99) if tangent * (second / first) ** (2 * t) < target)


def solve_sparse_product_cost(prompt):
    m, _, per_row, width, step_count = parse_numbers(prompt)
    return sum(m * per_row * width for _ in range(2 * int(step_count))) / 1e6
