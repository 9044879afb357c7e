"""How far the archivist has come, kept in Redis so that it moves in one write with the tables."""

from collections.abc import Iterable, Mapping

import msgspec
import zstandard
from redis import Redis

from windvane.models.document import Document
from windvane.monitor.clock import Span
from windvane.monitor.tables import keys
from windvane.monitor.tables.journal import Reply
from windvane.monitor.tables.transaction import Transaction
from windvane.monitor.tables.wire import call, call_many

_LEASE_MILLIS = 10_000
_BACKUP_MILLIS = 300_000
_LEASE = """#!lua flags=allow-oom
local holder = redis.call('GET', KEYS[1])
if holder and holder ~= ARGV[1] then return 0 end
return redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2]) and 1
"""


class Job(msgspec.Struct):
    """A pass over the archive's documents, from the highest number down."""

    below: int
    """Those from this number up are done."""
    total: int
    revisions: dict[int, int] = {}
    """Of a backfill: its tables, each with the revision that asked for it."""


class Cursor(msgspec.Struct):
    turn: int = 0
    """Rises with every write, so that of two archivists only one can make it."""
    step: int = 0
    """Rises with every write that has rows for the archive."""
    next_number: int = 1
    erased: int = 0
    """How many documents have gone so far, while an author is being erased."""
    set_aside: int = 0
    """How many messages have been set aside since the last one that was settled."""
    backfill: Job | None = None
    rescore: Job | None = None


class Write(msgspec.Struct):
    """A step that the tables have taken, and that the archive may not hold yet."""

    step: int
    rows: dict[str, bytes]
    changed: dict[int, Span]
    """By table: the times of the documents that came, went or changed."""
    deleted: list[Document]
    author: str | None
    """Whose documents were all erased."""
    erased_text: bool
    """Text that is to be forgotten has passed through Redis."""
    replies: dict[str, Reply]


def read_cursor(transaction: Transaction) -> Cursor:
    return _cursor(transaction.get(keys.ARCHIVIST, "cursor"))


def read(transaction: Transaction) -> tuple[Cursor, Write | None]:
    cursor = read_cursor(transaction)
    stored = call(transaction.redis, "HGET", keys.ARCHIVIST, "write")
    return cursor, stored and msgspec.msgpack.decode(zstandard.decompress(stored), type=Write)


def save(transaction: Transaction, cursor: Cursor, write: Write | None) -> None:
    cursor.turn += 1
    transaction.set(keys.ARCHIVIST, {"cursor": msgspec.json.encode(cursor)})
    if write is None:
        transaction.run("HDEL", keys.ARCHIVIST, "write")
    else:
        stored = zstandard.compress(msgspec.msgpack.encode(write), 1)
        transaction.run("HSET", keys.ARCHIVIST, "write", stored)


def note_changed(transaction: Transaction, step: int, changed: Mapping[int, Span]) -> None:
    fields = {f"{table}:{step}": msgspec.json.encode(span) for table, span in changed.items()}
    transaction.set(keys.CHANGED, fields)


def clear_changed(transaction: Transaction, table: int, steps: Iterable[int]) -> None:
    transaction.each("HDEL", keys.CHANGED, (f"{table}:{step}" for step in steps))


class Progress:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    def cursor(self) -> Cursor:
        return _cursor(call(self._redis, "HGET", keys.ARCHIVIST, "cursor"))

    def last_finished(self) -> int:
        """The last step whose rows will not be inserted again."""
        commands = [("HGET", keys.ARCHIVIST, "cursor"), ("HEXISTS", keys.ARCHIVIST, "write")]
        cursor, writing = call_many(self._redis, commands)
        return _cursor(cursor).step - int(writing)

    def unfinished_turn(self) -> int | None:
        """The turn whose rows the archive may not hold yet."""
        commands = [("HEXISTS", keys.ARCHIVIST, "write"), ("HGET", keys.ARCHIVIST, "cursor")]
        writing, cursor = call_many(self._redis, commands)
        return _cursor(cursor).turn if writing else None

    def changed(self) -> dict[int, dict[int, Span]]:
        """By table and step: what the archive has taken, and the detectors have yet to read."""
        changed: dict[int, dict[int, Span]] = {}
        for field, span in call(self._redis, "HGETALL", keys.CHANGED).items():
            table, step = map(int, field.split(b":"))
            changed.setdefault(table, {})[step] = msgspec.json.decode(span, type=Span)
        return changed

    def lease(self, name: str, millis: int = _LEASE_MILLIS) -> bool:
        """Take or renew the lease. It only saves work: every step is guarded by the cursor."""
        return self._lease(keys.ARCHIVIST_LEASE, name, millis)

    def lease_change_feed(self, name: str) -> bool:
        return self._lease(keys.CHANGE_FEED_LEASE, name, _LEASE_MILLIS)

    def seize_lease(self, name: str, millis: int) -> None:
        """Take the lease from its holder, which finishes the step in hand and then waits."""
        self._redis.set(keys.ARCHIVIST_LEASE, name, px=millis)

    def lease_backup(self, name: str, millis: int = _BACKUP_MILLIS) -> bool:
        return self._lease(keys.BACKUP_LEASE, name, millis)

    def is_backing_up(self) -> bool:
        return bool(self._redis.exists(keys.BACKUP_LEASE))

    def has_archivist(self) -> bool:
        """Whether any process holds the archivist's lease."""
        return bool(self._redis.exists(keys.ARCHIVIST_LEASE))

    def problem(self) -> str | None:
        """Why the holder of the lease could not go on, when it last tried."""
        stored = call(self._redis, "HGET", keys.ARCHIVIST, "problem")
        return stored.decode() if stored else None

    def note_problem(self, problem: str | None) -> None:
        if problem != self.problem():
            transaction = Transaction(self._redis, when_full=True)
            transaction.set(keys.ARCHIVIST, {"problem": problem or ""})
            transaction.commit()

    def _lease(self, key: str, name: str, millis: int) -> bool:
        return bool(call(self._redis, "EVAL", _LEASE, 1, key, name, millis))


def _cursor(stored: bytes | None) -> Cursor:
    return msgspec.json.decode(stored, type=Cursor) if stored else Cursor()
