"""Moves a store of format 1, which kept everything in Redis, into the archive.

It goes through some stages, each of which can be begun again. Rows reach the archive as the
archivist's do: they are first kept in Redis, under the archivist's cursor, so that a kill loses
nothing and of two processes only one writes. The old keys are removed when all is in the archive.
"""

import logging
import time
from collections.abc import Callable, Iterable
from functools import partial

from redis.exceptions import OutOfMemoryError

from windvane.monitor import clock
from windvane.monitor.archive import writing
from windvane.monitor.counting.sums import Sums
from windvane.monitor.migration import alerts
from windvane.monitor.migration.documents import ArchivePage, Documents, Files
from windvane.monitor.migration.remainders import Remainder, remainders
from windvane.monitor.store import Store
from windvane.monitor.tables import FORMAT, catalogue, format_1, progress, sums
from windvane.monitor.tables.format_1 import OldStore
from windvane.monitor.tables.progress import Cursor, Write
from windvane.monitor.tables.transaction import ConflictError, Transaction

log = logging.getLogger(__name__)

_PAUSE_SECONDS, _REPORT_SECONDS = 1, 5
_NO_REF = bytes(16)


class Migration:
    def __init__(self, store: Store, files: Files) -> None:
        self._store, self._old = store, OldStore(store.redis)
        self._name = store.lease_name()
        self._turn = 0
        self._report_due = 0.0
        documents = Documents(store, files)
        self._stages: dict[str, Callable[[], None]] = {
            "documents": partial(self._add, documents.counted),
            "deletions": partial(self._add, documents.markers),
            "derived ids": partial(self._add, documents.aliases),
            "corrections": partial(self._add, documents.corrections),
            "older counts": self._add_remainders,
            "old keys": self._old.remove,
            "alerts": partial(alerts.revise, store),
        }

    def run(self) -> None:
        """Returns once the store has today's format, by this process's work or another's."""
        store = self._store
        while store.format() < FORMAT:
            self._report()
            try:
                if store.progress.lease(self._name):
                    self._resume()
                    store.progress.lease(self._name, millis=1)
                    break
            except ConflictError:
                log.debug("Another process has gone on with the migration")
            except OutOfMemoryError:
                log.warning("The migration is waiting for Redis to have room")
            time.sleep(_PAUSE_SECONDS)
        log.info("The store has been migrated to format %d", FORMAT)

    def progress(self) -> str:
        stage = format_1.stage(self._store.redis) or "documents"
        done = f"step {list(self._stages).index(stage) + 1} of {len(self._stages)}, {stage}"
        if stage == "documents" and (total := self._old.identities()):
            done += f": {self._store.progress.cursor().next_number - 1:,} of about {total:,}"
        return f"The store is being migrated to format {FORMAT} ({done})"

    def _resume(self) -> None:
        self._take_over()
        names = list(self._stages)
        if (stage := format_1.stage(self._store.redis)) is None:
            if self._store.format() == FORMAT:
                return
            self._commit(self._begin)
        for name in names[names.index(stage or names[0]) :]:
            self._commit(partial(_enter, name))
            self._stages[name]()
        self._commit(self._end)

    def _take_over(self) -> None:
        """Finish what was cut short, and catch up if Redis has lost its latest writes."""
        transaction = Transaction(self._store.redis)
        cursor, unfinished = progress.read(transaction)
        if self._store.format() == FORMAT:
            return  # the cursor is the archivist's by now
        self._turn = cursor.turn
        if unfinished:
            self._insert(unfinished, again=True)

        def catch_up(_: Transaction, cursor: Cursor) -> None:
            self._store.catch_up(cursor)

        self._commit(catch_up)

    def _begin(self, transaction: Transaction, _: Cursor) -> None:
        format_1.note_stage(transaction, next(iter(self._stages)))
        self._old.fence(transaction)

    def _end(self, transaction: Transaction, cursor: Cursor) -> None:
        store, tables = self._store, self._store.topics.current().by_table
        archived = store.archive.all_sums(clock.now() - sums.KEPT)
        sums.add(transaction, tables, sums.increments(archived), [])
        unfinished = self._old.take_backfill(transaction)
        if asked := {table: revision for table, revision in unfinished.items() if table in tables}:
            catalogue.ask_for_backfill(transaction, asked)
        alerts.restart_detectors(store, transaction)
        extents = zip(tables, store.archive.extents(list(tables)), strict=True)
        progress.note_changed(
            transaction, cursor.step, {t: s for t, s in extents if s.end > s.start}
        )
        store.note_erased_text(transaction)
        format_1.note_stage(transaction, None)

    def _add(self, source: Callable[[], Iterable[ArchivePage]]) -> None:
        for page in source():
            self._write(page)

    def _add_remainders(self) -> None:
        for remainder in remainders(self._store):
            # The archive tells the last step that it holds by its ledger.
            self._write(ArchivePage(self._store, {_NO_REF: ""}), remainder)

    def _write(self, page: ArchivePage, remainder: Remainder | None = None) -> None:
        def keep(_: Transaction, cursor: Cursor) -> Write | None:
            changes = page.changes
            counted = {number: [*r.contributions()] for number, r in changes.after.items()}
            contributions = (each for pairs in counted.values() for each, _ in pairs)
            added, holders = remainder or Remainder(Sums.of(contributions), [])
            rows = writing.rows_of(cursor.step + 1, changes, counted, added, page.arrived)
            rows |= writing.older_holders(holders)
            cursor.step, cursor.next_number = cursor.step + bool(rows), changes.next_number
            return Write(cursor.step, rows, {}, [], None, False, {}) if rows else None

        if write := self._commit(keep):
            self._insert(write, again=False)

    def _insert(self, write: Write, *, again: bool) -> None:
        self._store.insert(write, self._turn, again=again)
        self._commit(lambda *_: None)

    def _commit(self, plan: Callable[[Transaction, Cursor], Write | None]) -> Write | None:
        """One write to Redis, even if it is full, unless another process has written since."""
        transaction = Transaction(self._store.redis, when_full=True)
        cursor = progress.read_cursor(transaction)
        if cursor.turn != self._turn or not self._store.progress.lease(self._name):
            raise ConflictError
        write = plan(transaction, cursor)
        progress.save(transaction, cursor, write)
        transaction.commit()
        self._turn = cursor.turn
        self._report()
        return write

    def _report(self) -> None:
        if time.monotonic() >= self._report_due and self._store.format() < FORMAT:
            self._report_due = time.monotonic() + _REPORT_SECONDS
            log.info("%s", self.progress())


def _enter(stage: str, transaction: Transaction, _: Cursor) -> None:
    format_1.note_stage(transaction, stage)
