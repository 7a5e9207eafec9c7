"""Line charts, bar charts and plots of singular values."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter
from numpy.typing import ArrayLike

from .canvas import Picture, figure, render_picture
from .style import BLUE, COLOURS, GREY, LINE_STYLES, ORANGE, styled

MAX_MARKER_COUNT = 30  # a line with more points has no markers


def set_log_scale(ax: Axes, axis_names: str) -> None:
    """Make the axes in `axis_names` ("x", "y" or "xy") logarithmic, with decimal tick labels."""
    for name in axis_names:
        ax.set(**{f"{name}scale": "log"})
        axis = getattr(ax, f"{name}axis")
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
        axis.set_minor_formatter(NullFormatter())


def draw_curves(ax: Axes, lines: Mapping[str, tuple[ArrayLike, ArrayLike]]) -> None:
    """Draw each (x, y) of `lines` in its own colour and style, with a legend for several."""
    artists = []
    for (x, y), colour, line_style, marker in zip(
        lines.values(), cycle(COLOURS), cycle(LINE_STYLES), cycle("os^Dv")
    ):
        artists += ax.plot(
            x, y, line_style, color=colour, marker=marker if np.size(x) <= MAX_MARKER_COUNT else ""
        )
    if len(lines) > 1:
        for text in ax.legend(artists, list(lines)).get_texts():
            text.set_parse_math(False)


@styled
def curves(
    lines: Mapping[str, tuple[ArrayLike, ArrayLike]],
    xlabel: str,
    ylabel: str,
    alt: str,
    log: str = "",
    **settings: Any,
) -> Picture:
    """Plot a line chart.

    Parameters
    ----------
    lines : mapping of str to (x, y)
        The label and the points of each line.
    xlabel, ylabel : str
        The axis labels.
    alt : str
        A description for readers who cannot see the figure.
    log : {"", "x", "y", "xy"}, default ""
        The logarithmic axes.
    **settings
        Passed to `Axes.set`, such as `ylim`.

    Returns
    -------
    Picture
    """
    fig, ax = figure(width=8)
    draw_curves(ax, lines)
    if all(np.asarray(x).dtype.kind in "iu" for x, _ in lines.values()):
        ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    set_log_scale(ax, log)
    ax.set(xlabel=xlabel, ylabel=ylabel, **settings)
    return render_picture(fig, alt)


@styled
def bars(values: Mapping[str, float], xlabel: str, alt: str, decimals: int = 3) -> Picture:
    """Plot horizontal bars, each labelled with its value.

    Parameters
    ----------
    values : mapping of str to float
        The label and the length of each bar, from the top.
    xlabel : str
        The axis label.
    alt : str
        A description for readers who cannot see the figure.
    decimals : int, default 3
        The decimal places of the values.

    Returns
    -------
    Picture
    """
    fig, ax = figure(height=1 + 0.45 * len(values), width=8)
    names, lengths = zip(*values.items())
    container = ax.barh(range(len(names)), lengths, color=BLUE)
    ax.bar_label(container, [f"{length:,.{decimals}f}" for length in lengths], padding=4)
    ax.set_yticks(range(len(names)), names, parse_math=False)
    ax.invert_yaxis()
    ax.margins(x=0.15)
    ax.set_xlabel(xlabel)
    return render_picture(fig, alt)


def configure_spectrum_axes(ax: Axes, s: np.ndarray, log: str = "y") -> None:
    """Set the labels, scales and limits of `ax` for the singular values `s`."""
    ax.set(xlabel="index i", ylabel="singular value σᵢ")
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    set_log_scale(ax, log)
    top = float(np.max(s)) or 1.0
    # Show at most five decades, or rounding errors would compress the other values.
    bottom = min(max(float(np.min(s)), top * 1e-5), top / 10)
    ax.set_ylim((bottom / 1.5, top * 1.5) if "y" in log else (-0.03 * top, top * 1.08))


def draw_spectrum(ax: Axes, s: np.ndarray) -> None:
    """Draw all the singular values `s` as a dotted grey line."""
    marker = "o" if len(s) <= MAX_MARKER_COUNT else ""
    ax.plot(np.arange(1, len(s) + 1), s, ":", color=GREY, marker=marker, fillstyle="none")


def draw_kept_singular_values(ax: Axes, s: np.ndarray, k: int) -> None:
    """Draw the first `k` singular values as a solid line that ends in a diamond."""
    marker = "o" if len(s) <= MAX_MARKER_COUNT else ""
    ax.plot(np.arange(1, k + 1), s[:k], color=BLUE, marker=marker, linewidth=3)
    if k:
        ax.plot(k, max(s[k - 1], ax.get_ylim()[0]), "D", color=ORANGE, markersize=9, clip_on=False)


@styled
def spectrum(
    s: np.ndarray | Mapping[str, np.ndarray], alt: str, k: int | None = None, log: str = "y"
) -> Picture:
    """Plot singular values against their index.

    Parameters
    ----------
    s : ndarray, or mapping of str to ndarray
        The singular values of one matrix, or of several by label.
    alt : str
        A description for readers who cannot see the figure.
    k : int, optional
        Highlight the first `k` values of a single matrix.
    log : {"", "x", "y", "xy"}, default "y"
        The logarithmic axes.

    Returns
    -------
    Picture
    """
    spectra = s if isinstance(s, Mapping) else {"": s}
    fig, ax = figure(width=8)
    configure_spectrum_axes(ax, np.concatenate(list(spectra.values())), log)
    if k is None or isinstance(s, Mapping):
        draw_curves(ax, {name: (np.arange(1, len(v) + 1), v) for name, v in spectra.items()})
    else:
        draw_spectrum(ax, s)
        draw_kept_singular_values(ax, s, k)
    return render_picture(fig, alt)
