"""The alerts that some documents would have raised, with no store."""

from array import array
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from itertools import chain, repeat

import numpy as np
from msgspec.structs import replace

from windvane.models.topics.topic import ALL, Topic
from windvane.monitor.alerts import wording
from windvane.monitor.alerts.alert import Alert
from windvane.monitor.alerts.detectors.suite import Suite, outcomes
from windvane.monitor.alerts.detectors.themes import all_new_complaints, complaints_of, may_complain
from windvane.monitor.alerts.explain import Explainer
from windvane.monitor.alerts.spool import Spool
from windvane.monitor.clock import Span
from windvane.monitor.counting.carriers import Member, reprints_among
from windvane.monitor.counting.changes import Changes, Ledger
from windvane.monitor.counting.facts import Facts, in_order, name_hash, packed, select, unpacked
from windvane.monitor.counting.identity import Entry, new_entry, short
from windvane.monitor.counting.imports import Overlap
from windvane.monitor.counting.record import ALL_TABLE, Record
from windvane.monitor.counting.sums import Standing
from windvane.monitor.events import Analysed, Place, Rejection

_PAGE = 5000


class Backtest:
    """Only the facts are in memory. Close it to remove its temporary files."""

    def __init__(self, topics: Sequence[Topic]) -> None:
        self.names: dict[int, str | None] = {}
        """Items and sources, by the hash that facts carry."""
        self.refused: list[tuple[Place, str]] = []
        self._topics = {topic.name: topic for topic in (Topic(ALL), *topics)}
        self._tables = {name: table for table, name in enumerate(self._topics)}
        self._past, self._next_number = _Past(), 0
        self._overlaps: defaultdict[str, Overlap] = defaultdict(Overlap)
        self._replaced: list[int] = []
        self._facts: defaultdict[int, bytearray] = defaultdict(bytearray)
        self._groups: defaultdict[int, array[int]] = defaultdict(lambda: array("Q"))
        """The reprint group of each of those facts."""

    def add(self, batch: Sequence[Analysed | Rejection]) -> None:
        """The service's rules cost time, so a review whose id is new is simply kept."""
        others = []
        for analysed in batch:
            if isinstance(analysed, Rejection):
                self.refused.append((analysed.place, analysed.reason))
                continue
            record = Record.of(analysed, self._tables)
            if record.document.kind == "news" or self._past.entries.get(ref := record.ref):
                others.append((analysed, self._tables))
                continue
            record.number, self._next_number = self._next_number, self._next_number + 1
            self._past.entries[ref] = replace(
                new_entry(analysed.arrival), documents=[record.number]
            )
            self._keep(record, ref)

        changes = Changes(self._past, self._next_number)
        changes.apply(others, self._overlaps, list)
        changes.join_stories()
        self._next_number = changes.next_number
        self.refused += [(each.place, each.reason) for each in changes.rejections]
        self._replaced += changes.before
        for ref, entry in changes.ledger.items():
            self._past.entries[ref] = entry
        for record in changes.after.values():
            self._keep(record, record.ref)

    def finish(self) -> dict[str, Facts]:
        """Each topic's facts in time order, with the reprints marked. No more can be added."""
        return {name: self._counted(table) for name, table in self._tables.items()}

    def alerts(self, topic: str, facts: Facts) -> list[Alert]:
        """Each as it stands after the last of a topic's facts, oldest first."""
        definition, suite = self._topics[topic], Suite()
        explainer = Explainer(definition, history := _History(self, facts))
        findings = (found for page in history.forward() for found in suite.update(page, definition))
        alerts = [explainer.explain(finding)[0] for finding in outcomes(findings)]
        unhappy = chain.from_iterable(map(history.documents, map(may_complain, history.forward())))
        for found in all_new_complaints(complaints_of(unhappy, definition), definition):
            alerts.append(explainer.explain_complaint(found)[0])
        return sorted(alerts, key=lambda alert: alert.time)

    def document(self, number: int) -> Record:
        return self._past.kept[number]

    def close(self) -> None:
        self._past.entries.close()
        self._past.kept.close()

    def _counted(self, table: int) -> Facts:
        facts = unpacked(self._facts.pop(table, b""))
        groups = np.array(self._groups.pop(table, []), np.uint64)
        current = ~np.isin(facts["document"], self._replaced)
        facts, groups = select(facts, current), groups[current]

        _, numbers, sizes = np.unique(groups, return_inverse=True, return_counts=True)
        shared = (groups != 0) & (sizes[numbers] > 1)
        columns = (groups, facts["time"], facts["ref"], facts["document"])
        members = map(Member, repeat(table), *(column[shared].tolist() for column in columns))
        reprints = reprints_among(members)
        copies = np.isin(facts["document"], list(reprints))
        facts["standing"][copies] = Standing.REPRINT
        facts["score"][copies] = facts["sp"][copies] = 0
        return in_order(facts)

    def _keep(self, record: Record, ref: bytes) -> None:
        number, document = record.number, record.document
        self._past.kept[number] = record
        if document.kind == "news":
            self._past.news[record.group] = number
        for contribution, _ in record.contributions():
            self._facts[contribution.table] += packed(short(ref), number, document, contribution)
            self._groups[contribution.table].append(record.group)
        self.names |= {name_hash(name): name for name in (document.item, document.source)}


def events(alerts: Sequence[Alert]) -> list[Alert]:
    """In time order: each alert as firing, and once more as resolved if it was."""
    fired = map(wording.as_fired, alerts)
    return sorted([*fired, *(a for a in alerts if a.resolved_at)], key=_happened)


def _happened(alert: Alert) -> datetime:
    return alert.resolved_at or alert.time


class _Past:
    """What the counting rules read in place of the archive."""

    def __init__(self) -> None:
        self.entries: Spool[Entry | str | None] = Spool(Entry | str)  # type: ignore[arg-type]
        self.kept = Spool(Record)
        self.news: dict[int, int] = {}
        """The number of an article in each reprint group."""

    def ledger(self, refs: Collection[bytes]) -> Ledger:
        return {ref: entry for ref in refs if (entry := self.entries.get(ref))}

    def records(self, numbers: Collection[int]) -> dict[int, Record]:
        return {number: self.kept[number] for number in numbers}

    def leaders(self, groups: Collection[int], besides: Collection[int]) -> list[Member]:
        """Only to compare a story with. Which member carries the opinion is settled at the end."""
        return [Member(ALL_TABLE, g, 0, 0, self.news[g]) for g in groups if g in self.news]


class _History:
    def __init__(self, backtest: Backtest, facts: Facts) -> None:
        self._backtest, self._facts = backtest, facts
        self._times = np.ascontiguousarray(facts["time"])

    def pages(self, span: Span) -> Iterator[Facts]:
        first, last = np.searchsorted(self._times, span)
        for end in range(last, first, -_PAGE):
            yield self._facts[max(end - _PAGE, first) : end]

    def forward(self) -> list[Facts]:
        """All of it, the oldest page first. Facts of one moment are on one page."""
        return np.split(self._facts, np.searchsorted(self._times, self._times[_PAGE::_PAGE]))

    def documents(self, facts: Facts) -> Iterator[Record]:
        return map(self._backtest.document, facts["document"].tolist())

    def name(self, hashed: int) -> str | None:
        return self._backtest.names.get(hashed)
