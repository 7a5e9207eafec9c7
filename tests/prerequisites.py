"""Handle a missing external program, such as a browser."""

import os

import pytest


def skip_or_fail(reason):
    """Skip the test with `reason`, or fail it if MFCOURSE_NEED_BROWSER is set, as in CI."""
    (pytest.fail if os.environ.get("MFCOURSE_NEED_BROWSER") else pytest.skip)(reason)
