"""The web application's way in: reads what is sent, and hands it to a durable queue."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, tzinfo
from functools import lru_cache, partial
from typing import Protocol

import msgspec

from windvane.models.document import Document, Kind
from windvane.models.errors import InputError
from windvane.monitor.counting.identity import ID_TAKEN
from windvane.monitor.errors import BusyError
from windvane.monitor.events import Rejection
from windvane.monitor.receipts import Refused
from windvane.monitor.store import Store
from windvane.monitor.web.intake import Submission
from windvane.streams.kafka.cluster import TOO_LARGE, KafkaUnavailableError
from windvane.streams.sources import (
    Choices,
    Options,
    ParsedRow,
    Refusal,
    read_body,
)
from windvane.streams.sources.feeds.trials import Trials
from windvane.streams.sources.identities import digest
from windvane.streams.taken_ids import TakenIds
from windvane.streams.uploads import Uploads, place_of

MOST_REFUSED = 10_000
MOST_CHARACTERS = 64 * 2**20
"""Of a file once it is unpacked. Larger ones are for `windvane feed`, which streams."""


class Queue(Protocol):
    def put(self, documents: Sequence[Document]) -> list[int]:
        """Returns once they are durable, with the positions of any that are too large."""

    def pending(self) -> int: ...


class QueueIntake:
    def __init__(
        self,
        store: Store,
        queue: Queue,
        zone: tzinfo,
        disk_problem: Callable[[], str | None] = lambda: None,
    ) -> None:
        self._store = store
        self._queue = queue
        self._disk_problem = disk_problem
        self._taken_ids = TakenIds(store.archive.records)
        self._options = lru_cache(64)(partial(Options, zone=zone))
        self.files = Uploads(store, self._submit, zone)
        self.feeds = Trials(store.redis, zone)

    def read(self, body: bytes) -> tuple[list[Document], list[Refused]]:
        entries, refusals = _sort(read_body(body, self._options()))
        return [entry.document for entry in entries], _refused(refusals)

    def submit(self, body: bytes, *, key: str | None, kind: Kind, source: str | None) -> Submission:
        """Identities are given here, so that a write that is repeated on the way counts once."""
        request = digest(key.encode(errors="replace") if key else os.urandom(16))
        # A time of arrival would make a repeat under the same key look like an edit.
        now = None if key else datetime.now(UTC)
        choices = Choices()
        rows = _stamped(read_body(body, self._options(kind, source), choices), request, now)
        submission = self._submit(rows, f"http/{request}", None if key else request)
        submission.ignored = choices.ignored
        return submission

    def put(self, documents: Sequence[Document]) -> list[int]:
        if problem := self._disk_problem():
            raise BusyError(problem)
        with _busy_without_kafka():
            return self._queue.put(documents)

    def pending(self) -> int:
        """Documents move from the queue to the journal, so the queue is asked first."""
        with _busy_without_kafka():
            return self._queue.pending() + self._store.unsettled()

    def _submit(
        self, rows: Iterable[ParsedRow | Refusal], log: str, fresh: str | None = None
    ) -> Submission:
        entries, refusals = _sort(rows)
        taken = self._taken_ids.find([entry.document for entry in entries], fresh)
        for entry in (entries[position] for position in taken):
            body = msgspec.json.encode(entry.document)
            refusals.append(Refusal(entry.line, ID_TAKEN, body, entry.sheet))
        entries = [entry for position, entry in enumerate(entries) if position not in taken]
        if refusals:
            self._count_refusals(refusals, log)
        documents = [entry.document for entry in entries]
        too_large = self.put(documents)
        self._taken_ids.note_queued(documents, fresh)
        refusals += [Refusal(entries[position].line, TOO_LARGE, b"") for position in too_large]
        return Submission(len(entries) - len(too_large), _refused(refusals))

    def _count_refusals(self, refusals: list[Refusal], log: str) -> None:
        events = [Rejection(place_of(log, each), each.reason, each.body) for each in refusals]
        self._store.rejections.add(events)


@contextmanager
def _busy_without_kafka() -> Iterator[None]:
    try:
        yield
    except KafkaUnavailableError as error:
        raise BusyError(str(error)) from error


def _stamped(
    rows: Iterable[ParsedRow | Refusal], request: str, now: datetime | None
) -> Iterator[ParsedRow | Refusal]:
    for position, row in enumerate(rows, 1):
        if isinstance(row, ParsedRow) and row.document.id is None:
            row.document.id = f"{request}-{position}"
            row.document.time = row.document.time or now
        yield row


def _sort(rows: Iterable[ParsedRow | Refusal]) -> tuple[list[ParsedRow], list[Refusal]]:
    entries: list[ParsedRow] = []
    refusals: list[Refusal] = []
    characters = 0
    for row in rows:
        if isinstance(row, ParsedRow):
            entries.append(row)
            characters += len(row.document.text) + 100
        else:
            refusals.append(row)
        if len(refusals) > MOST_REFUSED:
            raise InputError(
                f"more than {MOST_REFUSED:,} rows cannot be read, so none was taken. "
                f"The first is at line {refusals[0].line}: {refusals[0].reason}"
            )
        if characters > MOST_CHARACTERS:
            raise InputError("that is too much for one request: send it with `windvane feed`")
    return entries, refusals


def _refused(refusals: list[Refusal]) -> list[Refused]:
    return [Refused(each.line, each.reason) for each in sorted(refusals, key=lambda r: r.line)]
