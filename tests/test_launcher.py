"""course.py, with pip and venv mocked. `.ci/run windows` runs it without mocks."""

import ast
import shutil
import subprocess
import sys
import tomllib
import venv
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import course

ROOT = course.ROOT


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """A mock clone: `calls` logs each step, and a step in `errors` fails with that stderr."""
    clone = SimpleNamespace(calls=[], errors={}, root=tmp_path)
    python = tmp_path / ".venv" / "python"

    def create_venv(directory, clear=False, **_):
        clone.calls.append("venv")
        if clear:
            shutil.rmtree(directory, ignore_errors=True)
        directory.mkdir(exist_ok=True)
        python.touch()

    def run_command(command, **_):
        if "install" in command:
            step = "constrained" if "--constraint" in command else "unconstrained"
            clone.calls.append(step)
        else:
            step = "ensurepip" if "ensurepip" in command else "version"
        error = clone.errors.get(step, "")
        return subprocess.CompletedProcess(command, bool(error), stderr=error.encode())

    for name in ("pyproject.toml", "requirements.txt", "requirements-dev.txt", "constraints.txt"):
        (tmp_path / name).write_bytes(name.encode())
    monkeypatch.setattr(course, "ROOT", tmp_path)
    monkeypatch.setattr(course, "VENV", python.parent)
    monkeypatch.setattr(course, "PYTHON", str(python))
    monkeypatch.setattr(course, "venv", SimpleNamespace(create=create_venv))
    monkeypatch.setattr(course, "subprocess", MagicMock(run=run_command))
    monkeypatch.setattr(course, "MAX_ROOT_PATH_LENGTH", len(str(tmp_path)))
    return clone


def test_usable_venv_is_created_once_and_extended(clone):
    for requirements in ("requirements.txt", "requirements.txt", "requirements-dev.txt"):
        course.install_requirements(requirements)
    assert clone.calls == ["venv", "constrained", "constrained"]


@pytest.mark.parametrize(
    "name",
    ["requirements.txt", "constraints.txt", "pyproject.toml", "mfcourse_cli/jupyter/keys.js"],
)
def test_changed_input_triggers_reinstall(clone, name):
    course.install_requirements("requirements.txt")
    (clone.root / name).parent.mkdir(parents=True, exist_ok=True)
    (clone.root / name).write_bytes(b"new")
    course.install_requirements("requirements.txt")
    assert clone.calls == ["venv", "constrained", "constrained"]


@pytest.mark.parametrize("failing_step", ["ensurepip", "version"])
def test_broken_or_outdated_venv_is_replaced(clone, failing_step):
    course.install_requirements("requirements.txt")
    clone.errors[failing_step] = "failed"
    course.install_requirements("requirements-dev.txt")
    clone.errors.clear()
    course.install_requirements("requirements.txt")
    assert clone.calls == ["venv", "constrained", "venv", "constrained", "constrained"]


def test_real_venv_is_unusable_below_min_python_version(tmp_path, monkeypatch):
    venv.create(tmp_path, symlinks=sys.platform != "win32")
    python = tmp_path / Path(course.PYTHON).relative_to(course.VENV)
    monkeypatch.setattr(course, "PYTHON", str(python))
    monkeypatch.setattr(course, "MIN_PYTHON_VERSION", (3, sys.version_info.minor + 1))
    assert not course.is_venv_usable()


def test_locked_venv_exits_with_advice(clone, monkeypatch):
    monkeypatch.setattr(course.venv, "create", MagicMock(side_effect=PermissionError("in use")))
    with pytest.raises(SystemExit, match="in use. Shut JupyterLab down"):
        course.install_requirements("requirements.txt")


@pytest.mark.parametrize(
    "error",
    ["ERROR: ResolutionImpossible: for help", "ERROR: No matching distribution found for x"],
)
def test_unresolvable_constraints_fall_back_to_newest_versions(clone, capsys, error):
    clone.errors["constrained"] = error
    course.install_requirements("requirements.txt")
    assert clone.calls == ["venv", "constrained", "unconstrained"]
    assert "cannot resolve constraints.txt" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("errors", "expected_calls"),
    [
        ({"constrained": "ReadTimeoutError"}, ["constrained"]),
        (
            {"constrained": "ResolutionImpossible", "unconstrained": "ResolutionImpossible"},
            ["constrained", "unconstrained"],
        ),
    ],
)
def test_failed_install_is_retried_with_constraints(clone, capsys, errors, expected_calls):
    clone.errors = errors
    with pytest.raises(SystemExit, match="failed"):
        course.install_requirements("requirements.txt")
    assert errors["constrained"] in capsys.readouterr().err
    clone.errors = {}
    course.install_requirements("requirements.txt")
    assert clone.calls == ["venv", *expected_calls, "constrained"]


@pytest.mark.parametrize("long_paths_enabled", [0, 1])
def test_windows_rejects_long_root_path_before_installing(clone, monkeypatch, long_paths_enabled):
    registry = MagicMock(**{"QueryValueEx.return_value": (long_paths_enabled, 4)})
    monkeypatch.setitem(sys.modules, "winreg", registry)
    monkeypatch.setattr(course, "sys", MagicMock(platform="win32", exit=sys.exit))
    monkeypatch.setattr(course, "MAX_ROOT_PATH_LENGTH", course.MAX_ROOT_PATH_LENGTH - 1)
    with nullcontext() if long_paths_enabled else pytest.raises(SystemExit, match="Move the"):
        course.install_requirements("requirements.txt")
    assert clone.calls == ["venv", "constrained"] * long_paths_enabled


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [(["-q"], ["-m", "not slow", "-q"]), (["--all", "-q"], ["-q"])],
)
def test_all_option_includes_slow_tier(clone, arguments, expected):
    course.main("test", *arguments)
    (command,) = course.subprocess.Popen.call_args.args
    assert command[command.index("--dist=loadfile") + 1 :] == expected


def test_old_python_reaches_version_message(clone, monkeypatch):
    ast.parse((ROOT / "course.py").read_bytes(), feature_version=(3, 6))
    monkeypatch.setattr(course, "sys", MagicMock(version_info=(3, 14, 8), exit=sys.exit))
    with pytest.raises(SystemExit, match="needs Python 3.15 or newer"):
        course.main()
    assert clone.calls == []


def test_python_version_is_consistent():
    version = "{}.{}".format(*course.MIN_PYTHON_VERSION)
    pyproject = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    assert pyproject["project"]["requires-python"] == f">={version}"
    assert (ROOT / ".python-version").read_text("utf-8").strip() == version
    assert f"FROM python:{version}-" in (ROOT / ".binder/Dockerfile").read_text("utf-8")


def read_requirements(name):
    lines = (line.partition("#")[0] for line in (ROOT / name).read_text("utf-8").splitlines())
    return [Requirement(line) for line in lines if line[:1].isalnum()]


@pytest.mark.parametrize("name", ["requirements.txt", "requirements-dev.txt"])
def test_constraints_pin_an_allowed_version_of_every_requirement(name):
    pins = read_requirements("constraints.txt")
    for requirement in read_requirements(name):
        versions = [
            specifier.version
            for pin in pins
            if pin.name == canonicalize_name(requirement.name)
            for specifier in pin.specifier
        ]
        assert versions and all(version in requirement.specifier for version in versions), (
            f"constraints.txt has {versions} for {requirement}; run `python -m tools.constraints`."
        )
