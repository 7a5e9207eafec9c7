"""`mfcourse site` and its output directory. These tests fetch nothing."""

import pytest

from mfcourse_cli.site import deployment
from tests.mfcourse_cli.notebook_factory import make_code_cell, make_markdown_cell, save_notebook
from tests.mfcourse_cli.workspace.helpers import read_files


@pytest.mark.slow
def test_build_without_dependencies_reports_missing_features(run_site_command, tmp_path):
    cells = (
        make_code_cell("import mfcourse as mf"),
        make_code_cell('error = ...\nmf.exercise("5.2").check(error)'),
    )
    result = run_site_command(
        save_notebook(tmp_path / "one.ipynb", *cells), "--repository", "https://example.org/a_b"
    )
    assert result.exit_code == 0, result.output
    assert "cannot be checked in the page: npm is not installed" in result.output
    assert "no search: pip is not installed" in result.output
    page = (tmp_path / "out" / "one.html").read_text("utf-8")
    assert '"isCheckable": false' in page and "Hint 1" in page and ">Search<" not in page
    assert '"https://example.org/a_b"' in (tmp_path / "out" / "install.html").read_text("utf-8")
    assert not list((tmp_path / "cache").iterdir())


@pytest.mark.slow
def test_rebuild_replaces_only_files_of_previous_build(run_site_command, tmp_path):
    output_directory = tmp_path / "out"
    notebook = save_notebook(tmp_path / "one.ipynb", make_markdown_cell("# One"))
    assert run_site_command(notebook, "--strict").exit_code == 1
    (output_directory / "CNAME").write_text("mine")
    (tmp_path / "outside").write_text("mine")
    with (output_directory / deployment.MANIFEST_FILENAME).open("a") as manifest:
        manifest.write("\n../outside")
    notebook = save_notebook(tmp_path / "two.ipynb", make_markdown_cell("# Two", "skip"))
    assert run_site_command(notebook).exit_code == 0
    assert (output_directory / "CNAME").exists() and (tmp_path / "outside").exists()
    assert [file.name for file in output_directory.rglob("*two*")] == ["two.html", "two.ipynb"]
    assert not list(output_directory.rglob("one.*"))

    files_before = read_files(output_directory)
    result = run_site_command(save_notebook(tmp_path / "two.ipynb", make_code_cell("1 / 0")))
    assert result.exit_code == 1 and "ZeroDivisionError" in result.output
    assert read_files(output_directory) == files_before


@pytest.mark.parametrize("name", ["index.html", "notebooks/one.ipynb"])
def test_build_never_overwrites_foreign_file(run_site_command, tmp_path, name):
    (foreign_file := tmp_path / "out" / name).parent.mkdir(parents=True)
    foreign_file.write_text("mine")
    result = run_site_command(save_notebook(tmp_path / "one.ipynb", make_markdown_cell("# One")))
    assert result.exit_code == 1 and "not from an earlier build" in result.output
    assert read_files(tmp_path / "out") == {foreign_file: b"mine"}


def test_build_rejects_duplicate_page_names(run_site_command, tmp_path):
    result = run_site_command(save_notebook(tmp_path / "Index.ipynb", make_markdown_cell("# One")))
    assert result.exit_code == 1 and "Rename" in result.output
