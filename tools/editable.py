"""A build hook, so that `pip install -e .` does not depend on a `.pth` file.

Python ignores a `.pth` file that iCloud has flagged as hidden. So the hook replaces that file with
a stub for each package, which imports the package from the clone.
"""

import base64
import hashlib
import zipfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

STUB_TEMPLATE = '''"""Imports the package from a clone of the course."""

import importlib.util
import sys

spec = importlib.util.spec_from_file_location(__name__, {path!a})
sys.modules[__name__] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules[__name__])
'''


class EditableWheelHook(BuildHookInterface):
    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if version != "editable":
            return
        with zipfile.ZipFile(artifact_path) as wheel:
            files = {name: wheel.read(name) for name in wheel.namelist() if name[-4:] != ".pth"}
        for package in ("mfcourse/__init__.py", "mfcourse_cli/__init__.py"):
            files[package] = STUB_TEMPLATE.format(path=str(Path(self.root, package))).encode()
        (record,) = [name for name in files if name.endswith(".dist-info/RECORD")]
        lines = [
            _format_wheel_record_line(name, content)
            for name, content in files.items()
            if name != record
        ]
        files[record] = "".join([*lines, f"{record},,\n"]).encode()
        with zipfile.ZipFile(artifact_path, "w") as wheel:
            for name, content in files.items():
                wheel.writestr(name, content)


def _format_wheel_record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
    return f"{name},sha256={digest.decode()},{len(content)}\n"
