"""Finished pictures of scenes in the plane."""

from collections.abc import Mapping, Sequence

from .plane import Scene, draw_linear_map_scene
from .rasterization import VectorPicture, render_vector_picture
from .style import FIGURE_WIDTH
from .svg import SvgFigure, View
from .svg_axes import draw_plane_axes, draw_title

# In inches. A narrow screen shows one scene below another, each NARROW_WIDTH wide at most.
MARGIN, GAP, TITLE_LINE_HEIGHT = 0.66, 0.2, 0.26
MAX_ROW_HEIGHT, NARROW_WIDTH, MAX_NARROW_ROW_HEIGHT = 4.6, 5.6, 4


def planes(
    titled: Mapping[str, Scene], alt: str, view: View = (-3, 3, -3, 3), axes: Sequence[str] = "xy"
) -> VectorPicture:
    """Draw scenes side by side.

    Parameters
    ----------
    titled : mapping of str to Scene
        The scenes by title.
    alt : str
        A description for readers who cannot see the picture.
    view : (left, right, bottom, top), default (-3, 3, -3, 3)
        The part of the plane that every scene shows.
    axes : sequence of two str, default "xy"
        The names of the horizontal and vertical axes.

    Returns
    -------
    Picture
    """
    wide = _draw_scene_grid(titled, view, axes, len(titled), FIGURE_WIDTH, MAX_ROW_HEIGHT)
    narrow = _draw_scene_grid(titled, view, axes, 1, NARROW_WIDTH, MAX_NARROW_ROW_HEIGHT)
    return render_vector_picture(wide, alt, narrow)


def _draw_scene_grid(
    titled: Mapping[str, Scene],
    view: View,
    axes: Sequence[str],
    column_count: int,
    max_width: float,
    max_row_height: float,
) -> SvgFigure:
    """Draw the scenes in `column_count` columns. The figure is at least NARROW_WIDTH wide."""
    top = 0.15 + TITLE_LINE_HEIGHT * max(title.count("\n") + 1 for title in titled)
    aspect = abs((view[3] - view[2]) / (view[1] - view[0]))
    panel_width = min(
        (max_width - MARGIN) / column_count - GAP, (max_row_height - MARGIN - top) / aspect
    )
    row_width, row_height = (
        MARGIN + (panel_width + GAP) * column_count,
        MARGIN + panel_width * aspect + top,
    )
    width, height = max(row_width, NARROW_WIDTH), row_height * len(titled) / column_count
    fig = SvgFigure(height, width)
    for index, (title, scene) in enumerate(titled.items()):
        row, column = divmod(index, column_count)
        left = (width - row_width) / 2 + MARGIN + column * (panel_width + GAP)
        bottom = height - (row + 1) * row_height + MARGIN
        box = left / width, bottom / height, panel_width / width, panel_width * aspect / height
        plane = fig.add_panel(box, view)
        draw_plane_axes(plane, axes, has_y_labels=column == 0)
        draw_title(plane, title)
        draw_linear_map_scene(plane, scene)
    return fig
