"""One SQL, and two ways to run it: in this process (chDB), or on a ClickHouse server."""

import re
import shutil
import ssl
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import parse_qs, urlsplit

import msgspec
from clickhouse_connect import get_client
from clickhouse_connect.driver.binding import format_bind_value
from clickhouse_connect.driver.exceptions import ClickHouseError

from windvane.models.errors import InputError
from windvane.monitor.errors import BusyError

Row = TypeVar("Row")

ROWS = "JSONCompactEachRow"
DATABASE = "windvane"
OLDEST_SERVER = "26.12"
"""The version on which the schema has been run."""

_SETTINGS = {
    "async_insert": 0,
    "compile_aggregate_expressions": 0,
    "compile_expressions": 0,
    "input_format_null_as_default": 1,
    "input_format_json_read_arrays_as_strings": 1,
    "input_format_json_read_objects_as_strings": 1,
    "max_insert_threads": 1,
    "max_partitions_per_insert_block": 0,
    "max_query_size": 2**24,
    "mutations_sync": 2,
    "output_format_json_quote_64bit_integers": 0,
}
_EMBEDDED_CONFIG = """<clickhouse>
  <mark_cache_size>67108864</mark_cache_size>
  <index_mark_cache_size>16777216</index_mark_cache_size>
  <columns_cache_size>0</columns_cache_size>
  <query_condition_cache_size>16777216</query_condition_cache_size>
  <text_index_tokens_cache_size>33554432</text_index_tokens_cache_size>
  <text_index_header_cache_size>33554432</text_index_header_cache_size>
  <text_index_postings_cache_size>67108864</text_index_postings_cache_size>
</clickhouse>"""
_EMBEDDED_SETTINGS = {
    "max_bytes_before_external_group_by": 2**27,
    "max_bytes_before_external_sort": 2**27,
}
_TYPES = {str: "String", int: "Int64", float: "Float64", list: "Array(String)"}
_PLACEHOLDER = re.compile(r"\{(p\d+):[\w()]+\}")


class Parameters(dict[str, Any]):
    """The only way by which users' text reaches a query.

    >>> parameters = Parameters()
    >>> f"item = {parameters.bind('a kettle')}", parameters
    ('item = {p0:String}', {'p0': 'a kettle'})
    """

    def bind(self, value: str | int | float | list[str]) -> str:
        self[name := f"p{len(self)}"] = value
        return f"{{{name}:{_TYPES[type(value)]}}}"


def numbers(values: Iterable[int]) -> str:
    """Integers as a list in brackets, for `IN`."""
    return f"({','.join(map('{:d}'.format, values))})"


class Engine(ABC):
    """Safe to share between threads. Whatever goes wrong is a `BusyError`."""

    shared: bool
    """Whether other processes may use the same archive."""

    @abstractmethod
    def run(self, sql: str, parameters: Parameters | None = None, format: str = ROWS) -> bytes: ...

    @abstractmethod
    def insert(
        self, table: str, columns: Sequence[str], rows: bytes, **settings: str | int
    ) -> None:
        """Returns once they are durable. `rows` has a JSON array on each line."""

    @abstractmethod
    def close(self) -> None: ...

    def rows(self, kind: type[Row], sql: str, parameters: Parameters | None = None) -> list[Row]:
        return msgspec.json.Decoder(kind).decode_lines(self.run(sql, parameters))

    def column(self, sql: str, parameters: Parameters | None = None) -> list[Any]:
        return [value for (value,) in self.rows(tuple[Any], sql, parameters)]


def open_engine(address: str) -> Engine:
    return Server(address) if "://" in address else Embedded(Path(address))


class Embedded(Engine):
    """A process can have one folder, and a folder one process."""

    shared = False

    def __init__(self, folder: Path, database: str = DATABASE) -> None:
        import chdb

        if "?" in str(folder := folder.resolve()):
            raise InputError(f"the archive cannot be kept in {folder}, whose name has a '?'")
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            _remove_followed_links(folder, database)
            config = folder / "config.xml"
            config.write_text(_EMBEDDED_CONFIG)
            self._first = chdb.connect(f"{folder}?config-file={config}")
            self._first.query(f"CREATE DATABASE IF NOT EXISTS {database}")
        except (OSError, RuntimeError) as error:
            raise InputError(f"the archive in {folder} cannot be opened: {error}") from None
        self._connect: Callable[[], Any] = lambda: chdb.connect(f"{folder}?config-file={config}")
        self._database, self._idle = database, list[Any]()

    def run(self, sql: str, parameters: Parameters | None = None, format: str = ROWS) -> bytes:
        bound = {name: format_bind_value(value) for name, value in (parameters or {}).items()}
        with self._connection() as connection:
            return bytes(connection.query(sql, format, params=bound).bytes())

    def insert(
        self, table: str, columns: Sequence[str], rows: bytes, **settings: str | int
    ) -> None:
        sql = f"INSERT INTO {table} ({', '.join(columns)})"
        sql += f" SETTINGS {_assignments(settings)}" if settings else ""
        with self._connection() as connection, connection.send_insert(sql, ROWS) as inserter:
            inserter.append(rows)
            inserter.finish()

    def close(self) -> None:
        """The engine stops with its last connection."""
        while self._idle:
            self._idle.pop().close()
        self._first.close()

    @contextmanager
    def _connection(self) -> Iterator[Any]:
        with _busy_on(RuntimeError):
            try:
                connection = self._idle.pop()
            except IndexError:
                connection = self._connect()
                connection.query(f"USE {self._database}")
                connection.query(f"SET {_assignments(_SETTINGS | _EMBEDDED_SETTINGS)}")
            yield connection
            self._idle.append(connection)


def _remove_followed_links(folder: Path, database: str) -> None:
    """These are links into `store`. If a copy of the folder followed them, it would not open."""
    for link in (folder / "metadata" / database, *(folder / "data" / database).glob("*")):
        if link.is_dir() and not link.is_symlink() and (folder / "store").is_dir():
            shutil.rmtree(link)


class UnreachableError(BusyError):
    """No ClickHouse answered, as opposed to one that refused."""


class Server(Engine):
    """At `http://user:password@host:8123/database`, or `https://`, perhaps with `?ca_cert=FILE`."""

    shared = True

    def __init__(self, url: str) -> None:
        if not _is_address(url):
            raise InputError(
                "--archive is a folder, or http://user:password@host:8123/database with the "
                "password percent-encoded. With https:// it may end in ?ca_cert=FILE"
            )
        self._url = url
        self._database = urlsplit(url).path.strip("/") or DATABASE

    def run(self, sql: str, parameters: Parameters | None = None, format: str = ROWS) -> bytes:
        settings: dict[str, str | int] = {"default_format": format, "wait_end_of_query": 1}
        if parameters:
            sql = _PLACEHOLDER.sub(lambda found: _literal(parameters[found[1]]), sql)
            settings["log_queries"] = 0  # the server's log would outlast an author's erasure
        with _busy_on(ClickHouseError):
            return bytes(self._client.raw_query(sql, settings=settings))

    def insert(
        self, table: str, columns: Sequence[str], rows: bytes, **settings: str | int
    ) -> None:
        with _busy_on(ClickHouseError):
            self._client.raw_insert(table, columns, rows, dict(settings), ROWS)

    def close(self) -> None:
        """Its connections end with the process."""

    @cached_property
    def _client(self) -> Any:
        client = get_client(
            dsn=self._url,
            interface=urlsplit(self._url).scheme,
            database="system",
            settings=dict(_SETTINGS),
            autogenerate_session_id=False,
        )
        if not client.min_version(OLDEST_SERVER):
            raise InputError(f"ClickHouse is {client.server_version}, older than {OLDEST_SERVER}")
        if not client.command(f"EXISTS DATABASE `{self._database}`"):
            client.command(f"CREATE DATABASE IF NOT EXISTS `{self._database}`")
        client.database = self._database
        return client


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_server = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return False
    has_database = re.fullmatch(r"/?([A-Za-z_]\w*)?/?", parts.path, re.ASCII)
    has_more = parts.fragment or parse_qs(parts.query).keys() - {"ca_cert"}
    return bool(has_server and has_database and not has_more)


def _literal(value: str | int | float | list[str]) -> str:
    """A server takes 1,000 parameters of 128 KB each, which a large topic exceeds.

    So values travel in the request's body. Text is in hexadecimal, which cannot be read as SQL.

    >>> _literal(["it's", ""])
    "CAST([x'69742773', ''] AS Array(String))"
    """
    if isinstance(value, str):
        return f"x'{value.encode().hex()}'" if value else "''"
    if isinstance(value, list):
        return f"CAST([{', '.join(map(_literal, value))}] AS Array(String))"
    return f"CAST('{value!r}' AS {_TYPES[type(value)]})"


@contextmanager
def _busy_on(kind: type[Exception]) -> Iterator[None]:
    try:
        yield
    except kind as error:
        raise _busy(error) from error


def _busy(error: Exception) -> BusyError:
    """Gives ClickHouse's name for the error and not its message, which may quote a document."""
    told = str(error)
    if "NOT_ENOUGH_SPACE" in told or "No space left on device" in told:
        return BusyError("the archive's disk is full")
    if names := re.findall(r"\(([A-Z][A-Z_]{4,})\)", told):
        return BusyError(f"the archive refused with {names[-1]}")
    cause: BaseException = error
    while inner := cause.__cause__ or cause.__context__:
        cause = inner
    if isinstance(cause, ssl.SSLError | FileNotFoundError):
        return BusyError(f"the archive cannot be reached over TLS: {cause}")
    reason = cause if isinstance(cause, OSError) else told.partition(",")[0][:80]
    return UnreachableError(f"the archive is not answering: {reason}")


def _assignments(settings: Mapping[str, str | int]) -> str:
    return ", ".join(f"{name} = {value!r}" for name, value in settings.items())
