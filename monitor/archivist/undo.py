"""Undoes an import, a page of its documents in each step."""

from collections.abc import Callable, Sequence

from windvane.monitor.archive import Archive
from windvane.monitor.archive.holdings import held_by, holdings_of
from windvane.monitor.archive.records import batches
from windvane.monitor.counting.changes import Changes
from windvane.monitor.counting.holdings import Holding, without
from windvane.monitor.counting.identity import Entry
from windvane.monitor.counting.record import Record
from windvane.monitor.tables import imports
from windvane.monitor.tables.imports import Undoing
from windvane.monitor.tables.transaction import Transaction

Analyse = Callable[[Sequence[Record]], list[Record]]

_BATCHES_A_STEP = 4
_SOUGHT_AT_ONCE = 4000


def undo_page(
    archive: Archive, transaction: Transaction, changes: Changes, import_id: str, analyse: Analyse
) -> bool:
    """Undo the next page of an import. True when nothing of it is left."""
    tallies = imports.read(transaction, [import_id])
    undoing = tallies[import_id].undoing = tallies[import_id].undoing or Undoing()
    held = held_by(archive.engine, import_id, undoing.after, _SOUGHT_AT_ONCE)
    for page in list(batches(held))[:_BATCHES_A_STEP]:
        _undo(archive, changes, import_id, page, undoing, analyse)
        undoing.after = page[-1]
    undoing.done = not held
    imports.save(transaction, tallies)
    return undoing.done


def _undo(
    archive: Archive,
    changes: Changes,
    import_id: str,
    page: list[int],
    undoing: Undoing,
    analyse: Analyse,
) -> None:
    # 1. Only a version that counts can go. One that was replaced is left as it is.
    counting = archive.records.records(page).values()
    undoing.edited_since += len(page) - len(counting)
    ledger = archive.records.ledger([record.ref for record in counting])
    entries = {ref: entry for ref, entry in ledger.items() if isinstance(entry, Entry)}
    holdings = holdings_of(archive.engine, [n for e in entries.values() for n in e.documents])

    # 2. Take each out, unless another import holds it.
    restored, dropped = [], set()
    for record in counting:
        outcome = without(import_id, entries[record.ref], holdings)
        if not outcome.dropped:
            undoing.kept += 1
            continue
        changes.ledger[record.ref], changes.before[record.number] = outcome.entry, record
        changes.deleted.append(record.document)
        dropped.update(outcome.dropped)
        for number in outcome.dropped[1:]:  # a row that a later one of this import had edited
            undoing.edited_since -= any(each.import_id == import_id for each in holdings[number])
        if outcome.entry and (earlier := outcome.restored):
            if outcome.entry.wording == entries[record.ref].wording:
                earlier.corrections = record.corrections  # the analyst's latest word on this text
            restored.append(earlier)
        else:
            undoing.removed += 1
    changes.erased += dropped
    changes.holdings += (Holding(n, import_id, undone=True) for n in page if n not in dropped)

    # 3. Put back what they replaced, as the topics and the model of today judge it.
    restored = list(archive.records.with_texts({r.number: r for r in restored}).values())
    fresh = analyse([record for record in restored if not record.expired])
    changes.after |= {record.number: record for record in (*restored, *fresh)}
    undoing.restored += len(restored)
