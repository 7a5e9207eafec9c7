"""Portable explorers on a page, where Pyodide computes their frames."""

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

import mfcourse as mf
from mfcourse_cli.main import main
from tests.browser.site.site_driver import PHONE, find_accessibility_violations, visit_page
from tests.mfcourse_cli.notebook_factory import make_code_cell, make_markdown_cell, save_notebook
from tools import lab
from tools.pages import serve_site

pytestmark = pytest.mark.browser
expect.set_options(timeout=60_000)
PAGE_NAME = "plane.html"
PLANES_SOURCE = "mf.plots.planes({name: mf.plots.Scene(show='grid') for name in 'ab'}, 'Grids.')"


@pytest.fixture(scope="module")
def site_url(npm, tmp_path_factory):
    directory = tmp_path_factory.mktemp("live")
    save_notebook(
        directory / "plane.ipynb",
        make_markdown_cell("# The plane", "slide"),
        make_code_cell("import mfcourse as mf\nmf.explore.eigenvectors([[1, 1], [0, 2]])"),
        make_code_cell(PLANES_SOURCE),
    )
    arguments = ["site", str(directory / "plane.ipynb"), "-o", str(directory / "site"), "--strict"]
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 0, result.output
    with serve_site(directory / "site") as url:
        yield url


@pytest.fixture(scope="module")
def explorer():
    return mf.explore.eigenvectors([[1, 1], [0, 2]])


def assert_shows_frame(page, explorer, **values):
    expect(page.locator(".mf-caption")).to_have_text(explorer.frame(**values).caption)
    lab.wait_until_idle(page)


def type_value(page, label, text):
    page.get_by_label(f"{label}, typed").fill(text)
    page.keyboard.press("Enter")


def test_presets_need_no_python_and_failed_load_can_be_retried(site_url, browser, explorer):
    with visit_page(browser, site_url, PAGE_NAME) as page:
        assert_shows_frame(page, explorer)
        page.get_by_role("slider", name="angle of v").hover()
        assert not page.workers
        held_requests = []
        page.context.route("**/*.bin", lambda route: held_requests.append(route))
        type_value(page, "a, top left", "3")
        expect(page.get_by_role("progressbar")).to_be_visible()
        page.get_by_role("button", name="shear").click()
        assert_shows_frame(page, explorer, **explorer.presets["shear"])

        type_value(page, "a, top left", "3")
        (route,) = held_requests
        route.abort()
        expect(page.locator(".mf-notice")).to_contain_text("could not be loaded")
        expect(page.get_by_label("a, top left, typed")).to_have_value("1")
        page.context.unroute("**/*.bin")

        for label, text in ("a, top left", "3"), ("b, top right", "1/4"), ("angle of v", "−45°"):
            type_value(page, label, text)
        assert_shows_frame(page, explorer, a=3, b=0.25, c=0, d=1, angle=-45)
        expect(page.locator(".mf-notice")).to_be_empty()
        expect(page.get_by_role("progressbar")).to_have_count(0)


def test_phone_stacks_sections_and_drags_by_touch(site_url, browser, explorer):
    with visit_page(browser, site_url, PAGE_NAME, PHONE, has_touch=True, is_mobile=True) as page:
        plane, panel = (section.bounding_box() for section in page.locator(".mf-section").all())
        assert plane["width"] > 360 and panel["y"] >= plane["y"] + plane["height"] - 1
        scenes = page.get_by_alt_text("Grids.").bounding_box()
        assert scenes["height"] > scenes["width"]
        expect(page.get_by_role("button", name="Enlarge")).to_have_count(0)

        v, first_column, second_column = (
            page.get_by_role("slider", name=name, exact=True)
            for name in ("v", "column 1", "column 2")
        )
        v.scroll_into_view_if_needed()
        (x, y), (_, top) = (
            lab.get_element_centre(first_column),
            lab.get_element_centre(second_column),
        )
        lab.drag_pointer(page, lab.get_element_centre(v), (x, y), touch=True)
        assert_shows_frame(page, explorer, angle=0)
        lab.drag_pointer(page, (x, y), (x, (y + top) / 2), touch=True)  # v now lies on column 1
        assert_shows_frame(page, explorer, angle=45)
        first_column.press("ArrowUp")
        assert_shows_frame(page, explorer, angle=45, c=0.1)
        assert find_accessibility_violations(page) == []
