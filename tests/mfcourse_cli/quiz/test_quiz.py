"""`mfcourse quiz`: its variants, its answers and its exam papers."""

import re
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner

from mfcourse.lessons.registry import get_lesson_generators, list_lesson_numbers
from mfcourse_cli.main import main
from mfcourse_cli.quiz.papers import generate_quiz, select_question_generators

EXAM_PATH = Path(__file__).parents[3] / "homework" / "exam.md"
LESSON_NUMBERS = [number for number in list_lesson_numbers() if get_lesson_generators(number)]


def run_quiz(directory, *arguments):
    return CliRunner().invoke(main, ["quiz", *map(str, arguments), "-o", str(directory)])


def read_pages(directory):
    paths = (directory / "papers.html", directory / "answers.html")
    return [BeautifulSoup(path.read_bytes(), "html.parser").body for path in paths]


def test_papers_have_variant_numbers_and_no_answers_or_seed(tmp_path):
    assert run_quiz(tmp_path, 5, "--count", 12, "--seed", 987654).exit_code == 0
    papers, answers = read_pages(tmp_path)
    labels = [f"Variant {number}" for number in range(1, 13)]
    assert [tag.text for tag in papers.select(".variant")] == labels
    assert [tag.text for tag in answers.select(".variant")] == labels
    assert len({str(paper.select("section")) for paper in papers.select("article")}) == 12
    assert "15 minutes, 15 marks" in papers.text and "Eckart" not in papers.text
    assert "987654" in answers.text and "987654" not in (tmp_path / "papers.html").read_text(
        "utf-8"
    )
    for scheme in answers.select("article"):
        assert sum(int(tag.text.strip("[]")) for tag in scheme.select("p > strong")) == 15


def test_key_gives_answer_to_question_on_same_variant():
    for questions in generate_quiz([5], 20, seed=3).variants:
        (question,) = [q for q in questions if q.title == "The error of a truncation"]
        *singular_values, k = map(int, re.findall(r"\d+", question.prompt))
        assert question.short_answer == f"${sum(s**2 for s in singular_values[k:]) ** 0.5:g}$"


def test_same_seed_gives_same_papers_for_any_count():
    quiz = generate_quiz([5], 9, seed=7)
    assert generate_quiz([5, 5], 4, seed=7).variants == quiz.variants[:4]
    assert generate_quiz([5], 9, seed=8).variants != quiz.variants
    assert len({tuple(question.title for question in paper) for paper in quiz.variants}) == 1


@pytest.mark.parametrize("seed", range(5))
def test_quiz_covers_each_lesson_with_distinct_generators(seed):
    selected = set(select_question_generators(LESSON_NUMBERS[:2], seed))
    assert len(selected) == 3
    assert all(selected & set(get_lesson_generators(number)) for number in LESSON_NUMBERS[:2])


def test_existing_answers_are_replaced_only_with_force(tmp_path):
    arguments = (5, "--count", 1, "--seed")
    assert run_quiz(tmp_path, *arguments, 1).exit_code == 0
    original = (tmp_path / "answers.html").read_bytes()
    assert run_quiz(tmp_path, *arguments, 1).exit_code == 0
    assert "add --force" in run_quiz(tmp_path, *arguments, 2).output
    assert (tmp_path / "answers.html").read_bytes() == original
    assert run_quiz(tmp_path, *arguments, 2, "--force").exit_code == 0
    assert (tmp_path / "answers.html").read_bytes() != original


def test_every_exam_question_is_typeset_with_separate_mark_scheme(tmp_path):
    result = run_quiz(tmp_path, "--exam", EXAM_PATH, *range(29, 0, -1))
    assert result.exit_code == 0 and "Note" not in result.output
    papers, answers = read_pages(tmp_path)
    assert "290 marks" in papers.text and "Answer." not in papers.text
    assert len(papers.select("section")[0].select("mtable")) == 3
    assert "has the rows" not in papers.text and "4.92" not in papers.text
    assert "4.92" in answers.select("section")[0].text
    for question, scheme in zip(papers.select("section"), answers.select("section"), strict=True):
        assert len(question.select("li")) == len(scheme.select("p"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([99], "Lesson 99 has no question generators"),
        ([5, "--count", 2001], "1<=x<=2000"),
        (["--exam", EXAM_PATH, 99], 'no heading "## 99'),
        (["--exam", EXAM_PATH, 1, "--count", 2], "takes no --count"),
    ],
)
def test_invalid_arguments_write_nothing(tmp_path, arguments, message):
    result = run_quiz(tmp_path, *arguments)
    assert result.exit_code and message in result.output and not list(tmp_path.iterdir())
