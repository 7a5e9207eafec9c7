"""The package behind the course on matrix factorisation: `import mfcourse as mf`.

`__init__.pyi` lists its names. Each is imported on first use, so this import is fast.
"""

import lazy_loader

from .support.notebook import get_ipython_shell as _get_ipython_shell

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

if _shell := _get_ipython_shell():
    from .exercises.cells import register_cell_guard as _register_cell_guard

    _register_cell_guard(_shell)
