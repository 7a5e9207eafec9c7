"""A minimal explorer that tests whether widgets work in this Jupyter installation."""

from mfcourse.explore.controls import Slider
from mfcourse.explore.explorer import Explorer
from mfcourse.plots.canvas import figure
from mfcourse.plots.style import BLUE, styled
from mfcourse.plots.text_images import label


@styled
def setup_check() -> Explorer:
    """Show a row of stars that the kernel redraws whenever the slider moves.

    Returns
    -------
    Explorer
        With a slider `stars`.
    """
    fig, ax = figure(height=0.9)
    ax.set_axis_off()

    def draw_frame(stars: int) -> str:
        label(ax, 0, 0.5, "★" * stars + "☆" * (5 - stars), size=40, color=BLUE, ha="left")
        return f"{stars} out of 5. If you have a slider and the stars follow it, you are set up."

    return Explorer(
        fig, draw_frame, {"stars": Slider("stars", range(1, 6), 3)}, alt="A row of stars."
    )
