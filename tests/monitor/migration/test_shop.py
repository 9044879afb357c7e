"""A store with all that format 1 could hold, against what its release said of it."""

import io
import itertools
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC

import msgspec
import pytest
import redis
from starlette.testclient import TestClient

from tests.monitor.alerts.support import Live, WordAnalyser, arrivals, reviews
from tests.monitor.migration.support import NOW, frozen, migrated, restore
from tests.monitor.store.support import BLAME, COMPLAINT, START, Log, document
from windvane.models.document import Document, Provenance
from windvane.monitor import migration
from windvane.monitor.alerts.ledger import Ledger
from windvane.monitor.archive.filters import Filters
from windvane.monitor.clock import ALL_TIME, DAY, Span, to_millis
from windvane.monitor.counting.sums import Figures
from windvane.monitor.errors import BusyError
from windvane.monitor.events import Deletion, Place
from windvane.monitor.insight.selection import Selection
from windvane.monitor.migration import documents
from windvane.monitor.store import Store
from windvane.monitor.tables.journal import Erase, Rescore
from windvane.service.upgrade import holding_page
from windvane.streams.sources import Options, read_file
from windvane.streams.sources.presets.preset import all_presets
from windvane.streams.taken_ids import TakenIds

SHOP = frozen("shop")
FIRST = to_millis(START) - 4 * DAY
DAYS = [Span(FIRST + n * DAY, FIRST + (n + 1) * DAY) for n in range(5)]
FORGOTTEN, EXPIRED, KEPT = DAYS[1:4]


@pytest.fixture
def stores(redis_url, new_archive):
    with restore(redis_url, SHOP["commands"]) as client, new_archive() as archive:
        yield client, archive


@pytest.fixture
def shop(stores):
    return Log(migrated(*stores), WordAnalyser())


def figures(store, topic="all", span=ALL_TIME):
    table = store.topics.current().tables[topic]
    return Figures.of(store.opinions(table, span).sums(span)[0])


def within(given, old):
    """As much of an answer as format 1 gave."""
    return {name: value for name, value in msgspec.to_builtins(given).items() if name in old}


def assert_as_before(store):
    for topic, table in store.topics.current().tables.items():
        for span, old in zip([ALL_TIME, *DAYS], SHOP["figures"][topic], strict=True):
            assert within(figures(store, topic, span), old) == old
        assert Figures.of(store.sums.totals([table])[0]) == figures(store, topic)
        holders = {
            (*counts, score / 1e6) for *counts, score, _, _ in store.opinions(table).holders()
        }
        assert holders == {tuple(each.values()) for each in SHOP["holders"][topic]}
    everything = store.opinions(0, Span(EXPIRED.start))
    assert everything.count() == figures(store, span=everything.span).documents
    corrections = msgspec.to_builtins(list(store.corrections()))
    assert sorted(corrections, key=str) == sorted(SHOP["corrections"], key=str)
    assert within(store.status(), SHOP["status"]) == SHOP["status"]


def feed(log, name, content):
    options = Options(source=None if name == "undated.csv" else name, zone=UTC)
    options = replace(options, presets=all_presets())
    rows = read_file(io.BytesIO(content.encode()), options, name=name, identify=True)
    log.send(*(row.document for row in rows))


def test_figures_holders_and_corrections_are_as_before_and_the_old_keys_are_gone(shop):
    assert len(SHOP["corrections"]) == 3
    assert SHOP["holders"]["Acme"]
    assert_as_before(shop.store)
    assert not shop.store.redis.keys("windvane:t[:e]*")
    assert shop.store.redis.hget("windvane:meta", "format") == b"2"
    with pytest.raises(redis.ResponseError, match="WRONGTYPE"):  # as an old worker would find
        shop.store.redis.hget("windvane:ledger", "any")


def test_documents_without_text_are_filtered_edited_and_deleted(shop):
    news = shop.opinions("Acme", EXPIRED).narrowed(Filters(kind=["news"], item=["kettle"]))
    assert news.count() == 2
    before = shop.figures("Acme", EXPIRED)
    edit = document("expired-edited", "A bad Acme jug", minutes=-2 * 1440 + 40)
    shop.record(arrivals([edit], NOW + 30 * DAY))
    assert shop.figures("Acme", EXPIRED).negative == before.negative + 1
    late = Place("test", 0, NOW + 31 * DAY)
    for record in shop.records():
        if record.time < EXPIRED.end:
            shop.journal([Deletion(late, record.document.source, record.document.id)])
    shop.drain()
    assert not shop.opinions("all", EXPIRED).sums(EXPIRED).any()
    assert len(list(shop.store.corrections())) == 2


def test_forgotten_documents_stay_in_the_unfiltered_figures_and_the_page_says_so(shop):
    selection = Selection(shop.store, shop.store.topics.current().by_name["all"], FORGOTTEN)
    before = selection.figures
    assert before.documents > 10
    assert selection.texts_from
    shop.send(document("undated", BLAME, time=None))
    shop.ask(Rescore())
    shop.drain()
    assert figures(shop.store, span=FORGOTTEN) == before
    assert figures(shop.store).documents == SHOP["figures"]["all"][0]["documents"]
    shop.ask(Erase("shop", "forgotten-corrected"))
    assert not any("forgotten" in row.text for row in shop.store.corrections())


def test_a_new_copy_joins_an_old_reprint_group(shop):
    before = shop.figures("Acme", KEPT).reprints
    shop.send(document("new", f"kept kept {COMPLAINT}", minutes=-1000, item="kept"))
    assert shop.figures("Acme", KEPT).reprints == before + 1


def test_text_expires_by_when_it_first_arrived(stores):
    client, _ = stores
    client.hset("windvane:arrivals", KEPT.start // 3_600_000, 1)
    shop = Log(migrated(*stores), WordAnalyser())
    shop.sweep(keep_text=36500 / 2)
    expired = {record.document.id: record.expired for record in shop.records()}
    assert (expired["kept-0"], expired["0-0"]) == (True, False)


def test_a_topic_that_was_half_filled_in_is_finished(shop):
    before = shop.figures("cords").documents
    shop.drain()
    assert not shop.store.topics.filling()
    texts = [record.document.text for record in shop.records()]
    assert 0 < before < shop.figures("cords").documents == sum("cord" in text for text in texts)


def test_files_that_are_fed_again_count_nothing(shop):
    shop.drain()
    before = figures(shop.store), shop.store.status()
    for name, content in SHOP["files"].items():
        feed(shop, name, content)
    after = shop.store.status()
    assert (after.processed, after.rejected) == (before[1].processed, before[1].rejected)
    assert figures(shop.store) == before[0]


@pytest.mark.parametrize("name", ["dated.csv", "undated.csv"])
@pytest.mark.parametrize("rated", [False, True])
def test_a_file_with_derived_ids_may_have_grown_or_gained_a_column(shop, name, rated):
    header, *rows = SHOP["files"][name].splitlines()
    rows.insert(0, rows[0].replace("好评", "One more kettle"))
    lines = [f"{header},rating", *(f"{row},4" for row in rows)] if rated else [header, *rows]
    feed(shop, name, "\n".join(lines))
    assert figures(shop.store).documents == SHOP["figures"]["all"][0]["documents"] + 1


def test_files_of_which_more_is_read_today_count_once(shop):
    before = shop.store.status()
    for name, content in [*SHOP["read otherwise"].items()] * 2:
        feed(shop, name, content)
    after = shop.store.status()
    assert (after.processed - before.processed, after.rejected) == (
        3,
        before.rejected,
    )  # gained times
    assert figures(shop.store).documents == SHOP["figures"]["all"][0]["documents"]
    assert shop.ask(Erase("steam.json", "9001"))


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Time (UTC+8)", "2026-03-01 10:00"),
        ("Date (PST)", "2026-03-01 10:00"),
        ("date", "2026-03-01 10:00 (UTC+8)"),
        ("date,Game", "2026-03-01 10:00,Orbit"),
    ],
)
def test_rows_with_no_id_count_once_though_a_zone_or_an_item_is_now_heeded(shop, header, cells):
    """Format 1 read each of these files as it read `dated.csv`."""
    texts = [row.split(",")[0] for row in SHOP["files"]["dated.csv"].splitlines()[1:]]
    for _ in range(2):
        feed(shop, "dated.csv", "\n".join([f"text,{header}", *(f"{t},{cells}" for t in texts)]))
        assert figures(shop.store).documents == SHOP["figures"]["all"][0]["documents"]


def test_a_row_with_no_source_is_not_refused_for_being_tidied(shop):
    [old] = [r.document for r in shop.records() if r.document.text.endswith("is quiet!")]
    row = Document("It boils fast & is quiet!", old.id, provenance=Provenance("again"))
    assert not TakenIds(shop.store.archive.records).find([row])
    shop.send(row)
    assert within(shop.store.status(), ["rejected", "duplicates"]) == {
        "rejected": 0,
        "duplicates": 1,
    }


def test_a_service_says_how_far_it_is_and_is_not_restarted(stores):
    page = TestClient(holding_page(migration.Migration(Store(*stores), None).progress))
    assert page.get("/healthz").status_code == 200
    for answer in (page.get("/readyz"), page.post("/api/documents"), page.patch("/api/topics/a")):
        assert answer.status_code == 503
        assert "being migrated to format 2 (step 1 of 7" in answer.text


def test_alerts_are_as_before_and_only_the_queued_notices_are_sent(shop):
    old = msgspec.json.decode(SHOP["alerts"])
    assert {each["state"] for each in old} == {"firing", "resolved"}
    live = Live(shop.store, NOW + 20_000)
    live.service.outbox._now = lambda: 2**45
    live.drain()
    live.settle()
    kept = [each for each in Ledger(shop.store).alerts() if each.topic != "cords"]
    assert [within(alert, was) for alert, was in zip(kept, old, strict=True)] == old
    sent = {notice.alert.id: notice.alert.quotes for notice in live.inbox}
    assert sent == {alert.id: alert.quotes for alert in kept if alert.paged}
    assert len(live.inbox) == len(sent) > 0

    live.now += 6 * DAY
    live.feed(reviews(live.now, (6, 0.1), per_day=60, seed=1))
    live.settle()
    assert {alert.state for alert in live.alerts()} == {"resolved"}
    assert {each["id"] for each in old} <= {alert.id for alert in live.ledger.alerts()}


def test_workers_wait_until_it_is_over(stores, monkeypatch):
    worker = Log(Store(*stores), WordAnalyser())

    def try_to_write(*_):
        with pytest.raises(BusyError, match="migrate"):
            worker.journal([worker.arrival(document("new"))])
        return []

    try_to_write()
    monkeypatch.setattr(migration, "remainders", try_to_write)
    migrated(*stores)
    assert worker.send(document("new")).new == 1


class Killed(BaseException):
    pass


def test_it_may_be_killed_before_or_after_any_write(stores, monkeypatch):
    """Each start gets one write further than the one before."""
    monkeypatch.setattr(documents, "_BYTES_A_PAGE", 60_000)
    monkeypatch.setattr(migration, "_PAUSE_SECONDS", 0)
    left = 0

    def mortal(write):
        def die_or_write(*arguments, **settings):
            nonlocal left
            if (left := left - 1) < 0:
                raise Killed
            return write(*arguments, **settings)

        return die_or_write

    client, archive = stores
    monkeypatch.setattr(archive.engine, "insert", mortal(archive.engine.insert))
    monkeypatch.setattr(migration.Transaction, "commit", mortal(migration.Transaction.commit))
    for lives in itertools.count():
        left = lives
        client.delete("windvane:archivist-lease")
        try:
            store = migrated(client, archive)
            break
        except Killed:
            continue
    assert lives > 8
    assert_as_before(store)


def test_two_may_migrate_at_once_even_if_the_lease_fails(stores, monkeypatch):
    monkeypatch.setattr(documents, "_BYTES_A_PAGE", 60_000)
    monkeypatch.setattr("windvane.monitor.tables.progress.Progress.lease", lambda *_, **__: True)
    Store(*stores)
    with ThreadPoolExecutor() as pool:
        store, _ = pool.map(lambda _: migrated(*stores), range(2))
    assert_as_before(store)


def test_a_full_redis_is_migrated(stores):
    client, _ = stores
    limit = client.config_get("maxmemory")["maxmemory"]
    client.config_set("maxmemory", client.info("memory")["used_memory"] - 150_000)
    try:
        with pytest.raises(redis.OutOfMemoryError):
            client.set("any", 1)
        store = migrated(*stores)
    finally:
        client.config_set("maxmemory", limit)
    assert_as_before(store)
