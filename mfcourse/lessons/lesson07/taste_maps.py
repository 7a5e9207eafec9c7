"""Figures of latent factors: viewers and films as points, and factors against mean ratings."""

from collections.abc import Iterable, Mapping

import numpy as np
from matplotlib.axes import Axes

from mfcourse.plots.canvas import Picture, figure, render_picture
from mfcourse.plots.style import BLUE, GREY, LIGHT_GREY, ORANGE, styled
from mfcourse.plots.text_images import label

from .map_labels import MAP_AXES, TASTE_LIMIT, spread_labels_vertically


def configure_factor_map_axes(
    ax: Axes, title: str, x_range: tuple[float, float] | None = None
) -> float:
    """Set up `ax` as the map `title`, a key of MAP_AXES. Return the x coordinate of its labels."""
    xlabel, ylabel, default_range, margin = MAP_AXES[title]
    left, right = x_range or default_range
    margin *= (right - left) / (default_range[1] - default_range[0])
    ax.set(
        title=title,
        xlabel=xlabel,
        ylabel=ylabel,
        xlim=(left, right + margin),
        ylim=(-TASTE_LIMIT, TASTE_LIMIT),
    )
    ax.set_xticks([x for x in np.arange(0, 11, 2 if x_range else 1) / 20 if left <= x <= right])
    ax.set_yticks([-0.4, 0, 0.4])
    ax.axhline(0, color=LIGHT_GREY, linewidth=1.5, zorder=0)
    return right


def draw_labelled_points(
    ax: Axes, points: np.ndarray, names: Iterable[object], label_x: float
) -> None:
    """Draw `points` (n × 2), each with a leader line to its label in a column at `label_x`."""
    x, y = points.T
    heights = spread_labels_vertically(y)
    end_x, separators = np.full(len(x), label_x), np.full(len(x), np.nan)
    leader_lines = (
        np.column_stack([x, end_x, separators]),
        np.column_stack([y, heights, separators]),
    )
    ax.plot(leader_lines[0].ravel(), leader_lines[1].ravel(), color=GREY, linewidth=0.6)
    ax.plot(x[y >= 0], y[y >= 0], "o", color=BLUE, markersize=8)
    ax.plot(x[y < 0], y[y < 0], "s", color=ORANGE, markersize=7)
    for name, height in zip(names, heights):
        label(ax, label_x, height, name, ha="left")


@styled
def taste_map(U: np.ndarray, Vt: np.ndarray, films: Iterable[str], alt: str) -> Picture:
    """Plot the viewers and films of the comedy and horror table by their first two factors.

    Parameters
    ----------
    U : ndarray of shape (m, k)
        Left singular vectors, with k ≥ 2.
    Vt : ndarray of shape (k, n)
        Right singular vectors, as rows.
    films : iterable of str
        The n film titles.
    alt : str
        Description of the figure for screen readers.

    Returns
    -------
    Picture
        The two maps, side by side.
    """
    fig, (viewers_ax, films_ax) = figure(1, 2, height=4.3, width_ratios=[4, 5])
    draw_labelled_points(
        viewers_ax, U[:, :2], range(1, len(U) + 1), configure_factor_map_axes(viewers_ax, "viewers")
    )
    draw_labelled_points(films_ax, Vt[:2].T, films, configure_factor_map_axes(films_ax, "films"))
    return render_picture(fig, alt)


@styled
def correlations(
    pairs: Mapping[tuple[str, str], tuple[np.ndarray, np.ndarray]], alt: str
) -> Picture:
    """Draw scatter plots, each titled with its Pearson correlation.

    Parameters
    ----------
    pairs : mapping of (str, str) to (ndarray, ndarray)
        The x and y values of each plot, keyed by the labels of its axes.
    alt : str
        Description of the figure for screen readers.

    Returns
    -------
    Picture
        The plots, side by side.
    """
    fig, axes = figure(1, len(pairs), height=3.6, squeeze=False)
    for ax, ((xlabel, ylabel), (x, y)) in zip(axes.flat, pairs.items()):
        ax.plot(x, y, "o", color=BLUE, markersize=9, alpha=0.75)
        ax.locator_params(nbins=4)
        ax.set(xlabel=xlabel, ylabel=ylabel, title=f"correlation {np.corrcoef(x, y)[0, 1]:.3f}")
    return render_picture(fig, alt)
