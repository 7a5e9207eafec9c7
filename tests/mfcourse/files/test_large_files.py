"""Rows beyond the sample that determines the layout are read like the others."""

import numpy as np
import pandas as pd
import pytest

import mfcourse as mf
from mfcourse.files import FileError, notices

ROWS = "".join(f"{i // 500},{i % 500},{i % 5 + 1},{978_300_000 + i}\n" for i in range(300_000))


def describe_result(source, **arguments):
    try:
        with notices() as log:
            ratings = mf.load_ratings(source, **arguments)
    except FileError as error:
        return str(error)
    last = ratings.astype(str).iloc[-1].tolist()
    return f"{len(ratings)} ratings, the last {last}\n{log}\n{ratings}\n{ratings.dtypes}"


def write_and_load(path, data, **arguments):
    path.write_bytes(data)
    return describe_result(path, **arguments)


@pytest.mark.parametrize(
    ("last_lines", "expected"),
    [
        ("\n\n999,7,4.5,1\n", "300001 ratings, the last ['999', '7', '4.5']"),
        (f"{2**53 + 1},7,4,1\n\n", f"the last ['{2**53 + 1}', '7', '4.0']"),
        ("1.23E+11,7,4,1\n", "line 300002: a spreadsheet has rounded the user"),
        ("999,7,4.5,1\n\n\n", "300001 ratings, the last ['999', '7', '4.5']"),
        ("999,7,four,1\n\n", 'line 300002: "four"'),
        ("\n \n999,7,four,1\n\n", 'line 300004: "four"'),
        ("007,7,4,1\n", "300001 ratings, the last ['007', '7', '4.0']"),
        ("NA,7,4,1\n", "300001 ratings, the last ['NA', '7', '4.0']"),
        ("\n999,7,four,1\n", 'line 300003: "four"'),
        ("\n999,7,4,5,1\n", "line 300003: this row has more cells"),
        ('\n999,"7,4,1\n', "line 300003: a quotation mark"),
    ],
)
@pytest.mark.parametrize("separator", [",", "::"])
def test_last_lines_of_a_large_file(tmp_path, separator, last_lines, expected):
    text = f"userId,movieId,rating,timestamp\n{ROWS}{last_lines}".replace(",", separator)
    assert expected in write_and_load(tmp_path / "large.csv", text.encode())


@pytest.mark.parametrize("user", ["a:b", "7:7", "a:b:c"])
def test_single_colon_is_not_a_separator(tmp_path, user):
    text = f"{ROWS}{user},7,4\n".replace(",", "::")
    assert f"['{user}', '7', '4.0']" in write_and_load(tmp_path / "large.dat", text.encode())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_with_non_ascii_only_on_the_last_line(tmp_path, encoding):
    data = f"{ROWS}Zoë,7,4,1\n".encode(encoding)
    assert "300001 ratings, the last ['Zoë'" in write_and_load(tmp_path / "large.csv", data)


@pytest.mark.parametrize(
    ("name", "encoding"), [("Zoë", "cp1252"), ("Иван Петров", "cp1251"), ("王小明", "gbk")]
)
def test_code_page_with_non_ascii_only_on_the_last_line(tmp_path, name, encoding):
    data = f"{ROWS}{name},7,4,1\n".encode(encoding)
    assert "the encoding was guessed to be" in write_and_load(tmp_path / "large.csv", data)
    assert f"the last ['{name}'" in write_and_load(tmp_path / "large.csv", data, encoding=encoding)


def test_trailing_null_bytes_are_rejected(tmp_path):
    assert "is not text" in write_and_load(tmp_path / "large.csv", ROWS.encode() + bytes(99))


@pytest.mark.parametrize("step", [1, 2**16, 2**25])
def test_duplicates_are_exact_for_ids_over_32_bits(tmp_path, step):
    rng = np.random.default_rng(0)
    user, item = step * rng.integers(0, 64, (2, 3000))
    table = pd.DataFrame({"user": user, "item": item, "rating": rng.integers(1, 11, 3000) / 2})
    table.to_csv(tmp_path / "repeats.csv", index=False)
    expected = table.drop_duplicates(["user", "item"], keep="last", ignore_index=True)
    pd.testing.assert_frame_equal(mf.load_ratings(tmp_path / "repeats.csv"), expected)


@pytest.mark.parametrize(
    ("last_lines", "users"),
    [
        ("007,1,5", ["007"]),
        ("+7,1,5", ["+7"]),
        ("1e+05,1,5\n1.2e+07,1,4", [100_000, 12_000_000]),
        ("1e1,1,5", ["1e1"]),
        ("1.10,1,5\n1.1,1,4", ["1.10", "1.1"]),
        (f"{2**53 + 1},1,5\n\n{2**53},1,4", [2**53 + 1, 2**53]),
        ("99.0,1,5\n\n 98 ,1,4", [99, 98]),
    ],
)
@pytest.mark.parametrize("header", ["user,item,rating\n", ""])
def test_id_beyond_the_sample_keeps_its_spelling(tmp_path, header, last_lines, users):
    body = "".join(f"{i // 20 + 5},{i % 20},{i % 5 + 1}\n" for i in range(300))
    (path := tmp_path / "ids.csv").write_text(header + body + last_lines)
    assert mf.load_ratings(path).user[300:].tolist() == users


def test_leading_zeros_beyond_the_sample_are_kept(tmp_path):
    body = "".join(f"{number:06},4,5\n" for number in range(100_300, 99_998, -1))
    (path := tmp_path / "form.csv").write_text("ID,Alien,Heat\n" + body)
    assert mf.load_ratings(path).user.iloc[-1] == "099999"


def test_column_with_a_rating_only_in_the_last_row(tmp_path):
    body = "".join(f"p{number},4,NA\n" for number in range(300))
    (path := tmp_path / "form.csv").write_text(f"Name,Alien,Heat\n{body}last,NA,2")
    assert mf.load_ratings(path).iloc[-1].tolist() == ["last", "Heat", 2]
