"""Says what sets a few texts apart from others, for an alert. Nothing is kept."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from windvane.models.themes.arithmetic import unit
from windvane.models.themes.change import Selection, Tally, changes, explaining
from windvane.models.themes.finding import find_themes
from windvane.models.themes.naming import names_for
from windvane.models.themes.quoting import Candidate, Scored, quotable, quotations, varied
from windvane.models.themes.reading import Reading
from windvane.models.themes.space import Placer, Space


class Described(NamedTuple):
    name: str | None
    quotes: list[tuple[int, str]]
    """The most typical passages, each with the number of its text."""


def explaining_themes(
    later: Sequence[Scored], earlier: Sequence[Scored], side: int, subjects: Sequence[str] = ()
) -> list[Described]:
    """The themes that tell of a fall (-1), a rise (1) or a surge (0), the most telling first.

    A fall quotes only blame, and a rise only praise, so a theme may have no quotation.
    """
    both = [*later, *earlier]
    texts, spoken = [each.text for each in both], [each.language for each in both]
    themes = find_themes(texts, spoken, subjects)
    mentions = themes.mentions(texts, spoken)
    rows = [(s.polarity, [m.theme for m in own]) for s, own in zip(both, mentions, strict=True)]
    before, after = Selection.of(rows[len(later) :]), Selection.of(rows[: len(later)])
    found = []
    for theme in explaining(changes(before, after), after, side):
        raised = [(n, m) for n in range(len(later)) for m in mentions[n] if m.theme == theme]
        raised.sort(key=lambda pair: -pair[1].typical)
        name, tally = themes.names[theme], (after.themes[theme], Tally(1, 0), Tally(0, 1))[side]
        said = [(n, Candidate(later[n], m.start, m.end)) for n, m in raised]
        said = [(n, each) for n, each in said if not side or each.says(tally.sides[0])]
        chosen = quotations([each for _, each in said], tally, name)
        quotes = [(said[place][0], said[place][1].text) for place in chosen]
        found.append(Described(name if len(name) > 1 else None, quotes))  # or it is a stray word
    return found


def one_complaint(
    complaints: Sequence[Scored], others: Sequence[str], subjects: Sequence[str] = ()
) -> Described:
    """Of texts in one language that are known to share a theme."""
    texts = [each.text for each in complaints]
    reading = Reading([*texts, *others], complaints[0].language, subjects)
    counts = reading.counts(reading.passages)
    place = Placer(Space.fit(reading, counts), reading)
    text_of = reading.text_at(reading.passages[:-1])
    own = np.flatnonzero(text_of < len(texts))
    places = place(counts[own])
    centre = unit(places.mean(axis=0, keepdims=True))
    [names] = names_for(reading, place, centre, np.where(text_of < len(texts), 0, -1))
    starts, ends, readable = quotable(reading, own)
    ranked = np.argsort(-(places @ centre[0]) * readable, kind="stable").tolist()
    said = [
        (int(text_of[n]), Candidate(complaints[text_of[n]], int(starts[n]), int(ends[n])))
        for n in ranked[: len(texts)]
    ]
    return Described(next(iter(names), None), _complaining(said))


def _complaining(said: Sequence[tuple[int, Candidate]]) -> list[tuple[int, str]]:
    """The first that blame, one from each text. If none does, those that report with no opinion."""
    blaming = [(n, each) for n, each in said if each.score < 0]
    firsts: dict[int, str] = {}
    for number, each in blaming or [(n, each) for n, each in said if each.score <= 0]:
        firsts.setdefault(number, each.text)
    quotes = list(firsts.items())
    return [quotes[place] for place in varied(firsts.values())]
