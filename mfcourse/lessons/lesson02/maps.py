"""Spans, bases and linear maps of the plane."""

import numpy as np
from numpy.typing import ArrayLike

from mfcourse.explore.controls import Choice, Slider, make_slider_values
from mfcourse.explore.explorer import Explorer
from mfcourse.explore.handles import Handle
from mfcourse.explore.matrix_controls import (
    ANGLE_LIMITS,
    PRESET_MATRICES,
    MatrixControls,
    create_full_width_slider,
    create_plane_figure,
    describe_rotation,
    draw_matrix_equation,
    format_compact,
    format_degrees,
    format_vector,
)
from mfcourse.explore.portable import portable
from mfcourse.plots.geometry import (
    compute_angle,
    compute_cross_product,
    compute_rank,
    find_null_vector,
    is_zero,
    make_rotation_matrix,
    wrap_angle,
)
from mfcourse.plots.plane import UNIT_SQUARE, Scene, draw_linear_map_scene
from mfcourse.plots.style import BLUE, GREEN, ORANGE
from mfcourse.plots.svg_axes import (
    draw_plane_axes,
)

TARGET_POINT = np.array([5.0, 3.0])


def _find_column_basis_if_rank_one(B: np.ndarray) -> list[np.ndarray]:
    """Return a list with one vector that spans the columns of B if its rank is 1, else []."""
    return [max(B.T, key=lambda b: b @ b)] if compute_rank(B) == 1 else []


def _format_linear_combination(coefficients: ArrayLike) -> str:
    c1, c2 = np.ravel(coefficients)
    return f"{format_compact(c1)} b₁ {'−' if c2 < -1e-9 else '+'} {format_compact(abs(c2))} b₂"


@portable
def span() -> Explorer:
    """Combine two vectors to reach the point (5, 3), if it lies in their span.

    Returns
    -------
    Explorer
        With sliders for the coefficients `c1` and `c2`, and a list for the vector `b2`.
    """
    fig, plane, panel = create_plane_figure((-5.5, 9, -4.2, 7.2))
    draw_plane_axes(plane)
    b1 = np.array([1.5, 1.5])
    b2_choices = {format_vector(b2): np.array(b2) for b2 in [(2, 0), (-0.5, 1.5), (-1, -1), (0, 0)]}

    def draw_frame(c1: float, c2: float, b2: str) -> str:
        B = np.column_stack([b1, b2_choices[b2]])
        combination = B @ [c1, c2]
        arrows = {"b₁": B[:, 0], "b₂": B[:, 1]}
        path = list((B * [c1, c2]).T)
        scene = Scene(
            B, "grid", arrows, {}, path, _find_column_basis_if_rank_one(B), {"target": TARGET_POINT}
        )
        draw_linear_map_scene(plane, scene)
        plane.draw_markers(combination, GREEN, 11, "D")
        panel.draw_text((0.5, 0.75), f"b₁ = {format_vector(B[:, 0])}", colour=BLUE)
        panel.draw_text((0.5, 0.65), f"b₂ = {b2}", colour=ORANGE)
        panel.draw_text((0.5, 0.45), _format_linear_combination([c1, c2]), size=17)
        panel.draw_text((0.5, 0.35), f"= {format_vector(combination)} ◆", size=17, colour=GREEN)
        formula = _format_linear_combination([c1, c2])
        prefix = f"The combination {formula} is {format_vector(combination)}"
        if is_zero(combination - TARGET_POINT):
            return f"{prefix}: you have reached the target, and the solution is unique."
        if compute_rank(B) == 2:
            return f"{prefix}. These two vectors span the plane, so the target can be reached."
        reason = "the zero vector adds nothing" if is_zero(B[:, 1]) else "b₂ is a multiple of b₁"
        return f"{prefix}. The span is only a line, because {reason}. It does not hold (5, 3)."

    presets = {
        "start": (0.5, 1, (2, 0)),
        "on target": (2, 1, (2, 0)),
        "with another b₂": (3, -1, (-0.5, 1.5)),
        "out of reach": (3, 0.5, (-1, -1)),
    }
    return Explorer(
        fig,
        draw_frame,
        {
            "c1": Slider("c₁, for b₁", make_slider_values(-1, 3, 0.25), 0.5, limits=(-4, 4)),
            "c2": Slider("c₂, for b₂", make_slider_values(-1.5, 1.5, 0.25), 1, limits=(-4, 4)),
            "b2": Choice("b₂", list(b2_choices)),
        },
        alt="Two vectors, the grid of their combinations, and a path along them towards a target.",
        presets={
            name: {"c1": c1, "c2": c2, "b2": format_vector(b2)}
            for name, (c1, c2, b2) in presets.items()
        },
        handles=[
            Handle(
                "the combination",
                plane,
                ["c1", "c2"],
                locate=lambda c1, c2, b2: c1 * b1 + c2 * b2_choices[b2],
            )
        ],
        deck={"c1": make_slider_values(0, 3, 0.5), "c2": make_slider_values(-1, 1, 0.5)},
    )


def _explain_dependent_basis(B: np.ndarray) -> str:
    """Explain why TARGET_POINT has no coordinates in the dependent columns of B."""
    if compute_rank(B) == 0:
        return (
            "Not a basis: both vectors are zero, and span only the origin. p is not in their span."
        )
    prefix = "Not a basis: the vectors are dependent, and span only a line."
    if is_zero(compute_cross_product(_find_column_basis_if_rank_one(B)[0], TARGET_POINT)):
        return f"{prefix} The point p lies on it, so infinitely many combinations give p."
    return f"{prefix} The point p is off that line, so no combination gives it."


@portable
def basis() -> Explorer:
    """Move a basis, and show the coordinates of the fixed point (5, 3) in it.

    Returns
    -------
    Explorer
        With sliders for a rotation `angle`, and for the vectors (`x1`, `y1`) and (`x2`, `y2`).
    """
    fig, plane, panel = create_plane_figure((-4.8, 7.6, -4.4, 4.9))
    draw_plane_axes(plane)

    def draw_frame(angle: float, x1: float, x2: float, y1: float, y2: float) -> str:
        B = make_rotation_matrix(angle) @ [[x1, x2], [y1, y2]]
        coefficients = np.linalg.solve(B, TARGET_POINT) if compute_rank(B) == 2 else None
        path = [] if coefficients is None else list((B * coefficients).T)
        arrows = {"b₁": B[:, 0], "b₂": B[:, 1]}
        draw_linear_map_scene(
            plane,
            Scene(
                B, "grid", arrows, {}, path, _find_column_basis_if_rank_one(B), {"p": TARGET_POINT}
            ),
        )
        draw_matrix_equation(panel, 0.58, 0.72, "B", B, (BLUE, ORANGE))
        panel.draw_text((0.5, 0.47), "coordinates of p")
        panel.draw_text(
            (0.5, 0.37),
            "no basis" if coefficients is None else format_vector(coefficients),
            size=20,
        )
        if coefficients is None:
            return _explain_dependent_basis(B)
        combination = _format_linear_combination(coefficients)
        caption = f"p = {combination}, so its coordinates are {format_vector(coefficients)}."
        if abs(compute_cross_product(*B.T)) < 0.25 * np.linalg.norm(B, axis=0).prod():
            return (
                f"{caption} The vectors are nearly on one line: a small move of either can "
                "change the coordinates a lot."
            )
        return f"{caption} The point itself is still at (5, 3)."

    slider_labels = {"x1": "b₁ across", "x2": "b₂ across", "y1": "b₁ up", "y2": "b₂ up"}
    presets = {
        "start": (1.5, 2, 1.5, 0),
        "standard": (1, 0, 0, 1),
        "swapped": (2, 1.5, 0, 1.5),
        "b₁ aimed at p": (2.5, -1, 1.5, 1),
        "nearly dependent": (1.5, 2, 1.5, 1.8),
        "dependent": (1.5, 2, 1.5, 2),
    }
    sliders = {
        name: Slider(text, make_slider_values(-3, 3, 0.1), start, limits=(-5, 5))
        for (name, text), start in zip(slider_labels.items(), presets["start"])
    }
    return Explorer(
        fig,
        draw_frame,
        {
            "angle": create_full_width_slider(
                "rotate both", make_slider_values(0, 360, 5), 0, "{:g}°", limits=ANGLE_LIMITS
            ),
            **sliders,
        },
        alt="A fixed point over the grid of a basis, with the path that gives its coordinates.",
        presets={name: {"angle": 0, **dict(zip(slider_labels, B))} for name, B in presets.items()},
        handles=[
            Handle(
                "b₁",
                plane,
                ["x1", "y1"],
                locate=lambda angle, x1, y1, **_: make_rotation_matrix(angle) @ (x1, y1),
            ),
            Handle(
                "b₂",
                plane,
                ["x2", "y2"],
                locate=lambda angle, x2, y2, **_: make_rotation_matrix(angle) @ (x2, y2),
            ),
        ],
        deck={"angle": make_slider_values(0, 180, 15)},
    )


def _describe_invertible_map(A: np.ndarray) -> str:
    """Classify an invertible 2 × 2 matrix as a scaling, rotation, reflection, shear or other."""
    (a, b), (c, d) = A
    scale = np.hypot(a, c)
    scale_suffix = (
        "" if is_zero(scale - 1) else f", with all lengths multiplied by {format_compact(scale)}"
    )
    if is_zero(A - np.eye(2)):
        return "The identity: nothing moves."
    if is_zero([a - d, b, c]) and a > 0:
        return f"A scaling: all lengths are multiplied by {format_compact(a)}."
    if is_zero([a - d, b + c]):
        angle = -wrap_angle(-compute_angle((a, c)), -180, 360)
        return f"A rotation by {describe_rotation(angle)}{scale_suffix}."
    if is_zero([a + d, b - c]):
        angle = wrap_angle(compute_angle((a, c)) / 2, 0)
        return f"A reflection in the line at {format_degrees(angle)}{scale_suffix}."
    if is_zero([b, c]):
        x_scale, y_scale = format_compact(a), format_compact(d)
        return f"A stretch along the axes: x is multiplied by {x_scale} and y by {y_scale}."
    if is_zero([a + d - 2, a * d - b * c - 1]):
        return "A shear: one line does not move, and the rest of the plane slides along it."
    return f"It maps e₁ to {format_vector((a, c))} and e₂ to {format_vector((b, d))}."


def _describe_linear_map(A: np.ndarray) -> str:
    if compute_rank(A) == 0:
        return "Rank 0: the whole plane goes to the origin. The determinant is 0: no inverse."
    if compute_rank(A) == 1:
        column_space, null_space = map(
            format_vector, [_find_column_basis_if_rank_one(A)[0], find_null_vector(A)]
        )
        return (
            f"Rank 1: the plane is flattened onto the line through {column_space}, and "
            f"every multiple of {null_space} goes to the origin: the null space. "
            "The determinant is 0: no inverse."
        )
    determinant = float(compute_cross_product(*A.T))
    area_change = (
        "are kept"
        if is_zero(abs(determinant) - 1)
        else f"are multiplied by {format_compact(abs(determinant))}"
    )
    mirror_suffix = ", and the F is mirrored" if determinant < 0 else ""
    return (
        f"{_describe_invertible_map(A)} The determinant is {format_compact(determinant)}: "
        f"areas {area_change}{mirror_suffix}."
    )


@portable
def linear_map(A: ArrayLike = ((2, 1), (0, 1))) -> Explorer:
    """Edit a 2 × 2 matrix A, and show the image of the grid under (1 − t) I + t A.

    Parameters
    ----------
    A : array_like of shape (2, 2), optional
        Initial matrix, with entries from −10 to 10.

    Returns
    -------
    Explorer
        With a slider `t`, and sliders for the entries `a`, `b`, `c` and `d`.
    """
    controls = MatrixControls(A, PRESET_MATRICES, UNIT_SQUARE)

    def draw_frame(A: np.ndarray, t: float) -> str:
        M = (1 - t) * np.eye(2) + t * A
        name = "A" if t == 1 else "M"
        arrows = {f"{name}e₁": M[:, 0], f"{name}e₂": M[:, 1]}
        shapes = "grid square shape"
        draw_linear_map_scene(
            controls.plane,
            Scene(M, shapes, arrows, lines=_find_column_basis_if_rank_one(M), ghost=np.eye(2)),
        )
        draw_matrix_equation(controls.panel, 0.66, 0.78, "A", A, (BLUE, ORANGE))
        if t < 1:
            controls.draw_column_vector_markers(A)
            draw_matrix_equation(controls.panel, 0.66, 0.56, "now M", M, (BLUE, ORANGE))
        determinant = format_compact(float(compute_cross_product(*M.T)))
        controls.panel.draw_text((0.5, 0.34), f"det {name} = {determinant}")
        controls.panel.draw_text((0.5, 0.24), f"rank {compute_rank(M)}")
        progress = "" if t == 1 else f"The picture shows M, {t:.0%} of the way from I to A. "
        return progress + _describe_linear_map(M)

    return controls.create_explorer(
        draw_frame,
        {"t": create_full_width_slider("from I to A", make_slider_values(0, 1, 0.02), 1, "{:.0%}")},
        alt="The grid, the unit square and a letter F, after multiplication by a 2 by 2 matrix.",
        deck={"t": make_slider_values(0, 1, 0.1)},
    )
