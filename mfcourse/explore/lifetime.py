"""Release an explorer's memory when its cell is run again or deleted.

Otherwise ipywidgets references every open widget, and IPython every result, until the kernel stops.
"""

import gc
from collections import defaultdict
from typing import Any

import ipywidgets as widgets

from ..support.notebook import get_ipython_shell

# Browser tabs that show one notebook share its kernel and cell ids, but each has its own outputs.
# The kernel cannot tell an open tab from a closed or reloaded one, so it keeps the latest few.
MAX_OTHER_CLIENTS = 2

type OutputKey = tuple[str, str]  # the cell id, and the session id of the client that ran the cell

_widgets_by_output: dict[OutputKey, list[widgets.Widget]] = defaultdict(list)  # oldest first
_execution_counts: dict[OutputKey, int] = {}


def close_widget_tree(widget: widgets.Widget) -> None:
    """Close `widget` and all its descendants."""
    for child in getattr(widget, "children", ()):
        close_widget_tree(child)
    widget.unobserve_all()
    widget.close()


def bind_widget_to_cell(widget: widgets.Widget) -> None:
    """Close `widget` when the client that is running this cell runs it again or deletes it."""
    metadata, client_id = _get_execute_request()
    if cell_id := metadata.get("cellId"):
        _widgets_by_output[cell_id, client_id].append(widget)
        _execution_counts[cell_id, client_id] = get_ipython_shell().displayhook.prompt_count
        get_ipython_shell().events.register("pre_run_cell", _close_replaced_widgets)  # idempotent


def _get_execute_request() -> tuple[dict[str, Any], str]:
    """Return the metadata of the running cell's execute request, and its client's session id."""
    request = getattr(get_ipython_shell(), "parent_header", {})
    return request.get("metadata", {}), request.get("header", {}).get("session", "")


def _close_replaced_widgets(_: Any) -> None:
    metadata, client_id = _get_execute_request()
    for cell_id in {metadata.get("cellId"), *metadata.get("deletedCells", ())}:
        keys = [key for key in _widgets_by_output if key[0] == cell_id]
        retained = [key for key in keys if key[1] != client_id][-MAX_OTHER_CLIENTS:]
        for key in keys:
            if key not in retained:
                _close_output_widgets(key)
                gc.collect()  # a figure contains reference cycles


def _close_output_widgets(key: OutputKey) -> None:
    """Close the widgets of one output, and remove IPython's references to the cell's result."""
    for widget in _widgets_by_output.pop(key):
        close_widget_tree(widget)
    execution_count, ipython = _execution_counts.pop(key), get_ipython_shell()
    result = ipython.user_ns["Out"].pop(execution_count, None)
    for namespace in ipython.user_ns, ipython.user_ns_hidden, vars(ipython.displayhook):
        for name in f"_{execution_count}", "_", "__", "___":
            if result is not None and namespace.get(name) is result:
                namespace[name] = ""
