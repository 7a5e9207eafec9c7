"""Runs in the export kernel: capture an exercise and the variables that are published with it."""

import inspect
import json
import sys
from pathlib import Path
from typing import Any

from mfcourse.exercises.checker import Exercise
from mfcourse.exercises.verdicts import Verdict

from .free_names import find_free_variables, find_identifiers_in_markdown
from .serialization import is_available_in_browser, save_value_for_browser


def export_exercise_to_json(
    receiver: str,
    lesson_names: list[str],
    required_names: list[str],
    values_directory: str,
    result_path: str,
) -> None:
    """Describe the exercise that the next cell checks, in the JSON file at `result_path`.

    Nothing is written unless the expression `receiver` evaluates to an Exercise. Of
    `lesson_names`, only `required_names`, their dependencies and imports are published.
    """
    variables = vars(sys.modules["__main__"])
    exercise = eval(receiver, variables)
    if not isinstance(exercise, Exercise):
        return
    available = {name: variables[name] for name in lesson_names if name in variables}
    required = set(required_names)
    if receiver in available:
        required |= find_identifiers_in_markdown("\n".join(exercise.hints))
    result = {
        "name": exercise.name,
        "variable": exercise.variable,
        "solution": exercise.code,
        "hints": list(exercise.hints),
        "names": _export_variables_for_browser(available, required, Path(values_directory)),
    }

    def write_result(status: str) -> None:
        Path(result_path).write_text(json.dumps(result | {"status": status}), encoding="utf-8")

    def check_and_record(*arguments: Any, **keywords: Any) -> Verdict:
        verdict = Exercise.check(exercise, *arguments, **keywords)
        del vars(exercise)["check"]
        write_result(verdict.status)
        return verdict

    write_result("unchecked")
    vars(exercise)["check"] = check_and_record  # shadows the method for one call


def _export_variables_for_browser(
    variables: dict[str, Any], required_names: set[str], directory: Path
) -> dict[str, dict[str, str]]:
    """Return an entry for each of `variables`, which is empty if the variable is withheld."""
    entries: dict[str, dict[str, str]] = {name: {} for name in variables}
    pending = required_names & variables.keys()
    pending |= {name for name, value in variables.items() if _is_library_import(value)}
    visited = set()
    while pending:
        visited.add(name := pending.pop())
        entries[name] = _export_variable_for_browser(name, variables[name], directory)
        dependencies = find_free_variables(entries[name].get("source", ""))
        pending |= (dependencies & variables.keys()) - visited
    return entries


def _is_library_import(value: Any) -> bool:
    """Return whether `value` is a library's module, class or function, which holds no data."""
    if inspect.ismodule(value):
        return not _is_local_module(value)
    is_definition = inspect.isclass(value) or inspect.isroutine(value)
    owner = getattr(value, "__self__", None)  # a bound method would be pickled with its instance
    is_bound = owner is not None and not inspect.ismodule(owner)
    return is_definition and not is_bound and is_available_in_browser(value)


def _is_local_module(module: Any) -> bool:
    """Return whether `module` is a Python file beside the notebook."""
    filename = getattr(module, "__file__", None)
    return bool(filename) and Path(str(filename)).resolve().parent == Path.cwd().resolve()


def _export_variable_for_browser(name: str, value: Any, directory: Path) -> dict[str, str]:
    """Return the keyword arguments from which `AnswerNamespace` rebuilds the variable `name`."""
    if inspect.ismodule(value):
        return {"source": f"import {value.__name__} as {name}"} | _export_local_module_source(value)
    definition = value.judge if isinstance(value, Exercise) else value
    if inspect.isroutine(definition) and inspect.isfunction(function := inspect.unwrap(definition)):
        if function.__module__ == "__main__":
            has_source = function.__qualname__ == name and function.__code__.co_filename[0] != "<"
            return {"source": inspect.getsource(function)} if has_source else {}
        if local_module := _export_local_module_source(sys.modules.get(function.__module__)):
            statement = f"from {function.__module__} import {function.__name__} as {name}"
            return {"source": statement} | local_module
    return {"file": save_value_for_browser(value, directory)}


def _export_local_module_source(module: Any) -> dict[str, str]:
    if not _is_local_module(module):
        return {}
    return {"module_name": module.__name__, "module_source": inspect.getsource(module)}
