"""A photo's factors at the size of Matplotlib axes, so that a frame needs no resizing."""

import numpy as np
from matplotlib.axes import Axes
from PIL import Image

from .photo_svd import PhotoSVD
from .text_images import compute_image_size_in_axes


def resample_factors_to_axes_size(photo_svd: PhotoSVD, ax: Axes) -> tuple[np.ndarray, np.ndarray]:
    """Return P and Qt such that `np.tensordot(P[:, :k], Qt[:k], 1)` has the size of `ax`.

    Resizing is linear, so resizing the two factors once resizes every product of them.
    """
    shape, p = photo_svd.image.shape, len(photo_svd.s)
    rows, columns = compute_image_size_in_axes(ax, shape)
    P = _resample_matrix(photo_svd.U * photo_svd.s, rows, p)
    channels = photo_svd.Vt.reshape(p, shape[1], -1).transpose(2, 0, 1)
    Qt = np.dstack([_resample_matrix(channel, p, columns) for channel in channels])
    return P, Qt.reshape(p, columns, *shape[2:])


def _resample_matrix(A: np.ndarray, rows: int, columns: int) -> np.ndarray:
    resampling = (
        Image.Resampling.NEAREST if rows * columns >= 2 * A.size else Image.Resampling.BICUBIC
    )
    return np.asarray(Image.fromarray(A.astype(np.float32)).resize((columns, rows), resampling))
