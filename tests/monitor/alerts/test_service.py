import random
import threading

import msgspec
import pytest
from prometheus_client import CollectorRegistry

from tests.monitor.alerts.support import (
    FAULT,
    NOW,
    Inbox,
    Live,
    WordAnalyser,
    arrivals,
    receiver,
    reviews,
)
from tests.support import eventually
from windvane.models.document import Document
from windvane.models.topics.matching import Matcher
from windvane.models.topics.topic import Topic
from windvane.monitor import clock
from windvane.monitor.alerts import progress
from windvane.monitor.alerts.announcer import MENTION_IS_NEWS_FOR, WITHDRAWN_AFTER
from windvane.monitor.alerts.backtest import Backtest
from windvane.monitor.alerts.delivery.channels import AlertmanagerChannel
from windvane.monitor.alerts.delivery.receivers import read_receivers
from windvane.monitor.alerts.detectors.suite import Suite
from windvane.monitor.alerts.history import TopicHistory
from windvane.monitor.alerts.metrics import AlertCollector
from windvane.monitor.alerts.service import AlertService
from windvane.monitor.alerts.watcher import Watcher
from windvane.monitor.clock import DAY, HOUR
from windvane.monitor.events import Deletion, Place
from windvane.monitor.tables.alert_keys import RECORDS
from windvane.monitor.tables.journal import Erase
from windvane.streams.analysis import analyse

DIP_THEN_FALL = (6, 0.2), (2, 0.7), (6, 0.2), (1, 0.7)


def every_backtested(documents):
    backtest = Backtest([])
    backtest.add(*analyse(WordAnalyser(), Matcher([]), arrivals(documents)))
    return backtest.alerts("all", backtest.finish()["all"])


def backtested(documents):
    """Without new complaints, which the service looks for in a chore of their own."""
    return [alert for alert in every_backtested(documents) if alert.kind != "theme"]


def outline(alerts):
    return sorted(
        (a.time, a.kind, a.direction, a.since, a.before, a.after, a.resolved_at, a.resolution)
        for a in alerts
    )


def stages(inbox, kind="polarity"):
    return [notice.id.split("-", 1)[1] for notice in inbox.of(kind)]


def paging(store):
    registry = CollectorRegistry()
    registry.register(AlertCollector(store))
    labels = {"topic": "all", "kind": "polarity", "direction": "down", "paging": "true"}
    return registry.get_sample_value("windvane_alerts_firing", labels)


@pytest.mark.parametrize("batch", [19, 113, 2000])
def test_live_and_backtest_raise_the_same_alerts_whatever_the_batches(live, batch):
    documents = reviews(live.now, *DIP_THEN_FALL)
    live.feed(documents, batch)
    live.settle()
    expected = backtested(documents)
    assert [a.resolution for a in expected if a.kind == "polarity"] == ["recovered", None]
    assert outline(live.ledger.alerts()) == outline(expected)
    assert [(a.id, a.quotes, a.phrases) for a in live.alerts()] == [
        (a.id, a.quotes, a.phrases) for a in expected if a.kind == "polarity"
    ]


@pytest.mark.parametrize("order", ["rising", "falling", "shuffled"])
@pytest.mark.parametrize("budget", [200, 30_000])
def test_history_in_any_order_pages_only_for_the_open_shift(live, order, budget, monkeypatch):
    monkeypatch.setattr(progress, "NEAR", budget // 2)
    live.service._watcher = Watcher(live.store, budget=budget)
    documents = reviews(live.now - HOUR, (6, 0.2), (2, 0.7), (3, 0.2), (1, 0.7))
    expected = backtested(documents)
    if order == "falling":
        documents.reverse()
    elif order == "shuffled":
        random.Random(1).shuffle(documents)
    live.feed(documents, 90)
    assert not live.inbox
    live.settle()
    assert outline(live.ledger.alerts()) == outline(expected)
    assert [notice.alert.id for notice in live.inbox.of("polarity")] == [live.alerts()[1].id]


def test_a_busy_hour_with_jumbled_times_agrees_with_backtest(live):
    documents = reviews(live.now, (0.004, 0.2), (0.002, 0.6), per_day=500_000)
    rng = random.Random(2)
    jumbled = sorted(documents, key=lambda d: d.time.timestamp() + rng.expovariate(1 / 20))
    live.feed(jumbled, 100)
    live.settle()
    assert outline(live.ledger.alerts()) == outline(backtested(documents))
    assert stages(live.inbox) == ["firing"]


def test_dates_without_times_give_the_same_alerts_in_any_order(live):
    documents = [
        msgspec.structs.replace(d, time=d.time.replace(hour=0, minute=0, second=0, microsecond=0))
        for d in reviews(live.now, (8, 0.2), (3, 0.6))
    ]
    live.feed(sorted(documents, key=lambda d: (d.time, d.text)), 37)
    live.settle()
    assert len(live.alerts()) == 1
    assert outline(live.ledger.alerts()) == outline(backtested(documents))


def test_the_present_is_watched_while_the_past_is_replayed(live, monkeypatch):
    monkeypatch.setattr(progress, "NEAR", 100)
    live.service._watcher = Watcher(live.store, budget=150)
    live.feed(reviews(live.now - HOUR, (10, 0.2)), 100)
    live.settle()
    live.feed(reviews(live.now - 400 * DAY, (10, 0.2), seed=1))
    live.step(5000)
    live.feed(reviews(live.now, (0.001, 0.9), per_day=60_000, seed=2))
    assert stages(live.inbox) == ["firing"]
    assert live.step()  # the replay is still under way


@pytest.mark.parametrize("late_share", [0.0, 1.0])
def test_a_replay_under_live_traffic_neither_loses_nor_repeats_an_alert(
    live, late_share, monkeypatch
):
    """Late documents end an open shift, or show that one which had ended goes on."""
    monkeypatch.setattr(progress, "NEAR", 100)
    live.service._watcher = Watcher(live.store, budget=150)
    documents = reviews(live.now - HOUR, (5, 0.2), (1, 0.7), (4, 0.2 if late_share else 0.55))
    live.feed(documents[:600])
    live.settle()
    live.feed(documents[600:])
    live.settle()
    late = reviews(live.now - HOUR, (4, late_share), per_day=200, seed=1)
    live.feed(late)
    for seed in range(2, 16):
        late += reviews(live.now, (1, 0.2), per_day=1, seed=seed)
        live.record(arrivals(late[-1:]))
        live.step(5000)
    live.settle()
    expected = [alert for alert in backtested(documents + late) if alert.kind == "polarity"]
    assert outline(live.alerts()) == outline(expected)
    assert len({notice.alert.id for notice in live.inbox.of("polarity")}) == 1
    assert len(set(stages(live.inbox))) == len(stages(live.inbox))
    assert live.inbox.of("polarity")[-1].alert.state == expected[0].state


def test_an_old_open_shift_is_recorded_and_pages_nobody(live):
    live.feed(reviews(live.now - 30 * DAY, (6, 0.2), (1, 0.7)))
    live.settle()
    assert [(alert.state, alert.paged) for alert in live.alerts()] == [("firing", False)]
    assert not live.inbox
    assert paging(live.store) is None


def test_an_alert_explains_itself(live):
    documents = reviews(live.now, (6, 0.2), (1, 0.7))
    live.feed(documents)
    [alert] = live.alerts()
    assert abs(alert.since - documents[600].time).total_seconds() < 4 * 3600
    assert alert.before.negative_share < 0.25 < 0.55 < alert.after.negative_share
    assert (alert.items[0].name, alert.sources[0].name) == ("kettle-2", "shop")
    assert any("leaks" in phrase for phrase in alert.phrases[:2])
    assert len({quote.url for quote in alert.quotes}) == 3
    assert "lid leaks" in alert.quotes[0].text
    assert alert.link.startswith("https://windvane.example/")


@pytest.mark.parametrize("ending", [(), [(3, 0.1)]])
def test_an_escalated_alert_quotes_the_documents_that_made_it_worse(ending):
    """Only the first of the fall's two steps tells of the lid."""
    documents = reviews(NOW, (2, 0.1), (1, 0.45), (1, 0.95), *ending, per_day=300)
    for document in documents[900:]:
        document.text = document.text.replace(FAULT, "Bad smell of burnt wiring")
    [alert] = (each for each in backtested(documents) if each.kind == "polarity")
    assert alert.escalations and bool(alert.resolution) == bool(ending)
    assert "smell" in alert.quotes[0].text and alert.further_since >= documents[880].time
    assert all(q.time >= documents[880].time and "bad" in q.text.lower() for q in alert.quotes)


def test_a_fall_with_few_texts_to_its_name_quotes_no_praise_to_make_up_the_number():
    documents = reviews(NOW, (6, 0.2), (1, 0.7))
    for document in documents[500:]:
        if "bad" in document.text.lower():
            document.text = "Bad"
    [alert] = (each for each in backtested(documents) if each.kind == "polarity")
    assert [quote.text for quote in alert.quotes] == ["Bad"]


def test_one_shift_fires_escalates_and_resolves_under_one_id(live):
    documents = reviews(live.now, (2, 0.1), (1, 0.45), (1, 0.95), (1, 0.1), per_day=300)
    for start, end in [(0, 900), (900, 1200), (1200, 1500)]:
        live.feed(documents[start:end])
        live.settle()
        assert not live.alerts()[0].acknowledged or end == 1500
        assert paging(live.store) == (None if end == 1500 else 1)
        live.ledger.acknowledge(live.alerts()[0].id)
        assert paging(live.store) is None
        live.restart()
    assert stages(live.inbox) == ["firing", "escalated-1", "resolved"]
    assert [alert.resolution for alert in live.alerts()] == ["recovered"]
    [ending] = live.inbox.of("polarity")[-1].lines
    assert "has recovered" in ending and live.alerts()[0].summary.endswith(ending)


def test_an_escalation_that_is_taken_back_pages_no_second_time(live):
    documents = reviews(live.now - HOUR, (6, 0.15), (3, 0.45), (1, 0.95))
    live.feed([msgspec.structs.replace(document, item=None) for document in documents])
    live.settle()
    assert live.alerts()[0].escalations
    live.record([Deletion(Place("test", 0, live.now), "shop", d.id) for d in documents[-100:]])
    live.settle()
    assert [(alert.state, alert.escalations) for alert in live.alerts()] == [("firing", [])]
    assert len(live.inbox.of("polarity")) == 1


def test_late_documents_keep_the_id_and_page_no_second_time(live):
    documents = reviews(live.now, (6, 0.2), (1, 0.7))
    live.feed(documents[::2])
    live.settle()
    [first] = live.alerts()
    live.feed(documents[1::2])
    live.settle()
    [second] = live.alerts()
    assert (second.id, stages(live.inbox)) == (first.id, ["firing"])
    assert second.time != first.time


def test_deleting_its_documents_takes_the_quotes_and_withdraws_the_alert(live):
    documents = reviews(live.now, (6, 0.2), (1, 0.7))
    live.feed(documents)
    live.settle()
    live.record([Deletion(Place("test", 0, live.now), "shop", d.id) for d in documents[560:]])
    live.settle()
    assert [(alert.state, alert.quotes) for alert in live.alerts()] == [("firing", [])]
    live.step(WITHDRAWN_AFTER)
    assert [alert.resolution for alert in live.alerts()] == ["withdrawn"]
    assert stages(live.inbox) == ["firing", "resolved"]
    assert live.inbox.of("polarity")[1].alert.quotes == []


def test_a_deleted_mention_leaves_no_words_in_the_store(live):
    live.watch(Topic("fire", ["caught fire"], alert_on_match=True))
    live.feed([Document("Ada's caught fire", "1", time=clock.to_datetime(live.now), source="shop")])
    assert b"Ada" in b"".join(live.store.redis.hvals(RECORDS))
    live.record([Deletion(Place("test", 0, live.now), "shop", "1")])
    live.settle()
    assert b"Ada" not in b"".join(live.store.redis.hvals(RECORDS))


def test_a_notice_that_waits_loses_the_words_of_a_deleted_document(live):
    live.receivers = {}  # the service keeps its own, but nothing is delivered
    live.feed(reviews(live.now, (6, 0.2), (1, 0.7)))
    live.settle()
    gone, *others = live.alerts()[0].quotes
    live.ask(Erase("shop", gone.url.rpartition("/")[2]))
    while live.service.outbox.deliver("inbox"):
        pass
    [notice] = live.inbox.of("polarity")
    assert notice.alert.quotes == others != []
    assert [gone.url in line for line in notice.lines if line.startswith("“")] == [False, False]


def test_a_muted_topic_is_recorded_and_sent_when_the_mute_ends(live):
    live.ledger.mute("all", clock.to_datetime(live.now + HOUR))
    live.feed(reviews(live.now, (6, 0.2), (1, 0.7)))
    live.settle()
    assert live.alerts()[0].muted_until
    assert not live.inbox
    live.step(HOUR)
    assert stages(live.inbox) == ["firing"]


def test_a_new_model_is_no_shift(live):
    documents = reviews(live.now - DAY, (6, 0.2), (3, 0.7))
    live.feed(documents[:600])
    live.use(WordAnalyser("words-2"))
    live.feed(documents[600:], 50)
    live.settle()
    assert live.ledger.alerts() == []


def test_a_new_definition_is_no_shift_and_a_deleted_topic_has_no_alerts(live):
    documents = reviews(live.now, (2, 0.2), (0.5, 0.7), per_day=300)
    live.watch(Topic("kettles", items=["kettle-0", "kettle-1"]))
    live.feed(documents[:600])
    live.store.topics.put(Topic("kettles", concepts=["bad"]))
    live.feed(documents[600:620])
    live.drain()
    live.settle()
    assert live.alerts(topic="kettles") == []

    live.watch(Topic("shop", sources=["shop"]))
    live.feed(documents[620:])
    assert len(live.alerts(topic="shop")) == 1
    live.store.topics.delete("shop")
    live.settle()
    assert {alert.topic for alert in live.ledger.alerts()} <= {"all", "kettles"}
    assert live.store.progress.changed() == {}


@pytest.mark.parametrize("budget", [150, 30_000])
def test_an_edited_topic_goes_on_being_watched(live, budget, monkeypatch):
    monkeypatch.setattr(progress, "NEAR", budget // 2)
    live.service._watcher = Watcher(live.store, budget=budget)
    documents = reviews(live.now, (6, 0.2), (0.2, 1))
    live.watch(Topic("kettles", items=["kettle-0"]))
    live.feed(documents[:600])
    live.settle()
    live.watch(Topic("kettles", items=["kettle-0", "kettle-2"]))
    live.settle()
    live.feed(documents[600:])
    live.settle()
    assert [alert.direction for alert in live.alerts(topic="kettles")] == ["down"]


def test_an_open_alert_outlives_an_edit_of_its_topic(live):
    live.watch(Topic("kettles", items=["kettle-1", "kettle-2"]))
    live.feed(reviews(live.now, (6, 0.2), (1, 0.7)))
    live.settle()
    [sent] = live.inbox
    live.watch(Topic("kettles", items=["kettle-0", "kettle-2"]))
    live.settle()
    live.step(WITHDRAWN_AFTER)
    assert [(a.id, a.state) for a in live.alerts(topic="kettles")] == [(sent.alert.id, "firing")]
    assert live.inbox == [sent]


def test_each_new_mention_is_sent_once_to_the_topics_receivers(live):
    safety, others = Inbox(), Inbox()
    live.receivers = {"safety": safety, "others": others}
    live.restart()
    live.watch(Topic("fire", ["caught fire"], alert_on_match=True, notify=["Safety"]))
    for number, age in enumerate([90 * DAY, 2000, 1000]):
        time = clock.to_datetime(live.now - age)
        live.feed([Document(f"Number {number} caught fire", str(number), time=time)])
        live.settle()
    assert [notice.alert.quotes[0].text[7] for notice in safety] == ["1", "2"]
    assert [a.state for a in live.alerts("match", "fire")] == ["resolved", "firing", "firing"]
    live.step(MENTION_IS_NEWS_FOR)
    assert (live.ledger.firing(), len(safety), others) == ([], 2, [])


def test_a_mention_that_is_being_rewritten_as_it_is_explained_keeps_its_words(live, monkeypatch):
    live.watch(Topic("fire", ["caught fire"], alert_on_match=True))
    with monkeypatch.context() as midway:
        midway.setattr(TopicHistory, "pages", lambda *_: [])
        live.feed([Document("It caught fire", "1", time=clock.to_datetime(live.now))])
    live.settle()
    assert [[q.text for q in notice.alert.quotes] for notice in live.inbox] == [["It caught fire"]]


def test_a_source_that_misses_its_pace_is_silent_until_it_speaks(live):
    def speak():
        live.feed(
            [Document("Good", str(live.now), time=clock.to_datetime(live.now), source="wire")]
        )

    for _ in range(30):
        live.step(HOUR)
        speak()
    live.step(2 * HOUR)
    assert not live.inbox
    live.step(2 * HOUR)
    speak()
    assert stages(live.inbox, "silence") == ["firing", "resolved"]
    assert "Nothing has come from wire" in live.inbox[0].lines[0]


@pytest.mark.parametrize("early", [{30}, range(40)])
def test_times_ahead_of_the_clock_make_no_source_silent(live, early):
    for number in range(40):
        live.step(HOUR)
        time = clock.to_datetime(live.now + 8 * HOUR * (number in early))
        live.feed([Document("Good", str(number), time=time, source="wire")])
    assert not live.inbox


def test_alertmanager_is_not_reminded_of_an_acknowledged_alert(live):
    live.feed(reviews(live.now, (6, 0.2), (1, 0.7)))
    live.settle()
    with receiver() as server:
        alertmanager = AlertmanagerChannel(server.url)
        live.service._renew("inbox", alertmanager)
        live.ledger.acknowledge(live.alerts()[0].id)
        live.service._renew("inbox", alertmanager)
    assert len(server.requests) == 1


def test_two_running_services_send_one_signed_alert(store):
    stop = threading.Event()
    with receiver() as hook:
        receivers = read_receivers(None, {"WINDVANE_RECEIVER_A": f"webhook+{hook.url}#secret=k"})
        services = [AlertService(store, receivers) for _ in range(2)]
        threads = [threading.Thread(target=service.run, args=(stop,)) for service in services]
        for thread in threads:
            thread.start()
        try:
            live = Live(store, clock.now())
            calm = reviews(live.now - 200_000, (0.001, 0.2), per_day=400_000)
            angry = reviews(live.now, (0.001, 0.8), per_day=100_000, seed=1)
            live.record(arrivals(calm + angry))
            eventually(lambda: any(r.json["kind"] == "polarity" for r in hook.requests))
            eventually(lambda: not store.redis.keys("windvane:alerts:parcels:*"))
        finally:
            stop.set()
            for thread in threads:
                thread.join()
    ids = [request.headers["webhook-id"] for request in hook.requests]
    assert sorted(ids) == sorted(f"{a.id}-firing" for a in live.ledger.alerts() if a.paged)
    assert store.progress.changed() == {}


def test_the_work_of_a_step_does_not_grow_with_the_hour(live, monkeypatch):
    documents, rng, taken = reviews(live.now, (0.001, 0.2), per_day=4_000_000), random.Random(0), []
    documents.sort(key=lambda d: d.time.timestamp() + rng.random())
    update = Suite.update

    def counting(suite, facts, *others):
        taken.append(len(facts))
        return update(suite, facts, *others)

    live.feed(documents[:3800], 200)
    monkeypatch.setattr(Suite, "update", counting)
    live.feed(documents[3800:])
    assert 200 <= sum(taken) < 1500
