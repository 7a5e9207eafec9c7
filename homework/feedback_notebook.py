"""Build a student's feedback as a notebook: a table of marks, then the marked answers."""

import html
import re

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from results import MarkedSubmission, QuestionResult, list_error_outputs
from sheet_cells import format_question_label, get_grade_id, has_nbgrader_flag, is_student_cell
from student_markdown import escape_markup, sanitize_cell
from submissions import UNREADABLE_NOTICE

from mfcourse_cli.rendering.execution import strip_ansi_codes

MAX_DIAGNOSIS_LENGTH = 400


def build_feedback_notebook(result: MarkedSubmission) -> NotebookNode:
    """Return the feedback for `result`. A passed test is omitted, and a failed one is collapsed."""
    cells = [new_markdown_cell(_format_marks_summary(result))]
    if any(cell.source == UNREADABLE_NOTICE for cell in result.notebook.cells):
        cells[0].source = f"# Feedback\n\n{UNREADABLE_NOTICE} Please contact your instructor."
        return new_notebook(cells=cells)
    last_cells = {format_question_label(get_grade_id(cell)): cell for cell in result.notebook.cells}
    for cell in result.notebook.cells:
        cells += _convert_to_feedback_cells(cell)
        label = format_question_label(get_grade_id(cell))
        if label in result.questions and cell is last_cells[label]:
            heading = f"**Question {label}: {_format_question_score(result.questions[label])}.**"
            cells.append(
                new_markdown_cell(f"> {heading} {_format_diagnoses_and_comments(result, label)}")
            )
    kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernelspec})


def _format_marks_summary(result: MarkedSubmission) -> str:
    title = _find_notebook_title(result.notebook)
    total = f"**{result.score:g} of {result.max_score:g} marks**"
    if result.late_penalty:
        total += f", after a late penalty of {result.late_penalty:g}"
    if result.needs_manual_grade:
        total += " so far. Some answers are not marked yet"
    rows = [
        f"| {label} | {_format_question_score(question)} "
        f"| {_format_diagnoses_and_comments(result, label)} |"
        for label, question in result.questions.items()
    ]
    header = [f"# {title}", "", f"Feedback for {result.student_id}: {total}.", ""]
    return "\n".join([*header, "| Question | Mark | Feedback |", "|:--|:--|:--|", *rows])


def _find_notebook_title(notebook: NotebookNode) -> str:
    headings = (c.source for c in notebook.cells if _is_title_cell(c))
    return next(headings, "# Feedback").partition("\n")[0].removeprefix("# ")


def _is_title_cell(cell: NotebookNode) -> bool:
    return cell.cell_type == "markdown" and not is_student_cell(cell) and cell.source[:2] == "# "


def _format_question_score(question: QuestionResult) -> str:
    if question.needs_manual_grade and not question.score:
        return "not marked yet"
    return f"{question.score:g} of {question.max_score:g}"


def _format_diagnoses_and_comments(result: MarkedSubmission, label: str) -> str:
    """Return the diagnoses and the instructor's comments for question `label`, on one line."""
    question = result.questions[label]
    if question.score >= question.max_score:
        remarks = [] if question.comments else ["Correct."]
    elif question.is_blank:
        remarks = ["The answer cell is blank."]
    else:
        cells = [
            c for c in result.notebook.cells if format_question_label(get_grade_id(c)) == label
        ]
        # An error in the answer cell, such as a SyntaxError, is the cause of its tests' errors.
        errors = [
            e
            for cell in cells
            if has_nbgrader_flag(cell, "solution")
            for e in list_error_outputs(cell)
        ]
        errors = errors or [error for cell in cells for error in list_error_outputs(cell)]
        remarks = list(dict.fromkeys(map(_explain_error_output, errors)))
    remarks += [f"Comment: {comment}" for comment in question.comments]
    return "<br>".join(map(_escape_inline_text, remarks))


def _explain_error_output(error: NotebookNode) -> str:
    message = strip_ansi_codes(error.evalue).strip()[:MAX_DIAGNOSIS_LENGTH]
    if error.ename == "AssertionError":
        return message or "An `assert` statement failed."
    if error.ename == "Stopped":
        return f"The code {message}."
    return f"The code raised {error.ename}: {message}"


def _escape_inline_text(text: str) -> str:
    """Escape `text` for one cell of a Markdown table. `code` and $formulas$ are kept."""

    def escape_token(match: re.Match[str]) -> str:
        if match["formula"]:
            return escape_markup(match[0])
        if match["code"]:
            return f"<code>{_escape_inline_text(match['code'])}</code>"
        return "<br>" if match[0] == "\n" else f"&#{ord(match[0])};"

    pattern = r"(?P<formula>\$[^$\n]+\$)|`(?P<code>[^`\n]+)`|[\n<>&|*_$`~\\\[\]]"
    return re.sub(pattern, escape_token, text)


def _convert_to_feedback_cells(cell: NotebookNode) -> list[NotebookNode]:
    """Return the feedback cells for one marked cell, without nbgrader's metadata."""
    if _is_title_cell(cell) or get_grade_id(cell).endswith("-setup"):
        return []
    if cell.cell_type != "code":
        if not is_student_cell(cell):
            return [new_markdown_cell(cell.source)]
        return [new_markdown_cell("**Your answer**"), sanitize_cell(cell)[0]]
    tracebacks = [_format_traceback(error) for error in list_error_outputs(cell)]
    if has_nbgrader_flag(cell, "grade") and not has_nbgrader_flag(cell, "solution"):
        details = _create_collapsed_cell("The test that failed", [cell.source, *tracebacks])
        return [details] if tracebacks else []
    outputs = [output for output in cell.outputs if output.output_type != "error"]
    code_cell = new_code_cell(cell.source, outputs=outputs)
    return (
        [code_cell, _create_collapsed_cell("The error", tracebacks)] if tracebacks else [code_cell]
    )


def _format_traceback(error: NotebookNode) -> str:
    return strip_ansi_codes("\n".join(error.traceback)).lstrip("-\n")


def _create_collapsed_cell(summary: str, texts: list[str]) -> NotebookNode:
    """Return a Markdown cell that shows `texts` verbatim in a collapsed element."""
    # With no line break in the source, Markdown parses the whole element as one HTML block.
    escaped = (re.sub(r"[\r\n$`\\]", lambda m: f"&#{ord(m[0])};", html.escape(t)) for t in texts)
    blocks = "".join(f"<pre>{text}</pre>" for text in escaped)
    return new_markdown_cell(f"<details><summary>{summary}</summary>{blocks}</details>")
