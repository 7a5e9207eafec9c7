"""`fit`: from a data frame of ratings to a model."""

from collections.abc import Iterator
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from ..support.arguments import validate_integer
from ..support.progress import track_progress
from ..support.threads import limit_blas_to_one_thread
from .als import iterate_als
from .bayes import iterate_gibbs
from .bayes_model import BayesModel, collect_posterior_samples, summarise_posterior
from .factors import Factors
from .feedback import Feedback, RatingScale
from .history import HistoryRecorder
from .matrix import (
    COLUMNS,
    RatingMatrix,
    build_rating_matrix,
    get_entry_indices,
    get_max_rank,
    needs_progress_bar,
    validate_ratings,
)
from .model import Model
from .sgd import iterate_sgd
from .tuning import choose_epoch_count, choose_gibbs_rank, tune_hyperparameters


@limit_blas_to_one_thread()
def fit(
    ratings: pd.DataFrame,
    method: str = "als",
    k: int | None = None,
    seed: int = 0,
    *,
    reg: float | None = None,
    bias_reg: float | None = None,
    biases: bool = True,
    sweeps: int | None = None,
    rate: float | None = None,
    probe: pd.DataFrame | None = None,
    start: Model | None = None,
    tags: pd.Series | None = None,
    feedback: Feedback | None = None,
    rating_scale: tuple[float, float] | None = None,
) -> Model:
    """Fit rating ≈ mean + b_i + c_j + p_i·q_j to the known ratings.

    "als" and "sgd" minimise the same objective, whose sum runs over the known entries:

        L = Σ (r − mean − b_i − c_j − p_i·q_j)² + reg (‖P‖² + ‖Q‖²) + bias_reg (‖b‖² + ‖c‖²)

    "bayes" averages samples from a posterior instead. It is slower and more accurate, learns its
    own penalties, and gives a `spread` for each prediction.

    Parameters
    ----------
    ratings : DataFrame
        The columns user, item and rating. Ids may be numbers or strings, and ratings may be on any
        scale. An entry that is rated more than once counts as the mean of its ratings.
    method : {"als", "sgd", "bayes"}, default "als"
    k : int, optional
        The rank; 0 fits the biases alone. By default it is tuned on a validation set, which is
        then included in the final fit.
    seed : int, default 0
        The random seed.
    reg : float, optional
        The penalty λ on the factors. By default it is tuned together with `k`.
    bias_reg : float, optional
        The penalty on the biases. By default it is estimated from their variance.
    biases : bool, default True
        False omits the mean and the biases, so that R ≈ P Qᵀ.
    sweeps : int, optional
        The number of epochs. By default it depends on the number of ratings, and ALS starts from
        the factors that the tuning found.
    rate : float, optional
        The initial learning rate of "sgd", for ratings scaled to a standard deviation of 1.
    probe : DataFrame, optional
        Held-out ratings, which are scored after each epoch in `model.history` and never fitted.
    start : Model, optional
        A model to start from, instead of small random factors. Its k may differ.
    tags : Series, optional
        A mapping from item to words such as "Comedy|Drama", for `recommend` and `similar`.
    feedback : {"explicit", "implicit"}, optional
        "explicit" for opinions, where a low value is a dislike. "implicit" for counts, where every
        value shows interest; with biases, r is then log(1 + count / median count). By default a
        short bounded scale is explicit, and a single value or a long tail is implicit. For any
        other ratings, `recommend`, `reasons` and `similar` raise ValueError.
    rating_scale : (float, float), optional
        The lowest and highest possible rating. It implies feedback="explicit". By default it is
        inferred: ratings from 3 to 5 are on a scale from 1 to 5.

    Returns
    -------
    Model
        A `BayesModel` if `method` is "bayes".
    """
    seed = validate_integer(seed, "seed", 0)
    k = None if k is None else validate_integer(k, "k", 0)
    sweeps = None if sweeps is None else validate_integer(sweeps, "sweeps", 1)
    _validate_fit_options(method, k, reg, bias_reg, biases, rate, start)
    if probe is not None and len(validate_ratings(probe, COLUMNS)) == 0:
        raise ValueError("probe has no ratings.")
    if feedback not in (None, "explicit", "implicit"):
        raise ValueError(f'feedback must be "explicit" or "implicit", not {feedback!r}.')
    if rating_scale is not None:
        rating_scale = _validate_rating_scale(rating_scale, ratings, feedback)
        feedback = "explicit"
    if (
        feedback == "implicit"
        and (minimum := validate_ratings(ratings, COLUMNS).min(initial=0)) < 0
    ):
        raise ValueError(f'feedback="implicit" needs counts of 0 or more; got {minimum:g}.')

    # Standardise. float32 is faster, but a given `reg` may be too small for its precision.
    dtype = np.float32 if reg is None else np.float64
    matrix = build_rating_matrix(ratings, biases, dtype, feedback if biases else "explicit")
    R, unit, link = matrix.R, matrix.unit, matrix.link
    _validate_rank(k or 0, R)

    # Choose the hyperparameters and the initial factors.
    rank, reg, bias_reg, tuned_factors = tune_hyperparameters(
        R, k, None if reg is None else reg / unit, bias_reg if biases else np.inf, seed
    )
    if method == "bayes" and k is None:
        rank = choose_gibbs_rank(R, rank)
    epoch_count = sweeps or choose_epoch_count(R, method)
    warm_start = None if start is None else _reindex_factors(start, matrix)
    if start is None and tuned_factors and method == "als" and sweeps is None:
        warm_start, epoch_count = tuned_factors, epoch_count // 3
    elif start is None and method == "bayes":
        # From a random start, the sampler can explain sparse noise-free ratings as noise.
        warm_start = tuned_factors
    factors = _initialise_factors(R, rank, biases, warm_start, seed)

    # Run the epochs.
    history, rng = HistoryRecorder(matrix, probe), np.random.default_rng([seed, 1])
    iterator: Iterator[Any] = {
        "als": iterate_als(R, factors, reg, bias_reg),
        "sgd": iterate_sgd(R, factors, reg, bias_reg, rate, rng),
        "bayes": iterate_gibbs(R, factors, rng),
    }[method]
    show_progress = needs_progress_bar(R, rank, 2 * epoch_count)
    epochs = track_progress(islice(iterator, epoch_count), "Fitting", show_progress, epoch_count)
    posterior = None
    if method == "bayes":
        posterior = collect_posterior_samples(epochs, epoch_count, matrix, history)
        factors, reg, bias_reg = summarise_posterior(posterior, matrix)
    else:
        for factors in epochs:
            history.record_epoch_metrics(factors, reg, bias_reg)
        factors, reg = factors.scale_predictions(unit), reg * unit
    if link.typical_count is not None:
        link = link.calibrate_mean(matrix.mean + factors.at(*get_entry_indices(R)), matrix.raw.data)

    fields: dict[str, Any] = {
        "mean": matrix.mean,
        "user_bias": factors.b,
        "item_bias": factors.c,
        "P": factors.P,
        "Q": factors.Q,
        "users": matrix.users,
        "items": matrix.items,
        "reg": reg,
        "bias_reg": bias_reg,
        "method": method,
        "R": matrix.raw,
        "scale": matrix.scale,
        "link": link,
        "unit": unit,
        "history": history.build_history_frame(),
        "tags": tags,
        "feedback": feedback,
        "rating_scale": rating_scale,
    }
    return Model(**fields) if posterior is None else BayesModel(**fields, posterior=posterior)


def _reindex_factors(model: Model, matrix: RatingMatrix) -> Factors:
    """Return the standardised factors of `model` for the ids of `matrix`, zero where unknown."""
    i, j = model.users.get_indexer(matrix.users), model.items.get_indexer(matrix.items)
    factors = model.factors.scale_predictions(1 / matrix.unit).rotate_to_principal_axes()
    P, Q, b, c = factors.append_zero_rows()
    return Factors(P[i], Q[j], b[i], c[j])


def _initialise_factors(
    R: csr_array, k: int, biases: bool, warm_start: Factors | None, seed: int
) -> Factors:
    """Return small random factors, overwritten by the non-zero values of `warm_start`."""
    rng = np.random.default_rng(seed)
    P, Q = (0.1 * rng.standard_normal((n, k)) for n in R.shape)  # zero is a stationary point
    b, c = np.zeros(len(P)), np.zeros(len(Q))
    if not biases:  # the first factor must represent the mean, so start it nearly constant
        Q[:, 0] += 1
    if warm_start is not None:
        # A column that a large λ shrank to zero would stay zero, so it keeps its random values.
        active_rank = min(k, int((np.abs(warm_start.Q).max(axis=0) > 0.01).sum()))
        for target, source in zip((P, Q), warm_start.truncate_to_rank(active_rank)):
            np.copyto(target[:, :active_rank], source, where=source != 0)
        b, c = warm_start.b * biases, warm_start.c * biases
    return Factors(P, Q, b, c).scale_predictions(1, R.dtype)


def _validate_fit_options(
    method: str,
    k: int | None,
    reg: float | None,
    bias_reg: float | None,
    biases: bool,
    rate: float | None,
    start: Model | None,
) -> None:
    if method not in ("als", "sgd", "bayes"):
        raise ValueError(f'method must be "als", "sgd" or "bayes", not {method!r}.')
    for name, value in ("reg", reg), ("bias_reg", bias_reg), ("rate", rate):
        if value is not None and not (isinstance(value, Real) and 0 <= float(value) < np.inf):
            raise ValueError(f"{name} must be a finite number, 0 or more, not {value!r}.")
    if rate is not None and (method != "sgd" or rate == 0):
        raise ValueError(f'rate must be above 0, with method="sgd"; got {rate=} and {method=}.')
    if method == "bayes" and (reg is not None or bias_reg is not None or not biases):
        raise ValueError('method="bayes" learns its own penalties: omit reg, bias_reg and biases.')
    if not biases and (k == 0 or bias_reg is not None):
        raise ValueError("With biases=False, k must be at least 1 and bias_reg must be omitted.")
    if start is not None and not isinstance(start, Model):
        raise ValueError(f"start must be a model that fit returned, not a {type(start).__name__}.")


def _validate_rating_scale(
    rating_scale: Any, ratings: pd.DataFrame, feedback: Feedback | None
) -> RatingScale:
    if feedback == "implicit":
        raise ValueError('Counts have no scale: omit rating_scale with feedback="implicit".')
    match rating_scale:
        case [Real() as low, Real() as high] if -np.inf < float(low) < float(high) < np.inf:
            scale = RatingScale(float(low), float(high))
        case _:
            raise ValueError(
                f"rating_scale must be (low, high), as in (1, 5), not {rating_scale!r}."
            )
    values = validate_ratings(ratings, COLUMNS)
    if len(outside := values[(values < scale.low) | (values > scale.high)]):
        raise ValueError(f"The rating {outside[0]:g} is outside rating_scale={rating_scale!r}.")
    return scale


def _validate_rank(k: int, R: csr_array) -> None:
    m, n = R.shape
    if k > min(m, n):
        raise ValueError(f"With {m} users and {n} items, k can be {min(m, n)} at most, not {k}.")
    if k > (limit := get_max_rank(R)):
        raise ValueError(
            f"k={k} needs too much memory for {m} x {n} ratings; the limit is {limit}."
        )
