"""Store each upload as a submission, and autograde it in a process of its own."""

import multiprocessing
import os
import re
import shutil
import warnings
from collections.abc import Collection

import course_store as store
from downloads import DownloadError, Upload, create_student_id
from nbformat import NotebookNode
from nbgrader.api import MissingEntry
from nbgrader.apps import AutogradeApp
from results import SubmissionReceipt
from submissions import build_submission, list_student_written_answers


def resolve_student_ids(
    assignment: str, uploads: dict[str, Upload], merged_ids: Collection[str]
) -> dict[str, Upload]:
    """Return `uploads` with the id that each student already has for `assignment`, if any.

    Raises `DownloadError` if an upload could replace another person's submission, unless the id
    of that submission is in `merged_ids`.
    """
    receipts = {k: store.read_receipt(assignment, k) for k in store.list_student_ids(assignment)}
    unclaimed_ids_by_account = {
        (origin.system, origin.user_id): student_id
        for student_id, receipt in receipts.items()
        if receipt and (origin := receipt.origin) and student_id not in uploads
    }
    resolved = {}
    for student_id, upload in uploads.items():
        paths = [str(file.path) for file in upload.files]
        if origin := next(iter(upload.origins.values()), None):
            # An id in an existing gradebook can lack the name's combining marks.
            unmarked_id = create_student_id(re.sub(r"\W", "-", student_id))
            is_certain = student_id in receipts or unmarked_id in receipts
            if student_id not in receipts:
                account = (origin.system, origin.user_id)
                renamed_id = unclaimed_ids_by_account.pop(account, student_id)
                student_id = unmarked_id if unmarked_id in receipts else renamed_id
        else:
            receipt = receipts.get(student_id)
            # A file that is only named after the set, such as ps1.ipynb, identifies nobody.
            is_certain = receipt is not None and receipt.path in paths and student_id != assignment
        if (receipt := receipts.get(student_id)) and not (is_certain or student_id in merged_ids):
            raise DownloadError(
                f"Nothing was marked. Is {paths[0]!r} from the student who handed in "
                f"{receipt.path!r}? If so, add --merge {student_id}. If not, rename it."
            )
        resolved[student_id] = upload
    return resolved


def autograde_student_upload(
    assignment: str, sheet: NotebookNode, student_id: str, upload: Upload
) -> list[str]:
    """Store and autograde `upload`. Return the notes that are not stored in its receipt."""
    submission = build_submission(sheet, upload.files)
    file = submission.file or upload.files[0]
    origin = upload.origins.get(file.path)
    is_resubmission = store.get_notebook_path("submitted", assignment, student_id).exists()
    if not submission.file:
        if not origin and not any(other.is_notebook for other in upload.files):
            return [f"{str(file.path)!r} was ignored: it is not a notebook"]
        if is_resubmission:
            return [*submission.notes[:-1], "no usable notebook, so the earlier submission stays"]

    is_unchanged = False
    if is_resubmission:
        previous = store.read_notebook("submitted", assignment, student_id)
        answers = list_student_written_answers(submission.notebook, sheet)
        is_unchanged = answers == list_student_written_answers(previous, sheet)
    reviewed_ids = _list_reviewed_grade_ids(assignment, student_id) if is_unchanged else []
    notes = submission.notes
    if origin and origin.is_late:
        notes.append("Canvas says that it was late; no penalty was applied")
    receipt = SubmissionReceipt(str(file.path), origin is not None, notes)
    store.write_submission(assignment, student_id, submission.notebook, receipt)
    _autograde_in_subprocess(assignment, student_id)
    # nbgrader sends every hand mark back for review, even if the answers have not changed.
    with store.open_gradebook() as gradebook:
        for grade_id in reviewed_ids:
            gradebook.find_grade_by_id(grade_id).needs_manual_grade = False
        gradebook.db.commit()
    if is_resubmission and not is_unchanged:
        return ["this replaces an earlier submission; confirm any hand marks in the formgrader"]
    return []


def _list_reviewed_grade_ids(assignment: str, student_id: str) -> list[str]:
    """Return the database ids of the student's hand marks that need no review."""
    with store.open_gradebook() as gradebook:
        try:
            grades = gradebook.find_submission_notebook(assignment, assignment, student_id).grades
        except MissingEntry:
            return []
        return [g.id for g in grades if g.manual_score is not None and not g.needs_manual_grade]


def _autograde_in_subprocess(assignment: str, student_id: str) -> None:
    """Run `nbgrader autograde` for one student. If it fails, no autograded notebook is left."""
    output_directory = store.get_notebook_path("autograded", assignment, student_id).parent
    shutil.rmtree(output_directory, ignore_errors=True)  # nbgrader skips existing output
    context = multiprocessing.get_context("forkserver")  # imports nbgrader once for the class
    process = context.Process(target=_run_autograde_app, args=(assignment, student_id))
    process.start()
    process.join()
    if process.exitcode:
        shutil.rmtree(output_directory, ignore_errors=True)


def _run_autograde_app(assignment: str, student_id: str) -> None:
    os.chdir(store.COURSE_DIRECTORY)
    warnings.simplefilter("ignore")
    AutogradeApp.launch_instance([assignment, f"--student={student_id}", "--log-level=ERROR"])
