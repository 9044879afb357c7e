"""The documents behind a figure: listed a page at a time, or shown in full."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

import msgspec

from windvane.models.analyser import Analyser
from windvane.models.analysis import Polarity, Tag
from windvane.models.errors import InputError
from windvane.models.topics.evaluation import first_match
from windvane.monitor.archive.filters import Verdict
from windvane.monitor.counting.record import Record
from windvane.monitor.counting.sums import MILLION, Standing
from windvane.monitor.insight.quoting import (
    Excerpt,
    Origin,
    evidence_of,
    excerpt,
    explain,
    length_in,
)
from windvane.monitor.insight.selection import Selection

Order = Literal["newest", "positive", "negative"]

_VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
"""By `Standing`."""


class Judgement(NamedTuple):
    """A document's opinion on a topic, as it counts."""

    polarity: Verdict
    score: float | None
    sp_score: float | None
    holders: list[str]

    @classmethod
    def of(cls, record: Record, topic: str) -> "Judgement":
        counted = record.contribution(topic)
        score = counted.score / MILLION if counted.standing < Standing.UNSCORED else None
        holders = dict.fromkeys(name for e in evidence_of(record, topic) for name in e.holders)
        return cls(_VERDICTS[counted.standing], score, counted.sp / MILLION or None, list(holders))


class Listed(Origin):
    """A document with its opinion on the topic. `found` is where `q` stands in the excerpt."""

    polarity: Verdict
    score: float | None
    sp_score: float | None
    correction: Polarity | None
    topics: list[str]
    """All that it is on, each with a verdict of its own."""
    holders: list[str]
    tags: list[Tag]
    fields: dict[str, str | int | float]
    expired: bool
    """Its text is no longer kept."""
    excerpt: Excerpt
    found: tuple[int, int] | None


class DocumentPage(msgspec.Struct):
    """Pass `cursor` back for more, until it is null. `total` is the number of all that match."""

    documents: list[Listed]
    cursor: str | None
    total: int


def documents(
    selection: Selection,
    analyser: Analyser,
    order: Order = "newest",
    limit: int = 50,
    cursor: str | None = None,
) -> DocumentPage:
    after = _read_cursor(cursor) if cursor else None
    hits, total = selection.opinions.page(order, limit + 1, after)
    following = f"{hits[limit - 1].key}_{hits[limit - 1].ref}" if len(hits) > limit else None
    shown = []
    for batch in selection.batches(hits[:limit]):
        explain(analyser, selection.name, batch)
        shown += listed(selection, batch)
    return DocumentPage(shown, following, total)


def document(selection: Selection, analyser: Analyser, ref: bytes) -> Listed | None:
    """One document of the topic, with the whole of its text as the excerpt."""
    record = selection.store.archive.records.by_ref(ref)
    if record is None or not selection.holds(record):
        return None
    explain(analyser, selection.name, [record])
    return listed(selection, [record], len(record.document.text))[0]


def listed(
    selection: Selection, records: Sequence[Record], length: int | None = None
) -> list[Listed]:
    rows, watched = [], selection.store.topics.current().by_table
    for record, reach in zip(records, selection.reach(records), strict=True):
        shown, found = _excerpt(record, selection, length or length_in(record))
        rows.append(
            Listed(
                **msgspec.structs.asdict(Origin.of(record, reach)),
                **Judgement.of(record, selection.name)._asdict(),
                correction=record.corrections.get(selection.name),
                topics=[watched[n].topic.name for n in record.tables.values() if n in watched],
                tags=record.analysis.tags,
                fields=record.document.fields,
                expired=record.expired,
                excerpt=shown,
                found=found,
            )
        )
    return rows


def _read_cursor(cursor: str) -> tuple[int, int]:
    parts = re.fullmatch(r"(-?\d{1,16})_(\d{1,20})", cursor, re.ASCII)
    if not parts or int(parts[2]) >= 2**64:
        raise InputError("`cursor` must be the one that the last page gave")
    return int(parts[1]), int(parts[2])


def _excerpt(
    record: Record, selection: Selection, length: int
) -> tuple[Excerpt, tuple[int, int] | None]:
    """Shows what was searched for, or else the strongest passage."""
    text, filters = record.document.text, selection.spelt_out
    passages = [e for e in evidence_of(record, selection.name) if not e.in_title]
    strongest = max(filter(filters.wants, passages), key=lambda e: abs(e.score), default=None)
    hit = first_match(filters.query, text) if filters.query else None
    around = hit[0] if hit else strongest.start if strongest else 0
    words = [word for passage in passages for word in passage.words]
    shown = excerpt(text, (0, len(text)), words, around, length)
    return shown, hit and (hit[0] - shown.start, min(hit[1], shown.end) - shown.start)
