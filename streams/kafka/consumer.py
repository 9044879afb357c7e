"""aiokafka 0.14's consumer, taught to fetch a batch at a time and to tell what it had to skip.

The two subclasses at the end replace aiokafka's own, where it departs from Kafka's Java client.
"""

import time
from typing import Any, NamedTuple

import aiokafka.consumer.consumer
import msgspec
from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition, errors
from aiokafka.consumer import fetcher, group_coordinator
from aiokafka.protocol.commit import OffsetFetchRequest

from windvane.streams.kafka.cluster import Cluster

Offsets = dict[TopicPartition, int]

BATCH_MESSAGES, BATCH_BYTES = 4000, 2**20
TAKEN_AT_ONCE = 1000
"""Messages, whose bytes are known only afterwards."""
GATHER_MS, TRICKLE_GATHER_MS, GATHER_BYTES = 100, 700, 2**16
"""The broker holds a fetch until it has so many bytes, or for so long."""
BUSY_MESSAGES, BUSY_SECONDS = 100, 1
"""A stream trickles, unless it has lately had a batch of so many."""


class Reset(NamedTuple):
    """A partition is read from its start, for want of a position that its log holds."""

    partition: TopicPartition
    position: int | None
    """Unset if the group has no commit."""
    start: int


class Fetch(msgspec.Struct):
    records: list[ConsumerRecord]
    positions: Offsets
    """Just after the records, and after any transaction's markers."""
    resets: list[Reset]


class Consumer(AIOKafkaConsumer):  # type: ignore[misc]
    """Joins the workers' group only if it is given Kafka topics to subscribe to."""

    def __init__(self, cluster: Cluster) -> None:
        session_ms = int(cluster.session_seconds * 1000)
        super().__init__(
            **cluster.aiokafka(),
            group_id=cluster.group,
            enable_auto_commit=False,
            auto_offset_reset="none",  # aiokafka's own reset is silent
            isolation_level="read_committed",
            check_crcs=False,  # as librdkafka: the broker has checked them
            fetch_max_wait_ms=GATHER_MS,
            fetch_min_bytes=GATHER_BYTES,
            fetch_max_bytes=8 * 2**20,
            session_timeout_ms=session_ms,
            heartbeat_interval_ms=session_ms // 10,
            request_timeout_ms=session_ms + max(session_ms, 10_000),
            metadata_max_age_ms=5000,
        )
        self._resets: list[Reset] = []
        self._busy_until = 0.0

    @property
    def joined(self) -> bool:
        return not self._subscription.reassignment_in_progress

    async def fetch(self) -> Fetch:
        """If it raises, nothing has been taken."""
        before = self._positions()
        try:
            records = await self._gather()
        except errors.KafkaError:
            # A fault in one partition makes aiokafka lose what it had just taken from the others.
            self.move_to(before)
            if unplaced := self._positions().keys() - before.keys():
                self._fetcher.request_offset_reset(unplaced, None)  # to their commits
            raise
        resets, self._resets = self._resets, []
        self._pace(len(records))
        return Fetch(records, self._positions(), resets)

    async def commits(self, partitions: set[TopicPartition]) -> Offsets:
        """A partition that is left out has no commit: the coordinator has said so."""
        found = await self._coordinator.fetch_committed_offsets(partitions)
        return {partition: commit.offset for partition, commit in found.items()}

    def move_to(self, offsets: Offsets) -> None:
        for partition, offset in self.own(offsets).items():
            self.seek(partition, offset)

    def own(self, offsets: Offsets) -> Offsets:
        return {tp: offsets[tp] for tp in self.assignment() & offsets.keys()}

    async def _gather(self) -> list[ConsumerRecord]:
        """Fill a batch while the broker is known to have more: a small one costs more a message."""
        wait_ms, size = TRICKLE_GATHER_MS + GATHER_MS, 0
        records: list[ConsumerRecord] = []
        while fetched := await self._take(wait_ms):
            records += fetched
            size += sum(record.serialized_value_size for record in fetched)
            behind = any((self.highwater(tp) or 0) > at for tp, at in self._positions().items())
            if not behind or len(records) >= BATCH_MESSAGES or size >= BATCH_BYTES:
                break
            wait_ms = 20
        return records

    def _pace(self, messages: int) -> None:
        """Most of a small batch's cost is its own. But a lone message has none to wait for."""
        if messages >= BUSY_MESSAGES:
            self._busy_until = time.monotonic() + BUSY_SECONDS
        trickles = messages > 1 and time.monotonic() >= self._busy_until
        self._fetcher._fetch_max_wait_ms = TRICKLE_GATHER_MS if trickles else GATHER_MS

    async def _take(self, wait_ms: int) -> list[ConsumerRecord]:
        try:
            runs = await self.getmany(timeout_ms=wait_ms, max_records=TAKEN_AT_ONCE)
        except errors.OffsetOutOfRangeError as error:
            await self._reset(error.args[0])
        except errors.NoOffsetForPartitionError:
            unplaced = self.assignment() - self._positions().keys()
            await self._reset(dict.fromkeys(unplaced - (await self.commits(unplaced)).keys()))
        else:
            return [record for run in runs.values() for record in run]
        return []

    async def _reset(self, positions: dict[TopicPartition, int | None]) -> None:
        assignment = self._subscription.subscription.assignment
        starts = await self.beginning_offsets(list(positions))
        if assignment.active:  # or else the partitions' next owners come to the same point
            self.move_to(starts)
            self._resets += [Reset(tp, positions[tp], starts[tp]) for tp in self.own(starts)]

    def _positions(self) -> Offsets:
        """Read without waiting, so that nothing can move them after a fetch."""
        assignment = self._subscription.subscription.assignment
        states = {tp: assignment.state_value(tp) for tp in self.assignment()}
        return {tp: state.position for tp, state in states.items() if state.has_valid_position}


class _Coordinator(group_coordinator.GroupCoordinator):  # type: ignore[misc]
    async def _send_req(self, request: Any) -> Any:
        """aiokafka takes an OffsetFetch that failed for one that found no commit."""
        response = await super()._send_req(request)
        if isinstance(request, OffsetFetchRequest):
            self._check(getattr(response, "error_code", 0), self.group_id)  # absent before v2
            for topic, partitions in response.topics:
                for *_, code in partitions:
                    self._check(code, topic)
        return response

    def _check(self, code: int, subject: str) -> None:
        """The callers ask again after an error that the protocol calls retriable."""
        error = errors.for_code(code)
        if error in (errors.NotCoordinatorForGroupError, errors.GroupCoordinatorNotAvailableError):
            self.coordinator_dead()
        if code:
            raise error(subject)

    async def _perform_assignment(self, response: Any) -> Any:
        """Shares out the partitions that exist now: stale metadata would cost another rebalance."""
        await self._client.force_metadata_update()
        return await super()._perform_assignment(response)


class _PartitionRecords(fetcher.PartitionRecords):  # type: ignore[misc]
    def _contains_abort_marker(self, batch: Any) -> bool:
        """Compaction empties a control batch once its transaction's records are gone."""
        marker = next(batch, None)
        return bool(marker and fetcher.ControlRecord.parse(marker.key) == fetcher.ABORT_MARKER)


aiokafka.consumer.consumer.GroupCoordinator = _Coordinator
fetcher.PartitionRecords = _PartitionRecords

# A commit that meets a rebalance is routine, and aiokafka logs an error for each partition.
group_coordinator.log.addFilter(lambda record: "will rejoin" not in str(record.msg))
