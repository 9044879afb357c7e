"""A report tells of each alert in the figures that the dashboard gives."""

from datetime import UTC, datetime

import pytest

from tests.monitor.web.support import path
from windvane.monitor.alerts.alert import Alert, Figures
from windvane.monitor.alerts.ledger import Ledger


@pytest.mark.parametrize(
    ("kind", "before", "after", "told"),
    [
        (
            "polarity",
            Figures(200, 0.2, 0.7),
            Figures(30, 0.6, 0.3),
            "Negative went from 20% to 60%. 30 documents, ",
        ),
        (
            "polarity",
            Figures(200, 0.1, 0.8, stars=4.4),
            Figures(30, 0.1, 0.0, stars=2.9),
            "Positive went from 80% to 0%. Stars went from 4.4 to 2.9. 30 documents, ",
        ),
        (
            "volume",
            Figures(7, hours=24),
            Figures(35, hours=24),
            "35 documents, 2025-03-01 12:00 to 2025-03-01 12:00, where a busy day has 7.",
        ),
        (
            "theme",
            Figures(2, among=1500),
            Figures(9, among=25),
            "9 of 25 complaints, against 2 of the 1,500 before. 9 documents, ",
        ),
        (
            "silence",
            Figures(40, hours=1.5),
            Figures(0, hours=9),
            "Its longest usual gap is 1.5 hours. Since 2025-03-01",
        ),
    ],
)
def test_an_alert_is_told_by_what_moved(api, monkeypatch, kind, before, after, told):
    time = datetime(2025, 3, 1, 12, tzinfo=UTC)
    alert = Alert("a", "Acme", kind, "firing", "down", time, time, before=before, after=after)
    monkeypatch.setattr(Ledger, "alerts", lambda *_, **__: [alert])
    page = api.get(path("Acme", "/report.html"), params={"tz": "UTC"}).text
    assert told in " ".join(page.split())
