import io

import numpy as np
import pytest
from numpy.linalg import norm
from numpy.testing import assert_allclose
from PIL import Image

import mfcourse as mf
from mfcourse.compression import as_factors, as_jpeg
from mfcourse_cli import notebook_io
from tools.execution import execute_cells

SEARCH_TEMPLATE = "lambda s, limit: next(k for k in range(99) if {} <= limit)"
ERROR = "np.linalg.norm(s[k:]) / np.linalg.norm(s)"


def assert_truncates(truncate):
    assert_allclose(truncate(*np.linalg.svd([[3, 1], [1, 3]]), 1), [[2, 2], [2, 2]])


def assert_finds_smallest_rank(rank_for):
    # The relative errors at ranks 0 to 3 are 1, 5/13, 3/13 and 0.
    s = np.array([12.0, 4, 3])
    assert [rank_for(s, limit) for limit in (1, 0.39, 0.38, 0.24, 0.23)] == [0, 1, 2, 2, 3]


def assert_columns_reach_target(columns):
    A = mf.load_image("camera")
    Q = np.linalg.qr(A[:, columns]).Q
    assert len(columns) == 3 and norm(A - Q @ (Q.T @ A)) < 0.28 * norm(A)


def assert_returns_two_factors(two_factors):
    P, Q = two_factors(np.array([[3.0, 1], [1, 3], [0, 0]]), 1)
    assert (P.shape, Q.shape) == ((3, 1), (2, 1))
    assert_allclose(P @ Q.T, [[2, 2], [2, 2], [0, 0]], atol=1e-12)


def assert_compresses_photo(compress):
    # Orthogonal rows with singular values 0.8 and 0.6, so rank 1 has a relative error of 0.6.
    photo = np.array([[[0.8, 0, 0]], [[0, 0.6, 0]]])
    P, Q, picture = compress(photo, 0.61)
    assert (P.shape, Q.shape) == ((2, 1), (3, 1))
    assert_allclose(picture, [[[0.8, 0, 0]], [[0, 0, 0]]], atol=1e-12)
    assert_allclose(compress(photo, 0.59)[2], photo, atol=1e-12)


EXPECTED = {
    "5.1": assert_truncates,
    "5.2": 5,
    "5.3": assert_finds_smallest_rank,
    "5.4": assert_columns_reach_target,
    "5.5": assert_returns_two_factors,
    "5.6": {"stripes": 1, "chessboard": 2, "diagonal": 64},
    "5.7": assert_compresses_photo,
}
EQUIVALENT_MUTANTS = {
    "5.3": {"range(len(s) + 1) -> range(len(s) + 1 + 1)": "The loop returns by k = len(s)."},
    "5.7": {
        "np.linalg.norm(s[k:]) > share * np.linalg.norm(s) -> "
        "np.linalg.norm(s[k:]) >= share * np.linalg.norm(s)": "Equality depends on rounding."
    },
}


@pytest.mark.parametrize(
    ("name", "answer", "expected_text"),
    [
        ("5.1", "lambda U, s, Vt, k: (U * s)[:, -k:] @ Vt[-k:]", "last terms"),
        ("5.1", "lambda U, s, Vt, k: U[:, :k] @ Vt[:k]", "left out the singular values"),
        ("5.1", "lambda U, s, Vt, k: (U * s)[:, : k + 1] @ Vt[: k + 1]", "too many"),
        ("5.1", "lambda U, s, Vt, k: (U * s)[:, :2] @ Vt[:2]", "Not yet"),
        ("5.2", "5", "Right."),
        ("5.2", "7", "squares that add"),
        ("5.2", "25", "Take its root"),
        (
            "5.3",
            SEARCH_TEMPLATE.format("sum(s[k:]) / sum(s)"),
            "you return 17, but the smallest rank",
        ),
        ("5.3", SEARCH_TEMPLATE.format("sum(s[k:] ** 2) / sum(s**2)"), "Take the root"),
        ("5.3", SEARCH_TEMPLATE.format(ERROR), "Right."),
        ("5.3", SEARCH_TEMPLATE.format("np.linalg.norm(s[k:]) / sum(s)"), "over the norm of `s`"),
        ("5.3", f"lambda s, e: next((k for k in range(len(s)) if {ERROR} <= e), None)", "k = 3?"),
        ("5.3", f"lambda s, e: next(k for k in range(99) if {ERROR} < e)", "equal to the limit"),
        ("5.3", "lambda s, e: ...", "Not answered yet"),
        ("5.4", "[0, 1, 2]", "57.2%"),
        ("5.4", "[0, 1, 512]", "0 to 511"),
        ("5.5", "lambda A, k: (-(f := mf.svd(A, k)).U, -f.Vt.T * f.s)", "Right."),
        ("5.5", "lambda A, k: ((f := mf.svd(A, k)).U * f.s, f.Vt)", "transpose"),
        ("5.5", "lambda A, k: ((f := mf.svd(A, k)).U * f.s, f.Vt.T * f.s)", "twice"),
        ("5.6", "dict(stripes=1, chessboard=2, diagonal=1)", "at the diagonal"),
        ("5.6", "dict(stripes=1, chessboard=1, diagonal=64)", "at the chessboard"),
    ],
)
def test_check_gives_expected_feedback(get_verdict_text, name, answer, expected_text):
    assert expected_text in get_verdict_text(name, answer)


def test_jpeg_is_smaller_and_more_accurate_than_factors():
    A = mf.load_image("camera")
    (factors_size, factors_image), (jpeg_size, jpeg_image) = (
        as_factors(mf.svd(A), 50),
        as_jpeg(A, 50),
    )
    assert jpeg_size < factors_size < 51_200
    assert norm(A - jpeg_image) < norm(A - factors_image) < 0.065 * norm(A)


@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (40, 1), (3, 2000), (30, 20, 3)])
@pytest.mark.parametrize("level", [0, 0.5])
@pytest.mark.filterwarnings("error")
def test_rank_explorer_accepts_constant_and_thin_photos(shape, level):
    explorer = mf.explore.rank(np.full(shape, level))
    assert "the relative error is 0.0%" in explorer.frame(k=1).caption


@pytest.mark.parametrize(
    ("old", "new", "expected_text"),
    [
        ("U[:, :k] * s[:k]", "U[:, :k]", "Stage 1 of 3"),
        ("Vt[:k].T", "Vt[:k].T[:n]; return P, Q, photo", "Stage 1 of 3: Q should be"),
        ("share * np.linalg.norm(s)", "share", "Stage 2 of 3"),
        ("np.clip(picture, 0, 1)", "picture", "below 0 and above 1"),
        ("np.clip(picture, 0, 1)", "photo", "the original"),
        (".reshape(m, n, 3)", ".reshape(m, 3, n).transpose(0, 2, 1)", "undo exactly"),
    ],
)
def test_compressor_check_names_failing_stage(old, new, expected_text):
    exercise = mf.exercise("5.7")
    assert (
        expected_text
        in exercise.check(exercise.execute_answer(exercise.code.replace(old, new))).message
    )


@pytest.mark.parametrize("size", [(301, 173), (24, 90)])
@pytest.mark.slow
def test_lesson_runs_with_another_photo(tmp_path, size):
    Image.effect_noise(size, 50).save(tmp_path / "mine.png")
    lesson = notebook_io.read_notebook(
        next(path for path in notebook_io.list_lessons() if path.name.startswith("05"))
    )
    first = next(cell for cell in lesson.cells if cell.cell_type == "code")
    first.source = first.source.replace('"camera"', repr(str(tmp_path / "mine.png")))
    assert next(iter(list(execute_cells(lesson))))[1] == size[::-1]


def test_download_is_full_size_approximation():
    photo = mf.load_image("chelsea", color=True, max_side=90)
    explorer = mf.explore.rank(photo)
    assert list(explorer.controls["k"].values) == list(range(1, len(photo) + 1))
    name, content = explorer.downloads[0].make(k=7)
    expected = mf.svd(photo.reshape(len(photo), -1)).approx(7).reshape(photo.shape).clip(0, 1)
    assert name == "rank-7.png"
    assert_allclose(np.array(Image.open(io.BytesIO(content))), 255 * expected, atol=0.51)


@pytest.mark.parametrize("shape", [(12, 9), (7, 200, 3), (1, 1)])
def test_page_explorer_draws_the_truncation_after_any_sequence_of_ranks(shape):
    photo = np.random.default_rng(0).random(shape)
    explorer = mf.explore.rank(photo)
    page_explorer, f = explorer.factory(), mf.svd(photo.reshape(shape[0], -1))
    for k in np.random.default_rng(1).integers(1, len(f.s) + 1, 8).tolist():
        frame = page_explorer.frame(k=k)
        layer = frame.picture.photos[0]
        pixels = np.frombuffer(layer.pixels, np.uint8).reshape(layer.shape)
        expected = 255 * f.approx(k).reshape(shape).clip(0, 1)
        np.testing.assert_allclose(pixels, expected, atol=0.51)
        assert frame.caption == explorer.frame(k=k).caption
