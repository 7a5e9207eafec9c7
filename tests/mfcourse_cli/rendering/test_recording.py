"""Which frames of an explorer are recorded, and how recordings are downsampled."""

import base64
import io

import numpy as np
from PIL import Image

from mfcourse.explore.controls import Slider, TextInput
from mfcourse_cli.rendering.frames import (
    reduce_recorded_slider_values,
    select_evenly_spaced,
)
from mfcourse_cli.rendering.recording import MAX_CONTROL_VALUES, record_explorer
from mfcourse_cli.slides import deck
from tests.mfcourse_cli.explorer_factory import make_explorer, write_deck


def get_labels(recording):
    return recording["plan"]["controls"][0]["labels"]


def get_captions(recording):
    return {tuple(frame["setting"]): frame["caption"] for frame in recording["frames"]}


def test_recording_has_explorer_frames_for_each_preset():
    explorer = make_explorer(Slider("x", range(200), 101), {"high": {"y": 4}, "at 37": {"x": 37}})
    recording = record_explorer(explorer)
    xs, plan = get_labels(recording), recording["plan"]
    assert len(xs) == MAX_CONTROL_VALUES and "37" in xs
    assert [xs[i] for i in (0, plan["start"][0], -1)] == ["0", "101", "199"]
    assert get_captions(recording) == {
        (i, scene): f"{x} and {y}" for i, x in enumerate(xs) for scene, y in enumerate([0, 4])
    }
    assert {preset["label"]: preset["setting"] for preset in plan["presets"]} == {
        "start": plan["start"],
        "high": [None, 1],
        "at 37": [xs.index("37"), None],
    }
    picture = Image.open(io.BytesIO(base64.b64decode(recording["frames"][-1]["picture"])))
    assert picture.convert("RGB").tobytes() == explorer.frame(x=199, y=4).picture.tobytes()
    assert plan["handles"] == []  # it would set y, which is not recorded


def test_deck_attribute_selects_controls_and_values(monkeypatch):
    two_controls = record_explorer(
        make_explorer(Slider("x", range(9), 3), deck={"x": [0, 8], "y": None})
    )
    assert get_labels(two_controls) == ["0", "3", "8"] and len(two_controls["frames"]) == 15
    presets_only = record_explorer(make_explorer(Slider("x", range(9)), {"far": {"x": 8}}, deck=[]))
    assert get_captions(presets_only) == {(0,): "0 and 0", (1,): "8 and 0"}
    assert [preset["label"] for preset in presets_only["plan"]["presets"]] == ["start", "far"]
    examples = record_explorer(make_explorer(TextInput("x", ["a", "bb"], "ccc")))
    assert get_labels(examples) == ["a", "bb", "ccc"] and examples["plan"]["start"] == [2, 0]
    monkeypatch.setattr("mfcourse_cli.rendering.recording.MAX_FRAMES", 50)
    assert (
        len(record_explorer(make_explorer(Slider("x", range(30)), deck=["x", "y"]))["frames"]) == 50
    )


def test_select_evenly_spaced_keeps_ends_and_required_indices():
    assert select_evenly_spaced(np.linspace(0, 1, 91), 46, []) == list(range(0, 91, 2))
    for count in range(1, 30):
        for required in range(count):
            indices = select_evenly_spaced(np.linspace(0, 1, count), 9, [required])
            assert indices == sorted(set(indices)) and len(indices) == min(count, 9)
            assert {0, required, count - 1} <= set(indices)
    ranks = select_evenly_spaced(
        Slider("k", range(1, 513), log=True).compute_track_positions(), MAX_CONTROL_VALUES, []
    )
    assert ranks[:12] == list(range(12))


def test_downsampling_keeps_frames_aligned_with_settings():
    recording = record_explorer(
        make_explorer(Slider("x", range(20), 13, keep=[1]), {"at 7": {"x": 7}}, deck=["x", "y"])
    )
    tracks_before = {
        frame["caption"]: frame["tracks"][0][0][frame["setting"][0]]
        for frame in recording["frames"]
    }
    reduce_recorded_slider_values([recording], 10**9)
    xs, plan = get_labels(recording), recording["plan"]
    assert len(xs) == 8 and "1" in xs
    assert xs[plan["start"][0]] == "13" and xs[plan["presets"][0]["setting"][0]] == "7"
    assert get_captions(recording) == {
        (i, y, 0): f"{x} and {y}" for i, x in enumerate(xs) for y in range(5)
    }
    for frame in recording["frames"]:
        assert frame["tracks"][0][0][frame["setting"][0]] == tracks_before[frame["caption"]]


def test_deck_is_downsampled_to_size_limit(monkeypatch, tmp_path):
    explorer = make_explorer(Slider("x", range(60)))
    size = write_deck(explorer, tmp_path / "a.html").stat().st_size
    monkeypatch.setattr(deck, "MAX_DECK_BYTES", size - 20_000)
    assert (
        size - 30_000
        < write_deck(explorer, tmp_path / "a.html").stat().st_size
        <= deck.MAX_DECK_BYTES
    )
