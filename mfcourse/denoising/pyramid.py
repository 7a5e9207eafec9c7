"""Transfer between an image and its half-size copy."""

import numpy as np


def downsample_image(image: np.ndarray) -> np.ndarray:
    """Average 2 x 2 blocks. White noise stays white, with half the standard deviation."""
    for _ in range(2):  # rows, then columns
        image = np.concatenate([image, image[-1:]])
        image = ((image[:-1:2] + image[1::2]) / 2).swapaxes(0, 1)
    return image


def blur_image(image: np.ndarray) -> np.ndarray:
    """Convolve rows and columns with [1, 2, 1] / 4."""
    for _ in range(2):
        image = np.concatenate([image[:1], image, image[-1:]])
        image = ((image[:-2] + image[2:]) / 4 + image[1:-1] / 2).swapaxes(0, 1)
    return image


def merge_pyramid_levels(image: np.ndarray, half_size: np.ndarray, variance: float) -> np.ndarray:
    """Take low frequencies from `half_size`, and remove detail of local power below `variance`."""
    correction = blur_image(half_size - downsample_image(image)).repeat(2, axis=0).repeat(2, axis=1)
    image = image + blur_image(correction)[: image.shape[0], : image.shape[1]]
    detail = image - blur_image(image)
    return image - detail / (1 + (blur_image(blur_image(detail**2)) / variance) ** 2)
