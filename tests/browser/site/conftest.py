import shutil

import pytest

from tests.prerequisites import skip_or_fail
from tools import lab


@pytest.fixture(scope="session")
def npm():
    if not shutil.which("npm"):
        skip_or_fail("npm is not on PATH")


@pytest.fixture(scope="module")
def browser():
    with lab.launch_chromium() as browser:
        yield browser
