"""Calling, parsing and comparing students' answers."""

import copy
import inspect
import sys
import traceback
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .verdicts import BlankAnswerError, CrashedAnswerError, Wrong


def is_blank(answer: Any) -> bool:
    """Return whether `answer` is None, or is or contains the placeholder `...`."""
    if isinstance(answer, dict):
        answer = list(answer.values())
    if isinstance(answer, np.ndarray) and answer.dtype == object:
        answer = list(answer.flat)
    if isinstance(answer, list | tuple):
        return any(is_blank(part) for part in answer)
    return answer is ... or answer is None


def call_answer(function: Any, *arguments: Any) -> Any:
    """Call the student's `function` on copies of `arguments`, and return its result.

    Raises an `AnswerError` if it is not callable, is unfinished, or raises an exception.
    """
    if not callable(function):
        raise Wrong("Give the check the function itself, with no brackets after its name.")
    try:
        result = function(*copy.deepcopy(arguments))
    except (Exception, SystemExit) as error:
        if isinstance(error, NotImplementedError) or "'ellipsis'" in str(error):
            raise BlankAnswerError("Your function still has a `...` to replace.") from error
        stack = traceback.extract_tb(error.__traceback__)[1:]
        answer_lines = [
            frame.line for frame in stack if frame.filename == stack[0].filename and frame.line
        ]
        location = f" at `{answer_lines[-1]}`" if answer_lines else ""
        description = ", ".join(map(_describe_argument, arguments))
        raise CrashedAnswerError(
            f"Given {description}, it raised {type(error).__name__}{location}: {error}"
        ) from error
    if is_blank(result):
        raise BlankAnswerError(
            "Your function returns nothing so far. Replace the `...`, and use `return`."
        )
    return result


def call_answer_with_forbidden_functions(
    forbidden_names: str, function: Any, *arguments: Any
) -> Any:
    """Run `call_answer`, and raise `Wrong` if it calls a forbidden NumPy or SciPy function.

    `forbidden_names` is separated by spaces, such as "svd eig".
    """
    forbidden_calls = []
    # matrix_rank calls svd but returns only an integer, so an answer may use it as a guard.
    rank_code = inspect.unwrap(np.linalg.matrix_rank).__code__

    def record_forbidden_call(frame: Any, *_: Any) -> None:
        library = frame.f_globals.get("__name__", "").partition(".")[0]
        is_forbidden = frame.f_code.co_name in forbidden_names.split()
        if library in ("numpy", "scipy") and is_forbidden and frame.f_back.f_code is not rank_code:
            forbidden_calls.append(frame.f_code.co_name)

    previous_profiler = sys.getprofile()
    sys.setprofile(record_forbidden_call)
    try:
        result = call_answer(function, *arguments)
    finally:
        sys.setprofile(previous_profiler)
    if forbidden_calls:
        raise Wrong(
            f"That calls a library's `{forbidden_calls[0]}`. Here the exercise is to do without it."
        )
    return result


def _describe_argument(argument: Any) -> str:
    if np.isscalar(argument):
        return f"{argument:g}" if isinstance(argument, float) else str(argument)
    if isinstance(argument, np.ndarray):
        return f"an array of shape {argument.shape}"
    return f"a {type(argument).__name__}"


def parse_array(
    answer: Any, shape: tuple[int, ...] | None = None, subject: str = "Your answer"
) -> Any:
    """Return `answer` as an array of finite floats with `shape`, or raise `Wrong`.

    A vector may be given as a row or a column. `subject` names the value in the message.
    """
    if isinstance(answer, str):
        raise Wrong(f"{subject} is text. Write numbers without quotation marks.")
    try:
        values = np.real_if_close(np.asarray(answer))
        if values.dtype.kind in "USc":
            raise TypeError
        values = values.astype(float)
    except TypeError, ValueError:
        raise Wrong(
            f"{subject} should be {_describe_shape(shape)}, with only real numbers in it."
        ) from None
    if (
        shape is not None
        and len(shape) < 2
        and values.squeeze().shape == np.empty(shape).squeeze().shape
    ):
        values = values.reshape(shape)
    if shape is not None and values.shape != shape:
        expected, actual = _describe_shape(shape), _describe_shape(values.shape)
        raise Wrong(f"{subject} should be {expected}, but it is {actual}.")
    if not np.isfinite(values).all():
        raise Wrong(
            f"{subject} contains NaN or inf. Look for an unknown entry or a division by zero."
        )
    return values


def _describe_shape(shape: tuple[int, ...] | None) -> str:
    if shape is None:
        return "an array"
    if len(shape) < 2:
        return "a single number" if shape in [(), (1,)] else f"a vector of {shape[0]} numbers"
    return f"a {' × '.join(map(str, shape))} {'matrix' if len(shape) == 2 else 'array'}"


def scalar(answer: Any, subject: str = "Your answer") -> float:
    """Convert an answer to one finite number, or raise `Wrong` with the reason.

    Parameters
    ----------
    answer : object
        A number, or an array or list that holds one.
    subject : str, default "Your answer"
        The name of the value in the message.

    Returns
    -------
    float
    """
    return float(parse_array(answer, (), subject))


def unpack_answer(answer: Any, names: str, subject: str = "Your answer") -> list[Any]:
    """Return the parts of `answer`, or raise `Wrong` unless they match `names`, such as "P, Q"."""
    part_count = len(names.split(","))
    is_sequence = isinstance(answer, list | tuple) or np.ndim(answer) > 0
    if not is_sequence or len(answer) != part_count:
        raise Wrong(f"{subject} should have {part_count} parts: `{names}`.")
    return list(answer)


def close(a: ArrayLike, b: ArrayLike, tolerance: float = 1e-6) -> bool:
    """Compare two numbers or arrays.

    Parameters
    ----------
    a, b : array-like
        The values to compare.
    tolerance : float, default 1e-6
        The largest absolute difference of an entry, in addition to a relative one of 1e-6.

    Returns
    -------
    bool
        Whether the shapes are equal and every entry is within the tolerance.
    """
    return np.shape(a) == np.shape(b) and bool(np.allclose(a, b, rtol=1e-6, atol=tolerance))


def is_parallel(a: ArrayLike, b: ArrayLike, tolerance: float = 1e-3) -> bool:
    """Return whether the non-zero vectors `a` and `b` are multiples of each other."""
    u, v = (np.asarray(x) / np.linalg.norm(np.asarray(x)) for x in (a, b))
    return close(u, v, tolerance) or close(u, -v, tolerance)


def match_known_mistake(
    answer: ArrayLike, mistakes: Iterable[tuple[Any, str]], tolerance: float = 1e-6
) -> str:
    """Return the explanation of the first of `mistakes` whose value equals `answer`, or ""."""
    return next(
        (explanation for value, explanation in mistakes if close(answer, value, tolerance)), ""
    )
