"""A Bayesian model, which predicts with the mean over many draws from the posterior."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .bayes import GibbsSample, average_posterior_samples
from .factors import Factors
from .history import HistoryRecorder
from .matrix import RatingMatrix, count_entries_by_row_and_column
from .model import Model

MAX_STORED_VALUES = 50_000_000  # the draws are thinned to about this many floats in total


class Posterior(NamedTuple):
    """The stored draws, and the posterior means of the noise variances."""

    draws: list[Factors]  # each with a last row of zeros, for unknown ids
    user_variance: np.ndarray  # a rating's noise variance is user_variance[i] x item_variance[j]
    item_variance: np.ndarray


@dataclass(repr=False, eq=False, kw_only=True)
class BayesModel(Model):
    """A `Model` whose predictions are the mean over `draws`. P and Q only summarise the draws."""

    posterior: Posterior

    @property
    def draws(self) -> list[Factors]:
        return self.posterior.draws

    def spread(self, users: ArrayLike, items: ArrayLike) -> np.ndarray:
        """Estimate the standard deviation of each rating around its prediction.

        Parameters
        ----------
        users, items : id or sequence of ids
            As for `predict`.

        Returns
        -------
        ndarray
            One standard deviation for each pair. It includes the uncertainty of the factors and the
            noise, so about 95% of ratings are within two of these of their prediction.
        """
        i, j = self._get_user_and_item_indices(users, items)
        centre = self._predict_at_indices(i, j)
        variance = sum(np.square(draw.at(i, j) - centre) for draw in self.draws) / len(self.draws)
        # For an unknown id, add the variance between the known users or items.
        P, Q, b, c = self.draws[-1].scale_predictions(1)
        variance += (i < 0) * (b.var() + np.square(Q[j]) @ P.var(axis=0))
        variance += (j < 0) * (c.var() + np.square(P[i]) @ Q.var(axis=0))
        noise_variances = self.posterior.user_variance, self.posterior.item_variance
        user_variance, item_variance = (np.append(x, np.mean(x)) for x in noise_variances)
        variance += user_variance[i] * item_variance[j]
        return self.link.compute_rating_std(self.mean + centre, variance)

    def _predict_at_indices(self, i: np.ndarray, j: np.ndarray) -> np.ndarray:
        return sum((draw.at(i, j) for draw in self.draws), np.zeros(len(i))) / len(self.draws)


def collect_posterior_samples(
    samples: Iterable[GibbsSample],
    sample_count: int,
    matrix: RatingMatrix,
    history: HistoryRecorder,
) -> Posterior:
    """Record `samples` in `history`, discard the first tenth as burn-in, and thin the others."""
    burn_in = sample_count // 10
    usable_count = sample_count - burn_in
    draws = []
    user_variance, item_variance = np.zeros(len(matrix.users)), np.zeros(len(matrix.items))
    for n, (factors, fitted, user_precision, item_precision) in enumerate(samples, -burn_in):
        history.record_gibbs_sample_metrics(factors, fitted, max(n + 1, 1))
        if n >= 0:
            user_variance += matrix.unit**2 / user_precision.astype(float) / usable_count
            item_variance += 1 / item_precision / usable_count
            max_draw_count = max(10, MAX_STORED_VALUES // sum(x.size for x in factors))
            if n % math.ceil(usable_count / max_draw_count) == 0:
                draw = factors.scale_predictions(matrix.unit, matrix.R.dtype)
                draws.append(draw.append_zero_rows())
    return Posterior(draws, user_variance, item_variance)


def summarise_posterior(posterior: Posterior, matrix: RatingMatrix) -> tuple[Factors, float, float]:
    """Return the mean factors, and the `reg` and `bias_reg` with which to fold in a newcomer."""
    factors = Factors(*(x[:-1] for x in average_posterior_samples(posterior.draws)))
    # Each penalty is the noise variance divided by the prior variance.
    noise_variance = np.average(
        posterior.user_variance, weights=count_entries_by_row_and_column(matrix.R)[0]
    )
    (P, _, b, _), unit = posterior.draws[-1], matrix.unit
    reg = float(noise_variance / (np.square(P).sum() / max(P.size, 1) + 1e-6 * unit))
    bias_reg = float(noise_variance / (np.square(b).mean() + 1e-6 * unit**2))
    return factors, reg, bias_reg
