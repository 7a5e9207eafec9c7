"""The format of my-ratings.csv, which the notebook saves and the web page downloads."""

import csv
import io
from collections.abc import Mapping

DEFAULT_FILENAME = "my-ratings.csv"
HEADER = ["item", "rating"]
STARS = [half / 2 for half in range(1, 11)]

type Ratings = dict[str, float]  # stars by title


def encode_ratings_as_csv(ratings: Mapping[str, float]) -> bytes:
    """Return `ratings` as CSV, with the byte order mark that Excel needs for UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows([HEADER, *((film, float(r)) for film, r in ratings.items())])
    return text.getvalue().encode("utf-8-sig")
