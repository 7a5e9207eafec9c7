"""The site's static files: images, explorers' frames, fonts, the stylesheet and the script."""

import base64
import hashlib
import io
import json
import mimetypes
import zlib
from pathlib import Path
from typing import Any

import jinja2
from bs4 import Tag
from PIL import Image

from mfcourse.explore import player

from .. import rendering
from ..rendering.fonts import encode_font
from ..rendering.frames import Recording, decode_picture

TEMPLATE_DIRECTORY = Path(__file__).with_name("page")
TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(
        [TEMPLATE_DIRECTORY, *rendering.__path__, player.ASSET_DIRECTORY]
    ),
    autoescape=jinja2.select_autoescape(["html"]),
    undefined=jinja2.StrictUndefined,
)


class AssetStore:
    """Writes files to `assets/`, named by a hash of their content so that no cache goes stale."""

    def __init__(self, site_directory: Path) -> None:
        self.site_directory, self.directory = site_directory, site_directory / "assets"
        self.directory.mkdir(parents=True, exist_ok=True)
        self.has_python = False  # whether the site includes Pyodide

    def add_file(self, content: bytes, suffix: str, subdirectory: str = "") -> str:
        """Write `content`, and return its URL relative to the site's root."""
        path = self.directory / subdirectory / f"{hashlib.sha256(content).hexdigest()[:20]}{suffix}"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
        return path.relative_to(self.site_directory).as_posix()

    def add_template(self, name: str) -> str:
        """Render the template `name` to a file, and return its URL."""

        def add_font(font_name: str) -> str:
            return Path(self.add_file(base64.b64decode(encode_font(font_name)), ".woff")).name

        text = TEMPLATES.get_template(name).render(add_font=add_font, player=player)
        return self.add_file(text.encode(), Path(name).suffix)

    def extract_inline_image(self, image: Tag) -> None:
        """Move the data URL of `image` to a file, and set its size to prevent a layout shift."""
        mime_type, separator, data = str(image["src"]).removeprefix("data:").partition(";base64,")
        image["alt"] = image.get("alt") or ""
        if separator and mime_type in ("image/png", "image/jpeg", "image/gif"):
            try:
                content = base64.b64decode(data)
                size = Image.open(io.BytesIO(content)).size
            except ValueError, OSError:  # a corrupt image stays inline
                return
            suffix = str(mimetypes.guess_extension(mime_type))
            image["src"] = self.add_file(content, suffix, "pictures")
            if not {"width", "height"} & image.attrs.keys():
                image["width"], image["height"] = map(str, size)

    def add_recording(self, recording: Recording) -> dict[str, Any]:
        """Write the frames of `recording`, and return the data that explorers.js needs inline."""
        frames, factory_url = {}, None
        if self.has_python and "live" in recording:
            factory = zlib.compress(base64.b64decode(recording["live"]["factory"]), 1)
            recording, factory_url = recording["live"], self.add_file(factory, ".bin", "frames")
        for frame in recording["frames"]:
            entry = frames[",".join(map(str, frame["setting"]))] = dict(frame)
            if frame["picture"]:
                content, suffix = decode_picture(recording, frame["picture"])
                entry["picture"] = self.add_file(content, suffix, "frames")
                if suffix == ".svg":  # the player inserts the text; the file is for <noscript>
                    entry["svg"] = content.decode()
        index = json.dumps(frames, separators=(",", ":")).encode()
        return {
            "plan": recording["plan"],
            "initialFrame": frames[",".join(map(str, recording["plan"]["start"]))],
            "longestCaption": max((frame["caption"] for frame in frames.values()), key=len),
            "indexUrl": self.add_file(index, ".json", "frames"),
            "factoryUrl": factory_url,
        }
