"""The explorer of LSA search at a variable rank k."""

from functools import lru_cache

import numpy as np
import pandas as pd

from mfcourse.explore.controls import Slider, TextInput
from mfcourse.explore.explorer import Explorer
from mfcourse.explore.tables import Table
from mfcourse.files.messages import quote_list, quote_value
from mfcourse.linalg import find_top_indices
from mfcourse.plots.canvas import figure
from mfcourse.plots.style import BLUE, ORANGE, styled
from mfcourse.text import LSA, Corpus

from .document_maps import configure_year_axes

TABLE_ROW_COUNT = 10
EXAMPLE_QUERIES = ("unemployment", "telegraph", "internet", "pirates")


def find_top_positive_indices(scores: np.ndarray, n: int) -> np.ndarray:
    """Return the indices of at most `n` positive `scores`, in decreasing order of score."""
    best = find_top_indices(scores, n)
    return best[scores[best] > 1e-9]


def format_no_match_caption(query: str) -> str:
    """Return the caption for a `query` that is blank or matches no document."""
    if not query.strip():
        return "Type a word to search for."
    return f"No match for {quote_value(query)}: no document has any of its words."


@styled
def search(
    corpus: Corpus, years: pd.Series, k: int = 30, query: str = EXAMPLE_QUERIES[0]
) -> Explorer:
    """Explore how the rank k changes the results of an LSA search.

    Parameters
    ----------
    corpus : Corpus
        The documents to search.
    years : Series
        The year of each document, indexed by the document's name.
    k : int, default 30
        The initial rank.
    query : str, default "unemployment"
        The initial query.

    Returns
    -------
    Explorer
        Its controls are `k` and `query`.
    """
    lsa = LSA(corpus, min(300, *corpus.A.shape))
    x = years.to_numpy()
    fig, chart = figure(height=3.9, width=6.6)
    configure_year_axes(chart, x, "cosine with the query")
    chart.set(ylim=(-0.5, 1.05), title="● uses a word of the query      + does not")

    @lru_cache(maxsize=1)
    def build_word_match_mask(query: str) -> np.ndarray:
        return corpus.matches(query) > 0

    def make_table(rows: list[tuple[str, str]]) -> Table:
        return Table(
            ["best matches", "cosine"],
            rows,
            "<>",
            min_row_count=TABLE_ROW_COUNT,
            empty_text="No match.",
        )

    def draw_frame(k: int, query: str) -> tuple[str, Table]:
        if not (has_query_word := build_word_match_mask(query)).any():
            return format_no_match_caption(query), make_table([])
        scores = lsa.search(query, k)
        y = scores.clip(-0.48)  # keep every marker above the lower y limit, -0.5
        chart.plot(x[~has_query_word], y[~has_query_word], "+", color=ORANGE, markersize=6)
        chart.plot(x[has_query_word], y[has_query_word], "o", color=BLUE, markersize=5)
        best = find_top_positive_indices(scores, TABLE_ROW_COUNT)
        return (
            f"{quote_value(query)} at k = {k}. A word of the query is in {has_query_word.sum()} "
            f"of all {len(x)} documents, "
            f"and in {has_query_word[best].sum()} of the best {len(best)}. "
            f"In first place: {quote_list(years.index[best[:1]]) or 'none'}."
        ), make_table(
            [
                (f"{'●' if has_query_word[i] else '+'} {years.index[i]}", f"{scores[i]:.2f}")
                for i in best
            ]
        )

    return Explorer(
        fig,
        draw_frame,
        {
            "k": Slider("dimensions k", range(1, lsa.k + 1), min(k, lsa.k), log=True),
            "query": TextInput("search for", EXAMPLE_QUERIES, query),
        },
        alt="Each document's cosine with a query, against its year, and the ten best matches.",
        presets={example: {"query": example} for example in EXAMPLE_QUERIES},
        deck={"k": sorted({min(k, lsa.k) for k in (1, 2, 3, 5, 10, 20, 50, 100, 150, 300)})},
    )
