"""Load photos as arrays."""

import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral
from typing import IO

import numpy as np
import pillow_heif
from PIL import Image, ImageCms, ImageOps, ImageSequence, TiffImagePlugin
from PIL.ExifTags import Base as Tag

from .messages import FileError, emit_notice
from .paths import DATA_DIRECTORY
from .sources import Source, get_path_or_upload_name, open_path_or_upload

PHOTO_NAMES = ("astronaut", "brick", "camera", "chelsea", "coffee")
MAX_PIXELS = 250_000_000
# RAW formats in a TIFF container, of which Pillow can open only the embedded preview.
_RAW_SUFFIXES = (".3fr", ".arw", ".cr2", ".dng", ".erf", ".iiq", ".nef", ".nrw", ".pef", ".srw")

pillow_heif.register_heif_opener()
_pixel_limit_lock = threading.Lock()


class _PreviewOnlyError(Exception):
    """The only image that Pillow can decode in the file is a preview."""


def load_image(source: Source, color: bool = False, max_side: int = 1024) -> np.ndarray:
    """Load a photo, upright, in sRGB, with transparency composited on white.

    Parameters
    ----------
    source : str, Path or binary file
        A path, an upload, or the name of a shipped photo: "astronaut", "brick", "camera",
        "chelsea" or "coffee".
    color : bool, default False
        Whether to return three channels instead of grey levels.
    max_side : int, default 1024
        A photo with a longer side is scaled down to this many pixels, with a notice.

    Returns
    -------
    ndarray, shape (m, n) or (m, n, 3)
        Floats in [0, 1].
    """
    if not isinstance(max_side, Integral) or max_side < 1:
        raise ValueError(f"max_side must be an integer of at least 1, not {max_side!r}.")
    if isinstance(source, str) and source in PHOTO_NAMES:
        return _read_image(DATA_DIRECTORY / "photos" / f"{source}.png", color, int(max_side))[0]
    photo, stored_size = _read_image(source, color, int(max_side))
    if max(stored_size) > max_side:
        height, width = photo.shape[:2]
        full_width, full_height = sorted(stored_size, reverse=width > height)  # after rotation
        emit_notice(
            f"{get_path_or_upload_name(source)} was scaled down from {full_width} × {full_height} "
            f"to {width} × {height} pixels. Any figures are those of the smaller copy."
        )
    return photo


def _read_image(source: Source, color: bool, max_side: int) -> tuple[np.ndarray, tuple[int, int]]:
    """Return the pixels, and the width and height that are stored in the file."""
    name = get_path_or_upload_name(source)
    # Pillow warns about metadata and sizes only; invalid pixel data raises an exception.
    with (
        open_path_or_upload(source) as file,
        _override_pixel_limit(),
        warnings.catch_warnings(action="ignore"),
    ):
        try:
            image = Image.open(file)
            if isinstance(image, TiffImagePlugin.TiffImageFile):
                _seek_largest_image_frame(image, file, name)
            stored_size = image.size
            return _decode_pixels(image, name, color, max_side), stored_size
        except _PreviewOnlyError:
            problem = (
                "is a RAW file or has only a thumbnail that can be read: export the photo as "
                "JPEG or PNG"
            )
        except Image.DecompressionBombError:
            problem = f"has over {MAX_PIXELS // 10**6} megapixels: save a smaller copy"
        except Image.UnidentifiedImageError:
            problem = "is not a picture in a supported format: save it as JPEG or PNG"
        except OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError:
            problem = "is damaged or truncated: copy it again, or save it as JPEG or PNG"
    raise FileError(f"{name} {problem}.")


@contextmanager
def _override_pixel_limit() -> Iterator[None]:
    """Set Pillow's limit to MAX_PIXELS; its default rejects a phone's 200-megapixel photo."""
    with _pixel_limit_lock:
        original_limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, MAX_PIXELS
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = original_limit


def _seek_largest_image_frame(
    image: TiffImagePlugin.TiffImageFile, file: IO[bytes], name: str
) -> None:
    """Seek to the first of the largest pages. Raise `_PreviewOnlyError` if that is a preview."""
    if Tag.DNGVersion in image.tag_v2 or name.lower().endswith(_RAW_SUFFIXES):
        raise _PreviewOnlyError
    areas = [page.width * page.height for page in ImageSequence.Iterator(image)]
    image.seek(page_index := areas.index(max(areas)))
    is_reduced = image.tag_v2.get(Tag.NewSubfileType, 0) & 1
    if is_reduced or max(_read_subimage_widths(image, file), default=0) > max(image.size):
        raise _PreviewOnlyError
    if len(areas) > 1:
        emit_notice(f"{name} has {len(areas)} pages. Page {page_index + 1} was read.")


def _read_subimage_widths(image: TiffImagePlugin.TiffImageFile, file: IO[bytes]) -> Iterator[int]:
    """Yield the width of each SubIFD of the current page, where RAW files store the photo."""
    for offset in np.ravel(image.tag_v2.get(Tag.SubIFDs, ())):
        file.seek(0)
        header = file.read(16)
        is_bigtiff = header[2] == 43
        directory = TiffImagePlugin.ImageFileDirectory_v2(header if is_bigtiff else header[:8])
        file.seek(offset)
        directory.load(file)
        yield directory.get(Tag.ImageWidth, 0)


def _decode_pixels(image: Image.Image, name: str, color: bool, max_side: int) -> np.ndarray:
    if image.width * image.height > MAX_PIXELS:  # checked from the header, before decoding
        raise Image.DecompressionBombError
    scale = min(1, max_side / max(image.size))
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    image.draft(None, size)  # a JPEG can be decoded at 1/2, 1/4 or 1/8 of its size
    image.load()
    is_high_depth = image.mode == "F" or image.mode.startswith("I")
    opaque = _normalize_high_bit_depth(image, name) if is_high_depth else _composite_on_white(image)
    resized = opaque.resize(size, reducing_gap=2)
    # Rotate after resizing, which is faster, and with no metadata but the orientation.
    resized.info.clear()
    resized.getexif()[Tag.Orientation] = image.getexif().get(Tag.Orientation, 1)
    ImageOps.exif_transpose(resized, in_place=True)
    profile = image.info.get("icc_profile")
    if is_high_depth:  # ImageCms takes 8-bit data, so interpolate in a table of 256 grey levels
        table = np.asarray(_convert_to_srgb(Image.linear_gradient("L"), profile).convert("L"))[:, 0]
        grey = np.interp(np.asarray(resized), np.linspace(0, 1, 256), table / 255)
        return np.dstack([grey] * 3) if color else grey
    return np.asarray(_convert_to_srgb(resized, profile).convert("RGB" if color else "L")) / 255


def _convert_to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """Convert `image` from the ICC `profile`. As in browsers, an invalid profile is ignored."""
    if profile:
        try:
            srgb = ImageCms.createProfile("sRGB")
            return ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB")  # type: ignore[return-value]
        except ImageCms.PyCMSError:
            pass
    return image


def _composite_on_white(image: Image.Image) -> Image.Image:
    """Return an opaque 8-bit image in the colour space of its profile: L, RGB or CMYK."""
    mode = "CMYK" if image.mode == "CMYK" else "L" if image.mode in ("1", "L", "LA") else "RGB"
    if image.has_transparency_data:
        foreground = image if image.mode == "RGBA" else image.convert("RGBA")
        background = Image.new(mode, image.size, "white")
        background.paste(foreground, mask=foreground)
        return background
    return image if image.mode == mode else image.convert(mode)


def _normalize_high_bit_depth(image: Image.Image, name: str) -> Image.Image:
    """Scale a grey image of over 8 bits so that white is 1. Pillow would clip it at 255."""
    A = np.nan_to_num(np.array(image, dtype=np.float32), copy=False, posinf=0, neginf=0)
    black, white = 0.0, 65535.0  # Pillow scales a PGM of any maxval to this range
    if image.mode == "F" or (image.mode == "I" and image.format != "PPM"):
        black, white = _estimate_black_and_white_levels(A, is_integer=image.mode == "I")
        if (black, white) != (0, 1):
            emit_notice(
                f"{name} does not state its range of values, so {black:g} was taken as black and "
                f"{white:g} as white. To set the range, save it as a 16-bit PNG."
            )
    if "transparency" in image.info:
        A[np.equal(A, image.info["transparency"])] = white
    return Image.fromarray((A - np.float32(black)) / np.float32(white - black))


def _estimate_black_and_white_levels(A: np.ndarray, is_integer: bool) -> tuple[float, float]:
    """Return black and white: a conventional range that fits `A`, or else the range of `A`."""
    low, high = np.quantile(A, [0.001, 0.999])  # ignores a few outliers, such as hot pixels
    if low < -high / 4:
        return float(A.min()), float(A.min() + (np.ptp(A) or 1))
    for white in 1, 255, 65535:
        # Filtering can overshoot white. Floats far below 255 or 65535 have some other scale.
        if high <= 1.25 * white and (is_integer or white == 1 or high > white / 16):
            return 0, white
    return 0, float(high)
