"""Evidence, search, corrections, exports and previews: all that shows users' own text."""

import csv
import io
import json
from html.parser import HTMLParser

import pytest

from tests.monitor.store.support import BLAME, COMPLAINT, PRAISE, document
from tests.monitor.web.support import HOSTILE, HOSTILE_TOPIC, path
from windvane.models.topics.topic import Topic


def marked(excerpt):
    return [excerpt["text"][word["start"] : word["end"]] for word in excerpt["words"]]


def exported(api, topic="all", **parameters):
    content = api.get(path(topic, "/documents.csv"), params=parameters).content
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize("topic", ["Acme", "all"])
def test_evidence_is_ranked_marked_and_free_of_near_repeats(api, counter, topic):
    texts = [
        PRAISE,
        PRAISE.upper(),
        PRAISE + "!!",
        "😀😀 I think that Acme is an excellent product.",
        BLAME,
    ]
    counter.put([document(n, text) for n, text in enumerate(texts)])
    sides = api.ask("/evidence", topic)
    scores = [quote["score"] for quote in sides["supportive"]]
    assert scores == sorted(scores, reverse=True)
    assert sum("wonderful" in quote["text"].lower() for quote in sides["supportive"]) == 1
    [emoji] = [quote for quote in sides["supportive"] if "excellent" in quote["text"]]
    assert "excellent" in marked(emoji)
    assert texts[3][emoji["start"] : emoji["end"]] == emoji["text"]
    assert {"terrible", "hate"} & set(marked(sides["non_supportive"][0]))


def test_a_negator_is_marked_with_its_word(api, counter):
    text = "It came today. Acme is not good."
    counter.put([document(1, text)])
    assert marked(api.ask("/evidence")["non_supportive"][0])[-2:] == ["not", "good"]
    [tried] = api.post("/api/score?explain=true&negators=true", json={"text": text}).json()
    assert marked({"text": text, **tried["sentences"][1]})[-2:] == ["not", "good"]


def test_a_passage_with_substance_is_quoted_before_a_bare_verdict(api, counter):
    reason = "The handle feels good and the kettle is easy to clean."
    bare = ["Excellent, wonderful!!", "非常满意，太棒了", "Love it, perfect!"]
    bare += ["Very very very very very very very good", "What a lovely thing to have around 😍😍😍"]
    counter.put([document(n, text) for n, text in enumerate([*bare * 4, reason])])
    assert [quote["text"] for quote in api.ask("/evidence", "all", limit=1)["supportive"]] == [
        reason
    ]
    assert len(api.ask("/evidence", "all")["supportive"]) == 6


def test_a_reprint_is_quoted_once_with_its_reach(api, counter):
    counter.put([document(n, COMPLAINT, minutes=n) for n in range(3)])
    [quote] = api.ask("/evidence")["non_supportive"]
    assert (quote["document"]["id"], quote["document"]["reach"]) == ("0", 3)


def test_search_ignores_case_and_script_and_shows_the_place(api, counter):
    counter.put(
        [
            document(1, "Fine. " * 200 + "這個水壺 LEAKS badly."),
            document(2),
            document(3, title="水壶"),
        ]
    )
    assert {each["id"] for each in api.every_document("all", q="水壶")} == {"1", "3"}
    [found] = api.every_document("all", q='"这个水壶 leaks"')
    assert found["excerpt"]["text"][slice(*found["found"])] == "這個水壺 LEAKS"
    whole = api.ask(f"/documents/{found['ref']}", "all")["excerpt"]
    assert whole["text"].startswith("Fine.") and not whole["cut_before"]


def test_a_search_finds_whole_words_and_has_an_exact_total(api, counter):
    counter.put([document(n, "Too many ads." if n % 9 else "Threads", n) for n in range(45)])
    page = api.ask("/documents", "all", q="ads", limit=3)
    assert (len(page["documents"]), page["total"]) == (3, 40)
    assert api.ask("/documents", "all", q="*ads*")["total"] == 45
    assert api.ask("/documents", "all", q='"\'); DROP TABLE opinions; --"')["total"] == 0


def test_documents_rank_by_their_signed_score_across_pages(api, counter):
    texts = [PRAISE, BLAME, "Acme is fine.", "Acme is bad."]
    counter.put([document(n, texts[n % 4]) for n in range(22)])
    scores = [each["score"] for each in api.every_document(order="negative", limit=4)]
    assert len(scores) == 22 and scores == sorted(scores) and scores[0] < 0 < scores[-1]


def test_a_correction_moves_the_tables_survives_a_replay_and_exports(api, counter):
    counter.put([document(1)])
    [listed] = api.every_document()
    verdict = path("Acme", f"/documents/{listed['ref']}/verdict")
    assert api.put(verdict, json={"polarity": "negative"}).json()["correction"] == "negative"
    counter.put([document(1)])
    assert (api.ask()["negative"], api.ask("", "all")["negative"]) == (1, 0)
    assert api.ask("/evidence")["supportive"] == []
    row = json.loads(api.get("/api/corrections.jsonl").text)
    assert row == {"text": PRAISE, "label": "negative", "target": "Acme"}
    assert api.put(verdict, json={"polarity": None}).json()["polarity"] == "positive"
    assert api.get("/api/corrections.jsonl").text == ""


def test_the_export_is_complete_and_holds_no_formula(api, counter):
    awkward = ['=HYPERLINK("x")', "+1 great", "-", "@cmd", " =1", "好评，\n“真的”, a;=b"]
    counter.put([document(n, text, item="=2+2", minutes=n) for n, text in enumerate(awkward)])
    counter.put([document(f"x{n}", BLAME, minutes=-n - 1) for n in range(600)])
    rows = exported(api, tz="Asia/Taipei")
    assert len(rows) == 606
    assert [row["text"] for row in rows[:6]] == [awkward[-1], *("'" + t for t in awkward[-2::-1])]
    assert (rows[0]["time"], rows[0]["item"]) == ("2026-03-02 08:05:00", "'=2+2")
    assert float(rows[-1]["opinion_score"]) < 0
    assert len(exported(api, q="好评")) == 1


def test_whole_stars_are_exported_as_whole_numbers(api, counter):
    counter.put([document(n, stars=stars, minutes=-n) for n, stars in enumerate([1.0, 4.5, None])])
    assert [row["stars"] for row in exported(api)] == ["1", "4.5", ""]


def test_a_text_too_long_for_a_cell_is_cut_and_marked(api, counter):
    counter.put([document(1, "Good 😀. " * 5000)])
    [row] = exported(api)
    assert 32_000 < len(row["text"].encode("utf-16-le")) // 2 <= 32_767
    assert row["note"] == "text cut"


def test_text_past_retention_still_counts_and_every_list_says_so(api, counter):
    counter.put([document(n, item="kettle") for n in range(3)])
    counter.sweep(keep_text=0)
    page = api.ask("/documents")
    assert ([each["expired"] for each in page["documents"]], page["total"]) == ([True] * 3, 3)
    assert api.ask("/summary")["texts_from"]
    assert [(row["item"], row["note"]) for row in exported(api)] == [
        ("kettle", "text no longer kept")
    ] * 3
    assert "no longer kept" in api.get(path("Acme", "/report.html")).text


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.addresses, self.text = set(), set(), ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses |= {value for name, value in attributes if name in ("href", "src")}

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize(("locale", "heading"), [("en", "Why against"), ("zh", "为何反对")])
def test_a_report_stands_alone_and_users_text_stays_text(api, counter, store, locale, heading):
    store.topics.put(Topic(HOSTILE_TOPIC, ["Acme"]))
    fields = {"title": HOSTILE, "source": HOSTILE, "url": "javascript:alert(1)", "stars": 1}
    counter.put(
        [document(n, BLAME, minutes=n * 60, item=f"<i>{n % 2}", **fields) for n in range(30)]
    )
    answer = api.get(path(HOSTILE_TOPIC, "/report.html"), params={"locale": locale})
    page = Tags(answer.text)
    assert "default-src 'none'" in answer.headers["content-security-policy"]
    assert "svg" in page.tags and not page.tags & {"script", "img", "i"}
    assert page.addresses == {"data:,"}
    assert all(words in page.text for words in (HOSTILE, HOSTILE_TOPIC, BLAME, heading))


def test_a_preview_warns_when_the_words_miss_most_reviews_of_an_item(api, counter):
    counter.put(
        [document(0, item="other")]
        + [
            document(f"s{n}", "Late." if n % 5 else "😀 Swyft is late.", item="app")
            for n in range(50)
        ]
    )
    found = api.post("/api/preview", json={"concepts": ["Swyft"]}).json()
    assert (found["sampled"], found["matched"]) == (51, 10)
    assert found["missed_items"] == [{"item": "app", "reviews": 50, "matched": 10}]
    example = found["examples"][0]
    assert example["excerpt"]["text"][slice(*example["mentions"][0])] == "Swyft"
    instead = api.post("/api/preview", json={"items": ["app"]}).json()
    assert (instead["matched"], instead["missed_items"]) == (50, [])
    assert len(api.get("/api/topics").json()) == 2
