"""Explorer of Gaussian elimination, one row operation at a time."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike

from ...explore.controls import Choice, Slider
from ...explore.explorer import Explorer
from ...plots.canvas import figure
from ...plots.style import SKY_BLUE, styled
from ...plots.text_images import label
from ...support.arguments import validate_matrix

SIZE = 3
FIRST_COLUMN_X = {"A": 0, "L": 3.7, "U": 7.4}


class EliminationState(NamedTuple):
    """The factors after one step, with A[order] = L @ U up to rounding. Indices start at 0."""

    order: np.ndarray
    L: np.ndarray
    U: np.ndarray
    caption: str
    pivot: int | None = None
    row: int | None = None  # index of the row that this step changed


def _format_entry(x: float) -> str:
    return f"{x:z.3g}".replace("e+", "e").replace("-", "−")


def iterate_elimination(A: np.ndarray, pivoting: bool) -> Iterator[EliminationState]:
    """Yield the initial state, then the state after each pivot choice and row subtraction."""
    order, L, U = np.arange(SIZE), np.eye(SIZE), A.copy()
    yield EliminationState(
        order.copy(), L.copy(), U.copy(), "At the start, L is the identity and U is A."
    )
    for j in range(SIZE - 1):
        p = j + int(np.argmax(np.abs(U[j:, j]))) if pivoting else j
        for rows in (order, L[:, :j], U):
            rows[[j, p]] = rows[[p, j]]
        caption = f"The pivot of column {j + 1} is {_format_entry(U[j, j])}."
        if p != j:
            caption = (
                f"Swap rows {j + 1} and {p + 1}, for the entry of largest absolute value. {caption}"
            )
        has_zero_pivot = U[j, j] == 0 and U[j:, j].any()
        if has_zero_pivot:
            caption += " No multiple of 0 clears the entry below it, so elimination stops here."
        yield EliminationState(order.copy(), L.copy(), U.copy(), caption, j)
        if has_zero_pivot:
            return
        for i in range(j + 1, SIZE):
            L[i, j] = U[i, j] / U[j, j] if U[i, j] else 0
            U[i] -= L[i, j] * U[j]
            U[i, j] = 0
            caption = f"Subtract {_format_entry(L[i, j])} times row {j + 1} from row {i + 1}."
            yield EliminationState(
                order.copy(), L.copy(), U.copy(), f"{caption} L keeps the multiplier.", j, i
            )


def _highlight_entries(ax: Axes, i: int, x: float, column_count: int = 1) -> None:
    ax.add_artist(
        Rectangle((x - 0.5, i - 0.5), column_count, 1, color=SKY_BLUE, alpha=0.4, linewidth=0)
    )


@styled
def elimination(matrices: Mapping[str, ArrayLike]) -> Explorer:
    """Step through Gaussian elimination, with or without partial pivoting.

    Parameters
    ----------
    matrices : dict of str to array of shape (3, 3)
        The matrices to choose from, by name.

    Returns
    -------
    Explorer
        With the controls `step`, `pivoting` and `matrix`.
    """
    if not isinstance(matrices, Mapping) or not matrices:
        raise ValueError('matrices must map names to matrices, as in `elimination({"mine": A})`.')
    for name, A in matrices.items():
        if np.shape(A) != (SIZE, SIZE):
            raise ValueError(
                f"matrices[{name!r}] must be {SIZE} x {SIZE}; got shape {np.shape(A)}."
            )
    arrays = {name: validate_matrix(A) for name, A in matrices.items()}
    fig, _ = figure(0, height=3.2)
    ax = fig.add_axes((0, 0, 1, 1), xlim=(-1.5, 10.05), ylim=(2.62, -1.08))
    fig.set_layout_engine("none")
    ax.set_axis_off()
    for left in FIRST_COLUMN_X.values():
        for i, j in np.ndindex(SIZE, SIZE):
            ax.add_artist(Rectangle((left + j - 0.48, i - 0.48), 0.96, 0.96, color="#F2F2F2"))
    label(ax, FIRST_COLUMN_X["L"] + 1, -0.8, "L: the multipliers", size=16)
    label(ax, FIRST_COLUMN_X["U"] - 0.85, 1, "×", size=22)
    last_step = SIZE * (SIZE + 1) // 2 - 1

    def draw_frame(step: int, pivoting: str, matrix: str) -> str:
        A = arrays[matrix]
        order, L, U, caption, j, i = list(iterate_elimination(A, pivoting == "partial"))[
            : step + 1
        ][-1]
        for left, M in zip(FIRST_COLUMN_X.values(), (A[order], L, U)):
            for (y, x), entry in np.ndenumerate(M):
                label(
                    ax,
                    left + x,
                    y,
                    _format_entry(entry),
                    size=min(18, 80 // len(_format_entry(entry))),
                )
        for y, original in enumerate(order):
            label(ax, -0.6, y, f"row {original + 1}", size=14, ha="right")
        if j is not None:
            ax.add_artist(
                Rectangle(
                    (FIRST_COLUMN_X["U"] + j - 0.5, j - 0.5), 1, 1, fill=False, lw=3, zorder=5
                )
            )
            if i is not None:
                _highlight_entries(ax, i, FIRST_COLUMN_X["L"] + j)
                _highlight_entries(ax, i, FIRST_COLUMN_X["U"], SIZE)
        max_error = np.abs(A[order] - L @ U).max()
        is_inaccurate, is_finished = (
            max_error > 1e-9 * np.abs(A).max(),
            (j, i) == (SIZE - 2, SIZE - 1),
        )
        label(ax, 1, -0.8, "PA: rows reordered" if pivoting == "partial" else "A", size=16)
        label(ax, FIRST_COLUMN_X["L"] - 0.85, 1, "≠" if is_inaccurate else "=", size=22)
        label(
            ax,
            FIRST_COLUMN_X["U"] + 1,
            -0.8,
            "U: finished" if is_finished else "U: so far",
            size=16,
        )
        if is_inaccurate:
            return (
                f"{caption} After rounding, an entry of LU is wrong by {_format_entry(max_error)}."
            )
        if is_finished and not np.diag(U).all():
            return f"{caption} U has a 0 on its diagonal: the matrix is singular."
        return f"{caption} U is upper triangular." if is_finished else caption

    controls = {
        "step": Slider("step", range(last_step + 1), play=True, wide=True),
        "pivoting": Choice("pivoting", ["none", "partial"]),
        "matrix": Choice("matrix", list(arrays), hidden=len(arrays) == 1),
    }
    alt = "A 3 by 3 matrix as the product of L and U, at one step of elimination."
    return Explorer(fig, draw_frame, controls, alt, deck=list(controls))
