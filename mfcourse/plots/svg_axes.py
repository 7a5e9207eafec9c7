"""Ticks, grid lines and axis names for the panels of an SVG figure."""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from .style import TEXT_COLOUR
from .svg import (
    FONT_SIZE,
    PIXELS_PER_POINT,
    TEXT_ZORDER,
    Box,
    Panel,
    SvgFigure,
    View,
    estimate_text_width,
)

type Ticks = Mapping[float, str]  # labels by position

GRID_COLOUR = "#EEEEEE"
TICK_FONT_SIZE = 14
LABEL_GAP = 8  # pixels
LINE_HEIGHT = 1.2 * FONT_SIZE * PIXELS_PER_POINT  # pixels
MIN_TICK_SPACING = 48  # pixels


def format_ticks(positions: Iterable[float]) -> dict[float, str]:
    return {position: f"{position:zg}".replace("-", "−") for position in positions}


def choose_ticks(low: float, high: float, pixels_per_unit: float) -> dict[float, str]:
    """Return ticks in [low, high] whose step is 1, 2 or 5 times a power of 10.

    The step is the smallest that leaves room for the labels, and is an integer if possible.
    """
    low, high = sorted((low, high))
    min_step = max(MIN_TICK_SPACING / abs(pixels_per_unit), float(high - low >= 2))
    while True:
        power = 10.0 ** math.floor(math.log10(min_step))
        step = next(m * power for m in (1, 2, 5, 10) if m * power >= min_step)
        indices = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
        ticks = format_ticks(i * step for i in indices)
        if _measure_widest_label(ticks) + LABEL_GAP <= step * abs(pixels_per_unit):
            return ticks
        min_step = 1.5 * step


def _measure_widest_label(ticks: Ticks) -> float:
    return estimate_text_width(max(ticks.values(), key=len, default=""), TICK_FONT_SIZE)


def draw_grid(
    panel: Panel, xs: Iterable[float], ys: Iterable[float], colour: str, width: float = 1
) -> None:
    """Draw a vertical line across `panel` at each of `xs`, and a horizontal one at each of `ys`."""
    left, right, bottom, top = panel.view
    lines = [[(x, bottom), (x, top), (np.nan, np.nan)] for x in xs]
    lines += [[(left, y), (right, y), (np.nan, np.nan)] for y in ys]
    panel.draw_polyline(np.reshape(lines, (-1, 2)).T, colour, width, zorder=1)


def draw_axis_labels(panel: Panel, x_ticks: Ticks, y_ticks: Ticks, names: Sequence[str]) -> None:
    """Draw the tick labels and the two axis `names`, below and to the left of `panel`."""
    left, right, bottom, top = panel.view
    for x, text in x_ticks.items():
        panel.draw_text((x, bottom), text, TICK_FONT_SIZE, offset=(0, 0.6 * LINE_HEIGHT))
    for y, text in y_ticks.items():
        panel.draw_text((left, y), text, TICK_FONT_SIZE, anchor="end", offset=(-LABEL_GAP, 0))
    x_name, y_name = names
    panel.draw_text(((left + right) / 2, bottom), x_name, offset=(0, 1.45 * LINE_HEIGHT))
    distance = _measure_widest_label(y_ticks) + LABEL_GAP + LINE_HEIGHT / 2
    distance = min(distance, panel.bounds[0] - LINE_HEIGHT / 2)  # stay inside the figure
    middle = left, (bottom + top) / 2
    panel.draw_text(middle, y_name, offset=(-distance, 0), vertical=len(y_name) > 2)


def draw_title(panel: Panel, title: str) -> None:
    """Draw the lines of `title` above `panel`."""
    left, right, _, top = panel.view
    for index, line in enumerate(reversed(title.split("\n"))):
        panel.draw_text(((left + right) / 2, top), line, offset=(0, -(index + 0.7) * LINE_HEIGHT))


def draw_chart_axes(chart: Panel, x_ticks: Ticks, y_ticks: Ticks, names: Sequence[str]) -> None:
    """Draw an axis line, ticks and a name on the left and on the bottom of `chart`."""
    left, right, bottom, top = chart.view
    draw_grid(chart, x_ticks, y_ticks, GRID_COLOUR)
    corner = [[left, left, right], [top, bottom, bottom]]
    chart.draw_polyline(corner, TEXT_COLOUR, 0.8, zorder=TEXT_ZORDER)
    draw_axis_labels(chart, x_ticks, y_ticks, names)


def draw_plane_axes(plane: Panel, names: Sequence[str] = "xy", has_y_labels: bool = True) -> None:
    """Draw a grid, the two axes through the origin, a border, ticks and the axis `names`."""
    left, right, bottom, top = plane.view
    x_ticks, y_ticks = (
        choose_ticks(*limits, plane.scale[0]) for limits in ((left, right), (bottom, top))
    )
    draw_grid(plane, x_ticks, y_ticks, GRID_COLOUR)
    draw_grid(plane, [0], [0], "#999999")
    border = [[left, left, right, right, left], [top, bottom, bottom, top, top]]
    plane.draw_polyline(border, "#BBBBBB", 0.8, zorder=TEXT_ZORDER)
    x_labels = {  # only those within the panel, which cannot touch a neighbouring panel's
        x: text
        for x, text in x_ticks.items()
        if estimate_text_width(text, TICK_FONT_SIZE) / 2
        <= min(abs(x - left), abs(x - right)) * abs(plane.scale[0])
    }
    y_labels, y_name = (y_ticks, names[1]) if has_y_labels else ({}, "")
    draw_axis_labels(plane, x_labels, y_labels, (names[0], y_name))


def add_plane_panel(fig: SvgFigure, box: Box, view: View) -> Panel:
    """Add the largest panel that fits at the centre of `box` and has equal x and y scales."""
    corner, size = np.array(box[:2]), np.array(box[2:])
    extent = np.abs([view[1] - view[0], view[3] - view[2]]) / fig.size
    fitted_size = extent * (size / extent).min()
    (left, bottom), (width, height) = corner + (size - fitted_size) / 2, fitted_size
    return fig.add_panel((left, bottom, width, height), view)
