"""The API as a whole: its description, its refusals, and the routes that hold no opinion."""

import json
import re

import pytest

from tests.feed_states import save_state
from tests.monitor.store.support import document
from tests.monitor.web.support import HOSTILE_TOPIC, path
from windvane.models.topics.feed import Feed
from windvane.monitor.limits import MAX_BODY_BYTES
from windvane.monitor.tables import feeds
from windvane.monitor.tables.feed_status import FeedState


def test_openapi_describes_every_answer_and_every_body(api):
    spec = api.get("/openapi.json").json()
    referred = set(re.findall(r'"#/components/schemas/([^"]+)"', json.dumps(spec)))
    assert referred == set(spec["components"]["schemas"])
    for address, methods in spec["paths"].items():
        for method, operation in methods.items():
            for status, answer in operation["responses"].items():
                if status in ("200", "202"):
                    [content] = answer["content"].values()
                    assert content["schema"], (method, address)
            if method in ("put", "post") and not re.search("alerts|backup|rescore|poll", address):
                assert operation["requestBody"]["content"], (method, address)
    promised = {"documents", "reprints", "non_supportive", "opinion_score", "mean_sp_score"}
    assert promised <= set(spec["components"]["schemas"]["TopicFigures"]["required"])


def test_every_question_has_an_answer_on_an_empty_topic_of_any_name(api):
    assert api.put(path(HOSTILE_TOPIC), json={"concepts": ["x"]}).status_code == 201
    assert api.put(path(HOSTILE_TOPIC), json={"concepts": ["y"]}).status_code == 200
    addresses = [a for a in api.get("/openapi.json").json()["paths"] if a.count("{") == 1]
    for rest in (a.partition("{name}")[2] for a in addresses if "/topics/{name}" in a):
        queries = ["", "?kind=news&from=0001-01-01&to=9999-12-31"]
        for query in {"/watch": [""], "/themes/changes": ["?from=2026-03-02"]}.get(rest, queries):
            assert api.get(path(HOSTILE_TOPIC, rest + query)).status_code == 200, rest
        assert api.get(path("unknown", rest)).status_code == 404


def test_the_first_and_last_dates_mean_any_time_in_any_zone(api, counter):
    counter.put([document(1)])
    for zone in ("Asia/Shanghai", "America/New_York"):
        query = {"from": "0001-01-01", "to": "9999-12-31T23:59:59", "tz": zone}
        assert api.ask("/outline", **query)["figures"]["documents"] == 1
        for address in (path("Acme", "/report.html"), "/api/overview", "/api/alerts"):
            assert api.get(address, params=query).status_code == 200


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("/timeline?tz=Mars/Olympus", "tz"),
        ("/timeline?tz=../../x", "tz"),
        ("/timeline?step=15m", "step"),
        ("/timeline?from=yesterday", "yesterday"),
        ("/timeline?from=2026-03-02&to=2026-03-01", "later"),
        ("/documents?cursor=abc", "cursor"),
        ("/documents?polarity=happy", "polarity"),
        ("/documents?limit=100000", "limit"),
        ("/documents/xyz", "ref"),
        ("?sorce=shop", "did you mean `source`"),
        ("/timeline?depth=5", "unknown parameter `depth`"),
        ("?from=2026-03-02&from=2026-03-01", "one value"),
        ("?stars=1&stars=6", "stars"),
        ("?q=(ads", "position"),
        ("?q=autor:ada", "did you mean `author`"),
        ("?q=rating:1", "did you mean `stars`"),
        ("?q=评分:1", "did you mean `stars`"),
        ("/by/product", "did you mean `item`"),
        ("/documents.csv?from=2026-03-02&to=2026-03-02", "`to` is not included"),
        ("/by/itm", "did you mean `item`"),
    ],
)
def test_a_wrong_question_is_refused_with_its_cause(api, counter, rest, cause):
    counter.put([document(1), document(2, minutes=-1_000_000)])
    answer = api.get(path("Acme", rest))
    assert answer.status_code == 400 and cause in answer.json()["detail"]


def test_a_file_as_excel_saves_it_counts_once_and_its_bad_rows_are_named(api):
    rows = (
        "评论内容,时间\n这个水壶质量很好，我非常喜欢,2026/3/2\n客服态度太差了，再也不买了,不知道\n"
    )
    for _ in range(2):
        answer = api.post("/api/files?name=导出.csv", content=rows.encode("gb18030"))
        assert answer.status_code == 202
        assert (answer.json()["accepted"], answer.json()["rejected"][0]["line"]) == (1, 3)
    assert api.ask("", "all")["documents"] == 1
    assert len(api.get("/api/rejected").json()) == 1


def test_a_reply_lists_what_was_left_out(api):
    assert api.post("/api/documents", json={"text": "a", "autor": "b"}).json()["ignored"] == [
        "autor"
    ]
    answer = api.post("/api/files?name=a.csv&field=Version", content=b"text,Version,Phone\na,1,2")
    assert answer.json()["ignored"] == ["Phone"]


def test_a_dead_feed_shows_without_its_address(api, store):
    feed = Feed("https://news.example/rss?key=secret")
    feeds.set_feeds(store.redis, [feed])
    save_state(store.redis, feed, FeedState(polled=1, failures=3, error="HTTP 404"))
    listed, metrics = api.get("/api/feeds"), api.get("/metrics").text
    assert listed.json()[0]["health"] == "dead"
    assert 'windvane_feeds{feed="news.example/rss",health="dead"} 1' in metrics
    assert "secret" not in listed.text + metrics


@pytest.mark.parametrize("send", [bytes, lambda body: iter([body])], ids=["whole", "in chunks"])
def test_a_body_past_the_limit_is_refused_whole(api, send):
    answer = api.post("/api/documents", content=send(bytes(MAX_BODY_BYTES + 1)))
    assert (answer.status_code, "32 MB" in answer.text) == (413, True)
