"""The marking command: from a download of notebooks to grades and feedback."""

import io
import sys
import zipfile
from pathlib import Path

import click
import course_store as store
import nbformat
from autograding import autograde_student_upload, resolve_student_ids
from downloads import DownloadError, group_files_by_student, list_downloaded_files
from feedback_archive import get_feedback_archive_member_name
from feedback_notebook import build_feedback_notebook
from feedback_page import render_feedback_page
from lms_gradebook import (
    GradebookFileError,
    encode_gradebook,
    read_gradebook,
    write_scores_to_gradebook,
)
from results import MarkedSubmission, describe_sandbox_errors
from sandbox import find_sandbox_error
from similarity import describe_identical_answers, find_copied_model_answers

from mfcourse.support.atomic_files import write_atomically
from mfcourse.support.progress import track_progress


class MarkingReport:
    """The lines for the instructor. `has_failure` means that a mark or a file is missing."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.has_failure = False

    def add_line(self, line: str, is_failure: bool = False) -> None:
        """Print and record `line`. Control characters from students' text are escaped."""
        self.lines.append("".join(c if c.isprintable() else repr(c)[1:-1] for c in line))
        self.has_failure |= is_failure
        click.echo(self.lines[-1])


def format_student_count(count: int) -> str:
    return "1 student" if count == 1 else f"{count} students"


def write_course_file(relative_path: str, content: str | bytes) -> None:
    """Write `content` to a path in the course directory."""
    path = store.COURSE_DIRECTORY / relative_path
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, content)


def autograde_all_submissions(
    assignment: str,
    download: Path,
    merged_ids: tuple[str, ...],
    split_ids: tuple[str, ...],
    report: MarkingReport,
) -> None:
    """Autograde each student in `download`. One student's failure does not stop the others."""
    if error := find_sandbox_error():
        raise click.ClickException(
            f"Marking needs Linux, and bubblewrap cannot start: {error}. On Ubuntu 24.04 or newer "
            'it needs an AppArmor profile: see "Install" in docs/homework.md.'
        )
    uploads = group_files_by_student(
        list_downloaded_files(download), assignment, merged_ids, split_ids
    )
    if not uploads:
        raise click.ClickException(f"{download} contains no files.")
    uploads = resolve_student_ids(assignment, uploads, merged_ids)
    sheet = store.read_notebook("release", assignment)
    notes = []
    for student_id, upload in track_progress(uploads.items(), "Marking", sys.stderr.isatty()):
        try:
            notes += [
                (student_id, n)
                for n in autograde_student_upload(assignment, sheet, student_id, upload)
            ]
        except Exception as error:
            report.add_line(f"{student_id}: MARKING FAILED: {error!r}", is_failure=True)
    for student_id, note in notes:
        report.add_line(f"{student_id}: {note}")


def report_notes_and_copied_answers(
    assignment: str, results: list[MarkedSubmission], report: MarkingReport
) -> None:
    """Report each student's notes and sandbox errors, then copied and identical answers."""
    sheet, source = (store.read_notebook(step, assignment) for step in ("release", "source"))
    for result in results:
        notes = result.receipt.notes if result.receipt else []
        for note in [*notes, *describe_sandbox_errors(result.notebook)]:
            report.add_line(f"{result.student_id}: {note}")
    flags = [
        f"{result.student_id}: text from the model answers in {', '.join(questions)}"
        for result in results
        if (questions := find_copied_model_answers(result.notebook, source, sheet))
    ]
    flags += describe_identical_answers({r.student_id: r.notebook for r in results}, sheet)
    if flags:
        report.add_line("For you to look at; no marks were deducted:")
    for flag in flags:
        report.add_line(f"  {flag}")
    if store.has_outdated_tests(assignment):
        report.add_line(
            f"The tests in source/{assignment} differ from those in gradebook.db, which were used. "
            f"To use them, run `nbgrader generate_assignment {assignment} --force` and mark again."
        )


def write_feedback(assignment: str, results: list[MarkedSubmission], report: MarkingReport) -> None:
    """Write each student's page, and one zip archive for the students that an LMS named."""
    members, omitted_ids, page_count = {}, [], 0
    for result in results:
        page_path = f"feedback/{result.student_id}/{assignment}/{assignment}.html"
        try:
            (store.COURSE_DIRECTORY / page_path).unlink(missing_ok=True)
            notebook = build_feedback_notebook(result)
            write_course_file(page_path, page := render_feedback_page(notebook))
            page_count += 1
            if result.origin and (
                name := get_feedback_archive_member_name(result.origin, assignment)
            ):
                members[name] = nbformat.writes(notebook) if name.endswith(".ipynb") else page
            else:
                omitted_ids.append(result.student_id)
        except Exception as error:
            report.add_line(f"{result.student_id}: NO FEEDBACK: {error!r}", is_failure=True)
    report.add_line(f"Wrote feedback/ for {format_student_count(page_count)}.")
    archive_path = f"grades/{assignment}-feedback.zip"
    if members:
        with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)
        write_course_file(archive_path, buffer.getvalue())
        report.add_line(f"Wrote {archive_path} for {format_student_count(len(members))}.")
        if omitted_ids:
            report.add_line(
                f"Not in the zip, so attach their pages by hand: {', '.join(omitted_ids)}"
            )
    elif any(result.receipt is None for result in results):
        report.add_line(f"To write {archive_path}, give the download again.")


@click.command()
@click.argument("assignment")
@click.argument("download", required=False, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--gradebook",
    "gradebook_path",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Canvas's gradebook export or Moodle's grading worksheet, to fill with the marks.",
)
@click.option("--column", metavar="HEADER", help="The gradebook's column for the marks.")
@click.option("--merge", "merged_ids", metavar="ID", multiple=True, help="ID is one student.")
@click.option(
    "--split", "split_ids", metavar="ID", multiple=True, help="Each notebook of ID is a student."
)
def main(
    assignment: str,
    download: Path | None,
    gradebook_path: Path | None,
    column: str | None,
    merged_ids: tuple[str, ...],
    split_ids: tuple[str, ...],
) -> None:
    """Mark DOWNLOAD, a directory or a zip file, as the problem set ASSIGNMENT (such as ps1).

    With no DOWNLOAD, only write the grades and feedback again, with your hand marks.
    """
    if not store.get_notebook_path("release", assignment).exists():
        raise click.ClickException(
            f"There is no sheet. Run: nbgrader generate_assignment {assignment}"
        )
    report = MarkingReport()
    try:
        export = read_gradebook(gradebook_path, assignment, column) if gradebook_path else None
        if download:
            autograde_all_submissions(assignment, download, merged_ids, split_ids, report)
    except (DownloadError, GradebookFileError) as error:
        raise click.ClickException(str(error)) from None
    results, failed_ids = store.read_marking_results(assignment)
    if not results and not failed_ids:
        raise click.ClickException(f"Nothing of {assignment} has been marked. Give a DOWNLOAD.")

    grades_path = f"grades/{assignment}.csv"
    write_course_file(grades_path, store.format_grades_csv(assignment, results, failed_ids))
    for student_id in failed_ids:
        report.add_line(f"{student_id}: MARKING FAILED, so there is no score", is_failure=True)
    report_notes_and_copied_answers(assignment, results, report)
    report.add_line(f"Wrote {grades_path} for {format_student_count(len(results))}.")
    if export:
        try:
            for note in write_scores_to_gradebook(export.gradebook, results):
                report.add_line(note)
            import_path = f"grades/{assignment}-{export.gradebook.system}.csv"
            write_course_file(import_path, encode_gradebook(export))
            header = export.gradebook.rows[0][export.gradebook.grade_index]
            report.add_line(f"Wrote {import_path}, with the marks in the column {header!r}.")
        except GradebookFileError as error:
            report.add_line(f"{gradebook_path} was not filled in. {error}", is_failure=True)
    write_feedback(assignment, results, report)
    if pending_count := sum(result.needs_manual_grade for result in results):
        report.add_line(
            f"Written answers of {format_student_count(pending_count)} still need your marks. "
            "Those totals are incomplete, so upload nothing yet."
        )
    write_course_file(f"grades/{assignment}-report.txt", "\n".join(report.lines) + "\n")
    if report.has_failure:
        raise click.ClickException("Some results are missing: see the lines above.")


if __name__ == "__main__":
    main()
