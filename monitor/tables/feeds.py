"""The sources to poll, and how each is doing. Kept in Redis, so any `serve` can take over."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from uuid import uuid4

import msgspec
from msgspec.structs import replace
from redis import Redis, RedisError

from windvane.models.errors import InputError
from windvane.models.topics.feed import Feed, without_secrets
from windvane.monitor.tables.feed_status import Bookmark, FeedState, FeedStatus
from windvane.monitor.tables.keys import PREFIX
from windvane.monitor.tables.transaction import Transaction, atomically
from windvane.monitor.tables.wire import Value, call, call_many

MOST_ADDED = 500


_LISTED = PREFIX + "feeds"
_ADDED = PREFIX + "feeds-added"
_STATES = PREFIX + "feed-states"
_BOOKMARKS = PREFIX + "feed-bookmarks"
_PAUSED = PREFIX + "feeds-paused"
_ASKED = PREFIX + "feeds-asked"
_SOURCES = PREFIX + "feed-sources"

_SAVE = """
if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
redis.call('PEXPIRE', KEYS[1], ARGV[2])
for n = 2, #KEYS do redis.call('HSET', KEYS[n], ARGV[3], ARGV[n + 2]) end
return 1
"""
_RELEASE = "if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end"


def list_feeds(redis: Redis) -> list[FeedStatus]:
    """The topics file's, then those that were added and are not among them."""
    hashes = (_ADDED, _STATES, _PAUSED, _ASKED, _SOURCES)
    listed, added, states, paused, asked, sources = call_many(
        redis, [("GET", _LISTED), *(("HGETALL", name) for name in hashes)]
    )

    def status(feed: Feed, in_file: bool) -> FeedStatus:
        key = feed.key.encode()
        first_source = sources.get(_lasting_key(feed), b"").decode()
        return FeedStatus(
            feed,
            msgspec.json.decode(states.get(key, b"{}"), type=FeedState),
            feed.source or first_source or _source(feed, in_file),
            in_file,
            paused[key] == b"1" if key in paused else feed.paused,
            key in asked,
        )

    of_file = {feed.key.encode(): feed for feed in _decode_list(listed)}
    others = [msgspec.json.decode(v, type=Feed) for key, v in added.items() if key not in of_file]
    return [
        *(status(feed, True) for feed in of_file.values()),
        *(status(feed, False) for feed in sorted(others, key=lambda feed: feed.label)),
    ]


def source_names(redis: Redis) -> dict[str, str]:
    """The name to show for each source of documents that is a feed's address or former name."""
    return {
        each.source: each.feed.name
        for each in list_feeds(redis)
        if each.feed.name and each.feed.name != each.source and not each.feed.source
    }


def set_feeds(redis: Redis, feeds: Sequence[Feed]) -> None:
    """Makes these the topics file's. One that is now to be read otherwise starts afresh."""
    transaction, now = Transaction(redis), {feed.key: feed for feed in feeds}
    for old in _decode_list(*call_many(redis, [("GET", _LISTED)])):
        new = now.get(old.key)
        if new is None or not _reads_alike(old, new):
            _forget(transaction, old)
        if new is None or new.paused != old.paused:
            transaction.run("HDEL", _PAUSED, old.key)
    for feed in feeds:
        transaction.run("HSETNX", _SOURCES, _lasting_key(feed), feed.source or _source(feed, True))
    transaction.run("SET", _LISTED, msgspec.json.encode(feeds))
    transaction.commit()


def add_feed(redis: Redis, feed: Feed) -> None:
    def plan(transaction: Transaction) -> None:
        transaction.get(_ADDED, feed.key)
        others = list_feeds(redis)
        _check_distinct(feed, others)
        if sum(not other.in_file for other in others) >= MOST_ADDED:
            raise InputError(f"at most {MOST_ADDED} sources can be added")
        transaction.run("HSETNX", _SOURCES, _lasting_key(feed), feed.source or feed.label)
        transaction.set(_ADDED, {feed.key: msgspec.json.encode(feed)})

    atomically(redis, plan)


def change_feed(redis: Redis, old: FeedStatus, new: Feed) -> None:
    """Its documents keep their source, so that what it reads again counts once."""

    def plan(transaction: Transaction) -> None:
        transaction.get(_ADDED, old.feed.key)
        _check_distinct(new, [each for each in list_feeds(redis) if each.feed.key != old.feed.key])
        if not _reads_alike(as_read(redis, old.feed), new):
            _forget(transaction, old.feed)
        if new.key != old.feed.key:
            transaction.run("HDEL", _ADDED, old.feed.key)
            transaction.run("HDEL", _PAUSED, old.feed.key)
            transaction.run("HSET", _SOURCES, _lasting_key(new), old.source)
        transaction.run("HSET", _PAUSED, new.key, int(old.paused))
        transaction.set(_ADDED, {new.key: msgspec.json.encode(new)})

    atomically(redis, plan)


def as_read(redis: Redis, feed: Feed) -> Feed:
    """With what its first poll chose, where it says nothing itself."""
    return _bookmark(redis, feed).completing(feed)


def remove_feed(redis: Redis, feed: Feed) -> None:
    transaction = Transaction(redis, when_full=True)
    _forget(transaction, feed)
    for name in (_ADDED, _PAUSED):
        transaction.run("HDEL", name, feed.key)
    transaction.commit()


def pause(redis: Redis, feed: Feed, paused: bool) -> None:
    redis.hset(_PAUSED, feed.key, int(paused))


def ask_for_poll(redis: Redis, feed: Feed) -> None:
    redis.hset(_ASKED, feed.key, 1)


def claim_host(redis: Redis, host: str, seconds: float) -> float:
    """0 if the caller may ask a host now, and then no process may for `seconds`. Else the wait."""
    key = _host(host)
    if redis.set(key, 1, nx=True, px=int(seconds * 1000) + 1):
        return 0
    return max(int(call(redis, "PTTL", key)), 1) / 1000


def rest_host(redis: Redis, host: str, seconds: float) -> None:
    redis.set(_host(host), 1, px=int(seconds * 1000) + 1)


class TurnOverError(Exception):
    """The source has been paused or removed, or another process has taken it over."""


class Turn:
    """The sole right to poll a source and to write how far it has been read."""

    def __init__(self, redis: Redis, feed: Feed, seconds: float) -> None:
        self._redis, self._feed = redis, feed
        self._token, self._millis = uuid4().hex, int(seconds * 1000)

    @contextmanager
    def taken(self) -> Iterator[FeedStatus | None]:
        """Gives the source's status if it is still due and nobody else is polling it."""
        lease = _lease(self._feed)
        if not self._redis.set(lease, self._token, nx=True, px=self._millis):
            yield None
            return
        try:
            due = (s for s in list_feeds(self._redis) if s.feed == self._feed and s.is_due)
            yield next(due, None)
        finally:
            with suppress(RedisError):  # it expires anyway
                self._redis.eval(_RELEASE, 1, lease, self._token)

    def bookmark(self) -> Bookmark:
        return _bookmark(self._redis, self._feed)

    def renew(self) -> None:
        if self._redis.hget(_PAUSED, self._feed.key) == b"1":
            raise TurnOverError
        self._write({})

    def save(self, state: FeedState, bookmark: Bookmark) -> None:
        self._write({_STATES: state, _BOOKMARKS: bookmark})

    def finish(self, state: FeedState, bookmark: Bookmark) -> None:
        self._redis.hdel(_ASKED, self._feed.key)
        self.save(state, bookmark)

    def _write(self, values: dict[str, object]) -> None:
        names = [_lease(self._feed), *values]
        encoded = map(msgspec.json.encode, values.values())
        arguments: list[Value] = [self._token, str(self._millis), self._feed.key, *encoded]
        if not call(self._redis, "EVAL", _SAVE, len(names), *names, *arguments):
            raise TurnOverError


def _bookmark(redis: Redis, feed: Feed) -> Bookmark:
    """Format 1 kept it in the state."""
    own, state = call_many(redis, [("HGET", name, feed.key) for name in (_BOOKMARKS, _STATES)])
    return msgspec.json.decode(own or state or b"{}", type=Bookmark)


def _reads_alike(old: Feed, new: Feed) -> bool:
    return new == replace(old, name=new.name, minutes=new.minutes, paused=new.paused)


def _check_distinct(feed: Feed, others: list[FeedStatus]) -> None:
    """Under another's former name, its reviews would replace those of the same ids there."""
    for other in others:
        if other.feed.key == feed.key:
            raise InputError(f"that is being read already, as {other.name}")
        if feed.label == other.name:
            raise InputError("another source has that name")
        if feed.label == other.source and not (feed.source or other.feed.source):
            raise InputError(f"the documents of {other.name} are still kept under that name")


def _source(feed: Feed, in_file: bool) -> str:
    return without_secrets(feed.url) if in_file and feed.type == "rss" else feed.label


def _lasting_key(feed: Feed) -> bytes:
    """A document's source is part of its identity, so it outlasts its feed's name and removal."""
    return hashlib.blake2b(without_secrets(feed.key).encode(), digest_size=12).digest()


def _host(host: str) -> str:
    return f"{PREFIX}feed-host:{host}"


def _lease(feed: Feed) -> str:
    return f"{PREFIX}feed-lease:{feed.key}"


def _forget(transaction: Transaction, feed: Feed) -> None:
    """Without its lease, a poll that is under way writes nothing more."""
    transaction.run("DEL", _lease(feed))
    for name in (_STATES, _BOOKMARKS, _ASKED):
        transaction.run("HDEL", name, feed.key)


def _decode_list(stored: bytes | None) -> list[Feed]:
    return msgspec.json.decode(stored or b"[]", type=list[Feed])
