"""The loop that `up` and `serve` run: watch, announce, deliver."""

import logging
import threading
import time
from collections.abc import Callable
from functools import partial

from redis import RedisError

from windvane.monitor import clock
from windvane.monitor.alerts import sources
from windvane.monitor.alerts.announcer import Announcer
from windvane.monitor.alerts.complaints import Complaints
from windvane.monitor.alerts.delivery.channels import AlertmanagerChannel, DeliveryError
from windvane.monitor.alerts.delivery.outbox import Outbox
from windvane.monitor.alerts.delivery.receivers import Receivers
from windvane.monitor.alerts.ledger import Ledger
from windvane.monitor.alerts.pinned import PinnedThemes
from windvane.monitor.alerts.watcher import Watcher
from windvane.monitor.errors import BusyError
from windvane.monitor.store import Store

_PAUSE, _LONGEST_PAUSE, _AFTER_FAULT = 0.5, 2.5, 2.0
_PAUSE_FOR_WORK = 6
"""Seconds of pause per second of work, so that analysis keeps most of the processor."""
_SPELL, _REST_AT_LEISURE = 0.1, 20
_RENEW_EVERY = 60.0

logger = logging.getLogger(__name__)


class AlertService:
    def __init__(self, store: Store, receivers: Receivers, public_url: str | None = None) -> None:
        self.outbox = Outbox(store, receivers)
        self.chores: list[Callable[[], object]] = [self.outbox.give_up_on_removed]
        """Each is called about once a second, in a thread of its own."""
        self._store, self._public_url = store, public_url
        self._watcher = Watcher(store, public_url)
        self.complaints = Complaints(store, public_url)
        self.pinned = PinnedThemes(store, public_url)
        self._announcer = Announcer(store, self.outbox)

    def step(self, now: int) -> bool:
        """Bring alerts and the outbox up to date, and tell whether to go on without a pause."""
        unfinished = self._watcher.step(now)
        sources.check(self._store, self._public_url, now)
        self._announcer.step(now)
        return unfinished

    def run(self, stop: threading.Event) -> None:
        """Until `stop` is set. Each receiver has a thread, so that a slow one delays no other."""
        jobs: list[Callable[[], float]] = [partial(_do, chore) for chore in self.chores]
        jobs += [partial(_at_leisure, each.step) for each in (self.complaints, self.pinned)]
        for name, channel in self.outbox.receivers.items():
            jobs.append(partial(self._deliver, name))
            if isinstance(channel, AlertmanagerChannel):
                jobs.append(partial(self._renew, name, channel))
        threads = [threading.Thread(target=_repeat, args=(job, stop), daemon=True) for job in jobs]
        for thread in threads:
            thread.start()
        _repeat(self._watch, stop)
        deadline = time.monotonic() + 3  # a notice that is still on its way stays in the outbox
        for thread in threads:
            thread.join(max(deadline - time.monotonic(), 0))

    def _watch(self) -> float:
        started, started_work = time.monotonic(), time.thread_time()
        if self.step(clock.now()):
            return 0
        work = time.thread_time() - started_work
        rested = time.monotonic() - started - work
        return max(min(_PAUSE_FOR_WORK * work, _LONGEST_PAUSE) - rested, _PAUSE)

    def _deliver(self, receiver: str) -> float:
        return 0 if self.outbox.deliver(receiver) else _PAUSE

    def _renew(self, receiver: str, channel: AlertmanagerChannel) -> float:
        topics = self._store.topics.current().by_name
        routed = {n for n, w in topics.items() if receiver in self.outbox.route(w.topic.notify)}
        try:
            channel.renew(
                [a for a in Ledger(self._store).firing() if a.paging and a.topic in routed]
            )
        except DeliveryError as error:
            logger.warning("Receiver %r did not take the firing alerts: %s", receiver, error)
        return _RENEW_EVERY


def _do(chore: Callable[[], object]) -> float:
    chore()
    return 1


def _at_leisure(step: Callable[[int], bool | None]) -> float:
    """Take steps for a short spell, while they say that there may be more, and rest far longer."""
    started = time.monotonic()
    while step(clock.now()) and time.monotonic() - started < _SPELL:
        pass
    return max(_REST_AT_LEISURE * (time.monotonic() - started), 1)


def _repeat(job: Callable[[], float], stop: threading.Event) -> None:
    """Call a job, which returns its next pause. All state is in Redis, so a fault costs a pause."""
    pause = 0.0
    while not stop.wait(pause):
        pause = _AFTER_FAULT
        try:
            pause = job()
        except (BusyError, RedisError) as error:
            logger.warning("Alerts are waiting: %s", error)
        except Exception:
            logger.exception("A step of the alerts failed, and will be tried again")
