"""Control the installed Firefox over WebDriver BiDi; Playwright supports only its own build.

`FirefoxTab` implements a subset of Playwright's `Page`, so one test can run in both browsers.
"""

import base64
import contextlib
import itertools
import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import websocket

from .servers import TIMEOUT_SECONDS, wait_for_log

FIREFOX_PATH = os.environ.get("FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")
# WebDriver's code points for non-printing keys.
KEY_CODES = {"Tab": "\ue004", "Enter": "\ue007", "Escape": "\ue00c", "PageUp": "\ue00e"}
KEY_CODES |= {"PageDown": "\ue00f", "End": "\ue010", "Home": "\ue011"}
KEY_CODES |= {"ArrowLeft": "\ue012", "ArrowRight": "\ue014"}


class FirefoxTab:
    """A browser tab. `errors` collects console errors, and `requests` the requested URLs."""

    def __init__(self, socket: websocket.WebSocket) -> None:
        self._socket, self._command_ids = socket, itertools.count()
        self.errors: list[str] = []
        self.requests: list[str] = []
        self.keyboard = SimpleNamespace(press=self._press_key)
        self.send_command("session.new", capabilities={})
        self.context = self.send_command("browsingContext.create", type="tab")["context"]
        events = ["log.entryAdded", "network.beforeRequestSent"]
        self.send_command("session.subscribe", events=events, contexts=[self.context])

    def send_command(self, method: str, **parameters: Any) -> Any:
        """Send a BiDi command and return its result, recording the events that arrive first."""
        command_id = next(self._command_ids)
        self._socket.send(json.dumps({"id": command_id, "method": method, "params": parameters}))
        while (message := json.loads(self._socket.recv())).get("id") != command_id:
            event = message["params"]
            if "request" in event:
                self.requests.append(event["request"]["url"])
            elif event["level"] == "error":
                self.errors.append(event["text"])
        if message["type"] == "error":
            raise RuntimeError(f"{method}: {message['message']}")
        return message["result"]

    def goto(self, url: str) -> None:
        self.send_command(
            "browsingContext.navigate", context=self.context, url=url, wait="complete"
        )

    def set_viewport_size(self, size: dict[str, int]) -> None:
        self.send_command("browsingContext.setViewport", context=self.context, viewport=size)

    def evaluate(self, script: str, argument: Any = None) -> Any:
        """Return the value of `script`, or its result for `argument` if it is a function."""
        result = f"value instanceof Function ? value({json.dumps(argument)}) : value"
        expression = f"(async value => JSON.stringify(await ({result}) ?? null))({script})"
        target = {"context": self.context}
        response = self.send_command(
            "script.evaluate", expression=expression, target=target, awaitPromise=True
        )
        if response["type"] == "exception":
            raise RuntimeError(response["exceptionDetails"]["text"])
        return json.loads(response["result"]["value"])

    def wait_for_function(self, script: str, arg: Any = None) -> None:
        polling_script = (
            f"async arg => {{ while (!({script})(arg)) await new Promise(requestAnimationFrame) }}"
        )
        self.evaluate(polling_script, arg)

    def screenshot(self) -> bytes:
        response = self.send_command("browsingContext.captureScreenshot", context=self.context)
        return base64.b64decode(response["data"])

    def _press_key(self, key: str) -> None:
        key_actions = [
            {"type": action_type, "value": KEY_CODES.get(key, key)}
            for action_type in ("keyDown", "keyUp")
        ]
        keyboard = {"type": "key", "id": "keyboard", "actions": key_actions}
        self.send_command("input.performActions", context=self.context, actions=[keyboard])


@contextlib.contextmanager
def launch_firefox() -> Iterator[FirefoxTab]:
    """Start a headless Firefox with a temporary profile, and yield its tab."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile_directory:
        options = [
            "--headless",
            "--no-remote",
            "--remote-debugging-port=0",
            "--profile",
            profile_directory,
        ]
        log_file = Path(profile_directory, "log")
        with log_file.open("wb") as output:
            process = subprocess.Popen([str(FIREFOX_PATH), *options], stdout=output, stderr=output)
        try:
            wait_for_log(process, log_file, "BiDi listening on ")
            url = log_file.read_text("utf-8").partition("BiDi listening on ")[2].split()[0]
            socket = websocket.create_connection(
                f"{url}/session", TIMEOUT_SECONDS, suppress_origin=True, http_no_proxy=["*"]
            )
            with contextlib.closing(socket):
                yield FirefoxTab(socket)
        finally:
            process.terminate()
            process.wait()
