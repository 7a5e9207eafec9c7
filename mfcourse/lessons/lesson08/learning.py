"""Explorers of gradient descent, of learning curves, and of a grid search over k and λ."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from mfcourse.explore.controls import Choice, Slider, make_slider_values
from mfcourse.explore.explorer import Explorer
from mfcourse.explore.handles import Handle
from mfcourse.plots.canvas import figure
from mfcourse.plots.charts import set_log_scale
from mfcourse.plots.colormaps import SEQUENTIAL_COLORMAP
from mfcourse.plots.formatting import format_number
from mfcourse.plots.style import BLUE, GREY, ORANGE, TEXT_COLOUR, styled
from mfcourse.ratings import Model, rmse

SET_STYLES = {"train": (BLUE, "-", "o"), "probe": (ORANGE, "--", "s")}
SET_LABELS = {"train": "training", "probe": "validation"}
SCATTER_POINT_COUNT = 300  # per set of ratings


def _run_gradient_descent(
    p: float, q: float, rating: float, rate: float, step_count: int
) -> np.ndarray:
    """Return the iterates (p, q) for (rating − pq)², stopping early if they diverge."""
    path = [(p, q)]
    while len(path) <= step_count and abs(p * q) < 1000:
        e = rating - p * q
        p, q = p + rate * e * q, q + rate * e * p
        path.append((p, q))
    return np.array(path)


@styled
def downhill() -> Explorer:
    """Explore gradient descent on one rating, r = 4, with k = 1.

    Returns
    -------
    Explorer
        Its controls are the learning rate `rate`, and the start `p` and `q`.
    """
    rating, step_count = 4, 20
    fig, (contour_ax, prediction_ax) = figure(1, 2, height=4, width_ratios=[4, 5])
    grid = np.linspace(-0.5, 4.5, 101)
    abs_error = np.abs(rating - np.outer(grid, grid))
    contour_ax.contourf(
        grid, grid, abs_error, [0, 0.5, 1, 2, 3, 4, 6, 9, 17], cmap=SEQUENTIAL_COLORMAP, alpha=0.6
    )
    contour_ax.plot(grid[grid > 0.8], rating / grid[grid > 0.8], ":", color=TEXT_COLOUR)
    contour_ax.set(xlabel="p", ylabel="q", xlim=(-0.5, 4.5), ylim=(-0.5, 4.5))
    contour_ax.set_title("L: darker is higher, dotted is 0")
    prediction_ax.axhline(rating, linestyle=":", color=TEXT_COLOUR)
    prediction_ax.set(
        xlabel="step", ylabel="prediction pq", xlim=(-0.5, step_count + 0.5), ylim=(-1, 13)
    )
    prediction_ax.set_xticks(range(0, step_count + 1, 5))

    def draw_frame(rate: float, p: float, q: float) -> str:
        path = _run_gradient_descent(p, q, rating, rate, step_count)
        products = path.prod(axis=1)
        contour_ax.plot(*path.T, "o-", color=ORANGE, markersize=5, linewidth=1.5)
        contour_ax.plot(*path[0], "s", color=TEXT_COLOUR, markersize=9)
        prediction_ax.plot(products, "o-", color=ORANGE, markersize=5, linewidth=1.5)
        errors = rating - products
        if len(path) <= step_count or abs(errors[-1]) > 100:
            return f"With η = {rate:g} each step overshoots more than the last: the fit diverges."
        if not path.any():
            conclusion = "At (0, 0) the gradient is zero, so no learning rate can help."
        elif abs(errors[-1]) < 0.01:
            converged_step = np.flatnonzero(np.abs(errors) >= 0.01).max(initial=-1) + 1
            conclusion = f"It is within 0.01 of the rating from step {converged_step} on."
        elif np.all(errors * errors[0] > 0):
            conclusion = "The steps are too short to reach the minimum."
        else:
            conclusion = "The steps jump across the valley, and have not converged."
        last_p, last_q = map(format_number, path[-1])
        return (
            f"From ({p:g}, {q:g}), {step_count} steps with η = {rate:g} end at "
            f"({last_p}, {last_q}), which predicts {format_number(products[-1])}. {conclusion}"
        )

    rates = [0.005, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.7]
    return Explorer(
        fig,
        draw_frame,
        {
            "rate": Slider("learning rate η", rates, 0.02, wide=True),
            "p": Slider("start p", make_slider_values(0, 4.4, 0.1), 1),
            "q": Slider("start q", make_slider_values(0, 4.4, 0.1), 2),
        },
        alt="A path down a curved valley in the plane of p and q, and the prediction at each step.",
        presets={f"from ({p}, {q})": {"p": p, "q": q} for p, q in [(1, 2), (3, 0.2), (0, 0)]},
        handles=[Handle("the start", contour_ax, ["p", "q"])],
    )


def _configure_rmse_axes(ax: Axes, scores: pd.DataFrame) -> None:
    """Set y limits that include all train and probe `scores`, with a margin for the legend."""
    values = scores[list(SET_STYLES)].to_numpy()
    margin = 0.07 * (np.ptp(values) or 1)
    ax.set(ylabel="RMSE (stars)", ylim=(values.min() - margin, values.max() + 3 * margin))
    for name, (colour, line_style, marker) in SET_STYLES.items():
        ax.plot([], [], line_style, color=colour, marker=marker, label=SET_LABELS[name])
    ax.legend(loc="upper center", ncols=2, borderaxespad=0, columnspacing=1, handlelength=1.5)


def _draw_rmse_curves(ax: Axes, scores: pd.DataFrame, current: float) -> None:
    """Plot each column of `scores` against the index, with a marker at the index `current`."""
    for name in scores:
        colour, line_style, marker = SET_STYLES[name]
        ax.plot(scores.index.to_numpy(), scores[name].to_numpy(), line_style, color=colour)
        ax.plot(
            current,
            scores[name].loc[current],
            marker,
            color=colour,
            ms=11,
            markeredgecolor=TEXT_COLOUR,
        )


def _compute_learning_curves(
    models: Sequence[Model], train: pd.DataFrame, probe: pd.DataFrame
) -> pd.DataFrame:
    """Return each model's RMSE on `train` and `probe`, indexed by epoch from 1."""
    rows = [
        [rmse(model.predict(part["user"], part["item"]), part["rating"]) for part in (train, probe)]
        for model in models
    ]
    return pd.DataFrame(rows, range(1, len(rows) + 1), list(SET_STYLES))


@styled
def sweeps(
    fits: Mapping[str, Sequence[Model]], train: pd.DataFrame, probe: pd.DataFrame
) -> Explorer:
    """Explore the learning curves of some fits, epoch by epoch.

    Parameters
    ----------
    fits : mapping from str to sequence of Model
        For each name, the model after every epoch.
    train, probe : DataFrame
        The training set and the validation set.

    Returns
    -------
    Explorer
        Its controls are the epoch `sweep` and the name `fit`.
    """
    epoch_count = min(map(len, fits.values()), default=0)
    if not epoch_count:
        raise ValueError("Give at least one fit, as a list with a model for each epoch.")
    histories = {
        name: _compute_learning_curves(models, train, probe) for name, models in fits.items()
    }
    rng = np.random.default_rng(0)
    samples = [
        rows.iloc[rng.permutation(len(rows))[:SCATTER_POINT_COUNT]] for rows in (train, probe)
    ]
    low, high = train["rating"].min(), train["rating"].max()
    span = high - low or 1
    limits = low - 0.35 * span, high + 0.35 * span
    # Ratings are discrete, so add horizontal jitter to reduce overplotting.
    jittered_ratings = [
        rows["rating"].to_numpy() + span * rng.uniform(-0.03, 0.03, len(rows)) for rows in samples
    ]

    fig, (curve_ax, *scatter_axes) = figure(1, 3, height=4, width_ratios=[3, 2, 2])
    _configure_rmse_axes(curve_ax, pd.concat(histories.values()))
    curve_ax.set(xlabel="epoch", xlim=(0, epoch_count + 1))
    curve_ax.locator_params("x", integer=True, steps=[1, 2, 5, 10])
    for ax, name, rows in zip(scatter_axes, SET_STYLES, samples):
        ax.plot([low, high], [low, high], color=GREY, linewidth=1.5)
        ax.set(title=f"{len(rows)} from {SET_LABELS[name]}", xlabel="real rating", ylim=limits)
        ax.set_xlim(low - 0.08 * span, high + 0.08 * span)
        ax.locator_params(integer=True, nbins=8)
    scatter_axes[0].set_ylabel("prediction")

    def draw_frame(sweep: int, fit: str) -> str:
        history, model = histories[fit], fits[fit][sweep - 1]
        _draw_rmse_curves(curve_ax, history.iloc[:sweep], sweep)
        for ax, x, rows, (colour, _, marker) in zip(
            scatter_axes, jittered_ratings, samples, SET_STYLES.values()
        ):
            y = model.predict(rows["user"], rows["item"], clip=False)
            ax.plot(x, y.clip(*limits), marker, color=colour, ms=4, mew=0, alpha=0.6, clip_on=False)
        current, best_epoch = history.loc[sweep], history["probe"].iloc[:sweep].idxmin()
        # SGD's error fluctuates, so count a rise only if all later epochs are worse too.
        is_overfitting = (
            history["probe"].loc[sweep:].min() > history["probe"].loc[best_epoch] + 0.002
        )
        return (
            f"{fit}, after epoch {sweep}: the RMSE is {current['train']:.3f} in training and "
            f"{current['probe']:.3f} in validation."
            + (f" Epoch {best_epoch} was better: this is overfitting." if is_overfitting else "")
        )

    return Explorer(
        fig,
        draw_frame,
        {
            "sweep": Slider("epoch", range(1, epoch_count + 1), min(6, epoch_count), play=True),
            "fit": Choice("fit", list(fits)),
        },
        alt="Training and validation error by epoch, and predicted against real ratings.",
        presets={name: {"sweep": epoch_count, "fit": name} for name in fits},
    )


@styled
def tuning(scores: pd.DataFrame) -> Explorer:
    """Explore the results of a grid search.

    Parameters
    ----------
    scores : DataFrame
        One row for each pair of k and λ, with the columns k, reg, train and probe.

    Returns
    -------
    Explorer
        Its controls are `reg` and `k`.
    """
    if {"k", "reg", *SET_STYLES} - set(scores) or scores.empty or not (scores["reg"] > 0).all():
        raise ValueError("The scores need the columns k, reg, train and probe, with reg above 0.")
    ks, regs = (sorted(set(scores[name])) for name in ("k", "reg"))
    table = scores.set_index(["k", "reg"])[list(SET_STYLES)].sort_index()
    if not table.index.is_unique or len(table) != len(ks) * len(regs):
        raise ValueError("The scores need exactly one row for each pair of k and reg.")
    best_error = table["probe"].min()
    pairs = {
        "most flexible": (ks[-1], regs[0]),
        "least flexible": (ks[0], regs[-1]),
        "best in validation": table.index[table["probe"].argmin()],
    }
    # The second row of axes magnifies the validation error near its minimum.
    fig, (overview_axes, zoom_axes) = figure(
        2, 2, 4.2, sharex="col", sharey="row", height_ratios=[5, 3]
    )
    for ax in overview_axes:
        _configure_rmse_axes(ax, table)
    set_log_scale(zoom_axes[0], "x")
    overview_axes[0].set_title("at this k")
    overview_axes[1].set(title="at this λ", ylabel="")
    zoom_axes[0].set(xlabel="penalty λ", xlim=(regs[0] / 1.4, regs[-1] * 1.4))
    zoom_axes[0].set(ylabel="validation,\nenlarged", ylim=(0.995 * best_error, 1.035 * best_error))
    zoom_axes[1].set(xlabel="rank k", xlim=(ks[0] - 1, ks[-1] + 1), xticks=ks)
    for ax in zoom_axes:
        ax.axhline(best_error, linestyle=":", color=GREY, linewidth=1.5)

    def draw_frame(reg: float, k: int) -> str:
        sections = [(table.xs(k, level="k"), reg), (table.xs(reg, level="reg"), k)]
        for overview_ax, zoom_ax, (section, value) in zip(overview_axes, zoom_axes, sections):
            _draw_rmse_curves(overview_ax, section, value)
            _draw_rmse_curves(zoom_ax, section[["probe"]], value)
        current = table.loc[k, reg]
        conclusion = "No pair tried does better in validation."
        if current["probe"] > best_error:
            conclusion = f"The dotted line is the best of any pair tried, {best_error:.3f}."
        return (
            f"With k = {k} and λ = {reg:g}, the RMSE is {current['train']:.3f} in training and "
            f"{current['probe']:.3f} in validation. {conclusion}"
        )

    return Explorer(
        fig,
        draw_frame,
        {
            "reg": Slider("penalty λ", regs, regs[len(regs) // 2]),
            "k": Slider("rank k", ks, ks[len(ks) // 2]),
        },
        alt="Training and validation error against the penalty, and against the rank.",
        presets={name: {"k": k, "reg": reg} for name, (k, reg) in pairs.items()},
        deck=["reg", "k"],
    )
