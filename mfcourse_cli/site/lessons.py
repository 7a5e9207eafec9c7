"""Execute a lesson for publication: without its Notes cells, and with every exercise blank."""

import contextlib
import copy
import json
import shutil
from dataclasses import dataclass
from pathlib import Path

from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode

from mfcourse.exercises.cells import find_assigned_names
from mfcourse.lessons.registry import exercise as get_course_exercise

from ..notebook_io import get_exercise_name, get_slide_type
from ..rendering.execution import LessonError, load_lesson, run_cells
from ..workspace import baseline
from . import exercise_cells
from .exercise_cells import find_check_call, find_exercise_definition_end
from .free_names import find_free_variables, find_identifiers_in_markdown

STARTER_CODE_TAG = "starter-code"  # marks wrong code that students are to correct
_CAPTURE = (
    "from mfcourse_cli.site.capture import export_exercise_to_json; export_exercise_to_json(**{!r})"
)


@dataclass(frozen=True)
class CapturedExercise:
    """The result of `capture.export_exercise_to_json`."""

    name: str
    variable: str
    solution: str
    hints: list[str]
    names: dict[str, dict[str, str]]  # how `AnswerNamespace` rebuilds each variable of the lesson
    status: str  # of the verdict on the answer in the cell


@dataclass(frozen=True)
class ExecutedLesson:
    path: Path
    notebook: NotebookNode  # with new outputs; its Notes cells are present but were not run
    download: NotebookNode  # the student edition
    exercises: dict[str, CapturedExercise]  # by cell id
    values_directory: Path  # has the files that `CapturedExercise.names` refers to
    warnings: list[str]


def is_published_on_site(cell: NotebookNode) -> bool:
    return get_slide_type(cell) != "notes"


def execute_lesson(path: Path, work_directory: Path) -> ExecutedLesson:
    """Execute the notebook at `path`. It has exclusive use of `work_directory`."""
    work_directory = work_directory.absolute()
    source = load_lesson(path)
    exercise_cells.split_exercise_definition_cells(source)
    blanked_names = _reset_prefilled_solutions(source)
    notebook, exercises = _execute_published_cells(source, path, work_directory)
    if answered_names := _reset_answers_to_stubs(source, exercises):
        # Outputs and variables may depend on those answers.
        blanked_names += answered_names
        notebook, exercises = _execute_published_cells(source, path, work_directory)
    warnings = []
    if blanked_names:
        warnings.append(f"the answers to {', '.join(blanked_names)} are published blank.")
    download = _create_student_notebook(source, has_blanked_answers=bool(blanked_names))
    return ExecutedLesson(path, notebook, download, exercises, work_directory / "values", warnings)


def _execute_published_cells(
    source: NotebookNode, path: Path, work_directory: Path
) -> tuple[NotebookNode, dict[str, CapturedExercise]]:
    """Execute a copy of `source` without its Notes cells, and capture each exercise."""
    notebook, values_directory = copy.deepcopy(source), work_directory / "values"
    cells = notebook.cells
    result_paths = [work_directory / "exercises" / f"{index}.json" for index in range(len(cells))]
    for directory in (values_directory, work_directory / "exercises"):
        shutil.rmtree(directory, ignore_errors=True)
        directory.mkdir(parents=True)

    def get_setup_code(index: int) -> str:
        if (call := find_check_call(cells[index])) is None:
            return ""
        lesson_cells = [
            cell
            for cell, result_path in zip(cells[:index], result_paths)
            if cell.cell_type == "code" and is_published_on_site(cell) and not result_path.exists()
        ]
        names = set[str]().union(
            *(find_assigned_names(_translate_magics(cell)) for cell in lesson_cells)
        )
        is_course_code = all(map(_is_released_cell, lesson_cells))
        arguments = {
            "receiver": call.receiver,
            "lesson_names": sorted(names),
            "required_names": sorted(names if is_course_code else _find_used_names(cells, index)),
            "values_directory": str(values_directory),
            "result_path": str(result_paths[index]),
        }
        return _CAPTURE.format(arguments)

    try:
        run_cells(
            notebook,
            path,
            is_published_on_site,
            should_run=is_published_on_site,
            get_setup_code=get_setup_code,
            is_for_page=True,
        )
    except LessonError as error:
        if _has_speaker_notes_code_cell(notebook):
            raise LessonError(f"{error}\nThe site does not run cells marked Notes.") from error
        raise
    return notebook, {
        cell.id: CapturedExercise(**json.loads(result_path.read_bytes()))
        for cell, result_path in zip(cells, result_paths)
        if result_path.exists()
    }


def _translate_magics(cell: NotebookNode) -> str:
    """Return the source of `cell` with IPython's magics translated."""
    return TransformerManager().transform_cell(cell.source)


def _has_speaker_notes_code_cell(notebook: NotebookNode) -> bool:
    return any(
        cell.cell_type == "code" and not is_published_on_site(cell) for cell in notebook.cells
    )


def _is_released_cell(cell: NotebookNode) -> bool:
    """Return whether `cell` is from a release of the course, and not an instructor's own."""
    return baseline.fingerprint_cell(cell).source_hash in baseline.load_released_source_hashes()


def _find_used_names(cells: list[NotebookNode], index: int) -> set[str]:
    """Return the names used by the exercise in `cells[index]`, or by the statement before it."""
    names = find_free_variables(_translate_magics(cells[index]))
    visible = (
        c
        for c in reversed(cells[:index])
        if is_published_on_site(c) and not find_exercise_definition_end(c)
    )
    if (statement := next(visible, None)) and statement.cell_type == "markdown":
        names |= find_identifiers_in_markdown(statement.source)
    return names


def _reset_prefilled_solutions(notebook: NotebookNode) -> list[str]:
    """Reset the answers that `init --solutions` filled in, which saves a second execution."""
    names = []
    for cell in filter(is_published_on_site, notebook.cells):
        if (name := get_exercise_name(cell)) and (call := find_check_call(cell)):
            with contextlib.suppress(ValueError):  # execution reports an unknown exercise
                exercise = get_course_exercise(name)
                stub = exercise_cells.find_released_stub(exercise.name)
                if call.answer == exercise.code and stub not in (None, call.answer):
                    cell.source = f"{stub}\n\n{call.ending}"
                    names.append(name)
    return names


def _reset_answers_to_stubs(
    notebook: NotebookNode, exercises: dict[str, CapturedExercise]
) -> list[str]:
    """Reset each answered exercise in `notebook` to a stub, and return the exercises' names.

    Wrong code is kept only if it is the released stub, or its cell has STARTER_CODE_TAG.
    """
    names = []
    for cell in notebook.cells:
        exercise, call = exercises.get(cell.id), find_check_call(cell)
        if exercise is None or call is None or exercise.status == "blank":
            continue
        stub = exercise_cells.find_released_stub(exercise.name) if get_exercise_name(cell) else None
        is_starter_code = stub == call.answer or STARTER_CODE_TAG in cell.metadata.get("tags", [])
        if is_starter_code and exercise.status != "right":
            continue
        if stub in (None, call.answer):
            stub = exercise_cells.create_stub(exercise.variable, exercise.solution)
        cell.source = f"{stub}\n\n{call.ending}"
        names.append(exercise.name)
    return names


def _create_student_notebook(source: NotebookNode, has_blanked_answers: bool) -> NotebookNode:
    """Return the student edition of `source`, with no output that unpublished code affected."""
    download = copy.deepcopy(source)
    download.cells = list(filter(is_published_on_site, download.cells))
    if has_blanked_answers or _has_speaker_notes_code_cell(source):
        download.metadata.pop("widgets", None)
        for cell in download.cells:
            if cell.cell_type == "code":
                cell.outputs, cell.execution_count = [], None
    for cell in filter(find_exercise_definition_end, download.cells):
        cell.metadata.setdefault("jupyter", {})["source_hidden"] = True
    baseline.store_merge_baseline(
        download, baseline.compute_merge_baseline(download, solutions=False)
    )
    return download
