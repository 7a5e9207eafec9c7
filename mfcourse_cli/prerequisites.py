"""Find the lessons and problem sets that depend on a lesson that a fork has deleted."""

import contextlib
import itertools
import re
from collections import defaultdict
from pathlib import Path

from . import notebook_io

# Matches "lesson 04", "Lessons 04 and 05" and "lessons 01, 02 or 03".
LESSON_MENTION = re.compile(r"\b[Ll]essons? \d\d\b(?:(?:,|,? and|,? or| to) \d\d\b)*")


def describe_missing_prerequisites() -> list[str]:
    """Return one message for each absent lesson that another lesson or a problem set requires."""
    lessons = notebook_io.list_lessons()
    problem_sets = sorted(notebook_io.NOTEBOOKS_DIRECTORY.parent.glob("homework/source/*/*.ipynb"))
    available_numbers = {lesson.name[:2] for lesson in lessons}
    dependents = defaultdict(list)
    for path in [*lessons, *problem_sets]:
        with contextlib.suppress(ValueError):  # the command that uses the notebook reports this
            for number in read_prerequisites(path) - available_numbers:
                dependents[number].append(path.name)
    return [
        f"Lesson {number} is not in notebooks/, but these need it: {', '.join(filenames)}."
        for number, filenames in sorted(dependents.items())
    ]


def read_prerequisites(path: Path) -> set[str]:
    """Return the numbers of the lessons that a notebook mentions before its first section."""
    sources = [
        cell.source
        for cell in notebook_io.read_notebook(path).cells
        if cell.cell_type == "markdown" and notebook_io.get_slide_type(cell) != "notes"
    ]
    introduction = itertools.takewhile(lambda source: not source.startswith("## "), sources)
    mentions = LESSON_MENTION.findall("\n".join(introduction))
    return set(re.findall(r"\d\d", " ".join(mentions)))
