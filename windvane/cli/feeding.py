"""The work behind `windvane feed`: sends files, and says what became of each."""

import sys
from collections.abc import Iterator

from windvane.cli.notes import say
from windvane.cli.output.progress import progress_bar
from windvane.cli.pacing import pace
from windvane.feeding import Send, deliver, new_import
from windvane.following import FedFile, Follower
from windvane.monitor.receipts import Receipt
from windvane.reading import Input
from windvane.streams.sources import ParsedRow


class Feeder:
    """A file that cannot be read stops no other."""

    def __init__(self, send: Send, follower: Follower | None, speed: float | None) -> None:
        self.gave_up = False
        """It waited for the rows to be counted, in vain."""
        self._files: list[FedFile] = []
        self._send, self._follower, self._speed = send, follower, speed

    @property
    def exit_status(self) -> int:
        if any(file.unreadable for file in self._files):
            return 2
        if self.rejected:
            return 1
        return 3 if self.gave_up else 0

    @property
    def accepted(self) -> int:
        return sum(file.sending.sent - file.refused for file in self._files)

    @property
    def rejected(self) -> int:
        return sum(file.sending.rejected + file.refused for file in self._files)

    def feed(self, input: Input) -> None:
        self._files.append(file := new_import(input))
        rows = _warn_of_numbering(input)
        rows = pace(rows, self._speed) if self._speed else rows
        with progress_bar(file.sending.name, "sent") as show:
            deliver(file, rows, self._send, self._follower, show)
        if file.unreadable:
            say(f"windvane: {file.unreadable}")

    def wait(self, patience: float) -> None:
        for file in self._files:
            if self._follower and not file.is_settled and not self.gave_up:
                with progress_bar(file.sending.name, "counted") as show:
                    reason = self._follower.wait(file, patience, show)
                if reason:
                    self.gave_up = True
                    say(f"windvane: some rows are not known to be counted: {reason}")

    def summarise(self) -> None:
        """The last line is for scripts. A person has read the same in each file's receipt."""
        for file in self._files:
            if receipt := file.receipt:
                file.input.say(f"{_outcomes(file, receipt)} (import {file.id})")
                if file.refused > len(receipt.refused):
                    file.input.say("`windvane rejected` has the rows not named here")
            elif sent := file.sending.sent:
                file.input.say(f"{sent:,} sent, with no word back (import {file.id})")
        if any(file.pending for file in self._files):
            say("`windvane imports` will say what became of the rows that were still on their way")
        has_failed = sys.exception() or any(file.unreadable for file in self._files)
        if not sys.stdout.isatty() and (self.accepted or self.rejected or not has_failed):
            print(f"{self.accepted:,} accepted, {self.rejected:,} rejected")


def _outcomes(file: FedFile, receipt: Receipt) -> str:
    counts = {
        "new": receipt.new,
        "new and set apart, as another export has their ids": receipt.set_apart,
        "edited": receipt.edited,
        "already known": receipt.known,
        "rejected": file.sending.rejected + file.refused,
        "not counted yet": file.pending,
    }
    return ", ".join(f"{count:,} {what}" for what, count in counts.items() if count) or "no rows"


def _warn_of_numbering(input: Input) -> Iterator[ParsedRow]:
    entries = input.entries(identify=True)
    if first := next(entries, None):
        if first.document.id in ("0", "1") and not first.document.source:
            risk = "another export numbered alike would clash with it: name each with --source"
            input.say(f"its ids start at {first.document.id}, and {risk}")
        yield first
        yield from entries
