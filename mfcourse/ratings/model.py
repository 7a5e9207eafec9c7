"""A fitted model: predictions, recommendations and similar items."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from ..linalg import find_top_indices
from ..support.arguments import validate_integer
from ..support.threads import limit_blas_to_one_thread
from .ease import Ease, select_top_items
from .factors import Factors
from .feedback import Feedback, RatingScale, infer_rating_scale
from .fold_in import solve_fold_in
from .ids import SpellingIndex, convert_to_pandas_index, emit_warning, warn_if_all_unknown
from .interest import ExplicitInterest, ImplicitInterest, Interest, infer_interest_function
from .link import LinkFunction
from .matrix import count_entries_by_row_and_column, replace_values, validate_ratings
from .recommending import build_tag_matrix, tune_ease

type NewcomerRatings = pd.DataFrame | pd.Series | Mapping


class ParsedRatings(NamedTuple):
    """One newcomer's ratings, as row indices of Q."""

    indices: np.ndarray  # of the rated items that the model knows, ascending
    values: np.ndarray  # their ratings
    variant_indices: np.ndarray  # of items that may be a rated unknown id, spelled differently


@dataclass(repr=False, eq=False, kw_only=True)
class Model:
    """rating ≈ mean + user_bias[i] + item_bias[j] + P[i] · Q[j], as returned by `fit`.

    For implicit counts the left side is log(1 + count / median count), and `predict` inverts that.

    Attributes
    ----------
    mean : float
    user_bias, item_bias : ndarray
    P, Q : ndarray
        The factors, users x k and items x k.
    users, items : pandas.Index
        The id of each row of P and of Q.
    reg, bias_reg : float
        The penalties that the fit used.
    method : str
        "als", "sgd" or "bayes".
    R : scipy.sparse.csr_array
        The fitted ratings as given, users x items. A stored zero is a rating.
    scale : tuple of float
        The minimum and the maximum of those ratings.
    link : LinkFunction
        The function from a rating to the left side of the formula.
    unit : float
        The root mean square distance of the left side from `mean`.
    history : pandas.DataFrame
        A row per sweep (epoch): the objective, and the RMSE of the left side on train and, if one
        was given, on probe. "bayes" has no objective. Its train and probe score the mean of the
        draws so far, and its train_draw and probe_draw score that sweep's draw alone.
    tags, feedback, rating_scale
        The arguments of `fit`.
    """

    mean: float
    user_bias: np.ndarray
    item_bias: np.ndarray
    P: np.ndarray
    Q: np.ndarray
    users: pd.Index
    items: pd.Index
    reg: float
    bias_reg: float
    method: str
    R: csr_array
    scale: tuple[float, float]
    link: LinkFunction
    unit: float
    history: pd.DataFrame
    tags: pd.Series | None
    feedback: Feedback | None
    rating_scale: RatingScale | None

    def __repr__(self) -> str:
        size = f"{len(self.users):,} users, {len(self.items):,} items"
        return f"Model({self.method}, k={self.k}, {size})"

    @property
    def k(self) -> int:
        return self.Q.shape[1]

    @property
    def factors(self) -> Factors:
        return Factors(self.P, self.Q, self.user_bias, self.item_bias)

    def predict(self, users: ArrayLike, items: ArrayLike, clip: bool = True) -> np.ndarray:
        """Predict the rating of each user for the corresponding item.

        Parameters
        ----------
        users, items : id or sequence of ids
            A single id is paired with every id of the other argument. An unknown id has zero bias
            and zero factors. There is a warning if all the users or all the items are unknown,
            unless that is a single id of the expected type.
        clip : bool, default True
            Whether to clip the predictions to `scale`.

        Returns
        -------
        ndarray
            One prediction for each pair.
        """
        predicted = self.link.inverse_transform(
            self.mean + self._predict_at_indices(*self._get_user_and_item_indices(users, items))
        )
        return predicted.clip(*self.scale) if clip else predicted

    def spread(self, users: ArrayLike, items: ArrayLike) -> np.ndarray:
        """Raise ValueError: only a model fitted with method="bayes" has standard deviations."""
        raise ValueError(
            f'spread needs a model from mf.fit(ratings, method="bayes"); this one has '
            f'method="{self.method}", which does not estimate its uncertainty.'
        )

    def fold_in(self, ratings: NewcomerRatings) -> tuple[np.ndarray, float]:
        """Solve one ridge regression for a newcomer, with the items' factors and biases fixed.

        Parameters
        ----------
        ratings : dict, Series or DataFrame
            The newcomer's ratings, as for `recommend`.

        Returns
        -------
        p : ndarray of shape (k,)
            The newcomer's factors.
        b : float
            The newcomer's bias.
        """
        return self._solve_newcomer_factors(self._parse_ratings(ratings))

    @limit_blas_to_one_thread()
    def recommend(self, ratings: NewcomerRatings, n: int = 10) -> pd.DataFrame:
        """Recommend items to a newcomer, in order of EASE score and not of predicted rating.

        Parameters
        ----------
        ratings : dict, Series or DataFrame
            A mapping from item to rating, or a frame with the columns item and rating. It may be
            empty. Unknown items are ignored with a warning, and no other spelling of them is
            recommended.
        n : int, default 10
            The maximum length of the list.

        Returns
        -------
        DataFrame
            The columns item, predicted (the rating) and because, best first. `because` is the rated
            item with the largest term in the score, or None if popularity contributes more than the
            ratings. `reasons` says whether that item was liked or disliked.

        Raises
        ------
        ValueError
            If the fitted ratings could be explicit or implicit, and `fit` was given no `feedback`.
        """
        n, parsed = validate_integer(n, "n", 0), self._parse_ratings(ratings)
        top, reasons = self.ease.recommend_items(
            parsed.indices, self.interest(parsed.values), n, parsed.variant_indices
        )
        p, b = self._solve_newcomer_factors(parsed)
        predicted = self.link.inverse_transform(
            self.mean + b + self.item_bias[top] + self.Q[top] @ p
        )
        because = [self.items[j] if j >= 0 else None for j in reasons]
        return pd.DataFrame(
            {
                "item": self.items[top],
                "predicted": predicted.clip(*self.scale),
                "because": pd.Series(because, dtype=object),
            }
        )

    @limit_blas_to_one_thread()
    def reasons(self, ratings: NewcomerRatings, item: Hashable) -> pd.DataFrame:
        """Split the score of one item into a term for each of a newcomer's ratings.

        Parameters
        ----------
        ratings : dict, Series or DataFrame
            The newcomer's ratings, as for `recommend`.
        item : id
            The item whose score is explained.

        Returns
        -------
        DataFrame
            The columns item, rating, disliked and share (the term), in descending order of share.
            A negative term lowers the score.
        """
        j, r, _ = self._parse_ratings(ratings)
        interest = self.interest(r)
        terms = self.ease.split_score_by_rated_item(j, interest, self._get_item_index(item))
        columns = {"item": self.items[j], "rating": r, "disliked": interest < 0, "share": terms}
        return pd.DataFrame(columns).iloc[find_top_indices(terms)].reset_index(drop=True)

    @limit_blas_to_one_thread()
    def similar(self, item: Hashable, n: int = 10) -> pd.DataFrame:
        """Find the items that the same users liked, and that have the same `tags`.

        Parameters
        ----------
        item : id
            The item to compare with.
        n : int, default 10
            The maximum number of items.

        Returns
        -------
        DataFrame
            The columns item and similarity (at most 1), most similar first.
        """
        n, j = validate_integer(n, "n", 0), self._get_item_index(item)
        similarity = self.ease.compute_similarities(j)
        top = select_top_items(similarity, np.array([j]), n)
        return pd.DataFrame({"item": self.items[top], "similarity": similarity[top]})

    @property
    def interest(self) -> Interest:
        """The function from ratings to the entries of the matrix that `ease` factorises."""
        if self._inferred_interest_function is None:
            outliers = self._describe_out_of_scale_ratings(infer_rating_scale(self.R.data))
            raise ValueError(
                f"These ratings, from {self.scale[0]:g} to {self.scale[1]:g}, could be opinions or "
                'counts. Call mf.fit with feedback="explicit" if a low value is a dislike (stars, '
                'marks), or with feedback="implicit" if every value shows interest (plays, '
                "purchases)." + (f" {outliers} Correct any typing errors." if outliers else "")
            )
        return self._inferred_interest_function

    @cached_property
    @limit_blas_to_one_thread()
    def ease(self) -> Ease:
        """The model that ranks items. It is tuned and fitted on first use."""
        interest = self.interest
        if isinstance(interest, ExplicitInterest) and (
            outliers := self._describe_out_of_scale_ratings(interest.scale)
        ):
            emit_warning(
                f"{outliers} The lists clip such ratings to that scale. If the scale is wrong, "
                "call mf.fit with rating_scale=(low, high)."
            )
        interest_matrix = replace_values(self.R, interest(self.R.data))
        return tune_ease(interest_matrix, build_tag_matrix(self.tags, self.items))

    @cached_property
    def _inferred_interest_function(self) -> Interest | None:
        if self.rating_scale is not None:
            return ExplicitInterest(self.rating_scale)
        return infer_interest_function(self.R.data, self.feedback)

    @cached_property
    def _spelling_index(self) -> SpellingIndex:
        return SpellingIndex(self.items)

    def _describe_out_of_scale_ratings(self, scale: RatingScale) -> str:
        """Return a sentence on the fitted ratings that are far outside `scale`, or ""."""
        outliers = self.R.data[scale.find_outliers(self.R.data)]
        if len(outliers) == 0:
            return ""
        return (
            f"The scale appears to be {scale.low:g} to {scale.high:g}, except for "
            f"{len(outliers):,} of the ratings, such as {outliers[0]:g}."
        )

    def _get_item_index(self, item: Hashable) -> int:
        if pd.api.types.is_list_like(item) and not isinstance(item, tuple):
            raise ValueError(f"Give one item at a time, not a {type(item).__name__} of them.")
        if item not in self.items:
            description = self._spelling_index.describe_unknown_ids([item])
            raise ValueError(f"The model has seen no ratings of the item {description}.")
        return self.items.get_loc(item)

    def _predict_at_indices(self, i: np.ndarray, j: np.ndarray) -> np.ndarray:
        """Return b[i] + c[j] + P[i] · Q[j], with zero biases and factors at index -1."""
        return self.factors.append_zero_rows().at(i, j)

    def _get_user_and_item_indices(
        self, users: ArrayLike, items: ArrayLike
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the row indices of `users` in P and of `items` in Q, with -1 for an unknown id."""
        user_ids, item_ids = convert_to_pandas_index(users), convert_to_pandas_index(items)
        i, j = self.users.get_indexer(user_ids), self.items.get_indexer(item_ids)
        if len(i) != len(j) and 1 not in (len(i), len(j)):
            raise ValueError(f"Give one item for each user; got {len(j)} items, {len(i)} users.")
        warn_if_all_unknown("user", self.users, user_ids, i)
        warn_if_all_unknown("item", self.items, item_ids, j)
        i, j = np.broadcast_arrays(i, j)
        return i, j

    def _parse_ratings(self, ratings: NewcomerRatings) -> ParsedRatings:
        """Validate one newcomer's `ratings`, and average the repeated ratings of an item."""
        if isinstance(ratings, Mapping | pd.Series):
            ratings = pd.DataFrame(list(ratings.items()), columns=["item", "rating"])
        if isinstance(ratings, pd.DataFrame | list) and len(ratings) == 0:
            return ParsedRatings(np.zeros(0, dtype=int), np.zeros(0), np.zeros(0, dtype=int))
        r = validate_ratings(ratings, ("item", "rating"))
        if "user" in ratings and ratings["user"].nunique() > 1:
            raise ValueError("These ratings come from several users. Give one user's at a time.")
        self._validate_rating_range(r)
        j = self.items.get_indexer(convert_to_pandas_index(ratings["item"]))
        is_known = j >= 0
        unknown_ids = ratings["item"][~is_known].drop_duplicates().tolist()
        if unknown_ids:
            self._report_unknown_items(unknown_ids, is_fatal=not is_known.any())
        variants = [k for item in unknown_ids for k in self._spelling_index.find_variants(item)]
        j, groups = np.unique(j[is_known], return_inverse=True)
        r = np.bincount(groups, r[is_known]) / np.bincount(groups)
        return ParsedRatings(j, r, np.array(variants, dtype=int))

    def _validate_rating_range(self, ratings: np.ndarray) -> None:
        match self._inferred_interest_function:
            case ExplicitInterest(scale) if (is_outlier := scale.find_outliers(ratings)).any():
                raise ValueError(
                    f"Ratings must be on the model's scale, from {scale.low:g} to {scale.high:g}; "
                    f"got {ratings[is_outlier][0]:g}. To change it, give mf.fit a rating_scale."
                )
            case ImplicitInterest(typical_count) if typical_count and ratings.min() < 0:
                raise ValueError(f"Counts must be 0 or more; got {ratings.min():g}.")

    def _report_unknown_items(self, unknown_ids: list[Hashable], is_fatal: bool) -> None:
        """Raise ValueError if `is_fatal`, and otherwise warn, naming `unknown_ids`."""
        description = self._spelling_index.describe_unknown_ids(unknown_ids)
        if not is_fatal:
            emit_warning(
                f"Ignored the ratings of items that the model does not know: {description}."
            )
            return
        most_rated = self.items.tolist()[count_entries_by_row_and_column(self.R)[1].argmax()]
        may_be_titles = isinstance(unknown_ids[0], str) and not isinstance(most_rated, str)
        raise ValueError(
            f"The model knows none of these items: {description}. "
            f"The item with the most ratings has the id {most_rated!r}."
            + (" mf.match_films turns titles into the shipped ids." if may_be_titles else "")
        )

    def _solve_newcomer_factors(self, parsed: ParsedRatings) -> tuple[np.ndarray, float]:
        y = self.link.transform_ratings(parsed.values) - self.mean - self.item_bias[parsed.indices]
        return solve_fold_in(self.Q[parsed.indices], y, self.reg, self.bias_reg)
