import os
import pickle
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock
from hypothesis import settings
from PIL import Image

import mfcourse as mf
from tests.lesson_runs import run_lesson
from tests.prerequisites import skip_or_fail

settings.register_profile("course", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("course")


@pytest.fixture
def get_verdict_text():
    """Return a function that checks the value of `expression` and returns the verdict's text."""

    def check_expression(name, expression):
        return repr(mf.exercise(name).check(eval(expression, {"np": np, "mf": mf})))

    return check_expression


@pytest.fixture
def run_examples(tmp_path, monkeypatch):
    """Return a function that runs a page's Python blocks, in a directory with their input files."""
    shutil.copytree(Path(__file__).with_name("inputs"), tmp_path, dirs_exist_ok=True)
    Image.effect_noise((60, 40), 50).save(tmp_path / "photo.jpg")
    (tmp_path / "my-texts").mkdir()
    for name in ("cats", "dogs", "birds"):
        (tmp_path / "my-texts" / f"{name}.txt").write_text(f"Some {name} sleep.", encoding="utf-8")
    monkeypatch.chdir(tmp_path)

    def run_code_blocks(page):
        blocks = re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
        assert blocks
        exec("\n".join(blocks), {"__name__": "__main__"})

    return run_code_blocks


@pytest.fixture(scope="session")
def load_lesson_run(tmp_path_factory):
    """Return a function from a lesson's path to its LessonRun, cached across xdist workers."""
    base_directory = tmp_path_factory.getbasetemp()
    cache_directory = (
        base_directory.parent if "PYTEST_XDIST_WORKER" in os.environ else base_directory
    )

    def load_or_run(path):
        cache_file = cache_directory / f"{path.stem}.pickle"
        with FileLock(cache_file.with_suffix(".lock")):
            if not cache_file.exists():
                cache_file.write_bytes(pickle.dumps(run_lesson(path, cache_directory / path.stem)))
        return pickle.loads(cache_file.read_bytes())

    return load_or_run


@pytest.fixture(scope="session")
def lesson_run(load_lesson_run):
    """Return a function from a lesson's path to its ExecutedLesson, for its deck and its page."""
    return lambda path: load_lesson_run(path).lesson


@pytest.fixture(scope="module")
def tab():
    from tools.firefox import FIREFOX_PATH, launch_firefox

    if not FIREFOX_PATH:
        skip_or_fail("Firefox is not on PATH, and the FIREFOX variable does not name it")
    with launch_firefox() as tab:
        yield tab


def pytest_configure():
    directories = [str(Path(__file__).with_name("subprocess_startup")), os.getenv("PYTHONPATH")]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, directories))


def pytest_itemcollected(item):
    if item.get_closest_marker("browser") and not item.get_closest_marker("smoke"):
        item.add_marker(pytest.mark.slow)


def pytest_runtest_setup(item):
    if item.get_closest_marker("browser"):
        from tools.lab import CHROMIUM_PATH

        if not CHROMIUM_PATH:
            skip_or_fail("Chromium is not on PATH, and the CHROMIUM variable does not name it")
