"""The page's side of a portable explorer, in native Python."""

import base64
import json
import subprocess
import sys
import zlib

import pytest

import mfcourse as mf
from mfcourse_cli.rendering.frames import decode_picture
from mfcourse_cli.rendering.recording import record_explorer, record_live_explorer
from mfcourse_cli.site.browser_explorers import ExplorerHost

PLANE_EXPLORERS = [
    "span",
    "basis",
    "linear_map",
    "eigenvectors",
    "right_angle",
    "svd_stages",
    "power_steps",
    "gram_schmidt",
    "householder_mirror",
]


def send_request(host, **request):
    replies = []
    host.handle_request({"explorerIndex": 0, **request}, lambda *reply: replies.append(reply))
    ((text, buffers),) = replies
    return json.loads(text), buffers


def read_explorer_factory(recording):
    return zlib.compress(base64.b64decode(recording["factory"]))


def test_plane_explorers_import_no_library_that_pyodide_lacks():
    code = f"""
import sys
for name in "matplotlib PIL ipywidgets pandas scipy resvg_py tqdm".split():
    sys.modules[name] = None
import mfcourse as mf
from mfcourse.explore.server import FrameServer
explorers = [getattr(mf.explore, name)() for name in {PLANE_EXPLORERS}]
for explorer in *explorers, mf.explore.principal_line([[0, 1], [2, 5], [3, 3]]):
    server = FrameServer(explorer)
    frame, svg = server.render_frame(server.plan["start"], {{}})
    assert explorer.factory and "failed" not in frame and svg.startswith(b"<svg"), frame
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_rebuilt_explorer_gives_recorded_frames():
    recording, host = record_live_explorer(mf.explore.linear_map([[3, 1], [0, 2]])), ExplorerHost()
    reply, _ = send_request(host, factory=read_explorer_factory(recording), overrides={})
    assert reply["plan"]["controls"] == json.loads(json.dumps(recording["plan"]["controls"]))
    assert (len(reply["plan"]["controls"]), len(reply["plan"]["handles"])) == (5, 2)
    for frame in recording["frames"]:
        reply, (svg,) = send_request(host, settings=[frame["setting"]], formValues={})
        assert reply["frames"][0]["caption"] == frame["caption"]
        assert (svg, ".svg") == decode_picture(recording, frame["picture"])


def test_invalid_override_keeps_previous_explorer():
    recording, host = record_live_explorer(mf.explore.linear_map()), ExplorerHost()
    send_request(host, factory=read_explorer_factory(recording), overrides={"A": [[0, 0], [0, 0]]})
    reply, _ = send_request(host, factory=read_explorer_factory(recording), overrides={"A": [1]})
    assert reply["error"].startswith("A must be a 2 x 2 matrix")
    reply, _ = send_request(host, settings=[[50, *[{"value": 0.25}] * 4]], formValues={})
    assert "through (0.25, 0.25)" in reply["frames"][0]["caption"]


def test_recording_stores_each_svg_line_once():
    recording = record_explorer(mf.explore.power_steps())
    svgs = [decode_picture(recording, frame["picture"])[0] for frame in recording["frames"]]
    assert sum(map(len, recording["svg_lines"])) < 0.2 * sum(map(len, svgs))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", [name for name in PLANE_EXPLORERS if name != "gram_schmidt"])
def test_frames_are_valid_at_limits_of_typed_values(name):
    explorer = getattr(mf.explore, name)()
    limits = {n: c.limits for n, c in explorer.controls.items() if getattr(c, "limits", None)}
    assert limits
    for control_name, (low, high) in limits.items():
        for value in low, high, low + (high - low) / 7:
            frame = explorer.frame(**{control_name: value})
            assert "nan" not in frame.picture + frame.caption.replace("determinant", "")
