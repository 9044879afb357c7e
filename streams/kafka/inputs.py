"""The Kafka topics that workers read, and how each one's messages become events."""

from collections.abc import Sequence
from datetime import tzinfo
from pathlib import Path
from typing import Annotated, Literal, get_args

import msgspec
from aiokafka import ConsumerRecord

from windvane.models.document import DateOrder, Kind
from windvane.models.errors import InputError
from windvane.models.text.decoding import read_text
from windvane.monitor.events import Arrival, Deletion, Event, Place, Rejection
from windvane.streams.kafka.cluster import PREFIX, Cluster
from windvane.streams.kafka.connect import key_as_id
from windvane.streams.kafka.debezium import read_change
from windvane.streams.kafka.registry import Decoded, Framed, Registry, unframe
from windvane.streams.sources import Options, find_zone, name_fields, read_message
from windvane.streams.sources.presets.preset import all_presets, find_preset
from windvane.streams.sources.records import Format

SOURCE_HEADER = "source"
"""On a tombstone, the source of the document to delete, where that is not its input's."""
VERBATIM_HEADER = ("windvane", b"document")
"""Marks a document that `serve` has read already: no mapping or default applies to it."""
_VERBATIM = Options()


class Input(msgspec.Struct, forbid_unknown_fields=True):
    """One `[[inputs]]` table."""

    topic: Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z0-9._-]{1,249}$")]
    kind: Kind = "review"
    format: Literal["json", "text", "avro", "debezium"] = "json"
    """All but `text` also read Confluent's wire format. `avro` only insists on a registry."""
    source: str | None = None
    """Of messages that name none; unset, the Kafka topic."""
    map: dict[str, str] = {}
    fields: dict[str, str] = {}
    """The path of each custom field."""
    preset: str | None = None
    id_from_key: bool = False
    date_order: DateOrder | None = None
    timezone: str | None = None
    """Of times that name none; unset, the worker's."""

    def options(self, zone: tzinfo) -> Options:
        zone = find_zone(self.timezone) if self.timezone else zone
        format: Format = "text" if self.format == "text" else "json"
        source = self.source or self.topic
        preset = find_preset(self.preset, all_presets()) if self.preset else None
        return Options(
            self.kind,
            source,
            self.map,
            zone,
            self.date_order,
            format=format,
            fields=name_fields(self.fields),
            preset=preset,
        )

    def check(self, cluster: Cluster) -> None:
        if self.topic in cluster.own_outputs():
            raise InputError(f"{self.topic} cannot be an input: Windvane writes to it")
        if self.format == "avro" and not cluster.registry_url:
            raise InputError(f"{self.topic} holds Avro: set {PREFIX}REGISTRY_URL")
        if self.format == "debezium" and self.map.get("source"):
            raise InputError(f"{self.topic} cannot map the source, which its deletions would lack")


class _InputsFile(msgspec.Struct, forbid_unknown_fields=True):
    inputs: list[Input]


def read_inputs_file(path: Path) -> list[Input]:
    text = read_text(path)
    try:
        return msgspec.toml.decode(text, type=_InputsFile).inputs
    except msgspec.DecodeError as error:
        raise InputError(f"{path}: {error}") from None


class Subscription:
    """Reads the messages of `reviews`, `news` and the user's own Kafka topics as events."""

    def __init__(self, cluster: Cluster, others: Sequence[Input], zone: tzinfo) -> None:
        own = [Input(cluster.topic_for(kind), kind) for kind in get_args(Kind)]
        inputs = {each.topic: each for each in [*own, *others]}
        for each in inputs.values():
            each.check(cluster)
        self.topics = list(inputs)
        self._inputs = inputs
        self._registry = Registry(cluster)
        self._has_registry = bool(cluster.registry_url)
        self._options = {topic: each.options(zone) for topic, each in inputs.items()}

    async def prepare(self, records: Sequence[ConsumerRecord]) -> None:
        """Fetches the schemas that `read` will need, or raises `KafkaUnavailableError`."""
        if self._has_registry:
            parts = (part for r in records for part in (self._framed_key(r), self._framed_value(r)))
            await self._registry.learn(part.schema for part in parts if part)

    def read(self, record: ConsumerRecord) -> Event:
        """Never raises: what cannot be read is an event too."""
        time = max(record.timestamp or 0, 0)
        place = Place(f"{record.topic}/{record.partition}", record.offset, time)
        try:
            return self._event(place, record)
        except InputError as error:
            return Rejection(place, str(error), record.value or b"")

    def _event(self, place: Place, record: ConsumerRecord) -> Event:
        if record.value is None:
            return Deletion(place, self._source(record), self._id(record))
        if VERBATIM_HEADER in record.headers:
            return Arrival(place, read_message(record.value, _VERBATIM))
        input, options = self._inputs[record.topic], self._options[record.topic]
        framed = self._framed_value(record)
        decoded = self._registry.decode(framed) if framed else None
        if input.format == "debezium":
            id = self._id(record) if record.key else None
            return read_change(place, decoded or Decoded(record.value), id, options)
        document = read_message(decoded.json if decoded else record.value, options)
        if input.id_from_key:
            document.id = self._id(record)
        return Arrival(place, document)

    def _framed_value(self, record: ConsumerRecord) -> Framed | None:
        if record.value is None or self._inputs[record.topic].format == "text":
            return None
        return unframe(record.value, record.headers, "value")

    def _framed_key(self, record: ConsumerRecord) -> Framed | None:
        """Only of a key that is read: any other may be bytes of any kind."""
        input = self._inputs[record.topic]
        if record.key and (record.value is None or input.id_from_key or input.format == "debezium"):
            return unframe(record.key, record.headers, "key")
        return None

    def _id(self, record: ConsumerRecord) -> str:
        if not record.key:
            raise InputError("the message has no key, which should hold the document's id")
        if framed := self._framed_key(record):
            return key_as_id(self._registry.decode(framed))
        if self._inputs[record.topic].format == "debezium" and record.key[:1] in b'{"':
            return key_as_id(Decoded(record.key))
        return _text(record.key, "the key")

    def _source(self, tombstone: ConsumerRecord) -> str | None:
        if named := dict(tombstone.headers).get(SOURCE_HEADER):
            return _text(named, "the source header")
        return self._options[tombstone.topic].source


def _text(value: bytes, what: str) -> str:
    try:
        return value.decode()
    except UnicodeDecodeError:
        raise InputError(f"{what} is not UTF-8") from None
