"""The rank-k approximation of a noisy photo, with its PSNR and singular values."""

import numpy as np

from mfcourse.denoising import add_noise, noise_edge
from mfcourse.explore.controls import Slider
from mfcourse.explore.explorer import Explorer
from mfcourse.linalg import svd
from mfcourse.plots.charts import draw_kept_singular_values, set_log_scale
from mfcourse.plots.style import BLUE, GREY, ORANGE, TEXT_COLOUR, styled
from mfcourse.plots.text_images import draw_photo, label

from .crop_panels import create_pixel_panels, draw_heading, get_crop_slices, validate_grey_photo


class _NoisySVD:
    """The SVD of `clean` plus noise. `scores` maps logarithmically spaced ranks to their PSNR."""

    def __init__(self, clean: np.ndarray, sigma: float) -> None:
        U, self.s, Vt = svd(add_noise(clean, sigma))
        self.clean, self.P, self.Qt = (X.astype(np.float32) for X in (clean, U * self.s, Vt))
        ranks = np.unique(np.geomspace(1, len(self.s), 100).round().astype(int)).tolist()
        self.scores = {k: self.compute_psnr(self.approximate(k)) for k in ranks}
        self.best_rank = max(ranks, key=self.scores.__getitem__)

    def approximate(self, k: int) -> np.ndarray:
        return self.P[:, :k] @ self.Qt[:k]

    def compute_psnr(self, X: np.ndarray) -> float:
        return float(-10 * np.log10(np.mean((X.clip(0, 1) - self.clean) ** 2) + 1e-12))


@styled
def noisy_rank(clean: np.ndarray, k: int = 10) -> Explorer:
    """Explore the rank-k approximation of a noisy grey photo, with its PSNR and singular values.

    Parameters
    ----------
    clean : ndarray of shape (m, n)
    k : int, default 10
        The initial rank.

    Returns
    -------
    Explorer
    """
    clean = validate_grey_photo(clean)
    (m, n), p = clean.shape, min(clean.shape)
    start = int(np.clip(k, 1, p))
    crop = get_crop_slices(clean.shape, (0.3 * m, 0.48 * n), (154, 166))
    svd_by_level = {level: _NoisySVD(clean, level / 255) for level in (10, 25, 50, 75)}

    fig, axes = create_pixel_panels(
        {"photo": (10, 4, 498, 462), "score": (640, 318, 540, 178), "s": (640, 66, 540, 178)}
    )
    axes["photo"].set_axis_off()
    scores = [score for noisy_svd in svd_by_level.values() for score in noisy_svd.scores.values()]
    set_log_scale(axes["score"], "x")
    set_log_scale(axes["s"], "xy")
    x_limits, top = (0.9, 1.1 * p), max(noisy_svd.s[0] for noisy_svd in svd_by_level.values())
    axes["score"].set(xlabel="rank k", ylabel="PSNR (dB)", xlim=x_limits)
    axes["score"].set_ylim(min(scores) - 2, max(scores) + 4)
    axes["s"].set(xlabel="index i", ylabel="σᵢ", xlim=x_limits)
    axes["s"].set_ylim(noise_edge((m, n), min(svd_by_level) / 255) / 5, 1.5 * top)

    def draw(k: int, level: int) -> str:
        noisy_svd, edge = svd_by_level[level], noise_edge((m, n), level / 255)
        s, best, X = noisy_svd.s, noisy_svd.best_rank, noisy_svd.approximate(k)
        scores = noisy_svd.scores | {k: noisy_svd.compute_psnr(X)}
        draw_photo(axes["photo"], X[crop])
        draw_heading(axes["photo"], f"part of the photo at rank {k}")
        axes["score"].plot([*noisy_svd.scores], [*noisy_svd.scores.values()], color=BLUE)
        axes["score"].plot(k, scores[k], "D", color=ORANGE, markersize=9)
        label(axes["score"], best, scores[best] + 0.5, "▾", va="bottom")
        label(axes["score"], best / 1.12, scores[best] + 0.5, "best", va="bottom", ha="right")
        axes["s"].plot([*x_limits], [edge, edge], "--", color=TEXT_COLOUR, linewidth=1.2)
        axes["s"].plot(np.arange(1, p + 1), s, ":", color=GREY)
        draw_kept_singular_values(axes["s"], s, k)
        label(axes["s"], 1, edge, "noise edge", ha="left", va="top")
        if scores[k] > scores[best] - 0.1:
            verdict = "close to the best truncation"
        else:
            verdict = "too much of the photo is dropped" if k < best else "too much noise is kept"
        return (
            f"With σ = {level}/255, rank {k} scores {scores[k]:.1f} dB: {verdict}. The best is "
            f"{scores[best]:.1f} dB, near rank {best}; the noisy photo has {scores[p]:.1f} dB."
        )

    # Every recorded rank is rendered at each noise level, so a deck gets only a few.
    deck_ranks = {start, *(noisy_svd.best_rank for noisy_svd in svd_by_level.values())}
    deck_ranks |= {*np.geomspace(1, p, 10).round().astype(int).tolist()}
    return Explorer(
        fig,
        draw,
        {
            "k": Slider("rank k", range(1, p + 1), start, log=True),
            "level": Slider("noise σ", [*svd_by_level], 25, "{}/255"),
        },
        alt="Part of a noisy photo at rank k, beside its PSNR at every rank and its spectrum.",
        deck={"k": sorted(deck_ranks)},
        presets={
            f"best at {level}/255": {"k": noisy_svd.best_rank, "level": level}
            for level, noisy_svd in svd_by_level.items()
        },
    )
