"""`mfcourse update`, on small synthetic releases."""

import json
import os
import random

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from mfcourse_cli import notebook_io
from mfcourse_cli.workspace import scanning, updating
from tests.mfcourse_cli.workspace.helpers import (
    A,
    B,
    C,
    edit_cells,
    read_all_sources,
    read_files,
    read_sources,
    run_command,
    set_sources,
)

CHECK_CALL = '\n\nmf.exercise("5.1").check(x)'


@pytest.mark.parametrize(
    ("base", "student", "release", "expected"),
    [
        ("x = 1", "x = 1", "x = 2", ["x = 2"]),
        ("x = 1", "x = 1 ", "x = 1", ["x = 1 "]),
        ("x = 1", "x = 2", "x = 2", ["x = 2"]),
        ("x = 1", "x = 3", "x = 2", ["NOTE", "x = 3", "x = 2"]),
        ("x = 1", "x = 3", None, ["NOTE", "x = 3"]),
        ("x = 1", "x = 1", None, []),
        ("x = 1", "", "x = 1", ["x = 1"]),
        ("# a", "", "# a", []),
        ("# a", "", "# b", ["# b"]),
        (
            "x = ..." + CHECK_CALL,
            "x = 3" + CHECK_CALL,
            "x = ..." + CHECK_CALL,
            ["x = 3" + CHECK_CALL],
        ),
        ("x = 0" + CHECK_CALL, "x = 3", "x = 0" + CHECK_CALL.replace("5.1", "6.2"), ["x = 3"]),
        (
            "x = 0" + CHECK_CALL,
            "x = 3",
            "x = 1" + CHECK_CALL,
            ["x = 1" + CHECK_CALL, "NOTE", "x = 3"],
        ),
    ],
)
def test_merge_of_student_and_release_changes(
    publish_release, workspace, base, student, release, expected
):
    publish_release({"title": "# old", "cell": base})
    run_command("init", workspace)
    set_sources(workspace / A, cell=student)
    content_before = (workspace / A).read_bytes()
    publish_release({"title": "# new"} | ({"cell": release} if release else {}))
    assert f"{A}: updated" in run_command("update", workspace)
    assert read_sources(workspace / A) == ["# new", *expected]
    assert (workspace / "before-update" / "1" / A).read_bytes() == content_before
    files_after = read_files(workspace)
    assert "up to date" in run_command("update", workspace) and read_files(workspace) == files_after


def test_second_update_keeps_edits_and_both_backups(publish_release, workspace):
    publish_release({"a": "a = 1", "b": "b = 1"})
    run_command("init", workspace)
    set_sources(workspace / A, a="a = 9", b="b = 9")
    publish_release({"a": "a = 2", "b": "b = 1"})
    assert "Kept 2 cells of yours. Your version is beside" in run_command("update", workspace)
    publish_release({"a": "a = 3", "b": "b = 1"})
    run_command("update", workspace)
    assert read_sources(workspace / A) == ["NOTE", "a = 9", "a = 3", "b = 9"]
    assert read_sources(workspace / "before-update" / "1" / A) == ["a = 9", "b = 9"]
    assert read_sources(workspace / "before-update" / "2" / A) == [
        "NOTE",
        "a = 9",
        "a = 2",
        "b = 9",
    ]


def test_init_suggests_update_only_when_outdated(publish_release, workspace):
    publish_release({"a": "a = 1"}, {"b": "b = 1"})
    run_command("init", workspace)
    set_sources(workspace / A, a="a = 9")
    assert "mfcourse update" not in run_command("init", workspace)
    publish_release({"a": "a = 1"}, {"b": "b = 2"})
    output = run_command("init", workspace)
    assert "work in them: 01." in output and "newer version: 02." in output
    assert "mfcourse update" in output
    run_command("update", workspace)
    assert "mfcourse update" not in run_command("init", workspace)


def test_cells_are_matched_without_ids(publish_release, workspace):
    publish_release({"title": "# old", "code": "y = 1", "task": "x = ..." + CHECK_CALL})
    run_command("init", workspace)
    set_sources(workspace / A, task="x = 3" + CHECK_CALL)
    edit_cells(workspace / A, lambda cells: [cell.pop("id") for cell in cells])
    publish_release({"title": "# new", "code": "y = 2", "task": "x = ..." + CHECK_CALL})
    run_command("update", workspace)
    assert read_sources(workspace / A) == ["# new", "y = 2", "x = 3" + CHECK_CALL]


def test_current_copy_without_baseline_is_up_to_date(publish_release, workspace):
    publish_release({"title": "# a", "code": "y = 1"})
    run_command("init", workspace)
    (workspace / A).write_bytes((workspace / A).read_bytes().replace(b'"mfcourse"', b'"other"'))
    assert "up to date" in run_command("update", workspace)


def test_update_keeps_student_metadata_attachments_and_outputs(publish_release, workspace):
    publish_release({"title": "# old", "code": "y = 1"})
    run_command("init", workspace)
    image_cell = new_markdown_cell("![](attachment:a)", attachments={"a": {"image/png": "AAAA"}})
    executed = new_code_cell(
        "print('\ud83d')", outputs=[nbformat.v4.new_output("stream", text="hi")]
    )
    edit_cells(
        workspace / A, lambda cells: cells[0].update(metadata={"slideshow": {"slide_type": "skip"}})
    )
    edit_cells(workspace / A, lambda cells: cells.extend([image_cell, executed]))
    publish_release({"title": "# new", "code": "y = 2"})
    run_command("update", workspace)
    title, _, kept_image_cell, kept_code = notebook_io.read_notebook(workspace / A).cells
    assert (title.source, notebook_io.get_slide_type(title), kept_image_cell) == (
        "# new",
        "skip",
        image_cell,
    )
    assert (kept_code.source, kept_code.outputs) == (executed.source, executed.outputs)


@pytest.mark.slow
def test_student_cell_with_removed_name_does_not_stop_execution(publish_release, workspace):
    from nbclient import NotebookClient

    publish_release({"a": "old = 1", "b": "y = old", "c": "print(y)"})
    run_command("init", workspace)
    set_sources(workspace / A, b="y = old + 1")
    edit_cells(workspace / A, lambda cells: cells.insert(1, new_code_cell("old")))
    publish_release({"a": "new = 5", "b": "y = new", "c": "print(y)"})
    run_command("update", workspace)
    executed = NotebookClient(
        notebook_io.read_notebook(workspace / A), kernel_name="python3"
    ).execute()
    assert executed.cells[-1].outputs[0].text == "5\n"


def prepare_swapped_sections(publish_release, workspace):
    """Edit two lessons, then publish a release that swaps their cells and adds a lesson."""
    publish_release({"a": "# a", "x": "x = 0", "z": "z = 0"}, {"b": "# b", "y": "y = 0"})
    run_command("init", workspace)
    set_sources(workspace / A, x="x = 9")
    set_sources(workspace / B, y="y = 9")
    edit_cells(workspace / A, lambda cells: cells.append(new_code_cell("after_z")))
    publish_release(
        {"a": "# a", "y": "y = 0"}, {"b": "# b", "x": "x = 0"}, {"z": "z = 1", "c": "# c"}
    )


SWAPPED_SOURCES = ["# a", "y = 9", "# b", "x = 9", "z = 1", "after_z", "# c"]


def test_edits_move_with_their_section(publish_release, workspace):
    prepare_swapped_sections(publish_release, workspace)
    assert f"Moved 1 cell of yours to {C}" in run_command("update", workspace)
    assert read_all_sources(workspace) == SWAPPED_SOURCES


def test_moved_edits_merge_with_edits_in_destination(publish_release, workspace):
    publish_release({"a": "# a", "x": "x = 0"})
    run_command("init", workspace)
    set_sources(workspace / A, x="x = 8")
    publish_release({"a": "# a"}, {"x": "x = 0"})
    run_command("init", workspace)
    set_sources(workspace / B, x="x = 9")
    run_command("update", workspace)
    assert read_all_sources(workspace) == ["# a", "NOTE", "x = 9", "NOTE", "x = 8", "x = 0"]


@pytest.mark.parametrize("failure", [KeyboardInterrupt, OSError(28, "No space left")])
@pytest.mark.parametrize("write_count", range(9))
def test_interrupted_update_keeps_edits_and_can_be_resumed(
    publish_release, workspace, monkeypatch, write_count, failure
):
    prepare_swapped_sections(publish_release, workspace)
    remaining_writes = list(range(write_count))

    def fail_fsync(file):
        if not remaining_writes:
            os.truncate(file, 10)
            raise failure
        remaining_writes.pop()

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fail_fsync)
        run_command("update", workspace, exit_code=1)
    assert {"x = 9", "y = 9", "after_z"} <= set(read_all_sources(workspace))
    run_command("update", workspace)
    assert read_all_sources(workspace) == SWAPPED_SOURCES


def test_concurrently_saved_lesson_is_not_overwritten(publish_release, workspace, monkeypatch):
    prepare_swapped_sections(publish_release, workspace)
    monkeypatch.setattr(
        updating, "create_backup", lambda *_: set_sources(workspace / A, a="# just typed")
    )
    assert f"{A} is in use" in run_command("update", workspace, exit_code=1)
    assert {"# just typed", "x = 9", "y = 9"} <= set(read_all_sources(workspace))


def test_corrupt_lesson_is_reported_and_receives_no_cells(publish_release, workspace):
    prepare_swapped_sections(publish_release, workspace)
    (workspace / B).write_bytes(truncated := (workspace / B).read_bytes()[:-40])
    assert f"{B} cannot be read" in run_command("update", workspace, exit_code=1)
    assert (workspace / B).read_bytes() == truncated
    assert read_sources(workspace / A) == ["# a", "NOTE", "x = 9", "y = 0"]


def test_update_rejects_directory_without_lessons(workspace):
    assert "no lessons" in run_command("update", workspace, exit_code=1) and not workspace.exists()


def test_update_preserves_last_saved_lesson(publish_release, workspace):
    prepare_swapped_sections(publish_release, workspace)
    os.utime(workspace / B, (1e9, 1e9))
    run_command("update", workspace)
    assert scanning.scan_workspace(workspace).last_saved == workspace / A


def edit_randomly(cells, rng, typed_sources):
    """Edit, add, paste, delete, move and retype cells, and remove ids. Each edit is unique."""
    for _ in range(rng.randrange(12)):
        i, j, text = rng.randrange(len(cells)), rng.randrange(len(cells)), f"é{rng.random()}"
        match rng.randrange(7):
            case 0:
                cells[i]["source"] += text
            case 1:
                cells.insert(i, new_code_cell(text))
            case 2:
                cells.insert(j, cells[i] | {"source": rng.choice([text, ""]) + cells[i]["source"]})
            case 3 if len(cells) > 1:
                del cells[i]
            case 4:
                cells.insert(j, cells.pop(i))
            case 5:
                cells[i].pop("id", None)
            case 6:
                cells[i] = {"cell_type": "raw", "source": cells[i]["source"] + text}
    typed_sources += [cell["source"] for cell in cells if "é0." in cell["source"]]


@pytest.mark.parametrize("seed", range(60))
def test_random_edits_on_both_sides_are_preserved(publish_release, workspace, seed):
    rng, typed_sources = random.Random(seed), []

    def generate_lessons():
        lessons = [{f"title{i}": f"# {i}"} for i in range(3)]
        for key in rng.sample(range(20), 16):
            rng.choice(lessons)[f"c{key}"] = f"{'#x'[key % 2]}{key} = {rng.randrange(2)}"
        return lessons

    publish_release(*generate_lessons())
    run_command("init", workspace)
    for _ in range(2):
        typed_sources.clear()
        for name in (A, B, C):
            edit_cells(workspace / name, lambda cells: edit_randomly(cells, rng, typed_sources))
        publish_release(*generate_lessons())
        run_command("update", workspace)
        assert set(typed_sources) <= set(read_all_sources(workspace))
        for name in (A, B, C):
            nbformat.validate(json.loads((workspace / name).read_bytes()))
        files_after = read_files(workspace)
        assert (
            "up to date" in run_command("update", workspace)
            and read_files(workspace) == files_after
        )
    assert [copy.is_outdated for copy in scanning.scan_workspace(workspace).copies] == [False] * 3


@pytest.mark.parametrize(
    "metadata", [{}, {"mfcourse": None}, {"mfcourse": {"solutions": False, "cells": []}}]
)
def test_outdated_copy_without_baseline_is_updated(publish_release, workspace, metadata):
    publish_release({"title": "# a", "code": "y = 1", "task": "x = ..." + CHECK_CALL})
    run_command("init", workspace)
    set_sources(workspace / A, task="x = 3" + CHECK_CALL)
    raw = json.loads((workspace / A).read_bytes())
    (workspace / A).write_text(json.dumps(raw | {"metadata": metadata}), "utf-8")
    publish_release(
        {"title": "# a", "text": "# new", "code": "y = 2", "task": "x = ..." + CHECK_CALL}
    )
    assert f"{A}: updated" in run_command("update", workspace)
    assert read_sources(workspace / A) == [
        *("# a", "# new", "NOTE", "y = 1", "y = 2"),
        *("x = ..." + CHECK_CALL, "NOTE", "x = 3" + CHECK_CALL),
    ]
    assert "up to date" in run_command("update", workspace)


@pytest.mark.parametrize(("newline", "suffix"), [("\r\n", ""), ("\n", "\n"), ("\r\n", "\r\n")])
def test_line_endings_are_not_modifications(publish_release, workspace, newline, suffix):
    def convert_line_endings(cells):
        for cell in cells:
            cell["source"] = cell["source"].replace("\n", newline) + suffix

    publish_release({"title": "# a\nold", "code": "y = 1\nz = 1", "task": "x = ..." + CHECK_CALL})
    run_command("init", workspace)
    edit_cells(workspace / A, convert_line_endings)
    assert "your work" not in run_command("init", workspace)
    publish_release(
        cells := {"title": "# a\nnew", "code": "y = 2\nz = 1", "task": "x = 0" + CHECK_CALL}
    )
    run_command("update", workspace)
    assert read_sources(workspace / A) == list(cells.values())


def test_release_without_cell_ids_is_up_to_date(release_directory, workspace):
    cells = [{"cell_type": "code", "source": "x = 1"}] * 2
    (release_directory / A).write_text(json.dumps({"nbformat": 4, "cells": cells}), "utf-8")
    run_command("init", workspace)
    assert "up to date" in run_command("update", workspace)
