"""Parse film titles, and normalise their spelling."""

import re
import unicodedata
from typing import NamedTuple

_ARTICLE = r"the|an?|l[aeo]s?|l['’]|el|il|i|der|die|das|de[nt]?|une?|en"
_TRAILING_ARTICLE = re.compile(rf"([^(]+?), ({_ARTICLE})(?=$|\s*[():])", re.IGNORECASE)
_YEAR_AND_REMARK = re.compile(r"\s*(?:[(\[]\s*((?:18|19|20)\d\d)\s*[)\]])?\s*(?:\[([^\[\]]*)\])?$")
_ALTERNATIVE_NAME = re.compile(r"\s\((?:a\.?k\.?a\.? )?((?:[^()]|\([^()]*\))*)\)$")
_AUTHOR_PREFIX = re.compile(r"^(?!The |An? )(?:[A-Z][\w.]* ){1,2}[A-Z]\w+['’]s? ")
_TRANSLITERATION = str.maketrans(
    {"&": " and ", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "'": "", "’": ""}
)
_SYNONYMS = {"ii": "2", "iii": "3", "iv": "4", "vi": "6", "vii": "7", "viii": "8", "volume": "vol"}


class Title(NamedTuple):
    """The parts of "Name (Alternative name) (year) [remark]". `names[0]` is the main name."""

    names: list[str]
    year: int | None
    remark: str

    @property
    def display_name(self) -> str:
        """The main name. After "Birdman: Or", it includes the name in parentheses."""
        main, *others = self.names
        return f"{main} ({others[0]})" if others and main.lower().endswith(" or") else main

    @property
    def is_film(self) -> bool:
        """False for "Fargo (2014) [TV Series]". A numeric remark is an item id."""
        return not self.remark or self.remark.isdigit()


def parse_title(title: str) -> Title:
    """Split `title` into its names and its optional year and remark."""
    title = " ".join(title.split())
    suffix = _YEAR_AND_REMARK.search(title)
    assert suffix is not None  # the pattern matches the empty string
    name, year, remark = title[: suffix.start()], suffix[1], suffix[2] or ""
    if not name:  # the whole title is in brackets, as in "[REC] (2007)"
        name, remark = title, ""
    alternatives: list[str] = []
    while alternative := _ALTERNATIVE_NAME.search(name):
        name = name[: alternative.start()]
        alternatives.insert(0, alternative[1])
    names = [_move_title_article_to_front(each) for each in [name, *alternatives]]
    return Title(names, int(year) if year else None, remark)


def _move_title_article_to_front(name: str) -> str:
    """Return "The Matrix" for "Matrix, The"."""
    match = _TRAILING_ARTICLE.match(name)
    if not match:
        return name
    space = "" if match[2][-1] in "'’" else " "
    return match[2] + space + match[1] + name[match.end() :]


def split_normalised_words(text: str) -> list[str]:
    """Return the words of `text`, case-folded and without diacritics or punctuation."""
    text = unicodedata.normalize("NFKD", text).casefold().translate(_TRANSLITERATION)
    return re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f]", "", text))


def make_title_key(name: str) -> str:
    """Return the lookup key of `name`: "walle" for both "WALL·E" and "Wall-E"."""
    return "".join(_SYNONYMS.get(word, word) for word in split_normalised_words(name))


def make_title_key_without_article(name: str) -> str:
    """Return the lookup key of `name` without a leading English article."""
    return make_title_key(re.sub(r"(?i)^(the|an?) ", "", name))


def is_within_one_edit(query: str, key: str) -> bool:
    """Return whether one substitution, insertion, deletion or transposition gives `key`.

    The edit may not involve a digit or the first letter, and `query` needs 5 characters.
    """
    if len(query) < 5 or abs(len(query) - len(key)) > 1 or query[0] != key[0]:
        return False
    start = next(
        (i for i, (x, y) in enumerate(zip(query, key)) if x != y), min(len(query), len(key))
    )
    a, b = query[start:], key[start:]
    is_one_edit = a[1:] in (b, b[1:]) or a == b[1:] or a == b[:2][::-1] + b[2:]
    return is_one_edit and (a[:1] + b[:1]).isalpha()


def list_shortened_titles(name: str) -> list[str]:
    """Return `name` without its subtitle, its series name or a prefix like "Bram Stoker's"."""
    parts = re.split(r": | - ", name)
    short_names = [parts[0], parts[-1], f"{parts[0]} {parts[-1]}"] if len(parts) > 1 else []
    if author := _AUTHOR_PREFIX.match(name):
        short_names += [name[author.end() :], name[author.end() :].replace("+", "&")]
    return short_names
