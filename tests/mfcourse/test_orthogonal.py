import numpy as np
import pytest
from numpy.testing import assert_allclose

from mfcourse.orthogonal import find_reflector, find_rotation

SCALES = [1, 1e200, 1e-200]


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("x", [[3, 4], [-2, 1, 2], [0, 5], [1, 1e-9], [7]])
def test_reflector_maps_x_to_the_farther_point_of_the_first_axis(x, scale):
    v = find_reflector(scale * np.array(x))
    expected = np.zeros(len(x))
    expected[0] = -np.copysign(np.linalg.norm(x), x[0])
    assert_allclose(x - 2 * v * (v @ x), expected, atol=1e-14)


def test_reflector_of_zero_vector_gives_identity():
    assert not find_reflector(np.zeros(3)).any()


@pytest.mark.parametrize("scale", SCALES)
def test_rotation_matches_hand_computed_matrix(scale):
    assert_allclose(find_rotation(-3 * scale, 4 * scale), [[-0.6, 0.8], [-0.8, -0.6]])


def test_rotation_of_zero_vector_is_identity():
    assert_allclose(find_rotation(0, 0), np.eye(2))
