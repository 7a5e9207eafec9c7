"""Pickle values for `browser_checker`: a lesson's variables, and the results of `mf.load_*`."""

import hashlib
import inspect
import io
import pickle
import sys
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import mfcourse as mf

from .browser_checker import DataFrameProxy, get_loader_cache_filename

MAX_VALUE_BYTES = 7_000_000  # a 512 x 512 colour photo in float64 fits
_BROWSER_PACKAGES = {"numpy", "mfcourse", *sys.stdlib_module_names}


def is_available_in_browser(value: Any) -> bool:
    """Return whether Pyodide can import the class or function `value`, or else its type."""
    definition = value if inspect.isclass(value) or inspect.isroutine(value) else type(value)
    module_name = getattr(definition, "__module__", None) or "builtins"
    return module_name.partition(".")[0] in _BROWSER_PACKAGES


class _BrowserPickler(pickle.Pickler):
    """A pickler that rejects any object that Pyodide could not unpickle."""

    def __init__(self, file: io.BytesIO, max_bytes: int) -> None:
        super().__init__(file, protocol=4)
        self._max_bytes = max_bytes

    def reducer_override(self, value: Any) -> Any:
        if value is DataFrameProxy:
            return NotImplemented
        if isinstance(value, pd.DataFrame) and value.to_numpy().dtype.kind in "biuf":
            return DataFrameProxy, (value.to_numpy(), value.index.tolist(), value.columns.tolist())
        is_too_large = isinstance(value, np.ndarray) and value.nbytes > self._max_bytes
        if is_too_large or not is_available_in_browser(value):
            raise pickle.PicklingError
        return NotImplemented


def pickle_for_browser(value: Any, max_bytes: int = MAX_VALUE_BYTES) -> bytes:
    """Return a pickle of `value`, or b"" if it exceeds `max_bytes` or Pyodide cannot load it."""
    buffer = io.BytesIO()
    try:
        _BrowserPickler(buffer, max_bytes).dump(value)
    except Exception:  # an object's `__reduce__` can raise any exception
        return b""
    return buffer.getvalue() if buffer.tell() <= max_bytes else b""


def save_value_for_browser(value: Any, directory: Path, filename: str = "") -> str:
    """Write `value` and return the filename, by default a hash. Return "" if it is unsupported."""
    if not (content := pickle_for_browser(value)):
        return ""
    path = directory / (filename or hashlib.sha256(content).hexdigest()[:20])
    if not path.exists():
        directory.mkdir(parents=True, exist_ok=True)
        path.write_bytes(zlib.compress(content, 1))
    return path.name


def collect_loader_default_arguments() -> dict[str, tuple[str, dict[str, Any]]]:
    """Return the module name and default arguments of each file loader in `mf`, by name."""
    members = {name: getattr(mf, name) for name in mf.__all__}  # type: ignore[attr-defined]
    return {
        name: (member.__module__, _get_default_arguments(member))
        for name, member in members.items()
        if inspect.isfunction(member) and member.__module__.startswith("mfcourse.files.")
    }


def _get_default_arguments(function: Callable[..., Any]) -> dict[str, Any]:
    parameters = inspect.signature(function).parameters.values()
    named = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    return {p.name: None if p.default is p.empty else p.default for p in named}


def save_dataset_for_browser(directory: Path, loader_name: str, arguments: dict[str, Any]) -> None:
    """Call a loader and save its result, so that the same call works in the browser."""
    loader = getattr(mf, loader_name)
    arguments = _get_default_arguments(loader) | arguments
    save_value_for_browser(
        loader(**arguments), directory, get_loader_cache_filename(loader_name, arguments)
    )
