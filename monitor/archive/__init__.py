"""The archive: every document, analysis and opinion, in ClickHouse. Only this folder knows SQL."""

import os
from collections.abc import Sequence

from windvane.monitor.archive import sums
from windvane.monitor.archive.engine import Engine
from windvane.monitor.archive.records import Records
from windvane.monitor.archive.schema import TABLES
from windvane.monitor.archive.views import create_views
from windvane.monitor.clock import Span
from windvane.monitor.counting.sums import Rows, Sums


class Archive:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.records = Records(engine)

    def create(self) -> str:
        """Make whatever tables are missing and today's views, and return the archive's id."""
        engine = self.engine
        present = engine.column("SHOW TABLES")
        for name, definition in TABLES.items():
            if name not in present:
                engine.run(f"CREATE TABLE IF NOT EXISTS {name} {definition}")
        create_views(engine)
        if not engine.column("SELECT id FROM about"):
            engine.insert("about", ["id"], b'["%b"]' % os.urandom(12).hex().encode())
        return min(self.ids())

    def ids(self) -> list[str]:
        """Processes that create it at the same moment may each give it one."""
        return list(map(str, self.engine.column("SELECT id FROM about")))

    def ping(self) -> None:
        self.engine.run("SELECT 1")

    def reached(self) -> tuple[int, int]:
        """The last step that it has rows of, and the highest number of a document."""
        [reached] = self.engine.rows(
            tuple[int, int],
            """SELECT greatest(max(step), (SELECT max(step) FROM ledger),
                (SELECT max(step) FROM holdings)),
                greatest(max(document), (SELECT max(document) FROM erased)) FROM analyses""",
        )
        return reached

    def sums(self, tables: Sequence[int], edges: Sequence[int]) -> Rows:
        """By topic, by period between consecutive `edges`, by column."""
        return sums.by_period(self.engine, tables, edges)

    def extents(self, tables: Sequence[int]) -> list[Span]:
        return sums.extents(self.engine, tables)

    def all_sums(self, since: int) -> Sums:
        return sums.of_every_topic(self.engine, since)
