"""The lessons state the times that `tools.durations` estimates, and those fit a sitting."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from mfcourse.explore.stills import EXPLORER_METADATA_KEY
from tests.lesson_runs import LESSONS
from tools import durations


@pytest.mark.parametrize("number", LESSONS)
def test_lesson_states_its_estimate_and_fits_its_sittings(number):
    notebook = nbformat.read(LESSONS[number], 4)
    minutes = durations.estimate_minutes_per_lesson_part(notebook)
    assert len(minutes) == (1 if number == "00" else 2) and max(minutes) <= 60
    estimates = [cell.source for cell in notebook.cells if "Estimated time" in cell.source]
    assert len(estimates) == 1 and durations.format_time_estimate(notebook) in estimates[0]
    assert durations.estimate_deck_minutes(notebook) <= 50
    assert f'mf.practice("{number}"' in notebook.cells[-2].source


def test_estimates_follow_stated_rates():
    def set_slide_type(cell, slide_type):
        cell.metadata["slideshow"] = {"slide_type": slide_type}
        return cell

    still = new_output("display_data", {}, metadata={EXPLORER_METADATA_KEY: True})
    cells = [
        set_slide_type(new_markdown_cell("word " * 260 + "$$a + b$$"), "slide"),
        new_code_cell("line\n\n" * 12, outputs=[still]),
        new_markdown_cell("", metadata={"tags": ["stopping-point"]}),
        set_slide_type(new_code_cell('x = ...\nmf.exercise("5.2").check(x)'), "slide"),
        set_slide_type(new_markdown_cell("**Optional slide.** " + "word " * 130), "notes"),
    ]
    assert durations.estimate_minutes_per_lesson_part(new_notebook(cells=cells)) == [
        2 + 1 + 2 + 3,
        5,
    ]
    assert durations.estimate_deck_minutes(new_notebook(cells=cells)) == 4
