"""Runs the detector of new complaints on each topic that has had documents, now and then."""

from collections.abc import Sequence
from functools import partial

from windvane.models.themes.bursts import FEWEST, FEWEST_BEFORE, MEMORY
from windvane.monitor import clock
from windvane.monitor.alerts import ledger, wording
from windvane.monitor.alerts.alert import Resolution
from windvane.monitor.alerts.detectors.polarity import SETTLES_AFTER
from windvane.monitor.alerts.detectors.themes import complaints_of, may_complain, new_complaints
from windvane.monitor.alerts.explain import Explainer, with_outcome
from windvane.monitor.alerts.history import TopicHistory
from windvane.monitor.alerts.ledger import StoredAlert
from windvane.monitor.archive.filters import Filters
from windvane.monitor.counting.facts import Facts, in_order
from windvane.monitor.insight.themes.turns import Turns
from windvane.monitor.store import Store
from windvane.monitor.tables.catalogue import Watched
from windvane.monitor.tables.transaction import Transaction, atomically

_READ = 3 * MEMORY
_UNHAPPY = Filters(kind=["review"], polarity=["negative", "neutral"])


class Complaints:
    def __init__(self, store: Store, public_url: str | None = None) -> None:
        self._store, self._public_url, self._turns = store, public_url, Turns(store)
        self._judged: dict[int, int] = {}
        """By table: a hash of what was last looked at. Most documents are no complaint."""

    def step(self, now: int) -> bool:
        """Look at the next topic that has changed. False if none has."""
        if watched := self._turns.next():
            unhappy = self._store.opinions(watched.table).narrowed(_UNHAPPY)
            facts = unhappy.latest_facts(_READ, None)
            judged = hash((repr(watched.topic), facts.tobytes()))
            if len(facts) >= FEWEST_BEFORE and self._judged.get(watched.table) != judged:
                atomically(self._store.redis, partial(self._look, watched, facts, now))
            self._judged[watched.table] = judged
            self._turns.done(watched)
        return watched is not None

    def _look(self, watched: Watched, facts: Facts, now: int, transaction: Transaction) -> None:
        store, topic, table = self._store, watched.topic, watched.table
        store.guard_erasures(transaction)
        history = TopicHistory(store, table)
        complaints = list(complaints_of(history.documents(may_complain(in_order(facts))), topic))
        if not complaints:
            return
        # If there are older ones, the first of these only serve as the others' baseline.
        judged_from = complaints[len(complaints) // 3 if len(facts) == _READ else 0].time
        stored = ledger.ending_from(transaction, table, complaints[0].time)
        unmatched = {r.alert.id: r for r in stored if r.finding.kind == "theme"}
        known = list(unmatched.values())
        explainer = Explainer(topic, history, self._public_url)
        for found in new_complaints(complaints, topic):
            same = [record for record in known if found.repeats(record.members)]
            for record in same:
                if unmatched.pop(record.alert.id, None) and found.finding.resolved_at:
                    end = found.finding.resolved_at, found.finding.resolution or "faded"
                    _resolve(transaction, record, *end, now)
            if not same and found.finding.time >= judged_from:
                alert, quoted = explainer.explain_complaint(found)
                if not ledger.read(transaction, [alert.id]):
                    record = StoredAlert(
                        alert, table, found.finding, quoted, members=found.reported
                    )
                    ledger.save(transaction, record, now)
        latest = complaints[-1].time
        for record in unmatched.values():
            if record.finding.time < max(judged_from, latest - SETTLES_AFTER):
                _resolve(transaction, record, latest, "faded", now)


def recount(store: Store, ids: Sequence[str]) -> None:
    """Of alerts that have lost some of their documents."""

    def plan(transaction: Transaction) -> None:
        for record in ledger.read(transaction, ids):
            own = store.opinions(record.table).narrowed(Filters(refs=frozenset(record.members)))
            assert record.alert.after is not None
            record.alert.after.documents = left = own.count()
            record.alert.summary = wording.summary(record.alert)
            ledger.save(transaction, record, clock.now())
            if left < FEWEST:
                ledger.lose(transaction, record, clock.now())

    atomically(store.redis, plan)


def _resolve(
    transaction: Transaction, record: StoredAlert, at: int, resolution: Resolution, now: int
) -> None:
    if record.alert.state == "firing":
        record.finding = record.finding.resolve(max(at, record.finding.time), resolution)
        record.alert = with_outcome(record.alert, record.finding)
        ledger.save(transaction, record, now)
