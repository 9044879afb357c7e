from contextlib import closing
from datetime import timedelta

import pytest
import redis

from tests.monitor.counting.test_reprints import STORY
from tests.monitor.store.support import BLAME, COMPLAINT, PRAISE, START, document
from windvane.models.document import Document
from windvane.models.errors import InputError
from windvane.models.topics.matching import Matcher
from windvane.monitor.alerts.backtest import Backtest
from windvane.monitor.clock import to_datetime
from windvane.monitor.counting.identity import ref_of
from windvane.monitor.counting.sums import Standing
from windvane.monitor.events import Arrival, Deletion, Place, Rejection
from windvane.monitor.tables import keys
from windvane.monitor.tables.journal import Erase, Rescore
from windvane.streams.analysis import analyse
from windvane.streams.taken_ids import TakenIds


def verdicts(log):
    figures = log.figures()
    return figures.positive, figures.negative


def test_a_document_sent_again_is_a_duplicate_and_is_still_analysed(log):
    log.send(document(1))
    receipt = log.send(document(1))
    assert (receipt.new, len(receipt.analysed), log.store.status().duplicates) == (0, 1, 1)
    assert log.figures().documents == 1


def test_the_same_id_from_two_sources_is_two_documents(log):
    log.send(document(1, source="shop"), document(1, source="forum"), document(1, source=None))
    assert log.figures().documents == 3


def test_two_customers_who_write_the_same_short_text_are_two_documents(log):
    arrivals = [log.arrival(Document("好评")) for _ in range(2)]
    receipt = log.record(arrivals + arrivals)
    assert (log.figures().documents, log.figures().reprints) == (2, 0)
    first = min(log.records(), key=lambda record: record.number).document
    assert receipt.analysed[0].analysis.id == first.id == str(arrivals[0].place)
    assert first.time == to_datetime(arrivals[0].place.time)


def test_offsets_of_a_recreated_kafka_topic_are_new_places(log):
    log.record([Arrival(Place("reviews/0", 0, time), Document(PRAISE)) for time in (1000, 2000)])
    assert log.figures().documents == 2


def test_new_content_with_no_source_is_refused_once_and_names_the_option(log):
    log.send(document(1, source=None))
    namesake = log.arrival(document(1, BLAME, source=None))
    for _ in range(2):
        log.record([namesake])
        assert "--source" in log.store.rejections.latest()[0].reason
    assert verdicts(log) == (1, 0)
    assert log.store.status().rejected == 1


def test_updated_decides_between_versions_whatever_their_order_in_the_log(log):
    log.send(document(1, BLAME, updated=START + timedelta(days=2)))
    log.send(document(1, PRAISE, updated=START + timedelta(days=1)))
    assert verdicts(log) == (0, 1)


def test_an_old_export_does_not_undo_a_dated_edit(log):
    log.send(document(1, PRAISE))
    log.send(document(1, BLAME, updated=START + timedelta(days=1)))
    log.send(document(1, PRAISE))
    assert verdicts(log) == (0, 1)


def test_an_edit_may_be_edited_back(log):
    events = [log.arrival(document(1, text)) for text in (PRAISE, BLAME, PRAISE)]
    for event in (events[0], events[2], events[1]):
        log.record([event])
    assert verdicts(log) == (1, 0)


def test_an_undated_edit_stays_at_the_time_of_the_original(log):
    log.send(document(1))
    log.send(document(1, BLAME, time=None))
    [kept] = log.records()
    assert (kept.document.text, kept.document.time) == (BLAME, START)


def test_a_deletion_takes_the_text_and_outlasts_feeding_the_file_again(log):
    log.send(document(1))
    assert log.ask(Erase("shop", "1"))
    assert not log.ask(Erase("shop", "1"))
    log.record([Arrival(Place("inbox", 0, 2**45), document(1))])
    assert log.figures().documents == 0
    log.record([Arrival(Place("inbox", 1, 2**45), document(1, stars=5.0))])
    assert log.figures().documents == 0
    assert log.store.archive.records.by_ref(ref_of("shop", "1")) is None


def test_new_content_after_a_deletion_is_a_new_document(log):
    events = [log.arrival(document(1)), log.deletion(1), log.arrival(document(1, BLAME))]
    for _ in range(2):
        for event in events:
            log.record([event])
        assert verdicts(log) == (0, 1)


def test_the_next_reprint_takes_over_from_a_deleted_original(log):
    log.send(*(document(n, COMPLAINT, minutes=n) for n in (3, 1, 2)))
    assert list(log.opinions().reach([log.records()[0].group]).values()) == [3]
    log.record([log.deletion(1)])
    assert log.facts()["standing"].tolist() == [Standing.NEGATIVE, Standing.REPRINT]


def test_a_correction_changes_one_topic_survives_a_replay_and_can_be_undone(log):
    log.send(document(1, title="Tea"))
    before = log.tables()
    log.correct(1, "Acme", "negative")
    log.send(document(1, title="Tea"))

    acme = log.figures("Acme")
    assert (acme.negative, acme.supportive, acme.non_supportive) == (1, 0, 1)
    assert acme.opinion_score < 0 < log.figures("all").opinion_score
    [row] = log.store.corrections()
    assert (row.text, row.title, row.target, row.label) == (PRAISE, "Tea", "Acme", "negative")
    with pytest.raises(InputError, match="not on the topic"):
        log.correct(1, "kettles", "neutral")

    log.correct(1, "Acme", None)
    assert log.tables() == before
    assert list(log.store.corrections()) == []


def test_a_rejection_counts_once_by_its_place_even_after_it_is_dismissed(log):
    rejection = Rejection(log.place(), "not JSON", b"\xff" * 5_000_000)
    log.record([rejection, rejection])
    [kept] = log.store.rejections.latest()
    assert (kept.reason, kept.truncated) == ("not JSON", True)
    log.store.rejections.remove(kept.id)
    log.record([rejection])
    assert (log.store.status().rejected, log.store.rejections.latest()) == (1, [])


def test_long_rejections_are_kept_whole_while_there_is_room(log, monkeypatch):
    monkeypatch.setattr("windvane.monitor.tables.rejections.ALL_LONG_BYTES", 2_500_000)
    rejections, body = log.store.rejections, b"a" * 1_000_000
    log.record([Rejection(log.place(), "no text", body) for _ in range(3)])
    whole = [kept for kept in rejections.latest() if not kept.truncated]
    assert [kept.body for kept in whole] == [body, body]
    rejections.remove(whole[0].id)
    log.record([Rejection(log.place(), "no text", body)])
    assert sorted(kept.truncated for kept in rejections.latest()) == [False, False, True]


def test_taken_ids_are_known_before_they_are_queued(log):
    counted, queued, deleted = (Document("Good", id=id) for id in "123")
    log.send(counted, deleted)
    log.ask(Erase(None, deleted.id))
    taken = TakenIds(log.store.archive.records)
    taken.note_queued([counted, queued, deleted])
    assert taken.find([counted, queued, Document("Bad", id="1", source="shop")]) == set()
    others = [Document("Bad", id=id) for id in "1234"]
    assert taken.find([*others, Document("Good", id="4")]) == {0, 1, 4}


def test_a_write_that_cannot_finish_writes_nothing(log):
    log.store.redis.set(keys.JOURNAL, "someone else's")
    with pytest.raises(redis.ResponseError, match="WRONGTYPE"):
        log.journal([log.arrival(document(1))])
    assert not log.store.redis.exists(keys.SEEN, keys.SUMS)


def test_a_batch_may_be_larger_than_one_command_of_the_script(log):
    log.send(*(document(n, "Good.", minutes=15 * n) for n in range(4500)))
    assert log.figures().documents == len(log.facts()) == 4500


def test_the_items_and_sources_behind_facts_can_be_named(log):
    log.send(document(1, item="水壶"), document(2, minutes=1))
    assert list(map(log.opinions().name, log.facts()["item"].tolist())) == ["水壶", None]


def test_within_a_partition_the_offset_gives_the_order_whatever_the_timestamps(log):
    def at(offset):
        return Place("reviews/0", offset, 9000 - offset)

    messages = [
        (Arrival(at(0), document(1, PRAISE)), (1, 0)),
        (Arrival(at(1), document(1, BLAME)), (0, 1)),
        (Deletion(at(2), "shop", "1"), (0, 0)),
        (Arrival(at(3), document(1, "A wonderful kettle after all.")), (1, 0)),
    ]
    for message, expected in messages:
        log.record([message])
        assert verdicts(log) == expected
    for message, _ in messages:
        log.record([message])
        assert verdicts(log) == (1, 0)


def test_an_edit_in_a_recreated_kafka_topic_counts(log):
    log.record([Arrival(Place("reviews/0", 500, 1000), document(1, PRAISE))])
    log.record([Arrival(Place("reviews/0", 0, 2000), document(1, BLAME))])
    assert verdicts(log) == (0, 1)


def test_a_copy_from_long_ago_is_taken_back_out_of_the_tables(log):
    log.send(document(1, minutes=-30 * 365 * 24 * 60))
    log.store.redis.delete(keys.SEEN)
    log.send(document(1, minutes=-30 * 365 * 24 * 60))
    assert (log.figures().documents, log.store.status().duplicates) == (1, 1)


def test_a_correction_outlasts_an_edit_that_keeps_the_text(log):
    log.send(document(1))
    log.correct(1, "all", "negative")
    log.send(document(1, stars=2.0))
    assert verdicts(log) == (0, 1)
    log.send(document(1, "Now it is wonderful."))
    assert verdicts(log) == (1, 0)


def test_a_rating_with_no_text_counts_toward_stars_alone(log):
    log.send(document(1, "", stars=1.0), document(2, stars=5.0))
    figures = log.figures()
    assert (figures.mean_stars, figures.starred_reviews, figures.mean_starred_stars) == (3, 1, 5)


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0)])
def test_edited_copies_of_a_story_are_its_reprints_here_and_in_a_backtest(log, analyser, order):
    texts = [STORY.replace("7 would", f"7 {word}") for word in ("would", "will", "should")]
    arrivals = [log.arrival(document(n, texts[n], n, kind="news")) for n in order]
    with closing(Backtest([])) as backtest:
        for arrival in arrivals:
            log.record([arrival])
            backtest.add(*analyse(analyser, Matcher([]), [arrival]))
    expected = [False, True, True]
    for facts in (log.facts(), backtest.finish()["all"]):
        assert (facts["standing"] == Standing.REPRINT).tolist() == expected
    log.ask(Rescore())
    log.record([log.deletion(order[0])])
    log.send(document(3, STORY.replace("7 would", "7 could"), 3, kind="news"))
    assert (log.facts()["standing"] == Standing.REPRINT).tolist() == expected


def test_no_text_in_a_record_is_taken_for_the_archives_format(log):
    texts = ["a\\", '"}]', '\\"{[', "a\tb\nc\r", "\\N", "a\0b", "a\u2028b", '{"a": [1]}', "null"]
    sent = [
        document(text, PRAISE + text, n, item=text, author=text, fields={f"k{text}": text})
        for n, text in enumerate(texts)
    ]
    log.send(*sent)
    log.send(*sent)
    assert [record.document for record in log.records()] == sent
