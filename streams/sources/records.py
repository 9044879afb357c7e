"""What goes into the reader, what comes out of it, and its limits."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, timedelta, tzinfo
from typing import Any, Literal

import msgspec

from windvane.models.document import DateOrder, Document, Kind
from windvane.models.errors import InputError
from windvane.monitor.limits import MAX_BODY_BYTES
from windvane.streams.sources.presets.preset import Preset

MAX_NESTING = 64
NO_TEXT = 'the "text" is missing'
ROW_TOO_LONG = f"the row is longer than the limit of {MAX_BODY_BYTES >> 20} MB"

Format = Literal["json", "csv", "text"]
Tell = Callable[[str], object]
"""Hears each choice that the reader makes: the encoding, the columns, the order of dates."""


@dataclass(frozen=True, eq=False)
class Options:
    """How to read. Make one and keep it: the choice of columns is cached for each."""

    kind: Kind = "review"
    source: str | None = None
    """Of documents that name none."""
    mapping: Mapping[str, str] = field(default_factory=dict)
    """A field's column, as `rows.paths` reads it. Empty leaves the field unread."""
    zone: tzinfo = UTC
    """Of times that name none."""
    date_order: DateOrder | None = None
    encoding: str | None = None
    format: Format | None = None
    """Unset, a file shows its own, and a message is JSON."""
    ahead: timedelta = timedelta(days=2)
    """How far in the future a time may lie."""
    fields: Mapping[str, str] = field(default_factory=dict)
    """The column of each custom field, as `name_fields` gives them."""
    scale: float | None = None
    """The best rating, where a rating does not name its own."""
    sheets: Sequence[str] = ()
    """Of a workbook. With none, those that hold documents."""
    preset: Preset | None = None
    presets: Sequence[Preset] | None = None
    """With no `preset`, those to recognise a file or body by. Unset, the shipped ones."""
    insist_on_zone: bool = False
    """`zone` was chosen for this file, and overrules a preset's."""

    def __post_init__(self) -> None:
        for name in self.mapping:
            if name not in Document.__struct_fields__:
                known = ", ".join(Document.__struct_fields__)
                raise InputError(f"cannot map {name!r}: the fields are {known}")
        if self.scale is not None and not 2 <= self.scale <= 1000:
            raise InputError("the scale is the best rating, such as 5, 10 or 100")
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            known = "try utf-8, gb18030 or big5"
            raise InputError(f"unknown --encoding {self.encoding!r}: {known}") from None


class Choices(msgspec.Struct):
    """How a file or body was read, under the names of the `Options` that overrule each choice.

    The reader fills it in as it goes, also where it then refuses the file.
    """

    format: str | None = None
    encoding: str | None = None
    preset: str | None = None
    kind: Kind = "review"
    columns: list[str] = []
    """All that were seen."""
    examples: dict[str, list[str]] = {}
    """The first few values of each, and of nested objects by their paths."""
    signature: list[str] = []
    """Those that each of the first rows has."""
    mapping: dict[str, str] = {}
    fields: dict[str, str] = {}
    ignored: list[str] = []
    """The columns or keys that were left out."""
    date_order: DateOrder | None = None
    zone: str | None = None
    scale: float | None = None
    sheets: list[str] = []
    unread_sheets: list[str] = []
    blank: int = 0
    """Rows passed over, as they hold no text, title or rating."""


class Row(msgspec.Struct, gc=False):
    """A record as it stands in its file. In a JSON array, `line` is the position, from 1."""

    line: int
    values: dict[str, Any]


class ParsedRow(msgspec.Struct, gc=False):
    """A row that was read."""

    line: int
    document: Document
    sheet: int = 0


class Refusal(msgspec.Struct, gc=False):
    """A row that cannot be read, and why."""

    line: int
    reason: str
    body: bytes
    sheet: int = 0
    """Among those that were read, from 0. Each has its own lines."""


Rows = Iterator[Row | Refusal]


@dataclass
class Table:
    """The rows of a file or of one of its sheets."""

    rows: Rows
    shape: Literal["cells", "objects", "entries", "lines"]
    """Text under a header, typed values, a feed's entries, or plain text."""
    ready: int = 1000
    """How many rows can be looked at first, in bounded memory and with no wait for a pipe."""
    header: Sequence[str] = ()
    flat: bool = False
    """Each row is one document: none is a page or an envelope of others."""
    fixed_columns: bool = False
    """Of typed values: no later row has a column that the header and the first rows lack."""


class NoTextError(InputError):
    """No column is seen to hold the text."""


def unheard(note: str) -> None:
    """A `Tell` for when nobody is listening."""


def refuse(line: int, reason: object, text: str) -> Refusal:
    return Refusal(line, str(reason), text.encode(errors="replace"))


def refuse_value(line: int, reason: object, value: object) -> Refusal:
    return refuse(line, reason, json.dumps(value, ensure_ascii=False, default=str))


def quote(value: object) -> str:
    """A user's value as it may stand in a message: short, and free of control characters."""
    shown = repr(value)
    return shown if len(shown) <= 50 else shown[:48] + "…"
