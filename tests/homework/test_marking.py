"""The commands of docs/homework.md, run on correct, blank, mistaken and broken submissions.

These tests need the homework extra and bubblewrap: `.ci/run homework`.
"""

import csv
import os
import shutil
import socket
import subprocess
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

api = pytest.importorskip("nbgrader.api")

ROOT = Path(__file__).parents[2]
DOCUMENTED_LINES = (ROOT / "docs" / "homework.md").read_text("utf-8").splitlines()
ASSIGNMENTS = sorted(path.name for path in (ROOT / "homework" / "source").glob("ps*"))
WRONG_MEAN = ("    3.74\n", "    3.6\n")
CANVAS_EXPORT = """Student,ID,SIS Login ID,Section,Problem set 1 (71)
    Points Possible,,,,30.00
Model,1,m,A,
Blank,2,b,A,
Crash,9,c,A,
Absent,99,a,A,
"""


def run_command(command, directory):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path}
    return subprocess.run(
        command.split(), cwd=directory, env=environment, capture_output=True, text=True
    )


def run_command_successfully(command, directory):
    process = run_command(command, directory)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def run_documented_command(command, directory):
    assert command in DOCUMENTED_LINES
    return run_command_successfully(command, directory)


def write_notebook(notebook, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)


def find_cell(notebook, cell_id):
    return next(cell for cell in notebook.cells if cell.id == cell_id)


def read_scores(course, assignment="ps1"):
    with (course / "grades" / f"{assignment}.csv").open(encoding="utf-8") as file:
        return {r["student_id"]: r["score"] and float(r["score"]) for r in csv.DictReader(file)}


def read_feedback(course, student_id, assignment="ps1"):
    return (course / "feedback" / student_id / assignment / f"{assignment}.html").read_text("utf-8")


def read_sheet(course, assignment="ps1"):
    return nbformat.read(course / "release" / assignment / f"{assignment}.ipynb", as_version=4)


def copy_answers(source_notebook, sheet):
    for cell in source_notebook.cells:
        if cell.metadata.nbgrader.solution:
            find_cell(sheet, cell.id).source = cell.source
    return sheet


def open_gradebook(course):
    return api.Gradebook(f"sqlite:///{course / 'gradebook.db'}", "mfcourse")


def create_course(directory):
    shutil.copytree(ROOT / "homework" / "source", directory / "source")
    for pattern in ("*.py", "*.html"):
        for path in (ROOT / "homework").glob(pattern):
            shutil.copy(path, directory)
    return directory


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    directory = create_course(tmp_path_factory.mktemp("homework"))
    run_documented_command("nbgrader generate_assignment ps1", directory)
    return directory


@pytest.fixture(scope="module")
def marked(course, source, tmp_path_factory):
    def create_work(*replacements):
        return copy_answers(source("ps1", *replacements), read_sheet(course))

    outside_directory = tmp_path_factory.mktemp("outside")
    server = socket.create_server(("127.0.0.1", 0))
    server.setblocking(False)
    limits = create_work()
    limits.cells += [
        new_code_cell(code)
        for code in [
            f"import socket; socket.create_connection({server.getsockname()}, 2)",
            f"open({str(outside_directory / 'note')!r}, 'w')",
            f"open({str(course / 'gradebook.db')!r}, 'rb')",
            "np.empty(3 * 2**30, dtype='uint8')",
            "import os; os._exit(1)",
            "import os, sys; assert not os.access(sys.prefix, os.W_OK); open('own', 'w').close()",
            "from IPython.display import HTML; HTML('<b id=fr' + 'om-output>')",
        ]
    ]
    find_cell(limits, "ps1-4").source = "$a<b$ <b id=from-answer> ![](attachment:lost.png)"

    edited = create_work(WRONG_MEAN)
    find_cell(edited, "ps1-1b").metadata.tags = ["skip-execution"]
    find_cell(edited, "ps1-1b").source = ""
    find_cell(edited, "ps1-2a-answer").metadata = {}
    edited.cells.remove(find_cell(edited, "ps1-1a-answer"))
    edited.cells.remove(find_cell(edited, "ps1-3a-positive"))

    progress_bar = "from tqdm import tqdm; list(tqdm(range(3)))\n    return np.sum("
    stderr = create_work(("return np.sum(", progress_bar))
    stderr.cells[-1:] = [read_sheet(course).cells[-1], new_markdown_cell("Noise raises the rank.")]

    infinite_loop = "while len(P) == 5:\n        pass\n    return np.sum("
    download = course / "downloads" / "ps1" / "submissions"
    for name, notebook in {
        "model_1_10_ps1.ipynb": create_work(),
        "blank_2_20_ps1.ipynb": read_sheet(course),
        "Zoë O'Neil_3_assignsubmission_file/ps1.ipynb": create_work(WRONG_MEAN),
        "Std Err_4_assignsubmission_file_my work.ipynb": stderr,
        "loop_LATE_5_50_ps1.ipynb": create_work(("return np.sum(", infinite_loop)),
        "limits_6_60_ps1.ipynb": limits,
        "edited_7_70_ps1.ipynb": edited,
        "=other,set/ps1.ipynb": source("ps2"),
    }.items():
        write_notebook(notebook, download / name)
    (download / "damaged_8_80_ps1.ipynb").write_text(nbformat.writes(limits)[:999], "utf-8")
    (download / "README.txt").write_text("Submissions", "utf-8")

    config_path = course / "nbgrader_config.py"
    config = config_path.read_text("utf-8")
    config_path.write_text(config + "c.Sandboxed.timeout = 8\n", "utf-8")
    with server:
        report = run_documented_command("python mark.py ps1 downloads/ps1", course)
        config_path.write_text(config, "utf-8")
        yield SimpleNamespace(
            report=report, scores=read_scores(course), server=server, outside=outside_directory
        )


def test_each_student_loses_only_their_own_marks(marked):
    assert marked.scores == {
        "model-1": 20,
        "blank-2": 0,
        "Zoë-O-Neil-3": 18,
        "Std-Err-4": 20,
        "loop-5": 18,
        "limits-6": 20,
        "edited-7": 17,
        "damaged-8": 0,
        "other-set": 0,
    }


@pytest.mark.parametrize(
    "line",
    [
        "loop-5: a cell of 3(c) ran for more than 8 seconds",
        "loop-5: Canvas says that it was late",
        "damaged-8: 'damaged_8_80_ps1.ipynb' cannot be marked: it is damaged",
        "other-set: 'ps1.ipynb' cannot be marked: it has none of this sheet's",
        "edited-7: answer cells deleted: 1(a)",
        "limits-6: an added cell ran out of memory",
        "limits-6: an added cell ended Python",
        "limits-6: the picture 'lost.png' is missing",
        "Std-Err-4: answer 5 may be in an added cell; sent to hand marking",
        "model-1: text from the model answers in 1(a)",
        "README.txt' was ignored",
        "Written answers of 6 students still need your marks",
    ],
)
def test_report_names_the_problem(marked, line):
    assert line in marked.report
    assert "blank-2" not in marked.report


def test_answer_in_an_added_cell_needs_a_hand_mark(marked, course):
    with open_gradebook(course) as gradebook:
        assert gradebook.find_grade("ps1-5", "ps1", "ps1", "Std-Err-4").needs_manual_grade
        assert not gradebook.find_grade("ps1-5", "ps1", "ps1", "blank-2").needs_manual_grade


def test_feedback_leads_with_the_diagnosis(marked, course):
    page = read_feedback(course, "Zoë-O-Neil-3")
    assert "You subtracted the RMSEs" in page.partition("</table>")[0]
    assert "Traceback" in page and "\x1b" not in page and "^[" not in page
    assert "could not be read" in read_feedback(course, "damaged-8")


def test_code_stays_in_the_sandbox(marked, course):
    path = course / "autograded" / "limits-6" / "ps1" / "ps1.ipynb"
    cells = nbformat.read(path, as_version=4).cells[-7:-1]
    assert [[output.get("ename") for output in cell.outputs] for cell in cells] == [
        ["ConnectionRefusedError"],
        ["FileNotFoundError"],
        ["FileNotFoundError"],
        ["MemoryError"],
        ["Stopped"],
        [],
    ]
    with pytest.raises(BlockingIOError):
        marked.server.accept()
    assert not list(marked.outside.iterdir())


def test_student_html_stays_text(marked, course):
    page = read_feedback(course, "limits-6")
    assert "from-answer" in page and "<b id=" not in page


def test_hand_marks_reach_the_csv_and_the_gradebook_file(marked, course):
    with open_gradebook(course) as gradebook:
        gradebook.find_grade("ps1-4", "ps1", "ps1", "model-1").manual_score = 4
        gradebook.db.commit()
    (course / "downloads" / "export.csv").write_text(CANVAS_EXPORT, "utf-8")
    report = run_documented_command("python mark.py ps1 --gradebook downloads/export.csv", course)
    assert read_scores(course) == marked.scores | {"model-1": 24}
    rows = (course / "grades" / "ps1-canvas.csv").read_text("utf-8").splitlines()
    assert rows[2:] == ["Model,1,m,A,24.00", "Blank,2,b,A,0.00", "Crash,9,c,A,", "Absent,99,a,A,"]
    assert "No marked submission (2): Crash; Absent" in report
    with zipfile.ZipFile(course / "grades" / "ps1-feedback.zip") as archive:
        assert b"24 of 30 marks" in archive.read("model_1_10_ps1-feedback.ipynb")


def test_failures_leave_the_other_results(marked, course, tmp_path):
    """A file in place of an output directory makes one autograde and one feedback write fail."""
    course = shutil.copytree(course, tmp_path / "course")
    (course / "autograded" / "crash-9").touch()
    shutil.rmtree(course / "feedback" / "blank-2")
    (course / "feedback" / "blank-2").touch()
    with zipfile.ZipFile(course / "late.zip", "w") as archive:
        for name in ("crash_9_90_ps1.ipynb", "late_11_91_ps1.ipynb"):
            archive.writestr(name, nbformat.writes(read_sheet(course)))
        archive.writestr("loop_5_92_ps1.ipynb", "{")
    process = run_command("python mark.py ps1 late.zip", course)
    assert process.returncode == 1
    assert "crash-9: MARKING FAILED" in process.stdout and "blank-2: NO FEEDBACK" in process.stdout
    assert "loop-5: no usable notebook, so the earlier submission stays" in process.stdout
    scores = read_scores(course)
    assert [scores[key] for key in ("crash-9", "late-11", "loop-5")] == ["", 0, 18]
    assert "0 of 30 marks" in read_feedback(course, "late-11")


def test_another_name_with_a_marked_student_number_stops(marked, course, tmp_path):
    write_notebook(read_sheet(course), tmp_path / "other_1_11_ps1.ipynb")
    process = run_command(f"python mark.py ps1 {tmp_path}", course)
    assert process.returncode == 1 and "--merge model-1" in process.stderr


def test_nothing_is_marked_without_the_sandbox(course, tmp_path, monkeypatch):
    write_notebook(nbformat.v4.new_notebook(), tmp_path / "student.ipynb")
    monkeypatch.setenv("PATH", "")
    process = run_command(f"python mark.py ps1 {tmp_path}", course)
    assert process.returncode == 1 and "bubblewrap" in process.stderr
    assert not (course / "submitted" / "student").exists()


def test_release_0_2_0_sheet_and_gradebook_still_mark(tmp_path):
    """The archive is from release 0.2.0's commands, with a hand mark of 3 for question 4.

    Its student calls np.linalg.eig, and answers question 5 in an added cell.
    """
    course = create_course(tmp_path)
    shutil.unpack_archive(Path(__file__).with_name("course-0.2.0.zip"), course)
    report = run_command_successfully("python mark.py ps2 downloads/ps2", course)
    assert read_scores(course, "ps2") == {"क-रण-7": 23}
    assert "answer 5 may be in an added cell" in report and "generate_assignment ps2" in report
    assert "Say why the vectors are not zero." in read_feedback(course, "क-रण-7", "ps2")

    run_command_successfully("nbgrader generate_assignment ps2 --force", course)
    report = run_command_successfully("python mark.py ps2 downloads/ps2", course)
    assert read_scores(course, "ps2") == {"क-रण-7": 15} and "generate_assignment" not in report
    assert "which the question forbids" in read_feedback(course, "क-रण-7", "ps2")
    with open_gradebook(course) as gradebook:
        assert not gradebook.find_grade("ps2-4", "ps2", "ps2", "क-रण-7").needs_manual_grade


def test_every_set_hides_its_answers_and_gives_the_model_full_marks(tmp_path, source):
    course = create_course(tmp_path)
    run_command_successfully("nbgrader generate_assignment ps*", course)
    for name in ASSIGNMENTS:
        sheet = read_sheet(course, name)
        for marker in ("SOLUTION", "HIDDEN", "Model answer", "Mark scheme"):
            assert marker not in nbformat.writes(sheet), name
        for student_id in ("blank", "model"):
            write_notebook(sheet, course / "submitted" / student_id / name / f"{name}.ipynb")
            copy_answers(source(name), sheet)
    run_command_successfully("nbgrader autograde ps*", course)
    with open_gradebook(course) as gradebook:
        for name in ASSIGNMENTS:
            scores = [gradebook.find_submission(name, key).score for key in ("model", "blank")]
            assert scores == [20, 0], name
            path = course / "autograded" / "model" / name / f"{name}.ipynb"
            assert '"output_type": "error"' not in path.read_text("utf-8"), name
