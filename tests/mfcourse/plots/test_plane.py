"""The explorers of the plane stay right, and say what is happening, for every matrix."""

import re
from functools import cache
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose

import mfcourse as mf
from mfcourse.explore.matrix_controls import (
    PRESET_ENTRIES,
    create_angle_slider,
    format_compact,
    snap_angle,
)
from mfcourse.lessons.lesson04.motion import compute_svd_animation
from mfcourse.plots.geometry import (
    compute_cross_product,
    find_eigenvalues_and_angles,
    make_rotation_matrix,
    make_unit_vector,
)

pytestmark = pytest.mark.filterwarnings("error")

# Small whole numbers hit every special case; the rest are drawn from the sliders' own values.
INTEGER_MATRICES = np.array(list(product([-2.0, -1, 0, 1, 2], repeat=4))).reshape(-1, 2, 2)
EDGE_CASES = [
    (0.3, 0.1, -0.1, 0.1),  # a repeated root that rounding splits
    (0.1, 0.3, 0.3, 0.9),  # singular, but not in floating point
    (1, 2, 0, 1.1),  # eigenvectors 3° apart
    (1.1, 2, 0, 1),
    (0.2, 2, 0.1, -0.2),
    (2, 0.1, 0, 2),  # barely a shear
    (2, 1.9, 1.9, 1.8),  # barely invertible
    (0.6, 0.8, 0.8, -0.6),
    (0, 1, 0, 0),
    (-1, 0, 0, -1),
    (0, 0, 0, -2),
    (2, 2, 2, 2),
]
SPECIAL_MATRICES = np.reshape([*PRESET_ENTRIES.values(), *EDGE_CASES], (-1, 2, 2)).astype(float)
SLIDER_MATRICES = np.random.default_rng(0).integers(-20, 21, (400, 2, 2)) / 10
MATRICES = np.concatenate([SPECIAL_MATRICES, INTEGER_MATRICES, SLIDER_MATRICES])
INVALID_NUMBER_PATTERN = r"\b(nan|inf)\b|−0(?![.\d])|\de-"
EXPLORERS = ["linear_map", "eigenvectors", "right_angle", "svd_stages"]


@cache
def get_explorer(name):
    return getattr(mf.explore, name)()


def get_caption(name, A, **values):
    return get_explorer(name).frame(**dict(zip("abcd", np.ravel(A))), **values).caption


def compute_animation_matrices(A, times=(0.5, 1, 1.5, 2, 2.3, 2.7)):
    f = compute_svd_animation(A)
    return np.array([f.interpolate_matrix(t) for t in times])


def test_animation_stages_are_an_svd():
    for A in MATRICES:
        f = compute_svd_animation(A)
        assert_allclose(f.s, np.linalg.svd(A, compute_uv=False), atol=1e-9)
        assert_allclose([f.U.T @ f.U, f.Vt @ f.Vt.T], [np.eye(2)] * 2, atol=1e-9)
        assert_allclose(
            compute_animation_matrices(A, range(4)),
            [np.eye(2), f.Vt, np.diag(f.s) @ f.Vt, A],
            atol=1e-8,
        )
        assert_allclose(f.U * f.s @ f.Vt, A, atol=1e-8)


def test_animation_is_continuous_and_rotations_are_rigid():
    times = np.array(get_explorer("svd_stages").controls["t"].values)
    for A in MATRICES[::12]:
        frames, f = compute_animation_matrices(A, times), compute_svd_animation(A)
        assert np.abs(np.diff(frames, axis=0)).max() < 0.2 * max(1, f.s[0])
        sizes = np.linalg.svd(frames, compute_uv=False)
        assert_allclose(sizes[times <= 1], 1)
        assert f.reflects or np.allclose(sizes[times >= 2], f.s)


def test_animation_is_continuous_in_the_entries():
    for A in np.concatenate([SPECIAL_MATRICES, INTEGER_MATRICES]):
        if np.ptp(compute_svd_animation(A).s) > 1e-6:  # with σ₁ = σ₂ the slightest nudge chooses v₁
            for perturbation in 1e-6 * np.eye(4).reshape(4, 2, 2):
                assert (
                    np.abs(
                        compute_animation_matrices(A + perturbation)
                        - compute_animation_matrices(A - perturbation)
                    ).max()
                    < 1e-3
                ), A


def test_eigenline_count_matches_exact_arithmetic():
    for A in MATRICES:
        (a, b), (c, d) = np.rint(10 * A).astype(int)
        count = 2 if (a - d, b, c) == (0, 0, 0) else 1 + np.sign((a - d) ** 2 + 4 * b * c)
        assert len(lines := find_eigenvalues_and_angles(A)) == count
        for value, angle in lines:
            assert_allclose(A @ make_unit_vector(angle), value * make_unit_vector(angle), atol=1e-9)


def test_angle_slider_snaps_to_every_eigenline():
    slider_angles = create_angle_slider("", 0).values
    for A in [*SPECIAL_MATRICES, *SLIDER_MATRICES[:100], np.array([[2, 2], [-0.1, 1.1]])]:
        targets = [angle for _, angle in find_eigenvalues_and_angles(A)]
        v = make_unit_vector([snap_angle(slider_angle, targets) for slider_angle in slider_angles])
        for target in targets:
            assert np.abs(compute_cross_product(v, make_unit_vector(target))).min() < 1e-9
    assert [snap_angle(slider_angle, [44.5, 46]) for slider_angle in (42, 45, 48)] == [42, 44.5, 46]


@pytest.mark.parametrize("name", ["eigenvectors", "right_angle", "principal_line"])
def test_caption_reports_snapped_angle(name):
    A = np.array([[2, 1], [1, 1]])  # its first eigenvector and singular vector are at 31.7°
    explorer = getattr(mf.explore, name)(np.vstack([A, -A]) if name == "principal_line" else A)
    assert "The angle 33° snaps to 31.7°." in explorer.frame(angle=33).caption
    assert all("snaps" not in explorer.frame(angle=angle).caption for angle in (30, 32))


@pytest.mark.parametrize(
    ("name", "prefix", "counts"),
    [
        ("eigenvectors", "Lined up", [2, 0, 2, 1, 2, 2]),
        ("right_angle", "Found", [2, 0, 0, 2, 2, 2]),
    ],
)
def test_deck_keeps_solution_angles_of_each_preset(name, prefix, counts):
    explorer = getattr(mf.explore, name)()
    slider_angles = set(explorer.controls["angle"].keep)
    for entries, count in zip(explorer.presets.values(), counts, strict=True):
        caption_text = [
            explorer.frame(**entries, angle=slider_angle).caption for slider_angle in slider_angles
        ]
        assert sum(caption.startswith(prefix) for caption in caption_text) == count


@pytest.mark.parametrize("name", EXPLORERS)
def test_every_special_matrix_has_valid_caption(name):
    main_name, control = next(iter(get_explorer(name).controls.items()))
    for A, i in product(SPECIAL_MATRICES, (0, len(control.values) // 2, -1)):
        caption_text = get_caption(name, A, **{main_name: control.values[i]})
        assert caption_text.endswith(".") and not re.search(INVALID_NUMBER_PATTERN, caption_text), (
            caption_text
        )


@pytest.mark.parametrize(
    ("name", "A", "values", "expected_text"),
    [
        ("linear_map", PRESET_ENTRIES["zero"], {}, "Rank 0"),
        (
            "linear_map",
            PRESET_ENTRIES["singular"],
            {},
            "through (2, 1), and every multiple of (−2, 1)",
        ),
        ("linear_map", EDGE_CASES[1], {}, "Rank 1"),
        ("linear_map", EDGE_CASES[6], {}, "multiplied by 0.01, and the F is mirrored"),
        ("linear_map", PRESET_ENTRIES["rotation"], {}, "rotation by 53.1° anticlockwise."),
        ("linear_map", (0, 2, -2, 0), {}, "90° clockwise, with all lengths multiplied by 2"),
        ("linear_map", (-1, 0, 0, -1), {}, "rotation by 180°"),
        ("linear_map", (-1, 0, 0, -1), {"t": 0.5}, "Rank 0"),
        ("linear_map", PRESET_ENTRIES["reflection"], {}, "reflection in the line at 45°."),
        ("linear_map", (-1, 0, 0, 1), {}, "reflection in the line at 90°."),
        ("linear_map", (0, 1, -1, 2), {}, "A shear"),
        ("linear_map", (2, 0, 0, 2), {}, "areas are multiplied by 4"),
        ("eigenvectors", (2, 1, 0, 1), {"angle": 135}, "λ = 1, so it is unchanged"),
        ("eigenvectors", (2, 1, 0, 1), {"angle": 90}, "45° clockwise from v"),
        ("eigenvectors", PRESET_ENTRIES["rotation"], {}, "no real eigenvector"),
        ("eigenvectors", PRESET_ENTRIES["shear"], {}, "only one line"),
        ("eigenvectors", EDGE_CASES[0], {"angle": 135}, "Lined up"),
        ("eigenvectors", PRESET_ENTRIES["reflection"], {"angle": 135}, "λ = −1, so it is reversed"),
        ("eigenvectors", PRESET_ENTRIES["singular"], {"angle": 153}, "sent to zero"),
        ("eigenvectors", PRESET_ENTRIES["symmetric"], {}, "at right angles"),
        ("eigenvectors", PRESET_ENTRIES["zero"], {}, "λ = 0 is repeated, and every line"),
        ("eigenvectors", (-1, 0, 0, -1), {}, "λ = −1 is repeated, and every line"),
        ("right_angle", (2, 1, 0, 1), {"angle": 33}, "Av has length σ₁ = 2.29"),
        ("right_angle", (2, 1, 0, 1), {"angle": 123}, "Av has length σ₂ = 0.87"),
        ("right_angle", (2, 1, 0, 1), {"angle": 0}, "45° apart"),
        ("right_angle", PRESET_ENTRIES["singular"], {"angle": 63}, "Aw is zero"),
        ("right_angle", PRESET_ENTRIES["singular"], {"angle": 0}, "is flat"),
        ("right_angle", PRESET_ENTRIES["reflection"], {}, "σ₁ = σ₂ = 1"),
        ("right_angle", PRESET_ENTRIES["zero"], {}, "σ₁ = σ₂ = 0"),
        ("svd_stages", (2, 1, 0, 1), {"t": 1}, "31.7° clockwise"),
        ("svd_stages", (2, 1, 0, 1), {"t": 3}, "13.3° anticlockwise"),
        ("svd_stages", PRESET_ENTRIES["rotation"], {"t": 0.5}, "any right angle"),
        ("svd_stages", PRESET_ENTRIES["rotation"], {"t": 2}, "stays a circle"),
        ("svd_stages", PRESET_ENTRIES["reflection"], {"t": 2.5}, "U is a reflection"),
        ("svd_stages", EDGE_CASES[1], {"t": 2}, "segment: rank 1"),
        ("svd_stages", PRESET_ENTRIES["zero"], {"t": 2}, "point: rank 0"),
    ],
)
def test_captions(name, A, values, expected_text):
    assert expected_text in get_caption(name, A, **values)


@pytest.mark.parametrize("name", EXPLORERS)
def test_explorer_validates_matrix_argument(name):
    for A in (make_rotation_matrix(30), [[7, -3], [0.25, 10]]):
        getattr(mf.explore, name)(A).create_widget().close()
    for A in (np.eye(3), [[1, np.nan], [0, 1]], [[1e6, 0], [0, 1]]):
        with pytest.raises(ValueError, match=r"2 x 2|from −10 to 10"):
            getattr(mf.explore, name)(A)


@pytest.mark.parametrize("name", EXPLORERS)
def test_column_handles_stay_in_view(name):
    first, second = get_explorer(name).handles[:2]
    for A in [*INTEGER_MATRICES[::6], *(5 * INTEGER_MATRICES[::24]), np.array([[3, 0], [0.25, 1]])]:
        values = dict(zip("abcd", A.ravel()))
        get_explorer(name).frame(**values)  # sets the view
        assert_allclose(np.vstack([first.get_points(values), second.get_points(values)]).T, A)
        pixels, bounds = first.ax.convert_data_to_screen(A.T), first.get_axes_bounds()
        assert np.all((bounds[:2] < pixels) & (pixels < bounds[2:]))


def test_format_compact_prints_zero_only_for_zero():
    formatted = [format_compact(x) for x in (-1e-16, 0.0025, -0.014, 100, 0.999)]
    assert formatted == ["0", "0.0025", "−0.014", "100", "1"]
