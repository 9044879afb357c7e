import threading

import pytest
from playwright.sync_api import expect

from tests.feed_states import save_state
from tests.monitor.web.dashboard.support import button, link
from tests.scripted import serving
from tests.streams.sources.feeds.support import Apple, Server, as_json, item, rss
from tests.support import eventually
from windvane.models.topics.feed import Feed
from windvane.monitor import clock
from windvane.monitor.alerts.service import AlertService
from windvane.monitor.tables import feeds
from windvane.monitor.tables.feed_status import FeedState
from windvane.streams.sources.feeds.app_store import AppStore
from windvane.streams.sources.feeds.client import Settings
from windvane.streams.sources.feeds.poller import Poller


@pytest.fixture
def site(counter, monkeypatch):
    """A stand-in for any service, while the sources are being polled."""
    server, stop = Server(), threading.Event()
    server.pages[None] = 200, {}, rss(item("a"), item("b", "Residents praised the dam. " * 20))
    poller = Poller(counter.store.redis, counter.put, settings=Settings(pace=0))

    def poll():
        while not stop.wait(0.05):
            poller.poll_due()

    with serving(server.answer) as server.url:
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setenv("WINDVANE_PRIVATE_HOSTS", server.host)
        monkeypatch.setattr(AppStore, "SERVICE", server.url)
        thread = threading.Thread(target=poll)
        thread.start()
        yield server
        stop.set()
        thread.join()


def listed(page, name):
    return page.locator(".polled").get_by_role("listitem", name=name, exact=True)


def field(page, name):
    return page.locator(f".adding form [name={name}]")


def test_a_feed_is_tried_added_paused_and_removed(visit, own, site, counter):
    page = visit(own, "view=data")
    link(page, "Add a source").click()
    field(page, "url").fill(site.url)
    button(page, "Try it").click()
    expect(page.locator(".adding")).to_contain_text("2 of 2 entries can be read.")
    expect(field(page, "name")).to_have_value("Post")
    assert counter.store.status().processed == 0
    button(page, "Add the source").click()

    source = listed(page, "Post")
    expect(source.locator(".tag")).to_have_text(["Working", "2 documents"])
    button(source, "Pause").click()
    expect(source).to_contain_text("Paused")
    button(source, "Resume").click()
    expect(source).to_contain_text("Working")
    site.pages[None] = 200, {}, rss(item("c", date="someday"))
    button(source, "Poll now").click()
    expect(source).to_contain_text("Most entries rejected")
    button(source, "Remove").click()
    button(page, "Remove the source").click()
    expect(page.locator("main")).to_contain_text("None yet. A source is")


def test_a_json_address_is_mapped_before_it_is_added(visit, own, site):
    row = {"id": 1, "body": "Thank you for writing", "note": "The lid leaks"}
    site.pages[None] = as_json({"reviews": [row]})
    page = visit(own, "view=source&type=json")
    field(page, "url").fill(site.url)
    field(page, "name").fill("<b>Shop</b>")
    button(page, "Try it").click()
    expect(page.locator(".first-rows")).to_contain_text("Thank you")
    page.locator(".columns").get_by_label("note", exact=True).select_option("text")
    expect(page.locator(".first-rows")).to_contain_text("The lid leaks")
    button(page, "Add the source").click()
    expect(listed(page, "<b>Shop</b>")).to_contain_text("Working")
    link(listed(page, "<b>Shop</b>"), "1 document").click()
    expect(page.locator(".document")).to_contain_text("The lid leaks")


def test_an_app_is_added_by_its_page_in_chinese(visit, own, site):
    site.pages[None] = Apple(3)
    page = visit(own, "view=source&type=app-store", locale="zh-CN")
    field(page, "app").fill("https://apps.apple.com/de/app/kettle/id84")
    field(page, "name").fill("水壶")
    button(page, "添加").click()
    expect(listed(page, "水壶").locator(".tag")).to_have_text(["正常", "3 篇文档"])


def test_a_local_host_is_refused_with_what_to_do(visit, own, site, monkeypatch):
    monkeypatch.delenv("WINDVANE_PRIVATE_HOSTS")
    page = visit(own, "view=source", locale="zh-CN")
    field(page, "url").fill(site.url)
    button(page, "试抓").click()
    expect(page.locator(".adding .notice")).to_contain_text("列入 WINDVANE_PRIVATE_HOSTS")
    assert site.requests == []


def test_a_feed_of_the_topics_file_shows_by_its_name(visit, own, site, counter):
    feeds.set_feeds(counter.store.redis, [Feed(site.url, "The Post")])
    eventually(lambda: feeds.list_feeds(counter.store.redis)[0].health == "ok")
    page = visit(own, "view=documents&range=all")
    expect(page.locator(".document .byline").first).to_contain_text("The Post")
    expect(page.locator("main")).not_to_contain_text("127.0.0.1")


def test_a_dead_sources_alert_leads_to_it(visit, own, counter):
    feed = Feed("https://news.example/rss", "Wire")
    dead = FeedState(polled=clock.now() / 1000, failures=3, error="the server answered 404")
    feeds.set_feeds(counter.store.redis, [feed])
    save_state(counter.store.redis, feed, dead)
    AlertService(counter.store, {}).step(clock.now())
    page = visit(own, "view=alerts")
    expect(page.locator(".card.alert")).to_contain_text("Wire cannot be read")
    link(page, "See the sources").click()
    expect(listed(page, "Wire")).to_contain_text("the server answered 404")
    expect(listed(page, "Wire").get_by_role("button")).to_have_text(["Poll now", "Pause"])


def test_a_source_is_edited_and_its_reviews_count_once(visit, own, site):
    row = {"id": 1, "body": "The lid leaks", "note": "And it is loud"}
    site.pages[None] = as_json({"reviews": [row]})
    page = visit(own, "view=source&type=json")
    field(page, "url").fill(site.url)
    field(page, "name").fill("Shop")
    button(page, "Add the source").click()
    expect(listed(page, "Shop").locator(".tag")).to_have_text(["Working", "1 document"])
    link(listed(page, "Shop"), "Edit").click()
    page.locator(".columns").get_by_label("note", exact=True).select_option("more")
    expect(page.locator(".first-rows")).to_contain_text("The lid leaks And it is loud")
    field(page, "name").fill("Store")
    button(page, "Save").click()
    link(listed(page, "Store"), "1 document").click()
    expect(page.locator(".document .byline")).to_contain_text("Store")
    expect(page.locator(".document")).to_contain_text("The lid leaks")


def test_a_home_page_is_not_added_but_leads_to_its_feed(visit, own, site):
    site.pages["/"] = 200, {}, b'<html><link rel="alternate" type="application/rss+xml" href="/f">'
    page = visit(own, "view=source")
    field(page, "url").fill(site.url)
    field(page, "name").fill("Post")
    button(page, "Add the source").click()
    button(page, "Use that address").click()
    expect(page.locator(".adding")).to_contain_text("2 of 2 entries can be read.")
    button(page, "Add the source").click()
    expect(listed(page, "Post")).to_contain_text("Working")
