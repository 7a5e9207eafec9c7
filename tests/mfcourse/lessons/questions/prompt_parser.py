"""Read the numbers back from a question's prompt, as a student who has only the paper does."""

import re

import numpy as np

_NUMBER = r"-?\\tfrac\{\d+\}\{\d+\}|-?\d+(?:\.\d+)?"


def parse_number(text):
    if fraction := re.fullmatch(r"(-?)\\tfrac\{(\d+)\}\{(\d+)\}", text.strip()):
        return int(fraction[1] + fraction[2]) / int(fraction[3])
    return np.nan if text.strip() == "?" else float(text)


def parse_numbers(text):
    """Return every number in `text`, without subscripts and exponents."""
    return [parse_number(n) for n in re.findall(_NUMBER, re.sub(r"[_^](\d|\{.*?\})", "", text))]


def parse_matrices(text):
    return [
        np.array([[parse_number(entry) for entry in row.split("&")] for row in body.split(r"\\")])
        for body in re.findall(r"\\begin\{bmatrix\}(.*?)\\end\{bmatrix\}", text)
    ]


def parse_tuples(text):
    tuples = re.findall(rf"\(((?:{_NUMBER})(?:, (?:{_NUMBER}))+)\)", text)
    return [np.array(parse_numbers(body)) for body in tuples]
