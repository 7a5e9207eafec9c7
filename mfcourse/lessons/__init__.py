"""One subpackage for each lesson, with its checks, explorers and figures.

`__init__.pyi` lists the modules that `registry.py` searches for exercises and questions. The
stubs of `mfcourse.explore` and `mfcourse.plots` list the explorers and figures.
"""

from ..support.facades import create_lazy_import_hooks

__getattr__, __dir__ = create_lazy_import_hooks(__name__, __file__)
