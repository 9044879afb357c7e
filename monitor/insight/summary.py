"""A topic's outline, with which its page begins, and the whole summary that a report shows."""

from dataclasses import replace
from datetime import datetime, tzinfo
from typing import Literal

import msgspec

from windvane.models.analyser import Analyser
from windvane.monitor.alerts.alert import Alert
from windvane.monitor.alerts.ledger import Ledger
from windvane.monitor.counting.sums import Figures
from windvane.monitor.insight.balance import Stars, balance_of, moved
from windvane.monitor.insight.breakdown import Breakdown, breakdown
from windvane.monitor.insight.documents import Listed, Order, listed
from windvane.monitor.insight.events import Event, events
from windvane.monitor.insight.evidence import Sides, evidence
from windvane.monitor.insight.holders import Holders, holders
from windvane.monitor.insight.periods import Step, ends, preceding
from windvane.monitor.insight.rankings import Ranking, ranking
from windvane.monitor.insight.selection import Selection
from windvane.monitor.insight.themes.figures import Counted, ThemeList
from windvane.monitor.insight.themes.sorting import Patience
from windvane.monitor.insight.timeline import Timeline, timeline

_QUOTATIONS = 5
_DOCUMENTS = 5
_ROWS = 8
_THEMES = 10
_ALERTS = 20
_FIELDS = 4


class Outline(msgspec.Struct):
    """`before` covers the range of equal length before this one, if this one has both ends."""

    topic: str
    start: datetime | None
    end: datetime | None
    figures: Figures
    balance: float | None
    before: Figures | None
    balance_before: float | None
    moved: Literal["up", "down"] | None
    """Set if the change between the two balances is no chance."""
    stars: Stars | None
    timeline: Timeline
    alerts: list[Alert]
    texts_from: datetime | None


class Summary(Outline):
    """`holders` are those that news quotes: the author of a review speaks for nobody else."""

    events: list[Event]
    evidence: Sides
    themes: ThemeList
    most_positive: list[Listed]
    most_negative: list[Listed]
    holders: Holders
    items: Ranking
    sources: Ranking
    breakdowns: list[Breakdown]


def outline(selection: Selection, zone: tzinfo, step: Step | None = None) -> Outline:
    (start, end), earlier = ends(selection.span), preceding(selection.span)
    before = selection.during(earlier).figures if earlier else None
    alerts = Ledger(selection.store).alerts(selection.name, start=start, end=end, limit=_ALERTS)
    ids = {alert.id for alert in alerts}
    return Outline(
        topic=selection.name,
        start=start,
        end=end,
        figures=selection.figures,
        balance=balance_of(selection.figures),
        before=before,
        balance_before=balance_of(before) if before else None,
        moved=moved(before, selection.figures),
        stars=Stars.of(selection.figures),
        timeline=timeline(selection, zone, step),
        alerts=[alert for alert in alerts if alert.echo_of not in ids],
        texts_from=selection.texts_from,
    )


def summary(
    selection: Selection,
    analyser: Analyser,
    zone: tzinfo,
    step: Step | None = None,
    patience: Patience = "none",
) -> Summary:
    def ranked(order: Order) -> list[Listed]:
        records = list(selection.first(order, _DOCUMENTS))
        return [each for each in listed(selection, records) if each.polarity == order]

    first, themes = outline(selection, zone, step), Counted(selection, patience).listed(_THEMES)
    return Summary(
        **msgspec.structs.asdict(first),
        events=events(selection, first.timeline),
        evidence=evidence(selection, analyser, _QUOTATIONS),
        themes=themes,
        most_positive=ranked("positive"),
        most_negative=ranked("negative"),
        holders=_quoted_in_news(selection),
        items=ranking(selection, "item", _ROWS),
        sources=ranking(selection, "source", _ROWS),
        breakdowns=[breakdown(selection, f, _ROWS) for f in selection.opinions.fields()[:_FIELDS]],
    )


def _quoted_in_news(selection: Selection) -> Holders:
    filters = selection.filters
    if filters.kind and "news" not in filters.kind:
        return Holders([], 0)
    return holders(replace(selection, filters=replace(filters, kind=["news"])), _ROWS)
