"""Grids of photos."""

from collections.abc import Mapping

import numpy as np

from .canvas import Picture, figure, render_picture
from .style import FIGURE_WIDTH, styled
from .text_images import draw_photo


@styled
def photos(titled: Mapping[str, np.ndarray], alt: str, columns: int | None = None) -> Picture:
    """Plot photos in a grid, each under its title.

    Parameters
    ----------
    titled : mapping of str to ndarray
        Grey or colour images, as floats in [0, 1] or as bytes.
    alt : str
        A description for readers who cannot see the figure.
    columns : int, optional
        The number of photos in a row. By default, all of them.

    Returns
    -------
    Picture
    """
    columns = columns or len(titled)
    rows = -(-len(titled) // columns)
    max_aspect_ratio = max(photo.shape[0] / photo.shape[1] for photo in titled.values())
    title_height = 0.2 + 0.25 * max(title.count("\n") + 1 for title in titled)
    panel_width = min(FIGURE_WIDTH / columns, 4.2 / max_aspect_ratio)
    height = rows * ((panel_width - 0.1) * max_aspect_ratio + title_height)
    fig, axes = figure(rows, columns, height, max(panel_width, 2) * columns, squeeze=False)
    for ax in axes.flat:
        ax.set_axis_off()
    for ax, (title, photo) in zip(axes.flat, titled.items()):
        ax.set_title(title, parse_math=False)
        draw_photo(ax, np.asarray(photo))
    return render_picture(fig, alt)
