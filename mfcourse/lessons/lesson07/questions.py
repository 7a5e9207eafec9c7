"""Generated questions on predicting a missing rating."""

import numpy as np

from mfcourse.exercises.latex import (
    format_exact,
    format_matrix,
    format_operand,
    format_tuple,
)
from mfcourse.exercises.questions import GeneratedQuestion, SolutionStep, define_question_generator
from mfcourse.exercises.sampling import is_integral


@define_question_generator("A prediction from two factors")
def generate_two_term_prediction_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    s = np.array([rng.choice([20, 25, 30]), rng.choice([5, 10])])
    u, v = rng.integers(3, 6, (2, 2)) / 10
    u[1] = -u[1]
    terms = s * u * v
    if not 1 <= terms.sum() <= 5 or is_integral(terms.sum()):
        return None
    return GeneratedQuestion(
        prompt=(
            rf"A ratings table has $(\sigma_1, \sigma_2) = {format_tuple(s)}$. A viewer's entries "
            f"in $u_1$ and $u_2$ are ${format_tuple(u)}$, and a film's entries in $v_1$ and "
            f"$v_2$ are ${format_tuple(v)}$. Find the rank-2 prediction of that viewer's rating "
            "of that film."
        ),
        answer=terms.sum(),
        hints=[
            r"The prediction is one entry of $\sigma_1 u_1 v_1^\top + \sigma_2 u_2 v_2^\top$.",
            "Each term is a product of three numbers. Keep their signs.",
        ],
        steps=[
            SolutionStep(
                rf"The level is ${s[0]} \cdot {format_exact(u[0])} \cdot {format_exact(v[0])} = "
                f"{format_exact(terms[0])}$.",
                2,
            ),
            SolutionStep(
                rf"The taste term is ${s[1]} \cdot {format_operand(u[1])} \cdot "
                f"{format_exact(v[1])} = {format_exact(terms[1])}$.",
                2,
            ),
            SolutionStep(f"Their sum is ${format_exact(terms.sum())}$.", 1),
        ],
        mistakes=[
            (terms[0], "That is the rank-1 prediction. Add the second term."),
            (
                np.abs(terms).sum(),
                "The viewer and the film have opposite signs, so the second term is negative.",
            ),
            (u @ v, "Multiply each product by its singular value."),
        ],
    )


@define_question_generator("The correlation of two viewers")
def generate_correlation_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    x = rng.integers(1, 6, 4)
    y = rng.permutation(x) + rng.integers(-1, 2)
    if x.sum() % 4 or np.ptp(x) == 0 or y.min() < 1 or y.max() > 5:
        return None
    a, b = x - x.mean(), y - y.mean()
    if np.count_nonzero(a) < 3 or is_integral(a @ b / (a @ a)):
        return None
    return GeneratedQuestion(
        prompt=(
            f"Two viewers give the same four films the ratings ${format_tuple(x)}$ and "
            f"${format_tuple(y)}$. Find their correlation."
        ),
        answer=a @ b / (a @ a),
        hints=[
            "First subtract each viewer's own mean.",
            "Divide the dot product of the centred vectors by the product of their lengths.",
        ],
        steps=[
            SolutionStep(
                f"The centred vectors are ${format_tuple(a)}$ and ${format_tuple(b)}$.", 2
            ),
            SolutionStep(f"Their dot product is ${format_exact(a @ b)}$.", 1),
            SolutionStep(
                rf"Both have the length $\sqrt{{{format_exact(a @ a)}}}$, so the correlation is "
                f"${format_exact(a @ b / (a @ a))}$.",
                2,
            ),
        ],
        mistakes=[
            (x @ y / np.sqrt((x @ x) * (y @ y)), "You did not subtract the means."),
            (a @ b, "That is the dot product of the centred vectors. Divide by both lengths."),
        ],
    )


@define_question_generator("Filling in, or fitting the known entries")
def generate_imputation_dependence_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    a, b, c = rng.integers(1, 11, 3)
    mean, exact = (a + b + c) / 3, b * c / a
    if is_integral(mean) or not is_integral(exact) or exact > 10:
        return None
    return GeneratedQuestion(
        prompt=(
            f"A table of ratings from one to ten is ${format_matrix([[a, b], [c, np.nan]])}$. "
            "Find two predictions of the unknown entry. First, fill it with the mean of the known "
            "entries and take the truncated SVD with $k = 2$. Second, fit a matrix of rank 1 to "
            "the known entries only."
        ),
        answer=[mean, exact],
        hints=[
            "What does a truncation with $k = 2$ do to a 2 × 2 matrix?",
            "In a matrix of rank 1, row 2 is a multiple of row 1.",
        ],
        steps=[
            SolutionStep(f"The mean of the known entries is ${format_exact(mean)}$.", 1),
            SolutionStep(
                "With $k = 2$ nothing is dropped, so the first prediction is the filler itself.", 2
            ),
            SolutionStep(
                f"Rank 1 fits the known entries exactly if row 2 is ${format_exact(c / a)}$ "
                f"times row 1. That predicts ${format_exact(exact)}$.",
                2,
            ),
        ],
        mistakes=[
            ([(a + b + c) / 4, exact], "There are three known entries, so divide their sum by 3."),
            (
                [mean, b + c - a],
                "Rank 1 means that the rows differ by a factor, not by a constant.",
            ),
            (
                [exact, exact],
                "At full rank the SVD returns the filled table unchanged, with its filler.",
            ),
        ],
    )
