"""Recognise the cells that define or check an exercise, and reset an answer to its stub."""

import ast
import re
from typing import NamedTuple

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from mfcourse.exercises.cells import CHECK_CALL_PATTERN

from .. import notebook_io

_LOCAL_CHECK_PATTERN = re.compile(r"^(\w+)\.check\(.*", re.MULTILINE | re.DOTALL)


class CheckCall(NamedTuple):
    """The parts of an exercise's cell."""

    answer: str  # the code before the call
    receiver: str  # the expression before `.check`
    ending: str  # the call, and any lines after it


def find_check_call(cell: NotebookNode) -> CheckCall | None:
    """Find `mf.exercise("...").check(`, or else `NAME.check(` after an answer, in `cell`."""
    if cell.cell_type != "code":
        return None
    if match := CHECK_CALL_PATTERN.search(cell.source):
        receiver = match[0].partition(".check(")[0]
        return CheckCall(cell.source[: match.start()].rstrip(), receiver, match[0])
    match = _LOCAL_CHECK_PATTERN.search(cell.source)
    if match and (answer := cell.source[: match.start()].rstrip()):
        return CheckCall(answer, match[1], match[0])
    return None


def find_exercise_definition_end(cell: NotebookNode) -> int:
    """Return the line number at which the last `@define(...)` function of `cell` ends, or 0."""
    if cell.cell_type != "code":
        return 0
    try:
        statements = ast.parse(re.sub(r"(?m)^[%!]", "#", cell.source)).body  # ignore IPython magics
    except SyntaxError, ValueError:
        return 0
    end_lines = [
        statement.end_lineno or 0
        for statement in statements
        for decorator in getattr(statement, "decorator_list", [])
        if re.match(r"(\w+\.)*define\(", ast.unparse(decorator))
    ]
    return max(end_lines, default=0)


def split_exercise_definition_cells(notebook: NotebookNode) -> None:
    """Split each cell that both defines an exercise and has its answer into two cells."""
    cells = []
    for cell in notebook.cells:
        cells.append(cell)
        if line_count := find_exercise_definition_end(cell):
            lines = cell.source.split("\n")
            remainder = new_code_cell("\n".join(lines[line_count:]).strip("\n"))
            if find_check_call(remainder):
                remainder.id, remainder.metadata = None, cell.metadata
                cells.append(remainder)
                cell.source, cell.outputs = "\n".join(lines[:line_count]), []
                cell.metadata = NotebookNode()
    notebook.cells = notebook_io.assign_unique_ids(cells)


def find_released_stub(exercise_name: str) -> str | None:
    """Return the stub that this release's lesson has for the course exercise `exercise_name`."""
    lesson_number = exercise_name.partition(".")[0].zfill(2)
    for lesson in notebook_io.list_lessons():
        if lesson.name.startswith(f"{lesson_number}_"):
            for cell in notebook_io.read_notebook(lesson).cells:
                call = find_check_call(cell)
                if call and notebook_io.get_exercise_name(cell) == exercise_name:
                    return call.answer
    return None


def create_stub(variable: str, solution: str) -> str:
    """Return a blank definition of `variable`, with its signature if `solution` has a function."""
    for statement in ast.parse(solution).body:
        if isinstance(statement, ast.FunctionDef) and statement.name == variable:
            return f"def {variable}({ast.unparse(statement.args)}):\n    return ..."
    return f"{variable} = ..."
