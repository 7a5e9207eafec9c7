"""Isolate exercise cells, so that an answer cannot break the rest of its lesson.

A student may call their matrices A and B, which the lesson's later cells need unchanged. So a name
that the lesson's own cells assign is restored after an exercise cell. An error in an exercise cell
is displayed, but does not stop Run All. No other cell is affected.
"""

import copy
import json
import re
import symtable
from functools import cache
from typing import Any

from ..files.paths import NOTEBOOKS_DIRECTORY

CHECK_CALL_PATTERN = re.compile(
    r"""^mf\.exercise\(["']([\d.]+)["']\)\.check\(.*""", re.MULTILINE | re.DOTALL
)
_IDENTIFIER_PATTERN = re.compile(r"\b[^\W\d]\w*")


def find_assigned_names(code: str) -> set[str]:
    """Return the global names that `code` assigns or imports; none if it is not valid Python."""
    try:
        symbols = symtable.symtable(code, "<cell>", "exec").get_symbols()
    except SyntaxError, ValueError:
        return set()
    return {
        symbol.get_name()
        for symbol in symbols
        if symbol.is_imported() or (symbol.is_assigned() and not symbol.is_comp_iter())
    }


@cache
def find_lesson_names(lesson_number: str) -> frozenset[str]:
    """Return the names that a lesson's own code cells assign, without the names of its answers."""
    assigned_names: set[str] = set()
    answer_names: set[str] = set()
    for path in NOTEBOOKS_DIRECTORY.glob(f"{lesson_number.zfill(2)}_*.ipynb"):
        for cell in json.loads(path.read_bytes())["cells"]:
            source = "".join(cell["source"]) if cell["cell_type"] == "code" else ""
            if check_call := CHECK_CALL_PATTERN.search(source):
                arguments = _IDENTIFIER_PATTERN.findall(check_call[0])
                answer_names |= find_assigned_names(source).intersection(arguments)
            else:
                assigned_names |= find_assigned_names(source)
    return frozenset(assigned_names - answer_names)


class ExerciseCellGuard:
    """IPython event handlers that run before and after each cell of the kernel's `namespace`."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace
        self.is_exercise_cell = False
        self.protected_names: frozenset[str] = frozenset()
        self.original_values: dict[str, Any] = {}
        self.copied_values: dict[str, Any] = {}

    def back_up_lesson_variables(self, cell: Any) -> None:
        """Give an exercise cell copies of the lesson's data, since `A -= mean` works in place."""
        check_call = CHECK_CALL_PATTERN.search(cell.raw_cell)
        self.is_exercise_cell = check_call is not None
        if check_call:
            lesson_names = find_lesson_names(check_call[1].partition(".")[0])
            self.protected_names = lesson_names & set(_IDENTIFIER_PATTERN.findall(cell.raw_cell))
            self.original_values = {
                name: self.namespace[name] for name in self.protected_names & self.namespace.keys()
            }
            self.copied_values = {
                name: _shallow_copy_if_container(value)
                for name, value in self.original_values.items()
            }
            self.namespace.update(self.copied_values)

    def restore_lesson_variables(self, _: Any) -> None:
        """Undo an exercise cell's changes to the lesson's names, and report the reassigned ones."""
        if not self.is_exercise_cell:
            return
        missing = object()
        reassigned_names = [
            name
            for name in sorted(self.protected_names)
            if self.namespace.pop(name, missing) is not self.copied_values.get(name, missing)
        ]
        self.namespace.update(self.original_values)
        self.original_values, self.copied_values = {}, {}
        if reassigned_names:
            names = ", ".join(reassigned_names)
            print(f"Your {names} lasted for this cell only: the lesson has its own.")

    def suppress_error_status(self, result: Any) -> None:
        """Report a failed exercise cell as successful, so that the kernel runs the queued cells.

        IPython has already displayed the traceback. An interrupt still stops Run All.
        """
        if not self.is_exercise_cell or result is None:
            return
        if not isinstance(result.error_in_exec, KeyboardInterrupt):
            result.error_before_exec = result.error_in_exec = None


def _shallow_copy_if_container(value: Any) -> Any:
    """Return a shallow copy of an array, data frame, list or dict, and any other `value` as is."""
    is_container = hasattr(type(value), "__setitem__") and hasattr(value, "copy")
    return copy.copy(value) if is_container else value


def register_cell_guard(shell: Any) -> None:
    """Isolate the exercise cells that the IPython `shell` runs from now on."""
    guard = ExerciseCellGuard(shell.user_ns)
    shell.events.register("pre_run_cell", guard.back_up_lesson_variables)
    shell.events.register("post_run_cell", guard.restore_lesson_variables)
    shell.events.register("post_run_cell", guard.suppress_error_status)
