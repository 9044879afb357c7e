import io
from datetime import UTC

import pytest

from windvane.models.errors import InputError
from windvane.monitor.counting.identity import ref_of
from windvane.monitor.errors import BusyError
from windvane.monitor.receipts import FileOptions
from windvane.monitor.tables.inbox import Inbox
from windvane.streams.intake import MOST_REFUSED, QueueIntake

BODY = b'{"text": "Good"}\n{"text": 5 5}\n{"text": "Good"}\n'


def intake_of(store, **options):
    return QueueIntake(store, Inbox(store.redis), UTC, **options)


def submit(intake, body=BODY, key=None):
    return intake.submit(body, key=key, kind="review", source=None)


def queued_ids(store):
    inbox = Inbox(store.redis)
    entries = inbox.take(10**9, 1) or inbox.take(10**9, 1)
    return [event.document.id for entry in entries for event in entry.events()]


@pytest.mark.parametrize(("key", "identities", "rejections"), [("k", 2, 1), (None, 4, 2)])
def test_only_an_idempotency_key_makes_a_request_the_same(store, key, identities, rejections):
    for _ in range(2):
        submission = submit(intake_of(store), key=key)
        assert submission.accepted == 2
        assert [refused.line for refused in submission.rejected] == [2]
    assert len(set(queued_ids(store))) == identities
    assert store.status().rejected == rejections


def test_a_file_that_is_uploaded_twice_is_the_same(store):
    for _ in range(2):
        file = io.BytesIO("评论内容,评分\n很好,5\n很好,5\n很差,many\n".encode("gb18030"))
        submission = intake_of(store).files.submit(file, FileOptions(name="a.csv", source="shop"))
    assert submission.accepted + len(submission.rejected) == 3
    assert len(set(queued_ids(store))) == submission.accepted
    assert store.status().rejected == len(submission.rejected)


def test_the_sender_hears_of_an_id_that_is_used_again_with_no_source(store):
    intake = intake_of(store)
    assert submit(intake, b'{"id": 1, "text": "Good"}').accepted == 1
    assert submit(intake, b'{"id": 1, "text": "Good"}').accepted == 1
    second = submit(intake, b'{"id": 1, "text": "Bad"}')
    assert second.accepted == 0
    assert "--source" in second.rejected[0].reason


def test_only_an_id_that_the_sender_gave_is_sought_in_the_archive(store, monkeypatch):
    sought = []
    monkeypatch.setattr(store.archive.records, "ledger", lambda refs: sought.extend(refs) or {})
    intake = intake_of(store)
    intake.files.submit(io.BytesIO(b"text\nGood\n"), FileOptions(name="a.csv"))
    assert submit(intake, b'{"text": "Good"}\n{"id": "mine", "text": "Bad"}').accepted == 2
    assert sought == [ref_of(None, "mine")]


def test_a_nearly_full_disk_takes_nothing(store):
    intake = intake_of(store, disk_problem=lambda: "the disk is nearly full")
    with pytest.raises(BusyError, match="disk") as refusal:
        submit(intake)
    assert not refusal.value.behind
    assert intake.pending() == 0


def test_a_request_of_nothing_but_bad_rows_is_refused_as_a_whole(store):
    with pytest.raises(InputError, match="line 1"):
        submit(intake_of(store), b'{"no": 1}\n' * (MOST_REFUSED + 1))
    assert store.status().rejected == 0
