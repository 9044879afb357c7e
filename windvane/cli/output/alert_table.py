"""A backtest's alerts on a terminal."""

from collections.abc import Iterator, Sequence
from datetime import datetime, tzinfo

from windvane.cli.output.tables import Table, print_tables
from windvane.monitor.alerts.alert import Alert
from windvane.monitor.alerts.sentences import say
from windvane.monitor.alerts.wording import as_fired


def print_table(alerts: Sequence[Alert], zone: tzinfo) -> None:
    def local(time: datetime) -> str:
        return f"{time.astimezone(zone):%Y-%m-%d %H:%M}"

    def told(alert: Alert) -> Iterator[str]:
        yield as_fired(alert).summary
        if alert.escalations:
            yield f"It escalated at {local(alert.escalations[-1])}."
        if alert.phrases:
            yield say("en", "phrases", ", ".join(f"“{phrase}”" for phrase in alert.phrases))

    rows = [
        (
            local(alert.time),
            alert.kind,
            " ".join(told(alert)),
            f"{alert.resolution}, {local(alert.resolved_at)}" if alert.resolved_at else "firing",
        )
        for alert in alerts
    ]
    if rows:
        columns = ["fired", "kind", "what happened", "outcome"]
        print_tables([Table("alerts", f"Alerts (times in {zone})", columns, rows)])
