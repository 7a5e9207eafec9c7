"""Remove markup and line-end hyphenation from a text before it is tokenised."""

import html
import re
from collections.abc import Container

# Each pattern starts with a literal, which keeps a scan of a large text fast.
_MARKUP_PATTERNS = [
    re.compile(pattern)
    for pattern in (
        r"(?s)<!--.*?-->",  # comment
        r"(?is)<(script|style)\b.*?</\1>",
        r"</?[A-Za-z][\w-]*(\s[^<>=]*=[^<>]*)?\s*/?>",  # tag; "x<y and z>w" has no attribute
        r"\]\([^\s()]*(\([^\s()]*\)[^\s()]*)*(?=[ )])",  # destination of a link or an image
        r"(?m)\]: +\S*[./#]\S+$",  # destination of a link reference definition
        r"```[\w+-]+\n",  # language of a code fence
        r"https?://[!-~]+",
        r"www\.[!-~]+",
        r"@[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)+",  # domain of an e-mail address
    )
]
_FRONT_MATTER = re.compile(r"(?s)\A---\r?\n[\w-]+:.*?\n---")
_FRONT_MATTER_KEY = re.compile(r"(?m)^[\w-]+:")
_ENTITY = re.compile(r"&#?\w+;")

LINE_END_HYPHEN = re.compile("[-\xad\u2010][ \t]*\r?\n[ \t]*")
_HYPHENATED_WORD = re.compile(rf"\b([^\W\d_]+){LINE_END_HYPHEN.pattern}([^\W\d_]+)")


def strip_markup(text: str) -> str:
    """Return `text` without URLs, HTML tags, link destinations and front-matter keys."""
    text = _FRONT_MATTER.sub(lambda match: _FRONT_MATTER_KEY.sub(" ", match[0]), text)
    for pattern in _MARKUP_PATTERNS:
        text = pattern.sub(" ", text)
    return _ENTITY.sub(lambda match: html.unescape(match[0]), text)


def join_hyphenated_words(text: str, vocabulary: Container[str] = ()) -> str:
    """Join each word that is hyphenated at a line end: "infla-", "tion" becomes "inflation".

    The parts stay separate if both are in `vocabulary` and the joined form is not ("long-",
    "term"), or if the second starts a capitalised word ("anti-", "Soviet").
    """

    def join_word_parts(match: re.Match[str]) -> str:
        first, second = match[1].lower(), match[2].lower()
        is_compound = (
            first in vocabulary and second in vocabulary and first + second not in vocabulary
        )
        return (" " if is_compound or match[2].istitle() else "").join(match.groups())

    return _HYPHENATED_WORD.sub(join_word_parts, text) if LINE_END_HYPHEN.search(text) else text
