"""Convert Markdown to HTML, following JupyterLab's dialect.

Formulas are replaced by placeholders during parsing, so that `|`, `*` and `-` in a formula are
not parsed as a table delimiter, emphasis or a list marker.
"""

import html
import re
import secrets
import unicodedata
from collections.abc import Callable

import pygments
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from math_core import LatexError
from mdit_py_plugins.tasklists import tasklists_plugin
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from .mathml import MathMLConverter

LESSON_NUMBER_PREFIX = re.compile(r"(\d+) · ")  # as in the heading "05 · Low-rank approximation"
_TEX_CHARACTER = r"(?:(?!\n\s*\n)(?:\\.|[^\\]))"  # a blank line ends a formula
_FORMULA_OR_CODE = re.compile(
    rf"""
      ^[ >]*(?P<fence>```+|~~~+)[^`\n]*\n .*? (?:^[ >]*(?P=fence)|\Z)
    | (?<!`)(?P<ticks>`+)(?!`) (?:(?!\n\s*\n).)+? (?<!`)(?P=ticks)(?!`)
    | (?P<comment><!--.*?-->)
    | \$\$ (?P<display>{_TEX_CHARACTER}+?) \$\$
    | \\\\\[ (?P<brackets>{_TEX_CHARACTER}+?) \\\\\]
    | \\\\\( (?P<parentheses>{_TEX_CHARACTER}+?) \\\\\)
    | (?P<environment>\\begin\{{(?P<name>[a-zA-Z]+\*?)\}} {_TEX_CHARACTER}*? \\end\{{(?P=name)\}})
    | (?P<dollar>\\\\?\$)
    | \$ (?!\d[^\\^_=$]*[\s(–-]\$[\w\\])  # prices, as in "from $5 to $10"
      (?P<inline>(?:(?![$`]){_TEX_CHARACTER})+) \$
    | (?P<unclosed>\$\$)
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_PLACEHOLDER_PREFIX = f"MF{secrets.token_hex(8)}N"  # random, so that no text contains it
_PLACEHOLDER = re.compile(rf"{_PLACEHOLDER_PREFIX}(\d+)X")
# A formula with its adjacent punctuation, which must stay on the same line.
_UNBREAKABLE_RUN = re.compile(rf"[(“‘]*{_PLACEHOLDER_PREFIX}\d+X[^\s<]*")
_TEXT_BLOCKS = "p, ul, ol, li, blockquote, td, th, h1, h2, h3, h4, h5, h6"


def highlight_code(code: str, language: str = "python") -> str:
    """Return `code` as highlighted HTML, without the enclosing <pre>."""
    try:
        lexer = get_lexer_by_name(language)
    except ClassNotFound:
        return html.escape(code)
    return pygments.highlight(code, lexer, HtmlFormatter(nowrap=True))


def set_text_directions(soup: BeautifulSoup) -> None:
    """Set the `dir` of each text block from its first strongly directional character."""
    for tag in soup.select(f":is({_TEXT_BLOCKS}):not([dir])"):
        prose = "".join(text for text in tag.strings if not text.find_parent(["math", "code"]))
        bidi_classes = map(unicodedata.bidirectional, prose)
        first = next((name for name in bidi_classes if name in ("L", "R", "AL")), None)
        if first in ("R", "AL") or (first and tag.find_parent(dir="rtl")):
            tag["dir"] = "ltr" if first == "L" else "rtl"


class MarkdownRenderer:
    """Use one renderer per notebook, because a \\newcommand applies to all later cells."""

    def __init__(self, add_warning: Callable[[str], None]) -> None:
        self._add_warning, self._converter = add_warning, MathMLConverter()
        options = {
            "typographer": True,
            "highlight": lambda code, name, _: highlight_code(code, name),
        }
        self._parser = MarkdownIt("commonmark", options).use(tasklists_plugin)
        self._parser.enable(["table", "strikethrough", "smartquotes"])

    def render_html(self, text: str) -> str:
        """Return `text` as HTML, with formulas as MathML."""
        formulas: list[re.Match[str]] = []

        def extract_formula(match: re.Match[str]) -> str:
            if match["fence"] or match["ticks"] or match["comment"]:
                return match[0]
            formulas.append(match)
            return f"{_PLACEHOLDER_PREFIX}{len(formulas) - 1}X"

        def restore_formula(placeholder: re.Match[str]) -> str:
            return self._render_formula(formulas[int(placeholder[1])])

        def restore_formula_with_punctuation(match: re.Match[str]) -> str:
            markup = _PLACEHOLDER.sub(restore_formula, match[0])
            is_inline = "<math>" in markup and "<math display" not in markup
            return f'<span class="unbroken">{markup}</span>' if is_inline else markup

        text = _FORMULA_OR_CODE.sub(extract_formula, text)
        soup = BeautifulSoup(self._parser.render(text), "html.parser")
        for string in soup.find_all(string=_PLACEHOLDER):
            if not string.find_parent(["code", "pre", "style", "script"]):
                prose = _UNBREAKABLE_RUN.sub(
                    restore_formula_with_punctuation, string.output_ready()
                )
                string.replace_with(BeautifulSoup(prose, "html.parser"))
        if soup.select("math a[href]"):
            self._add_warning("a reference to an equation is shown as ??")
        if soup.select("code.language-mermaid"):
            self._add_warning("a Mermaid diagram is shown as its code")
        # The remaining placeholders are in code or in attributes; restore their source text.
        return _PLACEHOLDER.sub(lambda match: html.escape(formulas[int(match[1])][0]), str(soup))

    def _render_formula(self, match: re.Match[str]) -> str:
        if match["dollar"]:
            return "$"
        if match["unclosed"]:
            self._add_warning("a $$ is shown as typed, since its paragraph has no closing $$")
            return "$$"
        inline = match["inline"] or match["parentheses"]
        latex = inline or match["display"] or match["brackets"] or match["environment"]
        line = match.string[: match.start()].rpartition("\n")[2]
        if line.lstrip().startswith(">"):
            latex = re.sub(r"\n *>", "\n", latex)
        try:
            return self._converter.convert_latex(latex, display=not inline)
        except LatexError as error:
            self._add_warning(f"a formula is shown as typed ({error})")
            return f"<code>{html.escape(latex)}</code>"
