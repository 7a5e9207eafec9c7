import numpy as np
import pytest
from numpy.testing import assert_allclose

import mfcourse as mf
from mfcourse_cli import notebook_io

PMI = "np.log(C * C.sum() / np.outer(C.sum(1), C.sum(0)))"


def assert_shifted_ppmi(shifted_ppmi):
    C = np.array([[2.0, 0], [0, 8]])  # the expected counts on the diagonal are 0.4 and 6.4
    assert_allclose(shifted_ppmi(C, 2), [[np.log(2.5), 0], [0, 0]])


def assert_embedding_gradient(table_gradient):
    D = np.array([[1.0, 2], [10, 20], [100, 200]])
    assert_allclose(
        table_gradient(np.array([2, 0, 2]), D, 4), [[10, 20], [0, 0], [101, 202], [0, 0]]
    )


def assert_rank_reduction(lower_rank):
    W = np.diag([1.0, 4, 2, 3])
    B, A = lower_rank(W, 3)
    assert (B.shape, A.shape) == ((4, 3), (3, 4))
    assert np.linalg.matrix_rank(W + B @ A) == 1


def assert_lora_training(fit_lora):
    # W = A = X = 1, Y = 3, scale = 2 and rate = 0.1. Step 1 has G = −2, so B = 0.4 and A = 1.
    # Step 2 has G = −1.2, so B = 0.4 + 0.24 and A = 1 + 0.096.
    one = np.ones((1, 1))
    result = fit_lora(one, one, one, 3 * one, 2, 0.1, 2)
    assert_allclose(np.ravel(result), [0.64, 1.096, 1 + 2 * 0.64 * 1.096])


EXPECTED = {
    "17.1": 2.0794415,  # ln 8
    "17.2": assert_shifted_ppmi,
    "17.3": assert_embedding_gradient,
    "17.4": 199,
    "17.5": {"a": True, "b": False, "c": False, "d": True},
    "17.6": assert_rank_reduction,
    "17.7": assert_lora_training,
}


@pytest.mark.parametrize(
    ("name", "answer", "expected_text"),
    [
        ("17.1", "2.08", "Right."),
        ("17.1", "8", "Take its logarithm"),
        ("17.1", "2", "chance would give. Compare"),
        ("17.1", "3", "base 2"),
        ("17.1", "-2.08", "inverted"),
        ("17.2", f"lambda C, b: np.maximum({PMI} - np.log(b), 0)", "Right."),
        ("17.2", f"lambda C, b: np.maximum({PMI}, 0)", "no effect"),
        ("17.2", f"lambda C, b: np.maximum({PMI}, 0) - np.log(b)", "Subtract ln b first"),
        ("17.2", f"lambda C, b: np.maximum({PMI} - b, 0)", "The shift is ln b"),
        ("17.2", f"lambda C, b: {PMI} - np.log(b)", "NaN or inf"),
        ("17.3", "lambda ids, D, n: np.eye(n)[ids].T @ D", "you build X"),
        ("17.3", "lambda ids, D, n: (np.arange(n)[:, None] == ids) @ D", "you build X"),
        ("17.3", "lambda ids, D, n: [D[ids == i].sum(axis=0) for i in range(n)]", "Right."),
        ("17.3", "lambda ids, D, n: np.array([np.bincount(ids, d, n) for d in D.T]).T", "Right."),
        ("17.3", "lambda ids, D, n: np.eye(n)[ids].T @ D / len(ids)", "but that of XᵀD"),
        ("17.4", "200", "exactly as many"),
        ("17.4", "299", "two factors"),
        ("17.4", "100", "90,000"),
        ("17.5", "dict(a=True, b=True, c=False, d=True)", "both gradients"),
        ("17.5", "dict(a=True, b=False, c=True, d=True)", "thin factors"),
        ("17.6", "lambda W, k: (-W[:, :k], np.eye(len(W))[:k])", "Right."),
        ("17.6", "lambda W, k: (-W[:, :k].astype('float32'), np.eye(len(W))[:k])", "Right."),
        ("17.6", "lambda W, k: (-0.999 * W[:, :k], np.eye(len(W))[:k])", "rank 5, not 3"),
        ("17.6", "lambda W, k: (W[:, :k], np.eye(len(W))[:k])", "Check the sign"),
        ("17.6", "lambda W, k: (-W[:, :k], W[:k])", "rank 5, not 3"),
    ],
)
def test_check_gives_expected_feedback(get_verdict_text, name, answer, expected_text):
    assert expected_text in get_verdict_text(name, answer)


@pytest.mark.parametrize(
    ("old", "new", "expected_text"),
    [
        ("np.zeros", "np.ones", "Stage 1 of 3: Before any step"),
        ("(len(W), len(A))", "(len(A), len(W))", "it raised ValueError"),
        ("B - rate", "B + rate", "add the gradient"),
        ("scale * G @ A.T", "G @ A.T", "lacks the factor"),
        (" / len(X)", "", "number of examples"),
        ("rate * gradient_A", "rate * scale * B.T @ G", "before B changes"),
        ("A, W + scale * B @ A", "A, W + B @ A", "`merged` is not"),
        ("A - rate * gradient_A", "A", "Stage 3 of 3: After 2 steps, A"),
        ("scale * B.T @ G", "B.T @ G", "Stage 3 of 3"),
        ("(W + scale * B @ A).T", "W.T", "Stage 3 of 3: After 2 steps, B"),
        ("A = A - rate", "A -= rate", "Only (m + n)k numbers"),
    ],
)
def test_lora_check_reports_failing_stage(old, new, expected_text):
    exercise = mf.exercise("17.7")
    assert old in exercise.code
    assert (
        expected_text
        in exercise.check(exercise.execute_answer(exercise.code.replace(old, new))).message
    )


def test_lora_solution_matches_finite_differences():
    exercise = mf.exercise("17.7")
    fit = exercise.execute_answer(exercise.code)
    rng = np.random.default_rng(0)
    W, start, X, Y = (rng.standard_normal(shape) for shape in [(4, 5), (2, 5), (9, 5), (9, 4)])
    (B, A, _), (next_B, next_A, _) = (fit(W, start, X, Y, 2, 0.01, steps) for steps in (3, 4))

    def compute_loss(B, A):
        return np.sum((X @ (W + 2 * B @ A).T - Y) ** 2) / (2 * len(X))

    dB, dA = 1e-7 * rng.standard_normal(B.shape), 1e-7 * rng.standard_normal(A.shape)
    assert compute_loss(B + dB, A) - compute_loss(B, A) == pytest.approx(
        np.vdot(B - next_B, dB) / 0.01, 1e-4
    )
    assert compute_loss(B, A + dA) - compute_loss(B, A) == pytest.approx(
        np.vdot(A - next_A, dA) / 0.01, 1e-4
    )


@pytest.fixture
def neighbour_explorer():
    P = np.array([[1, 0, 2], [1, 0.5, 2], [1, 0, -2], [0, 1, 0]])
    return mf.explore.word_neighbours(["cat", "dog", "cut", "sky"], P, P)


def test_neighbours_use_k_dimensions_and_exclude_query_word(neighbour_explorer):
    truncated, full = neighbour_explorer.frame(k=2, word=" Cat ").tables
    assert [word for word, _ in truncated.rows] == ["cut", "dog", "sky"]
    assert [word for word, _ in full.rows] == ["dog", "sky", "cut"]


@pytest.mark.parametrize("word", ["", "zebra", "cat dog"])
def test_unknown_word_gives_advice_and_empty_tables(neighbour_explorer, word):
    frame = neighbour_explorer.frame(word=word)
    assert "Type one common word, such as cat" in frame.caption
    assert not any(table.rows for table in frame.tables)


def test_lora_ranks_reports_weight_count_and_accuracy():
    labels, images = np.arange(4), np.zeros((4, 8, 8))
    explorer = mf.explore.lora_ranks(
        {0: 0 * labels, 2: labels % 3}, labels, images, labels, (10, 40)
    )
    assert "100 weights, 25% as many as W has. The accuracy is 75%" in explorer.frame(k=2).caption
    with pytest.raises(ValueError, match="for each image"):
        mf.explore.lora_ranks({1: labels[:3]}, labels, images, labels, (10, 40))


def test_unprinted_results_match_lesson_text():
    namespace = {}
    for cell in notebook_io.read_notebook(
        next(p for p in notebook_io.list_lessons() if p.name[:2] == "17")
    ).cells:
        if cell.cell_type == "code":
            exec(cell.source, namespace)

    explorer = mf.explore.word_neighbours(namespace["words"], namespace["P"], namespace["M"])
    france, high = (dict(explorer.frame(k=20, word=w).tables[0].rows) for w in ("france", "high"))
    assert " ".join(sorted(france)) == "brazil britain china germany japan mexico russia spain"
    assert "low" in high

    def compute_accuracy_percent(matrix):
        return round(100 * namespace["accuracy"](matrix, namespace["Z"], namespace["X_new"]))

    W, full = namespace["W"], compute_accuracy_percent(namespace["W_full"])
    adapted = {
        k: compute_accuracy_percent(W + update) for k, update in namespace["updates"].items()
    }
    assert [adapted[k] for k in (0, 1, 2)] == [54, 80, 91]
    assert round(compute_leading_percentages(np.linalg.svdvals(namespace["W_full"] - W))) == 95
    assert all(full - adapted[k] <= 2 for k in (6, 8, 16, 32))
    assert abs(compute_accuracy_percent(namespace["lora"](0 * W, 8)) - adapted[8]) <= 2


def compute_leading_percentages(spectra, k=8):
    return 100 * np.sum(spectra[..., :k] ** 2, axis=-1) / np.sum(spectra**2, axis=-1)


def test_model_spectra_match_lesson_text():
    spectra = mf.load_model_spectra()
    updates, weights = (
        np.array([spectra[f"query {part}"], spectra[f"value {part}"]])
        for part in ("update", "weights")
    )
    assert updates.shape == weights.shape == (2, 6, 768)
    assert np.all(np.diff([updates, weights]) <= 0)
    update_percentages = np.sort(compute_leading_percentages(updates), axis=None).round()
    weight_percentages = np.sort(compute_leading_percentages(weights), axis=None).round()
    assert update_percentages[[0, -1]].tolist() == [22, 67]
    assert weight_percentages[[0, -2, -1]].tolist() == [5, 13, 25]
    ranks = sum(compute_leading_percentages(updates, k) < 90 for k in range(768))
    assert (ranks.min(), ranks.max()) == (60, 240)
