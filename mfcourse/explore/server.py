"""Answer a player's requests for frames and downloads, in a notebook's kernel or in Pyodide."""

import time
from collections.abc import Callable, Mapping
from typing import Any

from ..support.progress import redirect_progress_to
from .controls import Choice, WidgetControl
from .model import ExplorerModel
from .player import PlayerSerializer, Setting

MAX_BATCH_SECONDS = 0.03  # of rendering for one request, which delays the next request

type ReplySender = Callable[[dict[str, Any], list[bytes]], object]  # takes JSON data and buffers


class FrameServer:
    """Serves `explorer` with all its controls, except those that are forms outside the player."""

    def __init__(self, explorer: ExplorerModel) -> None:
        controls = {
            name: control
            for name, control in explorer.controls.items()
            if isinstance(control, Choice) and not isinstance(control, WidgetControl)
        }
        self.explorer, self.serializer = explorer, PlayerSerializer(explorer, controls)
        self.plan = self.serializer.serialize_layout()
        self.plan["downloads"] = [download.label for download in explorer.downloads]

    def _collect_control_values(
        self, setting: Setting, form_values: Mapping[str, Any]
    ) -> dict[str, Any]:
        return (
            self.explorer.start | self.serializer.decode_control_values(setting) | dict(form_values)
        )

    def render_frame(
        self, setting: Setting, form_values: Mapping[str, Any]
    ) -> tuple[dict[str, Any], bytes]:
        """Return the data and the encoded picture of a frame. An error becomes its caption."""
        try:
            values = self._collect_control_values(setting, form_values)
            frame = self.explorer.frame(**values)
            description = self.serializer.serialize_frame(frame, values)
        except Exception as error:  # an exception in a message handler reaches only the log
            frame = self.explorer.render_blank_frame(format_error(error))
            description = {"caption": frame.caption, "tables": [], "failed": True}
        return description, self.explorer.encode_picture(frame)

    def handle_request(
        self, request: Mapping[str, Any], form_values: Mapping[str, Any], send_reply: ReplySender
    ) -> None:
        """Reply with a `download`, or with the frames of a non-empty prefix of `settings`."""
        if "download" in request:
            values = self._collect_control_values(request["setting"], form_values)
            return self._send_download(request["download"], values, send_reply)
        results, deadline = [], time.monotonic() + MAX_BATCH_SECONDS
        for setting in request["settings"]:
            results.append(self.render_frame(setting, form_values))
            if time.monotonic() > deadline:
                break
        send_reply({"frames": [frame for frame, _ in results]}, [picture for _, picture in results])

    def _send_download(self, index: int, values: dict[str, Any], send_reply: ReplySender) -> None:
        try:
            with redirect_progress_to(lambda done: send_reply({"percent": round(100 * done)}, [])):
                name, content = self.explorer.downloads[index].make(**values)
        except (Exception, KeyboardInterrupt) as error:
            send_reply({"error": format_error(error)}, [])
        else:
            send_reply({"name": name}, [content])


def format_error(error: BaseException) -> str:
    """Return the message of `error`, after its type unless it is a ValueError for the student."""
    prefix = () if isinstance(error, ValueError) else (type(error).__name__,)
    return ": ".join(filter(None, (*prefix, str(error))))
