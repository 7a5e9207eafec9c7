"""Runs in the export kernel: display each explorer as a recording instead of a widget."""

import base64
import io
import itertools
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from PIL import Image

from mfcourse.explore.controls import Choice, Control, Slider, TextInput, WidgetControl
from mfcourse.explore.explorer import Explorer
from mfcourse.explore.own_data import UploadExplorer
from mfcourse.explore.player import PlayerSerializer, Setting
from mfcourse.explore.server import FrameServer
from mfcourse.plots.rasterization import VectorPicture
from mfcourse.plots.svg_photos import SvgWithPhotos

from ..site.serialization import pickle_for_browser
from .frames import (
    MIN_SLIDER_VALUES,
    RECORDING_MIME_TYPE,
    LiveRecording,
    Recording,
    select_evenly_spaced,
)

MAX_CONTROL_VALUES = 80
MAX_FRAMES = 400  # of one explorer
MAX_FACTORY_BYTES = 25_000_000  # of a live explorer's pickled arguments, such as a fitted model
MAX_LOSSLESS_BYTES = 50_000  # a larger first frame is taken to be a photo, and encoded lossily
MAX_BUTTON_ROW_LENGTH = 160  # characters; a longer choice becomes a drop-down list


def configure_explorer_recording(enabled: bool, is_for_page: bool) -> None:
    """Make explorers display as their recording if `enabled`, or else as their alt text only.

    If `is_for_page`, a recording includes what Pyodide needs to run its explorer.
    """
    shell: Any = InteractiveShell.instance()
    formatter = shell.display_formatter.mimebundle_formatter

    def create_mime_bundle(explorer: Explorer, *omitted_actions: str) -> dict[str, Any]:
        bundle: dict[str, Any] = {"text/plain": explorer.alt}
        if enabled:
            bundle[RECORDING_MIME_TYPE] = record_explorer(
                explorer, *omitted_actions, is_for_page=is_for_page
            )
        return bundle

    formatter.for_type(VectorPicture, _create_svg_mime_bundle)
    formatter.for_type(Explorer, create_mime_bundle)
    formatter.for_type(
        UploadExplorer,
        lambda upload: create_mime_bundle(
            upload.explorer, f"upload {upload.subject}", "give a file's path"
        ),
    )


def _create_svg_mime_bundle(picture: VectorPicture) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return a MIME bundle and its metadata that show `picture` sharply at any size."""
    options = {"alt": picture.alt, "narrow_svg": picture.narrow_svg}
    return {"text/plain": picture.alt, "image/svg+xml": picture.svg}, {"image/svg+xml": options}


def record_explorer(
    explorer: Explorer, *omitted_actions: str, is_for_page: bool = True
) -> Recording:
    """Render a frame for each combination of the controls in `explorer.deck`, in each preset.

    The other controls are merged into one hidden control, the scene, which only presets set.
    `omitted_actions` extends the list of what only the notebook can do.
    """
    controls = _get_deck_controls(explorer)
    start_scene = {name: value for name, value in explorer.start.items() if name not in controls}
    preset_scenes = [
        {name: preset.get(name, value) for name, value in start_scene.items()}
        for preset in explorer.presets.values()
    ]
    scene = Choice("scene", [start_scene], format="", hidden=True).copy_with_values(preset_scenes)
    full = PlayerSerializer(explorer, controls)
    indices = _select_control_values_to_record(full, MAX_FRAMES // len(scene.values))
    sampled_controls = {
        name: replace(control, values=[control.values[i] for i in indices[name]])
        for name, control in full.controls.items()
    }
    sampled = PlayerSerializer(explorer, sampled_controls)

    plan = sampled.serialize_layout()
    plan["omitted_actions"] = [*_list_unavailable_actions(sampled), *omitted_actions]
    for entry, (name, control) in zip(plan["controls"], full.controls.items()):
        if isinstance(control, Slider):
            entry["limits"], entry["isRecorded"] = None, True
            required_values = full.get_required_control_values(name, control)
            entry["positions"] = None  # the player spaces the recorded values evenly
            entry["spacing"] = control.compute_track_positions()[indices[name]].tolist()
            entry["required"] = [control.values[i] in required_values for i in indices[name]]
        elif sum(len(label) + 4 for label in entry["labels"]) <= MAX_BUTTON_ROW_LENGTH:
            entry["kind"] = "buttons"
    plan["controls"].append({"hidden": True, "labels": []})
    plan["start"].append(0)
    scene_indices = [  # None for a preset that sets only recorded controls, and so keeps the scene
        scene.values.index(preset_scene) if preset.keys() & start_scene.keys() else None
        for preset, preset_scene in zip(explorer.presets.values(), preset_scenes)
    ]
    for entry, scene_index in zip(plan["presets"], scene_indices):
        entry["setting"].append(scene_index)
    if len(scene.values) > 1 and 0 not in scene_indices:  # keep the start scene reachable
        plan["presets"].insert(0, {"label": "start", "setting": list(plan["start"])})
    value_counts = [len(control.values) for control in (*sampled.controls.values(), scene)]
    settings = (
        (
            [*setting, scene_index],
            scene.values[scene_index] | sampled.decode_control_values(setting),
        )
        for *setting, scene_index in itertools.product(*map(range, value_counts))
    )
    recording = _record_frames(sampled, plan, settings)
    if is_for_page and (live_recording := record_live_explorer(explorer, *omitted_actions)):
        recording["live"] = live_recording
    return recording


def record_live_explorer(explorer: Explorer, *omitted_actions: str) -> LiveRecording | None:
    """Render what a page shows before Python has loaded. Return None if Pyodide cannot run it."""
    if not explorer.factory or not (
        factory := pickle_for_browser(explorer.factory, MAX_FACTORY_BYTES)
    ):
        return None
    server = FrameServer(explorer := explorer.factory())
    plan, serializer = server.plan | {"omitted_actions": list(omitted_actions)}, server.serializer
    if form := explorer.page_form:
        plan["form"] = {"kind": form.kind, "options": form.options}
        plan["omitted_actions"] = [a for a in omitted_actions if a.split()[0] not in form.actions]
    kept_values = ({name: v} for name, c in serializer.controls.items() for v in c.keep)
    changes = ({}, *explorer.presets.values(), *kept_values)
    states = [explorer.start | dict(change) for change in changes]
    settings = ((serializer.encode_control_values(values), values) for values in states)
    recording = _record_frames(serializer, plan, settings)
    return LiveRecording(**recording, factory=base64.b64encode(factory).decode())


def _record_frames(
    serializer: PlayerSerializer,
    plan: dict[str, Any],
    settings: Iterable[tuple[Setting, dict[str, Any]]],
) -> Recording:
    """Render a frame for each pair in `settings` of a setting and the values that it stands for."""
    first_picture = serializer.explorer.frame().picture
    lossless = (
        not isinstance(first_picture, Image.Image)
        or len(_encode_webp(first_picture, True)) <= MAX_LOSSLESS_BYTES
    )
    frames, line_indices = [], dict[str, int]()
    for setting, values in settings:
        frame = serializer.explorer.frame(**values)
        picture: str | list[int] | None = None
        if isinstance(frame.picture, str | SvgWithPhotos):
            lines = _embed_photos_as_webp(frame.picture).split("\n")
            picture = [line_indices.setdefault(line, len(line_indices)) for line in lines]
        elif frame.picture:
            picture = base64.b64encode(_encode_webp(frame.picture, lossless)).decode()
        description = serializer.serialize_frame(frame, values)
        frames.append(description | {"setting": setting, "picture": picture})
    return Recording(plan=plan, frames=frames, svg_lines=list(line_indices))


def _embed_photos_as_webp(picture: str | SvgWithPhotos) -> str:
    """Return `picture` as self-contained SVG text, with any photos in lossy WebP."""
    if isinstance(picture, str):
        return picture
    return picture.embed_photos(
        lambda pixels: _encode_webp(Image.fromarray(pixels).convert("RGB"), False), "image/webp"
    )


def _list_unavailable_actions(serializer: PlayerSerializer) -> list[str]:
    """Return what the recording cannot do, as phrases that start with a verb."""
    explorer = serializer.explorer
    visible = {n: c for n, c in explorer.controls.items() if not getattr(c, "hidden", False)}
    text_labels = [c.label for c in visible.values() if isinstance(c, TextInput)]
    fixed_labels = [
        f"“{control.label}”"
        for name, control in visible.items()
        if name not in serializer.controls and control.label not in text_labels
    ]
    return [
        *([f"change {', '.join(fixed_labels)}"] if fixed_labels else []),
        *(f"type your own text for “{label}”" for label in text_labels),
        *("fill in your own form" for c in visible.values() if isinstance(c, WidgetControl)),
        *(f"drag {h.label}" for h in explorer.handles if h not in serializer.handles),
        *(download.label[:1].lower() + download.label[1:] for download in explorer.downloads),
    ]


@dataclass
class _ExampleChoice(Choice):
    """A choice among example values of `original`, which formats their labels."""

    original: Control = field(kw_only=True)

    def format_value(self, value: Any) -> str:
        return self.original.format_value(value)


def _get_deck_controls(explorer: Explorer) -> dict[str, Choice]:
    """Return the controls that `explorer.deck` names, restricted to the values that it lists."""
    deck = explorer.deck if isinstance(explorer.deck, Mapping) else dict.fromkeys(explorer.deck)
    controls: dict[str, Choice] = {}
    for name, values in deck.items():
        control = explorer.controls[name]
        values = control.values if values is None else values
        if isinstance(control, Slider):
            controls[name] = replace(control, values=values)
        else:
            hidden = getattr(control, "hidden", False)
            controls[name] = _ExampleChoice(
                control.label, values, control.start, original=control, hidden=hidden
            )
    return controls


def _select_control_values_to_record(
    serializer: PlayerSerializer, max_settings: int
) -> dict[str, list[int]]:
    """Choose each control's values, reducing sliders until at most `max_settings` remain."""
    controls = serializer.controls
    counts = {name: min(len(c.values), MAX_CONTROL_VALUES) for name, c in controls.items()}
    slider_names = [name for name, control in controls.items() if isinstance(control, Slider)]
    while slider_names and math.prod(counts.values()) > max_settings:
        longest = max(slider_names, key=counts.__getitem__)
        if counts[longest] <= MIN_SLIDER_VALUES:
            break
        counts[longest] -= 1
    indices = {}
    for name, control in controls.items():
        if isinstance(control, Slider):
            positions = control.compute_track_positions().astype(float)
        else:
            positions = np.arange(len(control.values), dtype=float)
        required_values = serializer.get_required_control_values(name, control)
        required = [control.values.index(value) for value in required_values]
        indices[name] = select_evenly_spaced(positions.tolist(), counts[name], required)
    return indices


def _encode_webp(picture: Image.Image, lossless: bool) -> bytes:
    """Encode `picture` as WebP. A lossy quality of 85 keeps noise and low-rank streaks visible."""
    buffer = io.BytesIO()
    quality, method = (0, 1) if lossless else (85, 0)  # lossless `quality` is compression effort
    picture.save(buffer, "WEBP", lossless=lossless, quality=quality, method=method)
    return buffer.getvalue()
