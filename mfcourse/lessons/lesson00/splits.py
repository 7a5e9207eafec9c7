"""A figure of the split of a small matrix into training, validation and test entries."""

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

from mfcourse.plots.canvas import Picture, figure, render_picture
from mfcourse.plots.formatting import format_number
from mfcourse.plots.grids import configure_matrix_axes, draw_block_outline
from mfcourse.plots.style import AMBER, TEXT_COLOUR, styled
from mfcourse.plots.text_images import label

_TRAINING_COLOUR, _TEST_COLOUR = "#CFE8F7", "#555555"


@styled
def held_out(R: np.ndarray, probe: np.ndarray, hidden: np.ndarray, alt: str) -> Picture:
    """Draw a ratings matrix with each entry coloured by the set that it belongs to.

    Parameters
    ----------
    R : ndarray of shape (m, n)
        Ratings.
    probe : ndarray of bool, shape (m, n)
        Mask of the validation entries, which are framed.
    hidden : ndarray of bool, shape (m, n)
        Mask of the test entries, which are shown as "?".
    alt : str
        Description of the figure for screen readers.

    Returns
    -------
    Picture
        The matrix and a legend.
    """
    m, n = R.shape
    fig, ax = figure(height=5.2)
    configure_matrix_axes(ax, R.shape, range(1, m + 1), range(1, n + 1))
    ax.set(xlabel="film", ylabel="user")
    ax.pcolormesh(
        np.arange(n + 1) - 0.5,
        np.arange(m + 1) - 0.5,
        np.where(hidden, 2, probe),
        cmap=ListedColormap([_TRAINING_COLOUR, AMBER, _TEST_COLOUR]),
        clim=(0, 2),
        edgecolors="white",
    )
    for (i, j), rating in np.ndenumerate(np.where(hidden, np.nan, R)):
        label(ax, j, i, format_number(rating, 0), color="white" if hidden[i, j] else TEXT_COLOUR)
    for i, j in np.argwhere(probe).tolist():
        draw_block_outline(ax, i, j)
    legend_handles = [
        Patch(facecolor=_TRAINING_COLOUR, label="training: to learn from"),
        Patch(facecolor=AMBER, edgecolor=TEXT_COLOUR, lw=3, label="validation (framed): to choose"),
        Patch(facecolor=_TEST_COLOUR, label="test (?): for the final score"),
    ]
    fig.legend(handles=legend_handles, loc="outside right center", labelspacing=1.4)
    return render_picture(fig, alt)
