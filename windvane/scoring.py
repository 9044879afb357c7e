"""The work behind `score` and `analyse`: batches analysed in order, here or in other processes."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from windvane.models.analysis import Analysis
from windvane.models.document import Document
from windvane.models.topics.topic import Topic
from windvane.streams.batching import batches

if TYPE_CHECKING:
    from windvane.models.analyser import Analyser
    from windvane.models.topics.matching import Matcher

BATCH_CHARACTERS = 600_000
ROW_CHARACTERS = 100
"""What a document costs apart from its text."""
FORKS = sys.platform == "linux"
"""A forked job starts with all that its parent has loaded. Elsewhere forking is not safe."""


class Settings(NamedTuple):
    model: Path | None
    method: str
    lexicon: Path | None
    require_holder: bool
    reader: str
    topics: bytes
    """As JSON, so that the settings can be hashed and sent to another process."""
    explain: bool


def score(
    documents: Iterable[Document], settings: Settings, jobs: int
) -> Iterator[tuple[list[Document], bytes]]:
    """Each batch with its analyses as JSON Lines."""
    work = batches(documents, lambda d: len(d.text) + ROW_CHARACTERS, BATCH_CHARACTERS)
    if jobs == 1 or FORKS:
        _load(settings)  # a wrong model is told at once, before a silent pipe speaks
    if jobs == 1:
        return ((batch, _analyse(settings, batch)) for batch in work)
    return _in_processes(work, settings, jobs)


def analysed(
    documents: list[Document], analyser: "Analyser", matcher: "Matcher", explain: bool = False
) -> Iterator[list[Analysis]]:
    """In order, as many at a time as fit in memory."""
    from windvane.models.topics.load import parts

    return (analyser.analyse(*part[:2], explain=explain) for part in parts(documents, matcher))


def _in_processes(
    work: Iterable[list[Document]], settings: Settings, jobs: int
) -> Iterator[tuple[list[Document], bytes]]:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    pack = msgspec.msgpack.encode  # four times as fast as pickling documents
    context = get_context("fork" if FORKS else "spawn")
    with ProcessPoolExecutor(jobs, context, _follow_parent) as pool:
        pool.submit(_analyse, settings, [])  # forks every job now, before a thread reads the input
        begun = ((batch, pool.submit(_analyse_packed, settings, pack(batch))) for batch in work)
        # The next group is submitted while this one is awaited, so no job waits between them.
        for group in batches(begun, lambda _: 1, 2 * jobs):
            for batch, analyses in group:
                yield batch, analyses.result()


def _follow_parent() -> None:
    """Ctrl-C is the parent's to handle, and however the parent ends, this process ends too."""
    from multiprocessing import parent_process

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _analyse_packed(settings: Settings, packed: bytes) -> bytes:
    return _analyse(settings, msgspec.msgpack.decode(packed, type=list[Document]))


def _analyse(settings: Settings, batch: list[Document]) -> bytes:
    return b"".join(map(msgspec.json.Encoder().encode_lines, _load(settings)(batch)))


@cache
def _load(settings: Settings) -> Callable[[list[Document]], Iterator[list[Analysis]]]:
    # One core a job: the threads of BLAS cost more than they give. It reads these at import.
    for library in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM"):
        os.environ[f"{library}_THREADS"] = "1"
    gc.set_threshold(100_000)
    from windvane.models.analyser import Analyser
    from windvane.models.topics.matching import Matcher

    analyser = Analyser.load(
        settings.model, settings.method, settings.lexicon, settings.require_holder, settings.reader
    )
    matcher = Matcher(msgspec.json.decode(settings.topics, type=list[Topic]))
    gc.freeze()
    return partial(analysed, analyser=analyser, matcher=matcher, explain=settings.explain)
