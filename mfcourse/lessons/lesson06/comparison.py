"""The three denoising methods side by side, with their residuals."""

import numpy as np

from mfcourse.denoising import add_noise, denoise, estimate_noise, psnr
from mfcourse.denoising.validation import validate_photo
from mfcourse.explore.controls import Slider
from mfcourse.explore.explorer import Explorer
from mfcourse.plots.style import styled
from mfcourse.plots.text_images import draw_photo

from .crop_panels import CropSelector, create_pixel_panels, draw_heading

METHODS = ("truncate", "shrink", "patches")


def _run_denoising_methods(
    photo: np.ndarray, level: int
) -> tuple[list[np.ndarray], list[str], float]:
    """Add noise of σ = `level` / 255; return it and each result, their titles, and estimated σ."""
    noisy = add_noise(photo, level / 255)
    sigma = estimate_noise(noisy)
    results = [noisy, *(denoise(noisy, None, method) for method in METHODS)]
    if level == 0:
        return results, ["original", *METHODS], sigma
    scores = [min(psnr(photo, X.clip(0, 1)), 99) for X in results]
    return results, [f"{n} {x:.1f} dB" for n, x in zip(("noisy", *METHODS), scores)], sigma


@styled
def denoisers(photo: np.ndarray, at: tuple[float, float] = (0.5, 0.5)) -> Explorer:
    """Compare the three methods on a crop of a photo, with or without added noise.

    Parameters
    ----------
    photo : ndarray of shape (m, n) or (m, n, 3)
    at : (float, float), default (0.5, 0.5)
        The initial centre of the crop, as fractions of the height and width.

    Returns
    -------
    Explorer
    """
    photo = validate_photo(photo, tolerance=0)
    panel_indices = [(row, column) for row in (0, 1) for column in range(4)]
    fig, axes = create_pixel_panels(
        {f"{i}{j}": (6 + 300 * j, 254 - 252 * i, 288, 216) for i, j in panel_indices}
    )
    panels = list(axes.values())
    result_axes, residual_axes = panels[:4], panels[5:]
    selector = CropSelector(panels[4], photo, (72, 96), at)
    for ax in panels:
        ax.set_axis_off()
    for ax in residual_axes:
        draw_heading(ax, "what it removed")

    def draw(level: int, column: int, row: int) -> str:
        results, titles, sigma = _run_denoising_methods(
            photo[selector.get_slices(column, row)], level
        )
        selector.draw_outline(column, row)
        for ax, result, title in zip(result_axes, results, titles):
            draw_photo(ax, result)
            draw_heading(ax, title)
        for ax, result in zip(residual_axes, results[1:]):
            # The residual is averaged over the channels and scaled by σ, so that edges are visible.
            residual = np.atleast_3d(results[0] - result).mean(axis=2)
            draw_photo(ax, 0.5 + residual / (4 * max(sigma, 1 / 255)))
        estimate_text = f"The estimate from this crop is σ = {255 * sigma:.0f}/255."
        if level == 0:
            return f"No noise is added, so there is no clean copy to score against. {estimate_text}"
        scores = ", ".join(titles)
        return f"Noise of σ = {level}/255 is added. {estimate_text} The scores are {scores}."

    return Explorer(
        fig,
        draw,
        {"level": Slider("added noise σ", [0, 10, 25, 50], 25, "{}/255"), **selector.controls},
        alt="Part of a noisy photo, the results of three methods, and what each one removed.",
        handles=[selector.handle],
    )
