"""A running service, from Python. docs/python.md is its manual."""

import io
import os
import time
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any, Self, Unpack, cast

import msgspec
import narwhals.stable.v2 as nw

from windvane.connection import Connection, Role, ServiceError, escaped, topic_path, zone_parameter
from windvane.defaults import DEFAULT_URL
from windvane.exporting import exported, save_export
from windvane.feeding import deliver, new_import, post
from windvane.following import Follower
from windvane.frames import Library, from_arrow, from_columns, plain
from windvane.given import Given
from windvane.keywords import (
    ReadingKeywords,
    StrPath,
    Topics,
    check_choice,
    check_keywords,
    load_topics,
    speaking_python,
    zone_given,
)
from windvane.models.errors import InputError
from windvane.models.topics.fields import field_text
from windvane.monitor.receipts import Receipt
from windvane.streams.sources.rows.values import as_field

_PARAMETERS = {"start": "from", "end": "to", "timezone": "tz"}


class Client:
    """Feeds a service and asks it questions.

    `filters` are the parameters of docs/api.md, with `start` and `end` for `from` and `to`.
    A list means either value. Tables come as frames of the library that `frames` names.
    """

    def __init__(
        self,
        url: str | None = None,
        *,
        token: str | None = None,
        frames: Library = "pandas",
        patience: float = 60,
    ) -> None:
        """`patience` is how many seconds the service may stay busy or away."""
        check_choice("frames", frames, Library)
        self.url = url or os.environ.get("WINDVANE_URL") or DEFAULT_URL
        self._token, self._frames, self._patience = token, frames, patience
        self._connections: dict[Role, Connection] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        while self._connections:
            self._connections.popitem()[1].close()

    def feed(
        self, data: object, *, wait: bool = True, **options: Unpack[ReadingKeywords]
    ) -> Receipt:
        """Sends texts, dicts, a frame or a file as one import, and waits until they are counted."""
        check_keywords(options, ReadingKeywords.__annotations__)
        with self._connection("feed") as connection:
            file = new_import(given := Given(data, options))
            rows, follower = given.entries(identify=True), Follower(connection)
            deliver(file, rows, partial(post, connection), follower)
            if not file.receipt:  # no row held a document
                follower.report(file)
            if wait and (reason := follower.wait(file, self._patience)):
                raise ServiceError(f"some rows are not known to be counted: {reason}")
            given.finish(stacklevel=2)
            return cast(Receipt, file.receipt)

    def watch(self, topics: Topics, *, wait: bool = True) -> None:
        """Adds or changes topics, and waits until each is filled in from the documents kept."""
        with self._connection("admin") as connection:
            paths = []
            for topic in load_topics(topics):
                paths.append(topic_path(topic.name))
                connection.call("PUT", paths[-1], json=msgspec.to_builtins(topic))
            while wait and paths:
                if connection.call("GET", paths[-1])["filling"]:
                    self._pause(connection)
                else:
                    paths.pop()

    def figures(self, topic: str = "all", **filters: Any) -> dict[str, Any]:
        figures: dict[str, Any] = self._ask(topic_path(topic), filters)
        return figures

    def documents(self, topic: str = "all", **filters: Any) -> Any:
        """Every document that matches, newest first."""
        from pyarrow import parquet

        with self._connection("read") as connection:
            content = b"".join(exported(connection, topic, "parquet", _question(filters)))
        return from_arrow(parquet.ParquetFile(io.BytesIO(content)).read(), self._frames)

    def export(self, file: StrPath, topic: str = "all", **filters: Any) -> int:
        """The same, of any size, into a `.parquet` or `.csv` file. Returns the number of rows."""
        with self._connection("read") as connection:
            return save_export(connection, topic, Path(file), None, _question(filters))

    def timeline(self, topic: str = "all", *, step: str | None = None, **filters: Any) -> Any:
        """The figures of each period."""
        from windvane.monitor.insight.timeline import Bucket

        answer = self._ask(f"{topic_path(topic)}/timeline", {"step": step} | filters)
        return self._frame(Bucket, answer["buckets"], ["start", "end", "documents", "balance"])

    def by(self, field: str, topic: str = "all", **filters: Any) -> Any:
        """The figures of each value of a field, the commonest first."""
        from windvane.monitor.insight.breakdown import Value

        answer = self._ask(f"{topic_path(topic)}/by/{escaped(field)}", filters)
        _warn_if_cut(len(answer["values"]), answer["total"], filters)
        return self._frame(Value, answer["values"], ["value", "documents", "balance"])

    def themes(self, topic: str = "all", **filters: Any) -> Any:
        """Each one's name is under `theme`, as `windvane.themes` has it."""
        from windvane.monitor.insight.themes.figures import Theme

        answer = self._ask(f"{topic_path(topic)}/themes", {"limit": 200} | filters)
        _warn_if_cut(len(answer["themes"]), answer["total"], filters)
        frame = nw.from_native(self._frame(Theme, answer["themes"]))
        return frame.rename({"name": "theme"}).to_native()

    def alerts(self, topic: str | None = None, **filters: Any) -> Any:
        """Newest first."""
        from windvane.monitor.alerts.alert import Alert

        answer = self._ask("/api/alerts", {"topic": topic, "limit": 10_000} | filters)
        return self._frame(Alert, answer)

    def call(self, method: str, path: str, /, json: object = None, **parameters: Any) -> Any:
        """Any other call of the API, such as `call("DELETE", f"/api/imports/{receipt.id}")`."""
        with self._connection("read" if method.upper() == "GET" else "admin") as connection:
            return connection.call(method, path, json=json, params=_parameters(parameters) or None)

    def _ask(self, path: str, filters: Mapping[str, Any]) -> Any:
        with self._connection("read") as connection:
            return connection.call("GET", path, params=_question(filters))

    @contextmanager
    def _connection(self, role: Role) -> Iterator[Connection]:
        """Each role may have a token of its own in the environment."""
        with speaking_python():
            if role not in self._connections:
                self._connections[role] = Connection(self.url, role, self._patience, self._token)
            yield self._connections[role]

    def _pause(self, connection: Connection) -> None:
        if cause := connection.call("GET", "/api/status")["waiting"]:
            raise ServiceError(f"the topics are saved, but are not being filled in: {cause}")
        time.sleep(0.2)

    def _frame(self, kind: type[msgspec.Struct], rows: object, first: Iterable[str] = ()) -> Any:
        from windvane.monitor.arrow import columns_of

        names = list(dict.fromkeys([*first, *kind.__struct_fields__]))
        typed = msgspec.convert(rows, list[kind])  # type: ignore[valid-type]
        return from_columns(columns_of(kind, typed, names), self._frames)


def _question(filters: Mapping[str, Any]) -> dict[str, list[str]]:
    """Times with no zone are in the zone in which `feed` reads them."""
    zone = zone_parameter(zone_given(filters.get("timezone") or filters.get("tz")))
    return _parameters({**filters, "tz": None, "timezone": zone})


def _parameters(filters: Mapping[str, Any]) -> dict[str, list[str]]:
    """
    >>> _parameters({"stars": [1, 2.0], "start": date(2026, 3, 1), "q": None})
    {'stars': ['1', '2'], 'from': ['2026-03-01']}
    """
    written = {}
    for name, given in filters.items():
        if given is None:
            continue
        is_many = isinstance(given, Iterable) and not isinstance(given, str)
        values = [plain(value) for value in (given if is_many else [given])]
        if not values or None in values:  # left out, it would match every document
            raise InputError(f"the filter {name!r} has a missing value, or none")
        written[_PARAMETERS.get(name, name)] = list(map(_text, values))
    return written


def _text(value: Any) -> str:
    if isinstance(value, date):
        return value.isoformat()
    return field_text(as_field("filter", value))


def _warn_if_cut(shown: int, total: int, filters: Mapping[str, Any]) -> None:
    if shown < total and "limit" not in filters:
        warnings.warn(f"these are the first {shown:,} of {total:,}", stacklevel=3)
