"""What a sender says of a file, and what it is told in return. Light enough for a command."""

from datetime import datetime
from typing import Annotated, Literal

import msgspec

from windvane.models.document import DateOrder, Kind, Name

Count = Annotated[int, msgspec.Meta(ge=0, lt=2**53)]

State = Literal["sending", "counting", "done", "interrupted", "undoing", "undone"]


class Sending(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    """A sender's totals so far. Each replaces the one before, so it may be said twice."""

    name: Name
    source: Name | None = None
    sent: Count = 0
    """Rows that the queue has taken."""
    rejected: Count = 0
    """Rows that could not be read, or that the queue would not take."""
    blank: Count = 0
    share: Annotated[float, msgspec.Meta(ge=0, le=1)] | None = None
    """How much of the file has been read, if its size is known."""
    ended: Literal["whole", "early"] | None = None
    problem: Annotated[str, msgspec.Meta(max_length=1000)] | None = None
    """Why it ended early."""


class FileOptions(msgspec.Struct, kw_only=True):
    """How an uploaded file is to be read, as the options of `windvane feed` say it."""

    name: str
    kind: Kind = "review"
    source: str | None = None
    map: list[str] = []
    fields: list[str] = []
    timezone: str | None = None
    date_order: DateOrder | None = None
    scale: float | None = None
    encoding: str | None = None
    format: Literal["csv", "json", "text"] | None = None
    preset: str | None = None
    sheets: list[str] = []
    rest_of: str | None = None
    """An import of the same file. Only the rows that it did not take are read."""


class Upload(msgspec.Struct):
    digest: str
    options: FileOptions

    @property
    def log(self) -> str:
        """Under which its rejected rows are kept."""
        return f"upload/{self.digest}"


class Refused(msgspec.Struct):
    line: int
    reason: str


class Undone(msgspec.Struct):
    removed: int = 0
    restored: int = 0
    """Documents that are again as they were before the import."""
    kept: int = 0
    """Those that another import or a message holds too."""
    edited_since: int = 0
    """Rows whose documents stay, as a later version has taken their place."""


class Receipt(msgspec.Struct, kw_only=True):
    """One feeding of one file, and what became of its rows."""

    id: str
    name: str
    source: str | None
    time: datetime
    state: State
    rows: int
    """The sum of the next seven."""
    new: int
    known: int
    edited: int
    set_apart: int
    """Counted as new, though another export has their ids."""
    rejected: int
    blank: int
    """Passed over, with no text, title or rating."""
    pending: int
    share: float | None
    problem: str | None
    refused: list[Refused]
    """The first of the rejected rows that were accepted, and could then not be counted."""
    undone: Undone | None
    upload: Upload | None
    """If the service read the file itself."""


class LiveReceipt(Receipt, kw_only=True):
    """With what tells a long queue from one that has stopped."""

    queue: int
    """Documents of every sender that are not counted yet."""
    processed: int
    """Rises while the service counts anything."""
    waiting: str | None
    """Why the archive is not taking documents, if it is not."""
