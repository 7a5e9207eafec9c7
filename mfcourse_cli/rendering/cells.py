"""Convert a cell to top-level HTML blocks that reference no other file or host."""

import base64
import html
import mimetypes
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from bs4 import BeautifulSoup, Comment, Tag
from nbformat import NotebookNode

from mfcourse.explore.stills import WIDGET_VIEW_MIME_TYPE

from .execution import format_cell_reference, strip_ansi_codes
from .frames import RECORDING_MIME_TYPE, Recording
from .markdown import MarkdownRenderer, highlight_code, set_text_directions

HEADING_TAGS = ("h1", "h2", "h3", "h4", "h5", "h6")
MAX_TABLE_COLUMNS = 12
_IMAGE_MIME_TYPES = ("image/svg+xml", "image/png", "image/jpeg", "image/gif", "image/webp")
_IPYTHON_IMAGE_REPR = "<IPython.core.display.Image object>"
_MACRO_DEFINITION = re.compile(r"\\(\w*command|g?def|let|DeclareMathOperator)\b")
_SIZE_KEYS = {"width", "height"}
_REMOVED_TAGS = ("script", "iframe", "object", "embed", "link", "meta", "base", "video", "audio")
_BLOCK_TAGS = {*HEADING_TAGS, "p", "ul", "ol", "dl", "pre", "table", "blockquote", "div", "figure"}
_BLOCK_TAGS |= {"hr", "center", "details", "section", "img"}


class CellRenderer:
    """Renders the cells of one notebook in order, and collects their recordings and warnings.

    Relative image paths are resolved against `directory`.
    """

    def __init__(self, directory: Path) -> None:
        self.recordings: list[Recording] = []
        self.warnings: list[str] = []
        self._directory = directory
        self._cell_description = ""  # empty while a hidden cell is read, to suppress warnings
        self._markdown = MarkdownRenderer(self._add_warning)

    def _add_warning(self, message: str) -> None:
        if self._cell_description:
            self.warnings.append(f"{self._cell_description}: {message}.")

    def register_latex_macros(self, cell: NotebookNode) -> None:
        """Register the LaTeX macros of a cell that is not rendered."""
        self._cell_description = ""
        if cell.cell_type == "markdown" and _MACRO_DEFINITION.search(cell.source):
            self._markdown.render_html(cell.source)

    def render_cell(self, cell: NotebookNode, index: int, show_code: bool = False) -> list[Tag]:
        """Return the blocks of `cell`. A code cell gives only its outputs, unless `show_code`."""
        self._cell_description = format_cell_reference(cell, index)
        if cell.cell_type == "markdown":
            markup = self._markdown.render_html(cell.source)
        elif cell.cell_type == "raw":
            markup = _render_plain_text(cell.source)
        else:
            markup = self._render_code_cell(cell, show_code)
        soup = BeautifulSoup(markup, "html.parser")
        self._remove_active_content(soup)
        self._embed_images(soup, cell.get("attachments", {}))
        set_text_directions(soup)
        if any(len(row.select("td")) > MAX_TABLE_COLUMNS for row in soup.select("tr")):
            self._add_warning(
                f"a table of more than {MAX_TABLE_COLUMNS} columns is shown in small type"
            )
        return _split_into_html_blocks(soup)

    def _render_code_cell(self, cell: NotebookNode, show_code: bool) -> str:
        parts, stdout = [], ""
        if show_code:
            parts.append(f"<pre><code>{highlight_code(cell.source)}</code></pre>")
        for output in cell.outputs:
            if output.output_type == "stream":
                stdout += output.text if output.name == "stdout" else ""
            elif output.output_type == "error":
                stdout += f"{output.ename}: {output.evalue}\n"
            else:
                parts.append(_render_plain_text(stdout))
                parts.append(self._render_mime_bundle(output.data, output.metadata))
                stdout = ""
        return "".join([*parts, _render_plain_text(stdout)])

    def _render_mime_bundle(self, data: dict[str, Any], metadata: dict[str, Any]) -> str:
        """Render the richest representation in `data` that needs no kernel."""
        if RECORDING_MIME_TYPE in data:
            self.recordings.append(data[RECORDING_MIME_TYPE])
            return f'<figure class="explorer" data-frames="{len(self.recordings) - 1}"></figure>'
        for mime_type in _IMAGE_MIME_TYPES:
            if mime_type in data:
                options = metadata.get(mime_type, {})
                source = _create_data_url(mime_type, data[mime_type])
                image = Tag(name="img", attrs={"src": source, "alt": options.get("alt", "")})
                if data.get("text/plain") == _IPYTHON_IMAGE_REPR:  # a plot is resized to fit
                    image.attrs |= {key: str(options[key]) for key in options.keys() & _SIZE_KEYS}
                if narrow_svg := options.get("narrow_svg"):
                    image["data-narrow-src"] = _create_data_url(mime_type, narrow_svg)
                return str(image)
        if WIDGET_VIEW_MIME_TYPE in data:
            self._add_warning("a widget is left out, since only explorers work without Python")
            return ""
        if "text/html" in data:  # parsed separately, so that unclosed tags end with this output
            return f'<div class="output">{BeautifulSoup(data["text/html"], "html.parser")}</div>'
        for mime_type in ("text/markdown", "text/latex"):
            if mime_type in data:
                return self._markdown.render_html(data[mime_type])
        if unsupported := sorted(data.keys() - {"text/plain"}):
            self._add_warning(f"an output of the type {unsupported[0]} is shown as plain text")
        return _render_plain_text(data.get("text/plain", ""))

    def _remove_active_content(self, soup: BeautifulSoup) -> None:
        """Remove scripts, embeds and event handlers, and scope each <style> to its parent."""
        for tag in soup.find_all(_REMOVED_TAGS):
            self._add_warning(f"a <{tag.name}> is left out")
            tag.extract()
        for tag in soup.find_all():
            tag.attrs = {key: value for key, value in tag.attrs.items() if key[:2] != "on"}
        for tag in soup.find_all("style"):
            if tag.parent is soup:
                tag.extract()
            else:
                tag.string = f"@scope {{{tag.string}}}"

    def _embed_images(self, soup: BeautifulSoup, attachments: dict[str, Any]) -> None:
        for image in soup.find_all("img"):
            source = str(image.get("src", ""))
            if data_url := self._load_image(source, attachments):
                image["src"] = data_url
            else:
                self._add_warning(
                    f"the image {source} is left out: it is not a file or an attachment"
                )
                image.replace_with(str(image.get("alt", "")))

    def _load_image(self, source: str, attachments: dict[str, Any]) -> str | None:
        """Return `source` as a data URL, or None if it is remote or missing."""
        if source.startswith("data:"):
            return source
        name = unquote(source.removeprefix("attachment:"))
        if source.startswith("attachment:"):
            return next((_create_data_url(*x) for x in attachments.get(name, {}).items()), None)
        if "://" in source or source.startswith("//") or not (self._directory / name).is_file():
            return None
        encoded = base64.b64encode((self._directory / name).read_bytes()).decode("ascii")
        return _create_data_url(mimetypes.guess_file_type(name)[0] or "image/png", encoded)


def _create_data_url(mime_type: str, data: str) -> str:
    """Return a data URL. `data` is as a notebook stores it: SVG markup, or else base64."""
    if data.lstrip().startswith("<"):
        data = base64.b64encode(data.encode("utf-8")).decode("ascii")
    return f"data:{mime_type};base64,{''.join(data.split())}"


def _render_plain_text(text: str) -> str:
    """Return `text` in a <pre>. As in a terminal, a carriage return overwrites its line."""
    lines = strip_ansi_codes(text).replace("\r\n", "\n").strip("\n").split("\n")
    text = "\n".join(line.rpartition("\r")[2] for line in lines)
    return f'<pre class="printed">{html.escape(text)}</pre>' if text.strip() else ""


def _split_into_html_blocks(soup: BeautifulSoup) -> list[Tag]:
    """Return the non-empty top-level blocks, with each run of inline nodes wrapped in a <p>."""
    blocks: list[Tag] = []
    paragraph = None
    for node in list(soup.children):
        if isinstance(node, Tag) and node.name in _BLOCK_TAGS:
            blocks.append(node)
            paragraph = None
        elif not isinstance(node, Comment) and (paragraph or str(node).strip()):
            if paragraph is None:
                blocks.append(paragraph := soup.new_tag("p"))
            paragraph.append(node)
    blocks = [_unwrap_single_image(block) for block in blocks]
    return [block for block in blocks if block.name != "p" or block.get_text().strip() or block.img]


def _unwrap_single_image(block: Tag) -> Tag:
    """If `block` has only one image, return that image with its alignment in `data-align`."""
    images = [block] if block.name == "img" else block.find_all("img")
    if len(images) != 1 or block.get_text().strip():
        return block
    (image,) = images
    for tag in (image, *image.parents):
        declarations = f"{tag.get('style', '')}; align: {tag.get('align', '')}".lower()
        if match := re.search(r"(?:align|float) *: *(left|right|center)", declarations):
            image["data-align"] = match[1]
            break
    return image
