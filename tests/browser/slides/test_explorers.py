"""The controls of an explorer on a slide."""

import re

import pytest
from playwright.sync_api import expect

from mfcourse.explore.controls import Slider
from mfcourse.explore.explorer import Explorer
from mfcourse.explore.tables import Table
from mfcourse.plots.canvas import figure
from tests.browser.slides.deck_driver import get_slide_index, open_deck_in_chromium
from tests.mfcourse_cli.explorer_factory import make_explorer, write_deck
from tests.mfcourse_cli.notebook_factory import MARKUP_TEXT
from tools import lab

pytestmark = pytest.mark.browser


def test_preset_persists_through_slider_and_play(sample_deck, browser):
    with open_deck_in_chromium(browser, sample_deck) as page:
        page.keyboard.press("ArrowRight")
        caption = page.locator(".present .mf-caption")
        page.get_by_role("button", name="high").click()
        expect(caption).to_have_text(f"2, 0.9: {MARKUP_TEXT}")
        page.keyboard.press("ArrowLeft")  # a button does not consume the arrow keys
        page.keyboard.press("ArrowRight")
        for key in ("Tab", "End", "ArrowLeft", "ArrowLeft"):
            page.keyboard.press(key)
        expect(caption).to_contain_text("6, 0.9")
        page.keyboard.press("Escape")
        page.keyboard.press("ArrowRight")
        assert get_slide_index(page) == 2
        page.keyboard.press("ArrowLeft")
        page.get_by_role("button", name="Play").click()
        expect(caption).to_contain_text("8, 0.9")
        expect(page.get_by_role("button", name="high")).to_have_attribute("aria-pressed", "true")
        page.get_by_role("button", name="start").click()
        expect(caption).to_contain_text("2, 0.5")


def test_preset_of_animated_slider_is_pressed_only_at_its_value(tmp_path, browser):
    presets = {"last": {"x": 8}, "low": {"x": 1, "y": 3}, "high": {"x": 7, "y": 3}}
    explorer = make_explorer(Slider("x", range(9), play=True), presets)
    with open_deck_in_chromium(browser, write_deck(explorer, tmp_path / "deck.html")) as page:
        page.evaluate("Reveal.slide(1)")
        pressed_buttons = page.get_by_role("button", pressed=True)
        expect(pressed_buttons).to_have_text(["start"])
        for label in ("high", "last", "low"):
            page.get_by_role("button", name=label).click()
            expect(pressed_buttons).to_have_text([label])


def test_handle_and_number_input_work_on_scaled_slide(tmp_path, browser):
    path = write_deck(make_explorer(Slider("x", range(9)), deck=["x", "y"]), tmp_path / "a.html")
    with open_deck_in_chromium(browser, path) as page:
        page.set_viewport_size({"width": 800, "height": 600})
        page.keyboard.press("ArrowRight")
        caption, handle = page.locator(".mf-caption"), page.get_by_role("slider", name="the dot")
        expect(page.get_by_role("cell")).to_have_text(MARKUP_TEXT)
        page.get_by_label("x, typed").focus()
        page.keyboard.type("6\n")
        expect(caption).to_have_text("6 and 0")
        handle.press("ArrowUp")
        expect(caption).to_have_text("6 and 1")
        target = lab.get_element_centre(handle)
        page.get_by_role("slider", name="x").press("Home")
        expect(caption).to_have_text("0 and 1")
        lab.drag_pointer(page, lab.get_element_centre(handle), target)
        expect(caption).to_have_text("6 and 1")
        page.keyboard.press("PageUp")  # Page Up always changes the slide
        assert get_slide_index(page) == 0


def test_each_table_row_shows_its_bar(tmp_path, browser):
    table = Table(["word"], [["a"], ["b"], ["c"]], bars=[1, 0.6, 0.3])
    controls = {"x": Slider("x", range(2))}
    explorer = Explorer(figure(height=1, width=2)[0], lambda x: (f"{x}", table), controls, "Bars.")
    with open_deck_in_chromium(browser, write_deck(explorer, tmp_path / "a.html")) as page:
        page.keyboard.press("ArrowRight")
        for row, width in enumerate([100, 60, 30]):
            bar = re.compile(rf"linear-gradient.* {width}%")
            expect(page.locator(".mf-bars tbody tr").nth(row)).to_have_css("background-image", bar)


def test_speaker_view_shows_notes_and_synchronises_slider(sample_deck, browser):
    with open_deck_in_chromium(browser, sample_deck) as page:
        page.evaluate("Reveal.slide(2)")
        with page.expect_popup() as opened:
            page.keyboard.press("s")
        speaker = opened.value
        preview = speaker.frame_locator("#current-slide iframe")
        preview.locator("body.ready").wait_for(state="attached")
        assert preview.locator(".present h2").inner_text() == "A choice"
        page.keyboard.press("ArrowLeft")
        notes = speaker.locator(".speaker-controls-notes .value")
        notes.locator("math").wait_for()
        assert "Ask about" in notes.inner_text()
        assert "Ask about" not in page.locator("body").inner_text()

        slider = ".present [type=range]"
        preview.locator(slider).wait_for()
        notes.click()  # the default Tab action would now focus the layout selector
        speaker.keyboard.press("Tab")
        expect(preview.locator(slider)).to_be_focused()
        speaker.keyboard.press("ArrowRight")
        expect(page.locator(".present .mf-caption")).to_contain_text("3, 0.5")
        page.locator(slider).press("Home")
        expect(preview.locator(".present .mf-caption")).to_contain_text("0, 0.5")
