"""An explorer of the effect of the penalty λ on the hits and the coverage of EASE's lists."""

from collections.abc import Mapping, Sequence

from mfcourse.explore.controls import Slider
from mfcourse.explore.explorer import Explorer
from mfcourse.explore.tables import Table
from mfcourse.plots.canvas import figure
from mfcourse.plots.charts import set_log_scale
from mfcourse.plots.style import BLUE, GREY, ORANGE, styled
from mfcourse.plots.text_images import label
from mfcourse.ratings.ranking import RankingMetrics


@styled
def hits_and_coverage(
    results: Mapping[int, RankingMetrics],
    popular: RankingMetrics,
    lists: Mapping[int, Sequence[str]],
) -> Explorer:
    """Explore hits against coverage as λ changes.

    Parameters
    ----------
    results : mapping from int to RankingMetrics
        The result of `quality` for each λ.
    popular : RankingMetrics
        The result for the popularity baseline.
    lists : mapping from int to sequence of str
        One person's recommended titles for each λ.

    Returns
    -------
    Explorer
        Its control is `reg`.
    """
    hits, _, coverage = zip(*results.values())
    fig, ax = figure(width=5.4, height=4.2)
    ax.plot(coverage, hits, "o-", color=BLUE)
    ax.axhline(popular.hits, color=GREY, linestyle="--")
    ax.plot(popular.coverage, popular.hits, "s", color=GREY, markersize=9)
    set_log_scale(ax, "x")
    ax.set(xlabel="coverage (different films)", ylabel="hits in a list of ten")
    ax.set(xlim=(popular.coverage / 1.4, 1.4 * max(coverage)), ylim=(0, 1.15 * max(hits)))
    label(ax, popular.coverage, 0.91 * popular.hits, "the most rated", color=GREY, ha="left")

    def draw_frame(reg: int) -> tuple[str, Table]:
        result = results[reg]
        ax.plot(result.coverage, result.hits, "D", color=ORANGE, markersize=12)
        caption = (
            f"λ = {reg:,}: {result.hits:.1f} hits per list, NDCG {result.ndcg:.2f}, and "
            f"{result.coverage} different films."
        )
        return caption, Table(["the fan's list"], [[film] for film in lists[reg]])

    alt = "Hits against coverage, with a point for each penalty and a dashed line for popularity."
    return Explorer(fig, draw_frame, {"reg": Slider("penalty λ", list(results))}, alt)
