"""Item scores from a shrunk SVD: the model known as EASE (Steck, 2019). Needs only NumPy.

X holds each user's interest in each item, with 0 where there is no rating. EASE predicts each
column of X from the others, by the item-to-item matrix W that minimises

    ‖X − X W‖² + λ ‖W‖²,   with zeros on the diagonal of W.

With X = U Σ Vᵀ and B = V diag(σ² / (σ² + λ)) Vᵀ, the solution is w_lj = b_lj / (1 − b_jj). A new
row x gets the scores x W. Neither B nor W is stored, since they are items x items. Lesson 09
derives this, docs/api.md lists the constants, and recommending.py fits the arrays.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..linalg import find_top_indices
from ..support.arguments import Matrix

NORMALISATION_EXPONENT = 0.3  # an entry is divided by (row count x column count) to this power
POPULARITY_WEIGHT = 0.1  # of the popularity term in a score, where the personal term is at most 1
TAG_BOOST = 3  # a tag with fraction f of the interest multiplies its items' scores by 1 + 3 f⁴
SIMILARITY_PRIOR_COUNT = 10  # an item with n ratings has its similarities scaled by n / (n + 10)


class ScoringQuery(NamedTuple):
    """The terms of the scores that depend on neither λ nor the SVD, with a row per newcomer."""

    x: np.ndarray  # the interest, with columns normalised as in X, and 0 where unrated
    is_rated: np.ndarray
    gram_product: np.ndarray  # x XᵀX
    column_scales: np.ndarray  # the tag boost, times the inverse of the column normalisation
    max_interest: np.ndarray  # one column: the largest absolute interest


@dataclass(frozen=True, eq=False, kw_only=True)
class Ease:
    """A fitted model. `X` and `tags` are SciPy sparse arrays, or `CoordinateMatrix` objects."""

    X: Matrix  # the normalised interest, (users + tags) x items
    s: np.ndarray  # the first k singular values of X
    Vt: np.ndarray  # their right singular vectors, k x items
    reg: float  # λ
    squared_column_norms: np.ndarray  # of X
    item_counts: np.ndarray  # each item's number of ratings
    popularity: np.ndarray  # each item's total interest, divided by the largest
    tags: Matrix  # tags x items, of 0s and 1s

    def recommend_items(
        self, rated: np.ndarray, interest: np.ndarray, n: int, excluded: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the indices of one newcomer's `n` best items, and of the reason for each.

        The newcomer has `interest` in the items at the indices `rated`. The result omits those and
        `excluded`. A reason is the rated item with the largest term in the score, or -1 if the
        popularity term exceeds the sum of the rated items' terms.
        """
        query = self._build_single_user_query(rated, interest)
        personal, multiplier = self._compute_personalised_scores(query, query.x @ self.Vt.T)
        popular = POPULARITY_WEIGHT * self.popularity
        top = select_top_items(personal[0] + popular, np.concatenate([rated, excluded]), n)
        terms = multiplier * self._compute_score_contributions(query, rated, top)
        reasons = np.full(len(top), -1)
        for index in np.flatnonzero(terms.sum(axis=0).round(9) > popular[top].clip(0)):
            (largest_term_index,) = find_top_indices(terms[:, index], 1)
            reasons[index] = rated[largest_term_index]
        return top, reasons

    def split_score_by_rated_item(
        self, rated: np.ndarray, interest: np.ndarray, item: int
    ) -> np.ndarray:
        """Return each rated item's term in the score of `item`, without the popularity term."""
        query = self._build_single_user_query(rated, interest)
        _, multiplier = self._compute_personalised_scores(query, query.x @ self.Vt.T)
        return (multiplier * self._compute_score_contributions(query, rated, np.array([item])))[
            :, 0
        ]

    def build_scoring_query(self, interest: np.ndarray) -> ScoringQuery:
        """Prepare `interest`, newcomers x items with NaN where unrated, for `compute_scores`."""
        is_rated = ~np.isnan(interest)
        interest = np.where(is_rated, interest, 0)
        magnitudes, divisors = np.abs(interest), self.item_counts.clip(1) ** NORMALISATION_EXPONENT
        x = interest / divisors
        tag_fractions = (self.tags @ interest.T).clip(0) / (magnitudes.sum(axis=1) + 1)
        boost = 1 + TAG_BOOST * (self.tags.T @ tag_fractions**4).T
        return ScoringQuery(
            x=x,
            is_rated=is_rated,
            gram_product=np.ascontiguousarray((self.X.T @ (self.X @ x.T)).T),
            column_scales=np.ascontiguousarray(boost * divisors),
            max_interest=magnitudes.max(axis=1, keepdims=True),
        )

    def compute_scores(self, query: ScoringQuery, xV: np.ndarray | None = None) -> np.ndarray:
        """Return each newcomer's score for every item. `xV` is query.x @ Vt.T, if already known."""
        personal, _ = self._compute_personalised_scores(
            query, query.x @ self.Vt.T if xV is None else xV
        )
        return personal + POPULARITY_WEIGHT * self.popularity

    def compute_similarities(self, j: int) -> np.ndarray:
        """Return the cosine b_jl / √(b_jj b_ll) for each item l, shrunk for rare items."""
        counts = self.item_counts
        scales = counts / (counts + SIMILARITY_PRIOR_COUNT) / np.sqrt(self._diagonal + 1e-12)
        return self._compute_block(np.array([j]), np.arange(len(counts)))[0] * scales[j] * scales

    def _build_single_user_query(self, rated: np.ndarray, interest: np.ndarray) -> ScoringQuery:
        row = np.full((1, len(self.item_counts)), np.nan)
        row[0, rated] = interest
        return self.build_scoring_query(row)

    def _compute_personalised_scores(
        self, query: ScoringQuery, xV: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return x W, with each row scaled to peak at `max_interest`, and the multipliers."""
        xB = (xV * self._head_coefficients) @ self.Vt + self._tail_coefficient * query.gram_product
        xB[query.is_rated] = 0
        xW = xB * query.column_scales / (1 - self._diagonal)
        multiplier = query.max_interest / (np.abs(xW).max(axis=1, keepdims=True) + 1e-9)
        return xW * multiplier, multiplier

    def _compute_score_contributions(
        self, query: ScoringQuery, rated: np.ndarray, items: np.ndarray
    ) -> np.ndarray:
        """Return x_l w_lj for one newcomer, for l in `rated` (rows) and j in `items`."""
        scales = query.column_scales[0, items] / (1 - self._diagonal[items])
        W = self._compute_block(rated, items) * scales
        W[rated[:, None] == items] = 0
        return query.x[0, rated, None] * W

    # For i > k, σᵢ² is small compared with λ, so σᵢ² / (σᵢ² + λ) ≈ σᵢ² x _tail_coefficient. Those
    # rank-1 terms need no singular vectors, because Σ σᵢ² vᵢ vᵢᵀ over all i is XᵀX:
    #     B ≈ V diag(_head_coefficients) Vᵀ + _tail_coefficient XᵀX
    @property
    def _tail_coefficient(self) -> float:
        return 1 / (self.s[-1] ** 2 + self.reg)

    @property
    def _head_coefficients(self) -> np.ndarray:
        return self.s**2 / (self.s**2 + self.reg) - self._tail_coefficient * self.s**2

    @cached_property
    def _diagonal(self) -> np.ndarray:
        """The diagonal of B, clipped to the range of the exact B's eigenvalues."""
        head = self._head_coefficients @ self.Vt**2
        tail = self._tail_coefficient * self.squared_column_norms
        return (head + tail).clip(0, self.s[0] ** 2 / (self.s[0] ** 2 + self.reg))

    def _compute_block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Return the submatrix of B at `rows` and `columns`."""
        if len(rows) < len(columns):  # B is symmetric, so make the shorter side the dense one
            return self._compute_block(columns, rows).T
        gram = self.X[:, rows].T @ self.X[:, columns].toarray()
        head = (self.Vt[:, rows].T * self._head_coefficients) @ self.Vt[:, columns]
        return head + self._tail_coefficient * gram


def select_top_items(scores: np.ndarray, excluded: np.ndarray, n: int) -> np.ndarray:
    """Return the indices of the `n` highest `scores` that are not in `excluded`, best first."""
    order = find_top_indices(scores)
    return order[~np.isin(order, excluded)][:n]
