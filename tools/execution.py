"""Execute a notebook in this process, to access the explorers and verdicts that it creates."""

import ast
from collections.abc import Iterator
from typing import Any

from nbformat import NotebookNode


def execute_cells(notebook: NotebookNode) -> Iterator[tuple[str, Any]]:
    """Execute the code cells, and yield the source and value of each cell's final expression."""
    namespace: dict[str, Any] = {"__name__": "__main__"}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            body = ast.parse(cell.source).body
            last_expression = body[-1].value if isinstance(body[-1], ast.Expr) else None
            exec(
                compile(ast.Module(body[:-1] if last_expression else body, []), "<cell>", "exec"),
                namespace,
            )
            if last_expression:
                value = eval(compile(ast.Expression(last_expression), "<cell>", "eval"), namespace)
                yield ast.unparse(last_expression), value
