"""Says which firm is meant by "the company", "it" or 该公司, where only one can be."""

import re
from collections.abc import Callable

from windvane.models.holders import chinese_words, english_words
from windvane.models.holders.english_names import is_among, is_class, is_title
from windvane.models.text.fold import fold

_FIRM = "|".join(sorted(english_words.FIRMS))
_DESCRIBED = re.compile(rf"[Tt]he (?:[\w-]+ ){{0,2}}(?:{_FIRM})|[该該]?(?:公司|集[团團])")
_INDEFINITE = re.compile(rf"(?<!, )\b(?:[Aa]n?|[Oo]ne|[Aa]nother) (?:\w+ ){{0,2}}(?:{_FIRM})\b")
_NAME = re.compile(
    r"(?P<aside>\b(?:[Tt]he|[Aa]n?|[Ii]ts|[Ii]n|near|across) )?"
    r"(?P<name>\b[A-Z][\w&]+(?:-[A-Z]\w*| (?:& )?[A-Z][\w&]+)*)"
)
_SHOWS_A_FIRM = re.compile(
    r"(?: ?['’]s)?,? (?:Inc|Corp|Co|Ltd|[Pp]lc|LLC|shares|stock|CEO|chief executive|employees)\b"
)
_BEFORE_A_PLACE = (
    r"\b(?:(?<![Ss]hares )(?<!stake )[Ii]n|near|outside|across|(?:north|south|east|west)ern)"
)
_AGENCY = re.compile(r" \(\w+\) ?[-–—]")
_PRONOUN = re.compile(r" (?:[a-z]+ ){1,5}?(its?|s?he|his|her)\b")
_FIRMS_ENDING = re.compile(r" (?:Inc|Corp|Ltd|Plc|PLC|LLC|Holdings|Motors|Airlines|Airways)$")
_VERB = re.compile(r"\.? (?:[a-z]+ed|said|says|has|had|is|was|will)\b")
_INFLECTED = re.compile(r"[A-Z][a-z]+(?:s|ing|ly|ed)")
_NO_NAMES = (
    english_words.OPENERS | english_words.PRONOUNS | english_words.DATES | english_words.QUALITIES
) | {"last", "today", "april", "may", "june", "august"}
_CHINESE_FIRM = re.compile(
    rf"(?:^|(?<=[\W的，]))([\u3400-\u9fff]{{2,8}}?(?:股份)?有限公司"
    rf"|[\u3400-\u9fff]{{2,4}}?(?:{'|'.join(sorted(chinese_words.TRADES))}|公司))"
)
_ANY_CHINESE_FIRM = re.compile(
    rf"(?:(?:{'|'.join(sorted(chinese_words.TRADES))})+(?:有限)?(?:公司)?|(?<![\W该])公司)"
)
_CHINESE_FUNCTION_WORD = re.compile("[该这那某家的在与和对了是为其据]|上市|有关|相关")
_COUNTED = re.compile("[家些等各某的]")
"""After one of these, 公司 is not the firm that was named."""
_OFTEN = 3
_LEAD = 3
"""The text must name the firm about this many times as often as any other recent name."""
_REACH, _SURVEYED = 600, 4000
"""In characters: how far back the firm is named, and how far around its uses are counted."""

IsPerson = Callable[[str], bool]


def describes_a_firm(holder: str) -> bool:
    return bool(_DESCRIBED.fullmatch(holder))


def last_firm(text: str, stop: int, is_person: IsPerson) -> str | None:
    """The only name so far, or else a firm named of late that the text is mostly about.

    >>> text = "Bolt sued Acme in Leeds. Acme shares fell."
    >>> [last_firm(whole, len(whole), lambda name: False) for whole in (text[:9], text[:24], text)]
    ['Bolt', None, 'Acme']
    """
    text, stop = text[max(stop - _SURVEYED, 0) : stop + _SURVEYED], min(stop, _SURVEYED)
    start = max(stop - _REACH, 0)
    if not text[stop : stop + 1].isascii():
        return (
            None
            if _COUNTED.search(text, max(stop - 1, 0), stop)
            else _last_chinese_firm(text[start:stop])
        )
    if _INDEFINITE.search(text, start, stop):
        return None
    written = {use["name"] for use in _NAME.finditer(text, start, stop) if not use["aside"]}
    uses = {name: _what_follows(name, text) for name in sorted(written) if _is_name(name, text)}
    names = [name for name in uses if not is_person(name) or _is_called_it(uses[name])]
    if not names:
        return None
    firm = max(names, key=lambda name: len(uses[name]))
    if _is_place(firm, uses[firm], text):
        return None
    if len(names) == 1 and not start:
        return None if all(after[:1] in "'’" for after in uses[firm]) else firm
    rivals = [len(uses[name]) for name in names if name.split()[0] != firm.split()[0]]
    leads = len(uses[firm]) > _LEAD * (max(rivals, default=1) - 1) + 1
    return firm if leads and _is_firm(firm, uses[firm]) else None


def opening_body(sentence: str, is_person: IsPerson) -> str | None:
    """What "it" stands for after this sentence, unless that might be a report or a letter."""
    opening = _NAME.match(sentence)
    if not opening or not _VERB.match(sentence, opening.end()):
        return None
    name, words = opening["name"], re.findall("[a-z]+", sentence[opening.end() :].lower())
    if any(is_among(word, english_words.WRITINGS) for word in words) or is_person(name):
        return None
    return name if _is_name(name, sentence) else None


def _is_name(run: str, text: str) -> bool:
    """Not a word that has its capital only from opening a sentence."""
    if run.split()[0].lower() in _NO_NAMES or is_title(run):
        return False
    if _INFLECTED.fullmatch(run) or is_among(run, english_words.THINGS):
        return bool(re.search(rf"[a-z,] {run}\b", text))
    return f" {run.lower()} " not in text


def _what_follows(name: str, text: str) -> list[str]:
    return [text[use.end() : use.end() + 60] for use in re.finditer(rf"{name}\b", text)]


def _is_called_it(following: list[str]) -> bool:
    """Twice at least, and never "he" or "she"."""
    pronouns = [found[1] for found in map(_PRONOUN.match, following) if found]
    return len(pronouns) > 1 and all(pronoun[0] == "i" for pronoun in pronouns)


def _is_surely_a_firm(name: str, following: list[str]) -> bool:
    """By its legal form, its shares or its chief."""
    return bool(_FIRMS_ENDING.search(name)) or any(map(_SHOWS_A_FIRM.match, following))


def _is_place(name: str, following: list[str], text: str) -> bool:
    """A known one, one that something is in or near, or a dateline's."""
    if _is_surely_a_firm(name, following):
        return False
    known = name.rpartition(" ")[2].lower() in english_words.PLACES
    dateline = name.isupper() and _AGENCY.match(following[0])
    return bool(known or dateline or re.search(rf"{_BEFORE_A_PLACE} {name}\b", text))


def _is_firm(name: str, following: list[str]) -> bool:
    """Surely, or as one that often acts and is no people."""
    if _is_surely_a_firm(name, following):
        return True
    if is_class(name) or name.endswith(("an", "ese", "ish")):
        return False
    acts = sum(bool(_VERB.match(after)) for after in following)
    return acts >= _OFTEN or _is_called_it(following)


def _last_chinese_firm(before: str) -> str | None:
    """The one that opens a clause, if no other is spoken of."""
    folded = fold(before)
    named = [
        use for use in _CHINESE_FIRM.finditer(folded) if not _CHINESE_FUNCTION_WORD.search(use[1])
    ]
    if not named:
        return None
    rest = folded.replace(named[-1][1], " ")
    return None if _ANY_CHINESE_FIRM.search(rest) else before[slice(*named[-1].span())]
