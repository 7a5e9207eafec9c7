"""Evaluation of top-n lists: from a few of a user's ratings, find the other items they liked."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from .matrix import get_entry_indices


class NewcomerSplit(NamedTuple):
    """Two matrices with a row for each newcomer and a column for each item."""

    given: csr_array  # the ratings that are the recommender's input
    liked: np.ndarray  # True for the held-out items with a rating of `good` or more


class RankingMetrics(NamedTuple):
    """The metrics of a set of lists."""

    hits: float  # the mean number of liked items in a list
    ndcg: float  # the mean normalised discounted cumulative gain, from 0 to 1
    coverage: int  # the number of distinct items in all the lists


def newcomers(R: csr_array, good: float, given: int = 10, seed: int = 0) -> NewcomerSplit:
    """Split each user's ratings at random into a recommender's input and held-out liked items.

    Parameters
    ----------
    R : csr_array
        The ratings, users x items.
    good : float
        The lowest rating that counts as liked.
    given : int, default 10
        The number of input ratings per user, limited to half of that user's ratings.
    seed : int, default 0
        The random seed.

    Returns
    -------
    NewcomerSplit
        The sparse matrix `given` and the Boolean array `liked`, both with the shape of `R`.
    """
    i, j = get_entry_indices(R)
    shuffled = np.lexsort((np.random.default_rng(seed).random(R.nnz), i))
    is_given = shuffled - R.indptr[i] < np.minimum(given, np.diff(R.indptr) // 2)[i]
    liked = np.zeros(R.shape, dtype=bool)
    liked[i, j] = ~is_given & (R.data >= good)
    inputs = csr_array((R.data[is_given], (i[is_given], j[is_given])), shape=R.shape)
    return NewcomerSplit(inputs, liked)


def best_unrated(scores: np.ndarray, given: csr_array, n: int) -> np.ndarray:
    """Select each newcomer's highest-scoring unrated items.

    Parameters
    ----------
    scores : ndarray
        The scores, newcomers x items.
    given : csr_array
        The newcomers' ratings. The rated items are ranked last.
    n : int
        The length of a list.

    Returns
    -------
    ndarray of int
        A row of column indices for each newcomer, best first.
    """
    item_count, magnitude = scores.shape[1], np.abs(scores).max() or 1
    n = min(n, item_count)
    # Round to 9 digits and break ties by index, so that the order is the same on every machine.
    cost = np.arange(item_count) / item_count - np.rint(scores * (1e9 / magnitude))
    cost[get_entry_indices(given)] += 3e9
    top = np.argpartition(cost, n - 1, axis=1)[:, :n]
    return np.take_along_axis(top, np.take_along_axis(cost, top, axis=1).argsort(axis=1), axis=1)


def quality(lists: np.ndarray, liked: np.ndarray) -> RankingMetrics:
    """Compute the hits, NDCG and coverage of some lists.

    Parameters
    ----------
    lists : ndarray of int
        A row of item indices for each newcomer, best first.
    liked : ndarray of bool
        Whether each newcomer (row) liked each item (column).

    Returns
    -------
    RankingMetrics
        In NDCG a hit at position t gains 1 / log₂(t + 1), and the total is divided by that of the
        best possible list of the same length. A newcomer who liked nothing scores 0.
    """
    is_hit = np.take_along_axis(liked, lists, axis=1)
    gain = 1 / np.log2(np.arange(lists.shape[1]) + 2)
    ideal_gain = gain.cumsum()[liked.sum(axis=1).clip(1, len(gain)) - 1]
    ndcg = np.mean(is_hit @ gain / ideal_gain)
    return RankingMetrics(float(is_hit.sum(axis=1).mean()), float(ndcg), len(np.unique(lists)))
