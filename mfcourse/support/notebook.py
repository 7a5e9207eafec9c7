"""Access to the IPython shell that runs the notebook."""

import sys
from typing import Any


def get_ipython_shell() -> Any:
    """Return the running IPython shell, or None. This never imports IPython."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
