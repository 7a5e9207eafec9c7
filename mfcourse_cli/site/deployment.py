"""Copy a built site to the output directory, replacing only the files of an earlier build."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from mfcourse.support.atomic_files import write_atomically

MANIFEST_FILENAME = "mfcourse-files.txt"


class OutputConflictError(Exception):
    """The site would overwrite a file that is not in the manifest."""


def _read_manifest(directory: Path) -> set[str]:
    """Return the relative paths that earlier builds wrote, ignoring any outside `directory`."""
    manifest = directory / MANIFEST_FILENAME
    names = manifest.read_text("utf-8").splitlines() if manifest.exists() else []
    return {name for name in names if directory.resolve() in (directory / name).resolve().parents}


def check_overwrite_conflicts(directory: Path, names: Iterable[str]) -> None:
    """Raise OutputConflictError if one of `names` exists in `directory` but not in its manifest."""
    for name in sorted(set(names) - _read_manifest(directory)):
        if (directory / name).exists(follow_symlinks=False):
            raise OutputConflictError(
                f"{directory / name} is not from an earlier build. Choose another directory."
            )


def deploy_site(build_directory: Path, output_directory: Path) -> None:
    """Copy `build_directory` into `output_directory`, and delete earlier builds' stale files."""
    old_names = _read_manifest(output_directory)
    files = [path for path in build_directory.rglob("*") if path.is_file()]
    new_names = {path.relative_to(build_directory).as_posix() for path in files}
    check_overwrite_conflicts(output_directory, new_names)
    # Write the manifest first, so that an interrupted deployment can be repeated.
    manifest = output_directory / MANIFEST_FILENAME
    write_atomically(manifest, "\n".join(sorted(old_names | new_names)))
    for name in old_names - new_names:
        (output_directory / name).unlink(missing_ok=True)
    for name in new_names:
        (output_directory / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(build_directory / name, output_directory / name)
    write_atomically(manifest, "\n".join(sorted(new_names)))
