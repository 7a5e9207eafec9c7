"""Figure of the minimum-norm solution of one equation in two unknowns."""

import numpy as np

from mfcourse.plots.plane import UNIT_CIRCLE
from mfcourse.plots.rasterization import VectorPicture, render_vector_picture
from mfcourse.plots.style import BLUE, GREY, ORANGE, TEXT_COLOUR
from mfcourse.plots.svg import Box, SvgFigure, View
from mfcourse.plots.svg_axes import (
    add_plane_panel,
    draw_plane_axes,
)


def _draw_solution_line_and_subspaces(fig: SvgFigure, box: Box, view: View) -> SvgFigure:
    shortest, null_vector, multiples = np.array([1, 2]), np.array([2, -1]), [-5, 5]
    plane = add_plane_panel(fig, box, view)
    draw_plane_axes(plane, ("x₁", "x₂"))
    plane.draw_polyline(shortest[:, None] + np.outer(null_vector, multiples), TEXT_COLOUR, 2.5)
    plane.draw_polyline(np.outer(null_vector, multiples), ORANGE, 2.5, linestyle="--")
    plane.draw_polyline(np.outer(shortest, multiples), BLUE, 2.5, linestyle="-.")
    plane.draw_polyline(np.linalg.norm(shortest) * UNIT_CIRCLE, GREY, 1.5, linestyle=":")
    plane.draw_markers(shortest, TEXT_COLOUR, 12)
    for x, y, text, colour in [
        (1.35, 2.2, "the shortest: (1, 2)", TEXT_COLOUR),
        (3.4, 1.15, "all solutions", TEXT_COLOUR),
        (3, -1.1, "null space", ORANGE),
        (1.9, 3.2, "row space", BLUE),
        (-0.9, -2.65, "all x of length √5", GREY),
    ]:
        plane.draw_text((x, y), text, size=16, colour=colour, anchor="start")
    return fig


def shortest_solution() -> VectorPicture:
    """Draw the solutions of x₁ + 2x₂ = 5, the null space, the row space and the shortest solution.

    Returns
    -------
    Picture
    """
    return render_vector_picture(
        _draw_solution_line_and_subspaces(
            SvgFigure(height=5.2), (0.07, 0.11, 0.91, 0.87), (-5, 7, -3, 3.6)
        ),
        "A line of solutions, parallel to the null space. A circle round the origin touches it at "
        "(1, 2), where the row space crosses it at a right angle.",
        _draw_solution_line_and_subspaces(
            SvgFigure(4.2, 5.6), (0.12, 0.14, 0.86, 0.84), (-2.8, 6.9, -3, 3.8)
        ),
    )
