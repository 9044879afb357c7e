"""The journal: all that the archivist has yet to settle, in one order."""

import os
from collections.abc import Sequence
from typing import Literal

import msgspec
import zstandard
from redis import Redis

from windvane.models.analysis import Polarity
from windvane.models.document import Provenance
from windvane.models.errors import InputError
from windvane.monitor.errors import BusyError
from windvane.monitor.events import Analysed, Deletion
from windvane.monitor.tables import keys
from windvane.monitor.tables.sums import Increments
from windvane.monitor.tables.transaction import ConflictError, Transaction, atomically
from windvane.monitor.tables.wire import call, values

MOST_BYTES = 128 * 2**20
"""Compressed: some hundred thousand reviews. Beyond it the workers wait."""
_PAGES_A_READ = 500
_REPLY_SECONDS = 20


class Messages(msgspec.Struct, tag=True):
    """One write of a worker."""

    messages: list[Analysed | Deletion]
    tables: dict[str, int]
    """The topics that the analyses name."""
    added: Increments
    """What the worker added to the tables, taking its documents for new and unique."""
    failed: list[tuple[Provenance, str]] = []
    """Rows of files that the worker rejected, and why."""


class Backfill(msgspec.Struct, tag=True):
    """Asks for a backfill of some tables. Later pages were analysed under their new definitions."""

    revisions: dict[int, int]


class Request(msgspec.Struct, tag=True, kw_only=True):
    """A page whose sender waits for a reply."""

    reply_to: str = msgspec.field(default_factory=lambda: os.urandom(12).hex())


class Erase(Request):
    """One document by its id, or all by an author. An author with no source is sought in all."""

    source: str | None
    id: str | None = None
    author: str | None = None


class Correct(Request):
    ref: bytes
    topic: str
    polarity: Polarity | None


class Rescore(Request):
    pass


class Undo(Request):
    import_id: str


Page = Messages | Backfill | Erase | Correct | Rescore | Undo


class Reply(msgspec.Struct):
    documents: int = 0
    refusal: str | None = None


class Head(msgspec.Struct):
    """The oldest pages: some of the workers', or one of another kind."""

    pages: list[Page] = []
    bytes: int = 0
    full: bool = False
    """More is waiting."""


_decode = msgspec.msgpack.Decoder(Page).decode


def append(transaction: Transaction, page: Page) -> None:
    transaction.run("RPUSH", keys.JOURNAL, stored := _packed(page))
    _resize(transaction, [page], len(stored), 1)


def rewrite(transaction: Transaction, position: int, page: Page) -> None:
    old = call(transaction.redis, "LINDEX", keys.JOURNAL, position)
    if old is None:
        raise ConflictError
    transaction.run("LSET", keys.JOURNAL, position, stored := _packed(page))
    _resize(transaction, [_decode(zstandard.decompress(old))], len(old), -1)
    _resize(transaction, [page], len(stored), 1)


def remove(transaction: Transaction, head: Head) -> None:
    transaction.run("LTRIM", keys.JOURNAL, len(head.pages), -1)
    _resize(transaction, head.pages, head.bytes, -1)


def added(transaction: Transaction) -> Increments:
    """What the workers have added to the tables for all the pages that wait."""
    transaction.get(keys.ARCHIVIST, "bytes")
    stored = call(transaction.redis, "LRANGE", keys.JOURNAL, 0, -1)
    pages = (_decode(zstandard.decompress(each)) for each in stored)
    return [each for page in pages if isinstance(page, Messages) for each in page.added]


def answer(transaction: Transaction, reply_to: str, reply: Reply) -> None:
    transaction.run("RPUSH", keys.reply(reply_to), msgspec.json.encode(reply))
    transaction.run("EXPIRE", keys.reply(reply_to), 2 * _REPLY_SECONDS)


class Journal:
    def __init__(self, redis: Redis, most_bytes: int = MOST_BYTES) -> None:
        self._redis, self.most_bytes = redis, most_bytes

    def size(self, unit: Literal["events", "bytes", "requests"]) -> int:
        [size] = values(self._redis, keys.ARCHIVIST, [unit])
        return int(size or 0)

    def head(self, most_bytes: int) -> Head:
        """The oldest pages, up to about `most_bytes` when decompressed."""
        head, unpacked, count = Head(), 0, 2
        while stored := call(self._redis, "LRANGE", keys.JOURNAL, len(head.pages), count - 1):
            for each in stored:
                page = _decode(data := zstandard.decompress(each))
                if head.pages and not isinstance(page, Messages):
                    return msgspec.structs.replace(head, full=True)
                head.pages.append(page)
                head.bytes, unpacked = head.bytes + len(each), unpacked + len(data)
                if unpacked >= most_bytes or not isinstance(page, Messages):
                    return msgspec.structs.replace(head, full=True)
            count += min(count, _PAGES_A_READ)
        return head

    def ask(self, request: Erase | Correct | Rescore | Undo) -> int:
        """Wait until the archivist has done it, and return how many documents it concerned."""
        atomically(self._redis, lambda transaction: append(transaction, request))
        popped = call(self._redis, "BLPOP", keys.reply(request.reply_to), _REPLY_SECONDS)
        if popped is None:
            raise BusyError("the archive is behind or away: this is queued, and will be done")
        reply = msgspec.json.decode(popped[1], type=Reply)
        if reply.refusal:
            raise InputError(reply.refusal)
        return reply.documents


def _packed(page: Page) -> bytes:
    return zstandard.compress(msgspec.msgpack.encode(page), 1)


def _resize(transaction: Transaction, pages: Sequence[Page], size: int, sign: int) -> None:
    requests = sum(not isinstance(page, Messages) for page in pages)
    events = requests + sum(
        len(p.messages) + len(p.failed) for p in pages if isinstance(p, Messages)
    )
    for unit, count in {"events": events, "bytes": size, "requests": requests}.items():
        if count:
            transaction.run("HINCRBY", keys.ARCHIVIST, unit, sign * count)
