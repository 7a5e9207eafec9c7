"""The SVD of a 2 × 2 matrix as a continuous animation from the identity."""

from typing import NamedTuple

import numpy as np

from mfcourse.plots.geometry import (
    ZERO_TOLERANCE,
    compute_angle,
    is_zero,
    make_rotation_matrix,
    make_unit_vector,
    wrap_angle,
)


class SVDAnimation(NamedTuple):
    """A rotation, a stretch by `s`, an optional reflection and a rotation (angles in degrees)."""

    first_angle: float
    s: np.ndarray
    last_angle: float
    reflects: bool

    @property
    def Vt(self) -> np.ndarray:
        return make_rotation_matrix(self.first_angle)

    @property
    def U(self) -> np.ndarray:
        return make_rotation_matrix(self.last_angle) * [1, -1 if self.reflects else 1]

    def interpolate_matrix(self, t: float) -> np.ndarray:
        """Return the map at time t: I at t = 0, Vᵀ at 1, ΣVᵀ at 2 and UΣVᵀ at 3."""
        first_progress, stretch_progress, last_progress = (
            1 - np.cos(np.pi * np.clip(t - np.arange(3), 0, 1))
        ) / 2
        scales = 1 + stretch_progress * (self.s - 1)
        if self.reflects:  # a reflection is animated by scaling the second axis from 1 to −1
            scales[1] *= 1 - 2 * last_progress
        return (
            make_rotation_matrix(last_progress * self.last_angle)
            @ np.diag(scales)
            @ make_rotation_matrix(first_progress * self.first_angle)
        )


def compute_svd_animation(A: np.ndarray) -> SVDAnimation:
    """Compute the SVD of A, with signs that stay the same under most small changes of A.

    LAPACK's signs can differ between nearby matrices. Here V is always a rotation. The
    reflection follows the stretch, so it switches on at σ₂ = 0, where it has no visible effect.
    """
    (a, b), (c, d) = A
    # Every 2 x 2 matrix is a scaled rotation plus a scaled reflection.
    rotation_part, reflection_part = np.array([a + d, c - b]) / 2, np.array([a - d, c + b]) / 2
    p, q = np.hypot(*rotation_part), np.hypot(*reflection_part)
    # Both parts map v₁ to the same direction. If σ₁ = σ₂, v₁ is arbitrary.
    v1_angle = (
        0.0
        if is_zero(min(p, q))
        else (compute_angle(reflection_part) - compute_angle(rotation_part)) / 2
    )
    # Wrap the angles away from the axes and diagonals, where the singular vectors often lie
    # when an entry of A changes sign.
    v1_angle = wrap_angle(v1_angle, -60)
    u1_angle = (
        wrap_angle(compute_angle(A @ make_unit_vector(v1_angle)), -165, 360)
        if p + q > ZERO_TOLERANCE
        else 0.0
    )
    return SVDAnimation(
        -v1_angle, np.array([p + q, abs(p - q)]), u1_angle, bool(q - p > ZERO_TOLERANCE)
    )
