"""Stop word lists, and detection of the languages whose lists apply to a collection."""

import re
import unicodedata
from collections import Counter
from functools import cache

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import text as sklearn_text
from stop_words import AVAILABLE_LANGUAGES, get_stop_words

from .words import words_in

# scikit-learn's list lacks the fragments of "we've" and "don't", and has some content words.
_CONTRACTION_FRAGMENTS = (
    "ve ll don didn doesn isn aren wasn weren hasn haven couldn wouldn shouldn does did"
)
ENGLISH = sklearn_text.ENGLISH_STOP_WORDS.union(_CONTRACTION_FRAGMENTS.split()).difference(
    ["bill", "fire", "interest", "mill", "system"]
)

# These lists follow ICU's segmentation, and apply without language detection.
_CHINESE = """
的 了 是 在 和 与 與 及 或 而 但 并 並 也 都 就 还 還 又 再 才 很 更 最 太 不
没 沒 无 無 有 把 被 让 讓 给 給 对 對 从 從 向 到 于 於 为 為 以 由 将 將 会
會 能 要 可 该 該 已 着 著 过 過 得 地 之 其 此 所 者 这 這 那 哪 我 你 您 他
她 它 们 們 个 個 些 每 各 一 两 兩 等 中 上 下 里 裡 来 來 去 说 說 时 時 后
後 如 若 则 則 却 卻 只 用 吗 嗎 呢 吧 啊 我们 我們 你们 你們 他们 他們 她们 它们
自己 我的 他的 她的 这个 這個 那个 那個 这些 這些 那些 这样 這樣 这种 這種 一个 一個
一些 一种 一種 什么 什麼 怎么 怎麼 没有 沒有 不是 就是 都是 也是 还是 還是 但是 可是
因为 因為 所以 因此 如果 虽然 雖然 而且 或者 以及 然后 然後 可以 可能 不能 应该 應該
已经 已經 正在 非常 很多 许多 許多 所有 其他 其中 对于 對於 关于 關於 由于 由於 为了
為了
"""
_JAPANESE = """
私 彼 彼女 的 ください くだ さい あり ある あります ありま ません ました でした でしょう
ている てい いる います される されて できる でき できない なかっ ならない なければ として
について において による により によって に対して という といった ところ これら それら しかし
そして さらに または および すべて とても ながら どうか
"""
_THAI = """
ที่ และ ของ ใน การ ความ เป็น มี ได้ ให้ ไม่ จะ ว่า กับ แต่ หรือ ก็ นี้ นั้น ซึ่ง โดย จาก เพื่อ ไป มา อยู่ แล้ว
ยัง คือ ถึง เมื่อ ถ้า เพราะ จึง ด้วย ต้อง อาจ ถูก อย่าง กว่า มาก ทุก ทั้ง บน ต่อ ตาม กัน อีก ไว้ ทำ เรา เขา ฉัน
ผม คุณ มัน ครับ ค่ะ นะ เลย สำหรับ สามารถ ระหว่าง เกี่ยว เนื่องจาก กำลัง
"""
UNSPACED_STOP_WORDS = frozenset((_CHINESE + _JAPANESE + _THAI).split())
_JAPANESE_PARTICLE = re.compile("[\u3040-\u309f]{1,2}")  # one or two hiragana

_DEFAULT_LANGUAGES = ("english", "russian", "arabic")  # for the scripts with several languages
# Fewer distinct stop words in a document are no evidence of a language: "dog" is one in Danish.
_MIN_DISTINCT_STOP_WORDS = 3


def detect_languages(counts: sparse.csr_array, tokens: np.ndarray) -> dict[str, np.ndarray]:
    """Map each language of a collection to a boolean mask of the documents written in it.

    `counts` is the documents x `tokens` matrix. For each script that it uses, a document gets the
    language with the most distinct stop words in it.
    """
    scripts, presence = np.array([_get_unicode_script(token) for token in tokens]), counts.sign()
    documents_by_language = {}
    for script, lists in _load_stop_word_lists().items():
        if not (uses_script := presence @ (scripts == script) > 0).any():
            continue
        votes = np.column_stack(
            [presence @ _is_in_word_list(tokens, words) for words in lists.values()]
        )
        has_evidence = votes.max(axis=1) >= _MIN_DISTINCT_STOP_WORDS
        candidates = np.union1d(0, votes.argmax(axis=1)[has_evidence])  # 0 is the default language
        tie_break = votes.sum(axis=0) / (votes.sum() + 1)
        best_languages = candidates[(votes + tie_break)[:, candidates].argmax(axis=1)]
        for index in np.unique(best_languages[uses_script]):
            documents_by_language[list(lists)[index]] = uses_script & (best_languages == index)
    return documents_by_language


def find_stop_words(
    counts: sparse.csr_array, tokens: np.ndarray, documents_by_language: dict[str, np.ndarray]
) -> np.ndarray:
    """Return a mask of the `tokens` that mostly occur in documents whose language lists them."""
    listed_counts = sum(
        (documents @ counts) * _is_in_word_list(tokens, _load_stop_words(language))
        for language, documents in documents_by_language.items()
    )
    is_particle = np.array([bool(_JAPANESE_PARTICLE.fullmatch(token)) for token in tokens])
    is_majority = 2 * listed_counts > counts.sum(axis=0)
    return is_majority | is_particle | _is_in_word_list(tokens, UNSPACED_STOP_WORDS)


def _get_unicode_script(token: str) -> str:
    """Return the script of the first character of `token`, such as "LATIN"."""
    return unicodedata.name(token[0], "UNKNOWN").split()[0]


def _is_in_word_list(tokens: np.ndarray, words: frozenset[str]) -> np.ndarray:
    return np.fromiter(map(words.__contains__, tokens), bool, len(tokens))


@cache
def _load_stop_words(language: str) -> frozenset[str]:
    if language == "english":
        return ENGLISH
    # Splitting a phrase would add its content words to the list.
    entries = [entry for entry in get_stop_words(language) if " " not in entry.strip()]
    return frozenset(words_in(" ".join(entries)))


@cache
def _load_stop_word_lists() -> dict[str, dict[str, frozenset[str]]]:
    """Return the stop words by script and language, with each script's default language first."""
    lists: dict[str, dict[str, frozenset[str]]] = {}
    spaced_languages = sorted(set(AVAILABLE_LANGUAGES) - {"chinese", "japanese"})
    for language in dict.fromkeys([*_DEFAULT_LANGUAGES, *spaced_languages]):
        words = _load_stop_words(language)
        script = Counter(map(_get_unicode_script, words)).most_common(1)[0][0]
        lists.setdefault(script, {})[language] = words
    return lists
