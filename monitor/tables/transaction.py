"""Optimistic transactions: read, decide in Python, and write only if nothing read has changed."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib.resources import files
from itertools import chain
from typing import Any, TypeVar

import msgpack
from redis import Redis

from windvane.monitor.tables.wire import Value, call_many

Field = TypeVar("Field", bound=Value)
Result = TypeVar("Result")

_SCRIPT = files(__package__).joinpath("commit.lua").read_bytes()
_MOST_ARGUMENTS = 4000  # Lua unpacks at most 8,000 values at once
_LARGE_BYTES = 4096


class ConflictError(Exception):
    """Another writer changed what a transaction had read. Nothing was written."""


class Transaction:
    """Commands that are applied together, provided that the hash fields read still hold."""

    def __init__(self, redis: Redis, *, when_full: bool = False) -> None:
        """`when_full` lets it commit while Redis is out of memory, for writes that make room."""
        self.redis = redis
        self._script = b"#!lua flags=allow-oom\n" * when_full + _SCRIPT
        self._steps: list[tuple[str, str, Sequence[Any], *tuple[int, ...]]] = []
        self._large: list[bytes] = []

    def get(self, key: str, field: Value) -> bytes | None:
        return self.read(key, [field])[field]

    def read(self, key: str, fields: Iterable[Field]) -> dict[Field, bytes | None]:
        return self.read_many({key: fields})[key]

    def read_many(
        self, wanted: Mapping[str, Iterable[Field]]
    ) -> dict[str, dict[Field, bytes | None]]:
        """Fields of several hashes in one round trip. The commit fails if any of them changes."""
        asked = {key: listed for key, fields in wanted.items() if (listed := list(fields))}
        replies = call_many(self.redis, (("HMGET", key, *fields) for key, fields in asked.items()))
        found: dict[str, dict[Field, bytes | None]] = {key: {} for key in wanted}
        for (key, fields), values in zip(asked.items(), replies, strict=True):
            found[key] = dict(zip(fields, values, strict=True))
            self.expect(key, found[key])
        return found

    def expect(self, key: str, values: Mapping[Field, bytes | None]) -> None:
        """Commit only if these fields hold these values; `None` stands for a missing field."""
        self._pairs(
            "EXPECT",
            key,
            ((field, False if value is None else value) for field, value in values.items()),
        )

    def expect_missing(self, key: str, fields: Iterable[Value]) -> None:
        self.each("MISSING", key, fields)

    def expect_below(self, key: str, field: Value, limit: int) -> None:
        """Commit only if a field's number is less than this. A missing one counts as 0."""
        self.run("BELOW", key, field, limit)

    def run(self, command: str, key: str, *arguments: Value) -> None:
        """Any Redis command on one key. Give a number beyond 2**53 as text: Lua would round it."""
        if arguments and isinstance(last := arguments[-1], bytes) and len(last) > _LARGE_BYTES:
            self._large.append(last)  # sent beside the steps, it is copied once less on each side
            self._steps.append((command, key, arguments[:-1], len(self._large)))
        else:
            self._steps.append((command, key, arguments))

    def each(self, command: str, key: str, arguments: Iterable[Value]) -> None:
        """A command such as HDEL or ZADD, with any number of arguments, or none."""
        listed = list(arguments)
        for start in range(0, len(listed), _MOST_ARGUMENTS):
            self._steps.append((command, key, listed[start : start + _MOST_ARGUMENTS]))

    def set(self, key: str, values: Mapping[Field, Value]) -> None:
        self._pairs("HSET", key, values.items())

    def add(self, key: str, rows: Mapping[Field, Sequence[int]]) -> None:
        """Add to rows of integers in a hash. A row that comes to all zeros is removed."""
        self._pairs("ADD", key, (pair for pair in rows.items() if any(pair[1])))

    def rotate(self, key: str, former: str, size: int) -> None:
        """Once a hash has `size` fields it takes the place of the former one, and starts anew."""
        if self.redis.hlen(key) >= size:
            self.run("UNLINK", former)
            self.run("RENAME", key, former)

    def commit(self) -> None:
        # One argument costs the client far less than thousands. Lua knows no binary type.
        arguments = [msgpack.packb(self._steps, use_bin_type=False), *self._large]
        if self._steps and not self.redis.register_script(self._script)(args=arguments):
            raise ConflictError

    def _pairs(self, command: str, key: str, pairs: Iterable[tuple[Any, Any]]) -> None:
        self.each(command, key, chain.from_iterable(pairs))


def atomically(redis: Redis, plan: Callable[[Transaction], Result]) -> Result:
    """Run `plan` and commit, again and again until no other writer has come between."""
    while True:
        transaction = Transaction(redis)
        try:
            result = plan(transaction)
            transaction.commit()
        except ConflictError:
            continue
        return result
