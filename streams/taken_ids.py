"""Tells a sender at once of the ids that the archivist would refuse later."""

import threading
from collections import OrderedDict
from collections.abc import Sequence

from windvane.models.document import Document
from windvane.monitor.archive.records import Records
from windvane.monitor.counting.identity import Entry, digest, ref_of
from windvane.monitor.counting.imports import is_derived
from windvane.monitor.errors import BusyError

_MOST_REMEMBERED = 20_000


class TakenIds:
    """Looks an id up in the archive, and failing that among those lately queued here."""

    def __init__(self, records: Records) -> None:
        self._records = records
        self._queued: OrderedDict[bytes, bytes] = OrderedDict()
        self._lock = threading.Lock()

    def find(self, documents: Sequence[Document], fresh: str | None = None) -> set[int]:
        """The positions of documents with no source whose id another text has taken.

        An id that begins with `fresh` has just been drawn at random.
        """
        claims = _claims(documents, fresh)
        try:
            stored = self._records.ledger([ref for _, ref, _ in claims])
        except BusyError:
            stored = {}  # the queue can take documents while the archive is away
        first: dict[bytes, bytes] = {}
        found = set()
        for position, ref, wording in claims:
            entry = stored.get(ref)
            if (
                isinstance(entry, Entry)
                and documents[position].provenance
                and wording in entry.earlier
            ):
                continue  # a migrated row, whose text is now tidied
            queued = None if ref in stored else self._queued.get(ref)  # it may have been undone
            taken = entry.wording if isinstance(entry, Entry) else queued
            if first.setdefault(ref, taken or wording) != wording:
                found.add(position)
        return found

    def note_queued(self, documents: Sequence[Document], fresh: str | None = None) -> None:
        claims = _claims(documents, fresh)
        with self._lock:
            self._queued.update((ref, wording) for _, ref, wording in claims)
            while len(self._queued) > _MOST_REMEMBERED:
                self._queued.popitem(last=False)


def _claims(documents: Sequence[Document], fresh: str | None) -> list[tuple[int, bytes, bytes]]:
    """The position, ref and text's digest of each with an id of its sender's, and no source."""
    return [
        (position, ref_of(None, document.id), digest(document.text))
        for position, document in enumerate(documents)
        if document.id is not None and not document.source
        if not (is_derived(document) or (fresh and document.id.startswith(fresh)))
    ]
