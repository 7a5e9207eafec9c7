"""Add Pyodide to the site, and run each exercise's solution through it under Node.js."""

import json
import shutil
import sys
import zipfile
from pathlib import Path
from typing import Any

import lazy_loader
import threadpoolctl

import mfcourse
from mfcourse.files.images import PHOTO_NAMES

from . import browser_checker, browser_explorers, dependencies
from .assets import TEMPLATE_DIRECTORY
from .serialization import collect_loader_default_arguments, save_dataset_for_browser

# The published name of each file. Some hosts do not serve .mjs as JavaScript.
_PYODIDE_FILES = {"pyodide.mjs": "pyodide.js", "pyodide.asm.mjs": "pyodide.asm.js"} | {
    name: name for name in ("pyodide.asm.wasm", "pyodide-lock.json")
}


def install_pyodide(assets_directory: Path) -> None:
    """Write every file that worker.js loads. Raises `dependencies.DependencyError`."""
    pyodide_directory = dependencies.fetch_pyodide()
    stdlib, wheel = dependencies.fetch_pyodide_bytecode_archives()
    directory = assets_directory / "python"
    directory.mkdir(parents=True)
    for name, published_name in _PYODIDE_FILES.items():
        shutil.copyfile(pyodide_directory / name, directory / published_name)
    for archive in (stdlib, wheel):
        shutil.copyfile(archive, directory / archive.name)
    _write_source_archive(directory / "course.zip")
    size = sum(path.stat().st_size for path in directory.iterdir() if path.suffix != ".js")
    setup = {"numpy": wheel.name, "loaders": collect_loader_default_arguments(), "size": size}
    (directory / "setup.json").write_text(json.dumps(setup), encoding="utf-8")
    for name in ("worker.js", "checker.js"):
        shutil.copyfile(TEMPLATE_DIRECTORY / name, directory / name)
    for photo in PHOTO_NAMES:  # an answer may load a photo that no check uses
        for color in (False, True):
            arguments = {"source": photo, "color": color}
            save_dataset_for_browser(assets_directory / "values", "load_image", arguments)


def _write_source_archive(path: Path) -> None:
    """Zip `mfcourse`, the two pure-Python libraries that it imports, and the browser modules."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for module in (browser_checker, browser_explorers):
            archive.write(str(module.__file__), f"{module.__name__.replace('.', '/')}.py")
        for package in ("mfcourse_cli", "mfcourse_cli/site"):
            archive.writestr(zipfile.ZipInfo(f"{package}/__init__.py"), "")
        for module in (mfcourse, lazy_loader, threadpoolctl):
            root = Path(str(module.__file__))
            sources = [root]
            if root.stem == "__init__":
                root = root.parent
                sources = sorted([*root.rglob("*.py"), *root.rglob("*.pyi")])
            for source in sources:
                archive.write(source, source.relative_to(root.parent))


def run_checks_in_pyodide(
    assets_directory: Path, requests: list[dict[str, Any]]
) -> list[dict[str, str]]:
    """Return the page's verdict for each of `requests`.

    A loader that a check calls runs in the request's `directory`, and its result is published.
    """
    pyodide_directory = str(dependencies.fetch_pyodide())
    job = json.dumps({"pyodide": pyodide_directory, "python": sys.executable, "requests": requests})
    script = TEMPLATE_DIRECTORY / "verify.mjs"
    dependencies.run_program("node", script, cwd=assets_directory, stdin=job)
    result_path = assets_directory / "verdicts.json"
    verdicts = json.loads(result_path.read_bytes())
    result_path.unlink()
    return verdicts


if __name__ == "__main__":  # verify.mjs passes the values directory and a loader call as JSON
    save_dataset_for_browser(Path(sys.argv[1]), *json.loads(sys.argv[2]))
