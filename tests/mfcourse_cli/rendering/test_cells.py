"""Cells are rendered as in JupyterLab, or else give a warning."""

from pathlib import Path

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_raw_cell

from mfcourse_cli.rendering.cells import CellRenderer
from tests.mfcourse_cli.notebook_factory import (
    make_code_cell,
    make_display_output,
    make_markdown_cell,
)


def render_cell(cell):
    renderer = CellRenderer(Path())
    blocks = renderer.render_cell(make_markdown_cell(cell) if isinstance(cell, str) else cell, 0)
    return BeautifulSoup("".join(map(str, blocks)), "html.parser"), renderer.warnings


def render_formulas(source):
    soup, warnings = render_cell(source)
    assert not warnings
    return [formula.decode_contents() for formula in soup.select("math")]


@pytest.mark.parametrize("latex", [r"\|A\|", "|x|", "a*b*c", r"\{a\}_1 + b_2", "a<b>c", "[a](b)"])
@pytest.mark.parametrize(
    "template",
    ["| a | b |\n|---|---|\n| $F$ | 2 |", "## $F$", "- **$F$**", "<div>$F$</div>", r"\\(F\\)"],
)
def test_formula_is_not_parsed_as_markdown(latex, template):
    assert render_formulas(template.replace("F", latex)) == render_formulas(f"${latex}$") != []


@pytest.mark.parametrize(
    "source",
    [
        "Text\n$$\na\n- b\n=\nc\n$$\nmore",
        "Text $$a\n- b\n= c$$ more",
        "1. Text\n   $$\n   a\n   - b = c\n   $$\n2. more",
        "> Text\n> $$\n> a\n> - b = c\n> $$",
        r"Text \\[a - b = c\\]",
    ],
)
def test_display_formula_needs_no_blank_line(source):
    assert render_formulas(source) == render_formulas("$$a - b = c$$")
    assert render_cell(source)[0].math["display"] == "block"


@pytest.mark.parametrize("source", ["`$x$`", "```\n$x$\n```", "    $x$", "<code>$x$</code>"])
def test_dollar_signs_in_code_are_preserved(source):
    assert render_cell(source)[0].code.get_text().strip() == "$x$"


def test_dollar_signs_in_prices_and_alt_text_are_preserved():
    soup, _ = render_cell('From $5 to $10 for $x$. ![a $y<"$](data:image/png;base64,AA)')
    assert soup.get_text() == "From $5 to $10 for x. " and soup.img["alt"] == 'a $y<"$'


@pytest.mark.parametrize(
    ("source", "equivalent"),
    [
        (r"\DeclareMathOperator{\rk}{rank} \rk A", r"\operatorname{rank} A"),
        (r"\newcommand{\a}{x} \newcommand{\a}[1]{#1^2} \a y", "y^2"),
        (r"\require{cancel} \cancel{x}", r"\cancel{x}"),
        (r"\mbox{if}", r"\text{if}"),
        (r"\begin{split} a &= b \end{split}", r"\begin{aligned} a &= b \end{aligned}"),
        (r"x \tag{1} \label{one}", r"\begin{equation} x \tag{1} \end{equation}"),
    ],
)
def test_mathjax_commands_are_translated(source, equivalent):
    assert render_formulas(f"$${source}$$") == render_formulas(f"$${equivalent}$$")


def test_text_direction_follows_first_word():
    soup, _ = render_cell(
        "## שלום SVD\n\n$A$ `b` مرحبا NumPy.\n\nThe word שלום.\n\n- שלום\n- Hello"
    )
    directions = [tag.get("dir") for tag in soup.select("h2, p, ul, li")]
    assert directions == ["rtl", "rtl", None, "rtl", "rtl", "ltr"]


def test_raw_cells_and_checkboxes_are_rendered_without_event_handlers():
    assert render_cell(new_raw_cell("<b>$x$"))[0].pre.get_text() == "<b>$x$"
    assert render_cell("- [x] done")[0].input.has_attr("checked")
    assert render_cell('<b onclick="go()" id="b">x</b>')[0].b.attrs == {"id": "b"}


@pytest.mark.parametrize(
    ("cell", "warning"),
    [
        ("$$a\n\nb", "no closing $$"),
        (r"$\eqref{one}$", "reference to an equation"),
        ("```mermaid\ngraph LR\n```", "Mermaid"),
        (
            make_code_cell("", outputs=[make_display_output(application_pdf="", text_plain="A")]),
            "application/pdf",
        ),
        (
            make_code_cell(
                "", outputs=[make_display_output(text_html=pd.DataFrame([range(20)]).to_html())]
            ),
            "columns",
        ),
    ],
)
def test_unsupported_content_gives_warning(cell, warning):
    (actual,) = render_cell(cell)[1]
    assert warning in actual
