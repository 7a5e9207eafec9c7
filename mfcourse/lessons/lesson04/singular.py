"""Explorers of the SVD in the plane: singular vectors, the three factors, and PCA."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from mfcourse.explore.controls import make_slider_values
from mfcourse.explore.explorer import Explorer
from mfcourse.explore.handles import angle_handle
from mfcourse.explore.matrix_controls import (
    MatrixControls,
    add_angle_chart,
    compute_enclosing_axis_limits,
    create_angle_slider,
    create_full_width_slider,
    create_plane_figure,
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
from mfcourse.linalg import svd
from mfcourse.plots.geometry import (
    compute_angle,
    compute_cross_product,
    is_zero,
    make_rotation_matrix,
    make_unit_vector,
    wrap_angle,
)
from mfcourse.plots.plane import UNIT_CIRCLE, Scene, draw_linear_map_scene
from mfcourse.plots.style import BLUE, GREY, ORANGE, PURPLE, TEXT_COLOUR
from mfcourse.plots.svg_axes import (
    draw_grid,
    draw_plane_axes,
    format_ticks,
)

from .motion import SVDAnimation, compute_svd_animation

MAX_POINTS = 2000  # more markers than this overlap too much to be read


def _compute_angle_between_mapped_vectors(A: np.ndarray, angle: ArrayLike) -> np.ndarray:
    """Return the angle from Av to Aw in degrees, for v at `angle` and w at `angle` + 90."""
    v, w = A @ make_unit_vector(angle), A @ make_unit_vector(np.add(angle, 90))
    return np.degrees(np.arctan2(np.abs(compute_cross_product(v, w)), np.sum(v * w, axis=0)))


def _describe_mapped_vectors(A: np.ndarray, angle: float, motion: SVDAnimation) -> str:
    """Describe Av and Aw, for unit vectors v at `angle` degrees and w at `angle` + 90."""
    images = A @ make_rotation_matrix(angle)
    lengths = np.linalg.norm(images, axis=0)
    if is_zero(motion.s):
        return "The zero matrix sends both vectors to the origin. Any pair works, and σ₁ = σ₂ = 0."
    if is_zero(motion.s[0] - motion.s[1]):
        return (
            "This matrix keeps every right angle, and the circle stays a circle. "
            f"Any pair works, and σ₁ = σ₂ = {format_compact(motion.s[0])}."
        )
    if abs(wrap_angle(angle + motion.first_angle, -45, 90)) > 1e-6:
        flat_suffix = " The ellipse is flat: look for the vector whose image is zero." * is_zero(
            motion.s[1]
        )
        image_angle = format_degrees(float(_compute_angle_between_mapped_vectors(A, angle)))
        return (
            f"The images are {image_angle} apart, with lengths "
            f"{format_compact(lengths[0])} and {format_compact(lengths[1])}.{flat_suffix}"
        )
    longer, shorter = "vw" if lengths[0] > lengths[1] else "wv"
    if is_zero(motion.s[1]):
        return (
            f"Found: A{shorter} is zero, which counts as at right angles to everything, so σ₂ = 0. "
            f"A{longer} reaches the end of the flat ellipse, so σ₁ = {format_compact(motion.s[0])}."
        )
    return (
        f"Found: the images are at right angles too, along the axes of the ellipse. A{longer} has "
        f"length σ₁ = {format_compact(motion.s[0])}, and A{shorter} has "
        f"length σ₂ = {format_compact(motion.s[1])}."
    )


@portable
def right_angle(A: ArrayLike = ((2, 1), (0, 1))) -> Explorer:
    """Rotate two orthogonal unit vectors until their images are orthogonal too.

    Parameters
    ----------
    A : array_like of shape (2, 2), optional
        Initial matrix, with entries from −10 to 10.

    Returns
    -------
    Explorer
        With a slider `angle`, and sliders for the entries `a`, `b`, `c` and `d`.
    """
    controls = MatrixControls(A)
    chart = add_angle_chart(controls.fig)
    names = "angle of v (°)", "from Av to Aw (°)"
    draw_angle_chart_axes(chart, (-8, 188), format_ticks([0, 90, 180]), names)
    draw_grid(chart, [], [90], GREY)
    angles = np.linspace(0.01, 179.99, 181)

    def draw_frame(A: np.ndarray, angle: float) -> str:
        motion, slider_angle = compute_svd_animation(A), angle
        if not is_zero(motion.s[0] - motion.s[1]):
            angle = snap_angle(angle, [-motion.first_angle, 90 - motion.first_angle])
        v, w = make_rotation_matrix(angle).T
        arrows, inputs = {"Av": A @ v, "Aw": A @ w}, {"v": v, "w": w}
        draw_linear_map_scene(controls.plane, Scene(A, "circle", arrows, inputs, ghost=np.eye(2)))
        controls.draw_column_vector_markers(A)
        draw_matrix_equation(controls.panel, 0.62, 0.85, "A", A)
        has_zero_image = is_zero(A @ v) or is_zero(A @ w)
        image_angle = (
            90.0 if has_zero_image else float(_compute_angle_between_mapped_vectors(A, angle))
        )
        chart.draw_polyline(
            [angles, np.where(is_zero(A), 90, _compute_angle_between_mapped_vectors(A, angles))],
            PURPLE,
        )
        chart.draw_markers((wrap_angle(angle, 0), image_angle), BLUE)
        if not has_zero_image and abs(image_angle - 90) < 1e-4:
            right_angle_marker = np.array([[1, 1, 0], [0, 1, 1]]) * min(
                0.12 * controls.limit, motion.s[1] / 2
            )
            images = A @ make_rotation_matrix(angle)
            controls.plane.draw_polyline(
                images / np.linalg.norm(images, axis=0) @ right_angle_marker,
                TEXT_COLOUR,
                zorder=7,
            )
        return _describe_mapped_vectors(A, angle, motion) + describe_snap(slider_angle, angle)

    target_angles = [
        [-motion.first_angle, 90 - motion.first_angle]
        for motion in map(compute_svd_animation, controls.matrices)
    ]
    return controls.create_explorer(
        draw_frame,
        {"angle": create_angle_slider("angle of v", 75, target_angles)},
        alt="A right angle in the unit circle, its image in the ellipse, and the image's angle.",
        handles=[angle_handle("v", controls.plane, "angle")],
        deck={"angle": make_slider_values(0, 171, 9)},
    )


def _describe_svd_stage(motion: SVDAnimation, stage: int) -> str:
    """Describe the factor that acts in `stage` 1, 2 or 3. Stage 0 is the initial frame."""
    sigma1, sigma2 = map(format_compact, motion.s)
    has_equal_values = is_zero(motion.s[0] - motion.s[1])
    if stage == 0:
        return (
            f"Before the start: σ₁ = {sigma1} and σ₂ = {sigma2}. The dotted outline shows where "
            "A will take the circle and the F."
        )
    if stage == 1:
        if has_equal_values:
            return "Stage 1, Vᵀ: σ₁ = σ₂, so any right angle works. No rotation is needed."
        if is_zero(motion.first_angle):
            return "Stage 1, Vᵀ: v₁ and v₂ already lie on the axes. No rotation is needed."
        rotation = describe_rotation(motion.first_angle)
        return f"Stage 1, Vᵀ: rotate {rotation}, to put v₁ and v₂ on the axes."
    if stage == 2:
        circle_change = "stays a circle" if has_equal_values else "becomes an ellipse"
        if is_zero(motion.s[1]):
            circle_change = (
                "shrinks to a point: rank 0"
                if has_equal_values
                else "is flattened to a segment: rank 1"
            )
        return (
            f"Stage 2, Σ: multiply x by σ₁ = {sigma1} and y by σ₂ = {sigma2}. "
            f"The circle {circle_change}."
        )
    if is_zero(motion.s):
        return "Stage 3, U: only the origin is left, so any U works."
    rotation_text = (
        "no rotation is needed"
        if is_zero(motion.last_angle)
        else f"rotate {describe_rotation(motion.last_angle)}"
    )
    if motion.reflects:
        return (
            f"Stage 3, U: reverse arrow 2, and {rotation_text}. The determinant is negative, so "
            "U is a reflection and the F is mirrored."
        )
    return f"Stage 3, U: {rotation_text}. The images of v₁ and v₂ end at σ₁u₁ and σ₂u₂."


@portable
def svd_stages(A: ArrayLike = ((2, 1), (0, 1))) -> Explorer:
    """Animate a 2 × 2 matrix as a rotation, a stretch, and a rotation or reflection.

    Parameters
    ----------
    A : array_like of shape (2, 2), optional
        Initial matrix, with entries from −10 to 10.

    Returns
    -------
    Explorer
        With a slider `t` from 0 to 3, and sliders for the entries `a`, `b`, `c` and `d`.
    """
    controls = MatrixControls(A)
    arrow_labels = [("v₁", "v₂"), ("e₁", "e₂"), ("σ₁e₁", "σ₂e₂"), ("σ₁u₁", "σ₂u₂")]

    def draw_frame(A: np.ndarray, t: float) -> str:
        motion, stage = compute_svd_animation(A), int(np.ceil(t))
        current_map = motion.interpolate_matrix(t)
        # At a non-integer t the arrows have no symbol, so they are labelled "1" and "2".
        arrows = dict(
            zip(arrow_labels[stage] if t == stage else "12", (current_map @ motion.Vt.T).T)
        )
        draw_linear_map_scene(
            controls.plane, Scene(current_map, "grid circle shape", arrows, ghost=A)
        )
        controls.draw_column_vector_markers(A)
        factors = {"A": A, "1. Vᵀ": motion.Vt, "2. Σ": np.diag(motion.s), "3. U": motion.U}
        for row, (name, factor) in enumerate(factors.items()):
            y = 0.87 - 0.23 * row
            draw_matrix_equation(controls.panel, 0.68, y, name, factor)
            if row == stage > 0:
                controls.panel.draw_markers((0.07, y), ORANGE, 14, ">")
        return _describe_svd_stage(motion, stage)

    explorer = controls.create_explorer(
        draw_frame,
        {
            "t": create_full_width_slider(
                "stage", make_slider_values(0, 3, 1 / 30), 0, "{:.2f}", keep=[1, 2]
            )
        },
        alt="The unit circle and a letter F as they pass through the three factors of an SVD.",
        deck={"t": make_slider_values(0, 3, 1 / 6)},
    )
    # Presets set t = 3, because the frame at t = 0 is the identity for every matrix.
    explorer.presets = {
        name: {**entries, "t": 0 if name == "start" else 3}
        for name, entries in explorer.presets.items()
    }
    return explorer


@portable
def principal_line(points: ArrayLike, axes: Sequence[str] = "xy") -> Explorer:
    """Rotate a line through centred points, and show the variance of their projections on it.

    Parameters
    ----------
    points : array_like of shape (m, 2)
        From 2 to 2000 points, which need not be centred.
    axes : sequence of two str, default "xy"
        Labels of the horizontal and vertical axes.

    Returns
    -------
    Explorer
        With a slider `angle`.
    """
    X = np.asarray(points, dtype=float)
    if X.shape[1:] != (2,) or not 2 <= len(X) <= MAX_POINTS or not np.isfinite(X).all():
        raise ValueError(
            f"points must be finite, with 2 to {MAX_POINTS} rows and 2 columns; got {X.shape}."
        )
    if not np.ptp(X, axis=0).any():
        raise ValueError("The points are all the same, so they have no variance.")
    X = X - X.mean(axis=0)
    _, s, Vt = svd(X)
    has_equal_values = is_zero(1 - s[1] / s[0])
    radius = np.linalg.norm(X, axis=1).max()
    fig, plane, panel = create_plane_figure(
        compute_enclosing_axis_limits(np.hstack([X.T, 0.85 * radius * UNIT_CIRCLE]))
    )
    draw_plane_axes(plane, axes)
    draw_linear_map_scene(plane, Scene(dots=X))

    def compute_explained_percent(angle: ArrayLike) -> np.ndarray:
        return 100 * np.sum((X @ make_unit_vector(angle)) ** 2, axis=0) / np.sum(X**2)

    chart = add_angle_chart(fig)
    names = "angle of the line (°)", "variance explained (%)"
    draw_angle_chart_axes(chart, (-4, 104), format_ticks(range(0, 101, 25)), names)
    chart.draw_polyline([np.arange(181), compute_explained_percent(np.arange(181))], PURPLE)

    def draw_frame(angle: float) -> str:
        slider_angle = angle
        angle = angle if has_equal_values else snap_angle(angle, map(compute_angle, Vt))
        v = make_unit_vector(angle)
        projections = np.outer(X @ v, v)
        residual_segments = np.stack([X, projections, np.full_like(X, np.nan)], axis=1)
        plane.draw_polyline(residual_segments.reshape(-1, 2).T, GREY, 0.7)
        draw_linear_map_scene(plane, Scene(lines=[v]))
        plane.draw_markers(projections.T, BLUE, 4, "D")
        percent = float(compute_explained_percent(angle))
        chart.draw_markers((wrap_angle(angle, 0), percent), BLUE)
        panel.draw_text((0.58, 0.85), f"v = {format_vector(v)}")
        caption = f"The line at {format_degrees(angle)} explains {percent:.1f}% of the variance."
        if has_equal_values:
            remark = "This cloud has σ₁ = σ₂, so every line does equally well."
        elif is_zero(v @ Vt[1]):
            remark = "No line explains more: this is v₁, the first principal component."
        elif is_zero(v @ Vt[0]):
            remark = "No line explains less: this is v₂, at right angles to the best."
        else:
            remark = "The rest is in the residuals, the thin grey lines."
        return f"{caption} {remark}{describe_snap(slider_angle, angle)}"

    return Explorer(
        fig,
        draw_frame,
        {"angle": create_angle_slider("angle of the line", 0, [map(compute_angle, Vt)])},
        alt="A centred cloud of points, their projections on a line, and the variance explained.",
        handles=[angle_handle("the line", plane, "angle", 0.85 * radius, both_ends=True)],
        deck={"angle": make_slider_values(0, 174, 6)},
    )
