"""Evaluation of predictions on held-out ratings."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


class Split(NamedTuple):
    """The training set, the validation set (`probe`) and the test set."""

    train: pd.DataFrame
    probe: pd.DataFrame
    test: pd.DataFrame


def split(ratings: pd.DataFrame, probe: float = 0.1, test: float = 0.1, seed: int = 0) -> Split:
    """Partition the rows of a data frame at random.

    Parameters
    ----------
    ratings : DataFrame
    probe, test : float, default 0.1
        The fractions of the rows in the validation set and in the test set.
    seed : int, default 0
        The random seed. For one seed, the test set does not depend on `probe`.

    Returns
    -------
    Split
        The frames train, probe and test, each in the original order of the rows.
    """
    if not (probe >= 0 and test >= 0 and probe + test < 1):
        raise ValueError(
            "probe and test must be non-negative fractions, such as 0.1, with a sum below 1; "
            f"got probe={probe} and test={test}."
        )
    n = len(ratings)
    order = np.random.default_rng(seed).permutation(n)
    parts = np.split(order, [round(n * test), round(n * test) + round(n * probe)])
    if len(parts[-1]) == 0:
        raise ValueError(f"There are too few ratings ({n}): the training set would be empty.")
    return Split(*(ratings.iloc[np.sort(rows)] for rows in reversed(parts)))


def rmse(predicted: ArrayLike, actual: ArrayLike) -> float:
    """Compute the root mean squared error.

    Parameters
    ----------
    predicted, actual : array_like
        Finite values of the same shape. Either may be a single number, such as the mean.

    Returns
    -------
    float
    """
    predicted, actual = np.asarray(predicted, dtype=float), np.asarray(actual, dtype=float)
    if predicted.ndim and actual.ndim and predicted.shape != actual.shape:
        raise ValueError(
            f"Each rating needs one prediction, but predicted has shape {predicted.shape} and "
            f"actual has shape {actual.shape}."
        )
    if not all(values.size and np.isfinite(values).all() for values in (predicted, actual)):
        raise ValueError("predicted and actual must not be empty, or contain NaN or inf.")
    return float(np.sqrt(np.mean((predicted - actual) ** 2)))
