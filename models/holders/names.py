"""One tidy name for the many ways in which a holder is written."""

import re
from functools import lru_cache
from typing import NamedTuple

from windvane.models.holders import chinese_words, english_words
from windvane.models.holders.chinese_names import (
    find_name,
    is_proper,
    is_publication,
    is_role,
    is_vague,
)
from windvane.models.holders.english_names import find_person, find_source, is_among
from windvane.models.text.fold import fold

_HAN = re.compile("[\u3400-\u9fff]+")
_OUTLET = re.compile(
    "(?<=..)(?<!官方)(?:(?:官方|[发發])?微[博信]|官[微网網方]|研[报報]|客[户戶]端)$"
)
"""What a body's Weibo account, website or research note says is its own."""
_PUBLICATION = re.compile("《([^《]+)》(?:[记記]者)?$")
_DOUBLE_MARK = re.compile('["“”]')
_INITIAL = re.compile(r"[A-Z]\.?")
_ASIDE = re.compile(r"[,(:;\n]| [-–—]|'s?$|\s(?:who|which|that|[DR]-[A-Z]\S*)(?:\s|$)")
_TRAILING = english_words.LINKS | {"also", "actually", "even", "has", "have", "had"}
_SMALL_WORDS = english_words.LINKS | english_words.PARTICLES
_RANKS = ("Former", "Senior", "Top", "Leading")
_BULLET = re.compile(r"^[^\w《]+|^[①-⑳]|^0\d(?!\d)")
_RELATION = re.compile("^.*(?:股东|股東|[子母]公司|[有营營资資]者|版方)(?=.{4})")
"""It says what a firm is to another, and is no part of its name: 股东远帆集团."""
_MAX_WORDS = 30


class Name(NamedTuple):
    """What a holder is counted under."""

    text: str
    personal: bool
    """It may be a person's name, so that "he" or "she" can stand for it."""
    role: str = ""
    """What introduced it: "Acme spokeswoman", "Mr."."""
    vague: bool = False
    """It means someone else in each text, or no speaker at all: "the mayor", "the box", 报道."""


@lru_cache(maxsize=4096)
def tidy(holder: str) -> Name | None:
    """Without titles and articles, in one letter case and one script. A pronoun has no name.

    >>> [tidy(one).text for one in ("Acme CEO Ana Wu", "DR. WU LIN", "the critics", "鄭凱文")]
    ['Ana Wu', 'Wu Lin', 'Critics', '郑凯文']
    >>> tidy("she") is None, tidy("the mayor").vague
    (True, True)
    """
    return _tidy_chinese(holder) if has_han(holder) else _tidy_english(holder)


def key(name: str) -> str:
    """Equal for spellings that differ only in case, script, width, dots or spacing."""
    return " ".join(fold(name).replace(".", "").split())


def has_han(name: str) -> bool:
    return not name.isascii() and bool(_HAN.search(name))


def _tidy_chinese(holder: str) -> Name | None:
    publication = _PUBLICATION.search(holder)
    outlet = not publication and _OUTLET.search(holder)
    holder = publication[1] if publication else _OUTLET.sub("", _BULLET.sub("", holder))
    nameless = (
        outlet and outlet[0][0] != "官" and len(holder) < 3 and not is_proper(fold(holder))
    )  # 一条微博
    if holder and (nameless or (publication and not is_publication(fold(publication[0])))):
        return Name(holder, False, vague=True)
    holder = holder.removesuffix("们").removesuffix("們").strip()
    folded = fold(holder)
    if not folded or folded in chinese_words.PRONOUNS or folded.endswith(chinese_words.SOMEBODY):
        return None
    simplified = _HAN.sub(lambda run: folded[run.start() : run.end()], holder)
    if not publication and (name := find_name(folded)):
        return Name(simplified[name[0] : name[1]], True, simplified[: name[0]])
    simplified = _RELATION.sub("", simplified)
    personal = not is_role(folded) and "·" in folded
    return Name(simplified, personal, vague=is_vague(folded))


def _tidy_english(holder: str) -> Name | None:
    plain = (
        _DOUBLE_MARK.sub("", holder).replace("’", "'").replace(" 's", "'s").replace("s ' ", "s' ")
    )
    written = _ASIDE.split(plain, 1)[0].strip("'‘ ").split()[:_MAX_WORDS]
    words = _core_words(written)
    if not words or not any(map(str.isalpha, words[-1])) or _is_pronoun(words[-1]):
        return None
    stray = words[0] in english_words.AUXILIARIES or _is_pronoun(words[0])
    if stray and not is_among(words[0], english_words.QUANTITIES):
        return None

    definite = written[0].lower() == "the"
    if definite and " ".join(words).lower() in english_words.PAPERS and words[0].istitle():
        return Name(f"The {words[0]}", False)
    if len(words) == 1 and is_among(words[0], english_words.THINGS):  # "Report: …", "the Post"
        named = definite and words[0].istitle()
        return Name(_one_case(words), False, vague=not named)
    person = find_person(words)
    if person and not (definite and person[0] == 0):
        first, stop = person
        name = words[first:stop]
        if len(name) == 3 and _INITIAL.fullmatch(name[1]) and not _INITIAL.fullmatch(name[0]):
            del name[1]
        return Name(_one_case(name), True, " ".join(words[:first]))
    if len(words) > 1 and words[-1].lower().rstrip(".") in english_words.LEGAL_FORMS:
        del words[-1]
    source = find_source(words)
    return Name(_one_case(source or words), False, vague=not source)


def _core_words(written: list[str]) -> list[str]:
    """Without what only leads into the phrase or out of it, or a capital that means nothing."""
    words = [
        word.lower() if word.istitle() and word.lower() in _TRAILING else word for word in written
    ]
    while words and words != ["A"] and words[0].lower() in english_words.OPENERS:
        del words[0]
    while words and (words[-1] in _TRAILING or words[-1].lower() in english_words.DAYS):
        del words[-1]
    if words[1:] and _is_ordinary(*words[:2]):
        words[0] = words[0].lower()
    return words


def _is_ordinary(first: str, second: str) -> bool:
    """Whether a capital only opens the sentence: "Two Democrats", "New polls", not "New York"."""
    quality = first.lower() in english_words.QUALITIES and (second.islower() or first in _RANKS)
    return quality or is_among(first, english_words.QUANTITIES)


def _is_pronoun(word: str) -> bool:
    return word != "WHO" and word.lower().partition("'")[0] in english_words.PRONOUNS


def _one_case(words: list[str]) -> str:
    shouted = all(word.isupper() and word.isalpha() for word in words) and len(" ".join(words)) > 5
    return " ".join(
        word.title() if shouted else word if place and word in _SMALL_WORDS else _raised(word)
        for place, word in enumerate(words)
    )


def _raised(word: str) -> str:
    return word.capitalize() if word.islower() else word
