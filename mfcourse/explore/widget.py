"""The player in a running notebook, where the kernel renders each requested frame."""

from typing import Any

import anywidget
import ipywidgets as widgets
import traitlets

from ..plots.canvas import Picture
from .controls import WidgetControl
from .lifetime import bind_widget_to_cell
from .model import ExplorerModel
from .player import ASSET_DIRECTORY, read_player_css, read_player_script
from .server import FrameServer
from .stills import EXPLORER_METADATA_KEY, WIDGET_VIEW_MIME_TYPE


def create_widget_mime_bundle(
    widget: widgets.Widget, still: Picture
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return a MIME bundle with `widget` for JupyterLab and `still` for the saved notebook."""
    bind_widget_to_cell(widget)
    data, metadata = still._repr_mimebundle_()
    view = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
    return data | {WIDGET_VIEW_MIME_TYPE: view}, metadata | {EXPLORER_METADATA_KEY: True}


def create_player_widget(explorer: ExplorerModel) -> widgets.Widget:
    """Return the player of `explorer`, below those of its controls that are ipywidgets."""
    forms = {
        name: control.create_widget()
        for name, control in explorer.controls.items()
        if isinstance(control, WidgetControl)
    }
    player = PlayerWidget(explorer, {name: source for name, (_, source) in forms.items()})
    if not forms:
        return player
    containers = [container for container, _ in forms.values()]
    return widgets.VBox([*containers, player], layout={"max_width": "900px"})


class PlayerWidget(anywidget.AnyWidget):
    """Handles the requests of `static/kernel.js`. The browser holds the controls' state."""

    _esm = read_player_script() + (ASSET_DIRECTORY / "kernel.js").read_text("utf-8")
    _css = read_player_css()
    plan = traitlets.Dict().tag(sync=True)
    initial_frame = traitlets.Dict().tag(sync=True)  # displayed even while the kernel is busy
    revision = traitlets.Int().tag(sync=True)  # incremented to invalidate the cached frames

    def __init__(self, explorer: ExplorerModel, sources: dict[str, widgets.Widget]) -> None:
        self._server, self._sources = FrameServer(explorer), sources
        plan = self._server.plan
        frame, picture = self._server.render_frame(plan["start"], self._get_form_values())
        super().__init__(plan=plan, initial_frame=frame | {"picture": picture})
        self.on_msg(self._handle_request)
        for source in sources.values():
            source.observe(self._invalidate_frames, "value")

    def close(self) -> None:
        super().close()
        self.__dict__.pop("_server", None)  # releases the explorer and its arrays

    def _invalidate_frames(self, _: Any) -> None:
        self.revision += 1

    def _get_form_values(self) -> dict[str, Any]:
        return {name: source.value for name, source in self._sources.items()}

    def _handle_request(self, _: Any, request: dict[str, Any], __: Any) -> None:
        def send_reply(content: dict[str, Any], buffers: list[bytes]) -> None:
            self.send({"id": request["id"], **content}, buffers)

        self._server.handle_request(request, self._get_form_values(), send_reply)
