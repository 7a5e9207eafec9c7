"""Install the course into .venv if necessary, and run a command in that environment.

python course.py start         open the course; any other `mfcourse` command works too
python course.py update        after a `git pull`, update your lessons and keep your work
python course.py test          run the default test tier; further arguments go to pytest
python course.py test --all    run every test
"""

# This file avoids new syntax, so that an old Python reaches the version check in `main`.

import contextlib
import io
import os
import subprocess
import sys
import venv
from pathlib import Path

MIN_PYTHON_VERSION = (3, 15)
ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
CONSTRAINTS = "constraints.txt"
# Windows allows 259 characters in a path, and JupyterLab's longest path under ROOT takes the rest.
MAX_ROOT_PATH_LENGTH = 97
BLAS_THREAD_VARIABLES = ("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
PIP_RESOLUTION_ERRORS = ("ResolutionImpossible", "No matching distribution")


def is_root_path_too_long() -> bool:
    """Return True on Windows if ROOT exceeds MAX_ROOT_PATH_LENGTH and long paths are disabled."""
    if sys.platform == "win32" and len(str(ROOT)) > MAX_ROOT_PATH_LENGTH:
        import winreg

        name = r"SYSTEM\CurrentControlSet\Control\FileSystem"
        with contextlib.suppress(OSError), winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, name) as key:
            return not winreg.QueryValueEx(key, "LongPathsEnabled")[0]
        return True
    return False


def is_venv_usable() -> bool:
    """Return True if VENV's interpreter starts, is at least MIN_PYTHON_VERSION and has pip."""
    check_version = ["-c", f"import sys; sys.exit(sys.version_info < {MIN_PYTHON_VERSION})"]
    return Path(PYTHON).exists() and not any(
        subprocess.run([PYTHON, *arguments], capture_output=True).returncode
        for arguments in (check_version, ["-m", "ensurepip"])
    )


def create_venv() -> None:
    """Create VENV with the running Python, replacing any environment that is there."""
    try:
        venv.create(VENV, clear=True, with_pip=True, symlinks=os.name != "nt")
    except OSError as error:
        sys.exit(f"Cannot create {VENV}: {error}. Shut JupyterLab down, and run this again.")


def run_pip_install(requirements: str) -> bool:
    """Install the `requirements` file at the versions in CONSTRAINTS, and return True on success.

    Retry without CONSTRAINTS only if pip cannot resolve them, as on a newer Python or another
    platform. After any other error, such as a lost connection, a rerun must get tested versions.
    """
    command = [PYTHON, "-m", "pip", "install", "-r", requirements]
    options = ["--constraint", CONSTRAINTS, "--build-constraint", CONSTRAINTS]
    result = subprocess.run([*command, *options], cwd=ROOT, stderr=subprocess.PIPE)
    error_output = result.stderr.decode(errors="replace")
    print(error_output, end="", file=sys.stderr, flush=True)
    if result.returncode and any(error in error_output for error in PIP_RESOLUTION_ERRORS):
        print(f"pip cannot resolve {CONSTRAINTS} here. Trying the newest versions.", flush=True)
        return subprocess.run(command, cwd=ROOT).returncode == 0
    return result.returncode == 0


def install_requirements(requirements: str) -> None:
    """Install the `requirements` file into VENV, unless no input has changed since the last time.

    A rerun therefore needs no network.
    """
    names = ("pyproject.toml", "requirements.txt", CONSTRAINTS, requirements)
    shared_data = sorted(ROOT.glob("mfcourse_cli/jupyter/**/*.js*"))  # pip copies these to VENV
    inputs = [*(ROOT / name for name in names), *shared_data]
    fingerprint = b"".join([bytes(ROOT), *(path.read_bytes() for path in inputs)])
    stamp_file = VENV / f"installed-{requirements}"
    if Path(PYTHON).exists() and stamp_file.exists() and stamp_file.read_bytes() == fingerprint:
        return
    if is_root_path_too_long():
        sys.exit(
            f"This folder's path has {len(str(ROOT))} characters, and on Windows the course needs "
            f"{MAX_ROOT_PATH_LENGTH} or fewer. Move the folder, for example to C:\\mfcourse, and "
            "run this there."
        )
    print(f"Installing into {VENV}. This takes a few minutes, once.", flush=True)
    if not is_venv_usable():  # a usable one is kept, because JupyterLab may be running from it
        create_venv()
    if not run_pip_install(requirements):
        sys.exit("The installation failed; pip says why above. See docs/troubleshooting.md.")
    stamp_file.write_bytes(fingerprint)


def start_pytest(*arguments: str) -> subprocess.Popen:
    """Start pytest in parallel, without the tests marked `slow` unless `arguments` has --all."""
    tier = [] if "--all" in arguments else ["-m", "not slow"]
    options = ["-n", "auto", "--maxprocesses=4", "--dist=loadfile", *tier]
    options += [argument for argument in arguments if argument != "--all"]
    # One BLAS thread for each worker, because the workers already use every core.
    environment = {**dict.fromkeys(BLAS_THREAD_VARIABLES, "1"), **os.environ}
    return subprocess.Popen([PYTHON, "-m", "pytest", *options], cwd=ROOT, env=environment)


def main(command: str = "start", *arguments: str) -> int:
    if sys.version_info < MIN_PYTHON_VERSION:
        sys.exit(
            "The course needs Python {}.{} or newer; ".format(*MIN_PYTHON_VERSION)
            + f"{sys.executable} is {sys.version.split()[0]}. See docs/troubleshooting.md."
        )
    if isinstance(sys.stdout, io.TextIOWrapper):  # a path may have characters the console lacks
        sys.stdout.reconfigure(errors="backslashreplace")
    if command == "test":
        install_requirements("requirements-dev.txt")
        child = start_pytest(*arguments)
    else:
        install_requirements("requirements.txt")
        # The command locates my-course from this variable, and prints it in suggested commands.
        environment = dict(os.environ, MFCOURSE_LAUNCHER=sys.argv[0])
        child = subprocess.Popen([PYTHON, "-m", "mfcourse", command, *arguments], env=environment)
    while True:
        with contextlib.suppress(KeyboardInterrupt):  # the child process handles Ctrl-C
            return child.wait()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
