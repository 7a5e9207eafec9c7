"""Explorer of eigenvectors in the plane."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from mfcourse.explore.controls import make_slider_values
from mfcourse.explore.explorer import Explorer
from mfcourse.explore.handles import angle_handle
from mfcourse.explore.matrix_controls import (
    MatrixControls,
    add_angle_chart,
    create_angle_slider,
    describe_rotation,
    describe_snap,
    draw_angle_chart_axes,
    draw_matrix_equation,
    format_compact,
    format_degrees,
    format_vector,
    snap_angle,
)
from mfcourse.explore.portable import portable
from mfcourse.plots.geometry import (
    compute_angle,
    compute_cross_product,
    find_eigenvalues_and_angles,
    is_zero,
    make_unit_vector,
    wrap_angle,
)
from mfcourse.plots.plane import Scene, draw_linear_map_scene
from mfcourse.plots.style import BLUE, GREY, PURPLE
from mfcourse.plots.svg import Panel
from mfcourse.plots.svg_axes import (
    draw_grid,
)


def _describe_eigenvalue_effect(eigenvalue: float) -> str:
    """Describe the effect of multiplying a vector by `eigenvalue`."""
    if is_zero(eigenvalue):
        return "sent to zero"
    if is_zero(eigenvalue - 1):
        return "unchanged"
    return "reversed" if eigenvalue < 0 else "stretched" if eigenvalue > 1 else "shortened"


def _describe_eigenspaces(lines: list[tuple[float, float]]) -> str:
    """Describe a matrix's real eigenspaces, given as (eigenvalue, angle in degrees) pairs."""
    if not lines:
        return "This matrix rotates every line: it has no real eigenvector."
    if len(lines) == 1:
        return (
            f"λ = {format_compact(lines[0][0])} is repeated, but has only one line of eigenvectors."
        )
    (first_value, first_angle), (second_value, second_angle) = lines
    if first_value == second_value:
        value_text = format_compact(first_value)
        return f"λ = {value_text} is repeated, and every line is a line of eigenvectors."
    separation = abs(wrap_angle(first_angle - second_angle, -90))
    separation_text = (
        "at right angles" if np.isclose(separation, 90) else f"{format_degrees(separation)} apart"
    )
    return f"This matrix has two lines of eigenvectors, {separation_text}."


def _apply_asinh_scale(distance: ArrayLike) -> np.ndarray:
    """Map a distance to the chart's y axis, whose asinh scale magnifies the zero crossings."""
    return np.arcsinh(np.divide(distance, 0.3))


def _draw_distance_chart(chart: Panel, A: np.ndarray, angle: float, entry_limit: int) -> None:
    """Plot the signed distance of Av from the line of v against its angle, and mark `angle`."""
    y_limit = float(_apply_asinh_scale(2.3 * entry_limit))
    distances = (-2 * entry_limit, -1, 0, 1, 2 * entry_limit)
    ticks = {
        float(_apply_asinh_scale(distance)): format_compact(distance) for distance in distances
    }
    draw_angle_chart_axes(
        chart, (-y_limit, y_limit), ticks, ("angle of v (°)", "distance from the line")
    )
    draw_grid(chart, [], [0], GREY)
    angles = np.append(np.linspace(0, 180, 121), wrap_angle(angle, 0))
    v = make_unit_vector(angles)
    points = np.array([angles, _apply_asinh_scale(compute_cross_product(v, A @ v))])
    chart.draw_polyline(points[:, :-1], PURPLE)
    chart.draw_markers(points[:, -1], BLUE)


@portable
def eigenvectors(
    A: ArrayLike = ((2, 1), (0, 1)), others: Mapping[str, ArrayLike] | None = None
) -> Explorer:
    """Rotate a unit vector v until Av lies on the same line.

    Parameters
    ----------
    A : array_like of shape (2, 2), optional
        Initial matrix, with entries from −10 to 10.
    others : mapping of str to array_like, optional
        2 × 2 matrices by name, which replace the default buttons.

    Returns
    -------
    Explorer
        With a slider `angle`, and sliders for the entries `a`, `b`, `c` and `d`.
    """
    controls = MatrixControls(A, others)
    chart = add_angle_chart(controls.fig)

    def draw_frame(A: np.ndarray, angle: float) -> str:
        lines = find_eigenvalues_and_angles(A)
        slider_angle, angle = angle, snap_angle(angle, [line_angle for _, line_angle in lines])
        summary = _describe_eigenspaces(lines) + describe_snap(slider_angle, angle)
        v = make_unit_vector(angle)
        signed_distance = float(compute_cross_product(v, A @ v))
        scene = Scene(A, "circle", {"Av": A @ v}, {"v": v}, lines=[v], ghost=np.eye(2))
        draw_linear_map_scene(controls.plane, scene)
        controls.draw_column_vector_markers(A)
        draw_matrix_equation(controls.panel, 0.62, 0.85, "A", A)
        _draw_distance_chart(chart, A, angle, controls.get_matrix_entry_bound(A))
        if not is_zero(signed_distance):
            rotation = describe_rotation(wrap_angle(compute_angle(A @ v) - angle, -180, 360))
            return f"Av is off the line of v: it points {rotation} from v. {summary}"
        value = float(v @ A @ v)
        value_text = format_compact(value)
        left, _, _, top = controls.plane.view
        equation = f"Av = {value_text} v"
        controls.plane.draw_text(
            (left, top), equation, 18, anchor="start", offset=(20, 32), halo=True
        )
        return (
            f"Lined up: v = {format_vector(v)} is an eigenvector with λ = {value_text}, "
            f"so it is {_describe_eigenvalue_effect(value)}. {summary}"
        )

    target_angles = [
        [line_angle for _, line_angle in find_eigenvalues_and_angles(M)] for M in controls.matrices
    ]
    return controls.create_explorer(
        draw_frame,
        {"angle": create_angle_slider("angle of v", 60, target_angles)},
        alt="A unit vector v, its line, its image Av, and a chart of how far Av is off the line.",
        handles=[angle_handle("v", controls.plane, "angle")],
        deck={"angle": make_slider_values(0, 174, 6)},
    )
