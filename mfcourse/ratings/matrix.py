"""From a data frame of ratings to a sparse matrix, with a row per user and a column per item."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, DTypeLike
from scipy.sparse import csr_array, sparray

from .feedback import Feedback
from .link import LinkFunction, choose_link_function

COLUMNS = ("user", "item", "rating")
MAX_RATING_MAGNITUDE = 1e15
MAX_SYSTEM_ENTRIES = 300_000_000  # in the linear systems of one half-step: up to about 5 GB
MIN_PROGRESS_COST = 5e10  # the approximate operation count of a job that takes several seconds


class RatingMatrix(NamedTuple):
    """Ratings as given, `raw`, and standardised, `R`, so that a fit is independent of the scale."""

    raw: csr_array
    R: csr_array  # (link.transform_ratings(raw) − mean) / unit
    users: pd.Index
    items: pd.Index
    link: LinkFunction
    mean: float
    unit: float
    scale: tuple[float, float]  # the minimum and maximum of the ratings

    def standardise_ratings(self, ratings: ArrayLike) -> np.ndarray:
        return (self.link.transform_ratings(ratings) - self.mean) / self.unit


def build_rating_matrix(
    ratings: pd.DataFrame, centre: bool, dtype: DTypeLike, feedback: Feedback | None = "explicit"
) -> RatingMatrix:
    """Validate `ratings`, subtract their mean if `centre`, and scale them to an RMS of 1."""
    values = validate_ratings(ratings, COLUMNS)
    if len(values) == 0:
        raise ValueError("There are no ratings to fit: the data frame has 0 rows.")
    scale, link = (float(values.min()), float(values.max())), choose_link_function(values, feedback)
    targets = link.transform_ratings(values)
    # Clip, because the rounded mean of equal values can differ from them.
    mean = float(np.clip(targets.mean(), *link.transform_ratings(scale))) if centre else 0.0
    unit = float(np.sqrt(np.mean(np.square(targets - mean)))) or 1.0
    raw, users, items = build_sparse_matrix(ratings, values)
    R = replace_values(
        raw, ((link.transform_ratings(raw.data) - mean) / unit).astype(dtype, copy=False)
    )
    return RatingMatrix(
        raw=raw, R=R, users=users, items=items, link=link, mean=mean, unit=unit, scale=scale
    )


def validate_ratings(ratings: pd.DataFrame, columns: tuple[str, ...]) -> np.ndarray:
    """Return the rating column as floats. Raise ValueError unless `ratings` has all `columns`."""
    if not isinstance(ratings, pd.DataFrame) or not set(columns) <= set(ratings.columns):
        raise ValueError(f"Ratings must be a DataFrame with the columns {', '.join(columns)}.")
    try:
        values = ratings["rating"].to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise ValueError(f"Every rating must be a number ({error}).") from None
    if not np.isfinite(values).all():
        raise ValueError("Some ratings are NaN or infinite. Remove unknown ratings with dropna().")
    if (magnitude := max(values.max(initial=0), -values.min(initial=0))) > MAX_RATING_MAGNITUDE:
        raise ValueError(
            f"A rating of magnitude {magnitude:g} is too large; the limit is "
            f"{MAX_RATING_MAGNITUDE:g}. Is that the right column?"
        )
    return values


def encode_ids(ids: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """Return each id's index among the sorted distinct ids, and those ids."""
    codes, distinct = pd.factorize(ids, sort=True)
    if codes.min() < 0:
        raise ValueError(f"Some ratings have no {ids.name}. Remove those rows with dropna().")
    return codes.astype(np.int32), pd.Index(np.asarray(distinct), name=ids.name)


def build_sparse_matrix(
    ratings: pd.DataFrame, values: np.ndarray
) -> tuple[csr_array, pd.Index, pd.Index]:
    """Return the matrix that stores `values` in the rated entries, its user ids and its item ids.

    A stored zero is a rating. An entry that is rated more than once holds the mean of its values.
    """
    (i, users), (j, items) = encode_ids(ratings["user"]), encode_ids(ratings["item"])
    R = csr_array((values, (i, j)), shape=(len(users), len(items)))
    if R.nnz < len(values):
        R.data /= csr_array((np.ones_like(values), (i, j))).data
    return R, users, items


def replace_values(R: sparray, values: np.ndarray) -> sparray:
    """Return a matrix with the sparsity pattern of `R` that stores `values`."""
    return type(R)((values, R.indices, R.indptr), shape=R.shape)


def build_mask(R: sparray) -> sparray:
    """Return the matrix with 1 in each stored entry of `R`."""
    return replace_values(R, np.ones_like(R.data))


def subtract_column_offsets(R: sparray, c: np.ndarray) -> sparray:
    """Return `R` (CSR or CSC) with c[j] subtracted from each stored entry of column j."""
    offsets = c.take(R.indices) if R.format == "csr" else np.repeat(c, np.diff(R.indptr))
    return replace_values(R, np.subtract(R.data, offsets, out=offsets))


def get_entry_indices(R: csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Return the row and column indices of the stored entries, in the order of `R.data`."""
    return np.repeat(np.arange(R.shape[0], dtype=np.int32), np.diff(R.indptr)), R.indices


def count_entries_by_row_and_column(R: csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Return the number of stored entries in each row, and in each column."""
    return np.diff(R.indptr), np.bincount(R.indices, minlength=R.shape[1])


def get_max_rank(R: csr_array) -> int:
    """Return the largest k that the shape of `R` and MAX_SYSTEM_ENTRIES allow."""
    return min(*R.shape, int((MAX_SYSTEM_ENTRIES / max(R.shape)) ** 0.5) - 1)


def needs_progress_bar(R: csr_array, k: int, epoch_count: int) -> bool:
    """Return whether `epoch_count` epochs at rank `k` cost enough to show a progress bar."""
    return R.nnz * (k + 10) ** 2 * epoch_count > MIN_PROGRESS_COST
