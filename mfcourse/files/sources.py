"""Open a path or an upload."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from .messages import FileError

type Source = str | os.PathLike[str] | IO[bytes]


def get_source_path(source: Source) -> Path | None:
    """Return the path of `source` with `~` expanded, or None if it is an upload."""
    if isinstance(source, str | os.PathLike):
        # Windows adds the quotes in "Copy as path". Path.expanduser fails on names like "~$a.txt".
        return Path(os.path.expanduser(os.fspath(source).strip('"')))  # noqa: PTH111
    if not hasattr(source, "read"):
        raise FileError(
            f"A value of type {type(source).__name__} is not a file: give a path in quotes."
        )
    return None


def get_path_or_upload_name(source: Source) -> str:
    """Return the base name of `source`, for messages."""
    path = get_source_path(source) or Path(str(getattr(source, "name", "The upload")))
    return path.name or str(path)


@contextmanager
def open_path_or_upload(source: Source) -> Iterator[IO[bytes]]:
    """Yield `source` as a binary file at offset 0. An upload is left open for rereading."""
    if (path := get_source_path(source)) is None:
        upload = cast(IO[bytes], source)
        upload.seek(0)
        yield upload
        return
    try:
        if not path.exists():
            raise FileError(f"There is no file {path.absolute()}: check its name and directory.")
        if not path.is_file():
            raise FileError(f"{path} is a directory or a device: give the path of one file.")
        file = path.open("rb")
    except OSError as error:
        raise FileError(
            f"{path} cannot be opened ({error.strerror}): close it in other programs, "
            "and check that you have permission to read it."
        ) from None
    with file:
        yield file
