"""The strongest passages for and against a topic."""

from collections.abc import Iterator
from typing import NamedTuple, Self
from unicodedata import category

import msgspec

from windvane.models.analyser import Analyser
from windvane.models.analysis import Evidence, Stance, text_of
from windvane.models.text.fold import fold
from windvane.monitor.archive.filters import Filters
from windvane.monitor.archive.opinions import Hit, Order
from windvane.monitor.clock import ALL_TIME, Span
from windvane.monitor.counting.record import Record
from windvane.monitor.insight.quoting import (
    Excerpt,
    Origin,
    evidence_of,
    excerpt,
    explain,
    length_in,
    said,
)
from windvane.monitor.insight.selection import Selection

STANCES: tuple[Stance, Stance] = ("supportive", "non-supportive")

_CANDIDATES_A_QUOTE = 4
_SPARE_CANDIDATES = 3000
_NEAR_REPEAT = 0.6
"""The part of the shorter passage's three-letter runs that the other holds too."""
_BARE = 24
"""Bytes of letters, without repeated words: about five English words, or eight characters."""
_MOST_EMOJI = 2


class Quotation(Excerpt):
    score: float
    stance: Stance
    holder: str | None
    co_holders: tuple[str, ...]
    in_title: bool
    document: Origin


class Sides(msgspec.Struct):
    """Strongest first, without near repeats; one passage for each holder in a document.

    A bare verdict ("Very good!") or a row of emoji is quoted only where too few say more.
    The counts are of all the documents that have a passage on that side.
    """

    supportive: list[Quotation]
    non_supportive: list[Quotation]
    supportive_documents: int
    non_supportive_documents: int


class _Found(NamedTuple):
    record: Record
    passage: Evidence
    letters: str
    bare: bool

    @classmethod
    def of(cls, record: Record, passage: Evidence) -> Self:
        text = said(record.document, passage)
        once = _letters(" ".join(dict.fromkeys(fold(text).split())))
        emoji = sum(category(character) == "So" for character in text)
        bare = len(once.encode()) < _BARE or emoji > _MOST_EMOJI
        return cls(record, passage, _letters(text), bare)


def evidence(selection: Selection, analyser: Analyser, limit: int = 20) -> Sides:
    sides = [_distinct(selection, stance, limit) for stance in STANCES]
    explain(analyser, selection.name, [found.record for side in sides for found in side])
    supportive, non_supportive = (_quotations(selection, side) for side in sides)
    pro, con = (selection.opinions.narrowed(_side(selection, each)).count() for each in STANCES)
    return Sides(supportive, non_supportive, pro, con)


def strongest(selection: Selection, side: int) -> list[str]:
    """The strongest passage for (1) or against (-1), if any. It stands in for a missing theme."""
    found = _distinct(selection, STANCES[side < 0], 1)
    return [said(each.record.document, each.passage) for each in found]


def _side(selection: Selection, stance: Stance) -> Filters:
    """Where holders are asked for, only their own passages are on a side."""
    return Filters(stance=[stance], holder=selection.spelt_out.holder)


def _distinct(selection: Selection, stance: Stance, limit: int) -> list[_Found]:
    chosen: list[_Found] = []
    seen: list[set[str]] = []
    for found in _candidates(selection, stance, limit):
        runs = _runs(found.letters)
        if all(len(runs & other) < _NEAR_REPEAT * min(len(runs), len(other)) for other in seen):
            chosen.append(found)
            seen.append(runs)
            if len(chosen) == limit:
                break
    return sorted(chosen, key=_weakness)


def _candidates(selection: Selection, stance: Stance, limit: int) -> Iterator[_Found]:
    """The strongest first, but the bare ones last."""
    side = _side(selection, stance)
    bare: list[_Found] = []
    for batch in _batches(selection, stance, _CANDIDATES_A_QUOTE * limit):
        found: list[_Found] = []
        for record in selection.records(batch):
            passages = [
                _Found.of(record, passage)
                for passage in evidence_of(record, selection.name)
                if side.wants(passage)
            ]
            passages.sort(key=lambda each: (each.bare, _weakness(each)), reverse=True)
            found += {each.passage.holder: each for each in passages}.values()
        bare += (each for each in found if each.bare)
        yield from sorted((each for each in found if not each.bare), key=_weakness)
    yield from sorted(bare, key=_weakness)


def _batches(selection: Selection, stance: Stance, size: int) -> Iterator[list[Hit]]:
    """The strongest documents; then more, in case those repeat each other or have expired."""
    order: Order = "best" if stance == "supportive" else "worst"
    having = selection.opinions.narrowed(_side(selection, stance))
    yield (strongest := having.first(order, size))
    if len(strongest) == size:
        kept = having.during(
            selection.span.within(Span(selection.store.texts_from() or ALL_TIME.start))
        )
        # Passages of exactly the same score are most likely the same words: read one of each.
        unlike = {hit.key: hit for hit in kept.first(order, _SPARE_CANDIDATES + size)}
        yield list(unlike.values())[: 3 * size]


def _weakness(found: _Found) -> float:
    return -abs(found.passage.score)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, fold(text))) or text


def _runs(letters: str) -> set[str]:
    return {letters[start : start + 3] for start in range(max(len(letters) - 2, 1))}


def _quotations(selection: Selection, side: list[_Found]) -> list[Quotation]:
    reaches = selection.reach([found.record for found in side])
    quotations = []
    for (record, unexplained, *_), reach in zip(side, reaches, strict=True):
        place = (unexplained.in_title, unexplained.start)
        passage = next(
            e for e in evidence_of(record, selection.name) if (e.in_title, e.start) == place
        )
        deciding = max(passage.words, key=lambda word: abs(word.score), default=passage)
        text, span = text_of(record.document, passage), (passage.start, passage.end)
        shown = excerpt(text, span, passage.words, deciding.start, length_in(record))
        quotations.append(
            Quotation(
                **msgspec.structs.asdict(shown),
                score=passage.score,
                stance=passage.stance,
                holder=passage.holder,
                co_holders=passage.co_holders,
                in_title=passage.in_title,
                document=Origin.of(record, reach),
            )
        )
    return quotations
