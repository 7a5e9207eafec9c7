"""Generated questions on recommendation lists."""

import numpy as np

from mfcourse.exercises.latex import (
    format_exact,
    format_sum,
    format_tuple,
)
from mfcourse.exercises.questions import GeneratedQuestion, SolutionStep, define_question_generator
from mfcourse.exercises.sampling import (
    is_integral,
    sample_nonzero_integers,
    sample_vector_with_integer_norm,
)


@define_question_generator("Hits and coverage")
def generate_hits_and_coverage_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    lists, liked = ([rng.permutation(9)[:3] + 1 for _ in range(4)] for _ in range(2))
    hits = np.array([len(np.intersect1d(*pair)) for pair in zip(lists, liked)])
    if np.count_nonzero(hits) < 3 or is_integral(hits.mean()):
        return None
    films = np.unique(lists)
    list_text, liked_text = (
        ", ".join(f"${format_tuple(row)}$" for row in rows) for rows in (lists, liked)
    )
    return GeneratedQuestion(
        prompt=(
            f"Films are numbered. Four people get the lists {list_text}. In the same order, they "
            f"liked the films {liked_text}. Find the mean number of hits, and the coverage as a "
            "number of films."
        ),
        answer=[hits.mean(), len(films)],
        hints=[
            "A hit is a film in a person's list that the same person liked.",
            "Coverage counts the different films in all the lists together.",
        ],
        steps=[
            SolutionStep(f"The four people have ${format_tuple(hits)}$ hits.", 2),
            SolutionStep(f"The mean is ${format_exact(hits.mean())}$.", 1),
            SolutionStep(
                f"The lists contain the films ${format_tuple(films)}$, so the coverage is "
                f"${len(films)}$.",
                2,
            ),
        ],
        mistakes=[
            (
                [hits.sum(), len(films)],
                "That is the total number of hits. Divide by the number of people.",
            ),
            ([hits.mean(), 12], "A film that is in several lists counts once in the coverage."),
        ],
    )


@define_question_generator("A score from the shrunk SVD")
def generate_shrunk_svd_score_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    root = int(rng.choice([2, 4, 6, 10]))
    s, reg = root * np.array([rng.choice([2, 3]), rng.choice([0.5, 1])]), root**2
    coordinates, film = sample_nonzero_integers(rng, 5, 2), sample_nonzero_integers(rng, 5, 2) / 10
    fractions = s**2 / (s**2 + reg)
    terms = fractions * coordinates * film
    if is_integral(terms.sum()):
        return None
    return GeneratedQuestion(
        prompt=(
            f"The interest matrix $A$ has only two non-zero singular values, "
            f"${format_tuple(s)}$. "
            f"A newcomer's row $a$ has the dot products ${format_tuple(coordinates)}$ with $v_1$ "
            f"and $v_2$. A film's entries in $v_1$ and $v_2$ are ${format_tuple(film)}$. Find the "
            r"film's score in $aB$, where $B = (A^\top A + \lambda I)^{-1} A^\top A$ and "
            rf"$\lambda = {reg}$."
        ),
        answer=terms.sum(),
        hints=[
            r"Each rank-1 term is multiplied by $\sigma_i^2 / (\sigma_i^2 + \lambda)$.",
            "A term is that fraction, times the newcomer's number, times the film's.",
        ],
        steps=[
            SolutionStep(
                r"The fractions $\sigma_i^2 / (\sigma_i^2 + \lambda)$ are "
                f"${format_tuple(fractions)}$.",
                2,
            ),
            SolutionStep(
                "Multiplying by the newcomer's and the film's numbers gives the terms "
                f"${format_tuple(terms)}$.",
                2,
            ),
            SolutionStep(f"The score is their sum, ${format_exact(terms.sum())}$.", 1),
        ],
        mistakes=[
            (coordinates @ film, "You did not shrink the terms."),
            (
                (s / (s + reg) * coordinates) @ film,
                "The fraction has σ², and not σ, in its numerator and its denominator.",
            ),
        ],
    )


@define_question_generator("The similarity of two films")
def generate_cosine_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    a, b = (sample_vector_with_integer_norm(rng, 3) for _ in range(2))
    lengths = np.linalg.norm([a, b], axis=1)
    cosine = a @ b / lengths.prod()
    if is_integral(cosine):  # orthogonal or parallel
        return None
    return GeneratedQuestion(
        prompt=(
            f"Two films have the factors ${format_tuple(a)}$ and ${format_tuple(b)}$. Find their "
            "cosine similarity. Would it change if all the films' factors were rotated together?"
        ),
        answer=cosine,
        hints=[
            "Divide the dot product by the product of the two lengths.",
            "An orthogonal matrix keeps all lengths and dot products.",
        ],
        steps=[
            SolutionStep(f"The dot product is ${format_sum(a * b)} = {a @ b}$.", 1),
            SolutionStep(f"The lengths are ${format_tuple(lengths)}$.", 1),
            SolutionStep(f"So the cosine is ${format_exact(cosine)}$.", 1),
            SolutionStep(
                "A rotation keeps dot products and lengths, so the cosine would not change.", 2
            ),
        ],
        mistakes=[
            (a @ b, "That is the dot product. Divide it by both lengths."),
            (a @ b / lengths.prod() ** 2, "You divided by the squared lengths."),
        ],
    )
