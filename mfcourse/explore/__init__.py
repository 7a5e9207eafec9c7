"""Explorers: the interactive figures of the lessons. `explorer.py` defines the class.

`__init__.pyi` lists the names of `mf.explore`. Each is imported on first use.
"""

from ..support.facades import create_lazy_import_hooks

__getattr__, __dir__ = create_lazy_import_hooks(__name__, __file__)
