"""Matplotlib colormaps in the palette of `style.py`."""

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, ListedColormap

from .style import BLUE, ORANGE, SKY_BLUE

DIVERGING_COLORMAP = LinearSegmentedColormap.from_list("signed", [ORANGE, "white", BLUE], N=255)
SEQUENTIAL_COLORMAP = LinearSegmentedColormap.from_list("amount", ["#F4F9FC", SKY_BLUE, "#004F7C"])

# For matrices: the light part of each map, on which black digits have a contrast of 7 to 1 or more.
LIGHT_DIVERGING_COLORMAP = ListedColormap(DIVERGING_COLORMAP(np.linspace(0.21, 0.79, 255)))
LIGHT_SEQUENTIAL_COLORMAP = ListedColormap(SEQUENTIAL_COLORMAP(np.linspace(0, 0.58, 255)))
