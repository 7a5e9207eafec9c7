"""Generated questions on Bayesian factorisation."""

import numpy as np

from mfcourse.exercises.latex import (
    format_exact,
    format_operand,
    format_tuple,
)
from mfcourse.exercises.questions import GeneratedQuestion, SolutionStep, define_question_generator
from mfcourse.exercises.sampling import is_integral, sample_nonzero_integers


@define_question_generator("The posterior mean")
def generate_posterior_mean_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    tau, ratio = rng.choice([0.2, 0.25, 0.3]), int(rng.choice([2, 3]))
    reg, n = ratio**2, int(rng.choice([10, 20, 25])) - ratio**2
    prior_mean, data_mean = sample_nonzero_integers(rng, 2, 2) * (0.5, 1)
    mean = (n * data_mean + reg * prior_mean) / (n + reg)
    if n == 1 or is_integral(mean):
        return None
    return GeneratedQuestion(
        prompt=(
            f"A film's bias has a normal prior with mean $m = {format_exact(prior_mean)}$ and "
            rf"standard deviation $\tau = {format_exact(tau)}$. The film has {n} ratings. Their "
            f"differences from the overall mean have the average ${format_exact(data_mean)}$, and "
            rf"their noise has $\sigma = {format_exact(ratio * tau)}$. Find the posterior mean of "
            "the bias."
        ),
        answer=mean,
        hints=[
            r"The prior counts as $\lambda = \sigma^2 / \tau^2$ more ratings, each equal to $m$.",
            "The posterior mean is a weighted mean of the data's mean and the prior's mean.",
        ],
        steps=[
            SolutionStep(rf"$\lambda = \sigma^2 / \tau^2 = {reg}$.", 2),
            SolutionStep(
                rf"The weighted sum is ${n} \cdot {format_operand(data_mean)} + {reg} \cdot "
                f"{format_operand(prior_mean)} = {format_exact(mean * (n + reg))}$.",
                2,
            ),
            SolutionStep(
                rf"Dividing by $n + \lambda = {n + reg}$ gives ${format_exact(mean)}$.", 1
            ),
        ],
        mistakes=[
            (
                (n * data_mean + ratio * prior_mean) / (n + ratio),
                "λ is a ratio of variances. Square σ and τ.",
            ),
            (n * data_mean / (n + reg), "That pulls towards 0. This prior has another mean."),
            (data_mean, "That ignores the prior."),
        ],
    )


@define_question_generator("An interval for the next rating")
def generate_predictive_interval_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    model_sd, noise_sd, total_sd = rng.choice(
        [(0.3, 0.4, 0.5), (0.4, 0.3, 0.5), (0.6, 0.8, 1), (0.8, 0.6, 1)]
    )
    mean, offsets = rng.integers(21, 40) / 10, np.array([-2, 2])
    if is_integral(mean):
        return None
    return GeneratedQuestion(
        prompt=(
            f"The samples of one prediction have the mean ${format_exact(mean)}$ and the "
            f"standard deviation ${format_exact(model_sd)}$. Ratings also have independent noise "
            rf"with $\sigma = {format_exact(noise_sd)}$. For the real rating, find the "
            "lower and the upper end of the interval that is within two spreads of the prediction."
        ),
        answer=mean + offsets * total_sd,
        hints=[
            "The rating is uncertain for two independent reasons.",
            "Independent variances add. Standard deviations do not.",
        ],
        steps=[
            SolutionStep(
                f"The variances add: ${format_exact(model_sd**2)} + {format_exact(noise_sd**2)} "
                f"= {format_exact(total_sd**2)}$.",
                2,
            ),
            SolutionStep(f"The spread is the square root, ${format_exact(total_sd)}$.", 1),
            SolutionStep(
                "Twice that on each side of the mean gives "
                f"${format_tuple(mean + offsets * total_sd)}$.",
                2,
            ),
        ],
        mistakes=[
            (
                mean + offsets * model_sd,
                "That interval is for the model's prediction. A rating also has noise.",
            ),
            (
                mean + offsets * (model_sd + noise_sd),
                "You added the standard deviations. Add the variances.",
            ),
        ],
    )


@define_question_generator("Averaging Gibbs samples")
def generate_gibbs_sample_average_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    p, q = rng.integers(1, 4, (2, 4)) * rng.permutation([1, 1, -1, rng.choice([-1, 1])])
    if (p * q).max() > 6 or is_integral(np.mean(p * q)):
        return None
    return GeneratedQuestion(
        prompt=(
            f"With $k = 1$, four samples of a person's factor are ${format_tuple(p)}$, and the "
            f"same four samples of a film's factor are ${format_tuple(q)}$. Find the Bayesian "
            "prediction of $pq$. Why must the factors not be averaged first?"
        ),
        answer=np.mean(p * q),
        hints=[
            "Each sample is a whole model, and makes its own prediction.",
            "What happens to $pq$ when both factors change sign?",
        ],
        steps=[
            SolutionStep(f"The four samples predict ${format_tuple(p * q)}$.", 2),
            SolutionStep(f"Their mean is ${format_exact(np.mean(p * q))}$.", 1),
            SolutionStep(
                "The signs of $p$ and $q$ can flip together. Their means then cancel, although "
                "their product does not change.",
                2,
            ),
        ],
        mistakes=[
            (p.mean() * q.mean(), "You averaged the factors first. Average the products."),
            (p[-1] * q[-1], "That is the last sample alone. Average all four predictions."),
        ],
    )
