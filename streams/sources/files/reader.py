"""Documents from a file in any supported format."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO

from windvane.models.errors import InputError
from windvane.streams.sources import identities
from windvane.streams.sources.files.formats import open_tables
from windvane.streams.sources.files.packing import READ_ERRORS, unpack
from windvane.streams.sources.records import (
    Choices,
    Options,
    ParsedRow,
    Refusal,
    Row,
    Rows,
    Table,
    Tell,
    unheard,
)
from windvane.streams.sources.rows.documents import Parsed, Reading
from windvane.streams.sources.rows.envelopes import unwrap

Source = Path | IO[bytes]
"""A path (`-` is standard input), or a file that is open for bytes and stands at its start."""


def read_file(
    source: Source,
    options: Options,
    *,
    name: str = "",
    identify: bool = False,
    tell: Tell = unheard,
    choices: Choices | None = None,
) -> Iterator[ParsedRow | Refusal]:
    """Each row's document or its refusal, in order. An InputError is about the whole file.

    `name` is an open file's name, for its extension. With `identify` the documents are fit to be
    counted: each has an id, and those that hold nothing but a placeholder are passed over.
    """
    name, reading = name or _name(source), Reading(options, choices, tell)
    with _opened(source) as file, _naming(name):
        file_digest = partial(_digest, file) if file.seekable() else None
        yield from read_tables(open_tables(file, name, reading), reading, identify, file_digest)


def read_tables(
    tables: Iterable[Table],
    reading: Reading,
    identify: bool,
    file_digest: Callable[[], str] | None = None,
) -> Iterator[ParsedRow | Refusal]:
    sheets = enumerate(map(reading.documents, tables))
    entries: Parsed = chain.from_iterable(_of_sheet(n, rows) if n else rows for n, rows in sheets)
    if identify:
        entries = identities.identify(entries, file_digest, reading.options, reading.choices)
    return reading.tidied(entries, keep_blank=not identify)


def read_rows(source: Source, options: Options, *, name: str = "", tell: Tell = unheard) -> Rows:
    """Each row with all of its columns. A table's cells are strings, or None where empty."""
    name = name or _name(source)
    with _opened(source) as file, _naming(name):
        for table in open_tables(file, name, Reading(options, tell=tell)):
            if table.shape == "cells":
                yield from map(_without_blanks, table.rows)
            else:
                yield from unwrap(table.rows, options)[0]


def open_path(path: Path) -> IO[bytes]:
    if str(path) == "-":
        # Not sys.stdin, whose lock a thread that is still reading would hold when Python exits.
        return open(0, "rb", closefd=False)
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def _of_sheet(sheet: int, rows: Parsed) -> Parsed:
    for row in rows:
        row.sheet = sheet
        yield row


def _opened(source: Source) -> AbstractContextManager[IO[bytes]]:
    return open_path(source) if isinstance(source, Path) else nullcontext(source)


def _name(source: Source) -> str:
    return str(source) if isinstance(source, Path) and str(source) != "-" else "input"


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except READ_ERRORS as error:
        raise InputError(f"{name}: {error}") from None


def _without_blanks(row: Row | Refusal) -> Row | Refusal:
    if isinstance(row, Row):
        row.values = {name: cell if cell.strip() else None for name, cell in row.values.items()}
    return row


def _digest(file: IO[bytes]) -> str:
    """Of the unpacked content. The file is left where it stood."""
    place, content = file.tell(), hashlib.sha256()
    file.seek(0)
    with suppress(*READ_ERRORS):  # the reader reports the damage when it gets there
        for block in unpack(file):
            content.update(block)
    file.seek(place)
    return identities.digest(content.digest())
