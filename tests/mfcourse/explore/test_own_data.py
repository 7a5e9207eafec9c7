import html
import re

import ipywidgets as widgets
import pytest

import mfcourse as mf
from mfcourse.explore.controls import Slider
from mfcourse.explore.explorer import Explorer
from mfcourse.explore.lifetime import close_widget_tree
from mfcourse.explore.own_data import UploadExplorer
from mfcourse.files import record_upload_summary
from mfcourse.plots.canvas import figure

ITEM_ROWS_CSV = "Elokuva,<b>Aino,Eero\nVeli,5,0\nSisko,3,4\nVeli,2,\n"


@pytest.fixture
def widget():
    def create_explorer(caption):
        return Explorer(figure()[0], lambda k: caption, {"k": Slider("k", [1, 2])}, "Nothing.")

    def build_explorer(source, **answers):
        ratings = mf.load_ratings(source, **answers)
        record_upload_summary("Added them.")
        return create_explorer(" ".join(ratings.item.unique()))

    return UploadExplorer(create_explorer("start"), build_explorer, "ratings")


def upload_text(widget, text, encoding="utf-8"):
    file = {"name": "a.csv", "content": memoryview(text.encode(encoding)), "size": 1}
    widget.upload.set_state({"value": [file | {"type": "", "last_modified": 0}]})


def get_first_message_line(widget):
    return html.unescape(re.sub("<[^>]*>", "", widget.message.value.split("</p>")[0])).split("\n")[
        0
    ]


def click_choice(widget, label):
    next(button for button in widget.choices.children if label in button.description).click()


def test_questions_are_answered_by_buttons_and_the_result_comes_first(widget):
    upload_text(widget, ITEM_ROWS_CSV)
    assert get_first_message_line(widget) == "a.csv: what does each row stand for?"
    assert "&lt;b&gt;Aino</td>" in widget.message.value
    click_choice(widget, "film")
    assert widget.explorer.frame().caption == "start"
    click_choice(widget, "Leave out 0")
    assert (
        get_first_message_line(widget)
        == "a.csv: 3 ratings by 2 people of 2 items, from 2 to 4. Added them."
    )
    assert "repeated" in widget.message.value and not widget.choices.children
    assert widget.explorer.frame().caption == "Sisko Veli"


def test_reload_discards_answers(widget):
    upload_text(widget, "Name,Up,Heat\na,0,3\nb,4,5")
    click_choice(widget, "It is a rating")
    assert "from 0 to 5" in get_first_message_line(widget)
    widget.reload_button.click()
    assert "not rated" in get_first_message_line(widget)
    upload_text(widget, "Name,Up,Heat\na,x,3\nb,4,5")
    assert "line 2" in get_first_message_line(widget) and not widget.choices.children


def test_widget_can_be_displayed_after_it_was_closed(widget):
    close_widget_tree(widgets.VBox([widget.upload, widget.message]))
    widget._repr_mimebundle_()
    upload_text(widget, "Name,Up,Heat\na,1,3")
    assert "2 ratings" in get_first_message_line(widget)


def test_encoding_menu_overrides_a_guess_for_one_source(widget):
    assert widget.encoding_menu.layout.display == "none"
    upload_text(widget, "user;AMÉLIE;LÉON\nAnn;0;3\nBob;3;1", "cp1252")
    assert "encoding was guessed" in widget.message.value
    assert widget.encoding_menu.layout.display is None
    widget.encoding_menu.value = "cp1252"
    click_choice(widget, "It is a rating")
    assert widget.explorer.frame().caption == "AMÉLIE LÉON"
    assert "guessed" not in widget.message.value and widget.encoding_menu.layout.display is None
    upload_text(widget, "user;Брат;Up\nAnn;1;3")
    assert widget.explorer.frame().caption == "Брат Up"
    assert (widget.encoding_menu.value, widget.encoding_menu.layout.display) == ("", "none")
