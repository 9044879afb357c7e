"""A timeline of opinion and volume as inline SVG, for pages that have to stand alone."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from itertools import groupby
from typing import NamedTuple

from markupsafe import Markup

from windvane.monitor.alerts.alert import Alert
from windvane.monitor.alerts.wording import as_fired
from windvane.monitor.insight.balance import steadied

_WIDTH, _HEIGHT, _LEFT, _RIGHT = 900, 310, 48, 888
_SHARE_TOP, _SHARE_BOTTOM, _VOLUME_TOP, _VOLUME_BOTTOM = 48, 218, 236, 284
_POSITIVE, _NEGATIVE, _MUTED = "#2b7bba", "#d9670f", "#8a8f98"
_TICKS = 5
_BADGE = 19


class Bar(NamedTuple):
    start: datetime
    end: datetime
    positive: int
    negative: int
    neutral: int

    @property
    def middle(self) -> datetime:
        return self.start + (self.end - self.start) / 2

    @property
    def total(self) -> int:
        return self.positive + self.negative + self.neutral


class _Axis(NamedTuple):
    start: datetime
    end: datetime

    def x(self, time: datetime) -> float:
        part = (time - self.start) / (self.end - self.start)
        return round(_LEFT + min(max(part, 0), 1) * (_RIGHT - _LEFT), 1)


def timeline_svg(
    bars: Sequence[Bar],
    alerts: Sequence[Alert] = (),
    zone: tzinfo = UTC,
    labels: tuple[str, str, str] = ("positive", "negative", "documents"),
) -> Markup:
    """Each alert is shaded from its onset to its firing, and numbered in the order given.

    Its last escalation is shaded likewise, and darker.
    """
    if not bars:
        return Markup()
    axis = _Axis(bars[0].start, bars[-1].end)
    parts = [
        *_grid(axis, zone),
        *_volume(bars, axis),
        *_alerts(alerts, axis),
        *_shares(bars, axis),
        *_legend(labels),
    ]
    return Markup(
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {} {}" role="img" aria-label="{}" '
        'font-size="12" fill="currentColor">{}</svg>'
    ).format(_WIDTH, _HEIGHT, ", ".join(labels), Markup().join(parts))


def _grid(axis: _Axis, zone: tzinfo) -> Iterator[Markup]:
    for share in (0, 0.25, 0.5, 0.75, 1):
        y = _share_y(share)
        yield Markup('<path d="M{} {}H{}" stroke="{}" opacity=".25"/>').format(
            _LEFT, y, _RIGHT, _MUTED
        )
        yield _text(_LEFT - 6, y + 4, f"{share:.0%}", "end")
    length = axis.end - axis.start
    form = "%Y-%m-%d" if length >= timedelta(days=_TICKS) else "%m-%d %H:%M"
    for tick in range(_TICKS + 1):
        time = axis.start + length * tick / _TICKS
        anchor = {0: "start", _TICKS: "end"}.get(tick, "middle")
        yield _text(axis.x(time), _VOLUME_BOTTOM + 18, time.astimezone(zone).strftime(form), anchor)


def _volume(bars: Sequence[Bar], axis: _Axis) -> Iterator[Markup]:
    most = max(bar.total for bar in bars)
    yield _text(
        _LEFT - 6, _VOLUME_TOP + 8, f"{most:,}" if most < 10**5 else f"{most // 1000}k", "end"
    )
    for bar in bars:
        if bar.total:
            height = round(max(bar.total / most * (_VOLUME_BOTTOM - _VOLUME_TOP), 1), 1)
            left, width = axis.x(bar.start), round((axis.x(bar.end) - axis.x(bar.start)) * 0.85, 1)
            yield Markup('<path d="M{} {}v-{}h{}v{}z" fill="{}" opacity=".6"/>').format(
                left, _VOLUME_BOTTOM, height, width, height, _MUTED
            )


def _shares(bars: Sequence[Bar], axis: _Axis) -> Iterator[Markup]:
    """A line for each run of periods that have documents."""
    shares = steadied([bar[2:] for bar in bars])
    for _, run in groupby(zip(bars, shares, strict=True), lambda pair: pair[1] is None):
        if drawn := [(axis.x(bar.middle), both) for bar, both in run if both]:
            for n, side in enumerate(("positive", "negative")):
                points = [f"{x},{_share_y(both[n])}" for x, both in drawn]
                yield _line(" ".join(points + points[-1:]), side)  # twice, so a lone point shows


def _alerts(alerts: Sequence[Alert], axis: _Axis) -> Iterator[Markup]:
    """A number that would cover another is moved aside. Of too many to fit, the first go."""
    fitting = (_RIGHT - _LEFT) // _BADGE
    numbered = sorted(enumerate(alerts, start=1), key=lambda pair: pair[1].time)[-fitting:]
    badge = 0.0
    for n, (number, alert) in enumerate(numbered):
        room = _RIGHT - _BADGE * (len(numbered) - 1 - n)
        badge = min(max(axis.x(alert.time), badge + _BADGE), room)
        yield _alert(number, alert, axis, round(badge, 1))


def _alert(number: int, alert: Alert, axis: _Axis, badge: float) -> Markup:
    fired = axis.x(alert.time)
    shades = _shade(axis.x(alert.since), fired, 0.1 if alert.further_since else 0.18)
    if alert.further_since:
        shades += _shade(axis.x(alert.further_since), axis.x(alert.until), 0.3)
    return Markup(
        "<g><title>{summary}</title>{shades}"
        '<path d="M{badge} 38L{fired} {top}V{bottom}" '
        'fill="none" stroke="currentColor" opacity=".7"/>'
        '<circle cx="{badge}" cy="32" r="9" fill="#444"/>'
        '<text x="{badge}" y="36" text-anchor="middle" fill="#fff" font-size="11">{number}</text>'
        "</g>"
    ).format(
        summary=as_fired(alert).summary,
        shades=shades,
        fired=fired,
        badge=badge,
        top=_SHARE_TOP,
        bottom=_VOLUME_BOTTOM,
        number=number,
    )


def _shade(left: float, right: float, opacity: float) -> Markup:
    return Markup('<path d="M{0} {2}H{1}V{3}H{0}z" fill="{4}" opacity="{5}"/>').format(
        left, right, _SHARE_TOP, _VOLUME_BOTTOM, _MUTED, opacity
    )


def _legend(labels: tuple[str, str, str]) -> Iterator[Markup]:
    for place, side in enumerate(("positive", "negative")):
        left = _LEFT + 110 * place
        yield _line(f"{left},9 {left + 24},9", side)
        yield _text(left + 30, 13, labels[place])
    left = _LEFT + 220
    yield Markup('<path d="M{} 3h10v12h-10z" fill="{}" opacity=".6"/>').format(left, _MUTED)
    yield _text(left + 16, 13, labels[2])


def _line(points: str, side: str) -> Markup:
    """The two sides differ in dashes too, for those who cannot tell the colours apart."""
    colour, dashes = (_POSITIVE, "5 4") if side == "positive" else (_NEGATIVE, "none")
    return Markup(
        '<polyline points="{}" fill="none" stroke="{}" stroke-dasharray="{}" stroke-width="2" '
        'stroke-linejoin="round" stroke-linecap="round"/>'
    ).format(points, colour, dashes)


def _text(x: float, y: float, text: str, anchor: str = "start") -> Markup:
    return Markup('<text x="{}" y="{}" text-anchor="{}" opacity=".75">{}</text>').format(
        x, y, anchor, text
    )


def _share_y(share: float) -> float:
    return round(_SHARE_BOTTOM - share * (_SHARE_BOTTOM - _SHARE_TOP), 1)
