"""A preview of denoising on a crop of a photo, and a download of the whole result."""

import io
from pathlib import PurePath
from typing import Any

import numpy as np

from mfcourse.denoising import add_camera_noise, denoise
from mfcourse.denoising.estimation import fit_noise_model
from mfcourse.denoising.validation import validate_photo
from mfcourse.explore.controls import Slider
from mfcourse.explore.explorer import Explorer
from mfcourse.explore.model import Download
from mfcourse.explore.own_data import UploadExplorer
from mfcourse.files.images import load_image
from mfcourse.files.sources import get_path_or_upload_name
from mfcourse.plots.style import styled
from mfcourse.plots.text_images import convert_to_image, draw_photo

from .crop_panels import CropSelector, create_pixel_panels, draw_heading

STRENGTHS = (0.5, 0.75, 1, 1.5, 2, 3, 4, 6)
MAX_SIDE = 8200  # in pixels; a 50-megapixel photo is not downscaled


@styled
def cleaner(
    photo: np.ndarray, at: tuple[float, float] = (0.5, 0.5), name: str = "photo"
) -> Explorer:
    """Preview the denoising of a photo, and download the result as NAME-denoised.png.

    The noise model is fitted to the whole photo, so the preview matches the download.

    Parameters
    ----------
    photo : ndarray of shape (m, n) or (m, n, 3)
    at : (float, float), default (0.5, 0.5)
        The initial centre of the crop, as fractions of the height and width.
    name : str, default "photo"

    Returns
    -------
    Explorer
    """
    photo = validate_photo(photo, tolerance=0)
    model = fit_noise_model(photo)
    photo = photo.astype(np.float32)  # halves the memory that the explorer retains
    m, n = photo.shape[:2]
    fig, axes = create_pixel_panels(
        {"whole": (4, 16, 276, 448), "before": (292, 16, 448, 448), "after": (748, 16, 448, 448)}
    )
    selector = CropSelector(axes["whole"], photo, (112, 112), at)
    for title in "before", "after":
        axes[title].set_axis_off()
        draw_heading(axes[title], title)

    def denoise_at_strength(image: np.ndarray, strength: float) -> np.ndarray:
        return denoise(image, model._replace(spectrum=strength * model.spectrum))

    def draw(strength: float, column: int, row: int) -> str:
        before = photo[selector.get_slices(column, row)]
        after = denoise_at_strength(before, strength)
        selector.draw_outline(column, row)
        draw_photo(axes["before"], before)
        draw_photo(axes["after"], after)
        size_text = f"The photo has {n} × {m} pixels."
        if not (model.spectrum.any() or model.impulse_rates.any()):
            return f"{size_text} No noise was found in it, so it is left as it is."
        change = 255 * np.sqrt(np.mean((after - before) ** 2))
        return (
            f"{size_text} At strength {strength:g}, this part changes by about "
            f"{change:.0f} of the 255 levels. There is no clean photo to score against."
        )

    def encode_result(strength: float, **_: int) -> tuple[str, bytes]:
        file = io.BytesIO()
        convert_to_image(denoise_at_strength(photo, strength)).save(file, "PNG", compress_level=3)
        return f"{name}-denoised.png", file.getvalue()

    return Explorer(
        fig,
        draw,
        {"strength": Slider("strength", STRENGTHS, 1, "{:g} ×"), **selector.controls},
        alt="A noisy photo, and one part of it enlarged, before and after denoising.",
        handles=[selector.handle],
        downloads=[Download("Denoise the whole photo and download it", encode_result)],
    )


@styled
def own_noisy_photo() -> UploadExplorer:
    """Return `cleaner` for an example with camera noise, with a form to upload another photo."""

    def build_explorer(source: Any) -> Explorer:
        photo = load_image(source, color=True, max_side=MAX_SIDE)
        return cleaner(photo, name=PurePath(get_path_or_upload_name(source)).stem)

    example = add_camera_noise(load_image("astronaut", color=True), 0.06)
    return UploadExplorer(
        cleaner(example, at=(0.23, 0.44), name="astronaut"), build_explorer, "a noisy photo"
    )
