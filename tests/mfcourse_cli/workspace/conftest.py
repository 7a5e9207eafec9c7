import json

import pytest

from mfcourse_cli import notebook_io
from tests.mfcourse_cli.workspace.helpers import A, B, C


@pytest.fixture
def workspace(tmp_path):
    return tmp_path / "my course"


@pytest.fixture
def release_directory(tmp_path, monkeypatch):
    """Replace `notebooks/` with an empty directory."""
    (directory := tmp_path / "notebooks").mkdir()
    monkeypatch.setattr(notebook_io, "NOTEBOOKS_DIRECTORY", directory)
    return directory


@pytest.fixture
def publish_release(release_directory):
    """Write lessons, each given as sources by cell id. A source starting with "#" is Markdown."""

    def write_lessons(*lessons):
        for filename, sources in zip((A, B, C), lessons):
            cells = [
                {"id": key, "cell_type": "markdown" if text[0] == "#" else "code", "source": text}
                for key, text in sources.items()
            ]
            content = json.dumps({"nbformat": 4, "cells": cells})
            (release_directory / filename).write_text(content, "utf-8")

    return write_lessons
