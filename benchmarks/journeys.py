"""An analyst's work in the browser and in Python, for `benchmarks.interfaces`.

An export of reviews (see `spliced`), with no ids, is imported into `windvane up` under 20 topics.
Each step begins once the service is quiet, and its CPU time is that of every process.
"""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pandas as pd
import psutil
from playwright.sync_api import Page, expect, sync_playwright

import windvane
from benchmarks import commands, spliced, worker
from tests.monitor.web.dashboard.support import button, drawn, search
from tests.streams.services import Service, Site
from tests.support import eventually
from windvane.models.topics.topic import Topic
from windvane.monitor import clock

SIZE = 20_000
PATIENCE_SECONDS = 900
QUERY = "(ads OR crash*) NOT driver"
QUIET_SECONDS, QUIET_CPU = 1.5, 0.15

Steps = Iterator[tuple[str, Callable[[], object]]]


def export(reviews: spliced.Reviews, size: int) -> pd.DataFrame:
    now, year = clock.now(), spliced.DAYS * clock.DAY
    rows = (reviews.document(n, now - year * (size - n) // size) for n in range(size))
    columns = ["date", "product", "author", "rating", "version", "review"]
    cells = [(d.time, d.item, d.author, d.stars, d.fields["version"], d.text) for d in rows]
    return pd.DataFrame(cells, columns=columns)


def in_the_browser(page: Page, up: Service, file: Path, topic: str) -> Steps:
    def visit(query: str) -> None:
        page.goto(f"{up.url}/?{query}")
        drawn(page)

    def preview() -> None:
        page.locator(".drop input").set_input_files(file)
        expect(button(page, "Import")).to_be_enabled()

    def bring_in() -> None:
        button(page, "Import").click()
        page.locator(".imports").wait_for()
        while (state := up.get("/api/imports")[0]["state"]) in ("sending", "counting"):
            time.sleep(0.5)
        assert state == "done", state
        page.goto("about:blank")

    def find() -> None:
        with page.expect_response(lambda answer: "/documents?" in answer.url):
            search(page, QUERY)
        drawn(page)

    visit("view=import")
    yield "Browser: a file's first preview", preview
    yield "Browser: its import, until all is counted", bring_in
    yield "Browser: the overview", partial(visit, "")
    yield "Browser: the page of `all`, with its themes", partial(visit, "topic=all&range=all")
    yield "Browser: a topic, with its first themes", partial(visit, f"topic={topic}&range=all")
    yield "Browser: the documents", partial(visit, "view=documents&topic=all&range=all")
    yield "Browser: a search", find
    page.goto("about:blank")


def with_the_client(up: Service, frame: pd.DataFrame, folder: Path) -> Steps:
    with windvane.Client(up.url, patience=PATIENCE_SECONDS) as client:
        for call in (client.figures, client.timeline, client.themes, client.alerts):
            yield f"`client.{call.__name__}`", call
        yield "`client.by`, the top 1,000 items", partial(client.by, "item", limit=1000)
        yield "`client.documents`", client.documents
        yield "`client.export`, CSV", partial(client.export, folder / "all.csv")
        yield "`client.watch`, a new topic", partial(client.watch, [Topic("fees", ["charge"])])
        tenth = frame.iloc[: len(frame) // 10]
        yield "`client.feed`, a tenth of the rows again", partial(client.feed, tenth)
        yield "`client.feed`, as many new rows", partial(client.feed, tenth, source="new")


def with_no_service(frame: pd.DataFrame, topics: list[Topic]) -> Steps:
    for call in (windvane.analyse, windvane.themes, windvane.backtest):
        yield f"`windvane.{call.__name__}`", partial(call, frame, topics=topics)


def timed(steps: Steps, up: Service) -> Iterator[tuple[str, commands.Seconds]]:
    def is_quiet() -> bool:
        before = worker.cpu(up.process.pid)
        time.sleep(QUIET_SECONDS)
        return worker.cpu(up.process.pid) - before < QUIET_CPU

    def spent() -> float:
        return worker.cpu(os.getpid(), *(each.pid for each in psutil.Process().children(True)))

    for what, step in steps:
        eventually(is_quiet, PATIENCE_SECONDS)
        before, began = spent(), time.monotonic()
        step()
        yield what, commands.Seconds(spent() - before, time.monotonic() - began)


def journey(
    reviews: spliced.Reviews, folder: Path, size: int
) -> Iterator[tuple[str, commands.Seconds]]:
    frame, topics, file = export(reviews, size), reviews.topics[::10], folder / "reviews.csv"
    frame.to_csv(file, index=False)
    expect.set_options(timeout=1000 * PATIENCE_SECONDS)
    with Site(folder) as site:
        up = site.start("up", "--data-dir", folder / f"data-{size}", fresh=True).ready()
        with windvane.Client(up.url) as client:
            client.watch(topics)
        with sync_playwright() as tool:
            page = tool.chromium.launch(
                executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
            ).new_page()
            page.set_default_timeout(1000 * PATIENCE_SECONDS)
            yield from timed(in_the_browser(page, up, file, topics[1].name), up)
        yield from timed(with_the_client(up, frame, folder), up)
        yield from timed(with_no_service(frame, topics), up)


def lines(data: Path, folder: Path) -> Iterator[str]:
    reviews = spliced.Reviews(data)
    small, large = (dict(journey(reviews, folder, size)) for size in (SIZE, 10 * SIZE))
    yield f"| What | {SIZE:,} reviews | CPU | {10 * SIZE:,} reviews | CPU |\n|---|--:|--:|--:|--:|"
    for what in small:
        figures = (f"{s.wall:.2f} s | {s.cpu:.2f} s" for s in (small[what], large[what]))
        yield f"| {what} | {' | '.join(figures)} |"
