"""Watches each pinned theme as a topic is watched: for a shift in its opinion, or a surge.

A theme's documents change when the themes are found again, and old ones must not be compared with
new ones. So the detectors keep no state here, and read the theme's whole history each time.
"""

from functools import partial

from msgspec.structs import replace

from windvane.monitor.alerts import ledger, progress, wording
from windvane.monitor.alerts.detectors.suite import Suite, outcomes
from windvane.monitor.alerts.explain import Explainer, Pin
from windvane.monitor.alerts.history import Stretch, TopicHistory
from windvane.monitor.alerts.reconcile import Reconciler
from windvane.monitor.archive.filters import Filters, Raising
from windvane.monitor.archive.themes import ThemeRows
from windvane.monitor.clock import ALL_TIME, Span
from windvane.monitor.counting.facts import Facts
from windvane.monitor.store import Store
from windvane.monitor.tables import themes as stored
from windvane.monitor.tables.catalogue import Watched
from windvane.monitor.tables.themes import Themes
from windvane.monitor.tables.transaction import Transaction, atomically


class PinnedThemes:
    def __init__(self, store: Store, public_url: str | None = None) -> None:
        self._store, self._public_url = store, public_url
        self._judged: dict[int, object] = {}
        """By table: what it was when it was last looked at."""

    def step(self, now: int) -> None:
        store, topics = self._store, self._store.topics.current().by_table
        filling = store.topics.filling()
        for table, themes in stored.load_all(store.redis).items():
            if table not in topics or table in filling:
                continue
            pins = themes.pins()
            state = pins and (themes, topics[table], store.sums.totals([table]).tolist())
            if self._judged.get(table) != state:
                atomically(store.redis, partial(self._follow_edits, table, pins, now))
                for number in () if themes.sorted_from else pins:
                    atomically(store.redis, partial(self._look, topics[table], themes, number, now))
                self._judged[table] = state

    def _follow_edits(
        self, table: int, pins: dict[int, str], now: int, transaction: Transaction
    ) -> None:
        """Alerts take their theme's name of today, and go with its pin."""
        for record in ledger.ending_from(transaction, table, ALL_TIME.start):
            alert = record.alert
            if alert.theme_id and alert.theme_id not in pins:
                ledger.remove(transaction, table, [alert.id])
            elif alert.theme_id and alert.theme != pins[alert.theme_id]:
                record.alert = replace(alert, theme=pins[alert.theme_id])
                record.alert.summary = wording.summary(record.alert)
                ledger.save(transaction, record, now)

    def _look(
        self, watched: Watched, themes: Themes, number: int, now: int, transaction: Transaction
    ) -> None:
        store, table = self._store, watched.table
        merged = themes.merged_into([number])
        raising = Filters(theme=Raising(table, merged))
        pin = Pin(number, themes.name(number), partial(self._passages, table, merged))
        facts = store.opinions(table).narrowed(raising).facts()
        resets = progress.load(store.redis, table).resets(store.topics.complete_from().get(table))
        found = outcomes(Suite(whole_topic=False).update(facts, watched.topic, resets))
        explainer = Explainer(
            watched.topic, TopicHistory(store, table, raising), self._public_url, pin
        )
        Reconciler(store, transaction, table, explainer, now).agree(
            [replace(finding, subject=pin.id) for finding in found],
            ALL_TIME.start,
            Stretch(facts, None, []),
            outdated=False,
        )

    def _passages(self, table: int, merged: list[int], facts: Facts) -> dict[int, slice]:
        span = Span(int(facts["time"].min()), int(facts["time"].max()) + 1)
        own = self._store.opinions(table, span).narrowed(
            Filters(refs=frozenset(facts["ref"].tolist()))
        )
        rows = ThemeRows(self._store.archive.engine, table)
        found = rows.typical(own, dict.fromkeys(merged, merged[0]), len(facts) * len(merged))
        return {each.document: slice(each.start, each.end) for each in reversed(found)}
