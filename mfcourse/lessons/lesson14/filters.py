"""Explorer of deblurring by truncation and by ridge regression."""

import numpy as np
from numpy.linalg import norm

from mfcourse.explore.controls import Slider, make_slider_values
from mfcourse.explore.explorer import Explorer
from mfcourse.linalg import svd
from mfcourse.plots.canvas import figure
from mfcourse.plots.charts import draw_curves, set_log_scale
from mfcourse.plots.lines import draw_polyline
from mfcourse.plots.style import TEXT_COLOUR, styled
from mfcourse.plots.text_images import draw_photo


@styled
def deblurring(Y: np.ndarray, B: np.ndarray, X: np.ndarray) -> Explorer:
    """Slide λ, and compare the photos that truncation and ridge restore from Y ≈ B X Bᵀ.

    Parameters
    ----------
    Y : array of shape (n, n)
        The blurred photo.
    B : array of shape (n, n)
        The blur matrix.
    X : array of shape (n, n)
        The original photo, used only to measure the errors.

    Returns
    -------
    Explorer
        With the control `power`, which is log₁₀ λ.
    """
    if not np.shape(Y) == np.shape(B) == np.shape(X) == (len(B), len(B)):
        shapes = [np.shape(M) for M in (Y, B, X)]
        raise ValueError(f"Y, B and X must be square matrices of one size; got shapes {shapes}.")
    U, s, Vt = svd(B)
    S, C = np.outer(s, s), U.T @ Y @ U
    filters = {  # filter factor / σ, in a form that is finite at σ = 0
        "truncation": lambda reg: (reg <= S**2) / np.maximum(S, np.sqrt(reg)),
        "ridge": lambda reg: S / (S**2 + reg),
    }

    def restore_photo(name: str, power: float) -> np.ndarray:
        return Vt.T @ (filters[name](10.0**power) * C) @ Vt

    powers = make_slider_values(-8, 0, 0.25)
    errors = {
        name: {power: 100 * norm(restore_photo(name, power) - X) / norm(X) for power in powers}
        for name in filters
    }
    fig, (*panels, chart) = figure(1, 3, height=4.1, width_ratios=[4, 4, 3])
    for ax, name in zip(panels, filters):
        ax.set_title(name)
        ax.set_axis_off()
    draw_curves(
        chart,
        {
            name: (powers, list(errors_by_power.values()))
            for name, errors_by_power in errors.items()
        },
    )
    set_log_scale(chart, "y")
    chart.set(xlabel="log₁₀ λ", title="relative error, %", xticks=range(-8, 1, 2), ylim=(1, 1000))

    def draw_frame(power: float) -> str:
        for ax, name in zip(panels, filters):
            draw_photo(ax, restore_photo(name, power))
        draw_polyline(chart, np.array([[power, power], [1, 150]]), TEXT_COLOUR, 1.2)
        return (
            f"λ = {10.0**power:.2g}. Truncation keeps k = {np.sum(10.0**power <= S**2):,} of "
            f"{S.size:,} singular values, and its error is {errors['truncation'][power]:.1f}%. "
            f"The error of ridge is {errors['ridge'][power]:.1f}%."
        )

    return Explorer(
        fig,
        draw_frame,
        {"power": Slider("log₁₀ λ", powers, -1, wide=True)},
        alt="A photo restored by truncation and by ridge, beside the error of each at every λ.",
    )
