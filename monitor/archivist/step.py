"""Plans one step: what the journal's head and a page of a job do to both stores."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Protocol

from msgspec.structs import replace
from redis import RedisError

from windvane.models.analysis import Analysis, Opinion
from windvane.models.document import Document
from windvane.models.errors import InputError
from windvane.models.topics import load
from windvane.models.topics.matching import Matcher
from windvane.monitor import clock
from windvane.monitor.archive import writing
from windvane.monitor.archivist.tallies import Tallies
from windvane.monitor.archivist.undo import undo_page
from windvane.monitor.clock import Span
from windvane.monitor.counting.changes import Changes
from windvane.monitor.counting.record import Record, tables_of
from windvane.monitor.counting.reprints import group_numbers
from windvane.monitor.counting.sums import Contribution, Sums
from windvane.monitor.errors import BusyError
from windvane.monitor.store import Store
from windvane.monitor.tables import authors, journal, rejections, sums, writer
from windvane.monitor.tables.journal import Backfill, Correct, Erase, Messages, Reply, Rescore, Undo
from windvane.monitor.tables.progress import Cursor, Job, Write
from windvane.monitor.tables.transaction import ConflictError, Transaction

log = logging.getLogger(__name__)

OTHER_FAULTS = (BusyError, ConflictError, ImportError, InputError, MemoryError, OSError, RedisError)
"""Those of a store, the machine or the settings, which say nothing of a document."""

_ERASED_A_STEP = 2000


class Analyser(Protocol):
    version: str

    def analyse(self, documents: Sequence[Document], matcher: Matcher) -> list[Analysis]: ...


class Step:
    """Call `settle`, add a job's changes if any, then `write`. The caller commits."""

    def __init__(
        self, store: Store, analyser: Analyser, transaction: Transaction, cursor: Cursor
    ) -> None:
        self.analyser, self.transaction, self.cursor = analyser, transaction, cursor
        self.snapshot = store.topics.current()
        self.snapshot.guard(transaction)
        self.changes = Changes(store.archive.records, cursor.next_number)
        self._store = store
        self._added: sums.Increments = []
        self._replies: dict[str, Reply] = {}
        self._author: str | None = None

    def settle(self, head: journal.Head) -> None:
        """Apply the journal's head, and drop it unless its request needs more steps."""
        done = True
        match head.pages:
            case [Backfill() as backfill]:
                waiting = self.cursor.backfill.revisions if self.cursor.backfill else {}
                self.cursor.backfill = self._job(waiting | backfill.revisions)
            case [Rescore() as request]:
                self.cursor.rescore = self._job({})
                self._replies[request.reply_to] = Reply(self.cursor.rescore.total)
            case [Correct() as request]:
                self._replies[request.reply_to] = self._correct(request)
            case [Erase() as request]:
                done = self._erase(request)
            case [Undo() as request]:
                done = self._undo(request)
            case pages:
                self._count([page for page in pages if isinstance(page, Messages)])
        if done:
            journal.remove(self.transaction, head)

    def analysed(self, records: Sequence[Record]) -> list[Record]:
        """The records, analysed afresh under the present model and topics."""
        documents, tables = [record.document for record in records], self.snapshot.tables
        analyses = (
            a for part in load.parts(documents, self.snapshot.matcher) for a in self.read(part)
        )
        groups = group_numbers(documents) if documents else []
        return [
            replace(record, analysis=new, tables=tables_of(new, tables), group=group)
            for record, new, group in zip(records, analyses, groups, strict=True)
        ]

    def read(self, part: load.Part) -> list[Analysis]:
        """A document that is over the limits, or that its topics fail on, is unscored in them."""
        try:
            if not part.refusal:
                return self.analyser.analyse(part.documents, part.matcher)
        except OTHER_FAULTS:
            raise
        except Exception:
            if len(part.documents) > 1:
                singly = (part._replace(documents=[each]) for each in part.documents)
                return list(chain.from_iterable(map(self.read, singly)))
            log.exception("A kept document could not be analysed on its topics")
        [analysis], [matches] = (
            self.analyser.analyse(part.documents, Matcher([])),
            part.matcher.match(part.documents),
        )
        return [
            replace(analysis, opinions=[Opinion(m.topic.name, None, None, []) for m in matches])
        ]

    def write(self) -> Write | None:
        """Add the tables' change to the transaction, and return the archive's."""
        changes, cursor, live = self.changes, self.cursor, self.snapshot.by_table
        changes.regroup()
        counted = {
            number: [pair for pair in record.contributions() if pair[0].table in live]
            for number, record in changes.after.items()
        }
        removed = [
            (number, contribution)
            for number, record in changes.before.items()
            for contribution, _ in record.contributions()
            if contribution.table in live
        ]
        added = [(number, each) for number, pairs in counted.items() for each, _ in pairs]
        net = Sums.of((each for _, each in added), [each for _, each in removed])
        sums.add(self.transaction, live, sums.increments(net), self._added)
        writer.forget_oldest(self.transaction)
        fields = chain.from_iterable(record.document.fields for record in changes.after.values())
        self._store.note_fields(self.transaction, set(fields))

        rows = writing.rows_of(cursor.step + 1, changes, counted, net)
        cursor.step, cursor.next_number = cursor.step + bool(rows), changes.next_number
        if not (rows or self._replies or changes.replayed):
            return None
        changed = _spans(each for _, each in set(added).symmetric_difference(removed))
        replaced = set(changes.erased) - changes.before.keys()
        deleted = [*changes.deleted, *self._store.archive.records.wordings(replaced)]
        erased = bool(deleted or changes.replayed or self._author)
        return Write(cursor.step, rows, changed, deleted, self._author, erased, self._replies)

    def _count(self, pages: Sequence[Messages]) -> None:
        tallies = Tallies(self.transaction, pages)
        messages = [(m, page.tables) for page in pages for m in page.messages if tallies.admits(m)]
        self._added = [increment for page in pages for increment in page.added]
        self.changes.apply(messages, tallies.overlaps, self.analysed)
        self._erase_latecomers()
        self.changes.replayed |= bool(tallies.dropped)  # they may have been erased since
        tallies.save(self.changes, self.cursor.turn + 1)
        totals: Counter[str] = Counter(known=tallies.dropped)
        for (_, outcome), count in self.changes.outcomes.items():
            totals[outcome] += count
        rejections.note(self.transaction, self.changes.rejections)
        processed = totals.total() - totals["known"] - totals["refused"]
        self._store.count(self.transaction, processed=processed, duplicates=totals["known"])

    def _erase_latecomers(self) -> None:
        """Erase documents that were still queued when their author was erased."""
        records = [record for record in self.changes.after.values() if record.document.author]
        erased = authors.erased_at(self._store.redis, [record.document for record in records])
        if names := [
            (record.document.source, record.document.id or "")
            for record, time in zip(records, erased, strict=True)
            if time and self.changes.sent_at(record) <= time
        ]:
            self.changes.erase(names, clock.now())

    def _erase(self, request: Erase) -> bool:
        """Erase one document, or a page of an author's. True when none is left."""
        names = [(request.source, request.id or "")]
        if request.author:
            found = self._store.archive.records.by_author(
                request.author, request.source, _ERASED_A_STEP
            )
            names, self._author = [(source or None, id) for source, id in found], request.author
            authors.note_erased(self.transaction, request.source, request.author, clock.now())
        self.changes.erase(names, clock.now())
        self._store.count(self.transaction, processed=len(self.changes.before))
        self.cursor.erased += len(self.changes.before)
        if done := len(names) < _ERASED_A_STEP:
            self._replies[request.reply_to], self.cursor.erased = Reply(self.cursor.erased), 0
        return done

    def _undo(self, request: Undo) -> bool:
        archive, changes = self._store.archive, self.changes
        if done := undo_page(archive, self.transaction, changes, request.import_id, self.analysed):
            self._replies[request.reply_to] = Reply()
        self._store.count(self.transaction, processed=len(changes.before))
        return done

    def _correct(self, request: Correct) -> Reply:
        record, topic = self._store.archive.records.by_ref(request.ref), request.topic
        if record is None or record.expired:
            return Reply(refusal="that document is not kept, so its verdict cannot be corrected")
        if topic not in record.tables or record.tables[topic] != self.snapshot.tables.get(topic):
            return Reply(refusal=f"that document is not on the topic {topic!r}")
        corrections = {name: each for name, each in record.corrections.items() if name != topic}
        if request.polarity:
            corrections[topic] = request.polarity
        self.changes.put(record, replace(record, corrections=corrections))
        return Reply(1)

    def _job(self, revisions: dict[int, int]) -> Job:
        return Job(self.cursor.next_number, self.cursor.next_number - 1, revisions)


def _spans(contributions: Iterable[Contribution]) -> dict[int, Span]:
    times = defaultdict(list)
    for each in contributions:
        times[each.table].append(each.time)
    return {table: Span(min(its), max(its) + 1) for table, its in times.items()}
