"""A new complaint raises an alert, though opinion as a whole does not move."""

import random

from fastapi.testclient import TestClient
from msgspec.structs import replace

from tests.models.themes.reviews import review
from tests.monitor.alerts.support import NOW, reviews
from tests.monitor.alerts.test_service import every_backtested
from tests.monitor.web.support import Counter
from windvane.models.document import Document
from windvane.models.topics.matching import Matcher
from windvane.models.topics.topic import Topic
from windvane.monitor import clock
from windvane.monitor.alerts import complaints
from windvane.monitor.alerts.detectors import themes
from windvane.monitor.alerts.detectors.themes import is_complaint
from windvane.monitor.counting.identity import ref_of
from windvane.monitor.events import Deletion, Place

FAULTS = [
    "cannot log in since the update",
    "the login fails every time",
    "it rejects my password at login",
    "I am locked out of my account",
    "the sign in page just reloads",
    "it keeps logging me out of my account",
    "stuck on the login page",
]


def stream(now, count, faulty=range(0)):
    """Every review is a complaint, ten minutes after the last."""
    chance, documents = random.Random(0), []
    for number in range(count):
        text = review(chance.choice(["battery", "price", "delivery"]), chance, blames=True)
        text = chance.choice(FAULTS) if number in faulty else text
        time = clock.to_datetime(now - (count - number) * 600_000)
        documents.append(Document(f"Bad: {text} {number}", str(number), time=time))
    return documents


def feed(live, documents):
    live.feed(documents)
    while live.service.complaints.step(live.now):
        pass
    live.settle()


def test_it_fires_once_as_in_backtest_opens_its_documents_and_fades(live):
    documents = stream(live.now, 800, faulty=range(400, 480, 4))
    feed(live, documents[:400])
    assert live.ledger.alerts() == []
    feed(live, documents[400:460])
    feed(live, documents[460:490])
    [alert], [notice] = live.ledger.alerts(), live.inbox
    [expected] = every_backtested(documents[:490])
    assert (alert.id, alert.kind, alert.quotes) == (expected.id, "theme", expected.quotes)
    assert alert.theme in " ".join(FAULTS) and alert.theme in notice.lines[0]
    assert all(any(fault in quote.text for fault in FAULTS) for quote in alert.quotes)

    api = TestClient(Counter(live.store, live.analyser).app(), base_url="http://127.0.0.1")
    listed = api.get("/api/topics/all/documents", params={"alert": alert.id}).json()
    assert listed["total"] == alert.after.documents <= 12

    feed(live, documents[490:])
    assert [each.resolution for each in live.ledger.alerts()] == ["faded"]
    assert "died down" in live.inbox[-1].lines[0]


def test_a_long_history_is_judged_in_windows_and_tells_of_each_complaint_once(monkeypatch):
    monkeypatch.setattr(themes, "MEMORY", 200)
    documents = stream(NOW, 1500, range(640, 720, 4))
    history = [
        themes.Complaint(clock.to_millis(d.time), ref_of(None, d.id), "en", d.text, d)
        for d in documents
    ]
    [whole] = themes.new_complaints(history, Topic("all"))
    for size in (850, 950, 2000):
        [found] = themes.all_new_complaints(iter(history), Topic("all"), size)
        assert found.repeats(whole.reported) and found.finding.resolved_at


def test_a_busy_topic_needs_more_evidence_since_chance_has_more_tries_in_it():
    documents = stream(NOW, 2900, range(2500, 2900, 24))

    def reports(pause):
        history = [
            themes.Complaint(number * pause, ref_of(None, d.id), "en", d.text, d)
            for number, d in enumerate(documents)
        ]
        [found] = themes.new_complaints(history, Topic("all"))
        return int(found.own[-1].document.id)

    assert 2500 < reports(clock.HOUR) < reports(1000)


def test_a_plain_report_is_a_complaint_unless_its_author_is_content(analyser):
    [analysis] = analyser.analyse([Document("They billed me two times.")], Matcher([]))
    neutral = replace(analysis, sp_score=2.4, tags=[])
    assert is_complaint("neutral", neutral, None) and not is_complaint("neutral", neutral, 5)
    assert not is_complaint("neutral", replace(neutral, sp_score=3.5), None)
    assert not is_complaint("positive", neutral, 1)


def test_a_complaint_in_a_topic_and_in_all_is_sent_once(live):
    live.watch(Topic("everything bad", ["bad"]))
    feed(live, stream(live.now, 260, range(200, 260, 4)))
    assert [alert.kind for alert in live.ledger.alerts()] == ["theme", "theme"]
    assert len(live.inbox) == 1


def test_a_complaint_that_brings_a_fall_is_told_by_the_fall(live):
    feed(live, reviews(live.now, (8, 0.2), (1, 0.6)))
    [complaint] = live.alerts("theme")
    assert "leak" in complaint.theme and complaint.echo_of
    assert [notice.alert.kind for notice in live.inbox] == ["polarity"]


def test_its_name_and_quotations_go_with_their_documents(live):
    faulty = range(200, 260, 4)
    feed(live, stream(live.now, 260, faulty))
    [named] = live.ledger.alerts()
    live.record([Deletion(Place("test", n, live.now), None, str(n)) for n in faulty])
    [alert] = live.ledger.alerts()
    assert (alert.theme, alert.quotes, named.theme in alert.summary) == (None, [], False)


def test_its_count_follows_deletions_until_it_is_withdrawn(live):
    faulty = range(200, 260, 4)
    feed(live, stream(live.now, 260, faulty))
    [fired] = live.ledger.alerts()
    api = TestClient(Counter(live.store, live.analyser).app(), base_url="http://127.0.0.1")
    for deleted in (faulty[1:3], faulty):
        live.record([Deletion(Place("test", n, live.now), None, str(n)) for n in deleted])
        listed = api.get("/api/topics/all/documents", params={"alert": fired.id}).json()
        [alert] = live.ledger.alerts()
        assert listed["total"] == alert.after.documents < fired.after.documents
    live.step(clock.DAY)
    assert [each.resolution for each in live.ledger.alerts()] == ["withdrawn"]


def test_praise_does_not_have_the_complaints_read_again(live, monkeypatch):
    feed(live, stream(live.now, 120))
    looks = []
    monkeypatch.setattr(complaints, "new_complaints", lambda *given: looks.append(given) or [])
    for text, expected in (("Good lid", 0), ("Bad lid", 1)):
        feed(live, [Document(text, text, time=clock.to_datetime(live.now))])
        assert len(looks) == expected
