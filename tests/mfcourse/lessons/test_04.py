import numpy as np
import pytest
from numpy.testing import assert_allclose

import mfcourse as mf

SVD_TEMPLATE = "dict(s={}, v1={}, u1={})"
MATRIX_TEMPLATE = "{} @ np.diag([3, 1]) @ [[0.6, 0.8], [-0.8, 0.6]]"


def assert_first_singular_triplet(answer):
    U, s, Vt = np.linalg.svd([[2, 3], [0, 2]])
    assert_allclose(answer["s"], s)
    assert_allclose(np.outer(answer["u1"], answer["v1"]), np.outer(U[:, 0], Vt[0]))


def assert_computes_svd(my_svd):
    A = np.array([[3.0, 0], [4, 5]])
    U, s, Vt = my_svd(A)
    assert_allclose(s, np.sqrt([45, 5]))
    assert_allclose([U * s @ Vt, U.T @ U, Vt @ Vt.T], [A, np.eye(2), np.eye(2)], atol=1e-12)


def assert_finds_first_component(first_component):
    points = np.array([[3, 4], [-3, -4], [2, -1.5], [-2, 1.5]]) + np.array([50, -20])
    assert abs(first_component(points) @ [0.6, 0.8]) == pytest.approx(1)


def assert_meets_three_conditions(M):
    assert_allclose(np.linalg.svdvals(M), [3, 1])
    assert np.linalg.norm(M @ [3, 4]) == pytest.approx(15)
    assert np.trace(M) ** 2 < 4 * np.linalg.det(M)  # complex eigenvalues


def assert_finds_three_stages(three_stages):
    # diag(3, -2) followed by a rotation by 90 degrees. Adding 180 to both angles is also valid.
    first, stretches, last = three_stages(np.array([[0.0, 2], [3, 0]]))
    assert_allclose(stretches, [3, -2])
    assert_allclose([np.sin(np.radians(first)), (first + last) % 360], [0, 90], atol=1e-9)


EXPECTED = {
    "4.1": {"E": [1, 1], "F": [3, 2], "G": [5, 0]},
    "4.2": assert_first_singular_triplet,
    "4.3": assert_computes_svd,
    "4.4": {"U": (200, 30), "s": 30, "Vt": (30, 30), "non-zero": 4},
    "4.5": assert_finds_first_component,
    "4.6": assert_meets_three_conditions,
    "4.7": assert_finds_three_stages,
}
EQUIVALENT_MUTANTS = {
    "4.7": {"np.linalg.det(A) < 0 -> np.linalg.det(A) <= 0": "If det A = 0, then σ₂ = 0 = −σ₂."}
}


@pytest.mark.parametrize(
    ("name", "answer", "expected_text"),
    [
        ("4.1", "dict(E=(1, 1), F=(2, -3), G=(5, 0))", "never negative"),
        ("4.1", "dict(E=(1, 1), F=(2, 3), G=(5, 0))", "Largest first"),
        ("4.1", "dict(E=(1, 1), F=(3, 2), G=(3, 0))", "flat"),
        ("4.2", SVD_TEMPLATE.format([4, 1], [-0.45, -0.89], [-0.89, -0.45]), "Right."),
        ("4.2", "dict(u1=[0.89, 0.45], v1=[0.45, 0.89], s=[4, 1])", "Right."),
        ("4.2", SVD_TEMPLATE.format([16, 1], [0.45, 0.89], [0.89, 0.45]), "roots"),
        ("4.2", SVD_TEMPLATE.format([4, 1], [1, 2], [2, 1]), "length 1"),
        ("4.2", SVD_TEMPLATE.format([4, 1], [0.89, 0.45], [0.45, 0.89]), "M Mᵀ"),
        ("4.2", SVD_TEMPLATE.format([4, 1], [0.45, 0.89], [-0.89, -0.45]), "opposite"),
        ("4.3", "np.linalg.svd", "library's `svd`"),
        ("4.3", "lambda A: mf.svd(A)", "library's `svd`"),
        ("4.3", "lambda A: __import__('scipy').linalg.svd(A)", "library's `svd`"),
        ("4.4", "{'U': [200, 30], 's': (30,), 'Vt': (30, 30), 'non-zero': 4}", "Right."),
        ("4.4", "{'U': (200, 200), 's': 30, 'Vt': (30, 30), 'non-zero': 4}", "thin U"),
        ("4.4", "{'U': (200, 4), 's': 4, 'Vt': (4, 30), 'non-zero': 4}", "zero or not"),
        ("4.5", "lambda X: -np.linalg.eigh(np.cov(X.T))[1][:, -1]", "Right."),
        ("4.5", "lambda X: mf.svd(X).Vt[0]", "Subtract the mean"),
        ("4.5", "lambda X: mf.svd(X - X.mean()).Vt[0]", "axis=0"),
        ("4.5", "lambda X: mf.svd(X - X.mean(axis=0)).Vt[:, 0]", "first row"),
        ("4.6", MATRIX_TEMPLATE.format("np.array([[0.8, 0.6], [-0.6, 0.8]])"), "Right."),
        ("4.6", MATRIX_TEMPLATE.format("np.array([[0.6, -0.8], [0.8, 0.6]])"), "Rotate U further"),
        ("4.6", MATRIX_TEMPLATE.format("np.diag([1, -1])"), "mirrors"),
        ("4.6", "[[0, -1], [3, 0]]", "stretches (1.00, 0.00) most"),
    ],
)
def test_check_gives_expected_feedback(get_verdict_text, name, answer, expected_text):
    assert expected_text in get_verdict_text(name, answer)


def test_right_angle_finds_singular_vectors():
    assert mf.svd([[2, 1], [0, 1]]).s == pytest.approx([2.288, 0.874], abs=5e-4)
    explorer = mf.explore.right_angle()
    found_angles = [a for a in range(0, 180, 3) if "Found" in explorer.frame(angle=a).caption]
    assert found_angles == [33, 123]


def test_principal_line_centres_points():
    explorer = mf.explore.principal_line(np.array([[3, 4], [-3, -4], [2, -1.5], [-2, 1.5]]) + 50)
    assert (
        "53.1° explains 80.0% of the variance. No line explains more"
        in explorer.frame(angle=54).caption
    )
    assert "20.0% of the variance. No line explains less" in explorer.frame(angle=144).caption
    round_cloud = mf.explore.principal_line([[1, 0], [0, 1], [-1, 0], [0, -1]])
    assert "equally well" in round_cloud.frame().caption


@pytest.mark.parametrize("points", [[], np.eye(3), np.ones((5, 2)), [[0, 1], [np.inf, 2]]])
def test_principal_line_rejects_invalid_points(points):
    with pytest.raises(ValueError, match="points"):
        mf.explore.principal_line(points)


def test_svd_stages_presets_select_last_stage():
    explorer = mf.explore.svd_stages()
    captions = {name: explorer.frame(**values).caption for name, values in explorer.presets.items()}
    assert captions.pop("start") == explorer.frame().caption
    assert all(caption.startswith("Stage 3") for caption in captions.values())
    assert "mirrored" in captions["reflection"]


@pytest.mark.parametrize(
    ("name", "old", "new", "expected_text"),
    [
        ("4.3", "return U,", "return -U,", "A is not what U Σ Vᵀ gives"),
        ("4.3", "U, s, V.T", "U, s**2, V.T", "roots"),
        ("4.3", "V.T\n", "V\n", "transposed"),
        ("4.3", "values, V =", "assert np.linalg.matrix_rank(A); values, V =", "Right."),
        ("4.7", "-s[1]", "s[1]", "Stage 1 of 3"),
        ("4.7", "first = -", "first = ", "the wrong way"),
        ("4.7", "np.degrees", "np.array", "Stage 2 of 3"),
        ("4.7", "U[:, 0]", "-U[:, 0]", "wrong by 180°"),
        ("4.7", "U[:, 0]", "U[:, 1]", "Stage 3 of 3"),
        ("4.7", "first, stretches, last", "first + 180, stretches, last - 180", "Right."),
    ],
)
def test_edited_solution_gives_expected_feedback(name, old, new, expected_text):
    exercise = mf.exercise(name)
    assert expected_text in repr(
        exercise.check(exercise.execute_answer(f"{exercise.code}\n".replace(old, new)))
    )
