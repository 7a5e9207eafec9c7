"""The style of every figure: Okabe and Ito's colour-blind-safe palette, and large fonts."""

import functools
from collections.abc import Callable
from typing import Any, cast

BLUE, ORANGE, GREEN, PURPLE = "#0072B2", "#D55E00", "#009E73", "#CC79A7"
AMBER, SKY_BLUE = "#E69F00", "#56B4E9"
TEXT_COLOUR, GREY, LIGHT_GREY = "#222222", "#767676", "#DDDDDD"
COLOURS = (BLUE, ORANGE, GREEN, PURPLE, AMBER, SKY_BLUE)
LINE_STYLES = ("-", "--", "-.", ":")  # so that colour never carries a meaning alone

FIGURE_WIDTH, DPI = 10, 120  # inches and dots an inch: 1200 pixels, which fills a slide
FULL_WIDTH_PIXELS = FIGURE_WIDTH * DPI

_RC_PARAMS: Any = {
    "font.size": 13,
    "axes.titlesize": 14,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": f"cycler(color={list(COLOURS)})",
    "lines.linewidth": 2.2,
    "legend.frameon": False,
}


def styled[Drawing: Callable[..., Any]](draw: Drawing) -> Drawing:
    """Apply the course's Matplotlib style while a function runs, and nowhere else.

    Parameters
    ----------
    draw : callable
        A function that creates figures.

    Returns
    -------
    callable
    """

    @functools.wraps(draw)
    def draw_with_style(*arguments: Any, **keywords: Any) -> Any:
        import matplotlib  # deferred, because Pyodide imports this module for the palette

        with matplotlib.rc_context(_RC_PARAMS):
            return draw(*arguments, **keywords)

    return cast(Drawing, draw_with_style)
