"""A group of similar patches from a noisy photo, before and after shrinking."""

from collections.abc import Mapping

import numpy as np
from matplotlib.lines import Line2D

from mfcourse.denoising import add_noise, find_group, noise_edge, psnr, shrink_groups, stack_patches
from mfcourse.explore.explorer import Explorer
from mfcourse.explore.handles import photo_handle
from mfcourse.plots.charts import set_log_scale
from mfcourse.plots.style import AMBER, BLUE, ORANGE, SKY_BLUE, TEXT_COLOUR, styled
from mfcourse.plots.text_images import draw_photo, label

from .crop_panels import (
    create_pixel_panels,
    create_position_slider,
    draw_crop_outlines,
    draw_heading,
    get_crop_slices,
    validate_grey_photo,
)

PATCH_SIZE, PATCH_COUNT, SEARCH_RADIUS = 8, 32, 16


def _tile_patches(group: np.ndarray) -> np.ndarray:
    """Arrange the patches of `group` as one image, eight per row, separated by white lines."""
    tiles = np.ones((PATCH_COUNT // 8, PATCH_SIZE + 1, 8, PATCH_SIZE + 1))
    tiles[:, :-1, :, :-1] = group.reshape(-1, 8, PATCH_SIZE, PATCH_SIZE).swapaxes(1, 2)
    return tiles.reshape(-1, 8 * (PATCH_SIZE + 1))[:-1, :-1]


@styled
def patch_group(
    clean: np.ndarray, sigma: float, places: Mapping[str, tuple[int, int]] | None = None
) -> Explorer:
    """Explore the group of a patch in a noisy grey photo, and the group's singular values.

    Parameters
    ----------
    clean : ndarray of shape (m, n)
    sigma : float
        The standard deviation of the added noise.
    places : mapping of str to (row, column), optional
        Named patches. Each becomes a preset, and the first is shown initially.

    Returns
    -------
    Explorer
    """
    clean = validate_grey_photo(clean)
    noisy = add_noise(clean, sigma)
    last_corner = np.array(clean.shape) - PATCH_SIZE
    named_corners = {
        name: np.clip(at, 0, last_corner).tolist() for name, at in (places or {}).items()
    }
    start = next(iter(named_corners.values()), (last_corner // 2).tolist())
    edge, indices = noise_edge((PATCH_COUNT, PATCH_SIZE**2), sigma), np.arange(1, PATCH_COUNT + 1)

    fig, axes = create_pixel_panels(
        {
            "photo": (4, 256, 280, 214),
            "neighbourhood": (4, 10, 280, 200),
            "group": (295, 260, 426, 210),
            "shrunk": (295, 2, 426, 210),
            "s": (825, 66, 365, 425),
        }
    )
    titles = ["whole photo", "close up", f"the {PATCH_COUNT} most alike", "after shrinking"]
    for ax, title in zip(axes.values(), titles):
        ax.set_axis_off()
        draw_heading(ax, title)
    draw_photo(axes["photo"], clean)
    chart = axes["s"]
    set_log_scale(chart, "y")
    chart.set(
        xlabel="index i", ylabel="singular value σᵢ", xlim=(0, PATCH_COUNT + 1), ylim=(0.03, 30)
    )
    chart.plot([0, PATCH_COUNT + 1], [edge, edge], "--", color=TEXT_COLOUR, linewidth=1.2)
    label(chart, PATCH_COUNT + 1, edge, "noise edge", ha="right", va="bottom")
    line_styles: dict[str, dict] = {
        "noisy group": {"color": BLUE, "marker": "o", "markersize": 5, "linestyle": ""},
        "without noise": {"color": ORANGE},
    }
    chart.legend(
        [Line2D([], [], **line_style) for line_style in line_styles.values()], list(line_styles)
    )

    def draw(column: int, row: int) -> str:
        corners = find_group(noisy, row, column, PATCH_SIZE, PATCH_COUNT, SEARCH_RADIUS)
        group, clean_group = stack_patches(noisy, corners), stack_patches(clean, corners)
        shrunk = shrink_groups(group, sigma)
        spectra = [np.linalg.svd(G - G.mean(), compute_uv=False) for G in (group, clean_group)]
        for s, line_style in zip(spectra, line_styles.values()):
            chart.plot(indices, np.maximum(s, 1e-3), **line_style)

        side = PATCH_SIZE + 2 * SEARCH_RADIUS
        neighbourhood = get_crop_slices(
            clean.shape, (row + PATCH_SIZE / 2, column + PATCH_SIZE / 2), (side, side)
        )
        local_corners = corners - (neighbourhood[0].start, neighbourhood[1].start)
        boxes = [(slice(i, i + PATCH_SIZE), slice(j, j + PATCH_SIZE)) for i, j in local_corners]
        draw_crop_outlines(axes["photo"], clean.shape, [neighbourhood], AMBER, 2.5)
        draw_photo(axes["neighbourhood"], noisy[neighbourhood])
        draw_crop_outlines(
            axes["neighbourhood"], noisy[neighbourhood].shape, boxes[1:], SKY_BLUE, 0.8
        )
        draw_crop_outlines(axes["neighbourhood"], noisy[neighbourhood].shape, boxes[:1], AMBER, 3.5)
        draw_photo(axes["group"], _tile_patches(group))
        draw_photo(axes["shrunk"], _tile_patches(shrunk))
        before, after = (min(psnr(clean_group, G.clip(0, 1)), 99) for G in (group, shrunk))
        return (
            f"The patch at row {row}, column {column} has the thick frame. "
            f"Singular values above the edge: {np.sum(spectra[0] > edge)} of {PATCH_COUNT}. "
            f"Shrinking takes the group from {before:.1f} to {after:.1f} dB."
        )

    controls = {
        "column": create_position_slider("column", int(last_corner[1]), start[1], 4),
        "row": create_position_slider("row", int(last_corner[0]), start[0], 4),
    }
    centre = PATCH_SIZE / 2, PATCH_SIZE / 2
    return Explorer(
        fig,
        draw,
        controls,
        alt="A patch of a noisy photo, the patches most like it before and after shrinking, and "
        "their singular values.",
        presets={
            name: {"row": row, "column": column} for name, (row, column) in named_corners.items()
        },
        handles=[photo_handle("the patch", axes["photo"], clean.shape, [*controls], centre)],
        deck=[] if named_corners else None,
    )
