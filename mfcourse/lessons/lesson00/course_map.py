"""The lessons and their prerequisites, drawn as a directed graph."""

from itertools import pairwise

from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from mfcourse.files.paths import NOTEBOOKS_DIRECTORY
from mfcourse.plots.canvas import Picture, figure, render_picture
from mfcourse.plots.style import GREY, styled
from mfcourse.plots.text_images import label

_SECTION_TITLES = {(0, 0): "start", (1, 4): "the mathematics", (5, 6): "photos", (7, 9): "ratings"}
_FURTHER_LESSONS = {  # number: (title, centre of the box, direct prerequisites)
    10: ("texts", (9.0, 1.6), [9]),
    11: ("at scale", (4.8, 1.6), [5]),
    12: ("Bayesian", (7.6, 1.6), [9]),
    13: ("LU and QR", (0.9, 1.6), [2]),
    14: ("least squares", (1.7, 3.0), [4, 13]),
    15: ("PCA", (3.6, 1.6), [4]),
    16: ("completion", (6.2, 1.6), [8]),
    17: ("embeddings", (8.7, 3.0), [10]),
    18: ("stability", (3.6, 3.0), [14]),
    19: ("computing the SVD", (5.6, 3.0), [11, 18]),
}
_BOX_HALF_HEIGHT = 0.34


@styled
def course_map(alt: str) -> Picture:
    """Draw a box for each lesson, with arrows from its direct prerequisites.

    A lesson that has been deleted from `notebooks/` is omitted.

    Parameters
    ----------
    alt : str
        Description of the figure for screen readers.

    Returns
    -------
    Picture
        The map of the course.
    """
    lessons = {int(path.name[:2]) for path in NOTEBOOKS_DIRECTORY.glob("[0-9][0-9]_*.ipynb")}
    fig, ax = figure(height=4.2)
    ax.set(xlim=(-0.5, 9.6), ylim=(3.45, -0.95))
    ax.set_axis_off()
    for (first, last), title in _SECTION_TITLES.items():
        if lessons.isdisjoint(range(first, last + 1)):
            continue
        ax.plot([first - 0.33, last + 0.33], [-0.48, -0.48], color=GREY, linewidth=1.5)
        label(ax, (first + last) / 2, -0.7, title, size=14)
    core_lessons = sorted(lessons.intersection(range(10)))
    for lesson in core_lessons:
        _draw_box(ax, lesson, 0, 0.66, "#CFE8F7")
        label(ax, lesson, 0, f"{lesson:02}", size=16, bold=True)
    for previous, lesson in pairwise(core_lessons):
        _draw_arrow(ax, (previous + 0.33, 0), (lesson - 0.33, 0))
    for lesson, (title, (x, y), prerequisites) in _FURTHER_LESSONS.items():
        if lesson not in lessons:
            continue
        _draw_box(ax, x, y, _compute_box_width(title), "#F2F2F2")
        label(ax, x, y - 0.14, lesson, size=14, bold=True)
        label(ax, x, y + 0.16, title)
        for prerequisite in sorted(lessons.intersection(prerequisites)):
            from_title, (from_x, from_y), _ = _FURTHER_LESSONS.get(
                prerequisite, ("", (prerequisite, 0), [])
            )
            if from_y == y:
                start_x = from_x + _compute_box_width(from_title) / 2
                _draw_arrow(ax, (start_x, y), (x - _compute_box_width(title) / 2, y))
            else:
                _draw_arrow(ax, (from_x, from_y + _BOX_HALF_HEIGHT), (x, y - _BOX_HALF_HEIGHT))
    return render_picture(fig, alt)


def _compute_box_width(title: str) -> float:
    return 0.25 + 0.1 * len(title)


def _draw_box(ax: Axes, x: float, y: float, width: float, colour: str) -> None:
    corner = x - width / 2, y - _BOX_HALF_HEIGHT
    ax.add_patch(Rectangle(corner, width, 2 * _BOX_HALF_HEIGHT, facecolor=colour, edgecolor=GREY))


def _draw_arrow(ax: Axes, start: tuple[float, float], end: tuple[float, float]) -> None:
    ax.annotate("", end, start, arrowprops={"arrowstyle": "->", "color": GREY, "linewidth": 1.5})
