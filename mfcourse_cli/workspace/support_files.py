"""Copy and update support files: everything in `notebooks/` that is not a lesson.

A manifest in the workspace has the hash of each file as it was released. A file whose hash
differs from the manifest's was modified by the student, and is never overwritten.
"""

import hashlib
import itertools
import json
from collections.abc import Iterator
from pathlib import Path

from mfcourse.support.atomic_files import write_atomically

from .. import notebook_io

MANIFEST_FILENAME = ".mfcourse-files.json"
# Lesson 09 saves its user's own ratings beside the notebook.
_IGNORED_PREFIXES = (".", "__pycache__", "my-ratings.")


def read_support_files() -> Iterator[tuple[str, bytes]]:
    """Yield the relative path and content of each support file. Notebooks lose their Notes."""
    root, lessons = notebook_io.NOTEBOOKS_DIRECTORY, notebook_io.list_lessons()
    for path in sorted(root.rglob("*")):
        relative_path = path.relative_to(root)
        is_ignored = any(part.startswith(_IGNORED_PREFIXES) for part in relative_path.parts)
        if is_ignored or path in lessons or not path.is_file():
            continue
        if path.suffix == ".ipynb":
            content = notebook_io.serialize_notebook(notebook_io.create_edition(path))
        else:
            content = path.read_bytes()
        yield relative_path.as_posix(), content


def add_missing_support_files(directory: Path) -> dict[str, bytes]:
    """Copy the support files that `directory` lacks. Return the new content of outdated ones."""
    manifest, outdated = _read_manifest(directory), {}
    for name, content in read_support_files():
        path, digest = directory / name, _hash_content(content)
        if not path.exists(follow_symlinks=False):
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, content)
        if manifest.get(name) == digest:
            continue
        if _hash_file(path) == digest:
            _record_hash_in_manifest(directory, name, digest)
        else:
            outdated[name] = content
    return outdated


def update_support_file(directory: Path, name: str, content: bytes) -> str:
    """Write `content` over an unmodified file, or beside a modified one. Return a summary."""
    path = directory / name
    if _hash_file(path) == _read_manifest(directory).get(name, ""):
        destination, summary = path, f"{name}: updated."
    else:
        candidates = (path.with_stem(f"{path.stem}-new-{n}") for n in itertools.count(1))
        destination = next(c for c in candidates if not c.exists(follow_symlinks=False))
        summary = f"{name}: kept your version. The new one is {destination.name}."
    write_atomically(destination, content)
    _record_hash_in_manifest(directory, name, _hash_content(content))
    return summary


def _hash_content(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _hash_file(path: Path) -> str | None:
    return _hash_content(path.read_bytes()) if path.is_file() else None


def _read_manifest(directory: Path) -> dict[str, str]:
    """Return the manifest, or an empty one if it is missing or corrupt."""
    try:
        return dict(json.loads((directory / MANIFEST_FILENAME).read_bytes()))
    except FileNotFoundError, TypeError, ValueError:
        return {}


def _record_hash_in_manifest(directory: Path, name: str, digest: str) -> None:
    manifest = _read_manifest(directory) | {name: digest}
    write_atomically(directory / MANIFEST_FILENAME, json.dumps(manifest, indent=1))
