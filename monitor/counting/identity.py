"""The ledger's entry for one identity, and the rules by which a later message changes it."""

import hashlib
import struct
from typing import Literal

import msgspec
from msgspec.structs import replace

from windvane.models.document import Document
from windvane.models.errors import InputError
from windvane.models.topics.fields import field_text
from windvane.monitor.clock import to_millis
from windvane.monitor.events import Arrival, Place

ID_TAKEN = (
    "another document has this id, and with no source it cannot be told from an edit: "
    'give each export a name with `windvane feed --source NAME`, or a "source" field'
)

FORMAT_1_LOG = "format-1"
"""The log of every place that was migrated."""

HALVES = struct.Struct("<QQ")
"""A ref as two numbers, the first of which is its `short`."""

_SEPARATOR = b"\0\xff"  # 0xFF is in no UTF-8 text
_DIGESTS_KEPT = 64
_encode = msgspec.msgpack.Encoder().encode


class Entry(msgspec.Struct, array_like=True, gc=False):
    """What is remembered of an identity for good. It holds no text."""

    content: bytes
    """The digest of the version that counts now."""
    wording: bytes
    """The digest of its text alone. Format 1 kept none, where the text had gone."""
    first: Place
    """The first copy of that version, or the deletion."""
    last: Place
    updated: int | None = None
    state: Literal["counted", "deleted", "frozen"] = "counted"
    """`frozen`: counted by format 1, which kept too little of it to take it back."""
    earlier: list[bytes] = []
    """Digests of the versions that were replaced or deleted, and of the deletions."""
    documents: list[int] = []
    """The numbers of its versions in the archive. The last one counts."""
    import_id: str | None = None
    """The import that brought the version that counts."""
    replaced: list[tuple[bytes, bytes]] = []
    """The `content` and `wording` of the latest versions before it, in order."""


def ref_of(source: str | None, id: str | None) -> bytes:
    """The 16 bytes that name a document everywhere."""
    identity = (source or "").encode() + _SEPARATOR + (id or "").encode()
    return hashlib.blake2b(identity, digest_size=16).digest()


def short(ref: bytes) -> int:
    """As much of a ref as a column of numbers holds: enough to sort and to sample by."""
    return int.from_bytes(ref[:8], "little")


def digest(value: object) -> bytes:
    return hashlib.blake2b(_encode(value), digest_size=8).digest()


def content_of(document: Document) -> bytes:
    """Custom fields count as their text: 7 from a frame is the "7" of its CSV."""
    if document.fields:
        texts = {name: field_text(value) for name, value in document.fields.items()}
        return digest(replace(document, provenance=None, fields=texts))
    return digest(replace(document, provenance=None) if document.provenance else document)


def new_entry(arrival: Arrival) -> Entry:
    """The entry that a document gets as the first of its identity."""
    document, place = arrival.document, arrival.place
    return Entry(
        content_of(document),
        digest(document.text),
        place,
        place,
        to_millis(document.updated) if document.updated else None,
        import_id=document.provenance.import_id if document.provenance else None,
    )


def after_arrival(old: Entry | None, new: Entry, *, has_source: bool) -> tuple[Entry, bool]:
    """The entry once a document has come, and whether that copy is now the one that counts."""
    if old is None:
        return new, True
    if old.state == "deleted":
        after = _follows(new.last, old.last) if new.updated is None else new.updated > old.last.time
        if new.import_id and new.updated is None and old.last.log == FORMAT_1_LOG:
            after = False  # its wording is not known, and files are now read otherwise
        if after and {new.content, new.wording}.isdisjoint(old.earlier):
            return replace(new, earlier=old.earlier), True
        return remembering(old, new.content), False
    if new.content == old.content:
        first = new.first if _precedes(new.first, old.first) else old.first
        last = new.last if _follows(new.last, old.last, seen=True) else old.last
        return replace(old, first=first, last=last), False
    if not has_source and new.wording != old.wording:
        if new.import_id and new.wording in old.earlier:
            return old, False
        raise InputError(ID_TAKEN)
    if old.state == "frozen":
        raise InputError("an earlier release counted it, and kept too little of it to change it")
    if not _supersedes(new, old):
        return remembering(old, new.content, new.wording), False
    replaced = [*old.replaced[-_DIGESTS_KEPT:], (old.content, old.wording)]
    replacing = replace(new, earlier=old.earlier, documents=old.documents, replaced=replaced)
    return remembering(replacing, old.content, old.wording), True


def after_deletion(old: Entry | None, place: Place) -> tuple[Entry, bool]:
    """The entry after a deletion, and whether that took a document out."""
    this = digest(place)
    marker = Entry(b"", b"", place, place, state="deleted")
    if old is None:
        return remembering(marker, this), False
    if old.state == "frozen" or not _follows(place, old.first, seen=this in old.earlier):
        return old, False
    marker.earlier = old.earlier
    return remembering(marker, old.content, old.wording, this), old.state == "counted"


def _supersedes(new: Entry, old: Entry) -> bool:
    if old.updated is not None and new.updated is not None and new.updated != old.updated:
        return new.updated > old.updated
    seen = new.content in old.earlier
    if new.import_id:  # a file can be fed at any time, so only a first arrival says what is later
        old_words = new.wording != old.wording and new.wording in old.earlier
        return not (seen or (old_words and new.updated is None))
    if seen and old.updated is not None and new.updated is None:
        return False  # the unedited original, sent again
    return _follows(new.last, old.last, seen=seen)


def _follows(place: Place, other: Place, *, seen: bool = False) -> bool:
    """Within a partition the offset decides, and between logs the timestamp.

    A lower offset with a later timestamp is a message delivered again, if it has been `seen`.
    Otherwise its Kafka topic has been created anew.
    """
    if place.partition and place.log == other.log:
        return place.offset > other.offset or (place.time > other.time and not seen)
    return (place.time, place.offset) > (other.time, other.offset)


def _precedes(place: Place, other: Place) -> bool:
    return place != other and not _follows(place, other)


def remembering(entry: Entry, *digests: bytes) -> Entry:
    """The entry, with these digests added to its `earlier`."""
    earlier = dict.fromkeys([*entry.earlier, *filter(None, digests)])
    return replace(entry, earlier=list(earlier)[-_DIGESTS_KEPT:])
