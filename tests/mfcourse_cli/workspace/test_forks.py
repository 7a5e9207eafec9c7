"""An instructor's fork: files beside the lessons, and deleted lessons."""

from mfcourse.lessons.lesson00 import course_map
from mfcourse_cli import notebook_io
from tests.mfcourse_cli.notebook_factory import make_markdown_cell, save_notebook
from tests.mfcourse_cli.workspace.helpers import A, B, read_files, read_sources, run_command
from tools.refresh import refresh_outputs


def write_files(directory, contents):
    for name, text in contents.items():
        (directory / name).parent.mkdir(exist_ok=True)
        (directory / name).write_text(text, "utf-8")


def test_init_copies_support_files_but_no_private_file(
    publish_release, release_directory, workspace
):
    publish_release({"a": "# a"})
    private_names = ["my-ratings.csv", ".env", ".ipynb_checkpoints/a.csv", "__pycache__/a.pyc"]
    write_files(release_directory, dict.fromkeys(["data/a.csv", "tools.py", *private_names], "1"))
    cells = make_markdown_cell("# Extra"), make_markdown_cell("Private.", "notes")
    save_notebook(release_directory / "extra.ipynb", *cells)
    run_command("init", workspace)
    names = {path.relative_to(workspace).as_posix() for path in read_files(workspace)}
    assert names == {A, "data/a.csv", "tools.py", "extra.ipynb", ".mfcourse-files.json"}
    assert read_sources(workspace / "extra.ipynb") == ["# Extra"]
    assert "newer version" not in run_command("init", workspace)


def test_update_replaces_only_unmodified_support_files(
    publish_release, release_directory, workspace
):
    publish_release({"a": "# a"})
    write_files(release_directory, dict.fromkeys(["release.csv", "student.csv", "both.csv"], "old"))
    run_command("init", workspace)
    write_files(workspace, dict.fromkeys(["student.csv", "both.csv", "taken.csv"], "student"))
    new_names = ["release.csv", "both.csv", "taken.csv", "added.csv"]
    write_files(release_directory, dict.fromkeys(new_names, "new"))
    output = run_command("init", workspace)
    assert "Files with a newer version: both.csv, release.csv, taken.csv." in output
    assert (workspace / "release.csv").read_text() == "old"
    assert "both.csv: kept your version" in run_command("update", workspace)
    assert {path.stem: path.read_text() for path in workspace.glob("*.csv")} == {
        **dict.fromkeys(["release", "added", "both-new-1", "taken-new-1"], "new"),
        **dict.fromkeys(["student", "both", "taken"], "student"),
    }
    files_before = read_files(workspace)
    run_command("update", workspace)
    assert read_files(workspace) == files_before


def test_refresh_finds_files_beside_the_notebook(publish_release, release_directory):
    publish_release({"a": "print(open('a.csv').read())"})
    write_files(release_directory, {"a.csv": "42"})
    refresh_outputs(release_directory / A)
    assert notebook_io.read_notebook(release_directory / A).cells[0].outputs[0].text == "42\n"


def test_deleted_lesson_is_unlinked_and_reported(publish_release, release_directory, workspace):
    table = f"# Map\n| [01 · A]({A}) | one |\n| [02 · B]({B}) | two |\n| more | [B]({B}#part) |"
    lesson = {"a": "# a\nIt assumes lessons 01 and 02."}
    publish_release({"map": table}, {"b": "# b"}, lesson | {"later": "## Later\nSee lesson 09."})
    (problem_set := release_directory.parent / "homework/source/ps1").mkdir(parents=True)
    save_notebook(problem_set / "ps1.ipynb", make_markdown_cell("This set follows lesson 02."))
    assert "is not in notebooks/" not in run_command("init", workspace)
    assert read_sources(workspace / A) == [table]
    (release_directory / B).unlink()
    _, message, *_ = run_command("init", workspace.with_name("other")).splitlines()
    assert message == "Lesson 02 is not in notebooks/, but these need it: 03_c.ipynb, ps1.ipynb."
    expected = f"# Map\n| [01 · A]({A}) | one |\n| more | B |"
    assert read_sources(workspace.with_name("other") / A) == [expected]


def test_course_map_omits_deleted_lessons(tmp_path, monkeypatch):
    labels = []
    write_files(tmp_path, dict.fromkeys(["00_a.ipynb", "02_b.ipynb", "13_c.ipynb"], ""))
    monkeypatch.setattr(course_map, "NOTEBOOKS_DIRECTORY", tmp_path)
    monkeypatch.setattr(course_map, "label", lambda ax, x, y, text, **_: labels.append(str(text)))
    course_map.course_map("A map.")
    assert [text for text in labels if text.isdecimal()] == ["00", "02", "13"]
    assert "photos" not in labels
