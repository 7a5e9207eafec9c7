"""The Jupyter server extension. Installing the package enables it."""

from typing import Any

from .explore.stills import remove_widget_views
from .support.limits import MAX_UPLOAD_BYTES


def _strip_widgets_before_save(model: dict[str, Any], **_: Any) -> None:
    if model.get("type") == "notebook" and model.get("content"):
        remove_widget_views(model["content"])


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    server.contents_manager.register_pre_save_hook(_strip_widgets_before_save)
    server.web_app.settings.setdefault("websocket_max_message_size", MAX_UPLOAD_BYTES + 2**20)
