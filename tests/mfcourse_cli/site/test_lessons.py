"""What the site publishes from an instructor's notebook, and what it withholds."""

import pickle
import zlib

import pytest
from bs4 import BeautifulSoup

import mfcourse as mf
from mfcourse_cli.site.exercise_cells import create_stub, find_released_stub
from mfcourse_cli.site.free_names import find_free_variables, find_identifiers_in_markdown
from mfcourse_cli.site.lessons import execute_lesson
from mfcourse_cli.workspace import baseline
from tests.mfcourse_cli.notebook_factory import (
    LOCAL_EXERCISE_SOURCE,
    make_code_cell,
    make_display_output,
    make_markdown_cell,
    save_notebook,
)

CHECK_5_2 = '\n\nmf.exercise("5.2").check(error)'
VARIABLES_SOURCE = """import numpy as np
import mfcourse as mf

marks = {"student": "private".upper()}
get_mark = marks.get
settings = {"k": 1}
rng = np.random.default_rng(0)
ROW_COUNT = 300
"""


def load_values(directory):
    return [pickle.loads(zlib.decompress(path.read_bytes())) for path in directory.iterdir()]


@pytest.mark.slow
def test_site_publishes_only_required_values_and_blank_exercises(run_site_command, tmp_path):
    (tmp_path / "linked.csv").write_text("1,2")
    (tmp_path / "unlinked.csv").write_text("PRIVATE")
    path = save_notebook(
        tmp_path / "one.ipynb",
        make_code_cell(VARIABLES_SOURCE),
        make_code_cell('settings["note"] = "PRIVATE"', "notes"),
        make_code_cell("settings", outputs=[make_display_output(text_plain="PRIVATE")]),
        make_markdown_cell("Ignore the marks. Use `settings` and [these data](linked.csv)."),
        make_code_cell("error = 31337" + CHECK_5_2),
        make_code_cell(f'{mf.exercise("5.1").code}\n\nmf.exercise("5.1").check(truncate)'),
        make_code_cell(LOCAL_EXERCISE_SOURCE + "numbers = 7e3\ncheck_storage.check(numbers)"),
        make_code_cell("print(error, numbers)"),
    )
    result = run_site_command(path)
    assert result.exit_code == 0, result.output
    assert "the answers to 5.1, 5.2, 5.8 are published blank" in result.output

    site = tmp_path / "out"
    values = load_values(site / "assets/values")
    assert [value for value in values if not callable(value)] in ([{"k": 1}, 300], [300, {"k": 1}])
    assert "PRIVATE" not in repr([getattr(value, "__self__", None) for value in values])
    for name in ("one.html", "slides/one.html", "notebooks/one.ipynb"):
        text = (site / name).read_text("utf-8")
        assert not any(word in text for word in ("PRIVATE", "31337", "7000.0", "= 7e3")), name
    page = BeautifulSoup((site / "one.html").read_bytes(), "html.parser")
    expected_stubs = [find_released_stub("5.2"), find_released_stub("5.1"), "numbers = ..."]
    assert [pre.text for pre in page.select(".editor pre")] == expected_stubs
    assert "(300 + 400)" in page.select(".solution[hidden]")[-1].extract().text
    assert "(300 + 400)" not in page.main.text
    assert page.select_one(".text a[download]")["href"] == "notebooks/linked.csv"
    assert {path.name for path in (site / "notebooks").iterdir()} == {"linked.csv", "one.ipynb"}


@pytest.mark.slow
def test_released_cells_publish_every_variable(tmp_path, monkeypatch):
    cells = [make_code_cell(VARIABLES_SOURCE), make_code_cell("error = ..." + CHECK_5_2)]
    source_hash = baseline.fingerprint_cell(cells[0]).source_hash
    monkeypatch.setattr(baseline, "load_released_source_hashes", lambda: {source_hash})
    lesson = execute_lesson(save_notebook(tmp_path / "one.ipynb", *cells), tmp_path / "work")
    names = lesson.exercises[cells[1].id].names
    assert all(names[name]["file"] for name in ("marks", "settings", "rng", "ROW_COUNT"))
    assert not lesson.warnings


@pytest.mark.slow
def test_wrong_answer_is_published_only_as_tagged_starter_code(tmp_path):
    attempt, starter = (f"numbers = {n}\ncheck_storage.check(numbers)" for n in (31337, 120_000))
    cells = [
        make_code_cell(LOCAL_EXERCISE_SOURCE + attempt),
        make_code_cell(starter, "skip", "starter-code"),
    ]
    lesson = execute_lesson(save_notebook(tmp_path / "one.ipynb", *cells), tmp_path / "work")
    for notebook in (lesson.notebook, lesson.download):
        assert "31337" not in str(notebook) and notebook.cells[-1].source == starter


def test_create_stub_keeps_function_signature():
    assert create_stub("f", "import math\ndef f(x, k=2):\n    return x") == (
        "def f(x, k=2):\n    return ..."
    )


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("a = b + 1\nc = a", {"b"}),
        ("a = a + 1", {"a"}),
        ("a -= 1", {"a"}),
        ("for i in rows:\n    total = i", {"rows"}),
        ("def f(x, k=default):\n    y = x\n    return [y * z for z in data]", {"default", "data"}),
        ("@decorate\ndef f():\n    return f()", {"decorate"}),
        ("a = (", set()),
    ],
)
def test_find_free_names(code, expected):
    assert find_free_variables(code) == expected


def test_find_mentioned_names_ignores_prose_and_attributes():
    markdown = r"Use marks, `table.values` and $AB^\top + \text{sum}$."
    assert find_identifiers_in_markdown(markdown) == {"table", "A", "B"}
