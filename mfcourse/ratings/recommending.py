"""Fitting the EASE model of ease.py, and tuning its rank and λ."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, vstack

from ..iterative import randomised_svd
from .ease import NORMALISATION_EXPONENT, Ease, ScoringQuery
from .matrix import count_entries_by_row_and_column, get_entry_indices, replace_values
from .ranking import best_unrated, newcomers, quality

TAG_WEIGHT = 0.4  # a tag's entry in X, as a fraction of the norm of the item's column
CANDIDATE_RANKS = 32, 128, 256
MIN_VALIDATION_USERS = 10  # fewer cannot distinguish one λ from another


def fit_ease(interest: csr_array, tags: csr_array, k: int, reg: float) -> Ease:
    """Factorise `interest` (users x items) at rank `k`, with the rows of `tags` appended."""
    (i, j), (n_i, n_j) = get_entry_indices(interest), count_entries_by_row_and_column(interest)
    # An entry in a row or column with many ratings carries less information, so scale it down.
    row_divisors, column_divisors = n_i**NORMALISATION_EXPONENT, n_j**NORMALISATION_EXPONENT
    X = replace_values(interest, interest.data / row_divisors[i] / column_divisors[j])
    norms = np.sqrt(_sum_by_column(X, X.data**2))
    X = csr_array(vstack([X, replace_values(tags, TAG_WEIGHT * norms[tags.indices])], format="csr"))
    _, s, Vt = randomised_svd(X, min(k, *X.shape), steps=2)
    total_interest = _sum_by_column(interest, interest.data)
    return Ease(
        X=X,
        s=s,
        Vt=Vt,
        reg=reg,
        squared_column_norms=_sum_by_column(X, X.data**2),
        item_counts=n_j,
        popularity=total_interest / (np.abs(total_interest).max() or 1),
        tags=tags,
    )


def tune_ease(interest: csr_array, tags: csr_array) -> Ease:
    """Choose k and λ on a validation set of users, and then fit to all the users.

    λ is the smallest whose NDCG is within 1% of the best, since a smaller λ gives more coverage.
    k is the first of CANDIDATE_RANKS for which σ_k² is at most λ.
    """
    (m, n), rng = interest.shape, np.random.default_rng(0)
    # A validation user costs a pass over the ratings, and dense vectors of lengths m and n.
    max_user_count = np.clip(4e8 // max(interest.nnz, 20 * m, 40 * n), 200, 1000)
    eligible = np.flatnonzero(np.diff(interest.indptr) >= 2)
    held_out = rng.permutation(eligible)[: int(min(len(eligible) // 5, max_user_count))]
    if len(held_out) < MIN_VALIDATION_USERS:
        model = fit_ease(interest, tags, CANDIDATE_RANKS[-1], 1)
        return replace(model, reg=model.s[0] ** 2 / 8 or 1)

    given, liked = newcomers(interest[held_out], good=np.median(interest.data))
    train = interest[np.setdiff1d(np.arange(m), held_out)]
    query: ScoringQuery | None = None  # independent of k, so it is built once
    for k in CANDIDATE_RANKS:
        model = fit_ease(train, tags, k, 1)
        query = query or model.build_scoring_query(densify_with_nan(given))
        xV = query.x @ model.Vt.T
        regs = (model.s[0] ** 2 or 1) * 2.0 ** np.arange(-12, 3)
        regs = regs[regs >= model.s[-1] ** 2 / 2]
        scores = (replace(model, reg=reg).compute_scores(query, xV) for reg in regs)
        ndcg = np.array([quality(best_unrated(S, given, 30), liked).ndcg for S in scores])
        smoothed = np.convolve(np.pad(ndcg, 1, "edge"), [1, 2, 1], "valid")
        reg = regs[np.argmax(smoothed >= 0.99 * smoothed.max())]
        if model.s[-1] ** 2 <= reg or k >= min(model.X.shape):
            break
    return fit_ease(interest, tags, k, float(reg))


def densify_with_nan(R: csr_array) -> np.ndarray:
    """Return `R` as a dense array, with NaN in the entries that it does not store."""
    dense = np.full(R.shape, np.nan)
    dense[get_entry_indices(R)] = R.data
    return dense


def build_tag_matrix(tags: pd.Series | None, items: pd.Index) -> csr_array:
    """Return the tags x items matrix with 1 where an item has a tag. `tags` maps ids to "A|B"."""
    if tags is None:
        return csr_array((0, len(items)))
    if not isinstance(tags, pd.Series):
        raise ValueError(
            'tags must be a pandas Series from item id to text such as "Comedy|Drama"; got a '
            f"{type(tags).__name__}."
        )
    tags = tags[tags.index.isin(items)]
    if tags.empty:
        raise ValueError(
            "tags.index contains none of the rated items. It must hold the same ids, such as "
            f"{items[:1].tolist()[0]!r}."
        )
    words = tags.dropna().astype(str).str.split("|").explode().str.strip()
    words = words[words != ""]
    rows, names = pd.factorize(words, sort=True)
    indices = rows, items.get_indexer(words.index)
    return csr_array((np.ones(len(words)), indices), shape=(len(names), len(items))).sign()


def _sum_by_column(X: csr_array, values: np.ndarray) -> np.ndarray:
    """Sum `values`, which has one value for each stored entry of `X`, over each column."""
    return np.bincount(X.indices, values, X.shape[1])
