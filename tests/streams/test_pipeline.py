import asyncio

import pytest
from prometheus_client import CollectorRegistry

from tests.counting import Counting
from windvane.models.document import Document
from windvane.models.topics import load
from windvane.models.topics.topic import Topic
from windvane.monitor.counting.sums import Figures
from windvane.monitor.errors import BusyError
from windvane.monitor.events import Arrival, Place
from windvane.streams.analysis import CHARACTERS_AT_ONCE
from windvane.streams.health import Health
from windvane.streams.metrics import WorkerMetrics
from windvane.streams.pipeline import Pipeline
from windvane.streams.recorder import Recorder


class Allergic:
    """The real analyser, with a bug that one word sets off."""

    def __init__(self, analyser, error):
        self._analyser, self._error = analyser, error
        self.version = analyser.version
        self.most_characters = 0

    def analyse(self, documents, matcher):
        if any("peanut" in document.text for document in documents):
            raise self._error
        self.most_characters = max(self.most_characters, sum(len(d.text) for d in documents))
        return self._analyser.analyse(documents, matcher)


def count(store, analyser, texts):
    health = Health(30)
    pipeline = Pipeline(
        Recorder(store, analyser), health, WorkerMetrics(CollectorRegistry(), health)
    )
    events = [Arrival(Place("log", at, 1000), Document(text)) for at, text in enumerate(texts)]
    asyncio.run(pipeline.count(events))
    Counting(store, analyser).drain()
    return store.status()


def test_a_document_that_breaks_the_analysis_is_rejected_alone(store, analyser):
    status = count(store, Allergic(analyser, IndexError()), ["Good", "Bad", "peanut", "Fine", "Hm"])
    assert (status.processed, status.duplicates, status.rejected) == (4, 0, 1)
    (rejected,) = store.rejections.latest()
    assert "IndexError" in rejected.reason
    assert b"peanut" in rejected.body


def test_a_lack_of_memory_is_not_blamed_on_a_document(store, analyser):
    with pytest.raises(MemoryError):
        count(store, Allergic(analyser, MemoryError()), ["peanut"])
    assert store.status().rejected == 0


@pytest.mark.parametrize("fault", [OSError, ImportError])
def test_a_fault_of_the_machine_is_waited_out_and_told(store, analyser, fault, caplog):
    left = [fault("Too many open files")] * 3

    class Hindered:
        version = analyser.version

        def analyse(self, documents, matcher):
            if left:
                raise left.pop()
            return analyser.analyse(documents, matcher)

    status = count(store, Hindered(), ["Good", "Bad"])
    assert (status.processed, status.rejected) == (2, 0)
    assert "Waiting for analysis to read its files: Too many open files" in caplog.text


def test_a_batch_of_long_texts_is_analysed_in_parts(store, analyser):
    watched, text = Allergic(analyser, None), "." * (CHARACTERS_AT_ONCE // 2 - 1)
    assert count(store, watched, [text] * 5).processed == 5
    assert watched.most_characters == 2 * len(text)


def test_documents_on_very_many_topics_are_analysed_a_few_at_a_time(store, analyser, monkeypatch):
    monkeypatch.setattr(load, "MOST_LOAD", 10_000)
    store.topics.apply_file([Topic(str(number), ["kettle"]) for number in range(20)])
    watched, text = Allergic(analyser, None), "A good kettle."
    status = count(store, watched, [text] * 5 + ["A kettle. " * 100, text])
    assert (status.processed, status.rejected, watched.most_characters) == (6, 1, 2 * len(text))
    assert "1,000 characters on 20 topics" in store.rejections.latest()[0].reason


def test_a_kept_text_that_new_topics_make_too_much_is_unscored_in_them(
    store, analyser, monkeypatch
):
    monkeypatch.setattr(load, "MOST_LOAD", 10_000)
    count(store, analyser, ["A good kettle."] * 3 + ["A good kettle. " * 100] + ["A good kettle."])
    store.topics.apply_file([Topic(str(number), ["kettle"]) for number in range(20)])
    Counting(store, analyser).drain()
    figures = Figures.of(store.sums.totals([20])[0])
    assert (figures.documents, figures.positive, figures.unscored) == (5, 4, 1)


def test_a_calm_worker_asks_nothing_and_still_notices_every_change(store, analyser, monkeypatch):
    def calm(number):
        recorder = Recorder(store, analyser)
        recorder.record(review(number))
        return recorder

    def review(number):
        return [Arrival(Place("log", number, 1000), Document("A good kettle."))]

    recorder, commands, send = calm(0), [], store.redis.execute_command
    monkeypatch.setattr(
        store.redis, "execute_command", lambda *sent, **_: commands.append(sent[0]) or send(*sent)
    )
    assert (recorder.record(review(1)).new, commands) == (1, ["EVALSHA"])
    monkeypatch.undo()
    assert recorder.record(review(0) + review(2)).new == 1

    recorder = calm(3)
    store.topics.put(Topic("kettles", ["kettle"]))
    [analysed] = recorder.record(review(4)).analysed
    assert [opinion.topic for opinion in analysed.analysis.opinions] == ["kettles"]

    recorder = calm(5)
    store.journal.most_bytes = store.journal.size("bytes")
    with pytest.raises(BusyError, match="the journal is full"):
        recorder.record(review(6))
    assert Figures.of(store.sums.totals([0])[0]).documents == 6


def test_a_slow_analysis_is_no_stall_until_it_seems_endless(store, analyser):
    now, verdicts = [0], []
    health = Health(30, lambda: now[0])

    class Slow:
        version = analyser.version

        def analyse(self, documents, matcher):
            for now[0] in (500, 700):
                verdicts.append(health.stalled())
            return analyser.analyse(documents, matcher)

    health.progressed("Kafka")
    Recorder(store, Slow(), health.analysing).record([Arrival(Place("log", 0, 0), Document("Hm"))])
    for now[0] in (729, 731):
        verdicts.append(health.stalled())
    assert verdicts == [None, "one analysis has taken 700 s", None, "no progress on Kafka for 31 s"]
