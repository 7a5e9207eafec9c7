"""Decks as Chromium and Firefox render them."""

import base64
import io
import re

import numpy as np
import pandas as pd
import pytest
from IPython.display import Image as DisplayImage
from nbformat.v4 import new_notebook, new_output
from PIL import Image

from mfcourse.explore.controls import Slider
from mfcourse.explore.explorer import Explorer
from mfcourse.plots.canvas import figure, render_picture
from mfcourse_cli import notebook_io
from mfcourse_cli.rendering.frames import RECORDING_MIME_TYPE
from mfcourse_cli.rendering.recording import record_explorer
from mfcourse_cli.slides import deck
from tests.browser.slides.deck_driver import (
    find_deck_defects,
    get_slide_index,
    open_deck_in_chromium,
    open_deck_in_firefox,
    resize_viewport,
)
from tests.lesson_runs import LESSONS, parametrize_lessons
from tests.mfcourse_cli.notebook_factory import (
    make_code_cell,
    make_display_output,
    make_markdown_cell,
    make_png,
)
from tools import lab

pytestmark = pytest.mark.browser


@pytest.fixture
def write_deck(tmp_path):
    """Return a function that writes a deck from cells, without executing them."""

    def write_from_cells(*cells):
        result = deck.build_deck(new_notebook(cells=list(cells)), tmp_path / "talk.ipynb")
        (tmp_path / "talk.html").write_text(result.html, encoding="utf-8")
        return tmp_path / "talk.html"

    return write_from_cells


@pytest.fixture(params=["chromium", "firefox"])
def present(request):
    """Return a function that presents a deck, in each of the two browsers."""
    if request.param == "firefox":
        return lambda path: open_deck_in_firefox(request.getfixturevalue("tab"), path)
    return lambda path: open_deck_in_chromium(request.getfixturevalue("browser"), path)


@parametrize_lessons("path", LESSONS.values())
def test_every_slide_of_a_released_deck(path, lesson_run, tmp_path, browser, request):
    """One test for both browsers, because building the deck dominates the run time."""
    result = deck.build_deck(lesson_run(path).notebook, path)
    file = tmp_path / deck.get_deck_filename(path)
    file.write_text(result.html, encoding="utf-8")
    assert not result.warnings and file.stat().st_size < 15_000_000
    assert result.slide_count == sum(
        notebook_io.get_slide_type(c) == "slide" for c in notebook_io.read_notebook(path).cells
    )
    with open_deck_in_chromium(browser, file) as page:
        assert page.locator(".explorer .mf-view").count() and page.locator("aside.notes").count()
        assert find_deck_defects(page) == {}
    with open_deck_in_firefox(request.getfixturevalue("tab"), file) as page:
        assert find_deck_defects(page) == {}


def make_chart_cell(height):
    picture = render_picture(figure(height=height)[0], "Empty axes.")
    return make_code_cell("", outputs=[new_output("display_data", picture._repr_mimebundle_()[0])])


def make_explorer_cell(height, moves=True):
    fig, ax = figure(height=height)
    ax.set(xlim=(0, 3), ylim=(0, 3))

    def draw_dot(x):
        ax.plot(x * moves, 1, "o")
        return "A caption\nof two lines."

    result = Explorer(fig, draw_dot, {"x": Slider("x", range(3))}, "A dot.")
    return make_code_cell(
        "", outputs=[new_output("display_data", {RECORDING_MIME_TYPE: record_explorer(result)})]
    )


def test_figures_of_the_documented_heights_have_labels_of_18_pixels(write_deck, present):
    text = "## A heading\n\n" + "Some words. " * 13
    with present(
        write_deck(
            make_markdown_cell(text, "slide"),
            make_chart_cell(5.4),
            make_markdown_cell(text, "slide"),
            make_explorer_cell(4.6),
        )
    ) as page:
        assert find_deck_defects(page) == {}


def test_find_deck_defects_detects_each_defect(write_deck, present):
    file = write_deck(
        make_markdown_cell("## Wide\n\n$$\\frac{" + "x + " * 200 + "x}2$$", "slide"),
        make_markdown_cell("## Raw\n\n$\\nonsense$", "slide"),
        make_markdown_cell("## Tall", "slide"),
        make_chart_cell(9),
        make_markdown_cell("## Still", "slide"),
        make_explorer_cell(2, moves=False),
    )
    with present(file) as page:
        defects = find_deck_defects(page)
    assert any("overflows" in defect for defect in defects[2])
    assert any("type of" in defect for defect in defects[2])
    assert defects[3] == ["raw LaTeX \\nonsense"]
    assert all(defect.startswith("figure with labels") for defect in defects[4])
    assert defects[5] == ["controls that do not work"]


def test_overflowing_content_is_split_without_loss(write_deck, present):
    rows = pd.MultiIndex.from_product([["a", "b"], range(15)])
    frame = pd.DataFrame({"square": np.arange(30) ** 2}, rows)
    lines = [f"x = {i}" for i in range(50)]
    words = [f"word{i}" for i in range(400)]
    file = write_deck(
        make_markdown_cell("## Frame", "slide"),
        make_code_cell("", outputs=[make_display_output(text_html=frame.to_html())]),
        make_markdown_cell("## Code", "slide"),
        make_code_cell("\n".join(lines), "-", "show-code"),
        make_markdown_cell(
            "## List\n\n" + "\n".join(f"1. Point {i + 1}" for i in range(20)), "slide"
        ),
        make_markdown_cell("## Prose\n\n" + " ".join(words), "slide"),
    )
    with present(file) as page:

        def query_all(selector, script="e.textContent"):
            return page.evaluate(f"[...document.querySelectorAll('{selector}')].map(e => {script})")

        defects = find_deck_defects(page)
        assert {defect for slide_defects in defects.values() for defect in slide_defects} == {
            "too much for one slide"
        }
        assert query_all(".body td") == [str(i**2) for i in range(30)]
        assert set(query_all(".body table", "e.tHead.textContent.trim()")) == {"square"}
        first_rows = query_all(".body tbody", "[...e.rows[0].cells].map(cell => cell.textContent)")
        assert len(first_rows) > 1
        assert all(int(square) == (15 * "ab".index(a) + int(i)) ** 2 for a, i, square in first_rows)
        assert "".join(query_all(".body pre")).splitlines() == lines
        assert query_all(".body li") == [f"Point {i + 1}" for i in range(20)]
        assert set(query_all(".body ol", "e.start - e.children[0].textContent.slice(6)")) == {0}
        assert "".join(query_all(".body > p")).split() == words


def test_sample_deck_presents_and_prints_one_slide_per_page(sample_deck, browser):
    with open_deck_in_chromium(browser, sample_deck) as page:
        defects = find_deck_defects(page)
        assert defects.pop(max(defects)) == ["no heading"]
        assert {defect for slide_defects in defects.values() for defect in slide_defects} == {
            "too much for one slide"
        }
        pages = re.findall(rb"/Type\s*/Page\b", page.pdf(prefer_css_page_size=True))
        assert len(pages) == page.evaluate("Reveal.getTotalSlides()")
        assert page.evaluate("Reveal.getConfig().height") == 960


def test_boxes_strokes_and_rules_are_drawn(write_deck, present):
    commands = ["mathord", "boxed", "cancel", "bcancel", "xcancel", "overline", "underline"]
    slides = [
        make_markdown_cell(f"$$\\{command}{{\\phantom{{A}} \\phantom{{+ B}}}}$$", "slide")
        for command in commands
    ]
    with present(write_deck(*slides)) as page:
        resize_viewport(page, 1280, 720)
        widths = []
        for number in range(len(commands)):
            page.evaluate(f"Reveal.slide({number + 1})")
            middle = np.asarray(Image.open(io.BytesIO(page.screenshot())).convert("L"))[50:650]
            widths.append((middle < 200).any(axis=0).sum())
    assert widths[0] == 0 and min(widths[1:]) > 80


def test_incrementally_parsed_formula_renders_without_error(write_deck, present):
    with present(write_deck(make_markdown_cell(r"$$x_1^2 + \frac{y_1}{z^2}$$", "slide"))) as page:
        page.evaluate("Reveal.slide(1)")
        widths = page.evaluate("""async () => {
            const whole = document.querySelector('.body math'), copy = whole.cloneNode();
            whole.after(copy);
            const arrive = (from, to) => from.childNodes.forEach(child => {
                const part = to.appendChild(child.cloneNode());
                copy.getBoundingClientRect();
                arrive(child, part);
            });
            arrive(whole, copy);
            for (const _ of Array(10)) await new Promise(requestAnimationFrame); // errors are async
            const width = part => Math.round(part.getBoundingClientRect().width);
            return [whole, copy].map(math => [...math.querySelectorAll('*')].map(width));
        }""")
    assert widths[0] == widths[1] and min(widths[0]) > 0


def test_right_to_left_text_starts_at_the_right(write_deck, present):
    with present(
        write_deck(make_markdown_cell("<b>שלום</b> <b>SVD</b> <b>עולם</b><b>!</b>", "slide"))
    ) as page:
        page.evaluate("Reveal.slide(1)")
        lefts = page.evaluate("[...document.querySelectorAll('.body b')].map(b => b.offsetLeft)")
    assert lefts == sorted(set(lefts), reverse=True) and lefts[-1] > 640


def test_swipe_changes_slide_but_pinch_and_pan_do_not(write_deck, browser):
    file = write_deck(*[make_markdown_cell(f"## Slide {i}", "slide") for i in range(4)])
    with open_deck_in_chromium(browser, file, has_touch=True, is_mobile=True) as page:
        session = page.context.new_cdp_session(page)

        def drag_fingers(*fingers):
            """Move each finger across the screen, from one x to another."""
            for step, t in enumerate(np.linspace(0, 1, 8)):
                points = [{"x": a + t * (b - a), "y": 300, "id": a} for a, b in fingers]
                event_type = "touchMove" if step else "touchStart"
                session.send(
                    "Input.dispatchTouchEvent", {"type": event_type, "touchPoints": points}
                )
            session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
            return get_slide_index(page)

        assert [drag_fingers((800, 500)), drag_fingers((800, 500)), drag_fingers((500, 800))] == [
            1,
            2,
            1,
        ]
        assert drag_fingers((500, 300), (600, 400)) == 1
        assert drag_fingers((550, 300), (700, 950)) == 1
        page.wait_for_function("visualViewport.scale > 1.5")
        left = page.evaluate("visualViewport.offsetLeft")
        assert drag_fingers((300, 150)) == 1
        page.wait_for_function("left => visualViewport.offsetLeft > left", arg=left)


def test_swipe_from_explorer_does_not_change_slide(write_deck, browser):
    cells = [make_markdown_cell("## One", "slide"), make_explorer_cell(3)]
    with open_deck_in_chromium(browser, write_deck(*cells), has_touch=True, is_mobile=True) as page:
        page.evaluate("Reveal.slide(1)")
        for selector, expected_index in (".mf-picture", 1), (".mf-caption", 1), ("h2", 0):
            x, y = lab.get_element_centre(page.locator(selector))
            lab.drag_pointer(page, (x, y), (x + 200, y), touch=True)
            assert get_slide_index(page) == expected_index


def test_upright_phone_is_asked_to_rotate(write_deck, browser):
    path = write_deck(make_markdown_cell("## One", "slide"))
    with open_deck_in_chromium(browser, path, has_touch=True, is_mobile=True) as page:
        for width, height, is_visible in (390, 844, True), (844, 390, False):
            page.set_viewport_size({"width": width, "height": height})
            page.wait_for_function("width => innerWidth === width", arg=width)
            assert page.get_by_text("Turn your phone").is_visible() == is_visible


def test_images_keep_specified_width_and_alignment(write_deck, present):
    source = f'src="data:image/png;base64,{base64.b64encode(make_png()).decode()}"'
    data, metadata = DisplayImage(make_png(), width=150)._repr_mimebundle_()
    data["text/plain"] = repr(DisplayImage(make_png()))
    output = new_output("display_data", data, metadata=metadata)
    cases = [  # a cell, and its image's left and right edges; the text spans 60 to 1220
        (f'<img {source} width="200">', (540, 740)),
        (f'<img {source} width="50%" align="left">', (60, 640)),
        (f'<p align="right"><img {source} style="width: 400px"></p>', (820, 1220)),
        (f'<img {source} height="100" style="float: right">', (1070, 1220)),
        (make_code_cell("", "slide", outputs=[output]), (565, 715)),
    ]
    cells = [make_markdown_cell(c, "slide") if isinstance(c, str) else c for c, _ in cases]
    with present(write_deck(*cells)) as page:
        resize_viewport(page, 1280, 720)
        for index, (_, expected_edges) in enumerate(cases, 1):
            page.evaluate(f"Reveal.slide({index})")
            pixels = np.asarray(Image.open(io.BytesIO(page.screenshot())).convert("RGB"))
            columns = np.flatnonzero((pixels == (0, 128, 128)).all(axis=2).any(axis=0))
            assert (columns[0], columns[-1]) == pytest.approx(expected_edges, abs=3)
