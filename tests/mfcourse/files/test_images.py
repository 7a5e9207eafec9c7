import io
import struct
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms, ImageOps

import mfcourse as mf
from mfcourse.files import FileError, notices
from mfcourse.files.images import PHOTO_NAMES

# Six constant blocks, which survive lossy compression and reveal any rotation or flip.
BLOCKS = np.kron([[0, 50, 100], [150, 200, 250]], np.ones((32, 32))).astype(np.uint8)
PICTURE = Image.fromarray(BLOCKS).convert("RGB")


def make_upload(image, format="PNG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    file.name = "Photo.JPG"  # the content decides, not the extension
    return file


@pytest.mark.parametrize("name", PHOTO_NAMES)
def test_shipped_photos(name):
    grey, colour = mf.load_image(name), mf.load_image(name, color=True)
    assert colour.shape == (*grey.shape, 3)
    assert 0 <= grey.min() < grey.max() <= 1


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied(format, orientation):
    tagged = PICTURE.copy()
    exif = tagged.getexif()
    exif[0x0112] = orientation
    expected = np.asarray(ImageOps.exif_transpose(tagged).convert("L").reduce(2)) / 255
    A = mf.load_image(make_upload(PICTURE, format, exif=exif.tobytes()), max_side=48)
    assert A.shape == expected.shape
    assert np.abs(A - expected).mean() < 0.02


@pytest.mark.parametrize(
    ("image", "format"),
    [
        (PICTURE.quantize(), "PNG"),
        (PICTURE.convert("CMYK"), "JPEG"),
        (PICTURE.convert("CMYK"), "TIFF"),
        (Image.fromarray(BLOCKS.astype(np.uint16) * 257), "PNG"),
        (Image.fromarray((BLOCKS.astype(np.uint16) * 257).astype(">u2")), "TIFF"),
        (Image.fromarray(BLOCKS.astype(np.int32) * 257), "TIFF"),
        (Image.fromarray(BLOCKS.astype(np.float32) / 255), "TIFF"),
    ],
)
def test_modes(image, format):
    file = make_upload(image, format)
    np.testing.assert_allclose(mf.load_image(file), BLOCKS / 255, atol=0.01)
    assert mf.load_image(file, color=True, max_side=48).shape == (32, 48, 3)


def test_one_bit_image_is_averaged_when_resized():
    checkerboard = Image.fromarray(np.indices((64, 64)).sum(axis=0) % 2 == 0)
    np.testing.assert_allclose(mf.load_image(make_upload(checkerboard), max_side=8), 0.5, atol=0.01)


@pytest.mark.parametrize(
    ("image", "options", "expected"),
    [
        (Image.new("RGBA", (4, 4), (0, 0, 0, 0)), {}, 1),
        (Image.new("LA", (4, 4), (0, 51)), {}, 0.8),
        (Image.new("P", (4, 4), 0), {"transparency": 0}, 1),
        (Image.new("RGB", (4, 4)), {"transparency": (0, 0, 0)}, 1),
        (Image.new("I;16", (4, 4)), {"transparency": 0}, 1),
    ],
)
def test_transparency_is_white(image, options, expected):
    np.testing.assert_allclose(mf.load_image(make_upload(image, **options), color=True), expected)


@pytest.mark.parametrize("format", ["GIF", "PNG", "WEBP", "TIFF"])
def test_first_frame(format):
    black, white = Image.new("RGB", (8, 8)), Image.new("RGB", (8, 8), "white")
    assert (
        mf.load_image(make_upload(black, format, save_all=True, append_images=[white])).max() < 0.02
    )


@pytest.mark.parametrize("format", ["PNG", "JPEG"])
def test_constant_single_row_image(format):
    A = mf.load_image(make_upload(Image.new("L", (5000, 1), 51), format))
    assert A.shape == (1, 1024)
    np.testing.assert_allclose(A, 0.2, atol=0.005)


def make_png_with_header_size(width, height):
    """Return a 1 x 1 PNG whose header states `width` and `height`."""
    data = bytearray(make_upload(Image.new("L", (1, 1))).getvalue())
    data[16:24] = struct.pack(">II", width, height)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    return io.BytesIO(data)


@pytest.mark.parametrize("side", [16_000, 60_000])
def test_pixel_limit_is_checked_from_the_header(side):
    with pytest.raises(FileError, match="250 megapixels"):
        mf.load_image(make_png_with_header_size(side, side))


def test_a_200_megapixel_phone_photo_is_within_the_limit():
    assert mf.load_image(make_upload(Image.new("L", (16320, 12240)), "JPEG")).shape == (768, 1024)


def test_invalid_files_are_rejected(tmp_path):
    path = tmp_path / "photo.jpg"
    with pytest.raises(FileError, match="no file .*photo.jpg"):
        mf.load_image(path)
    for content in b"", b"<svg/>":
        path.write_bytes(content)
        with pytest.raises(FileError, match="photo.jpg is not a picture"):
            mf.load_image(path)
    for format in "JPEG", "PNG", "HEIF":
        path.write_bytes(make_upload(PICTURE, format).getvalue()[:-60])
        with pytest.raises(FileError, match="photo.jpg is damaged"):
            mf.load_image(path)
    with pytest.raises(ValueError, match="max_side"):
        mf.load_image("camera", max_side=0)


@pytest.mark.parametrize("size", [(1, 5000), (9000, 3), (2, 2049)])
def test_resized_sides_are_at_least_one_pixel(size):
    assert sorted(mf.load_image(make_upload(Image.new("RGB", size))).shape) == [1, 1024]


def test_pillow_pixel_limit_is_restored(monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    assert mf.load_image(make_upload(PICTURE)).shape == BLOCKS.shape
    with pytest.raises(FileError):
        mf.load_image(make_png_with_header_size(60_000, 60_000))
    assert Image.MAX_IMAGE_PIXELS == 100


def make_swapped_profile():
    """Return an sRGB profile with its red and green primaries swapped."""
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return srgb.replace(b"rXYZ", b"?XYZ").replace(b"gXYZ", b"rXYZ").replace(b"?XYZ", b"gXYZ")


@pytest.mark.parametrize("format", ["PNG", "JPEG", "TIFF", "WEBP", "HEIF"])
def test_the_colour_profile_is_applied(format):
    red = Image.new("RGB", (64, 64), (200, 30, 30))
    photo = mf.load_image(make_upload(red, format, icc_profile=make_swapped_profile()), color=True)
    np.testing.assert_allclose(photo[9, 9] * 255, [30, 200, 30], atol=4)


def test_a_damaged_profile_is_ignored():
    photo = mf.load_image(make_upload(PICTURE, icc_profile=b"not a profile"))
    np.testing.assert_array_equal(photo, BLOCKS / 255)


@pytest.mark.parametrize("white", [1, 255, 65535])
@pytest.mark.parametrize(("low", "high"), [(0, 1.02), (-0.03, 1.1), (0, 0.4)])
def test_floats_that_overshoot_keep_their_brightness(white, low, high):
    ramp = np.linspace(low, high, 10_000, dtype=np.float32).reshape(100, 100)
    ramp[0, 0] = 900  # a hot pixel
    photo = mf.load_image(make_upload(Image.fromarray(ramp * white), "TIFF"))
    np.testing.assert_allclose(photo, ramp.clip(0, 1), atol=1e-6)


@pytest.mark.parametrize(("low", "high"), [(0, 4), (0, 1023), (-1, 1)])
def test_floats_on_an_unconventional_scale_fill_the_range(low, high):
    ramp = np.linspace(0, 1, 10_000, dtype=np.float32).reshape(100, 100)
    photo = mf.load_image(make_upload(Image.fromarray(low + ramp * (high - low)), "TIFF"))
    np.testing.assert_allclose(photo, ramp, atol=0.002)


def test_scaling_names_the_file_and_both_sizes():
    exif = Image.Exif()
    exif[0x0112] = 6  # portrait, stored rotated by 90 degrees
    with notices() as log:
        mf.load_image(make_upload(Image.new("RGB", (2000, 1000)), "JPEG", exif=exif))
        mf.load_image(make_upload(PICTURE))
        mf.load_image("coffee", max_side=50)
    (notice,) = log
    assert "Photo.JPG was scaled down from 1000 × 2000 to 512 × 1024" in notice


@pytest.mark.parametrize(("maxval", "value"), [(65535, 3000), (65535, 200), (65535, 1), (1023, 40)])
def test_dark_pgm_stays_dark(maxval, value):
    file = io.BytesIO(b"P5 4 4 %d\n" % maxval + struct.pack(">H", value) * 16)
    np.testing.assert_allclose(mf.load_image(file), value / maxval, atol=1e-5)


def test_assumed_white_level_is_reported():
    with notices() as log:
        photo = mf.load_image(make_upload(Image.fromarray(np.full((4, 4), 3000, np.int32)), "TIFF"))
    np.testing.assert_allclose(photo, 3000 / 65535, atol=1e-5)
    assert "65535 as white" in log[0]


def make_tiff(*pages, name="photo.tif", bigtiff=False):
    """Return a TIFF upload. Each page is an array and the options of `TiffWriter.write`."""
    file = io.BytesIO()
    with tifffile.TiffWriter(file, bigtiff=bigtiff) as writer:
        for pixels, options in pages:
            writer.write(pixels, metadata=None, **options)
    file.name = name
    return file


THUMBNAIL = BLOCKS[::8, ::8]


@pytest.mark.parametrize("options", [{}, {"subfiletype": 1}])
def test_multipage_tiff_gives_its_largest_page(options):
    with notices() as log:
        photo = mf.load_image(make_tiff((THUMBNAIL, options), (BLOCKS, {})))
    np.testing.assert_array_equal(photo, BLOCKS / 255)
    assert log == ["photo.tif has 2 pages. Page 2 was read."]


@pytest.mark.parametrize("bigtiff", [False, True])
def test_tiff_with_a_thumbnail_subifd_gives_its_main_image(bigtiff):
    file = make_tiff((BLOCKS, {"subifds": 1}), (THUMBNAIL, {"subfiletype": 1}), bigtiff=bigtiff)
    np.testing.assert_array_equal(mf.load_image(file), BLOCKS / 255)


@pytest.mark.parametrize(
    ("pages", "name"),
    [
        ([(THUMBNAIL, {"subifds": 1}), (BLOCKS, {})], "photo.tif"),
        ([(THUMBNAIL, {"subfiletype": 1})], "photo.tif"),
        ([(THUMBNAIL, {"extratags": [(50706, "B", 4, (1, 4, 0, 0), True)]})], "photo.tif"),
        ([(THUMBNAIL, {})], "photo.NEF"),
    ],
)
def test_raw_preview_is_rejected(pages, name):
    with pytest.raises(FileError, match="RAW file"):
        mf.load_image(make_tiff(*pages, name=name))
