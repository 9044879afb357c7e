"""CPU time of each way in, at a size and at ten times it: two tables of docs/performance.md.

    python -m benchmarks.interfaces --data FOLDER [--only NAME]

The folder is laid out as in docs/models.md. Commands are timed whole, their start included. What
`serve` and Redis spend on a call is added; what the Kafka broker spends is not.
"""

import argparse
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from benchmarks import commands, journeys, reading, worker
from tests.kafka import MockBroker
from tests.streams.services import Deployment, Service, Site

MINUTE = timedelta(minutes=1)
ARTICLE_WORDS = 5000


class Served(NamedTuple):
    service: Service
    redis_pid: int

    def cpu(self) -> float:
        return worker.cpu(self.service.process.pid, self.redis_pid)

    def command(self, *arguments: object) -> float:
        before = self.cpu()
        return commands.timed(*arguments, "--url", self.service.url).cpu + self.cpu() - before

    def request(self, method: str, path: str, times: int = 1, **options: object) -> float:
        """The mean, after a first call that loads what it needs."""
        send = partial(self.service.request, method, path, timeout=300, **options)
        send().raise_for_status()
        before = self.cpu()
        for _ in range(times):
            send().raise_for_status()
        return (self.cpu() - before) / times


class Trials:
    """Each public method takes a size, and returns seconds of CPU."""

    def __init__(self, data: Path, folder: Path) -> None:
        self._data, self._folder = data, folder

    def score(self, size: int, texts: str) -> float:
        return commands.timed(
            *commands.score_arguments(self._folder, "en", self._of(texts, size))
        ).cpu

    def api_score(self, size: int, texts: str) -> float:
        documents = [{"text": text} for text in self._of(texts, size)]
        with self._served() as served:
            return served.request("POST", "/api/score", times=3, json=documents)

    def api_score_singly(self, size: int) -> float:
        """For each request of one review, under 20 topics."""
        with self._filled(1) as served:
            post = partial(served.service.request, "POST", "/api/score")
            post(json=[{"text": text} for text in self._reviews[-1000:]]).raise_for_status()
            before = served.cpu()
            for text in self._reviews[:size]:
                post(json={"text": text}).raise_for_status()
            return (served.cpu() - before) / size

    def feed_http(self, size: int, format: str) -> float:
        with self._served() as served:
            return served.command("feed", self._file(size, format), "--no-wait")

    def feed_kafka(self, size: int, format: str) -> float:
        with self._site() as site, closing(MockBroker()) as kafka:
            Deployment(site, kafka, "", worker.PARTITIONS)
            arguments = "feed", self._file(size, format), "--kafka", kafka.hosts
            return commands.timed(*arguments, **kafka.environment).cpu

    def backtest(self, size: int) -> float:
        topics = worker.write_topics(self._folder / "topics.toml", "en")
        return commands.timed("backtest", self._file(size), "--topics", topics).cpu

    def train(self, size: int, method: str) -> float:
        out = tempfile.mkdtemp(dir=self._folder)
        return commands.timed("train", self._file(size), "--method", method, "--out", out).cpu

    def mine(self, size: int) -> float:
        """Its words are stretches of three characters from reviews."""
        text = "".join(filter(str.isalpha, "".join(self._texts("stars/zh/games")[:10_000])))
        distinct = dict.fromkeys(text[at : at + 3] for at in range(0, len(text), 3))
        words = self._folder / "words.txt"
        words.write_text("\n".join(islice(distinct, size)), encoding="utf-8")
        return self._mine("--words", words)

    def mine_corpus(self, size: int) -> float:
        texts = self._texts("stars/zh/games")[:size]
        return self._mine("--corpus", commands.write_documents(self._folder / "zh.jsonl", texts))

    def new_topic(self, size: int) -> float:
        with self._filled(size) as served:
            before = served.cpu()
            served.service.request("PUT", "/api/topics/rooms", json={"concepts": ["room"]})
            served.service.settled()
            return served.cpu() - before

    def report(self, size: int) -> float:
        with self._filled(size) as served:
            served.command("report")  # the server loads its model
            return served.command("report")

    def export(self, size: int) -> float:
        with self._filled(size) as served:
            return served.request("GET", "/api/topics/all/documents.csv")

    def metrics(self, size: int) -> float:
        words = dict.fromkeys(filter(str.isalpha, " ".join(self._reviews).lower().split()))
        others = size - len(worker.WORDS["en"].split())
        rare = islice((word for word in words if len(word) > 6), others)
        with self._filled(1000, rare) as served:
            return served.request("GET", "/metrics")

    @cached_property
    def _reviews(self) -> list[str]:
        return commands.reviews(self._data, "en")

    @cached_property
    def _rated(self) -> reading.Rows:
        return reading.reviews(self._data, "en")

    def _texts(self, name: str) -> list[str]:
        return commands.distinct_texts([self._data / f"{name}.train.jsonl.gz"])

    def _of(self, texts: str, size: int) -> list[str]:
        if texts == "articles":
            words = iter(" ".join(self._texts("holders/en/news")).split(" "))
            return [" ".join(islice(words, ARTICLE_WORDS)) for _ in range(size)]
        return (self._texts("polarity/en/tweets") if texts == "tweets" else self._reviews)[:size]

    def _file(self, size: int, format: str = "JSON Lines") -> Path:
        """Of dated reviews with stars. Its format shows in its content."""
        path = self._folder / f"{size} {format}"
        if not path.exists():
            path.write_bytes(reading.FORMATS[format](self._rated[:size]))
        return path

    def _mine(self, *options: object) -> float:
        positive, negative = (
            self._data / f"lexicons/ntusd_{side}.txt" for side in ("positive", "negative")
        )
        arguments = "mine", "--positive", positive, "--negative", negative, *options
        return commands.timed(*arguments, repeats=2).cpu  # jieba caches its dictionary

    def _site(self) -> Site:
        return Site(Path(tempfile.mkdtemp(dir=self._folder)))

    @contextmanager
    def _served(self) -> Iterator[Served]:
        with self._site() as site:
            redis = site.redis()
            stores = "--redis", redis.url, "--archive", site.folder / "archive"
            yield Served(site.start("serve", *stores).ready(), redis.process.pid)

    @contextmanager
    def _filled(self, size: int, more_topics: Iterable[str] = ()) -> Iterator[Served]:
        """`up` with some reviews, a minute apart, under 20 topics and any more."""
        topics = worker.write_topics(self._folder / "filled.toml", "en")
        with topics.open("a") as file:
            file.writelines(
                f'[[topics]]\nname = "on {w}"\nconcepts = ["{w}"]\n' for w in more_topics
            )
        now = datetime.now(UTC)
        with self._site() as site:
            up = site.start("up", "--data-dir", site.folder / "data", "--topics", topics).ready()
            reviews = enumerate(self._reviews[:size])
            up.post(
                {"text": t, "time": str(now - n * MINUTE)} for n, t in reviews
            ).raise_for_status()
            up.settled()
            yield Served(up, up.children()[0].pid)


TRIALS: list[tuple[str, int, Callable[..., float], *tuple[str, ...]]] = [
    ("`score`, tweets", 1000, Trials.score, "tweets"),
    ("`score`, news articles of 5,000 words", 10, Trials.score, "articles"),
    ("`POST /api/score`, reviews in one request", 100, Trials.api_score, "reviews"),
    ("`POST /api/score`, tweets", 500, Trials.api_score, "tweets"),
    ("`POST /api/score`, articles", 3, Trials.api_score, "articles"),
    *((f"`feed --url`, {name}", 2000, Trials.feed_http, name) for name in reading.FORMATS),
    *((f"`feed --kafka`, {name}", 2000, Trials.feed_kafka, name) for name in reading.FORMATS),
    ("`backtest`, reviews", 2000, Trials.backtest),
    ("`train`, rated reviews", 1000, Trials.train, "default"),
    ("`train --method paper`", 500, Trials.train, "paper"),
    ("`mine --words`, words", 10_000, Trials.mine),
    ("`mine --corpus`, Chinese reviews", 1000, Trials.mine_corpus),
    ("Filling in a new topic, kept reviews", 1000, Trials.new_topic),
    ("`report`, documents", 2000, Trials.report),
    ("`documents.csv`, documents", 2000, Trials.export),
    ("`/metrics`, topics", 1000, Trials.metrics),
]


def main() -> None:
    names = sorted({trial.__name__ for _, _, trial, *_ in TRIALS})
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--only", choices=[*names, "journeys"], action="append")
    given = parser.parse_args()
    print("| What | Size | CPU | At ten times the size | Each further one |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        commands.cache_bytecode()
        trials = Trials(given.data, Path(name))
        for what, size, trial, *options in TRIALS:
            if trial.__name__ in (given.only or names):
                small, large = (trial(trials, count, *options) for count in (size, 10 * size))
                further = max(large - small, 0) / (9 * size)
                figures = f"{small:.2f} s | {large:.2f} s | {further * 1e6:,.0f} µs"
                print(f"| {what} | {size:,} | {figures} |", flush=True)
        if "journeys" in (given.only or ["journeys"]):
            print("", *journeys.lines(given.data, Path(name)), sep="\n")


if __name__ == "__main__":
    main()
