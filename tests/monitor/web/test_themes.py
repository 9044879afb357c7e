"""Themes agree with the documents behind them, through growth, edits and erasure."""

import random
from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.models.themes.reviews import review, reviews
from tests.monitor.alerts.support import WordAnalyser
from tests.monitor.store.support import START
from tests.monitor.web.conftest import Api
from tests.monitor.web.support import Counter, path
from windvane.models.document import Document
from windvane.models.topics.topic import Topic
from windvane.monitor import clock
from windvane.monitor.alerts.ledger import Ledger
from windvane.monitor.alerts.service import AlertService
from windvane.monitor.insight.themes import sorting
from windvane.monitor.insight.themes.sorting import Background, Sorting
from windvane.monitor.tables import themes as stored
from windvane.theming import per_theme

MARCH_12 = "2026-03-12T00:00:00Z"


def documents(texts, day, prefix="", days=10, **more):
    times = (START + timedelta(days=day + days * n / len(texts)) for n in range(len(texts)))
    return [
        Document(text, f"{prefix}{day}-{n}", time=time, **more)
        for n, (text, time) in enumerate(zip(texts, times, strict=True))
    ]


def two_versions():
    """Version 2, from 12 March, adds complaints about the screen."""
    chance = random.Random(0)
    early, late = ([text for _, text in reviews(200, seed)] for seed in (1, 2))
    late += [review("screen", chance, blames=True) for _ in range(120)]
    chance.shuffle(late)
    first = documents(early, 0, fields={"version": "1"}, item="one")
    return first + documents(late, 10, fields={"version": "2"}, item="two")


@pytest.fixture
def filled(counter):
    counter.put(two_versions())


def themes(api, rest="", topic="all", **parameters):
    return api.ask(f"/themes{rest}", topic, **parameters)["themes"]


def about(found, word):
    return next(theme for theme in found if word in theme["name"])


def patch(api, theme, **changes):
    return api.patch(path("all", f"/themes/{theme['id']}"), json=changes)


def total(api, link):
    return api.get(link).json()["total"]


def test_every_figure_opens_exactly_its_documents(api, filled):
    for parameters in ({}, {"from": MARCH_12, "q": "NOT awful"}):
        found = themes(api, **parameters)
        assert len(found) >= 4
        for theme in found:
            assert total(api, theme["link"]) == theme["documents"] == sum(theme["trend"])
            assert total(api, theme["link"] + "&polarity=negative") == theme["negative"]
    screen = about(found, "screen")
    assert screen["balance"] < screen["impact"] < 0
    assert [("screen" in quote["text"]) for quote in screen["quotes"]] == [True] * 3


def test_what_changed_between_ranges_values_and_topics(api, counter, filled):
    for item in ("one", "two"):
        counter.store.topics.put(Topic(item, items=[item]))
    counter.drain()
    for topic, parameters in (
        ("all", {"from": MARCH_12}),
        ("all", {"q": "version:2", "before_q": "version:1"}),
        ("two", {"before_topic": "one"}),
    ):
        first = themes(api, "/changes", topic, **parameters)[0]
        assert "screen" in first["name"] and first["change"]["effect"] < 0
        assert total(api, first["link"]) == first["documents"]
    assert about(themes(api), "screen")["change"]["clear"]
    assert themes(api, "/changes", q="version:1", before_q="version:1") == []
    assert api.get(path("all", "/themes/changes")).status_code == 400


@pytest.fixture
def large(monkeypatch):
    """The limits of what a request sorts, scaled down to these few documents."""
    for name, value in {"_FEW": 20, "_PAGE": 100, "_SMALL": 210}.items():
        monkeypatch.setattr(sorting, name, value)


def test_a_large_range_is_answered_from_a_sample_and_no_change_is_claimed(api, filled, large):
    for _ in range(2):
        answer = api.ask("/themes", "all")
        assert answer["unsorted"] == 420 and {each["change"] for each in answer["themes"]} == {None}
    screen = about(answer["themes"], "screen")
    assert total(api, screen["link"]) == screen["documents"] == round(100 * screen["share"])
    assert themes(api, "/changes", **{"from": MARCH_12}) == []


def test_a_small_range_of_a_large_topic_is_sorted_first_and_a_report_waits(api, filled, large):
    assert api.ask("/themes", "all", to=MARCH_12)["unsorted"] == 0
    assert api.ask("/summary", "all")["themes"]["unsorted"] == 320
    api.get(path("all", "/report.html"))
    assert api.ask("/summary", "all")["themes"]["unsorted"] == 0


def test_in_a_backlog_the_summary_and_the_events_find_no_themes(api, counter, filled, monkeypatch):
    monkeypatch.setattr(sorting, "_BACKLOG", 0)
    api.ask("/events", "all")
    assert api.ask("/summary", "all")["themes"]["unsorted"] == 520
    assert not stored.load(counter.store.redis, 0).fitting


def test_the_summary_leaves_new_long_texts_to_the_background(api, counter, filled, monkeypatch):
    monkeypatch.setattr(sorting, "_LIGHT", 1000)
    assert api.ask("/summary", "all")["themes"]["unsorted"] == 0
    counter.put(documents([text for _, text in reviews(300, 3)], 20))
    assert api.ask("/summary", "all")["themes"]["unsorted"] == 300
    assert api.ask("/themes", "all")["unsorted"] == 0


def test_text_that_expired_unread_does_not_make_themes_seem_to_grow(api, counter):
    counter.put(documents([text for _, text in reviews(200, 1)], 0))
    counter.sweep(keep_text=1, after_days=1)
    counter.put(documents([text for _, text in reviews(200, 2)], 10))
    assert themes(api) and themes(api, "/changes", **{"from": MARCH_12}) == []


def test_an_event_is_dated_when_it_began_and_named_by_its_theme(api, counter):
    chance = random.Random(0)
    calm = [review(chance.choice(["price", "delivery"]), chance, blames=False) for _ in range(400)]
    angry = [review("screen", chance, blames=True) for _ in range(200)]
    counter.put([*documents(calm[:200], 0), *documents(calm[200:], 10), *documents(angry, 10, "a")])
    [event] = [each for each in api.ask("/events", "all", step="day") if each["reason"] == "fall"]
    assert (event["start"], event["named_by"]) == (MARCH_12, "theme")
    assert "screen" in event["name"]
    during = {"from": event["start"], "to": event["end"]}
    assert api.ask("/documents", "all", **during)["total"] == event["documents"]


def test_an_event_in_a_months_bar_is_dated_to_its_day(api, counter):
    chance = random.Random(0)
    calm = [review("price", chance, blames=False) for _ in range(200)]
    angry = [review("screen", chance, blames=True) for _ in range(120)]
    counter.put([*documents(calm, -100, days=115), *documents(angry, 15, days=12)])
    [event] = [each for each in api.ask("/events", "all", step="month") if each["reason"] == "fall"]
    assert (event["start"], event["documents"]) == ("2026-03-17T00:00:00Z", 120)


def test_an_open_range_is_cut_where_opinion_moved_and_says_so(api, counter, filled):
    counter.put(documents([review("screen", random.Random(n), blames=True) for n in range(9)], 150))
    answer = api.ask("/themes", "all")
    assert answer["before"]["end"] == answer["after"]["start"] < "2026-03-13"
    assert answer["before"]["documents"] + answer["after"]["documents"] == answer["documents"]
    assert answer["before"]["balance"] > answer["after"]["balance"]
    assert about(answer["themes"], "screen")["change"]["clear"]
    assert api.ask("/themes", "all", **{"from": "1000-01-01", "to": "2100-01-01"})["themes"]


def test_top_problems_are_faults_and_count_against_the_whole_balance(api, counter, filled):
    faults = [f"The screen crashes and freezes, error {n}." for n in range(12)]
    beside = [f"The price is a bargain. It crashes at start, error {n}." for n in range(12)]
    counter.put(documents(faults + beside, 25))
    late = {"from": "2026-03-20T00:00:00Z", "tag": "problem"}
    found = themes(api, **late)
    assert about(found, "screen")["impact"] < 0
    assert not any("bargain" in quote["text"] for theme in found for quote in theme["quotes"])


def test_a_quotation_is_on_its_documents_side_and_bears_the_tag_asked_for(api, counter, filled):
    rant = "Terrible, awful, the worst. I hate it, useless rubbish. The battery life is great."
    asking = [
        "Please add a bigger battery.",
        "The battery drains in an hour. Please add an option.",
    ]
    counter.put(documents([rant, *asking], 25))
    late = {"from": "2026-03-25T00:00:00Z"}
    assert "great" not in about(themes(api, **late), "battery")["quotes"][0]["text"]
    [quote] = about(themes(api, tag="request", **late), "battery")["quotes"]
    assert quote["text"] == asking[0]


def test_a_theme_is_led_by_a_passage_on_its_side_however_untypical(store):
    blame = "BAD: THE SCREEN IS TOO DIM 😡😡😡"

    class Sparing(WordAnalyser):
        def _analyse(self, document, matches):
            analysis = super()._analyse(document, matches)
            analysis.sentences[0].score *= document.text == blame
            return analysis

    chance, counter = random.Random(0), Counter(store, Sparing())
    subjects = ["screen"] * 25 + ["price", "delivery", "battery"] * 40
    counter.put(documents([blame, *(f"Bad: {review(s, chance)}" for s in subjects)], 0))
    api = Api(counter.app(), base_url="http://127.0.0.1")
    assert about(themes(api), "screen")["quotes"][0]["text"] == blame


def test_the_service_finds_the_themes_that_the_command_finds(api, counter):
    """The name of the main item is no theme, in either."""
    texts = [f"{text} {n}" for n, (_, text) in enumerate(reviews(300))]
    given = documents(texts, 0, item="Touch Screen")
    counter.put(given[::-1])
    expected = per_theme(given, [], counter.analyser)
    assert {t["name"]: t["documents"] for t in themes(api)} == {
        row.theme: row.documents for row in expected
    }


def test_edits_hold_when_the_themes_are_found_again(api, counter, filled):
    before = themes(api)
    screen, price, delivery, battery = (
        about(before, word) for word in ("screen", "price", "delivery", "battery")
    )
    assert patch(api, screen, name=price["name"]).status_code == 400
    assert patch(api, screen, into=screen["id"]).status_code == 400
    assert patch(api, {"id": 999}, pinned=True).status_code == 400
    patch(api, screen, name="<b>Display</b>")
    patch(api, price, into=screen["id"])
    patch(api, delivery, pinned=True)
    patch(api, battery, hidden=True)
    fitting = stored.load(counter.store.redis, 0).fitting
    counter.put(documents([text for _, text in reviews(200, 3)], 20))

    answer = api.ask("/themes", "all")
    assert stored.load(counter.store.redis, 0).fitting > fitting
    pinned, merged = answer["themes"][:2]
    assert (pinned["id"], pinned["name"]) == (delivery["id"], delivery["name"])
    assert merged["name"] == "<b>Display</b>"
    assert total(api, merged["link"]) == merged["documents"]
    assert merged["documents"] > screen["documents"] + price["documents"]
    aside = {each["id"]: each["into"] for each in answer["set_aside"]}
    assert aside == {price["id"]: screen["id"], battery["id"]: None}
    assert "&lt;b&gt;Display" in api.get(path("all", "/report.html")).text

    patch(api, price, into=None)
    assert about(themes(api), "price")["id"] == price["id"]


def test_a_pinned_theme_is_watched_like_a_topic(api, counter):
    """Opinion of the battery falls as that of the price rises, so the topic's is steady."""
    chance = random.Random(0)
    for day, blamed in ((0, "price"), (10, "battery")):
        subjects = ["battery", "price"] * 100
        counter.put(documents([review(s, chance, blames=s == blamed) for s in subjects], day))
    battery, service = about(themes(api), "battery"), AlertService(counter.store, {}, "http://w")

    def alerts():
        themes(api)
        service.pinned.step(clock.now())
        while service.step(clock.now()):
            pass
        return Ledger(counter.store).alerts()[::-1]

    assert alerts() == []
    patch(api, battery, pinned=True)
    [fall] = alerts()
    assert (fall.kind, fall.direction, fall.theme_id) == ("polarity", "down", battery["id"])
    assert f"“{battery['name']}” fell" in fall.summary
    assert all("battery" in quote.text.lower() for quote in fall.quotes) and fall.quotes
    opened = parse_qs(urlsplit(fall.link).query)
    assert api.ask("/documents", *opened.pop("topic"), **opened)["total"] == fall.after.documents

    texts = [review("battery", chance, blames=True) for _ in range(70)]
    counter.put(documents(texts, 20, days=0.5))
    patch(api, battery, name="Power")
    same, surge = (alert for alert in alerts() if alert.theme_id)
    assert (same.id, surge.kind) == (fall.id, "volume")
    assert "“Power”" in same.summary and "“Power” surged" in surge.summary
    patch(api, battery, pinned=False)
    assert not any(alert.theme_id for alert in alerts())


def test_an_erased_authors_words_leave_the_names(api, counter, filled):
    texts = [f"The zorblat hinge squeaks {when}" for when in ("daily", "loudly", "again", "now")]
    texts += [f"{verdict} zorblat hinge" for verdict in ("Wobbly", "Rusty", "Stiff", "Noisy")]
    counter.put(documents(texts * 2, 3, "z", author="ann"))
    hinge = about(themes(api), "hinge")
    patch(api, hinge, name=hinge["name"])  # as the dashboard's form does, if it is left as it is
    assert api.delete("/api/documents", params={"author": "ann"}).status_code < 300
    counter.drain()
    assert "hinge" not in repr(stored.load(counter.store.redis, 0))
    assert "zorblat" not in api.get(path("all", "/themes")).text


def test_a_topic_that_was_asked_about_is_kept_sorted(api, counter, filled):
    themes(api)
    counter.put(documents(["The battery drains in an hour."], 25))
    background, watched = Background(counter.store), counter.store.topics.current().by_name["all"]
    assert background.step()
    while background.step():
        pass
    assert not Sorting(counter.store, watched).step()


def test_a_topic_with_few_documents_or_none_has_no_themes(api, counter):
    assert themes(api, topic="Acme") == []
    counter.put(documents(["Acme is good", "The Acme lid leaks"], 0))
    assert themes(api, topic="Acme") == []
    assert api.get(path("Acme", "/documents"), params={"theme": 1}).status_code == 400
