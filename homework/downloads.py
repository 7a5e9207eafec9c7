"""Group the files of a download by student."""

import io
import re
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from posixpath import commonpath
from typing import IO, Literal

MAX_FILE_BYTES = 20 * 2**20
MOODLE_NAME = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assign(?:submission|feedback)_[a-z]+")
CANVAS_NAME = re.compile(
    r"(?:(?P<anonymous_late>LATE_)?anon_(?P<anonymous_id>[A-Za-z0-9]{5})"
    r"|(?P<name>(?![\d_]+_).+?)_(?P<late>(?i:late)_)?(?P<id>[1-9]\d*))"
    r"_(?:(?P<attachment_id>[1-9]\d*)_.+|(?:text|link)\.html)"
)


class DownloadError(Exception):
    """A download cannot be read, or its files cannot be assigned to students."""


class UnusableFileError(Exception):
    """A student's file cannot be used. The message completes "It cannot be marked: "."""


@dataclass(frozen=True)
class DownloadedFile:
    """A file in a directory or a zip archive. `path` is relative to the download."""

    path: PurePosixPath
    open: Callable[[], IO[bytes]]

    @property
    def is_notebook(self) -> bool:
        return self.path.suffix.lower() == ".ipynb"

    def read_bytes(self) -> bytes:
        """Return the content. Raises `UnusableFileError` above `MAX_FILE_BYTES`."""
        with self.open() as stream:
            content = stream.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise UnusableFileError(f"it is larger than {MAX_FILE_BYTES // 2**20} MB")
        return content


@dataclass(frozen=True)
class LmsFilename:
    """The fields of `file_name`, as the learning management system (LMS) `system` wrote it.

    `user_id` is Canvas's user id or anonymous id, or Moodle's participant number.
    """

    system: Literal["canvas", "moodle"]
    file_name: str
    name: str
    user_id: str
    attachment_id: str | None = None
    is_late: bool = False
    is_anonymous: bool = False


@dataclass(frozen=True)
class Upload:
    """One student's files. `origins` has an item for each file that an LMS named."""

    files: list[DownloadedFile]
    origins: dict[PurePosixPath, LmsFilename]


def create_student_id(name: str) -> str:
    """Replace each run of characters other than letters, combining marks and digits with "-"."""
    characters = (c if unicodedata.category(c)[0] in "LMN" else " " for c in name)
    return "-".join("".join(characters).split()) or "unnamed"


def parse_lms_filename(path: PurePosixPath) -> LmsFilename | None:
    """Parse the first component of `path` that Moodle, or else Canvas, could have written."""
    for part in path.parts:
        if match := MOODLE_NAME.match(part):
            return LmsFilename("moodle", part, match["name"], match["id"])
    for part in path.parts:
        if match := CANVAS_NAME.fullmatch(part):
            return LmsFilename(
                system="canvas",
                file_name=part,
                name=match["name"] or "anon",
                user_id=match["id"] or match["anonymous_id"],
                attachment_id=match["attachment_id"],
                is_late=bool(match["late"] or match["anonymous_late"]),
                is_anonymous=bool(match["anonymous_id"]),
            )
    return None


def list_downloaded_files(download: Path) -> list[DownloadedFile]:
    """List the visible files of a directory or zip archive, and of the archives directly in it."""
    if download.is_dir():
        files = [
            DownloadedFile(PurePosixPath(path.relative_to(download)), partial(io.FileIO, path))
            for path in download.rglob("*")
            if path.is_file()
        ]
    else:
        try:
            files = list(_list_archive_members(download, PurePosixPath()))
        except (zipfile.BadZipFile, UnicodeError) as error:
            raise DownloadError(
                f"{download} is neither a directory nor a zip archive with UTF-8 names ({error}). "
                "Put the submissions in a directory, and give that."
            ) from None
    members = [member for file in files for member in _expand_archive(file)]
    return sorted(
        (file for file in members if _is_non_hidden_file(file.path)), key=lambda f: f.path
    )


def _list_archive_members(
    archive: Path | IO[bytes], prefix: PurePosixPath
) -> Iterator[DownloadedFile]:
    reader = zipfile.ZipFile(archive, metadata_encoding="utf-8")
    for member in reader.infolist():
        name = member.filename.replace("\\", "/")
        if not name.endswith("/"):
            yield DownloadedFile(prefix / name.lstrip("/"), partial(reader.open, member))


def _expand_archive(file: DownloadedFile) -> list[DownloadedFile]:
    """Return the members of `file` if it is a readable zip archive, and otherwise `[file]`."""
    if file.path.suffix.lower() != ".zip":
        return [file]
    try:
        return list(_list_archive_members(io.BytesIO(file.read_bytes()), file.path)) or [file]
    except Exception:  # a damaged archive raises many types; it is reported later as unusable
        return [file]


def _is_non_hidden_file(path: PurePosixPath) -> bool:
    """Return False for hidden files. A Moodle name can start with ".", for a missing name."""
    parts = (part for part in path.parts if not MOODLE_NAME.match(part) or part[:2] == "._")
    return not any(part.startswith((".", "__MACOSX")) for part in parts)


def group_files_by_student(
    files: list[DownloadedFile],
    assignment: str,
    merged_ids: Collection[str] = (),
    split_ids: Collection[str] = (),
) -> dict[str, Upload]:
    """Return each student's upload by student id.

    Raises `DownloadError` if a group could contain two people's work, unless its id is in
    `merged_ids` (it is one student) or `split_ids` (each notebook is a student).
    """
    root = _find_common_directory(files, assignment)
    origins = {file.path: origin for file in files if (origin := parse_lms_filename(file.path))}
    # A student's own file name, such as ps1_2027_11_final.ipynb, can match Canvas's pattern.
    # Different names in that pattern are the evidence that Canvas wrote them.
    lms_names = {(o.name, o.is_anonymous and o.user_id) for o in origins.values()}
    is_lms_download = len(lms_names) > 1
    uploads: dict[str, Upload] = defaultdict(lambda: Upload([], {}))
    for file in files:
        path = file.path.relative_to(root) if file.path.is_relative_to(root) else file.path
        origin = origins.get(file.path)
        if origin and (origin.system == "moodle" or is_lms_download or len(path.parts) == 1):
            upload = uploads[create_student_id(f"{origin.name}-{origin.user_id}")]
            upload.origins[file.path] = origin
        else:
            name = path.stem if len(path.parts) == 1 else path.parts[0].removesuffix(".zip")
            upload = uploads[create_student_id(name)]
        upload.files.append(file)

    questions = []
    for student_id, upload in list(uploads.items()):
        notebooks = [file for file in upload.files if file.is_notebook]
        if student_id in split_ids:
            del uploads[student_id]
            for file in notebooks:
                if (new_id := create_student_id(file.path.stem)) in uploads:
                    raise DownloadError(f"Two students would have the id {new_id}. Rename one.")
                uploads[new_id] = Upload([file], {})
        elif len(notebooks) > 1 and not (
            student_id in merged_ids or _is_from_single_lms_account(upload, is_lms_download)
        ):
            paths = ", ".join(repr(str(file.path)) for file in notebooks)
            questions.append(
                f"Are these one student's files? {paths}\n"
                f"  If so, add --merge {student_id}. If each is another student's, add "
                f"--split {student_id}, or rename them."
            )
    if questions:
        raise DownloadError("\n".join(["Nothing was marked.", *questions]))
    return dict(uploads)


def _find_common_directory(files: list[DownloadedFile], assignment: str) -> PurePosixPath:
    """Return the directory that contains every notebook and is not a student's own directory."""
    paths = [file.path for file in files if file.is_notebook]
    directory = PurePosixPath(commonpath([path.parent for path in paths] or [PurePosixPath()]))
    names = [path.name for path in paths if path.parent == directory]
    is_students_directory = any(name.lower().startswith(assignment) for name in names)
    return directory.parent if is_students_directory else directory


def _is_from_single_lms_account(upload: Upload, is_lms_download: bool) -> bool:
    """Return whether the LMS's names show that all files of `upload` are from one account."""
    origins = upload.origins.values()
    if len(origins) < len(upload.files):
        return False
    if all(origin.system == "moodle" for origin in origins):
        return True
    attachment_ids = {origin.attachment_id for origin in origins}  # unique to a file in Canvas
    return is_lms_download and len(attachment_ids) == len({o.file_name for o in origins})
