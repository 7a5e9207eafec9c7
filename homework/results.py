"""One student's marks for a problem set, by question."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath

from downloads import LmsFilename, parse_lms_filename
from nbformat import NotebookNode
from sheet_cells import format_question_label, get_grade_id, is_student_added_cell

# Errors that can come from the sandbox rather than from a wrong answer.
SANDBOX_ERRORS = {
    "Stopped": "{}",
    "MemoryError": "ran out of memory",
    "ModuleNotFoundError": "needs a package that is not installed: {}",
    "FileNotFoundError": "needs a file that is not in the sandbox: {}",
}


@dataclass
class QuestionResult:
    """The sum of a question's graded cells. `is_blank` means that its answer equals the stub."""

    score: float = 0
    max_score: float = 0
    needs_manual_grade: bool = False
    is_blank: bool = False
    comments: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class SubmissionReceipt:
    """The marked file's `path` in its download, and the `notes` from reading the upload.

    `is_lms_path` means that Canvas or Moodle wrote `path`.
    """

    path: str
    is_lms_path: bool
    notes: list[str]

    @property
    def origin(self) -> LmsFilename | None:
        return parse_lms_filename(PurePosixPath(self.path)) if self.is_lms_path else None


@dataclass(frozen=True)
class MarkedSubmission:
    """A marked submission. `receipt` is None if the download's file name was not recorded."""

    student_id: str
    notebook: NotebookNode
    questions: dict[str, QuestionResult]
    late_penalty: float = 0
    receipt: SubmissionReceipt | None = None

    @property
    def score(self) -> float:
        return max(0.0, sum(q.score for q in self.questions.values()) - self.late_penalty)

    @property
    def max_score(self) -> float:
        return sum(question.max_score for question in self.questions.values())

    @property
    def needs_manual_grade(self) -> bool:
        return any(question.needs_manual_grade for question in self.questions.values())

    @property
    def origin(self) -> LmsFilename | None:
        return self.receipt.origin if self.receipt else None


def list_error_outputs(cell: NotebookNode) -> list[NotebookNode]:
    """Return the error outputs of `cell`."""
    return [output for output in cell.get("outputs", []) if output.output_type == "error"]


def describe_sandbox_errors(notebook: NotebookNode) -> list[str]:
    """Return a note on each distinct error of an executed notebook that is in `SANDBOX_ERRORS`."""
    notes = []
    for cell in notebook.cells:
        question = format_question_label(get_grade_id(cell))
        location = "an added cell" if is_student_added_cell(cell) else f"a cell of {question}"
        for error in list_error_outputs(cell):
            if template := SANDBOX_ERRORS.get(error.ename):
                notes.append(f"{location} {template.format(error.evalue[:200])}")
    return list(dict.fromkeys(notes))
