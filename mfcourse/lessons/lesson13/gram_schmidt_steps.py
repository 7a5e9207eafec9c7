"""Explorer of Gram–Schmidt on three vectors in ℝ³, one operation at a time."""

from collections.abc import Iterator
from functools import partial
from math import hypot
from typing import NamedTuple

import numpy as np

from ...explore.controls import Slider, make_slider_values
from ...explore.explorer import Explorer
from ...explore.handles import Handle
from ...explore.matrix_controls import format_compact
from ...explore.portable import portable
from ...plots.geometry import is_zero
from ...plots.plane import Scene, draw_linear_map_scene
from ...plots.style import GREY, LIGHT_GREY, TEXT_COLOUR
from ...plots.svg import Panel, SvgFigure
from ...plots.svg_axes import (
    add_plane_panel,
    draw_plane_axes,
    draw_title,
)
from ...support.arguments import validate_integer

SUBSCRIPTS = "₁₂₃"
AXIS_LIMITS = {"x": (-1, 2.5), "y": (-1.5, 1.5), "z": (-0.5, 2)}
ENTRY_NAMES = [f"{axis}{j}" for j in (1, 2, 3) for axis in AXIS_LIMITS]
PRESETS = {  # a₁, a₂ and a₃
    "start": (1.6, -1.2, 0, 2.4, 0.7, 0, 1.3, 0.9, 1.2),
    "a₁ and a₂ swapped": (2.4, 0.7, 0, 1.6, -1.2, 0, 1.3, 0.9, 1.2),
    "already orthogonal": (1.6, -1.2, 0, 0.9, 1.2, 0, 0, 0, 1.8),
    "nearly dependent": (1.6, -1.2, 0, 2.4, 0.7, 0, 1.3, 0.9, 0.1),
    "dependent": (1.6, -1.2, 0, 2.4, 0.7, 0, 1.3, 0.9, 0),
}
# Projection matrices from ℝ³ to the plane of each view.
SIDE_PROJECTION, TOP_PROJECTION = np.array([[0.94, 0.34, 0], [-0.17, 0.47, 0.87]]), np.eye(2, 3)


class GramSchmidtState(NamedTuple):
    """Q and R (NaN where not yet computed), and the current column's orthogonal `components`."""

    Q: np.ndarray
    R: np.ndarray
    components: list[np.ndarray]
    caption: str


def iterate_gram_schmidt(A: np.ndarray) -> Iterator[GramSchmidtState]:
    """Yield the initial state, then the state after each subtraction and each normalisation."""
    Q, R = np.full((3, 3), np.nan), np.triu(np.full((3, 3), np.nan))
    yield GramSchmidtState(Q.copy(), R.copy(), [], "The hollow arrows are the columns of A.")
    for j, name in enumerate(SUBSCRIPTS):
        v, components = A[:, j], []
        for i in range(j):
            R[i, j] = Q[:, i] @ v
            components.append(R[i, j] * Q[:, i])
            v = v - components[-1]
            q_name, length = f"q{SUBSCRIPTS[i]}", format_compact(hypot(*v))
            caption = (
                f"The projection of a{name} on {q_name} is {format_compact(R[i, j])} {q_name}. "
                f"Subtract it. The remainder, the last dashed line, has length {length}."
            )
            yield GramSchmidtState(Q.copy(), R.copy(), [*components, v], caption)
        R[j, j] = hypot(*v)
        vector_name = f"the remainder of a{name}" if j else "a₁"
        if is_zero(v):
            caption = (
                f"There is no q{name}, since {vector_name} is zero. The columns are dependent."
            )
            yield GramSchmidtState(Q, R, components, caption)
            return
        Q[:, j] = v / R[j, j]
        caption = (
            f"Divide {vector_name} by its length, {format_compact(R[j, j])}. That gives q{name}."
        )
        yield GramSchmidtState(
            Q.copy(), R.copy(), [*components, v], caption + " Now A = QR." * (j == 2)
        )


def _draw_axes_and_grid(plane: Panel) -> None:
    """Draw a grid in the plane z = 0, and the three coordinate axes."""
    for x in make_slider_values(*AXIS_LIMITS["x"], 0.5):
        plane.draw_polyline(
            SIDE_PROJECTION @ [[x, x], AXIS_LIMITS["y"], [0, 0]], LIGHT_GREY, 1, zorder=1
        )
    for y in make_slider_values(*AXIS_LIMITS["y"], 0.5):
        plane.draw_polyline(
            SIDE_PROJECTION @ [AXIS_LIMITS["x"], [y, y], [0, 0]], LIGHT_GREY, 1, zorder=1
        )
    for (name, limits), direction in zip(AXIS_LIMITS.items(), SIDE_PROJECTION.T):
        plane.draw_polyline(np.outer(direction, limits), GREY, 1, zorder=1)
        x, y = direction * (limits[1] + 0.22)
        plane.draw_text((x, y), name, colour=GREY)


def _project_column_to_2d(projection: np.ndarray, j: int, **values: float) -> np.ndarray:
    return projection @ [values[f"{axis}{j}"] for axis in AXIS_LIMITS]


@portable
def gram_schmidt(step: int = 0) -> Explorer:
    """Drag three vectors, and step through their orthogonalisation.

    Parameters
    ----------
    step : int, default 0
        The initial step, from 0 to 6.

    Returns
    -------
    Explorer
        With the control `step`, and the coordinates `x1`, `y1`, `z1` to `z3`.
    """
    step = validate_integer(step, "step", 0, 6)
    fig = SvgFigure(height=4.4, breakpoints=[0.44])
    side_view = fig.add_panel((0, 0, 0.44, 1), (-1.55, 3, -1.75, 2.8))
    _draw_axes_and_grid(side_view)
    top_view = add_plane_panel(fig, (0.5, 0.14, 0.245, 0.72), (-1.2, 2.9, -2, 2))
    draw_plane_axes(top_view)
    draw_title(top_view, "seen from above")
    panel = fig.add_panel((0.75, 0, 0.25, 1), (-1.3, 2.7, 11.2, -1))
    for top, name in zip((0, 4.1, 8.2), "AQR"):
        panel.draw_text((-1, top + 1), name, size=16)
        for x, serif in ((-0.58, 0.1), (2.58, -0.1)):
            corners = [[x + serif, x, x, x + serif], [top - 0.5] * 2 + [top + 2.5] * 2]
            panel.draw_polyline(corners, TEXT_COLOUR, 1.3)

    def draw_frame(step: int, **entries: float) -> str:
        A = np.reshape([float(entries[name]) for name in ENTRY_NAMES], (3, 3)).T
        Q, R, components, caption = list(iterate_gram_schmidt(A))[: step + 1][-1]
        for plane, projection in ((side_view, SIDE_PROJECTION), (top_view, TOP_PROJECTION)):
            q_vectors = {
                f"q{i}": projection @ q for i, q in zip(SUBSCRIPTS, Q.T) if not np.isnan(q[0])
            }
            a_vectors = {f"a{i}": projection @ a for i, a in zip(SUBSCRIPTS, A.T)}
            draw_linear_map_scene(
                plane,
                Scene(
                    arrows=q_vectors, inputs=a_vectors, walk=[projection @ v for v in components]
                ),
            )
            for corner in np.cumsum(components[:-1], axis=0):
                plane.draw_markers(projection @ corner, TEXT_COLOUR, 5)
        for a in A.T:  # a vertical line to z = 0 shows the height
            side_view.draw_polyline(
                SIDE_PROJECTION @ np.column_stack([a, a * (1, 1, 0)]),
                GREY,
                1.3,
                linestyle=":",
            )
        for top, M in zip((0, 4.1, 8.2), (A, Q, R)):
            for (i, j), entry in np.ndenumerate(M):
                panel.draw_text(
                    (j, top + i), "·" if np.isnan(entry) else format_compact(round(entry, 2)), 13
                )
        return caption

    controls = {"step": Slider("step", range(7), step, play=True, wide=True)}
    for name, start in zip(ENTRY_NAMES, PRESETS["start"]):
        slider_label = f"{name[0]} of a{SUBSCRIPTS[int(name[1]) - 1]}"
        controls[name] = Slider(
            slider_label,
            make_slider_values(*AXIS_LIMITS[name[0]], 0.1),
            start,
            "{:zg}",
            hidden=True,
        )
    handles = [
        Handle(
            f"a{i}{view}",
            plane,
            [f"x{j}", f"{axis}{j}"],
            partial(_project_column_to_2d, projection, j),
        )
        for view, plane, projection, axis in (
            ("", side_view, SIDE_PROJECTION, "z"),
            (" from above", top_view, TOP_PROJECTION, "y"),
        )
        for j, i in enumerate(SUBSCRIPTS, 1)
    ]
    alt = "Three vectors in space, from the side and from above, with the matrices A, Q and R."
    presets = {name: dict(zip(ENTRY_NAMES, entries)) for name, entries in PRESETS.items()}
    return Explorer(fig, draw_frame, controls, alt, presets, handles=handles)
