"""The explorer of matrix completion against the fraction of known entries."""

from collections.abc import Callable

import numpy as np
from numpy.linalg import norm

from mfcourse.explore.controls import Choice, Slider
from mfcourse.explore.explorer import Explorer
from mfcourse.plots.canvas import figure
from mfcourse.plots.pixels import signed
from mfcourse.plots.style import BLUE, GREY, ORANGE, styled
from mfcourse.plots.text_images import draw_photo, label

MATRIX_SIZE, RANKS, KNOWN_PERCENTAGES = 50, (2, 4, 8), range(5, 85, 5)
RECOVERY_TOLERANCE = 0.001  # the relative error below which a completion counts as exact


@styled
def recovery(complete: Callable[[np.ndarray], np.ndarray]) -> Explorer:
    """Explore the completion error of random low-rank matrices as more entries become known.

    Parameters
    ----------
    complete : callable
        Takes a matrix with NaN for each unknown entry, and returns its completion.

    Returns
    -------
    Explorer
        Its controls are `percent` (of the entries known) and `rank`.
    """
    rng = np.random.default_rng(0)
    P, Q = rng.standard_normal((2, MATRIX_SIZE, max(RANKS)))
    reveal_order = rng.permutation(MATRIX_SIZE**2).reshape(MATRIX_SIZE, MATRIX_SIZE)
    known = {
        percent: reveal_order < MATRIX_SIZE**2 * percent / 100 for percent in KNOWN_PERCENTAGES
    }
    true_matrices = {rank: P[:, :rank] @ Q[:, :rank].T for rank in RANKS}
    completed = {
        (rank, percent): complete(np.where(known[percent], A, np.nan))
        for rank, A in true_matrices.items()
        for percent in KNOWN_PERCENTAGES
    }
    errors = {
        (rank, p): norm(X - true_matrices[rank]) / norm(true_matrices[rank])
        for (rank, p), X in completed.items()
    }

    fig, _ = figure(0, height=4.4)
    fig.set_layout_engine("none")
    corners = {
        "known entries": (0, 0.51),
        "completed": (0.2, 0.51),
        "the truth": (0, 0.01),
        "the error": (0.2, 0.01),
    }
    panels = [fig.add_axes((*corner, 0.2, 0.41), title=title) for title, corner in corners.items()]
    for ax in panels:
        ax.set_axis_off()
    chart = fig.add_axes((0.5, 0.14, 0.48, 0.82))
    chart.set(xlabel="known entries (%)", ylabel="relative error (%)", xlim=(0, 83), ylim=(-4, 104))

    def draw_frame(percent: int, rank: int) -> str:
        A, X, error = true_matrices[rank], completed[rank, percent], errors[rank, percent]
        limit = 2.5 * A.std()  # one colour scale for all four panels
        observed, *others = signed(np.clip([A, X, A, X - A], -limit, limit))
        observed[~known[percent]] = 60
        for ax, picture in zip(panels, [observed, *others]):
            draw_photo(ax, picture)

        degrees_of_freedom = rank * (2 * MATRIX_SIZE - rank)
        chart.axvline(100 * degrees_of_freedom / MATRIX_SIZE**2, color=GREY, linestyle=":")
        label(
            chart,
            100 * degrees_of_freedom / MATRIX_SIZE**2 + 1,
            98,
            "degrees of freedom",
            ha="left",
            halo=True,
        )
        shown_percentages = [p for p in KNOWN_PERCENTAGES if p <= percent]
        chart.plot(
            shown_percentages, [100 * errors[rank, p] for p in shown_percentages], "o-", color=BLUE
        )
        chart.plot(percent, 100 * error, "D", color=ORANGE, markersize=10)

        known_count = known[percent].sum()
        outcome = f"Recovered: the relative error is below {RECOVERY_TOLERANCE:.1%}."
        if error >= RECOVERY_TOLERANCE:
            outcome = f"The relative error is {error:.1%}."
        return (
            f"Rank {rank} has {degrees_of_freedom} degrees of freedom, and {known_count:,} entries "
            f"are known. {outcome}"
        )

    return Explorer(
        fig,
        draw_frame,
        {
            "percent": Slider("known entries", KNOWN_PERCENTAGES, 15, "{}%"),
            "rank": Choice("rank r", RANKS),
        },
        alt="A matrix with its unknown entries dark, its completion, the truth and the error, "
        "beside a chart of the error against the fraction of known entries.",
        deck=["percent", "rank"],
    )
