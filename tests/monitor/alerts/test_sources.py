import pytest

from tests.feed_states import save_state
from windvane.models.document import Document
from windvane.models.topics.feed import Feed
from windvane.monitor import clock
from windvane.monitor.clock import HOUR
from windvane.monitor.tables import feeds
from windvane.monitor.tables.feed_status import FeedState

FEED = Feed("https://news.example/rss?key=secret", "Wire", source="wire")
DEAD = FeedState(polled=1, failures=3, error="the server answered 404")
REJECTED = FeedState(polled=1, entries=2, unreadable=2, rejection="entry 1: no time")


@pytest.fixture
def redis(live):
    feeds.set_feeds(live.store.redis, [FEED])
    return live.store.redis


def become(live, state):
    save_state(live.store.redis, FEED, state)
    live.step(HOUR)


@pytest.mark.parametrize(("broken", "why"), [(DEAD, "answered 404"), (REJECTED, "no time")])
def test_a_broken_source_is_told_once_by_its_name_and_so_is_its_recovery(live, redis, broken, why):
    failing = FeedState(polled=1, failures=1)
    become(live, failing)
    assert not live.inbox
    for state in (broken, failing, broken, FeedState(polled=1)):
        become(live, state)
    assert [notice.title for notice in live.inbox] == ["Alert: Wire", "Recovered: Wire"]
    assert why in live.inbox[0].lines[0]
    assert "数据源 Wire" in live.inbox[0].into("zh").lines[0]
    assert "secret" not in repr(live.inbox)


def test_removing_a_dead_source_withdraws_its_alert(live, redis):
    become(live, DEAD)
    feeds.set_feeds(redis, [])
    live.step(HOUR)
    assert live.inbox[-1].lines == ["The source Wire has been paused or removed."]
    assert live.ledger.firing() == []


def speak_hourly(live, source):
    for _ in range(30):
        live.step(HOUR)
        now = clock.to_datetime(live.now)
        live.feed([Document("Good", str(live.now), time=now, source=source)])


def test_a_paused_source_is_not_said_to_be_silent(live, redis):
    speak_hourly(live, "wire")
    feeds.pause(redis, FEED, True)
    for _ in range(3):
        live.step(4 * HOUR)
    assert not live.inbox


def test_a_notice_calls_a_feed_by_its_name(live):
    feeds.set_feeds(live.store.redis, [Feed("https://news.example/rss", "Wire")])
    speak_hourly(live, "https://news.example/rss")
    live.step(4 * HOUR)
    assert live.inbox[0].lines[0].startswith("Nothing has come from Wire since")
