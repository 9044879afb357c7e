"""Tells English and Chinese from each other, and from everything else.

Only good evidence of another language leaves a text unscored: a typo or a short word is English.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import compress
from pathlib import Path

import numpy as np

from windvane.models.arrays import unpack_words
from windvane.models.text.fold import code_points
from windvane.models.text.markup import without_markup
from windvane.models.text.words import Hashes, Indices, Kind, hash_words, kind_table, ranges

WORDS = Path(__file__).with_name("language_words.npz")

_SAMPLE = 1_500
"""Characters of prose that decide."""
_PLAINLY_ENGLISH = [
    f" {word} " for word in ("the", "to", "was", "this", "it", "that", "with", "you", "very")
]
"""The commonest come first."""
_HAN = re.compile("[\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af]+")
_KANA = re.compile("[ぁ-ねは-ゖァ-ヺ]")  # without の, which Chinese borrows
_INFLECTED = re.compile("[\u3400-\u9fff][ぁ-ねは-ゖ]")
_OTHER_SCRIPT = re.compile("[\u0370-\u1dff\u1f00-\u1fff\uac00-\ud7af]{2,}")
_KANJI = (
    "亜悪圧囲壱隠栄営駅円塩応桜仮価絵拡楽覚勧巻寛歓観関顔気帰戯犠拠挙暁駆勲恵掲経継軽鶏撃県倹"
    "剣険圏検権顕験厳広効鉱黒歳済斎剤雑賛歯児実釈収従渋獣縦粛処奨焼乗剰畳縄壌譲醸図粋酔髄専戦"
    "銭繊捜挿巣総騒増蔵臓続対帯滝択沢単団弾遅庁徴聴逓鉄転稲闘徳読弐悩脳廃拝売発髪抜払仏変辺舗"
    "歩毎満黙訳薬揺様謡頼覧竜両猟緑涙塁暦歴戻霊齢錬労録込働"
)
"""Common characters in forms that only Japanese has."""
_JAPANESE_FORM = re.compile(f"[{_KANJI}]")
_ONLY_CHINESE = re.compile("[很這这們们嗎吗啊吧呢沒你]")
_NOT_PLAINLY_CHINESE = re.compile(
    f"[\u0370-\u1fff\u3041-\u30fa\u3131-\u318e\uac00-\ud7afｦ-ﾝ{_KANJI}]"
)
_LATIN_WORD = re.compile("[A-Za-zÀ-ÖØ-öø-ɏḀ-ỿ]+")
_HANDLE = re.compile(r"@\w+", re.ASCII)
_IN_TITLES = frozenset(["of", "the", "and", "in", "for"])
_LETTERS_A_WORD = 4
_TELLING_LETTERS = range(5, 30)
_CHARACTERS_A_WORD = 2
"""An English word says about as much as this many Chinese characters."""
_CHARACTERS_A_NAME = 0.3


def languages(texts: Sequence[str]) -> list[str]:
    """`en`, `zh`, or `und` for another language and for a text with nothing to read.

    >>> languages(["gr8 ap", "iPhone Pro 很好用", "👍", "Très bon produit", "最高です", "..."])
    ['en', 'zh', 'en', 'und', 'und', 'und']
    """
    return [_plain_language(text[:_SAMPLE]) or _weighed_language(text) for text in texts]


def _plain_language(sample: str) -> str | None:
    """Settles most texts by a few searches."""
    extra_bytes = 0 if sample.isascii() else len(sample.encode(errors="replace")) - len(sample)
    if extra_bytes * 8 < len(sample):
        needed = 2 if len(sample) < 400 else 4
        for word in _PLAINLY_ENGLISH:
            needed -= word in sample
            if not needed:
                return "en"
    elif extra_bytes * 3 > len(sample) * 4 and not _NOT_PLAINLY_CHINESE.search(sample):
        return "zh" if _HAN.search(sample) else None
    return None


def _weighed_language(text: str) -> str:
    """Each script is weighed in Chinese characters, for how much of the meaning it carries."""
    prose = without_markup(text[: 20 * _SAMPLE])
    if len(prose) > _SAMPLE:
        prose = " ".join(prose.split())[:_SAMPLE]
    prose = unicodedata.normalize("NFKC", prose)
    words = _LATIN_WORD.findall(_HANDLE.sub("", prose) if "@" in prose else prose)
    if not prose.isascii():
        han = sum(map(len, _HAN.findall(prose)))
        other = sum(map(len, _OTHER_SCRIPT.findall(prose))) * _CHARACTERS_A_WORD / _LETTERS_A_WORD
        if _is_japanese(prose, han):
            han, other = 0, other + han + len(_KANA.findall(prose))
        if (han or other) and max(han, other) >= _weight(words):
            return "zh" if han >= other else "und"
    if words:
        return "und" if _is_foreign(words) else "en"
    return "en" if Kind.EMOJI in kind_table().take(code_points(prose)) else "und"


def _is_japanese(prose: str, han: int) -> bool:
    """By its kana or its forms of characters, unless they are a name within Chinese grammar."""
    kana, forms = len(_KANA.findall(prose)), len(_JAPANESE_FORM.findall(prose))
    by_kana = kana * 4 > han and (kana >= 2 or _INFLECTED.search(prose) is not None)
    if not by_kana and forms * 6 < max(han, 1):
        return False
    return len(_ONLY_CHINESE.findall(prose)) * 8 < kana + forms


def _weight(words: list[str]) -> float:
    """Names of brands and products count for little. They are capitalised, or not English words."""
    if len(words) > 2 and all(word[0].isupper() or word in _IN_TITLES for word in words):
        return len(words) * _CHARACTERS_A_NAME
    english = _english_words()
    opens_sentence = len(words) < 2 or not words[1].istitle()
    plain = [word.lower() for word in words[:opens_sentence]] + words[opens_sentence:]
    meaningful = sum(word in english for word in plain)
    return meaningful * _CHARACTERS_A_WORD + (len(words) - meaningful) * _CHARACTERS_A_NAME


def _is_foreign(words: list[str]) -> bool:
    """Several words of one other language that outnumber the English ones, or a long one."""
    distinct = set(map(str.lower, words))
    native = len(distinct & _english_words())
    if native * 2 >= len(distinct):
        return False
    known, their_languages = _foreign_words()
    hashes = hash_words(list(distinct))
    firsts = np.searchsorted(known, hashes)
    counts = np.searchsorted(known, hashes, "right") - firsts
    if not native:
        foreign = (w for w, count in zip(distinct, counts, strict=True) if count or not w.isascii())
        if 2 * sum(map(len, filter(_is_telling, foreign))) > sum(map(len, distinct)):
            return True
    best = int(np.bincount(their_languages[ranges(firsts, counts)], minlength=1).max())
    best += sum(not word.isascii() for word in compress(distinct, counts == 0))
    return best >= 2 and best > 1.5 * native and best * min(best + 1, 4) >= len(distinct)


def _is_telling(word: str) -> bool:
    """Short words, and English ones that lack a double letter, are in some language by chance."""
    doubled = (word[: at + 1] + word[at:] for at in range(len(word)))
    return len(word) in _TELLING_LETTERS and _english_words().isdisjoint(doubled)


@cache
def _english_words() -> frozenset[str]:
    with np.load(WORDS, allow_pickle=False) as arrays:
        return frozenset(unpack_words(arrays["en"]))


@cache
def _foreign_words() -> tuple[Hashes, Indices]:
    """The telling words of other languages as sorted hashes, and the language of each."""
    with np.load(WORDS, allow_pickle=False) as arrays:
        lists = [hash_words(unpack_words(arrays[name])) for name in arrays if name != "en"]
    hashes = np.concatenate(lists)
    order = np.argsort(hashes)
    return hashes[order], np.repeat(np.arange(len(lists)), list(map(len, lists)))[order]
