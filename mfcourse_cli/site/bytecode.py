"""Runs in Pyodide: convert an archive of Python source to bytecode for that interpreter.

A page cannot cache bytecode, so otherwise it compiles the standard library and NumPy at every
start, which is most of the time that a start takes.
"""

import py_compile
import re
import tempfile
import zipfile
from pathlib import Path

# Tests, type stubs and the files for building C extensions.
_UNUSED_FILE_PATTERN = re.compile(r"/(tests|include)/|\.(pyi|pxd|a)$")


def compile_zip_to_bytecode(source_path: str, target_path: str) -> None:
    """Copy the zip at `source_path`, with a .pyc file in place of each .py file."""
    with (
        zipfile.ZipFile(source_path) as source,
        zipfile.ZipFile(target_path, "w", zipfile.ZIP_DEFLATED) as target,
        tempfile.TemporaryDirectory() as directory,
    ):
        for name in source.namelist():
            if _UNUSED_FILE_PATTERN.search(name):
                continue
            if name.endswith(".py"):
                bytecode_path = Path(directory, "module.pyc")
                py_compile.compile(source.extract(name, directory), str(bytecode_path), name, True)
                target.write(bytecode_path, f"{name}c")
            else:
                target.writestr(name, source.read(name))
