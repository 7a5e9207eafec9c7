"""Find the tokens of a collection that a query token matches."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

import snowballstemmer

from .words import UNSPACED_SCRIPT

_DIACRITIC = re.compile("[\u0300-\u036f]")


class VariantIndex:
    """A lookup of the inflected forms of a word among `tokens`, by Snowball's stemmers."""

    def __init__(self, tokens: Sequence[str], languages: Iterable[str]) -> None:
        self._tokens = tokens
        self._unaccented_tokens = [_strip_diacritics(token) for token in tokens]
        self._languages = sorted(set(languages).intersection(snowballstemmer.algorithms()))

    def find_variants(self, query_token: str) -> list[int]:
        """Return the indices of the tokens that match `query_token`.

        A token matches if it has the same stem in one of the languages, or equals `query_token`
        once its diacritics are removed.
        """
        if UNSPACED_SCRIPT.match(query_token):
            # Segmentation is uncertain, so 東京 (Tokyo) also matches 東京都. A single character is
            # part of many unrelated words, so it matches those only if it is no token itself.
            if len(query_token) == 1 and query_token in self._tokens:
                return [self._tokens.index(query_token)]
            return [j for j, token in enumerate(self._tokens) if query_token in token]
        indices = {
            j
            for j, spellings in enumerate(zip(self._tokens, self._unaccented_tokens))
            if query_token in spellings
        }
        for language in self._languages:
            stem = _stem_word(query_token, language)
            # Stemming a whole vocabulary takes seconds, so select by the first half of the stem.
            start = _strip_diacritics(stem)[: max(2, len(stem) // 2)]
            indices.update(
                j
                for j, unaccented in enumerate(self._unaccented_tokens)
                if start in unaccented and _stem_word(self._tokens[j], language) == stem
            )
        return sorted(indices)


@lru_cache(100_000)  # a slider repeats its query
def _stem_word(word: str, language: str) -> str:
    return snowballstemmer.stemmer(language).stemWord(word)


def _strip_diacritics(token: str) -> str:
    return _DIACRITIC.sub("", unicodedata.normalize("NFD", token.casefold()))
