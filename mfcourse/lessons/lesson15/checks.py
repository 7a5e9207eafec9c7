"""Checks for lesson 15: principal component analysis."""

from typing import Any

import numpy as np

from mfcourse.exercises.answers import (
    call_answer,
    close,
    match_known_mistake,
    parse_array,
    scalar,
    unpack_answer,
)
from mfcourse.exercises.checker import define
from mfcourse.exercises.named_answers import (
    assert_boolean_answers,
    assert_numeric_answers,
    parse_named_answers,
)
from mfcourse.exercises.stages import prefix_errors_with_stage
from mfcourse.exercises.verdicts import Wrong
from mfcourse.linalg import svd


def _make_correlated_table(m: int, n: int, seed: int) -> np.ndarray:
    """Return a random m x n array of correlated columns with unequal means and variances."""
    rng = np.random.default_rng(seed)
    return rng.standard_normal((m, n)) @ rng.standard_normal((n, n)) + rng.uniform(2, 6, n)


@define(
    "15.1",
    "by_hand",
    solution="""
    # The mean row is (3, 5), so the centred rows are (-2, 0), (0, 2) and (2, -2).
    by_hand = {
        "C": [[4, -2], [-2, 4]],  # XᵀX / 2
        "variance": 6,  # C sends (1, -1) to 6 times itself, and (1, 1) to 2 times itself
        "score": 4 / np.sqrt(2),  # (2, -2) · (1, -1) / √2; its negative is right too
    }
    """,
    hints=[
        "Subtract the mean row, $(3, 5)$. Then divide $X^\\top X$ by $m - 1 = 2$.",
        "Multiply $C$ by $(1, 1)$ and by $(1, -1)$. Which is stretched more? Scale it to length 1, "
        "and take its dot product with the *centred* last row.",
    ],
)
def check_pca_by_hand(answer: Any, expected: Any) -> str:
    actual, C = parse_named_answers(answer, expected), np.array(expected["C"])
    if not close(actual_C := parse_array(actual["C"], (2, 2), "`C`"), C, 0.01):
        known_mistakes = [
            (2 * C, "That is XᵀX. Divide it by m − 1."),
            (2 * C / 3, "You divided by m. This course divides by m − 1."),
            (np.abs(C), "Check the sign of the covariance: it may be negative."),
        ]
        raise Wrong(
            match_known_mistake(actual_C, known_mistakes, 0.01)
            or "Check `C`. Did you subtract the mean row first?"
        )
    if not close(scalar(actual["variance"], "`variance`"), expected["variance"], 0.01):
        raise Wrong("`C` is right. The variance of component 1 is its larger eigenvalue.")
    if not close(score := abs(scalar(actual["score"], "`score`")), expected["score"], 0.01):
        score_mistakes = [
            (4, "Scale v₁ to length 1 before the dot product."),
            (np.sqrt(2), "Subtract the mean from the row before the dot product."),
            (0, "That is its score on (1, 1). Which eigenvector has the larger eigenvalue?"),
        ]
        raise Wrong(
            match_known_mistake(score, score_mistakes, 0.01)
            or "The score is the centred row's product with v₁."
        )
    return "The covariance is negative, so the two loadings of v₁ have opposite signs."


@define(
    "15.2",
    "whiten",
    solution="""
    def whiten(A, k):
        X = A - A.mean(axis=0)
        U, s, Vt = mf.svd(X)
        deviations = s[:k] / np.sqrt(len(A) - 1)
        return X @ Vt[:k].T / deviations  # which is U[:, :k] * np.sqrt(len(A) - 1)
    """,
    hints=[
        "Find the first $k$ columns of the scores. What is the variance of each?",
        "Dividing a column by $c$ divides its variance by $c^2$. Divide by $\\sqrt{\\lambda_i}$.",
    ],
)
def check_whitening(whiten: Any, solution: Any) -> str:
    for m, n, k in [(12, 4, 2), (20, 5, 3)]:
        A = _make_correlated_table(m, n, seed=m)
        Z = parse_array(call_answer(whiten, A, k), (m, k), f"For {m} rows and k = {k}, your result")
        if not close(Z.mean(axis=0), np.zeros(k), 1e-4):
            raise Wrong("Scores have a mean of 0 in every column. Centre the table first.")
        if not close(variances := Z.var(axis=0, ddof=1), np.ones(k), 1e-4):
            known_mistakes = [
                (np.full(k, m / (m - 1)), "Nearly: `std` divides by m unless you give `ddof=1`."),
                (np.full(k, 1 / (m - 1)), "Your columns have length 1, which is not variance 1."),
                ((m - 1) / svd(A - A.mean(axis=0)).s[:k] ** 2, "Divide by √λ, not by λ."),
            ]
            formatted = ", ".join(f"{variance:.2f}" for variance in variances)
            raise Wrong(
                match_known_mistake(variances, known_mistakes)
                or f"Your columns have variances {formatted}, not 1."
            )
        if not close(np.abs(Z.T @ solution(A, k)) / (m - 1), np.eye(k), 1e-4):
            raise Wrong("The variances are 1, but these are not the first k scores. Use `Vt[:k]`.")
    return "Their covariance matrix is I. In scikit-learn this is `PCA(k, whiten=True)`."


@define(
    "15.3",
    "from_sigmas",
    solution="""
    # The squares are 64, 16, 16 and 4, and they add up to 100.
    from_sigmas = {"variance": 64 / 4, "ratio": 64 / 100, "k": 3, "error": 16 + 4}
    """,
    hints=[
        "Square the singular values first. All four answers come from the squares.",
        "A variance is a square divided by $m - 1$. A ratio is a square divided by the sum of them "
        "all. The error is the sum of the squares that are left out.",
    ],
)
def check_explained_variance(answer: Any, expected: Any) -> str:
    feedback = {
        "variance": "A variance is σ² divided by m − 1.",
        "ratio": "It is a fraction of the sum of the σ², not of the σ. Give it between 0 and 1.",
        "k": "Add up the ratios, from the first, until they reach 0.9.",
        "error": "Add the squares of the σ that are left out. Do not divide, or take a root.",
    }
    assert_numeric_answers(answer, expected, feedback, tolerance=0.005)
    return "Since σ₂ = σ₃, there are many choices of component 2, all with this same error."


@define(
    "15.4",
    "unchanged",
    solution="""
    unchanged = {
        "a": True,  # centring removes the 100
        "b": True,  # C is multiplied by 100, and so is every eigenvalue
        "c": False,  # that column's fraction of the variance grows
        "d": True,  # C is a sum over the rows, in any order
        "e": False,  # that measurement counts twice, even after standardising
    }
    """,
    hints=[
        "Ask what each change does to the centred table, and then to its covariance matrix.",
        "Multiplying $C$ by a number multiplies every $\\lambda_i$ by it. For e, try 100 copies.",
    ],
)
def check_pca_invariances(answer: Any, expected: Any) -> str:
    feedback = {
        "a": "What is left of the 100 after centring?",
        "b": "Does the cloud of points change its shape, or only its size?",
        "c": "The cloud is stretched along one axis alone.",
        "d": "Each entry of C is a sum over the rows.",
        "e": "With 100 copies of one column, in which direction would the variance be largest?",
    }
    assert_boolean_answers(answer, expected, feedback)
    return "Standardising removes the choice of units, but not the choice of columns."


@define(
    "15.5",
    "table",
    solution="""
    # Column 1 varies widely, in the same way in both classes. Column 2 holds the class.
    table = [[-10, 1], [0, 1], [10, 1], [-10, -1], [0, -1], [10, -1]]
    """,
    hints=[
        "Draw two long, thin clouds. How must they lie for the long direction to be useless?",
        "Give both classes the same three values, far apart, in the first column.",
    ],
)
def check_classes_overlap_on_first_component(answer: Any) -> str:
    A = parse_array(answer, (6, 2))
    U, s, _ = svd(A - A.mean(axis=0))
    if s[1] <= 1e-9 * s[0] or not np.ptp(A, axis=0).any():
        raise Wrong("Your points lie on one line, so component 2 has nothing to show.")
    if (ratio := s[0] ** 2 / np.sum(s**2)) < 0.9 - 1e-9:
        raise Wrong(f"Component 1 explains only {ratio:.1%}. Make the cloud longer.")
    gaps = np.maximum(U[:3].min(axis=0) - U[3:].max(axis=0), U[3:].min(axis=0) - U[:3].max(axis=0))
    if gaps[0] > 1e-9:
        raise Wrong("A threshold on score 1 separates your classes. They must overlap along it.")
    if gaps[1] <= 1e-9:
        raise Wrong("The classes overlap on score 2 as well. Move one of them sideways.")
    return f"Keeping one component keeps {ratio:.0%} of the variance, and mixes the classes."


@define(
    "15.6",
    "new_scores",
    solution="""
    def new_scores(train, new, k):
        mean, scale = train.mean(axis=0), train.std(axis=0, ddof=1)
        Vt = mf.svd((train - mean) / scale).Vt
        return (new - mean) / scale @ Vt[:k].T  # all three come from the training rows
    """,
    hints=[
        "Which numbers in the function depend on the *other* new rows?",
        "The mean and the standard deviations are part of the fit, just as the components are.",
    ],
)
def check_pca_scores_of_new_rows(new_scores: Any, solution: Any) -> str:
    A = _make_correlated_table(40, 4, seed=6)
    train, new = A[:30], A[30:]
    Z, Z_subset = (
        parse_array(call_answer(new_scores, train, new[:m], 2), (m, 2), "Your result")
        for m in (10, 3)
    )
    if not close(Z[:3], Z_subset, 1e-4):
        raise Wrong(
            f"One row gets the first score {Z[0, 0]:z.2f} when it comes with nine other new rows, "
            f"and {Z_subset[0, 0]:z.2f} when it comes with two."
        )
    expected = solution(train, new, 2)
    Z = Z * np.sign(np.sum(Z * expected, axis=0))
    # Accept either `ddof`.
    if not close(Z, expected, 1e-4) and not close(Z, expected * np.sqrt(30 / 29), 1e-4):
        raise Wrong(
            "A row's scores do not depend on the other new rows, which is right. But they are not "
            "its standardised scores. Treat it exactly as the training rows are treated."
        )
    return "These are scikit-learn's two steps: `fit` on the training rows, `transform` on any."


@define(
    "15.7",
    "classify",
    solution="""
    def classify(train, labels, new, k):
        errors = np.zeros((len(new), labels.max() + 1))
        for c in range(labels.max() + 1):
            rows = train[labels == c]
            mean = rows.mean(axis=0)
            V = mf.svd(rows - mean).Vt[:k].T
            X = new - mean
            residuals = X - X @ V @ V.T
            errors[:, c] = np.sum(residuals**2, axis=1)
        guesses = errors.argmin(axis=1)
        return errors, guesses
    """,
    hints=[
        "Loop over the classes. `train[labels == c]` holds the rows of class `c`, and each pass "
        "fills the column `errors[:, c]`.",
        "Centre the class's rows and the new rows with the same mean, that of the class. With the "
        "components as the columns of `V`, the residuals are `X - X @ V @ V.T`.",
        "`errors.argmin(axis=1)` gives the position of the smallest entry in each row.",
    ],
)
def check_nearest_subspace_classifier(classify: Any, solution: Any) -> str:
    for class_count, n in [(3, 5), (4, 6)]:
        A = np.stack(
            [_make_correlated_table(14, n, seed=c) for c in range(class_count)], axis=1
        ).reshape(-1, n)
        labels = np.arange(len(A)) % class_count
        arguments = A[:-7], labels[:-7], A[-7:]

        def compute_reconstruction_errors(
            k: int, arguments: Any = arguments, class_count: int = class_count
        ) -> np.ndarray:
            errors, _ = unpack_answer(
                call_answer(classify, *arguments, k), "errors, guesses", "Your result"
            )
            return parse_array(
                errors, (7, class_count), f"For 7 new rows and {class_count} classes, `errors`"
            )

        with prefix_errors_with_stage(1, 3):
            if not close(
                errors := compute_reconstruction_errors(0),
                centroid_errors := solution(*arguments, 0)[0],
                1e-4,
            ):
                raise Wrong(
                    match_known_mistake(
                        errors**2, [(centroid_errors, "Those are distances. Square them.")]
                    )
                    or match_known_mistake(
                        errors * n, [(centroid_errors, "Add the squares up; do not average them.")]
                    )
                    or "With k = 0, each error is the squared distance to the mean of one class."
                )
        with prefix_errors_with_stage(2, 3):
            for k in (1, 3):
                if not close(
                    errors := compute_reconstruction_errors(k),
                    expected := solution(*arguments, k)[0],
                    1e-4,
                ):
                    known_mistakes = [
                        (
                            centroid_errors,
                            f"With k = {k}, subtract the projection on the components too.",
                        ),
                        (
                            centroid_errors - expected,
                            "You measure the projection, and not the residual.",
                        ),
                    ]
                    raise Wrong(
                        match_known_mistake(errors, known_mistakes)
                        or f"The errors for k = {k} are wrong. Does each class have its own k "
                        "components, from its own centred rows?"
                    )
        with prefix_errors_with_stage(3, 3):
            guesses = parse_array(call_answer(classify, *arguments, 2)[1], (7,), "`guesses`")
            if not close(guesses, solution(*arguments, 2)[1], 1e-4):
                raise Wrong("For each new row, guess the class with the smallest error.")
    return "This is the nearest-subspace classifier. Try it on the digits, with k = 0 and k = 10."
