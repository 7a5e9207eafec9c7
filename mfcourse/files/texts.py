"""Load documents as a data frame."""

import os
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path, PurePosixPath

import pandas as pd

from .decoding import decode_text, report_guessed_encoding, validate_encoding
from .messages import FileError, emit_notice, format_count, make_names_unique, quote_list
from .paths import DATA_DIRECTORY
from .sources import Source, get_path_or_upload_name, get_source_path, open_path_or_upload

SUFFIXES = (".txt", ".text", ".md", ".markdown")
MAX_FILES = 50_000
MAX_BYTES = 200_000_000


def load_texts(
    path: Source | Iterable[Source] | None = None, *, encoding: str | None = None
) -> pd.DataFrame:
    """Load text and Markdown files, one document per file.

    Parameters
    ----------
    path : str, Path or list, optional
        A directory, which is searched recursively, or a list of paths and uploads. The default
        is the State of the Union addresses.
    encoding : str, optional
        The encoding of every file, such as "cp1252". By default it is detected for each file,
        with a notice unless it is ASCII or a form of Unicode.

    Returns
    -------
    DataFrame
        The column `text`, indexed by document name. The addresses also have the columns `year`,
        `president`, `party` and `delivery`. Unreadable files are skipped with a notice.
    """
    if path is None:
        speeches = pd.read_csv(DATA_DIRECTORY / "speeches.csv.xz")
        return speeches.set_index(
            _build_document_index(speeches.year.astype(str) + " " + speeches.president)
        )
    validate_encoding(encoding)
    description, sources = _list_text_files(path)
    names, texts = [], []
    skipped_by_reason: dict[str, list[str]] = defaultdict(list)
    guessed_by_encoding: dict[str, dict[str, str]] = defaultdict(dict)
    for name, data in _read_text_sources(description, sources, skipped_by_reason):
        try:
            text, guessed_encoding = decode_text(data, name, encoding)
        except FileError:
            reason = f"not text in {encoding or 'a known encoding'}; save as UTF-8"
            skipped_by_reason[reason].append(name)
            continue
        if not text.strip():
            skipped_by_reason["empty"].append(name)
            continue
        if guessed_encoding:
            guessed_by_encoding[guessed_encoding][name] = text
        names.append(name)
        texts.append(unicodedata.normalize("NFC", text))
    for guessed_encoding, documents in guessed_by_encoding.items():
        report_guessed_encoding(quote_list(documents), guessed_encoding, documents.values())
    for reason, skipped in skipped_by_reason.items():
        emit_notice(
            f"Skipped {format_count(len(skipped), 'file')} ({reason}): {quote_list(skipped)}."
        )
    if len(texts) < 2:
        raise FileError(
            f"{description} has {format_count(len(texts), 'readable document')}, which is too few "
            "to compare: give at least 2 text or Markdown files (.txt, .md), one per document."
        )
    stems = [str(PurePosixPath(name).with_suffix("")) for name in names]
    stem_counts = Counter(stems)
    names = [stem if stem_counts[stem] == 1 else name for stem, name in zip(stems, names)]
    return pd.DataFrame({"text": texts}, index=_build_document_index(names))


def _build_document_index(names: Iterable[str]) -> pd.Index:
    return pd.Index(make_names_unique(names), name="document")


def _list_text_files(path: Source | Iterable[Source]) -> tuple[str, list[tuple[str, Source]]]:
    """Return a description of `path` for messages, and the name and source of each file in it."""
    if isinstance(path, str | os.PathLike):
        directory = get_source_path(path)
        assert directory is not None
        if not directory.exists():
            raise FileError(f"There is no directory {directory.absolute()}: check the path.")
        if not directory.is_dir():
            return directory.name, [(directory.name, directory)]
        files = sorted(islice(_walk_visible_files(directory), MAX_FILES + 1), key=Path.as_posix)
        return f"The directory {directory}", [
            (file.relative_to(directory).as_posix(), file) for file in files
        ]
    sources: list = [path] if hasattr(path, "read") else list(path)
    return "The selection", [(get_path_or_upload_name(source), source) for source in sources]


def _walk_visible_files(directory: Path) -> Iterator[Path]:
    """Yield the files below `directory`, except hidden ones such as Jupyter's checkpoints."""

    def report_error(error: OSError) -> None:
        emit_notice(f"Skipped the directory {error.filename} ({error.strerror}).")

    for parent, subdirectories, names in directory.walk(on_error=report_error):
        subdirectories[:] = [d for d in subdirectories if not d.startswith((".", "__MACOSX"))]
        yield from (parent / name for name in names if not name.startswith("."))


def _read_text_sources(
    description: str, sources: list[tuple[str, Source]], skipped_by_reason: dict[str, list[str]]
) -> Iterator[tuple[str, bytes]]:
    """Yield the name and bytes of each text file, and add other names to `skipped_by_reason`."""
    limit_error = FileError(
        f"{description} exceeds the limit of {MAX_FILES:,} files and {MAX_BYTES // 10**6} MB of "
        "text: choose fewer documents."
    )
    if len(sources) > MAX_FILES:
        raise limit_error
    remaining_bytes = MAX_BYTES
    for name, source in sources:
        if not name.lower().endswith(SUFFIXES):
            skipped_by_reason["not .txt or .md"].append(name)
            continue
        try:
            with open_path_or_upload(source) as file:
                data = file.read(remaining_bytes + 1)
        except FileError:
            skipped_by_reason["missing, a broken link, or no permission to read"].append(name)
            continue
        remaining_bytes -= len(data)
        if remaining_bytes < 0:
            raise limit_error
        yield name, data
