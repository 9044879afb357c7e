"""Every document of a selection, as the rows that each format of export writes."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial
from typing import NamedTuple

import msgspec

from windvane.models.analysis import Tag
from windvane.models.document import Kind
from windvane.monitor.archive.filters import Verdict
from windvane.monitor.clock import to_datetime
from windvane.monitor.counting.record import Record
from windvane.monitor.insight.documents import Judgement
from windvane.monitor.insight.selection import Selection


class Row(msgspec.Struct, kw_only=True):
    """The columns of an export, in order. The custom fields follow them."""

    time: datetime
    polarity: Verdict
    opinion_score: float | None
    sp_score: float | None
    stars: float | None
    title: str | None
    text: str
    holders: list[str]
    kind: Kind
    lang: str
    source: str | None
    item: str | None
    author: str | None
    url: str | None
    id: str | None
    reach: int
    note: list[str]
    tags: list[Tag]
    ref: str


OFFSET = "utc_offset"
"""One more column, for a format whose times have no zone."""


class Batch(NamedTuple):
    rows: list[Row]
    fields: list[list[str | int | float | None]]
    """For each row, the value of each custom field."""


class Export:
    """Newest first, in constant memory. A document whose text has expired has a row."""

    def __init__(self, selection: Selection) -> None:
        self._selection, self._fields = selection, sorted(selection.store.fields())
        taken = {*Row.__struct_fields__, OFFSET}
        self.fields = [f"field.{name}" if name in taken else name for name in self._fields]
        """A column for each custom field of the service, so that no query changes the schema."""

    def batches(self) -> Iterator[Batch]:
        opinions = self._selection.opinions
        for hits in opinions.pages():
            reach = opinions.reach(hit.group for hit in hits)
            yield from map(partial(self._batch, reach), self._selection.batches(hits))

    def _batch(self, reach: dict[int, int], records: list[Record]) -> Batch:
        return Batch(
            [self._row(record, reach.get(record.group, 1)) for record in records],
            [list(map(record.document.fields.get, self._fields)) for record in records],
        )

    def _row(self, record: Record, reach: int) -> Row:
        topic, document = self._selection.name, record.document
        judged = Judgement.of(record, topic)
        notes = {"text no longer kept": record.expired, "corrected": topic in record.corrections}
        return Row(
            time=to_datetime(record.time),
            polarity=judged.polarity,
            opinion_score=judged.score,
            sp_score=judged.sp_score,
            stars=document.stars,
            title=document.title,
            text=document.text,
            holders=judged.holders,
            kind=document.kind,
            lang=record.analysis.lang,
            source=document.source,
            item=document.item,
            author=document.author,
            url=document.url,
            id=document.id,
            reach=reach,
            note=[words for words, applies in notes.items() if applies],
            tags=record.analysis.tags,
            ref=record.ref.hex(),
        )
