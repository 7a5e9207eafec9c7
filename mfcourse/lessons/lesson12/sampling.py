"""Explorers of a one-dimensional posterior, a two-dimensional Gibbs sampler, and an ablation."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from mfcourse.explore.controls import Slider, make_slider_values
from mfcourse.explore.explorer import Explorer
from mfcourse.explore.handles import Handle
from mfcourse.explore.tables import Table
from mfcourse.plots.canvas import figure
from mfcourse.plots.colormaps import SEQUENTIAL_COLORMAP
from mfcourse.plots.formatting import format_number
from mfcourse.plots.style import BLUE, GREEN, GREY, ORANGE, TEXT_COLOUR, styled


@styled
def posterior() -> Explorer:
    """Explore the prior, likelihood and posterior of one film's bias, with σ = 1.

    Returns
    -------
    Explorer
        Its controls are the rating count `n`, the ratings' mean `y`, and the prior's `m` and `tau`.
    """
    c = np.linspace(-2.5, 2.5, 501)
    styles = {"prior": (GREEN, ":"), "likelihood": (ORANGE, "--"), "posterior": (BLUE, "-")}
    fig, ax = figure(height=4)
    for name, (colour, line_style) in styles.items():
        ax.plot([], [], line_style, color=colour, linewidth=3, label=name)
    ax.legend(loc="upper center", ncols=3, borderaxespad=0)
    ax.set(xlim=(-2.5, 2.5), ylim=(0, 1.3), yticks=[0, 1])
    ax.set(xlabel="the film's bias c (stars)", ylabel="density (peaks scaled to 1)")

    def draw_frame(n: int, tau: float, m: float, y: float) -> str:
        reg = 1 / tau**2
        mean = (n * y + reg * m) / (n + reg)
        curves = (m, reg), (y, n), (mean, n + reg)  # the mean and the precision of each curve
        for (peak, precision), (colour, line_style) in zip(curves, styles.values()):
            ax.plot(
                c, np.exp(-precision * (c - peak) ** 2 / 2), line_style, color=colour, linewidth=3
            )
        return (
            f"With n = {n} and λ = {reg:.3g}, the posterior is {format_number(mean)} ± "
            f"{(n + reg) ** -0.5:.2f}. Its mean is {n / (n + reg):.0%} of the way from the "
            "prior's mean to the ratings' mean."
        )

    return Explorer(
        fig,
        draw_frame,
        {
            "n": Slider("ratings n", [*range(11), 15, 20, 30, 50, 100, 200], 2),
            "tau": Slider("prior's width τ", [0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 1, 2, 5], 0.5),
            "m": Slider("prior's mean m", make_slider_values(-2, 2, 0.1), 0),
            "y": Slider("ratings' mean", make_slider_values(-2, 2, 0.1), 1.5),
        },
        alt="Three bell curves over a film's bias. The posterior lies between the other two.",
        handles=[
            Handle("the prior's mean", ax, ["m"], locate=lambda m, **_: (m, 1)),
            Handle("the ratings' mean", ax, ["y"], locate=lambda y, **_: (y, 1)),
        ],
        deck=["n", "tau"],
    )


def _run_gibbs_chain(rating: float, sigma: float, reg: float, epoch_count: int) -> np.ndarray:
    """Return the chain's points (p, q): the start, and then two for each epoch."""
    rng, point = np.random.default_rng(3), np.array([-3.0, 3.0])
    path = [point.copy()]
    for axis in [0, 1] * epoch_count:
        fixed = point[1 - axis]
        A = fixed**2 + reg
        point[axis] = rng.normal(fixed * rating / A, sigma / np.sqrt(A))
        path.append(point.copy())
    return np.array(path)


@styled
def gibbs() -> Explorer:
    """Explore Gibbs sampling for one rating, r = pq + noise, with k = 1.

    Returns
    -------
    Explorer
        Its control is the number of `epochs`.
    """
    rating, sigma, tau = 2, 0.8, 1.6
    reg, epoch_counts = (sigma / tau) ** 2, [*range(1, 21), 30, 50, 100, 200, 500, 1000, 2000]
    path = _run_gibbs_chain(rating, sigma, reg, epoch_counts[-1])
    grid = np.linspace(-7, 7, 560)
    p, q = np.meshgrid(grid, grid)
    density = np.exp(-((rating - p * q) ** 2 + reg * (p**2 + q**2)) / (2 * sigma**2))
    exact_mean = np.average(p * q, weights=density)
    exact_std = np.sqrt(np.average((p * q - exact_mean) ** 2, weights=density))

    fig, (density_ax, histogram_ax) = figure(1, 2, height=4.3, width_ratios=[4, 5])
    levels = [0, 0.02, 0.1, 0.3, 0.6, 0.9, 1]
    density_ax.contourf(p, q, density / density.max(), levels, cmap=SEQUENTIAL_COLORMAP, alpha=0.6)
    density_ax.set(xlabel="p", ylabel="q", xlim=(-4.5, 4.5), ylim=(-4.5, 4.5))
    density_ax.set_title("posterior: darker is higher")
    edges = np.linspace(-2, 5, 15)
    probabilities = np.histogram(p * q, edges, weights=density / density.sum())[0]
    histogram_ax.stairs(
        probabilities, edges, fill=True, color=BLUE, alpha=0.3, label="exact posterior"
    )
    histogram_ax.plot([], [], color=ORANGE, label="samples so far")
    histogram_ax.legend(loc="upper left", borderaxespad=0)
    histogram_ax.set(xlabel="prediction pq", ylabel="probability", xlim=(-2, 5), ylim=(0, 0.6))

    def draw_frame(epochs: int) -> str:
        samples = path[2 : 2 * epochs + 1 : 2]
        density_ax.plot(*samples.T, "o", color=TEXT_COLOUR, ms=5 if epochs < 200 else 2, mew=0)
        density_ax.plot(*path[: 2 * epochs + 1][-9:].T, color=ORANGE, linewidth=2)
        density_ax.plot(*samples[-1], "D", color=ORANGE, markersize=9, markeredgecolor=TEXT_COLOUR)
        products = samples.prod(axis=1)
        frequencies = np.histogram(products, edges)[0] / epochs
        histogram_ax.plot(edges.repeat(2), [0, *frequencies.repeat(2), 0], color=ORANGE)
        return (
            f"After epoch {epochs:,}, the samples of pq give {format_number(products.mean())} ± "
            f"{products.std():.2f}. The exact posterior has {exact_mean:.2f} ± {exact_std:.2f}."
        )

    return Explorer(
        fig,
        draw_frame,
        {"epochs": Slider("epochs", epoch_counts, 4, play=True)},
        alt="A path of horizontal and vertical steps over two curved modes in the plane of p and "
        "q, and a histogram of the product pq.",
    )


@styled
def ingredients(runs: Mapping[str, pd.DataFrame], als: float) -> Explorer:
    """Explore an ablation study of the sampler.

    Parameters
    ----------
    runs : mapping from str to DataFrame
        Results of `sampler_scores`, each with one more option than the previous one.
    als : float
        The validation RMSE of ALS.

    Returns
    -------
    Explorer
        Its control `added` is the index of a run.
    """
    if not runs:
        raise ValueError("Give at least one run of the sampler.")
    names, all_scores = list(runs), pd.concat(runs.values())
    low, high = min(all_scores["average"].min(), als), max(all_scores["sample"].quantile(0.98), als)
    fig, ax = figure(width=6.2, height=4.2)
    ax.plot([], [], "--", color=ORANGE, label="one sample")
    ax.plot([], [], color=BLUE, label="average")
    ax.axhline(als, linestyle=":", color=TEXT_COLOUR, label="ALS")
    ax.legend(loc="upper center", ncols=3, borderaxespad=0, columnspacing=1, handlelength=1.5)
    ax.set(xlabel="epoch", ylabel="validation RMSE", xlim=(0, all_scores.index.max()))
    ax.set_ylim(low - 0.05 * (high - low), high + 0.2 * (high - low))

    def draw_frame(added: int) -> tuple[str, Table]:
        run = runs[names[added]]
        for name in names[:added]:
            ax.plot(runs[name]["average"].iloc[len(run) // 4 :], color=GREY, linewidth=1)
        ax.plot(run["sample"], "--", color=ORANGE)
        ax.plot(run["average"], color=BLUE)
        scores = {"ALS": als} | {
            name: runs[name]["average"].iloc[-1] for name in names[: added + 1]
        }
        rows = [[name, f"{score:.3f}"] for name, score in scores.items()]
        return (
            f"The last sample scores {run['sample'].iloc[-1]:.2f}, and the average "
            f"{run['average'].iloc[-1]:.3f}. ALS scores {als:.3f}."
            + (" The thin lines are the earlier averages." if added else ""),
            Table(
                ["model", "RMSE"], rows, align="<>", min_row_count=len(names) + 1, bold=[added + 1]
            ),
        )

    return Explorer(
        fig,
        draw_frame,
        {"added": Slider("ingredients added", range(len(names)), 0)},
        alt="Validation error by epoch, for single samples and for their average, beside ALS.",
    )
