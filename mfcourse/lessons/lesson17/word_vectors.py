"""The explorer of a word's nearest neighbours, with and without truncation."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from mfcourse.explore.controls import Slider, TextInput
from mfcourse.explore.explorer import Explorer
from mfcourse.explore.tables import Table
from mfcourse.files.messages import quote_list, quote_value
from mfcourse.linalg import find_top_indices
from mfcourse.plots.formatting import format_number
from mfcourse.plots.style import styled
from mfcourse.text import cosines

NEIGHBOUR_COUNT = 8
EXAMPLE_WORDS = ("france", "gold", "three", "high")


def _find_nearest_word_vectors(vectors: np.ndarray, i: int) -> dict[int, float]:
    """Return {row index: cosine} for the rows of `vectors` nearest to row `i`, nearest first."""
    scores = cosines(vectors, vectors[i])
    return {
        j: scores[j]
        for j in [j for j in find_top_indices(scores, NEIGHBOUR_COUNT + 1) if j != i][
            :NEIGHBOUR_COUNT
        ]
    }


@styled
def word_neighbours(words: Sequence[str], P: np.ndarray, M: np.ndarray, k: int = 5) -> Explorer:
    """Explore a word's nearest neighbours in the first k columns of `P`, and in all of `M`.

    Parameters
    ----------
    words : sequence of str
        The vocabulary.
    P : ndarray
        A vector for each word, as rows, with at least two columns.
    M : ndarray
        The matrix that `P` was computed from, with a row for each word.
    k : int, default 5
        The initial number of dimensions.

    Returns
    -------
    Explorer
        Its controls are `k` and `word`.
    """
    if not len(words) == len(P) == len(M) or P.shape[1] < 2:
        raise ValueError(
            f"P and M must have {len(words)} rows, one for each word, and P at least 2 columns; "
            f"their shapes are {P.shape} and {M.shape}."
        )
    word_indices = {word.lower(): i for i, word in enumerate(words)}
    ks = range(2, P.shape[1] + 1)  # in one dimension every cosine is 1 or −1
    examples = [word for word in EXAMPLE_WORDS if word in word_indices] or [words[0]]

    @lru_cache(maxsize=len(examples))
    def find_untruncated_neighbours(i: int) -> dict[int, float]:
        return _find_nearest_word_vectors(M, i)

    def make_tables(k: int, truncated: dict[int, float], full: dict[int, float]) -> list[Table]:
        return [
            Table(
                [heading, "cosine"],
                [(words[j], format_number(cosine)) for j, cosine in neighbours.items()],
                "<>",
                min_row_count=NEIGHBOUR_COUNT,
                bars=list(neighbours.values()),
                bold=[
                    position
                    for position, j in enumerate(neighbours)
                    if j in truncated and j in full
                ],
            )
            for heading, neighbours in [
                (f"k = {k}", truncated),
                (f"all {M.shape[1]:,} columns", full),
            ]
        ]

    def draw_frame(k: int, word: str) -> tuple[str | Table, ...]:
        if (i := word_indices.get(word.strip().lower())) is None:
            problem = f"{quote_value(word)} has no vector. " if word.strip() else ""
            return f"{problem}Type one common word, such as {examples[0]}.", *make_tables(k, {}, {})
        truncated, full = _find_nearest_word_vectors(P[:, :k], i), find_untruncated_neighbours(i)
        return (
            f"Nearest to {quote_value(words[i])} at k = {k}: "
            f"{quote_list([words[j] for j in truncated][:3])}. "
            f"Both lists have {len(truncated.keys() & full.keys())} of these {len(full)} words."
        ), *make_tables(k, truncated, full)

    return Explorer(
        None,
        draw_frame,
        {
            "k": Slider("dimensions k", ks, min(max(k, 2), ks[-1]), log=True),
            "word": TextInput("word", examples),
        },
        alt="The words nearest to one word: in k dimensions, and with nothing truncated.",
        presets={word: {"word": word} for word in examples},
        deck={"k": [k for k in (2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 75, 100) if k in ks]},
    )
