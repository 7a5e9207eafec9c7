"""Generated questions on the Netflix Prize, RMSE and held-out data."""

import numpy as np

from mfcourse.exercises.latex import (
    format_exact,
    format_matrix,
    format_sum,
    format_tuple,
)
from mfcourse.exercises.questions import GeneratedQuestion, SolutionStep, define_question_generator
from mfcourse.exercises.sampling import is_integral


@define_question_generator("The RMSE of some predictions")
def generate_rmse_question(rng: np.random.Generator) -> GeneratedQuestion:
    # The squares of the four distances add up to an odd square, so the RMSE ends in .5.
    distances = rng.permutation(rng.choice([(0, 1, 2, 2), (1, 2, 2, 4), (1, 4, 4, 4)]))
    lower = rng.integers(1, 6 - distances)
    ratings, predictions = rng.permuted([lower, lower + distances], axis=0)
    errors = predictions - ratings
    total = np.sum(errors**2)
    rmse = np.sqrt(total / 4)
    return GeneratedQuestion(
        prompt=(
            f"Four ratings are ${format_tuple(ratings)}$, and a model predicts "
            f"${format_tuple(predictions)}$. Find the RMSE."
        ),
        answer=rmse,
        hints=[
            "Find the errors, then their squares, then the mean of those, and then its root.",
            "Subtract each rating from its prediction, and square the four differences.",
        ],
        steps=[
            SolutionStep(f"The errors are ${format_tuple(errors)}$.", 1),
            SolutionStep(f"Their squares add up to ${format_sum(errors**2)} = {total}$.", 2),
            SolutionStep(f"The mean square is ${total} / 4 = {format_exact(total / 4)}$.", 1),
            SolutionStep(f"Its square root is the RMSE, ${format_exact(rmse)}$.", 1),
        ],
        mistakes=[
            (np.abs(errors).mean(), "That is the mean absolute error. Square the errors first."),
            (total / 4, "That is the mean squared error. Take its square root."),
            (np.sqrt(total), "Divide the sum of squares by 4 before you take the root."),
        ],
    )


@define_question_generator("A baseline from the known ratings")
def generate_film_means_question(rng: np.random.Generator) -> GeneratedQuestion | None:
    R = rng.integers(1, 6, (4, 3)).astype(float)
    for film in range(3):
        R[rng.permutation(4)[:2], film] = np.nan
    totals = np.nansum(R, axis=0)
    if is_integral(totals / 2):
        return None
    return GeneratedQuestion(
        prompt=(
            f"In ${format_matrix(R)}$ each row is a person and each column is a film. A baseline "
            "predicts each unknown rating by that film's mean rating. Find its predictions for "
            "the three films."
        ),
        answer=totals / 2,
        hints=[
            "A question mark is not a rating of 0. It is left out.",
            "Add the known entries of a column, and divide by how many there are.",
        ],
        steps=[
            SolutionStep("A film is a column, and each has two known ratings.", 2),
            SolutionStep(f"The known ratings add up to ${format_tuple(totals)}$.", 1),
            SolutionStep(f"Dividing by 2 gives ${format_tuple(totals / 2)}$.", 2),
        ],
        mistakes=[
            (
                totals / 4,
                "You counted each unknown rating as 0. Divide by the number of known ratings.",
            ),
            (
                np.full(3, np.nanmean(R)),
                "That is the mean of all the films together. Take each column alone.",
            ),
        ],
    )


@define_question_generator("Which score to report")
def generate_test_score_choice_question(rng: np.random.Generator) -> GeneratedQuestion:
    train, validation, test = (
        rng.choice(np.arange(low, low + 12), 4, replace=False) / 100 for low in (70, 85, 86)
    )
    best = int(validation.argmin())
    return GeneratedQuestion(
        prompt=(
            f"Four models have the RMSEs ${format_tuple(train)}$ on the training set, "
            f"${format_tuple(validation)}$ on the validation set and ${format_tuple(test)}$ on "
            "the test set. Choose a model correctly. Which RMSE is an honest estimate of its "
            "error on new ratings? Give the reason."
        ),
        answer=test[best],
        hints=[
            "One set is for fitting, one for choosing and one for reporting.",
            "A set that was used to choose a model gives too low an estimate of its error.",
        ],
        steps=[
            SolutionStep(
                f"Choose by the validation set: model {best + 1} has the lowest RMSE there.", 2
            ),
            SolutionStep(
                "That RMSE is too optimistic, because it was selected for being the lowest.", 2
            ),
            SolutionStep(
                "The test set played no part in the choice, so report "
                f"${format_exact(test[best])}$.",
                1,
            ),
        ],
        mistakes=[
            (
                test.min(),
                "You chose the model by its test RMSE, which makes that score too optimistic.",
            ),
            (validation[best], "That score was used to choose the model. Report one that was not."),
            (
                test[train.argmin()],
                "You chose by the training RMSE, which favours a model that overfits.",
            ),
        ],
    )
