"""Checking a long exercise in stages."""

from collections.abc import Iterator
from contextlib import contextmanager

from .verdicts import AnswerError


@contextmanager
def prefix_errors_with_stage(number: int, stage_count: int) -> Iterator[None]:
    """Prefix the message of an `AnswerError` with stage `number` and the stages that passed."""
    try:
        yield
    except AnswerError as error:
        prefix = f"Right up to stage {number - 1}. " if number > 1 else ""
        raise type(error)(f"{prefix}Stage {number} of {stage_count}: {error}") from error
