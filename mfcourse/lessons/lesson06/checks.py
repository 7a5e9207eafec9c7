"""Exercises on image denoising."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

import numpy as np

from mfcourse.denoising import (
    add_noise,
    average_back,
    find_group,
    psnr,
    shrink_groups,
    shrink_values,
    stack_patches,
)
from mfcourse.exercises.answers import (
    call_answer,
    close,
    match_known_mistake,
    parse_array,
    scalar,
    unpack_answer,
)
from mfcourse.exercises.checker import define
from mfcourse.exercises.named_answers import parse_named_answers
from mfcourse.exercises.stages import prefix_errors_with_stage
from mfcourse.exercises.verdicts import Wrong
from mfcourse.linalg import svd


@define(
    "6.1",
    "decibels",
    solution="""
    rmse = np.sqrt(0.02**2 / 4)  # 0.01: the mean is over all four pixels
    decibels = 20 * np.log10(1 / rmse)
    """,
    hints=[
        "Find the RMSE first: square the four errors, take their mean, and then its square root.",
        "The mean square is $0.0004 / 4$, so the RMSE is 0.01. What is $\\log_{10} 100$?",
    ],
)
def check_psnr_by_hand(answer: Any, expected: Any) -> str:
    decibels = scalar(answer)
    if close(decibels, expected, 0.1):
        return "The RMSE is 0.01, a hundredth of white, and each factor of 10 gives 20 dB."
    mistakes = {
        0.01: "That is the RMSE. Now turn it into decibels.",
        20: "You took 10 times the logarithm of 1 / RMSE. It is 20 times.",
        34: "You left out the mean: the three perfect pixels count too.",
        46: "You averaged the errors themselves. Average their squares, then the square root.",
        80: "You used the mean square. Take its square root first.",
        -40: "The sign is wrong: it is the logarithm of 1 / RMSE, so a small error scores high.",
        92.1: "You used the natural logarithm. Decibels use `np.log10`.",
    }
    cause = match_known_mistake(decibels, mistakes.items(), 0.1)
    raise Wrong(cause or "Find the RMSE over all four pixels, then take 20 log₁₀(1 / RMSE).")


@define(
    "6.2",
    "layers",
    solution="""
    # The threshold is 4/√3 · √300 · 0.1 = 4, and 20, 9 and 4.5 are above it.
    layers = 3
    """,
    hints=[
        "Work out the threshold first. $\\sqrt{300} / \\sqrt{3}$ is a whole number.",
        "The threshold is $4 \\cdot 10 \\cdot 0.1$. Count the singular values above it.",
    ],
)
def check_threshold_by_hand(answer: Any, expected: Any) -> str:
    count = scalar(answer)
    if count == expected:
        return "The fourth, 3.8, is above the edge at 3.46, but would bring more noise than signal."
    mistakes = {
        4: "4 is the threshold itself, and also the count above the *edge*, 2√n σ = 3.46. "
        "How many values are above the threshold?",
        2: "That is where the values stop falling fast. Work out the threshold, and count.",
        6: "You may have used √n σ. The threshold is 4/√3 times that.",
    }
    raise Wrong(
        match_known_mistake(count, mistakes.items()) or "Count the values above 4/√3 · √n · σ."
    )


@define(
    "6.3",
    "choose_rank",
    solution="""
    def choose_rank(Y):
        s = mf.svd(Y).s
        return np.sum(s > 2.858 * np.median(s))
    """,
    hints=[
        "The threshold should depend on the noise alone. Make the signal ten times stronger: "
        "what happens to this one?",
        "A few huge values raise a mean. Which kind of average ignores them?",
    ],
)
def check_choose_rank(choose_rank: Any, expected: Any) -> str:
    rng = np.random.default_rng(6)
    singular_values_by_size: dict[int, list[float]] = {
        60: [400, 30, 6, 4],
        40: [9, 5],
        80: [900, 50, 8, 5, 1.3],
    }
    for n, singular_values in singular_values_by_size.items():
        U, _, Vt = svd(rng.standard_normal((n, n)), len(singular_values))
        Y = U * singular_values @ Vt + 0.1 * rng.standard_normal((n, n))
        actual, k, s = scalar(call_answer(choose_rank, Y), "The rank"), expected(Y), svd(Y).s
        if actual == k:
            continue
        mistakes = [
            (np.sum(s > 2.858 * s.mean()), "A stronger signal would leave even fewer."),
            (np.sum(s > np.median(s)), "Half of the values always lie above the median itself."),
            (2.858 * np.median(s), "That is the threshold. Count the values above it."),
        ]
        cause = match_known_mistake(actual, mistakes) or "Compare your threshold with the lesson's."
        raise Wrong(
            f"On a {n} × {n} matrix you keep {actual:g} singular values, where the rule keeps {k}. "
            f"{cause}"
        )
    return "The median does not depend on how large the first few singular values are."


@define(
    "6.4",
    "after_shuffling",
    solution="""
    after_shuffling = {
        "shrinkage": "same",  # the rows of U are shuffled, and Σ and V do not change
        "blur": "worse",  # it now averages rows that are unrelated
    }
    """,
    hints=[
        "Which of the two methods uses the fact that row 100 lies next to row 101?",
        "If $Y = U\\Sigma V^\\top$, shuffle the rows of $U$ in the same way as those of $Y$. "
        "Are its columns still orthonormal? Then what is the SVD of the shuffled photo?",
    ],
)
def check_shuffled_rows(answer: Any, expected: Any) -> str:
    answer = parse_named_answers(answer, expected)
    prompts = {
        "shrinkage": "What does shuffling the rows do to the singular values, and to V?",
        "blur": "It averages each pixel with those above and below it. What are they now?",
    }
    for name, prompt in prompts.items():
        word = str(answer[name]).strip().lower().removeprefix("the ")
        if word not in ("better", "same", "worse"):
            raise Wrong(f'For the {name}, answer "better", "same" or "worse".')
        if word != expected[name]:
            raise Wrong(f"Think again about the {name}. {prompt}")
    return "The SVD makes no use of which pixels are neighbours. A blur uses nothing else."


@define(
    "6.5",
    "most_alike",
    solution="""
    def most_alike(patches, patch, count):
        distances = np.linalg.norm(patches - patch, axis=1)
        return np.argsort(distances)[:count]
    """,
    hints=[
        "`patches - patch` subtracts the patch from every row. You need the length of each row.",
        "`np.linalg.norm(..., axis=1)` gives those lengths, and `np.argsort` gives the positions "
        "that would sort them, smallest first.",
    ],
)
def check_most_alike(most_alike: Any, expected: Any) -> str:
    rng = np.random.default_rng(6)
    for rows, pixels, count in [(60, 4, 12), (40, 64, 8), (9, 9, 1)]:
        patches, patch = rng.random((rows, pixels)), rng.random(pixels)
        result = call_answer(most_alike, patches, patch, count)
        actual = parse_array(
            list(result) if isinstance(result, set) else result, None, "Your result"
        )
        if actual.shape == (count, pixels):
            raise Wrong("Those are patches. Return their row numbers.")
        actual, differences = np.sort(parse_array(actual, (count,), "Your result")), patches - patch
        if close(actual, nearest := np.sort(expected(patches, patch, count))):
            continue
        if close(actual, nearest + 1):
            raise Wrong("The rows are right. Number them from 0, as Python does.")
        if np.any(actual % 1):
            raise Wrong("Row numbers are whole numbers. Use `np.argsort`, not `np.sort`.")
        rankings = [
            (
                -(differences**2).sum(axis=1),
                "Those are the least alike: `argsort` puts small ones first.",
            ),
            (
                differences.sum(axis=1),
                "Positive and negative differences cancel. Square them first.",
            ),
            (abs(differences.sum(axis=1)), "You compare brightness alone. Square before you add."),
            (
                abs(differences).sum(axis=1),
                "You add absolute differences. A length adds their squares.",
            ),
            (-patches @ patch, "A large dot product favours bright patches. Use the difference."),
        ]
        cause = match_known_mistake(
            actual, [(np.sort(np.argsort(key)[:count]), message) for key, message in rankings]
        )
        raise Wrong(cause or f"Of {rows} patches, those are not the {count} nearest to `patch`.")
    return "`find_group` does this among the patches nearby."


def _denoise_in_one_pass(noisy: np.ndarray, sigma: float) -> np.ndarray:
    """Run the lesson's `one_pass`, the baseline of exercise 6.6."""
    rows, columns = (range(0, side, 4) for side in noisy.shape)
    corners = np.array([find_group(noisy, i, j) for i in rows for j in columns])
    return average_back(shrink_groups(stack_patches(noisy, corners), sigma), corners, noisy.shape)


@contextmanager
def _record_denoising_calls(names: set[str]) -> Iterator[None]:
    """Add to `names` each function of `mfcourse.denoising` that is called in this context."""

    def record_call(frame: FrameType, *_: Any) -> None:
        if frame.f_globals.get("__name__", "").startswith("mfcourse.denoising."):
            names.add(frame.f_code.co_name)

    previous_tracer = sys.gettrace()
    sys.settrace(record_call)
    try:
        yield
    finally:
        sys.settrace(previous_tracer)


@define(
    "6.6",
    "better",
    solution="""
    def better(Y, sigma):
        d = mf.denoising

        def find_all_groups(image):
            rows, columns = range(0, Y.shape[0], 4), range(0, Y.shape[1], 4)
            return np.array([d.find_group(image, i, j) for i in rows for j in columns])

        corners = find_all_groups(Y)
        groups = d.shrink_groups(d.stack_patches(Y, corners), sigma)
        guide = d.average_back(groups, corners, Y.shape)

        # The first result shows which patches are alike, and what signal they contain.
        corners = find_all_groups(guide)
        groups, guides = d.stack_patches(Y, corners), d.stack_patches(guide, corners)
        return d.average_back(d.shrink_guided(groups, guides, sigma), corners, Y.shape)
    """,
    hints=[
        "Noise makes different patches look alike. After one pass you have a cleaner image. Which "
        "step could use it?",
        "Find the groups in the first result, but stack the patches of `Y`. For more, shrink them "
        "with `mf.denoising.shrink_guided(groups, guides, sigma)`, where `guides` are the same "
        "patches of the first result.",
    ],
)
def check_better_denoiser(better: Any) -> str:
    from mfcourse.files.images import load_image

    gains = []
    called_names: set[str] = set()
    for name, top, left in [("astronaut", 80, 180), ("coffee", 200, 300)]:
        clean = load_image(name)[top : top + 64, left : left + 64]
        noisy = add_noise(clean, 0.1)
        with _record_denoising_calls(called_names):
            actual = parse_array(call_answer(better, noisy, 0.1), clean.shape, "Your result")
        gains.append(
            psnr(clean, actual.clip(0, 1))
            - psnr(clean, _denoise_in_one_pass(noisy, 0.1).clip(0, 1))
        )
    gain = float(np.mean(gains))
    if gain < 0.2:
        raise Wrong(f"On two small photos you gain {gain:z.2f} dB over `one_pass`. Aim for 0.2.")
    if called_names & {"denoise", "denoise_patches", "patch_pass"}:
        raise Wrong("That is the package's own denoiser. Build yours from the steps of `one_pass`.")
    return f"On two small photos you gain {gain:.2f} dB over `one_pass`."


@define(
    "6.7",
    "whiten_and_shrink",
    solution="""
    def whiten_and_shrink(G, N):
        C = N.T @ N / len(N)
        variances, Q = np.linalg.eigh(C)
        W = Q @ np.diag(1 / np.sqrt(variances))

        U, s, Vt = mf.svd(G @ W)
        shrunk = mf.denoising.shrink_values(s, G.shape, 1)

        whitened_estimate = U @ np.diag(shrunk) @ Vt
        estimate = whitened_estimate @ np.linalg.inv(W)
        return W, shrunk, estimate
    """,
    hints=[
        "$C$ is symmetric, so $C = Q \\Lambda Q^\\top$ with an orthogonal $Q$, from "
        "`np.linalg.eigh`. What is $Q^\\top C Q$? Which diagonal matrix, on both sides, "
        "makes that $I$?",
        "$W = Q\\Lambda^{-1/2}$. After whitening, the noise level is 1. The shrunk matrix "
        "estimates the clean group times $W$, so multiply it by $W^{-1}$, on the same side.",
    ],
)
def check_whiten_and_shrink(whiten_and_shrink: Any) -> str:
    rng = np.random.default_rng(6)
    # `mixing` correlates neighbouring pixels.
    mixing = 0.1 * 0.7 ** abs(np.arange(16)[:, None] - np.arange(16))
    clean = rng.standard_normal((32, 2)) @ rng.standard_normal((2, 16)) / 4
    G, N = clean + rng.standard_normal((32, 16)) @ mixing, rng.standard_normal((4000, 16)) @ mixing
    W, shrunk, estimate = unpack_answer(
        call_answer(whiten_and_shrink, G, N), "W, shrunk, estimate", "Your result"
    )

    with prefix_errors_with_stage(1, 3):
        W, C = parse_array(W, (16, 16), "W"), N.T @ N / len(N)
        if not close(W.T @ C @ W, np.eye(16), 0.01):
            mistakes = [
                (W @ C @ W.T, "Your W is transposed. The patches are rows, so W is on the right."),
                (W.T @ C @ C @ W, "You divide by the variances. Divide by their square roots."),
                (W.T @ N.T @ N @ W, "C is a mean over the rows of N: divide by their number."),
            ]
            cause = match_known_mistake(np.eye(16), mistakes, 0.01)
            raise Wrong(f"WᵀCW is not the identity. {cause or 'Use the eigendecomposition of C.'}")

    U, s, Vt = svd(G @ W)
    expected = shrink_values(s, G.shape, 1)
    with prefix_errors_with_stage(2, 3):
        shrunk = parse_array(shrunk, (16,), "`shrunk`")
        if not close(shrunk, expected, 1e-3):
            mistakes = [
                (s, "They are not shrunk yet."),
                (shrink_values(svd(G).s, G.shape, 1), "Take the SVD of GW, not of G."),
                (shrink_values(s, G.shape, N.std()), "What is the noise level after whitening?"),
            ]
            cause = match_known_mistake(shrunk, mistakes, 1e-3)
            raise Wrong(f"The singular values differ. {cause or 'Shrink those of GW, with σ = 1.'}")

    whitened = U * expected @ Vt
    with prefix_errors_with_stage(3, 3):
        estimate = parse_array(estimate, G.shape, "`estimate`")
        if not close(estimate, whitened @ np.linalg.inv(W), 1e-3):
            mistakes = [
                (whitened, "It is still whitened."),
                (whitened @ W.T, "W is not orthogonal, so its transpose is not its inverse."),
            ]
            cause = match_known_mistake(estimate, mistakes, 1e-3)
            raise Wrong(f"The estimate differs. {cause or 'Rebuild the matrix, then undo W.'}")
    before, as_white, after = (
        np.linalg.norm(X - clean) for X in (G, shrink_groups(G, N.std()), estimate)
    )
    return (
        f"The error falls from {before:.1f} to {after:.1f}. Treating this noise as white leaves "
        f"{as_white:.1f}."
    )
