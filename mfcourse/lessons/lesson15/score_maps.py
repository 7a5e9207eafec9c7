"""Scatter plots of the first two principal component scores."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from mfcourse.explore.controls import Choice, Slider
from mfcourse.explore.explorer import Explorer
from mfcourse.linalg import svd
from mfcourse.plots.canvas import Picture, figure, render_picture
from mfcourse.plots.style import BLUE, COLOURS, GREY, LIGHT_GREY, styled
from mfcourse.plots.text_images import label
from mfcourse.support.arguments import validate_matrix

UNIT_FACTORS = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000, 3000, 10_000)


def _plot_pca_scores_by_class(ax: Axes, classes: Mapping[str, np.ndarray]) -> list[Line2D]:
    """Plot the first two score columns of each class on `ax`, and return the legend handles."""
    return [
        ax.plot(Z[:, 0], Z[:, 1], marker, color=colour, markersize=5, alpha=0.8, label=name)[0]
        for (name, Z), colour, marker in zip(classes.items(), cycle(COLOURS), cycle("o^sPv"))
    ]


@styled
def score_map(
    classes: Mapping[str, np.ndarray], alt: str, others: np.ndarray | None = None
) -> Picture:
    """Plot the first two scores of each class, with equal scales on both axes.

    Parameters
    ----------
    classes : mapping of str to ndarray
        The scores of each class, by its legend label. Each array has at least two columns.
    alt : str
        Alternative text for the picture.
    others : ndarray, optional
        Further scores, drawn in grey behind the classes.

    Returns
    -------
    Picture
    """
    fig, ax = figure(height=4.6, width=8)
    _plot_pca_scores_by_class(ax, classes)
    if others is not None:
        ax.plot(others[:, 0], others[:, 1], ".", color=LIGHT_GREY, zorder=1, label="the others")
    ax.set(xlabel="score on component 1", ylabel="score on component 2")
    ax.set_aspect("equal", adjustable="datalim")
    fig.legend(loc="outside right center", markerscale=2)
    return render_picture(fig, alt)


@styled
def column_units(A: np.ndarray, names: Sequence[str], labels: np.ndarray) -> Explorer:
    """Explore how the unit of one column changes PCA, with and without standardising.

    Parameters
    ----------
    A : ndarray of shape (m, n)
        The table. No column may be constant.
    names : sequence of str
        The name of each column.
    labels : ndarray of shape (m,)
        The class of each row.

    Returns
    -------
    Explorer
        Its controls are `factor`, `column` and `standardise`.
    """
    A, names = validate_matrix(A), list(names)
    X = A - A.mean(axis=0)
    if (len(labels), len(names)) != A.shape:
        raise ValueError(
            f"A has shape {A.shape}, but there are {len(labels)} labels and {len(names)} names; "
            "give a label for each row and a name for each column."
        )
    if not np.ptp(A, axis=0).all() or np.linalg.matrix_rank(X) < 2:
        raise ValueError("Every column of A must vary, and the centred A must have rank 2 or more.")
    class_masks = {f"class {c}": labels == c for c in np.unique(labels)}
    column_indices = np.arange(len(names))

    fig, (loading_axes, score_axes) = figure(1, 2, height=4.4, width_ratios=(2, 3))
    loading_axes.set(
        xlim=(-0.75, 1.05), ylim=(len(names) - 0.4, -0.6), xlabel="loading on component 1"
    )
    loading_axes.set_yticks(column_indices, names, parse_math=False)
    loading_axes.axvline(0, color=GREY, linewidth=1)
    score_axes.set(xlim=(-4, 4.7), ylim=(-4, 5.5))
    score_axes.set(
        xlabel="score 1, in standard deviations", ylabel="score 2, in standard deviations"
    )
    legend_handles = _plot_pca_scores_by_class(
        score_axes, dict.fromkeys(class_masks, np.empty((0, 2)))
    )
    score_axes.legend(
        handles=legend_handles,
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        ncols=3,
        markerscale=2,
        handletextpad=0,
        columnspacing=0.6,
        borderaxespad=0,
    )

    def draw_frame(factor: float, column: str, standardise: str) -> str:
        Y = X * np.where(column_indices == names.index(column), factor, 1)
        if standardise == "yes":
            Y = Y / Y.std(axis=0, ddof=1)
        U, s, Vt = svd(Y)
        signs = np.where(Vt[:2].sum(axis=1) < 0, -1, 1)  # fewer sign flips between frames
        Z, v = U[:, :2] * signs * np.sqrt(len(Y) - 1), Vt[0] * signs[0]
        _plot_pca_scores_by_class(score_axes, {name: Z[mask] for name, mask in class_masks.items()})
        loading_axes.hlines(column_indices, 0, v, color=BLUE, linewidth=12)
        heading = "standardised" if standardise == "yes" else "not standardised"
        label(score_axes, 1, 1, heading, ha="right", va="top", halo=True, in_axes=True)
        ratios, top_column = s**2 / np.sum(s**2), np.abs(v).argmax()
        return (
            f"Component 1 explains {ratios[0]:.1%} of the variance, and component 2 explains "
            f"{ratios[1]:.1%}. The largest loading on the first is {abs(v[top_column]):.2f}, for "
            f"{names[top_column]}."
        )

    return Explorer(
        fig,
        draw_frame,
        {
            "factor": Slider("multiplied by", UNIT_FACTORS, 1, format="{:,g}"),
            "column": Choice("column", names, names[X.std(axis=0).argmax()]),
            "standardise": Choice("standardise", ["no", "yes"]),
        },
        alt="The loadings of the first component, and the rows placed by their first two scores.",
        deck=["factor", "standardise"],
    )
