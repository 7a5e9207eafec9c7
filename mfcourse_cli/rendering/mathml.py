"""Convert LaTeX to MathML, which browsers render without JavaScript."""

import re

from math_core import LatexToMathML

# Patterns that JupyterLab's MathJax supports and math-core does not, with their replacements.
_LATEX_REPLACEMENTS = {
    r"\\(?:require|label)\{[^{}]*\}": "",
    r"\\DeclareMathOperator(\*?)\s*\{?(\\[a-zA-Z]+)\}?\s*(\{(?:[^{}]|\{[^{}]*\})*\})": (
        r"\\def\2{\\operatorname\1\3}"
    ),
    r"\\(?:re)?newcommand\s*\{?(\\[a-zA-Z]+)\}?": r"\\providecommand{\1}{}\\renewcommand{\1}",
    r"\\[mh]box\b": r"\\text",
    r"\\(begin|end)\{split\}": r"\\\1{aligned}",
    r"\\(begin|end)\{(equation|align|alignat|gather|multline)\}": r"\\\1{\2*}",  # unnumbered
    r"(?s)^(?!.*\\begin\{\w+\*\})(.*\\tag\b.*)": r"\\begin{equation*}\1\\end{equation*}",
}
# Chromium renders neither <menclose> nor a stretchy overline or underline. Replace each with a
# class that content.css styles.
_MATHML_REPLACEMENTS = {
    r'<menclose notation="([^"]*)">': r'<mrow class="enclosed \1">',
    r"</menclose>": "</mrow>",
    '<mo stretchy="true">\u0332</mo>': '<mspace class="rule"></mspace>',
    "<mo>(?=[′″‴]</mo></msu)": '<mo class="prime">',
    # Add a strut, or the radical's bar touches letters of x-height.
    r"<msqrt>": '<msqrt><mspace height="0.7em"></mspace>',
}


class MathMLConverter:
    """Use one converter per notebook, because a \\newcommand applies to all later cells."""

    def __init__(self) -> None:
        self._converter = LatexToMathML(
            global_group=True, allow_unreliable_rendering=True, fancy_error=False
        )

    def convert_latex(self, latex: str, display: bool) -> str:
        """Return a <math> element. Raises `math_core.LatexError` for unsupported `latex`."""
        latex = _apply_regex_replacements(_LATEX_REPLACEMENTS, latex)
        mathml = self._converter.convert_with_global_state(latex, displaystyle=display)
        return _apply_regex_replacements(_MATHML_REPLACEMENTS, mathml)


def _apply_regex_replacements(replacements: dict[str, str], text: str) -> str:
    for pattern, replacement in replacements.items():
        text = re.sub(pattern, replacement, text)
    return text
