"""What a log delivers to the store: a document, a deletion, or a record that cannot be read."""

import msgspec
from msgspec.structs import replace

from windvane.models.analysis import Analysis
from windvane.models.document import Document, Provenance
from windvane.monitor.clock import to_datetime


class Place(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """Where a message stands in its log. A redelivered message has the same place."""

    log: str
    """A Kafka topic with its partition (`reviews/3`), or the name of another log."""
    offset: int
    time: int
    """The log's timestamp, in epoch milliseconds."""

    @property
    def partition(self) -> str | None:
        """The log, if it is one whose offsets give its order, whatever its timestamps say."""
        return self.log if "/" in self.log else None

    def __str__(self) -> str:
        return f"{self.log}@{self.offset}:{self.time}"


class Arrival(msgspec.Struct, gc=False):
    """A document to count. With no `id` its place is its identity; with no `time`, its time."""

    place: Place
    document: Document

    def completed(self) -> Document:
        """The document as it is kept, with its `id` and `time` filled in."""
        document = self.document
        if document.provenance:
            document = replace(document, provenance=None)
        if document.id is None:
            document = replace(document, id=str(self.place))
        if document.time is None:
            document = replace(document, time=to_datetime(self.place.time))
        return document

    def rejected(self, reason: str) -> "Rejection":
        return Rejection(self.place, reason, msgspec.json.encode(self.document))


class Deletion(msgspec.Struct, tag=True, gc=False):
    """Takes a document out, text and evidence included."""

    place: Place
    source: str | None
    id: str


class Rejection(msgspec.Struct, gc=False):
    """A record that is not counted, and why. It counts once by its place."""

    place: Place
    reason: str
    body: bytes

    def provenance(self) -> Provenance | None:
        """If it is a row of a file, whose sender waits to hear of it."""
        try:
            return msgspec.json.decode(self.body, type=_Row).provenance
        except (ValueError, RecursionError):
            return None


class _Row(msgspec.Struct):
    provenance: Provenance


class Analysed(msgspec.Struct, tag=True, gc=False):
    """An arrival with all that can be worked out from the document alone."""

    arrival: Arrival
    analysis: Analysis
    group: int
    """Its reprint group; 0 for none."""


Event = Arrival | Deletion | Rejection
