"""Page interactions, on a site built from an instructor's two small notebooks."""

import re
from types import SimpleNamespace

import nbformat
import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from mfcourse_cli.main import main
from tests.browser.site import site_driver
from tests.browser.site.site_driver import PHONE, visit_page, visit_page_in_firefox
from tests.mfcourse_cli.notebook_factory import (
    EXPLORER_SOURCE,
    LOCAL_EXERCISE_SOURCE,
    MARKUP_TEXT,
    make_code_cell,
    make_markdown_cell,
    save_notebook,
)
from tools import lab
from tools.pages import open_page, serve_site, submit_answer

pytestmark = pytest.mark.browser
FIRST_PAGE = "week%20%231.html"
TRUNCATE_SOURCE = "def truncate(U, s, Vt, k):\n    return (U[:, :k] * s[:k]) @ Vt[:k]"
VARIABLES_SOURCE = """
import numpy as np
import pandas as pd
from numpy.linalg import norm

import mfcourse as mf

dropped = np.array([4, 3])
f = mf.svd(np.diag([12.0, 4, 3]))
table = pd.DataFrame({"a": [5.0]})
words = pd.Series(["one"])
password = "hunter" + "2"
rng = np.random.default_rng(0)


def length():
    return norm(dropped)
"""
MODULE_EXERCISE_SOURCE = """
from mfcourse.exercises.checker import define
from mfcourse.exercises.verdicts import Wrong

@define("2.9", "double", solution="double = 2 * 21", hints=["Multiply."])
def check_double(answer, expected):
    if answer != expected:
        raise Wrong("Double 21.")
    return "Doubled."
"""


@pytest.fixture(scope="module")
def site(npm, tmp_path_factory):
    directory = tmp_path_factory.mktemp("instructor")
    save_notebook(
        directory / "week #1.ipynb",
        make_markdown_cell("# 01 · Small & early\n\n**Why a < b?**", "slide"),
        make_markdown_cell(
            "A **basis**, lesson 02, [a part](later.ipynb#A-Part) and [a file](marks.csv)."
        ),
        make_code_cell(VARIABLES_SOURCE + EXPLORER_SOURCE),
        make_markdown_cell("**Teaching note.** Quokka.", "notes"),
        make_code_cell("secret = 31337", "notes"),
        make_markdown_cell("## A slider\n\n$$" + " + ".join(["x_i^2"] * 40) + "$$", "slide"),
        make_markdown_cell(
            "$" + " + ".join(["x"] * 50) + "$\n\n" + "|a" * 12 + "|\n" + "|-" * 12 + "|\n"
        ),
        make_markdown_cell("**Predict, then slide** both.", "skip"),
        make_code_cell('make_dot_explorer(Slider("x", range(9), 2), {"high": {"y": 0.9}})'),
        make_code_cell(
            'def truncate(U, s, Vt, k):\n    return ...\n\nmf.exercise("5.1").check(truncate)'
        ),
        make_markdown_cell("Use `length()`, `f`, `table`, `words` or `rng`.", "skip"),
        make_code_cell('error = ...\n\nmf.exercise("5.2").check(error)', "skip"),
        make_code_cell("dropped = np.array([0])", "skip"),
        make_code_cell('centred_times = ...\n\nmf.exercise("11.6").check(centred_times)', "skip"),
    )
    (directory / "more_checks.py").write_text(MODULE_EXERCISE_SOURCE, encoding="utf-8")
    save_notebook(
        directory / "later.ipynb",
        make_markdown_cell("# 02 · Later\n\n## A part\n\nA zebra `<img src=x>` grazes."),
        make_code_cell("from more_checks import check_double\nROW_COUNT = 300"),
        make_code_cell(LOCAL_EXERCISE_SOURCE),
        make_code_cell("numbers = 7000\n\ncheck_storage.check(numbers)"),
        make_code_cell("double = ...\n\ncheck_double.check(double)"),
    )
    notebooks = [str(directory / name) for name in ("week #1.ipynb", "later.ipynb")]
    result = CliRunner().invoke(
        main, ["site", *notebooks, "-o", str(directory / "a site"), "--strict"]
    )
    assert result.exit_code == 0, result.output
    with serve_site(directory / "a site") as url:
        yield SimpleNamespace(url=url, directory=directory / "a site", output=result.output)


@pytest.fixture
def page(site, browser):
    with visit_page(browser, site.url, FIRST_PAGE) as page:
        yield page


@pytest.fixture
def phone(site, browser):
    with visit_page(browser, site.url, FIRST_PAGE, PHONE, has_touch=True, is_mobile=True) as page:
        yield page


def locate_exercise(page, name):
    return page.get_by_role("group", name=f"Exercise {name}")


def assert_contains_text(locator, text):
    expect(locator).to_contain_text(text, timeout=lab.TIMEOUT_SECONDS * 1000)


def test_build_detects_exercises_that_need_the_notebook(site, page):
    assert "Exercise 11.6 needs the notebook" in site.output and "4 of 5 exercises" in site.output
    expect(locate_exercise(page, "11.6").get_by_role("link", name="the notebook")).to_be_visible()
    expect(locate_exercise(page, "11.6").get_by_role("button", name="Check")).to_have_count(0)
    expect(locate_exercise(page, "5.1").get_by_role("link")).to_have_count(0)


def test_no_file_contains_a_teaching_note(site):
    for file in [*site.directory.rglob("*.html"), *site.directory.rglob("*.ipynb")]:
        assert not re.search(r"Quokka|\b31337\b", file.read_text("utf-8")), file


def test_links_lead_to_lessons_sections_and_the_glossary(page):
    text = page.locator(".text > p").first
    links = {link.inner_text(): link.get_attribute("href") for link in text.locator("a").all()}
    assert links == {
        "basis": "glossary.html#basis",
        "lesson 02": "later.html",
        "a part": "later.html#a-part",
    }
    page.get_by_role("link", name="Slides").click()
    page.wait_for_selector("body.ready .explorer img", state="attached")


def test_answer_resolves_lesson_variables_and_earlier_answers(page):
    assert not page.workers
    assert submit_answer(page, "5.1", TRUNCATE_SOURCE + "\nmine = 5")[0] == "right"
    for expression in [
        "length()",  # with `dropped` as it was at this cell
        "norm(f.s[1:])",
        "table.to_numpy()[0, 0]",
        "mine",
        "rng.integers(5, 6)",
        "norm(f.approx(3) - truncate(*f, 1))",
        "mf.load_image('brick', color=True).ndim + 2",
        "mf.denoise(rng.random((40, 40, 3))).ndim + 2",
    ]:
        assert submit_answer(page, "5.2", f"error = {expression}")[0] == "right", expression
    assert submit_answer(page, "5.2", "dropped *= 2\nerror = length()")[0] == "wrong"
    assert submit_answer(page, "5.2", "error = length()")[0] == "right"
    for text, expected_text in {
        "secret": "'secret' is not defined",
        "password": "notebook only",
        "words": "notebook only",
        "mf.load_image('mine.jpg')": "notebook only",
        "table.mean()": "NumPy alone",
        "import scipy": "NumPy alone",
        "x = 1\ny = 1 / 0": "ZeroDivisionError in line 2, y = 1 / 0",
        "x = (": "SyntaxError in line 1",
        "exit()": "SystemExit",
        "input()": "EOFError",
        "def f(): f()\nf()": "RecursionError",
    }.items():
        status, message = submit_answer(page, "5.2", text)
        assert status == "crashed" and expected_text in message, message
    assert submit_answer(page, "5.2", "error = ...") == (
        "blank",
        "Not answered yet. Replace the ..., and press Check.",
    )
    status, message = submit_answer(page, "5.2", "for i in range(10**5): print(i)\nerror = 5")
    assert status == "right" and len(message) < 11_000

    tag = "<img src=x onerror=alert(1)>"
    _, message = submit_answer(page, "5.2", f"print({tag!r})\nraise ValueError('`{tag}` {tag}')")
    assert message.count(tag) >= 3 and not page.locator(".exercise img").count()


def test_stop_ends_infinite_loop_and_keeps_its_output(page):
    exercise = locate_exercise(page, "5.2")
    exercise.get_by_role("textbox").fill("print('first step')\nwhile True: pass")
    exercise.get_by_role("button", name="Check").dblclick()
    expect(exercise.get_by_role("progressbar")).to_be_visible()
    assert_contains_text(exercise, "Checking")
    page.wait_for_timeout(1000)  # the worker is busy, so no event signals its first `print`
    exercise.get_by_role("button", name="Stop").click()
    assert_contains_text(exercise, "Stopped.")
    assert_contains_text(exercise.locator(".printed"), "first step")
    assert submit_answer(page, "5.2", "error = 5")[0] == "right"


def test_keyboard_can_edit_check_and_download_answer(site, page, tmp_path):
    exercise = locate_exercise(page, "5.1")
    exercise.get_by_role("textbox").focus()
    page.keyboard.press("Tab")  # Tab moves the focus until something is typed
    expect(exercise.get_by_role("button", name="Check")).to_be_focused()
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("ControlOrMeta+a")
    first, second = TRUNCATE_SOURCE.split("\n    ")
    page.keyboard.type(first)
    for key in ("Enter", "Shift+Tab", "Tab", "Tab", "Backspace"):
        page.keyboard.press(key)
    page.keyboard.type(second)
    page.keyboard.press("Shift+Enter")
    assert_contains_text(exercise, "Right.")
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    expect(exercise.get_by_role("button", name="Check")).to_be_focused()

    open_page(other_page := page.context.new_page(), site.url + FIRST_PAGE)
    locate_exercise(other_page, "11.6").get_by_role("textbox").fill(f"# {MARKUP_TEXT}")
    expect(locate_exercise(page, "11.6").get_by_role("textbox")).to_have_value(f"# {MARKUP_TEXT}")
    page.reload()
    expect(exercise.get_by_role("textbox")).to_have_value(TRUNCATE_SOURCE)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the notebook").press("Enter")
    assert download.value.suggested_filename == "week #1.ipynb"
    notebook = nbformat.read(download.value.path(), 4)
    nbformat.validate(notebook)
    assert [cell.source for cell in notebook.cells if ".check(" in cell.source] == [
        f'{TRUNCATE_SOURCE}\n\nmf.exercise("5.1").check(truncate)',
        'error = ...\n\nmf.exercise("5.2").check(error)',
        f'# {MARKUP_TEXT}\n\nmf.exercise("11.6").check(centred_times)',
    ]
    open_page(other_page, site.url)
    assert_contains_text(other_page.locator(".lessons"), "1 of 3 solved")

    exercise.get_by_role("button", name="Reset").click()  # Playwright dismisses the confirmation
    expect(exercise.get_by_role("textbox")).to_have_value(TRUNCATE_SOURCE)
    page.once("dialog", lambda dialog: dialog.accept())
    exercise.get_by_role("button", name="Reset").click()
    expect(exercise.get_by_role("textbox")).to_have_value(re.compile(r"return \.\.\.$"))
    expect(other_page.locator(".lessons")).not_to_contain_text("solved")


def test_storage_failure_shows_warning(page):
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full') } }")
    locate_exercise(page, "5.2").get_by_role("textbox").fill("error = 1")
    assert_contains_text(page.get_by_role("alert"), "will not keep your answer")


def test_hints_are_revealed_incrementally(page):
    exercise = locate_exercise(page, "5.1")
    expect(exercise.locator(".help:visible, .solution:visible")).to_have_count(0)
    exercise.get_by_role("button", name="Hint").click()
    expect(exercise.locator(".help:visible")).to_have_count(1)
    exercise.get_by_role("button", name="Solution").click()
    assert_contains_text(exercise.locator(".solution:visible"), "def truncate")


def test_frames_load_lazily_and_recover_from_network_failure(page):
    request_count_script = (
        "performance.getEntriesByType('resource').filter(e => /frames/.test(e.name)).length"
    )
    assert page.evaluate(request_count_script) <= 2
    caption, slider = page.locator(".mf-caption"), page.get_by_role("slider", name="x")
    expect(caption).to_have_text(f"2, 0.5: {MARKUP_TEXT}")
    assert_contains_text(page.locator(".edition-note"), "not this page, to change “y”.")
    page.context.set_offline(True)
    slider.press("End")
    assert_contains_text(page.locator(".mf-notice"), "could not be loaded")
    expect(slider).to_have_value("2")
    assert "could not be loaded" in submit_answer(page, "5.2", "error = 5")[1]
    page.context.set_offline(False)
    slider.press("End")
    page.get_by_role("button", name="high").click()
    assert_contains_text(caption, "8, 0.9")
    expect(page.locator(".mf-notice")).to_be_empty()


def test_search_finds_a_section_and_shows_it_as_text(page):
    page.keyboard.press("/")
    page.keyboard.type("zebra")
    assert_contains_text(page.locator(".search li"), "<img src=x>")
    assert not site_driver.find_accessibility_violations(page)
    page.keyboard.press("Enter")
    page.wait_for_url("**/later.html#a-part")
    page.get_by_role("button", name="Search").click()
    page.get_by_role("searchbox").fill("hunter")
    page.locator(".search li a").first.click()
    page.wait_for_url(f"**/{FIRST_PAGE}")


def test_theme_copying_and_print(page):
    page.context.grant_permissions(["clipboard-read"])
    page.get_by_role("button", name="Copy").first.press("Enter")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied.strip().splitlines() == (VARIABLES_SOURCE + EXPLORER_SOURCE).strip().splitlines()
    page.get_by_role("button", name="Dark theme").click()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 25, 31)")
    page.emulate_media(media="print")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    expect(
        page.locator(":is(nav, button, textarea):visible:not([aria-pressed=true])")
    ).to_have_count(0)


def test_by_touch_on_a_phone(phone):
    assert phone.evaluate(
        site_driver.FIND_DEFECTS_SCRIPT
    ) == [] and not site_driver.find_accessibility_violations(phone)
    slider = phone.get_by_role("slider", name="x")
    slider.tap(position={"x": slider.bounding_box()["width"] - 3, "y": 12})
    assert_contains_text(phone.locator(".mf-caption"), "8, 0.5")
    phone.get_by_role("button", name="Enlarge").tap()
    assert phone.locator(".mf-picture").bounding_box()["width"] > 700
    assert phone.evaluate(site_driver.FIND_DEFECTS_SCRIPT) == []
    phone.get_by_role("button", name="Contents").tap()
    phone.get_by_role("navigation", name="Contents").get_by_role("link", name="Later").tap()
    phone.wait_for_url("**/later.html")


def test_by_touch_in_firefox(site, tab):
    def tap_element(selector, x_fraction=0.5):
        x, y = tab.evaluate(
            """([selector, along]) => {
                const target = document.querySelector(selector);
                target.scrollIntoView({block: 'center'});
                const box = target.getBoundingClientRect();
                return [box.left + along * box.width, box.top + box.height / 2].map(Math.round);
            }""",
            [selector, x_fraction],
        )
        steps = [{"type": "pointerMove", "x": x, "y": y}]
        steps += [{"type": action, "button": 0} for action in ("pointerDown", "pointerUp")]
        pointer = {"type": "pointer", "id": "finger", "parameters": {"pointerType": "touch"}}
        tab.send_command(
            "input.performActions", context=tab.context, actions=[pointer | {"actions": steps}]
        )

    def wait_for_text(selector, text):
        script = "([part, text]) => document.querySelector(part).textContent.includes(text)"
        tab.wait_for_function(script, [selector, text])

    with visit_page_in_firefox(tab, site.url, FIRST_PAGE):
        assert tab.evaluate(site_driver.FIND_DEFECTS_SCRIPT) == []
        tap_element(".mf-controls > .mf-buttons button:last-child")
        tap_element("[type=range]", 0.99)
        wait_for_text(".mf-caption", "8, 0.9")
        tap_element(".check")
        wait_for_text(".result", "Not answered yet.")
        assert submit_answer(tab, "5.2", "error = length()")[0] == "right"
        tap_element(".find")
        for letter in "zebra":
            tab.keyboard.press(letter)
        wait_for_text(".search ul", "grazes")


def test_instructors_exercises_are_checked_in_the_page(site, browser):
    with visit_page(browser, site.url, "later.html") as page:
        exercise = locate_exercise(page, "5.8")
        expect(exercise.get_by_role("textbox")).to_have_value("numbers = ...")
        assert "(300 + 400)" not in page.locator("main").inner_text()
        assert "whole matrix" in submit_answer(page, "5.8", "numbers = 120_000")[1]
        assert submit_answer(page, "5.8", "numbers = 7000")[0] == "right"
        expect(exercise.locator(".solved")).to_be_visible()
        assert submit_answer(page, "5.8", "numbers = 1")[0] == "wrong"
        expect(exercise.locator(".solved")).to_be_hidden()
        assert submit_answer(page, "2.9", "double = 41") == ("wrong", "Not yet. Double 21.")
        assert submit_answer(page, "2.9", "double = 42")[0] == "right"


@pytest.mark.parametrize(
    ("query", "expected_url"),
    [
        ("Eckart-Young", r"theorems\.html#eckartyoung"),
        ("eckart young", r"theorems\.html#eckartyoung"),
        ("null space", r"glossary\.html#null-space"),
        ("zebras", r"later\.html#a-part"),
        ("zeb", r"later\.html#a-part"),
    ],
)
def test_first_search_result_links_to_the_entry(page, query, expected_url):
    page.keyboard.press("/")
    page.get_by_role("searchbox").fill(query)
    assert_contains_text(page.locator(".search [role=status]"), query)
    expect(page.locator(".search li a").first).to_have_attribute("href", re.compile(expected_url))


def test_search_does_not_match_a_prefix_of_the_query(page):
    page.keyboard.press("/")
    page.get_by_role("searchbox").fill("Kalman")
    assert_contains_text(page.locator(".search [role=status]"), "No pages have “Kalman”")
