"""What some messages change: which records go, which come, and what the ledger then holds."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache, partial
from typing import Literal, Protocol

import msgspec
from msgspec.structs import replace

from windvane.models.document import Document
from windvane.models.errors import InputError
from windvane.monitor.counting import identity, imports, stories
from windvane.monitor.counting.carriers import Member, reprints_among
from windvane.monitor.counting.holdings import POSTED, Holding, Replaced, version_held
from windvane.monitor.counting.identity import Entry
from windvane.monitor.counting.imports import Known, Overlap
from windvane.monitor.counting.record import Record
from windvane.monitor.events import Analysed, Deletion, Place, Rejection

Outcome = Literal["new", "set apart", "edited", "known", "refused", "deleted"]
"""`set apart`: new, though another file's row has its id."""

Ledger = dict[bytes, Entry | str | None]
"""By ref. An id says that the ref is an alias of that id, and None that it has been undone.

`stories.py` keeps its clues here too.
"""
Topics = Mapping[str, int]
"""The tables of the topics under which a document was analysed, by name."""


class Past(Protocol):
    """What has been counted before."""

    def ledger(self, refs: Collection[bytes]) -> Ledger: ...

    def records(self, numbers: Collection[int]) -> dict[int, Record]: ...

    def leaders(self, groups: Collection[int], besides: Collection[int]) -> list[Member]:
        """For each topic and group, its carrier, or its earliest member if that is left out."""


class Changes:
    """Nothing is written here. Apply messages or `put` records, then call `regroup`."""

    def __init__(self, past: Past, next_number: int) -> None:
        self.ledger: Ledger = {}
        """Only what has changed."""
        self.before: dict[int, Record] = {}
        self.after: dict[int, Record] = {}
        """By number. A record that is in `before` alone no longer counts."""
        self.versions: dict[int, tuple[Document, str | None]] = {}
        """New to the archive, each with its import, whether or not it still counts."""
        self.holdings: list[Holding] = []
        self.erased: list[int] = []
        self.deleted: list[Document] = []
        """To be taken out of alerts, themes and rejections. With no text, if that is not known."""
        self.replayed = False
        """The text of a deleted document has come again."""
        self.rejections: list[Rejection] = []
        self.outcomes: Counter[tuple[str | None, Outcome]] = Counter()
        """By import."""
        self.next_number = next_number
        self._past = past
        self._ref_of = cache(identity.ref_of)  # each id of a file's row is sought many times
        self._known: Ledger = {}
        self._merged: list[int] = []
        self._stored: dict[int, Record] = {}

    def apply(
        self,
        messages: Sequence[tuple[Analysed | Deletion, Topics]],
        overlaps: Mapping[str, Overlap],
        analyse: Callable[[list[Record]], list[Record]],
    ) -> None:
        """`analyse` is given the records whose documents end up other than they were sent."""
        self._read([message for message, _ in messages])
        by_import = _by_import(messages)
        for message, tables in messages:
            if isinstance(message, Deletion):
                self._delete(message.source, message.id, message.place)
            elif (provenance := message.arrival.document.provenance) is None:
                self._arrive(message, tables, message.arrival.document.id)
            else:
                for rows in by_import.pop(provenance.import_id, ()):
                    self._import(rows, overlaps[provenance.import_id])
        for record in analyse([self.after[n] for n in self._merged if n in self.after]):
            self.after[record.number] = record

    def erase(self, names: Sequence[tuple[str | None, str]], now: int) -> None:
        """Delete by source and id whatever has come so far, even if its sender's clock is ahead."""
        self._read([Deletion(Place("api", 0, now), source, id) for source, id in names])
        for source, id in names:
            known = self._look_up(source, id)
            time = max(now, known.entry.first.time, known.entry.last.time) if known else now
            self._delete(source, id, Place("api", 0, time + 1))

    def sent_at(self, record: Record) -> int:
        """The log's timestamp of a version that has just come."""
        entry = self.ledger[record.ref]
        assert isinstance(entry, Entry)
        return entry.first.time

    def current(self, numbers: Collection[int]) -> list[Record]:
        """Those of some versions that count, with the changes made here."""
        found = self._past.records([number for number in numbers if number not in self.before])
        return [*found.values(), *(self.after[n] for n in numbers if n in self.after)]

    def put(self, old: Record, new: Record) -> None:
        """Replace the record of a document whose text is unchanged, as a correction does."""
        if new != old:
            if old.number not in self.after:  # what came in this step has not counted yet
                self.before[old.number] = old
            self.after[old.number] = new

    def join_stories(self) -> None:
        """Give an edited copy of a story the group of its original."""
        if news := [r for r in self.after.values() if r.group and r.document.kind == "news"]:
            documents, keys = [r.document for r in news], [r.group for r in news]
            groups, notes = stories.joined(documents, keys, self._past.ledger, self._one_of_each)
            self.ledger |= notes
            for record, group in zip(news, groups, strict=True):
                self.after[record.number] = replace(record, group=group)

    def regroup(self) -> None:
        """One member's coming or going can change how another of its reprint group counts."""
        self.join_stories()
        changed = [*self.before.values(), *self.after.values()]
        leaders = self._past.leaders({r.group for r in changed if r.group}, self.before.keys())
        members: list[Member] = []
        for number, record in self.after.items():
            if record.group:
                rest = record.group, record.time, identity.short(record.ref), number
                members += [Member(table, *rest) for table in record.tables.values()]
        reprint_in = reprints_among([*leaders, *members])
        for number, record in self.after.items():
            if (tables := reprint_in.get(number, frozenset())) != record.reprint_in:
                self.after[number] = replace(record, reprint_in=tables)
        leading: defaultdict[int, set[int]] = defaultdict(set)
        for leader in leaders:
            leading[leader.document].add(leader.table)
        for number, record in self._past.records(leading.keys()).items():
            tables = record.reprint_in - leading[number] | reprint_in.get(number, frozenset())
            self.put(record, replace(record, reprint_in=tables))

    def _one_of_each(self, groups: Collection[int]) -> dict[int, Document]:
        numbers = {leader.group: leader.document for leader in self._past.leaders(groups, ())}
        return {r.group: r.document for r in self._past.records(numbers.values()).values()}

    def _read(self, messages: Sequence[Analysed | Deletion]) -> None:
        """All that the messages are likely to need, in a few queries."""
        ref_of = self._ref_of
        wanted = {ref_of(source, id): (source, m) for m in messages for source, id in _names(m)}
        found = self._past.ledger(wanted.keys())
        meant = {ref_of(wanted[ref][0], id) for ref, id in found.items() if isinstance(id, str)}
        found |= self._past.ledger(meant - found.keys())
        self._known = dict.fromkeys([*wanted, *meant]) | found | self.ledger
        self._stored = self._past.records(
            [
                entry.documents[-1]
                for ref, entry in self._known.items()
                if isinstance(entry, Entry) and entry.documents
                if not (ref in wanted and _repeats(wanted[ref][1], entry))
            ]
        )

    def _import(self, rows: Sequence[tuple[Analysed, Topics]], overlap: Overlap) -> None:
        documents = [message.arrival.document for message, _ in rows]
        ids = imports.identify(documents, self._look_up, overlap)
        for (message, tables), row, id in zip(rows, documents, ids, strict=True):
            self._arrive(message, tables, id)
            for alias in imports.lasting_aliases(row, overlap):
                if self._look_up(row.source, alias) is None:
                    self._note(self._ref_of(row.source, alias), id)

    def _arrive(self, message: Analysed, tables: Topics, id: str | None) -> None:
        arrival = message.arrival
        renamed = id != arrival.document.id
        if renamed:
            arrival = replace(arrival, document=replace(arrival.document, id=id))
            message = replace(message, arrival=arrival, analysis=replace(message.analysis, id=id))
        record, new = Record.of(message, tables), identity.new_entry(arrival)
        source, ref = record.document.source, record.ref
        old = self._entry(ref)
        try:
            entry, counts = identity.after_arrival(old, new, has_source=bool(source))
        except InputError as error:
            body = msgspec.json.encode(replace(arrival.document, provenance=None))
            self.rejections.append(Rejection(arrival.place, str(error), body))
            self.outcomes[new.import_id, "refused"] += 1
            return
        apart = renamed and not imports.is_derived(arrival.document)
        outcome: Outcome = "known" if not counts else "set apart" if apart else "new"
        replaced = None
        if counts and old and old.state == "counted":
            outcome = "edited"
            if self._inherit(record, arrival.document, old, new):
                replaced = self._take_back(old)
            else:
                entry, outcome = identity.remembering(old, new.content), "known"
        if outcome != "known":
            record.number, self.next_number = self.next_number, self.next_number + 1
            entry.documents = [*entry.documents, record.number]
            self.after[record.number] = record
            self.versions[record.number] = record.document, new.import_id
            if new.import_id:
                before = Replaced(old, replaced) if old else None
                self.holdings.append(Holding(record.number, new.import_id, True, replaced=before))
        elif entry.import_id not in (None, new.import_id) and entry.documents:
            self.holdings.append(Holding(version_held(entry, new), new.import_id or POSTED))
        self.replayed |= entry.state == "deleted"
        self.outcomes[new.import_id, outcome] += 1
        self._note(ref, entry)

    def _delete(self, source: str | None, id: str, place: Place) -> None:
        known = self._look_up(source, id)
        old = known.entry if known else None
        entry, removed = identity.after_deletion(old, place)
        self._note(self._ref_of(source, known.id if known else id), entry)
        self.outcomes[None, "deleted" if removed else "known"] += 1
        if old and removed:
            self.deleted.append(self._take_back(old).document)
            self.erased += old.documents
        elif old is None:
            self.deleted.append(Document("", id=id, source=source))

    def _inherit(self, record: Record, sent: Document, old: Entry, new: Entry) -> bool:
        """Give an edit what it keeps of the version before. False if that leaves it nothing new."""
        replaced = self._record(old)
        if sent.time is None:
            record.document = replace(record.document, time=replaced.document.time)
            record.undated = replaced.undated
        if new.wording != old.wording:
            return True
        names = {table: name for name, table in record.tables.items()}
        record.corrections = replaced.renamed(names).corrections
        if new.import_id:
            merged = imports.with_columns_of(replaced.document, record.document)
            if identity.content_of(merged) == identity.content_of(replaced.document):
                return False
            if merged != record.document:
                record.document = merged
                self._merged.append(self.next_number)
        return True

    def _take_back(self, entry: Entry) -> Record:
        record = self._record(entry)
        if self.after.pop(record.number, None) is None:
            self.before[record.number] = record
        return record

    def _record(self, entry: Entry) -> Record:
        number = entry.documents[-1]
        if number not in self.after and number not in self._stored:
            self._stored |= self._past.records([number])
        return self.after.get(number) or self._stored[number]

    def _look_up(self, source: str | None, id: str) -> Known | None:
        if isinstance(meant := self._known.get(ref := self._ref_of(source, id)), str):
            id, ref = meant, self._ref_of(source, meant)
        entry = self._entry(ref)
        return Known(entry, id, partial(self._text_of, entry)) if entry else None

    def _text_of(self, entry: Entry) -> Document | None:
        record = self._record(entry) if entry.documents else None
        if record is None or record.expired:
            return None
        return replace(record.document, time=None) if record.undated else record.document

    def _entry(self, ref: bytes) -> Entry | None:
        if ref not in self._known:
            self._known[ref] = self._past.ledger([ref]).get(ref)
        return entry if isinstance(entry := self._known[ref], Entry) else None

    def _note(self, ref: bytes, entry: Entry | str) -> None:
        if entry != self._known.get(ref):
            self._known[ref] = self.ledger[ref] = entry


def _names(message: Analysed | Deletion) -> Iterable[tuple[str | None, str | None]]:
    """Each source and id under which a message's document may be known."""
    if isinstance(message, Deletion):
        return [(message.source, message.id)]
    document = message.arrival.document
    ids = imports.candidates(document) if document.provenance else [message.arrival.completed().id]
    return [(document.source, id) for id in ids]


def _repeats(message: Analysed | Deletion, entry: Entry) -> bool:
    if isinstance(message, Deletion):
        return False
    return identity.content_of(message.arrival.document) == entry.content


def _by_import(
    messages: Iterable[tuple[Analysed | Deletion, Topics]],
) -> dict[str, list[list[tuple[Analysed, Topics]]]]:
    """Each import's rows, in rounds within which no id stands twice."""
    rounds: defaultdict[str, list[list[tuple[Analysed, Topics]]]] = defaultdict(list)
    seen: Counter[tuple[str, str | None, str | None]] = Counter()
    for message, tables in messages:
        if isinstance(message, Analysed) and (row := message.arrival.document).provenance:
            of_import, key = rounds[id := row.provenance.import_id], (id, row.source, row.id)
            if seen[key] == len(of_import):
                of_import.append([])
            of_import[seen[key]].append((message, tables))
            seen[key] += 1
    return rounds
