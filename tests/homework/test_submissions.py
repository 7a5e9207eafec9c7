"""Filling the sheet from a student's notebook, and comparing answers."""

import base64
import io
from copy import deepcopy

import nbformat
import pytest
from downloads import list_downloaded_files
from nbformat.v4 import new_code_cell, new_markdown_cell
from PIL import Image
from similarity import describe_identical_answers, find_copied_model_answers
from student_markdown import sanitize_cell
from submissions import ADDED_CELL_NOTICE, build_submission, copy_answers_into_sheet


def find_index(notebook, cell_id):
    return [cell.id for cell in notebook.cells].index(cell_id)


def encode_image(file_format):
    Image.new("RGB", (3, 2)).save(buffer := io.BytesIO(), file_format)
    return base64.b64encode(buffer.getvalue()).decode()


def test_added_and_copied_cells_keep_their_order(sheet, source):
    work = source("ps1")
    index = find_index(work, "ps1-1a-answer")
    duplicate = nbformat.from_dict(work.cells[index] | {"source": "overall = helper"})
    work.cells[index : index + 1] = [new_code_cell("helper = 1"), work.cells[index], duplicate]
    filled, notes = copy_answers_into_sheet(sheet, work)
    assert [c.source for c in filled.cells] == [c.source for c in work.cells] and not notes
    assert sum("nbgrader" in cell.metadata for cell in filled.cells) == len(sheet.cells)


@pytest.mark.parametrize("location", ["below", "above", "end", "code", "question", "copy"])
def test_written_answer_outside_its_cell_goes_to_hand_marking(sheet, location):
    work = deepcopy(sheet)
    index = find_index(work, "ps1-4")
    if location == "question":
        work.cells[index - 1].source += "\n\nMy proof."
    elif location == "copy":
        work.cells.insert(
            index, nbformat.from_dict(work.cells[index - 1] | {"source": "My proof."})
        )
    else:
        new_cell = new_code_cell if location == "code" else new_markdown_cell
        work.cells.insert(
            {"above": index, "end": 999}.get(location, index + 1), new_cell("My proof.")
        )
    filled, notes = copy_answers_into_sheet(sheet, work)
    assert filled.cells[find_index(filled, "ps1-4")].source == ADDED_CELL_NOTICE
    assert "answer 4 may be in an added cell; sent to hand marking" in notes
    assert sum("My proof." in cell.source for cell in filled.cells) == 1


def test_blank_written_answer_keeps_its_stub(sheet):
    work = deepcopy(sheet)
    work.cells.insert(3, new_code_cell("1 + 1"))
    work.cells.append(new_code_cell(""))
    assert copy_answers_into_sheet(sheet, work)[1] == []


def test_code_answer_below_its_tests_is_reported(sheet):
    work = deepcopy(sheet)
    work.cells.insert(find_index(work, "ps1-1a") + 1, new_code_cell("overall = 0.872"))
    assert copy_answers_into_sheet(sheet, work)[1] == [
        "answer 1(a) is in an added cell that its tests do not see"
    ]


@pytest.mark.parametrize("file_format", ["PNG", "JPEG", "WEBP", "GIF", "HEIF"])
@pytest.mark.parametrize(
    "text",
    [
        '![](attachment:my%20proof "title")',
        "<IMG width=300 src='attachment:my proof'>",
        "![proof][1]\n\n[1]: attachment:my%20proof",
    ],
)
def test_photo_becomes_one_png_or_jpeg_attachment(text, file_format):
    attachments = {"my proof": {f"image/{file_format.lower()}": encode_image(file_format)}}
    cell, missing_names = sanitize_cell(new_markdown_cell(text, attachments=attachments))
    ((mime_type, data),) = cell.attachments["picture-1"].items()
    assert mime_type in ("image/png", "image/jpeg") and not missing_names
    assert Image.open(io.BytesIO(base64.b64decode(data))).size == (3, 2)
    assert cell.source.count("![") == cell.source.count("(attachment:picture-1)") == 1
    assert sanitize_cell(cell)[0].source == cell.source


@pytest.mark.parametrize("target", ["attachment:lost.png", "/etc/hostname", "https://a.test/b.png"])
def test_unavailable_picture_becomes_text(target):
    cell, missing_names = sanitize_cell(new_markdown_cell(f"![]({target}) <script>"))
    assert missing_names == [target.removeprefix("attachment:")]
    assert "![" not in cell.source and "<script" not in cell.source


def test_fullest_notebook_is_marked_with_its_uploaded_photo(sheet, source, tmp_path):
    work = source("ps1")
    work.cells[-1].source = '<img src="photos/proof.png">'
    for name, notebook in {"ps1": sheet, "ps1-final": work}.items():
        nbformat.write(notebook, tmp_path / f"lee_1_2_{name}.ipynb")
    (tmp_path / "lee_1_3_proof.png").write_bytes(base64.b64decode(encode_image("PNG")))
    submission = build_submission(sheet, list_downloaded_files(tmp_path))
    assert submission.file.path.name == "lee_1_2_ps1-final.ipynb"
    assert submission.notebook.cells[-1].attachments == {
        "picture-1": {"image/png": encode_image("PNG")}
    }
    assert "2 notebooks" in submission.notes[-1]


def test_model_text_is_flagged_and_the_question_text_is_not(sheet, source):
    model, work = source("ps1"), deepcopy(sheet)
    work.cells[-1].source = sheet.cells[-2].source
    assert find_copied_model_answers(work, model, sheet) == []
    work.cells[-1].source = f"I think that {model.cells[-1].source[30:300].upper()}"
    index = find_index(work, "ps1-3b-answer")
    work.cells[index].source = model.cells[index].source.replace("SOLUTION", "")
    assert find_copied_model_answers(work, model, sheet) == ["3(b)", "5"]


def test_identical_work_is_flagged_and_blank_sheets_are_not(sheet, source):
    works = {"a": source("ps1"), "b": source("ps1"), "c": sheet, "d": sheet}
    assert describe_identical_answers(works, sheet) == ["a, b: identical submissions"]
    works["b"] = deepcopy(sheet)
    works["b"].cells[-1].source = works["a"].cells[-1].source.replace(" ", "  ")
    assert describe_identical_answers(works, sheet) == ["a, b: identical answers to 5"]
