"""Run an explorer on a user's file, given by an upload button or a path."""

import html
import io
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import ipywidgets as widgets
import numpy as np

from ..files import Question, notices
from ..files.images import load_image
from ..files.sources import get_path_or_upload_name
from ..plots.style import ORANGE, styled
from ..support.limits import MAX_UPLOAD_BYTES
from .explorer import Explorer, format_status_html
from .lifetime import close_widget_tree
from .page_forms import add_photo_upload_form
from .widget import create_widget_mime_bundle

_ENCODING_LABELS = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "koi8-r": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp1258": "Vietnamese",
    "cp874": "Thai",
    "gbk": "Simplified Chinese",
    "big5": "Traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
    "mac-roman": "Western European, Mac",
    "utf-8": "Unicode",
}


class UploadExplorer:
    """A widget that replaces `explorer` with `build(source, **answers)` for each new source.

    A source is a path or an upload, or a list of uploads if `multiple`. `subject` completes the
    label "Upload ...". The widget shows the reader's notices, a button for each answer to a
    `Question`, and a menu for `encoding` after it has been guessed. If `build` fails, the previous
    explorer remains.
    """

    def __init__(
        self,
        explorer: Explorer,
        build: Callable[..., Explorer],
        subject: str,
        multiple: bool = False,
    ) -> None:
        self.explorer, self.subject = explorer, subject
        self._build, self._multiple = build, multiple
        self.source: Any = None
        self._encoding: str | None = None
        self._create_widgets()

    def _create_widgets(self) -> None:
        self.upload = widgets.FileUpload(
            description=f"Upload {self.subject}", multiple=self._multiple, layout={"width": "auto"}
        )
        self.path = widgets.Text(
            description="or a path",
            placeholder="then press Enter",
            continuous_update=False,
            layout={"flex": "1 1 auto"},
        )
        # Enter sends no event if the path is unchanged, as it is after the file has been edited.
        self.reload_button = widgets.Button(
            description="Read again", layout={"width": "auto"}, disabled=True
        )
        limit = f"Files are only read. Past {MAX_UPLOAD_BYTES // 10**6} MB, give a path instead."
        self.message = widgets.HTML(format_status_html(limit), layout={"max_height": "18em"})
        self.message.layout.overflow, self.message.layout.padding = "auto", "0 8px"
        options = [(f"{label} ({codec})", codec) for codec, label in _ENCODING_LABELS.items()]
        self.encoding_menu = widgets.Dropdown(
            description="Encoding", options=[("Guess", ""), *options], layout={"display": "none"}
        )
        self.choices = widgets.HBox(layout={"flex_flow": "row wrap"})
        self._explorer_box = widgets.VBox([self.explorer.create_widget()])
        self.upload.observe(self._handle_upload, "value")
        self.path.observe(self._handle_path_input, "value")
        self.encoding_menu.observe(self._handle_encoding_choice, "value")
        self.reload_button.on_click(lambda _: self.show_explorer_for_file(self.source))

    def _handle_upload(self, change: Mapping[str, Any]) -> None:
        files = [_UploadedFile(file["name"], file["content"]) for file in change["new"]]
        if files:
            self.path.value = ""
            self.show_explorer_for_file(files if self.upload.multiple else files[0])
            self.upload.value = ()  # so that choosing the same file again sends an event

    def _handle_path_input(self, _: Any) -> None:
        if path := self.path.value.strip().strip("\"'"):  # "Copy as path" adds quotes
            self.show_explorer_for_file(path)

    def _handle_encoding_choice(self, change: Mapping[str, Any]) -> None:
        # Earlier answers are discarded, because they may quote wrongly decoded headings.
        if (encoding := change["new"] or None) != self._encoding:
            self.show_explorer_for_file(self.source, encoding=encoding)

    @styled
    def show_explorer_for_file(self, source: Any, **answers: Any) -> None:
        """Show the explorer for `source`, or the reader's error or question."""
        self.source, self._encoding = source, answers.get("encoding")
        self.reload_button.disabled = False
        if self._encoding is None:
            self.encoding_menu.value = ""
        self.message.value = format_status_html("Reading…")
        for button in self.choices.children:
            button.close()
        self.choices.children, problem, preview = [], "", ""
        with notices() as log:
            try:
                self._replace_explorer(self._build(source, **answers))
            except Question as question:
                problem, preview = question.prompt, _format_preview_table(question.rows)
                log[:] = log.encoding_notices  # the other notices assume one of the readings
                self.choices.children = [
                    self._create_choice_button(label, answers | answer)
                    for label, answer in question.choices.items()
                ]
            except (ValueError, OSError, MemoryError) as error:
                problem = str(error) or "There is not enough memory for this file."
        lines = [line for line in (problem, " ".join(log.summaries)) if line]
        lines = lines or [
            "Loaded." if isinstance(source, list) else f"Loaded {get_path_or_upload_name(source)}."
        ]
        self.message.layout.border_left = f"5px solid {ORANGE}" if problem else None
        self.message.value = format_status_html("\n".join(lines + log)) + preview
        has_encoding_choice = log.encoding_notices or self._encoding
        self.encoding_menu.layout.display = None if has_encoding_choice else "none"

    def _create_choice_button(self, label: str, answers: dict[str, Any]) -> widgets.Button:
        button = widgets.Button(description=label, layout={"width": "auto"})
        button.on_click(lambda _: self.show_explorer_for_file(self.source, **answers))
        return button

    def _replace_explorer(self, explorer: Explorer) -> None:
        if explorer is not self.explorer:
            (previous_widget,) = self._explorer_box.children
            self.explorer, self._explorer_box.children = explorer, [explorer.create_widget()]
            close_widget_tree(previous_widget)

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        if self.upload.comm is None:  # the widgets were closed with the cell that displayed them
            self._create_widgets()
        inputs = [self.upload, self.path, self.reload_button]
        input_row = widgets.HBox(inputs, layout={"max_width": "900px"})
        root = widgets.VBox(
            [input_row, self.message, self.encoding_menu, self.choices, self._explorer_box]
        )
        return create_widget_mime_bundle(root, self.explorer.render_static_frame())


def _format_preview_table(rows: Sequence[Sequence[str]]) -> str:
    """Return `rows` as an HTML table, with every cell escaped."""
    cell = '<td style="padding: 2px 8px; border: 1px solid #8888; white-space: nowrap">{}</td>'
    lines = ("".join(cell.format(html.escape(text)) for text in row) for row in rows)
    body = "".join(f"<tr>{line}</tr>" for line in lines)
    style = "border-collapse: collapse; line-height: 1.35; margin-bottom: 4px"
    return f'<table aria-label="The first rows of the file" style="{style}">{body}</table>'


class _UploadedFile(io.BytesIO):
    def __init__(self, name: str, content: memoryview) -> None:
        super().__init__(content)
        self.name = name


def own_photo(
    explore: Callable[[np.ndarray], Explorer], start: str = "coffee", color: bool = True
) -> UploadExplorer:
    """Add an upload button and a path field to an explorer of photos.

    Parameters
    ----------
    explore : callable
        A function from a photo to an explorer, such as `mf.explore.rank`.
    start : str, default "coffee"
        The photo to show first, as for `mf.load_image`.
    color : bool, default True
        Whether to load photos in colour.

    Returns
    -------
    UploadExplorer
        A widget, displayed when it is the last expression of a cell.
    """

    def build_explorer(source: Any) -> Explorer:
        explorer = explore(photo := load_image(source, color=color))
        # A page can replace the photo only if the factory takes it unchanged.
        factory: Any = explorer.factory  # mypy treats a partial that is an attribute as a method
        if factory and factory.keywords.get("image") is photo:
            explorer.factory = partial(add_photo_upload_form, factory, color, image=photo)
        return explorer

    return UploadExplorer(build_explorer(start), build_explorer, "a photo")
