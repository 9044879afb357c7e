"""A bug that one message sets off costs that message, which is kept, and stops nothing."""

import msgspec
import pytest
import zstandard

from tests.monitor.store.support import BLAME, PRAISE, document
from windvane.models.document import Provenance
from windvane.models.errors import InputError
from windvane.models.topics.topic import Topic
from windvane.monitor.archive import writing
from windvane.monitor.archivist import setting_aside
from windvane.monitor.counting import identity
from windvane.monitor.counting.sums import Figures
from windvane.monitor.errors import BusyError
from windvane.monitor.tables import keys
from windvane.monitor.tables.journal import Erase, UnreadableError

POISON = "The Acme kettle is poison."


@pytest.fixture
def bug(monkeypatch):
    def search_columns(documents, sound=writing.search_columns):
        if any(each.text == POISON for each in documents):
            raise OverflowError(POISON)
        return sound(documents)

    monkeypatch.setattr(writing, "search_columns", search_columns)


def test_a_document_is_set_aside_and_counts_when_it_is_sent_again(log, bug, monkeypatch):
    row = document(4, POISON, provenance=Provenance("file", row=1, line=7))
    log.journal([log.arrival(document(1)), log.arrival(document(2, POISON))])
    log.journal([log.arrival(each) for each in (document(3, BLAME), row, document(5))])
    log.drain()

    assert (log.figures().documents, log.figures("Acme").negative) == (3, 1)
    assert (log.store.journal.size("bytes"), log.store.status().rejected) == (0, 2)
    assert [each.line for each in log.store.imports.receipt("file").refused] == [7]
    kept = log.store.rejections.latest()
    assert all("OverflowError" in each.reason and POISON not in each.reason for each in kept)

    monkeypatch.undo()
    bodies = [msgspec.json.decode(each.body) for each in kept]
    log.send(*(document(body["id"], body["text"]) for body in bodies))
    assert log.figures().documents == 5


def test_too_many_in_a_row_stay_in_the_journal(log, bug, monkeypatch):
    monkeypatch.setattr(setting_aside, "_MOST_IN_A_ROW", 2)
    log.send(document(1, POISON), document(2, POISON), document(0))
    with pytest.raises(OverflowError):
        log.send(*(document(number, POISON) for number in range(3, 8)))
    assert (log.store.status().rejected, log.store.unsettled()) == (4, 3)


def undecodable(number, **fields):
    """Structs are checked only when they are decoded."""
    return document(number, POISON, url=number, **fields)


def test_a_message_that_does_not_decode_is_kept_and_the_rest_of_its_page_counts(log):
    row = undecodable(4, provenance=Provenance("file", row=1, line=7))
    log.journal([log.arrival(document(1))])
    log.journal([log.arrival(each) for each in (document(2, BLAME), row, document(3))])
    log.journal([log.arrival(undecodable(5)), log.deletion(1)])
    log.drain()

    assert (log.figures().documents, log.figures("Acme").negative) == (2, 1)
    assert (log.store.journal.size("bytes"), log.store.unsettled()) == (0, 0)
    assert [each.line for each in log.store.imports.receipt("file").refused] == [7]
    bodies = [msgspec.json.decode(each.body) for each in log.store.rejections.latest()]
    log.send(*(document(body["id"], body["text"]) for body in bodies))
    assert log.figures().documents == 4


@pytest.mark.parametrize("compress", [bytes, zstandard.compress])
def test_a_damaged_page_is_kept_whole_and_taken_out_of_the_tables(log, compress):
    for number in range(4):
        log.journal([log.arrival(document(number))])
    for position in (1, 2):
        log.store.redis.lset(keys.JOURNAL, position, compress(b"damaged"))
    log.drain()

    assert [each.body for each in log.store.rejections.latest()] == [b"damaged"] * 2
    assert Figures.of(log.store.sums.totals([0])[0]).documents == log.figures().documents == 2
    assert (log.store.journal.size("bytes"), log.store.unsettled()) == (0, 0)
    log.send(*map(document, range(4)))
    assert Figures.of(log.store.sums.totals([0])[0]).documents == 4


def test_pages_that_never_decode_stay_in_the_journal(log, monkeypatch):
    monkeypatch.setattr(setting_aside, "_MOST_IN_A_ROW", 2)
    for number in range(5):
        log.journal([log.arrival(undecodable(number))])
    with pytest.raises(UnreadableError):
        log.drain()
    assert (log.store.status().rejected, log.store.redis.llen(keys.JOURNAL)) == (2, 3)
    assert log.store.unsettled() == 3


def test_a_fault_of_every_step_sets_nothing_aside(log, monkeypatch):
    monkeypatch.setattr(writing, "rows_of", None)
    with pytest.raises(TypeError):
        log.send(document(1))
    monkeypatch.undo()
    log.drain()
    assert (log.figures().documents, log.store.status().rejected) == (1, 0)


@pytest.mark.parametrize("fault", [BusyError, MemoryError, OSError, msgspec.DecodeError])
def test_a_fault_of_the_archive_sets_nothing_aside_whenever_it_passes(log, monkeypatch, fault):
    engine, waiting = log.store.archive.engine, [1, 2, 3, 4]
    log.send(document(0))
    log.journal([log.arrival(document(number)) for number in waiting])
    for failures in range(1, 7):
        left = list(range(failures))

        def run(*query, left=left, sound=engine.run):
            if left:
                raise fault(left.pop())
            return sound(*query)

        with monkeypatch.context() as faulty, pytest.raises(fault):
            faulty.setattr(engine, "run", run)
            log.archivist.step()
    log.drain()
    assert (log.figures().documents, log.store.status().rejected) == (5, 0)


def test_a_deletion_or_a_request_that_fails_is_kept_and_refused(log, monkeypatch):
    log.send(document(1))
    monkeypatch.setattr(identity, "after_deletion", None)
    with pytest.raises(InputError, match="TypeError"):
        log.ask(Erase("shop", "1"))
    log.record([log.deletion(1), log.arrival(document(2))])
    kept = {msgspec.json.decode(each.body)["type"] for each in log.store.rejections.latest()}
    assert (log.figures().documents, kept) == (2, {"Erase", "Deletion"})


def test_a_kept_text_that_a_new_topic_fails_on_is_unscored_in_it(log, analyser):
    class Failing:
        version = analyser.version

        def analyse(self, documents, matcher):
            if any(each.text == POISON for each in documents) and any(matcher.match(documents)):
                raise IndexError
            return analyser.analyse(documents, matcher)

    log.send(document(1, PRAISE), document(2, POISON))
    log.use(Failing())
    log.store.topics.apply_file([Topic("kettle", ["kettle"])])
    log.drain()
    assert (log.figures("kettle").positive, log.figures("kettle").unscored) == (1, 1)
