"""A lesson's practice questions. The build generates and typesets them, and Pyodide checks them."""

import json
import re
from dataclasses import dataclass
from typing import Any

from nbformat import NotebookNode

from mfcourse.exercises.practice import PracticeExercise
from mfcourse.lessons.registry import practice

from ..rendering.markdown import MarkdownRenderer
from .assets import AssetStore
from .serialization import save_value_for_browser

QUESTION_COUNT = 100  # for each lesson; consecutive seeds select its generators in turn
INSTRUCTION_CELL_ID = "practice-text"
_QUESTION_CELL_PATTERN = re.compile(r"""(\w+) = mf\.practice\(["']?(\d+)[^()]*\)\s+\1\s*""")


@dataclass(frozen=True)
class PracticeSection:
    """The notebook cells that a page replaces with one practice box."""

    lesson_number: int
    cell_indices: range


def find_practice_section(cells: list[NotebookNode]) -> PracticeSection | None:
    """Find the first cell `NAME = mf.practice(...)`, with its instructions and its check."""
    for index, cell in enumerate(cells):
        if cell.cell_type == "code" and (match := _QUESTION_CELL_PATTERN.fullmatch(cell.source)):
            has_instructions = index > 0 and cells[index - 1].id == INSTRUCTION_CELL_ID
            has_check = any(
                following.source.startswith(f"{match[1]}.check(")
                for following in cells[index + 1 : index + 2]
            )
            indices = range(index - has_instructions, index + 1 + has_check)
            return PracticeSection(int(match[2]), indices)
    return None


def write_practice_question_assets(
    lesson_number: int, assets: AssetStore, renderer: MarkdownRenderer
) -> dict[str, Any]:
    """Write a lesson's questions to `assets`, and return the data that practice.js needs inline.

    The page checks against the pickled exercises, so a check cannot differ from its question's
    text if Pyodide's NumPy draws other random numbers.
    """
    exercises = [practice(lesson_number, seed=seed) for seed in range(QUESTION_COUNT)]
    questions = [_render_question(exercise, renderer) for exercise in exercises]
    content = json.dumps(questions, ensure_ascii=False, separators=(",", ":")).encode()
    return {
        "firstQuestion": questions[0],
        "questionsUrl": assets.add_file(content, ".json", "practice"),
        "names": {
            "_questions": {"file": save_value_for_browser(exercises, assets.directory / "values")}
        },
        "isCheckable": assets.has_python,
    }


def _render_question(exercise: PracticeExercise, renderer: MarkdownRenderer) -> dict[str, Any]:
    return {
        "title": f"{exercise.topic} ({exercise.name})",
        "prompt": renderer.render_html(exercise.question.prompt),
        "hints": [renderer.render_html(hint) for hint in exercise.hints],
        "solution": renderer.render_html(exercise.solution_markdown),
        "stub": f"{exercise.variable} = {exercise.answer_template}",
        "check": f"_questions[{exercise.seed}].check({exercise.variable})",
    }
