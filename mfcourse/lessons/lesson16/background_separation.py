"""The explorer of robust PCA on a video: a low-rank background plus a sparse foreground."""

from collections.abc import Callable

import numpy as np
from numpy.linalg import norm

from mfcourse.explore.controls import Slider
from mfcourse.explore.explorer import Explorer
from mfcourse.plots.canvas import figure
from mfcourse.plots.charts import set_log_scale
from mfcourse.plots.style import BLUE, GREY, ORANGE, styled
from mfcourse.plots.text_images import draw_photo, label

REG_VALUES = (0.001, 0.002, 0.004, 0.006, 0.01, 0.02, 0.05, 0.1, 0.12, 0.14, 0.2)


@styled
def separation(
    robust_pca: Callable[[np.ndarray, float], tuple[np.ndarray, np.ndarray]],
    clip: np.ndarray,
    background: np.ndarray,
) -> Explorer:
    """Explore how λ divides a video between the low-rank part L and the sparse part S.

    Parameters
    ----------
    robust_pca : callable
        `robust_pca(M, reg)` returns L and S for a matrix M with one frame in each row.
    clip : ndarray of shape (frames, height, width)
        The video, with pixel values from 0 to 1.
    background : ndarray of shape (frames, height, width)
        The true background, against which the error of L is measured.

    Returns
    -------
    Explorer
        Its controls are `reg` (λ) and `frame`.
    """
    M = clip.reshape(len(clip), -1)
    decompositions = {reg: np.reshape(robust_pca(M, reg), (2, *clip.shape)) for reg in REG_VALUES}
    errors = {
        reg: norm(L - background) / norm(background) for reg, (L, _) in decompositions.items()
    }
    nonzero_fractions = {reg: np.mean(np.abs(S) > 0.01) for reg, (_, S) in decompositions.items()}

    fig, _ = figure(0, height=4.4)
    fig.set_layout_engine("none")
    titles = ["the clip, M", "low rank, L", "sparse, S (grey is 0)"]
    panels = [fig.add_axes((i / 3 + 0.005, 0.44, 0.323, 0.48), title=titles[i]) for i in range(3)]
    for ax in panels:
        ax.set_axis_off()
    chart = fig.add_axes((0.12, 0.13, 0.85, 0.28))
    chart.plot(REG_VALUES, [100 * error for error in errors.values()], "o-", color=BLUE)
    set_log_scale(chart, "x")
    chart.set_xticks([0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2])
    chart.set(xlabel="λ", ylabel="error\nof L (%)", ylim=(-10, 110))
    default_reg = max(M.shape) ** -0.5
    chart.axvline(default_reg, color=GREY, linestyle=":")

    def draw_frame(reg: float, frame: int) -> str:
        L, S = decompositions[reg][:, frame]
        for ax, picture in zip(panels, [clip[frame], L, 0.5 + S / 2]):
            draw_photo(ax, picture)
        label(chart, 1.04 * default_reg, 80, "the usual λ", ha="left")
        chart.plot(reg, 100 * errors[reg], "D", color=ORANGE, markersize=10)
        return (
            f"With λ = {reg:g}, L differs from the true background by {errors[reg]:.1%}, and "
            f"{nonzero_fractions[reg]:.0%} of the entries of S exceed 0.01 in size."
        )

    frames = range(len(clip))
    return Explorer(
        fig,
        draw_frame,
        {
            "reg": Slider("λ", REG_VALUES, 0.2),
            "frame": Slider("frame", frames, len(clip) // 3, play=True),
        },
        alt="A frame of a clip, its low-rank part and its sparse part, above a chart of the "
        "background's error against λ.",
        deck={"reg": None, "frame": frames[::5]},
    )
