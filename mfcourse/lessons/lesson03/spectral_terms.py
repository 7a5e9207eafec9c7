"""Explorer of a symmetric matrix's spectral decomposition."""

import numpy as np
from numpy.typing import ArrayLike

from mfcourse.explore.controls import Choice, Slider
from mfcourse.explore.explorer import Explorer
from mfcourse.explore.matrix_controls import (
    format_compact,
)
from mfcourse.plots.canvas import figure
from mfcourse.plots.formatting import format_number
from mfcourse.plots.geometry import (
    is_zero,
)
from mfcourse.plots.grids import configure_matrix_axes, draw_matrix
from mfcourse.plots.lines import draw_markers
from mfcourse.plots.style import GREY, LIGHT_GREY, ORANGE, styled
from mfcourse.plots.text_images import label

MAX_ROWS = 8  # the entries of a larger matrix would be too small to read


@styled
def symmetric_terms(S: ArrayLike, k: int = 1) -> Explorer:
    """Approximate a symmetric matrix by k of its rank-1 terms λ v vᵀ.

    Parameters
    ----------
    S : array_like of shape (n, n)
        Symmetric matrix with at most 8 rows.
    k : int, default 1
        Initial number of terms, from 0 to n.

    Returns
    -------
    Explorer
        With a slider `k`, and a list `order` that sorts the terms by |λ| or by λ.
    """
    S = np.asarray(S, dtype=float)
    if S.ndim != 2 or not 1 <= len(S) <= MAX_ROWS or S.shape[0] != S.shape[1]:
        raise ValueError(f"S must be square with 1 to {MAX_ROWS} rows, not of shape {S.shape}.")
    if not np.isfinite(S).all() or not np.allclose(S, S.T):
        raise ValueError("S must be finite and symmetric (equal to its transpose).")
    n = len(S)
    if k not in range(n + 1):
        raise ValueError(f"k must be a whole number from 0 to {n}, not {k}.")
    values, Q = np.linalg.eigh(S)
    values, Q = values[::-1], Q[:, ::-1]
    orders = {
        "largest |λ| first": np.argsort(-np.abs(values).round(9), kind="stable"),
        "largest λ first": np.arange(n),
    }
    max_magnitude = float(np.abs(S).max()) or 1.0
    decimals, limits = int(max_magnitude < 5), (-max_magnitude, max_magnitude)

    fig, _ = figure(0, height=3.9)
    fig.set_layout_engine("none")
    matrix_ax, sum_ax = (fig.add_axes((left, 0.04, 0.33, 0.85)) for left in (0.01, 0.36))
    for ax in (matrix_ax, sum_ax):
        configure_matrix_axes(ax, S.shape)
    matrix_ax.set_title("the matrix")
    draw_matrix(matrix_ax, S, decimals, limits)
    chart = fig.add_axes((0.78, 0.16, 0.21, 0.73), xticks=range(1, n + 1), xlim=(0.4, n + 0.6))
    chart.set(xlabel="term i", ylabel="eigenvalue λᵢ", title="◆ in the sum")
    chart.bar(range(1, n + 1), values, color=LIGHT_GREY)
    chart.axhline(0, color=GREY, linewidth=1)
    chart.use_sticky_edges = False
    chart.margins(y=0.08)

    def draw_frame(k: int, order: str) -> str:
        kept = orders[order][:k]
        partial_sum = (Q[:, kept] * values[kept]) @ Q[:, kept].T
        draw_matrix(sum_ax, partial_sum, decimals, limits)
        title = f"sum of {k} term{'s' * (k != 1)}"
        label(sum_ax, 0.5, 1.01, title, size=14, va="bottom", in_axes=True)
        draw_markers(chart, [kept + 1, values[kept]], ORANGE, marker="D")
        last_term_text = f"The last has λ = {format_number(values[kept[-1]])}. " if k else ""
        max_error = np.abs(S - partial_sum).max()
        error_text = f"The largest error in an entry is {format_compact(max_error)}."
        if is_zero(max_error / max_magnitude):
            error_text = "Every entry is exact."
        return f"{k} of {n} terms, {order}. {last_term_text}{error_text}"

    return Explorer(
        fig,
        draw_frame,
        {"k": Slider("terms", range(n + 1), k, play=True), "order": Choice("order", list(orders))},
        alt="A symmetric matrix, the sum of some of its terms, and a bar for each eigenvalue.",
        deck=["k", "order"],
    )
