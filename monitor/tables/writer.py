"""A worker's one atomic write. It only adds: the archivist alone takes anything back."""

from collections.abc import Sequence

from windvane.monitor.counting.record import Record
from windvane.monitor.counting.sums import Sums
from windvane.monitor.errors import BusyError
from windvane.monitor.events import Analysed, Deletion, Rejection
from windvane.monitor.tables import FORMAT, Tables, journal, keys, rejections, sums
from windvane.monitor.tables.catalogue import Snapshot
from windvane.monitor.tables.transaction import Transaction
from windvane.monitor.tables.wire import values

_GENERATION = 200_000
"""Identities in each of the two hashes of those lately seen."""
_WARY_WRITES = 20


class Writer:
    """For one thread. Ask for `topics`, analyse under them, and `write`.

    While all goes well it asks Redis nothing: the script checks that the topics are the same, the
    journal has room and the documents are new. After a failure or a duplicate, it looks first.
    """

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._snapshot: Snapshot | None = None
        self._wary = 0
        """For so many more writes."""

    def topics(self) -> Snapshot:
        """Raises `BusyError` if nothing can be written now."""
        if self._wary or self._snapshot is None:
            self._check_room()
            self._snapshot, self._wary = self._tables.topics.current(), self._wary or 1
        return self._snapshot

    def write(self, snapshot: Snapshot, events: Sequence[Analysed | Deletion | Rejection]) -> int:
        """Returns how many documents were added, not having been seen lately.

        Raises `ConflictError`, having written nothing, if Redis is not as it was taken to be.
        What has been seen lately only keeps the tables close until the archivist comes: it makes
        them exact whatever was added here.
        """
        wary, self._wary = self._wary, _WARY_WRITES
        transaction = Transaction(self._tables.redis)
        snapshot.guard(transaction)
        records = [Record.of(e, snapshot.tables) for e in events if isinstance(e, Analysed)]

        # 1. Leave out the identities that were seen lately.
        by_ref = {record.ref[:8]: record for record in records}
        new = (_look if wary else self._assume)(transaction, list(by_ref))
        transaction.set(keys.SEEN, dict.fromkeys(new, 1))

        # 2. Add the others to the tables.
        added = sums.increments(Sums.of(c for ref in new for c, _ in by_ref[ref].contributions()))
        sums.add(transaction, snapshot.by_table, added, [])

        # 3. Journal every message, and keep what could not be read.
        messages = [event for event in events if not isinstance(event, Rejection)]
        rejected = [event for event in events if isinstance(event, Rejection)]
        failed = [(row, each.reason) for each in rejected if (row := each.provenance())]
        if messages or failed:
            named = {name: table for record in records for name, table in record.tables.items()}
            journal.append(transaction, journal.Messages(messages, named, added, failed))
        rejections.note(transaction, rejected)
        transaction.commit()
        if len(new) == len(by_ref):
            self._wary = max(wary - 1, 0)
        return len(new)

    def _check_room(self) -> None:
        tables = self._tables
        if tables.format() < FORMAT:
            raise BusyError("`windvane serve --archive` has yet to migrate the store")
        if tables.journal.size("bytes") >= tables.journal.most_bytes:
            cause = tables.progress.problem() or "the archive is behind"
            if not tables.progress.has_archivist():
                cause = "no `windvane serve` is moving it to the archive"
            raise BusyError(f"the journal is full: {cause}")

    def _assume(self, transaction: Transaction, refs: list[bytes]) -> list[bytes]:
        """That `_check_room` would pass, and that `_look` would find them all new."""
        transaction.expect(keys.META, {"format": b"%d" % FORMAT, "migration": None})
        transaction.expect_below(keys.ARCHIVIST, "bytes", self._tables.journal.most_bytes)
        for generation in (keys.SEEN, keys.SEEN_BEFORE):
            transaction.expect_missing(generation, refs)
        return refs


def _look(transaction: Transaction, refs: list[bytes]) -> list[bytes]:
    """Those that have not been seen lately."""
    seen = transaction.read(keys.SEEN, refs)
    before = values(transaction.redis, keys.SEEN_BEFORE, refs)
    return [ref for ref, then in zip(refs, before, strict=True) if not (then or seen[ref])]


def forget_oldest(transaction: Transaction) -> None:
    transaction.rotate(keys.SEEN, keys.SEEN_BEFORE, _GENERATION)
