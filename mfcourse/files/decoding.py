"""Decode bytes to text, and report a guessed encoding."""

import codecs
import re
from collections.abc import Container, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from .messages import FileError, emit_notice, quote_list

_NON_ASCII_RUN = re.compile(r"[^\x00-\x7f]{1,20}")
WORD = re.compile(r"[^\x00-/:-@\[-`{-\x7f]+")  # delimited by ASCII spaces and punctuation


class DecodedText(NamedTuple):
    """A text with LF line ends, and its legacy encoding if that was guessed."""

    text: str
    guessed_encoding: str | None = None


def validate_encoding(encoding: str | None) -> None:
    """Raise ValueError unless `encoding` is None or the name of a text codec."""
    try:
        "".encode("utf-8" if encoding is None else encoding)
    except LookupError, TypeError:
        raise ValueError(
            f'encoding must be a name such as "utf-8", "cp1252" or "gbk", not {encoding!r}.'
        ) from None


def decode_text(data: bytes, name: str, encoding: str | None) -> DecodedText:
    """Decode the file `name` as `encoding`, or as chardet's guess if `encoding` is None."""
    import chardet

    era = chardet.EncodingEra.MODERN_WEB
    codec = encoding or chardet.detect(data, max_bytes=len(data) + 1, encoding_era=era)["encoding"]
    try:
        text = data.decode(codec or "utf-8")
    except UnicodeError:
        text = None
    if text is None or "\0" in text:
        raise FileError(
            f"{name} is not text in {encoding or 'a known encoding'}: save it as UTF-8, or give "
            "its encoding with encoding=."
        )
    codec = codecs.lookup(codec or "utf-8").name
    is_guess = encoding is None and not codec.startswith(("ascii", "utf"))
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return DecodedText(text, codec if is_guess else None)


def report_guessed_encoding(
    name: str, encoding: str, texts: Iterable[str], private_words: Container[str] = ()
) -> None:
    """Emit a notice with `encoding` and 3 non-ASCII words of `texts` not in `private_words`."""
    words = (w for text in texts for w in _find_non_ascii_words(text) if w not in private_words)
    examples = list(dict.fromkeys(word[:30] for word in islice(words, 100)))[:3]
    result = f", which gives {quote_list(examples)}" if examples else ""
    emit_notice(
        f"{name}: the encoding was guessed to be {encoding}{result}. If that is wrong, choose "
        'another, such as encoding="cp1252" for Western European, "cp1251" for Cyrillic or "gbk" '
        "for Chinese text.",
        is_encoding_guess=True,
    )


def _find_non_ascii_words(text: str) -> Iterator[str]:
    for run in _NON_ASCII_RUN.finditer(text):
        for word in WORD.finditer(text, max(0, run.start() - 40), run.end() + 40):
            if word.start() <= run.start() < word.end():
                yield word[0]
