"""Scatter plots of documents: by two LSA coordinates, and by year."""

from collections.abc import Iterable, Mapping
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from mfcourse.plots.canvas import Picture, figure, render_picture
from mfcourse.plots.style import BLUE, COLOURS, GREY, LIGHT_GREY, ORANGE, styled
from mfcourse.plots.text_images import label


@styled
def document_map(P: np.ndarray, names: Iterable[str], query: np.ndarray, alt: str) -> Picture:
    """Plot documents as points and a query as an arrow, in two LSA dimensions.

    Parameters
    ----------
    P : ndarray of shape (m, 2)
        The documents' coordinates.
    names : iterable of str
        A label for each row of `P`.
    query : ndarray of shape (2,)
        The query's coordinates.
    alt : str
        Alternative text for the picture.

    Returns
    -------
    Picture
    """
    fig, ax = figure(height=4.6, width=8)
    for (x, y), name in zip(P, names):
        ax.plot([0, x], [0, y], color=LIGHT_GREY, linewidth=1.2, zorder=0)
        label(ax, x + 0.06, y, name, ha="left")
    ax.plot(*P.T, "o", color=BLUE, markersize=8)
    ax.annotate("", tuple(query), (0, 0), arrowprops={"color": ORANGE, "width": 2, "headwidth": 9})
    label(ax, query[0] / 2, query[1] - 0.1, "query", color=ORANGE, va="top", bold=True)
    ax.margins(0.13, 0.07)
    ax.set(xlabel="first coordinate", ylabel="second coordinate", aspect="equal")
    return render_picture(fig, alt)


def configure_year_axes(ax: Axes, years: np.ndarray, ylabel: str) -> None:
    """Label `ax`, fit its x axis to `years`, and draw the line y = 0."""
    first, last = np.min(years), np.max(years)
    margin = 1 + (last - first) / 40
    ax.set(xlabel="year", ylabel=ylabel, xlim=(first - margin, last + margin))
    ax.locator_params("x", nbins=6, integer=True, steps=[1, 2, 5, 10])
    ax.axhline(0, color=GREY, linewidth=0.8, zorder=0)


@styled
def over_time(groups: Mapping[str, tuple[ArrayLike, ArrayLike]], ylabel: str, alt: str) -> Picture:
    """Plot groups of values against the year, each with its own colour and marker.

    Parameters
    ----------
    groups : mapping of str to (array_like, array_like)
        The years and the values of each group, by its legend label.
    ylabel : str
        The label of the y axis.
    alt : str
        Alternative text for the picture.

    Returns
    -------
    Picture
    """
    fig, ax = figure(height=4.6, width=9)
    for (name, points), colour, marker in zip(groups.items(), cycle(COLOURS), cycle("os^Dv")):
        ax.plot(*points, marker, color=colour, markersize=5, label=name)
    configure_year_axes(
        ax, np.concatenate([np.ravel(years) for years, _ in groups.values()]), ylabel
    )
    if len(groups) > 1:
        for text in ax.legend(markerscale=1.6).get_texts():
            text.set_parse_math(False)
    return render_picture(fig, alt)
