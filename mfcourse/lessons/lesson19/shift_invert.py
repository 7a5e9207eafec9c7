"""Explorer of inverse iteration with a fixed shift."""

import numpy as np

from mfcourse.explore.controls import Slider, make_slider_values
from mfcourse.explore.explorer import Explorer
from mfcourse.explore.handles import Handle
from mfcourse.plots.canvas import figure
from mfcourse.plots.charts import set_log_scale
from mfcourse.plots.lines import draw_markers, draw_polyline
from mfcourse.plots.style import BLUE, GREY, ORANGE, styled
from mfcourse.plots.text_images import label

EIGENVALUES = 3 + np.sqrt(3) * np.array([-1, 0, 1])  # of the lesson's S
STEPS = np.arange(11)
MIN_ERROR = 1e-12


def compute_eigenvector_errors(ratios: np.ndarray) -> np.ndarray:
    """Return the sine of the angle to the dominant eigenvector after each of `STEPS`.

    The iteration runs in the eigenbasis, from equal coordinates. `ratios` holds the factor by
    which a step multiplies each coordinate, relative to the dominant one.
    """
    coordinates = ratios ** STEPS[:, None]
    others = np.delete(coordinates, np.argmax(ratios), axis=1)
    return np.linalg.norm(others, axis=1) / np.linalg.norm(coordinates, axis=1)


@styled
def inverse_iteration() -> Explorer:
    """Slide the shift μ among three eigenvalues, and watch how fast inverse iteration converges.

    Returns
    -------
    Explorer
        With the control `shift` (0 to 6).
    """
    fig, (spectrum, chart) = figure(1, 2, height=3.9)
    spectrum.set(xlim=(-0.2, 6.2), ylim=(0, 5.6), xlabel="eigenvalue λ of S", ylabel="1 / |λ − μ|")
    spectrum.set_title("growth of each eigenvector in one step")
    spectrum.set_xticks(EIGENVALUES, [f"{eigenvalue:.3g}" for eigenvalue in EIGENVALUES])
    set_log_scale(chart, "y")
    chart.set(xlim=(-0.3, STEPS[-1] + 0.3), ylim=(MIN_ERROR / 3, 3), xlabel="step")
    chart.set_title("error in the eigenvector")
    samples = np.linspace(-0.2, 6.2, 400)

    def draw_frame(shift: float) -> str:
        distances = np.abs(EIGENVALUES - shift)
        nearest, second, _ = np.argsort(distances)
        draw_polyline(spectrum, [[shift, shift], [0, 5]], ORANGE, 2, linestyle="--")
        label(spectrum, shift, 5.3, "μ", size=16, color=ORANGE, halo=True)
        if distances[nearest] == 0:
            return f"The shift {shift:g} is an eigenvalue already, so S − μI has no inverse."
        draw_polyline(spectrum, [samples, 1 / np.abs(samples - shift).clip(0.01)], GREY, 1)
        for eigenvalue, factor in zip(EIGENVALUES, 1 / distances):
            draw_polyline(spectrum, [[eigenvalue] * 2, [0, factor]], BLUE, 4)
        draw_markers(spectrum, [EIGENVALUES, 1 / distances], BLUE)
        errors = compute_eigenvector_errors(distances[nearest] / distances)
        draw_polyline(chart, [STEPS, errors], BLUE, marker="o")
        return (
            f"The shift {shift:g} finds the eigenvalue {EIGENVALUES[nearest]:.3g}. Each step "
            f"multiplies the error by about {distances[nearest]:.2f} / {distances[second]:.2f} = "
            f"{distances[nearest] / distances[second]:.2f}."
        )

    return Explorer(
        fig,
        draw_frame,
        {"shift": Slider("shift μ", make_slider_values(0, 6, 0.1), 4.2, wide=True)},
        alt="Three eigenvalues and a shift, beside the error of inverse iteration at each step.",
        handles=[Handle("the shift", spectrum, ["shift"], locate=lambda shift: (shift, 2.5))],
    )
