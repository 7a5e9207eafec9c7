import pytest
from click.testing import CliRunner

from mfcourse_cli.main import main
from mfcourse_cli.site import dependencies


@pytest.fixture
def run_site_command(tmp_path, monkeypatch):
    """Run `mfcourse site -o tmp_path/out` with no npm, no pip and an empty cache."""
    monkeypatch.setattr(dependencies, "CACHE_DIRECTORY", tmp_path / "cache")
    monkeypatch.setattr(dependencies, "_PIP_COMMAND", ("pip",))
    monkeypatch.setenv("PATH", "")
    options = ["-o", str(tmp_path / "out")]
    return lambda *arguments: CliRunner().invoke(main, ["site", *map(str, arguments), *options])
