"""Explorers of a user's own ratings: a new viewer, and an edited table. They need NumPy alone."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from mfcourse.explore.controls import Slider
from mfcourse.explore.explorer import Explorer
from mfcourse.explore.page_forms import PageForm
from mfcourse.explore.portable import portable
from mfcourse.linalg import svd
from mfcourse.plots.formatting import format_number
from mfcourse.plots.style import BLUE, GREEN, GREY, ORANGE, SKY_BLUE, TEXT_COLOUR
from mfcourse.plots.svg import Panel, SvgFigure
from mfcourse.plots.svg_axes import choose_ticks, draw_chart_axes, draw_title, format_ticks

from .map_labels import (
    FILMS,
    MAP_AXES,
    TASTE_LIMIT,
    VIEWERS,
    describe_predictions,
    spread_labels_vertically,
)

UNSEEN = "not seen"
STARS = range(1, 6)


def _draw_factor_map(
    panel: Panel, title: str, points: np.ndarray, names: Iterable[object], label_x: float
) -> None:
    """Draw the map `title` of MAP_AXES, with `points` (n x 2) and their names at `label_x`."""
    left, _, _, limit = panel.view
    x_ticks = choose_ticks(left, label_x, panel.scale[0])
    draw_chart_axes(panel, x_ticks, format_ticks([-0.4, 0, 0.4]), MAP_AXES[title][:2])
    draw_title(panel, title)
    for point, name, height in zip(points, names, spread_labels_vertically(points[:, 1], limit)):
        panel.draw_polyline(np.column_stack([point, (label_x, height)]), GREY, 0.6)
        panel.draw_text((label_x, height), str(name), 14, anchor="start", offset=(2, 0))
    panel.draw_markers(points[points[:, 1] >= 0].T, BLUE, 8)
    panel.draw_markers(points[points[:, 1] < 0].T, ORANGE, 7, "s")


def create_rating_table_explorer(
    A: np.ndarray, is_unknown: np.ndarray, start: tuple[int, int, int]
) -> Explorer:
    """Return the web edition's `change_a_rating`, in which every known rating can be edited.

    `A` is the imputed table. `start` is the row, column and rating of the initial edit.
    """
    before = svd(A, 2)
    original_table = np.where(is_unknown, np.array(None), A).tolist()
    start_table = [list(row) for row in original_table]
    start_table[start[0]][start[1]] = start[2]
    fig = SvgFigure(height=4.1, breakpoints=[0.46])
    panels = fig.add_panel((0.1, 0.15, 0.32, 0.76)), fig.add_panel((0.56, 0.15, 0.31, 0.76))

    def draw_frame(table: list[list[Any]] = start_table) -> str:
        changed = A.copy()
        changed[~is_unknown] = np.array(table, dtype=object)[~is_unknown]
        after = svd(changed, 2)
        signs = np.copysign(1, np.sum(after.Vt * before.Vt, axis=1))  # keep each axis's direction
        old_maps, new_maps = (before.U, before.Vt.T), (after.U * signs, after.Vt.T * signs)
        for panel, title, names, old, new in zip(
            panels, MAP_AXES, (VIEWERS, FILMS), old_maps, new_maps
        ):
            left, right = MAP_AXES[title][2]
            left, right = min(left, new[:, 0].min() - 0.01), max(right, new[:, 0].max() + 0.01)
            limit = max(TASTE_LIMIT, 1.1 * np.abs(new[:, 1]).max())
            panel.view = left, right, -limit, limit
            panel.draw_markers(old.T, GREY, 8)
            panel.draw_markers(old.T, "white", 6)
            for old_point, new_point in zip(old, new):
                panel.draw_polyline(np.column_stack([old_point, new_point]), TEXT_COLOUR, 2)
            _draw_factor_map(panel, title, new, names, right)
        return (
            f"Ratings changed: {np.count_nonzero(changed != A)}. Hollow circles mark the old "
            f"positions. Rank 2 predicts {describe_predictions(after.approx(2)[is_unknown])}."
        )

    explorer = Explorer(fig, draw_frame, {}, "The maps of viewers and films for the edited table.")
    options = {"rows": list(VIEWERS), "columns": FILMS, "choices": list(STARS)}
    tables = {"originalTable": original_table, "startTable": start_table}
    explorer.page_form = PageForm("table", options | tables)
    return explorer


def _describe_recommendation(ratings: np.ndarray, predicted: np.ndarray) -> str:
    """Name the best unrated film, with a warning if `ratings` cannot determine both factors."""
    unseen = np.isnan(ratings)
    if not unseen.any():
        rmse = np.sqrt(np.mean((predicted - ratings) ** 2))
        return f"You have seen them all, and two numbers give your ratings an RMSE of {rmse:.2f}."
    best = np.argmax(np.where(unseen, predicted, -np.inf))
    advice = f"Your best unseen film is {FILMS[best]}, at {format_number(predicted[best], 1)}."
    if (~unseen).sum() == 1:
        return f"{advice} But one rating cannot determine two numbers: rate another film."
    if unseen[:4].all() or unseen[4:].all():
        return f"{advice} But films of one kind cannot separate taste from generosity."
    return advice


@portable
def create_newcomer_explorer(A: np.ndarray) -> Explorer:
    """Return `eleventh_viewer` for the imputed table `A`."""
    U, s, Vt = svd(A, 2)
    Q = Vt.T * s
    rows, left, right = range(len(FILMS)), 0.05, 0.55
    fig = SvgFigure(height=4, breakpoints=[0.48])
    viewers = fig.add_panel((0.1, 0.15, 0.33, 0.76), (left, right, -TASTE_LIMIT, TASTE_LIMIT))
    _draw_factor_map(viewers, "viewers", U, VIEWERS, right)
    bars = fig.add_panel((0.62, 0.15, 0.36, 0.76), (0, 7.4, 7.6, -0.6))
    draw_chart_axes(bars, format_ticks(STARS), dict(zip(rows, FILMS)), ("stars", ""))
    draw_title(bars, "predicted (bars), given (◆)")

    def draw_frame(**slider_values: Any) -> str:
        ratings = np.array(
            [np.nan if slider_values[film] == UNSEEN else slider_values[film] for film in FILMS],
            dtype=float,
        )
        seen = ~np.isnan(ratings)
        if not seen.any():
            return "With no ratings there are no equations, and so no point on the map."
        p = np.linalg.lstsq(Q[seen], ratings[seen])[0]
        predicted = Q @ p
        x, y = clipped_point = p.clip(
            [left + 0.02, -0.9 * TASTE_LIMIT], [right - 0.04, 0.9 * TASTE_LIMIT]
        )
        viewers.draw_text((x, y), "★", 24, GREEN, halo=True)
        viewers.draw_text((x, y + (0.11 if y < 0.4 else -0.11)), "you", halo=True)
        for row, value in zip(rows, predicted):
            bars.draw_polyline([[0, np.clip(value, 0, 6)], [row, row]], SKY_BLUE, 17)
            colour = GREY if seen[row] else TEXT_COLOUR
            bars.draw_text((7.4, row), format_number(value, 1), colour=colour, anchor="end")
        bars.draw_markers(np.array([ratings, rows]), TEXT_COLOUR, 8, "D")
        off_map_suffix = "" if np.array_equal(clipped_point, p) else ", which is off the map"
        generosity, taste = map(format_number, p)
        advice = _describe_recommendation(ratings, predicted)
        return f"Your generosity is {generosity} and your taste {taste}{off_map_suffix}. {advice}"

    def make_preset(*ratings: int) -> dict[str, Any]:
        return {film: rating or UNSEEN for film, rating in zip(FILMS, ratings)}

    initial_ratings = make_preset(5, 0, 4, 0, 2, 0, 0, 0)
    return Explorer(
        fig,
        draw_frame,
        {film: Slider(film, [UNSEEN, *STARS], initial_ratings[film], "{}") for film in FILMS},
        alt="The map of viewers with a star for you, beside your predicted rating of each film.",
        presets={
            "comedy fan": initial_ratings,
            "horror fan": make_preset(1, 0, 0, 0, 5, 0, 4, 0),
            "likes everything": make_preset(5, 5, 0, 0, 5, 5, 0, 0),
            "two comedies only": make_preset(5, 0, 0, 2, 0, 0, 0, 0),
            "no ratings": make_preset(0, 0, 0, 0, 0, 0, 0, 0),
        },
        columns=3,
        deck=[],
    )
