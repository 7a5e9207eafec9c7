"""Extract the text of a table from a plain file, a compressed file or a zip archive."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from ..decoding import DecodedText, decode_text
from ..messages import FileError, quote_list
from ..sources import Source, get_path_or_upload_name, get_source_path, open_path_or_upload
from .workbooks import read_first_sheet

MAX_BYTES = 10**9
_DECOMPRESSORS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_CORRUPTION_ERRORS = (OSError, EOFError, KeyError, ValueError, SyntaxError, RuntimeError)

type Directory = Path | zipfile.Path


class TableFile(NamedTuple):
    """A table's file name, its text, and the directory to search for a titles file."""

    name: str
    content: DecodedText
    directory: Directory | None


def read_table_file(source: Source, encoding: str | None) -> TableFile:
    """Read `source`, unpacking it if it is compressed, a zip archive or a workbook."""
    name, path = get_path_or_upload_name(source), get_source_path(source)
    with open_path_or_upload(source) as file:
        try:
            _validate_file_size(name, file.seek(0, io.SEEK_END))
            file.seek(0)
            return _extract_table_file(name, file, path.parent if path else None, encoding)
        except FileError:
            raise
        except (*_CORRUPTION_ERRORS, zipfile.BadZipFile, lzma.LZMAError, zlib.error):
            raise FileError(f"{name} is damaged or encrypted: export it again, as CSV.") from None


def _extract_table_file(
    name: str, file: IO[bytes], directory: Directory | None, encoding: str | None
) -> TableFile:
    if decompress := _DECOMPRESSORS.get(PurePosixPath(name).suffix.lower()):
        file = decompress(file)
    _validate_file_size(name, len(data := file.read(MAX_BYTES + 1)))
    if not data.startswith(b"PK\3\4"):
        return TableFile(name, decode_text(data, name, encoding), directory)
    archive = zipfile.ZipFile(io.BytesIO(data))
    _validate_file_size(name, max(member.file_size for member in archive.infolist()))
    if "xl/workbook.xml" in archive.namelist():
        return TableFile(name, DecodedText(read_first_sheet(name, data)), None)
    member = _find_ratings_file_in_archive(name, archive)
    directory = zipfile.Path(archive, str(member).removesuffix(member.name))
    return _extract_table_file(
        f"{name}/{member.name}", archive.open(str(member)), directory, encoding
    )


def _validate_file_size(name: str, byte_count: int) -> None:
    if byte_count > MAX_BYTES:
        raise FileError(f"{name} exceeds the limit of {MAX_BYTES / 1e9:g} GB: use a part of it.")


def _find_ratings_file_in_archive(name: str, archive: zipfile.ZipFile) -> PurePosixPath:
    """Return the ratings file of a Letterboxd or MovieLens download, or else the only table."""
    files = [PurePosixPath(member) for member in archive.namelist()]
    files = [file for file in files if not file.name.lower().startswith((".", "readme"))]
    if known := [file for file in files if file.name in ("ratings.csv", "ratings.dat", "u.data")]:
        return min(known, key=lambda file: len(file.parts))
    tables = [f for f in files if f.suffix.lower() in (".csv", ".tsv", ".txt", ".dat", ".xlsx")]
    if len(tables) > 1:
        raise FileError(
            f"{name} holds several tables, {quote_list(tables)}: unpack it and give one."
        )
    if not tables:
        raise FileError(f"{name} holds no table that can be read: save the ratings as CSV or xlsx.")
    return tables[0]
