"""Looking up user ids and item ids, and reporting the unknown ones."""

import contextlib
import re
import unicodedata
import warnings
from collections import defaultdict
from collections.abc import Hashable
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

MAX_LISTED_IDS = 5
# Frames in this package and in the standard library's decorators are not the caller's code.
_INTERNAL_DIRECTORIES = str(Path(__file__).parent), str(Path(contextlib.__file__).parent)


def emit_warning(message: str) -> None:
    """Emit a UserWarning that is attributed to the line that called this package."""
    warnings.warn(message, skip_file_prefixes=_INTERNAL_DIRECTORIES)


def convert_to_pandas_index(ids: ArrayLike) -> pd.Index:
    """Return `ids`, one id or a one-dimensional sequence of them, as a pandas Index."""
    if np.ndim(ids) > 1:
        raise ValueError(f"The ids must be a flat list; got {np.ndim(ids)} dimensions.")
    return pd.Index(ids if pd.api.types.is_list_like(ids) else [ids])


def warn_if_all_unknown(kind: str, known: pd.Index, ids: pd.Index, indices: np.ndarray) -> None:
    """Warn if no value in `ids` is in `known`, unless it is a single id of the expected type.

    `kind` is "user" or "item", and `indices` is known.get_indexer(ids).
    """
    if len(indices) == 0 or indices.max() >= 0:
        return
    (example,) = known[:1].tolist()
    has_other_type = isinstance(ids[0], str) != isinstance(example, str)
    if has_other_type or ids.nunique() > 1:
        may_be_titles = has_other_type and kind == "item" and isinstance(ids[0], str)
        emit_warning(
            f"The model knows none of these {kind}s, so it predicts as if for an average {kind}. "
            f"The ids that it knows look like {example!r}."
            + (" Give ids, not titles or digits in quotes." if may_be_titles else "")
        )


class SpellingIndex:
    """Finds the known ids that may be another spelling of an unknown id.

    Spellings may differ in type (7 and "7"), case, accents, punctuation, word order and articles,
    or by the absence of a final year in parentheses.
    """

    def __init__(self, known: pd.Index) -> None:
        self._known = known.tolist()
        self._entries_by_key = defaultdict[Hashable, list[tuple[int, str | None]]](list)
        for index, known_id in enumerate(self._known):
            key, year = _normalise_id(known_id)
            self._entries_by_key[key].append((index, year))

    def find_variants(self, unknown_id: Hashable) -> list[int]:
        """Return the indices of the known ids that may be `unknown_id`."""
        key, year = _normalise_id(unknown_id)
        entries = self._entries_by_key.get(key, [])
        return [index for index, other in entries if year == other or None in (year, other)]

    def describe_unknown_ids(self, unknown_ids: list[Hashable]) -> str:
        """List the first of `unknown_ids`, each with a known spelling if it has one."""
        descriptions = []
        for unknown_id in unknown_ids[:MAX_LISTED_IDS]:
            variants = self.find_variants(unknown_id)
            suggestion = f" (did you mean {self._known[variants[0]]!r}?)" if variants else ""
            descriptions.append(f"{unknown_id!r}{suggestion}")
        omitted_count = len(unknown_ids) - len(descriptions)
        return ", ".join(descriptions) + (f" and {omitted_count:,} more" if omitted_count else "")


def _normalise_id(value: Hashable) -> tuple[Hashable, str | None]:
    """Return a key that is equal for all spellings of `value`, and its final year or None."""
    text, year = unicodedata.normalize("NFKD", str(value)).casefold().strip(), None
    if match := re.fullmatch(r"(.+)\((\d{4})\)", text):
        text, year = match[1].strip(), match[2]
    if match := re.fullmatch(r"(-?)0*(\d+)(\.0*)?", text):
        return match[1] + match[2], year
    words = re.findall(r"[^\W_]+", "".join(c for c in text if not unicodedata.combining(c)))
    return tuple(sorted(word for word in words if word not in ("the", "a", "an"))) or text, year
