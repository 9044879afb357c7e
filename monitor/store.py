"""The tables and the archive together, as `up` and `serve` have them."""

import os
from collections.abc import Iterator

from redis import Redis

from windvane.models.errors import InputError
from windvane.models.topics.topic import ALL
from windvane.monitor.archive import Archive, writing
from windvane.monitor.archive.opinions import Opinions
from windvane.monitor.clock import ALL_TIME, Span
from windvane.monitor.counting.correction import Correction
from windvane.monitor.tables import Tables
from windvane.monitor.tables.progress import Cursor, Write
from windvane.monitor.tables.transaction import ConflictError


class Store(Tables):
    def __init__(self, redis: Redis, archive: Archive) -> None:
        """Refuses an archive that is not this Redis's own."""
        super().__init__(redis)
        self.archive, offered = archive, archive.create()
        archive.records.topic_names = lambda: self.topics.current().names
        if self.archive_id() is None and archive.reached()[0] == 0:
            self.adopt_archive(offered)
        self.id = self.archive_id() or ""
        if self.id not in archive.ids():
            raise InputError(
                "this Redis and this archive do not belong together. Give the --archive that "
                "was used with this Redis before, or restore both from one back-up"
            )

    def lease_name(self) -> str:
        """A folder has one process, which need not wait out the lease of its last run."""
        return os.urandom(8).hex() if self.archive.engine.shared else self.id

    def insert(self, write: Write, turn: int, *, again: bool) -> None:
        """Give the archive the rows that Redis took in a turn. `again` if it may have some."""

        def guard() -> None:
            """A process that was frozen must not insert what others have since moved on from."""
            if self.progress.cursor().turn != turn:
                raise ConflictError

        writing.insert(self.archive.engine, write.step, write.rows, guard, again)

    def catch_up(self, cursor: Cursor) -> bool:
        """If Redis has lost its latest writes, move the cursor to where the archive is."""
        step, number = self.archive.reached()
        if step < cursor.step:
            raise InputError("the archive is older than this Redis: restore both from one back-up")
        if is_behind := step > cursor.step:
            cursor.step, cursor.next_number = step, max(number + 1, cursor.next_number)
        return is_behind

    def opinions(self, table: int, span: Span = ALL_TIME) -> Opinions:
        return Opinions(self.archive.engine, table, span)

    def corrections(self) -> Iterator[Correction]:
        """They go only when their document is deleted, or its text is edited."""
        for record in self.archive.records.corrected():
            document = record.document
            for topic, label in record.corrections.items():
                yield Correction(
                    document.text, label, document.title, None if topic == ALL else topic
                )
