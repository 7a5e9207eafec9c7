"""Markdown as a cell's output. It is not escaped, so it must not contain users' text."""

from dataclasses import dataclass

from .notebook import get_ipython_shell


@dataclass(frozen=True, repr=False)
class MarkdownOutput:
    """Markdown that a notebook renders and a terminal prints as plain text."""

    markdown: str

    def __repr__(self) -> str:
        return self.markdown

    def _repr_markdown_(self) -> str:
        return self.markdown


class _DisplayedMarkdown(MarkdownOutput):
    def _ipython_display_(self) -> None:
        """Display nothing, because `display_markdown` has already displayed this value."""


def display_markdown(markdown: str) -> MarkdownOutput:
    """Display `markdown` immediately if IPython is running, and return it as an output value."""
    if get_ipython_shell() is None:
        return MarkdownOutput(markdown)
    from IPython.display import display

    display(MarkdownOutput(markdown))
    return _DisplayedMarkdown(markdown)
