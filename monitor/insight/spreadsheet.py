"""An export as CSV that Excel opens rightly."""

import csv
import io
from collections.abc import Iterable, Iterator
from datetime import tzinfo

import msgspec

from windvane.monitor.insight.export import OFFSET, Batch, Export, Row

_BYTE_ORDER_MARK = "\ufeff"  # without it Excel reads UTF-8 in the machine's own code page
_CELL_BYTES = 2 * 32_766  # in UTF-16; Excel spills a longer cell into the rows below
_FORMULA_SIGNS = tuple("=+-@＝＋－＠")

Cell = str | float | None


def spreadsheet(export: Export, zone: tzinfo) -> Iterator[bytes]:
    def lines(batch: Batch) -> bytes:
        return _lines([*_cells(row, zone), *fields] for row, fields in zip(*batch, strict=True))

    time, *others = Row.__struct_fields__
    yield _BYTE_ORDER_MARK.encode() + _lines([[time, OFFSET, *others, *export.fields]])
    yield from map(lines, export.batches())


def inert(cell: Cell) -> Cell:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it.

    >>> inert("=1+1"), inert(" @home"), inert("fine"), inert(-1.5)
    ("'=1+1", "' @home", 'fine', -1.5)
    """
    if not isinstance(cell, str):
        return cell
    text = _fitted(cell.replace("\0", ""))
    active = text.startswith(("\t", "\r")) or text.lstrip().startswith(_FORMULA_SIGNS)
    return f"'{text}" if active else text


def _cells(row: Row, zone: tzinfo) -> list[Cell]:
    if _fitted(row.text) != row.text:
        row.note.append("text cut")
    time = row.time.astimezone(zone).isoformat(" ", "seconds")
    others = map(_cell, msgspec.structs.astuple(row)[1:])
    return [time[:19], f"UTC{time[19:]}", *others]  # Excel takes a time with an offset for text


def _cell(value: Cell | list[str]) -> Cell:
    """
    >>> _cell(["problem", "request"]), _cell(1.0), _cell(4.5)
    ('problem; request', 1, 4.5)
    """
    if isinstance(value, list):
        return "; ".join(value)
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _fitted(text: str) -> str:
    if 4 * len(text) <= _CELL_BYTES:
        return text
    return text.encode("utf-16-le")[:_CELL_BYTES].decode("utf-16-le", "ignore")


def _lines(rows: Iterable[Iterable[Cell]]) -> bytes:
    buffer = io.StringIO()
    # Quoted throughout: where Excel splits at semicolons, a bare one could begin a formula.
    writer = csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(map(inert, row) for row in rows)
    return buffer.getvalue().encode()
