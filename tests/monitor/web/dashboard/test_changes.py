"""What changed between two values of a field, and between two topics."""

import re

import pytest
from playwright.sync_api import expect

from tests.monitor.web.dashboard.support import drawn, link, listed_count
from tests.monitor.web.test_themes import two_versions
from windvane.models.topics.topic import Topic


@pytest.fixture
def versions(own, counter):
    for item in ("one", "two"):
        counter.store.topics.put(Topic(item, items=[item]))
    counter.drain()
    counter.put(two_versions())
    return own


def opens_its_documents(page):
    theme = page.locator(".themes tbody tr").first
    expect(theme.locator(".name a")).to_contain_text("screen")
    count = theme.locator("b").inner_text()
    theme.locator("b").click()
    expect(listed_count(page)).to_have_text(f"{count} documents")
    expect(page.locator(".chip")).to_contain_text("screen")


def test_between_the_latest_two_versions(visit, versions):
    page = visit(versions, "topic=all")
    drawn(page)
    link(page.locator(".breakdown"), "What changed ›").click()
    expect(page.locator(".sides")).to_contain_text(
        re.compile(r"2 \(320 .*, compared with 1 \(200 .* The table's figures are for 2\.")
    )
    opens_its_documents(page)


def test_between_dates_that_are_found_or_chosen(visit, versions):
    page = visit(versions, "topic=all&range=all&themes=changed")
    expect(page.locator(".sides")).to_contain_text("documents, balance")
    page.locator(".sides input").last.fill("2026-03-06")
    expect(page.locator(".sides")).to_contain_text("(100 documents")
    opens_its_documents(page)


def test_pinning_keeps_the_name_that_was_typed(visit, versions):
    theme = visit(versions, "topic=all&range=all").locator(".themes tbody tr").first
    theme.locator(".menu summary").click()
    theme.locator("input").fill("Display")
    theme.get_by_role("button", name="Pin and watch").click()
    expect(theme.locator(".name")).to_contain_text("DisplayPinned")


def test_between_topics_either_way(visit, versions):
    page = visit(versions, "view=compare&topics=one&topics=two")
    expect(page.locator(".sides")).to_contain_text("compared with two (320 documents")
    page.locator(".sides select").last.select_option("two")
    expect(page.locator(".sides")).to_contain_text("compared with one (200 documents")
    opens_its_documents(page)


def test_an_impact_is_coloured_only_where_its_theme_leans_the_same_way(visit, versions):
    def with_figures(route):
        found = route.fetch().json()
        figures = [(1, 9, 0.04), (1, 9, -0.04), (9, 1, 0.04)]
        for theme, values in zip(found["themes"], figures, strict=False):
            theme.update(zip(("positive", "negative", "impact"), values, strict=True))
        route.fulfill(json=found | {"themes": found["themes"][:3]})

    page = visit(versions, "view=alerts")
    page.route("**/api/topics/all/themes*", with_figures)
    page.goto(f"{versions}/?topic=all")
    impacts = page.locator(".themes tbody td:nth-child(6) .balance")
    expect(impacts).to_have_class(["balance neutral", "balance negative", "balance positive"])
    page.unroute_all(behavior="wait")


def test_the_rest_of_a_page_does_not_wait_for_themes(visit, versions):
    page = visit(versions, "view=alerts")
    for call in ("themes", "events"):
        page.route(f"**/api/topics/all/{call}*", lambda route: None)
    page.goto(f"{versions}/?topic=all")
    expect(page.locator(".breakdown tbody tr")).to_have_count(2)
    expect(page.locator(".themes")).to_have_count(0)
