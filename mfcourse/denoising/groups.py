"""Block matching, shrinkage and aggregation of groups: matrices with a patch in each row."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .spectrum import shrink_values


def get_patch_views(image: np.ndarray, size: int = 8) -> np.ndarray:
    """Return a view whose [row, column] is the patch at that corner, no larger than `image`."""
    return sliding_window_view(image, np.minimum(image.shape[:2], size), axis=(0, 1))  # type: ignore[call-overload]


def stack_patches(image: np.ndarray, corners: np.ndarray, size: int = 8) -> np.ndarray:
    """Stack flattened patches as the rows of a matrix.

    Parameters
    ----------
    image : ndarray of shape (m, n) or (m, n, 3)
    corners : ndarray of shape (..., 2), the top left (row, column) of each patch
    size : int, default 8; the side of a patch

    Returns
    -------
    ndarray of shape (..., pixel_count)
    """
    patches = get_patch_views(image, size)[corners[..., 0], corners[..., 1]]
    return patches.reshape(*corners.shape[:-1], -1)


def find_groups(
    image: np.ndarray,
    corners: np.ndarray,
    size: int = 8,
    count: int = 32,
    reach: int = 16,
    travel: float = 0,
) -> np.ndarray:
    """Find the most similar patches to each of g patches (block matching).

    Parameters
    ----------
    image, corners, size : as for `stack_patches`; `corners` has shape (g, 2)
    count : int, default 32; the number of patches in a group
    reach : int, default 16; the search radius around the bounding box of `corners`
    travel : float, default 0; the penalty per pixel of distance between two corners

    Returns
    -------
    ndarray of shape (g, count, 2), the corners of each group in no particular order
    """
    top, left = np.maximum(corners.min(axis=0) - reach, 0)
    bottom, right = corners.max(axis=0) + reach
    region = image[top : bottom + size, left : right + size]  # centred next, to limit rounding
    window = get_patch_views((region - region.mean()).astype(np.float32), size)
    positions = np.indices(window.shape[:2], np.float32).reshape(2, -1)
    # A column of X is a patch and its scaled position, so nearby patches are preferred.
    pixels = np.moveaxis(window, (0, 1), (-2, -1)).reshape(-1, positions.shape[1])
    X = np.vstack([pixels, np.float32(travel) * positions])
    own_indices = (corners - (top, left)) @ (window.shape[1], 1)
    # |x - y|² = |x|² - 2 x·y + |y|², and |x|² does not affect the order within a row.
    distances = -2 * X[:, own_indices].T @ X
    distances += np.einsum("ij,ij->j", X, X)
    distances[np.arange(len(corners)), own_indices] = -np.inf  # ranks ahead of its exact copies
    nearest = np.argpartition(distances, min(count, X.shape[1]) - 1)[:, :count]
    return np.dstack(np.divmod(nearest, window.shape[1])) + (top, left)


def find_group(
    image: np.ndarray, row: int, column: int, size: int = 8, count: int = 32, reach: int = 16
) -> np.ndarray:
    """Find the most similar patches to one patch.

    Parameters
    ----------
    row, column : int, the corner of the patch; it is clipped to the image
    image, size, count, reach : as for `find_groups`

    Returns
    -------
    ndarray of shape (count, 2): that corner, then the others from most to least similar
    """
    corner = np.clip([row, column], 0, np.array(get_patch_views(image, size).shape[:2]) - 1)
    corners = find_groups(image, corner[None], size, count, reach)[0]
    difference = stack_patches(image, corners, size) - stack_patches(image, corner, size)
    return corners[np.lexsort([(corners != corner).any(axis=1), (difference**2).sum(axis=1)])]


def shrink_groups(groups: np.ndarray, sigma: float, W: np.ndarray | None = None) -> np.ndarray:
    """Shrink the singular values of each group, after subtracting its mean.

    If A W = U diag(s) Vᵀ, then U diag(w) Vᵀ W⁻¹ = U diag(w / s) Uᵀ A, which needs no V or W⁻¹.

    Parameters
    ----------
    groups : ndarray of shape (..., count, pixel_count)
    sigma : float, the noise level
    W : ndarray of shape (pixel_count, pixel_count), optional; the matrix that whitens the noise

    Returns
    -------
    ndarray like `groups`
    """
    mean = groups.mean(axis=(-2, -1), keepdims=True)
    A = groups - mean
    B = A if W is None else transform_rows(A, W)
    eigenvalues, U = np.linalg.eigh(B @ B.mT)  # twice as fast as an SVD
    s = np.sqrt(np.maximum(eigenvalues, 1e-20))
    gains = shrink_values(s, A.shape[-2:], sigma) / s
    return mean + U * gains[..., None, :].astype(U.dtype) @ U.mT @ A


def shrink_guided(groups: np.ndarray, guides: np.ndarray, sigma: float) -> np.ndarray:
    """Apply a Wiener filter to each group, along the singular vectors of a denoised copy.

    Let the guide minus its mean patch be B = U diag(s) Vᵀ. The component along each column of V is
    scaled by s² / (s² + λ). The part removed is λ (BᵀB + λI)⁻¹, which needs no SVD.

    Parameters
    ----------
    groups, sigma : as for `shrink_groups`
    guides : ndarray like `groups`, the same patches of an earlier estimate

    Returns
    -------
    ndarray like `groups`
    """
    count, pixel_count = groups.shape[-2:]
    mean_patch = guides.mean(axis=-2, keepdims=True)
    A, B = groups - mean_patch, (guides - mean_patch).astype(float)
    A -= A.mean(axis=(-2, -1), keepdims=True)  # preserves the mean of the group
    # Scale the noise energy, count · σ², by 0.46, because `guides` is already shrunk.
    ridge = 0.46 * count * sigma**2 + 1e-10
    residual = ridge * np.linalg.solve(B.mT @ B + ridge * np.eye(pixel_count), A.mT).mT
    return groups - residual.astype(A.dtype)


def get_pixel_indices(corners: np.ndarray, shape: tuple[int, ...], size: int = 8) -> np.ndarray:
    """Return the index of each entry of the stacked patches in the flattened image."""
    return stack_patches(np.arange(np.prod(shape)).reshape(shape), corners, size)


def average_back(
    groups: np.ndarray, corners: np.ndarray, shape: tuple[int, ...], size: int = 8
) -> np.ndarray:
    """Rebuild an image from overlapping patches.

    Parameters
    ----------
    groups, corners, size : the result and the arguments of `stack_patches`
    shape : tuple, the shape of the image

    Returns
    -------
    ndarray in which each pixel is the mean of the patches that contain it, or NaN if none does
    """
    indices = get_pixel_indices(corners, shape, size)
    counts = scatter_add(indices, np.ones(1), shape)
    return scatter_add(indices, groups, shape) / np.where(counts, counts, np.nan)


def transform_rows(groups: np.ndarray, W: np.ndarray) -> np.ndarray:
    """Compute `groups @ W` as one large matrix product, which is faster than many small ones."""
    return (groups.reshape(-1, len(W)) @ W).reshape(groups.shape)


def scatter_add(indices: np.ndarray, values: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Return an array of zeros after `np.add.at(array.ravel(), indices, values)`."""
    values = np.broadcast_to(values, indices.shape)
    return np.bincount(indices.ravel(), values.ravel(), int(np.prod(shape))).reshape(shape)
