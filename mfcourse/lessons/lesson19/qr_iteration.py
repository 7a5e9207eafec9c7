"""Explorer of the QR algorithm on a symmetric tridiagonal 3 × 3 matrix."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mfcourse.explore.controls import Choice, Slider
from mfcourse.explore.explorer import Explorer
from mfcourse.plots.canvas import figure
from mfcourse.plots.charts import set_log_scale
from mfcourse.plots.formatting import format_number
from mfcourse.plots.grids import configure_matrix_axes, draw_matrix
from mfcourse.plots.lines import draw_polyline
from mfcourse.plots.style import BLUE, ORANGE, styled
from mfcourse.plots.text_images import label
from mfcourse.qr_algorithm import compute_wilkinson_shift
from mfcourse.support.arguments import validate_matrix

type ShiftRule = Callable[[np.ndarray], float]

MAX_STEPS = 40
DEFLATION_TOLERANCE = 1e-12
SHIFT_RULES: dict[str, ShiftRule] = {
    "none": lambda T: 0,
    "Rayleigh": lambda T: T[-1, -1],
    "Wilkinson": compute_wilkinson_shift,
}
LINE_STYLES: dict[str, dict[str, Any]] = {
    "entry (2, 1)": {"color": BLUE, "marker": "s", "linestyle": "--", "markersize": 4},
    "entry (3, 2)": {"color": ORANGE, "marker": "o", "linestyle": "-", "markersize": 4},
}


def run_qr_algorithm(S: np.ndarray, compute_shift: ShiftRule) -> np.ndarray:
    """Return `S` and its `MAX_STEPS` iterates, with entries below `DEFLATION_TOLERANCE` zeroed."""
    iterates = [S]
    for _ in range(MAX_STEPS):
        T = iterates[-1].copy()
        if len(nonzero_rows := np.flatnonzero(np.diag(T, -1))):
            n = nonzero_rows[-1] + 2
            shift = compute_shift(T[:n, :n]) * np.eye(n)
            Q, R = np.linalg.qr(T[:n, :n] - shift)
            signs = np.copysign(1, np.diag(R))  # a positive diagonal keeps the signs of T fixed
            T[:n, :n] = signs[:, None] * (R @ Q) * signs + shift
            T[np.abs(T) < DEFLATION_TOLERANCE] = 0
        iterates.append(np.tril(T) + np.tril(T, -1).T)
    return np.array(iterates)


def _validate_matrices(matrices: Mapping[str, ArrayLike]) -> dict[str, np.ndarray]:
    if not isinstance(matrices, Mapping) or not matrices:
        raise ValueError('matrices must map names to matrices, as in `qr_steps({"mine": S})`.')
    arrays = {name: validate_matrix(S) for name, S in matrices.items()}
    for name, S in arrays.items():
        if S.shape != (3, 3) or not np.array_equal(S, S.T) or S[2, 0]:
            raise ValueError(f"matrices[{name!r}] must be 3 × 3, symmetric and tridiagonal.")
    return arrays


def _format_entry(entry: float) -> str:
    if entry == 0:
        return "0"
    return format_number(entry, 3) if abs(entry) >= 0.001 else f"{entry:.0e}".replace("-", "−")


def _describe_qr_convergence(subdiagonals: np.ndarray) -> str:
    """Describe the last row of `subdiagonals`, which has one row for each step so far."""
    step = len(subdiagonals) - 1
    if subdiagonals[-1, 1]:
        return f"After step {step}, entry (3, 2) is {_format_entry(subdiagonals[-1, 1])}."
    deflation = f"Entry (3, 2) became zero at step {np.argmax(subdiagonals[:, 1] == 0)}"
    if subdiagonals[-1, 0]:
        return f"{deflation}, which gave one eigenvalue. The steps now use the 2 × 2 block."
    last_step = np.argmax(~subdiagonals.any(axis=1))
    return f"{deflation}. Since step {last_step}, the diagonal has held all three eigenvalues."


@styled
def qr_steps(matrices: Mapping[str, ArrayLike]) -> Explorer:
    """Play the QR algorithm with no shift, the Rayleigh shift or the Wilkinson shift.

    Parameters
    ----------
    matrices : dict of str to array of shape (3, 3)
        Symmetric tridiagonal matrices, by name.

    Returns
    -------
    Explorer
        With the controls `step`, `shift` and `matrix`.
    """
    runs = {
        (matrix_name, shift_name): run_qr_algorithm(S, compute_shift)
        for matrix_name, S in _validate_matrices(matrices).items()
        for shift_name, compute_shift in SHIFT_RULES.items()
    }
    fig, (grid, chart) = figure(1, 2, height=3.7, width_ratios=[2, 3])
    configure_matrix_axes(grid, (3, 3))
    set_log_scale(chart, "y")
    chart.set(xlim=(-1, MAX_STEPS + 1), ylim=(DEFLATION_TOLERANCE / 3, 10))
    chart.set(xlabel="step", ylabel="absolute value")
    for name, style in LINE_STYLES.items():
        chart.plot([], [], label=name, **style)
    chart.legend(loc="lower center", bbox_to_anchor=(0.5, 0.97), ncols=2)

    def draw_frame(step: int, shift: str, matrix: str) -> str:
        iterates = runs[matrix, shift][: step + 1]
        draw_matrix(grid, iterates[-1] != 0, None, (0, 4))
        for (i, j), entry in np.ndenumerate(iterates[-1]):
            label(grid, j, i, _format_entry(entry), size=16)
        subdiagonals = np.diagonal(iterates, -1, axis1=1, axis2=2)
        for magnitudes, style in zip(np.abs(subdiagonals.T), LINE_STYLES.values()):
            draw_polyline(chart, [range(step + 1), magnitudes.clip(DEFLATION_TOLERANCE)], **style)
        return _describe_qr_convergence(subdiagonals)

    return Explorer(
        fig,
        draw_frame,
        {
            "step": Slider("step", range(MAX_STEPS + 1), 4, play=True, wide=True),
            "shift": Choice("shift", list(SHIFT_RULES)),
            "matrix": Choice("matrix", list(matrices), hidden=len(matrices) == 1),
        },
        alt="A 3 by 3 matrix during the QR algorithm, beside a chart of its subdiagonal entries.",
        deck={"step": [*range(8), 10, 15, 20, 25, 30, 34, 40], "shift": None, "matrix": None},
    )
