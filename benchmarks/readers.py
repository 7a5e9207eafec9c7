"""The readers on large files, against decoding the same file with no checks at all."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

import mfcourse as mf
from mfcourse.files import notices

from .harness import ReportRow, measure_min_run_time


def run_benchmarks(quick: bool) -> Iterator[ReportRow]:
    with tempfile.TemporaryDirectory() as directory, notices():
        yield from benchmark_rating_readers(Path(directory), 200_000 if quick else 10_000_000)
        yield from benchmark_photo_readers(Path(directory), (1632, 1224) if quick else (8160, 6120))
    yield ReportRow("Load the shipped ratings", measure_min_run_time(mf.load_ratings)[0])


def benchmark_rating_readers(directory: Path, rating_count: int) -> Iterator[ReportRow]:
    for layout, text, options in _generate_sample_rating_files(rating_count):
        path = directory / "ratings.txt"
        path.write_text(text, encoding="utf-8")
        seconds, table = measure_min_run_time(partial(mf.load_ratings, path), repeats=2)
        peer_seconds, _ = measure_min_run_time(partial(pd.read_csv, path, **options), repeats=2)
        assert len(table) == rating_count
        yield ReportRow(
            f"Read {rating_count:,} ratings, {layout}",
            seconds,
            "bare pandas.read_csv",
            peer_seconds,
        )
    (directory / "movies.csv").write_text(
        "".join(f"{j},Film {j}\n" for j in range(10_000)), "utf-8"
    )
    (path := directory / "ratings.csv").write_text(
        next(_generate_sample_rating_files(rating_count))[1], encoding="utf-8"
    )
    seconds, _ = measure_min_run_time(partial(mf.load_ratings, path), repeats=2)
    peer_seconds, _ = measure_min_run_time(partial(pd.read_csv, path), repeats=2)
    yield ReportRow(
        f"Read {rating_count:,} ratings, and look up titles",
        seconds,
        "bare pandas.read_csv",
        peer_seconds,
    )


def _generate_sample_rating_files(rating_count: int) -> Iterator[tuple[str, str, dict]]:
    """Yield each layout's name, its text, and the `read_csv` options for pandas' C parser."""
    rng = np.random.default_rng(0)
    n_users, n_items = rating_count // 150, 10_000
    # The pairs are in random order.
    u, i = np.divmod(rng.choice(n_users * n_items, rating_count, replace=False), n_items)
    r, t = rng.integers(1, 6, rating_count), rng.integers(9 * 10**8, 16 * 10**8, rating_count)
    rows = "".join(map("{},{},{},{}\n".format, u.tolist(), i.tolist(), r.tolist(), t.tolist()))
    header = "userId,movieId,rating,timestamp\n"
    yield "CSV", header + rows, {}
    repeated_rows = rows[: rows.index("\n", len(rows) // 1000) + 1]
    yield "CSV with 1 row in 1,000 repeated", header + rows + repeated_rows, {}
    yield "CSV with words for users", header + "u" + rows[:-1].replace("\n", "\nu"), {}
    # Without `dtype`, pandas would drop the leading zeros and change the ids.
    padded = header + "0" + rows[:-1].replace("\n", "\n0")
    yield "CSV with leading zeros", padded, {"dtype": {"userId": str}}
    # With sep="::" pandas falls back on its far slower Python parser, which would bias the ratio.
    yield "MovieLens ::", rows.replace(",", "::"), {"sep": ":", "header": None}
    days = np.arange("2000-01-01", "2006-01-01", dtype="datetime64[D]").astype(str).astype(object)
    blocks = pd.DataFrame({"user": u, "rating": r, "date": days[t % len(days)]}).groupby(i)
    text = "".join(
        f"{item}:\n" + "".join(map("{},{},{}\n".format, *(block[c].tolist() for c in block)))
        for item, block in blocks
    )
    yield "Netflix blocks", text, {"names": ["user", "rating", "date"]}


def benchmark_photo_readers(directory: Path, size: tuple[int, int]) -> Iterator[ReportRow]:
    coffee = Image.fromarray((255 * mf.load_image("coffee", color=True)).astype(np.uint8))
    A = np.array(coffee.resize(size, Image.Resampling.BICUBIC))
    # Add sensor noise; without it the files are smaller and decode faster than a camera's.
    A = np.minimum(A, 248) + np.random.default_rng(0).integers(0, 8, (*A.shape[:2], 1), np.uint8)
    photo = Image.fromarray(A)
    formats: dict[str, dict] = {
        "jpeg": {"quality": 92},
        "png": {"compress_level": 1},
        # Phones store a HEIC photo as tiles.
        "heic": {"quality": 50, "tile_size": 512, "enc_params": {"preset": "ultrafast"}},
    }
    uploader = mf.explore.own_photo(mf.explore.rank)
    for suffix, options in formats.items():
        path = directory / f"photo.{suffix}"
        photo.save(path, **options)
        seconds, _ = measure_min_run_time(partial(mf.load_image, path, color=True), repeats=2)
        peer_seconds, _ = measure_min_run_time(partial(_decode_image, path), repeats=1)
        task = f"Load a {size[0] * size[1] / 1e6:.0f}-megapixel {suffix.upper()}"
        megabytes = f"{path.stat().st_size / 1e6:.0f} MB"
        yield ReportRow(task, seconds, "Pillow, decoding only", peer_seconds, megabytes)
        yield ReportRow(
            "The same, as far as its rank slider",
            measure_min_run_time(partial(uploader.show_explorer_for_file, path), 2)[0],
        )


def _decode_image(path: Path) -> None:
    with Image.open(path) as image:
        image.load()
