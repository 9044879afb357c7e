"""The inbox: a durable queue in Redis for documents that do not come through Kafka.

An entry holds a run of documents, and is removed once they are counted. Small writes take a lane
of their own, so that a bulk load does not hold live documents back.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, cast

import msgspec
import redis

from windvane.models.document import Document
from windvane.monitor.errors import BusyError
from windvane.monitor.events import Arrival, Place
from windvane.monitor.tables.keys import PREFIX

LIVE, BULK = PREFIX + "inbox", PREFIX + "inbox-bulk"
BACKLOG = PREFIX + "inbox-backlog"
GROUP = "workers"

LIVE_DOCUMENTS = 100
"""The most that one write puts in the live lane."""
ENTRY_DOCUMENTS = 250
ENTRY_BYTES = 256 * 1024
ENTRIES_AT_ONCE = {LIVE: 32, BULK: 4}
LANE_BYTES = 48 * 2**20

# The first line makes Redis refuse the whole script when it is out of memory, rather than half.
PUT = """#!lua
local lane, backlog = KEYS[1], KEYS[2]
if tonumber(redis.call('HGET', backlog, lane) or 0) >= tonumber(ARGV[1]) then return 0 end
for i = 2, #ARGV, 2 do
  redis.call('XADD', lane, '*', 'count', ARGV[i], 'documents', ARGV[i + 1])
  redis.call('HINCRBY', backlog, 'documents', ARGV[i])
  redis.call('HINCRBY', backlog, lane, #ARGV[i + 1])
end
return 1
"""

REMOVE = """#!lua flags=allow-oom
local lane, backlog = KEYS[1], KEYS[2]
for i = 2, #ARGV, 3 do
  redis.call('XACK', lane, ARGV[1], ARGV[i])
  if redis.call('XDEL', lane, ARGV[i]) == 1 then
    redis.call('HINCRBY', backlog, 'documents', '-' .. ARGV[i + 1])
    redis.call('HINCRBY', backlog, lane, '-' .. ARGV[i + 2])
  end
end
"""


class Delivery(msgspec.Struct):
    lane: str
    id: str
    count: int
    documents: bytes

    def events(self) -> list[Arrival]:
        """An entry's id is a time and a sequence number, which give each document its place."""
        time, sequence = map(int, self.id.split("-"))
        log = self.lane.removeprefix(PREFIX)
        documents = msgspec.json.Decoder(Document).decode_lines(self.documents)
        return [
            Arrival(Place(log, offset, time), document)
            for offset, document in enumerate(documents, sequence * ENTRY_DOCUMENTS)
        ]


class Inbox:
    """Any number of processes may put and take."""

    def __init__(self, client: redis.Redis, lane_bytes: int = LANE_BYTES) -> None:
        self._redis = client
        self._lane_bytes = lane_bytes
        self._put = client.register_script(PUT)
        self._remove = client.register_script(REMOVE)

    def put(self, documents: Sequence[Document]) -> list[int]:
        """All or nothing, and as durable as Redis is. No document is too large for it."""
        lane = LIVE if len(documents) <= LIVE_DOCUMENTS else BULK
        runs = [part for run in _runs(documents) for part in (len(run), b"\n".join(run))]
        if runs and not self._put([lane, BACKLOG], [self._lane_bytes, *runs]):
            raise BusyError("the workers are behind: send it again shortly", behind=True)
        return []

    def pending(self) -> int:
        return int(cast(bytes | None, self._redis.hget(BACKLOG, "documents")) or 0)

    def take(self, abandoned_ms: int, wait_ms: int) -> list[Delivery]:
        """Entries that someone took `abandoned_ms` ago and never removed, or else new ones."""
        try:
            waiting = self.pending() and (self._abandoned(abandoned_ms) or self._new())
            return waiting or self._next(wait_ms)
        except redis.ResponseError as error:
            if "NOGROUP" not in str(error):
                raise
        for lane in ENTRIES_AT_ONCE:
            with suppress(redis.ResponseError):  # another worker has made it
                self._redis.xgroup_create(lane, GROUP, id="0", mkstream=True)
        return []

    def remove(self, entries: Sequence[Delivery]) -> None:
        for lane in {entry.lane for entry in entries}:
            sized = [(e.id, e.count, len(e.documents)) for e in entries if e.lane == lane]
            self._remove([lane, BACKLOG], [GROUP, *(part for entry in sized for part in entry)])

    def _abandoned(self, idle_ms: int) -> list[Delivery]:
        entries = []
        for lane, most in ENTRIES_AT_ONCE.items():
            reply: Any = self._redis.xautoclaim(lane, GROUP, GROUP, idle_ms, count=most)
            entries += _entries(lane, reply[1])
        return entries

    def _new(self) -> list[Delivery]:
        return [e for lane, most in ENTRIES_AT_ONCE.items() for e in self._read([lane], most)]

    def _next(self, wait_ms: int) -> list[Delivery]:
        return self._read([LIVE, BULK], 1, wait_ms)

    def _read(self, lanes: list[str], most: int, wait_ms: int | None = None) -> list[Delivery]:
        """All workers read under one name: age alone tells which entries are abandoned."""
        reply: Any = self._redis.xreadgroup(GROUP, GROUP, dict.fromkeys(lanes, ">"), most, wait_ms)
        return [entry for lane, found in reply for entry in _entries(lane.decode(), found)]


def _entries(lane: str, found: list[tuple[bytes, dict[bytes, bytes]]]) -> list[Delivery]:
    return [
        Delivery(lane, id.decode(), int(each[b"count"]), each[b"documents"]) for id, each in found
    ]


def _runs(documents: Sequence[Document]) -> Iterator[list[bytes]]:
    run: list[bytes] = []
    size = 0
    for document in documents:
        run.append(msgspec.json.encode(document))
        size += len(run[-1])
        if len(run) == ENTRY_DOCUMENTS or size >= ENTRY_BYTES:
            yield run
            run, size = [], 0
    if run:
        yield run
