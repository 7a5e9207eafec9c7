"""Make a student's Markdown safe to display, with each of its images as an attachment."""

import base64
import io
import re
from collections.abc import Callable
from pathlib import PureWindowsPath
from urllib.parse import unquote

from bs4 import BeautifulSoup
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell
from PIL import Image, ImageOps
from pillow_heif import register_heif_opener

register_heif_opener()

type FileReader = Callable[[str], bytes]

IMAGE_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "HEIF", "AVIF")
IMAGE_REFERENCE = re.compile(
    r"""(?P<tag><img\b[^<>]*>)
      | !\[[^\[\]]*\]\((?P<target>(?:[^()\n]|\([^()\n]*\))*)\)""",
    re.VERBOSE | re.IGNORECASE,
)


def escape_markup(text: str) -> str:
    """Insert a space into each opening of an HTML tag or an image. Formulas keep their meaning."""
    return re.sub(r"<(?=[A-Za-z/!?])|!(?=\[)", r"\g<0> ", text)


def sanitize_cell(
    cell: NotebookNode, read_file: FileReader | None = None
) -> tuple[NotebookNode, list[str]]:
    """Return a Markdown cell with the text and images of `cell`, and the unavailable images.

    An image is looked up in the cell's attachments, then by base name with `read_file`. The result
    has no HTML, and refers only to its own PNG and JPEG attachments.
    """
    originals = cell.get("attachments") or {}
    unreferenced_names = list(originals)
    attachments: dict[str, dict[str, str]] = {}
    missing_names: list[str] = []

    def read_image(target: str) -> bytes:
        if target.startswith("data:"):
            return base64.b64decode(target.partition(",")[2])
        name = target.removeprefix("attachment:")
        if (name := name if name in originals else unquote(name)) in originals:
            if name in unreferenced_names:
                unreferenced_names.remove(name)
            return base64.b64decode(next(iter(originals[name].values())))
        if read_file is None or "://" in target:
            raise FileNotFoundError(target)
        return read_file(PureWindowsPath(name).name)

    def attach_image(target: str) -> str:
        try:
            mime_type, content = _convert_to_png_or_jpeg(read_image(target))
        except Exception:  # a missing or damaged image raises many types
            missing_names.append(target.removeprefix("attachment:")[:80])
            return f"*(Missing or unreadable picture: {escape_markup(missing_names[-1])})*"
        name = f"picture-{len(attachments) + 1}"
        attachments[name] = {mime_type: base64.b64encode(content).decode("ascii")}
        return f"![A picture in the answer](attachment:{name})"

    text, position = "", 0
    for match in IMAGE_REFERENCE.finditer(cell.source):
        text += escape_markup(cell.source[position : match.start()])
        text += attach_image(_get_image_url(match))
        position = match.end()
    text += escape_markup(cell.source[position:])
    for name in list(unreferenced_names):
        text += f"\n\n{attach_image(f'attachment:{name}')}"
    sanitized = new_markdown_cell(text)
    if attachments:
        sanitized["attachments"] = attachments
    return sanitized, missing_names


def _get_image_url(match: re.Match[str]) -> str:
    if match["tag"]:
        image = BeautifulSoup(match["tag"], "html.parser").img
        return str(image.get("src", "")) if image else ""
    return re.sub(r"""\s["'][^"']*["']$""", "", match["target"].strip()).strip("<> ")


def _convert_to_png_or_jpeg(content: bytes) -> tuple[str, bytes]:
    """Return the MIME type and bytes of `content` as PNG or JPEG, which nbconvert can embed."""
    with Image.open(io.BytesIO(content), formats=IMAGE_FORMATS) as image:
        if image.format in ("PNG", "JPEG"):
            return f"image/{image.format.lower()}", content
        mode, file_format = ("RGBA", "png") if image.has_transparency_data else ("RGB", "jpeg")
        buffer = io.BytesIO()
        ImageOps.exif_transpose(image).convert(mode).save(buffer, file_format)
    return f"image/{file_format}", buffer.getvalue()
