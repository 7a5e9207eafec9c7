"""Explorer of the error of the randomised SVD."""

from functools import cache

import numpy as np
from numpy.linalg import norm

from mfcourse.explore.controls import Slider
from mfcourse.explore.explorer import Explorer
from mfcourse.iterative import randomised_svd
from mfcourse.linalg import SVD, svd
from mfcourse.plots.canvas import figure
from mfcourse.plots.lines import draw_markers, draw_polyline
from mfcourse.plots.style import BLUE, ORANGE, TEXT_COLOUR, styled
from mfcourse.plots.text_images import draw_photo, label
from mfcourse.support.arguments import validate_integer


@styled
def sketch(A: np.ndarray, k: int = 20) -> Explorer:
    """Explore the error of the randomised SVD, relative to the Eckart–Young bound.

    Parameters
    ----------
    A : ndarray of shape (m, n)
        A greyscale photo, of rank above `k`.
    k : int, default 20
        The rank of the approximation.

    Returns
    -------
    Explorer
        Its controls are `step` (power steps) and `extra` (oversampling columns).
    """
    s = svd(A).s
    k = validate_integer(k, "k", 1, len(s))
    if norm(s[k:]) <= 1e-9 * s[0]:
        raise ValueError(f"k={k} reproduces A exactly; k must be less than the rank of A.")
    steps, indices = range(6), np.arange(1, k + 1)

    @cache
    def compute_randomised_svd_and_error(extra: int, step: int) -> tuple[SVD, float]:
        f = randomised_svd(A, k, extra, step)
        return f, float(norm(A - f.approx(k)) / norm(s[k:]))

    extra_counts = [0, 2, 5, 10, 20, 40]
    errors = {
        extra: [compute_randomised_svd_and_error(extra, step)[1] for step in steps]
        for extra in extra_counts
    }
    max_ratio = max(errors[0][0], 1.01)
    fig, _ = figure(0, height=3.9)
    fig.set_layout_engine("none")
    photo_axes = fig.add_axes((0.005, 0.06, 0.32, 0.84), title=f"rank {k}")
    photo_axes.set_axis_off()
    error_axes = fig.add_axes(
        (0.42, 0.16, 0.24, 0.74), title="error ÷ least possible", xlabel="steps"
    )
    error_axes.set(
        xlim=(-0.3, 5.3),
        xticks=steps,
        ylim=(1 - 0.14 * (max_ratio - 1), 1 + 1.06 * (max_ratio - 1)),
    )
    error_axes.set_yticks(
        [tick for tick in error_axes.get_yticks() if 1 <= round(tick, 9) <= max_ratio]
    )
    error_axes.axhline(1, color=TEXT_COLOUR, linestyle="--", linewidth=1.3)
    label(error_axes, 0.5, 0.01, "Eckart–Young bound", va="bottom", in_axes=True)
    spectrum_axes = fig.add_axes(
        (0.74, 0.16, 0.24, 0.74), title="σᵢ found ÷ true", xlabel="index i"
    )
    spectrum_axes.set(xlim=(0.5, k + 0.5), ylim=(0.4, 1.04), xticks=sorted({1, (k + 1) // 2, k}))
    spectrum_axes.axhline(1, color=TEXT_COLOUR, linestyle="--", linewidth=1.3)

    def draw_frame(step: int, extra: int) -> str:
        f, ratio = compute_randomised_svd_and_error(extra, step)
        draw_photo(photo_axes, f.approx(k))
        draw_polyline(error_axes, [steps, errors[extra]], BLUE, marker="o")
        draw_markers(error_axes, (step, ratio), ORANGE, 11, "D")
        draw_polyline(spectrum_axes, [indices, f.s / s[:k]], BLUE, 3)
        return (
            f"With {extra} extra columns and {step} step{'s' * (step != 1)}, the error is "
            f"{ratio - 1:z.2%} above the bound, and the last singular value is "
            f"{1 - f.s[-1] / s[k - 1]:z.1%} too small. The cost is "
            f"{2 * (step + 1) * min(k + extra, len(s))} products of the matrix with a vector."
        )

    return Explorer(
        fig,
        draw_frame,
        {"step": Slider("power steps", steps), "extra": Slider("extra columns", extra_counts)},
        alt="A randomised approximation, its error beside the bound, and its singular values.",
        presets={
            "20 extra columns": {"step": 0, "extra": 20},
            "1 step": {"step": 1, "extra": 0},
            "10 extra, 2 steps": {"step": 2, "extra": 10},
        },
        deck=["step", "extra"],
    )
