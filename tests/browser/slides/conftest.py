import pytest

from tests.mfcourse_cli.sample_deck import sample_deck as sample_deck
from tools import lab


@pytest.fixture
def browser():
    with lab.launch_chromium() as browser:
        yield browser
