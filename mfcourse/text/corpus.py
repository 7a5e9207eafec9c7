"""The TF-IDF document-term matrix of a collection of texts."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property, partial

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import norm
from sklearn.feature_extraction.text import CountVectorizer

from ..linalg import find_top_indices
from .stop_words import UNSPACED_STOP_WORDS, detect_languages, find_stop_words
from .variants import VariantIndex
from .words import find_collocations, find_unhyphenated_tokens, is_word, tokenize_text, words_in

MAX_COLUMN_COUNT = 30_000  # the words with the highest document frequency are kept
MAX_DOCUMENT_FRACTION = 0.8


class Corpus:
    """A collection of documents as a sparse matrix, with one row per document.

    Parameters
    ----------
    texts : iterable of str
        Two or more documents.

    Attributes
    ----------
    words : ndarray of str, shape (n,)
        The word of each column, unstemmed.
    counts : sparse array, shape (m, n)
        The number of occurrences of each word in each document.
    A : sparse array, shape (m, n)
        The TF-IDF weights. Each row has length 1, or 0 if the document has none of `words`.
    common : ndarray of str
        The words with no column because they are stop words or occur in over 80% of documents.
    languages : list of str
        The detected languages, which select the stop word lists and the stemmers.
    """

    def __init__(self, texts: Iterable[str]) -> None:
        texts = _validate_texts(texts)
        self._tokenize = partial(
            tokenize_text,
            collocations=find_collocations(texts, excluded=UNSPACED_STOP_WORDS),
            vocabulary=find_unhyphenated_tokens(texts),
        )
        vectorizer = CountVectorizer(analyzer=self._tokenize)
        self._token_counts = counts = sparse.csr_array(vectorizer.fit_transform(texts))
        self._tokens = tokens = vectorizer.get_feature_names_out()
        m, df = len(texts), np.bincount(counts.indices)

        documents_by_language = detect_languages(counts, tokens)
        self.languages = list(documents_by_language)
        is_common = find_stop_words(counts, tokens, documents_by_language)
        is_common |= df > MAX_DOCUMENT_FRACTION * m
        word_mask = np.array([is_word(token) for token in tokens])
        # In a large collection, a word in a single document is usually a name or a misprint.
        min_df = 2 if m >= 50 else 1
        columns = np.flatnonzero(word_mask & ~is_common & (df >= min_df))
        if not len(columns):
            raise ValueError(
                "texts has no words left after removing the most common and the rarest: give "
                "longer documents, on subjects that only some of them share."
            )
        columns = np.sort(columns[find_top_indices(df[columns], MAX_COLUMN_COUNT)])
        self.words, self.common = tokens[columns], tokens[word_mask & is_common]
        self._common_tokens = set(tokens[is_common])

        self.counts, self._idf = counts[:, columns], _compute_idf(df[columns], m)
        weights = self.counts.astype(float)
        weights.data = _compute_tf(weights.data) * self._idf[weights.indices]
        lengths = norm(weights, axis=1)
        self._row_scales = 1 / np.where(lengths > 0, lengths, np.inf)
        self.A = sparse.csr_array(weights * self._row_scales[:, None])

    def row(self, text: str) -> np.ndarray:
        """Compute the row of `A` that a new document would have.

        Parameters
        ----------
        text : str
            The new document.

        Returns
        -------
        ndarray, shape (n,)
            TF-IDF weights of length 1, or zeros if `text` has none of `words`.
        """
        token_counts = Counter(self._tokenize(text))
        weights = _compute_tf(np.array([token_counts[word] for word in self.words])) * self._idf
        return weights / (np.linalg.norm(weights) or 1)

    def matches(self, query: str) -> np.ndarray:
        """Score each document by the words that it has in common with a query.

        This is A q, where q is the query's row, except that all forms of a word count as one
        term, and that numbers and rare words count although they have no column.

        Parameters
        ----------
        query : str
            Search words. Single letters and words in `common` count only if no other word
            matches; a document's score is then proportional to their fraction of its tokens.

        Returns
        -------
        ndarray, shape (m,)
            The scores; 0 for a document that matches no word.
        """
        query_counts, m = Counter(self._tokenize(query)), self.A.shape[0]
        scores, q, occurrences = np.zeros(m), [], np.zeros(m)
        for token, query_count in query_counts.items():
            term_counts = self._token_counts[:, self._variant_index.find_variants(token)].sum(
                axis=1
            )
            occurrences += term_counts
            is_letter = token.isalpha() and not is_word(token)
            if term_counts.any() and not is_letter and token not in self._common_tokens:
                idf = _compute_idf(int(np.count_nonzero(term_counts)), m)
                q.append(_compute_tf(query_count) * idf)
                scores += q[-1] * _compute_tf(term_counts) * idf * self._row_scales
        if scores.any():
            return scores / np.linalg.norm(q)
        fractions = occurrences / np.maximum(self._token_counts.sum(axis=1), 1)
        return fractions / (fractions.max() or 1)

    def top_words(self, weights: np.ndarray, n: int = 8) -> list[str]:
        """List the words with the largest weights.

        Parameters
        ----------
        weights : ndarray, shape (len(words),)
            A row of `A`, a topic or a right singular vector.
        n : int, default 8
            The maximum number of words.

        Returns
        -------
        list of str
            The words in descending order, omitting weights under 1% of the largest magnitude.
        """
        min_weight = 0.01 * abs(weights).max()
        return [self.words[j] for j in find_top_indices(weights, n) if weights[j] > min_weight]

    @cached_property
    def _variant_index(self) -> VariantIndex:
        return VariantIndex(list(self._tokens), self.languages)


def _compute_tf(counts: np.ndarray | int) -> np.ndarray:
    return (counts > 0) * (1 + np.log(np.maximum(counts, 1)))


def _compute_idf(df: np.ndarray | int, m: int) -> np.ndarray:
    return 1 + np.log((1 + m) / (1 + np.asarray(df)))


def _validate_texts(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str) or hasattr(texts, "columns"):
        raise ValueError(
            f"texts is a {type(texts).__name__}: give a list of texts, or one column such as "
            '`documents["text"]`.'
        )
    texts = list(texts)
    for index, text in enumerate(texts):
        if not isinstance(text, str):
            raise ValueError(f"Every document must be a string, but texts[{index}] is {text!r}.")
    if len(texts) < 2:
        raise ValueError(f"texts has too few documents to compare: {len(texts)}. Give at least 2.")
    if not any(map(words_in, texts)):
        raise ValueError(
            "texts has no words left after removing numbers, symbols and single letters: give "
            "documents of running text."
        )
    return texts
