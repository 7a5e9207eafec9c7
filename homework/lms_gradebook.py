"""Fill marks into Canvas's gradebook export or Moodle's grading worksheet."""

import csv
import io
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from downloads import create_student_id
from results import MarkedSubmission

DELIMITERS = ",;\t"
CANVAS_ASSIGNMENT_HEADER = re.compile(r"(.*) \(\d+\)", re.DOTALL)
PROTECTED_GRADES = ("EX", "N/A")  # excused, or not assigned to the student
# A field that a spreadsheet would evaluate. Canvas itself writes ="text", which is harmless.
FORMULA = re.compile(r'(?!-$|="[^"]*"$)\s*[=+@-]')


class GradebookFileError(Exception):
    """An exported gradebook cannot be read or filled. The message gives the remedy."""


@dataclass(frozen=True)
class StudentRow:
    """A student's row. `fields` is the list in `LmsGradebook.rows`, so edits are written out.

    `aliases` are the fields, such as a login or an email address, that can be a file's name.
    """

    fields: list[str]
    user_id: str
    name: str
    aliases: list[str]
    max_grade: float


@dataclass(frozen=True)
class LmsGradebook:
    """An exported file. `text_indices` are the columns that the LMS does not import."""

    system: Literal["canvas", "moodle"]
    rows: list[list[str]]
    students: list[StudentRow]
    grade_index: int
    text_indices: range
    decimal_mark: str


@dataclass(frozen=True)
class GradebookFile:
    """An exported gradebook, and the CSV format to write it in."""

    gradebook: LmsGradebook
    delimiter: str
    encoding: str


def read_gradebook(path: Path, assignment: str, column: str | None = None) -> GradebookFile:
    """Read the export at `path`. `column` is the header of the marks; by default it is inferred."""
    try:
        text = path.read_bytes().decode("utf-8")
    except UnicodeError:
        raise GradebookFileError(
            f"{path} is not a CSV file in UTF-8. Give the file as it was exported, or save it as "
            '"CSV UTF-8".'
        ) from None
    encoding = "utf-8-sig" if text.startswith("\ufeff") else "utf-8"
    text = text.removeprefix("\ufeff")
    # The first header has no delimiter in it, so the first delimiter is the file's.
    delimiter = next((character for character in text if character in DELIMITERS), ",")
    csv.field_size_limit(max(len(text), csv.field_size_limit()))  # Moodle includes online text
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
    try:
        rows = [row for row in reader if any(field.strip() for field in row)]
        if len(rows) < 2:
            raise GradebookFileError("it has no student rows.")
        header = [field.strip() for field in rows[0]]
        is_canvas = header[0] in ("Student", "LastName") and {"ID", "Section"} <= set(header)
        if not is_canvas and not re.fullmatch(r"\D+\d+", rows[1][0].strip()):
            raise GradebookFileError(
                "the first row is not the header of Canvas's gradebook export (Student, ID, "
                "Section) or of Moodle's grading worksheet (Identifier, Grade). In Moodle, use "
                '"Download grading worksheet" in the assignment, not the course\'s grade export.'
            )
        if uneven_row := next((row for row in rows if len(row) != len(header)), None):
            raise GradebookFileError(
                f"the row that starts {uneven_row[0]!r} has {len(uneven_row)} fields, and the "
                f"header has {len(header)}. Export it again."
            )
        if is_canvas:
            gradebook = _parse_canvas_rows(header, rows, assignment, column)
        else:
            gradebook = _parse_moodle_rows(header, rows, column)
    except csv.Error as error:
        raise GradebookFileError(f"{path}, line {reader.line_num}: {error}.") from None
    except GradebookFileError as error:
        raise GradebookFileError(f"{path}: {error}") from None
    return GradebookFile(gradebook, delimiter, encoding)


def _parse_canvas_rows(
    header: list[str], rows: list[list[str]], assignment: str, column: str | None
) -> LmsGradebook:
    id_index, section_index = header.index("ID"), header.index("Section")
    grade_index = _find_canvas_gradebook_column(header, assignment, column)
    points = next((row[grade_index] for row in rows if "Points Possible" in row[0]), "")
    max_grade = _parse_max_grade(points, "Points Possible")
    students = []
    for row in rows[1:]:
        if "Points Possible" not in row[0] and "".join(row[:section_index]).strip():
            name = ", ".join(field.strip() for field in row[:id_index])
            if not (user_id := row[id_index].strip()).isdecimal():
                raise GradebookFileError(f"the ID of {name!r} is {user_id!r}. Export it again.")
            aliases = [name, *row[id_index + 1 : section_index]]
            students.append(StudentRow(row, user_id, name, aliases, max_grade))
    decimal_mark = "," if "," in points else "."
    return LmsGradebook("canvas", rows, students, grade_index, range(section_index), decimal_mark)


def _find_canvas_gradebook_column(header: list[str], assignment: str, column: str | None) -> int:
    """Return the index of `column`, or else of the one title such as "ps1" or "Problem set 1"."""
    titles = {
        index: match[1]
        for index, field in enumerate(header)
        if (match := CANVAS_ASSIGNMENT_HEADER.fullmatch(field))
    }
    if column:
        indices = [index for index, title in titles.items() if column in (title, header[index])]
    else:
        number = re.escape(assignment.removeprefix("ps"))
        pattern = rf"(?i)\b(?:ps|problem set)[ _#-]*0*{number}(?!\w|\.\d)"
        indices = [index for index, title in titles.items() if re.search(pattern, title)]
    if len(indices) != 1:
        choices = ", ".join(repr(header[index]) for index in indices or titles) or "none"
        raise GradebookFileError(
            f"which column is for {assignment}? Give --column with one of these: {choices}."
        )
    return indices[0]


def _parse_moodle_rows(
    header: list[str], rows: list[list[str]], column: str | None
) -> LmsGradebook:
    """Headers are translated, so only the grade is found by name. The maximum follows it."""
    column = column or "Grade"
    if column not in header[:-1]:
        raise GradebookFileError(
            f"there is no column {column!r}. Give --column with the header of the grades, one of "
            f"these: {', '.join(map(repr, header))}."
        )
    grade_index = header.index(column)
    students = []
    for row in rows[1:]:
        if not (match := re.fullmatch(r"\D+(\d+)", row[0].strip())):
            raise GradebookFileError(f"{row[0]!r} is not a participant number. Export it again.")
        max_grade = _parse_max_grade(row[grade_index + 1], header[grade_index + 1])
        # With anonymous submissions there is no name: the second column is the status.
        name = f"{row[1].strip()} ({match[0]})" if grade_index > 2 else match[0]
        students.append(StudentRow(row, match[1], name, row[1:grade_index], max_grade))
    decimal_mark = "," if "," in rows[1][grade_index + 1] else "."
    text_indices = range(len(header) - 1)  # the last column can hold the feedback comments
    return LmsGradebook("moodle", rows, students, grade_index, text_indices, decimal_mark)


def _parse_number(text: str) -> float | None:
    """Return the value of `text`, with either decimal mark and at most 2 significant decimals."""
    match = re.fullmatch(r"(\d+)(?:[.,](\d\d?|\d\d0{2,}))?", text.strip())
    return float(f"{match[1]}.{match[2] or 0}") if match else None


def _parse_max_grade(text: str, label: str) -> float:
    if max_grade := _parse_number(text):
        return max_grade
    raise GradebookFileError(
        f"{label} is {text!r}, and must be a positive number such as 30.00. Set the assignment to "
        "be graded in points, and export it again."
    )


def write_scores_to_gradebook(
    gradebook: LmsGradebook, results: list[MarkedSubmission]
) -> list[str]:
    """Write each score into its student's row, scaled to the row's maximum. Return notes."""
    notes = []
    results_by_row: dict[int, list[MarkedSubmission]] = defaultdict(list)
    for result in results:
        indices = [i for i, row in enumerate(gradebook.students) if _is_same_student(row, result)]
        if result.origin and result.origin.system != gradebook.system:
            indices = []
        if len(indices) == 1:
            results_by_row[indices[0]].append(result)
        else:
            notes.append(f"{result.student_id}: NOT FILLED IN, as {len(indices)} rows match")
    if not results_by_row:
        raise GradebookFileError(
            "Canvas imports no marks while an assignment is anonymous. Enter them in SpeedGrader."
            if any(result.origin and result.origin.is_anonymous for result in results)
            else "No row of the gradebook matches a submission. Is it for another assignment?"
        )
    absent_names = []
    for index, row in enumerate(gradebook.students):
        previous = row.fields[gradebook.grade_index].strip()
        match results_by_row[index]:
            case []:
                absent_names += [] if previous.upper() in PROTECTED_GRADES else [row.name]
            case [result] if previous.upper() in PROTECTED_GRADES:
                notes.append(f"{result.student_id}: NOT FILLED IN, as the grade is {previous}")
            case [result]:
                grade = round(result.score * row.max_grade / result.max_score, 2)
                text = f"{grade:.2f}".replace(".", gradebook.decimal_mark)
                row.fields[gradebook.grade_index] = text
                if previous and _parse_number(previous) != grade:
                    notes.append(f"{result.student_id}: {text} replaces the grade {previous}")
                if row.max_grade != result.max_score:
                    notes.append(
                        f"Marks are scaled from {result.max_score:g} to {row.max_grade:g}."
                    )
            case duplicates:
                student_ids = ", ".join(result.student_id for result in duplicates)
                notes.append(f"{student_ids}: NOT FILLED IN, as each matches {row.name}")
    if absent_names:
        notes.append(f"No marked submission ({len(absent_names)}): {'; '.join(absent_names)}")
    return list(dict.fromkeys(notes))


def _split_words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKD", text).casefold())


def _is_same_student(row: StudentRow, result: MarkedSubmission) -> bool:
    """Return whether `result` is from the student of `row`."""
    origin, id_words = result.origin, _split_words(result.student_id)
    if origin and origin.system == "canvas":
        return origin.user_id == row.user_id and not origin.is_anonymous
    if origin or (not result.receipt and id_words[-1:] == [row.user_id]):
        # The name must agree too, because the number in a Moodle group's file is a group id.
        name = "".join(_split_words(row.name))
        has_same_name = all(word in name for word in id_words[:-1])
        return id_words[-1] == row.user_id and has_same_name
    aliases = [*row.aliases, *(alias.partition("@")[0] for alias in row.aliases)]
    return any(
        _normalize_student_name(alias) == _normalize_student_name(result.student_id)
        for alias in aliases
    )


def _normalize_student_name(text: str) -> list[str]:
    """Return the sorted words of `text`, so that "Lee, Ann" equals "ann-lee"."""
    return sorted(create_student_id(unicodedata.normalize("NFC", text)).casefold().split("-"))


def encode_gradebook(file: GradebookFile) -> bytes:
    """Return the CSV. A student's text that a spreadsheet would evaluate gets a leading "'"."""
    writer = csv.writer(text := io.StringIO(), delimiter=file.delimiter)
    for row in file.gradebook.rows:
        writer.writerow(
            f"'{field}" if index in file.gradebook.text_indices and FORMULA.match(field) else field
            for index, field in enumerate(row)
        )
    return text.getvalue().encode(file.encoding)
