"""The player in real JupyterLab, by keyboard, mouse and touch."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tools import lab

pytestmark = pytest.mark.browser
expect.set_options(timeout=60_000)
MARKUP_TEXT = "<img src=x onerror=alert(1)> & $x$"
TOY_EXPLORER_SOURCE = """
import os, time, weakref
import ipywidgets as widgets
from mfcourse.explore.controls import Choice, Slider, TextInput, make_slider_values
from mfcourse.explore.explorer import Explorer
from mfcourse.explore.model import Download
from mfcourse.explore.handles import Handle, angle_handle
from mfcourse.explore.tables import Table
from mfcourse.plots.canvas import figure
from mfcourse.support.progress import track_progress

made, drawn = weakref.WeakSet(), []

def wait_while_blocked():
    while os.path.exists("block"):
        time.sleep(0.02)

class Name:
    label, values, start, format_value = "name", ["an example"], "an example", str
    def create_widget(self):
        box = widgets.Text("Ann", description="name")
        return box, box

def create_toy(**more):
    fig, ax = figure(width=6, height=5.5)
    ax.set(xlim=(-3, 3), ylim=(-3, 3))
    def draw(k, x, y, angle, kind, words, name=""):
        wait_while_blocked()
        drawn.append(k)
        if k == 13:
            raise RuntimeError("unlucky")
        ax.plot([0, x], [0, y], linewidth=1 + k / 50)
        rows = [(word, len(word)) for word in words.split("|") if word]
        table = Table(["word", "letters"], rows, "<>", "", 8, "No match.", bars=[0.5])
        return f"k={k} x={x:g} y={y:g} angle={angle} {kind} {words} {name}.", table
    def save(k, **_):
        for _ in track_progress(range(2), "saving", show=True):
            wait_while_blocked()
        return f"rank-{k}.txt", b"x" * k
    controls = dict(
        k=Slider("rank k", range(1, 513), 5, log=True, wide=True),
        x=Slider("across", make_slider_values(-2, 2, 0.5), 1, limits=(-3, 3)),
        y=Slider("up", make_slider_values(-2, 2, 0.5), 1),
        angle=Slider("angle", range(0, 180, 5), format="{}°", play=True, wide=True),
        kind=Choice("kind", ["alpha", "beta", "delta"]),
        words=TextInput("words", ["one|two"]),
    )
    explorer = Explorer(
        fig, draw, controls | more, "A line from the origin.",
        {"fails": {"k": 13}, "at the end": {"k": 2, "angle": 90}},
        handles=[Handle("the tip", ax, ["x", "y"]), angle_handle("the line", ax, "angle", 2.8)],
        downloads=[Download("Save", save)],
    )
    made.add(explorer)
    return explorer
"""


@pytest.fixture(scope="module")
def server_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("lab")


@pytest.fixture
def block_file(server_directory):
    """A file that keeps the toy from drawing or saving for as long as it exists."""
    yield server_directory / "block"
    (server_directory / "block").unlink(missing_ok=True)


@pytest.fixture(scope="module")
def page(server_directory):
    """One window for all these tests, the size of a small laptop's, with a touch screen."""
    with lab.start_server(server_directory) as server, lab.launch_chromium() as browser:
        window = {"width": 1280, "height": 720}
        page, errors = (
            lab.open_scratch_notebook(browser, server, viewport=window, has_touch=True),
            [],
        )
        page.on("pageerror", errors.append)
        page.on("dialog", errors.append)
        yield page
        assert not errors


def evaluate_in_kernel(page, expression):
    """The value of an expression in the kernel, as text, with no cell involved."""
    return page.evaluate(
        """async it => { const { kernel } = jupyterapp.shell.currentWidget.sessionContext.session;
            const reply = await kernel.requestExecute({ code: '', user_expressions: { it } }).done;
            return reply.content.user_expressions.it.data['text/plain'] }""",
        expression,
    )


@pytest.fixture
def player(page):
    page.mouse.move(0, 0)
    player = lab.wait_until_idle(lab.run_code(page, f"{TOY_EXPLORER_SOURCE}\ncreate_toy()"))
    player.scroll_into_view_if_needed()
    return player


def assert_caption_contains(player, text):
    expect(player.locator(".mf-caption")).to_contain_text(text)
    lab.wait_until_idle(player.page)


def test_keys_and_typed_numbers_reach_every_value(page, player):
    slider, box = player.get_by_role("slider", name="rank k"), player.get_by_label("rank k, typed")
    for typed, k in ("50", 50), ("256", 256), ("1024/2", 512), ("255,0", 255):
        box.select_text()
        page.keyboard.type(f"{typed}\n")
        assert_caption_contains(player, f"k={k} ")
        expect(box).to_have_value(str(k))
    for key, k in ("ArrowRight", 256), ("ArrowUp", 257), ("ArrowDown", 256), ("Home", 1):
        slider.press(key)
        assert_caption_contains(player, f"k={k} ")
        expect(slider).to_have_attribute("aria-valuetext", str(k))
    player.get_by_label("across, typed").fill("-3/2")
    player.get_by_label("kind").press("ArrowDown")
    assert_caption_contains(player, "x=-1.5 y=1 angle=0 beta")
    page.keyboard.type("dd")  # JupyterLab's keys for deleting a cell
    assert_caption_contains(player, "delta")


def type_value(player, label, text):
    player.get_by_label(f"{label}, typed").fill(text)
    player.page.keyboard.press("Enter")


def test_typed_number_within_limits_is_taken_exactly(player):
    for text, x in ("1/2", "0.5"), ("0.25", "0.25"), ("1/3", "0.333333"), ("−3", "-3"):
        type_value(player, "across", text)
        assert_caption_contains(player, f"x={x} ")
    slider = player.get_by_role("slider", name="across")
    for key, label in ("ArrowLeft", "−3"), ("ArrowRight", "−2"):
        slider.press(key)
        expect(slider).to_have_attribute("aria-valuetext", label)
    type_value(player, "across", "0.25")
    assert_caption_contains(player, "x=0.25 ")
    player.get_by_role("slider", name="the tip").press("ArrowRight")
    assert_caption_contains(player, "x=0.5 ")


def test_typed_value_that_control_lacks_is_refused_with_reason(player):
    for label, text, reason in [
        ("rank k", "nonsense", "type a number, such as 512"),
        ("rank k", "1/0", "type a number"),
        ("rank k", "2+2", "type a number"),
        ("rank k", "9999", "the largest value is 512"),
        ("rank k", "255,2", "the nearest values are 255 and 256"),
        ("across", "3.5", "it must be from −3 to 3"),
        ("angle", "−45°", "the smallest value is 0°"),
    ]:
        type_value(player, label, text)
        expect(player.locator(".mf-notice")).to_contain_text(f"cannot be “{text}”: {reason}")
        assert_caption_contains(player, "k=5 x=1 y=1 angle=0 ")
    expect(player.get_by_label("rank k, typed")).to_have_value("5")
    type_value(player, "angle", "45")
    assert_caption_contains(player, "angle=45 ")
    expect(player.locator(".mf-notice")).to_be_empty()


def test_drag_moves_later_of_two_coinciding_handles(page, player):
    type_value(player, "across", "2.8")
    type_value(player, "up", "0")
    assert_caption_contains(player, "x=2.8 y=0 angle=0 ")
    x, y = lab.get_element_centre(player.get_by_role("slider", name="the tip"))
    lab.drag_pointer(page, (x, y), (x, y - 60))
    expect(player.locator(".mf-caption")).not_to_contain_text("angle=0 ")
    assert_caption_contains(player, "x=2.8 y=0 ")


def test_svg_explorer_shows_typed_matrix_and_follows_drag(page):
    player = lab.wait_until_idle(
        lab.run_code(page, "import mfcourse as mf\nmf.explore.linear_map()")
    )
    type_value(player, "a, top left", "3")
    assert_caption_contains(player, "maps e₁ to (3, 0) and e₂ to (1, 1)")
    expect(player.get_by_role("img")).to_contain_text("det A = 3")
    first, second = (player.get_by_role("slider", name=f"column {j}") for j in (1, 2))
    lab.drag_pointer(
        page,
        lab.get_element_centre(second),
        (lab.get_element_centre(second)[0], lab.get_element_centre(first)[1]),
    )
    assert_caption_contains(player, "Rank 1: the plane is flattened onto the line through (3, 0)")


def test_text_is_escaped_and_empty_table_clears_rows(player):
    player.get_by_label("words").fill(MARKUP_TEXT)
    assert_caption_contains(player, MARKUP_TEXT)
    expect(player.get_by_role("cell").first).to_have_text(MARKUP_TEXT)
    assert player.locator("img, mjx-container").count() == 1
    player.get_by_label("words").fill("")
    expect(player.get_by_role("cell")).to_have_text(["No match."])


@pytest.mark.parametrize("touch", [False, True], ids=["mouse", "touch"])
def test_handles_follow_keys_and_drags(page, player, touch):
    tip, line = (player.get_by_role("slider", name=name) for name in ("the tip", "the line"))
    for key in "ArrowLeft", "ArrowLeft", "ArrowLeft", "ArrowUp":
        tip.press(key)
    assert_caption_contains(player, "x=-0.5 y=1.5 ")
    target = lab.get_element_centre(tip)
    for key in "ArrowDown", "ArrowDown", "ArrowRight":
        tip.press(key)
    assert_caption_contains(player, "x=0 y=0.5 ")
    top_point = lab.get_element_centre(tip)[0], target[1]
    lab.drag_pointer(page, lab.get_element_centre(tip), target, touch)
    assert_caption_contains(player, "x=-0.5 y=1.5 ")
    expect(player.get_by_label("up, typed")).to_have_value("1.5")
    lab.drag_pointer(page, lab.get_element_centre(line), top_point, touch)
    assert_caption_contains(player, "x=-0.5 y=1.5 angle=90 ")


def test_drag_ends_on_last_frame_and_prefetch_is_bounded(page, player, block_file):
    # No frame is prefetched until the controls are approached.
    assert evaluate_in_kernel(page, "set(drawn)") == "{5}"
    slider = player.get_by_role("slider", name="rank k")
    (x, y), track = lab.get_element_centre(slider), slider.bounding_box()
    lab.drag_pointer(page, (track["x"] + 5, y), (x, y))
    k = int(player.get_by_label("rank k, typed").input_value())
    assert 30 < k < 50
    assert_caption_contains(player, f"k={k} ")
    page.wait_for_timeout(2000)  # longer than the player works ahead
    assert evaluate_in_kernel(page, f"{k + 1} in drawn") == "True"
    assert int(evaluate_in_kernel(page, "len(drawn)")) < 100

    block_file.touch()  # the next frame needs no kernel; a far one must wait, and say so
    slider.press("ArrowRight")
    assert_caption_contains(player, f"k={k + 1} ")
    slider.press("End")
    expect(player).to_contain_text("Waiting for the kernel")
    expect(player).to_have_attribute("aria-busy", "true")
    block_file.unlink()
    assert_caption_contains(player, "k=512 ")
    expect(player).not_to_contain_text("Waiting")


def test_controls_work_after_failing_preset_and_interrupted_animation(page, player):
    before = player.locator("img").screenshot()
    player.get_by_role("button", name="fails").click()
    assert_caption_contains(player, "RuntimeError: unlucky")
    assert player.locator("img").screenshot() != before
    expect(player.get_by_role("table")).to_have_count(0)
    player.get_by_role("slider", name="rank k").press("ArrowRight")
    assert_caption_contains(player, "k=14 ")
    player.get_by_role("button", name="Play").click()
    expect(player.locator(".mf-caption")).not_to_contain_text("angle=0 ")
    player.get_by_role("button", name="at the end").click()
    page.wait_for_timeout(500)  # three steps of the film
    assert_caption_contains(player, "k=2 x=1 y=1 angle=90 ")
    player.get_by_role("button", name="Play").click()
    assert_caption_contains(player, "angle=175 ")
    expect(player.get_by_role("button", name="Play")).to_be_visible()


def test_download_shows_progress_and_uses_current_setting(page, player, block_file):
    player.get_by_role("slider", name="rank k").press("ArrowRight")
    assert_caption_contains(player, "k=6 ")
    block_file.touch()
    with page.expect_download() as download:
        player.get_by_role("button", name="Save").click()
        expect(player.get_by_role("progressbar")).to_be_visible()
        block_file.unlink()
    assert download.value.suggested_filename == "rank-6.txt"
    assert download.value.path().read_bytes() == b"xxxxxx"
    expect(player.get_by_role("progressbar")).to_have_count(0)


def test_widget_control_invalidates_cached_frames(page):
    cell = lab.run_code(page, f"{TOY_EXPLORER_SOURCE}\ncreate_toy(name=Name())")
    player = lab.wait_until_idle(cell)
    player.get_by_role("slider", name="rank k").press("ArrowRight")
    assert_caption_contains(player, "k=6 x=1 y=1 angle=0 alpha one|two Ann.")
    cell.get_by_label("name").fill("Bo")
    assert_caption_contains(player, "k=6 x=1 y=1 angle=0 alpha one|two Bo.")
    player.get_by_role("slider", name="rank k").press("ArrowLeft")
    assert_caption_contains(player, "k=5 x=1 y=1 angle=0 alpha one|two Bo.")


@pytest.mark.parametrize("theme", ["Dark", "Light"])
def test_player_fits_window_and_passes_axe(page, player, theme):
    lab.execute_command(page, "apputils:change-theme", theme=f"JupyterLab {theme}")
    expect(page.locator("body")).to_have_attribute("data-jp-theme-name", f"JupyterLab {theme}")
    expect(page.locator("#jupyterlab-splash")).to_have_count(0)
    player.get_by_role("button", name="at the end").click()
    assert_caption_contains(player, "k=2 ")
    player_box, notebook_box = player.bounding_box(), page.locator(".jp-Notebook").bounding_box()
    caption = player.locator(".mf-caption").bounding_box()
    assert (
        caption["y"] + caption["height"] - player_box["y"]
        <= player_box["height"]
        <= notebook_box["height"]
    )
    assert player.locator("img").bounding_box()["height"] > 300
    results = Axe().run(page, context=".mf-player")
    assert not results.violations_count, results.generate_report()


def test_rerunning_or_deleting_cell_releases_explorer(page, player):
    for _ in range(3):
        lab.wait_until_idle(lab.run_code(page, "create_toy()"))
    assert evaluate_in_kernel(page, "len(made)") == "1"
    lab.execute_command(page, "notebook:insert-cell-below")
    lab.wait_until_idle(lab.run_code(page, "kept = create_toy(); kept"))
    assert evaluate_in_kernel(page, "len(made)") == "2"
    lab.execute_command(page, "notebook:delete-cell")
    new_player = lab.wait_until_idle(lab.run_code(page, "kept"))
    new_player.get_by_role("slider", name="rank k").press("End")
    assert_caption_contains(new_player, "k=512 ")
    lab.run_code(page, "del kept")
    assert evaluate_in_kernel(page, "__import__('gc').collect() * 0 + len(made)") == "0"


@pytest.mark.parametrize("end", ["restartKernel", "shutdown"])
def test_player_reports_stopped_kernel(page, player, end):
    page.evaluate("end => jupyterapp.shell.currentWidget.sessionContext[end]()", end)
    expect(player).to_contain_text("no longer work. Choose Run > Run All Cells.")
    expect(player.get_by_role("slider", name="rank k")).to_be_disabled()
    expect(player.locator("img")).to_be_visible()
