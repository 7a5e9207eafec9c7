"""Tokenisation, for scripts with and without spaces."""

import re
import unicodedata
from collections import Counter
from collections.abc import Container, Iterable
from itertools import pairwise

from icu4py.breakers import WordBreaker

from .cleanup import LINE_END_HYPHEN, join_hyphenated_words, strip_markup

_HAN = re.compile("[\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]")
_THAI_AND_LAO = "\u0e00-\u0eff"
# Scripts with no spaces between words: Han, Thai, Lao, Burmese, Khmer and kana.
UNSPACED_SCRIPT = re.compile(
    f"{_HAN.pattern}|[{_THAI_AND_LAO}\u1000-\u109f\u1780-\u17ff\u3040-\u30ff]"
)
_KATAKANA = re.compile("[\u30a1-\u30ff]+")  # used for loanwords, so a run is one token
_JOINABLE_SEGMENT = re.compile(f"{_HAN.pattern}|[{_THAI_AND_LAO}]+")
_MAX_JOINED_LENGTH = 8  # characters; without a limit, a set phrase would become one token
# NFKC would decompose the vowel AM of Thai and Lao, which ICU's dictionaries store composed.
_NFKC_RUN = re.compile(f"[^{_THAI_AND_LAO}]+")
# The zero-width joiners are part of Persian and Sinhala spelling; the subscripts, of "CO₂".
_EXTRA_TOKEN_CHARACTERS = "\u200c\u200d₀₁₂₃₄₅₆₇₈₉"

type SegmentPair = tuple[str, str]


def words_in(text: str) -> list[str]:
    """Split a text into lower-case words.

    Parameters
    ----------
    text : str
        Plain text, Markdown or HTML, in any script. ICU's dictionaries segment scripts that have
        no spaces.

    Returns
    -------
    list of str
        The words in order, in Unicode form NFKC. Markup, URLs, numbers and single letters are
        omitted; a single Chinese character counts as a word.
    """
    return list(filter(is_word, tokenize_text(text)))


def is_word(token: str) -> bool:
    """Return whether `token` starts with a letter and is more than a single letter."""
    return token[0].isalpha() and (len(token) > 1 or bool(_HAN.match(token)))


def tokenize_text(
    text: str, collocations: Container[SegmentPair] = (), vocabulary: Container[str] = ()
) -> list[str]:
    """Return the lower-case words, numbers and single letters of `text`.

    Adjacent segments of an unspaced script are joined if the pair is in `collocations`.
    `vocabulary` is passed to `join_hyphenated_words`.
    """
    text = _normalize_text(join_hyphenated_words(strip_markup(text), vocabulary))
    if not UNSPACED_SCRIPT.search(text):
        return text.split()
    tokens: list[str] = []
    for previous, segment in pairwise(["", *WordBreaker(text, "und")]):
        is_collocation = (previous, segment) in collocations
        if (is_collocation and len(tokens[-1]) < _MAX_JOINED_LENGTH) or (
            _KATAKANA.fullmatch(previous) and _KATAKANA.fullmatch(segment)
        ):
            tokens[-1] += segment
        else:
            tokens.append(segment)
    return [token for token in tokens if not token.isspace()]


def find_collocations(texts: Iterable[str], excluded: Container[str]) -> set[SegmentPair]:
    """Return the segment pairs that mostly occur together: words missing from ICU's dictionaries.

    No pair contains a segment in `excluded`.
    """
    segment_counts: Counter[str] = Counter()
    pair_counts: Counter[SegmentPair] = Counter()
    for text in filter(UNSPACED_SCRIPT.search, texts):
        segments = list(WordBreaker(_normalize_text(text), "und"))
        segment_counts.update(segments)
        pair_counts.update(pairwise(segments))
    joinable = {s for s in segment_counts if _JOINABLE_SEGMENT.fullmatch(s) and s not in excluded}
    return {
        (a, b)
        for (a, b), count in pair_counts.items()
        if {a, b} <= joinable and count >= max(5, (segment_counts[a] + segment_counts[b]) / 4)
    }


def find_unhyphenated_tokens(texts: Iterable[str]) -> set[str]:
    """Return the tokens of the texts that have line-end hyphens, except the hyphenated ones."""
    # The digit joins both parts into a token that equals neither a part nor the joined word.
    masked = (LINE_END_HYPHEN.sub("0", text) for text in filter(LINE_END_HYPHEN.search, texts))
    return {token for text in masked for token in tokenize_text(text)}


def _normalize_text(text: str) -> str:
    """Return `text` in lower case and form NFKC, with a space for each separator character."""
    # The pattern \w excludes combining marks, so it would split हिन्दी; test the category instead.
    replacements = {
        ord(character): " "
        for character in set(text).difference(_EXTRA_TOKEN_CHARACTERS)
        if not unicodedata.category(character).startswith(("L", "M", "Nd", "Nl"))
    }
    # Delete the soft hyphen and the word joiner. "İ".lower() would add a combining dot.
    text = text.translate(replacements | {0xAD: "", 0x2060: "", ord("İ"): "i"})
    return _NFKC_RUN.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text).lower()
