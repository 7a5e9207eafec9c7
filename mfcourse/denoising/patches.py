"""The patch method over a whole image: two passes, tile by tile, at several scales."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np

from ..support.threads import get_thread_limit, limit_blas_to_one_thread
from .colour import join_channels, split_channels
from .groups import (
    find_groups,
    get_pixel_indices,
    scatter_add,
    shrink_groups,
    shrink_guided,
    transform_rows,
)
from .pyramid import downsample_image, merge_pyramid_levels
from .whitening import FREQUENCIES, NoiseLevel, build_whitening_matrices, interpolate_spectrum

# For the first and second pass: patch size, stride, patches per group, and search radius.
# Colour is three times the work, and gains less from large groups.
GREY_PASSES = (9, 6, 32, 16), (7, 5, 48, 16)
COLOUR_PASSES = (12, 10, 16, 4), (6, 8, 32, 4)
DISTANCE_PENALTY = 0.015  # per pixel, in units of patch size · σ
EDGE_SIGMA = 0.97  # the σ assumed after whitening; just under 1 keeps more fine texture
RESIDUAL_VARIANCE = 0.002  # the fine noise left by two passes, as a fraction of σ²
GROUPS_PER_TILE_SIDE = 7  # the groups of one tile share a search window

type Callback = Callable[[int], object] | None


def denoise_patches(
    noisy: np.ndarray, sigma: NoiseLevel, halvings: int = 3, report: Callback = None
) -> np.ndarray:
    """Run two passes, then take the low frequencies from a denoised half-size copy.

    Parameters
    ----------
    noisy, sigma, report : as for `patch_pass`
    halvings : int, default 3; the number of coarser scales, which remove noise wider than a patch

    Returns
    -------
    ndarray like `noisy`
    """
    estimate = patch_pass(noisy, sigma, patch_pass(noisy, sigma, None, report), report)
    if halvings == 0 or min(noisy.shape[:2]) < 32:
        return estimate
    half_sigma = interpolate_spectrum(sigma, FREQUENCIES / 2) / 2  # each frequency doubles
    half_size = denoise_patches(downsample_image(noisy), half_sigma, halvings - 1, report)
    return merge_pyramid_levels(estimate, half_size, RESIDUAL_VARIANCE * float(np.mean(sigma**2)))


def patch_pass(
    noisy: np.ndarray, sigma: NoiseLevel, guide: np.ndarray | None = None, report: Callback = None
) -> np.ndarray:
    """Group, whiten, shrink and average the patches of an image once.

    Parameters
    ----------
    noisy : ndarray of shape (m, n) or (m, n, 3)
    sigma : float or ndarray, a positive noise level or noise spectrum
    guide : ndarray like `noisy`, optional; an estimate whose luminance is to be refined
    report : callable, optional; receives the number of pixels in each finished tile

    Returns
    -------
    ndarray like `noisy`
    """
    m, n = noisy.shape[:2]
    passes = GREY_PASSES if noisy.ndim == 2 else COLOUR_PASSES
    size, stride, count, radius = passes[guide is not None]
    luminance_sigma = float(np.max(np.atleast_2d(sigma)[0]))
    size = min(size, (max(m, n) + 1) // 2)
    height, width = min(size, m), min(size, n)
    stride = min(stride, size) if guide is None else stride  # the first pass covers every pixel
    tiles = list(product(_tile_offsets(m - height, stride), _tile_offsets(n - width, stride)))
    penalty = DISTANCE_PENALTY * size * luminance_sigma
    W = build_whitening_matrices(sigma, height, width).astype(np.float32)
    W, W_inverse = np.broadcast_to(W, (3, *W.shape[1:])), np.linalg.inv(W[0])
    X = split_channels((noisy if guide is None else guide).astype(np.float32))
    # Chrominance has little detail, so the second pass refines only luminance.
    Y = X if guide is None else split_channels(noisy.astype(np.float32))[:1].copy()

    def denoise_tile(tile: tuple[np.ndarray, ...]) -> tuple[tuple, np.ndarray]:
        """Return the tile's slices, the sum of the weights, and each channel's weighted sum."""
        rows, columns = (slice(max(k[0] - radius, 0), k[-1] + radius + size) for k in tile)
        area = np.s_[..., rows, columns]
        corners = np.array(list(product(*tile))) - [rows.start, columns.start]
        luminance = X[0][area]
        corners = find_groups(luminance, corners, size, count, radius, penalty)
        indices = get_pixel_indices(corners, luminance.shape, size)
        if guide is None:
            groups = [shrink_groups(C.take(indices), EDGE_SIGMA, M) for C, M in zip(Y[area], W)]
        else:
            A, B = (transform_rows(C[0][area].take(indices), W[0]) for C in (Y, X))
            groups = [transform_rows(shrink_guided(A, B, 1), W_inverse)]
        # The residual noise is lowest in flat groups, so they have the largest weights.
        weights = 1 / np.hypot(groups[0].std(axis=(1, 2), keepdims=True), luminance_sigma)
        terms = [weights, *(weights * G for G in groups)]
        return area, np.array([scatter_add(indices, T, luminance.shape) for T in terms])

    sums = np.zeros((1 + len(Y), m, n), np.float32)
    thread_count = min(get_thread_limit(), 8)
    with ThreadPoolExecutor(thread_count) as pool, limit_blas_to_one_thread():
        # Pyodide cannot start a thread. Both maps keep the order of `tiles`, so the sums are equal.
        for area, tile_sums in (pool.map if thread_count > 1 else map)(denoise_tile, tiles):
            sums[area] += tile_sums
            if report:
                report(m * n // len(tiles))
    # X has a negligible weight, so it supplies only the pixels that are in no group.
    X[: len(Y)] = (sums[1:] + 1e-9 * X[: len(Y)]) / (sums[0] + 1e-9)
    return join_channels(X)


def _tile_offsets(last_corner: int, stride: int) -> list[np.ndarray]:
    """Split the reference corners along one axis, `last_corner` included, into tiles."""
    corners = np.r_[0:last_corner:stride, last_corner]
    return np.array_split(corners, -(-len(corners) // GROUPS_PER_TILE_SIDE))
