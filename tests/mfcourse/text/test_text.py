import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.linalg import norm
from scipy import sparse
from sklearn.decomposition import NMF

import mfcourse as mf
from mfcourse.text import LSA, Corpus, nmf, update, words_in
from mfcourse.text.words import tokenize_text

LANGUAGES = {  # stop words, and the content words of two topics
    "English": ("the of and in is", "cat dog fur paw tail bark", "sun moon star orbit comet sky"),
    "German": (
        "der die und ist ein",
        "katze hund fell pfote schwanz bellen",
        "sonne mond stern bahn komet himmel",
    ),
    "Hindi": ("का है और में की", "बिल्ली कुत्ता पूँछ पंजा पालतू जानवर", "सूरज चाँद तारा ग्रह आकाश कक्षा"),
}


def generate_documents(language, m, length):
    """Return m documents on alternating topics; half of the tokens in each are stop words."""
    rng = np.random.default_rng(0)
    stop_words, *subjects = (words.split() for words in LANGUAGES[language])
    return [
        " ".join([*rng.choice(stop_words, length), *rng.choice(subjects[i % 2], length)])
        for i in range(m)
    ]


@pytest.fixture(scope="module")
def corpus():
    return Corpus(mf.load_texts()["text"][::6])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("हिन्दी भाषा। தமிழ்", ["हिन्दी", "भाषा", "தமிழ்"]),
        ("Cafe\u0301, l’été—ÜBER", ["café", "été", "über"]),
        ("İstanbul hy\xadphen", ["istanbul", "hyphen"]),
        ("می\u200cروم שָׁלוֹם", ["می\u200cروم", "שָׁלוֹם"]),
        ("**CO2** in_1990, 3rd $x$", ["co2", "in"]),
        ("我们喜欢猫。2020年的经济", ["我们", "喜欢", "猫", "年", "的", "经济"]),
        ("東京のリポジトリとｶﾒﾗ、ＣＯ２", ["東京", "リポジトリ", "カメラ", "co2"]),
        ("แมวชอบกินปลา", ["แมว", "ชอบ", "กิน", "ปลา"]),
        ("inﬂation ﬁscal CO₂ growth¹ Acme™", ["inflation", "fiscal", "co2", "growth", "acme"]),
        (
            "infla-\ntion eco\xad\r\n nomic anti-\nSoviet",
            ["inflation", "economic", "anti", "soviet"],
        ),
        ("[moon](https://a.org/b_(c)) ![sun](img/sun.png) www.a.org", ["moon", "sun"]),
        ('<div class="note">tea&nbsp;caf&eacute;<br/></div><!-- draft -->', ["tea", "café"]),
        ("---\ntitle: Mars\n---\n```python\nrock\n```\n[1]: docs/a.md", ["mars", "rock"]),
        ("if low<high and cost>price", ["if", "low", "high", "and", "cost", "price"]),
        ("ทำงาน", ["ทำงาน"]),
        ("😀𠮷 and手机", ["𠮷", "and", "手机"]),
    ],
)
def test_words_in_tokenizes_text(text, expected):
    assert words_in(text) == expected


UNSPACED = {  # three documents on pets and three on the sky; a noun of each; some stop words
    "Chinese": (
        "我的猫喜欢睡觉，它是很安静的宠物。 我们给猫和狗买了食物，宠物都很高兴。 "
        "这只狗是我的宠物，它在公园里追猫。 我们用望远镜看月亮，也看了行星。 "
        "行星和月亮都在轨道上运动。 天文学家的望远镜发现了一个新的行星。",
        ("宠物", "行星"),
        "的 我们 和 了 都",
    ),
    "Japanese": (
        "私の猫は静かなペットです。 猫と犬に餌をあげました。ペットは元気です。 "
        "この犬は私のペットで、公園で猫と遊んでいます。 望遠鏡で月と惑星を見ました。 "
        "惑星と月は軌道を回っています。 天文学者の望遠鏡が新しい惑星を発見しました。",
        ("ペット", "惑星"),
        "です した ます この 私",
    ),
    "Thai": (
        "แมวของฉันชอบกินปลาและนอนในบ้าน เราให้อาหารแมวและสุนัขที่บ้าน สุนัขของเขาวิ่งกับแมวในสวน "
        "เราใช้กล้องโทรทรรศน์มองดวงจันทร์และดาวเคราะห์ ดาวเคราะห์และดวงจันทร์อยู่ในอวกาศ "
        "กล้องโทรทรรศน์ในอวกาศพบดาวเคราะห์ใหม่",
        ("แมว", "กล้องโทรทรรศน์"),
        "และ ของ ใน เรา",
    ),
}


@pytest.mark.parametrize("language", UNSPACED)
def test_topics_and_search_in_a_script_with_no_spaces(language):
    texts, nouns, stop_words = UNSPACED[language]
    corpus = Corpus(texts.split())
    topics = [corpus.top_words(h, 6) for h in nmf(corpus.A, 2).H]
    assert {tuple(noun in words for noun in nouns) for words in topics} == {(1, 0), (0, 1)}
    assert not set(corpus.words) & set(stop_words.split())
    for noun, expected in zip(nouns, ([1, 1, 1, 0, 0, 0], [0, 0, 0, 1, 1, 1])):
        assert list(LSA(corpus, 2).search(noun) > 0.5) == expected


def test_collocation_becomes_one_word_and_matches_by_segment():
    assert words_in("安裝套件") == ["安裝", "套", "件"]
    corpus = Corpus(["安裝套件，更新套件，移除套件", "下載套件，檢查套件", "望遠鏡", "月亮"])
    assert "套件" in corpus.words and "套" not in corpus.words
    for query in "套件", "套":
        assert list(corpus.matches(query) > 0) == [1, 1, 0, 0]


def test_thai_compound_becomes_one_word():
    planets = [f"{verb}ดาวเคราะห์" for verb in ("พบ", "มอง", "ศึกษา", "สำรวจ", "เห็น")]
    corpus = Corpus([*planets, "แมว", "สุนัข"])
    assert "ดาวเคราะห์" in corpus.words and "เคราะห์" not in corpus.words


def test_unspaced_query_matches_substrings():
    corpus = Corpus(["データベースの本", "データの表", "猫と犬"])
    assert list(corpus.matches("データ") > 0) == [1, 1, 0]


def test_cosines_imports_only_numpy():
    code = "import sys, mfcourse as mf; mf.text.cosines; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"scipy", "sklearn", "pandas", "icu4py"} & set(loaded)


def test_update_matches_scikit_learn():
    A, W, H = (np.random.default_rng(0).random(shape) for shape in [(6, 5), (6, 2), (2, 5)])
    reference = NMF(2, init="custom", solver="mu", max_iter=1, tol=0)
    assert np.allclose(update(A, W, H), reference.fit_transform(A, W=W.copy(), H=H.copy()))


def test_weights_follow_the_formula():
    corpus = Corpus(["the cat cat dog", "the dog fish", "the fish and a cow"])
    assert list(corpus.words) == ["cat", "cow", "dog", "fish"]
    row = np.array([(1 + np.log(2)) * (1 + np.log(4 / 2)), 0, 1 + np.log(4 / 3), 0])
    assert np.allclose(corpus.A.toarray()[0], row / norm(row))
    assert np.allclose(corpus.row("Dog, cat, CAT, zebra"), row / norm(row))


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(("m", "length"), [(2, 40), (4, 30), (8, 8), (60, 12)])
def test_topics_exclude_stop_words(language, m, length):
    corpus = Corpus(generate_documents(language, m, length))
    topics = {frozenset(corpus.top_words(h, 6)) for h in nmf(corpus.A, 2).H}
    assert topics == {frozenset(words.split()) for words in LANGUAGES[language][1:]}


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["12 34", "?!"], "no words left"),
        (["the and of", "it is"], "no words left"),
        (["same words", "same words"], "no words left"),
        (["alone"], "too few"),
        (["cat", None], "string"),
        ("one long text", "list of texts"),
        (pd.DataFrame({"text": ["cat", "dog"]}), "one column"),
    ],
)
def test_corpus_rejects_invalid_texts(texts, message):
    with pytest.raises(ValueError, match=message):
        Corpus(texts)


def test_search_is_the_cosine_in_the_svds_coordinates(corpus):
    Vt = np.linalg.svd(corpus.A.toarray(), full_matrices=False).Vh[:7]
    P, z = corpus.A @ Vt.T, Vt @ corpus.row("gold and silver")
    expected = P @ z / norm(P, axis=1) / norm(z)
    assert np.allclose(LSA(corpus, 12).search("gold and silver", 7), expected)


def test_at_full_rank_search_matches_words(corpus):
    scores, word_scores = LSA(corpus).search("gold"), corpus.A @ corpus.row("gold")
    assert np.allclose(scores / scores.max(), word_scores / word_scores.max())


def test_common_word_counts_only_without_other_matches(corpus):
    lsa = LSA(corpus)
    assert "war" in corpus.common
    token_lists = map(tokenize_text, mf.load_texts().text[::6])
    fractions = np.array(
        [np.isin(tokens, ["war", "wars", "warring"]).mean() for tokens in token_lists]
    )
    scores = lsa.search("War")
    assert np.allclose(scores / scores.max(), fractions / fractions.max())
    assert np.array_equal(lsa.search("gold war"), lsa.search("gold"))


@pytest.mark.filterwarnings("error")
def test_search_with_repeated_and_wordless_documents():
    lsa = LSA(Corpus(["cat dog", "cat dog", "moon star", "42"]))
    assert np.allclose(lsa.search("cat"), [1, 1, 0, 0])
    with pytest.raises(ValueError, match="No word of this search"):
        lsa.search("zebra")


@pytest.mark.parametrize("k", [2, 5, 8])
@pytest.mark.parametrize("solver", ["mu", "cd"])
def test_nmf_reaches_scikit_learns_objective(corpus, k, solver):
    reference = NMF(k, solver=solver, random_state=0, max_iter=2000).fit(corpus.A)
    W, H = nmf(corpus.A, k)
    best = norm(np.linalg.svd(corpus.A.toarray(), compute_uv=False)[k:])
    assert best <= norm(corpus.A - W @ H) <= 1.002 * reference.reconstruction_err_


@given(st.integers(1, 7), st.integers(1, 7), st.integers(0, 999), st.sampled_from([None, 1]))
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_nmf_error_is_monotonic_and_distributions_sum_to_one(m, n, data_seed, seed):
    rng = np.random.default_rng(data_seed)
    A = rng.poisson(0.6, (m, n))
    A[0, 0] = 1
    k = rng.integers(1, min(m, n) + 1)
    fits = [nmf(A, k, steps, tolerance=0, seed=seed) for steps in (1, 2, 3, 20)]
    assert np.all(np.diff([norm(A - W @ H) for W, H in fits]) < 1e-7)
    (W, H), (Phi, Theta) = fits[-1], fits[-1].normalised()
    assert W.min() >= 0 and H.min() >= 0
    assert np.allclose(Phi.sum(axis=0), 1) and np.allclose(Theta.sum(axis=0), 1)
    assert np.allclose(Phi @ Theta * (W @ H).sum(axis=1), (W @ H).T)


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
@pytest.mark.parametrize("matrix_type", [np.asarray, sparse.csr_array, sparse.coo_matrix])
def test_nmf_recovers_planted_parts_at_any_scale(scale, matrix_type):
    rng = np.random.default_rng(0)
    A = (rng.random((30, 3)) ** 4) @ np.kron(np.eye(3), rng.random(8))
    W, H = nmf(matrix_type(A * scale), 3)
    assert norm(A - W / scale @ H) < 0.005 * norm(A)


@pytest.mark.parametrize(
    ("A", "options", "message"),
    [
        ([[1, -1]], {"k": 1}, "negative"),
        ([[0, 0]], {"k": 1}, "positive"),
        ([[1, np.nan]], {"k": 1}, "NaN"),
        ([[1, 2]], {"k": 2}, "k must"),
        ([[1, 2]], {"k": 1, "steps": 0}, "steps must"),
        ([[1, 2]], {"k": 1, "tolerance": np.nan}, "tolerance must"),
    ],
)
def test_nmf_rejects_invalid_arguments(A, options, message):
    with pytest.raises(ValueError, match=message):
        nmf(A, **options)


def find_matching_documents(corpus, query):
    return np.flatnonzero(corpus.matches(query)).tolist()


def test_line_end_hyphen_is_resolved_by_the_vocabulary():
    texts = ["long-\nterm in-\ncome", "a long walk, a term in of-\nfice, income to come", "moon"]
    corpus = Corpus(texts)
    assert "longterm" not in corpus.words
    for query, expected in {"term": [0, 1], "income": [0, 1], "office": [1]}.items():
        assert find_matching_documents(corpus, query) == expected


@pytest.mark.parametrize(
    ("text", "word", "query"),
    [
        ("The planet is in the sky", "planet", "planets"),
        ("The flies are in the sky", "flies", "fly"),
        ("На небе видны звёзды", "звёзды", "звезды"),
        ("На небе видна звезда", "звезда", "звёздами"),
        ("Die Häuser sind in der Stadt und alt", "häuser", "Haus"),
        ("Les chevaux sont dans le pré avec nous", "chevaux", "cheval"),
        ("The café is on the corner", "café", "cafe"),
    ],
)
def test_search_matches_other_forms_and_words_stay_unstemmed(text, word, query):
    corpus = Corpus(["zebra yak", text, "violin cello"])
    assert word in corpus.words
    assert find_matching_documents(corpus, query) == [1]
    assert LSA(corpus).search(query).argmax() == 1


def test_search_matches_numbers_and_rare_words():
    texts = ["moon star", "cat dog"] * 25 + ["moon crash 1929", "dog 19290"]
    corpus = Corpus(texts)
    assert corpus.words.tolist() == ["cat", "dog", "moon", "star"]
    assert find_matching_documents(corpus, "1929") == [50]
    assert find_matching_documents(corpus, "crashes") == [50]
    assert corpus.matches("moon 1929").argmax() == 50


@pytest.mark.parametrize("languages", [("English", "German"), ("German", "Hindi"), LANGUAGES])
def test_multilingual_corpus_excludes_each_languages_stop_words(languages):
    corpus = Corpus([text for name in languages for text in generate_documents(name, 4, 30)])
    assert sorted(corpus.languages) == sorted(name.lower() for name in languages)
    expected = {
        word for name in languages for words in LANGUAGES[name][1:] for word in words.split()
    }
    assert set(corpus.words) == expected


def test_stop_word_of_another_language_is_kept():
    english = ["the war of the roses", "a war and a peace", "the moon"]
    corpus = Corpus([*english, "der Hund und die Katze war da"])
    assert "war" in corpus.words and not {"the", "und"} & set(corpus.words)
    assert "dog" in Corpus(["dog dog dog cat", "moon star"]).words
