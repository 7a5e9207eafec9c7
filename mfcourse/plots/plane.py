"""Drawings of the plane: a grid, shapes and vectors, transformed by a matrix."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import cycle

import numpy as np
from numpy.typing import ArrayLike

from .geometry import is_zero, make_unit_vector
from .label_layout import place_labels
from .style import AMBER, COLOURS, GREY, PURPLE, SKY_BLUE, TEXT_COLOUR
from .svg import Panel, estimate_text_width

LABEL_FONT_SIZE = 16

# Each shape is a 2 x n matrix with a point in every column, so A @ shape is its image.
# The letter F has no symmetry: it shows any rotation or reflection.
LETTER_F = 0.13 + 0.13 * np.array([[0, 1, 1, 2.8, 2.8, 1, 1, 3.6, 3.6, 0, 0],
                                [0, 0, 2, 2, 3, 3, 4, 4, 5, 5, 0]])  # fmt: skip
UNIT_SQUARE = np.array([[0, 1, 1, 0, 0], [0, 0, 1, 1, 0]])
UNIT_CIRCLE = make_unit_vector(np.linspace(0, 360, 91))
_VERTICAL_LINES = np.hstack([[[i, i, np.nan], [-10, 10, np.nan]] for i in range(-10, 11)])
GRID_LINES = np.hstack([_VERTICAL_LINES, _VERTICAL_LINES[::-1]])  # NaN separates the lines


@dataclass(frozen=True)
class Scene:
    """The contents of one drawing. `matrix` transforms only the shapes that `show` names."""

    matrix: ArrayLike = ((1, 0), (0, 1))
    show: str = ""  # any of: grid circle square shape
    arrows: Mapping[str, ArrayLike] = field(default_factory=dict)  # bold, from the origin
    inputs: Mapping[str, ArrayLike] = field(default_factory=dict)  # hollow, in the same colours
    walk: Sequence[ArrayLike] = ()  # dashed steps, tip to tail
    lines: Sequence[ArrayLike] = ()  # each is the line through the origin and this vector
    points: Mapping[str, ArrayLike] = field(default_factory=dict)
    dots: ArrayLike = ()  # n x 2, unnamed
    ghost: ArrayLike | None = None  # a second matrix, whose circle and shape are dotted in


def _draw_arrow(plane: Panel, v: np.ndarray, colour: str, hollow: bool) -> None:
    length, pixel = np.hypot(*v), 1 / plane.scale[0]
    if length < 2 * pixel:
        plane.draw_markers(v, colour)
        return
    head_length = min(17 * pixel, 0.6 * length)
    # A hollow arrow is the wider, so that both show when an input lies along its image.
    shaft_half_width, head_half_width = (
        (4 * pixel, 0.6 * head_length) if hollow else (1.2 * pixel, 0.38 * head_length)
    )
    along_axis = np.array([0, length - head_length, length - head_length, length])
    across_axis = np.array([shaft_half_width, shaft_half_width, head_half_width, 0])
    outline = np.array([[*along_axis, *along_axis[::-1]], [*across_axis, *-across_axis[::-1]]])
    cosine, sine = v / length
    rotation = np.array([[cosine, -sine], [sine, cosine]])
    plane.draw_polygon(
        rotation @ outline, "white" if hollow else colour, colour, 4 if hollow else 5
    )


def _draw_transformed_shapes(plane: Panel, scene: Scene) -> None:
    A, show = np.asarray(scene.matrix, dtype=float), scene.show.split()
    if unknown := set(show) - {"grid", "circle", "square", "shape"}:
        raise ValueError(f"A scene can show grid, circle, square and shape, not {min(unknown)}.")
    if "grid" in show:
        plane.draw_polyline(A @ GRID_LINES, "#A5D2EE", 1, zorder=1.5)
    if "square" in show:
        plane.draw_polygon(A @ UNIT_SQUARE, f"{SKY_BLUE}4D", SKY_BLUE)
    if "shape" in show:
        plane.draw_polygon(A @ LETTER_F, AMBER, "#8A5F00", 2.5)
    if "circle" in show:
        plane.draw_polyline(A @ UNIT_CIRCLE, TEXT_COLOUR, 1.8)
    for name, outline in (("circle", UNIT_CIRCLE), ("shape", LETTER_F)):
        if name in show and scene.ghost is not None:
            plane.draw_polyline(np.asarray(scene.ghost) @ outline, GREY, 1.3, linestyle=":")


def _sample_points_labels_must_avoid(scene: Scene, corners: np.ndarray) -> np.ndarray:
    """Return points (2 x n) on the shapes and vectors of `scene`, for labels to avoid."""
    tips = np.reshape([*scene.arrows.values(), *scene.inputs.values(), (0, 0)], (-1, 2))
    points = [np.linspace(0, tips, 30), np.linspace(corners[:-1], corners[1:], 30)]
    points += [np.outer(np.linspace(-3, 3, 40), np.asarray(v)) for v in scene.lines]
    points += [np.array(list(scene.points.values()))]
    for name, outline in (("circle", UNIT_CIRCLE[:, ::3]), ("shape", LETTER_F)):
        if name in scene.show:
            points.append((np.asarray(scene.matrix) @ outline).T)
    return np.vstack([part.reshape(-1, 2) for part in points]).T


def draw_linear_map_scene(plane: Panel, scene: Scene) -> None:
    """Draw `scene` on a panel from `add_plane_panel`."""
    _draw_transformed_shapes(plane, scene)
    extent = 2 * np.abs(plane.view).max()
    for v in np.array(scene.lines, dtype=float):
        if not is_zero(v):
            plane.draw_polyline(
                np.outer(v / np.hypot(*v), [-extent, extent]), PURPLE, 2, linestyle="-."
            )
    corners = np.cumsum(np.reshape([(0, 0), *scene.walk], (-1, 2)), axis=0)
    for i, colour in zip(range(len(scene.walk)), cycle(COLOURS)):
        plane.draw_polyline(corners[i : i + 2].T, colour, 2.5, linestyle="--", zorder=3)
    if np.size(scene.dots):
        plane.draw_markers(np.transpose(scene.dots), GREY, 4)
    names = []
    for vectors in (scene.arrows, scene.inputs):
        for (name, vector), colour in zip(vectors.items(), cycle(COLOURS)):
            v = np.asarray(vector, dtype=float)
            _draw_arrow(plane, v, colour, hollow=vectors is scene.inputs)
            names.append((name, v, colour))
    for name, point in scene.points.items():
        plane.draw_markers(point, TEXT_COLOUR)
        names.append((name, np.asarray(point, dtype=float), TEXT_COLOUR))
    if names:
        _draw_labels(plane, names, _sample_points_labels_must_avoid(scene, corners).T)


def _draw_labels(
    plane: Panel, labels: Sequence[tuple[str, np.ndarray, str]], obstacles: np.ndarray
) -> None:
    """Draw each of `labels` (a text, its point and its colour) clear of `obstacles` (n x 2)."""
    texts, points, colours = zip(*labels)
    widths = [estimate_text_width(str(text), LABEL_FONT_SIZE) for text in texts]
    half_sizes = np.array([(width / 2 + 4, LABEL_FONT_SIZE) for width in widths])
    flip_y = np.array([1, -1])  # `place_labels` has y upwards
    corners = np.reshape(plane.view, (2, 2)).T
    point_pixels, obstacle_pixels, corner_pixels = (
        flip_y * plane.convert_data_to_screen(part) for part in (points, obstacles, corners)
    )
    for index, centre, leader_line in place_labels(
        point_pixels, half_sizes, obstacle_pixels, np.sort(corner_pixels, axis=0), keep_all=True
    ):
        position = plane.convert_screen_to_data(flip_y * centre)
        plane.draw_text(position, str(texts[index]), LABEL_FONT_SIZE, colours[index], halo=True)
        if leader_line is not None:
            plane.draw_polyline(
                plane.convert_screen_to_data(flip_y * leader_line).T, TEXT_COLOUR, 0.9
            )
