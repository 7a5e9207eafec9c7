"""Generated questions on texts and topics."""

import numpy as np

from mfcourse.exercises.latex import (
    format_exact,
    format_matrix,
    format_tuple,
)
from mfcourse.exercises.questions import GeneratedQuestion, SolutionStep, define_question_generator
from mfcourse.exercises.sampling import is_integral


@define_question_generator("TF-IDF")
def generate_tf_idf_question(rng: np.random.Generator) -> GeneratedQuestion:
    counts, frequencies = rng.integers(1, 5, (4, 3)), rng.permutation([1, 2, 4])
    for word, frequency in enumerate(frequencies):
        counts[1 + rng.permutation(3)[: 4 - frequency], word] = 0
    idf = np.log2(4 / frequencies)
    return GeneratedQuestion(
        prompt=(
            f"The rows of ${format_matrix(counts)}$ are four documents' counts of three words. "
            r"Use this simpler form of TF-IDF: a count times $\log_2(m / d)$, where the word is in "
            "$d$ of the $m$ documents. Find the first document's row, without scaling it to "
            "length 1."
        ),
        answer=counts[0] * idf,
        hints=[
            "For each column, count the documents that use the word at all.",
            r"A word that is in every document gets the factor $\log_2 1$.",
        ],
        steps=[
            SolutionStep(f"The words are in ${format_tuple(frequencies)}$ documents.", 2),
            SolutionStep(f"With $m = 4$, the factors are ${format_tuple(idf)}$.", 2),
            SolutionStep(
                f"Multiplying the first row by them gives ${format_tuple(counts[0] * idf)}$.", 1
            ),
        ],
        mistakes=[
            (counts[0] * 4 / frequencies, "You left out the logarithm."),
            (
                counts[0] * np.log2(4 / counts.sum(axis=0)),
                "d is the number of documents with the word, not its total count.",
            ),
        ],
    )


@define_question_generator("A match with no shared word")
def generate_lsa_match_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    order = rng.permutation(4)
    V = np.array([[1, 1], [1, 1], [1, -1], [1, -1]])[order] / 2
    query = np.array([rng.integers(1, 4), 0, 0, 0])[order]
    document = np.array([0, *rng.integers(1, 5, 3)])[order]
    a, b = query @ V, document @ V
    if not is_integral(a @ b):
        return None
    return GeneratedQuestion(
        prompt=(
            f"For four words, LSA with $k = 2$ has $V_k = {format_matrix(V)}$. A query has the "
            f"row ${format_tuple(query)}$, and a document has ${format_tuple(document)}$. Fold "
            "both in, and find their dot product in the two dimensions."
        ),
        answer=a @ b,
        hints=[
            "Folding in a row means multiplying it by $V_k$.",
            "Each row gets two coordinates: its dot products with the two columns.",
        ],
        steps=[
            SolutionStep(f"The query's coordinates are ${format_tuple(a)}$.", 2),
            SolutionStep(f"The document's coordinates are ${format_tuple(b)}$.", 2),
            SolutionStep(
                f"Their dot product is ${format_exact(a @ b)}$, although they have no word in "
                "common.",
                1,
            ),
        ],
        mistakes=[
            (0, "That is the dot product of the original rows. Multiply each by Vₖ first."),
            (a[0] * b[0], "That uses only the first dimension."),
        ],
    )


@define_question_generator("From NMF to topic proportions")
def generate_topic_proportions_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    w, H = rng.integers(1, 5, 2), rng.integers(1, 6, (2, 3))
    totals = H.sum(axis=1)
    scaled = w * totals
    if 20 * scaled[0] % scaled.sum():
        return None
    return GeneratedQuestion(
        prompt=(
            rf"In $A \approx WH$, a document's row of $W$ is ${format_tuple(w)}$, and $H = "
            f"{format_matrix(H)}$. Rescale the topics so that each row of $H$ adds up to 1. Find "
            "the document's two topic proportions."
        ),
        answer=scaled / scaled.sum(),
        hints=[
            "Dividing a row of $H$ by a number multiplies that column of $W$ by the same number.",
            "Then scale the document's new row so that it adds up to 1.",
        ],
        steps=[
            SolutionStep(f"The rows of $H$ add up to ${format_tuple(totals)}$.", 1),
            SolutionStep(
                f"To keep the product, the document's row becomes ${format_tuple(scaled)}$.", 2
            ),
            SolutionStep(
                f"Dividing by its sum, ${scaled.sum()}$, gives "
                f"${format_tuple(scaled / scaled.sum())}$.",
                2,
            ),
        ],
        mistakes=[
            (w / w.sum(), "The rows of H have different sums. Move those into W first."),
            (scaled, "Proportions add up to 1. Divide by the total."),
        ],
    )
