"""Explorer of the Householder reductions to tridiagonal, Hessenberg and bidiagonal form."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from mfcourse.explore.controls import Choice, Slider
from mfcourse.explore.explorer import Explorer
from mfcourse.orthogonal import find_reflector
from mfcourse.plots.canvas import figure
from mfcourse.plots.formatting import format_number
from mfcourse.plots.grids import configure_matrix_axes, draw_block_outline, draw_matrix
from mfcourse.plots.style import GREY, TEXT_COLOUR, styled
from mfcourse.plots.text_images import label

GENERAL = np.array(
    [[4.0, 1, 2, 3, 1], [2, 5, -1, 2, 3], [1, 3, 6, -2, 2], [2, -1, 1, 3, 4], [4, 2, -3, 1, 2]]
)
SYMMETRIC = np.tril(GENERAL) + np.tril(GENERAL, -1).T
STEP_COUNT = 6
ZERO_TOLERANCE = 1e-12


class ReflectionStep(NamedTuple):
    """The `matrix` after a reflection of its rows or columns from index `start` onwards."""

    matrix: np.ndarray
    axis: Literal["rows", "columns"]
    start: int


def _reflect_rows(A: np.ndarray, v: np.ndarray) -> ReflectionStep:
    start, result = len(A) - len(v), A.copy()
    result[start:] -= 2 * np.outer(v, v @ A[start:])
    return ReflectionStep(np.where(np.abs(result) < ZERO_TOLERANCE, 0, result), "rows", start)


def _reflect_columns(A: np.ndarray, v: np.ndarray) -> ReflectionStep:
    transposed, _, start = _reflect_rows(A.T, v)
    return ReflectionStep(transposed.T, "columns", start)


def reduce_by_similarity_transforms(A: np.ndarray, offset: int) -> list[ReflectionStep]:
    """Reflect on both sides, clearing each column j below row j + `offset`."""
    steps = []
    for j in range(len(A) - 2):
        v = find_reflector(A[j + offset :, j])
        steps.append(_reflect_rows(A, v))
        steps.append(_reflect_columns(steps[-1].matrix, v))
        A = steps[-1].matrix
    return steps


def reduce_to_bidiagonal(A: np.ndarray) -> list[ReflectionStep]:
    """Clear column j below the diagonal, and then row j beyond the superdiagonal, for each j."""
    steps, n = [], A.shape[1]
    for j in range(n):
        steps.append(_reflect_rows(A, find_reflector(A[j:, j])))
        A = steps[-1].matrix
        if j < n - 2:
            steps.append(_reflect_columns(A, find_reflector(A[j, j + 1 :])))
            A = steps[-1].matrix
    return steps


REDUCTIONS = {
    "diagonal": (SYMMETRIC, reduce_by_similarity_transforms(SYMMETRIC, 0)),
    "tridiagonal": (SYMMETRIC, reduce_by_similarity_transforms(SYMMETRIC, 1)),
    "Hessenberg": (GENERAL, reduce_by_similarity_transforms(GENERAL, 1)),
    "bidiagonal": (GENERAL[:, :4], reduce_to_bidiagonal(GENERAL[:, :4])),
}


def _draw_nonzero_pattern(ax: Axes, A: np.ndarray) -> None:
    draw_matrix(ax, A != 0, None, (0, 4))
    for (i, j), entry in np.ndenumerate(A):
        text, colour = (format_number(entry, 2), TEXT_COLOUR) if entry else ("0", GREY)
        label(ax, j, i, text, size=15, color=colour)


@styled
def reduction(forms: Sequence[str] = tuple(REDUCTIONS)) -> Explorer:
    """Step through the reflections that reduce a matrix, and watch its zeros appear.

    Parameters
    ----------
    forms : list of str, default all
        Any of "diagonal" (an attempt that fails), "tridiagonal", "Hessenberg" and "bidiagonal".

    Returns
    -------
    Explorer
        With the controls `step` and `form`.
    """
    if not forms or not set(forms) <= set(REDUCTIONS):
        raise ValueError(f"forms must be a list of names from {list(REDUCTIONS)}; got {forms!r}.")
    fig, panels = figure(1, 2, height=3.7)
    for ax, title in zip(panels, ("before the step", "after the step")):
        configure_matrix_axes(ax, max(REDUCTIONS[form][0].shape for form in forms), aspect=0.72)
        ax.set_title(title)

    def draw_frame(step: int, form: str) -> str:
        original, steps = REDUCTIONS[form]
        before = steps[step - 2].matrix if step > 1 else original
        after, axis, start = steps[step - 1]
        _draw_nonzero_pattern(panels[0], before)
        _draw_nonzero_pattern(panels[1], after)
        m, n = after.shape
        if axis == "rows":
            draw_block_outline(panels[1], start, 0, m - start, n)
            caption = f"A reflection on the left combines rows {start + 1} to {m}."
        else:
            draw_block_outline(panels[1], 0, start, m, n - start)
            caption = f"A reflection on the right combines columns {start + 1} to {n}."
        created, destroyed = (
            np.sum((A == 0) & (B != 0)) for A, B in [(after, before), (before, after)]
        )
        return f"{caption} Zeros created: {created}. Zeros destroyed: {destroyed}."

    controls = {
        "step": Slider("step", range(1, STEP_COUNT + 1), play=True, wide=True),
        "form": Choice("form", forms, hidden=len(forms) == 1),
    }
    alt = "A matrix before and after one reflection, with its non-zero entries shaded."
    return Explorer(fig, draw_frame, controls, alt, deck=list(controls))
