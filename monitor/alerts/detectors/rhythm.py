"""What a topic's opinion does when nothing happens: its weekly and daily rhythm, and its wobble.

All three are learned from the last sixteen weeks by trimmed means and clipped differences, so that
a real shift teaches them little, and are shrunk towards a default while days are few or thin.
"""

import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeVar

import msgspec

from windvane.monitor.alerts.detectors.contrast import LEAST_DISPERSION
from windvane.monitor.alerts.detectors.tally import Tally
from windvane.monitor.clock import DAY

USUAL_WOBBLE = 0.005
"""The variance of a day's own mood over that of one document: about 3 points on a 20% share."""

T = TypeVar("T")

_WEEKEND = (2, 3)  # day 0 was a Thursday
_STARK, _ALLOWANCE = 0.06, 0.1
"""If the only weekend so far was worse by the first, the next may be worse by up to the second."""
_PARTS = 8
_DAYS_KEPT = 112
_FEWEST_DOCUMENTS = 20
_PRIOR_DAYS = 10


class _Day(NamedTuple):
    number: int
    level: float
    hedging: float
    documents: int
    parts: list[float | None]
    """How much more negative than the whole day each three hours of it were."""


class Rhythm(msgspec.Struct):
    """Counts documents by UTC day, and learns from them: daily at first, then weekly."""

    wobble: float = USUAL_WOBBLE
    today: int = 0
    yesterday: int = 0
    """How many documents those two days have had."""
    day: int = 0
    documents: list[int] = msgspec.field(default_factory=lambda: [0] * _PARTS)
    negativity: list[float] = msgspec.field(default_factory=lambda: [0.0] * _PARTS)
    hedging: float = 0
    days: list[_Day] = []
    by_weekday: dict[int, float] = {}
    by_part: dict[int, float] = {}

    @property
    def pace(self) -> int:
        """Documents a day, of late."""
        return max(self.today, self.yesterday)

    def add(self, time: int, cell: Tally) -> float:
        """Count documents, and return the extra negativity expected of each at this time."""
        day, part = divmod(time * _PARTS // DAY, _PARTS)
        if day != self.day:
            self._begin(day)
        self.today += cell.documents
        self.documents[part] += cell.documents
        self.negativity[part] += cell.negativity
        self.hedging += cell.hedging
        return self.by_weekday.get(day % 7, 0.0) + self.by_part.get(part, 0.0)

    def _begin(self, day: int) -> None:
        if self.today >= _FEWEST_DOCUMENTS:
            level = sum(self.negativity) / self.today
            parts = [
                negativity / documents - level if documents >= _FEWEST_DOCUMENTS else None
                for documents, negativity in zip(self.documents, self.negativity, strict=True)
            ]
            self.days.append(_Day(self.day, level, self.hedging / self.today, self.today, parts))
        young = self.today >= _FEWEST_DOCUMENTS and len(self.days) < 28
        if young or (self.days and day // 7 != self.day // 7):
            self.days = [past for past in self.days if past.number >= day - _DAYS_KEPT]
            self._learn(day)
        self.yesterday = self.today if day == self.day + 1 else 0
        self.day, self.today, self.hedging = day, 0, 0
        self.documents, self.negativity = [0] * _PARTS, [0.0] * _PARTS

    def _learn(self, today: int) -> None:
        weeks = _group(((today - 1 - day.number) // 7, day) for day in self.days).values()
        self.by_weekday = _weekly([week for week in weeks if len(week) >= 5])
        self.by_part = _effects(
            (part, extra)
            for day in self.days
            for part, extra in enumerate(day.parts)
            if extra is not None
        )
        self.wobble = self._wobble()

    def _wobble(self) -> float:
        """From the steps between days, less what sampling explains (von Neumann's estimator).

        The few wildest steps are the starts and ends of real shifts, and are left out.
        """
        steps = sorted((self._step(*pair) for pair in pairwise(self.days)), reverse=True)
        total, weights = _PRIOR_DAYS * USUAL_WOBBLE, float(_PRIOR_DAYS)
        for rank, (step, sampling) in enumerate(steps):
            wild = 9 * (self.wobble + sampling)
            if step < wild or rank >= 3 + len(steps) // 20:
                weight = (self.wobble / (self.wobble + sampling)) ** 2
                total += weight * (min(step, wild) - sampling)
                weights += weight
        return max(total / weights, USUAL_WOBBLE)

    def _step(self, first: _Day, second: _Day) -> tuple[float, float]:
        """The variance that two days show, and the part of it that is owed to sampling."""
        a, b = (day.level - self.by_weekday.get(day.number % 7, 0.0) for day in (first, second))
        level = (first.level + second.level) / 2
        most = max(level * (1 - level), 0.01)
        variance = max(most - (first.hedging + second.hedging) / 2, LEAST_DISPERSION * most)
        step = (a - b) ** 2 / 2 / variance
        return step, (1 / first.documents + 1 / second.documents) / 2


def _weekly(weeks: Sequence[Sequence[_Day]]) -> dict[int, float]:
    """The weekend first, since its days are learned sooner together, and then each weekday.

    A weekend counts once, not by its days, since one bad spell can cover both. The effects are
    relative to Monday to Friday, because alerts took any stark weekend out of the early baseline.
    """
    residuals = [
        (day.number, day.level - statistics.median(other.level for other in week))
        for week in weeks
        for day in week
    ]
    weekends = _group((day // 7, extra) for day, extra in residuals if day % 7 in _WEEKEND)
    weekend = _weekend(list(map(statistics.fmean, weekends.values())))
    shared = [weekend * (weekday in _WEEKEND) for weekday in range(7)]
    own = _effects((day % 7, extra - shared[day % 7]) for day, extra in residuals)
    effects = [shared[weekday] + own.get(weekday, 0.0) for weekday in range(7)]
    usual = statistics.fmean(effects[day] for day in range(7) if day not in _WEEKEND)
    return {weekday: extra - usual for weekday, extra in enumerate(effects)}


def _weekend(extras: Sequence[float]) -> float:
    if len(extras) == 1:  # a fall or a rhythm: expect too little for its absence to be a rise
        return min(extras[0], _ALLOWANCE) if extras[0] >= _STARK else 0.0
    return _effects((0, extra) for extra in extras).get(0, 0.0)


def _effects(residuals: Iterable[tuple[int, float]]) -> dict[int, float]:
    """Each group's mean, shrunk to nothing where the scatter within groups could explain it."""
    groups = {key: values for key, values in _group(residuals).items() if len(values) > 1}
    if not groups:
        return {}
    means = {key: _trimmed_mean(values) for key, values in groups.items()}
    scatter = sum((value - means[key]) ** 2 for key in groups for value in groups[key])
    variance = scatter / sum(len(values) - 1 for values in groups.values())
    return {
        key: mean - noise / mean
        for key, mean in means.items()
        if mean**2 > (noise := 1.5 * variance / len(groups[key]))
    }


def _trimmed_mean(values: list[float]) -> float:
    """Of two values, the milder: a rhythm is what happens twice."""
    if len(values) == 2:
        return statistics.median([*values, 0.0])
    trim = (len(values) + 3) // 6
    return statistics.fmean(sorted(values)[trim : len(values) - trim])


def _group(pairs: Iterable[tuple[int, T]]) -> dict[int, list[T]]:
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups
