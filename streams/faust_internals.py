"""Every reach into the internals of Faust 0.15.3.

Faust moves and acknowledges messages one by one, which costs as much as analysing them. It also
drops queued messages in a rebalance, can commit past one that is not acknowledged (its issue
606), and stalls on gaps in offsets (378). So here a whole fetch travels as one value, and three
rules take the place of its bookkeeping:

1. A batch that has been fetched is never dropped.
2. The next is not fetched until this one is acknowledged.
3. What is committed is the consumer's position just after an acknowledged fetch.

Every message below such a position has been counted, whatever gaps there are.

A position means nothing in a Kafka topic that has been recreated, even if the new log is long
enough to hold it. The broker drops a group's commits with the Kafka topic, so a partition whose
commit has vanished is read again from its start.
"""

import asyncio
import logging
import time
from collections.abc import Coroutine, Sequence
from contextlib import suppress
from typing import Any, Generic, TypeVar, cast

import faust
import uvloop
from aiokafka import TopicPartition
from aiokafka.errors import KafkaError
from faust.transport.drivers import aiokafka as driver
from faust.types import AgentT
from faust.utils import venusian

from windvane.streams.kafka.cluster import Cluster
from windvane.streams.kafka.consumer import Consumer, Fetch, Offsets

log = logging.getLogger(__name__)

T = TypeVar("T")

# It marks an agent for `faust worker` to find, at half a second of searching every module.
venusian.attach = lambda *_, **__: None

FAUST_LOG = logging.getLogger("faust")
PATIENCE_SECONDS = 2
"""How long a rebalance waits for the batch in hand, and anything waits for a commit."""
LOOK_SECONDS = 3
"""How often a worker with nothing to commit asks whether its commits are still there."""


class Handover(Generic[T]):
    """A batch, as an agent receives it. Its sender waits until the agent acknowledges it."""

    def __init__(self, items: Sequence[T]) -> None:
        self.items = items
        self._acknowledged = asyncio.Event()

    def ack(self) -> None:
        self._acknowledged.set()

    async def deliver(self, agent: AgentT[Any]) -> None:
        await agent.app.agents.wait_until_agents_started()
        (actor,) = cast(faust.Agent, agent)._actors
        cast("faust.Channel[Any]", actor.stream.channel).queue.put_nowait(self)
        await self._acknowledged.wait()


class App(faust.App):
    """Keeps what is queued through a rebalance, and writes nothing to the disk."""

    logger = FAUST_LOG

    def FlowControlQueue(self, maxsize: int | None = None, **_: Any) -> Any:  # noqa: N802
        return super().FlowControlQueue(maxsize, clear_on_resume=False)

    def _create_directories(self) -> None:
        pass

    def connect(self, cluster: Cluster) -> "BatchConsumer":
        self.consumer = consumer = BatchConsumer(
            cluster,
            self.transport,
            callback=self.topics.on_message,
            on_partitions_revoked=self._on_partitions_revoked,
            on_partitions_assigned=self._on_partitions_assigned,
            loop=self.loop,
            beacon=self.beacon,
        )
        return consumer


class BatchConsumer(driver.Consumer):
    """Faust's consumer, with its thread, heartbeats and rebalancing, under the rules above."""

    logger = FAUST_LOG
    _thread: "ConsumerThread"

    def __init__(self, cluster: Cluster, *args: Any, **kwargs: Any) -> None:
        self.cluster = cluster
        self.counted: Offsets = {}
        """For each partition, the offset below which everything has been acknowledged."""
        self._committed: Offsets = {}
        self._marked: set[TopicPartition] = set()
        """The partitions for which the broker is known to have held a commit."""
        self._recreated: set[TopicPartition] = set()
        self._look_due = 0.0
        self._subscribed = asyncio.Event()
        self._in_hand = asyncio.Lock()
        super().__init__(*args, **kwargs)

    @property
    def joined(self) -> bool:
        """Whether the group has settled on this worker's partitions, which may be none."""
        return self._subscribed.is_set() and self._thread.client.joined

    async def fetch(self) -> Fetch:
        """Call it again whatever it raises: aiokafka rejoins only once it has told of an error."""
        await self._subscribed.wait()
        recreated, self._recreated = self._recreated, set()
        for partition in recreated:
            log.warning("%s/%d has been recreated, and is read from its start", *partition)
            self.counted.pop(partition, None)
            self._committed.pop(partition, None)
        return await self._in_thread(self._thread.fetch(rewind=recreated))

    async def deliver(self, agent: AgentT[Any], fetch: Fetch) -> None:
        records, positions = fetch.records, fetch.positions
        counted = self.counted  # a rebalance replaces it, and then these positions are void
        if positions.keys() - counted.keys():
            for record in records:  # so that a first batch has a commit that can vanish
                counted.setdefault(TopicPartition(record.topic, record.partition), record.offset)
        async with self._in_hand:
            if records:
                await Handover(records).deliver(agent)
            counted |= positions

    async def lags(self) -> Offsets:
        """Asks the broker how far each of this worker's partitions runs past what is counted."""
        ends = await self._in_thread(self._thread.ends(self.counted.copy()))
        return {tp: max(end - self.counted.get(tp, end), 0) for tp, end in ends.items()}

    async def leave(self) -> None:
        """Commit the batch in hand, and tell the group, which then need not wait out a session."""
        if self._subscribed.is_set():
            await self._await_batch_in_hand()
            await self.commit()
            with suppress(TimeoutError):
                async with asyncio.timeout(1):
                    await self._in_thread(self._thread.client.stop())

    # What follows is called by Faust.

    async def subscribe(self, topics: Any) -> None:
        await super().subscribe(topics)
        self._subscribed.set()

    async def commit(self, *_: Any, **__: Any) -> bool:
        """In the middle of a rebalance a commit would fail, and make aiokafka start another."""
        return self.joined and await self._commit_counted()

    async def on_partitions_revoked(self, revoked: Any) -> None:
        await self._await_batch_in_hand()
        await self._commit_counted()
        self.counted, self._committed = {}, {}
        await super().on_partitions_revoked(revoked)

    async def perform_seek(self) -> None:
        """aiokafka starts each assignment at the committed offsets, and nothing is dropped."""

    async def verify_all_partitions_active(self) -> None:
        """Faust would warn that it has seen no single message. `Health` watches progress."""

    async def _drain_messages(self, fetcher: Any) -> None:
        """`fetch` and `deliver` take its place."""

    def _new_consumer_thread(self) -> "ConsumerThread":
        own = uvloop.new_event_loop()
        return ConsumerThread(self, loop=self.loop, thread_loop=own, beacon=self.beacon)

    async def _await_batch_in_hand(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE_SECONDS), self._in_hand:
                pass

    async def _commit_counted(self) -> bool:
        """A commit that fails costs no more than a redelivery, and the timer tries again."""
        if self.counted == self._committed and time.monotonic() < self._look_due:
            return True
        with suppress(KafkaError, TimeoutError):
            async with asyncio.timeout(PATIENCE_SECONDS):
                await self._look_for_recreated()
                offsets = {tp: at for tp, at in self.counted.items() if tp not in self._recreated}
                if offsets != self._committed:
                    self._marked |= await self._in_thread(self._thread.commit_own(offsets))
                    self._committed = offsets
                return True
        return False

    async def _look_for_recreated(self) -> None:
        marked = self._marked.copy()
        held, lacking = await self._in_thread(self._thread.commits())
        self._recreated |= marked & lacking
        self._marked = (self._marked | held) - (marked & lacking)
        self._look_due = time.monotonic() + LOOK_SECONDS

    async def _in_thread(self, call: Coroutine[Any, Any, T]) -> T:
        """Faust's `call_thread` cannot be cancelled, and blocks after two calls."""
        running = asyncio.run_coroutine_threadsafe(call, self._thread.thread_loop)
        return await asyncio.wrap_future(running)


class ConsumerThread(driver.AIOKafkaConsumerThread):
    """Runs aiokafka on a loop of its own, where nothing holds up a heartbeat."""

    logger = FAUST_LOG
    consumer: BatchConsumer

    @property
    def client(self) -> Consumer:
        return cast(Consumer, self._ensure_consumer())

    async def fetch(self, rewind: set[TopicPartition]) -> Fetch:
        self.client.move_to(dict.fromkeys(rewind, 0))
        return await self.client.fetch()

    async def commit_own(self, offsets: Offsets) -> set[TopicPartition]:
        if own := self.client.own(offsets):
            await self.client.commit(own)
        return set(own)

    async def commits(self) -> tuple[set[TopicPartition], set[TopicPartition]]:
        """This worker's partitions for which the broker holds a commit, and the others."""
        own = set(self.client.assignment())
        held = set(await self.client.commits(own))
        return held, own - held

    async def ends(self, offsets: Offsets) -> Offsets:
        ends: Offsets = await self.client.end_offsets(list(self.client.own(offsets)))
        return ends

    def _create_worker_consumer(self, transport: Any) -> Consumer:
        return Consumer(self.consumer.cluster)
