"""A rise or fall in a topic's opinion: a generalised likelihood ratio test for a change point.

Every few documents, the stream since the last shift is cut in two at each of some dozens of
places, spaced geometrically as in ADWIN (Bifet and Gavaldà 2007), and the two sides are compared.
Unlike ADWIN, the test knows that documents of one day share a mood, that weekdays and hours
differ, and that a busy topic gives chance more tries.

>>> detector = PolarityDetector()
>>> calm = [(hour * 3_600_000, Tally.of(positive=4, negative=1)) for hour in range(200)]
>>> angry = [(hour * 3_600_000, Tally.of(positive=1, negative=4)) for hour in range(200, 220)]
>>> detector.update(calm)
[]
>>> [(found.direction, found.since // 3_600_000) for found in detector.update(angry)]
[('down', 200)]
"""

from collections.abc import Iterable
from operator import add

import msgspec
import numpy as np
from numpy.typing import NDArray

from windvane.models.topics.topic import Sensitivity
from windvane.monitor.alerts.alert import Figures, Resolution
from windvane.monitor.alerts.detectors.contrast import SMALLEST_EFFECT, effect
from windvane.monitor.alerts.detectors.finding import Finding
from windvane.monitor.alerts.detectors.rhythm import Rhythm
from windvane.monitor.alerts.detectors.splits import (
    COLUMNS,
    DOCUMENTS,
    LONG_BASELINE,
    TIME,
    YOUTH,
    Cut,
    Splits,
    between,
    tally,
)
from windvane.monitor.alerts.detectors.tally import Tally
from windvane.monitor.clock import DAY

WARM_UP = 30
"""The fewest scored documents that make a baseline."""
SETTLES_AFTER = 14 * DAY

FEWEST_IN_FALL, FEWEST_IN_RISE = 5, 20
FEWEST_TO_SETTLE = 100
RECOVERY_THRESHOLD = 12.0
LONGEST_WAIT = 90 * DAY
MEMORY = 365 * DAY
SPACING = 1.25
THIN_EVERY = 16


class PolarityDetector(msgspec.Struct):
    """Fires once for a shift, escalates if it goes further, and resolves it."""

    rhythm: Rhythm = msgspec.field(default_factory=Rhythm)
    totals: Cut = msgspec.field(default_factory=lambda: [0.0] * COLUMNS)
    """Its time is that of the latest document."""
    cuts: list[Cut] = []
    born: int = 0
    untested: int = 0
    tests: int = 0
    resting: int = 0
    """How many more documents may pass untested."""
    firing: Finding | None = None
    former: Cut = []
    """While firing, the totals of the baseline that the shift left."""
    onset: Cut = []
    """While firing, the cut at which it began."""

    def update(
        self, cells: Iterable[tuple[int, Tally]], sensitivity: Sensitivity = "normal"
    ) -> list[Finding]:
        """`cells` are times, each with the documents of exactly that time."""
        findings = []
        for time, cell in cells:
            self._add(time, cell)
            if self.untested >= self._stride:
                if finding := self._test(time, sensitivity):
                    findings.append(finding)
                    self.firing = None if finding.resolution else finding
                self.untested, self.tests = 0, self.tests + 1
                if self.tests % THIN_EVERY == 0:
                    self._thin(time)
        return findings

    @property
    def documents(self) -> int:
        return int(self.totals[DOCUMENTS])

    @property
    def _stride(self) -> int:
        """The documents between two tests."""
        return min(max(self.rhythm.pace // 75, 1), 200)

    def _add(self, time: int, cell: Tally) -> None:
        if not self.cuts:
            self.born = time
        self.totals[TIME] = time
        if not self.untested:
            self.cuts.append(self.totals.copy())
        documents = cell.documents
        expected = documents * self.rhythm.add(time, cell)
        pairs = documents * (2 * self.rhythm.today - documents)
        self.totals = list(map(add, self.totals, (0, pairs, expected, *cell)))
        self.untested += documents

    def _test(self, time: int, sensitivity: Sensitivity) -> Finding | None:
        self.resting -= self.untested
        if self.resting >= 0 or self.documents <= WARM_UP or len(self.cuts) < 2:
            return None
        age = time - self.born
        setting = sensitivity, self.rhythm.pace, age
        splits = Splits.at(self.cuts, self.totals, self.rhythm.wobble)
        nearness = splits.nearness(*setting)
        self._rest(nearness.max())
        shifted = nearness >= 1
        if shifted.any() or (age < YOUTH and self.documents > LONG_BASELINE):
            slide = Splits.at(self.cuts, self.totals, self.rhythm.wobble, opening=True)
            slid = np.sign(splits.effect) * slide.effect / SMALLEST_EFFECT
            shifted &= (np.abs(splits.effect) >= SMALLEST_EFFECT) | (slid >= 1.25)
            if age < YOUTH:  # a launch has no steady past, only its opening
                shifted |= (slide.nearness(*setting) >= 1) & (slid >= 1)
            shifted &= _can_show_shift(splits)
        if self.firing:
            return self._follow(self.firing, time, splits, shifted)
        return self._fire(time, splits, shifted) if shifted.any() else None

    def _rest(self, nearness: float) -> None:
        """Skip a test or three where nothing is close to firing.

        Counted in documents, since a whole day or a whole upload can share one time.
        """
        self.resting = self._stride * (3 if nearness < 0.25 else 1 if nearness < 0.5 else 0)

    def _fire(self, time: int, splits: Splits, shifted: NDArray[np.bool_]) -> Finding:
        fell = splits.effect[np.argmax(splits.statistic * shifted)] > 0
        cut = splits.likeliest_cut(_can_show_shift(splits) & ((splits.effect > 0) == fell))
        self.onset, self.former = self.cuts[cut], between(self.cuts[0], self.cuts[cut])
        del self.cuts[:cut]
        return Finding(
            kind="polarity",
            direction="down" if fell else "up",
            time=time,
            since=int(self.onset[TIME]),
            before=tally(self.former).figures(),
            after=self._after(self.onset).figures(),
        )

    def _follow(
        self, firing: Finding, time: int, splits: Splits, shifted: NDArray[np.bool_]
    ) -> Finding | None:
        sign = 1 if firing.direction == "down" else -1
        onward = sign * splits.effect > 0
        if (shifted & onward).any():
            del self.cuts[: splits.likeliest_cut(_can_show_shift(splits) & onward)]
            return msgspec.structs.replace(
                firing,
                escalations=(*firing.escalations, time),
                after=self._after(self.onset).figures(),
                latest=self._latest(0),
                further_since=int(self.cuts[0][TIME]),
            )
        enough = splits.after.documents >= min(max(self.rhythm.pace, WARM_UP), FEWEST_TO_SETTLE)
        back = ~onward & (shifted | enough & (splits.statistic >= RECOVERY_THRESHOLD))
        if back.any() and sign * self._left(cut := splits.likeliest_cut(back)) < SMALLEST_EFFECT:
            return self._undo(firing, time, cut)
        # A shift that was slow to show is watched for longer, so that a slide stays one alert.
        wait = min(max(3 * (firing.time - firing.since), SETTLES_AFTER), LONGEST_WAIT)
        if (
            time - firing.last_fired < wait
            or self._after(self.cuts[0]).documents < FEWEST_TO_SETTLE
        ):
            return None
        # Judged on the later half: the documents that tipped it overstate the shift.
        later = int(np.argmax(splits.after.documents <= splits.before.documents)) + 1
        error = splits.after.documents[later - 1] ** -0.5
        if sign * self._left(later) < max(SMALLEST_EFFECT / 2, error):
            return self._undo(firing, time, later)
        settled = firing.resolve(time, "new normal", self._latest(later))
        if self._after(self.cuts[later]).documents >= 2 * FEWEST_TO_SETTLE:
            del self.cuts[:later]
        return settled

    def _left(self, cut: int) -> float:
        """What is left of the shift in the documents after a cut."""
        return float(effect(tally(self.former), self._after(self.cuts[cut])))

    def _undo(self, firing: Finding, time: int, cut: int) -> Finding:
        """Take the episode out, and join what follows it to the former baseline."""
        resolution: Resolution = "recovered" if firing.direction == "down" else "faded"
        ended = firing.resolve(time, resolution, self._latest(cut))
        self.cuts[:cut] = [between(self.former, self.cuts[cut])]
        return ended

    def _after(self, cut: Cut) -> Tally:
        return tally(between(cut, self.totals))

    def _latest(self, cut: int) -> Figures:
        return self._after(self.cuts[cut]).figures(since=int(self.cuts[cut][TIME]))

    def _thin(self, time: int) -> None:
        """Forget the distant past, and drop the cuts that their neighbours make needless."""
        cuts, total = self.cuts, self.documents
        while (
            len(cuts) > 1
            and cuts[1][TIME] < time - MEMORY
            and total - cuts[1][DOCUMENTS] >= LONG_BASELINE
        ):
            del cuts[0]
        for index in range(len(cuts) - 2, 0, -1):
            older, newer = cuts[index - 1][DOCUMENTS], cuts[index + 1][DOCUMENTS]
            if total - older <= SPACING * (total - newer):
                del cuts[index]


def _can_show_shift(splits: Splits) -> NDArray[np.bool_]:
    fewest = np.where(splits.effect > 0, FEWEST_IN_FALL, FEWEST_IN_RISE)
    return np.asarray((splits.before.documents >= WARM_UP) & (splits.after.documents >= fewest))
