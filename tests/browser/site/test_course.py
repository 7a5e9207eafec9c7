"""The site of the released lessons, built once. With `-k 05` it holds that lesson alone."""

import json
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

import numpy as np
import pytest
from bs4 import BeautifulSoup
from PIL import Image
from playwright.sync_api import expect

import mfcourse as mf
from mfcourse.lessons.lesson09.rating_store import RatingStore
from mfcourse_cli import notebook_io
from mfcourse_cli.site import builder
from tests.browser.site import site_driver
from tests.browser.site.site_driver import LAPTOP, PHONE, visit_page, visit_page_in_firefox
from tests.instruction_audit import (
    find_impossible_page_instructions,
    find_impossible_slide_instructions,
)
from tests.lesson_runs import LESSONS, parametrize_lessons
from tools.pages import LOADED_BYTES_SCRIPT, serve_site, submit_answer

pytestmark = pytest.mark.browser

RESERVED_PAGES = [
    page
    for page in builder.RESERVED_FILENAMES
    if page not in builder.REFERENCE_SOURCES or builder.REFERENCE_SOURCES[page].exists()
]
every_lesson = parametrize_lessons("number", LESSONS)


@pytest.fixture(scope="module")
def site(request, npm, lesson_run, tmp_path_factory):
    items = [item for item in request.session.items if item.path == request.path]
    selected_numbers = {
        item.callspec.params.get("number") for item in items if hasattr(item, "callspec")
    }
    numbers = sorted(selected_numbers - {None}) or list(LESSONS)[:1]
    # In reverse order, because another worker may be running the decks' tests in order.
    runs = [lesson_run(LESSONS[number]) for number in reversed(numbers)][::-1]
    directory = tmp_path_factory.getbasetemp() / "site"
    report = builder.build_site(runs, directory)
    with serve_site(directory) as url:
        yield SimpleNamespace(directory=directory, url=url, report=report, numbers=numbers)


def get_page_filename(number):
    return f"{LESSONS[number].stem}.html"


def find_wrong_verdicts(page, site, number):
    """Submit a wrong and a correct answer to each exercise, and return unexpected verdicts."""
    wrong_verdicts = {}
    names = filter(
        None, map(notebook_io.get_exercise_name, notebook_io.read_notebook(LESSONS[number]).cells)
    )
    for exercise in map(mf.exercise, names):
        name, variable = exercise.name, exercise.variable
        is_checkable = page.evaluate(
            "id => document.getElementById(id).querySelector('.check').checkVisibility()",
            f"exercise-{name}",
        )
        assert is_checkable == (name not in site.report.unchecked)
        if is_checkable:
            is_function = f"def {variable}(" in exercise.code
            code = f"{variable} = {'lambda *arguments: ' * is_function}12345.6"
            wrong, right = submit_answer(page, name, code), submit_answer(page, name, exercise.code)
            if (wrong[0], right[0]) != ("wrong", "right"):
                wrong_verdicts[name] = wrong, right
    return wrong_verdicts


def assert_practice_works(page, number):
    """Ask for a new question, and check a blank answer, a typical mistake and the solution."""
    box, exercise = page.locator(".practice"), mf.practice(number, seed=1)
    box.get_by_role("button", name="New question").click()
    expect(box.locator(".topic")).to_have_text(f"{exercise.topic} ({exercise.name})")
    stub = box.locator("textarea").input_value()
    assert submit_answer(page, "practice", stub)[0] == "blank"
    mistake, explanation = exercise.question.mistakes[0]
    status, text = submit_answer(page, "practice", f"answer = {np.asarray(mistake).tolist()}")
    assert status == "wrong" and explanation.replace("`", "") in text
    assert submit_answer(page, "practice", exercise.code)[0] == "right"
    assert box.locator(".help").count() == len(exercise.hints)
    assert box.locator(".solution > ol > li").count() == len(exercise.question.steps)


def assert_no_defects(page):
    assert page.evaluate(LOADED_BYTES_SCRIPT) < 3_000_000
    assert page.evaluate(site_driver.FIND_DEFECTS_SCRIPT) == []
    assert page.evaluate(site_driver.FIND_UNRESPONSIVE_EXPLORERS_SCRIPT) == []


def assert_accessible(page):
    """Check the light theme on a phone and the dark theme on a laptop, with hints expanded."""
    page.evaluate("document.querySelectorAll('.hint, .solve').forEach(button => button.click())")
    page.evaluate(
        "async () => { for (let i = 0; i < 4; i++) await new Promise(requestAnimationFrame) }"
    )
    assert page.evaluate(site_driver.FIND_DEFECTS_SCRIPT) == []
    assert site_driver.find_accessibility_violations(page) == []
    page.set_viewport_size(LAPTOP)
    page.get_by_role("button", name="Dark theme").tap()
    assert page.evaluate(site_driver.FIND_DEFECTS_SCRIPT) == []
    assert site_driver.find_accessibility_violations(page) == []


@every_lesson
def test_lesson_in_chromium(site, browser, number):
    with visit_page(browser, site.url, get_page_filename(number), PHONE, has_touch=True) as page:
        assert page.locator(".explorer .mf-player").count()
        assert_no_defects(page)
        assert find_wrong_verdicts(page, site, number) == {}
        assert_practice_works(page, number)
        assert_accessible(page)


@pytest.mark.parametrize("number", LESSONS)
def test_lesson_in_firefox(site, tab, number):
    with visit_page_in_firefox(tab, site.url, get_page_filename(number)) as page:
        assert_no_defects(page)
        assert find_wrong_verdicts(page, site, number) == {}


@every_lesson
def test_page_restores_answers_stored_by_0_2_0(site, browser, number):
    storage_file = Path(__file__).parents[2] / "released/0.2.0/local-storage.json"
    stored = json.loads(storage_file.read_bytes())
    prefix = f"mfcourse:/site/{LESSONS[number].stem}.html:"
    answers = {k.removeprefix(prefix): json.loads(v) for k, v in stored.items() if prefix in k}
    assert bool(answers) == storage_file.with_name(LESSONS[number].name).exists()
    items = [{"name": key, "value": value} for key, value in stored.items()]
    state = {"origins": [{"origin": site.url.removesuffix("/site/"), "localStorage": items}]}
    with visit_page(browser, site.url, get_page_filename(number), storage_state=state) as page:
        assert page.locator("html").get_attribute("data-theme") == "dark"
        for name, answer in answers.items():
            exercise = page.locator(f'[id="exercise-{name}"]')
            assert exercise.locator("textarea").input_value() == answer["code"]
            assert exercise.locator(".solved").is_visible() == answer.get("solved", False)


def download_file(page, label):
    with page.expect_download() as download_info:
        page.get_by_role("button", name=label).last.click()
    return download_info.value


@pytest.mark.parametrize("number", ["05"])
def test_own_photo_has_every_rank_and_can_be_saved(site, browser, number, tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (70, 90, 3), dtype=np.uint8)
    Image.fromarray(pixels).save(tmp_path / "own.png")
    (tmp_path / "broken.png").write_text("not a picture")
    with visit_page(browser, site.url, get_page_filename(number)) as page:
        figure = page.locator(".explorer:has(.photo-form)")
        figure.get_by_label("Upload a photo").set_input_files(tmp_path / "broken.png")
        figure.get_by_text("cannot read broken.png").wait_for()
        figure.get_by_label("Upload a photo").set_input_files(tmp_path / "own.png")
        figure.get_by_text("Loaded own.png").wait_for()
        figure.get_by_label("rank k, typed").fill("50")
        page.keyboard.press("Enter")
        figure.get_by_text(mf.explore.rank(pixels).frame(k=50).caption).wait_for()
        download = download_file(page, "Download this picture")
        U, s, Vt = np.linalg.svd(pixels.reshape(70, -1), full_matrices=False)
        expected = ((U[:, :50] * s[:50]) @ Vt[:50]).reshape(pixels.shape).clip(0, 255)
        assert download.suggested_filename == "rank-50.png"
        np.testing.assert_allclose(Image.open(download.path()), expected, atol=0.51)
        rgba = figure.locator("canvas").first.evaluate(
            "canvas => [...canvas.getContext('2d').getImageData(0, 0, 90, 70).data]"
        )
        np.testing.assert_allclose(np.reshape(rgba, (70, 90, 4))[..., :3], expected, atol=0.51)


@pytest.mark.parametrize("number", ["07"])
def test_table_can_be_edited_and_restored(site, browser, number):
    notebook_caption = mf.explore.change_a_rating().frame(rating=2, viewer=7, film="Ring").caption
    with visit_page(browser, site.url, get_page_filename(number)) as page:
        figure = page.locator(".explorer:has(.table-form)")
        figure.get_by_role("button", name="Restore the original table").click()
        figure.get_by_text("Ratings changed: 0").wait_for()
        figure.get_by_label("Viewer 7, Ring").select_option("2")
        figure.get_by_text(notebook_caption.partition("now predicts")[2]).wait_for()


@pytest.mark.parametrize("number", ["09"])
def test_ratings_give_a_list_persist_and_download(site, browser, number, tmp_path):
    ratings = {"The Matrix (1999)": 4.5, "Grease (1978)": 2, "Pretty Woman (1990)": 1}
    ratings |= {"Alien (1979)": 5, "Blade Runner (1982)": 5}
    with visit_page(browser, site.url, get_page_filename(number)) as page:
        figure = page.locator(".explorer:has(.ratings-form)")
        # The build recorded this list natively, from the lesson's model, for the same ratings.
        expected_rows = figure.locator(".mf-tables tbody tr").all_inner_texts()
        figure.get_by_label("search").fill("matrux")
        figure.get_by_text("Did you mean The Matrix (1999)").wait_for()
        for title, stars in [("Shrek (2001)", 5), *ratings.items(), ("Shrek (2001)", "")]:
            figure.get_by_label("search").fill(title[:-7].lower())
            figure.get_by_label("Films found").get_by_label(title).first.select_option(str(stars))
        page.reload()
        assert figure.get_by_label("Rated films").get_by_role("listitem").count() == len(ratings)
        figure.get_by_role("button", name="Show my list").click()
        expect(figure.locator(".mf-caption")).not_to_contain_text("example", timeout=120_000)
        assert figure.locator(".mf-tables tbody tr").all_inner_texts() == expected_rows
        download = download_file(page, "Download my-ratings.csv")
        download.save_as(tmp_path / download.suggested_filename)
    assert RatingStore(tmp_path / "my-ratings.csv").read_ratings() == ratings


@pytest.mark.parametrize("number", LESSONS)
def test_every_instruction_can_be_followed(site, number):
    page_path = site.directory / get_page_filename(number)
    assert find_impossible_page_instructions(page_path) == []
    assert find_impossible_slide_instructions(site.directory / "slides" / page_path.name) == []


@pytest.mark.parametrize("file", RESERVED_PAGES)
def test_other_pages(site, browser, tab, file):
    with visit_page(browser, site.url, file, PHONE, has_touch=True) as page:
        assert_no_defects(page)
        assert_accessible(page)
    with visit_page_in_firefox(tab, site.url, file) as page:
        assert_no_defects(page)


def test_whole_site_is_complete_and_has_no_teaching_note(site):
    assert not site.report.missing_features and not site.report.warnings
    for number in site.numbers:
        stem = LESSONS[number].stem
        for name in (f"{stem}.html", f"slides/{stem}.html", f"notebooks/{stem}.ipynb"):
            assert "Teaching note" not in (site.directory / name).read_text("utf-8")
    credits = (site.directory / "credits.html").read_text("utf-8")
    assert "GroupLens" in credits and "commercial" in credits
    # GitHub Pages allows 1 GB.
    assert sum(file.stat().st_size for file in site.directory.rglob("*")) < 1e9


def test_whole_site_checks_nine_exercises_in_ten(site):
    if site.numbers != list(LESSONS):
        pytest.skip("only some of the lessons are selected")
    assert site.report.checked_count >= 0.9 * site.report.exercise_count, site.report.unchecked


def test_whole_site_has_no_broken_link(site):
    pages = {
        f.name: BeautifulSoup(f.read_bytes(), "html.parser") for f in site.directory.glob("*.html")
    }
    for name, page in pages.items():
        for link in page.select("a[href]:not([href^=http])"):
            _, _, path, _, anchor = map(unquote, urlsplit(link["href"]))
            assert (site.directory / (path or name)).is_file(), link
            assert not anchor or pages[path or name].find(id=anchor), link
