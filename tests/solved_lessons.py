"""A pytest plugin that solves each exercise in nbval's kernel, so that a lesson runs only once.

As a student does, it runs an exercise's cell as stored, and then again with the solution in it.
The cells after it must still produce their stored outputs.
"""

import pytest
from nbval.plugin import IPyNbFile

from mfcourse_cli import notebook_io

TIMEOUT_SECONDS = 300


class SolvedExercise(pytest.Item):
    """Passes if `source` gives the verdict "right" in the parent's kernel, with no warning."""

    def __init__(self, *, source, **options):
        super().__init__(**options)
        self.source = source

    def runtest(self):
        messages = []
        reply = self.parent.kernel.kc.execute_interactive(
            self.source,
            store_history=False,
            allow_stdin=False,
            stop_on_error=False,
            user_expressions={"status": "get_ipython().last_execution_result.result.status"},
            output_hook=lambda message: messages.append(message["content"]),
            timeout=TIMEOUT_SECONDS,
        )["content"]
        if traceback := [line for content in messages for line in content.get("traceback", [])]:
            pytest.fail("\n".join(traceback), pytrace=False)
        if stderr := [content["text"] for content in messages if content.get("name") == "stderr"]:
            pytest.fail(f"The solution writes to stderr:\n{''.join(stderr)}", pytrace=False)
        if reply["user_expressions"]["status"].get("data") != {"text/plain": "'right'"}:
            outputs = [content["data"]["text/plain"] for content in messages if "data" in content]
            pytest.fail(f"The solution's verdict is not 'right': {outputs}", pytrace=False)

    def reportinfo(self):
        return self.path, 0, f"{self.path.name}::{self.name}"


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    """Insert a SolvedExercise after each exercise cell that nbval collects from a lesson."""
    report = yield
    if isinstance(collector, IPyNbFile) and report.passed:
        solved_notebook = notebook_io.create_edition(collector.path, solutions=True)
        solved_cells = [cell for cell in solved_notebook.cells if cell.cell_type == "code"]
        cell_items, report.result = report.result, []
        for item, cell in zip(cell_items, solved_cells, strict=True):
            report.result.append(item)
            if name := notebook_io.get_exercise_name(cell):
                report.result.append(
                    SolvedExercise.from_parent(collector, name=f"Solved {name}", source=cell.source)
                )
    return report
