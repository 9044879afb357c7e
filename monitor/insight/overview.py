"""Every topic at a glance, those that need attention first."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Literal

import msgspec
import numpy as np

from windvane.monitor.alerts.alert import Alert
from windvane.monitor.alerts.ledger import Ledger
from windvane.monitor.archive.sums import standings
from windvane.monitor.clock import ALL_TIME, DAY, HOUR, QUARTER, Span, to_datetime
from windvane.monitor.counting.record import ALL_TABLE
from windvane.monitor.counting.sums import Figures, Rows, Standing
from windvane.monitor.insight.balance import Brief, Stars, balance, moved
from windvane.monitor.insight.periods import ends, preceding
from windvane.monitor.insight.turns import Turn, turn
from windvane.monitor.store import Store

Period = Literal["24h", "7d", "30d", "all"]

LENGTHS: dict[Period, int] = {"24h": DAY, "7d": 7 * DAY, "30d": 30 * DAY}
_ENOUGH_FOR_A_PERIOD = 100
_TREND_POINTS = 16
_MOST_CELLS = 100
_STRAY = 0.01


class Glance(msgspec.Struct):
    """`before` is the range of equal length before. `moved` is set if the change from that is no
    chance, or where there is none, by the `turn`.

    `volumes` and `balances` run over the range or, if it is open, over the topic's own time in it.
    """

    name: str
    figures: Brief
    stars: Stars | None
    before: Brief | None
    moved: Literal["up", "down"] | None
    turn: Turn | None
    volumes: list[int]
    balances: list[float | None]
    latest: datetime | None
    """The hour of its newest document."""
    alerts: list[str]
    """The ids of those that are firing, but for those that another alert inhibits."""


class Overview(msgspec.Struct):
    """`period` is null for a range of the caller's own."""

    period: Period | None
    start: datetime | None
    end: datetime | None
    topics: list[Glance]
    alerts: list[Alert]


def overview(store: Store, now: int, period: Period | None, span: Span = ALL_TIME) -> Overview:
    """With no period or span: the last week or month if it has enough documents, or all time."""
    if period or span == ALL_TIME:
        period = period or _telling_period(store, now)
        span = window(period, now)
    firing = [alert for alert in Ledger(store).firing() if not alert.echo_of]
    by_topic = defaultdict(list)
    for alert in firing:
        by_topic[alert.topic].append(alert)
    everything, *topics = _glances(store, span, by_topic)
    ways = {glance.turn.direction for glance in topics if glance.turn}
    if everything.turn and everything.turn.direction in ways:  # it would only repeat its parts
        everything.turn = None
    glances = [everything, *topics]
    for glance in glances:
        if glance.before is None and glance.turn:
            glance.moved = glance.turn.direction
    if any(glance.alerts for glance in topics):  # they say better where to look
        by_topic[everything.name] = []
    glances.sort(key=lambda glance: _attention(glance, by_topic[glance.name]), reverse=True)
    return Overview(period, *ends(span), glances, firing)


def window(period: Period, now: int) -> Span:
    """Ends with the quarter of an hour that is running."""
    end = (now // QUARTER + 1) * QUARTER
    return ALL_TIME if period == "all" else Span(end - LENGTHS[period], end)


def _telling_period(store: Store, now: int) -> Period:
    month, week = window("30d", now), window("7d", now)
    [rows] = store.archive.sums([ALL_TABLE], [month.start, *week])
    earlier, lately = rows[:, : len(Standing)].sum(axis=1)
    if lately >= _ENOUGH_FOR_A_PERIOD:
        return "7d"
    return "30d" if earlier + lately >= _ENOUGH_FOR_A_PERIOD else "all"


def _glances(store: Store, span: Span, alerts: Mapping[str, list[Alert]]) -> Iterator[Glance]:
    names, tables = zip(*store.topics.current().tables.items(), strict=True)
    extents, earlier = store.archive.extents(tables), preceding(span)
    if span == ALL_TIME:
        rows = store.sums.totals(tables)[:, None]
    else:
        rows = store.archive.sums(tables, [earlier.start, *span] if earlier else span)
    spans = [earlier, span] if earlier else [span]
    widths = [_width(span if earlier else extent.within(span)) for extent in extents]
    cells: dict[int, Rows] = {}
    for width in set(widths):
        alike = [table for table, its in zip(tables, widths, strict=True) if its == width]
        parts = [standings(store.archive.engine, alike, each, width) for each in spans]
        cells |= {table: np.vstack([part[table] for part in parts]) for table in alike}

    for n, (name, table) in enumerate(zip(names, tables, strict=True)):
        starts, counts = cells[table][:, 0], cells[table][:, 1:]
        trend = _trend(cells[table][starts >= span.start], span if earlier else None, widths[n])
        figures, before = Brief.of(rows[n, -1]), Brief.of(rows[n, 0]) if earlier else None
        yield Glance(
            name=name,
            figures=figures,
            stars=Stars.of(Figures.of(rows[n, -1])),
            before=before,
            moved=moved(before, figures),
            turn=turn(starts, counts, span.start),
            volumes=trend.sum(axis=1).tolist(),
            balances=[balance(*each) for each in trend[:, : Standing.UNSCORED].tolist()],
            latest=_last_hour(extents[n]),
            alerts=[alert.id for alert in alerts.get(name, [])],
        )


def _last_hour(extent: Span) -> datetime | None:
    return None if extent == (0, 0) else to_datetime((extent.end - 1) // HOUR * HOUR)


def _width(span: Span) -> int:
    length = span.end - span.start
    return next((width for width in (QUARTER, HOUR) if length <= _MOST_CELLS * width), DAY)


def _trend(cells: Rows, span: Span | None, width: int) -> Rows:
    """Slices of equal length that end with a span; with none, with the last of the cells.

    Then a few stray old documents join the first slice, where they would squeeze all the rest.
    """
    if not len(cells):
        return np.zeros((0, len(Standing)), np.int64)
    so_far = cells[:, 1:].sum(axis=1).cumsum()
    span = span or Span(int(cells[so_far > _STRAY * so_far[-1], 0][0]), int(cells[-1, 0]) + 1)
    first, end = span.start // width, -(-span.end // width)
    stride = -(-(end - first) // _TREND_POINTS)
    trend = np.zeros((-(-(end - first) // stride), len(Standing)), np.int64)
    ago = (end - 1 - np.maximum(cells[:, 0] // width, first)) // stride
    np.add.at(trend, -1 - ago, cells[:, 1:])
    return trend


def _attention(glance: Glance, alerts: Sequence[Alert]) -> tuple[int, ...]:
    unseen = [alert for alert in alerts if not alert.acknowledged]
    falling = any(alert.direction == "down" for alert in unseen)
    way = glance.turn.direction if glance.turn else glance.moved
    changed = (way == "up", bool(glance.turn))
    return falling, way == "down", bool(unseen), bool(alerts), *changed, glance.figures.documents
