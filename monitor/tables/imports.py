"""What became of the rows of each file that was fed.

The archivist keeps a `Tally`, and the sender a `Report`, so neither waits for the other.
"""

from collections.abc import Iterable, Mapping, Sequence

import msgspec
import zstandard
from redis import Redis

from windvane.models.document import Provenance
from windvane.monitor import clock
from windvane.monitor.counting.changes import Outcome
from windvane.monitor.counting.imports import Overlap
from windvane.monitor.receipts import Receipt, Refused, Sending, State, Undone, Upload
from windvane.monitor.tables import keys
from windvane.monitor.tables.progress import Progress
from windvane.monitor.tables.transaction import Transaction, atomically
from windvane.monitor.tables.wire import call, call_many, values

MOST_KEPT = 1000
MOST_REFUSALS = 1000
"""So many rows of an import are named. `windvane rejected` lists more."""

_SILENCE = 120_000
"""A sender that has said nothing for so many milliseconds is taken to have gone."""
_BLOCK = 2**16
_KEYS = keys.IMPORT_REPORTS, keys.IMPORTS


class Undoing(Undone):
    after: int = 0
    """The number of the last document that has been seen to."""
    done: bool = False


class Tally(msgspec.Struct, omit_defaults=True):
    time: int
    name: str = ""
    outcomes: dict[Outcome, int] = {}
    overlap: Overlap = msgspec.field(default_factory=Overlap)
    refusals: dict[str, list[int]] = {}
    """Lines, by reason."""
    blocks: int = 0
    """How many blocks of `SettledRows` it has."""
    turn: int = 0
    """The archivist's turn in which any of its rows was last counted."""
    undoing: Undoing | None = None

    def count(self, outcome: Outcome, rows: int) -> None:
        self.outcomes[outcome] = self.outcomes.get(outcome, 0) + rows

    def name_refusal(self, line: int, reason: str) -> None:
        if sum(map(len, self.refusals.values())) < MOST_REFUSALS:
            self.refusals.setdefault(reason, []).append(line)


class Report(msgspec.Struct):
    sending: Sending
    first: int
    last: int
    undo_queued: bool = False
    upload: Upload | None = None


_tally = msgspec.json.Decoder(Tally).decode
_report = msgspec.json.Decoder(Report).decode


def read(transaction: Transaction, ids: Iterable[str]) -> dict[str, Tally]:
    """A tally begins with its first row."""
    stored = transaction.read(keys.IMPORTS, ids)
    return {id: _tally(each) if each else Tally(clock.now()) for id, each in stored.items()}


def save(transaction: Transaction, tallies: Mapping[str, Tally]) -> None:
    transaction.set(keys.IMPORTS, {id: msgspec.json.encode(each) for id, each in tallies.items()})


class SettledRows:
    """A bit for each row of each import, set once the archivist has seen that row."""

    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._blocks: dict[tuple[str, int], bytearray] = {}

    def has(self, import_id: str, row: int) -> bool:
        return bool(self._block(import_id, row)[row % _BLOCK // 8] & 1 << row % 8)

    def add(self, row: Provenance, tally: Tally) -> None:
        self._block(row.import_id, row.row)[row.row % _BLOCK // 8] |= 1 << row.row % 8
        tally.blocks = max(tally.blocks, row.row // _BLOCK + 1)

    def save(self, transaction: Transaction) -> None:
        packed = {_field(*at): zstandard.compress(bits) for at, bits in self._blocks.items()}
        transaction.set(keys.IMPORT_ROWS, packed)

    def _block(self, import_id: str, row: int) -> bytearray:
        if (at := (import_id, row // _BLOCK)) not in self._blocks:
            stored = call(self._redis, "HGET", keys.IMPORT_ROWS, _field(*at))
            self._blocks[at] = bytearray(zstandard.decompress(stored) if stored else _BLOCK // 8)
        return self._blocks[at]


class Imports:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    def report(self, id: str, sending: Sending, upload: Upload | None = None) -> None:
        def plan(transaction: Transaction) -> None:
            stored, now = transaction.get(keys.IMPORT_REPORTS, id), clock.now()
            report = _report(stored) if stored else Report(sending, now, now)
            report.sending, report.last, report.upload = sending, now, upload
            transaction.set(keys.IMPORT_REPORTS, {id: msgspec.json.encode(report)})

        atomically(self._redis, plan)

    def note_undo_queued(self, id: str) -> None:
        def plan(transaction: Transaction) -> None:
            if stored := transaction.get(keys.IMPORT_REPORTS, id):
                report = msgspec.structs.replace(_report(stored), undo_queued=True)
                transaction.set(keys.IMPORT_REPORTS, {id: msgspec.json.encode(report)})

        atomically(self._redis, plan)

    def receipt(self, id: str) -> Receipt | None:
        report, tally = call_many(self._redis, [("HGET", key, id) for key in _KEYS])
        unfinished = Progress(self._redis).unfinished_turn()
        return _receipt(id, tally, report, unfinished) if tally or report else None

    def newest_first(self) -> list[Receipt]:
        reports, tallies = call_many(self._redis, [("HGETALL", key) for key in _KEYS])
        unfinished = Progress(self._redis).unfinished_turn()
        found = (
            _receipt(id.decode(), tallies.get(id), reports.get(id), unfinished)
            for id in tallies | reports
        )
        return sorted(found, key=lambda each: each.time, reverse=True)

    def trim(self, most: int = MOST_KEPT) -> None:
        """Forget the oldest imports that are over, once there are a tenth too many."""
        sizes = call_many(self._redis, [("HLEN", key) for key in _KEYS])
        if max(sizes) > most * 1.1:
            old = self.newest_first()[most:]
            self._forget([each.id for each in old if each.state not in ("sending", "undoing")])

    def _forget(self, ids: Sequence[str]) -> None:
        transaction = Transaction(self._redis, when_full=True)
        for id, stored in zip(ids, values(self._redis, keys.IMPORTS, ids), strict=True):
            blocks = range(_tally(stored).blocks if stored else 0)
            transaction.each("HDEL", keys.IMPORT_ROWS, (_field(id, block) for block in blocks))
        for key in _KEYS:
            transaction.each("HDEL", key, ids)
        transaction.commit()


def _field(import_id: str, block: int) -> str:
    return f"{import_id}:{block}"


def _receipt(
    id: str, stored_tally: bytes | None, stored_report: bytes | None, unfinished: int | None
) -> Receipt:
    """Rows that went straight to Kafka have no report, and are all that is known of their file."""
    tally = _tally(stored_tally) if stored_tally else Tally(0)
    settled, outcomes = sum(tally.outcomes.values()), tally.outcomes
    unreported = Report(Sending(name=tally.name, ended="whole"), tally.time, tally.time)
    report = _report(stored_report) if stored_report else unreported
    sending, undoing = report.sending, tally.undoing
    pending = 0 if undoing else max(sending.sent - settled, 0)
    refused = [Refused(line, why) for why, lines in tally.refusals.items() for line in lines]
    return Receipt(
        id=id,
        name=sending.name,
        source=sending.source,
        time=clock.to_datetime(report.first),
        state=_state(report, tally, busy=bool(pending) or tally.turn == unfinished),
        rows=settled + pending + sending.rejected + sending.blank,
        new=outcomes.get("new", 0),
        known=outcomes.get("known", 0),
        edited=outcomes.get("edited", 0),
        set_apart=outcomes.get("set apart", 0),
        rejected=outcomes.get("refused", 0) + sending.rejected,
        blank=sending.blank,
        pending=pending,
        share=sending.share,
        problem=sending.problem,
        refused=sorted(refused, key=lambda each: each.line),
        undone=Undone(undoing.removed, undoing.restored, undoing.kept, undoing.edited_since)
        if undoing
        else None,
        upload=report.upload,
    )


def _state(report: Report, tally: Tally, *, busy: bool) -> State:
    if tally.undoing or report.undo_queued:
        return "undone" if tally.undoing and tally.undoing.done else "undoing"
    if not report.sending.ended and clock.now() - report.last < _SILENCE:
        return "sending"
    if busy:
        return "counting"
    return "done" if report.sending.ended == "whole" else "interrupted"
