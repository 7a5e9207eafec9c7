"""Forms that the web edition adds to a portable explorer, in place of the notebook's widgets."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

MAX_PAGE_PHOTO_SIDE = 600  # pixels; the time of an SVD in Pyodide grows with its cube
_LUMA_WEIGHTS = np.array([0.299, 0.587, 0.114])  # ITU-R BT.601, as in `load_image`


@dataclass(frozen=True)
class PageForm:
    """A form for the user's own data. `kind` selects its implementation in the site's forms.js.

    `options` is JSON data for that script, which may call `functions` by name. `actions` are the
    verbs, such as "upload", of the notebook's instructions that the form supports.
    """

    kind: str
    options: Mapping[str, Any]
    functions: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    actions: Sequence[str] = ()


def add_photo_upload_form(
    create_explorer: Callable[..., Any], color: bool, image: np.ndarray | Mapping[str, Any]
) -> Any:
    """Return `create_explorer(image=image)`, with a form that replaces `image` by a user's photo.

    The form passes a mapping of a canvas's `rgba` bytes, `width` and `height`.
    """
    if isinstance(image, Mapping):
        rgba = np.frombuffer(image["rgba"], np.uint8).reshape(image["height"], image["width"], 4)
        rgb = rgba[..., :3] / 255
        image = rgb if color else rgb @ _LUMA_WEIGHTS
    explorer = create_explorer(image=image)
    explorer.page_form = PageForm("photo", {"maxSide": MAX_PAGE_PHOTO_SIDE}, actions=["upload"])
    return explorer
