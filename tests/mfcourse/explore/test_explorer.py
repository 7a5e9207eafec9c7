"""Explorers and the kernel's side of the player, without a browser."""

import gc
import io
import json
import weakref

import ipywidgets as widgets
import numpy as np
import pytest
from PIL import Image

import mfcourse as mf
from mfcourse.explore import server
from mfcourse.explore.controls import Slider, TextInput, make_slider_values
from mfcourse.explore.explorer import Explorer
from mfcourse.explore.handles import Handle, angle_handle, photo_handle
from mfcourse.explore.lifetime import close_widget_tree
from mfcourse.explore.model import Download
from mfcourse.explore.stills import WIDGET_VIEW_MIME_TYPE, remove_widget_views
from mfcourse.explore.tables import Table
from mfcourse.plots.canvas import encode_jpeg, figure
from mfcourse.plots.text_images import convert_to_image, draw_photo, label
from mfcourse.support.progress import track_progress


def send_request(player, **request):
    """The player's replies to a request from the browser, each with its buffers."""
    replies = []
    player.send = lambda content, buffers=None: replies.append((content, buffers))
    player._handle_custom_msg({"id": 1, **request}, [])
    json.dumps([content for content, _ in replies], allow_nan=False)
    return replies


def request_frame(player, *setting):
    ((reply, (picture,)),) = send_request(player, settings=[setting])
    return reply["frames"][0] | {"picture": picture}


def upload_file(upload_explorer, name, content):
    file = {"name": name, "content": memoryview(content), "size": len(content)}
    upload_explorer.upload.set_state({"value": [file | {"type": "", "last_modified": 0}]})


@pytest.fixture
def toy_explorer():
    fig, ax = figure(height=1, width=2)

    def draw(a, b):
        label(ax, 0.5, 0.5, f"$\\nonsense{a}$ <b>")
        ax.plot([0, 1], [0, b / 4])
        if a == 3:
            raise ValueError("Three will not do.") if b == 0 else KeyError("b")
        return f"{a} and {b}"

    controls = {"a": Slider("a", range(4), play=True), "b": Slider("b", range(4))}
    return Explorer(fig, draw, controls, "A toy.", {"between": {"b": 1.5}})


def test_preset_value_is_added_to_slider_and_unknown_key_is_rejected(toy_explorer):
    player = toy_explorer.create_widget()
    assert player.plan["controls"][1]["labels"] == ["0", "1", "1.5", "2", "3"]
    assert player.plan["presets"] == [{"label": "between", "setting": [None, 2]}]
    frame = request_frame(player, 1, 2)
    assert frame["caption"] == "1 and 1.5"
    assert frame["picture"] == encode_jpeg(toy_explorer.frame(a=1, b=1.5).image)
    toy_explorer.presets = {"odd": {"c": 1}}
    with pytest.raises(ValueError, match=r"presets\['odd'\] has unknown key 'c'"):
        toy_explorer.create_widget()


def test_draw_error_gives_blank_frame_and_does_not_affect_later_frames(toy_explorer):
    player, before = toy_explorer.create_widget(), toy_explorer.frame()
    failed = request_frame(player, 3, 0)
    assert failed["caption"] == "Three will not do." and failed["failed"]
    assert (
        failed["picture"]
        == encode_jpeg(toy_explorer.render_blank_frame("").image)
        != encode_jpeg(before.image)
    )
    assert request_frame(player, 3, 1)["caption"] == "KeyError: 'b'"
    assert toy_explorer.frame() == before


@pytest.mark.parametrize(("seconds", "count"), [(-1, 1), (np.inf, 3)])
def test_batch_stops_at_deadline(toy_explorer, monkeypatch, seconds, count):
    monkeypatch.setattr(server, "MAX_BATCH_SECONDS", seconds)
    ((reply, pictures),) = send_request(
        toy_explorer.create_widget(), settings=[[0, 0], [1, 0], [2, 0]]
    )
    assert [frame["caption"][0] for frame in reply["frames"]] == list("012")[:count]
    assert len(pictures) == count


def test_download_reports_progress_and_errors(toy_explorer):
    def make_file(a, b):
        list(track_progress(range(3), "working", show=True))
        return f"{a}.txt", bytes(1 // b)

    toy_explorer.downloads = [Download("Save", make_file)]
    player = toy_explorer.create_widget()
    first, *_, last = send_request(player, download=0, setting=[2, 1])
    assert first[0]["percent"] == 0 and last == ({"id": 1, "name": "2.txt"}, [b"\0"])
    assert "ZeroDivisionError" in send_request(player, download=0, setting=[2, 0])[-1][0]["error"]


def test_widget_control_supplies_value_and_invalidates_frames():
    class NameControl:
        label, values, start, format_value = "name", ["example"], "example", str

        def create_widget(self):
            box = widgets.Text("private")
            return box, box

    controls = {"name": NameControl(), "more": TextInput("more", [""])}
    explorer = Explorer(
        None, lambda name, more: name + more, controls, "Names.", example="Made up."
    )
    box, player = explorer.create_widget().children
    box.value = "changed"
    assert player.revision == 1 and request_frame(player, "!")["caption"] == "changed!"
    assert explorer.render_static_frame().alt == "Names. Made up. example"


def test_closing_widget_releases_explorer():
    explorer = mf.explore.rank(np.eye(5))
    box, weak_reference = widgets.VBox([explorer.create_widget()]), weakref.ref(explorer)
    del explorer
    gc.collect()
    assert weak_reference()
    close_widget_tree(box)
    gc.collect()
    assert not weak_reference()


@pytest.mark.parametrize(("width", "size"), [(6, (1200, 240)), (10, (1200, 430)), (0, (1200, 190))])
def test_table_layout_has_constant_size(width, size):
    def draw(n):
        rows = [("long " * 90, np.float32(i)) for i in range(n)]
        return "Rows.", Table(
            ["name", "i"], rows, "<>", min_row_count=4, empty_text="None.", bars=np.ones(n)
        )

    fig = figure(height=2, width=width)[0] if width else None
    explorer = Explorer(fig, draw, {"n": Slider("n", range(5))}, "A list.")
    images = [explorer.frame(n=n).image for n in (0, 1, 4)]
    assert {image.size for image in images} == {size}
    assert len({image.tobytes() for image in images}) == 3
    assert request_frame(explorer.create_widget(), 2)["tables"][0]["rows"][1][1] == "1.0"


def test_handle_position_matches_drawn_point():
    fig, (plane, photo) = figure(1, 2, height=3)
    plane.set(xlim=(-3, 3), ylim=(-3, 3))

    def draw(x, y, angle):
        pixels = np.ones((9, 12, 3))
        pixels[y, x] = 0, 1, 0
        draw_photo(photo, pixels)
        plane.plot(x, y, "o", color="#FF0000")
        plane.plot(-2 * np.cos(np.radians(angle)), -2 * np.sin(np.radians(angle)), "o", c="#0000FF")
        return "Dots."

    controls = {name: Slider(name, range(3)) for name in "xy"} | {"angle": Slider("a", [0, 30])}
    handles = [
        Handle("red", plane, "xy"),
        photo_handle("green", photo, (9, 12), "xy", (0.5, 0.5)),
        angle_handle("blue", plane, "angle", 2, both_ends=True),
        Handle("nowhere", plane, "x", lambda **_: (np.nan, 0)),
    ]
    explorer = Explorer(fig, draw, controls, "Three dots.", handles=handles)
    *tracks, undefined_track = request_frame(explorer.create_widget(), 0, 1, 0)["tracks"]
    image = np.asarray(explorer.frame(x=2, y=1, angle=30).image)
    for colour, track in zip(255 * np.eye(3), tracks):
        drawn = np.argwhere((image == colour).all(axis=2)).mean(axis=0)[::-1]
        assert track[0][-1][-1] == pytest.approx(drawn, abs=2)
    assert undefined_track[0][0][0][0] is None


def test_remove_widget_views_keeps_stills_and_other_widgets(toy_explorer):
    data, metadata = toy_explorer._repr_mimebundle_()
    other_output = {"data": {WIDGET_VIEW_MIME_TYPE: {}, "image/png": ""}, "metadata": {}}
    remove_widget_views(
        {"cells": [{"outputs": [{"data": data, "metadata": metadata}, other_output]}, {}]}
    )
    assert set(data) == {"text/plain", "image/png"}
    assert WIDGET_VIEW_MIME_TYPE in other_output["data"]


def test_own_photo_keeps_last_valid_photo(tmp_path):
    upload_explorer = mf.explore.own_photo(mf.explore.rank, "chelsea")
    file = io.BytesIO()
    Image.effect_noise((30, 20), 50).save(file, "PNG")
    upload_file(upload_explorer, "mine.png", file.getvalue())
    assert "of 20 " in upload_explorer.explorer.frame().caption
    upload_file(upload_explorer, "<b>&.jpg", b"not a photo")
    assert "&lt;b&gt;&amp;.jpg" in upload_explorer.message.value
    assert "of 20 " in upload_explorer.explorer.frame().caption
    Image.new("L", (9, 7)).save(tmp_path / "my photo.png")
    upload_explorer.path.value = f'"{tmp_path / "my photo.png"}" '
    assert "of 7 " in upload_explorer.explorer.frame().caption
    Image.new("L", (9, 5)).save(tmp_path / "my photo.png")
    upload_explorer.reload_button.click()
    assert "of 5 " in upload_explorer.explorer.frame().caption


def test_convert_to_image_clips_values():
    assert np.asarray(convert_to_image(np.array([[-0.01, 0.5, 1.01]]))).tolist() == [[0, 128, 255]]


def test_slider_values_include_both_ends():
    assert make_slider_values(-0.3, 0.3, 0.1) == [-0.3, -0.2, -0.1, 0, 0.1, 0.2, 0.3]


def test_log_slider_gives_low_values_most_of_track():
    positions = Slider("k", range(1, 513), log=True).compute_track_positions()
    assert (positions[0], positions[-1]) == (0, 1) and 0.45 < positions[39] < 0.55
    assert np.all(np.diff(positions) > 0) and Slider(
        "k", [1], log=True
    ).compute_track_positions() == [0]
