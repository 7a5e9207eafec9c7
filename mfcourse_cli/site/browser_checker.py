"""Runs in Pyodide: execute a student's answer and its check, with NumPy as the only library.

The answer can use the same names as in the notebook. Each is resolved on first use, from the
values that the build saved or from the student's earlier answers.
"""

import ast
import contextlib
import functools
import hashlib
import importlib
import io
import json
import linecache
import pickle
import sys
import traceback
import types
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import mfcourse as mf
from mfcourse.exercises.cells import find_assigned_names
from mfcourse.exercises.verdicts import Verdict
from mfcourse.support.progress import redirect_progress_to

MAX_OUTPUT_LENGTH = 10_000  # characters
NUMPY_ONLY_MESSAGE = "This page has NumPy alone. SciPy, pandas and pictures need the notebook."


@dataclass
class DataFrameProxy:
    """The values and labels of a numeric data frame, for use without pandas."""

    values: np.ndarray
    index: list[Any]
    columns: list[Any]

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape

    def to_numpy(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.values, dtype)

    __array__ = to_numpy

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, _: Any) -> Any:
        raise ModuleNotFoundError("No module named 'pandas': start from `.to_numpy()`")

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self[name]


def get_loader_cache_filename(loader_name: str, arguments: dict[str, Any]) -> str:
    """Return the filename of the saved result of a call such as `mf.load_image("camera")`."""
    call = json.dumps([loader_name, arguments], sort_keys=True, default=repr)
    return hashlib.sha256(call.encode()).hexdigest()[:20]


class AnswerNamespace(dict[str, Any]):
    """The lazily resolved globals of `answers[-1]`. Each answer has `code` and lesson `names`."""

    def __init__(self, answers: list[dict[str, Any]], load_value: Callable[[str], Any]) -> None:
        super().__init__(np=np, mf=mf, __name__="__main__")
        self.answers, self.load_value = answers, load_value
        self.filename = f"answer {len(answers)}"
        self.lesson_entries = answers[-1]["names"]
        self.answer_index_by_name = {
            name: index
            for index, answer in enumerate(answers[:-1])
            for name in find_assigned_names(answer["code"])
        }

    def __missing__(self, name: str) -> Any:
        if name in self.lesson_entries:
            self._load_lesson_variable(name, **self.lesson_entries[name])
        elif name in self.answer_index_by_name:
            answers = self.answers[: self.answer_index_by_name[name] + 1]
            namespace = AnswerNamespace(answers, self.load_value)
            with contextlib.redirect_stdout(_BoundedOutput()):
                namespace.run_answer()
            self[name] = namespace[name]
        else:
            raise KeyError(name)
        return self[name]

    def _load_lesson_variable(
        self,
        name: str,
        source: str = "",
        file: str = "",
        module_name: str = "",
        module_source: str = "",
    ) -> None:
        """Define `name` by running `source`, which may import `module_name`, or from `file`."""
        if module_name:
            Path(f"{module_name}.py").write_text(module_source, encoding="utf-8")
            importlib.invalidate_caches()
        if source:
            exec(source, self)
        elif file:
            self[name] = self.load_value(file)
        else:
            raise NameError(f"the lesson's `{name}` exists in the notebook only")

    def run_answer(self) -> None:
        """Execute the answer. As in a notebook, print the value of a final expression."""
        code, filename = self.answers[-1]["code"], self.filename
        linecache.cache[filename] = (len(code), None, code.splitlines(True), filename)
        tree = ast.parse(code, filename)
        last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
        exec(compile(tree, filename, "exec"), self)
        if isinstance(last, ast.Expr):
            value = eval(compile(ast.Expression(last.value), filename, "eval"), self)
            if value is not None and not isinstance(value, Verdict):
                print(repr(value))


class _BoundedOutput(io.StringIO):
    """A text stream that passes its first MAX_OUTPUT_LENGTH characters to `on_output`."""

    def __init__(self, on_output: Callable[[str], object] = lambda text: None) -> None:
        super().__init__()
        self._on_output, self._remaining_length = on_output, MAX_OUTPUT_LENGTH

    def write(self, text: str) -> int:
        if text and self._remaining_length >= 0:
            self._on_output(text[: self._remaining_length])
            self._remaining_length -= len(text)
            if self._remaining_length < 0:
                self._on_output("\n[The rest is left out.]")
        return len(text)


class AnswerChecker:
    """Checks answers for checker.js, and replaces the file loaders of `mf` with saved results.

    `read_file(filename, call)` returns the bytes of a saved value, or None if there is none.
    `loaders` is `serialization.collect_loader_default_arguments()` as JSON.
    """

    def __init__(self, read_file: Callable[[str, str], Any], loaders: str) -> None:
        self._read_file = functools.cache(read_file)
        for name, (module_name, defaults) in json.loads(loaders).items():
            stub_module = sys.modules.setdefault(module_name, types.ModuleType(module_name))
            setattr(stub_module, name, functools.partial(self._call_loader, name, defaults))

    def _load_pickled_value(self, filename: str, call: str = "") -> Any:
        if not (content := self._read_file(filename, call)):
            raise FileNotFoundError("those data are in the notebook only")
        return pickle.loads(zlib.decompress(content.to_bytes()))

    def _call_loader(
        self, loader_name: str, defaults: dict[str, Any], /, *positional: Any, **keywords: Any
    ) -> Any:
        arguments = defaults | dict(zip(defaults, positional)) | keywords
        call = json.dumps([loader_name, arguments], default=repr)
        return self._load_pickled_value(get_loader_cache_filename(loader_name, arguments), call)

    def check_answer(self, request_json: str, on_output: Callable[[str], object]) -> str:
        """Run the last of the request's `answers`, then its `check`. Return the verdict as JSON."""
        request, output = json.loads(request_json), _BoundedOutput(on_output)
        namespace = AnswerNamespace(request["answers"], self._load_pickled_value)
        sys.stdin = io.StringIO()  # a new stream for each check, because `exit()` closes it
        try:
            with (
                contextlib.redirect_stdout(output),
                contextlib.redirect_stderr(output),
                redirect_progress_to(lambda fraction: None),  # tqdm is not installed
            ):
                namespace.run_answer()
                verdict = eval(request["check"], namespace)
        except BaseException as error:
            verdict = Verdict("crashed", _format_error_with_line(error, namespace.filename))
        message = verdict.message
        if verdict.status == "blank" and ".hint()" in message:
            message = "Replace the `...`, and press Check."
        elif "No module named" in message:
            message = f"{message.rstrip('.')}. {NUMPY_ONLY_MESSAGE}"
        heading = repr(Verdict(verdict.status, "")).strip()
        return json.dumps({"status": verdict.status, "heading": heading, "message": message})


def _format_error_with_line(error: BaseException, filename: str) -> str:
    """Format `error` with the last line of its traceback that is in `filename`."""
    type_name = type(error).__name__
    if isinstance(error, SyntaxError) and error.filename == filename:
        return f"{type_name} in line {error.lineno}: {error.msg}."
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == filename]
    location = f" in line {frames[-1].lineno}, `{frames[-1].line}`" if frames else ""
    return f"{type_name}{location}: {error}"
