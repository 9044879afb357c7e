"""Gives a source a state without polling it."""

import msgspec

from windvane.monitor.tables import feeds


def save_state(redis, feed, state):
    redis.hset(feeds._STATES, feed.key, msgspec.json.encode(state))
