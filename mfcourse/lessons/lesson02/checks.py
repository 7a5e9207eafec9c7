"""Exercises on spaces, bases and linear maps."""

from typing import Any

import numpy as np
from numpy.linalg import norm

from mfcourse.exercises.answers import call_answer, close, match_known_mistake, parse_array, scalar
from mfcourse.exercises.checker import define
from mfcourse.exercises.named_answers import assert_boolean_answers, parse_named_answers
from mfcourse.exercises.verdicts import Wrong

RATINGS = np.array([[2, 0, 1, 3], [4, 2, 3, 5], [1, 3, 2, 0], [3, 5, 4, 2]])


@define(
    "2.1",
    "is_space",
    solution="""
    is_space = {
        "x + y = 0": True,  # a line through the origin
        "x >= 0": False,  # (1, 0) is in it, but -1 times (1, 0) is not
        "x y = 0": False,  # (1, 0) and (0, 1) are in it, but their sum is not
        "x = y = 0": True,  # 0 + 0 and every multiple of 0 are 0
    }
    """,
    hints=[
        "Sketch each set. Then try to leave it, by adding two members or by scaling one.",
        "Scaling includes negative numbers. And $xy = 0$ is the two axes: take a member from each.",
    ],
)
def check_which_sets_are_subspaces(answer: Any, expected: Any) -> str:
    advice = {
        "x + y = 0": "Add (1, −1) and (−3, 3), or scale either. Can you ever leave the line?",
        "x >= 0": "Adding is safe, but scaling includes negative numbers.",
        "x y = 0": "These are the two axes. Add a vector from one to a vector from the other.",
        "x = y = 0": "It has one member. Add it to itself, or scale it: do you ever get another?",
    }
    assert_boolean_answers(answer, expected, advice)
    return "The only subspaces of the plane are the origin, lines through it, and the whole plane."


@define(
    "2.2",
    "weights",
    solution="""
    # The fourth column is 3 times the third, minus 2 times the second.
    weights = [0, -2, 3, -1]
    """,
    hints=[
        "Build the fourth column from the second and third. The top row has a 0 in the second "
        "column, so it gives the coefficient of the third at once.",
        "If column 4 is $a$ times column 2 plus $b$ times column 3, then the coefficients "
        "$(0, a, b, -1)$ give the zero vector.",
    ],
)
def check_linear_dependence_coefficients(answer: Any) -> str:
    coefficients = parse_array(answer, (4,))
    if not coefficients.any():
        raise Wrong("All zeros work for any columns, so they show nothing. Find others.")
    if coefficients[0]:
        raise Wrong("The first coefficient must be 0: use only the last three columns.")
    tolerance = 0.05 * norm(coefficients)  # allows 1/3 rounded to 0.33
    if norm(RATINGS @ coefficients) < tolerance:
        return "Any three vectors in one plane are dependent, and these columns span a plane."
    total = ", ".join(f"{x:z.3g}" for x in RATINGS @ coefficients)
    has_sign_error = norm(RATINGS @ (coefficients * [1, 1, 1, -1])) < tolerance
    advice = (
        "Change the sign of the last coefficient." if has_sign_error else "Start from the top row."
    )
    raise Wrong(f"Your coefficients give ({total}), not the zero vector. {advice}")


@define(
    "2.3",
    "coordinates",
    solution="""
    # Up: 1.5 c1 = 6, so c1 = 4. Across: 1.5 * 4 + 2 c2 = 2, so c2 = -2.
    coordinates = [4, -2]
    """,
    hints=[
        "Only $b_1$ goes up. How many of it do you need to reach a height of 6?",
        "Four steps of $b_1$ end at $(6, 6)$. Steps of $b_2$ may go backwards.",
    ],
)
def check_basis_coordinates_by_hand(answer: Any, expected: Any) -> str:
    c = parse_array(answer, (2,))
    if close(c, expected, 0.01):
        return "4 (1.5, 1.5) − 2 (2, 0) = (2, 6). A negative coordinate means a step backwards."
    x, y = c @ [[1.5, 1.5], [2, 0]]
    mistakes = [
        ((-2, 4), "The order matters: the coefficient of b₁ comes first."),
        ((15, 3), "You used (2, 6) as the coefficients. Find the coefficients that end at (2, 6)."),
        ((12, 4), "Those are dot products with b₁ and b₂, which are not coordinates here."),
        ((4, 1), "The steps along b₁ have already taken you 6 across."),
    ]
    cause = match_known_mistake(c, mistakes) or "Match y first."
    raise Wrong(f"Those coefficients give ({x:zg}, {y:zg}). {cause}")


@define(
    "2.4",
    "coordinates_of",
    solution="""
    def coordinates_of(p, b1, b2):
        B = np.column_stack([b1, b2])  # np.array([b1, b2]) makes them the rows
        return np.linalg.solve(B, p)
    """,
    hints=[
        "Print `B` for `b1 = [1.5, 1.5]` and `b2 = [2, 0]`, and compare it with the lesson's $B$.",
        "`B @ c` is a combination of the *columns* of `B`. Where does `np.array([b1, b2])` put "
        "the two vectors?",
    ],
)
def check_basis_coordinates_function(coordinates_of: Any, solution: Any) -> str:
    cases = [((5, 3), (1.5, 1.5), (2, 0)), ((1, 7), (2, -1), (1, 2)), ((-3, 2), (0, 4), (1, 3))]
    for p, b1, b2 in np.array(cases):
        actual = parse_array(call_answer(coordinates_of, p, b1, b2), (2,), "Your result")
        if close(actual, solution(p, b1, b2)):
            continue
        mistakes = [
            (p @ [b1, b2], "You multiplied by B, which goes from coordinates to the point."),
            (np.array([b1, b2]) @ p, "Dot products with the basis are not coordinates here."),
        ]
        x, y = actual @ [b1, b2]
        raise Wrong(
            f"Your coordinates for ({p[0]:g}, {p[1]:g}) lead to ({x:z.3g}, {y:z.3g}) instead. "
            f"{match_known_mistake(actual, mistakes)}".strip()
        )
    return "The standard basis hid the bug, because the identity is its own transpose."


def _make_linear_map(A: np.ndarray) -> Any:
    """Return v -> A @ v. It rejects any input but one vector, as the lesson's maps do."""
    n = A.shape[1]

    def apply_map(v: Any) -> np.ndarray:
        if np.size(v) != n:
            raise ValueError(f"f takes one vector of {n} numbers, not shape {np.shape(v)}.")
        return A @ v

    return apply_map


@define(
    "2.5",
    "matrix_of",
    solution="""
    def matrix_of(f, n):
        return np.column_stack([f(e) for e in np.eye(n)])
    """,
    hints=[
        "Column $j$ of the matrix is the image of $e_j$. The rows of `np.eye(n)` are $e_1$ to "
        "$e_n$.",
        "Make the list `[f(e) for e in np.eye(n)]`, and make its vectors the columns with "
        "`np.column_stack`.",
    ],
)
def check_matrix_of_linear_map(matrix_of: Any) -> str:
    for A in map(np.array, ([[2, 1], [0, 1]], [[0.5, -1, 3], [4, 0, 2]], [[1], [2], [-3]])):
        actual = parse_array(
            call_answer(matrix_of, _make_linear_map(A), A.shape[1]), subject="Your result"
        )
        if close(actual, A):
            continue
        if close(actual, A.T):
            raise Wrong("The images are right, but they are your rows. They must be the columns.")
        parse_array(
            actual, A.shape, f"For a map from {A.shape[1]} numbers to {len(A)}, your result"
        )
        raise Wrong("Your matrix does not do what f does. Column j must be the image of eⱼ.")
    return "Only n calls are needed to learn everything about a linear map."


@define(
    "2.6",
    "N",
    solution="""
    # Every image is on the line through (1, 1), and that same line is sent to zero.
    N = [[1, -1], [1, -1]]
    """,
    hints=[
        "A matrix of rank 1 has two special lines: its column space, which holds every image, and "
        "its null space, which goes to the origin. How should they be related?",
        "Let both columns be multiples of $(1, 1)$. Choose them so that $N$ sends $(1, 1)$, which "
        "is the sum of its columns, to zero.",
    ],
)
def check_nilpotent_matrix(answer: Any) -> str:
    N = parse_array(answer, (2, 2))
    if not N.all():
        raise Wrong("No entry may be 0. Choose a column space that is not one of the axes.")
    N = N / np.abs(N).max()
    # The tolerance is 1% of each entry's terms, so it allows 0.33 for 1/3 at any scale of N.
    if np.all(abs(N @ N) <= 0.01 * abs(N) @ abs(N)):
        return "N puts the plane on a line, and then sends that line to 0. No number can do that."
    if abs(np.linalg.det(N)) > 0.01 * abs(N[0, 0] * N[1, 1]):
        raise Wrong("Your matrix has rank 2. It flattens nothing, however often it is applied.")
    raise Wrong("Rank 1 is right. But its column space is not the line that it sends to zero.")


@define(
    "2.7",
    "null",
    solution="""
    # The rank is 2, and there are 3 columns. With z = 1, row 2 gives y = -3 and row 1 gives x = 6.
    null = {"dimension": 3 - 2, "vector": [6, -3, 1]}
    """,
    hints=[
        "How many of the columns are independent? The rank and the dimension of the null space add "
        "up to the number of columns.",
        "$Tv = 0$ is two equations in $x$, $y$ and $z$. Choose $z = 1$, and start with the second.",
    ],
)
def check_null_space_dimension_and_vector(answer: Any, expected: Any) -> str:
    answer = parse_named_answers(answer, expected)
    dimension, v = scalar(answer["dimension"], "The dimension"), parse_array(answer["vector"], (3,))
    if dimension != expected["dimension"]:
        mistakes = [
            (2, "That is the rank: the dimension that is kept, not the one that is lost."),
            (0, "Three vectors in a plane cannot be independent, so something is sent to zero."),
        ]
        raise Wrong(
            match_known_mistake(dimension, mistakes)
            or "Find the rank first, and count the columns."
        )
    if not v.any():
        raise Wrong("The zero vector is in every null space. Find another.")
    x, y = image = np.array([[1, 2, 0], [0, 1, 3]]) @ v
    if norm(image) > 0.02 * norm(v):  # allows 1/3 rounded to 0.33
        raise Wrong(f"The dimension is right. But T sends your vector to ({x:z.3g}, {y:z.3g}).")
    return "A matrix with more columns than rows always sends some non-zero vector to zero."
