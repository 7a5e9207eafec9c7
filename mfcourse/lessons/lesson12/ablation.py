"""The package's Gibbs sampler with an option for each of its extensions, for an ablation study."""

import numpy as np
import pandas as pd

from mfcourse.ratings import bayes, rmse
from mfcourse.ratings.factors import Factors
from mfcourse.ratings.matrix import (
    build_rating_matrix,
    count_entries_by_row_and_column,
    get_entry_indices,
    replace_values,
)
from mfcourse.ratings.pattern import compute_sparsity_pattern_features
from mfcourse.support.threads import limit_blas_to_one_thread

BURN_IN = 10


@limit_blas_to_one_thread()
def sampler_scores(
    train: pd.DataFrame,
    probe: pd.DataFrame,
    k: int,
    reg: float,
    bias_reg: float,
    sigma: float,
    *,
    learn_variances: bool = False,
    learn_means: bool = False,
    own_noise: bool = False,
    epochs: int = 50,
    seed: int = 0,
) -> pd.DataFrame:
    """Run a Gibbs sampler, and score each epoch on a validation set.

    With every option False, the model is that of ALS with the given penalties.

    Parameters
    ----------
    train, probe : DataFrame
        The training set and the validation set.
    k : int
        The rank.
    reg, bias_reg : float
        The penalties λ = σ² / τ² of the factors and of the biases.
    sigma : float
        The standard deviation σ of the noise.
    learn_variances : bool, default False
        Whether to sample σ and each column's τ, instead of keeping them fixed.
    learn_means : bool, default False
        Whether to sample the prior means from who rated what, instead of keeping them at 0.
    own_noise : bool, default False
        Whether to sample a noise level for each person and for each film.
    epochs : int, default 50
        The number of samples, including the first BURN_IN.
    seed : int, default 0
        The random seed.

    Returns
    -------
    DataFrame
        For each epoch, the RMSE of its `sample` and of the `average` since the burn-in.
    """
    matrix, rng = (
        build_rating_matrix(train, centre=True, dtype=np.float32),
        np.random.default_rng(seed),
    )
    R, unit = matrix.R, matrix.unit
    (i, j), (n_i, n_j), (m, n) = get_entry_indices(R), count_entries_by_row_and_column(R), R.shape
    probe_indices = matrix.users.get_indexer(probe["user"]), matrix.items.get_indexer(probe["item"])
    F, G = (
        compute_sparsity_pattern_features(R, rng)
        if learn_means
        else (np.zeros((m, 0)), np.zeros((n, 0)))
    )

    variance = (sigma / unit) ** 2
    fixed_precision = np.array([bias_reg] + [reg / unit] * k, R.dtype) / variance  # 1 / τ² = λ / σ²
    user_prior, item_prior = (
        bayes.Prior(np.zeros((x, k + 1), R.dtype), fixed_precision, fixed_precision / x)
        for x in (m, n)
    )
    w_i, w_j = np.full(m, 1 / variance), np.ones(n)
    Q, c = 0.1 * rng.standard_normal((n, k), R.dtype), np.zeros(n, R.dtype)

    rows, average = [], np.zeros(len(probe))
    for epoch in range(1, epochs + 1):
        W = replace_values(R, (w_i[i] * w_j[j]).astype(R.dtype))
        P, b = bayes.draw(R, W, Q, c, user_prior, rng)
        Q, c = bayes.draw(R.T, W.T, P, b, item_prior, rng)
        factors = bayes.centre_factors(Factors(P, Q, b, c))
        squares = replace_values(R, np.square(R.data - factors.at(i, j)))

        user_prior, item_prior = (
            bayes.sample_prior_hyperparameters(P, b, F, user_prior, rng),
            bayes.sample_prior_hyperparameters(Q, c, G, item_prior, rng),
        )
        if learn_variances:
            total = np.array([(squares @ w_j).sum()])
            variance = 1 / bayes.sample_precision(total, R.nnz, 1, 2, rng)[0]
            w_i[:] = 1 / variance
        else:
            user_prior, item_prior = (
                user_prior._replace(precision=fixed_precision),
                item_prior._replace(precision=fixed_precision),
            )
        if own_noise:
            w_i = bayes.sample_precision(squares @ w_j, n_i, variance, bayes.USER_PRIOR_COUNT, rng)
            w_j = bayes.sample_precision(squares.T @ w_i, n_j, 1, bayes.ITEM_PRIOR_COUNT, rng)

        sample = matrix.mean + unit * factors.append_zero_rows().at(*probe_indices)
        average += (sample - average) / max(epoch - BURN_IN, 1)
        rows.append([rmse(x.clip(*matrix.scale), probe["rating"]) for x in (sample, average)])
    return pd.DataFrame(rows, pd.RangeIndex(1, epochs + 1, name="epoch"), ["sample", "average"])
