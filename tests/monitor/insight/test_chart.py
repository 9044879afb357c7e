"""The chart of a report."""

import re
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from msgspec.structs import replace

from windvane.monitor.alerts.alert import Alert
from windvane.monitor.insight.chart import Bar, timeline_svg

START, DAY = datetime(2026, 3, 2, tzinfo=UTC), timedelta(days=1)


def bars(*counts):
    return [Bar(START + n * DAY, START + (n + 1) * DAY, *each, 0) for n, each in enumerate(counts)]


def negative_lines(svg):
    lines = re.findall(r'points="([^"]+)"[^>]+dasharray="none"', svg)[:-1]  # less the legend's
    return [[tuple(map(float, p.split(","))) for p in line.split()[:-1]] for line in lines]


def test_a_fall_in_the_last_thin_periods_is_drawn():
    [line] = negative_lines(timeline_svg(bars(*[(900, 100)] * 10, (0, 16), (0, 16))))
    heights = [y for _, y in line]
    assert len(line) == 12 and heights[-1] < heights[-2] < heights[0] - 100


def test_the_lines_break_over_periods_without_documents():
    lines = negative_lines(timeline_svg(bars((30, 9), (30, 9), (0, 0), (9, 30))))
    assert list(map(len, lines)) == [2, 1]


def test_the_fall_that_ends_a_slow_slide_is_shaded_darker():
    slide = Alert("a", "Acme", "match", "firing", "down", START + 28 * DAY, START)
    fall = replace(slide, further_since=START + 27 * DAY, escalations=[START + 30 * DAY])
    svg = timeline_svg(bars(*[(30, 9)] * 30), [fall])
    shades = re.findall(r'd="M([\d.]+) \d+H([\d.]+)V[^>]+opacity="([\d.]+)"', svg)
    assert shades == [("48.0", "832.0", "0.1"), ("804.0", "888.0", "0.3")]


def test_the_numbers_of_alerts_at_the_very_end_stay_apart():
    end = START + 30 * DAY
    alert = Alert("a", "Acme", "match", "firing", "up", end, end)
    alerts = [replace(alert, time=end - timedelta(minutes=n)) for n in range(6)]
    svg = timeline_svg(bars(*[(30, 9)] * 30), alerts)
    places = [float(x) for x in re.findall(r'<circle cx="([\d.]+)"', svg)]
    assert len(places) == 6 and all(b - a >= 18 for a, b in pairwise(places))
