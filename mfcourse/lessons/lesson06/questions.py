"""Generated questions on noise and denoising."""

import numpy as np

from mfcourse.exercises.latex import (
    format_exact,
    format_tuple,
)
from mfcourse.exercises.questions import GeneratedQuestion, SolutionStep, define_question_generator


@define_question_generator("The edge of the noise")
def generate_noise_level_question(rng: np.random.Generator) -> GeneratedQuestion:
    root_m, root_n = np.sort(rng.permutation([4, 5, 6, 8, 10, 12, 15, 20])[:2])
    sigma = rng.choice([0.05, 0.1, 0.2, 0.25, 0.3, 0.4])
    edge = sigma * (root_m + root_n)
    return GeneratedQuestion(
        prompt=(
            rf"A ${root_m**2} \times {root_n**2}$ matrix holds only white noise. Its largest "
            rf"singular value is ${format_exact(edge)}$. Estimate the standard deviation $\sigma$ "
            "of the noise."
        ),
        answer=sigma,
        hints=[
            r"The singular values of white noise end at an edge that depends on $\sigma$, $m$ "
            "and $n$.",
            r"The edge is at $\sigma(\sqrt m + \sqrt n)$.",
        ],
        steps=[
            SolutionStep(
                r"The largest singular value of white noise is close to $\sigma(\sqrt m + \sqrt "
                "n)$.",
                2,
            ),
            SolutionStep(
                rf"Here $\sqrt m + \sqrt n = {root_m} + {root_n} = {root_m + root_n}$.", 1
            ),
            SolutionStep(
                rf"So $\sigma \approx {format_exact(edge)} / {root_m + root_n} = "
                f"{format_exact(sigma)}$.",
                2,
            ),
        ],
        mistakes=[
            (edge / (2 * root_n), "The edge 2σ√n holds for a square matrix only."),
            (
                edge / (root_m * root_n),
                "σ√(mn) is the Frobenius norm of the noise, not its largest singular value.",
            ),
        ],
    )


@define_question_generator("Shrinking singular values")
def generate_shrinkage_question(rng: np.random.Generator) -> GeneratedQuestion:
    edge = int(rng.choice([8, 12, 15, 20, 24]))
    candidates = [s for s in range(edge + 1, 53) if np.sqrt(s**2 - edge**2).is_integer()]
    s = np.array([*np.sort(rng.permutation(candidates)[:2])[::-1], edge - rng.integers(1, 4)])
    root_n = int(rng.choice([10, 20, 50]))
    squares = np.maximum(s**2 - edge**2, 0)
    return GeneratedQuestion(
        prompt=(
            rf"A ${root_n**2} \times {root_n**2}$ picture has white noise with $\sigma = "
            f"{format_exact(edge / (2 * root_n))}$. Its singular values begin "
            f"${format_tuple(s)}$. What do these three become after the optimal shrinkage "
            "for a square matrix?"
        ),
        answer=np.sqrt(squares),
        hints=[
            r"First find the edge of the noise, $e = 2\sigma\sqrt n$.",
            r"A singular value $s$ above the edge becomes $\sqrt{s^2 - e^2}$. Any other "
            "becomes 0.",
        ],
        steps=[
            SolutionStep(rf"The edge is $e = 2\sigma\sqrt n = {edge}$.", 2),
            SolutionStep("The third value is below the edge, so it becomes 0.", 1),
            SolutionStep(
                f"For the others, $s^2 - e^2$ is ${squares[0]}$ and ${squares[1]}$. The result "
                f"is ${format_tuple(np.sqrt(squares))}$.",
                2,
            ),
        ],
        mistakes=[
            (
                np.maximum(s - edge, 0),
                "You subtracted the edge. Subtract its square from s², then take the square root.",
            ),
            (s * (s > edge), "That is truncation. Shrinkage also lowers the values that it keeps."),
        ],
    )


@define_question_generator("PSNR before and after")
def generate_psnr_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    twos, tens = rng.integers(1, 6, 2), rng.integers(2, 4, 2)
    rmse = 2.0**twos / 10.0**tens
    if rmse[0] <= rmse[1]:
        return None
    logs = 0.3 * twos - tens
    return GeneratedQuestion(
        prompt=(
            f"Pixels run from 0 to 1. A noisy picture has an RMSE of ${format_exact(rmse[0])}$, "
            f"and after denoising it has ${format_exact(rmse[1])}$. Find both PSNRs in decibels, "
            r"in that order. Use $\log_{10} 2 = 0.3$."
        ),
        answer=-20 * logs,
        hints=[
            r"$\text{PSNR} = 20 \log_{10} (1 / \text{RMSE})$.",
            "Write each RMSE as a power of 2 divided by a power of 10.",
        ],
        steps=[
            SolutionStep(r"$\text{PSNR} = -20 \log_{10} \text{RMSE}$.", 1),
            SolutionStep(
                f"The RMSEs are $2^{twos[0]} / 10^{tens[0]}$ and $2^{twos[1]} / 10^{tens[1]}$, "
                f"so their logarithms are ${format_tuple(logs)}$.",
                2,
            ),
            SolutionStep(f"The PSNRs are ${format_tuple(-20 * logs)}$ dB.", 2),
        ],
        mistakes=[
            (-10 * logs, "The factor 10 is for the mean squared error. For the RMSE it is 20."),
            (20 * logs, "Check the sign: a smaller error gives a higher PSNR."),
        ],
    )
