"""Explorers of a matrix product: by entry, and as a sum of outer products."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from mfcourse.explore.controls import Choice, Slider
from mfcourse.explore.explorer import Explorer
from mfcourse.plots.canvas import figure
from mfcourse.plots.grids import configure_matrix_axes, draw_block_outline, draw_matrix
from mfcourse.plots.style import GREY, ORANGE, styled
from mfcourse.plots.text_images import label


def _validate_factors(A: ArrayLike, B: ArrayLike, max_size: int) -> tuple[np.ndarray, np.ndarray]:
    """Convert A and B to finite float matrices that can be multiplied, or raise ValueError."""
    A, B = np.asarray(A, dtype=float), np.asarray(B, dtype=float)
    if A.ndim != 2 or B.ndim != 2 or A.shape[1] != len(B):
        raise ValueError(
            f"A must be m × k and B must be k × n, but the shapes are {A.shape} and {B.shape}."
        )
    if not all(1 <= size <= max_size for size in A.shape + B.shape):
        raise ValueError(
            f"A and B must have 1 to {max_size} rows and columns, not {A.shape} and {B.shape}."
        )
    if not (np.isfinite(A).all() and np.isfinite(B).all()):
        raise ValueError("A and B must be finite, with no NaN or inf.")
    return A, B


def _add_axes_in_inches(
    fig: Figure, left: float, top: float, shape: tuple[int, ...], entry_size: float
) -> Axes:
    """Add axes for a matrix. Lengths are in inches, from the top left corner of `fig`."""
    width, height = fig.get_size_inches()
    box_width, box_height = shape[1] * entry_size, shape[0] * entry_size
    ax = fig.add_axes(
        (left / width, 1 - (top + box_height) / height, box_width / width, box_height / height)
    )
    configure_matrix_axes(ax, shape, aspect="auto")
    return ax


def _compute_shared_colour_limits(*arrays: np.ndarray) -> tuple[float, float]:
    max_magnitude = max(float(np.abs(X).max()) for X in arrays) or 1.0
    return -max_magnitude if any((X < 0).any() for X in arrays) else 0, max_magnitude


def _choose_decimals(*arrays: np.ndarray) -> int:
    return int(any((X % 1).any() for X in arrays))


@styled
def product_cell(A: ArrayLike, B: ArrayLike) -> Explorer:
    """Select an entry of AB, and show the row of A and the column of B that give it.

    Parameters
    ----------
    A : array_like of shape (m, k)
        Left factor, at most 5 × 5.
    B : array_like of shape (k, n)
        Right factor, at most 5 × 5.

    Returns
    -------
    Explorer
        With a slider `cell`, whose values are (row, column) pairs counted from 1.
    """
    A, B = _validate_factors(A, B, max_size=5)
    (m, k), n, C = A.shape, B.shape[1], A @ B
    fig, _ = figure(0, height=4.2)
    fig.set_layout_engine("none")
    entry_size = min(3.5 / (m + k), 4.6 / (k + n))
    left, top = 0.75 + k * entry_size, 0.4 + k * entry_size
    # With A on the left of AB and B above it, row i and column j line up with entry (i, j).
    left_ax = _add_axes_in_inches(fig, 0.5, top, A.shape, entry_size)
    right_ax = _add_axes_in_inches(fig, left, 0.15, B.shape, entry_size)
    product_ax = _add_axes_in_inches(fig, left, top, C.shape, entry_size)
    font_size = min(16, round(30 * entry_size))
    for ax, X in ((left_ax, A), (right_ax, B), (product_ax, C)):
        draw_matrix(
            ax, X, _choose_decimals(A, B), _compute_shared_colour_limits(A, B, C), size=font_size
        )
    label(left_ax, -0.15, 0.5, "A", size=18, ha="right", in_axes=True)
    label(right_ax, -0.06, 0.5, "B", size=18, ha="right", in_axes=True)
    label(product_ax, 1.04, 0.5, "AB", size=18, ha="left", in_axes=True)
    formula_ax = fig.add_axes((0.63, 0.05, 0.35, 0.9))
    formula_ax.set_axis_off()

    def format_entry(x: float) -> str:
        return f"{round(x, 3):zg}".replace("-", "−")

    def draw_frame(cell: tuple[int, int]) -> str:
        i, j = cell[0] - 1, cell[1] - 1
        draw_block_outline(left_ax, i, 0, columns=k, color=ORANGE)
        draw_block_outline(right_ax, 0, j, rows=k, color=ORANGE)
        draw_block_outline(product_ax, i, j, color=ORANGE)
        pairs = [f"{format_entry(x)} × {format_entry(y)}" for x, y in zip(A[i], B[:, j])]
        lines = [pairs[0], *(f"+ {pair}" for pair in pairs[1:]), f"= {format_entry(C[i, j])}"]
        label(formula_ax, 0.5, 0.9, f"row {i + 1} times column {j + 1}", size=16)
        for line_index, line in enumerate(lines):
            label(
                formula_ax,
                0.7,
                0.72 - 0.13 * line_index,
                line,
                size=20,
                ha="right",
                bold=line_index == k,
            )
        return (
            f"Entry ({i + 1}, {j + 1}) of AB is the dot product of row {i + 1} of A with column "
            f"{j + 1} of B: {' '.join(lines)}. No other entry of A or B is used."
        )

    indices = [(i + 1, j + 1) for i, j in np.ndindex(m, n)]
    return Explorer(
        fig,
        draw_frame,
        {"cell": Slider("entry (row, column)", indices, format="{}", play=True)},
        alt="A, B and their product, with one row, one column and the entry that they give framed.",
    )


@styled
def outer_products(named: Mapping[str, tuple[ArrayLike, ArrayLike]]) -> Explorer:
    """Build a matrix product by adding its outer products one at a time.

    Parameters
    ----------
    named : mapping of str to (array_like, array_like)
        Factors A and B by name, each at most 16 × 16. All products must have the same shape.

    Returns
    -------
    Explorer
        With a slider `terms` and a list `name`.
    """
    pairs = {name: _validate_factors(A, B, max_size=16) for name, (A, B) in named.items()}
    shapes = {(len(A), B.shape[1]) for A, B in pairs.values()}
    if len(shapes) != 1:
        raise ValueError(
            "named must hold at least one pair (A, B), and all products must have one shape."
        )
    ((m, n),) = shapes
    fig, _ = figure(0, height=4.2)
    fig.set_layout_engine("none")
    entry_size = min(3.4 / (m + 1), 8.8 / (2 * n + 1))
    left, top = 4.85 - n * entry_size, 0.65 + entry_size
    column_ax = _add_axes_in_inches(fig, left - entry_size - 0.12, top, (m, 1), entry_size)
    row_ax = _add_axes_in_inches(fig, left, top - entry_size - 0.12, (1, n), entry_size)
    term_ax = _add_axes_in_inches(fig, left, top, (m, n), entry_size)
    sum_ax = _add_axes_in_inches(fig, 5.55, top, (m, n), entry_size)
    for ax in (term_ax, sum_ax):
        draw_block_outline(ax, 0, 0, m, n, color=GREY)

    def draw_frame(terms: int, name: str) -> str:
        A, B = pairs[name]
        k = min(terms, len(B))
        last_term, partial_sum = np.outer(A[:, k - 1], B[k - 1]), A[:, :k] @ B[:k]
        limits, decimals = (
            _compute_shared_colour_limits(A, B, A @ B, last_term, partial_sum),
            _choose_decimals(A, B),
        )
        draw_matrix(column_ax, A[:, k - 1 : k], decimals, limits, size=13)
        draw_matrix(row_ax, B[k - 1 : k], decimals, limits, size=13)
        draw_matrix(term_ax, last_term, None, limits)
        draw_matrix(sum_ax, partial_sum, None, limits)
        heading = f"term {k}: column {k} of A × row {k} of B"
        label(row_ax, 0.5, 1.2, heading, size=14, va="bottom", in_axes=True)
        label(sum_ax, 0.5, 1.03, "the sum so far", size=14, va="bottom", in_axes=True)
        mismatch_count = np.sum(~np.isclose(partial_sum, A @ B))
        state = (
            f"{mismatch_count} of its {m * n} entries are still wrong"
            if mismatch_count
            else "it is complete"
        )
        suffix = " There are no more terms to add." if terms > k else ""
        return (
            f"{name}: after {k} outer product{'s' * (k > 1)}, {state}. Each row of a term is the "
            f"row on top, times the number on its left.{suffix}"
        )

    max_term_count = max(len(B) for _, B in pairs.values())
    return Explorer(
        fig,
        draw_frame,
        {
            "terms": Slider("terms", range(1, max_term_count + 1)),
            "name": Choice("picture", list(pairs)),
        },
        alt="A column and a row, their outer product, and the sum of the outer products so far.",
        presets={name: {"name": name, "terms": len(B)} for name, (_, B) in pairs.items()},
    )
