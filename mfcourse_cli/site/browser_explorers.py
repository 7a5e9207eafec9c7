"""Runs in Pyodide: rebuild a page's portable explorers, and answer their players' requests."""

import json
import pickle
import zlib
from collections.abc import Callable
from typing import Any

from mfcourse.explore.server import FrameServer, format_error
from mfcourse.support.progress import redirect_progress_to


class ExplorerHost:
    """Serves the explorers of one page, for worker.js."""

    def __init__(self) -> None:
        self._servers: dict[int, FrameServer] = {}  # by the explorer's index in the page

    def handle_request(
        self, request: dict[str, Any], send_reply: Callable[[str, list[bytes]], object]
    ) -> None:
        """Answer `request` with JSON text and buffers.

        A request with a `factory` builds the explorer, with `overrides` of the factory's keyword
        arguments. One with a `functionName` calls that function of the explorer's form.
        `FrameServer` answers any other request.
        """

        def send_json(content: dict[str, Any], buffers: list[bytes]) -> None:
            send_reply(json.dumps(content), buffers)

        index = request["explorerIndex"]
        try:
            with redirect_progress_to(lambda fraction: None):  # tqdm is not installed
                if "factory" in request:
                    factory = pickle.loads(zlib.decompress(request["factory"]))
                    self._servers[index] = FrameServer(factory(**request["overrides"]))
                    send_json({"plan": self._servers[index].plan}, [])
                elif "functionName" in request:
                    form = self._servers[index].explorer.page_form
                    assert form is not None
                    function = form.functions[request["functionName"]]
                    send_json({"result": function(*request["functionArguments"])}, [])
                else:
                    self._servers[index].handle_request(request, request["formValues"], send_json)
        except Exception as error:
            send_json({"error": format_error(error)}, [])
