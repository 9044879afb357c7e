"""A review, article or post, once it has been read and checked."""

from datetime import datetime
from typing import Annotated, Literal

import msgspec

Kind = Literal["review", "news"]
DateOrder = Literal["dmy", "mdy", "ymd"]
"""Of day, month and year, in a date that is written in numbers."""

ALIAS = "~"
"""Begins an alias that is no document's own id."""

MAX_TEXT_BYTES = 1_000_000
MAX_NAME_CHARACTERS = 200
"""Of each name in a `Provenance`."""

Name = Annotated[str, msgspec.Meta(max_length=MAX_NAME_CHARACTERS)]
RowNumber = Annotated[int, msgspec.Meta(ge=0, lt=2**32)]


class Provenance(msgspec.Struct, omit_defaults=True, gc=False):
    """Says that a document is a row of a file. It is no part of the document's content."""

    import_id: Name
    """One feeding of one file."""
    aliases: Annotated[list[Name], msgspec.Meta(max_length=256)] = []
    """For a row whose id was derived: the ids that it has in an export with other columns."""
    row: RowNumber = 0
    """Its number in the file, from 1, by which it is known if it is sent again."""
    line: RowNumber = 0
    """Where a person finds it."""
    name: Name = ""
    """Of the file. One of its rows says it."""
    former: Annotated[list[Name], msgspec.Meta(max_length=8)] = []
    """Ids under which format 1, which read files otherwise, may have counted the same text."""
    twin: Name = ""
    """The alias that the row would have without its id or, if it has none, without its time."""


class Document(msgspec.Struct, omit_defaults=True, gc=False):
    """Only `text` is required. Times carry a zone, and every string encodes as UTF-8."""

    text: str
    id: str | None = None
    title: str | None = None
    time: datetime | None = None
    kind: Kind = "review"
    item: str | None = None
    source: str | None = None
    url: str | None = None
    author: str | None = None
    stars: float | None = None
    """The author's own rating, 1 to 5. It is shown and compared, and feeds no prediction."""
    target: str | None = None
    """What the text is known to be about, whether or not those words appear."""
    updated: datetime | None = None
    fields: dict[str, str | int | float] = {}
    """The user's own, such as an app's version."""
    provenance: Provenance | None = None
