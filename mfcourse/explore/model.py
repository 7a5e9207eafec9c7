"""The part of an explorer that is independent of its display: controls in, a frame out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol

from ..plots.svg import SvgFigure
from ..support.threads import limit_blas_to_one_thread
from .controls import Control
from .frames import Frame
from .handles import Handle
from .page_forms import PageForm

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Surface(Protocol):
    """What an explorer draws on. A frame is independent of the frames before it."""

    @property
    def mime_type(self) -> str:
        """The format that `encode_picture` returns."""

    @property
    def size(self) -> tuple[int, int]:
        """The width and height in pixels."""

    @property
    def breakpoints(self) -> Sequence[float]:
        """The fractions of the width at which a narrow screen may cut the picture."""

    def render_frame[T](self, draw: Callable[[], T]) -> tuple[T, Any]:
        """Call `draw`, return its result and the picture, and remove what it drew."""

    def encode_picture(self, picture: Any) -> bytes:
        """Encode a picture from `render_frame` for a browser."""


@dataclass(frozen=True)
class Download:
    """A button that saves a file. `make(**values)` returns the file's name and its bytes.

    The player displays the progress that `make` reports through `track_progress`.
    """

    label: str
    make: Callable[..., tuple[str, bytes]]


class ExplorerModel:
    """Controls, and a pure function from their values to a frame. `Explorer` has the parameters."""

    factory: partial[Any] | None = None  # creates this explorer in a web page; see `portable`
    page_form: PageForm | None = None  # used only on the explorer that `factory` returns

    def __init__(
        self,
        fig: Figure | SvgFigure | None,
        draw: Callable[..., Any],
        controls: Mapping[str, Control],
        alt: str,
        presets: Mapping[str, Mapping[str, Any]] | None = None,
        *,
        handles: Sequence[Handle] = (),
        downloads: Sequence[Download] = (),
        deck: Sequence[str] | Mapping[str, Sequence[Any] | None] | None = None,
        example: str = "",
        columns: int = 2,
    ) -> None:
        self.controls, self.alt, self.presets = controls, alt, presets or {}
        self.handles, self.downloads, self.example = handles, downloads, example
        self.deck = list(controls)[:1] if deck is None else deck
        self.figure, self.draw, self.columns = fig, draw, columns
        self.surface = None if fig is None else _create_surface(fig)

    @property
    def start(self) -> dict[str, Any]:
        """The initial value of each control, by name."""
        return {name: control.start for name, control in self.controls.items()}

    @limit_blas_to_one_thread()  # idle BLAS threads busy-wait on cores that the browser needs
    def frame(self, **values: Any) -> Frame:
        """Compute one frame, with no browser.

        Parameters
        ----------
        **values
            The controls' values by name. An omitted control has its initial value.

        Returns
        -------
        Frame
            Its `image`, `caption` and `tables`.
        """
        return self._render_frame(partial(self.draw, **self.start | values))

    def render_blank_frame(self, caption: str) -> Frame:
        """Return a frame with only the figure's fixed parts, for values that cannot be drawn."""
        return self._render_frame(lambda: caption)

    def _render_frame(self, draw: Callable[[], Any]) -> Frame:
        result, picture = self.surface.render_frame(draw) if self.surface else (draw(), None)
        caption, *tables = result if isinstance(result, tuple) else (result,)
        return Frame(picture, caption, tuple(tables))

    def encode_picture(self, frame: Frame) -> bytes:
        """Return the picture of `frame` in the surface's format, or b"" if there is none."""
        return self.surface.encode_picture(frame.picture) if self.surface else b""


def _create_surface(fig: Figure | SvgFigure) -> Surface:
    if isinstance(fig, SvgFigure):
        return fig
    from .matplotlib_surface import MatplotlibSurface  # deferred: Pyodide has no Matplotlib

    return MatplotlibSurface(fig)
