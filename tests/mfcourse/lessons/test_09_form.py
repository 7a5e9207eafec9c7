"""The rating form in real JupyterLab, by keyboard."""

import nbformat
import pytest
from playwright.sync_api import expect

from tools import lab

pytestmark = pytest.mark.browser
expect.set_options(timeout=60_000)
CODE = """import mfcourse as mf
from mfcourse.files.films import film_names

ratings = mf.load_ratings()
mf.explore.recommender(mf.fit(ratings.assign(item=ratings.item.map(film_names()))))"""


def test_rate_by_keyboard_upload_run_again_and_open_a_second_tab(tmp_path):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(CODE)])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, tmp_path / "form.ipynb")
    export = tmp_path / "export.csv"
    export.write_text("Name,Year,Rating\nThe Matrix,1999,4.5\n<b>$x$ & $y$,2021,4\n", "utf-8")
    with lab.start_server(tmp_path) as server, lab.launch_chromium() as browser:
        page = lab.open_notebook(browser, server, "form.ipynb")
        lab.execute_command(page, "notebook:run-all-cells")
        cell = lab.find_cell(page, "recommender")
        cell.get_by_label("search").focus()
        for n, (typed, year) in enumerate([("alien", "1979"), ("blade run", "1982")], start=1):
            page.keyboard.type(typed)
            expect(cell.get_by_label("film", exact=True).locator(":checked")).to_contain_text(year)
            for key in "Tab", "Tab", "5", "Shift+Tab", "Shift+Tab":
                page.keyboard.press(key)
            expect(cell).to_contain_text(f"From {n} rating")
        expect(cell.get_by_role("table")).to_contain_text("Aliens (1986)")

        with page.expect_file_chooser() as chooser:
            cell.get_by_role("button", name="Upload").click()
        chooser.value.set_files(export)
        expect(cell.get_by_text("Added 1 rating")).to_be_visible()
        expect(cell).to_contain_text("From 3 ratings")
        expect(cell).to_contain_text('"<b>$x$ & $y$ (2021)" is too new')
        lab.execute_command(page, "notebook:clear-all-cell-outputs")
        lab.execute_command(page, "notebook:run-all-cells")
        expect(cell).to_contain_text("From 3 ratings")

        second_page = lab.open_notebook(browser, server, "form.ipynb")  # shares the kernel
        lab.execute_command(second_page, "notebook:run-all-cells")
        second_cell = lab.find_cell(second_page, "recommender")
        expect(second_cell).to_contain_text("From 3 ratings")
        for count, tab, title in (4, cell, "toy story"), (5, second_cell, "casablanca"):
            tab.get_by_label("search").fill(title)
            expect(tab.get_by_label("film", exact=True).locator(":checked")).to_contain_text(
                title, ignore_case=True
            )
            tab.get_by_label("stars", exact=True).select_option(label="4 ★")
            expect(tab).to_contain_text(f"From {count} ratings")
