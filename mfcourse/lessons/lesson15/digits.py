"""Explorers of the principal components of handwritten digits."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mfcourse.explore.controls import Slider, make_slider_values
from mfcourse.explore.explorer import Explorer
from mfcourse.explore.handles import Handle
from mfcourse.linalg import svd
from mfcourse.plots.canvas import figure
from mfcourse.plots.formatting import format_number
from mfcourse.plots.pixels import signed
from mfcourse.plots.style import BLUE, GREY, ORANGE, SKY_BLUE, styled
from mfcourse.plots.text_images import draw_photo
from mfcourse.support.arguments import validate_matrix

DIGIT_SHAPE, MAX_PIXEL_VALUE = (8, 8), 16


def _compute_pca(A: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return the mean row, scores, variances and components of `A`, omitting zero variances."""
    A = validate_matrix(A)
    if A.shape[1] != 64 or not np.ptp(A, axis=0).any():
        raise ValueError(f"A must have distinct rows of 64 pixels; its shape is {A.shape}.")
    mean = A.mean(axis=0)
    U, s, Vt = svd(A - mean)
    is_nonzero = s > 1e-9 * s[0]
    return mean, (U * s)[:, is_nonzero], s[is_nonzero] ** 2 / (len(A) - 1), Vt[is_nonzero]


def _create_panels(*titles: str) -> tuple[Figure, list[Axes]]:
    """Return a figure and its axes: three image panels with `titles`, and then a chart."""
    fig, _ = figure(0, height=4.2)
    fig.set_layout_engine("none")
    boxes = [(0, 0.53, 0.2, 0.38), (0, 0.03, 0.2, 0.38), (0.21, 0.03, 0.38, 0.88)]
    axes = [fig.add_axes(box, title=title) for box, title in zip(boxes, titles)]
    for ax in axes:
        ax.set_axis_off()
    return fig, [*axes, fig.add_axes((0.675, 0.15, 0.31, 0.76))]


def _draw_digit(ax: Axes, row: np.ndarray) -> None:
    draw_photo(ax, 1 - row.reshape(DIGIT_SHAPE) / MAX_PIXEL_VALUE)


@styled
def along_component(A: np.ndarray, labels: np.ndarray) -> Explorer:
    """Explore the mean digit plus a multiple of one principal component.

    Parameters
    ----------
    A : ndarray of shape (m, 64)
        An 8 x 8 digit in each row, with pixel values from 0 to 16.
    labels : ndarray of shape (m,)
        The class of each row.

    Returns
    -------
    Explorer
        Its controls are `score` (in standard deviations) and `component` (from 1).
    """
    mean, Z, variances, Vt = _compute_pca(A)
    classes = np.unique(labels)
    standardised_scores = Z / np.sqrt(variances)
    # Each is classes x components.
    lower_quartiles, medians, upper_quartiles = np.stack(
        [np.percentile(standardised_scores[labels == c], [25, 50, 75], axis=0) for c in classes],
        axis=1,
    )
    rows = np.arange(len(classes))

    fig, (mean_axes, component_axes, result_axes, chart) = _create_panels(
        "mean", "component", "mean + t √λ × component"
    )
    _draw_digit(mean_axes, mean)
    chart.set(xlim=(-3.2, 3.2), ylim=(len(classes) - 0.4, -1.4), xticks=range(-3, 4))
    chart.set(title="middle half of each class", xlabel="t, in standard deviations")
    chart.set_yticks(rows, classes, parse_math=False)
    chart.set_ylabel("digit")

    def draw_frame(score: float, component: int) -> str:
        i = component - 1
        draw_photo(component_axes, signed(Vt[i].reshape(DIGIT_SHAPE)))
        _draw_digit(result_axes, mean + score * np.sqrt(variances[i]) * Vt[i])
        chart.hlines(
            rows, lower_quartiles[:, i], upper_quartiles[:, i], color=SKY_BLUE, linewidth=10
        )
        chart.plot(medians[:, i], rows, "o", color=BLUE)
        chart.axvline(score, color=ORANGE)
        return (
            f"Component {component} explains {variances[i] / variances.sum():.1%} of the variance. "
            f"The score is {format_number(score)} standard deviations. Typical scores are "
            f"lowest for the digit {classes[medians[:, i].argmin()]}, and highest for "
            f"{classes[medians[:, i].argmax()]}."
        )

    return Explorer(
        fig,
        draw_frame,
        {
            "score": Slider("score t", make_slider_values(-3, 3, 0.25), 0, play=True),
            "component": Slider("component", range(1, len(Vt) + 1), log=True),
        },
        alt="The mean digit, a component, their combination, and each class's scores.",
        handles=[Handle("the score", chart, ["score"], locate=lambda score, **_: (score, -0.9))],
        deck={
            "score": make_slider_values(-3, 3, 0.5),
            "component": [i for i in (1, 2, 3, 30) if i <= len(Vt)],
        },
    )


@styled
def rebuilt_digit(A: np.ndarray) -> Explorer:
    """Explore the reconstruction of a digit from its first k scores.

    Parameters
    ----------
    A : ndarray of shape (m, 64)
        An 8 x 8 digit in each row, with pixel values from 0 to 16.

    Returns
    -------
    Explorer
        Its controls are `k` and `row`.
    """
    mean, Z, variances, Vt = _compute_pca(A)
    explained = np.cumsum([0, *variances]) / variances.sum()

    fig, (original_axes, component_axes, result_axes, chart) = _create_panels(
        "original", "component k", "reconstruction"
    )
    chart.plot(100 * explained, ":", color=GREY)
    chart.set(title="the whole table", xlabel="components k", ylabel="variance explained, %")
    chart.set_ylim(-3, 104)

    def draw_frame(k: int, row: int) -> str:
        _draw_digit(original_axes, mean + Z[row] @ Vt)
        _draw_digit(result_axes, mean + Z[row, :k] @ Vt[:k])
        if k:
            draw_photo(component_axes, signed(Vt[k - 1].reshape(DIGIT_SHAPE)))
        chart.plot(100 * explained[: k + 1], color=BLUE, linewidth=3)
        chart.plot(k, 100 * explained[k], "D", color=ORANGE, markersize=9)
        error = np.sqrt(np.sum(Z[row, k:] ** 2) / len(mean))
        return (
            f"With k = {k}, the root mean squared error of row {row} is {error:.1f}, on a scale of "
            f"0 to {MAX_PIXEL_VALUE}. In the whole table, {explained[k]:.1%} of the variance "
            "is explained."
        )

    return Explorer(
        fig,
        draw_frame,
        {
            "k": Slider("components k", range(len(Vt) + 1), min(2, len(Vt)), log=True),
            "row": Slider("row", range(len(Z)), min(5, len(Z) - 1)),
        },
        alt="A digit, its reconstruction from k components, and the variance that they explain.",
        deck={"k": None, "row": [0, min(5, len(Z) - 1)]},
    )
