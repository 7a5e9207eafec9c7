"""Add a note to each paragraph whose instruction needs a control that only the notebook has."""

import re
from collections.abc import Iterator, Sequence

from bs4 import Tag

# The text that asks for an omitted action of a recording, by the action's first word.
_PATTERNS_BY_VERB = {
    "drag": r"\bdrag\b(?! (this|the) slider)",
    "type": r"\btype (?!(its|the) path)",
    "upload": r"\bupload\b",
    "give": r"\btype (its|the) path\b",
    "fill": r"\brate\b",
    "download": r"\bdownload\b",
    "change": r"^(Predict|Try)\b",
}
# Instructions about JupyterLab itself, and what a web page does instead.
_PAGE_NOTES_BY_PATTERN = {
    r"written to my-ratings\.csv": (
        "On this page your ratings are kept in the browser, and the Download button saves them."
    ),
    r"Shift\+Enter to run|answer, and run the cell|run of the next cell": (
        "On this page the cells have been run for you, and each exercise has buttons to check it "
        "and to give hints."
    ),
}


def annotate_unavailable_actions(
    blocks: Sequence[Tag], actions_by_explorer: Sequence[Sequence[str]], edition: str
) -> None:
    """Note in each paragraph of `blocks` what it asks for that the nearest explorer omits.

    An explorer's `data-frames` is its index in `actions_by_explorer`. `edition` is "page" or
    "slide". A paragraph that already says "in the notebook" is left unchanged.
    """
    explorer_indices = [i for i, block in enumerate(blocks) if block.has_attr("data-frames")]
    if not explorer_indices:
        return
    for index, paragraph in _list_paragraphs(blocks):
        nearest = min(reversed(explorer_indices), key=lambda other: abs(other - index))
        text = paragraph.get_text()
        omitted = actions_by_explorer[int(str(blocks[nearest]["data-frames"]))]
        requested = [action for action in omitted if _is_action_mentioned_in_text(action, text)]
        if requested and "in the notebook" not in text.lower():
            actions = ", or ".join(requested)
            _append_edition_note(
                paragraph, f"You need the notebook, not this {edition}, to {actions}."
            )


def annotate_jupyter_instructions(blocks: Sequence[Tag]) -> None:
    """Note in each paragraph about JupyterLab what the web page does instead."""
    for _, paragraph in _list_paragraphs(blocks):
        for pattern, note in _PAGE_NOTES_BY_PATTERN.items():
            if re.search(pattern, paragraph.get_text()):
                _append_edition_note(paragraph, note)


def _list_paragraphs(blocks: Sequence[Tag]) -> Iterator[tuple[int, Tag]]:
    """Yield each paragraph or list item of the prose, with the index of its block."""
    for index, block in enumerate(blocks):
        if block.name == "p":
            yield index, block
        elif block.name in ("ul", "ol", "blockquote"):
            yield from ((index, tag) for tag in block.select("p, li:not(:has(p, li))"))


def _is_action_mentioned_in_text(action: str, text: str) -> bool:
    pattern = _PATTERNS_BY_VERB.get(action.split()[0])
    return bool(pattern and re.search(pattern, text, re.IGNORECASE))


def _append_edition_note(paragraph: Tag, text: str) -> None:
    note = Tag(name="span", attrs={"class": "edition-note", "data-pagefind-ignore": ""})
    note.string = text
    paragraph.extend([" ", note])
