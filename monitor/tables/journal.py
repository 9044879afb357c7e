"""The journal: all that the archivist has yet to settle, in one order."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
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


class UnreadableError(Exception):
    """A page does not decode: it is damaged, or holds what this version does not expect."""

    def __init__(self, content: bytes) -> None:
        super().__init__("a page of the journal cannot be decoded")
        self.content = content
        """Decompressed, if it could be."""

    def salvage(self) -> tuple[Messages, list[bytes]]:
        """The messages that do decode, as a page that has added nothing, and the rest."""
        try:
            outline = msgspec.msgpack.decode(self.content, type=_Outline)
        except UNDECODABLE:
            return Messages([], {}, []), [self.content]
        page, rest = Messages([], outline.tables, [], outline.failed), []
        for message in outline.messages:
            try:
                page.messages.append(_decode_message(message))
            except UNDECODABLE:
                rest.append(bytes(message))
        return page, rest


class _Outline(msgspec.Struct, tag=Messages.__name__):
    messages: list[msgspec.Raw]
    tables: dict[str, int]
    failed: list[tuple[Provenance, str]] = []


UNDECODABLE = (zstandard.ZstdError, msgspec.DecodeError, ValueError, OverflowError, RecursionError)

_decode: Callable[[bytes], Page] = msgspec.msgpack.Decoder(Page).decode
_decode_message = msgspec.msgpack.Decoder(Analysed | Deletion).decode


def append(transaction: Transaction, page: Page) -> None:
    transaction.run("RPUSH", keys.JOURNAL, stored := _packed(page))
    _resize(transaction, [page], len(stored), 1)


def rewrite(transaction: Transaction, position: int, page: Page) -> None:
    old = call(transaction.redis, "LINDEX", keys.JOURNAL, position)
    if old is None:
        raise ConflictError
    transaction.run("LSET", keys.JOURNAL, position, stored := _packed(page))
    _resize(transaction, [_unpacked(old)[0]], len(old), -1)
    _resize(transaction, [page], len(stored), 1)


def remove(transaction: Transaction, head: Head) -> None:
    transaction.run("LTRIM", keys.JOURNAL, len(head.pages), -1)
    _resize(transaction, head.pages, head.bytes, -1)


def added(transaction: Transaction) -> Increments:
    """What the workers have added to the tables for all the pages that wait and can be read."""
    pages = (page for page, _ in _waiting(transaction))
    return [each for page in pages if isinstance(page, Messages) for each in page.added]


def replace_unreadable(transaction: Transaction, page: Messages) -> None:
    """The first page. Nobody knows what it counted for, so the journal is measured afresh."""
    transaction.run("LSET", keys.JOURNAL, 0, stored := _packed(page))
    transaction.set(keys.ARCHIVIST, {"events": 0, "bytes": 0, "requests": 0})
    _resize(transaction, [page], len(stored), 1)
    for later, size in _waiting(transaction, first=1):
        _resize(transaction, [later], size, 1)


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
        """The oldest pages, up to about `most_bytes` when decompressed.

        They end before one that cannot be read. If that is the first, `UnreadableError` is raised.
        """
        head, unpacked, count = Head(), 0, 2
        while stored := call(self._redis, "LRANGE", keys.JOURNAL, len(head.pages), count - 1):
            for each in stored:
                try:
                    page, size = _unpacked(each)
                except UnreadableError:
                    if not head.pages:
                        raise
                    return msgspec.structs.replace(head, full=True)
                if head.pages and not isinstance(page, Messages):
                    return msgspec.structs.replace(head, full=True)
                head.pages.append(page)
                head.bytes, unpacked = head.bytes + len(each), unpacked + size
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


def _unpacked(stored: bytes) -> tuple[Page, int]:
    """With its size when decompressed."""
    content = stored
    try:
        content = zstandard.decompress(stored)
        return _decode(content), len(content)
    except UNDECODABLE as error:
        raise UnreadableError(content) from error


def _waiting(transaction: Transaction, first: int = 0) -> Iterator[tuple[Page | None, int]]:
    """Each page, if it can be read, and its stored size. A page that comes later is a conflict."""
    transaction.get(keys.ARCHIVIST, "bytes")
    for stored in call(transaction.redis, "LRANGE", keys.JOURNAL, first, -1):
        page = None
        with suppress(UnreadableError):
            page, _ = _unpacked(stored)
        yield page, len(stored)


def _resize(transaction: Transaction, pages: Sequence[Page | None], size: int, sign: int) -> None:
    """A page that cannot be read counts as one request."""
    requests = sum(not isinstance(page, Messages) for page in pages)
    events = requests + sum(
        len(p.messages) + len(p.failed) for p in pages if isinstance(p, Messages)
    )
    for unit, count in {"events": events, "bytes": size, "requests": requests}.items():
        if count:
            transaction.run("HINCRBY", keys.ARCHIVIST, unit, sign * count)
