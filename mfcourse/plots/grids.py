"""Small matrices, drawn as heat maps with the value in each entry."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike

from .canvas import Picture, figure, render_picture
from .colormaps import LIGHT_DIVERGING_COLORMAP, LIGHT_SEQUENTIAL_COLORMAP
from .formatting import format_number
from .style import FIGURE_WIDTH, LIGHT_GREY, TEXT_COLOUR, styled
from .text_images import label


def configure_matrix_axes(
    ax: Axes,
    shape: tuple[int, ...],
    rows: Iterable[object] = (),
    columns: Iterable[object] = (),
    aspect: Any = "equal",
) -> None:
    """Set up `ax` so that entry (i, j) is centred on x = j, y = i, with optional labels."""
    ax.set(xlim=(-0.5, shape[1] - 0.5), ylim=(shape[0] - 0.5, -0.5), aspect=aspect)
    row_labels, column_labels = [str(name) for name in rows], [str(name) for name in columns]
    label_style: dict[str, Any] = {}
    if max(map(len, column_labels), default=0) > 4:
        label_style = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"}
    ax.set_yticks(range(len(row_labels)), row_labels, parse_math=False)
    ax.set_xticks(range(len(column_labels)), column_labels, parse_math=False, **label_style)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)


def draw_matrix(
    ax: Axes,
    A: ArrayLike,
    decimals: int | None = 0,
    limits: tuple[float, float] | None = None,
    size: float = 13,
) -> None:
    """Draw `A` as a heat map, with its values unless `decimals` is None. NaN is a grey "?".

    `limits` are the ends of the colour scale, which is diverging if the lower one is negative.
    """
    A = np.asarray(A, dtype=float)
    low, high = limits or _compute_colour_limits([A])
    colormap = LIGHT_DIVERGING_COLORMAP if low < 0 else LIGHT_SEQUENTIAL_COLORMAP
    colours = colormap.with_extremes(bad=LIGHT_GREY)((A - low) / (high - low))
    m, n = A.shape
    gap = 1.5 if max(m, n) <= 30 else 0
    ax.pcolormesh(
        np.arange(n + 1) - 0.5, np.arange(m + 1) - 0.5, colours, edgecolors="white", linewidth=gap
    )
    if decimals is not None:
        for (i, j), value in np.ndenumerate(A):
            label(ax, j, i, format_number(value, decimals), size=size, color="black")


def _compute_colour_limits(arrays: Sequence[np.ndarray]) -> tuple[float, float]:
    values = np.nan_to_num(np.concatenate([A.ravel() for A in arrays]))
    max_magnitude = float(np.abs(values).max()) or 1.0
    return (-max_magnitude if values.min() < -1e-9 * max_magnitude else 0, max_magnitude)


def draw_block_outline(
    ax: Axes, i: int, j: int, rows: int = 1, columns: int = 1, color: str = TEXT_COLOUR
) -> None:
    """Outline the block of `rows` x `columns` entries whose top left entry is (i, j)."""
    box = Rectangle((j - 0.5, i - 0.5), columns, rows, fill=False, color=color, lw=3, zorder=5)
    ax.add_artist(box).set_clip_on(False)


@styled
def matrix(
    A: Any,
    alt: str,
    decimals: int | None = 0,
    limits: tuple[float, float] | None = None,
    marked: Iterable[tuple[int, int]] = (),
) -> Picture:
    """Plot one matrix as a heat map.

    Parameters
    ----------
    A : array-like or DataFrame
        The matrix. A data frame's index and columns label it, and NaN is drawn as "?".
    alt : str
        A description for readers who cannot see the figure.
    decimals : int or None, default 0
        The decimal places of the values. None omits the values.
    limits : (float, float), optional
        The ends of the colour scale.
    marked : iterable of (int, int)
        The entries to outline.

    Returns
    -------
    Picture
    """
    m, n = np.shape(A)
    has_labels = hasattr(A, "columns")
    width = min(FIGURE_WIDTH, n * (0.55 + 0.12 * (decimals or 0)) + (2.5 if has_labels else 0.3))
    fig, ax = figure(height=min(5, 0.45 * m + (1.2 if has_labels else 0.3)), width=width)
    rows, columns = (A.index, A.columns) if has_labels else ((), ())
    configure_matrix_axes(ax, (m, n), rows, columns, aspect="auto")
    if has_labels and A.index.name:
        ax.set_ylabel(A.index.name, parse_math=False)
    draw_matrix(ax, A, decimals, limits)
    for i, j in marked:
        draw_block_outline(ax, i, j)
    return render_picture(fig, alt)


@styled
def matrices(
    titled: Mapping[str, ArrayLike],
    alt: str,
    decimals: int | None = 0,
    between: str = "",
    limits: tuple[float, float] | None = None,
) -> Picture:
    """Plot matrices in a row, on one colour scale.

    Parameters
    ----------
    titled : mapping of str to array-like
        The title and the entries of each matrix.
    alt : str
        A description for readers who cannot see the figure.
    decimals : int or None, default 0
        The decimal places of the values. None omits the values.
    between : str
        One symbol for each gap between matrices, such as "×=".
    limits : (float, float), optional
        The ends of the colour scale.

    Returns
    -------
    Picture
    """
    arrays = [np.atleast_2d(np.asarray(A, dtype=float)) for A in titled.values()]
    widths, max_row_count = [A.shape[1] for A in arrays], max(len(A) for A in arrays)
    gap = max(1, sum(widths) / 16)
    total_width = sum(widths) + gap * len(arrays)
    entry_size = min(0.8, FIGURE_WIDTH / total_width, 3.8 / max_row_count)
    width, height = total_width * entry_size, max_row_count * entry_size + 0.55
    fig, _ = figure(0, height=height, width=width)
    fig.set_layout_engine("none")
    left, centre_y = gap / 2, (0.05 + max_row_count * entry_size / 2) / height
    for title, A, sign in zip(titled, arrays, between.ljust(len(arrays))):
        axes_height = len(A) * entry_size / height
        ax = fig.add_axes(
            (left / total_width, centre_y - axes_height / 2, A.shape[1] / total_width, axes_height)
        )
        configure_matrix_axes(ax, A.shape)
        ax.set_title(title, parse_math=False)
        size = min(16, round(entry_size * 100 / (2.5 + (decimals or 0) * 1.1)))
        draw_matrix(ax, A, decimals, limits or _compute_colour_limits(arrays), size)
        left += A.shape[1] + gap
        fig.text((left - gap / 2) / total_width, centre_y, sign, size=20, ha="center", va="center")
    return render_picture(fig, alt)
