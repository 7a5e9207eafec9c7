"""Read chosen questions from a Markdown file in the format of homework/exam.md."""

import re
from collections.abc import Sequence

from .papers import PaperQuestion, PaperSet

MINUTES_PER_MARK = 1.5

_HEADING_PATTERN = re.compile(r"^## (\d+) · (.*?)(?: \(lessons? [\d, ]+\))?[ \t]*$", re.MULTILINE)
_MARKS_PATTERN = re.compile(r"\[(\d+)\](?=[ \t]*$)", re.MULTILINE)
_PART_START_PATTERN = re.compile(r"(?<=[.\]])\s+(?=\([a-z]\)\s)")
_ANSWER_LABEL = "**Answer.**"


def parse_exam(text: str, question_numbers: Sequence[int]) -> PaperSet:
    """Return one paper with the questions of `text` that have `question_numbers`, in that order."""
    _, *fields = _HEADING_PATTERN.split(text)
    sections = {int(number): rest for number, *rest in zip(fields[::3], fields[1::3], fields[2::3])}
    questions = []
    for number in dict.fromkeys(question_numbers):
        if number not in sections:
            raise ValueError(f'There is no heading "## {number} · Title"; found {list(sections)}.')
        title, body = sections[number]
        prompt, _, answer = body.partition(_ANSWER_LABEL)
        marks = sum(map(int, _MARKS_PATTERN.findall(prompt)))
        if not answer.strip() or not marks:
            raise ValueError(
                f"Question {number} needs marks, such as [4] at the end of each part, and then "
                f"a paragraph that starts with {_ANSWER_LABEL}"
            )
        steps = _PART_START_PATTERN.split(answer.strip())
        questions.append(PaperQuestion(title, prompt.strip(), marks, steps))
    minutes = round(MINUTES_PER_MARK * sum(question.marks for question in questions))
    instructions = "A calculator is allowed. Answer every question, and show your working."
    return PaperSet("Exam: matrix factorisation", minutes, instructions, [questions])
