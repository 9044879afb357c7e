"""What goes: text under `--keep-text`, and all that an erased document said."""

import msgspec
import pytest

from tests.monitor.store.support import BLAME, COMPLAINT, document
from windvane.monitor import clock
from windvane.monitor.events import Arrival, Place, Rejection
from windvane.monitor.tables.journal import Erase


def kept_ids(log):
    return [record.document.id for record in log.records() if not record.expired]


def test_text_is_kept_for_good_unless_asked_and_its_age_runs_from_its_arrival(log):
    log.send(document(1, minutes=-12 * 365 * 24 * 60))
    log.sweep(after_days=10_000)
    log.sweep(keep_text=90, after_days=89)
    assert (kept_ids(log), log.store.texts_from()) == (["1"], None)


def test_text_expires_and_the_counts_and_corrected_documents_stay(log):
    log.send(document(1), document(2, BLAME))
    log.correct(1, "all", "neutral")
    before = log.tables()
    log.sweep(keep_text=90, after_days=91)
    assert kept_ids(log) == ["1"]
    assert log.tables() == before
    assert len(list(log.store.corrections())) == 1


def test_an_identity_outlives_its_text(log):
    log.send(document(1), document(2))
    log.sweep(keep_text=90, after_days=91)
    log.record([log.arrival(document(1)), log.arrival(document(1, BLAME)), log.deletion(2)])
    assert (log.figures().documents, log.figures().negative) == (1, 1)


def test_erasing_an_author_takes_every_version_in_one_source_or_in_all(log, monkeypatch):
    monkeypatch.setattr("windvane.monitor.archivist.step._ERASED_A_STEP", 2)
    log.send(document(1, COMPLAINT, author="ada"), document(9, COMPLAINT, 5, author="bo"))
    hers = [document(n, f"Words {n}.", author="ada") for n in range(1, 4)]
    hers.append(document(1, source="forum", author="ada"))
    log.send(*hers)
    log.correct(2, "all", "negative")
    assert log.ask(Erase("forum", author="ada")) == 1
    assert log.ask(Erase(None, author="ada")) == 3
    log.send(*hers)
    log.sweep()
    assert log.store.archive.engine.column("SELECT author FROM documents") == ["bo"]
    assert (log.figures().documents, log.figures().negative) == (1, 1)
    assert list(log.store.corrections()) == []


@pytest.mark.parametrize(("source", "left"), [("shop", ["2", "3", "4"]), (None, ["3", "4"])])
def test_erasing_an_author_takes_what_was_still_in_the_queue(log, source, left):
    queued = [
        log.arrival(document(1, author="ada")),
        log.arrival(document(2, author="ada", source="forum")),
        log.arrival(document(3, author="bo")),
    ]
    log.ask(Erase(source, author="ada"))
    later = Arrival(Place("inbox", 0, clock.now() + 1), document(4, author="ada"))
    for _ in range(2):
        log.record([*queued, later])
        assert (sorted(kept_ids(log)), log.figures().documents) == (left, len(left))
    assert sorted(log.store.archive.engine.column("SELECT id FROM documents")) == left


def test_the_number_of_a_document_erased_as_it_came_is_known_to_be_taken(log):
    log.record([log.arrival(document(1)), log.deletion(1)])
    assert log.store.archive.reached()[1] == 1


def test_erasure_takes_the_rejected_records_that_hold_the_same(log):
    bodies = [
        msgspec.json.encode({"Review": COMPLAINT, "Date": "soon"}),
        COMPLAINT.encode() + b"\xff",
        b'{"id": "1", "source": "shop", "text": 5}',
        b'{"user": {"name": "ada"}}',
        b'{"id": "1", "source": "forum", "text": 5}',
    ]
    rejections = [Rejection(log.place(), "unreadable", body) for body in bodies]
    log.record([*rejections, log.arrival(document(1, COMPLAINT, author="ada"))])
    log.ask(Erase(None, author="ada"))
    assert [each.body for each in log.store.rejections.latest()] == bodies[-1:]


def test_erasure_takes_the_rejected_records_that_hold_an_earlier_version(log):
    log.record([Rejection(log.place(), "unreadable", COMPLAINT.encode())])
    log.send(document(1, COMPLAINT))
    log.send(document(1, BLAME))
    log.ask(Erase("shop", "1"))
    assert log.store.rejections.latest() == []


def test_only_the_latest_places_of_rejections_are_remembered(log, monkeypatch):
    monkeypatch.setattr("windvane.monitor.tables.rejections._GENERATION", 3)
    rejections = [Rejection(log.place(), "unreadable", b"?") for _ in range(9)]
    for first in (0, 3, 6):
        log.record(rejections[max(first - 3, 0) : first + 3])
        log.sweep()
    redis = log.store.redis
    assert log.store.status().rejected == 9
    assert sum(map(redis.hlen, redis.keys("*rejected-places*"))) == 3
