"""Explorer of a Householder reflection in the plane."""

import numpy as np

from mfcourse.explore.controls import Slider
from mfcourse.explore.explorer import Explorer
from mfcourse.explore.handles import angle_handle
from mfcourse.explore.matrix_controls import (
    ANGLE_LIMITS,
    create_plane_figure,
    draw_matrix_equation,
    format_vector,
)
from mfcourse.explore.portable import portable
from mfcourse.plots.geometry import is_zero, make_unit_vector
from mfcourse.plots.plane import UNIT_CIRCLE, Scene, draw_linear_map_scene
from mfcourse.plots.style import GREEN, GREY, PURPLE
from mfcourse.plots.svg_axes import (
    draw_plane_axes,
)

X_LENGTH = 2
# The mirrors for x lie at half its angle, so this step keeps both on the slider.
MIRROR_STEP = 3
X_STEP = 2 * MIRROR_STEP


@portable
def householder_mirror() -> Explorer:
    """Drag a vector x and a mirror, until the reflection Hx lies on the first axis.

    Returns
    -------
    Explorer
        With the controls `mirror_angle` and `x_angle`, in degrees.
    """
    fig, plane, panel = create_plane_figure((-3.6, 3.6, -2.8, 2.8))
    draw_plane_axes(plane, ("x₁", "x₂"))
    plane.draw_polyline(X_LENGTH * UNIT_CIRCLE, GREY, 1.2, linestyle=":")
    plane.draw_markers([[-X_LENGTH, X_LENGTH], [0, 0]], GREEN, 9, "D")
    panel.draw_text((0.5, 0.3), "– · – the mirror", colour=PURPLE)
    panel.draw_text((0.5, 0.2), "◆ the targets ±‖x‖e₁", colour=GREEN)

    def draw_frame(mirror_angle: float, x_angle: float) -> str:
        x, mirror = X_LENGTH * make_unit_vector(x_angle), make_unit_vector(mirror_angle)
        v = make_unit_vector(mirror_angle + 90)
        H = np.eye(2) - 2 * np.outer(v, v)
        reflected = H @ x
        plane.draw_polyline(np.column_stack([x, reflected]), GREY, 1.8, linestyle="--")
        draw_linear_map_scene(
            plane, Scene(inputs={"x": x}, arrows={"Hx": reflected, "v": v}, lines=[mirror])
        )
        draw_matrix_equation(panel, 0.58, 0.62, "H", H)
        caption = f"The mirror sends x = {format_vector(x)} to Hx = {format_vector(reflected)}."
        if not is_zero(reflected[1]):
            return caption
        distance = np.linalg.norm(x - reflected)
        return f"{caption} The second entry is cleared, and x has moved by {distance:.2f}."

    return Explorer(
        fig,
        draw_frame,
        {
            "mirror_angle": Slider(
                "mirror", range(0, 180, MIRROR_STEP), 78, "{}°", limits=ANGLE_LIMITS
            ),
            "x_angle": Slider(
                "direction of x", range(0, 360, X_STEP), 54, "{}°", limits=ANGLE_LIMITS
            ),
        },
        alt="A vector x, a mirror with its unit normal v, and the reflection Hx.",
        presets={"start": {"x_angle": 54}, "x near the axis": {"x_angle": X_STEP}},
        handles=[
            angle_handle("the mirror", plane, "mirror_angle", 2.6, both_ends=True),
            angle_handle("x", plane, "x_angle", X_LENGTH),
        ],
    )
