"""A small Netflix Prize: predict 10,000 hidden ratings better than the course's own models.

An entry is a function `entry(known, asked)`. `known` has the columns user, item and rating, and
`asked` only user and item. It returns one prediction for each row of `asked`, in order.

The split is lesson 08's. In a rehearsal, `known` is train and `asked` is probe. Otherwise `known`
is both of those and `asked` is test. The test ratings are shipped: nothing prevents reading them.
"""

from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from .files.messages import emit_notice
from .files.ratings import load_ratings
from .ratings import Split, fit, rmse, split

type Entry = Callable[[pd.DataFrame, pd.DataFrame], Any]

MIN_PLAUSIBLE_RMSE = 0.78  # on the probe set, where the best model of the course scores 0.82


def _fit_and_predict(known: pd.DataFrame, asked: pd.DataFrame, **options: Any) -> np.ndarray:
    return fit(known, **options).predict(asked["user"], asked["item"])


BASELINES: dict[str, Entry] = {
    "the mean": lambda known, asked: known["rating"].mean(),
    "biases": partial(_fit_and_predict, k=0),
    "SGD": partial(_fit_and_predict, method="sgd"),
    "ALS": partial(_fit_and_predict, method="als"),
    "Bayes": partial(_fit_and_predict, method="bayes"),
}


@cache
def _load_ratings_split() -> Split:
    return split(load_ratings())


def score(entry: Entry, rehearsal: bool = False) -> float:
    """Score one entry.

    Parameters
    ----------
    entry : callable
        A function of (known, asked) that returns a prediction for each row of `asked`.
    rehearsal : bool, default False
        Whether to score on the probe set instead of the test set.

    Returns
    -------
    float
        The RMSE of the predictions.
    """
    return rmse(*_predict_with_prize_entry(entry, rehearsal))


def _predict_with_prize_entry(entry: Entry, rehearsal: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return the predictions of `entry` for the hidden ratings, and those ratings."""
    if not callable(entry):
        raise ValueError("An entry is a function of (known, asked). Give its name, without ().")
    train, probe, test = _load_ratings_split()
    known, hidden = (train, probe) if rehearsal else (pd.concat([train, probe]).sort_index(), test)
    # Pass copies with a new index, so that `entry` cannot modify the split or infer it from gaps.
    asked = hidden[["user", "item"]].reset_index(drop=True)
    result = entry(known.reset_index(drop=True), asked)
    return np.resize(_parse_predictions(result, len(hidden)), len(hidden)), hidden[
        "rating"
    ].to_numpy()


@cache
def compute_baseline_rmse(name: str, rehearsal: bool) -> float:
    """Return the RMSE of the model BASELINES[name]."""
    return score(BASELINES[name], rehearsal)


def table(entries: Mapping[str, Entry] | None = None, rehearsal: bool = False) -> dict[str, float]:
    """Score the course's models and some named entries.

    Parameters
    ----------
    entries : mapping from str to callable, optional
        An entry that raises an exception is reported, with the reason, and omitted.
    rehearsal : bool, default False
        Whether to score on the probe set instead of the test set.

    Returns
    -------
    dict
        The RMSE for each name, lowest first.
    """
    entries = {} if entries is None else entries
    if not isinstance(entries, Mapping):
        raise ValueError('Give each entry a name, as in table({"mine": entry}).')
    if reserved_names := [name for name in entries if name in BASELINES]:
        raise ValueError(
            f'"{reserved_names[0]}" is one of the course\'s models. Choose another name.'
        )
    scores = {name: compute_baseline_rmse(name, rehearsal) for name in BASELINES}
    for name, entry in entries.items():
        try:
            scores[name] = score(entry, rehearsal)
        except (Exception, SystemExit) as error:
            emit_notice(f'The entry "{name}" is left out. {type(error).__name__}: {error}')
    return dict(sorted(scores.items(), key=lambda pair: pair[1]))


def compute_rmse_rejecting_leakage(entry: Entry) -> float:
    """Return the rehearsal RMSE of `entry`. Raise ValueError if it was fitted to the probe set."""
    predicted, actual = _predict_with_prize_entry(entry, rehearsal=True)
    error = rmse(predicted, actual)
    if error < MIN_PLAUSIBLE_RMSE or _is_fitted_on_probe_set(predicted):
        raise ValueError(
            f"These predictions (RMSE {error:.3f}) are too good to be true: the fit included "
            "the validation set. Fit on the training ratings alone, and not on all the ratings."
        )
    return error


def _is_fitted_on_probe_set(predicted: np.ndarray) -> bool:
    """Return whether `predicted`, for the probe set, comes from a fit that included the probe set.

    Some probe films have no rating in train. For those, the deviation of a valid prediction from
    the bias model has a correlation of about 0.2 with that model's errors. For a fit that included
    the ratings, even as a small part of a blend, the correlation is 0.5 to 0.95.
    """
    train, probe, _ = _load_ratings_split()
    is_unseen = ~probe["item"].isin(train["item"]).to_numpy()
    biases = _fit_and_predict(train, probe, k=0)[is_unseen]
    deviations, errors = (
        predicted[is_unseen] - biases,
        probe["rating"].to_numpy()[is_unseen] - biases,
    )
    return bool(
        np.cov(deviations, errors, bias=True)[0, 1] > 0.45 * deviations.std() * errors.std() + 1e-6
    )


def _parse_predictions(result: Any, n: int) -> np.ndarray:
    """Return an entry's `result` as `n` floats, or as a single float for all the rows."""
    expectation = f"It should return {n:,} numbers, one for each row of asked."
    if result is None or result is ...:
        raise ValueError(f"Your entry returned nothing. {expectation}")
    if isinstance(result, pd.Series | pd.DataFrame) and set(result.index) == set(range(n)):
        result = result.sort_index()  # the index of `asked`, possibly reordered by a groupby
    try:
        values = np.asarray(result)
        if values.dtype.kind not in "iufO":
            raise TypeError
        values = values.astype(float).squeeze()
    except TypeError, ValueError:
        type_name = type(result).__name__
        raise ValueError(
            f"Your entry's {type_name} is not made of numbers. {expectation}"
        ) from None
    if values.shape not in [(), (n,)]:
        raise ValueError(f"Your entry returned an array of shape {values.shape}. {expectation}")
    if invalid_count := int((~np.isfinite(values)).sum()):
        raise ValueError(
            f"Your entry returned NaN or inf for {invalid_count:,} of its predictions. Some "
            "of the films asked about have no rating in known: predict the mean for those."
        )
    if np.abs(values).max() > 100:
        raise ValueError(
            f"Your predictions run from {values.min():g} to {values.max():g}, but ratings run from "
            "0.5 to 5. Is that the right column, or has a fit diverged?"
        )
    return values
