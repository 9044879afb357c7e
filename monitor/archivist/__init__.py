"""The archivist moves the journal into the archive, and alone takes anything back from the tables.

A step is planned from the journal's head and from what the archive holds. One script then
changes the tables, drops that head, and keeps the archive's new rows. Those are inserted, again
if need be, before the next step is planned. So the two stores agree after any fault.
"""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from redis import RedisError

from windvane.models.document import Document
from windvane.monitor import clock
from windvane.monitor.archive import views
from windvane.monitor.archivist.jobs import Jobs
from windvane.monitor.archivist.setting_aside import set_aside, set_aside_unreadable
from windvane.monitor.archivist.step import Analyser, Step
from windvane.monitor.errors import BusyError
from windvane.monitor.store import Store
from windvane.monitor.tables import journal, progress, sums
from windvane.monitor.tables.catalogue import Snapshot
from windvane.monitor.tables.progress import Cursor, Write
from windvane.monitor.tables.transaction import ConflictError, Transaction

log = logging.getLogger(__name__)

Forget = Callable[[Sequence[Document], str | None], None]
"""Takes the words of deleted documents, and of an erased author, out of what else holds them.

It is called at least once, after the archive has stopped showing those documents.
"""

_BYTES_A_STEP = 4 * 2**20
_GLANCE, _LONGEST_REST, _AFTER_FAULT = 0.02, 1.0, 1.0
_SLOW_STEP = 60
_REST_FOR_WORK = 8
"""Seconds of rest for each of work while little comes: few large inserts cost less than many."""


class Archivist:
    def __init__(self, store: Store, analyser: Analyser, forgetting: Sequence[Forget] = ()) -> None:
        self.active = False
        """It held the lease when it last asked."""
        self._store, self._analyser, self._forgetting = store, analyser, forgetting
        self._jobs = Jobs(store)
        self._name = store.lease_name()
        self._turn: int | None = None
        self._named: Snapshot | None = None
        self._problem: str | None = None
        self._step_began: float | None = None

    def holds_lease(self) -> bool:
        self.active = self._store.progress.lease(self._name)
        return self.active

    def problem(self) -> str | None:
        """Why the journal is not moving, whichever process holds the lease."""
        if (began := self._step_began) and (seconds := time.monotonic() - began) > _SLOW_STEP:
            return f"the archive has been busy with one step for {seconds:.0f} s"
        return self._problem or self._store.progress.problem()

    def run(self, stop: threading.Event) -> None:
        while not stop.is_set():
            started = time.monotonic()
            try:
                more = self._attempt()
                self._note(None)
                if not more:
                    self._rest(stop, (time.monotonic() - started) * _REST_FOR_WORK)
            except (BusyError, RedisError) as error:
                self._turn = None  # either store may come back older than it was
                self._note(str(error))
                stop.wait(_AFTER_FAULT)
        if self.active:
            with suppress(RedisError):
                self._store.progress.lease(self._name, millis=1)

    def _attempt(self) -> bool:
        """With nothing to do it still asks the archive, so that its absence is told."""
        self._step_began = time.monotonic()
        try:
            if not (more := self.holds_lease() and self.step()):
                self._store.archive.ping()
            return more
        finally:
            self._step_began = None

    def step(self) -> bool:
        """Do a bounded part of what is waiting, and tell whether more is."""
        transaction = Transaction(self._store.redis, when_full=True)
        cursor, unfinished = progress.read(transaction)
        turn = cursor.turn
        try:
            return self._step(transaction, cursor, unfinished)
        except ConflictError:
            return True
        except LookupError:
            if self._store.progress.cursor().turn == turn:
                raise
            return True  # another archivist has changed the archive under this plan

    def _step(self, transaction: Transaction, cursor: Cursor, unfinished: Write | None) -> bool:
        # 1. Finish what was cut short, here or in another process.
        if unfinished:
            self._finish(cursor.turn, unfinished, again=True)
            return True
        if cursor.turn != self._turn and self._realign(transaction, cursor):
            return True

        # 2. Plan from the journal, and then a page of a job, so that neither starves the other.
        try:
            head = self._store.journal.head(_BYTES_A_STEP)
        except journal.UnreadableError as error:
            self._salvage(transaction, cursor, error)
            return True
        step = Step(self._store, self._analyser, transaction, cursor)
        if step.snapshot is not self._named:
            views.name_topics(self._store.archive.engine, step.snapshot.names)
            self._named = step.snapshot
        if not (head.pages or cursor.backfill or cursor.rescore):
            return False
        try:
            step.settle(head)
            self._jobs.advance(step)
            write = step.write()
        except Exception as error:
            if not set_aside(self._store, self._analyser, head, cursor.turn, error):
                raise
            return True

        # 3. Change the tables and keep the archive's rows, in one write.
        if any(not isinstance(page, journal.Messages) or page.messages for page in head.pages):
            cursor.set_aside = 0
        progress.save(transaction, cursor, write)
        transaction.commit()
        self._turn = cursor.turn

        # 4. Insert those rows.
        if write:
            self._finish(cursor.turn, write, again=False)
        return head.full or bool(cursor.backfill or cursor.rescore)

    def _finish(self, turn: int, write: Write, *, again: bool) -> None:
        store = self._store
        store.insert(write, turn, again=again)
        if write.deleted or write.author:
            store.note_erasure()
            for forget in self._forgetting:
                forget(write.deleted, write.author)
        transaction = Transaction(store.redis, when_full=True)
        cursor = progress.read_cursor(transaction)
        if cursor.turn == turn:
            progress.note_changed(transaction, write.step, write.changed)
            if write.erased_text:
                store.note_erased_text(transaction)
            for reply_to, reply in write.replies.items():
                journal.answer(transaction, reply_to, reply)
            progress.save(transaction, cursor, None)
            transaction.commit()
            self._turn = None if again else cursor.turn

    def _realign(self, transaction: Transaction, cursor: Cursor) -> bool:
        """If Redis has lost its latest writes, make its tables those of the archive again."""
        store = self._store
        if not store.catch_up(cursor):
            self._turn = cursor.turn
            return False
        log.warning("Redis is behind the archive, from which its tables are being rebuilt")
        everything = dict.fromkeys(self._rebuild_sums(transaction).by_table, clock.ALL_TIME)
        progress.note_changed(transaction, cursor.step, everything)
        progress.save(transaction, cursor, None)
        transaction.commit()
        return True

    def _salvage(
        self, transaction: Transaction, cursor: Cursor, error: journal.UnreadableError
    ) -> None:
        set_aside_unreadable(transaction, cursor, error)
        self._rebuild_sums(transaction)
        progress.save(transaction, cursor, None)
        transaction.commit()
        log.error("What could not be read of the journal is now rejected", exc_info=error)

    def _rebuild_sums(self, transaction: Transaction) -> Snapshot:
        """From the archive and the journal, for the topics that it returns."""
        store, snapshot = self._store, self._store.topics.current()
        snapshot.guard(transaction)
        waiting = journal.added(transaction)
        archived = sums.increments(store.archive.all_sums(clock.now() - sums.KEPT))
        store.sums.clear(transaction)
        sums.add(transaction, snapshot.by_table, [*archived, *waiting], [])
        return snapshot

    def _rest(self, stop: threading.Event, seconds: float) -> None:
        """For so long and then until something comes, unless a person is waiting."""
        size, started = self._store.journal.size, time.monotonic()
        while not stop.wait(_GLANCE) and (rested := time.monotonic() - started) < _LONGEST_REST:
            if self.active and size("requests" if rested < seconds else "events"):
                return

    def _note(self, problem: str | None) -> None:
        if problem and not self._problem:
            log.warning("Documents wait in the journal: %s", problem)
        elif self._problem and not problem:
            log.info("The journal is moving again")
        self._problem = problem
        if self.active:
            with suppress(RedisError):
                self._store.progress.note_problem(problem)
