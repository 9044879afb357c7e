"""Windvane beside VADER and SnowNLP, in one run. It prints the first table of docs/performance.md.

    python -m benchmarks.speed --data FOLDER [--only PART]

The folder is laid out as in docs/models.md. Windvane is timed as a whole command, its start,
reading and output included. A peer of `score` is timed on its scoring alone. `shares` and
`soak` run only when they are asked for.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from benchmarks import backlog, worker
from benchmarks.commands import (
    WINDVANE,
    Seconds,
    cache_bytecode,
    reviews,
    score_arguments,
    timed,
    write_documents,
)
from benchmarks.interfaces import Trials
from benchmarks.plain_agent import scorer
from tests.streams.services import Service, Site, environment

PARTS = ["starts", "score", "kafka", "serve", "backtest", "backlog"]
LANGUAGES = {"en": "English", "zh": "Chinese"}
PEER_TEXTS = {"en": 10_000, "zh": 300}
LONGER = 3
"""The start is not shared among jobs, so `--jobs` is timed on a longer file too."""
TRICKLE = 20
TOPICS = 10_000
BACKTEST_DOCUMENTS = 440_000
SOAK_DOCUMENTS = 2_000_000

Line = tuple[str, str, str, str]
"""What is timed, Windvane's figure, the peer's, and their ratio."""


def peer_seconds(language: str, texts: Sequence[str], repeats: int) -> float:
    """For each text, on a sample with the same spread of lengths."""
    step = max(len(texts) // PEER_TEXTS[language], 1)
    sample, score = sorted(texts, key=len)[step // 2 :: step], scorer(language)
    runs = []
    for _ in range(repeats):
        began = time.process_time()
        for text in sample:
            score(text)
        runs.append(time.process_time() - began)
    return min(runs) / len(sample)


def compared(what: str, ours: float, peer: str, theirs: float) -> Line:
    figures = f"{ours * 1e6:,.0f} µs", f"{peer}, {theirs * 1e6:,.0f} µs"
    return what, *figures, f"{theirs / ours:.2f}×"


def score_lines(folder: Path, language: str, texts: Sequence[str], repeats: int) -> Iterator[Line]:
    arguments = score_arguments(folder, language, texts)
    one = timed(*arguments, repeats=repeats)
    length = sum(map(len, texts)) / len(texts)
    what = f"`score`, {len(texts):,} {LANGUAGES[language]} reviews of {length:.0f} characters"
    peer = worker.PEERS[language][0], peer_seconds(language, texts, repeats)
    yield compared(what, one.cpu / len(texts), *peer)
    first = write_documents(folder / "first.jsonl", texts[: worker.WARM_UP])
    bare = timed(*arguments[:2], repeats=repeats).cpu - timed("score", first, repeats=repeats).cpu
    what = "the same with no topics, after the first thousand"
    yield compared(what, bare / (len(texts) - worker.WARM_UP), *peer)
    if language == "en":
        yield jobs_line("with 20 topics and `--jobs 2`, by the clock", arguments, one, repeats)
        arguments = score_arguments(folder, language, [*texts] * LONGER)
        yield jobs_line(f"and on that file {LONGER} times over", arguments, timed(*arguments), 1)


def jobs_line(what: str, arguments: list[object], one: Seconds, repeats: int) -> Line:
    two = timed(*arguments, "--jobs", 2, repeats=repeats).wall
    return what, f"{two:.1f} s", f"one job, {one.wall:.1f} s", f"{one.wall / two:.2f}×"


def start_lines(folder: Path, samples: dict[str, list[str]]) -> Iterator[Line]:
    yield "`--help`", f"{timed('--help', repeats=3).wall:.2f} s", "", ""
    for language, texts in samples.items():
        seconds = timed(*score_arguments(folder, language, texts[:1]), repeats=3).wall
        yield f"A first score, {LANGUAGES[language]}", f"{seconds:.2f} s", "", ""
    seconds = min(until_ready(folder, "--data-dir", folder / f"data-{run}") for run in range(2))
    yield "`up`, until ready", f"{seconds:.1f} s", "", ""


def until_ready(folder: Path, *options: object) -> float:
    with Site(folder) as site:
        service = site.start("up", *options, fresh=True)
        began = time.monotonic()
        service.ready()
        return time.monotonic() - began


def kafka_lines(language: str, texts: Sequence[str]) -> Iterator[Line]:
    what = f"Kafka to Redis, {LANGUAGES[language]}"
    peer, theirs = f"Faust with {worker.PEERS[language][0]}", worker.peer(language, texts)
    documents = min(len(texts) - worker.WARM_UP, 30_000)

    def drained(bench: worker.Bench, workers: list[Service]) -> worker.Drained:
        """Each worker gets as many, since each pays once for its word tables and its heap."""
        pids = [each.process.pid for each in workers]
        return bench.drain(pids, documents * len(workers), bench.processed)

    with worker.bench(language, texts) as bench:
        [alone] = workers = bench.workers(1, serve=None)
        one = drained(bench, workers)
        yield compared(what, one.cpu, peer, theirs)
        yield "the same, in detail", one.details, "", ""
        if language != "en":
            return
        seconds = worker.trickle(bench, alone, TRICKLE)
        yield f"A trickle of {TRICKLE} reviews a second, each", milliseconds(seconds), "", ""
        yield "One review at a time", milliseconds(worker.one_by_one(bench, alone)), "", ""
    with worker.bench(language, texts) as bench:
        archived = drained(bench, bench.workers(1, serve=worker.ARCHIVE_ALONE)).with_serve
        yield compared(f"{what}, with the archivist and ClickHouse", archived, peer, theirs)
    with worker.bench(language, texts) as bench:
        one = drained(bench, bench.workers(1))
        yield compared("with all that `serve` spends", one.with_serve, peer, theirs)
        yield "From Kafka to a table", worker.latency(bench, 0.5 / one.cpu, 10), "", ""
    with worker.bench(language, texts) as bench:
        two = drained(bench, bench.workers(2))
        yield compared("Two workers, while `serve` runs", two.cpu, "one worker", one.cpu)


def serve_lines(trials: Trials) -> Iterator[Line]:
    seconds = trials.api_score_singly(500)
    yield "`POST /api/score`, one review", milliseconds(seconds), "", ""
    yield f"`/metrics`, {TOPICS:,} topics", f"{trials.metrics(TOPICS):.2f} s of CPU", "", ""


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:.2f} ms of CPU"


def backtest_line(folder: Path, texts: Sequence[str]) -> Line:
    """There are too few reviews, so each is drawn again under a number that makes it no reprint."""
    drawn = Random(0).choices(texts, k=BACKTEST_DOCUMENTS)
    numbered = [f"Order {number}: {text}" for number, text in enumerate(drawn)]
    command = [WINDVANE, "backtest", *score_arguments(folder, "en", numbered)[1:]]
    silent, peak = subprocess.DEVNULL, 0.0
    with subprocess.Popen(command, env=environment(), stdout=silent, stderr=silent) as process:
        while process.poll() is None:
            peak = max(peak, worker.peak_megabytes(process.pid))
            time.sleep(0.1)
    if process.returncode:
        sys.exit(f"`backtest` ended with status {process.returncode}")
    return f"`backtest`, {len(drawn):,} reviews: peak memory", f"{peak:.0f} MB", "", ""


def lines(
    folder: Path, data: Path, parts: Sequence[str], size: int, repeats: int
) -> Iterator[Line]:
    samples = {language: reviews(data, language)[:size] for language in LANGUAGES}
    if "starts" in parts:
        yield from start_lines(folder, samples)
    for language, texts in samples.items():
        if "score" in parts:
            yield from score_lines(folder, language, texts, repeats)
        if "kafka" in parts:
            yield from kafka_lines(language, texts)
    if "serve" in parts:
        yield from serve_lines(Trials(data, folder))
    if "backtest" in parts:
        yield backtest_line(folder, samples["en"])
    if "backlog" in parts:
        for what, figure in backlog.lines(folder, samples):
            yield what, figure, "", ""
    if "shares" in parts:
        for language, texts in samples.items():
            for step, share in worker.shares(language, texts).items():
                yield f"{LANGUAGES[language]}: {step}", f"{share:.0%}", "", ""
    if "soak" in parts:
        for documents, megabytes in worker.soak(samples["en"], SOAK_DOCUMENTS):
            yield f"A worker after {documents:,} reviews", f"{megabytes:.0f} MB", "", ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--only", choices=[*PARTS, "shares", "soak"], action="append")
    parser.add_argument("--documents", type=int, default=100_000, help="the most in a language")
    parser.add_argument("--repeats", type=int, default=2, help="of `score`; the least time counts")
    given = parser.parse_args()
    print("| What | Windvane | Beside | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cache_bytecode()
        for line in lines(folder, given.data, given.only or PARTS, given.documents, given.repeats):
            print(f"| {' | '.join(line)} |", flush=True)


if __name__ == "__main__":
    main()
