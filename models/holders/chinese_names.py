"""Tells what kind of holder a Chinese phrase ends in, and where a person's name stands in it."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise

from windvane.models.holders import chinese_words as words


def _any_of(choices: Iterable[str]) -> str:
    return "|".join(sorted(choices, key=lambda choice: (-len(choice), choice)))


_HAN = "[\u3400-\u9fff]"
_SURNAME = f"(?:{_any_of(words.DOUBLE_SURNAMES)}|[{words.SURNAMES}])"
_DOTTED = f"{_HAN}+(?:-{_HAN}+)?(?:[·・‧]{_HAN}+)+"
_PERSONS = _any_of(words.TITLES | words.PEOPLE)
_ROLE = re.compile(f"(?:{_PERSONS}|{_any_of(words.BODIES)})们?$")
_ROLE_ENDS = frozenset(word[-1] for word in words.TITLES | words.PEOPLE | words.BODIES | {"们"})
"""Few phrases end in one of these, and the others are spared the search."""
_TITLE = re.compile(f"副?(?:{_any_of(words.TITLES)})$")
_AFTER_ROLE = re.compile(f".*(?:{_PERSONS}|事务所) ?({_HAN}{{2,5}}|{_DOTTED}|[a-z ]{{3,}})")
_NAME = re.compile(f"{_SURNAME}{_HAN}{{1,2}}|老{_SURNAME}|[小阿]{_HAN}|{_DOTTED}")
_ONLY_SURNAME = re.compile(f"(?:.*(?:{_PERSONS}))?({_SURNAME})")
_PROPER_TAGS = frozenset(["nr", "nrt", "nrfg", "ns", "nt", "nz", "eng", "j"])
_LONGEST_FIRM, _SHORTEST_DESCRIPTION = 6, 4
_PUBLICATION = re.compile("《.*(?:[报刊网社]|新闻|杂志|消息|财经).{0,2}》(?:记者)?$")
_POINTS_BACK = re.compile(
    "^(?:该|上述|前述|这位|这名|涉事|当地|对方|现场)|(?:报[道导]|会议|发布会|上市公司)$"
)
_DATE = re.compile(r"\d[年月日]")
_FINDINGS = ("研究", "报告", "调查", "民调")
_UNNAMED = re.compile(f"(?:{_SURNAME}某某?|小{_SURNAME})$")
_WHOLE_ALONE = "美中俄日韩英法德台港澳欧省市县区镇村校副前原老女男"
"""Any other lone character at the start of a phrase is likely the end of a longer word."""
_UNNAMED_POST = re.compile(f"(?:副|总|现|前|代理|辩护|官方)?(?:{_any_of(words.TITLES)})")
_NOT_NOUNS = frozenset(["d", "ad", "t", "m", "r", "p", "c", "i", "l", "s", "f"])


def is_role(phrase: str) -> bool:
    """Does it end in a word for people or an organisation: 不少网友, 卫生局?"""
    if phrase[-1:] in _ROLE_ENDS and _ROLE.search(phrase[-6:]):
        return True
    if len(phrase) < 3 or phrase[-1] not in words.BODY_ENDINGS:
        return False
    last, tag = _tagged(phrase)[-1]
    if last == "会":  # 国发会 and 消基会, but not 有人会 or 他却会
        return len(phrase) == 3 and phrase[1] in "发基管考委促"
    return tag[0] in "nj" and (len(last) > 2 or (len(last) == 1 and last != "处"))


def is_vague(phrase: str) -> bool:
    """Does it mean someone else in each text: 该博主, 报道, 副校长?"""
    if phrase in words.VAGUE or _POINTS_BACK.search(phrase) or _DATE.search(phrase):
        return True
    if phrase.endswith(_FINDINGS):
        return not is_proper(phrase)
    return bool(_UNNAMED_POST.fullmatch(phrase)) and phrase not in words.CLASSES


def is_publication(phrase: str) -> bool:
    """Does it end in the title of a newspaper, and not of a law or a film: 《青岚日报》记者?"""
    return bool(_PUBLICATION.search(phrase))


def may_be_a_body(phrase: str) -> bool:
    """A proper noun with no verb or date in it. A lone character may be part of any name."""
    parts = _tagged(phrase)
    last, tag = parts[-1]
    if (len(last) > 1 and tag in _NOT_NOUNS) or _DATE.search(phrase):
        return False
    if len(phrase) == 2 and opens_predicate(phrase):
        return False
    if [tag for _, tag in parts[-2:]] == ["ns", "v"]:  # a place that does something: 中国抓住
        return False
    has_verb = len(phrase) > 4 and any(len(part) > 1 and tag == "v" for part, tag in parts)
    return is_proper(phrase) and not has_verb


def joined_by_and(phrase: str) -> list[tuple[int, int]]:
    """The parts of 王明华和李文静, but the whole of 共和党 or 教育和科学部."""
    ends = accumulate(len(word) for word, _ in _tagged(phrase))
    words = zip(_tagged(phrase), ends, strict=True)
    cuts = [-1, *(end - 1 for (word, _), end in words if word in "和与及"), len(phrase)]
    spans = [(before + 1, stop) for before, stop in pairwise(cuts)]
    parts = (phrase[start:stop] for start, stop in spans)
    named = all(len(p) > 1 and (find_name(p) or is_role(p) or is_proper(p)) for p in parts)
    return spans if named else [(0, len(phrase))]


def noun_phrase_length(phrase: str) -> int:
    """Of the part that a role word heads: 店员 in 后来吃完饭离席店员."""
    firm = phrase.removesuffix("研报")
    if len(firm) <= _LONGEST_FIRM and firm[-2:] in words.TRADES and "家" not in firm[1:]:
        return len(phrase)
    *parts, (head, _) = _tagged(phrase)
    role = _ROLE.search(phrase[-6:])
    length, first = len(head), head
    for part, tag in reversed(parts):
        modifies = tag[0] in "njbal" or tag in ("eng", "vn", "x") or is_role(part)
        modifies |= role is not None and length < len(role[0])
        if not modifies and (len(part) > 1 or tag[0] not in "vt" or part in "问找和与想连"):
            cut = len(first) == 1 and (first not in _WHOLE_ALONE or tag == "s")
            cut &= tag[0] in "sv" or (tag[0] in "dm" and len(part) == 1)
            return length + len(part) * (cut and not (role and length == len(role[0])))
        length, first = length + len(part), part
    return length


def is_proper(phrase: str) -> bool:
    """Does jieba know some part of it as a proper noun?"""
    parts = _tagged(phrase, guess=True)
    return any(tag in _PROPER_TAGS for _, tag in parts) and parts[0][1][0] not in "cdfpr"


def opens_predicate(phrase: str) -> bool:
    """Does it start with a verb, as 视察大坝 does and 态度很差 does not?"""
    first, tag = _tagged(phrase)[0]
    return tag == "v" and first not in ("是", "有")


def names_someone(passage: str) -> bool:
    """Is there a personal name of three characters in it?"""
    parts = _tagged(passage, guess=True)
    pairs = (first + second for (first, _), (second, _) in pairwise(parts) if len(first) == 1)
    guessed = (part for part, tag in parts if tag[:2] == "nr")
    return any(len(name) == 3 and is_personal_name(name) for name in (*guessed, *pairs))


def is_personal_name(phrase: str) -> bool:
    """A surname and a given name that do not make an ordinary word, as 方便 and 高兴 do."""
    if not _NAME.fullmatch(phrase) or phrase[-1] in "的了是也都就还们说不会内人":
        return False
    if phrase[:2] in words.PEOPLE:  # 车主, though 车 is a surname
        return False
    parts = _tagged(phrase)
    first, tag = parts[0]
    if len(phrase) > 4 or len(first) == 1 or first in words.DOUBLE_SURNAMES or tag[:2] == "nr":
        return True
    return len(phrase) == 3 and len(parts) == 2 and tag[0] == "n" and parts[1][1][0] not in "vdf"


@lru_cache(maxsize=4096)
def find_name(phrase: str) -> tuple[int, int] | None:
    """The name that a phrase ends in, without titles, except that 王女士 needs hers.

    >>> find_name("研考会资讯管理处处长李雪津"), find_name("田雨博士"), find_name("不少网友")
    ((10, 13), (0, 2), None)
    """
    if phrase[-1:] in _ROLE_ENDS and (title := _TITLE.search(phrase, max(len(phrase) - 6, 0))):
        before = phrase[: title.start()]
        if surname := _ONLY_SURNAME.fullmatch(before):
            return surname.start(1), len(phrase)
        office = not before or is_role(before) or before.endswith("司")
        return None if office else find_name(before)
    if is_role(phrase):
        return None
    introduced = None if _ROLE_ENDS.isdisjoint(phrase) else _AFTER_ROLE.fullmatch(phrase)
    if introduced and _opens_word(phrase, introduced.start(1)) and _may_be_name(introduced[1]):
        return introduced.span(1)
    if is_personal_name(phrase) or _is_foreign_name(phrase):
        return _description_length(phrase), len(phrase)
    if (
        len(phrase) > 4
        and is_personal_name(phrase[-3:])
        and (phrase[-4] in "人长员师家者官" or is_role(phrase[:-3]))
        and _opens_word(phrase, len(phrase) - 3)
    ):
        return len(phrase) - 3, len(phrase)
    unnamed = _UNNAMED.search(phrase)
    return unnamed.span() if unnamed and _opens_word(phrase, unnamed.start()) else None


def _description_length(name: str) -> int:
    """Of what no list knows as a title before a dotted name: 气候活动家 in 气候活动家安娜·伍德."""
    given, dot, _ = name.partition("·")
    parts = _tagged(given) if dot else ()
    ends = zip(parts, accumulate(len(word) for word, _ in parts), strict=True)
    nouns = (end for (word, tag), end in ends if tag == "n" and len(word) > 1)
    return max((end for end in nouns if _SHORTEST_DESCRIPTION <= end < len(given) - 1), default=0)


def _opens_word(phrase: str, place: int) -> bool:
    """府 opens none in 总统府发布, so no name follows 总统 there."""
    return place in accumulate(len(word) for word, _ in _tagged(phrase))


def _is_foreign_name(word: str) -> bool:
    return len(word) > 2 and [tag[:2] for _, tag in _tagged(word)] == ["nr"]


def _may_be_name(word: str) -> bool:
    """After a title even a common word, or a foreign name, is a name."""
    return bool(_NAME.fullmatch(word)) or is_proper(word)


@lru_cache(maxsize=4096)
def _tagged(phrase: str, guess: bool = False) -> Sequence[tuple[str, str]]:
    """Its words with their parts of speech. `guess` also joins words that jieba does not know."""
    import rjieba  # which loads its dictionary: English texts need not wait for that

    return tuple(rjieba.tag(phrase, guess))
