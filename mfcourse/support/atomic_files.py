"""Atomic file output, so that a crash never leaves a partial file."""

import os
import secrets
import shutil
from pathlib import Path


def write_atomically(path: Path, content: str | bytes) -> None:
    """Write `content` to a temporary file, and rename that to `path`. Text is encoded as UTF-8."""
    path = path.resolve()  # replace the target of a symbolic link, not the link
    # A rename keeps the file's attributes. `tempfile` would give it private permissions, and on
    # some Windows drives a leading dot in the name sets a flag that hides it from Jupyter.
    temporary_path = path.with_name(f"writing-{secrets.token_hex(4)}.tmp")
    try:
        with temporary_path.open("xb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, temporary_path)
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)
