"""Explorers of the comedy and horror table: imputation, latent factors and folding in."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from mfcourse.explore.controls import Choice, Slider, make_slider_values
from mfcourse.explore.explorer import Explorer
from mfcourse.files.ratings import comedy_horror
from mfcourse.linalg import svd
from mfcourse.plots.canvas import figure
from mfcourse.plots.formatting import format_number
from mfcourse.plots.grids import configure_matrix_axes, draw_block_outline, draw_matrix
from mfcourse.plots.style import (
    BLUE,
    GREY,
    ORANGE,
    TEXT_COLOUR,
    styled,
)
from mfcourse.plots.text_images import label

from .map_labels import FILMS, VIEWERS, describe_predictions
from .own_ratings import create_newcomer_explorer, create_rating_table_explorer
from .taste_maps import configure_factor_map_axes, draw_labelled_points

R = comedy_horror().to_numpy()
UNKNOWN = np.isnan(R)
LESSON_FILLERS = (3.75, 3.875)


def _fill_unknown_ratings(values: Any = LESSON_FILLERS) -> np.ndarray:
    A = R.copy()
    A[UNKNOWN] = values
    return A


def _configure_table_axes(ax: Axes) -> None:
    configure_matrix_axes(ax, R.shape, VIEWERS, FILMS, aspect="auto")
    ax.set_ylabel("viewer")


@styled
def filler() -> Explorer:
    """Show how the two predictions depend on the rank and on the imputed value.

    Returns
    -------
    Explorer
        With sliders `k` and `filler`.
    """
    filler_values = make_slider_values(0, 5, 0.25)
    fillers: dict[Any, Any] = {"ours": LESSON_FILLERS, "mean": np.nanmean(R)}
    fillers |= {f"{value:g}": value for value in filler_values}
    svds = {name: svd(_fill_unknown_ratings(value)) for name, value in fillers.items()}
    line_styles = [
        ("viewer 1, Silent Hill", BLUE, "-", "o"),
        ("viewer 6, Ju-on", ORANGE, "--", "s"),
    ]

    fig, (table_ax, chart) = figure(1, 2, height=4.1, width_ratios=[6, 5])
    _configure_table_axes(table_ax)
    table_ax.set_title("the truncation Aₖ")
    chart.set(xlabel="filler", ylabel="prediction", xlim=(-0.15, 5.15), ylim=(-0.3, 7.6))
    chart.set_yticks(range(6))
    chart.plot([0, 5], [0, 5], ":", color=GREY, label="the filler itself")
    for name, colour, line_style, marker in line_styles:
        chart.plot([], [], line_style, color=colour, marker=marker, label=name)
    chart.legend(loc="upper left", labelspacing=0.2, borderaxespad=0)

    def draw_frame(k: int, filler: str) -> str:
        Ak = svds[filler].approx(k)
        draw_matrix(table_ax, Ak, decimals=None, limits=(0, 5))
        curves = np.array([svds[f"{value:g}"].approx(k)[UNKNOWN] for value in filler_values]).T
        current_fillers = np.broadcast_to(fillers[filler], 2)
        for (i, j), curve, x, (_, colour, line_style, marker) in zip(
            np.argwhere(UNKNOWN).tolist(), curves, current_fillers, line_styles
        ):
            draw_block_outline(table_ax, i, j)
            for film, value in enumerate(Ak[i]):  # only rows with an unknown entry are labelled
                label(table_ax, film, i, format_number(value, 1), color="black")
            chart.plot(filler_values, curve, line_style, color=colour)
            chart.plot(
                x, Ak[i, j], marker, color=colour, markersize=11, markeredgecolor=TEXT_COLOUR
            )
        slopes = (curves[:, -1] - curves[:, 0]) / 5
        return (
            f"Rank {k}, filled with {current_fillers[0]:.4g} and {current_fillers[1]:.4g}, "
            f"predicts {describe_predictions(Ak[UNKNOWN])}. One more star of filler adds, on "
            f"average, {format_number(slopes[0])} and {format_number(slopes[1])}."
            + (" With every term kept, the prediction is the filler." if k == len(FILMS) else "")
        )

    return Explorer(
        fig,
        draw_frame,
        {
            "k": Slider("rank k", range(1, len(FILMS) + 1), 2),
            "filler": Slider("filler", list(fillers), format="{}"),
        },
        alt="The table at rank k, beside a chart of the two predictions against the filler.",
        presets={
            f"fill with {name}": {"filler": value}
            for name, value in [("3.75 and 3.875", "ours"), ("zeros", "0"), ("the mean", "mean")]
        },
    )


@styled
def change_a_rating() -> Explorer:
    """Change one entry of the imputed table, and show how every viewer's and film's factors move.

    Returns
    -------
    Explorer
        With a slider `rating`, and lists `viewer` and `film`.
    """
    A = _fill_unknown_ratings()
    before = svd(A, 2)
    fig, (table_ax, viewers_ax, films_ax) = figure(1, 3, height=4.1, width_ratios=[9, 7, 10])
    _configure_table_axes(table_ax)
    table_ax.tick_params("x", labelrotation=60)
    draw_matrix(table_ax, R, limits=(0, 5))
    maps = [
        (viewers_ax, before.U, VIEWERS, configure_factor_map_axes(viewers_ax, "viewers")),
        (films_ax, before.Vt.T, FILMS, configure_factor_map_axes(films_ax, "films")),
    ]
    for ax, points, _, _ in maps:
        ax.plot(*points.T, "o", color=GREY, fillstyle="none", markersize=8, markeredgewidth=0.8)

    def draw_frame(rating: int, viewer: int, film: str) -> str:
        i, j = viewer - 1, FILMS.index(film)
        changed = A.copy()
        changed[i, j] = rating
        after = svd(changed, 2)
        table_ax.plot(j, i, "s", color=TEXT_COLOUR, markersize=21)
        label(table_ax, j, i, rating, color="white", bold=True)
        for (ax, old_points, names, label_x), new_points, row in zip(
            maps, (after.U, after.Vt.T), (i, j)
        ):
            ax.plot(
                *np.transpose([old_points[row], new_points[row]]), color=TEXT_COLOUR, linewidth=2.5
            )
            draw_labelled_points(ax, new_points, names, label_x)
        return (
            f"Viewer {viewer} gives {film} a {rating} in place of {A[i, j]:g}. Their taste goes "
            f"from {format_number(before.U[i, 1])} to {format_number(after.U[i, 1])}, and the "
            f"film's kind from {format_number(before.Vt[1, j])} to "
            f"{format_number(after.Vt[1, j])}; hollow circles mark the old positions. "
            f"Rank 2 now predicts {describe_predictions(after.approx(2)[UNKNOWN])}."
        )

    explorer = Explorer(
        fig,
        draw_frame,
        {
            "rating": Slider("new rating", range(1, 6), 5),
            "viewer": Choice("by viewer", VIEWERS, 3),
            "film": Choice("of the film", FILMS, "Cabin"),
        },
        alt="The table with one rating changed, and the maps of viewers and films that result.",
        presets={
            f"viewer {viewer}: {rating} for {film}": {
                "rating": rating,
                "viewer": viewer,
                "film": film,
            }
            for viewer, film, rating in [(3, "Cabin", 5), (1, "Silent Hill", 2)]
        },
    )
    start = explorer.start
    start_edit = start["viewer"] - 1, FILMS.index(start["film"]), start["rating"]
    explorer.factory = partial(create_rating_table_explorer, A, UNKNOWN, start_edit)
    return explorer


@styled
def eleventh_viewer() -> Explorer:
    """Fold in a new viewer from their ratings, and predict their rating of all eight films.

    Returns
    -------
    Explorer
        With a slider for each film, named by its title.
    """
    return create_newcomer_explorer(_fill_unknown_ratings())
