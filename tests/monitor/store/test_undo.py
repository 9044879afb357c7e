"""Undoing an import leaves what there would be had the file never been fed."""

import random
from collections import Counter
from functools import partial

import pytest

from tests.monitor.alerts.support import WordAnalyser
from tests.monitor.store.support import ACME, COMPLAINT, Log, document
from tests.monitor.store.test_imports import month, rows_of, texts
from windvane.models.topics.topic import Topic
from windvane.monitor.archivist import jobs
from windvane.monitor.archivist import undo as undoing
from windvane.monitor.tables import journal
from windvane.monitor.tables.journal import Erase, Undo
from windvane.monitor.tables.transaction import atomically
from windvane.streams.taken_ids import TakenIds


@pytest.fixture
def log(store):
    return Log(store, WordAnalyser())


def feed(log, rows, without=()):
    log.send(*(documents := rows_of(rows, without)))
    return documents[0].provenance.import_id


def undo(log, id):
    """How many were removed, restored and kept."""
    log.ask(Undo(id))
    receipt = log.store.imports.receipt(id)
    assert receipt.state == "undone"
    return receipt.undone.removed, receipt.undone.restored, receipt.undone.kept


def said(*words):
    return [
        {"id": f"review-{letter}", "text": text} for letter, text in zip("abc", words, strict=False)
    ]


@pytest.mark.parametrize("without", [(), ("id",), ("id", "time")])
def test_an_undone_file_leaves_nothing_and_counts_when_it_is_fed_again(log, without, monkeypatch):
    monkeypatch.setattr(undoing, "_SOUGHT_AT_ONCE", 12)
    assert undo(log, feed(log, month(3), without)) == (30, 0, 0)
    assert log.figures().documents == 0
    log.sweep()
    for table in ("documents", "holdings"):
        assert log.store.archive.engine.column(f"SELECT count() FROM {table}") == [0]
    assert log.store.imports.receipt(feed(log, month(3), without)).new == 30
    assert log.figures().documents == 30


def test_a_replaced_version_comes_back_with_its_correction_and_on_topics_added_since(log):
    feed(log, said("Acme is good"))
    log.correct("review-a", "all", "negative")
    second = feed(log, said("Fine", "Bad"))
    log.store.topics.put(ACME)
    log.drain()
    assert undo(log, second) == (1, 1, 0)
    assert (list(texts(log)), log.figures().negative) == (["Acme is good"], 1)
    assert log.figures("Acme").documents == 1
    assert log.store.imports.receipt(feed(log, said("Fine"))).edited == 1


def test_a_correction_made_since_stays_when_only_a_column_is_taken_back(log):
    feed(log, month(3), ("id", "stars"))
    rated = feed(log, month(3), ("id",))
    log.correct(log.records()[0].document.id, "all", "negative")
    assert undo(log, rated) == (0, 30, 0)
    assert (log.figures().negative, sum(log.figures().stars_histogram)) == (1, 0)


def test_what_later_imports_changed_or_also_hold_stays_until_they_are_undone(log):
    first = feed(log, said("Good", "Good too", "Only here"))
    second = feed(log, said("Good", "Bad now"))
    assert undo(log, first) == (1, 0, 1)
    assert sorted(texts(log)) == ["Bad now", "Good"]
    assert undo(log, feed(log, said("Good"))) == (0, 0, 1)
    log.use(log.analyser)  # a restart, which compares the two stores
    assert undo(log, second) == (2, 0, 0)
    assert log.figures().documents == 0


def test_what_was_also_posted_stays(log):
    before, after = (document(f"review-{each}", "Good", time=None) for each in "ab")
    log.send(before)
    fed = feed(log, said("Good", "Good"))
    log.send(after)
    undo(log, fed)
    assert log.figures().documents == 2


def test_an_undo_counts_the_rows_that_stay_for_having_been_edited_since(log):
    first = feed(log, [*said("Good", "Good too", "Private"), {"id": "review-a", "text": "Fine"}])
    feed(log, said("Good", "Bad now")[1:])
    log.ask(Erase("shop", "review-c"))
    assert undo(log, first) == (1, 0, 0)
    assert log.store.imports.receipt(first).undone.edited_since == 1
    assert list(texts(log)) == ["Bad now"]


def test_what_was_erased_does_not_come_back(log):
    feed(log, said("Private"))
    second = feed(log, said("Still private"))
    log.ask(Erase("shop", "review-a"))
    assert undo(log, second) == (0, 0, 0)
    feed(log, said("Private"))
    assert log.figures().documents == 0


def test_a_version_whose_text_has_expired_comes_back_as_it_counted(log):
    feed(log, said("Good"))
    log.sweep(keep_text=1, after_days=2)
    undo(log, feed(log, said("Bad")))
    assert (log.figures().positive, log.records()[0].expired) == (1, True)


def test_an_export_that_was_set_apart_is_still_known_when_the_other_is_undone(log):
    march = feed(log, month(3))
    feed(log, month(4))
    undo(log, march)
    for rows in (month(4), month(3)):
        feed(log, rows)
    assert texts(log) == Counter(row["text"] for row in month(3) + month(4))


def test_a_reprint_carries_the_opinion_once_its_original_is_undone(log):
    original = feed(log, [{"id": "a", "text": COMPLAINT, "time": "2026-03-02"}])
    feed(log, [{"id": "b", "text": COMPLAINT, "time": "2026-03-03"}])
    assert log.figures().reprints == 1
    undo(log, original)
    assert (log.figures().documents, log.figures().reprints) == (1, 0)


def test_rows_that_were_still_on_their_way_do_not_count(log):
    rows = rows_of(month(3))
    log.send(*rows[:10])
    undo(log, rows[0].provenance.import_id)
    log.send(*rows[10:])
    assert log.figures().documents == 0


@pytest.mark.parametrize("seed", range(3))
def test_after_any_undos_each_review_is_the_last_to_have_come_of_those_still_held(log, seed):
    rng, standing, order = random.Random(seed), {}, {}
    for _ in range(14):
        if standing and rng.random() < 0.4:
            undo(log, id := rng.choice(list(standing)))
            del standing[id]
            for key, versions in order.items():
                while versions and not any(f.get(key) == versions[-1] for f in standing.values()):
                    versions.pop()
        else:
            file = {key: f"Version {rng.randrange(3)}" for key in rng.sample("abcdefgh", 5)}
            standing[feed(log, [{"id": key, "text": text} for key, text in file.items()])] = file
            for key, text in file.items():
                order.setdefault(key, []).extend({text} - set(order.get(key, ())))
        expected = {key: versions[-1] for key, versions in order.items() if versions}
        assert {r.document.id: r.document.text for r in log.records()} == expected
    assert log.figures().documents == len(expected)


def test_a_version_that_comes_back_while_a_topic_is_filled_in_counts_once(log, monkeypatch):
    monkeypatch.setattr(jobs, "_MOST_A_PAGE", 2)
    log.use(log.analyser)
    log.store.topics.apply_file([ACME, Topic("pots", ["pot"])])
    feed(log, said("The Acme pot is good"))
    second = feed(log, said("The Acme pot is bad", "Acme", "Acme again"))
    log.store.topics.put(Topic("Acme", ["Acme", "Acme Ltd"]))
    atomically(log.store.redis, partial(journal.append, page=Undo(second)))
    log.drain()
    assert [log.figures(topic).documents for topic in ("all", "Acme", "pots")] == [1, 1, 1]


def test_the_ids_of_an_undone_file_with_no_source_are_free_again(log):
    taken, rows = TakenIds(log.store.archive.records), rows_of(said("Wrong file"))
    rows[0].source = None
    taken.note_queued(rows)
    log.send(*rows)
    right = [document("review-a", "Right file", source=None)]
    assert taken.find(right) == {0}
    undo(log, rows[0].provenance.import_id)
    assert not taken.find(right)
