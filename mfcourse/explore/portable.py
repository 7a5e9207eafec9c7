"""Mark the explorers that the web edition can rebuild and run in Pyodide."""

import functools
import inspect
from collections.abc import Callable

from .model import ExplorerModel


def portable[**P, E: ExplorerModel](create_explorer: Callable[P, E]) -> Callable[P, E]:
    """Store each call of `create_explorer` as the `factory` of the explorer that it returns.

    Parameters
    ----------
    create_explorer : callable
        A function at the top level of a module of `mfcourse` that imports NumPy alone. Every
        parameter must be named, and accept a keyword argument.

    Returns
    -------
    callable
    """

    @functools.wraps(create_explorer)
    def create_portable_explorer(*arguments: P.args, **keywords: P.kwargs) -> E:
        explorer = create_explorer(*arguments, **keywords)
        named_arguments = inspect.signature(create_explorer).bind(*arguments, **keywords).arguments
        explorer.factory = functools.partial(create_portable_explorer, **named_arguments)
        return explorer

    return create_portable_explorer
