"""Explorers that ask for a guess: the subject of a low-rank photo, and a constant rating."""

import numpy as np
from numpy.typing import ArrayLike

from mfcourse.explore.controls import Choice, Slider, make_slider_values
from mfcourse.explore.explorer import Explorer
from mfcourse.files.images import load_image
from mfcourse.plots.canvas import figure
from mfcourse.plots.photo_svd import PhotoSVD
from mfcourse.plots.resized_factors import resample_factors_to_axes_size
from mfcourse.plots.style import BLUE, GREY, ORANGE, TEXT_COLOUR, styled
from mfcourse.plots.text_images import draw_photo, label
from mfcourse.ratings.evaluate import rmse

_PHOTOS = {
    1: ("chelsea", "a tabby cat"),
    2: ("coffee", "a cup of coffee on a saucer"),
    3: ("astronaut", "an astronaut beside a flag"),
}
_REVEAL_RANK = 50  # the slider's maximum, where the caption names the subject


@styled
def mystery() -> Explorer:
    """Show a photo at increasing rank. The caption names its subject only at the highest rank.

    Returns
    -------
    Explorer
        With a slider `k`, and a button for each of three photos.
    """
    fig, _ = figure(0, height=4.2)
    fig.set_layout_engine("none")
    photo_ax, counts_ax = (
        fig.add_axes((0.005, 0.01, 0.62, 0.98)),
        fig.add_axes((0.66, 0.1, 0.32, 0.8)),
    )
    counts_ax.set(xlim=(0, 1), ylim=(0, 1))
    for ax in (photo_ax, counts_ax):
        ax.set_axis_off()
    photo_svds = {n: PhotoSVD(load_image(name, color=True)) for n, (name, _) in _PHOTOS.items()}
    factors = {
        n: resample_factors_to_axes_size(photo_svd, photo_ax) for n, photo_svd in photo_svds.items()
    }

    def draw_frame(k: int, photo: int) -> str:
        P, Qt = factors[photo]
        draw_photo(photo_ax, np.tensordot(P[:, :k], Qt[:k], 1))
        entry_count, storage_ratio = (
            photo_svds[photo].image.size,
            photo_svds[photo].compute_storage_fraction(k),
        )
        label(counts_ax, 0, 0.93, f"k = {k}", size=24, ha="left")
        for y, bar_length, description, colour in [
            (0.55, 1, "in the photo", GREY),
            (0.2, storage_ratio, "used", BLUE),
        ]:
            counts_ax.plot(
                [0, bar_length], [y, y], color=colour, linewidth=28, solid_capstyle="butt"
            )
            label(
                counts_ax,
                0,
                y + 0.12,
                f"{bar_length * entry_count:,.0f} numbers {description}",
                ha="left",
            )
        answer = (
            f"It is {_PHOTOS[photo][1]}."
            if k == _REVEAL_RANK
            else "What is it? The answer appears at the last step."
        )
        return (
            f"Photo {photo} as a sum of {k} rank-1 term{'s' * (k > 1)}, which takes "
            f"{storage_ratio:.1%} as many numbers as the photo itself. {answer}"
        )

    return Explorer(
        fig,
        draw_frame,
        {
            "k": Slider("terms k", range(1, _REVEAL_RANK + 1), log=True),
            "photo": Choice("photo", [*_PHOTOS], hidden=True),
        },
        alt="A photo to be guessed. It starts as crossing bands of colour, and sharpens with k.",
        # Only presets change the photo. They reset k, because a high rank would reveal the subject.
        presets={f"photo {number}": {"photo": number, "k": 1} for number in _PHOTOS},
        deck={"k": [*range(1, 11), 12, 15, 20, 30, _REVEAL_RANK], "photo": None},
    )


@styled
def one_guess(actual: ArrayLike) -> Explorer:
    """Predict every rating by one constant, and show the errors and their RMSE.

    Parameters
    ----------
    actual : array_like
        Ratings from 1 to 5.

    Returns
    -------
    Explorer
        With a slider `guess`.
    """
    r = np.asarray(actual, dtype=float).ravel()
    if not (r.size and np.all((r >= 1) & (r <= 5))):
        raise ValueError("actual must hold at least one rating, and each must be between 1 and 5.")
    guesses, films = make_slider_values(1, 5, 0.1), np.arange(1, r.size + 1)
    scores = [rmse(guess, r) for guess in guesses]
    fig, (errors_ax, curve_ax) = figure(1, 2, height=3.8)
    errors_ax.set(xlabel="film", ylabel="stars", xlim=(0.5, r.size + 0.5), ylim=(0.7, 5.3))
    errors_ax.set(yticks=range(1, 6), xticks=films[:: -(-r.size // 10)], title="ratings and errors")
    curve_ax.plot(guesses, scores, color=GREY)
    curve_ax.set(xlabel="guess", ylabel="RMSE", ylim=(0, 1.1 * max(scores)), title="the score")

    def draw_frame(guess: float) -> str:
        score = rmse(guess, r)
        errors_ax.vlines(films, r, guess, color=ORANGE)
        errors_ax.plot([0.5, r.size + 0.5], [guess, guess], "--", color=TEXT_COLOUR)
        errors_ax.plot(films, r, "o", color=BLUE, markersize=9)
        curve_ax.plot(guess, score, "D", color=ORANGE, markersize=10)
        advice = "A higher guess would do better."
        if score <= min(scores) + 1e-9:
            advice = "No guess on this slider does better."
        elif guess > r.mean():
            advice = "A lower guess would do better."
        return f"Guessing {guess:g} for every film (dashed) gives an RMSE of {score:.3f}. {advice}"

    return Explorer(
        fig,
        draw_frame,
        {"guess": Slider("guess", guesses, start=4.0)},
        alt="Ratings as dots, each joined to the guess by its error, beside a curve of the RMSE.",
    )
