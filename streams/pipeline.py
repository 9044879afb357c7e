"""What happens to a batch between its delivery and its acknowledgement."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

import redis

from windvane.models.errors import InputError
from windvane.monitor.errors import BusyError
from windvane.monitor.events import Arrival, Event
from windvane.streams.analysis import parts
from windvane.streams.health import Health
from windvane.streams.kafka.cluster import KafkaUnavailableError
from windvane.streams.kafka.publisher import Publisher
from windvane.streams.metrics import WorkerMetrics
from windvane.streams.recorder import Receipt, Recorder

log = logging.getLogger(__name__)

T = TypeVar("T")

MAX_PAUSE_SECONDS = 2

Faults = tuple[type[Exception], ...]

_OF_A_SERVICE: Faults = (redis.RedisError, BusyError, KafkaUnavailableError)
_OF_THE_MACHINE: Faults = (OSError, ImportError)
"""Such as too many open files, when a language's dictionary is first needed."""
_OF_NO_DOCUMENT: Faults = (*_OF_A_SERVICE, *_OF_THE_MACHINE, InputError, MemoryError)


class Pipeline:
    """Every step can be repeated, so a batch that is cut short is simply delivered again."""

    def __init__(self, recorder: Recorder, health: Health, metrics: WorkerMetrics) -> None:
        self.publisher: Publisher | None = None
        self._recorder = recorder
        self._health = health
        self._metrics = metrics
        self._thread = ThreadPoolExecutor(1, "analysis")

    async def count(self, events: Sequence[Event]) -> None:
        """Returns only when it is safe to acknowledge the events, however long that takes."""
        with self._metrics.batch.time():
            for part in parts(events):
                while part:
                    part = part[await self._count(part) :]
        if events:
            self._metrics.latency.observe(max(time.time() - events[0].place.time / 1000, 0))

    async def patiently(
        self, dependency: str, attempt: Callable[[], Awaitable[T]], faults: Faults = _OF_A_SERVICE
    ) -> T:
        """Repeat `attempt` until it has none of the faults. Meanwhile nothing new is taken."""
        pause = 0.1
        while True:
            try:
                result = await attempt()
            except faults as error:
                self._health.waiting(dependency, str(error))
                self._metrics.retries.labels(dependency.partition(" ")[0]).inc()
                await asyncio.sleep(pause)
                pause = min(pause * 2, MAX_PAUSE_SECONDS)
            else:
                self._health.answered(dependency)
                return result

    async def _count(self, events: Sequence[Event]) -> int:
        """Returns how many of the first events it has counted."""
        # 1. Analyse, and add to the tables and the journal in one atomic write.
        loop = asyncio.get_running_loop()
        record = partial(loop.run_in_executor, self._thread, self._record, events)
        write = partial(self.patiently, "redis to take a write", record)
        receipt = await self.patiently("analysis to read its files", write, _OF_THE_MACHINE)
        self._metrics.processed.inc(receipt.new)
        self._metrics.duplicates.inc(len(receipt.analysed) - receipt.new)
        self._metrics.rejected.inc(len(receipt.rejections))
        # 2. Publish, duplicates too: the worker that counted them may have died just here.
        if self.publisher:
            analysed = [(each.arrival.completed(), each.analysis) for each in receipt.analysed]
            publish = partial(self.publisher.publish, analysed, receipt.rejections)
            self._metrics.unpublished.inc(await self.patiently("kafka to confirm", publish))
        return receipt.events

    def _record(self, events: Sequence[Event]) -> Receipt:
        """A document that breaks the analysis is rejected, or it would stop every worker."""
        try:
            return self._recorder.record(events)
        except _OF_NO_DOCUMENT:
            raise
        except Exception as error:
            if half := len(events) // 2:
                return self._record(events[:half])
            (event,) = events
            if not isinstance(event, Arrival):
                raise
            log.exception("The document at %s could not be analysed", event.place)
            reason = f"the analysis failed with {type(error).__name__}, which is a bug in Windvane"
            return self._recorder.record([event.rejected(reason)])
