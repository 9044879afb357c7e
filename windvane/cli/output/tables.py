"""Tables of results, for people or as JSON."""

import sys
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import rich.table
from rich import box
from rich.console import Console

from windvane.cli.output.terminal import add_column, cell

Value = str | int | float | None


class Table(NamedTuple):
    name: str
    """The key in JSON."""
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Value]]


def print_tables(tables: Sequence[Table], as_json: bool = False) -> None:
    """As JSON, one object holds each table as a list of rows."""
    if as_json:
        keyed = {
            table.name: [dict(zip(table.columns, row, strict=True)) for row in table.rows]
            for table in tables
        }
        sys.stdout.buffer.write(msgspec.json.encode(keyed) + b"\n")
        return
    console = Console(width=None if sys.stdout.isatty() else 200)
    for table in tables:
        console.print(cell(table.title, "bold"))
        console.print(_drawn(table))
        console.print()


def _drawn(table: Table) -> rich.table.Table:
    drawn = rich.table.Table(box=box.SIMPLE_HEAD, show_edge=False)
    for index, column in enumerate(table.columns):
        words = any(isinstance(row[index], str) for row in table.rows)
        add_column(drawn, column.replace("_", " "), justify="left" if words else "right")
    for row in table.rows:
        drawn.add_row(*(cell(f"{v:.3f}" if isinstance(v, float) else v) for v in row))
    return drawn
