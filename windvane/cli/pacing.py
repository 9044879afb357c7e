"""`feed --speed`: replays rows on their own clock."""

import time
from collections.abc import Iterable, Iterator
from datetime import datetime

from windvane.cli.notes import say
from windvane.streams.sources import ParsedRow


def pace(entries: Iterable[ParsedRow], speed: float) -> Iterator[ParsedRow]:
    """Holds each document back until its time comes, on a clock that starts with the first."""
    first: datetime | None = None
    started, told = 0.0, False
    for entry in entries:
        if moment := entry.document.time:
            if first is None:
                first, started = moment, time.monotonic()
            due = started + (moment.timestamp() - first.timestamp()) / speed
            if (early := due - time.monotonic()) > 0:
                time.sleep(early)
            if moment < first and not told:
                say("--speed sends rows that are out of order at once: sort them oldest first")
                told = True
        yield entry
