"""The directories of the shipped data, documentation and notebooks."""

from pathlib import Path

# These directories are inside the package in a wheel, and beside it in a clone.
_PACKAGE_DIRECTORY = Path(__file__).resolve().parents[1]
_ROOT = _PACKAGE_DIRECTORY if (_PACKAGE_DIRECTORY / "data").is_dir() else _PACKAGE_DIRECTORY.parent

DATA_DIRECTORY = _ROOT / "data"
DOCS_DIRECTORY = _ROOT / "docs"
NOTEBOOKS_DIRECTORY = _ROOT / "notebooks"
