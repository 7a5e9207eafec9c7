"""Figure and explorer of a least-squares line."""

import numpy as np
from matplotlib.axes import Axes

from mfcourse.explore.controls import Slider, make_slider_values
from mfcourse.explore.explorer import Explorer
from mfcourse.explore.handles import Handle
from mfcourse.explore.tables import Table
from mfcourse.plots.canvas import Picture, figure, render_picture
from mfcourse.plots.lines import draw_markers, draw_polyline
from mfcourse.plots.style import BLUE, GREY, ORANGE, SKY_BLUE, TEXT_COLOUR, styled
from mfcourse.plots.text_images import label


def _draw_least_squares_line(ax: Axes, t: np.ndarray, b: np.ndarray) -> tuple[float, float]:
    """Draw the points, their least-squares line and the residuals. Return (intercept, slope)."""
    slope, intercept = np.polyfit(t, b, 1)
    x_limits = np.array(ax.get_xlim())
    draw_polyline(ax, [x_limits, intercept + slope * x_limits], BLUE, 2.5)
    for time, height in zip(t, b):
        draw_polyline(
            ax, [[time, time], [height, intercept + slope * time]], ORANGE, 2.5, linestyle=":"
        )
    draw_markers(ax, [t, b], TEXT_COLOUR)
    return intercept, slope


@styled
def fit_as_projection() -> Picture:
    """Draw the fit to (0, 1), (1, 5) and (2, 3), beside the same fit as a projection in ℝ³.

    Returns
    -------
    Picture
    """
    t, b = np.array([0, 1, 2]), np.array([1, 5, 3])
    fig, (left, right) = figure(1, 2, height=4.2, width_ratios=[2, 3])
    left.set(xlim=(-0.4, 2.4), ylim=(0, 5.6), xticks=t, xlabel="time t", ylabel="reading b")
    left.set_title("three points in the plane")
    intercept, slope = _draw_least_squares_line(left, t, b)
    for time, height, fitted in zip(t, b, intercept + slope * t):
        residual_text = f"{height - fitted:+.0f}".replace("-", "−")
        label(
            left,
            time + 0.05,
            (height + fitted) / 2,
            residual_text,
            size=15,
            color=ORANGE,
            ha="left",
        )

    # In the basis of Q, the two columns span the plane z = 0 and the residual is vertical.
    R = np.linalg.qr(np.column_stack([np.ones(3), t, b])).R
    oblique = np.array([[1, 0.1, 0], [-0.12, 0.75, 1.2]])
    ones, times, b_point = (oblique @ (np.sign(np.diag(R))[:, None] * R)).T
    projection = intercept * ones + slope * times
    right.set(xlim=(-1, 7.9), ylim=(-1.9, 3.9), title="one vector b in ℝ³")
    right.set_axis_off()
    right.fill([-0.9, 6.4, 7.8, 0.5], [-0.8, -1.7, 1, 1.9], color=SKY_BLUE, alpha=0.2)
    for end, colour in [(ones, GREY), (times, GREY), (projection, BLUE), (b_point, TEXT_COLOUR)]:
        arrow_style = {"arrowstyle": "-|>", "color": colour, "lw": 2.5, "shrinkA": 0, "shrinkB": 0}
        right.annotate("", end, (0, 0), arrowprops=arrow_style)
    draw_polyline(right, np.transpose([projection, b_point]), ORANGE, 2.5, linestyle=":")
    right_angle = [0.93 * projection, 0.93 * projection + (0, 0.35), projection + (0, 0.35)]
    draw_polyline(right, np.transpose(right_angle), TEXT_COLOUR, 1)
    for position, text, colour in [
        (ones + (-0.7, -0.35), "(1, 1, 1)", TEXT_COLOUR),
        (times + (0.05, -0.05), "(0, 1, 2)", TEXT_COLOUR),
        (projection + (-1, -0.45), "Ax = (2, 3, 4)", BLUE),
        (b_point + (-1, 0.25), "b = (1, 5, 3)", TEXT_COLOUR),
        (b_point + (0.1, -1.2), "r = (−1, 2, −1)", ORANGE),
        ((3.6, -1), "column space", TEXT_COLOUR),
    ]:
        label(right, position[0], position[1], text, size=14, color=colour, ha="left")
    return render_picture(
        fig,
        "Left: a line misses three points by −1, 2 and −1. Right: the vector b stands above the "
        "plane of the two columns, and the residual meets that plane at a right angle.",
    )


@styled
def line_fit() -> Explorer:
    """Drag six points up and down, and watch their least-squares line and its residuals.

    Returns
    -------
    Explorer
        With one control for each point's height: `b0` to `b4`, and `b10`.
    """
    t = np.array([0, 1, 2, 3, 4, 10])
    names = [f"b{time}" for time in t]
    fig, ax = figure(height=4.2, width=6)
    ax.set(xlim=(-0.6, 10.6), ylim=(-1, 11), xlabel="time t", ylabel="reading b")

    def draw_frame(**heights: float) -> tuple[str, Table]:
        b = np.array([heights[name] for name in names])
        intercept, slope = _draw_least_squares_line(ax, t, b)
        r = b - (intercept + slope * t)
        terms = np.column_stack([r, t * r, r**2])
        rows = [
            [row_label, *(f"{term:z.2f}".replace("-", "−") for term in row)]
            for row_label, row in zip([*map(str, t), "sum"], [*terms, terms.sum(axis=0)])
        ]
        caption = (
            f"The line has intercept {intercept:z.2f} and slope {slope:z.2f}. Its height is "
            f"{intercept + 3 * slope:z.2f} at t = 3, and {intercept + 10 * slope:z.2f} at t = 10."
        )
        table = Table(["t", "r", "t × r", "r²"], rows, align=">>>>", bold=[len(t)])
        return caption.replace("-", "−"), table

    sliders = {
        name: Slider(
            f"b at t = {time}", make_slider_values(0, 10, 0.25), start, hidden=time not in (3, 10)
        )
        for name, time, start in zip(names, t.tolist(), [1, 4, 2, 6, 3, 7])
    }
    return Explorer(
        fig,
        draw_frame,
        sliders,
        alt="Six points, one far to the right, with their least-squares line and its residuals.",
        handles=[
            _create_vertical_drag_handle(ax, time, name) for time, name in zip(t.tolist(), names)
        ],
        deck={"b3": make_slider_values(0, 8, 1), "b10": make_slider_values(0, 10, 1)},
    )


def _create_vertical_drag_handle(ax: Axes, t: float, name: str) -> Handle:
    return Handle(f"the point at t = {t}", ax, [name], locate=lambda **heights: (t, heights[name]))
