"""Find the notebook variables that code reads, or that an exercise's statement mentions."""

import ast
import re
import symtable

from mfcourse.exercises.cells import find_assigned_names

_CODE_OR_FORMULA = re.compile(r"(`+)(?P<code>.+?)\1|(\$\$?)(?P<formula>.+?)\3", re.DOTALL)
_LATEX_COMMAND = re.compile(r"\\(?:text\w*|mathrm|operatorname)\{[^}]*\}|\\[a-zA-Z]+")


def find_free_variables(code: str) -> set[str]:
    """Return the global names that `code` reads before it assigns them; none for invalid code."""
    try:
        statements = ast.parse(code).body
        tables = [symtable.symtable(ast.unparse(s), "<cell>", "exec") for s in statements]
    except SyntaxError, ValueError:
        return set()
    free_names: set[str] = set()
    assigned_names: set[str] = set()
    for statement, table in zip(statements, tables):
        read_names = _find_global_reads(table)
        target_names = find_assigned_names(ast.unparse(statement))
        if isinstance(statement, ast.AugAssign):
            read_names |= target_names
        elif not isinstance(statement, ast.Assign):  # such as a loop that reads its own variable
            read_names -= target_names
        free_names |= read_names - assigned_names
        assigned_names |= target_names
    return free_names


def _find_global_reads(table: symtable.SymbolTable) -> set[str]:
    names = {s.get_name() for s in table.get_symbols() if s.is_referenced() and s.is_global()}
    return names.union(*map(_find_global_reads, table.get_children()))


def find_identifiers_in_markdown(markdown: str) -> set[str]:
    """Return the identifiers in the code spans and formulas of `markdown`, but not in its prose."""
    names: set[str] = set()
    for match in _CODE_OR_FORMULA.finditer(markdown):
        if match["code"]:
            names.update(re.findall(r"(?<![\w.])[^\W\d]\w*", match["code"]))
        else:  # letters side by side in a formula are a product
            names.update(re.findall(r"[a-zA-Z]", _LATEX_COMMAND.sub(" ", match["formula"])))
    return names
