"""Generated questions on rating prediction."""

import numpy as np

from mfcourse.exercises.latex import (
    format_exact,
    format_matrix,
    format_operand,
    format_sum,
    format_tuple,
)
from mfcourse.exercises.questions import GeneratedQuestion, SolutionStep, define_question_generator
from mfcourse.exercises.sampling import has_zero, is_integral, sample_nonzero_integers


@define_question_generator("A step of SGD")
def generate_sgd_step_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    p, q = rng.integers(1, 3, 2), sample_nonzero_integers(rng, 3, 2)
    rating, reg = rng.integers(1, 6), rng.integers(1, 4)
    error = rating - p @ q
    direction = error * q - reg * p
    if abs(error) > 5 or has_zero(p @ q, direction, p + 0.1 * direction):
        return None
    return GeneratedQuestion(
        prompt=(
            rf"For one rating $r = {rating}$, the objective is $L = (r - p^\top q)^2 + "
            rf"\lambda \|p\|^2$ with $\lambda = {reg}$. Now $p = {format_tuple(p)}$ and "
            f"$q = {format_tuple(q)}$. Find $p$ after one step with the learning rate "
            r"$\eta = 0.1$. A step subtracts $\eta$ times half of the gradient of $L$."
        ),
        answer=p + 0.1 * direction,
        hints=[
            r"Find the error $e = r - p^\top q$ first.",
            r"The gradient with respect to $p$ is $-2eq + 2\lambda p$. Step against it.",
        ],
        steps=[
            SolutionStep(f"The error is $e = {rating} - {format_operand(p @ q)} = {error}$.", 1),
            SolutionStep(
                rf"Half of the gradient is $-eq + \lambda p = {format_tuple(-direction)}$.", 2
            ),
            SolutionStep(
                f"Subtracting $0.1$ times that gives $p = {format_tuple(p + 0.1 * direction)}$.",
                2,
            ),
        ],
        mistakes=[
            (p - 0.1 * direction, "You stepped along the gradient. Step against it."),
            (p + 0.2 * direction, "You used the whole gradient. A step uses half of it."),
            (p + 0.1 * error * q, "You left out the penalty, which pulls p towards 0."),
            (
                p + 0.1 * (error - reg) * p,
                "The error multiplies q, the other vector of the product.",
            ),
        ],
    )


@define_question_generator("One solve of ALS")
def generate_als_solve_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    q, ratings = rng.integers(1, 4, 4), rng.integers(1, 6, 4).astype(float)
    ratings[rng.integers(4)] = np.nan
    known, reg = ~np.isnan(ratings), rng.integers(1, 6)
    numerator, squares = ratings[known] @ q[known], q[known] @ q[known]
    if 4 * numerator % (squares + reg) or is_integral(numerator / (squares + reg)):
        return None
    return GeneratedQuestion(
        prompt=(
            f"With $k = 1$ and no biases, four films have the factors $q = {format_tuple(q)}$. A "
            f"person's ratings of them are ${format_matrix([ratings])}$. Find the factor $p$ "
            rf"that ALS gives this person when $\lambda = {reg}$."
        ),
        answer=numerator / (squares + reg),
        hints=[
            r"ALS minimises $\sum_j (r_j - p q_j)^2 + \lambda p^2$, over the rated films only.",
            "Set the derivative with respect to $p$ to zero.",
        ],
        steps=[
            SolutionStep(
                r"The minimum is at $p = \sum_j r_j q_j / (\sum_j q_j^2 + \lambda)$, over the "
                "three rated films.",
                2,
            ),
            SolutionStep(
                f"The numerator is ${format_sum(ratings[known] * q[known])} = "
                f"{format_exact(numerator)}$.",
                1,
            ),
            SolutionStep(
                f"The denominator is ${format_sum(q[known] ** 2)} + {reg} = {squares + reg}$.", 1
            ),
            SolutionStep(f"So $p = {format_exact(numerator / (squares + reg))}$.", 1),
        ],
        mistakes=[
            (
                numerator / (q @ q + reg),
                "You counted the unrated film as a rating of 0. Leave it out of both sums.",
            ),
            (numerator / squares, "You left out λ, which is added to the denominator."),
        ],
    )


@define_question_generator("A damped bias")
def generate_damped_bias_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    mean, ratings = rng.choice([3, 3.5]), rng.integers(1, 6, 4)
    reg = int(rng.choice([1, 6]))
    total = np.sum(ratings - mean)
    bias = total / (4 + reg)
    if is_integral(mean + bias):
        return None
    return GeneratedQuestion(
        prompt=(
            rf"The mean of all ratings is $\mu = {format_exact(mean)}$. One film has the ratings "
            rf"${format_tuple(ratings)}$. The model is $\mu + c$, where the film's bias $c$ has "
            rf"the penalty $\lambda c^2$ with $\lambda = {reg}$. Find the predicted rating of "
            "this film."
        ),
        answer=mean + bias,
        hints=[
            r"The bias minimises $\sum_l (r_l - \mu - c)^2 + \lambda c^2$.",
            r"The penalty acts like $\lambda$ more ratings that are equal to $\mu$.",
        ],
        steps=[
            SolutionStep(
                rf"The ratings differ from $\mu$ by ${format_tuple(ratings - mean)}$, which add "
                f"up to ${format_exact(total)}$.",
                2,
            ),
            SolutionStep(
                rf"The bias is that sum over $n + \lambda = {4 + reg}$, so $c = "
                f"{format_exact(bias)}$.",
                2,
            ),
            SolutionStep(rf"The prediction is $\mu + c = {format_exact(mean + bias)}$.", 1),
        ],
        mistakes=[
            (ratings.mean(), "That is the film's own mean. The penalty pulls it towards μ."),
            (
                ratings.sum() / (4 + reg),
                "You pulled the rating towards 0. Subtract μ first, and add it back.",
            ),
            (bias, "That is the bias. Add μ."),
        ],
    )
