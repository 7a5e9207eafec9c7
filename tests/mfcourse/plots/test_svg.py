"""Figures that need NumPy alone: SVG text and pixel arrays."""

import io
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from mfcourse.plots import Scene, planes
from mfcourse.plots.pixels import encode_png
from mfcourse.plots.plane import draw_linear_map_scene
from mfcourse.plots.rasterization import rasterize_svg
from mfcourse.plots.svg import SvgFigure
from mfcourse.plots.svg_axes import add_plane_panel, choose_ticks

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def fig():
    return SvgFigure(height=1, width=2)  # 240 x 120 pixels


def find_black_pixels(fig):
    """Return the (x, y) centres of the black pixels of `fig`."""
    return np.argwhere(np.asarray(rasterize_svg(fig.render_svg())).max(axis=2) < 20)[:, ::-1] + 0.5


def list_texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).findall(".//{*}text")]


@pytest.mark.parametrize("marker", "osD")
def test_marker_is_centred_on_its_point(fig, marker):
    fig.add_panel((0.5, 0, 0.5, 1), (-2, 2, 0, 4)).draw_markers((1, 3), "black", marker=marker)
    assert find_black_pixels(fig).mean(axis=0) == pytest.approx((210, 30), abs=0.3)


def test_polyline_is_clipped_to_panel_and_broken_at_nan(fig):
    panel = fig.add_panel((0.25, 0, 0.5, 1), (0, 4, 0, 1))
    panel.draw_polyline([[-9, 1, np.nan, 3, 9], [0.5] * 5], "black")
    columns = np.unique(find_black_pixels(fig)[:, 0].astype(int))
    assert columns.tolist() == [*range(60, 90), *range(150, 180)]


def test_plane_has_equal_scales(fig):
    plane = add_plane_panel(fig, (0, 0, 1, 1), (-1, 1, 0, 2))
    assert plane.bounds == pytest.approx([60, 0, 180, 120])


def test_arrow_ends_at_its_vector(fig):
    plane = add_plane_panel(fig, (0, 0, 1, 1), (0, 4, -1, 1))
    draw_linear_map_scene(plane, Scene(arrows={"": (3, 0)}))
    is_drawn = np.asarray(rasterize_svg(fig.render_svg())).min(axis=2) < 200
    assert np.flatnonzero(is_drawn[60])[-1] == pytest.approx(180, abs=2)


def test_text_stays_text():
    title, name = "<script>'\"&amp;</script> $x$", "a\0\nb\ud800"
    picture = planes({title: Scene(points={name: (1, 1)})}, "A point.", axes=("<x>", "縦"))
    for svg in picture.svg, picture.narrow_svg:
        assert {title, "a  b ", "<x>", "縦"} <= set(list_texts(svg))


def test_notebook_stores_no_svg():
    data, _ = planes({"grid": Scene(show="grid")}, "A grid.")._repr_mimebundle_()
    assert set(data) == {"text/plain", "image/png"}


def test_failed_frame_leaves_no_elements(fig):
    panel = fig.add_panel((0, 0, 1, 1))
    panel.draw_text((0, 0), "fixed")
    with pytest.raises(ZeroDivisionError):
        fig.render_frame(lambda: panel.draw_text((0, 0), "added") or 1 / 0)
    assert list_texts(fig.render_svg()) == ["fixed"]


@pytest.mark.parametrize(
    ("low", "high", "pixels_per_unit", "labels"),
    [
        (-1.3, 1.3, 200, ["−1", "0", "1"]),
        (-0.1, 0.5, 300, ["0", "0.2", "0.4"]),
        (30, -30, -3, ["−20", "0", "20"]),
        (0, 1e5, 0.0025, ["0", "50000", "100000"]),
    ],
)
def test_ticks_are_round_and_leave_room_for_labels(low, high, pixels_per_unit, labels):
    assert list(choose_ticks(low, high, pixels_per_unit).values()) == labels


@pytest.mark.parametrize("shape", [(3, 5), (3, 5, 3)])
def test_png_round_trip(shape):
    pixels = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
    assert np.array_equal(Image.open(io.BytesIO(encode_png(pixels / 255))), pixels)


def test_frame_has_raw_pixels_of_fixed_and_added_photos(fig):
    fixed, added = fig.add_panel((0, 0, 0.5, 1)), fig.add_panel((0.5, 0, 0.5, 1))
    fixed.draw_photo(np.array([[-1, 0.5, 2]]))
    _, picture = fig.render_frame(lambda: added.draw_photo(np.full((1, 1, 3), (1, 0, 0))))
    svg, _, pixels = fig.encode_picture(picture).partition(b"\0")
    images = ElementTree.fromstring(svg).findall("{*}image")
    assert [image.get("data-shape") for image in images] == ["1 3", "1 1 3"]
    assert list(pixels) == [0, 128, 255, 255, 0, 0]
    assert rasterize_svg(picture.embed_photos()).getpixel((180, 60)) == (255, 0, 0)
    assert rasterize_svg(fig.render_svg()).getpixel((180, 60)) == (255, 255, 255)
