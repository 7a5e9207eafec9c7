"""Apply pytest's warning filters in the kernels, servers and commands that the tests start.

conftest.py puts this directory on PYTHONPATH. PYTHONWARNINGS cannot match modules by pattern.
"""

import builtins
import tomllib
import warnings
from pathlib import Path

pyproject = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
for warning_filter in pyproject["tool"]["pytest"]["ini_options"]["filterwarnings"]:
    action, message, category, module = warning_filter.split(":")
    warnings.filterwarnings(action, message, getattr(builtins, category), module)
