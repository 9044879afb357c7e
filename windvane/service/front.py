"""Adds to a node what people use: the archive, the dashboard, the API, alerts and sources.

It stands apart from `wiring`, so that a worker does not hold its libraries in memory.
"""

import logging
import os
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path

from prometheus_client import Gauge
from redis import RedisError

from windvane.models.errors import InputError
from windvane.monitor.alerts import erasure
from windvane.monitor.alerts.delivery.channels import Publish
from windvane.monitor.alerts.delivery.receivers import check_route, read_addresses, read_receivers
from windvane.monitor.alerts.service import AlertService
from windvane.monitor.archive import Archive
from windvane.monitor.archive.engine import UnreachableError, open_engine
from windvane.monitor.archivist import Archivist, rejected
from windvane.monitor.archivist.metrics import ArchivistCollector
from windvane.monitor.archivist.sweeper import Sweeper
from windvane.monitor.errors import BusyError
from windvane.monitor.insight.digest import Digest
from windvane.monitor.insight.themes import editing, sorting
from windvane.monitor.store import Store
from windvane.monitor.web.app import create_app
from windvane.service import process, upgrade
from windvane.service.settings import Period
from windvane.service.wiring import Node, Site
from windvane.streams import demo as sample
from windvane.streams.embedded import EmbeddedServer
from windvane.streams.intake import QueueIntake
from windvane.streams.kafka.admin import start_creating_topics
from windvane.streams.kafka.change_feed import ChangeFeed
from windvane.streams.kafka.cluster import Cluster
from windvane.streams.kafka.queue import KafkaQueue
from windvane.streams.sources.feeds.poller import Poller

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Alerts:
    receivers: Path | None
    public_url: str | None
    digest: Period | None

    def check(self, site: Site) -> None:
        """Refuse a topics file that names an unknown receiver, before any of it is stored."""
        names = read_addresses(self.receivers, os.environ)
        for topic in site.file.topics if site.file else []:
            check_route(topic, names)


@dataclass(frozen=True)
class Front:
    node: Node
    store: Store
    archivist: Archivist


def embed(
    stack: ExitStack, folder: Path | None, memory_mb: int, throw_away: bool
) -> EmbeddedServer:
    if throw_away:
        if folder:
            log.warning("--data-dir %s is not used: the demo stays apart from your data", folder)
        folder = Path(
            stack.enter_context(
                tempfile.TemporaryDirectory(prefix="windvane-demo-", ignore_cleanup_errors=True)
            )
        )
        log.info("The demo's data is invented, and is thrown away at the end")
    server = EmbeddedServer(folder, memory_mb, durable=not throw_away)
    if not throw_away:
        log.info("The data is kept in %s", server.folder)
    return stack.enter_context(server)


def add_archive(stack: ExitStack, node: Node, address: str, keep_text: float | None) -> Front:
    engine = open_engine(address)
    stack.callback(engine.close)
    try:
        store = _open_store(node, Archive(engine))
        upgrade.migrate(store, node.site)
    except (BusyError, RedisError) as error:
        raise InputError(str(error)) from error
    forgetting = [partial(erasure.forget, store), partial(rejected.forget, store.rejections)]
    forgetting.append(partial(editing.forget, store))
    archivist = Archivist(store, node.analyser, forgetting)
    node.registry.register(ArchivistCollector(archivist, store.journal))
    sweep = partial(Sweeper(store, keep_text).run, is_its_turn=archivist.holds_lease)
    node.parts += [process.in_thread(archivist.run), process.in_thread(sweep)]
    sort = partial(sorting.Background(store).run, is_its_turn=archivist.holds_lease)
    node.parts.append(process.in_thread(sort))
    return Front(node, store, archivist)


def _open_store(node: Node, archive: Archive) -> Store:
    """Waits for a server that is not up yet, and meanwhile says so to probes."""
    with ExitStack() as waiting:
        for attempt in count():
            try:
                store = Store(node.tables.redis, archive)
                break
            except UnreachableError as error:
                node.health.waiting("ClickHouse", str(error))
            if attempt == 0:
                waiting.enter_context(process.http_meanwhile(node.probes(), node.site.listener))
            time.sleep(1)
    node.health.answered("ClickHouse")
    return store


def add_embedded(front: Front, server: EmbeddedServer, alerts: Alerts, demo: bool) -> None:
    node = front.node

    def watch_server(stop: threading.Event) -> None:
        while not stop.wait(0.5):
            server.revive()

    node.parts.append(process.in_thread(watch_server))
    if demo:
        sample.claim(front.store)
        node.parts.append(process.in_thread(partial(sample.play, node.inbox.put)))
    intake = QueueIntake(front.store, node.inbox, node.site.zone, server.disk_problem)
    _add(front, intake, alerts, disk_problem=server.disk_problem)


def add_cluster(front: Front, hosts: str | None, alerts: Alerts) -> None:
    node, kafka = front.node, None
    if hosts:
        cluster = Cluster.at(hosts)
        (creating_topics := start_creating_topics(cluster)).join(1)
        kafka = process.wait(KafkaQueue.connect(front.store, cluster))
        _add_change_feed(node, kafka.change_feed, creating_topics)
    intake = QueueIntake(front.store, kafka or node.inbox, node.site.zone)
    _add(front, intake, alerts, kafka.publish if kafka else None)


def _add_change_feed(node: Node, feed: ChangeFeed, creating_topics: threading.Thread) -> None:
    def publish(stop: threading.Event) -> None:
        """Asking for the Kafka topic sooner may make the broker create it, with no compaction."""
        while creating_topics.is_alive() and not stop.is_set():
            creating_topics.join(0.1)
        feed.run(stop)

    about = "Every older change is on the Kafka topic opinions-current."
    Gauge("windvane_change_feed_lag_seconds", about, registry=node.registry).set_function(feed.lag)
    node.parts.append(process.in_thread(publish))


def _add(
    front: Front,
    intake: QueueIntake,
    alerts: Alerts,
    kafka: Publish | None = None,
    disk_problem: Callable[[], str | None] = lambda: None,
) -> None:
    node = front.node
    poller = Poller(front.store.redis, intake.put, node.site.zone)
    receivers = read_receivers(alerts.receivers, os.environ, kafka)
    url, zone = alerts.public_url or node.site.address, node.site.zone
    alerting = AlertService(front.store, receivers, url)
    if alerts.digest:
        alerting.chores.append(Digest(front.store, alerting.outbox, alerts.digest.value, zone, url))
    node.parts += [process.in_thread(poller.run), process.in_thread(alerting.run)]
    app = create_app(
        front.store,
        node.analyser,
        intake,
        access=node.site.access,
        zone=node.site.zone,
        registry=node.registry,
        problem=node.health.stalled,
        archiving=lambda: disk_problem() or front.archivist.problem(),
        receivers=list(receivers),
    )
    node.serve(app, "Windvane is at")
