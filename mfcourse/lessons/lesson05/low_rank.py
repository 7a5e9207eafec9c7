"""Explorers of the truncated SVD of photos."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mfcourse.explore.controls import Slider
from mfcourse.explore.explorer import Explorer
from mfcourse.plots.canvas import figure
from mfcourse.plots.charts import configure_spectrum_axes, draw_kept_singular_values, draw_spectrum
from mfcourse.plots.photo_svd import PhotoSVD
from mfcourse.plots.pixels import signed
from mfcourse.plots.resized_factors import resample_factors_to_axes_size
from mfcourse.plots.style import styled
from mfcourse.plots.text_images import draw_photo, label

from .page_rank import (
    ALT,
    ZERO_TOLERANCE,
    create_png_download,
    create_rank_controls,
    create_web_rank_explorer,
    describe_truncation,
)


def _create_rank_figure() -> tuple[Figure, dict[str, Axes]]:
    """Create the figure of `rank`, and return it with its four axes by name."""
    fig, _ = figure(0, height=4.4)
    fig.set_layout_engine("none")
    boxes = {
        "photo": (0, 0, 0.56, 1),
        "original": (0.58, 0.56, 0.2, 0.36),
        "term k": (0.795, 0.56, 0.2, 0.36),
        "spectrum": (0.67, 0.135, 0.305, 0.38),
    }
    axes = {name: fig.add_axes(box) for name, box in boxes.items()}
    for name in ("original", "term k"):
        axes[name].set_title(name)
    for name in ("photo", "term k"):
        axes[name].set_axis_off()
    return fig, axes


@styled
def rank(image: np.ndarray, k: int = 10) -> Explorer:
    """Show a photo at rank k, beside the original, rank-1 term k and the singular values.

    Parameters
    ----------
    image : ndarray of shape (m, n) or (m, n, 3)
        Grey or colour photo with values from 0 to 1.
    k : int, default 10
        Initial rank, at least 1. It is capped at the number of singular values.

    Returns
    -------
    Explorer
        With a slider `k`, and a button that downloads the approximation as a PNG.
    """
    photo_svd = PhotoSVD(image)
    s = photo_svd.s
    fig, axes = _create_rank_figure()
    draw_photo(axes["original"], photo_svd.image)
    configure_spectrum_axes(axes["spectrum"], s, log="xy")
    draw_spectrum(axes["spectrum"], s)
    P, Qt = resample_factors_to_axes_size(photo_svd, axes["photo"])
    thumbnail_P, thumbnail_Qt = resample_factors_to_axes_size(photo_svd, axes["term k"])
    thumbnail_Qt = np.atleast_3d(thumbnail_Qt).mean(axis=2)  # average over the colour channels

    def draw_frame(k: int) -> str:
        draw_photo(axes["photo"], np.tensordot(P[:, :k], Qt[:k], 1))
        is_zero = s[k - 1] <= ZERO_TOLERANCE * s[0]  # a term at rounding level is drawn blank
        term = np.outer(thumbnail_P[:, k - 1], thumbnail_Qt[k - 1]) * (not is_zero)
        draw_photo(axes["term k"], signed(term))
        draw_kept_singular_values(axes["spectrum"], s, k)
        label(axes["spectrum"], 1, 1, f"k = {k}", size=16, ha="right", va="top", in_axes=True)
        return describe_truncation(photo_svd, k)

    controls = create_rank_controls(photo_svd, k)
    explorer = Explorer(fig, draw_frame, controls, ALT, downloads=[create_png_download(photo_svd)])
    explorer.factory = partial(create_web_rank_explorer, image=image, k=k)
    return explorer


@styled
def gallery(pictures: Mapping[str, np.ndarray], k: int = 10) -> Explorer:
    """Show several pictures, all truncated to the same rank k.

    Parameters
    ----------
    pictures : mapping of str to ndarray
        Pictures by title, with values from 0 to 1.
    k : int, default 10
        Initial rank.

    Returns
    -------
    Explorer
        With a slider `k`.
    """
    fig, axes = figure(1, len(pictures), height=3, squeeze=False)
    for ax, name in zip(axes.flat, pictures):
        ax.set_title(name, parse_math=False)
        ax.set_axis_off()
    photo_svds = {name: PhotoSVD(picture) for name, picture in pictures.items()}

    def draw_frame(k: int) -> str:
        for ax, photo_svd in zip(axes.flat, photo_svds.values()):
            draw_photo(ax, photo_svd.approx(k))
        errors = ", ".join(
            f"{name} {photo_svd.compute_relative_error(k):.0%}"
            for name, photo_svd in photo_svds.items()
        )
        return f"The relative errors at rank {k}: {errors}."

    max_rank = max(len(photo_svd.s) for photo_svd in photo_svds.values())
    return Explorer(
        fig,
        draw_frame,
        {"k": Slider("rank k", range(1, max_rank + 1), k, log=True)},
        alt="Several pictures side by side, each truncated to the same rank k.",
        deck={"k": sorted({round(rank) for rank in np.geomspace(1, max_rank, 30)})},
    )
