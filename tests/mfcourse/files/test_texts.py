import io
import sys

import pytest

import mfcourse as mf
from mfcourse.files import FileError, notices, texts


def make_upload(name, content):
    file = io.BytesIO(content)
    file.name = name
    return file


def test_speeches():
    speeches = mf.load_texts()
    assert list(speeches) == ["year", "president", "party", "delivery", "text"]
    assert speeches.index.is_unique
    assert speeches.index[:2].tolist() == ["1790 Washington", "1790 Washington (2)"]


def test_directory_is_read_recursively(tmp_path):
    files = {
        "a.txt": "déjà vu\r\nà l’été".encode("cp1252"),
        "b.MD": "привет мир".encode("utf-16"),
        "more/c.txt": "e\u0301te\u0301".encode("utf-8-sig"),
        "more/c.md": b"<b>$x$ &",
        "empty.txt": b" \n",
        "binary.txt": b"\x89PNG\0\0\x81",
        "slides.pdf": b"%PDF",
        ".ipynb_checkpoints/a.txt": b"a copy",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    with notices() as log:
        documents = mf.load_texts(str(tmp_path))
    assert documents.text.to_dict() == {
        "a": "déjà vu\nà l’été",
        "b": "привет мир",
        "more/c.md": "<b>$x$ &",
        "more/c.txt": "été",
    }
    assert len(log) == 4
    assert all(name in " ".join(log) for name in ["déjà", "empty.txt", "binary.txt", "slides.pdf"])


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Матрица состоит из строк и столбцов.", "cp1251"), ("矩阵是由行和列组成的。", "gbk")],
)
def test_code_pages(text, encoding):
    files = [make_upload("a.txt", text.encode(encoding)), make_upload("b.txt", text.encode())]
    assert mf.load_texts(files).text.tolist() == [text, text]


def test_uploads_with_the_same_name_are_distinct_and_rereadable():
    files = [make_upload("a.txt", b"one"), make_upload("a.txt", b"two")]
    for _ in range(2):
        assert mf.load_texts(files).text.to_dict() == {"a.txt": "one", "a.txt (2)": "two"}


def test_too_few_documents(tmp_path):
    (tmp_path / "a.txt").write_text("alone")
    for source in tmp_path, tmp_path / "a.txt", [], make_upload("a.txt", b"alone"):
        with pytest.raises(FileError, match="too few"):
            mf.load_texts(source)
    with pytest.raises(FileError, match="no directory"):
        mf.load_texts(tmp_path / "missing")


@pytest.mark.parametrize("limit", ["MAX_FILES", "MAX_BYTES"])
def test_limits(monkeypatch, limit):
    monkeypatch.setattr(texts, limit, 3)
    with pytest.raises(FileError, match="limit"):
        mf.load_texts([make_upload(f"{i}.txt", b"a") for i in range(4)])


def test_encoding_is_reported_unless_given():
    files = [make_upload("a.txt", "AMÉLIE".encode("cp1252")), make_upload("b.txt", b"plain")]
    with notices() as log:
        guessed_text = mf.load_texts(files).text["a"]
        assert mf.load_texts(files, encoding="cp1252").text["a"] == "AMÉLIE"
    (notice,) = log
    assert notice.startswith('"a.txt": the encoding was guessed') and guessed_text in notice
    with pytest.raises(ValueError, match="encoding must"):
        mf.load_texts(files, encoding="base64")


@pytest.mark.skipif(sys.platform == "win32", reason="symbolic links need administrator rights")
def test_broken_link_is_skipped(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.txt").write_text(name)
    (tmp_path / "c.txt").symlink_to(tmp_path / "missing.txt")
    with notices() as log:
        assert mf.load_texts(tmp_path).text.to_dict() == {"a": "a", "b": "b"}
    assert "broken link" in log[0] and "c.txt" in log[0]
