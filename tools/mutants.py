"""Mutation testing for the exercises' checks: `python -m tools.mutants [NUMBER...]`.

A mutant is an exercise's solution with one small change of the kind that students make. A check
must reject every mutant that is not equivalent to the solution. This lists the accepted ones.
"""

import ast
import copy
import sys
import warnings
from collections import Counter
from collections.abc import Iterator
from typing import Any

from mfcourse.exercises.checker import Exercise
from mfcourse.lessons.registry import get_lesson_exercises, list_lesson_numbers

MAX_LOOP_ITERATIONS = 200_000  # of `while` loops in one mutant, which may never terminate

_OPERATOR_REPLACEMENTS: dict[type, type] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.MatMult: ast.Mult,
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
}
_NAME_REPLACEMENTS = {
    "min": "max",
    "max": "min",
    "argmin": "argmax",
    "argmax": "argmin",
    "maximum": "minimum",
    "minimum": "maximum",
    "sum": "mean",
    "mean": "sum",
    "float": "int",
}
_REMOVABLE_FUNCTIONS = ("abs", "sqrt", "sign")


def _copy_ast_node_with_fields(node: Any, **fields: Any) -> Any:
    replacement = copy.copy(node)
    vars(replacement).update(fields)
    return replacement


def _generate_node_mutations(node: ast.AST) -> Iterator[Any]:
    """Yield the nodes that can replace `node`: changed bounds, signs, transposes and dtypes."""
    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op) if type(op) in _OPERATOR_REPLACEMENTS:
            yield _copy_ast_node_with_fields(node, op=_OPERATOR_REPLACEMENTS[type(op)]())
        case ast.Compare(ops=[op]) if type(op) in _OPERATOR_REPLACEMENTS:
            yield _copy_ast_node_with_fields(node, ops=[_OPERATOR_REPLACEMENTS[type(op)]()])
        case ast.UnaryOp(ast.USub() | ast.Invert(), operand) | ast.Attribute(operand, "T"):
            yield operand
        case ast.Attribute(attr=name) if name in _NAME_REPLACEMENTS:
            yield _copy_ast_node_with_fields(node, attr=_NAME_REPLACEMENTS[name])
        case ast.Name(name, ast.Load()) if name in _NAME_REPLACEMENTS:
            yield _copy_ast_node_with_fields(node, id=_NAME_REPLACEMENTS[name])
        case ast.Slice():
            for field in ("lower", "upper"):
                for bound in _generate_off_by_one_bounds(getattr(node, field)):
                    yield _copy_ast_node_with_fields(node, **{field: bound})
        case ast.Call(ast.Name("range"), arguments):
            for index, argument in enumerate(arguments[:2]):
                for bound in _generate_off_by_one_bounds(argument):
                    changed = [*arguments[:index], bound, *arguments[index + 1 :]]
                    yield _copy_ast_node_with_fields(node, args=changed)
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name), [argument]):
            if name in _REMOVABLE_FUNCTIONS:
                yield argument
        case ast.keyword("axis", ast.Constant(0 | 1 as axis)):
            yield _copy_ast_node_with_fields(node, value=ast.Constant(1 - axis))
    match node:
        case ast.Call(ast.Attribute(value, "astype")):
            yield value
        case ast.Call(keywords=keywords) if any(keyword.arg == "dtype" for keyword in keywords):
            yield _copy_ast_node_with_fields(
                node, keywords=[k for k in keywords if k.arg != "dtype"]
            )


def _generate_off_by_one_bounds(bound: ast.expr | None) -> list[ast.expr]:
    if bound is None:
        return []
    return [ast.BinOp(bound, operator, ast.Constant(1)) for operator in (ast.Add(), ast.Sub())]


class _MutantWriter(ast.NodeTransformer):
    """Replace the node `target`, and make each `while` loop count its iterations."""

    def __init__(self, target: ast.AST, replacement: ast.AST) -> None:
        self.target, self.replacement = target, replacement

    def visit(self, node: ast.AST) -> ast.AST:
        if node is self.target:
            return self.replacement
        if isinstance(node, ast.While):
            node.body.insert(0, ast.parse("next(_remaining_iterations)").body[0])
        return self.generic_visit(node)


def generate_mutants(code: str) -> dict[str, str]:
    """Return the source of each mutant of the functions in `code`, by `"old -> new"`.

    A description that repeats ends in its number, such as `"V.T -> V #2"`.
    """
    tree, mutants, counts = ast.parse(code), {}, Counter[str]()
    functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
    for node in (node for function in functions for node in ast.walk(function)):
        for replacement in _generate_node_mutations(node):
            description = f"{ast.unparse(node)} -> {ast.unparse(replacement)}"
            counts[description] += 1
            suffix = f" #{counts[description]}" if counts[description] > 1 else ""
            tree_copy, target = copy.deepcopy((tree, node))
            source = ast.unparse(_MutantWriter(target, replacement).visit(tree_copy))
            counter = f"_remaining_iterations = iter(range({MAX_LOOP_ITERATIONS}))"
            mutants[description + suffix] = f"{counter}\n{source}"
    return mutants


def find_surviving_mutants(exercise: Exercise) -> list[str]:
    """Return the descriptions of the mutants of `exercise.code` that its check accepts."""
    accepted = []
    with warnings.catch_warnings(action="ignore"):
        for description, source in generate_mutants(exercise.code).items():
            try:
                answer = exercise.execute_answer(source)
            except Exception:  # the cell fails before its check runs
                continue
            if exercise.check(answer):
                accepted.append(description)
    return accepted


if __name__ == "__main__":
    for lesson_number in [int(argument) for argument in sys.argv[1:]] or list_lesson_numbers():
        for exercise_name, lesson_exercise in get_lesson_exercises(lesson_number).items():
            for mutant in find_surviving_mutants(lesson_exercise):
                print(f"{exercise_name} accepts {mutant!r}", flush=True)
