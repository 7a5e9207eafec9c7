"""Lazy imports that are declared in a `.pyi` stub, where editors and type checkers see them.

`lazy_loader.attach_stub` rejects `from ..package import name`, which `mf.explore` and `mf.plots`
need in order to export the names that the lessons define.
"""

import ast
from collections.abc import Callable
from pathlib import Path
from typing import Any


def create_lazy_import_hooks(
    package: str, init_path: str
) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """Return `__getattr__` and `__dir__` for `package`, from the stub beside `init_path`.

    Each import statement of the stub is executed when one of its names is first accessed.
    """
    stub_path = Path(init_path).with_suffix(".pyi")
    statements = {
        alias.asname or alias.name: statement
        for statement in ast.parse(stub_path.read_bytes()).body
        if isinstance(statement, ast.ImportFrom)
        for alias in statement.names
    }

    def import_name(name: str) -> Any:
        if name not in statements:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        namespace = {"__name__": package, "__package__": package}
        exec(compile(ast.Module([statements[name]], []), stub_path, "exec"), namespace)
        return namespace[name]

    return import_name, lambda: sorted(statements)
