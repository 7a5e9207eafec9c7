"""Fetch and cache pinned versions of the site's dependencies: Pyodide, NumPy and Pagefind."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import platformdirs

PYODIDE_VERSION = "314.0.7"  # 314.0.8 drops iOS 18.0 to 18.5
PYTHON_VERSION, WHEEL_PLATFORM = "3.14", "pyemscripten_2026_0_wasm32"  # those of PYODIDE_VERSION
NUMPY_VERSION = "2.6.0"
PAGEFIND_VERSION = "1.6.0"
CACHE_DIRECTORY = platformdirs.user_cache_path("mfcourse")
_PIP_COMMAND = (sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check")


class DependencyError(Exception):
    """A dependency could not be fetched or run. The site is built without that feature."""


def run_program(program: str | Path, *arguments: str | Path, cwd: Path, stdin: str = "") -> None:
    """Run `program` in `cwd`. Raises DependencyError if it is missing or fails."""
    if (executable := shutil.which(program)) is None:
        raise DependencyError(f"{program} is not installed")
    command = [executable, *map(str, arguments)]
    process = subprocess.run(
        command, cwd=cwd, input=stdin, capture_output=True, encoding="utf-8", errors="replace"
    )
    if process.returncode:
        command_line = " ".join([Path(program).stem, *command[1:]])
        stderr_tail = "\n    ".join(process.stderr.strip().splitlines()[-6:])
        raise DependencyError(f"`{command_line}` failed:\n    {stderr_tail}")


def _get_or_fetch_cache_directory(name: str, fetch: Callable[[Path], None]) -> Path:
    """Return the cache directory `name`. If it is absent, create it atomically with `fetch`."""
    directory = CACHE_DIRECTORY / name
    if not directory.exists():
        try:
            CACHE_DIRECTORY.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=CACHE_DIRECTORY) as temporary_directory:
                (staging_directory := Path(temporary_directory, name)).mkdir()
                fetch(staging_directory)
                staging_directory.rename(directory)
        except OSError as error:
            if not directory.exists():  # a concurrent build may have created it
                raise DependencyError(f"cannot write to {CACHE_DIRECTORY}: {error}") from error
    return directory


def fetch_pyodide() -> Path:
    """Return the directory of Pyodide's npm package."""
    command = ("npm", "install", "--prefix=.", "--ignore-scripts", "--no-audit")
    directory = _get_or_fetch_cache_directory(
        f"pyodide-{PYODIDE_VERSION}",
        lambda cwd: run_program(*command, f"pyodide@{PYODIDE_VERSION}", cwd=cwd),
    )
    return directory / "node_modules" / "pyodide"


def fetch_numpy_wheel() -> Path:
    """Return the path of NumPy's wheel for Pyodide."""
    command = (*_PIP_COMMAND, "download", "--only-binary=:all:", "--no-deps")
    target = (f"--platform={WHEEL_PLATFORM}", f"--python-version={PYTHON_VERSION}")
    directory = _get_or_fetch_cache_directory(
        f"numpy-{NUMPY_VERSION}-{WHEEL_PLATFORM}",
        lambda cwd: run_program(*command, *target, f"numpy=={NUMPY_VERSION}", cwd=cwd),
    )
    return next(directory.glob("*.whl"))


def fetch_pyodide_bytecode_archives() -> tuple[Path, Path]:
    """Return the paths of Pyodide's standard library and NumPy's wheel, both as bytecode."""
    pyodide_directory, site_package = fetch_pyodide(), Path(__file__).parent
    stdlib, wheel = pyodide_directory / "python_stdlib.zip", fetch_numpy_wheel()
    command = (
        site_package / "page" / "compile.mjs",
        pyodide_directory,
        site_package / "bytecode.py",
    )
    directory = _get_or_fetch_cache_directory(
        f"bytecode-{PYODIDE_VERSION}-{NUMPY_VERSION}",
        lambda cwd: run_program("node", *command, stdlib, wheel, cwd=cwd),
    )
    return directory / stdlib.name, directory / wheel.name


def build_search_index(site_directory: Path) -> None:
    """Run Pagefind on the site's pages, writing its index and script to assets/search."""
    command = (*_PIP_COMMAND, "install", "--only-binary=:all:", "--target=.")
    directory = _get_or_fetch_cache_directory(
        f"pagefind-{PAGEFIND_VERSION}",
        lambda cwd: run_program(*command, f"pagefind-bin=={PAGEFIND_VERSION}", cwd=cwd),
    )
    options = ("--site=.", "--glob=*.html", "--output-subdir=assets/search")
    run_program(next(directory.glob("pagefind_bin/pagefind*")), *options, cwd=site_directory)
