"""Finds Chinese holders by rule: an operator, and the subject of its clause."""

import re
from dataclasses import dataclass
from itertools import dropwhile, pairwise

import numpy as np

from windvane.models.holders import chinese_words as lists
from windvane.models.holders.chinese_names import (
    find_name,
    is_personal_name,
    is_publication,
    is_role,
    joined_by_and,
    may_be_a_body,
    noun_phrase_length,
    opens_predicate,
)
from windvane.models.holders.report import Report
from windvane.models.holders.tagger import sentence_tokens
from windvane.models.text.tokens import Tokens
from windvane.models.text.vocabulary import Vocabulary
from windvane.models.text.words import Flags, Indices, flagged

_BREAKS = frozenset(',。!?;:"、…~—【】[]#|')
_CONTRASTS = frozenset([";", "而", "但", "但是", "不过", "然而", "则", "却", "也"])
_CAUSATIVES = frozenset(["让", "使", "令", "被", "是", "有"])
_LINKING = lists.ADVERBS | {"但", "但是", "不过", "并且"}
_BEFORE_OPERATOR = lists.ADVERBS | {"回复", "补充", "分析", "确认", "突然", "晚", "自", "发"}
_NEVER_LAST = lists.ADVERBS - {"会", "大", "所", "们"}
_EXCHANGES = frozenset(["sh", "sz", "hk"])
"""They end a firm's ticker, in brackets after its name."""
_IN_NAMES = frozenset("于中如时")
_CITING = frozenset(["据", "根据", "在", "依", "按照"])
_AFTER_SOURCE = frozenset(["的", "发布", "公布", "最新"])
_GLUED = frozenset(["明说", "学说", "海说", "雅称", "美称"])
"""jieba cuts 何建明说 as 何/建/明说."""
_TRIGGERS = Vocabulary(sorted(lists.OPERATORS | lists.SOURCE_OPERATORS | _GLUED | {":"}))
_NO_SUBJECT = Vocabulary(
    sorted(lists.AUTHOR | _BREAKS | {"被", "来", "可以", "不是", "要", "能", "没", "想"})
)
_SURE = Vocabulary(sorted(lists.SURE_OPERATORS))
_COMMA = Vocabulary([","])
_PASSED_OVER = Vocabulary(
    sorted(
        lists.ADVERBS | _CONTRASTS - {";"} | {"真的", "只能", "还是", "所以", "是", "整体", "总体"}
    )
)
_AUTHOR = re.compile(f"(?:{'|'.join(sorted(lists.AUTHOR))})(?![国方])")
_NUMBER = re.compile("[0-9一二三四五六七八九十廿]+[日月号]?")
_MAX_CLAUSE_WORDS = 30
_MAX_SUBJECT_WORDS = 8
_MAX_UNKNOWN_NAME = 10
_MAX_JOINT = 11


@dataclass(frozen=True)
class _Subject:
    """Words `first` to `stop`, less some characters at either end that are not the name."""

    first: int
    stop: int
    role: str = ""
    title_length: int = 0


def chinese_reports(tokens: Tokens, chinese: Flags) -> list[Report]:
    """In order. `chinese` says which sentences to read."""
    if not len(triggers := flagged(_TRIGGERS.find(tokens.hashes) > 0)):
        return []
    sentences = tokens.sentence_bounds.searchsorted(triggers, "right") - 1
    kept = chinese[sentences] & _may_have_subject(tokens, triggers, sentences)
    triggers, sentences = triggers[kept], sentences[kept]

    distinct = np.unique(sentences)
    chosen, bounds = sentence_tokens(tokens, distinct)
    words = tokens.spelled(chosen)
    readers = {
        sentence: _SentenceReader(tokens, sentence, words[first:stop])
        for sentence, (first, stop) in zip(
            distinct.tolist(), pairwise(bounds.tolist()), strict=True
        )
    }
    operators = triggers - tokens.sentence_bounds[sentences]
    pairs = zip(sentences.tolist(), operators.tolist(), strict=True)
    return list(filter(None, (readers[sentence].report(operator) for sentence, operator in pairs)))


def _may_have_subject(tokens: Tokens, triggers: Indices, sentences: Indices) -> Flags:
    """Spares the rules most of the 说 and 觉得 of reviews, which follow only adverbs or "I"."""
    before, openings = triggers - 1, tokens.sentence_bounds[sentences]
    for _ in range(3):
        before -= (before >= openings) & (_PASSED_OVER.find(tokens.hashes[before]) > 0)
    preceding = tokens.hashes[before]
    goes_on = (_COMMA.find(preceding) > 0) & (_SURE.find(tokens.hashes[triggers]) > 0)
    return np.asarray((before >= openings) & ((_NO_SUBJECT.find(preceding) == 0) | goes_on))


class _SentenceReader:
    """Is asked about a sentence's operators from left to right."""

    def __init__(self, tokens: Tokens, sentence: int, words: list[str]) -> None:
        self._sentence, self._words = sentence, words
        own = slice(*tokens.sentence_bounds[sentence : sentence + 2].tolist())
        self._starts: list[int] = tokens.starts[own].tolist()
        self._ends: list[int] = tokens.ends[own].tolist()
        self._taken = 0
        """The words up to here belong to an earlier report."""

    def report(self, operator: int) -> Report | None:
        if self._words[operator] in _GLUED:
            self._give_back_character(operator)
        subject = self._subject(operator)
        if subject is None or (self._words[operator] in lists.SHOWING and subject.role):
            return None
        words, starts, ends = self._words, self._starts, self._ends
        between = words[self._taken : subject.first]
        quoted = between.count('"') % 2 == 1
        contrasted = not _CONTRASTS.isdisjoint(between + words[subject.stop : operator])
        closes = words[operator + 1 : operator + 2] in ([], ["。"])
        closes |= not lists.RECEIVING.isdisjoint(between[-1:])
        nested = self._taken > 0 and (quoted or not (contrasted or len(between) > 4))
        self._taken = operator + 1
        return Report(
            sentence=self._sentence,
            start=starts[subject.first] + len(subject.role),
            end=ends[subject.stop - 1] - subject.title_length,
            operator_start=starts[operator],
            operator_end=ends[operator],
            follows_content=closes or (between[:1] == ['"'] and not quoted),
            nested=nested,
            role=subject.role,
        )

    def _give_back_character(self, operator: int) -> None:
        character, self._words[operator] = self._words[operator][0], self._words[operator][1:]
        self._words[operator - 1] += character
        self._starts[operator] += 1
        self._ends[operator - 1] = self._starts[operator]

    def _subject(self, operator: int) -> _Subject | None:
        words, word = self._words, self._words[operator]
        opening = self._clause_opening(operator)
        if word == ":":
            return self._headline_subject(operator) if opening == 0 else None
        if word in lists.SOURCE_OPERATORS and words[opening] in _CITING:
            return self._cited(opening, operator)
        clause = words[opening:operator]
        following = words[operator + 1 : operator + 2]
        if word not in lists.OPERATORS or not lists.NOT_AFTER_OPERATOR.isdisjoint(following):
            return None
        if opening and words[opening - 1] in lists.URGING:
            return None
        if word[0] == "宣" and not lists.OUTCOMES.isdisjoint(words[operator + 1 : operator + 3]):
            return None
        if not lists.RECEIVING.isdisjoint(clause) and (giver := self._giver(operator)):
            return giver
        if words[operator - 1] in ("的", "之") or not lists.AUTHOR.isdisjoint(clause[:2]):
            return None
        if _LINKING.issuperset(clause):
            return self._earlier_subject(opening) if word in lists.SURE_OPERATORS else None

        stops = self._subject_stops(opening, operator)
        phrases = [(self._phrase_opening(opening, stop), stop) for stop in stops]
        phrases = [
            (first, stop)
            for first, stop in phrases
            if first == opening or words[first - 1] not in lists.PREPOSITIONS
        ]
        for first, stop in reversed(phrases):
            if holder := self._holder(first, stop):
                return holder
        if phrases and self._opens_with_subject(opening) and self._surely_reports(operator):
            return self._holder(*phrases[-1], any_noun=True)
        return None

    def _cited(self, opening: int, operator: int) -> _Subject | None:
        """青岚社 in 据青岚社发布的消息, and in 据青岚社北京3日报道, where a dateline follows it."""
        words, stop = self._words, operator
        while stop > opening + 1 and words[stop - 1] in _AFTER_SOURCE:
            stop -= 1
        while stop > opening + 1 and (words[stop - 1] in "月日" or words[stop - 1].isdigit()):
            stop -= 1
        if stop < operator and stop > opening + 2 and words[stop - 2].endswith("社"):
            stop -= not is_role(words[stop - 1])
        return self._holder(opening + 1, stop, any_noun=words[opening] != "在")

    def _giver(self, operator: int) -> _Subject | None:
        """商户 in 遭到商户的强烈反对."""
        words, first, stop = self._words, operator, operator
        while words[first - 1] not in lists.RECEIVING:
            first -= 1
        while stop > first and (words[stop - 1] == "的" or words[stop - 1] in lists.ADVERBS):
            stop -= 1
        start = self._phrase_opening(first, stop)
        plain = lists.PREPOSITIONS.isdisjoint(words[first:start])
        return self._holder(start, stop) if plain else None

    def _earlier_subject(self, opening: int) -> _Subject | None:
        """王明华 in 王明华视察大坝，并表示…: it opens the clause before, and a verb follows."""
        words, comma = self._words, opening - 1
        if self._taken or comma < 2 or words[comma] != ",":
            return None
        first = self._clause_opening(comma)
        if first and words[first - 1] != ",":
            return None
        for stop in range(first + 1, min(first + _MAX_SUBJECT_WORDS, comma)):
            if words[stop - 1] in lists.NOT_IN_A_HOLDER:
                break
            rest = dropwhile(lists.ADVERBS.__contains__, words[stop:comma])
            following = next(rest, "是")
            if following in lists.CIRCUMSTANCES or opens_predicate(following):
                subject = self._holder(first, stop)
                if subject and subject.first == first:
                    return subject
            named = is_personal_name("".join(words[first:stop])[-3:].rjust(3))
            if named and not is_role(words[stop]):
                break
        return None

    def _headline_subject(self, colon: int) -> _Subject | None:
        """罗小曼：…, but not a review's 汤头：偏咸 or 服务员：态度好."""
        phrase = "".join(self._words[:colon])
        if len(self._words) < colon + 5 or not (len(phrase) > 2 or is_role(phrase)):
            return None
        return (
            None if phrase.endswith(lists.CREDITS) or "的" in phrase[2:] else self._holder(0, colon)
        )

    def _clause_opening(self, operator: int) -> int:
        opening, limit = operator, max(self._taken, operator - _MAX_CLAUSE_WORDS)
        while opening > limit and self._words[opening - 1] not in _BREAKS:
            opening -= 1
        return opening

    def _subject_stops(self, opening: int, operator: int) -> list[int]:
        """Where a subject may end, from the right: only adverbs and circumstances follow it."""
        stops, bracketed = [operator], False
        for place in range(operator - 1, opening, -1):
            word = self._words[place]
            if bracketed or (word == ")" and "(" in self._words[opening + 1 : place]):
                bracketed = word != "("
                if stops[-1] == place + 1:
                    stops[-1] = place
                continue
            if word in _CAUSATIVES:
                break
            adverb = word in _BEFORE_OPERATOR or _NUMBER.fullmatch(word) is not None
            adverb &= word != "大" or place + 1 == operator  # 大赞, but 恒大公告
            if word in lists.CIRCUMSTANCES or (adverb and stops[-1] == place + 1):
                stops.append(place)
        return stops

    def _phrase_opening(self, opening: int, stop: int) -> int:
        """A name is taken whole, even with a particle in it: 于文华, 王志中."""
        first = stop
        for size in range(2, min(stop - opening, 3) + 1):
            parts = self._words[stop - size : stop]
            name = "".join(parts)
            if len(name) == 3 and not _IN_NAMES.isdisjoint(parts) and is_personal_name(name):
                first = stop - size
        while first > opening and not self._is_outside(first - 1, stop):
            first -= 1
        clipped = first + 1 < stop and self._words[first + 1] in lists.TRADES
        if clipped and first > opening and len(self._words[first - 1] + self._words[first]) == 2:
            first -= 1  # a firm's own name has two characters at least: 中泰证券
        return first

    def _is_outside(self, place: int, stop: int) -> bool:
        """Whether a word is before the phrase. A space ends a headline, unless after a title."""
        word = self._words[place]
        if word in lists.NOT_IN_A_HOLDER:
            return True
        if place + 1 == stop or self._ends[place] == self._starts[place + 1]:
            return False
        return not (word.isascii() or self._words[place + 1].isascii() or word in lists.TITLES)

    def _opens_with_subject(self, opening: int) -> bool:
        """Not after another operator, nor in 对…表示赞赏, where the phrase is what is judged."""
        fresh = opening == 0 or self._words[opening - 1] in _BREAKS
        return fresh and self._words[opening] != "对"

    def _surely_reports(self, operator: int) -> bool:
        """说 means much else besides, but not before a pause."""
        word, following = self._words[operator], self._words[operator + 1 : operator + 2]
        return word in lists.SURE_OPERATORS or (word == "说" and following in ([","], [":"]))

    def _holder(self, first: int, stop: int, any_noun: bool = False) -> _Subject | None:
        words = self._words[first:stop]
        phrase = "".join(words)
        if not words or words[-1] in _NEVER_LAST or _AUTHOR.search(phrase):
            return None
        if phrase.endswith("没有人") or phrase in _EXCHANGES:
            return None
        if "》" in words and "《" not in words:
            opened = "《" in self._words[max(stop - _MAX_CLAUSE_WORDS, 0) : first]
            return self._holder(first - 1, stop, any_noun) if opened else None
        if words[-1] in lists.PRONOUNS:
            return _Subject(stop - 1, stop)
        if name := find_name(phrase):
            if not name[0] and first and self._words[first - 1] in ("这", "那"):  # 这段经历
                return None
            if self._ends[stop - 1] - self._starts[first] == len(phrase):
                return _Subject(first, stop, phrase[: name[0]], len(phrase) - name[1])
            return _Subject(first, stop)
        if "《" in words and (is_publication(phrase) or is_role(phrase)):
            return _Subject(first + words.index("《"), stop)
        if is_role(phrase):
            joint = len(phrase) <= _MAX_JOINT and len(joined_by_and(phrase)) > 1
            firms = joint and phrase.endswith(tuple(lists.TRADES))
            length = len(phrase) if firms else noun_phrase_length(phrase)
            while len("".join(self._words[first + 1 : stop])) >= length:
                first += 1
            return _Subject(first, stop)
        unknown = any_noun and 2 <= len(phrase) <= _MAX_UNKNOWN_NAME
        return _Subject(first, stop) if unknown and may_be_a_body(phrase) else None
