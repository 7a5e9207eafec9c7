import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import NMF, TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics.pairwise import cosine_similarity

import mfcourse as mf

COUNTS_BY_WORD = (  # one string for each word; the first is "human" and the fourth "user"
    "100100000 101000000 110000000 011010000 011200000 010010000 "
    "010010000 001100000 010000001 000001110 000000111 000000011"
)
NEW_W, NEW_H = "W * (A @ H.T) / (W @ H @ H.T)", "H * (W.T @ A) / (W.T @ W @ H)"


def assert_similarities(similarities):
    rng = np.random.default_rng(0)
    A, q = rng.random((7, 5)), rng.random(5)
    lsa = TruncatedSVD(2, algorithm="arpack").fit(A)
    expected = cosine_similarity(lsa.transform(A), lsa.transform([q]))[:, 0]
    assert_allclose(similarities(A, np.linalg.svd(A).Vh, q, 2), expected)


def fit_reference_nmf(A, W, H, epochs):
    model = NMF(len(H), init="custom", solver="mu", max_iter=epochs, tol=0)
    return model.fit_transform(A, W=W.copy(), H=H.copy()), model.components_


def make_nmf_problem():
    rng = np.random.default_rng(0)
    return [rng.random(shape) for shape in [(6, 5), (6, 2), (2, 5)]]


def assert_nmf_step(step):
    A, W, H = make_nmf_problem()
    for actual, expected in zip(step(A, W, H), fit_reference_nmf(A, W, H, 1), strict=True):
        assert_allclose(actual, expected)


def assert_indirect_query(query):
    texts = mf.load_texts()["text"]
    assert not any(
        re.search(rf"\b{word}\b", texts["1942 Roosevelt"], re.I) for word in query.split()
    )
    corpus = mf.text.Corpus(texts)
    lsa = TruncatedSVD(30, algorithm="arpack").fit(corpus.A)
    q = np.isin(corpus.words, query.split()) * 1.0
    cosines = cosine_similarity(lsa.transform(corpus.A), lsa.transform([q]))
    assert texts.index[cosines.argmax()] == "1942 Roosevelt"


def assert_topic_model(stages):
    tf_idf, fit_topics, heaviest_words = stages
    counts = np.array([[3, 0, 1], [0, 2, 1], [1, 0, 5], [0, 0, 1]])
    assert_allclose(
        tf_idf(counts), TfidfTransformer(sublinear_tf=True).fit_transform(counts).toarray()
    )
    A, W, H = make_nmf_problem()
    products = [np.matmul(*fit_reference_nmf(A, W, H, epochs)) for epochs in (1, 2, 3)]
    W, H, errors = fit_topics(A, W, H, 3)
    assert_allclose(W @ H, products[-1])
    assert_allclose(errors, [np.sum((A - product) ** 2) for product in products])
    assert heaviest_words(np.array([[1, 3, 2], [5, 0, 4]]), "abc", 2) == [["b", "c"], ["a", "c"]]


EXPECTED = {
    "10.1": 3.2445622,  # 1.693147 × 1.916291
    "10.2": assert_similarities,
    "10.3": {"a": True, "b": True, "c": False},
    "10.4": assert_nmf_step,
    "10.5": [0.25, 0.75],
    "10.6": assert_indirect_query,
    "10.7": assert_topic_model,
}
ZERO_GUARD_REASON = "the 1e-12 only prevents 0 / 0, which either sign does"
EQUIVALENT_MUTANTS = {
    "10.7": {
        "W @ H @ H.T + 1e-12 -> W @ H @ H.T - 1e-12": ZERO_GUARD_REASON,
        "W.T @ W @ H + 1e-12 -> W.T @ W @ H - 1e-12": ZERO_GUARD_REASON,
    }
}


@pytest.mark.parametrize(
    ("name", "answer", "expected_text"),
    [
        ("10.1", "3.2", "Right."),
        ("10.1", "2.87", "number of uses"),
        ("10.1", "1.82", "natural logarithm"),
        ("10.1", "3.69", "m = 12"),
        ("10.2", "lambda A, Vt, q, k: mf.text.cosines(A @ Vt[:2].T, Vt[:2] @ q)", "k = 3, row"),
        ("10.2", "lambda A, Vt, q, k: A @ Vt[:k].T @ Vt[:k] @ q", "dot products"),
        ("10.2", "lambda A, Vt, q, k: mf.text.cosines(A, q)", "no effect"),
        (
            "10.2",
            "lambda A, Vt, q, k: mf.text.cosines(A @ (M := Vt[:k].T @ Vt[:k]), M @ q)",
            "Right.",
        ),
        ("10.3", "dict(a=True, b=True, c=True)", "at c"),
        ("10.4", f"lambda A, W, H: ({NEW_W}, {NEW_H})", "1, 16, 1, 16"),
        ("10.4", f"lambda A, W, H: ({NEW_W}, H)", "H has not changed"),
        ("10.4", f"lambda A, W, H: ((H := {NEW_H}), {NEW_W})[::-1]", "Right."),
        ("10.4", f"lambda A, W, H: ((N := {NEW_W}), H * (N.T @ A) / (W.T @ W @ H))", "denominator"),
        ("10.5", "(1 / 4, 3 / 4)", "Right."),
        ("10.5", "[0.75, 0.25]", "W alone"),
        ("10.6", "'Nazis'", 'uses "nazis"'),
        ("10.6", "'tanks planes'", '"tanks"'),
        ("10.6", "'flying'", "Right."),  # the last hint leads to it
        ("10.6", "'airplane bomb liberation'", "Right."),  # the speech has other forms of these
        ("10.6", "'zzzz'", "No speech uses"),
        ("10.6", "'telegraph'", "in the results"),
        ("10.6", "'Hitlerism'", "Right."),
    ],
)
def test_check_gives_expected_feedback(get_verdict_text, name, answer, expected_text):
    assert expected_text in get_verdict_text(name, answer)


@pytest.mark.parametrize(
    ("old", "new", "expected_text"),
    [
        (" + 1e-12", "", "Right."),
        ("return A /", "return ... or A /", "Not answered yet. Stage 1 of 3"),
        ("(counts > 0).sum", "counts.sum", "d counts the documents"),
        ("tf = (counts > 0) *", "tf =", "get the value 0"),
        ("axis=1, keepdims", "axis=0, keepdims", "length 1"),
        ("return W, H, errors", "return W, H, ...", "Right up to stage 1. Stage 2 of 3"),
        (" ** 2", "", "Square the norm"),
        ("range(epochs)", "range(epochs + 1)", "`errors` should be"),
        ("H = H *", "H = H + 0 *", "W H is wrong"),
        ("argsort(-topic)", "argsort(topic)", "Stage 3 of 3: Those have the smallest"),
    ],
)
def test_topic_model_check_reports_failing_stage(old, new, expected_text):
    exercise = mf.exercise("10.7")
    assert old in exercise.code
    assert expected_text in repr(
        exercise.check(exercise.execute_answer(exercise.code.replace(old, new)))
    )


def test_nine_titles_match_published_values():
    C = np.array([list(word) for word in COUNTS_BY_WORD.split()], dtype=int).T
    f = mf.svd(C)
    assert list(f.s.round(2)) == [3.34, 2.54, 2.35, 1.64, 1.50, 1.31, 0.85, 0.56, 0.36]
    assert [round(np.corrcoef(X.T)[0, 3], 2) for X in (C, f.approx(2))] == [-0.38, 0.94]


def test_speech_search_matches_lesson_text():
    speeches = mf.load_texts()
    corpus = mf.text.Corpus(speeches["text"])
    second = mf.text.LSA(corpus, 2).P[:, 1]
    assert round(abs(np.corrcoef(second, speeches["year"])[0, 1]), 2) == 0.92
    search = mf.explore.search(corpus, speeches["year"])
    assert "in 10 of the best 10" in search.frame(k=237, query="pirates").caption
    assert "in 3 of the best 10" in search.frame(k=10, query="pirates").caption
    pirates = search.frame(k=10, query="pirates").tables[0].rows
    assert {int(name.split()[1]) for name, _ in pirates} <= set(range(1817, 1828))
    assert search.frame(query="internet").tables[0].rows[3][0] == "+ 1996 Clinton"
    assert 'first place: "1942 Roosevelt"' in search.frame(query="war").caption
    assert "in 10 of the best 10" in search.frame(query="peace").caption
    assert "flying" in corpus.top_words(corpus.row(speeches.text["1943 Roosevelt"]), 30)


@pytest.fixture
def upload_explorer():
    return mf.explore.own_texts(pd.DataFrame({"text": ["cat dog", "moon star"]}, ["a", "b"]))


def write_documents(directory, files):
    for name, text in files.items():
        (directory / name).write_text(text, encoding="utf-8")
    return str(directory)


@pytest.mark.filterwarnings("error")
def test_upload_explorer_handles_script_missing_from_font(upload_explorer, tmp_path):
    files = {"$x$ & y.txt": "बिल्ली और कुत्ता", "b.md": "सूरज और चाँद", "c.txt": "12", "d.txt": ""}
    upload_explorer.path.value = write_documents(tmp_path, files)
    assert (
        "empty" in upload_explorer.message.value
        and "No words left in &quot;c" in upload_explorer.message.value
    )
    frame = upload_explorer.explorer.frame(query="बिल्ली")
    assert frame.caption == 'Best matches: "$x$ & y".'
    assert any("चाँद, सूरज" in words and name == "b" for _, words, name in frame.tables[0].rows)
    unmatched = upload_explorer.explorer.frame(query="zebra")
    assert "No match" in unmatched.caption and unmatched.tables == frame.tables


def test_upload_explorer_searches_chinese(upload_explorer, tmp_path):
    files = {"宠物.txt": "我们的猫和狗都是宠物。", "天文.txt": "我们用望远镜看月亮和行星。"}
    upload_explorer.show_explorer_for_file(write_documents(tmp_path, files))
    frame = upload_explorer.explorer.frame(query="月亮")
    assert frame.caption == 'Best matches: "天文".'
    assert ["宠物, 狗, 猫", "宠物"] in [row[1:] for row in frame.tables[0].rows]


def test_search_without_match_draws_empty_chart():
    corpus = mf.text.Corpus(["cat dog", "moon star", "cat fish"])
    search = mf.explore.search(corpus, pd.Series([1990, 2000, 2010], list("abc")), query="cat")
    blank, found, missed = (search.frame(query=query) for query in ("", "cat", "zebra"))
    assert missed.caption.startswith('No match for "zebra"') and missed.tables[0].rows == []
    assert missed.picture == blank.picture != found.picture


def test_uploaded_documents_keep_filenames(upload_explorer):
    files = {"<b>.txt": b"apples pears", "two.txt": b"trains buses"}
    upload_explorer._handle_upload(
        {"new": [{"name": name, "content": data} for name, data in files.items()]}
    )
    assert ["apples, pears", "<b>"] in [
        row[1:] for row in upload_explorer.explorer.frame().tables[0].rows
    ]


def test_empty_vocabulary_keeps_previous_explorer(upload_explorer, tmp_path):
    before = upload_explorer.explorer
    upload_explorer.show_explorer_for_file(
        write_documents(tmp_path, {"a.txt": "the and of", "b.txt": "it is"})
    )
    assert "no words left" in upload_explorer.message.value
    assert upload_explorer.explorer is before
