"""Filling mock exports.

Their layouts follow lib/gradebook_exporter.rb in Canvas and mod/assign/gradingtable.php in Moodle.
"""

import csv
import io

import pytest
from lms_gradebook import (
    GradebookFileError,
    encode_gradebook,
    read_gradebook,
    write_scores_to_gradebook,
)
from results import MarkedSubmission, QuestionResult, SubmissionReceipt

CANVAS_EXPORT = """\
Student,ID,SIS User ID,SIS Login ID,Section,Problem Set 1 (71),Problem Set 10 (72),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,30.00,30.00,(read only)
"Lee, Ann",1,007,alee,A,,-1.00,
"+Bob, Zoë",2,008,zoe@school.test,A,12.00,,
"=""=Cy\"\"",3,009,cy,A,EX,,
"Day, Di",4,010,di,A,,,
"""
MOODLE_WORKSHEET = """\
Identifier,"Full name","Email address",Status,Grade,"Maximum grade","Grade can be changed",\
"Last modified (submission)","Online text","Last modified (grade)","Feedback comments"
"Participant 7",किरण,k@school.test,Submitted,,100.00,Yes,"Friday, 8 January 2027, 9:00 AM",=1+1,-,
"Participant 8","Ann Lee",a@school.test,"No submission",,100.00,Yes,-,,-,"- see me"
"""


def create_result(student_id, score, path=None):
    receipt = SubmissionReceipt(path or f"{student_id}.ipynb", path is not None, [])
    return MarkedSubmission(student_id, None, {"1": QuestionResult(score, 30)}, receipt=receipt)


@pytest.fixture
def fill_export(tmp_path):
    """Return a function from an export's text and results to the filled text and the notes."""

    def fill_text(text, results, column=None):
        (tmp_path / "export.csv").write_text(text, "utf-8", newline="")
        export = read_gradebook(tmp_path / "export.csv", "ps1", column)
        notes = write_scores_to_gradebook(export.gradebook, results)
        return encode_gradebook(export).decode(), notes

    return fill_text


def parse_rows(text):
    return list(csv.reader(io.StringIO(text)))


def test_canvas_export_changes_only_marks_and_formulas(fill_export):
    results = [
        create_result("leeann-1", 24.5, "leeann_1_10_ps1.ipynb"),
        create_result("zoe", 0),
        create_result("cy-3", 9, "cy_3_30_ps1.ipynb"),
        create_result("ed-5", 9, "ed_5_50_ps1.ipynb"),
    ]
    text, notes = fill_export(CANVAS_EXPORT, results)
    expected = parse_rows(CANVAS_EXPORT)
    expected[3][5], expected[4][5], expected[4][0] = "24.50", "0.00", "'+Bob, Zoë"
    assert parse_rows(text) == expected
    assert notes == [
        "ed-5: NOT FILLED IN, as 0 rows match",
        "zoe: 0.00 replaces the grade 12.00",
        "cy-3: NOT FILLED IN, as the grade is EX",
        "No marked submission (1): Day, Di",
    ]


def test_canvas_export_keeps_its_delimiter_decimal_mark_and_bom(fill_export):
    export = (
        "\ufeffLastName;FirstName;ID;Section;Maps (5)\r\n    Points Possible;;;;10,00\r\nL;A;1;S;"
    )
    text, _ = fill_export(export, [create_result("l-1", 20, "l_1_10_a.ipynb")], column="Maps")
    assert text == export + "6,67\r\n"


def test_moodle_worksheet_is_scaled_and_ignores_a_group_number(fill_export):
    results = [
        create_result("किरण-7", 24, "किरण_7_assignsubmission_file/ps1.ipynb"),
        create_result("Group-A-8", 30, "Group A_8_assignsubmission_file/ps1.ipynb"),
    ]
    text, notes = fill_export(MOODLE_WORKSHEET, results)
    expected = parse_rows(MOODLE_WORKSHEET)
    expected[1][4], expected[1][8] = "80.00", "'=1+1"
    assert parse_rows(text) == expected
    assert notes == [
        "Group-A-8: NOT FILLED IN, as 0 rows match",
        "Marks are scaled from 30 to 100.",
        "No marked submission (1): Ann Lee (Participant 8)",
    ]


def test_translated_anonymous_worksheet_is_filled(fill_export):
    worksheet = 'ID,Status,Bewertung,Bestwertung,Geändert\r\nTeilnehmer/in7,,{},"30,00",-\r\n'
    result = create_result("Teilnehmerin-7", 3, "Teilnehmerin_7_assignsubmission_file/a.ipynb")
    text, _ = fill_export(worksheet.format(""), [result], column="Bewertung")
    assert text == worksheet.format('"3,00"')


def test_submission_without_a_receipt_is_matched_by_its_id(fill_export):
    result = MarkedSubmission("leeann-1", None, {"1": QuestionResult(20, 30)})
    assert parse_rows(fill_export(CANVAS_EXPORT, [result])[0])[3][5] == "20.00"


def test_two_submissions_for_one_row_fill_nothing(fill_export):
    text, notes = fill_export(CANVAS_EXPORT, [create_result("alee", 1), create_result("007", 2)])
    assert parse_rows(text)[3][5] == "" and "alee, 007: NOT FILLED IN" in notes[0]


@pytest.mark.parametrize(
    ("export", "message"),
    [
        (CANVAS_EXPORT.replace("Set 10", "Set 1 resit"), "Give --column"),
        (CANVAS_EXPORT.replace("30.00", "0.00"), "Points Possible is '0.00'"),
        (CANVAS_EXPORT.replace('"Lee, Ann"', "Lee, Ann"), "has 9 fields"),
        (CANVAS_EXPORT, "while an assignment is anonymous"),
        ("First name,Last name,Assignment: ps1 (Real)\nA,L,-\n", "Download grading worksheet"),
        ("", "no student rows"),
    ],
)
def test_unusable_export_names_the_cause(fill_export, export, message):
    with pytest.raises(GradebookFileError, match=message):
        fill_export(export, [create_result("anon-00001", 1, "anon_00001_10_ps1.ipynb")])
