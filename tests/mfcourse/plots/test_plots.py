"""Legibility of the shared figures: fonts, contrast and label placement."""

from itertools import combinations

import numpy as np
import pytest

import mfcourse as mf
from mfcourse.plots import fonts, grids, labels
from mfcourse.plots.canvas import figure
from mfcourse.plots.text_images import render_text

NAMES = [("王", "李"), ("ก", "ข"), ("한", "글"), ("क", "ख"), ("Ж", "Я")]


@pytest.mark.parametrize("names", NAMES)
@pytest.mark.filterwarnings("error")
def test_text_in_any_script_has_glyphs(names):
    if not any(
        ord(names[0]) in fonts._read_code_points(path) for path in fonts._list_system_fonts()
    ):
        pytest.skip("this system has no typeface for the script")
    one, other = (render_text(f"Dr {name} 2", 13, "black") for name in names)
    assert one.tobytes() != other.tobytes()  # two missing-glyph boxes would be equal
    one, other = (mf.plots.bars({name: 1}, name, "A bar.").image for name in names)
    assert one.tobytes() != other.tobytes()


def test_digits_contrast_with_every_background(monkeypatch):
    text_colours = []
    monkeypatch.setattr(
        "mfcourse.plots.grids.label", lambda *_, color, size: text_colours.append(color)
    )
    for low in (0, -1):
        _, ax = figure()
        text_colours.clear()
        grids.draw_matrix(ax, [np.linspace(low, 1, 99)])
        rgb = ax.collections[0].get_array()[0, :, :3]
        linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
        luminance = linear @ [0.2126, 0.7152, 0.0722] + 0.05
        assert set(text_colours) == {"black"} and (luminance / 0.05).min() >= 7


@pytest.mark.parametrize(("count", "keep_all"), [(6, True), (60, False)])
def test_point_labels_never_overlap(monkeypatch, count, keep_all):
    fig, ax = figure()
    fig.canvas.draw()
    positions = []
    monkeypatch.setattr(labels, "label", lambda _, x, y, *text, **style: positions.append((x, y)))
    points = np.random.default_rng(0).normal(0.5, 0.02, (count, 2))
    labels.draw_point_labels(ax, points, ["a name"] * count, points, keep_all=keep_all)
    assert 6 <= len(positions) < 60
    for a, b in combinations(ax.transData.transform(positions), 2):
        assert abs(a[0] - b[0]) >= fonts.measure_text_width("a name", 13) or abs(a[1] - b[1]) >= 25
