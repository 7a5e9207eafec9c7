"""Listings of the package's source, so that a lesson never repeats an algorithm."""

import inspect
import textwrap
from collections.abc import Callable
from typing import Any

from ..support.markdown import MarkdownOutput


def source(*functions: Callable[..., Any]) -> MarkdownOutput:
    """Display the source of functions, with syntax highlighting.

    Parameters
    ----------
    *functions : callable
        The functions to list.

    Returns
    -------
    MarkdownOutput
    """
    code = "\n\n".join(textwrap.dedent(inspect.getsource(function)) for function in functions)
    return MarkdownOutput(f"```python\n{code}```")
