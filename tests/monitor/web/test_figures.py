"""Timelines, filters, rankings and events agree with the documents behind them."""

import random
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.monitor.store.support import BLAME, PRAISE, START, TEXTS, document
from windvane.models.topics.topic import Topic
from windvane.monitor.archive.opinions import BREAKDOWNS
from windvane.monitor.clock import DAY, QUARTER, Span, to_datetime
from windvane.monitor.insight import periods, turns

COUNTS = ["documents", "positive", "negative", "neutral", "unscored", "reprints", "supportive"]
ZONES = ["UTC", "Asia/Kathmandu", "America/Sao_Paulo", "Australia/Lord_Howe", "Europe/London"]
MINUTES_A_DAY = 24 * 60


@pytest.fixture
def mixed(counter):
    choose = random.Random(1).choice
    counter.put(
        [
            document(
                n,
                choose(TEXTS),
                minutes=n * 23,
                kind=choose(["review", "review", "news"]),
                item=choose(["kettle", "toaster", None]),
                source=choose(["shop", "论坛"]),
                stars=choose([None, 1, 4.5]),
                author=choose(["ada", "o'neil\\", None]),
            )
            for n in range(300)
        ]
    )


@given(
    st.integers(1_400_000_000_000, 1_800_000_000_000),
    st.integers(1, 90),
    st.sampled_from(list(periods.LENGTHS)),
    st.sampled_from(ZONES).map(ZoneInfo),
)
def test_periods_tile_any_span_on_the_zones_own_calendar(start, count, step, zone):
    span = Span(start, start + count * periods.LENGTHS[step])
    edges = periods.edges(span, step, zone)
    assert edges[0] <= span.start < edges[1] and edges[-2] < span.end <= edges[-1]
    assert all(a < b and a % QUARTER == 0 for a, b in pairwise(edges))
    if step == "day":
        days = [to_datetime(edge).astimezone(zone).date() for edge in edges]
        eves = [to_datetime(edge - 1).astimezone(zone).date() for edge in edges]
        assert eves[1:] == days[:-1] and len(set(days)) == len(days)


@pytest.mark.parametrize(
    "asked",
    [
        {},
        {"tz": "Asia/Kathmandu", "step": "day"},
        {"from": "2026-03-02T07:07:07Z", "to": "2026-03-05T01:01:00+08:00"},
        {"kind": "news", "step": "hour"},
        {"item": "kettle", "source": "论坛", "lang": "zh"},
        {"polarity": "negative", "from": "2026-03-03"},
        {"stance": "non-supportive"},
        {"stars": 5},
        {"q": "(terrible OR 漏水) NOT stars:1", "from": "2026-03-02T07:07:07Z"},
    ],
)
def test_a_figure_is_the_sum_of_its_timeline_and_the_length_of_its_list(api, mixed, asked):
    buckets = api.ask("/timeline", "all", **asked)["buckets"]
    asked = {name: value for name, value in asked.items() if name != "step"}
    figures = api.ask("", "all", **asked)
    assert figures["documents"] > 0
    assert {name: sum(b[name] for b in buckets) for name in COUNTS} == {
        name: figures[name] for name in COUNTS
    }
    listed = api.every_document("all", limit=70, **asked)
    assert len({each["ref"] for each in listed}) == len(listed) == figures["documents"]
    assert sum(each["polarity"] == "negative" for each in listed) == figures["negative"]


def test_a_bar_of_a_histogram_lists_as_many_documents(api, mixed):
    figures = api.ask("", "all")
    for name, bars in (("sp", figures["sp_histogram"]), ("stars", figures["stars_histogram"])):
        assert [api.ask("/documents", "all", **{name: n})["total"] for n in range(1, 6)] == bars


def test_days_follow_the_time_zone(api, counter):
    counter.put([document(1, minutes=15 * 60), document(2, minutes=17 * 60)])
    days = api.ask("/timeline", step="day", tz="Asia/Taipei")["buckets"]
    assert [(day["start"], day["documents"]) for day in days] == [
        ("2026-03-02T00:00:00+08:00", 1),
        ("2026-03-03T00:00:00+08:00", 1),
    ]
    assert api.ask(tz="Asia/Taipei", **{"from": "2026-03-03"})["documents"] == 1


def test_a_repeated_filter_means_either_value(api, mixed):
    ones, fives = (api.ask("", "all", stars=n)["documents"] for n in (1, 5))
    assert api.ask("", "all", stars=[1, 5])["documents"] == ones + fives > max(ones, fives)
    assert api.ask("", "all", source=["shop", "论坛"])["documents"] == 300


def test_a_custom_field_filters_breaks_down_and_exports(api, counter):
    versions = [("5.1", PRAISE)] * 12 + [("5.10", BLAME)] * 11 + [(6.0, PRAISE), ("it's", BLAME)]
    counter.put(
        [document(n, text, n, fields={"version": v}) for n, (v, text) in enumerate(versions)]
        + [document("none")]
    )
    values = api.ask("/by/version")["values"]
    assert [(each["value"], each["documents"], each["balance"]) for each in values] == [
        ("5.1", 12, 1),
        ("5.10", 11, -1),
        ("6", 1, None),
        ("it's", 1, None),
    ]
    for each in values:
        assert api.ask("/documents", version=each["value"])["total"] == each["documents"]
    assert api.ask(q="version:5.10 terrible")["documents"] == 11
    assert api.ask("/summary")["breakdowns"][0]["values"] == values
    assert api.get("/api/topics/Acme/documents.csv").text.splitlines()[0].endswith('"version"')


@pytest.mark.parametrize("field", BREAKDOWNS)
def test_each_value_of_a_breakdown_has_the_figures_of_its_filter(api, mixed, field):
    values = api.ask(f"/by/{field}", "all")["values"]
    assert values or field == "tag"
    for each in values:
        figures = api.ask("", "all", **{field: each["value"]})
        assert [each[name] for name in COUNTS] == [figures[name] for name in COUNTS]


def test_a_holder_in_both_scripts_is_one_and_keeps_the_usual_one(api, counter):
    texts = ["鄭凱文表示，這個方案非常糟糕。"] * 2 + ["郑凯文表示，这个方案非常糟糕。"]
    counter.put([document(n, text, minutes=60 * n) for n, text in enumerate(texts)])
    [holder] = api.ask("/holders", "all")["holders"]
    assert (holder["holder"], holder["supportive"] + holder["non_supportive"]) == ("鄭凱文", 3)
    assert api.ask("/documents", "all", holder="郑凯文")["total"] == 3


def test_holders_are_the_same_with_and_without_a_filter(api, counter):
    news = "Mara Quill said that Acme is excellent. Tom Brandt said that Acme is terrible."
    counter.put([document(1, news, kind="news"), document(2, PRAISE, minutes=600)])
    holders = api.ask("/holders")["holders"]
    stances = {each["holder"]: each["score"] > 0 for each in holders}
    assert stances == {"Mara Quill": True, "Tom Brandt": False}
    assert api.ask("/holders", kind="news")["holders"] == holders
    assert api.ask("/holders", kind="review")["holders"] == []
    assert [each["id"] for each in api.every_document(holder="tom brandt")] == ["1"]
    assert len(api.every_document(holder="Tom Brandt", stance="non-supportive")) == 1
    assert api.every_document(holder="Tom Brandt", stance="supportive") == []


def test_a_holders_evidence_is_their_own_words(api, counter):
    news = "Mara Quill said that Acme is excellent. Tom Brandt said that Acme is terrible. "
    counter.put([document(1, f"{news}Ines Lind called Acme a vile disgrace.", kind="news")])
    sides = api.ask("/evidence", holder="tom brandt")
    assert [each["holder"] for each in sides["non_supportive"]] == ["Tom Brandt"]
    assert (sides["supportive"], sides["supportive_documents"]) == ([], 0)


@pytest.mark.parametrize("topic", ["Acme", "all"])
def test_joint_speakers_are_each_listed_and_quoted(api, counter, topic):
    counter.put([document(1, "Mara Quill and Tom Brandt said Acme is terrible.", kind="news")])
    listed = [
        (one["holder"], one["non_supportive"]) for one in api.ask("/holders", topic)["holders"]
    ]
    assert listed == [("Mara Quill", 1), ("Tom Brandt", 1)]
    [quoted] = api.ask("/evidence", topic, holder="Tom Brandt")["non_supportive"]
    assert (quoted["holder"], quoted["co_holders"]) == ("Mara Quill", ["Tom Brandt"])


def test_a_summary_has_the_holders_of_news_alone(api, counter):
    names = ["Mara Quill", "Tom Brandt", "Ines Lind", "Ines Lind"]
    counter.put(
        [
            document(n, f"{name} said that Acme is terrible.", kind="review" if n else "news")
            for n, name in enumerate(names)
        ]
    )
    shown = api.ask("/summary")["holders"]
    assert [each["holder"] for each in shown["holders"]] == ["Mara Quill"]
    assert (shown["total"], api.ask("/holders")["total"]) == (1, 3)


def test_a_side_and_a_holder_count_a_document_once_whatever_its_passages(api, counter):
    text = "Mara Quill said that Acme is terrible. Mara Quill said that Acme is awful."
    counter.put([document(1, text, kind="news")])
    [holder] = api.ask("/holders")["holders"]
    assert (holder["non_supportive"], holder["non_supportive_documents"]) == (2, 1)
    assert api.ask("/evidence")["non_supportive_documents"] == 1


def test_a_report_gives_no_mean_of_a_few_reviews_and_names_its_filters(api, counter):
    counter.put([document(n, PRAISE, kind="news" if n else "review") for n in range(12)])
    page = api.get("/api/topics/Acme/report.html", params={"locale": "zh", "lang": "en"}).text
    assert "语言: 英文" in page and "100%" in page and "SP 评分" not in page


def test_rankings_find_the_best_the_worst_and_the_moving_and_leave_out_thin_data(api, counter):
    def text(item, n):
        return BLAME if item == "bad" or (item == "slipping" and n >= 20) else PRAISE

    counter.put(
        [
            document(f"{item}{n}", text(item, n), minutes=60 * n, item=item)
            for item, count in {"good": 41, "bad": 40, "slipping": 40, "new": 3}.items()
            for n in range(count)
        ]
    )
    ranking = api.ask("/items")
    names = {key: [each["name"] for each in ranking[key]] for key in ("best", "worst", "moving")}
    assert names == {
        "best": ["good", "slipping", "bad"],
        "worst": ["bad", "slipping", "good"],
        "moving": ["slipping"],
    }
    assert ranking["moving"][0]["change"] < -1.5
    assert (ranking["busiest"][-1]["name"], ranking["busiest"][-1]["balance"]) == ("new", None)


def test_events_are_named_by_a_headline_or_else_a_theme(api, counter):
    texts = {5: "The Acme lid leaks, which is terrible.", 14: BLAME}
    counter.put(
        [
            document(f"{day}-{n}", texts.get(day, PRAISE), minutes=day * MINUTES_A_DAY + n)
            for day in range(20)
            for n in range(20)
        ]
        + [document("n", BLAME, 14 * MINUTES_A_DAY, kind="news", title="Acme recalls kettles")]
    )
    first, second = api.ask("/events", step="day")
    assert (first["reason"], first["named_by"], first["start"][:10]) == (
        "fall",
        "theme",
        "2026-03-07",
    )
    assert first["name"] in texts[5]
    assert (second["name"], second["named_by"]) == ("Acme recalls kettles", "headline")


def test_a_steady_topic_has_no_events(api, counter):
    choose = random.Random(2).choice
    counter.put([document(n, choose([PRAISE, PRAISE, BLAME]), minutes=n * 60) for n in range(480)])
    assert api.ask("/events", step="day") == []


def test_a_comparison_shares_its_periods_and_its_voice(api, counter, store):
    store.topics.put(Topic("Zenith", ["Zenith"]))
    counter.put([document(n, minutes=n) for n in range(3)])
    counter.put([document("z", "Zenith is awful.", minutes=2 * MINUTES_A_DAY)])
    found = api.get("/api/compare", params={"topic": ["Acme", "Zenith"], "step": "day"}).json()
    assert len(found["edges"]) == 4
    assert [(t["share"], [b["documents"] for b in t["buckets"]]) for t in found["topics"]] == [
        (0.75, [3, 0, 0]),
        (0.25, [0, 0, 1]),
    ]


def test_the_overview_puts_a_fall_first(api, counter, store):
    store.topics.put(Topic("Zenith", ["Zenith"]))
    today = (datetime.now(UTC) - timedelta(hours=2) - START) // timedelta(minutes=1)
    zenith = {0: "Zenith is terrible and awful.", 1: "Zenith is wonderful."}
    counter.put(
        [
            document(f"{name}{ago}-{n}", text, minutes=today - ago * MINUTES_A_DAY - n)
            for ago in (0, 1)
            for name, text, count in (("a", PRAISE, 200), ("z", zenith[ago], 15))
            for n in range(count)
        ]
    )
    topics = api.get("/api/overview?period=24h").json()["topics"]
    fallen = next(topic for topic in topics if topic["name"] == "Zenith")
    assert (fallen["moved"], fallen["before"]["balance"], sum(fallen["volumes"])) == ("down", 1, 15)
    assert (topics[-1]["name"], topics[-1]["moved"]) == ("Acme", None)


def test_the_overview_of_old_documents_is_not_empty(api, counter):
    counter.put([document(n, minutes=-3000 * MINUTES_A_DAY + n * DAY // 60_000) for n in range(40)])
    found = api.get("/api/overview").json()
    assert found["period"] == "all"
    assert [(t["figures"]["documents"], sum(t["volumes"])) for t in found["topics"]] == [
        (40, 40)
    ] * 2


def test_a_persons_spellings_count_together_and_open_together(api, counter):
    names = ["Mara Quill", "Mara Quill", "Mara J. Quill", "Quill"]
    texts = [f"{name} said that Acme is terrible." for name in names]
    counter.put([document(n, text, kind="news") for n, text in enumerate(texts)])
    [holder] = api.ask("/holders")["holders"]
    assert (holder["holder"], holder["non_supportive"]) == ("Mara Quill", 4)
    assert api.ask("/documents", holder="Mara Quill", stance="non-supportive")["total"] == 4


def history(counter, *shares, name="Acme", start=0):
    """A day of 40 documents for each negative share."""
    counter.put(
        [
            document(
                f"{name}{day}-{n}",
                (BLAME if n < 40 * share else PRAISE).replace("Acme", name),
                minutes=(start + day) * MINUTES_A_DAY + 30 * n,
            )
            for day, share in enumerate(shares)
            for n in range(40)
        ]
    )


def test_the_overview_of_history_says_which_topic_got_worse_and_since_when(api, counter, store):
    store.topics.put(Topic("Zenith", ["Zenith"]))
    history(counter, *[0.25] * 6, *[0.75] * 4)
    history(counter, *[0.25] * 12, name="Zenith", start=-3000)
    acme, *others = api.get("/api/overview").json()["topics"]
    turn = acme["turn"]
    assert (acme["name"], acme["moved"], turn["since"][:10]) == ("Acme", "down", "2026-03-08")
    assert acme["balances"] == [0.5] * 6 + [-0.5] * 4
    assert [each["turn"] for each in others] == [None, None]
    earlier = api.ask("/outline", to=turn["since"], **{"from": turn["start"]})
    later = api.ask("/outline", **{"from": turn["since"]})
    assert (earlier["balance"], later["balance"]) == (turn["before"], turn["after"])
    assert later["figures"]["documents"] == turn["documents"] == 160


def test_a_topics_rise_does_not_hide_a_fall_of_the_whole(api, counter):
    history(counter, 0.8, 0.8, 0.2, 0.2, start=-9)
    history(counter, *[0.1] * 8, *[0.9] * 8, name="Other")
    found = {each["name"]: each["moved"] for each in api.get("/api/overview").json()["topics"]}
    assert found == {"all": "down", "Acme": "up"}


def test_a_fall_that_has_passed_is_told_with_its_recovery_but_for_dates_that_end_in_it(
    api, counter
):
    history(counter, *[0.1] * 8, *[0.9] * 8, *[0.1] * 2)
    now = api.get("/api/overview").json()["topics"][0]["turn"]
    assert (now["direction"], now["recovery"]["since"][:10]) == ("down", "2026-03-18")
    dates = {"from": "2026-03-07", "to": "2026-03-15", "tz": "Asia/Kathmandu"}
    then = api.get("/api/overview", params=dates).json()["topics"][0]
    assert (then["turn"]["direction"], then["turn"]["since"][:10]) == ("down", "2026-03-10")
    assert then["turn"]["recovery"] is None
    assert sum(then["volumes"]) == then["figures"]["documents"] == api.ask(**dates)["documents"]


def test_no_balance_is_drawn_over_a_period_without_documents(api, counter):
    history(counter, 0, 0)
    history(counter, 1, start=3, name="Acme again")
    assert api.ask("/timeline", step="day")["line"] == [1, 1, None, -1]


def test_a_new_fall_is_told_before_an_older_and_clearer_rise(api, counter):
    history(counter, *[0.9] * 8, *[0.1] * 8, 0.5)
    turn = api.get("/api/overview").json()["topics"][0]["turn"]
    assert (turn["direction"], turn["before"], turn["after"]) == ("down", 0.8, 0)


@pytest.mark.parametrize(("last", "recovered"), [(0.7, False), (0.2, True)])
def test_a_slight_rise_after_a_fall_is_no_recovery(last, recovered):
    shares = np.array([0.1] * 20 + [0.7] * 10 + [0.9] * 10 + [last] * 2)
    counts = (np.column_stack([1 - shares, shares, 0 * shares]) * 1000).astype(int)
    found = turns.turn(np.arange(len(counts)) * DAY, counts, 0)
    assert (found.since, bool(found.recovery)) == (to_datetime(20 * DAY), recovered)
