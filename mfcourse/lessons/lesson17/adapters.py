"""The explorer of LoRA's accuracy and trained weight count against the rank of the update."""

from collections.abc import Mapping

import numpy as np

from mfcourse.explore.controls import Slider
from mfcourse.explore.explorer import Explorer
from mfcourse.plots.canvas import figure
from mfcourse.plots.style import BLUE, GREY, ORANGE, TEXT_COLOUR, styled
from mfcourse.plots.text_images import label

GRID_ROW_COUNT, GRID_COLUMN_COUNT = 3, 4  # the grid of example digits


@styled
def lora_ranks(
    predictions: Mapping[int, np.ndarray],
    full_predictions: np.ndarray,
    images: np.ndarray,
    labels: np.ndarray,
    shape: tuple[int, int],
) -> Explorer:
    """Explore the accuracy of LoRA at each rank, compared with full fine-tuning.

    Parameters
    ----------
    predictions : mapping of int to ndarray
        For each rank, the adapted network's predicted label for each image.
    full_predictions : ndarray
        The predicted labels after full fine-tuning.
    images : ndarray of shape (count, height, width)
        The validation images.
    labels : ndarray of shape (count,)
        Their true labels.
    shape : (int, int)
        The shape of the adapted weight matrix.

    Returns
    -------
    Explorer
        Its control is `k`.
    """
    if not predictions or any(
        len(x) != len(labels) for x in [*predictions.values(), full_predictions, images]
    ):
        raise ValueError(
            "predictions must have at least one rank, and every array must have one element "
            f"for each image; labels has {len(labels)}."
        )
    ks, (m, n) = sorted(predictions), shape
    accuracy = {k: 100 * np.mean(predictions[k] == labels) for k in ks}
    full_accuracy = 100 * np.mean(full_predictions == labels)

    fig, (chart, digit_axes) = figure(1, 2, height=4.2, width_ratios=[3, 2])
    chart.plot([], [], "o-", color=BLUE, label="LoRA")
    chart.axhline(full_accuracy, linestyle="--", color=GREY, label=f"all {m * n:,} weights trained")
    chart.set(xlabel="rank k of the update", ylabel="accuracy (%)", xlim=(-1, ks[-1] + 1))
    chart.set_ylim(min(accuracy.values()) - 5, 101)
    chart.legend(loc="lower right")
    weight_count_axis = chart.secondary_xaxis(
        "top", functions=(lambda k: k * (m + n), lambda count: count / (m + n))
    )
    weight_count_axis.set_xlabel("trained weights")

    positions = [
        (i % GRID_COLUMN_COUNT, i // GRID_COLUMN_COUNT * 1.3)
        for i in range(GRID_ROW_COUNT * GRID_COLUMN_COUNT)
    ]
    for (x, y), image in zip(positions, images):
        digit_axes.imshow(image, cmap="gray_r", extent=(x - 0.4, x + 0.4, y + 0.8, y))
    digit_axes.set(
        xlim=(-0.5, GRID_COLUMN_COUNT - 0.5),
        ylim=(1.3 * GRID_ROW_COUNT, 0),
        title="what the network reads",
    )
    digit_axes.set_axis_off()

    def draw_frame(k: int) -> str:
        shown_ranks = ks[: ks.index(k) + 1]
        chart.plot(shown_ranks, [accuracy[rank] for rank in shown_ranks], "o-", color=BLUE)
        chart.plot(k, accuracy[k], "D", color=ORANGE, markersize=12, markeredgecolor=TEXT_COLOUR)
        for (x, y), prediction, true_label in zip(positions, predictions[k], labels):
            symbol, colour = ("✓", BLUE) if prediction == true_label else ("✗", ORANGE)
            label(digit_axes, x, y + 1, f"{prediction} {symbol}", size=15, color=colour)
        return (
            f"Rank {k} trains {k * (m + n):,} weights, {k * (m + n) / (m * n):.0%} as many as W "
            f"has. The accuracy is {accuracy[k]:.0f}%, against {full_accuracy:.0f}% for full "
            "fine-tuning."
        )

    return Explorer(
        fig,
        draw_frame,
        {"k": Slider("rank k", ks, 1 if 1 in ks else ks[0], wide=True)},
        alt="Accuracy against the rank and the number of trained weights, and some digits as the "
        "network reads them.",
    )
