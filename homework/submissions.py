"""Build the notebook to mark: the released sheet with one student's answers and added cells."""

import re
from collections import defaultdict
from copy import deepcopy
from dataclasses import dataclass

import nbformat
from downloads import DownloadedFile, UnusableFileError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell
from sheet_cells import format_question_label, get_grade_id, has_nbgrader_flag, is_student_cell
from student_markdown import FileReader, sanitize_cell

UNREADABLE_NOTICE = "**Your file could not be read as this problem set, so it has no marks.**"
ADDED_CELL_NOTICE = "*This cell was left blank. Look for the answer in the added cells.*"

type AddedCells = dict[str, list[NotebookNode]]  # by the grade id of the preceding sheet cell


@dataclass(frozen=True)
class Submission:
    """The notebook to mark, and notes for the instructor. `file` is None if none was usable."""

    notebook: NotebookNode
    notes: list[str]
    file: DownloadedFile | None


def build_submission(sheet: NotebookNode, files: list[DownloadedFile]) -> Submission:
    """Fill `sheet` from the file with the most work in it. Without a usable file, it is blank."""

    def read_sibling_file(name: str) -> bytes:
        suffixes = (f"/{name}", f"_{name}")  # Canvas and Moodle add a prefix that ends in "_"
        return next(f for f in files if f"/{f.path}".endswith(suffixes)).read_bytes()

    candidates, notes = [], []
    for file in files:
        try:
            notebook, fill_notes = copy_answers_into_sheet(
                sheet, _read_notebook(file), read_sibling_file
            )
            candidates.append(Submission(notebook, fill_notes, file))
        except UnusableFileError as error:
            notes.append(f"{file.path.name!r} cannot be marked: {error}")
        except Exception:  # a damaged file raises many types
            notes.append(
                f"{file.path.name!r} cannot be marked: it is damaged"
                if file.is_notebook
                else f"also handed in {str(file.path)!r}, which is not a notebook; read it yourself"
            )
    if not candidates:
        blank = deepcopy(sheet)
        blank.cells.insert(0, new_markdown_cell(UNREADABLE_NOTICE))
        return Submission(blank, [*notes, "no usable notebook, so no marks"], None)

    chosen = max(candidates, key=lambda c: len(list_student_written_answers(c.notebook, sheet)))
    if len(candidates) > 1 and chosen.file:
        notes.append(f"{len(candidates)} notebooks; marked the fullest, {chosen.file.path.name!r}")
    return Submission(chosen.notebook, notes + chosen.notes, chosen.file)


def _list_answer_cell_contents(notebook: NotebookNode) -> list[str]:
    """Return the sources of the answer cells and the added cells, with their attachments."""
    cells = filter(is_student_cell, notebook.cells)
    return [cell.source + str(cell.get("attachments", "")) for cell in cells]


def list_student_written_answers(notebook: NotebookNode, sheet: NotebookNode) -> list[str]:
    """Return the answers and added cells of `notebook` that the student wrote, not the stubs."""
    stubs = {*_list_answer_cell_contents(sheet), ADDED_CELL_NOTICE, UNREADABLE_NOTICE}
    return [answer for answer in _list_answer_cell_contents(notebook) if answer not in stubs]


def _read_notebook(file: DownloadedFile) -> NotebookNode:
    notebook = nbformat.convert(nbformat.reader.reads(file.read_bytes().decode("utf-8-sig")), 4)
    for cell in notebook.cells:  # JSON permits lone surrogates, which cannot be written as UTF-8
        cell.source = cell.source.encode(errors="replace").decode()
    return notebook


def copy_answers_into_sheet(
    sheet: NotebookNode, work: NotebookNode, read_file: FileReader | None = None
) -> tuple[NotebookNode, list[str]]:
    """Return `sheet` with the answers and added cells of `work`, and notes for the instructor.

    Questions and tests come from `sheet`. `read_file` reads an image that is not an attachment.
    """
    filled = deepcopy(sheet)
    sheet_cells = {get_grade_id(cell): cell for cell in filled.cells}
    answer_ids = [key for key, cell in sheet_cells.items() if has_nbgrader_flag(cell, "solution")]
    added_cells: AddedCells = defaultdict(list)
    seen_ids: set[str] = set()
    notes: list[str] = []

    def copy_content(cell: NotebookNode, cell_type: str) -> NotebookNode:
        if cell_type == "code":
            return new_code_cell(cell.source)
        sanitized, missing_names = sanitize_cell(cell, read_file)
        notes.extend(f"the picture {name!r} is missing or unreadable" for name in missing_names)
        return sanitized

    anchor_id = next(iter(sheet_cells))
    for cell in work.cells:
        grade_id = get_grade_id(cell)
        if grade_id in sheet_cells and grade_id not in seen_ids:  # a copy keeps its grade id
            seen_ids.add(anchor_id := grade_id)
            target = sheet_cells[grade_id]
            if grade_id in answer_ids:
                content = copy_content(cell, target.cell_type)
                target.update({k: content[k] for k in ("source", "attachments") if k in content})
                continue
            if target.cell_type == "code" or not cell.source.startswith(target.source):
                continue
            # Text that was typed under a question, in the question's cell, becomes an added cell.
            cell = nbformat.from_dict(cell | {"source": cell.source.removeprefix(target.source)})
        if cell.source.strip() or cell.get("attachments"):
            added_cells[anchor_id].append(copy_content(cell, cell.cell_type))
    if seen_ids.isdisjoint(answer_ids):
        raise UnusableFileError("it has none of this sheet's answer cells")
    if deleted_ids := [key for key in answer_ids if key not in seen_ids]:
        notes.append(f"answer cells deleted: {', '.join(map(format_question_label, deleted_ids))}")
    notes += _flag_misplaced_answers(sheet, sheet_cells, added_cells)
    filled.cells = [c for key, cell in sheet_cells.items() for c in [cell, *added_cells[key]]]
    nbformat.validate(filled)
    return filled, notes


def _flag_misplaced_answers(
    sheet: NotebookNode, sheet_cells: dict[str, NotebookNode], added_cells: AddedCells
) -> list[str]:
    """Return a note on each unchanged answer cell whose answer may be in an added cell.

    nbgrader gives 0 to a written answer that equals its stub, so such a stub is replaced in
    `sheet_cells`. That sends it to hand marking.
    """
    grade_ids, notes = list(sheet_cells), []
    question_start = 0  # the index after the last graded cell
    for index, (stub, (grade_id, cell)) in enumerate(zip(sheet.cells, sheet_cells.items())):
        question = format_question_label(grade_id)
        is_blank = has_nbgrader_flag(cell, "solution") and cell.source == stub.source
        if is_blank and has_nbgrader_flag(cell, "grade"):
            has_added_text = any(
                added.cell_type == "markdown" or anchor_id in grade_ids[question_start:]
                for anchor_id, cells in added_cells.items()
                for added in cells
            )
            if has_added_text:
                cell.source = ADDED_CELL_NOTICE
                notes.append(f"answer {question} may be in an added cell; sent to hand marking")
        elif is_blank and (match := re.search(r"^(def \w+\(|\w+ =)", stub.source, re.M)):
            # A definition directly below the stub takes effect before the tests run.
            others = (c for key, cells in added_cells.items() if key != grade_id for c in cells)
            if any(re.search(f"^{re.escape(match[1])}", c.source, re.M) for c in others):
                notes.append(f"answer {question} is in an added cell that its tests do not see")
        if has_nbgrader_flag(cell, "grade"):
            question_start = index + 1
    return notes
