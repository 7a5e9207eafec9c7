"""Checks for lesson 10: texts and topics."""

from functools import cache
from typing import Any

import numpy as np
from numpy.linalg import norm

from mfcourse.exercises.answers import (
    call_answer,
    close,
    match_known_mistake,
    parse_array,
    scalar,
    unpack_answer,
)
from mfcourse.exercises.checker import define
from mfcourse.exercises.named_answers import assert_boolean_answers
from mfcourse.exercises.stages import prefix_errors_with_stage
from mfcourse.exercises.verdicts import Wrong
from mfcourse.files.messages import quote_list
from mfcourse.linalg import svd

TARGET_SPEECH = "1942 Roosevelt"


@define(
    "10.1",
    "weight",
    solution="""
    weight = (1 + np.log(2)) * (1 + np.log((1 + 9) / (1 + 3)))  # c = 2, m = 9, d = 3
    """,
    hints=[
        "Read $c$ from one entry of the table, and $d$ from the word's column.",
        "$d$ counts titles, not uses: *system* is used four times, in three titles.",
    ],
)
def check_tf_idf_value(answer: Any, expected: Any) -> str:
    value = scalar(answer)
    if close(value, expected, 0.05):
        return "1.69 × 1.92 = 3.24. The second use adds only 69%, and later ones add less."
    tf, idf = 1 + np.log(2), 1 + np.log(2.5)
    known_mistakes = [
        (tf * tf, "You took d = 4, the number of uses. It is the number of titles with the word."),
        (2 * idf, "You used the count itself. The first factor is 1 + ln c."),
        (idf, "That is the value for one use. Title c4 has the word twice."),
        ((1 + np.log10(2)) * (1 + np.log10(2.5)), "Use the natural logarithm, `np.log`."),
        (tf * (1 + np.log(3)), "Add 1 to both m and d before you divide."),
        (tf * (1 + np.log(13 / 4)), "You took m = 12, the words. It is the number of titles."),
    ]
    raise Wrong(
        match_known_mistake(value, known_mistakes, 0.03)
        or "Find c, m and d, then multiply the two factors."
    )


@define(
    "10.2",
    "similarities",
    solution="""
    def similarities(A, Vt, q, k):
        P, z = A @ Vt[:k].T, Vt[:k] @ q
        return P @ z / (np.linalg.norm(P, axis=1) * np.linalg.norm(z))
    """,
    hints=[
        "The documents' coordinates are $A V_k$ and the query's are $V_k^\\top q$. In code, "
        "$V_k^\\top$ is `Vt[:k]`.",
        "Divide each dot product by the two lengths, both taken in $k$ dimensions. "
        "`norm(P, axis=1)` gives the length of every row.",
    ],
)
def check_lsa_query_similarities(similarities: Any, solution: Any) -> str:
    rng = np.random.default_rng(10)
    for m, n, k in [(6, 9, 2), (8, 5, 3), (4, 7, 3)]:
        A, q = rng.integers(1, 5, (m, n)) ** 2.0, rng.integers(1, 4, n) * 1.0
        U, s, Vt = svd(A)
        actual = parse_array(call_answer(similarities, A, Vt, q, k), (m,), "Your result")
        if close(actual, expected := solution(A, Vt, q, k), 1e-4):
            continue
        P, z = U[:, :k] * s[:k], Vt[:k] @ q
        known_mistakes = [
            (P @ z, "Those are dot products. Divide by the two lengths."),
            (P @ z / (norm(P) * norm(z)), "`norm(P)` is one number. Use `axis=1`, for each row."),
            (expected * norm(z), "Divide by the length of the query's coordinates too."),
            (expected * norm(z) / norm(q), "Take the query's length in k dimensions, not in n."),
            (solution(A, np.eye(n), q, n), "That compares the words themselves: k has no effect."),
            (solution(A, Vt, q, len(s)), "That uses every dimension. Keep only `Vt[:k]`."),
        ]
        cause = (
            match_known_mistake(actual, known_mistakes)
            or "Multiply the documents and the query by the same `Vt[:k]`."
        )
        i = np.abs(actual - expected).argmax()
        raise Wrong(
            f"For k = {k}, row {i} should get {expected[i]:.3f}, not {actual[i]:.3f}. {cause}"
        )
    return "A new document is folded in just like a query, with no new SVD."


@define(
    "10.3",
    "claims",
    solution="""
    claims = {
        "a": True,  # on a line, all directions are the same or opposite
        "b": True,  # each coordinate combines all the words
        "c": False,  # with nothing dropped, the dot products are those of the words: 0
    }
    """,
    hints=[
        "For (a), what can the angle be between two positive numbers on a line? For (b), look at "
        "title c3.",
        "For (c), use $AVV^\\top = A$. What is a row's dot product with a query that "
        "has none of its words?",
    ],
)
def check_lsa_true_false_claims(answer: Any, expected: Any) -> str:
    feedback = {
        "a": "With one coordinate, all positive, what angles are possible?",
        "b": "Title c3 had neither word of its query. What was its cosine at k = 2?",
        "c": "With nothing truncated, A V Vᵀ = A. What is the dot product then?",
    }
    assert_boolean_answers(answer, expected, feedback)
    return (
        "A very small k makes all speeches similar, and the largest k only matches words. "
        "At k = 30 the "
        ""
        "speech of 1996 comes fourth for “internet”, a word that it never uses."
    )


@define(
    "10.4",
    "step",
    solution="""
    def step(A, W, H):
        W = W * (A @ H.T) / (W @ H @ H.T)
        H = H * (W.T @ A) / (W.T @ W @ H)  # with the new W
        return W, H
    """,
    hints=[
        "Both formulas are right. Which $W$ does the update of $H$ use?",
        "Each update corrects the whole error, so together they correct it twice. The second "
        "must use the result of the first.",
    ],
)
def check_nmf_update_step(step: Any, solution: Any) -> str:
    rng = np.random.default_rng(4)
    for m, n, k in [(5, 7, 2), (6, 4, 3)]:
        A, W, H = (0.1 + rng.random(shape) for shape in [(m, n), (m, k), (k, n)])
        new_W, new_H = unpack_answer(call_answer(step, A, W, H), "W, H", "Your result")
        actual = parse_array(new_W, (m, k), "W") @ parse_array(new_H, (k, n), "H")
        W1, H1 = solution(A, W, H)
        H2, W2 = (X.T for X in solution(A.T, H.T, W.T))  # updating H first is also correct
        if close(actual, W1 @ H1, 1e-4) or close(actual, W2 @ H2, 1e-4):
            continue
        symptom = "From A = [4] and W = H = [1], the product WH goes 1, 16, 1, 16, and never to 4."
        known_mistakes = [
            (W1 @ H2, symptom),
            (W1 @ (H * (W1.T @ A) / (W.T @ W @ H)), "Use the new W in the denominator too."),
            (W1 @ H, "H has not changed. Update both factors."),
            (W @ H2, "W has not changed. Update both factors."),
        ]
        raise Wrong(
            match_known_mistake(actual, known_mistakes, 1e-4)
            or "Both formulas were right. Keep them."
        )
    return "As in ALS, the guarantee holds for one factor at a time, with the other fixed."


@define(
    "10.5",
    "theta",
    solution="""
    theta = np.array([3 * 2, 1 * 18]) / 24  # each entry of W times its topic's total, normalised
    """,
    hints=[
        "Each row of $H$ is divided by its total. What must happen to $W$, if "
        "$WH$ is to stay the same?",
        "The totals are 2 and 18. Multiply the row of $W$ by them, and divide by the sum.",
    ],
)
def check_topic_proportions(answer: Any, expected: Any) -> str:
    theta = parse_array(answer, (2,))
    if close(theta, expected, 0.006):
        return "The smaller entry of W gives the larger proportion, so always normalise first."
    known_mistakes = [
        ([0.75, 0.25], "You scaled W alone. First multiply each entry by its topic's total."),
        ([6, 18], "Now divide those two numbers by their sum."),
        ([25, 75], "Those are percentages. Give fractions that add up to 1."),
        ([0.1, 0.9], "Those are the topics' totals alone. Use the document's row of W too."),
        ([27 / 28, 1 / 28], "You divided by the totals. H is divided, so W is multiplied."),
    ]
    raise Wrong(
        match_known_mistake(theta, known_mistakes, 0.006)
        or "How much of the row of W H does each topic supply?"
    )


@cache
def _load_speeches_and_lsa() -> tuple[Any, Any]:
    """Return the shipped speeches and their LSA at k = 30, the search explorer's default."""
    from mfcourse.files.texts import load_texts
    from mfcourse.text import LSA, Corpus

    texts = load_texts()["text"]
    return texts, LSA(Corpus(texts), 30)


@define(
    "10.6",
    "query",
    solution="""
    query = "leyte macarthur"  # an island and a general in the speech of 1945
    """,
    hints=[
        "The speech was given a month after the attack on Pearl Harbor. Which speeches lie near "
        "it, and which of their words does it lack?",
        'Try words of the war in the explorer. `"word" in mf.text.words_in(speeches.text["1942 '
        'Roosevelt"])` tells you whether the speech uses one.',
        '`corpus.top_words(corpus.row(speeches.text["1943 Roosevelt"]), 30)` lists the top '
        "words of the next speech. Try those that the 1942 speech lacks, one at a time.",
    ],
)
def check_query_without_shared_words(query: Any) -> str:
    from mfcourse.text import words_in

    if not isinstance(query, str) or not 1 <= len(words := words_in(query)) <= 3:
        raise Wrong("Give one to three words, in one pair of quotation marks.")
    texts, lsa = _load_speeches_and_lsa()
    if used := sorted(set(words) & set(words_in(texts[TARGET_SPEECH]))):
        raise Wrong(f"The speech uses {quote_list(used)}. Find it with words that it does not use.")
    if not lsa.corpus.matches(query).any():
        raise Wrong("No speech uses any of those words.")
    scores = lsa.search(query)
    cosine = scores[texts.index.get_loc(TARGET_SPEECH)]
    if (position := 1 + np.sum(scores > cosine)) > 1:
        raise Wrong(
            f"It is number {position} in the results; {texts.index[scores.argmax()]} is first."
        )
    return f"It comes first, with a cosine of {cosine:.2f}, although it lacks those exact words."


@define(
    "10.7",
    "stages",
    solution="""
    def tf_idf(counts):
        d = (counts > 0).sum(axis=0)
        tf = (counts > 0) * (1 + np.log(np.maximum(counts, 1)))
        A = tf * (1 + np.log((1 + len(counts)) / (1 + d)))
        return A / np.linalg.norm(A, axis=1, keepdims=True)


    def fit_topics(A, W, H, epochs):
        errors = []
        for _ in range(epochs):
            W = W * (A @ H.T) / (W @ H @ H.T + 1e-12)
            H = H * (W.T @ A) / (W.T @ W @ H + 1e-12)
            errors.append(np.linalg.norm(A - W @ H) ** 2)
        return W, H, errors


    def heaviest_words(H, words, n):
        return [[words[j] for j in np.argsort(-topic)[:n]] for topic in H]


    stages = [tf_idf, fit_topics, heaviest_words]
    """,
    hints=[
        "Stage 1: `(counts > 0).sum(axis=0)` gives $d$ for every word at once. To scale the rows, "
        "divide by `norm(A, axis=1, keepdims=True)`.",
        "Stage 2: repeat your `step` of exercise 10.4, and append the squared error after each.",
        "Stage 3: `np.argsort(-topic)` lists the positions of a row's entries, the largest first.",
    ],
)
def check_topic_model_pipeline(stages: Any, solution: Any) -> str:
    tf_idf, fit_topics, heaviest_words = unpack_answer(stages, "tf_idf, fit_topics, heaviest_words")
    rng = np.random.default_rng(7)
    counts = rng.poisson(0.9, (6, 8)) + np.eye(6, 8, dtype=int)
    A, W, H = solution[0](counts), 0.1 + rng.random((6, 3)), 0.1 + rng.random((3, 8))
    with prefix_errors_with_stage(1, 3):
        _assert_matches_tf_idf(
            parse_array(call_answer(tf_idf, counts), A.shape, "Your result"), A, counts
        )
    with prefix_errors_with_stage(2, 3):
        for epochs in (1, 12):
            _assert_matches_reference_nmf(
                call_answer(fit_topics, A, W, H, epochs), solution[1], A, W, H, epochs
            )
    with prefix_errors_with_stage(3, 3):
        words = np.array(["cat", "dog", "fish", "moon", "rain", "star", "sun", "tree"])
        for n in (3, 2):
            actual, expected = call_answer(heaviest_words, H, words, n), solution[2](H, words, n)
            if not np.array_equal(actual, expected):
                is_reversed = np.array_equal(actual, solution[2](-H, words, n))
                cause = "Those have the smallest entries. " if is_reversed else ""
                raise Wrong(f"{cause}Give a list of n words for each row of H, the top word first.")
    return "That is a whole topic model. Try it on the nine titles, `C` and `counts.columns`."


def _assert_matches_tf_idf(actual: np.ndarray, A: np.ndarray, counts: np.ndarray) -> None:
    """Raise unless `actual` equals `A`, the TF-IDF matrix of `counts`."""
    if np.any(actual[counts == 0]):
        raise Wrong("A count of 0 should get the value 0.")
    if not close(norm(actual, axis=1), np.ones(len(A)), 1e-4):
        raise Wrong("Each row should have length 1.")
    if not close(actual, A, 1e-4):
        raise Wrong(
            "The zeros and the lengths are right, but the values are not. Check that d counts the "
            "documents with the word, that m counts the rows, and that both logarithms are natural."
        )


def _assert_matches_reference_nmf(
    answer: Any, reference_fit: Any, A: np.ndarray, W: np.ndarray, H: np.ndarray, epochs: int
) -> None:
    """Raise unless `answer` matches `reference_fit`, with either factor updated first."""
    new_W, new_H, errors = unpack_answer(answer, "W, H, errors", "Your result")
    actual = parse_array(new_W, W.shape, "W") @ parse_array(new_H, H.shape, "H")
    errors = parse_array(errors, (epochs,), "`errors`")
    W1, H1, errors1 = reference_fit(A, W, H, epochs)
    H2, W2, errors2 = reference_fit(A.T, H.T, W.T, epochs)  # updating H first is also correct
    for product, expected in [(W1 @ H1, errors1), (W2.T @ H2.T, errors2)]:
        if close(actual, product, 1e-4):
            if close(errors, expected, 1e-3):
                return
            cause = match_known_mistake(errors, [(np.sqrt(expected), "Square the norm.")], 1e-3)
            raise Wrong(f"W and H are right. {cause or 'Record the error after each epoch.'}")
    raise Wrong(f"With epochs = {epochs}, W H is wrong. Start from the W and H that you are given.")
