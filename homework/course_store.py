"""Read and write the course's directories and nbgrader's gradebook.db."""

import csv
import io
import json
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.api import Gradebook, SubmittedAssignment
from results import MarkedSubmission, QuestionResult, SubmissionReceipt
from sheet_cells import format_question_label, get_grade_id, has_nbgrader_flag

COURSE_DIRECTORY = Path(__file__).resolve().parent


def open_gradebook() -> Gradebook:
    return Gradebook(f"sqlite:///{COURSE_DIRECTORY / 'gradebook.db'}", "mfcourse")


def get_notebook_path(step: str, assignment: str, student_id: str = "") -> Path:
    """Return a notebook's path in nbgrader's directory `step`, such as "release" or "submitted"."""
    return COURSE_DIRECTORY / step / student_id / assignment / f"{assignment}.ipynb"


def read_notebook(step: str, assignment: str, student_id: str = "") -> NotebookNode:
    return nbformat.read(get_notebook_path(step, assignment, student_id), as_version=4)


def list_student_ids(assignment: str) -> list[str]:
    """Return the ids of the students who have a submitted notebook for `assignment`."""
    paths = COURSE_DIRECTORY.glob(f"submitted/*/{assignment}/{assignment}.ipynb")
    return sorted(path.parents[1].name for path in paths)


def _get_receipt_path(assignment: str, student_id: str) -> Path:
    return get_notebook_path("submitted", assignment, student_id).with_name("receipt.json")


def read_receipt(assignment: str, student_id: str) -> SubmissionReceipt | None:
    path = _get_receipt_path(assignment, student_id)
    return SubmissionReceipt(**json.loads(path.read_bytes())) if path.exists() else None


def write_submission(
    assignment: str, student_id: str, notebook: NotebookNode, receipt: SubmissionReceipt
) -> None:
    """Store `notebook` in submitted/, with `receipt` beside it."""
    path = get_notebook_path("submitted", assignment, student_id)
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)
    _get_receipt_path(assignment, student_id).write_text(json.dumps(asdict(receipt)), "utf-8")


def read_marking_results(assignment: str) -> tuple[list[MarkedSubmission], list[str]]:
    """Return the marked submissions, and the ids of the students whose marking did not finish."""
    results = []
    with open_gradebook() as gradebook:
        records = {r.student_id: r for r in gradebook.assignment_submissions(assignment)}
        for student_id, record in sorted(records.items()):
            try:
                notebook = read_notebook("autograded", assignment, student_id)
            except OSError, ValueError:
                continue
            questions = _collect_question_results(record, notebook)
            receipt = read_receipt(assignment, student_id)
            penalty = record.late_submission_penalty or 0
            results.append(MarkedSubmission(student_id, notebook, questions, penalty, receipt))
    failed_ids = {*records, *list_student_ids(assignment)} - {r.student_id for r in results}
    return results, sorted(failed_ids)


def _collect_question_results(
    record: SubmittedAssignment, notebook: NotebookNode
) -> dict[str, QuestionResult]:
    """Sum the grades and collect the comments of `record` by question, in `notebook`'s order."""
    grades = {grade.name: grade for n in record.notebooks for grade in n.grades}
    comments = {comment.name: comment for n in record.notebooks for comment in n.comments}
    questions: dict[str, QuestionResult] = defaultdict(QuestionResult)
    for grade_id in dict.fromkeys([*map(get_grade_id, notebook.cells), *grades]):
        if grade := grades.get(grade_id):
            question = questions[format_question_label(grade_id)]
            question.score += grade.score
            question.max_score += grade.max_score
            question.needs_manual_grade |= grade.needs_manual_grade
        if comment := comments.get(grade_id):
            question = questions[format_question_label(grade_id)]
            question.is_blank = bool(comment.auto_comment)  # nbgrader's "No response."
            question.comments += filter(None, [comment.manual_comment])
    return dict(questions)


def format_grades_csv(
    assignment: str, results: list[MarkedSubmission], failed_ids: list[str]
) -> str:
    """Return the grades in the columns of `nbgrader export`. `failed_ids` have no score."""
    with open_gradebook() as gradebook:
        records = {r.student_id: r for r in gradebook.assignment_submissions(assignment)}
        columns = ["assignment", "duedate", "timestamp", "student_id", "last_name", "first_name"]
        columns += ["email", "raw_score", "late_submission_penalty", "score", "max_score"]
        writer = csv.DictWriter(text := io.StringIO(), columns, lineterminator="\n")
        writer.writeheader()
        for result in results:
            record = records[result.student_id]
            values = [assignment, record.duedate, record.timestamp, result.student_id]
            values += [record.student.last_name, record.student.first_name, record.student.email]
            values += [record.score, float(result.late_penalty), result.score, result.max_score]
            writer.writerow(dict(zip(columns, values, strict=True)))
        writer.writerows({"assignment": assignment, "student_id": key} for key in failed_ids)
    return text.getvalue()


def has_outdated_tests(assignment: str) -> bool:
    """Return whether a test in source/ differs from its copy in the gradebook, which marks."""
    with open_gradebook() as gradebook:
        stored_cells = gradebook.find_notebook(assignment, assignment).source_cells
        stored_sources = {cell.name: cell.source for cell in stored_cells}
    return any(
        cell.source != stored_sources.get(get_grade_id(cell))
        for cell in read_notebook("source", assignment).cells
        if has_nbgrader_flag(cell, "grade") and not has_nbgrader_flag(cell, "solution")
    )
