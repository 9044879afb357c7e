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


def check_room(tables: Tables) -> None:
    if tables.format() < FORMAT:
        raise BusyError("`windvane serve --archive` has yet to migrate the store")
    if tables.journal.size("bytes") >= tables.journal.most_bytes:
        cause = tables.progress.problem() or "the archive is behind"
        if not tables.progress.has_archivist():
            cause = "no `windvane serve` is moving it to the archive"
        raise BusyError(f"the journal is full: {cause}")


def write(
    tables: Tables, snapshot: Snapshot, events: Sequence[Analysed | Deletion | Rejection]
) -> int:
    """Returns how many documents were added, not having been seen lately.

    Raises `ConflictError`, having written nothing, if the topics are no longer `snapshot`'s.
    What has been seen lately only keeps the tables close until the archivist comes: it makes
    them exact whatever was added here.
    """
    transaction = Transaction(tables.redis)
    snapshot.guard(transaction)
    records = [Record.of(e, snapshot.tables) for e in events if isinstance(e, Analysed)]

    # 1. Leave out the identities that were seen lately.
    by_ref = {record.ref[:8]: record for record in records}
    seen = transaction.read(keys.SEEN, by_ref)
    before = values(tables.redis, keys.SEEN_BEFORE, list(by_ref))
    new = [ref for ref, then in zip(by_ref, before, strict=True) if not (then or seen[ref])]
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
    return len(new)


def forget_oldest(transaction: Transaction) -> None:
    transaction.rotate(keys.SEEN, keys.SEEN_BEFORE, _GENERATION)
