"""Explorer of the convergence of power iteration."""

import numpy as np

from mfcourse.explore.controls import Slider
from mfcourse.explore.explorer import Explorer
from mfcourse.explore.handles import Handle
from mfcourse.explore.portable import portable
from mfcourse.plots.geometry import make_unit_vector
from mfcourse.plots.plane import Scene, draw_linear_map_scene
from mfcourse.plots.style import BLUE, GREY, ORANGE
from mfcourse.plots.svg import SvgFigure
from mfcourse.plots.svg_axes import add_plane_panel, draw_chart_axes, draw_plane_axes, format_ticks

V1_ANGLE = 30  # degrees from the x axis


@portable
def power_steps() -> Explorer:
    """Explore power iteration on a 2 x 2 matrix.

    Returns
    -------
    Explorer
        Its controls are `step`, `ratio` (σ₂ / σ₁) and `start` (degrees from v₁).
    """
    steps = np.arange(21)
    fig = SvgFigure(height=4.2, breakpoints=[0.45])
    plane = add_plane_panel(fig, (0.06, 0.13, 0.38, 0.84), (-1.3, 1.3, -1.3, 1.3))
    draw_plane_axes(plane)
    draw_linear_map_scene(plane, Scene(show="circle", lines=[make_unit_vector(V1_ANGLE)]))
    plane.draw_text((1.13, 0.84), "v₁", 16, halo=True)
    chart = fig.add_panel((0.57, 0.15, 0.41, 0.8), (-0.5, 20.5, -3.2, 2.3))  # y is a logarithm
    y_ticks: dict[float, str] = {exponent: f"{10**exponent:g}" for exponent in range(-3, 3)}
    draw_chart_axes(chart, format_ticks(steps[::5]), y_ticks, ("step", "angle to v₁ (degrees)"))

    def draw_frame(step: int, ratio: float, start: float) -> str:
        # The start is c1 v₁ + c2 v₂. Rounding makes c1 exactly 0 at 90°, where cos gives 6e-17.
        c1, c2 = round(np.cos(np.radians(start)), 12), np.sin(np.radians(start))
        angles = np.degrees(np.arctan2(c2 * ratio ** (2.0 * steps), c1))
        plane.draw_markers(make_unit_vector(V1_ANGLE + angles[: step + 1]), GREY, 6)
        draw_linear_map_scene(plane, Scene(arrows={"v": make_unit_vector(V1_ANGLE + angles[step])}))
        log_angles = np.log10(angles.clip(1e-6))
        chart.draw_polyline([steps, log_angles], GREY, linestyle=":")
        chart.draw_polyline([steps[: step + 1], log_angles[: step + 1]], BLUE, 3)
        chart.draw_markers((step, max(log_angles[step], -3)), ORANGE, marker="D")
        angle_text = f"{angles[step]:.3f}°" if angles[step] >= 0.001 else "less than 0.001°"
        explanation = (
            f"Each step multiplies the tangent of that angle by (σ₂/σ₁)² = {ratio**2:.4g}."
        )
        if ratio == 1:
            explanation = (
                "But with σ₂ = σ₁ every direction is stretched alike, so v is as good as v₁."
            )
        elif c1 == 0:
            explanation = "It started orthogonal to v₁, so its coordinate along v₁ stays 0."
        return f"At step {step}, v is {angle_text} from v₁. {explanation}"

    return Explorer(
        fig,
        draw_frame,
        {
            "step": Slider("step", steps.tolist(), 3, play=True),
            "ratio": Slider(
                "σ₂ / σ₁", [0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99, 1], 0.7, limits=(0, 1)
            ),
            "start": Slider(
                "starting angle", [10, 30, 45, 60, 80, 89, 90], 80, "{}°", limits=(0, 90)
            ),
        },
        alt="A unit vector v turning towards the line of v₁, beside its angle at each step.",
        handles=[
            Handle(
                "the start",
                plane,
                ["start"],
                locate=lambda start, **_: make_unit_vector(V1_ANGLE + start),
            ),
        ],
        presets={
            **{f"ratio {r}": {"step": 7, "ratio": r, "start": 80} for r in (0.3, 0.7, 0.95)},
            "start at 90°": {"step": 7, "ratio": 0.7, "start": 90},
        },
    )
