"""An explorer as a notebook displays it: a live widget, with a still for the saved file.

The imports of ipywidgets and Pillow are deferred, because Pyodide imports this module.
"""

import html
from typing import TYPE_CHECKING, Any

from .model import ExplorerModel

if TYPE_CHECKING:
    import ipywidgets as widgets

    from ..plots.canvas import Picture


class Explorer(ExplorerModel):
    """An interactive figure: controls, and a function that draws a frame for their values.

    Parameters
    ----------
    fig : Figure, SvgFigure or None
        The fixed parts, including limits, ticks and titles. None for an explorer of tables only.
    draw : callable
        Takes the controls' values by name, draws on the figure, and returns a
        caption, or a caption and `Table`s. It must depend on its arguments only.
    controls : mapping of str to Control
        The controls, by the name of their parameter of `draw`.
    alt : str
        A description for readers who cannot see the figure.
    presets : mapping of str to mapping, optional
        Buttons by label, each with the values that it sets.
    handles : sequence of Handle
        Draggable points in the figure.
    downloads : sequence of Download
        Buttons that save a file.
    deck : sequence of str, or mapping of str to values, optional
        The controls that a deck offers; by default, the first.
    example : str
        A note on the still, when that shows example data in place of the student's own.
    columns : int, default 2
        The number of controls in a row.
    """

    def create_widget(self) -> widgets.Widget:
        """Return a new widget with the controls, the picture and the caption."""
        from .widget import create_player_widget

        return create_player_widget(self)

    def render_static_frame(self) -> Picture:
        """Return the initial frame with its caption, for a notebook that has no kernel."""
        from .frame_images import compose_static_preview

        frame = self.frame()
        return compose_static_preview(frame.image, self.alt, self.example, frame.caption)

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        from .widget import create_widget_mime_bundle

        still = self.render_static_frame()  # first, so that an error leaves no widget open
        return create_widget_mime_bundle(self.create_widget(), still)


def format_status_html(text: str) -> str:
    """Return `text`, escaped, in an HTML paragraph whose changes a screen reader announces."""
    style = "margin: 4px 0; font-size: 1.1em; line-height: 1.35; white-space: pre-line"
    return f'<p role="status" style="{style}">{html.escape(text)}</p>'
