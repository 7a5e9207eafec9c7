"""Placement of point labels so that they overlap neither each other nor the drawing."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

# Candidate label positions: on eight sides of a point, at four distances in pixels.
SIDES = np.array([(1, 1), (0, 1), (1, 0), (0, -1), (-1, 0), (-1, 1), (1, -1), (-1, -1)])
DIRECTIONS, OFFSETS = np.tile(SIDES, (4, 1)), np.vstack([gap * SIDES for gap in (8, 28, 50, 75)])
OCCLUSION_COST, COLLISION_COST = 25, 1000  # in pixels of distance from the labelled point

MAX_DISTANCE_WITHOUT_LEADER = 45  # pixels


class LabelPlacement(NamedTuple):
    point_index: int
    centre: np.ndarray
    leader_line: np.ndarray | None  # its two ends (2 x 2), if the label needs one


def place_labels(
    points: np.ndarray,
    half_sizes: np.ndarray,
    obstacles: np.ndarray,
    corners: np.ndarray,
    keep_all: bool,
) -> Iterator[LabelPlacement]:
    """Place a label near each of `points` (n x 2), where it covers few `obstacles` (m x 2).

    All arguments are in pixels, with y upwards. Labels stay within the lower left and upper right
    `corners`. A label that would overlap a labelled point, another label or a leader line is
    omitted, unless `keep_all` is true.
    """
    low, high = corners
    occupied_points, centres, sizes = points, np.empty((0, 2)), np.empty((0, 2))
    # These arrays have one row for each label, and one column for each candidate position.
    origins, extents = points.clip(low, high)[:, None], half_sizes[:, None]
    positions = (origins + DIRECTIONS * extents + OFFSETS).clip(low + extents, high - extents)
    anchors = origins.clip(positions - extents + 3, positions + extents - 3)
    distances = np.linalg.norm(anchors - origins, axis=-1)
    leaders = np.linspace(origins, anchors, 8, axis=1)  # samples of each leader line
    for index, (candidates, leader_points, half_size) in enumerate(
        zip(positions, leaders, half_sizes)
    ):
        collisions = (
            3 * _is_within_distance(candidates, centres, sizes + half_size).sum(axis=-1)
            + _is_within_distance(candidates, occupied_points, half_size + 6).any(axis=-1)
            + _is_within_distance(leader_points, centres, sizes).any(axis=(0, -1))
        )
        occluded_counts = _is_within_distance(candidates, obstacles, half_size + 2).sum(axis=-1)
        penalties = OCCLUSION_COST * occluded_counts + COLLISION_COST * collisions
        best = (distances[index].round() + penalties).argmin()
        if keep_all or not collisions[best]:
            occupied_points = np.vstack([occupied_points, leader_points[:, best]])
            centres, sizes = np.vstack([centres, candidates[best]]), np.vstack([sizes, half_size])
            has_leader = not keep_all or distances[index, best] > MAX_DISTANCE_WITHOUT_LEADER
            leader_line = leader_points[[0, -1], best] if has_leader else None
            yield LabelPlacement(index, candidates[best], leader_line)


def _is_within_distance(a: np.ndarray, b: np.ndarray, limit: np.ndarray) -> np.ndarray:
    """Return whether each point of `a` (... x 2) is within `limit` of each of `b`, in x and y."""
    x_offsets = a[..., 0, None] - b[:, 0]
    y_offsets = a[..., 1, None] - b[:, 1]
    x_limit, y_limit = np.moveaxis(limit, -1, 0)
    return (np.abs(x_offsets) < x_limit) & (np.abs(y_offsets) < y_limit)
