"""Explorer of the loss of orthogonality in three QR algorithms."""

from collections.abc import Callable
from functools import partial

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from numpy.linalg import cond, norm, qr
from scipy.linalg import hilbert

from mfcourse.explore.controls import Slider
from mfcourse.explore.explorer import Explorer
from mfcourse.plots.canvas import figure
from mfcourse.plots.colormaps import LIGHT_SEQUENTIAL_COLORMAP
from mfcourse.plots.grids import configure_matrix_axes, draw_matrix
from mfcourse.plots.style import styled
from mfcourse.plots.text_images import label

SIZE = 8
MIN_EXPONENT = -16  # the base-10 exponent of machine epsilon


def orthonormalise_columns(A: np.ndarray, modified: bool) -> np.ndarray:
    """Return the Q of `A` by classical Gram–Schmidt, or by the modified method if `modified`."""
    Q = A.astype(float)
    for j, column in enumerate(A.T):
        for q in Q.T[:j]:
            Q[:, j] -= (q @ (Q[:, j] if modified else column)) * q
        Q[:, j] /= norm(Q[:, j])
    return Q


METHODS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "classical Gram–Schmidt": partial(orthonormalise_columns, modified=False),
    "modified Gram–Schmidt": partial(orthonormalise_columns, modified=True),
    "Householder": lambda A: qr(A).Q,
}


def format_power_of_ten(exponent: int) -> str:
    """Format 10 ** `exponent` with superscript digits."""
    if exponent == 0:
        return "1"
    return "10" + str(exponent).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))


def build_test_matrices() -> dict[str, np.ndarray]:
    """Return matrices with κ = 10 to 10¹⁴, and the Hilbert matrix, by label in order of κ."""
    U, V = (qr(M).Q for M in np.random.default_rng(18).standard_normal((2, SIZE, SIZE)))
    matrices = {
        format_power_of_ten(exponent): U * np.logspace(0, -exponent, SIZE) @ V.T
        for exponent in range(1, 15)
    }
    matrices["Hilbert"] = hilbert(SIZE)
    return dict(sorted(matrices.items(), key=lambda item: cond(item[1])))


@styled
def orthogonality_loss() -> Explorer:
    """Slide the condition number, and compare QᵀQ − I for Gram–Schmidt and Householder QR.

    Returns
    -------
    Explorer
        With the control `matrix`: a condition number such as "10⁸", or "Hilbert".
    """
    matrices = build_test_matrices()
    fig, panels = figure(1, 3, height=3.8, gridspec_kw={"wspace": 0.08})
    for ax, name in zip(panels, METHODS):
        configure_matrix_axes(ax, (SIZE, SIZE))
        ax.set(title=name, xlabel=" ")  # reserves a line for the measured loss
    exponents = range(MIN_EXPONENT, 1, 4)
    scale = ScalarMappable(Normalize(MIN_EXPONENT, 0), LIGHT_SEQUENTIAL_COLORMAP)
    colour_bar = fig.colorbar(scale, ax=panels, shrink=0.72, pad=0.02)
    colour_bar.set_ticks(exponents, labels=[format_power_of_ten(e) for e in exponents])

    def draw_frame(matrix: str) -> str:
        A = matrices[matrix]
        for ax, orthonormalise in zip(panels, METHODS.values()):
            Q = orthonormalise(A)
            error = Q.T @ Q - np.eye(SIZE)
            magnitudes = np.log10(np.abs(error).clip(10.0**MIN_EXPONENT))
            draw_matrix(ax, magnitudes - MIN_EXPONENT, None, (0, -MIN_EXPONENT))
            loss = format_power_of_ten(round(np.log10(norm(error, 2))))
            label(ax, 0.5, -0.03, f"loss about {loss}", size=16, va="top", in_axes=True)
        # The caption is stored, so it gives the estimates: measured losses vary by processor.
        exponent = round(np.log10(cond(A)))
        classical, modified = (
            format_power_of_ten(min(0, power * exponent + MIN_EXPONENT)) for power in (2, 1)
        )
        return (
            f"κ is about {format_power_of_ten(exponent)}. The theory allows a loss of about "
            f"{classical} for the classical method, {modified} for the modified method, and a few "
            "ε for Householder."
        )

    return Explorer(
        fig,
        draw_frame,
        {"matrix": Slider("κ", list(matrices), "10⁴", "{}", wide=True, play=True)},
        alt="The entries of QᵀQ − I for three QR algorithms, shaded by their order of magnitude.",
    )
