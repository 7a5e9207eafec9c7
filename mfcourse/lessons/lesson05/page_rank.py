"""The rank explorer as SVG, which a web page computes in Pyodide for any photo and every k.

A notebook keeps the Matplotlib figure, whose frames are sent as JPEG and are much smaller.
"""

import numpy as np

from mfcourse.explore.controls import Slider
from mfcourse.explore.explorer import Explorer
from mfcourse.explore.model import Download
from mfcourse.plots.photo_svd import PhotoSVD
from mfcourse.plots.pixels import encode_png, signed
from mfcourse.plots.style import BLUE, LIGHT_GREY
from mfcourse.plots.svg import Panel, SvgFigure
from mfcourse.plots.svg_axes import draw_chart_axes, draw_title

THUMBNAIL_SIDE = 150  # pixels
ZERO_TOLERANCE = 1e-9  # a singular value below this fraction of σ₁ is rounding error
ALT = "A photo at rank k, beside the original, rank-1 term k and the singular values."


def create_rank_controls(photo_svd: PhotoSVD, k: int) -> dict[str, Slider]:
    """Return a slider over every rank, which starts at `k` or at the largest rank."""
    if k < 1:
        raise ValueError(f"k must be at least 1, not {k}.")
    p = len(photo_svd.s)
    return {"k": Slider("rank k", range(1, p + 1), min(k, p), log=True)}


def create_png_download(photo_svd: PhotoSVD) -> Download:
    """Return a button that saves the rank-k approximation as a PNG file."""
    return Download(
        "Download this picture", lambda k: (f"rank-{k}.png", encode_png(photo_svd.approx(k)))
    )


def describe_truncation(photo_svd: PhotoSVD, k: int) -> str:
    """Return the caption for rank `k`: its error, its storage and σₖ."""
    s = photo_svd.s
    error, storage = photo_svd.compute_relative_error(k), photo_svd.compute_storage_fraction(k)
    return (
        f"Keeping {k} of {len(s)} rank-1 terms: the relative error is {error:.1%}, and the "
        f"factors hold {storage:.1%} as many numbers as the photo. Term {k} has "
        f"σ = {s[k - 1]:.2f}."
    )


def _average_blocks(A: np.ndarray, block_side: int, axis: int) -> np.ndarray:
    """Return the means of consecutive blocks of `block_side` entries along `axis` of `A`."""
    starts = np.arange(0, A.shape[axis], block_side)
    counts = np.diff(starts, append=A.shape[axis])
    sums = np.add.reduceat(A, starts, axis)
    return np.moveaxis(np.moveaxis(sums, axis, -1) / counts, -1, axis)


def _add_singular_value_chart(fig: SvgFigure, s: np.ndarray) -> tuple[Panel, np.ndarray]:
    """Add a log-log chart of `s`. Return it, and the points (2 x p) of the singular values."""
    floor = ZERO_TOLERANCE * (s[0] or 1)
    points = np.log10([np.arange(1, len(s) + 1), s.clip(floor)])
    right, bottom, top = points[0, -1] + 0.1, points[1, -1] - 0.3, points[1, 0] + 0.3
    chart = fig.add_panel((0.69, 0.135, 0.285, 0.38), (-0.1, right, bottom, top))
    x_exponents = range(int(right) + 1)
    y_exponents = range(int(np.floor(top)), int(np.floor(bottom)), -1 - int(top - bottom) // 5)
    x_ticks, y_ticks = (
        {float(exponent): f"{10.0**exponent:g}" for exponent in exponents}
        for exponents in (x_exponents, y_exponents)
    )
    draw_chart_axes(chart, x_ticks, y_ticks, ("i", "σᵢ"))
    chart.draw_polyline(points, LIGHT_GREY, 3)
    return chart, points


def create_web_rank_explorer(image: np.ndarray, k: int) -> Explorer:
    """Return the explorer `mf.explore.rank(image, k)`, drawn with NumPy alone."""
    photo_svd = PhotoSVD(image)
    U, s, Vt, shape = photo_svd.U, photo_svd.s, photo_svd.Vt, photo_svd.image.shape
    fig = SvgFigure(height=4.4, breakpoints=[0.565])
    photo_panel = fig.add_panel((0, 0, 0.56, 1))
    original_panel, term_panel = (fig.add_panel((x, 0.56, 0.2, 0.36)) for x in (0.58, 0.795))
    draw_title(original_panel, "original")
    draw_title(term_panel, "term k")
    block_side = -(-max(shape[:2]) // THUMBNAIL_SIDE)
    original_panel.draw_photo(
        _average_blocks(_average_blocks(photo_svd.image, block_side, 0), block_side, 1)
    )
    # Averaging is linear, so the thumbnail of a term is the product of its averaged vectors.
    grey_Vt = Vt.reshape(len(s), shape[1], -1).mean(axis=2)
    small_U, small_Vt = _average_blocks(U, block_side, 0), _average_blocks(grey_Vt, block_side, 1)
    chart, points = _add_singular_value_chart(fig, s)

    def draw_frame(k: int) -> str:
        photo_panel.draw_photo(photo_svd.approximate_incrementally(k))
        term = np.outer(small_U[:, k - 1], small_Vt[k - 1]) * (s[k - 1] > ZERO_TOLERANCE * s[0])
        term_panel.draw_photo(signed(term))
        chart.draw_polyline(points[:, :k], BLUE, 3, zorder=3)
        chart.draw_markers(points[:, k - 1], BLUE)
        chart.draw_text(chart.view[1::2], f"k = {k}", 16, anchor="end", offset=(0, 12))
        return describe_truncation(photo_svd, k)

    controls = create_rank_controls(photo_svd, k)
    return Explorer(fig, draw_frame, controls, ALT, downloads=[create_png_download(photo_svd)])
