"""Explorer of a floating-point system with a few bits."""

import numpy as np
from numpy.typing import ArrayLike

from mfcourse.explore.controls import Slider, make_slider_values
from mfcourse.explore.explorer import Explorer
from mfcourse.explore.handles import Handle
from mfcourse.plots.canvas import figure
from mfcourse.plots.lines import draw_markers, draw_polyline
from mfcourse.plots.style import BLUE, GREY, ORANGE, TEXT_COLOUR, styled
from mfcourse.plots.text_images import label

X_MIN, X_MAX = 1, 8


def round_to_bits(x: ArrayLike, bits: int) -> np.ndarray:
    """Round `x` to `bits` significant binary digits, with ties to even."""
    significand, exponent = np.frexp(np.asarray(x, dtype=float))
    return np.ldexp(np.round(np.ldexp(significand, bits)), exponent - bits)


@styled
def rounding() -> Explorer:
    """Round a number to a few bits, and compare the relative error with its bound ε/2.

    Returns
    -------
    Explorer
        With the controls `x` (1 to 8) and `bits` (3 to 6).
    """
    fig, (line, chart) = figure(2, 1, height=4.2, height_ratios=[1, 2.2], sharex=True)
    line.set(xlim=(X_MIN - 0.4, X_MAX + 0.6), ylim=(-1.5, 1.9))
    line.set_axis_off()
    chart.set(ylim=(0, 14.5), xlabel="x", ylabel="relative error, %")
    samples = np.linspace(X_MIN, X_MAX, (X_MAX - X_MIN) * 128 + 1)

    def draw_frame(x: float, bits: int) -> str:
        rounded_samples, rounded = round_to_bits(samples, bits), float(round_to_bits(x, bits))
        unit_roundoff, error = 2.0**-bits, abs(rounded - x)
        ticks = np.unique(rounded_samples)
        draw_polyline(line, [[X_MIN, X_MAX], [0, 0]], GREY, 1)
        draw_markers(line, [ticks, 0 * ticks], TEXT_COLOUR, 14, "|")
        draw_markers(line, [x, 0.7], ORANGE, 10, "v")
        draw_markers(line, [rounded, 0], BLUE, 9)
        label(line, x, 1.65, "x", size=15, color=ORANGE)
        label(line, rounded, -1, "rounded", size=15, color=BLUE)
        draw_polyline(chart, [samples, 100 * abs(rounded_samples - samples) / samples], BLUE, 1.8)
        draw_polyline(chart, [[X_MIN, X_MAX], [100 * unit_roundoff] * 2], GREY, linestyle="--")
        label(chart, X_MAX + 0.1, 100 * unit_roundoff, "ε/2", size=15, ha="left")
        draw_markers(chart, [x, 100 * error / x], ORANGE, 10, "v")
        return (
            f"With {bits} bits, {x:g} is rounded to {rounded:g}. The error is {error:.4g}, and "
            f"the relative error is {error / x:.1%}. The bound ε/2 is {unit_roundoff:.1%}."
        )

    return Explorer(
        fig,
        draw_frame,
        {
            "x": Slider("x", make_slider_values(X_MIN, X_MAX, 0.1), 1.1),
            "bits": Slider("bits t", range(3, 7)),
        },
        alt="The floating-point numbers from 1 to 8, above the relative error of rounding to them.",
        handles=[Handle("x", line, ["x"], locate=lambda x, **_: (x, 0.7))],
        deck={"x": [1.1, 1.6, 2.2, 3, 3.3, 4.4, 5.5, 6.6, 7.7], "bits": None},
    )
