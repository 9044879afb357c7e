"""Kafka to Redis, for `benchmarks.speed`: CPU beside a plain Faust agent, memory, and latency.

Redis syncs every write, and its CPU is included; the broker's is not. 20 topics are watched, and
settings are defaults.
"""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from itertools import count, cycle, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil
from confluent_kafka import Producer

from tests.kafka import MockBroker
from tests.streams.services import Deployment, Service, Site
from tests.support import eventually
from windvane.monitor.counting.record import ALL_TABLE
from windvane.monitor.counting.sums import Figures
from windvane.monitor.tables import Tables, connect

WORDS = {
    "en": "battery price quality shipping screen sound plot author album service size color "
    "packaging refund warranty cable camera acting ending instructions",
    "zh": "画质 剧情 氪金 外挂 匹配 优化 抽卡 音乐 客服 策划 "
    "皮肤 服务器 闪退 福利 广告 操作 地图 副本 建模 内存",
}
PEERS = {"en": ("VADER", 10_000), "zh": ("SnowNLP", 1000)}
START = datetime(2026, 3, 2, tzinfo=UTC)
WARM_UP = 1000
PARTITIONS = 12
STEPS = {
    "monitor/counting/reprints.py": "Reprint keys",
    "monitor/counting/credits.py": "Reprint keys",
    "models/fast/svr.py": "The SVR",
    "models/fast/": "The network, and laying out its inputs",
    "models/holders/": "Holders",
    "models/text/tokens.py": "Tokens and sentences",
    "models/": "Language, subjectivity, topics, passages and the results' objects",
    "monitor/tables/": "The write: the sums, and compressing the journal",
    "": "Faust, fetching, reading and publishing",
}
"""A sample counts for the first of these paths that stands anywhere in its stack."""
ARCHIVE_ALONE = """
from windvane.service.front import AlertService, ChangeFeed, sorting
for part in (AlertService, ChangeFeed, sorting.Background):
    part.run = lambda _, stop, **__: stop.wait()
"""
"""Run before `serve` starts, it leaves the archivist, the sweeper and ClickHouse."""


class Drained(NamedTuple):
    cpu: float
    """Seconds a document, of the workers and Redis."""
    with_serve: float
    """With all that `serve` has taken by the time that the archive is complete."""
    details: str


class Bench:
    """A broker, a Redis and a supply of messages, one second apart in their own time."""

    def __init__(self, deployment: Deployment, language: str, texts: Sequence[str]) -> None:
        self.deployment, self.language = deployment, language
        self.sent = 0
        self.serve: Service | None = None
        self.tables = Tables(connect(deployment.redis.url))
        self._numbered = zip(count(), cycle(texts))
        self._producer = Producer(deployment.kafka.client | {"linger.ms": 100})

    def send(self, documents: int) -> None:
        for number, text in islice(self._numbered, documents):
            moment = (START + timedelta(seconds=number)).isoformat()
            document = {
                "id": f"r-{number}",
                "time": moment,
                "item": f"i-{number % 50}",
                "text": text,
            }
            value = json.dumps(document, ensure_ascii=False)
            self._producer.produce(self.deployment.reviews, value, key=document["id"])
        self._producer.flush()
        self.sent += documents

    def processed(self) -> int:
        """By the workers, whether or not the archive has them yet."""
        return Figures.of(self.tables.sums.totals([ALL_TABLE])[0]).documents

    def workers(
        self, number: int, *options: object, prelude: str = "", serve: str | None = ""
    ) -> list[Service]:
        """`serve` is the prelude of the `serve` that starts with them, if one does."""
        topics = write_topics(self.deployment.site.folder / "topics.toml", self.language)
        settings = {"prelude": prelude, "fresh": True, "WINDVANE_KAFKA_SESSION_SECONDS": "10"}
        started = [
            self.deployment.worker("--topics", topics, *options, **settings) for _ in range(number)
        ]
        if serve is not None:
            self.serve = self.deployment.serve(fresh=True, prelude=serve).ready()
        for worker in started:
            eventually(lambda w=worker: w.ready().partitions() == 2 * PARTITIONS // number, 120)
        return started

    def warm_up(self, documents: int, done: Callable[[], int]) -> None:
        self.send(documents)
        eventually(lambda: done() >= self.sent, 600)

    def pile_up(self, pids: Sequence[int], documents: int) -> None:
        """The workers are held still until all of it is on the broker."""
        for pid in pids:
            os.kill(pid, signal.SIGSTOP)
        self.send(documents)
        for pid in pids:
            os.kill(pid, signal.SIGCONT)

    def drain(self, pids: list[int], documents: int, done: Callable[[], int]) -> Drained:
        """Works off a backlog, and then waits for the archive, if there is one."""
        self.warm_up(WARM_UP, done)
        self.archived()
        redis = self.deployment.redis.process.pid
        everyone = [*pids, redis, *([self.serve.process.pid] if self.serve else [])]
        before, all_before = np.array([cpu(*pids), cpu(redis)]), cpu(*everyone)
        self.pile_up(pids, documents)
        began = time.monotonic()
        eventually(lambda: done() >= self.sent, 600)
        own, stored = (np.array([cpu(*pids), cpu(redis)]) - before) / documents
        details = (
            f"{(own + stored) * 1e6:.0f} µs ({stored * 1e6:.0f} in Redis), "
            f"{documents / (time.monotonic() - began):,.0f} a second by the clock, "
            f"{peak_megabytes(pids[0]):.0f} MB"
        )
        self.archived()
        return Drained(own + stored, (cpu(*everyone) - all_before) / documents, details)

    def archived(self) -> None:
        eventually(lambda: not (self.serve and self.tables.unsettled()), 600)


def write_topics(path: Path, language: str) -> Path:
    tables = (f'[[topics]]\nname = "{w}"\nconcepts = ["{w}"]\n' for w in WORDS[language].split())
    path.write_text("".join(tables), encoding="utf-8")
    return path


def cpu(*pids: int) -> float:
    return sum(sum(psutil.Process(pid).cpu_times()[:4]) for pid in pids)


def megabytes(pid: int) -> float:
    return psutil.Process(pid).memory_info().rss / 1e6


def peak_megabytes(pid: int) -> float:
    """0 once the process has ended."""
    kibibytes = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return sum(map(int, kibibytes)) * 1024 / 1e6


@contextmanager
def bench(language: str, texts: Sequence[str]) -> Iterator[Bench]:
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(MockBroker()) as kafka,
        Site(Path(folder)) as site,
    ):
        yield Bench(Deployment(site, kafka, "", PARTITIONS), language, texts)


def peer(language: str, texts: Sequence[str]) -> float:
    with bench(language, texts) as b:
        d = b.deployment
        words = WORDS[language].split()
        settings = [d.kafka.hosts, d.redis.url, d.reviews, language, d.site.folder, *words]
        agent = subprocess.Popen([sys.executable, "-m", "benchmarks.plain_agent", *settings])
        try:
            documents = PEERS[language][1]
            return b.drain(
                [agent.pid], documents, lambda: int(d.redis.client.get("processed") or 0)
            ).cpu
        finally:
            agent.kill()
            agent.wait()


def one_by_one(b: Bench, worker: Service, documents: int = 100) -> float:
    """The worker's CPU seconds a document, when each is sent once the last has been counted."""
    before = cpu(worker.process.pid)
    for _ in range(documents):
        b.warm_up(1, b.processed)
    return (cpu(worker.process.pid) - before) / documents


def trickle(b: Bench, worker: Service, rate: float, seconds: float = 10) -> float:
    """The worker's CPU seconds a document, when they come evenly. Its idle polling is included."""
    before, began, documents = cpu(worker.process.pid), time.monotonic(), round(rate * seconds)
    for number in range(documents):
        time.sleep(max(began + number / rate - time.monotonic(), 0))
        b.send(1)
    eventually(lambda: b.processed() >= b.sent)
    return (cpu(worker.process.pid) - before) / documents


def latency(b: Bench, rate: float, seconds: float = 20) -> str:
    """From a message's sending until the tables hold as many documents as had then been sent."""
    base, began, waits = b.sent, time.monotonic(), []
    waiting: list[tuple[int, float]] = []
    while (now := time.monotonic()) < began + seconds or waiting:
        if now < began + seconds:
            b.send(base + int((now - began) * rate) - b.sent)
            waiting.append((b.sent, now))
        processed, now = b.processed(), time.monotonic()
        waits += [now - sent_at for sent, sent_at in waiting if sent <= processed]
        waiting = [each for each in waiting if each[0] > processed]
        time.sleep(0.01)
    median, worst = np.percentile(waits, [50, 99])
    return f"at {rate:,.0f} a second: median {median:.2f} s, 99th percentile {worst:.2f} s"


def shares(language: str, texts: Sequence[str]) -> dict[str, float]:
    """Where a worker's time goes in a backlog, as py-spy samples it."""
    with bench(language, texts) as b:
        [worker] = b.workers(1)
        pid, output = worker.process.pid, b.deployment.site.folder / "stacks"
        b.warm_up(3 * WARM_UP, b.processed)
        b.pile_up([pid], min(len(texts) - b.sent, 30_000))
        options = f"record --nonblocking --rate 400 --format raw --pid {pid} --output".split()
        command = [Path(sys.executable).with_name("py-spy"), *options, output]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as spy:
            try:
                eventually(lambda: b.processed() >= b.sent, 600)
            finally:
                spy.send_signal(signal.SIGINT)
        samples: Counter[str] = Counter()
        for stack, number in (line.rsplit(" ", 1) for line in output.read_text().splitlines()):
            samples[next(step for path, step in STEPS.items() if path in stack)] += int(number)
    return {step: number / samples.total() for step, number in samples.most_common()}


def soak(texts: Sequence[str], documents: int) -> Iterator[tuple[int, float]]:
    """A worker's megabytes after each tenth of the documents. Texts repeat, under new ids."""
    with bench("en", texts) as b:
        [worker] = b.workers(1)
        for tenth in range(1, 11):
            while b.sent < documents * tenth // 10:
                b.send(10_000)
                eventually(lambda: b.processed() >= b.sent - 10_000, 600)
            yield b.sent, megabytes(worker.process.pid)
