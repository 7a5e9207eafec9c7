"""Find answers that match the model answers or each other. The result never changes a mark."""

import re
from collections import defaultdict
from itertools import islice

from nbformat import NotebookNode
from sheet_cells import (
    format_question_label,
    get_grade_id,
    has_nbgrader_flag,
    is_student_added_cell,
    is_student_cell,
)
from submissions import list_student_written_answers

PHRASE_WORD_COUNT = 12  # consecutive words, outside formulas, that count as copied text
MIN_ANSWER_WORD_COUNT = 30  # shorter answers are often equal by chance
SOURCE_MARKER = re.compile(r"(?:BEGIN|END) SOLUTION|\*\*(?:Model answer|Mark scheme)\.\*\*")

type Words = tuple[str, ...]


def find_copied_model_answers(
    work: NotebookNode, source: NotebookNode, sheet: NotebookNode
) -> list[str]:
    """Return the questions whose answers in `work` contain text that only `source` has."""
    model_phrases = set().union(*map(_collect_word_ngrams, source.cells))
    model_phrases.difference_update(*map(_collect_word_ngrams, sheet.cells))
    model_answers, answers = _collect_long_answers(source), _collect_long_answers(work)
    questions = [
        "an added cell"
        if is_student_added_cell(cell)
        else format_question_label(get_grade_id(cell))
        for cell in filter(is_student_cell, work.cells)
        if SOURCE_MARKER.search(cell.source)
        or not model_phrases.isdisjoint(_collect_word_ngrams(cell))
        or (get_grade_id(cell), answers.get(get_grade_id(cell))) in model_answers.items()
    ]
    return list(dict.fromkeys(questions))


def describe_identical_answers(works: dict[str, NotebookNode], sheet: NotebookNode) -> list[str]:
    """Return a line for each group of student ids with equal notebooks or equal long answers."""
    ids_by_work, ids_by_answer = defaultdict(list), defaultdict(list)
    stub_answers = _collect_long_answers(sheet).items()
    for student_id, work in works.items():
        if answers := list_student_written_answers(work, sheet):
            ids_by_work[tuple(answers)].append(student_id)
        for item in _collect_long_answers(work).items():
            if item not in stub_answers:
                ids_by_answer[item].append(student_id)
    questions_by_group = defaultdict(list)
    for (grade_id, _), student_ids in ids_by_answer.items():
        questions_by_group[tuple(student_ids)].append(format_question_label(grade_id))
    descriptions = {
        group: f"identical answers to {', '.join(questions)}"
        for group, questions in questions_by_group.items()
    } | {tuple(group): "identical submissions" for group in ids_by_work.values()}
    return [f"{', '.join(group)}: {text}" for group, text in descriptions.items() if len(group) > 1]


def _collect_word_ngrams(cell: NotebookNode) -> set[Words]:
    """Return each run of `PHRASE_WORD_COUNT` words in the prose or the comments of `cell`."""
    if cell.cell_type == "code":
        prose = " ".join(re.findall(r"#(.*)", cell.source))
    else:
        prose = re.sub(r"\$+[^$]*\$+", " ", cell.source)
    words = re.findall(r"[^\W\d_]{2,}", prose.casefold())
    return set(zip(*(islice(words, start, None) for start in range(PHRASE_WORD_COUNT))))


def _collect_long_answers(notebook: NotebookNode) -> dict[str, Words]:
    """Return by grade id the words of each long answer, without code comments and docstrings."""
    answers = {}
    for cell in notebook.cells:
        if has_nbgrader_flag(cell, "solution"):
            is_code = cell.cell_type == "code"
            text = re.sub(r'#.*|"""[^"]*"""', "", cell.source) if is_code else cell.source
            if len(words := re.findall(r"\w+", text)) >= MIN_ANSWER_WORD_COUNT:
                answers[get_grade_id(cell)] = tuple(words)
    return answers
