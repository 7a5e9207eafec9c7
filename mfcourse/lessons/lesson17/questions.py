"""Generated questions on embeddings and LoRA."""

import numpy as np

from mfcourse.exercises.latex import (
    format_matrix,
    format_tuple,
)
from mfcourse.exercises.questions import GeneratedQuestion, SolutionStep, define_question_generator
from mfcourse.exercises.sampling import sample_nonzero_integers


@define_question_generator("Positive PMI")
def generate_positive_pmi_question(rng: np.random.Generator) -> GeneratedQuestion:
    total, word_total = int(rng.choice([1000, 2000])), int(rng.choice([100, 200]))
    context_totals = 40 * rng.integers(1, 4, 3)
    pmi = rng.permutation([-1, 1, 2])
    chance_counts = word_total * context_totals / total
    counts = chance_counts * 2.0**pmi
    return GeneratedQuestion(
        prompt=(
            f"Among {total} pairs of a word and a context, one word occurs in {word_total}. "
            f"Three contexts occur in ${format_tuple(context_totals)}$ pairs, of which "
            f"${format_tuple(counts)}$ are with this word. Find its positive PMI with each, "
            "using logarithms to base 2 in place of natural ones."
        ),
        answer=np.maximum(pmi, 0),
        hints=[
            "By chance, a pair's count would be the word's total times the context's total, "
            "divided by the number of pairs.",
            "PMI is the logarithm of a ratio: the real count divided by the count by chance.",
        ],
        steps=[
            SolutionStep(f"The counts by chance are ${format_tuple(chance_counts)}$.", 2),
            SolutionStep(
                f"The ratios are ${format_tuple(2.0**pmi)}$, and their logarithms are "
                f"${format_tuple(pmi)}$.",
                2,
            ),
            SolutionStep(
                f"Replacing the negative value by 0 gives ${format_tuple(np.maximum(pmi, 0))}$.", 1
            ),
        ],
        mistakes=[
            (pmi, "That is the PMI. Positive PMI replaces negative values by 0."),
            (2.0**pmi, "Those are the ratios. Take their logarithms."),
        ],
    )


@define_question_generator("What LoRA trains")
def generate_lora_size_question(rng: np.random.Generator) -> GeneratedQuestion:
    m, n = 100 * rng.permutation(np.arange(2, 13))[:2]
    k, rank = int(rng.choice([2, 4, 5, 8, 10])), min(m, n)
    return GeneratedQuestion(
        prompt=(
            rf"A layer's ${m} \times {n}$ matrix $W$ has full rank. LoRA trains $W + BA$ with $k "
            f"= {k}$. Find the number of trained weights, and the lowest rank that $W + BA$ can "
            "have."
        ),
        answer=[(m + n) * k, rank - k],
        hints=[
            "$W$ is frozen. What are the shapes of $B$ and $A$?",
            "$W = (W + BA) - BA$, and the rank of a sum is at most the sum of the ranks.",
        ],
        steps=[
            SolutionStep(
                rf"$B$ is ${m} \times {k}$ and $A$ is ${k} \times {n}$, which makes "
                f"${(m + n) * k}$ weights.",
                2,
            ),
            SolutionStep(f"$W$ has rank ${rank}$, and $BA$ has rank at most ${k}$.", 1),
            SolutionStep(
                f"Adding $BA$ changes the rank by at most ${k}$, so the lowest rank is "
                f"${rank - k}$.",
                2,
            ),
        ],
        mistakes=[
            ([(m + n) * k, k], "It is the update BA that has low rank, not W + BA."),
            ([m * n, rank - k], "W is frozen. Only B and A are trained."),
            ([(m + n) * k, max(m, n) - k], "Full rank is the smaller of the two sizes."),
        ],
    )


@define_question_generator("The output of an adapted layer")
def generate_lora_layer_output_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    W, x = sample_nonzero_integers(rng, 3, (2, 2)), sample_nonzero_integers(rng, 2, 2)
    b, a = sample_nonzero_integers(rng, 2, (2, 2))
    z = W @ x + b * (a @ x)
    if z.prod() >= 0:  # the activation must change exactly one entry
        return None
    return GeneratedQuestion(
        prompt=(
            r"A layer computes $\max((W + BA)x, 0)$ in each entry, with $W = "
            f"{format_matrix(W)}$, $B = {format_matrix(b)}$ and $A = {format_matrix([a])}$. Find "
            f"its output for $x = {format_tuple(x)}$, without forming $BA$."
        ),
        answer=np.maximum(z, 0),
        hints=[
            "$(W + BA)x = Wx + B(Ax)$, and here $Ax$ is one number.",
            "Apply the activation last, to the sum.",
        ],
        steps=[
            SolutionStep(f"$Wx = {format_tuple(W @ x)}$.", 1),
            SolutionStep(f"$Ax = {a @ x}$, so $B(Ax) = {format_tuple(b * (a @ x))}$.", 2),
            SolutionStep(
                f"The sum is ${format_tuple(z)}$, and the activation makes it "
                f"${format_tuple(np.maximum(z, 0))}$.",
                2,
            ),
        ],
        mistakes=[
            (z, "Apply the activation, which replaces a negative entry by 0."),
            (np.maximum(W @ x, 0), "That is the layer before it was adapted. Add B(Ax)."),
        ],
    )
