"""Rewrite constraints.txt with the newest versions: `python -m tools.constraints`.

Run `.ci/run` afterwards. If a new version fails, exclude it in requirements.txt and rerun this.
"""

import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def update_dependency_constraints() -> None:
    """Resolve the runtime, test and build requirements for the platforms in `[tool.uv]`."""
    pyproject = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    options = [
        "--quiet",
        "--universal",
        "--upgrade",
        f"--python-version={(ROOT / '.python-version').read_text('utf-8').strip()}",
        "--no-annotate",
        "--no-emit-package=mfcourse",
        "--custom-compile-command=python -m tools.constraints",
        "--output-file=constraints.txt",
    ]
    subprocess.run(
        [sys.executable, "-m", "uv", "pip", "compile", *options, "requirements-dev.txt", "-"],
        input="\n".join(pyproject["build-system"]["requires"]).encode(),
        cwd=ROOT,
        check=True,
    )


if __name__ == "__main__":
    update_dependency_constraints()
