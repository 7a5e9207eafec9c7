"""Latent semantic analysis: search in the truncated SVD of a corpus."""

import numpy as np

from ..linalg import svd
from ..support.arguments import validate_integer
from .corpus import Corpus
from .similarity import cosines


class LSA:
    """The documents of a corpus in k dimensions: the rows of P = Uₖ Σₖ = A Vₖ.

    Parameters
    ----------
    corpus : Corpus
        The collection, whose matrix `A` is m x n.
    k : int, optional
        The number of dimensions. The default is min(100, m, n).

    Attributes
    ----------
    P : ndarray, shape (m, k)
        The coordinates of the documents.
    s : ndarray, shape (k,)
        The singular values; 0 beyond the numerical rank of `A`.
    """

    def __init__(self, corpus: Corpus, k: int | None = None) -> None:
        self.corpus, A = corpus, corpus.A
        self.k = min(100, *A.shape) if k is None else validate_integer(k, "k", 1, min(A.shape))
        U, s, _ = svd(A, self.k)
        self.s = np.where(s > 1e-6 * s[0], s, 0)
        self.P = U * self.s

    def search(self, query: str, k: int | None = None) -> np.ndarray:
        """Compute the cosine similarity of each document with a query.

        Parameters
        ----------
        query : str
            Search words, matched as in `Corpus.matches`.
        k : int, optional
            The number of leading dimensions to use. The default is all of them.

        Returns
        -------
        ndarray, shape (m,)
            One cosine per document.

        Raises
        ------
        ValueError
            If no document contains a word of `query`.
        """
        k = self.k if k is None else validate_integer(k, "k", 1, self.k)
        Aq = self.corpus.matches(query)
        if not Aq.any():
            raise ValueError(
                f"No word of this search occurs in the documents: {query!r}. Try other words."
            )
        P, s = self.P[:, :k], self.s[:k]
        # The query's coordinates are Vₖᵀq, and Vₖ = Aᵀ P / σ².
        return cosines(P, P.T @ Aq / np.where(s > 0, s**2, np.inf))
