"""A class on a real JupyterHub on loopback, set up as docs/teaching.md says."""

import contextlib
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import requests
from jupyter_client.blocking.client import BlockingKernelClient

from mfcourse_cli import notebook_io
from tools import lab
from tools.servers import wait_for_log

from ._latency import measure_slider_latency
from .harness import ReportRow

CONFIG = """
load_subconfig({documented!r})
c.JupyterHub.bind_url = "http://127.0.0.1:{ports[0]}"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{ports[1]}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{ports[2]}"
c.JupyterHub.authenticator_class = "dummy"
c.DummyAuthenticator.password = {secret!r}
c.Authenticator.allow_all = True
c.JupyterHub.spawner_class = "simple"
c.SimpleLocalProcessSpawner.home_dir_template = {home_directories!r}
c.Spawner.args = ["--allow-root", "--LabApp.expose_app_in_browser=True"]
c.Spawner.env_keep = ["PATH"]
c.JupyterHub.services = [{{"name": "benchmark", "api_token": {secret!r}}}]
c.JupyterHub.load_roles = [
    {{"name": "benchmark", "services": ["benchmark"],
      "scopes": ["admin:users", "admin:servers", "access:servers"]}}
]
"""
LESSON = "05_low_rank_approximation.ipynb"
SLIDER_LOAD_CODE = """
import time, random
from mfcourse.plots.canvas import encode_jpeg
explorer, phase = mf.explore.rank(A), random.randrange(10)
time.sleep(5 + random.random())
for k in range(1, 41):  # a step costs one frame, and every tenth move is a jump that costs twelve
    for offset in range(1 if k % 10 != phase else 12):
        encode_jpeg(explorer.frame(k=k + offset).image)
    time.sleep(1)
"""


def _find_free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextlib.contextmanager
def _start_jupyterhub(directory: Path, secret: str) -> Iterator[tuple[str, psutil.Process]]:
    ports = [_find_free_port() for _ in range(3)]
    documented_config = str(Path(__file__).parents[1] / "docs" / "jupyterhub_config.py")
    config = CONFIG.format(
        documented=documented_config,
        ports=ports,
        secret=secret,
        home_directories=f"{directory}/{{username}}",
    )
    (directory / "hub.py").write_text(config, encoding="utf-8")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    log_file = directory / "log"
    with log_file.open("wb") as output:
        hub = psutil.Popen(
            [sys.executable, "-m", "jupyterhub", "-f", "hub.py"],
            cwd=directory,
            env=os.environ | {"PATH": path},
            stdout=output,
            stderr=subprocess.STDOUT,
        )
    try:
        wait_for_log(hub, log_file, "JupyterHub is now running")
        yield f"http://127.0.0.1:{ports[0]}", hub
    finally:
        processes = [hub, *hub.children(recursive=True)]
        for process in processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        psutil.wait_procs(processes, timeout=10)


def _start_student_kernel(url: str, api: requests.Session, home: Path) -> BlockingKernelClient:
    """Start a student's server and a kernel, and run their own copy of the lesson in it."""
    user = f"{url}/hub/api/users/{home.name}"
    api.post(user).raise_for_status()
    api.post(f"{user}/server").raise_for_status()
    api.get(f"{user}/server/progress").raise_for_status()  # returns once the server is up
    api.post(f"{url}/user/{home.name}/api/kernels").raise_for_status()
    kernel = BlockingKernelClient()
    kernel.load_connection_file(str(next(home.rglob("kernel-*.json"))))
    kernel.start_channels(iopub=False, stdin=False, hb=False, control=False)
    for cell in notebook_io.read_notebook(home / "my-course" / LESSON).cells:
        if cell.cell_type == "code":
            reply = kernel.execute(cell.source, reply=True, timeout=lab.TIMEOUT_SECONDS)
            assert reply["content"]["status"] == "ok", reply["content"]
    return kernel


def _measure_memory_mb(hub: psutil.Process) -> float:
    """Return the proportional set size of the hub's children, which counts shared pages once."""
    return sum(child.memory_full_info().pss for child in hub.children(recursive=True)) / 1e6


def run_benchmarks(quick: bool) -> Iterator[ReportRow]:
    student_count, secret = 3 if quick else 30, secrets.token_hex()
    with (
        tempfile.TemporaryDirectory() as directory_name,
        _start_jupyterhub(Path(directory_name), secret) as (url, hub),
    ):
        api = requests.Session()
        api.trust_env, api.headers["Authorization"] = False, f"token {secret}"
        with lab.launch_chromium() as browser:
            page = browser.new_page(viewport={"width": 1280, "height": 900})
            page.set_default_timeout(lab.TIMEOUT_SECONDS * 1000)
            page.goto(f"{url}/hub/login")
            page.fill("[name=username]", "student0")
            page.fill("[name=password]", secret)
            page.keyboard.press("Enter")
            lab.wait_for_kernel(page, "my-course/00_million_dollar_matrix.ipynb")
            lab.execute_command(page, "notebook:shutdown-kernel")
            page.goto(f"{url}/user/student0/lab/tree/my-course/{LESSON}?reset")
            lab.wait_for_kernel(page, f"my-course/{LESSON}")
            lab.execute_command(page, "notebook:run-all-cells")
            cell = lab.find_cell(page, "mf.explore.rank(A")
            yield ReportRow("rank slider, one student", measure_slider_latency(cell))

            home_directories = [
                Path(directory_name, f"student{i}") for i in range(1, student_count)
            ]
            with ThreadPoolExecutor(2) as pool:
                kernels = list(
                    pool.map(lambda home: _start_student_kernel(url, api, home), home_directories)
                )
            kernels[0].execute("import threadpoolctl", reply=True)
            expression = "max(pool['num_threads'] for pool in threadpoolctl.threadpool_info())"
            reply = kernels[0].execute("", user_expressions={"threads": expression}, reply=True)
            threads = reply["content"]["user_expressions"]["threads"]["data"]["text/plain"]
            memory_mb = _measure_memory_mb(hub) / student_count
            resource_usage = f"{memory_mb:.0f} MB and {threads} BLAS thread a student"
            yield ReportRow(
                f"the same, {student_count} kernels open",
                measure_slider_latency(cell),
                quality=resource_usage,
            )

            for kernel in kernels:
                kernel.execute(SLIDER_LOAD_CODE)
            time.sleep(15)
            yield ReportRow(
                "the same, as the others each make a move a second", measure_slider_latency(cell)
            )
