"""Scatter plots of film factors: by genre, under rotation, and for a class survey."""

import re
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from mfcourse.explore.controls import Choice, Slider, TextInput
from mfcourse.explore.explorer import Explorer
from mfcourse.explore.own_data import UploadExplorer
from mfcourse.explore.tables import Table
from mfcourse.files import Source
from mfcourse.files.films import film_names, load_films, no_such_film, search_films
from mfcourse.files.messages import format_count, quote_value
from mfcourse.files.ratings import load_ratings
from mfcourse.linalg import find_top_indices, svd
from mfcourse.plots.canvas import figure
from mfcourse.plots.formatting import format_number
from mfcourse.plots.labels import draw_point_labels
from mfcourse.plots.style import BLUE, GREY, LIGHT_GREY, ORANGE, TEXT_COLOUR, styled
from mfcourse.plots.text_images import label
from mfcourse.ratings import fit
from mfcourse.text import cosines

GENRES = ["Children", "Action", "Drama", "Sci-Fi", "Romance", "Crime", "Comedy", "Horror"]
POINT_COLOUR = "#B5B5B5"
MAX_SURVEY_USERS, MAX_SURVEY_FILMS = 2000, 200  # in a survey


def _build_genre_mask(titles: pd.Index) -> pd.DataFrame:
    """Return a Boolean frame with a row for each of `titles` and a column for each of GENRES."""
    text = load_films()["genres"].fillna("").set_axis(film_names())[titles]
    return pd.DataFrame({genre: text.str.contains(genre).astype(bool) for genre in GENRES})


def _configure_map_axes(ax: Axes, x_limit: float, y_limit: float) -> None:
    ax.set(xlim=(-x_limit, x_limit), ylim=(-y_limit, y_limit))
    ax.locator_params(nbins=5)
    ax.axhline(0, color=LIGHT_GREY, linewidth=1.2, zorder=0)
    ax.axvline(0, color=LIGHT_GREY, linewidth=1.2, zorder=0)


def _strip_year(title: str) -> str:
    return re.sub(r" \(\d{4}\)$", "", title)


@styled
def film_map(films: pd.DataFrame) -> Explorer:
    """Explore films as points on two factors, with one genre marked.

    Parameters
    ----------
    films : DataFrame
        A row of four or more factors for each title.

    Returns
    -------
    Explorer
        Its controls are `genre`, the vertical factor `other`, and the search text `find`.
    """
    Q, titles, genres = films.to_numpy(), films.index, _build_genre_mask(films.index)
    fig, ax = figure(height=4.2)
    x_limit, y_limit = 1.1 * np.abs(Q[:, 0]).max(), 1.05 * np.abs(Q[:, 1:4]).max()
    _configure_map_axes(ax, x_limit, y_limit)
    ax.set(xlabel="factor 1", ylabel="the other factor")

    def draw_frame(genre: str, other: int, find: str) -> str:
        points, has_genre = Q[:, [0, other - 1]], genres[genre].to_numpy()
        ax.plot(*points[~has_genre].T, ".", color=POINT_COLOUR, markersize=6)
        ax.plot(*points[has_genre].T, "^", color=BLUE, markersize=7)
        legend = f"▲ {genre}; factor {other} is vertical"
        label(ax, 0.01, 1, legend, color=BLUE, ha="left", va="top", in_axes=True)
        r = [format_number(np.corrcoef(has_genre, x)[0, 1]) for x in points.T]
        caption = (
            f"{has_genre.sum()} of {len(Q)} films are listed as {genre}. That label has a "
            f"correlation of {r[0]} with factor 1, and {r[1]} with factor {other}."
        )
        outermost = find_top_indices(np.hypot(*(points / [x_limit, y_limit]).T))
        labelled = outermost[has_genre[outermost]][:6]
        if find.strip():
            matches = search_films(find[:200], 50, typos=False)
            mapped_matches = [title for title in matches if title in titles]
            if mapped_matches:
                j = titles.get_loc(mapped_matches[0])
                labelled = find_top_indices(cosines(Q, Q[j]), 5)
                ax.plot(*points[j], "*", color=ORANGE, markersize=20, zorder=6)
                neighbours = "; ".join(map(_strip_year, titles[labelled[1:]]))
                caption = (
                    f"★ {mapped_matches[0]}. Nearest by cosine, over all {Q.shape[1]} factors: "
                    f"{neighbours}."
                )
            elif len(matches):
                caption = f"{matches.iloc[0]} has too few ratings to be on the map."
            else:
                caption = no_such_film(find[:200])
        ax.plot(*points[labelled].T, "o", color=TEXT_COLOUR, fillstyle="none", markersize=10)
        draw_point_labels(ax, points[labelled], map(_strip_year, titles[labelled]), points)
        return caption

    controls = {
        "genre": Choice("genre", GENRES),
        "other": Choice("vertical axis", [2, 3, 4], 3, "factor {}"),
        "find": TextInput("find a film", ["", "godfather", "toy story"]),
    }
    return Explorer(
        fig, draw_frame, controls, "Films as points on two factors, with one genre marked."
    )


@styled
def turned_map(films: pd.DataFrame, p: ArrayLike, film: str) -> Explorer:
    """Explore a rotation of two factors, which leaves every prediction unchanged.

    Parameters
    ----------
    films : DataFrame
        A row of two factors for each title.
    p : array_like
        One person's two factors.
    film : str
        The title whose product with `p` is shown.

    Returns
    -------
    Explorer
        Its control is `angle`, in degrees.
    """
    Q, titles, genres = films.to_numpy(), films.index, _build_genre_mask(films.index)
    j, limit = titles.get_loc(film), 1.12 * np.linalg.norm(np.vstack([Q, p]), axis=1).max()
    fig, (map_ax, bar_ax) = figure(1, 2, height=4.3, width_ratios=[1.15, 1])
    _configure_map_axes(map_ax, limit, limit)
    map_ax.set(xlabel="first factor", ylabel="second factor", aspect="equal")
    bar_ax.set(xlim=(-0.6, 0.6), ylim=(len(GENRES) - 0.5, -0.5))
    bar_ax.set(xlabel="correlation with the first factor", yticks=range(len(GENRES)))
    bar_ax.set_yticklabels(GENRES)
    bar_ax.axvline(0, color=GREY, linewidth=1)

    def draw_frame(angle: int) -> str:
        cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
        M = np.array([[cos, sin], [-sin, cos]])
        points, rotated_p = Q @ M, np.asarray(p) @ M
        map_ax.plot(*points.T, ".", color=POINT_COLOUR, markersize=5)
        map_ax.plot(*points[j], "*", color=ORANGE, markersize=18, zorder=6)
        map_ax.plot(
            [0, rotated_p[0]], [0, rotated_p[1]], "-s", color=BLUE, markevery=[1], markersize=9
        )
        label(map_ax, 0.02, 1, "■ the viewer", color=BLUE, ha="left", va="top", in_axes=True)
        labelled = list(dict.fromkeys([j, points[:, 0].argmin(), points[:, 0].argmax()]))
        arrow = np.linspace(0, rotated_p, 20)
        draw_point_labels(
            map_ax, points[labelled], map(_strip_year, titles[labelled]), np.vstack([points, arrow])
        )
        r = np.corrcoef(points[:, 0], genres.to_numpy().T)[0, 1:]
        for sign, colour in (r > 0, BLUE), (r <= 0, ORANGE):
            bar_ax.hlines(np.flatnonzero(sign), 0, r[sign], color=colour, linewidth=18)
        terms = " + ".join(
            f"({format_number(a)})({format_number(b)})" for a, b in zip(rotated_p, points[j])
        )
        return (
            f"Rotated by {angle}°, the first factor “means” {GENRES[r.argmax()]} against "
            f"{GENRES[r.argmin()]}. For the viewer and {_strip_year(film)}, the two factors give "
            f"{terms} = {format_number(rotated_p @ points[j])} stars."
        )

    angle = Slider("angle", range(0, 360, 10), format="{}°", play=True)
    alt = "The film map, rotated, beside each genre's correlation with its first factor."
    return Explorer(fig, draw_frame, {"angle": angle}, alt)


@styled
def class_survey(ratings: pd.DataFrame) -> UploadExplorer:
    """Explore a rank-2 factorisation of a survey, which an upload can replace.

    Parameters
    ----------
    ratings : DataFrame
        The initial survey: the columns user, item and rating, for 3 to 2,000 people and 3 to
        200 films.

    Returns
    -------
    UploadExplorer
        Its control `person` selects whose predicted ratings are listed.
    """

    def load_survey(source: Source, **answers: Any) -> Explorer:
        return _create_survey_explorer(load_ratings(source, **answers))

    return UploadExplorer(_create_survey_explorer(ratings), load_survey, "a survey")


def _create_survey_explorer(ratings: pd.DataFrame) -> Explorer:
    m, n = ratings["user"].nunique(), ratings["item"].nunique()
    if not (3 <= m <= MAX_SURVEY_USERS and 3 <= n <= MAX_SURVEY_FILMS):
        raise ValueError(
            f"This survey has {format_count(m, 'respondent')} and {format_count(n, 'film')}. "
            f"The map takes 3 to {MAX_SURVEY_USERS:,} people and 3 to {MAX_SURVEY_FILMS} films."
        )
    ratings = ratings.assign(user=_anonymise_email_addresses(ratings["user"]))
    model = fit(ratings, "bayes", k=2, feedback="explicit")
    V = svd(model.Q).Vt.T  # rotate to the principal axes; predictions do not change
    P, Q = model.P @ V, model.Q @ V
    films = [str(film) for film in model.items]
    rated_items = ratings.groupby("user")["item"].agg(set)

    fig, ax = figure(height=4.3, width=6.2)
    _configure_map_axes(ax, *(1.25 * np.abs(np.vstack([P, Q])).max(axis=0) + 1e-3))
    ax.set(xlabel="factor 1", ylabel="factor 2", title="films ▲ and people ●")
    ax.plot(*P.T, "o", color=POINT_COLOUR, markersize=6)
    ax.plot(*Q.T, "^", color=BLUE, markersize=7)
    fig.canvas.draw()  # label positions are in pixels, so fix the layout first
    fig.set_layout_engine("none")
    outermost = find_top_indices(np.linalg.norm(Q, axis=1), 24)
    draw_point_labels(
        ax, Q[outermost], [_strip_year(films[j]) for j in outermost], np.vstack([P, Q])
    )

    def draw_frame(person: object) -> tuple[str, Table]:
        i = model.users.get_loc(person)
        ax.plot(*P[i], "*", color=ORANGE, markersize=20)
        user_id, items = model.users[[i]], model.items
        stars, spread = model.predict(user_id, items), model.spread(user_id, items)
        unrated = [j for j in find_top_indices(stars) if items[j] not in rated_items[person]][:8]
        rows = [
            (_strip_year(films[j]), f"{format_number(stars[j], 1)} ± {spread[j]:.1f}")
            for j in unrated
        ]
        caption = (
            f"{m} people gave {len(ratings):,} ratings of {n} films. The star is "
            f"{quote_value(person)}, who rated {len(rated_items[person])} of the films."
        )
        return caption, Table(
            ["not yet seen", "stars"], rows, "<>", min_row_count=8, empty_text="None is left."
        )

    alt = "A survey's films and people on two factors, beside one person's predicted ratings."
    return Explorer(fig, draw_frame, {"person": Choice("person", model.users.tolist())}, alt)


def _anonymise_email_addresses(users: pd.Series) -> pd.Series:
    """Replace all `users` by numbers if any is an e-mail address, since a class sees the map."""
    if users.astype(str).str.contains(r"\S@\S+\.\w").any():
        return pd.Series(pd.factorize(users)[0] + 1, users.index)
    return users
