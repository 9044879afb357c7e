"""What holds on every page: its width, the keyboard, users' text, health and access."""

import re
from datetime import UTC, datetime
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.feed_states import save_state
from tests.monitor.store.support import BLAME, document
from tests.monitor.web.dashboard.support import (
    button,
    drawn,
    link,
    serving,
)
from tests.monitor.web.support import HOSTILE, HOSTILE_TOPIC, path
from windvane.models.document import Document
from windvane.models.topics.feed import Feed
from windvane.models.topics.topic import Topic
from windvane.monitor.tables import feeds
from windvane.monitor.tables.feed_status import FeedState
from windvane.monitor.tables.losses import Loss, save_losses
from windvane.monitor.web.access import Access

VIEWS = ["", "topic=Kelvora", "view=documents&topic=Kelvora", "view=edit&topic=Kelvora"]
VIEWS += [f"view={name}" for name in ("compare", "alerts", "try", "data")]


def test_every_view_fits_a_phone_in_chinese_in_the_dark(visit, sample):
    phone = {"viewport": {"width": 360, "height": 740}, "locale": "zh-TW", "color_scheme": "dark"}
    page = visit(sample.url, **phone)
    for query in VIEWS:
        page.evaluate(
            "q => { history.pushState(null, '', '/?' + q); dispatchEvent(new Event('popstate')) }",
            query,
        )
        drawn(page)
        expect(page.locator("main .card").first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, query
        assert not re.search(r"undefined|NaN|null|{\w+}", page.inner_text("body")), query
    expect(page.locator("h1")).to_have_text("数据")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    button(page, "切换浅色与深色").click()
    button(page, "English").click()
    expect(page.locator("h1")).to_have_text("Data")
    expect(page.locator("html")).to_have_css("color-scheme", "light")


def test_the_keyboard_alone_reaches_the_documents_of_a_period(visit, sample):
    page = visit(sample.url)

    def tab_to(selector):
        expect(page.locator(selector).first).to_be_visible()
        drawn(page)
        for _ in range(150):
            page.keyboard.press("Tab")
            if page.evaluate("s => document.activeElement.matches(s)", selector):
                return page.keyboard.press("Enter")
        pytest.fail(f"Tab never reaches {selector}")

    for selector in (".skip", ".name a", ".as-table summary", ".numbers a"):
        tab_to(selector)
    expect(page.locator("h1")).to_have_text("Documents")


def test_hostile_text_stays_text_in_every_view(visit, own, counter):
    counter.store.topics.put(Topic(HOSTILE_TOPIC, ["Acme"]))
    names = dict.fromkeys(["title", "source", "item", "author"], HOSTILE)
    text = f"{HOSTILE} {BLAME}"
    counter.put([Document(text, str(n), url="javascript:alert(1)", **names) for n in range(12)])
    page = visit(own)
    steps = [HOSTILE_TOPIC, "Edit topic", "Compare", HOSTILE_TOPIC, re.compile("^Documents")]
    shown = [".quotes", ".preview .quotes", ".plot .bars", ".plot .bars", ".document"]
    for step, selector in zip(steps, shown, strict=True):
        link(page, step).click()
        drawn(page)
        expect(page.locator(selector).first).to_be_attached()
        assert HOSTILE_TOPIC in page.inner_text("main")
        assert page.locator("main :is(img, script, [href^=javascript])").count() == 0
    expect(page.locator(".document h3").first).to_have_text(HOSTILE)


def test_lag_a_dead_feed_lost_text_and_a_lost_service_are_said_plainly(visit, own, counter):
    feed = Feed("https://news.example/rss", "Wire")
    feeds.set_feeds(counter.store.redis, [feed])
    save_state(counter.store.redis, feed, FeedState(failures=3, error="HTTP 404"))
    counter.put([document(1)])
    counter.sweep(keep_text=0)
    counter.waiting = 12_345
    noticed = datetime.now(UTC)
    save_losses(counter.store.redis, [Loss("shop.events", n, 0, 600, noticed) for n in (0, 1)])
    page = visit(own, "topic=Acme&range=all")
    expect(page.locator("main")).to_contain_text("no longer kept")
    expect(page.locator("#banners")).to_contain_text("12,345 documents are waiting")
    expect(page.locator("#banners")).to_contain_text("Wire is dead: HTTP 404")
    expect(page.locator("#banners")).to_contain_text("removed 1,200 messages of shop.events")
    page.context.set_offline(True)
    expect(page.locator("#banners")).to_contain_text("does not answer")


def test_a_reader_signs_in_and_is_offered_no_changes(visit, counter):
    counter.put([document(1)])
    with serving(counter, access=Access({"WINDVANE_READ_TOKEN": "open sesame"})) as url:
        page = visit(url, urlencode({"view": "documents", "topic": "Acme"}))
        page.get_by_label("Access token").fill("open sesame")
        page.keyboard.press("Enter")
        expect(page.locator(".document")).to_have_count(1)
        expect(page.locator(".correct button")).to_have_count(0)
        expect(page.locator("#banners")).to_contain_text("sign in with the administrator’s token")
        assert page.request.delete(url + path("Acme")).status == 403
        page.goto(url + path("Acme", "/report.html"))
        page.goto(url)
        button(page, "Sign out").click()
        expect(page.get_by_label("Access token")).to_be_visible()
        for _ in ("the dashboard", "the report"):
            page.go_back()
            expect(page.get_by_label("Access token")).to_be_visible()


def test_the_archive_waiting_and_a_rescoring_are_in_the_banner(visit, counter):
    counter.put([document(n) for n in range(3)])
    with serving(counter, archiving=lambda: "the archive is not answering: disk full") as url:
        page = visit(url, "view=data")
        expect(page.locator("#banners")).to_contain_text("not current, as the archive is not")

        def halfway(route):
            route.fulfill(json=route.fetch().json() | {"rescoring": {"done": 1, "total": 4}})

        button(page, "Rescore all documents…").click()
        with page.expect_response("**/api/rescore") as started:
            button(page.get_by_role("dialog"), "Start").click()
        assert started.value.status == 202
        page.route("**/api/status", halfway)
        expect(page.locator("#banners")).to_contain_text("Rescoring: 1 of 4 documents (25%)")
        expect(page.locator(".rescore progress")).to_have_attribute("value", "1")
        page.unroute_all(behavior="wait")


def test_refusals_are_in_chinese_on_a_chinese_page(visit, own):
    page = visit(own, "topic=Acme&q=(a", locale="zh-CN")
    expect(page.locator(".mistake p")).to_have_text("查询的第 1 个字符处：这个括号没有闭合")
    page.goto(f"{own}/?topic=Zenith")
    expect(page.locator("h1")).to_have_text("操作未成功：没有名为 'Zenith' 的话题")
