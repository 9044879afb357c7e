"""Records that were not counted: each counts once, and the latest are kept to be sent again."""

import hashlib
from collections.abc import Sequence
from functools import partial
from itertools import accumulate

import msgspec
from redis import Redis

from windvane.monitor import clock
from windvane.monitor.events import Place, Rejection
from windvane.monitor.limits import MOST_REJECTED
from windvane.monitor.tables import keys
from windvane.monitor.tables.transaction import Transaction, atomically
from windvane.monitor.tables.wire import call, call_many, values

SHORT_BYTES = 64_000
"""So much of every body is kept."""
LONG_BYTES = 4_000_000
"""Holds the longest document, even with every character escaped."""
ALL_LONG_BYTES = 64_000_000
_PLACES = keys.REJECTED_PLACES, keys.REJECTED_PLACES_BEFORE
_GENERATION = 10 * MOST_REJECTED
"""Places in each of those two hashes."""


class Rejected(msgspec.Struct):
    id: str
    place: str
    time: int
    reason: str
    body: bytes
    truncated: bool


def note(transaction: Transaction, rejections: Sequence[Rejection]) -> None:
    """Keep and count rejections, except those of a message that was rejected lately."""
    if not rejections:
        return
    by_ref = {_hashed(each.place): each for each in rejections}
    lately, before = transaction.read_many(dict.fromkeys(_PLACES, by_ref)).values()
    new = {ref: each for ref, each in by_ref.items() if not (lately[ref] or before[ref])}
    now = clock.now()
    whole = _reserve(transaction, {ref.hex(): len(each.body) for ref, each in new.items()})
    for ref, each in new.items():
        body = each.body if ref.hex() in whole else each.body[:SHORT_BYTES]
        record = Rejected(ref.hex(), str(each.place), now, each.reason, body, body != each.body)
        transaction.set(keys.REJECTED, {record.id: msgspec.msgpack.encode(record)})
        transaction.run("ZADD", keys.REJECTED_ORDER, now, record.id)
    transaction.set(keys.REJECTED_PLACES, dict.fromkeys(new, 1))
    transaction.run("HINCRBY", keys.COUNTERS, "rejected", len(new))


def _hashed(place: Place) -> bytes:
    return hashlib.blake2b(str(place).encode(), digest_size=16).digest()


def _reserve(transaction: Transaction, sizes: dict[str, int]) -> dict[str, int]:
    """The long bodies for which there is still room."""
    long = {id: size for id, size in sizes.items() if SHORT_BYTES < size <= LONG_BYTES}
    if not long:
        return long
    room = ALL_LONG_BYTES - sum(map(int, call(transaction.redis, "HVALS", keys.REJECTED_LONG)))
    totals = zip(long, accumulate(long.values()), strict=True)
    fitting = {id: long[id] for id, total in totals if total <= room}
    transaction.set(keys.REJECTED_LONG, fitting)
    return fitting


class Rejections:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    def add(self, rejections: Sequence[Rejection]) -> None:
        atomically(self._redis, partial(note, rejections=rejections))

    def latest(self, limit: int = MOST_REJECTED, offset: int = 0) -> list[Rejected]:
        ids = call(self._redis, "ZREVRANGE", keys.REJECTED_ORDER, offset, offset + limit - 1)
        stored = values(self._redis, keys.REJECTED, ids)
        return [msgspec.msgpack.decode(record, type=Rejected) for record in stored if record]

    def remove(self, *ids: str | bytes) -> int:
        """Forget the bodies. The count of rejections stays."""
        commands = [
            ("HDEL", keys.REJECTED, *ids),
            ("HDEL", keys.REJECTED_LONG, *ids),
            ("ZREM", keys.REJECTED_ORDER, *ids),
        ]
        return int(call_many(self._redis, commands)[0])

    def remove_at(self, places: Sequence[Place]) -> None:
        if places:
            self.remove(*(_hashed(place).hex() for place in places))

    def kept(self) -> int:
        return int(call(self._redis, "ZCARD", keys.REJECTED_ORDER))

    def forget_log(self, log: str) -> None:
        """With their places, so that they are kept anew if it is read again."""
        if ids := [each.id for each in self.latest() if each.place.startswith(f"{log}@")]:
            self.remove(*ids)
            call_many(self._redis, (("HDEL", key, *map(bytes.fromhex, ids)) for key in _PLACES))

    def trim(self, before: int) -> None:
        """Keep the latest `MOST_REJECTED`, and none from before a time."""
        surplus = call(self._redis, "ZRANGE", keys.REJECTED_ORDER, 0, -MOST_REJECTED - 1)
        old = call(self._redis, "ZRANGEBYSCORE", keys.REJECTED_ORDER, "-inf", before)
        if surplus or old:
            self.remove(*surplus, *old)
        transaction = Transaction(self._redis, when_full=True)
        transaction.rotate(*_PLACES, _GENERATION)
        transaction.commit()
