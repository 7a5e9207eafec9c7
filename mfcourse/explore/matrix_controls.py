"""Controls, presets and readouts for the explorers of a 2 x 2 matrix."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..plots.formatting import format_number
from ..plots.geometry import is_zero, wrap_angle
from ..plots.plane import UNIT_CIRCLE
from ..plots.style import FIGURE_WIDTH, GREY, TEXT_COLOUR
from ..plots.svg import Panel, SvgFigure, View
from ..plots.svg_axes import Ticks, add_plane_panel, draw_chart_axes, draw_plane_axes, format_ticks
from .controls import Control, Slider, make_slider_values
from .explorer import Explorer
from .handles import Handle

MAX_ENTRY = 10  # with larger entries the unit circle is too small to see beside its image
ANGLE_STEP = 3  # degrees between the values of an angle slider
ENTRY_LABELS = {"a": "top left", "b": "top right", "c": "bottom left", "d": "bottom right"}
PRESET_ENTRIES = {
    "identity": (1, 0, 0, 1),
    "stretch": (2, 0, 0, 0.5),
    "rotation": (0.6, -0.8, 0.8, 0.6),
    "reflection": (0, 1, 1, 0),
    "shear": (1, 1, 0, 1),
    "symmetric": (2, 1, 1, 2),
    "singular": (1, 2, 0.5, 1),
    "zero": (0, 0, 0, 0),
}
PRESET_MATRICES = {name: np.reshape(entries, (2, 2)) for name, entries in PRESET_ENTRIES.items()}
DEFAULT_PRESETS = {
    name: M for name, M in PRESET_MATRICES.items() if name not in ("identity", "stretch", "zero")
}
ANGLE_LIMITS = (-360, 360)  # of a typed angle, in degrees
FIGURE_HEIGHT = 4.4  # inches
PLANE_BOX, PANEL_LEFT = (0.076, 0.12, 0.53, 0.855), 0.615  # as fractions of the figure


def create_full_width_slider(
    name: str,
    values: Sequence[float],
    start: float,
    format: str,
    keep: Sequence[float] = (),
    limits: tuple[float, float] | None = None,
) -> Slider:
    """Return a slider that takes a whole row, so the four below it are laid out as a matrix.

    It accepts any typed number within `limits`, which default to the ends of `values`.
    """
    limits = limits or (values[0], values[-1])
    return Slider(name, values, start, format, play=True, limits=limits, wide=True, keep=keep)


def create_angle_slider(
    name: str, start: float, target_angles: Iterable[Iterable[float]] = ()
) -> Slider:
    """Return a slider over [0°, 180°), which covers every line through the origin.

    `target_angles` has the angles to find for each preset. A deck keeps their nearest values.
    """
    keep = [
        slider_angle
        for targets in target_angles
        for slider_angle in _map_slider_angles_to_targets(targets)
    ]
    return create_full_width_slider(
        name,
        make_slider_values(0, 180 - ANGLE_STEP, ANGLE_STEP),
        start,
        "{:g}°",
        keep,
        ANGLE_LIMITS,
    )


def _map_slider_angles_to_targets(targets: Iterable[float]) -> dict[float, float]:
    """Return each of `targets` by the value of an angle slider that snaps to it."""
    targets_by_angle: dict[float, float] = {}
    for target in targets:
        slider_angle = wrap_angle(ANGLE_STEP * round(target / ANGLE_STEP), 0)
        # Of two targets within one step, the second takes the next value.
        if slider_angle in targets_by_angle:
            slider_angle = wrap_angle(
                slider_angle
                + ANGLE_STEP * np.sign(wrap_angle(target - targets_by_angle[slider_angle], -90)),
                0,
            )
        targets_by_angle[slider_angle] = target
    return targets_by_angle


def snap_angle(angle: float, targets: Iterable[float]) -> float:
    """Return `angle`, or the one of `targets` for which it is the nearest slider value."""
    return angle + wrap_angle(_map_slider_angles_to_targets(targets).get(angle, angle) - angle, -90)


def describe_snap(angle: float, snapped_angle: float) -> str:
    """Return a suffix for a caption that names both angles, or "" if they print as equal."""
    before, after = format_degrees(angle), format_degrees(snapped_angle)
    return "" if before == after else f" The angle {before} snaps to {after}."


def format_compact(x: float) -> str:
    """Format `x` with two decimals and no trailing zeros; with more if it would print as "0"."""
    if is_zero(x):
        return "0"
    return (
        format_number(x, max(2, 1 - int(np.floor(np.log10(abs(x)) + 1e-9)))).rstrip("0").rstrip(".")
    )


def format_vector(v: ArrayLike) -> str:
    """Format `v` as "(x, y)"."""
    return f"({', '.join(map(format_compact, np.ravel(v)))})"


def format_degrees(angle: float) -> str:
    """Format `angle` with one decimal, or with more if it is below 1°."""
    return f"{format_compact(angle if abs(angle) < 1 else round(angle, 1))}°"


def describe_rotation(angle: float) -> str:
    """Format a signed `angle` as, for example, "30° clockwise"."""
    return f"{format_degrees(abs(angle))} {'clockwise' if angle < 0 else 'anticlockwise'}"


def compute_enclosing_axis_limits(points: np.ndarray) -> View:
    """Return the smallest view with PLANE_BOX's aspect ratio around `points` (2 x n)."""
    low, high = points.min(axis=1), points.max(axis=1)
    box = np.array([PLANE_BOX[2] * FIGURE_WIDTH, PLANE_BOX[3] * FIGURE_HEIGHT])
    half_size = 0.54 * box * ((high - low) / box).max()
    (left, bottom), (right, top) = (low + high) / 2 - half_size, (low + high) / 2 + half_size
    return left, right, bottom, top


def create_plane_figure(view: View) -> tuple[SvgFigure, Panel, Panel]:
    """Return a blank figure, its plane, and a panel on the right with limits [0, 1]."""
    fig = SvgFigure(FIGURE_HEIGHT, breakpoints=[PANEL_LEFT])
    return (
        fig,
        add_plane_panel(fig, PLANE_BOX, view),
        fig.add_panel((PANEL_LEFT, 0, 1 - PANEL_LEFT, 1)),
    )


def add_angle_chart(fig: SvgFigure) -> Panel:
    """Add a blank chart in the lower part of the panel, for `draw_angle_chart_axes`."""
    return fig.add_panel((0.705, 0.135, 0.27, 0.56))


def draw_angle_chart_axes(
    chart: Panel, y_limits: tuple[float, float], y_ticks: Ticks, names: Sequence[str]
) -> None:
    """Set the view of `chart` and draw its axes, with an angle from 0° to 180° on the x axis."""
    chart.view = (-4, 184, *y_limits)
    draw_chart_axes(chart, format_ticks(range(0, 181, 45)), y_ticks, names)


def draw_matrix_equation(
    panel: Panel,
    x: float,
    y: float,
    name: str,
    A: np.ndarray,
    colours: Sequence[str] = (TEXT_COLOUR, TEXT_COLOUR),
) -> None:
    """Draw `name = A` in brackets centred on (x, y), with one of `colours` for each column."""
    panel.draw_text((x - 0.26, y), f"{name} =", 16, anchor="end")
    for (i, j), entry in np.ndenumerate(A):
        position = x + 0.22 * j - 0.11, y + 0.035 - 0.07 * i
        panel.draw_text(position, format_compact(entry), colour=colours[j])
    x_offsets = np.array([0.215, 0.235, 0.235, 0.215, np.nan])
    y_values = [y + 0.075, y + 0.075, y - 0.075, y - 0.075, np.nan]
    panel.draw_polyline([[*(x - x_offsets), *(x + x_offsets)], y_values * 2], TEXT_COLOUR, 1.3)


def _validate_matrix_entries(A: ArrayLike) -> tuple[float, ...]:
    """Return the entries a, b, c and d of `A`; raise ValueError if it cannot be drawn."""
    A = np.asarray(A, dtype=float)
    if A.shape != (2, 2):
        raise ValueError(f"A must be a 2 x 2 matrix, but has shape {A.shape}.")
    if not np.all(np.abs(A) <= MAX_ENTRY):
        raise ValueError(f"The entries of A must be numbers from −{MAX_ENTRY} to {MAX_ENTRY}.")
    return tuple(A.ravel().tolist())


def _compute_matrix_entry_bound(matrices: np.ndarray) -> int:
    """Return the least integer, from 2 up, that bounds the entries of `matrices`."""
    return max(2, int(np.ceil(np.abs(matrices).max())))


class MatrixControls:
    """A figure, with four sliders and two column handles that set a 2 x 2 matrix.

    `others` replaces DEFAULT_PRESETS. The view contains every position of the columns, and the
    image of `outline` under each preset. It widens for a typed entry beyond the sliders' range.
    """

    def __init__(
        self,
        A: ArrayLike,
        others: Mapping[str, ArrayLike] | None = None,
        outline: np.ndarray = UNIT_CIRCLE,
    ) -> None:
        self.start = _validate_matrix_entries(A)
        preset_entries = {
            name: _validate_matrix_entries(M) for name, M in (others or DEFAULT_PRESETS).items()
        }
        self.presets = {"start": self.start, **preset_entries}
        self.matrices = np.reshape(list(self.presets.values()), (-1, 2, 2))
        self._outline = outline
        self.limit = _compute_matrix_entry_bound(self.matrices)
        self._default_view = self._compute_view_limits(self.matrices)
        self.fig, self.plane, self.panel = create_plane_figure(self._default_view)
        self._default_axes = Panel(self.plane.bounds, self._default_view)  # copied to each frame
        draw_plane_axes(self._default_axes)

    def _compute_view_limits(self, matrices: np.ndarray) -> View:
        corners = _compute_matrix_entry_bound(matrices) * np.array([[-1, 1], [-1, 1]])
        return compute_enclosing_axis_limits(np.hstack([*(matrices @ self._outline), corners]))

    def get_matrix_entry_bound(self, A: np.ndarray) -> int:
        """Return the sliders' `limit`, or a larger one if `A` has a typed entry beyond it."""
        return max(self.limit, _compute_matrix_entry_bound(A))

    def _draw_axes(self, A: np.ndarray) -> None:
        if self.get_matrix_entry_bound(A) > self.limit:
            self.plane.view = self._compute_view_limits(np.array([*self.matrices, A]))
            draw_plane_axes(self.plane)
        else:
            self.plane.view = self._default_view
            self.plane.elements += self._default_axes.elements

    def draw_column_vector_markers(self, A: np.ndarray) -> None:
        """Mark the columns of `A`, for a figure that has no arrows under the two handles."""
        self.plane.draw_markers(A, GREY, 8, "s")

    def create_explorer(
        self,
        draw: Callable[..., str],
        main_control: Mapping[str, Control],
        alt: str,
        **options: Any,
    ) -> Explorer:
        """Return an explorer whose `draw` takes the matrix, and `main_control` by keyword."""

        def draw_frame(a: float, b: float, c: float, d: float, **main_value: float) -> str:
            A = np.array([[a, b], [c, d]], dtype=float)
            self._draw_axes(A)
            return draw(A, **main_value)

        values, limits = make_slider_values(-self.limit, self.limit, 0.1), (-MAX_ENTRY, MAX_ENTRY)
        sliders = {
            name: Slider(f"{name}, {position}", values, entry, "{:zg}", limits=limits)
            for (name, position), entry in zip(ENTRY_LABELS.items(), self.start)
        }
        columns = [
            Handle("column 1", self.plane, ["a", "c"]),
            Handle("column 2", self.plane, ["b", "d"]),
        ]
        return Explorer(
            self.fig,
            draw_frame,
            {**main_control, **sliders},
            alt,
            {name: dict(zip(ENTRY_LABELS, entries)) for name, entries in self.presets.items()},
            handles=[*columns, *options.pop("handles", [])],
            **options,
        )
