"""Identities for rows that have no id. Never the text alone: two customers may write the same."""

import hashlib
import math
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import cache, cached_property
from typing import TypeVar

import msgspec

from windvane.models.document import ALIAS, MAX_NAME_CHARACTERS, Document, Provenance
from windvane.streams.sources.records import Choices, Options, ParsedRow, Refusal
from windvane.streams.sources.rows.format_1 import misreading

_ROWS_IN_MEMORY = 25_000
_MARKS = 2**23
_COUNT = "SELECT n FROM n WHERE time = ? AND row = ?"
_encode = msgspec.msgpack.Encoder().encode

AnyRow = TypeVar("AnyRow", bound=ParsedRow | Refusal)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


def new_import_id() -> str:
    return os.urandom(8).hex()


def short_name(name: str) -> str:
    """As much of a name as an import keeps. A file's name need not be valid text."""
    return name[-MAX_NAME_CHARACTERS:].encode(errors="replace").decode()


def of_import(id: str, name: str, rows: Iterable[AnyRow]) -> Iterator[AnyRow]:
    """Identified rows, for a sender that has to name their import before it reads them."""
    for row in rows:
        if isinstance(row, ParsedRow) and (provenance := row.document.provenance):
            provenance.import_id, provenance.name, name = id, name and short_name(name), ""
        yield row


def identify(
    rows: Iterable[ParsedRow | Refusal],
    file_digest: Callable[[], str] | None,
    options: Options,
    choices: Choices,
) -> Iterator[ParsedRow | Refusal]:
    """Marks a file's rows as one import, and derives an id for each that has none.

    That id is the row's content and its number among identical rows, so that overlapping exports
    count once. Its aliases leave out the rating, or all but the text and the time, so that an
    export with other columns does too.

    `choices` are those of the reading that gives the rows, and are made before its first row.
    """
    import_id, format_1 = new_import_id(), _FormatOneIds(file_digest, options, choices)
    with closing(Derivation()) as derivation, closing(_Tally()) as undated, closing(format_1):
        for number, row in enumerate(rows, 1):
            if isinstance(row, ParsedRow):
                document = row.document
                former = format_1.if_read_otherwise(document, number)
                words, time = words_of(document), time_of(document)
                if document.id is not None:
                    aliases, twin = [], derivation.bare_alias(words, time)
                else:
                    aliases, twin = derivation.aliases(document, words, time), ""
                    if time is None:
                        aliases.insert(0, format_1.of(document, number))
                    else:
                        twin = undated.numbered(0, words)
                    document.id = derivation.id(document, time)
                document.provenance = Provenance(
                    import_id, aliases, number, row.line, "", former, twin
                )
            yield row


class Derivation:
    """For the rows of one file, in their order. A row's `words` and `time` are worked out once."""

    def __init__(self) -> None:
        tally = _Tally()
        self._numbered, self.close = tally.numbered, tally.close

    def id(self, row: Document, time: float | None) -> str:
        return self._numbered(time or 0, digest(_content(row, time)))

    def aliases(self, row: Document, words: str, time: float | None) -> list[str]:
        """The closest first."""
        bare = self.bare_alias(words, time)
        if not any(others := (row.title, row.item, row.url, row.author, row.target)):
            return [bare]
        return [self.bare_alias(f"{words}.{digest(_encode(others))[:12]}", time), bare]

    def bare_alias(self, words: str, time: float | None) -> str:
        """It goes by the minute, since a spreadsheet drops the seconds."""
        if time is None:
            return self._numbered(0, words)
        minute = int(time // 60)
        return self._numbered(60 * minute, f"{words}@{minute}")


class _FormatOneIds:
    """A store of format 1 knows an undated row by its file's content and its number.

    A pipe has no `file_digest`, and what it has said so far stands in for its content.
    """

    def __init__(
        self, file_digest: Callable[[], str] | None, options: Options, choices: Choices
    ) -> None:
        self._options, self._choices = options, choices
        self._whole_file, self._so_far = file_digest and cache(file_digest), ""
        self._derivation = Derivation()
        self.close = self._derivation.close

    def if_read_otherwise(self, row: Document, number: int) -> list[str]:
        """Format 1 may have missed the row's time; and with no presets, its id or its zone."""
        zone = self._options.zone if self._choices.preset else None
        if not (zone or (row.time and row.id is None)):
            return []
        ids = [self.of(row, number)] if self._whole_file else []
        if row.id is None and self._misread and (then := self._misread(row)) != row:
            ids.append(self._derivation.id(then, time_of(then)))
        if zone and row.time:
            for time in dict.fromkeys([row.time, row.time.replace(tzinfo=zone)]):
                ids.append(self._derivation.bare_alias(words_of(row), time.timestamp()))
        return ids

    @cached_property
    def _misread(self) -> Callable[[Document], Document] | None:
        return misreading(self._options, self._choices)

    def of(self, row: Document, number: int) -> str:
        if self._whole_file:
            return f"{self._whole_file()}-{number}"
        self._so_far = digest(self._so_far.encode() + _content(row, time_of(row)))
        return self._so_far


def words_of(row: Document) -> str:
    """What each of a row's aliases begins with."""
    return ALIAS + digest(_encode((row.text, row.source)))


def time_of(row: Document) -> float | None:
    return row.time.timestamp() if row.time else None


def _content(d: Document, time: float | None) -> bytes:
    """The same whatever the file's format, the order of its columns or the zone of its times."""
    return _encode((time, d.text, d.title, d.item, d.source, d.url, d.author, d.stars, d.target))


class _Tally:
    """Numbers identical rows in flat memory: the older counts go to a temporary file.

    Few rows have to look there, and hardly any of an export in order of time, either way.
    """

    def __init__(self) -> None:
        self._recent: dict[str, int] = {}
        self._times: list[float] = []
        """Of the recent rows, in their order."""
        self._older = sqlite3.connect("", check_same_thread=False)
        self._older.execute("CREATE TABLE n (time, row, n, PRIMARY KEY (time, row)) WITHOUT ROWID")
        self._earliest, self._latest = math.inf, -math.inf
        self._marks = bytearray()
        """By their hashes, the rows that may be in the file."""

    def numbered(self, time: float, row: str) -> str:
        """`row` stands for its time too."""
        if not (count := self._recent.get(row, 0)):
            if len(self._times) >= _ROWS_IN_MEMORY:
                self._spill()
            self._times.append(time)
            if self._earliest <= time <= self._latest and self._marks[hash(row) % _MARKS]:
                found = self._older.execute(_COUNT, (time, row))
                (count,) = found.fetchone() or (0,)
        self._recent[row] = count = count + 1
        return f"{row}-{count}"

    def close(self) -> None:
        self._older.close()

    def _spill(self) -> None:
        rows = sorted(zip(self._times, self._recent, self._recent.values(), strict=True))
        self._older.executemany("REPLACE INTO n VALUES (?, ?, ?)", rows)
        self._earliest = min(self._earliest, rows[0][0])
        self._latest = max(self._latest, rows[-1][0])
        self._marks = marks = self._marks or bytearray(_MARKS)
        for row in self._recent:
            marks[hash(row) % _MARKS] = 1
        self._recent.clear()
        self._times.clear()
