"""The page of alerts."""

import re
from datetime import UTC, datetime
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.monitor.web.dashboard.support import button, documents_tile, drawn, listed_count, serving
from windvane.models.topics.topic import Topic
from windvane.monitor.alerts.alert import Alert, Figures
from windvane.monitor.alerts.ledger import Ledger, revise_all
from windvane.monitor.alerts.links import dashboard_link


@pytest.fixture
def unacknowledged_after(sample):
    """The sample is shared, and an acknowledgement changes the order of its overview."""
    yield
    revise_all(sample.counter.store, lambda stored: setattr(stored.alert, "acknowledged", False))


@pytest.mark.usefixtures("unacknowledged_after")
def test_an_alert_explains_itself_and_can_be_acknowledged_and_muted(visit, sample):
    page = visit(sample.url, "view=alerts&topic=Kelvora")
    alert = page.locator("article.alert.firing").first
    expect(alert).to_contain_text(re.compile(r"went from \d+% to \d+%"))
    expect(alert.locator("blockquote").first).to_be_visible()
    button(alert, "Acknowledge").click()
    expect(alert.locator(".tags")).to_contain_text("Acknowledged")
    button(alert, "Mute topic for a day").click()
    expect(alert.locator(".tags")).to_contain_text("Muted until")
    button(alert, "Unmute").click()
    expect(alert.locator(".tags")).not_to_contain_text("Muted")


def test_an_alerts_count_opens_that_many_documents(visit, sample):
    page = visit(sample.url, "view=alerts&topic=Kelvora")
    count = page.locator("article.alert .counted").first
    documents = count.inner_text().split(" documents")[0]
    count.click()
    expect(listed_count(page)).to_have_text(f"{documents} documents")


def test_a_strip_leads_a_surge_with_its_count_and_dates_an_escalation(visit, releases, monkeypatch):
    def day(number):
        return datetime(2026, 3, number, tzinfo=UTC)

    fall = Alert("a", "Acme", "polarity", "firing", "down", day(3), day(1), further_since=day(3))
    fall.before, fall.after = Figures(90, 0.4, 0.6), Figures(80, 0.7, 0.3)
    fall.escalations, fall.latest = [day(4)], Figures(34, 0.94, 0.06, since=day(3))
    surge = Alert("b", "Acme", "volume", "firing", "up", day(4), day(3))
    surge.before, surge.after = Figures(10, hours=24), Figures(47, hours=24)
    monkeypatch.setattr(Ledger, "alerts", lambda *_, **__: [surge, fall])
    page = visit(releases, "topic=Acme&range=all", timezone_id="UTC")
    expect(page.locator(".alert-strip p")).to_contain_text(
        [
            re.compile(r"^Surge in volume 47 documents, .*, where a busy day has 10\.$"),
            "from 40% to 70%. 80 documents, 1 Mar",
            "Lately: Negative 94%. 34 documents, 3 Mar",
        ]
    )
    drawn(page)
    shades = page.locator(".plot").evaluate("plot => plot.layout.shapes.map((s) => s.opacity)")
    assert [shade for shade in shades if shade] == [0.08, 0.04, 0.12]


def test_a_notices_link_opens_the_documents_that_it_counts(visit, sample):
    [alert, *_] = Ledger(sample.counter.store).alerts("Kelvora", kind="polarity")
    page = visit(sample.url, urlsplit(dashboard_link(sample.url, alert)).query)
    expect(documents_tile(page)).to_contain_text(f"{alert.after.documents:,}")


@pytest.mark.parametrize(
    ("locale", "words"),
    [
        ("en-GB", ["Not watched yet", "Alerts go to brand.", "No receiver is named gone"]),
        ("zh-CN", ["尚未开始监测", "告警将发送给 brand。", "没有名为 gone 的接收方"]),
    ],
)
def test_a_topic_says_whether_it_is_watched_and_who_is_told(visit, counter, locale, words):
    counter.store.topics.put(Topic("Acme", ["Acme"], notify=["brand", "gone"]))
    with serving(counter, receivers=["brand"]) as url:
        page = visit(url, "topic=Acme", locale=locale)
        for each in words:
            expect(page.locator(".watch")).to_contain_text(each)
