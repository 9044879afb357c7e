"""The documents that a question is about: a topic, a range of time, and filters."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from itertools import chain

from windvane.models.holders.names import key
from windvane.models.holders.spellings import usual_spellings
from windvane.monitor.archive.filters import Filters
from windvane.monitor.archive.opinions import Hit, Opinions, Order
from windvane.monitor.clock import ALL_TIME, Span, to_datetime
from windvane.monitor.counting.record import Record
from windvane.monitor.counting.sums import Figures
from windvane.monitor.store import Store
from windvane.monitor.tables.catalogue import Watched


@dataclass(frozen=True)
class Selection:
    """Asks for its extent and its figures once, so that the parts of one page can share them."""

    store: Store = field(repr=False)
    watched: Watched
    span: Span = ALL_TIME
    filters: Filters = field(default_factory=Filters)

    @property
    def name(self) -> str:
        return self.watched.topic.name

    @cached_property
    def opinions(self) -> Opinions:
        return self._unfiltered.narrowed(self.spelt_out)

    @cached_property
    def spelt_out(self) -> Filters:
        """The filters, with each `holder` in all of that holder's spellings."""
        if not self.filters.holder:
            return self.filters
        asked, usual = set(map(key, self.filters.holder)), self.usual_names
        people = asked | {key(usual[name]) for name in usual if key(name) in asked}
        spellings = [name for name in usual if key(usual[name]) in people]
        return replace(self.filters, holder=[*self.filters.holder, *spellings])

    @cached_property
    def usual_names(self) -> dict[str, str]:
        """The name under which each spelling of a holder counts, whatever the filters."""
        spellings = self._unfiltered.holders() if self.filters else self.spellings
        return usual_spellings({name: pro + con for name, pro, con, *_ in spellings})

    @cached_property
    def spellings(self) -> list[tuple[str, int, int, int, int, int]]:
        return self.opinions.holders()

    @property
    def _unfiltered(self) -> Opinions:
        return self.store.opinions(self.watched.table, self.span)

    @cached_property
    def extent(self) -> Span:
        """The part of the range in which the topic has documents."""
        return self.opinions.extent()

    @cached_property
    def figures(self) -> Figures:
        return Figures.of(self.opinions.sums(self.extent)[0])

    @property
    def texts_from(self) -> datetime | None:
        """Set if some of the range's text before this time has expired, and cannot be searched."""
        since, (start, end) = self.store.texts_from(), self.extent
        return to_datetime(since) if since and start < min(since, end) else None

    def during(self, span: Span) -> "Selection":
        return replace(self, span=span)

    def first(self, order: Order, limit: int, among: Filters | None = None) -> Iterator[Record]:
        opinions = self.opinions.narrowed(among) if among else self.opinions
        return self.records(opinions.first(order, limit))

    def records(self, hits: Iterable[Hit]) -> Iterator[Record]:
        return chain.from_iterable(self.batches(hits))

    def batches(self, hits: Iterable[Hit]) -> Iterator[list[Record]]:
        """The hits' records, without any that have left the topic since they were found."""
        return map(self._held, self.store.archive.records.in_batches(hit[:2] for hit in hits))

    def _held(self, records: list[Record]) -> list[Record]:
        return list(filter(self.holds, records))

    def holds(self, record: Record) -> bool:
        return record.tables.get(self.name) == self.watched.table

    def reach(self, records: Sequence[Record]) -> list[int]:
        """For each document, the size of its reprint group in the topic, itself included."""
        sizes = self.opinions.reach(record.group for record in records)
        return [sizes.get(record.group, 1) for record in records]
