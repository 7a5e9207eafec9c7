"""Install and use the course from outside the clone: `python student_workflow.py [NUMBER...]`.

This needs only the standard library, and works on any system. With no NUMBER, every lesson is run.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))
import course  # noqa: E402
from tools.servers import TIMEOUT_SECONDS, wait_for_jupyter  # noqa: E402

LAUNCHER = [sys.executable, str(ROOT / "course.py")]
LESSON_09 = "09_your_own_recommender.ipynb"
WINDOWS_MAX_PATH_LENGTH = 259


def run_command(*command: str | Path) -> str:
    """Run `command`, assert that it exits with 0, and return its stdout and stderr as ASCII."""
    print(">", *map(ascii, map(str, command[1:])), flush=True)
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    output = result.stdout.decode("ascii", "backslashreplace")
    last_lines = output.splitlines()[-200 if result.returncode else -3 :]
    print(*(line[:200] for line in last_lines), sep="\n")
    assert result.returncode == 0
    return output


def check_install(directory: Path) -> None:
    """Check that `init` installs once, with the constraints, and within Windows' path limit."""
    output = run_command(*LAUNCHER, "init", directory)
    assert "Added" in output and f"cannot resolve {course.CONSTRAINTS}" not in output, output
    assert "Installing" not in run_command(*LAUNCHER, "init", directory)
    assert not list(course.VENV.rglob("*mfcourse*.pth"))
    site_packages = next(course.VENV.rglob("site-packages"))
    windows_paths = [
        str(path).replace(str(site_packages), str(course.VENV / "Lib/site-packages"))
        for path in [*course.VENV.glob("share/**/*"), *site_packages.rglob("*")]
        if path.suffix != ".pyc"
    ]
    limit = WINDOWS_MAX_PATH_LENGTH - max(map(len, windows_paths)) + len(str(ROOT))
    assert limit >= course.MAX_ROOT_PATH_LENGTH, f"MAX_ROOT_PATH_LENGTH must be at most {limit}."


def check_update_command(directory: Path) -> None:
    """Check that `update` keeps a non-ASCII edit to a 0.1.1 lesson saved with a byte-order mark."""
    original = (ROOT / "tests/released/0.1.1" / LESSON_09).read_text("utf-8")
    edited = original.replace("def cosines(Q, j):", "def cosines(Q, j):  # ¿qué? 行列")
    assert edited != original
    directory.mkdir()
    (directory / LESSON_09).write_text(edited, "utf-8-sig")
    assert f"{LESSON_09}: updated" in run_command(*LAUNCHER, "update", directory)
    assert "# ¿qué? 行列" in (directory / LESSON_09).read_text("utf-8")
    assert (directory / "before-update/1" / LESSON_09).read_text("utf-8-sig") == edited
    assert "up to date" in run_command(*LAUNCHER, "update", directory)


def check_start_command(directory: Path) -> None:
    """Check that `start` serves `directory` and redirects to the lesson that was edited."""
    runtime_directory, log_file = Path("runtime").absolute(), Path("log")
    options = ["--no-browser", "--allow-root", "--port=0"]
    with log_file.open("wb") as log:
        server = subprocess.Popen(
            [course.PYTHON, "-m", "mfcourse", "start", str(directory), *options],
            env=os.environ | {"JUPYTER_RUNTIME_DIR": str(runtime_directory)},
            stdout=log,
            stderr=log,
        )
    try:
        info = wait_for_jupyter(server, log_file, runtime_directory)
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        opener.addheaders = [("Authorization", f"token {info['token']}")]
        assert opener.open(info["url"]).url.endswith(LESSON_09)
        contents = json.load(opener.open(f"{info['url']}api/contents/{LESSON_09}"))
        assert contents["type"] == "notebook"
        opener.open(f"{info['url']}api/shutdown", b"")
        server.wait(TIMEOUT_SECONDS)
    finally:
        server.kill()


def main(lesson_numbers: list[str]) -> None:
    scratch_directory = Path(tempfile.mkdtemp(prefix="año 行列 ", dir=".")).absolute()
    os.chdir(scratch_directory)
    check_install(Path("mis lecciones ñ 行"))
    check_update_command(Path("del año pasado"))
    check_start_command(Path("del año pasado"))
    run_command(*LAUNCHER, "slides", "1", "-o", "diapositivas é 列")
    assert "Lesson 01" in next(Path("diapositivas é 列").glob("01_*.html")).read_text("utf-8")
    lessons = sorted(Path("mis lecciones ñ 行").glob("*.ipynb"))
    lessons = [path for path in lessons if path.name[:2] in lesson_numbers or not lesson_numbers]
    nbval_options = ["--nbval", "--nbval-current-env", "-q", "--rootdir=."]
    run_command(course.PYTHON, "-m", "pytest", *nbval_options, *lessons)
    os.chdir(scratch_directory.parent)
    shutil.rmtree(scratch_directory, ignore_errors=True)


if __name__ == "__main__":
    main(sys.argv[1:])
