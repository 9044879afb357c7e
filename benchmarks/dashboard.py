"""`windvane up` with 5,000,000 distinct reviews and 200 topics, while 200 more come each second.

    python -m benchmarks.dashboard --data FOLDER [--store FOLDER]

It times each page's data, some queries, and how soon a document can be found, and reads the memory
that is used. The store is filled once (see `spliced`), and kept for the next run.
"""

import argparse
import random
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice
from pathlib import Path

import msgspec
import numpy as np

from benchmarks import spliced
from benchmarks.worker import peak_megabytes
from tests.streams.services import Service, Site
from tests.support import eventually
from windvane.monitor import clock
from windvane.monitor.alerts.progress import Checkpoint, Progress, decode
from windvane.monitor.clock import DAY, QUARTER
from windvane.monitor.tables import Tables, alert_keys, connect, keys
from windvane.streams.embedded import SOCKET, EmbeddedServer

A_SECOND = 200
ZONE = "Asia/Taipei"
PARTS_AT_ONCE = 2
QUERIES = [
    *("refund", "game", "氪金", "游戏", '"customer service"', "crash*", "*ads*"),
    *("(ads OR crash*) NOT driver", "driver NEAR/5 cancel*", "stars:<=2 version:5.3 money"),
    'author:"reader 42"',
]

Asked = dict[str, object]
Call = tuple[str, Asked]
Page = Callable[[], list[list[Call]]]
"""A visit's calls: each list waits for the one before it."""


def flow(service: Service, reviews: spliced.Reviews, stop: threading.Event) -> None:
    numbers = count(service.get("/api/status")["processed"])
    while not stop.wait(0.25):
        batch = [reviews.document(n, clock.now()) for n in islice(numbers, A_SECOND // 4)]
        service.post(msgspec.to_builtins(batch)).raise_for_status()


def pages(names: Sequence[str], choice: random.Random) -> dict[str, Page]:
    """As the dashboard asks, with a topic, a range and a filter drawn for each visit."""

    def span() -> Asked:
        end = (clock.now() // QUARTER + 1) * QUARTER
        if days := choice.choice([1, 7, 30, None]):
            ends = (clock.to_datetime(edge).isoformat() for edge in (end - days * DAY, end))
            return dict(zip(("from", "to"), ends, strict=True), tz=ZONE)
        return {"tz": ZONE}

    def narrowed() -> Asked:
        item = f"item-{choice.randrange(spliced.ITEMS)}"
        return span() | choice.choice([{"polarity": "negative"}, {"lang": "en"}, {"item": item}])

    def top(name: str, asked: Asked) -> list[list[Call]]:
        path = f"/api/topics/{name}"
        return [[(path, {}), (f"{path}/watch", {})], [(f"{path}/outline", asked)]]

    def whole(name: str, asked: Asked) -> list[list[Call]]:
        cards: list[Call] = [
            ("evidence", {"limit": 5}),
            ("events", {}),
            *((card, {"limit": 8}) for card in ("by/version", "items", "sources")),
            ("holders", {"kind": "news", "limit": 8}),
            *(
                ("documents", {"polarity": p, "order": p, "limit": 5})
                for p in ("positive", "negative")
            ),
        ]
        return [*top(name, asked), [(f"/api/topics/{name}/{c}", asked | more) for c, more in cards]]

    def listing(asked: Asked) -> list[list[Call]]:
        name = choice.choice(["all", choice.choice(names)])
        return [[(f"/api/topics/{name}/documents", asked | {"limit": 30})]]

    periods, orders = ["24h", "7d", "30d", "all"], ["newest", "negative"]
    return {
        "overview": lambda: [[("/api/overview", {"period": choice.choice(periods)})]],
        "a topic: figures and timeline": lambda: top(choice.choice(names), span()),
        "the same, filtered": lambda: top(choice.choice(names), narrowed()),
        "the same, of `all`": lambda: top("all", span()),
        "a topic, with every card but its themes": lambda: whole(choice.choice(names), span()),
        "`all`, with those cards": lambda: whole("all", span()),
        "documents": lambda: listing(narrowed() | {"order": choice.choice(orders)}),
        "search": lambda: listing(span() | {"q": choice.choice(names)}),
        "compare": lambda: [
            [("/api/topics", {})],
            [("/api/compare", span() | {"topic": choice.sample(names, 4)})],
        ],
        "alerts": lambda: [[("/api/alerts", {"limit": 50})]],
    }


def visits(service: Service, page: Page, times: int) -> Iterator[float]:
    with ThreadPoolExecutor(PARTS_AT_ONCE) as threads:
        for _ in range(times):
            began = time.perf_counter()
            for calls in page():
                list(threads.map(lambda call: service.get(call[0], **call[1]), calls))
            yield 1000 * (time.perf_counter() - began)


def until_found(service: Service) -> float:
    word, began = f"marker{time.time_ns()}", time.perf_counter()
    service.post([{"text": f"A good {word}."}]).raise_for_status()
    while not service.get("/api/topics/all/documents", q=word)["total"]:
        time.sleep(0.1)
    return time.perf_counter() - began


def skip_history(folder: Path) -> None:
    """Have the detectors start at the last day, as if they had kept up: a year takes them long."""
    with EmbeddedServer(folder) as server:
        tables, start = Tables(connect(server.url)), Checkpoint(clock.now() - DAY)
        tables.redis.delete(keys.CHANGED)
        for table, watched in tables.topics.current().by_table.items():
            state = Progress(checkpoints=[start], behind=True, revision=watched.revision)
            tables.redis.delete(alert_keys.checkpoints(table))
            tables.redis.hset(alert_keys.PROGRESS, table, msgspec.json.encode(state))


def wait_until_calm(tables: Tables) -> None:
    def calm() -> bool:
        return not any(decode(each).midway for each in tables.redis.hvals(alert_keys.PROGRESS))

    eventually(calm, 600)


def measure(service: Service, times: int) -> None:
    names = [topic["name"] for topic in service.get("/api/topics")[1:]]
    print("\n| Page | Median, ms | 95th percentile, ms |\n|---|--:|--:|")
    for name, page in pages(names, random.Random(2)).items():
        median, high = np.percentile(list(visits(service, page, times)), [50, 95])
        print(f"| {name} | {median:.0f} | {high:.0f} |", flush=True)
    print("\n| Query on `all`, of all time | Documents | First page and total, ms |\n|---|--:|--:|")
    for query in QUERIES:
        began = time.perf_counter()
        total = service.get("/api/topics/all/documents", q=query, limit=30)["total"]
        print(f"| `{query}` | {total:,} | {1000 * (time.perf_counter() - began):.0f} |", flush=True)
    waits = [until_found(service) for _ in range(10)]
    print(f"\nFound by a search after {np.median(waits):.1f} s, at most {max(waits):.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--store", type=Path, default=Path(tempfile.gettempdir(), "windvane-5m"))
    parser.add_argument("--documents", type=int, default=5_000_000)
    parser.add_argument("--visits", type=int, default=40, help="to each page")
    options = parser.parse_args()
    reviews, folder = spliced.Reviews(options.data), options.store.absolute()
    spliced.fill(folder, reviews, options.documents)
    skip_history(folder)

    with tempfile.TemporaryDirectory() as logs, Site(Path(logs)) as site:
        began = time.monotonic()
        service = site.start("up", "--data-dir", folder, fresh=True).ready()
        print(f"\nReady after {time.monotonic() - began:.1f} s")
        tables = Tables(connect(f"unix://{folder / SOCKET}"))
        wait_until_calm(tables)
        stop, before, began = threading.Event(), tables.status().processed, time.monotonic()
        with ThreadPoolExecutor(1) as feeder:
            flowing = feeder.submit(flow, service, reviews, stop)
            try:
                measure(service, options.visits)
            finally:
                stop.set()
            flowing.result()
        rate = (tables.status().processed - before) / (time.monotonic() - began)
        eventually(lambda: service.status()["pending"] == 0)
        own, *others = map(
            peak_megabytes, [service.process.pid, *(child.pid for child in service.children())]
        )
        disk = sum(file.stat().st_size for file in (folder / "archive" / "store").rglob("*"))
        print(
            f"{before:,} documents, and {rate:.0f} more a second. At most {own:.0f} MB in `up` and "
            f"{sum(others):.0f} MB in Valkey; on disk, {disk / before:.0f} bytes a document"
        )
        service.stop()


if __name__ == "__main__":
    main()
