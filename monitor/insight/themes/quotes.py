"""The passages that a selection's themes are shown with."""

from collections.abc import Container, Mapping
from typing import NamedTuple

import msgspec

from windvane.models.analysis import Polarity
from windvane.models.themes.change import Tally
from windvane.models.themes.quoting import JUDGED, QUOTES, Candidate, Scored, quotations
from windvane.monitor.archive.themes import Passage, ThemeRows
from windvane.monitor.clock import ALL_TIME, Span
from windvane.monitor.counting.record import Record
from windvane.monitor.insight.quoting import EXCERPT, Origin
from windvane.monitor.insight.selection import Selection

POLARITIES: dict[str, Polarity] = {each: each for each in ("positive", "negative", "neutral")}
_CANDIDATES = 2 * QUOTES
"""Of each theme. Reading a document is what costs."""
_MOST_CANDIDATES = 30
"""Of a theme for which none of those first few takes its side."""


class Quote(msgspec.Struct):
    text: str
    polarity: Polarity | None
    """Its document's."""
    document: Origin


class Listed(NamedTuple):
    name: str
    tally: Tally


def quotes_of(
    selection: Selection, rows: ThemeRows, shown: Mapping[int, int], themes: Mapping[int, Listed]
) -> dict[int, list[Quote]]:
    """For each of the themes. Under a tag, one whose passages do not bear it is left out."""
    sides = {number: each.tally.sides[0] for number, each in themes.items()}
    typical = _typical(selection, rows, shown, sides)
    offered = _read(selection, typical, sides, JUDGED if selection.filters.tag else _CANDIDATES)
    mute = {n: side for n, side in sides.items() if not any(c.says(side) for c, _ in offered[n])}
    offered |= _read(selection, typical, mute, _MOST_CANDIDATES)
    found, quoted = {}, set[str]()
    for number, (name, tally) in themes.items():
        kept = offered[number]
        chosen = quotations([each for each, _ in kept], tally, name, selection.filters.tag, quoted)
        if chosen or not kept:
            found[number] = [_quote(*kept[place]) for place in chosen]
            quoted.update(kept[place][0].text for place in chosen)
    return found


def _typical(
    selection: Selection, rows: ThemeRows, shown: Mapping[int, int], themes: Container[int]
) -> list[Passage]:
    wanted = {number: into for number, into in shown.items() if into in themes}
    kept = selection.span.within(Span(selection.store.texts_from() or ALL_TIME.start))
    return rows.typical(selection.opinions.during(kept), wanted, _MOST_CANDIDATES) if wanted else []


def _read(
    selection: Selection, typical: list[Passage], sides: Mapping[int, Polarity], most: int
) -> dict[int, list[tuple[Candidate, Record]]]:
    """For each theme in `sides`: the first few passages from its side, and one from each other."""
    passages: dict[int, list[Passage]] = {number: [] for number in sides}
    wanted = (each for each in typical if each.theme in sides)
    for passage in sorted(wanted, key=lambda each: each.polarity != sides[each.theme]):
        own = passages[passage.theme]
        if len(own) < most or all(passage.polarity != each.polarity for each in own):
            own.append(passage)
    documents = {passage.document for own in passages.values() for passage in own}
    records = selection.store.archive.records.records(documents)
    return {
        number: [
            (_candidate(passage, record), record)
            for passage in own
            if (record := records.get(passage.document)) and not record.expired
        ]
        for number, own in passages.items()
    }


def _candidate(passage: Passage, record: Record) -> Candidate:
    whole = Scored.of(record.document, record.analysis, POLARITIES.get(passage.polarity))
    return Candidate(whole, passage.start, passage.end)


def _quote(candidate: Candidate, record: Record) -> Quote:
    return Quote(candidate.text[:EXCERPT], candidate.whole.polarity, Origin.of(record, 1))
