"""Figures that several lessons share. `__init__.pyi` lists the names of `mf.plots`.

`draw_x(ax, ...)` draws on existing axes, for explorers and compound figures. A function that is
named after its figure, such as `spectrum`, returns a finished `Picture` for a notebook to display.
"""

from ..support.facades import create_lazy_import_hooks

__getattr__, __dir__ = create_lazy_import_hooks(__name__, __file__)
