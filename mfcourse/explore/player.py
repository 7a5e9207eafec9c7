"""The JavaScript player in `static/`, and the JSON data that describe an explorer to it.

A setting is a list with one entry for each control: the index of its value, or a text field's text.
For a typed number that is not among a slider's values, the entry is a dict with that `value`.
"""

from collections.abc import Mapping, Sequence
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from ..plots.style import FULL_WIDTH_PIXELS
from .controls import Choice, Slider, TextInput
from .frames import Frame
from .handles import Handle
from .model import ExplorerModel

ASSET_DIRECTORY = Path(__file__).with_name("static")
type Setting = list[Any]


def read_player_script() -> str:
    """Return JavaScript that defines `Player`, and no other global name."""
    parts = (
        "elements",
        "typed-values",
        "controls",
        "handles",
        "picture",
        "tables",
        "cache",
        "player",
    )
    code = "\n".join((ASSET_DIRECTORY / f"{part}.js").read_text("utf-8") for part in parts)
    return f"const Player = (() => {{\n{code}\nreturn Player;\n}})();\n"


def read_player_css() -> str:
    return (ASSET_DIRECTORY / "player.css").read_text("utf-8")


class PlayerSerializer:
    """Serializes an explorer with a subset of its `controls`, and the handles that set them."""

    def __init__(self, explorer: ExplorerModel, controls: Mapping[str, Choice]) -> None:
        for title, preset in explorer.presets.items():
            if unknown := preset.keys() - explorer.controls.keys():
                raise ValueError(
                    f"presets[{title!r}] has unknown key {min(unknown)!r}; "
                    f"expected one of {list(explorer.controls)}."
                )
        self.explorer = explorer
        self.controls = {
            name: c.copy_with_values(self.get_required_control_values(name, c))
            for name, c in controls.items()
        }
        self.handles = [h for h in explorer.handles if set(h.controls) <= controls.keys()]

    def get_required_control_values(self, name: str, control: Choice) -> list[Any]:
        """Return the values that `control` must offer: its start, its presets' and its `keep`."""
        preset_values = [
            preset[name] for preset in self.explorer.presets.values() if name in preset
        ]
        return [control.start, *preset_values, *control.keep]

    def encode_control_values(self, values: Mapping[str, Any]) -> Setting:
        """Convert `values` to a setting, with None for each control that `values` omits."""

        def encode_value(control: Choice, value: Any) -> Any:
            return value if isinstance(control, TextInput) else control.values.index(value)

        return [
            encode_value(c, values[n]) if n in values else None for n, c in self.controls.items()
        ]

    def decode_control_values(self, setting: Setting) -> dict[str, Any]:
        """Convert `setting` to the controls' values by name."""
        return {
            name: _decode_control_value(control, entry)
            for (name, control), entry in zip(self.controls.items(), setting)
        }

    def serialize_layout(self) -> dict[str, Any]:
        """Return the data that are the same for every frame."""
        explorer, names = self.explorer, list(self.controls)
        surface = explorer.surface
        return {
            "alt": explorer.alt,
            "size": surface and surface.size,
            "breakpoints": list(surface.breakpoints) if surface else [],
            "mimeType": surface and surface.mime_type,
            "fullWidth": FULL_WIDTH_PIXELS,
            "columns": explorer.columns,
            "controls": [_serialize_control(control) for control in self.controls.values()],
            "start": self.encode_control_values(explorer.start),
            "presets": [
                {"label": str(title), "setting": self.encode_control_values(preset)}
                for title, preset in explorer.presets.items()
            ],
            "handles": [
                {
                    "label": handle.label,
                    "controls": [names.index(name) for name in handle.controls],
                    "box": handle.get_axes_bounds().tolist(),
                }
                for handle in self.handles
            ],
        }

    def serialize_frame(self, frame: Frame, values: Mapping[str, Any]) -> dict[str, Any]:
        """Return the data of `frame`, without its picture."""
        return {
            "caption": frame.caption,
            "tables": [vars(table.format_cells()) for table in frame.tables],
            "tracks": [self._serialize_handle_positions(handle, values) for handle in self.handles],
        }

    def _serialize_handle_positions(self, handle: Handle, values: Mapping[str, Any]) -> list[Any]:
        """Return the positions of `handle` for every value of each of its controls.

        A typed value that is not among a control's values is appended to them.
        """
        tracks = []
        for name in handle.controls:
            known = self.controls[name].values
            track_values = known if values[name] in known else [*known, values[name]]
            tracks.append(_to_json_lists(handle.compute_track(values, name, track_values)))
        return tracks


def _decode_control_value(control: Choice, entry: Any) -> Any:
    if isinstance(control, TextInput):
        return str(entry)
    return float(entry["value"]) if isinstance(entry, dict) else control.values[entry]


def _to_json_lists(positions: np.ndarray) -> Sequence[Any]:
    """Convert `positions` to nested lists, with None for NaN and infinity."""
    return np.where(np.isfinite(positions), positions.round(1), np.array(None)).tolist()


def _serialize_control(control: Choice) -> dict[str, Any]:
    description: dict[str, Any] = {
        "kind": "text" if isinstance(control, TextInput) else "choice",
        "label": control.label,
        "labels": [control.format_value(value) for value in control.values],
        "wide": control.wide,
        "hidden": control.hidden,
    }
    if isinstance(control, Slider):
        description |= {
            "kind": "slider",
            "positions": control.compute_track_positions().round(6).tolist()
            if control.log
            else None,
            "numeric": any(isinstance(value, Real) for value in control.values),
            "play": control.play,
            "limits": control.limits,
            "displayScale": 100 if "%}" in control.format else 1,
        }
    return description
