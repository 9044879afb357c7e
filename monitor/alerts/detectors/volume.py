"""A surge: an hour or a day with three times the documents of a busy one.

"Busy" is what one day in seven reached over the last four weeks, in all or in one hour, so that
the daily and weekly peaks are no surge. A surge that has faded counts as one day, however long it
was, so that it does not hide the next. A Poisson bound keeps chance out at low volumes.

>>> detector = VolumeDetector()
>>> detector.update([(hour * 3_600_000, 10) for hour in range(240)])
[]
>>> [found.after.documents for found in detector.update([(240 * 3_600_000, 90)])]
[90]
"""

import math
import statistics
from collections.abc import Iterable

import msgspec

from windvane.models.topics.topic import Sensitivity
from windvane.monitor.alerts.alert import Figures
from windvane.monitor.alerts.detectors.finding import Finding
from windvane.monitor.clock import DAY, HOUR

_FACTORS = {"low": 5.0, "normal": 3.0, "high": 2.0}
_DAYS_KEPT, _DAYS_NEEDED = 28, 7
_FEWEST = 30
_SETTLES_AFTER = 7 * DAY


class _Window(msgspec.Struct):
    """Counts documents in each clock hour, or in each UTC day."""

    width: int
    start: int = 0
    count: int = 0
    peak: int = 0
    peaks: list[int] = []
    """The highest count of each past day."""
    busy: int = 0

    def add(self, time: int, documents: int) -> None:
        if (start := time - time % self.width) != self.start:
            self.start, self.count = start, 0
        self.count += documents
        self.peak = max(self.peak, self.count)

    def end_days(self, days: int) -> None:
        self._keep([*self.peaks, self.peak, *[0] * min(days - 1, _DAYS_KEPT)][-_DAYS_KEPT:])
        self.peak = 0

    def count_once(self, days: int) -> None:
        """Of so many latest days, only the busiest stays above the usual."""
        usual, surge = statistics.median_low(self.peaks), self.peaks[-days:]
        levelled = [min(peak, usual) for peak in surge]
        levelled[surge.index(max(surge))] = max(surge)
        self._keep(self.peaks[:-days] + levelled)

    def limit(self, factor: float) -> float:
        if len(self.peaks) < _DAYS_NEEDED:
            return math.inf
        return max(factor * self.busy + 3 * math.sqrt(factor * self.busy), _FEWEST)

    def _keep(self, peaks: list[int]) -> None:
        self.peaks, self.busy = peaks, sorted(peaks)[-max(len(peaks) // 7, 1)]


class VolumeDetector(msgspec.Struct):
    hours: _Window = msgspec.field(default_factory=lambda: _Window(HOUR))
    days: _Window = msgspec.field(default_factory=lambda: _Window(DAY))
    day: int | None = None
    firing: Finding | None = None
    calm: float = 0
    """While firing, the most documents that a day may have to end the surge."""

    def update(
        self, cells: Iterable[tuple[int, int]], sensitivity: Sensitivity = "normal"
    ) -> list[Finding]:
        """`cells` are times, each with its number of documents."""
        findings: list[Finding] = []
        windows = self.days, self.hours  # the day first, as dates without times fill both at once
        for time, documents in cells:
            if time // DAY != self.day:
                findings += self._begin_day(time)
            for window in windows:
                window.add(time, documents)
                if not self.firing and window.count >= window.limit(_FACTORS[sensitivity]):
                    findings.append(self._fire(time, window))
        return findings

    def _fire(self, time: int, window: _Window) -> Finding:
        before = Figures(window.busy, hours=window.width / HOUR)
        after = Figures(window.count, hours=window.width / HOUR)
        self.firing = Finding("volume", "up", time, window.start, before, after)
        self.calm = self.days.limit(1.5)
        return self.firing

    def _begin_day(self, time: int) -> list[Finding]:
        ended, self.day = self.day, time // DAY
        if ended is None:
            return []
        firing, calm = self.firing, self.days.count < self.calm or self.day > ended + 1
        self.hours.end_days(self.day - ended)
        self.days.end_days(self.day - ended)
        if firing is None or self.day == firing.time // DAY + 1:
            return []
        if calm:
            for window in (self.hours, self.days):
                window.count_once(self.day - firing.time // DAY)
        elif time - firing.time < _SETTLES_AFTER:
            return []
        self.firing = None
        return [firing.resolve(time, "faded" if calm else "new normal")]
