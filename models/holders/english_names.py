"""Finds the person, the body or the class of people that an English phrase names."""

import re
from itertools import dropwhile, takewhile

from windvane.models.holders import english_words as lists

_MAX_PERSON_WORDS = 4
_MAX_BODY_WORDS = 8
_MAX_MODIFIERS = 3
_COMMON = lists.THINGS | lists.PEOPLE | lists.VOICES
_BEFORE_A_POST = lists.QUALITIES | lists.VOICES | lists.WRITINGS
_NOT_NARROWING = lists.QUALITIES | lists.OPENERS | lists.PRONOUNS
_ISSUED = ("released", "published", "issued", "conducted")
_RANK = re.compile("^(?:vice|ex|then|co)-|-(?:elect|designate|general|in-chief)$")
_POSSESSIVE = re.compile(r"'s?$")
_AFTER_A_HEAD = re.compile(
    "[a-z]{3,}(?:ed|ing)|[a-z]{6,}ly|taken|given|seen|written|familiar|close|like|not|last|this"
)
_BEFORE_A_NAME = re.compile(r"[A-Z][a-z]{5,}ing|.+-(?:based|born)")
"""A capital does not make "Attacking" or "Leeds-born" a given name."""
_PLURAL_PEOPLE = re.compile(r"...+(?:ists|ians)|[A-Z].+(?:ans|is)")


def is_title(word: str) -> bool:
    word = word.lower()
    return (_RANK.sub("", word) if "-" in word else word).rstrip(".") in lists.TITLES


def is_among(word: str, nouns: frozenset[str]) -> bool:
    """In the singular or the plural."""
    return word.lower() in nouns or _is_plural_of(word, nouns)


def find_person(words: list[str]) -> tuple[int, int] | None:
    """Which of the words are a person's name: the last capitalised ones, or "Ana Wu of Acme"."""
    if len(words) == 2 and words[0].lower() in lists.GIVEN_NAMES and is_title(words[1]):
        return (0, 2) if words[1].istitle() else None  # "Tom Judge"
    links = [place for place, word in enumerate(words) if word in lists.LINKS]
    for stop in (*links[:1], len(words)):
        first = stop
        while first and _is_name_word(words[first - 1]):
            first -= 1
        if links and first - 1 in links:
            first += 1  # "Secretary of State Ana Wu"
            fits = stop - first >= 2 and any(map(is_title, words[:first]))
        elif links and first > links[0] and is_among(words[links[0] - 1], lists.VOICES):
            fits = stop - first >= 2 and words[first - 1].islower()  # not "aide to Mayor Ana Wu"
        elif first:
            fits = is_title(words[first - 1]) or stop - first >= 2
        else:
            fits = stop >= 2 or (not links and not words[0].endswith("s"))
        if fits and _may_be_person(words[first:stop]):
            return first, stop
    return None


def find_source(words: list[str]) -> list[str]:
    """The words under which a holder that is no person counts. A mere description has none.

    >>> phrases = "lawyer for Acme", "new report by Acme", "most young voters", "kettle's box"
    >>> [" ".join(find_source(phrase.split())) for phrase in phrases]
    ['Acme lawyer', 'Acme', 'young voters', '']
    """
    if not words:
        return []
    *modifiers, head = core = [words[0], *takewhile(_goes_on, words[1:])]
    rest = words[len(core) :]
    if is_among(head, lists.QUANTITIES) or not any(map(str.isalpha, head)):
        return find_source(rest[1:]) if rest[:1] == ["of"] else []
    if is_class(head):
        return _class_name(modifiers, head, rest)
    if _is_proper(head) and not (is_title(head) or _is_date(head)):
        name = [*_last_name_in(core), *_rest_of_name(rest)]
        return name[-_MAX_BODY_WORDS:] if len(name) > 1 or not is_among(head, _COMMON) else []
    return _by_owner(modifiers, head, rest)


def _class_name(modifiers: list[str], head: str, rest: list[str]) -> list[str]:
    """With the words that narrow it: "Leeds officials" for "some officials in Leeds"."""
    narrowing = list(takewhile(_narrows, reversed(modifiers[-_MAX_MODIFIERS:])))[::-1]
    narrowing = _without_titles(narrowing) or _name_after(rest, ("of", "for", "at", "in", "from"))
    return [*narrowing, head] if narrowing or not is_among(head, lists.RELATIVE) else []


def _by_owner(modifiers: list[str], head: str, rest: list[str]) -> list[str]:
    """A common noun names someone only together with a name: "Acme's lawyer", "Time magazine"."""
    owner = _last_name_in(modifiers)
    between = modifiers[modifiers.index(owner[-1]) + 1 :] if owner else []
    if not all(is_among(word, _BEFORE_A_POST) for word in between):
        owner = between = []
    possessed = bool(owner and _POSSESSIVE.search(owner[-1]))
    owner = _without_titles(owner)
    if is_among(head, lists.WRITINGS):
        if owner and not possessed:
            return [*owner, head] if head in lists.FINDINGS else []
        return owner or _name_after(list(dropwhile(_ISSUED.__contains__, rest)), ("from", "by"))
    if "former" in modifiers or head in lists.FIRMS:
        return []
    head = "spokesperson" if head.lower().startswith("spokes") else head
    if owner and (is_among(head, lists.VOICES) or head in lists.BODIES):
        return [*owner, *between, head]
    owner = _name_after(rest, ("for", "of", "to", "at"))
    return [*owner, head] if owner and is_title(head) else []


def _is_plural_of(word: str, nouns: frozenset[str]) -> bool:
    word = word.lower()
    return word.endswith("s") and not nouns.isdisjoint([word[:-1], word[:-2], f"{word[:-3]}y"])


def is_class(phrase: str) -> bool:
    """Whether it ends in a plural for people."""
    word = phrase.rpartition(" ")[2]
    plural = _is_plural_of(word, lists.PEOPLE) or bool(_PLURAL_PEOPLE.fullmatch(word))
    return plural or word.lower() in lists.CLASSES


def _is_proper(word: str) -> bool:
    return any(map(str.isupper, word))


def _is_date(word: str) -> bool:
    return word.lower().rstrip(".") in lists.DATES


def _is_name_word(word: str) -> bool:
    if is_title(word) or _POSSESSIVE.search(word) or _BEFORE_A_NAME.fullmatch(word):
        return False
    return word in lists.PARTICLES or (word[0].isupper() and not _is_plural_of(word, lists.PEOPLE))


def _may_be_person(name: list[str]) -> bool:
    if not (0 < len(name) <= _MAX_PERSON_WORDS and name[-1][0].isupper()):
        return False
    acronym = name[0].isupper() and len(name[0]) <= 4
    if len(name) == 1 and (acronym or name[0].lower() in lists.PEOPLE or _is_date(name[0])):
        return False
    lower = {word.lower().rstrip(".") for word in name}
    return lower.isdisjoint(lists.BODIES) and lower.isdisjoint(lists.DAYS)


def _goes_on(word: str) -> bool:
    """Whether a word still belongs to the noun phrase, and not to what follows its head."""
    known = word in lists.WRITINGS or word in lists.QUALITIES
    return word not in lists.LINKS and (known or not _AFTER_A_HEAD.fullmatch(word))


def _narrows(modifier: str) -> bool:
    """Whether it makes a class of its own, as "young" does of voters and "leading" does not."""
    empty = modifier in _NOT_NARROWING or is_among(modifier, lists.QUANTITIES)
    return modifier[0].isalpha() and not empty


def _last_name_in(words: list[str]) -> list[str]:
    """The last run of capitalised words."""
    name: list[str] = []
    for word in reversed(words):
        if _is_proper(word) or (name and word == "&"):
            name.insert(0, word)
        elif name:
            break
    return name


def _rest_of_name(words: list[str]) -> list[str]:
    """The "of Commerce" that goes on from "Chamber"."""
    if words[:1] not in (["of"], ["for"], ["and"]):
        return []
    name = list(takewhile(_is_proper, words[1:]))
    return [words[0], *name, *_rest_of_name(words[1 + len(name) :])] if name else []


def _name_after(words: list[str], links: tuple[str, ...]) -> list[str]:
    """The name in "for the Port of Leeds", if the words open with one of these links."""
    if not words or words[0] not in links:
        return []
    linked = words[2:] if words[1:2] == ["the"] else words[1:]
    name = list(takewhile(_is_proper, linked))
    if not name or _POSSESSIVE.search(name[-1]) or _is_date(name[-1]):
        return []
    if len(name) > 1 and find_person(name):
        return _without_titles(name)
    return name + _rest_of_name(linked[len(name) :])


def _without_titles(owner: list[str]) -> list[str]:
    """Ana Wu, of "Mayor Ana Wu's"."""
    owner = [_POSSESSIVE.sub("", word) or word for word in owner]
    titles = [n for n, word in enumerate(owner[:-1]) if is_title(word) and _is_proper(owner[n + 1])]
    return owner[titles[-1] + 1 :] if titles and not is_title(owner[-1]) else owner
