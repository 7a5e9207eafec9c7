"""Baseline sliders made with `interact` and pyplot, which `sliders.py` runs in a kernel."""

from typing import Any

import ipywidgets as widgets
import matplotlib.pyplot as plt
import numpy as np
from IPython.core.pylabtools import print_figure
from IPython.display import Image, display

from mfcourse.explore.controls import Slider
from mfcourse.explore.explorer import Explorer


def show_rank_slider(photo: np.ndarray) -> None:
    """Display a conventional rank slider for `photo`, with its SVD precomputed."""
    U, s, Vt = np.linalg.svd(photo.reshape(len(photo), -1), full_matrices=False)

    def draw_frame(k: int) -> None:
        _, (left, right) = plt.subplots(1, 2, figsize=(12, 5.5), width_ratios=[3, 2])
        left.imshow(((U[:, :k] * s[:k]) @ Vt[:k]).reshape(photo.shape).clip(0, 1))
        left.set_title(f"rank {k}")
        left.set_axis_off()
        right.loglog(np.arange(1, len(s) + 1), s, ":")
        right.loglog(np.arange(1, k + 1), s[:k])
        right.set(xlabel="position i", ylabel="singular value")
        plt.show()

    widgets.interact(draw_frame, k=widgets.SelectionSlider(options=range(1, len(s) + 1), value=10))


def show_with_interact(explorer: Explorer) -> None:
    """Display `explorer` as pyplot does: redraw the whole figure and send it as a PNG.

    This favours the baseline, which reuses the explorer's figure, caches and label images.
    """
    surface: Any = explorer.surface
    name, slider = next((n, c) for n, c in explorer.controls.items() if isinstance(c, Slider))

    def draw_frame(value: Any) -> None:
        with surface.add_temporary_artists():
            caption = explorer.draw(**explorer.start | {name: value})
            display(Image(print_figure(explorer.figure, "png")))
        print(caption)

    options = [(slider.format_value(value), value) for value in slider.values]
    widgets.interact(draw_frame, value=widgets.SelectionSlider(options=options, value=slider.start))
