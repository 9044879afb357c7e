"""A new complaint: a subject that has suddenly become common among a topic's complaints.

It is judged against the other complaints, so it fires even when opinion as a whole is steady.
Unlike the other detectors it reads texts, and keeps no state: it is given the latest complaints.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from windvane.models.analysis import Analysis, Polarity
from windvane.models.arrays import LANGUAGES
from windvane.models.document import Document
from windvane.models.themes.bursts import MEMORY, Burst, bursts, places_of
from windvane.models.themes.describing import Described, one_complaint
from windvane.models.themes.quoting import Scored
from windvane.models.topics.topic import Sensitivity, Topic
from windvane.monitor.alerts.alert import Figures
from windvane.monitor.alerts.detectors.finding import Finding
from windvane.monitor.alerts.detectors.polarity import SETTLES_AFTER
from windvane.monitor.clock import DAY, HOUR
from windvane.monitor.counting.facts import KINDS, Facts, select
from windvane.monitor.counting.identity import short
from windvane.monitor.counting.record import Record
from windvane.monitor.counting.sums import Standing

THRESHOLDS: dict[Sensitivity, float] = {"low": 18, "normal": 12.5, "high": 11}
_USUAL_PACE = 200
"""Complaints a day, up to which those thresholds hold."""
_CHARACTERS = 600
_MIDDLING = 3
_CALM = 200
"""So many complaints with no more of the theme than twice the usual, and it has faded."""
_CONTRASTED = 300
_WINDOW = 4 * MEMORY
"""So many complaints of a long history are held at once, in some tens of megabytes."""


class Complaint(NamedTuple):
    time: int
    ref: bytes
    language: str
    text: str
    document: Document
    """Without its text."""
    sentences: Sequence[tuple[int, int, float]] = ()
    """Those of `text` that have a score, as in `Scored`."""


class NewComplaint(NamedTuple):
    finding: Finding
    members: set[int]
    """The short refs of its documents, the later ones too."""
    own: list[Complaint]
    """Those until it fired."""
    others: list[str]

    @property
    def reported(self) -> list[int]:
        return [short(complaint.ref) for complaint in self.own]

    def repeats(self, reported: Sequence[int]) -> bool:
        """Is it the one that was found in these documents, when other complaints were given?"""
        return len(self.members.intersection(reported)) >= len(reported) / 3

    def described(self, topic: Topic) -> Described:
        own = [Scored(c.text, None, c.language, sentences=c.sentences) for c in self.own]
        return one_complaint(own, self.others, topic.words)


def may_complain(facts: Facts) -> Facts:
    unhappy = np.isin(facts["standing"], [Standing.NEGATIVE, Standing.NEUTRAL])
    return select(facts, unhappy & (facts["kind"] == KINDS.index("review")))


def is_complaint(polarity: Polarity | None, analysis: Analysis, stars: float | None) -> bool:
    """A plain report, such as "billed two times", is often neutral. Its rating gives it away."""
    rating = stars or analysis.sp_score or _MIDDLING
    displeased = polarity == "negative" or (polarity == "neutral" and rating < _MIDDLING)
    return displeased or "problem" in analysis.tags


def complaints_of(records: Iterable[Record], topic: Topic) -> Iterator[Complaint]:
    for record in records:
        document, opinion = record.document, record.opinion(topic.name)
        if is_complaint(opinion.polarity if opinion else None, record.analysis, document.stars):
            whole = Scored.of(document, record.analysis, None)
            text = whole.text[:_CHARACTERS]
            scored = [each for each in whole.sentences if each[2] and each[0] < _CHARACTERS]
            about = Document(
                "", time=document.time, url=document.url, source=document.source, item=document.item
            )
            yield Complaint(record.time, record.ref, whole.language, text, about, scored)


def new_complaints(complaints: Sequence[Complaint], topic: Topic) -> Iterator[NewComplaint]:
    """`complaints` are in time order. A text that is repeated counts once."""
    for language in LANGUAGES:
        firsts: dict[str, Complaint] = {}
        for complaint in complaints:
            if complaint.language == language:
                firsts.setdefault(complaint.text, complaint)
        if not firsts:
            continue
        places = places_of(list(firsts), language, topic.words)
        telling = np.flatnonzero(places.any(axis=1))
        own = list(map(list(firsts.values()).__getitem__, telling))
        places = places[telling]
        busy = _surcharges(np.array([complaint.time for complaint in own], np.int64))
        for burst in bursts(places, THRESHOLDS[topic.sensitivity] + busy):
            yield _reported(burst, own)


def all_new_complaints(
    complaints: Iterator[Complaint], topic: Topic, window_size: int = _WINDOW
) -> Iterator[NewComplaint]:
    """The same for a history of any length, in windows that overlap.

    At a cut, `MEMORY` complaints serve only as the others' baseline, or to tell how they end.
    """
    window, first = list(islice(complaints, window_size)), 0
    overlap = 2 * MEMORY + _CALM
    told: list[list[int]] = []
    while window:
        more = list(islice(complaints, window_size - overlap))
        judged = {complaint.ref for complaint in window[first : -MEMORY if more else None]}
        fresh = [
            found
            for found in new_complaints(window, topic)
            if found.own[-1].ref in judged and not any(map(found.repeats, told))
        ]
        yield from fresh
        told += [found.reported for found in fresh]
        window, first = more and window[-overlap:] + more, MEMORY


def _surcharges(times: np.ndarray) -> np.ndarray:
    """Each complaint gives chance a try, so ten times as many must not be ten times the alarms.

    >>> [round(float(_surcharges(np.arange(3000) * DAY // pace)[-1]), 1) for pace in (9, 900, 9000)]
    [0.0, 1.5, 3.8]
    """
    numbers = np.arange(len(times))
    in_a_day = numbers + 1 - times.searchsorted(times - DAY)
    remembered = np.maximum(times - times[np.maximum(numbers - MEMORY, 0)], HOUR)
    pace = np.where(in_a_day > MEMORY, MEMORY * DAY / remembered, in_a_day)
    return np.asarray(np.log(np.maximum(pace / _USUAL_PACE, 1)))


def _reported(burst: Burst, complaints: list[Complaint]) -> NewComplaint:
    members = burst.members.tolist()
    own = [number for number in members if number <= burst.at]
    finding = Finding(
        "theme",
        "up",
        complaints[burst.at].time,
        complaints[own[0]].time,
        Figures(burst.before, among=burst.earlier),
        Figures(len(own), among=burst.at + 1 - own[0]),
        short(complaints[burst.at].ref),
    )
    return NewComplaint(
        _with_end(finding, burst, complaints),
        {short(complaints[number].ref) for number in members},
        [complaints[number] for number in own],
        [each.text for each in complaints[: own[0]][-_CONTRASTED:]],
    )


def _with_end(finding: Finding, burst: Burst, complaints: list[Complaint]) -> Finding:
    usual = 1 + 2 * _CALM * burst.before / burst.earlier
    for number in range(burst.at + 1, len(complaints)):
        first, stop = burst.members.searchsorted([number - _CALM, number], "right")
        time, last = complaints[number].time, complaints[burst.members[stop - 1]].time
        if (
            number - burst.at >= _CALM and stop - first <= usual
        ) or time - last > SETTLES_AFTER / 2:
            return finding.resolve(time, "faded")
        if time - finding.time > SETTLES_AFTER or number - burst.at >= MEMORY - _CALM:
            return finding.resolve(time, "new normal")
    return finding
