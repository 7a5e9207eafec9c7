"""nbgrader's configuration, which it loads from the working directory."""

import sys
from pathlib import Path

from nbgrader.converters import Autograde
from nbgrader.preprocessors import Execute
from traitlets.config import Config

COURSE_DIRECTORY = Path(__file__).resolve().parent
sys.path.insert(0, str(COURSE_DIRECTORY))  # nbgrader imports sandbox.Sandboxed by name

c: Config = get_config()  # type: ignore[name-defined]  # noqa: F821
c.CourseDirectory.course_id = "mfcourse"
c.CourseDirectory.root = str(COURSE_DIRECTORY)
c.ClearSolutions.code_stub = {"python": "...  # your answer"}
c.ClearSolutions.text_stub = "*Double-click here, and write your answer.*"

# Use the sandbox for mark.py, `nbgrader autograde` and the formgrader's button alike.
c.Autograde.autograde_preprocessors = [
    "sandbox.Sandboxed" if preprocessor is Execute else preprocessor
    for preprocessor in Autograde.autograde_preprocessors.default()
]
c.Sandboxed.timeout = 30  # seconds per cell
c.Sandboxed.notebook_timeout = 300  # seconds per notebook
c.Sandboxed.megabytes = 2048  # of memory per process
