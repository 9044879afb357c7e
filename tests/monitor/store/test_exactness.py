"""Whatever the order, the batches and the repeats, the tables equal a plain recount."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import pairwise

import pytest
import redis

from tests.monitor.store.support import ACME, KETTLES, START, TEXTS, Log, document, recount
from windvane.models.errors import InputError
from windvane.models.topics.matching import Matcher
from windvane.monitor.alerts.backtest import Backtest
from windvane.monitor.archive import sweeping
from windvane.monitor.clock import Span, to_millis
from windvane.monitor.counting.facts import FACT
from windvane.monitor.errors import BusyError
from windvane.monitor.events import Arrival
from windvane.monitor.store import Store
from windvane.monitor.tables import connect
from windvane.streams.analysis import analyse


def history(log, rng, messages=120):
    """New documents, edits and deletions, with the documents that should count in the end."""
    events, final, deleted = [], {}, set()
    for number in range(messages):
        id = rng.randrange(messages // 2)
        if id in deleted:
            continue
        if rng.random() < 0.1:
            events.append(log.deletion(id))
            final.pop(id, None)
            deleted.add(id)
            continue
        final[id] = document(
            id,
            rng.choice(TEXTS),
            minutes=rng.choice([0, 7, rng.randrange(3 * 24 * 60)]),
            item=rng.choice(["kettle", None]),
            kind=rng.choice(["review", "news"]),
            stars=rng.choice([None, 1.0, 4.5]),
            author=f"reader {number}",
        )
        events.append(log.arrival(final[id]))
    return events, list(final.values())


def in_batches(events, rng):
    cuts = sorted(rng.sample(range(1, len(events)), 12))
    return [events[start:end] for start, end in pairwise([0, *cuts, len(events)])]


def assert_figures(figures, expected):
    assert {name: getattr(figures, name) for name in expected} == pytest.approx(expected, abs=1e-5)


@pytest.fixture
def undisturbed(redis_url, new_archive, analyser):
    """The tables that some documents give in a store that has seen nothing else."""

    def tables(documents):
        with new_archive() as archive, connect(f"{redis_url}?db=1") as client:
            clean = Log(Store(client, archive), analyser)
            clean.store.topics.apply_file([ACME, KETTLES])
            clean.send(*documents)
            return clean.tables()

    return tables


@pytest.mark.parametrize("seed", range(4))
def test_shuffled_and_repeated_messages_give_the_tables_of_the_final_documents(
    log, undisturbed, seed
):
    rng = random.Random(seed)
    events, final = history(log, rng)
    delivered = events + rng.sample(events, len(events) // 2)
    rng.shuffle(delivered)
    for batch in in_batches(delivered, rng):
        log.record(batch)

    for topic in (None, ACME, KETTLES):
        figures = log.figures(topic.name if topic else "all")
        assert_figures(figures, recount(log.analyser, final, topic))
    assert log.figures().reprints > 0
    assert log.tables() == undisturbed(final)


def test_workers_and_archivists_that_race_over_the_same_messages_count_each_once(log, undisturbed):
    events, final = history(log, random.Random(1), messages=300)

    def work(seed):
        rng, rival = random.Random(seed), Log(log.store, log.analyser)
        for batch in in_batches(rng.sample(events, len(events)), rng):
            rival.journal(batch)
            rival.archivist.step()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(3)))
    log.drain()
    assert log.tables() == undisturbed(final)


def test_any_range_is_exact_to_the_millisecond(log):
    rng = random.Random(2)
    documents = [document(n, rng.choice(TEXTS[:2]), rng.uniform(0, 5000)) for n in range(200)]
    log.send(*documents)
    times = [to_millis(each.time) for each in documents]
    for _ in range(25):
        start, end = sorted(rng.choice(times) + rng.choice([0, 1]) for _ in range(2))
        inside = [each for each, time in zip(documents, times, strict=True) if start <= time < end]
        assert_figures(log.figures("Acme", Span(start, end)), recount(log.analyser, inside, ACME))
    assert log.figures("all", Span(0, to_millis(START))).documents == 0


def test_backtest_has_the_same_facts_as_the_store(log):
    events, _ = history(log, random.Random(3))
    arrivals = [event for event in events if isinstance(event, Arrival)]
    log.record(arrivals)
    backtest = Backtest([ACME, KETTLES])
    backtest.add(*analyse(log.analyser, Matcher([ACME, KETTLES]), arrivals))
    columns = [name for name in FACT.names if name != "document"]
    assert {name: facts[columns].tolist() for name, facts in backtest.finish().items()} == {
        name: log.facts(name)[columns].tolist() for name in ("all", "Acme", "kettles")
    }


def test_deleting_everything_leaves_no_sums_and_no_rows(log):
    events, final = history(log, random.Random(4))
    log.record(events)
    log.record([log.deletion(each.id) for each in final])
    log.sweep()
    assert log.store.redis.keys("windvane:sums*") == []
    for table in ("documents", "analyses", "opinions", "erased"):
        assert log.store.archive.engine.column(f"SELECT count() FROM {table}") == [0]


def test_dropping_the_retired_rows_changes_no_answer(log):
    events, _ = history(log, random.Random(5))
    for batch in in_batches(events, random.Random(5))[:4]:
        log.record(batch)
    before, engine = log.tables(), log.store.archive.engine
    assert engine.column("SELECT count() FROM retired") > [0]
    sweeping.drop_retired(engine, log.store.progress.last_finished(), most=0)
    assert engine.column("SELECT count() FROM retired") == [0]
    assert log.tables() == before


@pytest.mark.parametrize("reaches_the_archive", [False, True])
def test_an_insert_that_fails_at_any_point_is_finished_once(
    log, undisturbed, monkeypatch, reaches_the_archive
):
    rng, engine = random.Random(6), log.store.archive.engine
    events, final = history(log, rng)
    insert = engine.insert

    def unreliable(*arguments, **settings):
        fails = rng.random() < 0.2
        if reaches_the_archive or not fails:
            insert(*arguments, **settings)
        if fails:
            raise BusyError("cut off")

    monkeypatch.setattr(engine, "insert", unreliable)
    for batch in in_batches(events, rng)[::-1]:
        log.journal(batch)
        with suppress(BusyError):
            log.use(log.analyser)
            log.drain()
    monkeypatch.undo()
    log.drain()
    assert log.tables() == undisturbed(final)


def test_tables_that_lost_their_latest_writes_are_rebuilt_from_the_archive(log, undisturbed):
    events, final = history(log, random.Random(7))
    log.record(events[:40])
    log.journal(events[40:70])
    client = log.store.redis
    saved = {key: client.dump(key) for key in client.scan_iter()}
    log.record(events[70:])
    client.flushdb()
    for key, value in saved.items():
        client.restore(key, 0, value)
    log.drain()
    assert log.tables() == undisturbed(final)


def test_another_archive_is_refused(log, new_archive):
    with new_archive() as other, pytest.raises(InputError, match="do not belong together"):
        Store(log.store.redis, other)
    log.send(document(1))
    log.store.redis.flushdb()
    with pytest.raises(InputError, match="do not belong together"):
        Store(log.store.redis, log.store.archive)


def test_an_archive_that_two_processes_named_at_once_is_still_accepted(log):
    log.store.archive.engine.insert("about", ["id"], b'["0"]')
    assert Store(log.store.redis, log.store.archive).id == log.store.id != "0"


def test_the_tables_follow_the_workers_while_a_full_journal_makes_them_wait(log):
    log.store.journal.most_bytes = 1
    log.journal([log.arrival(document(1))])
    assert (log.store.unsettled(), log.store.sums.totals([0])[0, 0]) == (1, 1)
    late = [log.arrival(document(2))]
    with pytest.raises(BusyError, match="journal is full"):
        log.journal(late)
    log.drain()
    log.record(late)
    assert log.figures().documents == 2


def test_a_full_redis_refuses_a_workers_write_whole_and_lets_the_archivist_make_room(log):
    client = log.store.redis
    log.journal([log.arrival(document(1))])
    limit = client.config_get("maxmemory")["maxmemory"]
    try:
        client.config_set("maxmemory", 1)
        with pytest.raises(redis.OutOfMemoryError):
            log.journal([log.arrival(document(2))])
        log.drain()
    finally:
        client.config_set("maxmemory", limit)
    assert log.figures().documents == 1
