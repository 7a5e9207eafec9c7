"""Assertions that hold for every explorer, over the whole range of its controls."""

import random
import re
import warnings
from xml.etree import ElementTree

from mfcourse.explore.explorer import Explorer

MAX_VALUES_PER_CONTROL = 25
CORNER_COUNT = 8


def iterate_settings(explorer):
    """Yield values over each control's range, every preset, and random corners of the ranges."""
    rng = random.Random(0)
    for name, control in explorer.controls.items():
        values = list(control.values)
        step = -(-len(values) // MAX_VALUES_PER_CONTROL)
        yield from ({name: value} for value in [*values[::step], values[-1]])
    yield from explorer.presets.values()
    for _ in range(CORNER_COUNT):
        yield {n: rng.choice([c.values[0], c.values[-1]]) for n, c in explorer.controls.items()}


def get_image_size(frame):
    """Return the size of `frame.image`. An SVG is only parsed, since rasterising it is slow."""
    if isinstance(frame.picture, str) and not frame.tables:
        root = ElementTree.fromstring(frame.picture)
        return int(root.get("width")), int(root.get("height"))
    return frame.image.size


def assert_valid_frames(explorer):
    first_frame = explorer.frame()
    image_size = first_frame.image.size
    for values in iterate_settings(explorer):
        frame = explorer.frame(**values)
        assert get_image_size(frame) == image_size, f"the image size changes at {values}"
        assert frame.caption, f"the caption is empty at {values}"
        assert not re.search(r"\b(nan|inf)\b|[-−]0\.0+\b", frame.caption), frame.caption
    assert explorer.frame() == first_frame, "a frame depends on the frames drawn before it"
    name, control = next(iter(explorer.controls.items()))
    images = {explorer.frame(**{name: control.values[i]}).image.tobytes() for i in (0, 1, -1)}
    assert len(images) > 1, f"the first control, {name!r}, does not change the image"


def sweep_explorers(cell_results):
    """Check every explorer among `cell_results`, and return how many there are."""
    candidates = [getattr(result, "explorer", result) for result in cell_results]
    explorers = [candidate for candidate in candidates if isinstance(candidate, Explorer)]
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        warnings.simplefilter("error", UserWarning)
        for explorer in explorers:
            assert_valid_frames(explorer)
    return len(explorers)
