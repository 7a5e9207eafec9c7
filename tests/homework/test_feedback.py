"""The feedback notebook and its HTML page."""

import nbformat
from bs4 import BeautifulSoup
from feedback_notebook import build_feedback_notebook
from feedback_page import render_feedback_page
from nbformat.v4 import new_output
from results import MarkedSubmission, QuestionResult


def test_page_leads_with_marks_and_diagnoses_and_is_self_contained(sheet):
    cells = {cell.id: cell for cell in sheet.cells}
    for cell_id, name, message in [
        ("ps1-1a", "AssertionError", "Use `a | b`, not <b>*c*</b>."),
        ("ps1-3a-answer", "SyntaxError", "invalid syntax"),
        ("ps1-3a-positive", "NameError", "name is not defined"),
    ]:
        traceback = ["\x1b[31mTraceback\x1b[0m", "", "<script>$x$"]
        cells[cell_id].outputs = [
            new_output("error", ename=name, evalue=message, traceback=traceback)
        ]
    cells["ps1-5"].source = f"![]({__file__}) ![](https://a.test/b.png)"
    questions = {
        "1(a)": QuestionResult(0, 1),
        "1(b)": QuestionResult(0, 2, is_blank=True),
        "3(a)": QuestionResult(0, 4),
        "4": QuestionResult(3.5, 5, comments=["Bound $|x|$."]),
        "5": QuestionResult(0, 5, needs_manual_grade=True),
    }
    feedback = build_feedback_notebook(MarkedSubmission("ann-1", sheet, questions))
    nbformat.validate(feedback)
    page = BeautifulSoup(render_feedback_page(feedback), "html.parser")
    assert [[cell.text for cell in row("td")] for row in page.tbody("tr")] == [
        ["1(a)", "0 of 1", "Use a | b, not <b>*c*</b>."],
        ["1(b)", "0 of 2", "The answer cell is blank."],
        ["3(a)", "0 of 4", "The code raised SyntaxError: invalid syntax"],
        ["4", "3.5 of 5", "Comment: Bound |x|."],
        ["5", "not marked yet", ""],
    ]
    assert "3.5 of 17 marks so far" in page.p.text
    assert page.details("pre")[-1].text == "Traceback\n\n<script>$x$"
    assert not page.select("script, link, [src], [href]")
