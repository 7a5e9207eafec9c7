"""Readers for the shipped data and for users' files.

A reader takes a path or an upload (a binary file object with a `name`), and reports in three ways:

- Invalid input raises `FileError`, whose message names the file, the line and the remedy.
- Ambiguous input raises `Question`, a `FileError` that lists the arguments for each reading.
- Other information (dropped duplicates, skipped files) goes to `emit_notice`, which prints it.

A widget catches the exceptions and collects the notices:

    with notices() as log:
        try:
            ratings = mf.load_ratings(upload)
        except FileError as error:
            log.append(str(error))

Messages are plain text that quotes the user's file. Escape them before inserting them into HTML.
"""

from .messages import FileError, Question, emit_notice, notices, record_upload_summary
from .sources import Source

__all__ = ["FileError", "Question", "Source", "emit_notice", "record_upload_summary", "notices"]
