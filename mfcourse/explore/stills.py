"""Remove explorers' widget views from a notebook that is being saved, and keep their stills.

A saved view refers to a widget in a stopped kernel. It reopens as "model not found", even when a
picture is stored in the same output.
"""

from typing import Any

WIDGET_VIEW_MIME_TYPE = "application/vnd.jupyter.widget-view+json"
EXPLORER_METADATA_KEY = "mfcourse_explorer"  # distinguishes explorers from other widgets


def remove_widget_views(notebook: dict[str, Any]) -> None:
    """Remove the widget view from each explorer's output in `notebook`, in place."""
    for cell in notebook.get("cells", []):
        for output in cell.get("outputs", []):
            if output.get("metadata", {}).get(EXPLORER_METADATA_KEY):
                output["data"].pop(WIDGET_VIEW_MIME_TYPE, None)
