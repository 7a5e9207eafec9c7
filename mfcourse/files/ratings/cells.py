"""Parse one cell: a number, a missing value or a date."""

import re
import unicodedata
from functools import lru_cache

_MISSING = re.compile(
    r"(?i)[-–—?.]*|#?n/?a|#div/0!|nan|null|none|\\n|unseen|unrated|"
    r"(i )?(not|never|(have|did) ?n[o'’]t) (seen?|rated?|watch(ed)?)( it| yet)*|"
    r"не (смотрел|видел)(а|\(а\))?|нет оценки|[没沒未]有?看[过過]?|未[评評]分"
)
# A number with an optional unit, scale or label: "4 stars", "8/10", "5 - Loved it".
_NUMBER = re.compile(
    r"(?i)'?(?P<value>[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d\d?)?) ?(stars?|звезд.?|балл.{,2}|[星分]|"
    r"(/|out of) ?(?P<maximum>5|10|20|100)|(?P<percent>%)|[-–—=:(] ?(?P<label>[^\W\d]\D*?)\)?)?"
)
DATE = re.compile(
    r"\d{1,4}([-/.])\d\d?\1\d{1,4}\b|\d\d?[ -][^\W\d]{3,9}[ -]\d\d|[^\W\d]{3,9} \d\d?, \d{4}|"
    r"\d{4}(年|\. )\d"
)
EMAIL = re.compile(r"[^@\s]@[^@\s]+\.\w")
YEAR_SUFFIX = re.compile(r"\(\d{4}\)$")
# Maps full-width characters to ASCII, and deletes zero-width spaces.
_TO_ASCII = {c: c - 0xFEE0 for c in range(0xFF01, 0xFF5F)} | dict.fromkeys([0x200B, 0xFEFF])
_MIN_UNIX_TIME = 3e8  # July 1979


def normalize_cell_text(cell: str) -> str:
    """Return `cell` in Unicode form NFC, with its whitespace collapsed."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell.translate(_TO_ASCII))
    return " ".join(cell.split())


@lru_cache(4096)  # a wide table repeats the same few values in every column
def is_missing_rating(cell: str) -> bool:
    """Return whether `cell` means "no rating", as "", "n/a" and "0 - Not seen" do."""
    match = _NUMBER.fullmatch(cell)
    return bool(_MISSING.fullmatch(match and match["label"] or cell))


@lru_cache(4096)
def parse_number(cell: str) -> float | None:
    """Return the value of a number with a decimal point or comma, or of stars; else None."""
    if cell and re.fullmatch("[★⭐\ufe0f]*½?☆*", cell):
        return cell.count("★") + cell.count("⭐") + cell.count("½") / 2
    match = _NUMBER.fullmatch(cell.replace("−", "-"))
    return float(match["value"].replace(",", ".")) if match else None


def parse_max_rating(cell: str) -> int | None:
    """Return the top of the scale that `cell` states: 10 for "4/10", 100 for "85%"; else None."""
    match = _NUMBER.fullmatch(cell)
    if match and match["percent"]:
        return 100
    return int(match["maximum"]) if match and match["maximum"] else None


def parse_timestamp(cell: str) -> float | None:
    """Return the value of a number that may have thousands separators; else None."""
    is_grouped = re.fullmatch(r"\d+([,. '’]\d{3}){2,}", cell)
    return parse_number(re.sub(r"\D", "", cell) if is_grouped else cell)


def is_date_or_timestamp(cell: str) -> bool:
    """Return whether `cell` starts with a calendar date or could be a Unix time."""
    return bool(DATE.match(cell)) or (parse_timestamp(cell) or 0) > _MIN_UNIX_TIME


def is_free_text(cell: str) -> bool:
    """Return whether `cell` has too many words to be a person's name."""
    return cell.count(" ") > 3
