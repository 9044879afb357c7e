"""Users' text on a terminal, where it must stay text."""

import re
import sys
from collections.abc import Callable, Sequence
from typing import Any

import msgspec
from rich.console import Console
from rich.table import Table
from rich.text import Text

_CONTROLS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")


def cell(value: object, style: str = "") -> Text:
    r"""One line with no markup and no escape sequences.

    >>> cell("[red]a\x1b[2J\nb").plain
    '[red]a [2J b'
    """
    return Text(_CONTROLS.sub(" ", "" if value is None else str(value)).strip(), style=style)


def add_column(table: Table, heading: str, **settings: Any) -> None:
    """One that loses nothing. Left alone, Rich puts … for the end of a line that holds Chinese."""
    table.add_column(cell(heading), overflow="fold", **settings)


def print_listing(
    rows: Sequence[Any], columns: Sequence[str], cells: Callable[[Any], Sequence[str]]
) -> None:
    """A table on a terminal, else JSON Lines. A column whose name ends in > is set to the right."""
    if not sys.stdout.isatty():
        sys.stdout.buffer.write(msgspec.json.Encoder().encode_lines(rows))
        return
    table = Table(box=None, pad_edge=False)
    for column in columns:
        add_column(table, column.rstrip(">"), justify="right" if column.endswith(">") else "left")
    for row in rows:
        table.add_row(*map(cell, cells(row)))
    Console().print(table if rows else "None.")
