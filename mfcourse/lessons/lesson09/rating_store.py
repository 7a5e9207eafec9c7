"""The student's own ratings, saved to a CSV file after every change."""

import csv
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from filelock import FileLock

from mfcourse.files.films import canonicalize_film_name
from mfcourse.support.atomic_files import write_atomically

from .rating_csv import HEADER, STARS, encode_ratings_as_csv

LOCK_TIMEOUT_SECONDS = 10

type Changes = Mapping[str, float | None]  # the new rating by title; None removes it
type Edits = dict[str, tuple[float | None, float | None]]  # the old and the new rating by title

_canonicalize_cached = cache(canonicalize_film_name)  # every change reads the whole file


class RatingStore:
    """Ratings by title, in a file that several processes can update.

    A file in another format is never overwritten. Edits that cannot be saved stay in memory, and
    `status` reports that. An edit, or an undo, applies only if the file still has its old rating.
    """

    def __init__(self, path: Path) -> None:
        self.path, self.status = path, ""
        self.undo_stack: list[Edits] = []
        self._pending_edits: Edits = {}

    def read_ratings(self) -> dict[str, float]:
        """Try to save any pending edits, and return the ratings with those edits applied."""
        saved: dict[str, float] = {}
        try:
            saved = self._read_file()
            if self._pending_edits:
                saved = self._save_pending_edits()
            self.status = f"Your ratings are saved after each change, in {self.path}."
        except (OSError, ValueError, csv.Error) as error:
            reason = getattr(error, "strerror", None) or error
            self.status = (
                f"Not saved: {self.path} cannot be used ({reason}). New ratings last until the "
                "kernel stops. To keep them, close, fix or move that file, and run this cell again."
            )
        return self._apply_pending_edits(saved)

    def update_ratings(self, changes: Changes) -> None:
        """Apply `changes` as one step that can be undone."""
        previous = self.read_ratings()
        self.undo_stack.append({film: (previous.get(film), r) for film, r in changes.items()})
        self._queue_and_save_edits(self.undo_stack[-1])

    def undo_last_change(self) -> None:
        if self.undo_stack:
            edits = self.undo_stack.pop()
            self._queue_and_save_edits({film: (new, old) for film, (old, new) in edits.items()})

    def _queue_and_save_edits(self, edits: Edits) -> None:
        for film, (old, new) in edits.items():
            original, _ = self._pending_edits.get(film, (old, new))
            self._pending_edits[film] = original, new
        self.read_ratings()

    def _apply_pending_edits(self, saved: Changes) -> dict[str, float]:
        edits = self._pending_edits.items()
        changes = {film: new for film, (old, new) in edits if saved.get(film) == old}
        return {film: r for film, r in {**saved, **changes}.items() if r is not None}

    def _read_file(self) -> dict[str, float]:
        if not self.path.exists():
            return {}
        with self.path.open(encoding="utf-8-sig", newline="") as file:
            header, *rows = [row for row in csv.reader(file) if row] or [HEADER]
        try:
            ratings = {_canonicalize_cached(film): float(stars) for film, stars in rows}
            if header != HEADER or not set(ratings.values()) <= set(STARS):
                raise ValueError
        except ValueError:
            raise ValueError("expected the columns item,rating, with 0.5 to 5 stars") from None
        return ratings

    def _save_pending_edits(self) -> dict[str, float]:
        """Read, update and replace the file, under a lock that excludes other writers."""
        target = self.path.resolve()
        with FileLock(target.with_name(f".{target.name}.lock"), timeout=LOCK_TIMEOUT_SECONDS):
            ratings = self._apply_pending_edits(self._read_file())
            write_atomically(self.path, encode_ratings_as_csv(ratings))
        self._pending_edits.clear()
        return ratings


# One store per path, so that pending edits and the undo stack persist when the cell is run again.
get_rating_store = cache(RatingStore)
