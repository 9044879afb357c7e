"""Analyses events a part at a time, so that the memory that it takes has a bound."""

from collections.abc import Iterator, Sequence

from windvane.models.analyser import Analyser
from windvane.models.scoring.batch import slices
from windvane.models.topics import load
from windvane.models.topics.matching import Matcher
from windvane.monitor.counting.reprints import group_numbers
from windvane.monitor.events import Analysed, Arrival, Deletion, Event, Rejection

CHARACTERS_AT_ONCE = 500_000
"""Bounds the time for which one write holds Redis."""


def parts(events: Sequence[Event]) -> Iterator[Sequence[Event]]:
    sizes = [len(event.document.text) + 1 if isinstance(event, Arrival) else 1 for event in events]
    return (events[part] for part in slices(sizes, CHARACTERS_AT_ONCE))


def analyse(
    analyser: Analyser, matcher: Matcher, arrivals: Sequence[Arrival]
) -> Iterator[list[Analysed | Rejection]]:
    """One result for each arrival, as many at a time as fit in memory."""
    waiting = iter(arrivals)
    for part in load.parts([arrival.completed() for arrival in arrivals], matcher):
        its = [next(waiting) for _ in part.documents]
        if part.refusal:
            yield [its[0].rejected(part.refusal)]
        else:
            analyses = analyser.analyse(part.documents, part.matcher)
            yield list(map(Analysed, its, analyses, group_numbers(part.documents)))


def analyse_first(
    analyser: Analyser, matcher: Matcher, events: Sequence[Event]
) -> list[Analysed | Deletion | Rejection]:
    """The results of as many of the first events as fit in memory."""
    arrivals = [event for event in events if isinstance(event, Arrival)]
    ready = iter(next(analyse(analyser, matcher, arrivals), []))
    results: list[Analysed | Deletion | Rejection] = []
    for event in events:
        if (result := next(ready, None) if isinstance(event, Arrival) else event) is None:
            break
        results.append(result)
    return results
