"""A recording: an explorer's frames as JSON data, which the kernel sends to the exporter."""

import base64
from collections.abc import Collection, Sequence
from typing import Any, NotRequired, TypedDict

import numpy as np

RECORDING_MIME_TYPE = "application/vnd.mfcourse.frames+json"
MIN_SLIDER_VALUES = 8  # downsampling never leaves a slider with fewer


class Recording(TypedDict):
    """The output of `PlayerSerializer`, with a `setting` and a `picture` added to each frame.

    A picture is base64 WebP, or the indices in `svg_lines` of the lines of an SVG, or None.
    """

    plan: dict[str, Any]
    frames: list[dict[str, Any]]
    svg_lines: list[str]  # most are common to many frames
    live: NotRequired[LiveRecording]


class LiveRecording(Recording):
    """The first frame and presets of a portable explorer, whose plan has all its controls."""

    factory: str  # `ExplorerModel.factory`, as a pickle in base64


def decode_picture(recording: Recording, picture: str | list[int]) -> tuple[bytes, str]:
    """Return the content and suffix of the file of a frame's `picture`."""
    if isinstance(picture, str):
        return base64.b64decode(picture), ".webp"
    return "\n".join(recording["svg_lines"][index] for index in picture).encode(), ".svg"


def select_evenly_spaced(
    positions: Sequence[float], max_count: int, required_indices: Collection[int]
) -> list[int]:
    """Return `max_count` indices of `positions`, including both ends and `required_indices`."""
    coordinates, indices = np.asarray(positions), np.arange(len(positions))
    while len(indices) > max(max_count, 2):
        # The gap that removing each interior index would leave.
        kept_coordinates = coordinates[indices]
        gaps = (kept_coordinates[2:] - kept_coordinates[:-2]).round(5)
        gaps[np.isin(indices[1:-1], list(required_indices))] = np.inf
        if np.isinf(gaps.min()):
            break
        indices = np.delete(indices, 1 + gaps.argmin())
    return indices.tolist()


def reduce_recorded_slider_values(recordings: list[Recording], excess_bytes: int) -> None:
    """Remove slider values from the largest recordings until `excess_bytes` are saved."""
    candidates = list(recordings)
    while excess_bytes > 0 and candidates:
        largest = max(candidates, key=_count_image_bytes)
        previous_size = _count_image_bytes(largest)
        if not _drop_one_recorded_slider_value(largest):
            candidates.remove(largest)
        excess_bytes -= previous_size - _count_image_bytes(largest)


def _count_image_bytes(recording: Recording) -> int:
    return sum(len(frame["picture"] or "") for frame in recording["frames"])


def _drop_one_recorded_slider_value(recording: Recording) -> bool:
    """Remove one value of the longest slider, with its frames. Return False if none may go."""
    plan = recording["plan"]
    value_counts = [len(control.get("spacing", ())) for control in plan["controls"]]
    slider_index, value_count = int(np.argmax(value_counts)), max(value_counts)
    slider = plan["controls"][slider_index]
    if value_count <= MIN_SLIDER_VALUES:
        return False
    required_indices = np.flatnonzero(slider["required"])
    kept_indices = select_evenly_spaced(slider["spacing"], value_count - 1, required_indices)
    if len(kept_indices) == value_count:
        return False
    (removed,) = set(range(value_count)) - set(kept_indices)
    recording["frames"] = [f for f in recording["frames"] if f["setting"][slider_index] != removed]
    del slider["labels"][removed], slider["spacing"][removed], slider["required"][removed]
    settings = [plan["start"], *(preset["setting"] for preset in plan["presets"])]
    for frame in recording["frames"]:
        settings.append(frame["setting"])
        for handle, tracks in zip(plan["handles"], frame["tracks"]):
            if slider_index in handle["controls"]:
                del tracks[handle["controls"].index(slider_index)][removed]
    for setting in settings:
        if setting[slider_index] is not None and setting[slider_index] > removed:
            setting[slider_index] -= 1
    return True
