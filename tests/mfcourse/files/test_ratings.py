import gzip
import io
import re
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mfcourse as mf
from mfcourse.files import FileError, Question, notices
from mfcourse.files.paths import DATA_DIRECTORY
from mfcourse.files.ratings import archives

INPUTS = Path(__file__).parents[2] / "inputs"
PUBLIC_LAYOUT_RATINGS = [(1, 10, 4), (1, 20, 3), (2, 10, 5), (2, 30, 1), (3, 20, 2)]
SAMPLE_RATINGS = [("ann", "Alien", 4.5), ("ann", "Léon", 2), ("bob", "Alien", 3)]
SAMPLE_CSV = "user,film,rating\nann,Alien,4.5\nann,Léon,2\nbob,Alien,3\n"


def make_upload(content, name="mine.csv"):
    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    file.name = name
    return file


def read_ratings(source, **answers):
    """Return the sorted ratings in a path or in file content, and the notices as one string."""
    with notices() as log:
        file = make_upload(source) if isinstance(source, str | bytes) else source
        ratings = mf.load_ratings(file, **answers)
    assert list(ratings) == ["user", "item", "rating"]
    assert ratings.rating.dtype == float
    return sorted(ratings.itertuples(index=False, name=None)), " ".join(log)


def test_shipped_ratings_are_the_file_unchanged(capsys):
    expected = pd.read_csv(DATA_DIRECTORY / "ratings.csv.xz").drop(columns="timestamp")
    ratings = mf.load_ratings()
    pd.testing.assert_frame_equal(ratings, expected)
    assert capsys.readouterr().out == ""
    ratings.loc[0] = [2, 3, 4.0]  # students may edit it


@pytest.mark.parametrize(
    "name", ["movielens-latest.csv", "movielens-100k.data", "movielens-1m.dat", "netflix.txt"]
)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_public_layouts(name, newline):
    assert read_ratings(INPUTS / name) == (PUBLIC_LAYOUT_RATINGS, "")
    assert read_ratings((INPUTS / name).read_text().replace("\n", newline)) == (
        PUBLIC_LAYOUT_RATINGS,
        "",
    )


def test_comedy_horror_as_table_and_as_ratings():
    table = mf.comedy_horror()
    assert table.shape == (10, 8)
    expected = sorted((*pair, rating) for pair, rating in table.stack().dropna().items())
    assert len(expected) == 78
    assert read_ratings(DATA_DIRECTORY / "comedy-horror.csv") == (expected, "")


def test_google_form():
    expected = [(1, "Alien", 5), (1, "Heat", 3), (2, "Alien", 2), (2, "Up", 4)]
    assert read_ratings(INPUTS / "form-grid.csv") == ([*expected, (3, "Heat", 1), (3, "Up", 5)], "")


def test_spreadsheet_with_a_title_and_decimal_commas():
    expected = [(1, "Alien", 2), (1, "Amélie", 4.5), (2, "Alien", 3.5), (2, "Léon", 5)]
    expected += [(3, "Amélie", 1), (3, "Léon", 4)]
    assert read_ratings(INPUTS / "spreadsheet-semicolons.csv")[0] == expected


def test_letterboxd():
    ratings, log = read_ratings(INPUTS / "letterboxd.csv")
    assert (len(ratings), log) == (6, "")
    assert ("you", "Monsters, Inc. (2001)", 3.5) in ratings


@pytest.mark.parametrize("translated", [False, True])
def test_imdb_gives_your_rating_halved(translated):
    lines = (INPUTS / "imdb.csv").read_text(encoding="utf-8").splitlines()
    if translated:
        lines[0] = (
            "Const,Deine Bewertung,Bewertet am,Titel,Originaltitel,URL,Titeltyp,IMDb-Bewertung,"
            "Laufzeit,Jahr,Genres,Stimmen,Erschienen,Regie"
        )
    ratings, log = read_ratings("\n".join(lines))
    assert [rating[1:] for rating in ratings] == [
        ("Fargo (1996)", 2),
        ("Fargo (2014) [Fernsehserie]", 5),
        ("The Matrix (Matrix) (1999)", 4.5),
        ("Up (Oben) (2009)", 2.5),
    ]
    assert "halved" in log


def test_imdb_columns_may_be_reordered():
    table = pd.read_csv(INPUTS / "imdb.csv").iloc[:, ::-1].rename(columns=str.upper)
    assert read_ratings(table.to_csv(index=False))[0] == read_ratings(INPUTS / "imdb.csv")[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_encodings(encoding):
    assert read_ratings(SAMPLE_CSV.encode(encoding)) == (SAMPLE_RATINGS, "")


@pytest.mark.parametrize(
    "text",
    [
        SAMPLE_CSV.replace(",", "\t"),
        SAMPLE_CSV.replace(",", ", "),
        SAMPLE_CSV.replace(",", ", ").replace("4.5", '"4,5"'),
        SAMPLE_CSV.replace(",", "|"),
        SAMPLE_CSV.replace(",", " "),
        SAMPLE_CSV.replace(",", ";").replace(".", ","),
        SAMPLE_CSV.replace("4.5", '"4,5"'),
        SAMPLE_CSV.replace("4.5", "★★★★½").replace(",2", ",2 - Poor").replace(",3", ",3 stars"),
        SAMPLE_CSV.replace("\n", ",\n\n,,,\n"),
        SAMPLE_CSV.replace("é", "e\u0301").replace("bob,Alien", "bob, Alien\xa0"),
        "sep=,\n" + SAMPLE_CSV,
        '"Film club,\nautumn"\nExported:,2026-01-01\n\n' + SAMPLE_CSV,
        "Score,Movie Title,Name\n4.5,Alien,ann\n2,Léon,ann\n3,Alien,bob",
        ",user_id,item_id,rating\n0,ann,Alien,4.5\n1,ann,Léon,2\n2,bob,Alien,3",
        "Viewer,Alien,Léon\nann,4.5,2\nbob,3,Haven't seen it",
        "Details,,Values\nViewer,Alien,Léon\nann,4.5,2\nbob,3",
        "Viewer,Alien,Léon\nann,4.5,2\nbob,3,n/a",
        "Teilnehmer,Alien,Léon\nann,4.5,2\nbob,3,",
        "Film,ann,bob\nAlien,4.5,3\nLéon,2,",
        ",user,Alien,Léon\n0,ann,4.5,2\n1,bob,3,",
        ",Unnamed: 0,Teilnehmer,Alien,Léon\n0,0,ann,4.5,2\n1,1,bob,3,",
        "Unnamed: 0,film,ann,bob\n0,Alien,4.5,3\n1,Léon,2,",
        "Name,How would you rate Alien?,How much did you like “Léon”?\nann,4.5,2\nbob,3,",
        "user,film,rating\nann,Alien,4.5/5\nann,Léon,2 / 5\nbob,Alien,3/5",
        "user,film,rating\nann,Alien,4.5%\nann,Léon,2%\nbob,Alien,3%",
        "ID,Start time,Completion time,Email,Name,Last modified time,Nickname,Alien,Léon\n"
        "1,1/5/26 9:14:02,1/5/26 9:15:00,a@example.org,Anna Berg,,ann,4.5,2\n"
        "2,1/5/26 9:16:02,1/5/26 9:17:00,b@example.org,Robert Cole,,bob,3,",
        "Оценка;Фильм;Пользователь\n4,5;Alien;ann\n2;Léon;ann\n3;Alien;bob",
        "用户ID,电影,评分\nann,Alien,4.5分\nann,Léon,2分\nbob,Alien,3分",
        "昵称,Alien,Léon\nann,4.5,2\nbob,3,没看过",
    ],
)
def test_equivalent_formats_give_the_same_ratings(text):
    assert read_ratings(text) == (SAMPLE_RATINGS, "")


@pytest.mark.parametrize(
    ("text", "expected_notice"),
    [
        ("Name,Alien,Léon\nann,4.5,2\nbob,3,", "each row as a person"),
        (SAMPLE_CSV.replace("film", "thing"), '"thing" as the item'),
        (SAMPLE_CSV.replace("rating", "liking"), '"liking" as the rating'),
        (SAMPLE_CSV.replace("user", "judge"), '"judge" as the user'),
        (SAMPLE_CSV + "bob,Léon,\n", "line 5"),
        ("Name,Alien,Léon,Up\nann,4.5,2,2026-05-04\nbob,3,,", '"Up"'),
        (SAMPLE_CSV + "Total,,9.5\n", "line 5"),
        ("Name,Year of study,Alien,Léon\nann,1,4.5,2\nbob,2,3,", '"Year of study"'),
        ("Name,Alien,Léon,How many films do you see?\nann,4.5,2,1\nbob,3,,2", '"How many'),
        ("Name,Favourite,Alien,Léon\nann,Jaws,4.5,2\nbob,300,3,\ncy,Up,,", '"Favourite"'),
        ("Name,Alien,Léon\nann,4.5,2\nbob,3,\nAverage,3.75,2", "line 4"),
        ("Name,Age,Alien,Léon,Anything else?\nann,20,4.5,2,Fun\nbob,21,3,,", '"Age", "Anything'),
    ],
)
def test_inference_and_dropped_data_emit_a_notice(text, expected_notice):
    ratings, log = read_ratings(text)
    assert ratings == SAMPLE_RATINGS
    assert expected_notice in log


@pytest.mark.parametrize("order", ["uirt", "ruit", "urit", "tuir", "uri"])
def test_columns_without_a_header_in_any_order(order):
    shipped = mf.load_ratings().sample(300, random_state=0)
    rating = np.ceil(shipped.rating).astype(int)
    table = pd.DataFrame({"u": shipped.user, "i": shipped.item, "r": rating, "t": 978300760})
    ratings, _ = read_ratings(table[list(order)].to_csv(header=False, index=False))
    assert ratings == sorted(zip(table.u, table.i, table.r))


def test_string_ids_and_arbitrary_scale_are_preserved():
    ratings, _ = read_ratings(
        "user,item,rating\n007,300,-9.5\n7,NA,0\nNone,<b>$x$ &,100\n", unrated=[]
    )
    assert ratings == [("007", "300", -9.5), ("7", "NA", 0), ("None", "<b>$x$ &", 100)]


@pytest.mark.parametrize(
    "header", ["user,item,rating,timestamp", "user,item,rating,", "Mine,,,,,\nuser,item,rating"]
)
def test_data_rows_may_be_shorter_than_the_header(header):
    assert read_ratings(f"{header}\n1,2,3\n2,3,4\n")[0] == [(1, 2, 3), (2, 3, 4)]


def test_last_column_of_wide_table_may_be_empty():
    assert read_ratings("ID,Alien,Heat,Up\n1,2,4\n2,3\n")[0] == [
        (1, "Alien", 2),
        (1, "Heat", 4),
        (2, "Alien", 3),
    ]


def test_ids_in_scientific_notation_are_integers():
    assert read_ratings("user,item,rating\n1e+05,1,4\n7,2e+05,3\n")[0] == [
        (7, 200_000, 3),
        (100_000, 1, 4),
    ]


@pytest.mark.parametrize(
    "users",
    [
        ("007", "7"),
        ("007", "008"),
        ("0978300760", "978300760"),
        ("+4915112345", "4915112345"),
        ("1.10", "1.1"),
        ("1e3", "1000"),
        ("true", "TRUE"),
        ("inf", "Infinity"),
        ("12345678901234567891", "12345678901234567892", "1.5"),
    ],
)
def test_numeric_looking_ids_keep_their_spelling(users):
    ratings, _ = read_ratings("user,item,rating\n" + "".join(f"{user},1,4\n" for user in users))
    assert ratings == [(user, 1, 4) for user in sorted(users)]
    large_id = 2**53
    ratings, _ = read_ratings(f"user,item,rating\n{large_id},1,2\n\n{large_id + 1},1,3\n")
    assert ratings == [(large_id, 1, 2), (large_id + 1, 1, 3)]
    assert "only in case" in read_ratings(SAMPLE_CSV + "Ann,Up,1")[1]


def test_wide_table_with_numeric_headings():
    assert read_ratings(",10,20,30\n1,4,3,\n2,5,,1\n3,,2,", rows="people") == (
        PUBLIC_LAYOUT_RATINGS,
        "",
    )
    assert read_ratings("Name,300,Up\nann,1,2")[0] == [("ann", "300", 1), ("ann", "Up", 2)]


def test_titles_that_resemble_numbers_or_headings():
    assert read_ratings("title,rating\n300,4\n1917,5")[0] == [("you", "1917", 5), ("you", "300", 4)]
    assert read_ratings("user,film,rating\nNA,None,4\nNan,NA,5")[0] == [
        ("NA", "None", 4),
        ("Nan", "NA", 5),
    ]
    assert read_ratings("Name,Your Name,Up\nann,1,2", rows="people") == (
        [("ann", "Up", 2), ("ann", "Your Name", 1)],
        "",
    )
    assert read_ratings("Up,Your Name\n2,1", rows="people") == (
        [(1, "Up", 2), (1, "Your Name", 1)],
        "",
    )


@pytest.mark.parametrize("title", ["−3", "½", "★★★", "“…”", "€™©", "É", "千と千尋", "🎬🎬🎬"])
def test_utf8_is_not_detected_as_a_code_page(title):
    assert read_ratings(f"user,item,rating\n1,{title},−3\n")[0] == [(1, title, -3)]


def test_headerless_single_user_list():
    for text in "Alien,5\n300,3\nUp,1", "5,Alien\n3,300\n1,Up":
        ratings, log = read_ratings(text)
        assert ratings == [("you", "300", 3), ("you", "Alien", 5), ("you", "Up", 1)]
        assert "one person" in log


def test_ids_may_start_from_zero():
    assert read_ratings("0,1,2\n0,2,5\n1,1,3")[0] == [(0, 1, 2), (0, 2, 5), (1, 1, 3)]


def test_form_responses_are_distinct_users():
    anonymous = "ID,Email,Name,Up,Heat\n1,anonymous,,1,\n2,anonymous,,2,"
    assert read_ratings(anonymous, rows="people") == ([(1, "Up", 1), (2, "Up", 2)], "")
    assert read_ratings("Up,Heat\n1,\n  \n-,-\n2,", rows="people") == (
        [(1, "Up", 1), (2, "Up", 2)],
        "",
    )
    repeated_answers = "Timestamp,Mood,Up\n2026-01-01,fine,1\n2026-01-01,fine,2\n2026-01-01,glum,3"
    assert read_ratings(repeated_answers, rows="people")[0] == [
        (1, "Up", 1),
        (2, "Up", 2),
        (3, "Up", 3),
    ]
    duplicate_names = "ID,Name,Up,Heat\n1,ann,1,\n2,ann,2,"
    assert read_ratings(duplicate_names, rows="people")[0] == [
        ("ann", "Up", 1),
        ("ann (2)", "Up", 2),
    ]


TIMESTAMPS = "5.10.2026 9:14,5.10.2026 9:15"


@pytest.mark.parametrize(
    ("header", "row", "users"),
    [
        ("ID,Start time,Completion time,Email,Name", "{n},{t},{mail},{real}", [1, 2]),
        ("ID,Email,Name", "{n},{mail},{real}", [1, 2]),
        ("Nro,Alku,Loppu,Posti,Nimi,Nimimerkki", "{n},{t},{mail},{real},n{n}", ["n1", "n2"]),
        ("ID,Start time,Date,Email,Name,Your name", "{n},{t},{mail},{real},n{n}", ["n1", "n2"]),
        ("Timestamp,Email Address,Name", "5.10.2026 9:14,{mail},n{n}", ["n1", "n2"]),
        ("Timestamp,Username", "5.10.2026 9:14,{mail}", [1, 2]),
        ("Nickname", "{mail}", [1, 2]),
    ],
)
def test_survey_hides_account_names_and_addresses(header, row, users):
    rows = [
        row.format(n=n, t=TIMESTAMPS, mail=f"p{n}@example.org", real=f"Real {n}") for n in (1, 2)
    ]
    survey = f"{header},Veli,Sisko\n{rows[0]},5,3\n{rows[1]},2,4"
    ratings, log = read_ratings(survey)
    assert sorted({user for user, _, _ in ratings}) == users
    with pytest.raises(Question) as raised:
        read_ratings(survey.replace(",2,4", ",2,44"))
    assert not any(private in log + str(raised.value) for private in ("Real", "@"))


def test_user_column_may_be_last_in_wide_table():
    table = mf.comedy_horror().reset_index().iloc[:, ::-1]
    assert read_ratings(table.to_csv(index=False)) == read_ratings(
        DATA_DIRECTORY / "comedy-horror.csv"
    )


def test_year_distinguishes_remakes_for_single_user():
    ratings, _ = read_ratings("Name,Year,Rating\nDune,1984,2\nDune,2021,5")
    assert ratings == [("you", "Dune (1984)", 2), ("you", "Dune (2021)", 5)]


def test_latest_duplicate_is_kept():
    ratings, log = read_ratings(INPUTS / "rated-twice.csv")
    assert ratings == [(1, 10, 4), (2, 10, 5)]
    assert "1 repeated rating" in log
    assert read_ratings("user,item,rating\n1,1,2\n1,1,4")[0] == [(1, 1, 4)]


@pytest.mark.parametrize(
    ("later", "earlier"),
    [
        ("1000000000", "999999999"),
        ("1\xa0000\xa0000\xa0000", "999\xa0999\xa0999"),
        ("2026年2月1日", "2026年1月2日"),
        ("2026-02-01", "2026-01-02"),
        ("01/02/2026", "13/01/2026"),
        ("02/01/2026", "01/13/2026"),
        ("01.02.2026", "02.01.2026"),
        ("1 Feb 2026", "2 Jan 2026"),
        ("2026/10/05 1:00:00 PM CET", "2026/10/05 9:00:00 AM CET"),
        ("2026-01-01", ""),
    ],
)
def test_duplicates_are_ordered_by_date(later, earlier):
    assert read_ratings(f"user,item,rating,date\n1,1,4,{later}\n1,1,2,{earlier}")[0] == [(1, 1, 4)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SAMPLE_CSV + "cy,Up,4,5", "line 5: this row has more cells"),
        (SAMPLE_CSV + "cy,Monsters, Inc.,4", "line 5: this row has more cells"),
        (
            SAMPLE_CSV + "".join(f"{i},Up,1\n" for i in range(300)) + "cy,Up,4,5",
            "line 305: this row",
        ),
        (SAMPLE_CSV + 'cy,"Up,4', "line 5: a quotation mark"),
        (SAMPLE_CSV + 'cy,"Up\nagain",4\n\ndi,Up,3-4', 'line 8: "3-4"'),
        (SAMPLE_CSV + "cy,Up,inf", 'line 5: "inf"'),
        (SAMPLE_CSV + "cy,Up,4/5", 'line 5: "4/5"'),
        ("film,rating\nUp,4/5\nHeat,8/10", 'line 2: "4/5"'),
        ("Name,,Up,Heat\nann,1,2,3\nbob,2,3,4", "no heading over column 2"),
        (SAMPLE_CSV + ",Up,4", "line 5: this rating has no user"),
        (SAMPLE_CSV + "1.23457E+11,Up,4", "line 5: a spreadsheet has rounded"),
        ('user,item,rating\n1,1,"1,234"', "thousands"),
        ("user,item,rating,date\n1,1,4,01/02/2026\n1,1,2,02/01/2026", "day or the month"),
        ("user,item,rating,date\n1,1,4,soon\n1,1,2,2026-01-01", 'line 2: "soon"'),
        ("1,10,four,978300760\n1,20,3,978300760\n2,20,3,978300760", 'line 1: "four"'),
        ("Name,Up,Heat\nann,1,2\nbob,two,3", 'line 3: "two"'),
        ("4,1,15\n3,1,20\n5,2,15", "which column is the rating"),
        ('user,item,rating,review\na,Up,5,"fine\nb,Up,3,ok\nc,Up,4,"good"', "line 2: a quotation"),
        (
            "Date,Name,Year,Letterboxd URI\n2026-01-04,Up,2009,x",
            "no column that could be the rating",
        ),
        ("userId,movieId,timestamp\n1,1,978300760", "no column that could be the rating"),
        ("1:\n30878\n2647871\n", "no ratings"),
        ("Alien\nUp\n", "one column"),
        ("user,item,rating\n", "no ratings"),
        ("user,item,rating\n1,1,\n", "no ratings"),
        ("", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x81", "not text"),
        (b"PK\3\4 cut short", "damaged"),
    ],
    ids=lambda value: repr(value[-30:]),
)
def test_errors_name_the_file_and_the_cause(content, message):
    with pytest.raises(FileError, match=f"^mine.csv.*{message}"):
        read_ratings(content)


def test_typo_sample():
    with pytest.raises(FileError, match='typo.csv, line 3: "four"'):
        read_ratings(INPUTS / "typo.csv")


def test_string_beyond_the_sampled_rows():
    rows = "user,item,rating\n" + "".join(f"{i},1,3\n" for i in range(300_000))
    with notices():
        ratings = mf.load_ratings(make_upload(rows + "ann,1,2\n5,1,4\n"))
    assert len(ratings) == 300_001
    assert ratings.tail(2).to_numpy().tolist() == [["ann", 1, 2], ["5", 1, 4]]
    with pytest.raises(FileError, match='line 300002: "x"'):
        read_ratings(rows + "ann,1,x\n")


def test_paths(tmp_path, monkeypatch):
    for variable in "HOME", "USERPROFILE":
        monkeypatch.setenv(variable, str(tmp_path))
    (tmp_path / "r.csv.gz").write_bytes(gzip.compress(SAMPLE_CSV.encode()))
    assert len(mf.load_ratings("~/r.csv.gz")) == 3
    with pytest.raises(FileError, match="no file .*missing.csv"):
        mf.load_ratings("~/missing.csv")
    with pytest.raises(FileError, match="directory"):
        mf.load_ratings(tmp_path)


def test_size_limit_applies_after_decompression(monkeypatch):
    monkeypatch.setattr(archives, "MAX_BYTES", 1000)
    for file in (
        make_upload(SAMPLE_CSV * 99),
        make_upload(gzip.compress(SAMPLE_CSV.encode() * 99), "r.gz"),
    ):
        with pytest.raises(FileError, match="limit"):
            mf.load_ratings(file)


def test_workbook(tmp_path):
    path = tmp_path / "club.xlsx"
    with pd.ExcelWriter(path) as writer:
        pd.DataFrame([["Read me"]]).to_excel(writer, sheet_name="Cover", header=False, index=False)
        table = pd.DataFrame(SAMPLE_RATINGS, columns=["User", "Film", "Rating"])
        table.to_excel(writer, sheet_name="Autumn", index=False, startrow=2, startcol=1)
        table.to_excel(writer, sheet_name="Spring")
    ratings, log = read_ratings(path)
    assert ratings == SAMPLE_RATINGS
    assert '"Spring"' in log
    table.assign(Rating=[1, "x", 2]).to_excel(path, index=False, startrow=2)
    with pytest.raises(FileError, match='line 5: "x"'):
        read_ratings(path)


@pytest.mark.parametrize(
    ("sample", "titles", "line"),
    [
        ("movielens-latest.csv", "movies.csv", '{},"{} (1999)",Drama\n'),
        ("movielens-1m.dat", "movies.dat", "{}::{} (1999)::Drama\n"),
        ("movielens-100k.data", "u.item", "{}|{} (1999)|01-Jan-1999|0|1\n"),
        ("netflix.txt", "movie_titles.csv", "{},1999,{}\n"),
    ],
)
def test_titles_file_beside_the_ratings(tmp_path, sample, titles, line):
    (tmp_path / sample).write_bytes((INPUTS / sample).read_bytes())
    films = {10: "Misérables, Les", 20: "Twin", 30: "Twin"}
    text = "".join(line.format(*film) for film in films.items())
    (tmp_path / titles).write_text(text, encoding="latin-1")
    names = {10: "Misérables, Les (1999)", 20: "Twin (1999) [20]", 30: "Twin (1999) [30]"}
    ratings, log = read_ratings(tmp_path / sample)
    assert ratings == [(user, names[item], rating) for user, item, rating in PUBLIC_LAYOUT_RATINGS]
    assert titles in log
    (tmp_path / titles).write_text(line.format(99, "Another"))
    assert read_ratings(tmp_path / sample)[0] == PUBLIC_LAYOUT_RATINGS


def test_zipped_download():
    file = make_upload(b"", "download.zip")
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("ml/deleted/ratings.csv", "user,item,rating\n9,9,9")
        archive.writestr("ml/ratings.csv", "userId,movieId,rating\n1,1,4")
        archive.writestr("ml/movies.csv", "movieId,title\n1,Toy Story (1995)")
    assert read_ratings(file)[0] == [(1, "Toy Story (1995)", 4)]


def test_notices_print_unless_collected(capsys):
    read_ratings(INPUTS / "rated-twice.csv")
    assert capsys.readouterr().out == ""
    mf.load_ratings(INPUTS / "rated-twice.csv")
    assert "repeated" in capsys.readouterr().out


CELLS = ["user", "film", "rating", "Name", "ID", "date", "Year", "Up", "ann", "1", "2", "4.5", ""]
CELLS += ["0", "44", "Email", "a@b.c", "Q [Up]", "Your Rating", "Nickname", "Score", "x"]
CELLS += ["-", '"', "10:", "2026-01-01", "978300760", "Total", "True", "1e999", " "]


@given(st.lists(st.lists(st.sampled_from(CELLS), max_size=5), max_size=6), st.sampled_from(",;\t"))
def test_every_answer_leads_to_clean_ratings_or_a_file_error(rows, separator):
    pending_answers = [{}]
    while pending_answers:
        answers = pending_answers.pop()
        try:
            ratings, _ = read_ratings("\n".join(map(separator.join, rows)), **answers)
        except Question as question:
            for answer in question.choices.values():
                extends_skip = set(answer.get("skip", [])) > set(answers.get("skip", []))
                assert extends_skip or not answers.keys() & answer
            pending_answers += [answers | answer for answer in question.choices.values()]
        except FileError as error:
            assert str(error).startswith("mine.csv")
        else:
            assert np.isfinite([rating for _, _, rating in ratings]).all()
            assert len({rating[:2] for rating in ratings}) == len(ratings) > 0


def expand_grid(films, **people):
    rated = [(who, *pair) for who, row in people.items() for pair in zip(films.split(), row)]
    return sorted(rating for rating in rated if rating[2] is not None)


def make_own_ratings(*pairs):
    return sorted(("you", *pair) for pair in pairs)


FILMS = "Alien Up Heat"
EXPECTED_BY_FILE = {
    "windows-1251.csv": [("Аня", "Брат", 5), ("Борис", "Сталкер", 4), ("Вера", "Ирония судьбы", 3)],
    "gbk.csv": sorted([("小明", "霸王别姬", 5), ("小红", "活着", 4), ("小刚", "英雄", 3)]),
    "one-person-russian.csv": make_own_ratings(("Матрица", 9), ("Чужой", 8), ("Солярис", 6)),
    "film-rows-russian.csv": expand_grid("Брат Солярис", Аня=[5, 3], Борис=[3, 1], Вера=[2, 4]),
    "rating10.csv": make_own_ratings(
        ("Alien (1979)", 4.5), ("Grease (1978)", 2), ("Heat (1995)", 3)
    ),
    "own-and-public-rating.csv": make_own_ratings(("The Matrix", 9), ("Alien", 6), ("Heat", 7)),
    "not-seen.csv": expand_grid(FILMS, owl=[5, None, 4], fox=[3, None, 5], elk=[2, 4, 4]),
    "averages.csv": expand_grid(FILMS, owl=[5, 4, 3], fox=[1, 2, 3], elk=[2, 2, 5]),
    "same-name.csv": expand_grid(FILMS, Alex=[5, 1, 4], fox=[2, 4, 3], **{"Alex (2)": [1, 5, 2]}),
    "zero-is-unrated.csv": make_own_ratings(("Emma", 4), ("Ulysses", 2)),
    "Film survey.csv.zip": expand_grid(FILMS, owl=[5, None, 3], fox=[2, 4], elk=[None, 1, 4]),
    "forms-nickname.xlsx": expand_grid(FILMS, owl=[5, 3, 3], fox=[2, 4], elk=[1, 2, 4]),
    "far-cell.xlsx": [("fox", "Up", 3), ("owl", "Alien", 5)],
}


@pytest.mark.parametrize("name", EXPECTED_BY_FILE)
def test_misleading_samples_are_read_correctly(name):
    assert read_ratings(INPUTS / "misread" / name)[0] == EXPECTED_BY_FILE[name]


def test_invalid_or_ambiguous_samples_raise():
    with pytest.raises(FileError, match="line 2: a quotation mark"):
        read_ratings(INPUTS / "misread/open-quote.csv")
    with pytest.raises(Question, match="line 3: .* 44 "):
        read_ratings(INPUTS / "misread/forty-four.csv")
    assert len(read_ratings(INPUTS / "misread/forty-four.csv", unrated=[44])[0]) == 11
    with pytest.raises(Question, match="(?s)each row.*rows='people'.*owl \\| 5"):
        read_ratings(INPUTS / "misread/genres-survey.csv")
    assert read_ratings(INPUTS / "misread/genres-survey.csv", rows="people", skip=["Overall"])[
        0
    ] == expand_grid(
        "Action Comedy Anime Horror", owl=[5, 4, 3, 2], fox=[1, 2, 3, 4], elk=[1, 2, 3, 5]
    )


TWO_USER_RATINGS = expand_grid("Veli Sisko", a=[5, 3], b=[2, 4])
ONE_USER_RATINGS = make_own_ratings(("Veli", 5), ("Sisko", 3))
CLASS_RATINGS = expand_grid(FILMS, a=[5, 4, 3], b=[1, 2, 3], c=[2, 2, 5])


@pytest.mark.parametrize(
    ("text", "answers", "expected"),
    [
        ("Elokuva,Arvio\nVeli,5\nSisko,3", [{"rows": "ratings"}], ONE_USER_RATINGS),
        ("Name,Arvio\nVeli,5\nSisko,3", [{"rows": "ratings"}], ONE_USER_RATINGS),
        ("Film,Ohjaaja,Rating\nVeli,x,5\nSisko,y,3", [{"user": False}], ONE_USER_RATINGS),
        (
            "Film,Rating,Oma\nVeli,4,5\nSisko,4,3",
            [{"rows": "ratings"}, {"rating": "Oma"}],
            ONE_USER_RATINGS,
        ),
        ("Film,Rating,Rating\nVeli,4,5\nSisko,4,3", [{"rating": 3}], ONE_USER_RATINGS),
        ("Film,Rating\nVeli,5\nSisko,3\nUp,-1", [{"unrated": [-1]}], ONE_USER_RATINGS),
        (
            "Name,Mikä,Your rating\na,Veli,5\na,Sisko,3\nb,Veli,2\nb,Sisko,4",
            [{"item": "Mikä"}],
            TWO_USER_RATINGS,
        ),
        ("ann,Alien,4.5\nann,Léon,2\nbob,Alien,3", [{"item": 2}], SAMPLE_RATINGS),
        ("4.5,Alien,ann\n2,Léon,ann\n3,Alien,bob", [{"item": 2}], SAMPLE_RATINGS),
        ("0,1,2" + SAMPLE_CSV[16:], [{"item": 2}], SAMPLE_RATINGS),
        (
            "kuka,mikä,arvosana" + SAMPLE_CSV[16:],
            [{"rows": "ratings"}, {"item": "mikä"}],
            SAMPLE_RATINGS,
        ),
        (",Alien,Léon\nann,4.5,2\nbob,3,n/a", [{"rows": "people"}], SAMPLE_RATINGS),
        (",ann,bob\nAlien,4.5,3\nLéon,2,", [{"rows": "items"}], SAMPLE_RATINGS),
        (
            ",Veli,Sisko\nAmelie,5,3\nCarrie,2,4\nRocky,1,2",
            [{"rows": "people"}],
            expand_grid("Veli Sisko", Amelie=[5, 3], Carrie=[2, 4], Rocky=[1, 2]),
        ),
        (
            "Matrikel,Up,Heat\n4711,1,2\n4800,2,3",
            [{"rows": "people"}, {"skip": ["Matrikel"]}],
            [(1, "Heat", 2), (1, "Up", 1), (2, "Heat", 3), (2, "Up", 2)],
        ),
        ("Name,Veli,Sisko,Hours\na,5,3,7\nb,2,4,8", [{"skip": ["Hours"]}], TWO_USER_RATINGS),
        ("Name,Veli,Sisko,Visits\na,5,3,0\nb,2,4,2", [{"skip": ["Visits"]}], TWO_USER_RATINGS),
        (
            "Name,Age,Veli,Sisko,Hours\na,20,5,3,7\nb,21,2,4,8",
            [{"skip": ["Age", "Hours"]}],
            TWO_USER_RATINGS,
        ),
        (
            "Name,Q [Veli],Q [Sisko],Pets,Cars,Kids\na,5,3,1,2,1\nb,2,4,2,1,1",
            [{"skip": ["Pets", "Cars", "Kids"]}],
            TWO_USER_RATINGS,
        ),
        (
            "Timestamp,Q [Veli],Q [Sisko],Call me\n2026-01-01 9:00,5,3,a\n2026-01-01 9:05,2,4,b",
            [{"user": "Call me"}],
            TWO_USER_RATINGS,
        ),
        (
            "Name,Veli,Sisko\na,5,3\nSum,2,4",
            [{"skip": []}],
            expand_grid("Veli Sisko", a=[5, 3], Sum=[2, 4]),
        ),
        (
            "Film,a,Sum\nVeli,5,2\nSisko,3,4",
            [{"rows": "items"}, {"skip": []}],
            expand_grid("Veli Sisko", a=[5, 3], Sum=[2, 4]),
        ),
        (SAMPLE_CSV + "Average,Alien,3.75", [{"skip": ["Average"]}], SAMPLE_RATINGS),
        (
            "user,film,rating,year\nann,Alien,4.5,2023\nann,Léon,2,2023\nbob,Alien,3,2024",
            [{"year": False}],
            SAMPLE_RATINGS,
        ),
        (
            "user,film,rating,year\na,Dune,2,1984\nb,Dune,5,2021",
            [{"year": "year"}],
            [("a", "Dune (1984)", 2), ("b", "Dune (2021)", 5)],
        ),
        ("Nimi,Veli,Sisko\na,5,3\nb,2,4", [{"rows": "people"}], TWO_USER_RATINGS),
        ("Elokuva,a,b\nVeli,5,2\nSisko,3,4", [{"rows": "items"}], TWO_USER_RATINGS),
        ("Film,a,b,Yleisö\nVeli,5,2,4.1\nSisko,3,4,3.2", [{"skip": ["Yleisö"]}], TWO_USER_RATINGS),
        ("Name,Ikä,Veli,Sisko\na,19,5,3\nb,22,2,4", [{"skip": ["Ikä"]}], TWO_USER_RATINGS),
        (
            "Name,Vuosi,Q [Veli],Q [Sisko]\na,1,5,3\nb,2,2,4",
            [{"skip": ["Vuosi"]}],
            TWO_USER_RATINGS,
        ),
        ("Name,Veli,Sisko,Up\na,5,3,0\nb,2,4,0", [{"unrated": [0]}], TWO_USER_RATINGS),
        ("Name,Veli,Sisko\na,5,3\nb,2,4\nc,99,99", [{"unrated": [99]}], TWO_USER_RATINGS),
        (
            "Mikä,Kuka,Arvio\nVeli,a,5\nSisko,a,3\nVeli,b,2\nSisko,b,4",
            [{"rows": "ratings"}, {"item": "Mikä"}],
            TWO_USER_RATINGS,
        ),
        (
            "user,mikä,arvio\n1,1,4\n1,2,3\n2,1,5\n3,1,4",
            [{"rows": "ratings"}, {"rating": "arvio"}],
            [(1, 1, 4), (1, 2, 3), (2, 1, 5), (3, 1, 4)],
        ),
        (
            "Nimi,1,2,3\na,5,4,3",
            [{"rows": "people", "header": True}],
            [("a", 1, 5), ("a", 2, 4), ("a", 3, 3)],
        ),
        (
            "Name,Alien,Up,Heat,KA\na,5,4,3,4\nb,1,2,3,2\nc,2,2,5,3\nLuokka,2.67,2.67,3.67,3",
            [{"skip": ["KA", "Luokka"]}],
            CLASS_RATINGS,
        ),
        (
            "user,item,rating,date\n1,1,4,01/02/2026\n1,1,2,02/01/2026",
            [{"day_first": True}],
            [(1, 1, 4)],
        ),
    ],
)
def test_ambiguous_file_raises_questions_until_resolved(text, answers, expected):
    given = {}
    for answer in answers:
        with pytest.raises(Question) as raised:
            read_ratings(text, **given)
        assert answer in raised.value.choices.values()
        given |= answer
    assert read_ratings(text, **given)[0] == expected


@pytest.mark.parametrize(
    "ratings",
    [[0, 1], [-1, 1], [-1, 0, 1], [-2, -1, 0, 2], [5, 70, 90], [2, 9], [*range(1, 8)] * 9],
)
def test_scale_without_outliers_raises_no_question(ratings):
    rows = "".join(f"{user},1,{rating}\n" for user, rating in enumerate(ratings))
    assert [rating for *_, rating in read_ratings("user,item,rating\n" + rows)[0]] == ratings


def test_zero_ratings_and_titles_with_summary_words_are_kept():
    assert read_ratings("Name,Up,Heat\na,0,3", unrated=[])[0] == expand_grid("Up Heat", a=[0, 3])
    assert len(read_ratings("Name,Mean Girls,Total Recall\na,1,3")[0]) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"rating": "x"}, "no column 'x'"),
        ({"rating": 4}, "no column 4"),
        ({"rows": 1}, "rows must"),
        ({"user": 0, "item": 1, "rating": 2}, "user must .* from 1, not 0"),
        ({"item": -1}, "item must"),
        ({"user": True}, "user must"),
        ({"rating": False}, "rating must"),
        ({"user": 1, "item": "user"}, "both name"),
        ({"rows": "people", "rating": 3}, "does not apply"),
        ({"encoding": "cp9999"}, "encoding must .*cp9999"),
    ],
)
def test_invalid_arguments_are_rejected(arguments, message):
    with pytest.raises(ValueError, match=message):
        read_ratings(SAMPLE_CSV, **arguments)


EXPLICIT_COLUMNS = {"user": "user", "item": "item", "rating": "rating"}


@pytest.mark.parametrize("arguments", [{}, EXPLICIT_COLUMNS, {"user": 1, "item": 2, "rating": 3}])
@pytest.mark.parametrize("heading", ["year", "const"])
def test_extra_column_does_not_change_the_ratings(heading, arguments):
    text = f"user,item,rating,{heading}\n1,10,4,2023\n2,10,8,2024"
    assert read_ratings(text, **arguments) == ([(1, 10, 4), (2, 10, 8)], "")


def test_explicit_columns_are_read_as_written(tmp_path):
    text = "First name,Surname,Title,Year,Rating10\nAnn,Berg,Up,2023,8\nBob,Cole,Up,2024,6"
    ratings, _ = read_ratings(text, user="First name", item="Title", rating="Rating10")
    assert ratings == [("Ann", "Up", 8), ("Bob", "Up", 6)]
    assert read_ratings("7,8,9\n1,2,3", user="7", item="8", rating="9")[0] == [(1, 2, 3)]
    (tmp_path / "movies.csv").write_text("10,Up")
    (tmp_path / "ratings.csv").write_text("user,item,rating\n1,10,4")
    assert read_ratings(tmp_path / "ratings.csv", **EXPLICIT_COLUMNS)[0] == [(1, 10, 4)]


@pytest.mark.parametrize("arguments", [{"skip": []}, EXPLICIT_COLUMNS])
@pytest.mark.parametrize("name", ["Sum", "Total", "Mean", "Count"])
def test_explicit_arguments_keep_a_user_named_like_a_summary(name, arguments):
    ratings, _ = read_ratings(f"user,item,rating\nAnn,Up,4\n{name},Up,4", **arguments)
    assert ratings == [("Ann", "Up", 4), (name, "Up", 4)]


def test_skip_lists_everything_to_leave_out():
    text = "Name,Age,Veli,Sisko\na,2,5,3\nb,3,2,4\nTotal,5,7,7"
    assert read_ratings(text)[0] == TWO_USER_RATINGS
    ratings, log = read_ratings(text, skip=["Total"])
    assert ratings == expand_grid("Age Veli Sisko", a=[2, 5, 3], b=[3, 2, 4])
    assert 'read "Age" as ratings' in log


def test_orientation_depends_on_headings_and_years_but_not_on_the_film_catalogue():
    expected = expand_grid("Veli Sisko", Amelie=[5, 3], Carrie=[2, 4], Rocky=[1, 2])
    assert read_ratings("Name,Veli,Sisko\nAmelie,5,3\nCarrie,2,4\nRocky,1,2")[0] == expected
    ratings, log = read_ratings(",a,b\nVeli (2001),5,2\nSisko (2002),3,4")
    assert ratings[0] == ("a", "Sisko (2002)", 3) and "each row as a film" in log


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Title,Rating\nAlien,4/10\nUp,5/10", {"max_rating": 10}),
        ("Title,Rating\nAlien,4 out of 20\nUp,5 out of 20", {"max_rating": 20}),
        ("Title,Rating\nAlien,4%\nUp,5%", {"max_rating": 100}),
        ("Title,Rating (1-10)\nAlien,4\nUp,5", {"max_rating": 10}),
        ("Title,Rating /10\nAlien,4\nUp,5", {"max_rating": 10}),
        ("Title,Rating10\nAlien,8\nUp,10", {"max_rating": 5}),
        ("Title,Rating\nAlien,4\nUp,5", {}),
    ],
)
def test_stated_scale_is_in_attrs(text, expected):
    ratings = mf.load_ratings(make_upload(text))
    assert (ratings.rating.tolist(), ratings.attrs) == ([4, 5], expected)


def make_workbook(rows, number_format="General"):
    workbook, file = openpyxl.Workbook(), make_upload(b"", "mine.xlsx")
    for row in rows:
        workbook.active.append(row)
    for cell in workbook.active["B"]:
        cell.number_format = number_format
    workbook.save(file)
    return file


@pytest.mark.parametrize(("number_format", "factor"), [("0%", 1), ("0.0%", 1), ('0"%"', 100)])
def test_percent_cells_are_read_as_displayed(number_format, factor):
    rows = [("Title", "Rating"), ("Alien", 0.85 * factor), ("Up", 0.9 * factor), ("Heat", factor)]
    ratings = mf.load_ratings(make_workbook(rows, number_format))
    assert (ratings.rating.tolist(), ratings.attrs) == ([85, 90, 100], {"max_rating": 100})


def test_formulas_need_a_stored_value():
    file = make_workbook([("user", "Alien", "Up"), ("Ann", "=8/2", 4), ("Bob", 1, "=B3+1")])
    with pytest.raises(FileError, match='formulas with no stored value, in "B2", "C3"'):
        read_ratings(file)
    computed = make_upload(b"", "computed.xlsx")
    with zipfile.ZipFile(file) as source, zipfile.ZipFile(computed, "w") as target:
        for name in source.namelist():
            xml = re.sub(rb"8/2</f><v ?(/>|></v>)", b"8/2</f><v>4</v>", source.read(name))
            target.writestr(name, xml.replace(b'r="C3"', b'r="C3" t="str"'))  # stores ""
    assert read_ratings(computed)[0] == expand_grid("Alien Up", Ann=[4, 4], Bob=[1])


@pytest.mark.parametrize(
    ("name", "encoding", "word"),
    [
        ("names-fr-1.csv", "cp1252", "Hélène"),
        ("upper-amelie.csv", "cp1252", "AMÉLIE"),
        ("gbk-one-title.csv", "gbk", "活着"),
    ],
)
def test_guessed_encoding_is_reported_and_can_be_overridden(name, encoding, word):
    ratings, log = read_ratings(INPUTS / "encodings" / name)
    guess, example = re.search(r'guessed to be (\S+), which gives "(.*?)".*encoding=', log).groups()
    assert example == word.encode(encoding).decode(guess)
    assert any(example in rating for rating in ratings)
    ratings, log = read_ratings(INPUTS / "encodings" / name, encoding=encoding)
    assert any(word in rating for rating in ratings) and "guessed" not in log


def test_wrong_explicit_encoding_is_rejected():
    with pytest.raises(FileError, match="not text in utf-8"):
        read_ratings(SAMPLE_CSV.encode("cp1252"), encoding="utf-8")


def test_encoding_notice_hides_account_names():
    text = "ID,Email,Name,Up,Heat,Nickname\n1,a@example.org,Frédéric,5,3,café"
    _, log = read_ratings(text.encode("cp1252"))
    assert '"caf' in log and "Fr" not in log
