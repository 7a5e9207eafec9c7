"""Explorers of NMF topic models, for dated documents and for a student's own files."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from mfcourse.explore.controls import Slider, TextInput
from mfcourse.explore.explorer import Explorer
from mfcourse.explore.own_data import UploadExplorer
from mfcourse.explore.tables import Table
from mfcourse.files.messages import (
    emit_notice,
    format_count,
    quote_list,
    quote_value,
    record_upload_summary,
)
from mfcourse.files.texts import load_texts
from mfcourse.linalg import find_top_indices
from mfcourse.plots.canvas import figure
from mfcourse.plots.colormaps import SEQUENTIAL_COLORMAP
from mfcourse.plots.style import BLUE, LIGHT_GREY, styled
from mfcourse.plots.text_images import draw_photo, label
from mfcourse.text import LSA, NMF, Corpus, nmf
from mfcourse.text.stop_words import ENGLISH

from .document_maps import configure_year_axes
from .semantic_search import TABLE_ROW_COUNT, find_top_positive_indices, format_no_match_caption

MAX_TOPIC_COUNT = 8


@styled
def topics(corpus: Corpus, factors: NMF, years: pd.Series) -> Explorer:
    """Explore each topic's top words, and its proportion in each document by year.

    Parameters
    ----------
    corpus : Corpus
        The documents.
    factors : NMF
        A non-negative factorisation of `corpus.A`.
    years : Series
        The year of each document, indexed by the document's name.

    Returns
    -------
    Explorer
        Its control is `topic`, numbered from 1.
    """
    Phi, Theta = factors.normalised()
    x = years.to_numpy()
    order = np.argsort(x, kind="stable")
    fig, chart = figure(height=3.9, width=6.6)
    configure_year_axes(chart, x, "topic proportion θ")
    chart.set(ylim=(-0.03, 1.03), title=" ")  # reserve space for each frame's title
    chart.plot(x[order], Theta.T[order], color=LIGHT_GREY, linewidth=1)
    words = [corpus.top_words(phi, TABLE_ROW_COUNT) for phi in Phi.T]
    probabilities = -np.sort(-Phi.T)[:, :TABLE_ROW_COUNT]

    def draw_frame(topic: int) -> tuple[str, Table]:
        t = topic - 1
        chart.plot(x, Theta[t], "o", color=BLUE, markersize=5)
        title = f"topic {topic} (the others in grey)"
        label(chart, 0.5, 1.01, title, size=14, va="bottom", in_axes=True)
        rows = [
            (word, f"{probability:.2%}") for word, probability in zip(words[t], probabilities[t])
        ]
        bars = probabilities[t, : len(rows)] / probabilities.max()
        top_document = find_top_indices(Theta[t], 1)[0]
        return (
            f"Topic {topic} of {len(Theta)} is more than half of "
            f"{format_count(int(np.sum(Theta[t] > 0.5)), 'document')}, and "
            f"{Theta[t, top_document]:.0%} of {quote_value(years.index[top_document])}."
        ), Table(["top words", "φ"], rows, "<>", min_row_count=TABLE_ROW_COUNT, bars=bars)

    return Explorer(
        fig,
        draw_frame,
        {"topic": Slider("topic", range(1, len(Theta) + 1), play=True)},
        alt="One topic's proportion in each document against the year, and its ten top words.",
    )


def _create_undated_topic_explorer(corpus: Corpus, names: pd.Index) -> Explorer:
    """Return an explorer of undated documents, with controls for the topic count and a query."""
    has_words = np.diff(corpus.A.indptr) > 0
    max_k = min(MAX_TOPIC_COUNT, int(has_words.sum()), len(corpus.words))
    fig, strip_axes = figure(height=3.3, width=2.6)
    strip_axes.set(title="θ (dark: high)", xlabel="documents →", ylabel="topic", xticks=[])
    strip_axes.set(ylim=(max_k + 0.5, 0.5), yticks=range(1, max_k + 1))
    get_lsa = cache(lambda: LSA(corpus, min(50, *corpus.A.shape)))

    @cache
    def fit_topics(k: int) -> tuple[list[tuple[int, str, str]], np.ndarray]:
        W, H = factors = nmf(corpus.A, k)
        rows = [
            (t + 1, ", ".join(corpus.top_words(H[t], 5)), names[find_top_indices(W[:, t], 1)[0]])
            for t in range(k)
        ]
        return rows, factors.normalised()[1] * has_words

    def draw_frame(k: int, query: str) -> tuple[str, Table]:
        rows, Theta = fit_topics(k)
        draw_photo(
            strip_axes,
            _render_topic_strips(
                Theta, max_k, int(strip_axes.bbox.height), int(strip_axes.bbox.width)
            ),
        )
        if not query.strip():
            caption = f"{format_count(k, 'topic')} in {format_count(len(names), 'document')}."
        elif corpus.matches(query).any():
            best = names[find_top_positive_indices(get_lsa().search(query), 3)]
            caption = f"Best matches: {quote_list(best) or 'none'}."
        else:
            caption = format_no_match_caption(query)
        return caption, Table(["topic", "top words", "strongest in"], rows, min_row_count=max_k)

    initial_k = min(max_k, int(np.clip(len(names) // 3, 2, 4)))
    return Explorer(
        fig,
        draw_frame,
        {
            "k": Slider("topics k", range(1, max_k + 1), initial_k),
            "query": TextInput("search for", [""]),
        },
        alt="For each topic, a strip with its proportion in each document, and its top words.",
    )


def _render_topic_strips(
    Theta: np.ndarray, strip_count: int, height: int, width: int
) -> np.ndarray:
    """Render `Theta` (k x m) as a `height` x `width` RGB image with one strip for each topic.

    Each strip is 1 / `strip_count` of the height. Documents in the same pixel column are averaged.
    """
    proportions = Image.fromarray(Theta.astype(np.float32))
    colours = SEQUENTIAL_COLORMAP(
        np.asarray(proportions.resize((width, len(Theta)), Image.Resampling.BOX))
    )
    picture = np.full((height, width, 3), 255, np.uint8)
    for t, strip in enumerate(colours):
        picture[t * height // strip_count + 3 : (t + 1) * height // strip_count - 3] = (
            255 * strip[:, :3]
        )
    return picture


@styled
def own_texts(start: pd.DataFrame) -> UploadExplorer:
    """Explore the topics of documents that the student uploads or names by path.

    Parameters
    ----------
    start : DataFrame
        The documents shown at first, as `load_texts` returns them.

    Returns
    -------
    UploadExplorer
        Its explorer's controls are `k` and `query`.
    """

    def build_explorer(source: Any, **answers: Any) -> Explorer:
        documents = load_texts(source, **answers)
        corpus = Corpus(documents["text"])
        m, n = corpus.A.shape
        record_upload_summary(
            f"Read {format_count(m, 'document')}, and kept {format_count(n, 'word')}."
        )
        if languages := [name.title() for name in corpus.languages]:
            emit_notice(f"Detected language: {quote_list(languages)}.")
        if common := [word for word in corpus.common if word not in ENGLISH]:
            emit_notice(f"Too common to keep: {quote_list(common)}.")
        if len(empty_documents := documents.index[np.diff(corpus.A.indptr) == 0]):
            emit_notice(f"No words left in {quote_list(empty_documents)}.")
        return _create_undated_topic_explorer(corpus, documents.index)

    return UploadExplorer(
        _create_undated_topic_explorer(Corpus(start["text"]), start.index),
        build_explorer,
        "texts",
        multiple=True,
    )
