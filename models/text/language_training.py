"""Derives the word lists that tell English from other languages in Latin letters."""

import unicodedata
from pathlib import Path

from windvane.models.arrays import pack_words, write_arrays

_OTHERS = "ca cs da de es fi fil fr hu id is it lt lv ms nb nl pl pt ro sh sk sl sv tr vi"
_WORDS_A_LANGUAGE = 5_000
_ENGLISH_WORDS, _BORROWED_WORDS = 15_000, 50_000
_FOREIGN_RATIO = 12
"""A word is foreign if it is this many times as frequent in its language as in English."""
_ROMANISED_HINDI = """
    hai hain nahi nahin nhi bahut bohot bhot bahot kya kyu kyun aur mein mera meri mere mujhe hum
    aap yeh ye bhi koi kuch kar karo karna karte karta kiya raha rahi rahe hota hoti hua tha thi
    gaya gya diya liye lekin accha acha achha bekar bakwas paisa paise jyada zyada ka ki ke ko se
    ho wala wale kabhi sabse
"""
"""Common in app reviews, and not among wordfreq's languages."""


def train_language_words(path: Path) -> None:
    """Writes each language's telling words. Needs wordfreq, which the `train` extra installs."""
    import wordfreq

    def unaccented(word: str) -> str:
        return unicodedata.normalize("NFKD", word).encode("ascii", "ignore").decode()

    english = wordfreq.get_frequency_dict("en")
    lists, highest = {"hi": _ROMANISED_HINDI.split()}, dict.fromkeys(english, 0.0)
    for language in _OTHERS.split():
        frequencies = wordfreq.get_frequency_dict(language, "small")
        for word, frequency in frequencies.items():
            highest[word] = max(highest.get(word, 0), frequency)
        lists[language] = sorted(
            {
                spelling
                for word in wordfreq.top_n_list(language, _WORDS_A_LANGUAGE, "small")
                for spelling in (word, unaccented(word))
                if word.isalpha()
                and len(spelling) == len(word) > 1
                and frequencies[word] > _FOREIGN_RATIO * english.get(spelling, 0)
            }
        )
    common = wordfreq.top_n_list("en", _ENGLISH_WORDS)
    lists["en"] = sorted(
        word for word in common if word.isalpha() and english[word] > highest[word]
    ) + sorted(  # an accent is otherwise a sign of another language
        word
        for word in wordfreq.top_n_list("en", _BORROWED_WORDS)
        if word.isalpha() and not word.isascii() and len(unaccented(word)) == len(word) > 4
        if _FOREIGN_RATIO * english[word] > highest[word]
    )
    write_arrays(path, {name: pack_words(words) for name, words in lists.items()})
